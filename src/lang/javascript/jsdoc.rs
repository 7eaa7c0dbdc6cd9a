//! The types that JSDoc comments give to plain JavaScript. TypeScript's grammar reads them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::Operation;
use super::{Extractor, TYPESCRIPT, respellings};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::shared::syntax::Node;

/// `@param {Type} name`
pub(super) struct Tag<'t> {
    kind: &'t str,
    /// Where the type is in the file.
    ty: Range<usize>,
    name: &'t str,
    name_start: usize,
}

/// The tags of the comment that lies at `comment` in `text`.
fn tags(text: &str, comment: Range<usize>) -> Vec<Tag<'_>> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let ty = r"(?: [^{}] | \{ (?: [^{}] | \{ [^{}]* \} )* \} )*";
        let tag = format!(
            r"(?x-u) [\s*] @ (\w+) [\ \t]* (?: \{{ ((?u:{ty})) \}} )? [\ \t]* \[? ([\w$.]*)"
        );
        Regex::new(&tag).expect("the pattern is valid")
    });
    let in_file = |it: regex::Match<'_>| it.start() + comment.start..it.end() + comment.start;
    let found = TAG.captures_iter(&text[comment.clone()]).filter_map(|parts| {
        let (kind, name) = (in_file(parts.get(1)?), in_file(parts.get(3)?));
        let ty = parts.get(2).map(in_file).unwrap_or_default();
        Some(Tag { kind: &text[kind], ty, name_start: name.start, name: &text[name] })
    });
    found.collect()
}

/// The comment before `node`, or before the words that lead up to it: `export const name =`.
fn comment_before(node: Node<'_>) -> Option<Range<usize>> {
    let before = &node.file_text()[..node.start()];
    let lead = before.rfind(['\n', '(', '[', '{', ';', ',', '/', '>'])?;
    let end = before[..=lead].trim_end().strip_suffix("*/")?.len();
    let start = before[..end].rfind("/*")?;
    before[start..].starts_with("/**").then_some(start..end)
}

