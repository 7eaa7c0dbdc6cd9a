//! The functions in macros' bodies, and the uses of macros that may define some.
//! [`crate::lang::c::expansion`] has an example.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Extractor;
use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::lang::c::expansion::{self, MacroUse, Template};
use crate::lang::c::read::{Body, Head, Kind, Naming, Path, Words};
use crate::lang::c::vocabulary::{Attribute, Note};

/// A macro is followed through this many others that pass its functions on.
const MAX_FORWARDS: usize = 4;
/// Macros that each use another twice would double the templates at every step.
const MAX_FORWARDED_TEMPLATES: usize = 2000;

impl<'t> Extractor<'t> {
    /// The pattern of `word` in the macro that is named at `maker`.
    fn pattern(&self, word: &str, maker: usize) -> String {
        let parameters = self.tokens.items(maker + 1).map(|it| self.tokens.text(it.start));
        expansion::pattern(word, &Vec::from_iter(parameters)).replace(char::is_whitespace, "")
    }

    fn add_template(&mut self, name: &str, is_static: bool, written: Option<Name>) {
        let maker = self.context.macro_name;
        let (name, body) =
            (self.pattern(name, self.context.macro_at), written.map(|it| (maker, it.as_str())));
        let generation = self.tokens.generation(self.context.macro_at);
        self.templates.push(Template {
            maker,
            generation,
            body,
            is_static,
            name,
            calls: Vec::new(),
        });
    }

    /// A declared name as it is written, but with `CONCAT(on_, event)` as `on_##event`.
    fn pasted_name(&self, name: Path) -> String {
        let tokens = self.tokens;
        match tokens.macro_around(name) {
            Some(maker) => {
                Vec::from_iter(tokens.items(maker + 1).map(|it| tokens.text(it.start))).join("##")
            }
            None => tokens.text(name.last).to_owned(),
        }
    }

    /// Declares the function that `head` starts in the body of the macro `maker`, and enters it.
    pub(super) fn enter_template(&mut self, maker: DeclId, head: &Head, path: Path, end: usize) {
        let (scope, written) = (self.out.scope(), &self.pasted_name(path));
        let name = Name::new(&written.replace(|it: char| it.is_whitespace() || it == '\\', ""));
        self.add_template(written, head.words.contains(Words::STATIC), Some(name));
        self.enter(maker);
        let id = self.declare(DeclKind::Function, name, path.last, end);
        let result = self.type_of_head(head);
        self.out.decl(id).ty = self.function_type(result);
        self.out.flag(id, Flags::HOOK, true);
        self.out.attribute(id, Attribute::Template, true);
        self.enter(id);
        self.enter(scope);
        self.context.is_in_template = true;
    }

    /// Notes a call of `name`, which the macro's arguments make up.
    pub(super) fn call_by_pattern(&mut self, name: &str) {
        if self.context.is_in_template {
            let pattern = self.pattern(name, self.context.macro_at);
            let calls = self.templates.last_mut().map(|it| &mut it.calls);
            calls.into_iter().for_each(|calls| calls.push(pattern.clone()));
        }
    }

    /// Notes the head, or the pasted name, that the macro whose body starts at `start` ends in.
    pub(super) fn open_head(&mut self, start: usize, end: usize) {
        let tokens = self.tokens;
        if end == start + 1 && tokens.text(start).contains("##") {
            return self.add_template(tokens.text(start), false, None);
        }
        let ends = tokens
            .level(start)
            .filter(|&it| matches!(tokens.kind(it), Kind::Semicolon | Kind::Brace));
        let start = ends.last().map_or(start, |it| tokens.after(it));
        let (first, second) = (tokens.kind(start), tokens.kind(start + 1));
        if !first.starts_type()
            && first != Kind::Attribute
            && !matches!(second, Kind::Word | Kind::Star | Kind::Scope | Kind::Less)
        {
            return;
        }
        let head = tokens.head(start, Naming::Named(""));
        if let (Some(name), Some(open)) = (head.name, head.parameters)
            && head.has_type()
            && !head.is_indirect
            && name.is_one_word()
            && tokens.tail(open, head.end).body == Body::Elsewhere
        {
            self.add_template(&self.pasted_name(name), head.words.contains(Words::STATIC), None);
        }
    }

