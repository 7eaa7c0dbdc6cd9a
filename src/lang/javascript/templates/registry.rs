//! What templates use without importing it: components, pipes, and their own classes.
//!
//! A file registers a value by declaring it under a name that no code can spell, such as `|date`.
//! Linking finds it by that name, so an edit relinks its users as it would those of any other name.

use rustc_hash::FxHashSet;

use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Label, Name, SiteKind};
use crate::graph::{Confidence, EdgeKind};
use crate::lang::javascript::Extractor;
use crate::lang::javascript::frameworks::FRAMEWORKS;
use crate::lang::javascript::vocabulary::{Attribute, Operation};
use crate::name;
use crate::semantics::{Evaluator, Link, Program, SourceId, Symbol, Target, Type};
use crate::text::path::{folder_of, join_path};

#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    /// A Vue component, by its name in Pascal case.
    Component(&'a str),
    /// The template of the Angular component that has this tag.
    Selector(&'a str),
    /// The `transform` method of a pipe.
    Pipe(&'a str),
    /// The template in the file at this path.
    Template(&'a str),
    /// An instance of each class whose template is in the file at this path.
    Owner(&'a str),
}

impl Key<'_> {
    fn name(self) -> Name {
        Name::new(&match self {
            Key::Component(name) => format!("<{name}/>"),
            Key::Selector(tag) => format!("<{tag}></>"),
            Key::Pipe(name) => format!("|{name}"),
            Key::Template(path) => format!("template in {path}"),
            Key::Owner(path) => format!("owner of {path}"),
        })
    }
}

pub(super) fn template_name() -> Name {
    name!("<template>")
}

impl Extractor<'_> {
    pub(super) fn register(&mut self, key: Key<'_>, value: ExprId) {
        let entry = self.out.declare(DeclKind::Import, key.name(), 0..0);
        (self.out.decl(entry).ty, self.out.decl(entry).flags) = (value, Flags::FILE_LOCAL);
    }

    /// The component that `import { name } from "#components"` means, if `module` is like that one.
    pub(in crate::lang::javascript) fn auto_imported(
        &mut self,
        module: &str,
        name: Name,
    ) -> Option<ExprId> {
        let is_generated = module == FRAMEWORKS.vue.component_module;
        is_generated.then(|| self.registered(Key::Component(name.as_str())))
    }

    pub(super) fn registered(&mut self, key: Key<'_>) -> ExprId {
        let operation = match key {
            Key::Template(_) | Key::Owner(_) => Operation::AllRegistered,
            _ => Operation::OnlyRegistered,
        };
        let key = self.out.labelled(Label::Name(key.name()), ExprId::UNKNOWN);
        self.out.operation(operation, &[key])
    }
}

fn entries(program: &Program<'_>, source: SourceId, key: ExprId) -> Vec<Symbol> {
    match program.facts(source).expr(key) {
        Expr::Labelled { label: Label::Name(name), .. } => {
            program.declarations_named(program.source(source).family, name).collect()
        }
        _ => Vec::new(),
    }
}

pub fn all(evaluator: &mut Evaluator<'_>, source: SourceId, key: ExprId) -> Type {
    let entries = entries(evaluator.program, source, key);
    Type::union(entries.into_iter().map(|entry| evaluator.declared(entry)))
}

/// The value under `key`, if the file has only one, or else its project, or else the tree.
pub fn only(evaluator: &mut Evaluator<'_>, source: SourceId, key: ExprId) -> Type {
    let program = evaluator.program;
    let mut entries = entries(program, source, key);
    // A test's stub stands in for a component in that test alone.
    entries.retain(|entry| {
        let file = program.source(entry.source);
        entry.source == source || !(file.flags | file.outline().file.flags).contains(Flags::TEST)
    });
    let project = |source| project_of(program.relative(&program.source(source).path));
    let distance = |it: &Symbol| (it.source != source, project(it.source) != project(source));
    let least = entries.iter().map(distance).min();
    entries.retain(|it| Some(distance(it)) == least);
    if let [entry] = entries[..] { evaluator.declared(entry) } else { Type::Unknown }
}

/// The folders of `path` before the first that holds an application's source.
fn project_of(path: &str) -> Vec<&str> {
    let folders = folder_of(path).split('/').filter(|it| !it.is_empty());
    folders.take_while(|&it| !FRAMEWORKS.source_folders.contains(it)).collect()
}

/// Whether `source` is markup that no component names as its template.
pub fn is_unclaimed(program: &Program<'_>, source: SourceId) -> bool {
    let file = program.source(source);
    program.decl(source.symbol(DeclId::FILE)).has(Attribute::Component) && {
        let key = Key::Owner(&join_path("", program.relative(&file.path))).name();
        program.declarations_named(file.family, key).next().is_none()
    }
}

/// Links each class that is named as a value to its template, since whoever is handed a component
/// may render it. Also marks the calls that rest on a registered name alone as `likely`.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
    let facts = evaluator.program.facts(source);
    let mut guessed = FxHashSet::default();
    for site in facts.sites() {
        match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Reference, Expr::Name { .. } | Expr::Member { .. }) => {
                let template = template_of(evaluator, source, site.expr).map(Target::Declared);
                links.extend(template.map(|callee| Link { callee, ..Link::at(source, site) }));
            }
            (SiteKind::Call, Expr::Call { callee, .. }) if matches!(facts.expr(callee), Expr::Operation { code, .. } if code.is(Operation::OnlyRegistered)) =>
            {
                guessed.insert(site.position());
            }
            _ => {}
        }
    }
    if guessed.is_empty() {
        return;
    }
    for link in links.iter_mut().filter(|it| it.kind == EdgeKind::Call) {
        if guessed.contains(&(link.line, link.byte_column)) {
            link.confidence = link.confidence.max(Confidence::Likely);
        }
    }
}

fn template_of(evaluator: &mut Evaluator<'_>, source: SourceId, value: ExprId) -> Option<Symbol> {
    let Type::Meta(class) = evaluator.value(source, value) else { return None };
    let member = evaluator.program.children_named(class.symbol()?, template_name()).next()?;
    let Type::Functions(found) = evaluator.declared(member) else { return None };
    Some(found[0].symbol)
}
