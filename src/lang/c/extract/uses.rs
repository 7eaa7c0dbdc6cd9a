//! Names in places where nothing runs, which matter only as uses of constants, fields and types.

use std::ops::Range;

use super::Extractor;
use crate::facts::{DeclKind, ExprId, Flags, Name, Namespace};
use crate::lang::c::is_header;
use crate::lang::c::read::{Head, Kind};

/// A file with more constant macros is a generated table of registers, and lists none of them.
/// Linux has 85 such files, with two thirds of its five million macros.
const MAX_CONSTANTS: usize = 10_000;

impl Extractor<'_> {
    /// Declares each macro that takes no arguments and has a value.
    pub(super) fn constants(&mut self) {
        let (tokens, text) = (self.tokens, self.file.text);
        for constant in tokens.constants.iter().filter(|_| tokens.constants.len() <= MAX_CONSTANTS)
        {
            self.out.set_condition(constant.name.condition);
            let extent = constant.name.start as usize..constant.end as usize;
            let id =
                self.out.declare(DeclKind::Variable, Name::new(constant.name.text(text)), extent);
            self.out.decl(id).flags = Flags::MACRO | Flags::CONSTANT | Flags::PLAIN_DATA;
            self.out.flag(id, Flags::FILE_LOCAL, !is_header(self.file.path));
            if self.out.records_uses() {
                for (word, at) in constant.words(text) {
                    let named = self.out.name(Name::new(word), Namespace::Value);
                    self.out.used(named, at);
                }
            }
        }
    }

    /// Notes that the name at `at` is the one that `named` ends in.
    pub(super) fn used(&mut self, named: ExprId, at: usize) -> ExprId {
        if self.out.records_uses() {
            self.out.set_condition(self.tokens.condition(at));
        }
        self.out.used(named, self.tokens.byte_offset(at))
    }

    /// Reads what `sizeof` is given, be it a type or a value.
    pub(super) fn unevaluated(&mut self, open: usize) {
        if !self.out.records_uses() || self.kind() != Kind::Paren {
            return;
        }
        self.scoped(|this| {
            this.context.is_unevaluated = true;
            this.visit(open, |this| this.arguments(open));
            if this.tokens.is_type(open) {
                this.type_at(open + 1);
            }
        });
    }

    /// Reads the sizes of the arrays that `head` declares.
    pub(super) fn dimensions(&mut self, head: &Head) {
        if self.out.records_uses() && head.dimensions > 0 {
            self.subscripts(head.start..head.end);
        }
    }

    /// Reads what stands in square brackets among `range`.
    pub(super) fn subscripts(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        let opens = tokens.level(range.start).take_while(|&at| at < range.end);
        for open in opens.filter(|&at| tokens.kind(at) == Kind::Bracket) {
            self.visit(open, |this| this.inside(open, |this| _ = this.expression()));
        }
    }
}