    /// Notes the templates, with those that one of the file's macros has by using another.
    pub(super) fn note_templates(&mut self) {
        let tokens = self.tokens;
        let definitions = tokens.macros.iter().take_while(|_| !self.templates.is_empty());
        let lifetimes: FxHashMap<_, _> = definitions
            .map(|it| {
                ((tokens.text(it.name), tokens.generation(it.name)), tokens.lifetime(it.name))
            })
            .collect();
        let coexist = |inner: &Template<'t>, outer: usize| {
            let (inner, outer) =
                (&lifetimes[&(inner.maker, inner.generation)], tokens.lifetime(outer));
            inner.start < outer.end && outer.start < inner.end
        };
        let (mut newest, limit) = (0, self.templates.len() + MAX_FORWARDED_TEMPLATES);
        for _ in 0..MAX_FORWARDS {
            let mut by_maker: FxHashMap<&str, Vec<Template<'t>>> = FxHashMap::default();
            for template in &self.templates[newest..] {
                by_maker.entry(template.maker).or_default().push(template.clone());
            }
            newest = self.templates.len();
            let macros = tokens.macros.iter().take_while(|_| !by_maker.is_empty());
            for outer in macros.map(|it| it.name).filter(|&it| tokens.kind(it + 1) == Kind::Paren) {
                for at in tokens.level(outer + 1).filter(|&it| tokens.kind(it + 1) == Kind::Paren) {
                    let Some(inner) = by_maker.get(tokens.text(at)) else { continue };
                    let words = tokens.items(at + 1).map(|it| self.lone_word(it));
                    let patterns = Vec::from_iter(words.map(|it| self.pattern(it, outer)));
                    let arguments = Vec::from_iter(patterns.iter().map(String::as_str));
                    let (maker, generation) = (tokens.text(outer), tokens.generation(outer));
                    let defined =
                        inner.iter().take(MAX_FORWARDED_TEMPLATES).filter(|it| coexist(it, outer));
                    let applied = defined.filter_map(|it| it.applied(&arguments));
                    let applied = applied.map(|it| Template { maker, generation, ..it });
                    self.templates.extend(applied.take(limit - self.templates.len()));
                }
            }
        }
        for template in &self.templates {
            self.out.note(Note::Template, &template.to_string());
        }
    }

    fn lone_word(&self, argument: Range<usize>) -> &'t str {
        let is_word = argument.len() == 1
            && self
                .tokens
                .text(argument.start)
                .starts_with(|it: char| it.is_alphanumeric() || it == '_');
        if is_word { self.tokens.text(argument.start) } else { "" }
    }

    /// Notes the use of the macro at `at`, which heads the function `headed` or else stands alone.
    pub(super) fn note_macro_use(&mut self, at: usize, headed: Option<DeclId>) {
        let (tokens, scope) = (self.tokens, *self.out.facts().decl(self.out.scope()));
        let arguments = Vec::from_iter(tokens.items(at + 1).map(|it| self.lone_word(it)));
        let names_nothing = !arguments.is_empty() && arguments.iter().all(|it| it.is_empty());
        let is_in_class = self.is_cpp && scope.kind == DeclKind::Type && headed.is_none();
        if names_nothing
            || !is_in_class && (!scope.kind.opens_module() || self.context.is_in_function)
        {
            return;
        }
        let spelling = format!("{}({})", tokens.text(at), arguments.join(","));
        let mut macro_use = MacroUse {
            scope: scope.name.as_str(),
            is_in_class,
            headed: "",
            spelling: &spelling,
            generation: tokens.generation(at),
        };
        if !is_in_class {
            let id = headed.unwrap_or_else(|| self.declare(DeclKind::Block, Name::EMPTY, at, at));
            self.out.attribute(id, Attribute::Headed, headed.is_some());
            self.out.decl(id).label = Name::new(&spelling);
            macro_use.headed = self.out.decl(id).name.as_str();
        }
        self.out.note(Note::MacroUse, &macro_use.to_string());
    }
}
