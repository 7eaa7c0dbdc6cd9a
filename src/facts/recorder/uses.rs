//! Records where variables and types are named, and what is done to them there.
//!
//! An index does without these sites, which outnumber the calls several times. A file is extracted
//! again with them when someone asks about a name that it holds.

use super::Recorder;
use crate::facts::{Access, Expr, ExprId, Site, SiteKind};

impl Recorder {
    pub fn record_uses(&mut self, is_wanted: bool) {
        self.latest_uses = is_wanted.then(Default::default);
    }

    pub fn records_uses(&self) -> bool {
        self.latest_uses.is_some()
    }

    /// Notes that the name which `named` ends in is written at `at`, and returns `named`.
    pub fn used(&mut self, named: ExprId, at: usize) -> ExprId {
        self.used_as(named, named, at)
    }

    /// Likewise, for a name whose `value` is another expression, as that of a narrowed field is.
    pub fn used_as(&mut self, named: ExprId, value: ExprId, at: usize) -> ExprId {
        if let Some(latest) = &mut self.latest_uses
            && let Expr::Name { .. } | Expr::Member { .. } = self.facts.expr(named)
        {
            latest.insert(value, self.facts.sites.len());
            self.site(SiteKind::Use(Access::Read), named, at);
        }
        value
    }

    /// Notes a name whose `access` is known at once, such as the key of a literal.
    pub fn accessed(&mut self, named: ExprId, access: Access, at: usize) {
        if self.records_uses() {
            self.site(SiteKind::Use(access), named, at);
        }
    }

    /// Says that `target`, which has just been read, is assigned to. In `a.b[i].c = 1` that writes
    /// `c`, and a part of `b` and of `a`.
    pub fn written(&mut self, target: ExprId) -> ExprId {
        self.mark_use(target, Access::Write);
        self.written_in_part(self.whole_of(target));
        target
    }

    pub fn written_in_part(&mut self, mut whole: ExprId) {
        while whole.is_known() && self.records_uses() {
            self.mark_use(whole, Access::WritePart);
            whole = self.whole_of(whole);
        }
    }

    /// Notes which of the `arguments` of `call` are names, in case it is a macro that assigns to them.
    pub fn passed(&mut self, call: ExprId, arguments: &[ExprId]) {
        for (index, argument) in (0..).zip(arguments) {
            if let Some(&name) = self.latest_use(*argument) {
                let expr = self.add(Expr::Argument { call, index });
                self.facts.sites.push(Site { expr, ..name });
            }
        }
    }

    fn latest_use(&self, value: ExprId) -> Option<&Site> {
        self.facts.sites.get(*self.latest_uses.as_ref()?.get(&value)?)
    }

    /// Says what is done with the name that `value` has just been read from, subscripts aside.
    pub fn mark_name(&mut self, mut value: ExprId, access: Access) {
        while value.is_known() && self.records_uses() && !self.mark_use(value, access) {
            value = self.whole_of(value);
        }
    }

    /// Returns whether `value` was read from a name.
    fn mark_use(&mut self, value: ExprId, access: Access) -> bool {
        let latest = self.latest_uses.as_ref().and_then(|it| it.get(&value));
        let Some(site) = latest.and_then(|&it| self.facts.sites.get_mut(it)) else { return false };
        if let SiteKind::Use(known) = &mut site.kind {
            *known = access.max(*known);
        }
        true
    }

    /// What `part` is a field or an element of.
    fn whole_of(&self, part: ExprId) -> ExprId {
        match self.facts.expr(part) {
            Expr::Member { base, .. }
            | Expr::Element(base)
            | Expr::Apply { base, .. }
            | Expr::Part { base, .. } => base,
            Expr::Operation { operands, .. } => {
                self.facts.list(operands).first().copied().unwrap_or_default()
            }
            Expr::Either(values) => self.facts.list(values).last().copied().unwrap_or_default(),
            _ => ExprId::UNKNOWN,
        }
    }
}