impl<'a> Extractor<'a> {
    /// The tags of the comment on `node`. In TypeScript, they give no types.
    pub(super) fn tags_of(&self, node: Node<'_>) -> Vec<Tag<'a>> {
        let comment = (!self.is_typed).then(|| comment_before(node)).flatten();
        comment.map_or(Vec::new(), |it| tags(self.file.text, it))
    }

    pub(super) fn documented_parameter(&mut self, tags: &[Tag<'_>], name: &str) -> Option<ExprId> {
        let is_parameter = |tag: &Tag<'_>| matches!(tag.kind, "param" | "arg" | "argument");
        self.type_in(tags.iter().find(|it| is_parameter(it) && it.name == name)?)
    }

    pub(super) fn documented_result(&mut self, tags: &[Tag<'_>]) -> Option<ExprId> {
        self.type_in(tags.iter().find(|it| matches!(it.kind, "returns" | "return"))?)
    }

    /// What `@type` says of the variable, field or value `node`.
    pub(super) fn documented_type(&mut self, node: Node<'_>) -> Option<ExprId> {
        self.type_in(self.tags_of(node).iter().find(|it| it.kind == "type")?)
    }

    /// `/** @type {Node} */ (value)`
    pub(super) fn documented_cast(&mut self, brackets: Node<'_>, value: ExprId) -> ExprId {
        let is_cast = self.file.text[..brackets.start()].trim_end().ends_with("*/");
        let Some(ty) = is_cast.then(|| self.documented_type(brackets)).flatten() else {
            return value;
        };
        let ty = self.type_or_inferred(Some(ty), value);
        self.out.cast(ty, value)
    }

    /// The type of something that is set to `value`. No compiler checks a comment, so one may name a
    /// type that does not exist.
    pub(super) fn type_or_inferred(&mut self, written: Option<ExprId>, value: ExprId) -> ExprId {
        match written {
            Some(ty) if self.is_typed || !value.is_known() => ty,
            Some(ty) => {
                let inferred = self.out.type_of(value);
                self.out.operation(Operation::FirstKnown, &[ty, inferred])
            }
            None => self.out.type_of(value),
        }
    }

    /// Declares the types of the comments between the statements of the file `root`.
    pub(super) fn documented_declarations(&mut self, root: Node<'_>) {
        let text = self.file.text;
        let starts = std::iter::once(0).chain(root.parts().map(Node::end));
        let ends = root.parts().map(Node::start).chain([text.len()]);
        for (mut start, end) in starts.zip(ends).filter(|_| !self.is_typed).collect::<Vec<_>>() {
            for comment in text.get(start..end).unwrap_or_default().split_inclusive("*/") {
                if let Some(opening) = comment.find("/**") {
                    let comment = start + opening..start + comment.len();
                    self.documented_imports(comment.clone());
                    let tags = tags(text, comment);
                    let is_part = |_: &_, it: &Tag<'_>| !matches!(it.kind, "typedef" | "callback");
                    tags.chunk_by(is_part).for_each(|it| self.documented_declaration(it));
                }
                start += comment.len();
            }
        }
    }

    /// `@import { Rule } from "./types"`
    fn documented_imports(&mut self, comment: Range<usize>) {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"@import [^@"']*["'][^"'\n]*["']"#).expect("the pattern is valid")
        });
        let text = self.file.text;
        for found in IMPORT.find_iter(&text[comment.clone()]) {
            let place = comment.start + found.start() + 1..comment.start + found.end();
            let fragment = respellings::JSDOC.apply(&text[place.clone()]);
            if let Ok(syntax) = TYPESCRIPT.parse_fragment(text, place, &fragment, 0) {
                syntax.root().children().for_each(|it| self.import(it));
            }
        }
    }

    fn documented_declaration(&mut self, tags: &[Tag<'_>]) {
        let [head, parts @ ..] = tags else { return };
        let (name, extent) = (Name::new(head.name), head.extent());
        let is_property = |tag: &&Tag<'_>| matches!(tag.kind, "property" | "prop");
        match head.kind {
            "typedef" if parts.iter().any(|it| is_property(&it)) => {
                self.with_members(name, extent, (Flags::INTERFACE, None), |this, _| {
                    parts.iter().filter(is_property).for_each(|it| this.documented_property(it));
                });
            }
            "typedef" => {
                let ty = self.type_in(head).unwrap_or_default();
                self.alias(head, ty);
            }
            "callback" => {
                let outside = self.out.mark();
                let parameters = parts.iter().filter(|it| it.kind == "param").map(|tag| {
                    let ty = self.type_in(tag).unwrap_or_default();
                    self.out.parameter(Name::new(tag.name), ty, Passing::Optional)
                });
                let parameters = Vec::from_iter(parameters);
                let result = self.documented_result(parts).unwrap_or_default();
                self.out.leave(outside);
                let ty = self.out.signature(&parameters, result);
                self.alias(head, ty);
            }
            _ => {}
        }
    }

    fn alias(&mut self, tag: &Tag<'_>, ty: ExprId) {
        let alias = self.out.declare(DeclKind::Alias, Name::new(tag.name), tag.extent());
        self.out.decl(alias).ty = ty;
    }

    fn documented_property(&mut self, tag: &Tag<'_>) {
        let ty = self.type_in(tag).unwrap_or_default();
        let property = self.out.declare(DeclKind::Variable, Name::new(tag.name), tag.extent());
        self.out.decl(property).ty = ty;
    }

    /// `/** @type {Rule} */ module.exports = { create() {…} }` puts `create` in `Rule.create`.
    /// The object's members are the file's declarations from the `first` on.
    pub(super) fn implement(&mut self, ty: ExprId, first: usize, at: Node<'_>) {
        let members = self.out.declared_since(first).filter(|(_, it)| it.parent == DeclId::FILE);
        for name in Vec::from_iter(members.map(|(_, it)| it.name)) {
            let object = self.out.instance(ty);
            let property = self.out.member(object, name, Namespace::Value);
            let member = self.out.name(name, Namespace::Value);
            self.out.store(property, member, at.start());
        }
    }

    fn type_in(&mut self, tag: &Tag<'_>) -> Option<ExprId> {
        const PREFIX: &str = "type T=";
        let written = &self.file.text[tag.ty.clone()];
        if written.starts_with("function") {
            return Some(self.out.signature(&[], ExprId::UNKNOWN));
        }
        let fragment = format!("{PREFIX}{}", respellings::JSDOC.apply(written));
        let syntax =
            TYPESCRIPT.parse_fragment(self.file.text, tag.ty.clone(), &fragment, PREFIX.len());
        let syntax = syntax.ok().filter(|it| !it.has_errors)?;
        let ty = self.ty(syntax.root().first()?.field("value")?);
        let is_rest = written.starts_with("...");
        ty.is_known().then(|| if is_rest { self.out.add(Expr::Array(ty)) } else { ty })
    }
}

impl Tag<'_> {
    fn extent(&self) -> Range<usize> {
        self.name_start..self.name_start + self.name.len()
    }
}
