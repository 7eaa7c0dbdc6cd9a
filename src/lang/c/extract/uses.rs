//! What matters to no call: constants, the variables that macros define or assign, and names in
//! places where nothing runs.

use std::ops::Range;

use super::Extractor;
use crate::facts::{Access, DeclKind, ExprId, Flags, Name, Namespace, SiteKind};
use crate::lang::c::is_header;
use crate::lang::c::read::{Head, Kind};
use crate::lang::conventions::{C, Place, Role};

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

    /// Declares the `lock` of `static DEFINE_MUTEX(lock);`, if the macro at `at` is of that kind.
    pub(super) fn variable_of_macro(&mut self, at: usize) {
        let tokens = self.tokens;
        let place = [Role::Defines, Role::DefinesSecond]
            .iter()
            .position(|&it| C.has(Place::Macro, it, tokens.text(at)));
        let argument = place.and_then(|it| tokens.items(at + 1).nth(it));
        if let Some(name) =
            argument.filter(|it| it.len() == 1 && tokens.kind(it.start) == Kind::Word)
        {
            let id = self.declare(
                DeclKind::Variable,
                tokens.name(name.start),
                name.start,
                tokens.after(at + 1),
            );
            self.out.flag(id, Flags::PLAIN_DATA, true);
            self.keep_in_file(id, at > 0 && tokens.text(at - 1) == "static");
        }
    }

    /// Notes each parameter that the macro between `start` and `end` assigns to, as in `((x) = 0)`.
    /// An index has these sites too, since uses in other files depend on them.
    pub(super) fn note_assigned_parameters(&mut self, start: usize, end: usize) {
        let tokens = self.tokens;
        for operator in
            (start + 2..end).filter(|&it| tokens.is_assignment(it) || tokens.kind(it) == Kind::Step)
        {
            let is_bracketed = tokens.kind(operator - 1) == Kind::ParenEnd;
            let name = operator - 1 - usize::from(is_bracketed);
            let before = tokens.kind(name.saturating_sub(1 + usize::from(is_bracketed)));
            let is_whole = (!is_bracketed || tokens.kind(name - 1) == Kind::Paren)
                && !matches!(before, Kind::Dot | Kind::Arrow | Kind::Star);
            if let Some(parameter) = is_whole.then(|| self.out.local(tokens.name(name))).flatten() {
                self.site(SiteKind::Use(Access::Write), parameter, name);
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
