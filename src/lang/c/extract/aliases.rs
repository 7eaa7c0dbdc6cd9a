//! Other names for a function, and definitions that give way to others.

use std::ops::Range;

use super::Extractor;
use crate::facts::{DeclId, DeclKind, Flags, Name, Namespace, Recorder};
use crate::lang::c::read::{Head, Kind, Path, Words};
use crate::lang::c::vocabulary::Attribute;
use crate::lang::conventions::{C, Place, Role};

/// Makes the function `id` another name for the one called `target`.
pub fn make_alias(out: &mut Recorder, id: DeclId, target: &str) {
    let target = out.name(Name::new(target), Namespace::Callable);
    out.add_bases(id, &[target]);
    out.decl(id).flags.remove(Flags::FORWARD);
    out.attribute(id, Attribute::Alias, true);
}

impl<'t> Extractor<'t> {
    /// The `crc` of an `alias("crc")` among `attributes`.
    pub(super) fn alias_target(&self, mut attributes: Range<usize>) -> Option<&'t str> {
        let tokens = self.tokens;
        let alias = attributes.find(|&at| {
            tokens.kind(at + 1) == Kind::Paren && tokens.is_annotation(at, Role::Alias)
        })?;
        let is_name = matches!(tokens.kind(alias + 2), Kind::Text | Kind::Word);
        is_name.then(|| tokens.text(alias + 2).trim_matches(['"', '#', ' ']))
    }

    /// Applies what the `attributes` of the function `id` say of its symbol.
    pub(super) fn add_linkage(&mut self, id: DeclId, attributes: Range<usize>) {
        let tokens = self.tokens;
        let is_weak = |at| {
            tokens.is_annotation(at, Role::Weak) || tokens.weak_macros.contains(&tokens.text(at))
        };
        if attributes.clone().any(is_weak) {
            self.weak_names.insert(self.out.decl(id).name);
        }
        if let Some(target) = self.alias_target(attributes) {
            make_alias(&mut self.out, id, target);
        }
    }

    /// Declares the alias that `head` starts. In a macro, each use gives the two names.
    pub(super) fn alias(&mut self, head: &Head, name: Path, end: usize) {
        match (self.context.macro_level, self.alias_target(head.start..end)) {
            (Some((maker, _)), Some(target)) => self.scoped(|this| {
                this.enter_template(maker, head, name, end);
                this.call_by_pattern(target);
            }),
            _ => {
                let id =
                    self.declare(DeclKind::Function, self.tokens.name(name.last), name.last, end);
                self.keep_in_file(id, head.words.contains(Words::STATIC));
                self.add_linkage(id, head.start..end);
            }
        }
    }

    /// Reads `weak_alias(old, new)`, if the macro at `at` is one such.
    pub(super) fn alias_macro(&mut self, at: usize) -> bool {
        let (tokens, maker) = (self.tokens, self.tokens.text(at));
        let (name, target) = match () {
            () if tokens.close(at + 1) != at + 5 => return false,
            () if C.has(Place::Macro, Role::Alias, maker) => (at + 2, at + 4),
            () if C.has(Place::Macro, Role::AliasLast, maker) => (at + 4, at + 2),
            () => return false,
        };
        let id = self.declare(DeclKind::Function, tokens.name(name), name, name);
        self.out.attribute(id, Attribute::Weak, C.has(Place::Macro, Role::Weak, maker));
        make_alias(&mut self.out, id, tokens.text(target));
        true
    }

    /// A prototype or a `#pragma weak` may stand before the definition or after it.
    pub(super) fn apply_weak_names(&mut self) {
        for &(name, target) in &self.tokens.weak_pragmas {
            let extent = name.start as usize..name.end as usize;
            self.out.set_condition(name.condition);
            let name = Name::new(name.text(self.file.text));
            self.weak_names.insert(name);
            if let Some(target) = target {
                let id = self.out.declare(DeclKind::Function, name, extent);
                make_alias(&mut self.out, id, target.text(self.file.text));
            }
        }
        if !self.weak_names.is_empty() {
            let weak =
                self.out.facts().decls().filter(|(_, it)| self.weak_names.contains(&it.name));
            for id in Vec::from_iter(weak.map(|(id, _)| id)) {
                self.out.attribute(id, Attribute::Weak, true);
            }
        }
    }
}
