//! Records sites: the calls, references, stores and returns from which edges are made.

use super::Recorder;
use crate::facts::{Expr, ExprId, Flags, Name, Site, SiteKind};
use crate::graph::Timing;

impl Recorder {
    /// A written call, whose callee's name is at `at`.
    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId], at: usize) -> ExprId {
        let call = self.result_of(callee, arguments);
        self.site(SiteKind::Call, call, at);
        call
    }

    /// A call that the language makes with none written, such as that of a base's constructor.
    pub fn unwritten_call(&mut self, callee: ExprId, arguments: &[ExprId], at: usize) -> ExprId {
        let call = self.result_of(callee, arguments);
        self.site(SiteKind::Implicit, call, at);
        call
    }

    /// Says when `call` runs, which must be the last thing recorded. Its operands still run now.
    pub fn put_off(&mut self, call: ExprId, timing: Timing) {
        let is_call = |site: &&mut Site| site.kind == SiteKind::Call && site.expr == call;
        if let Some(site) = self.facts.sites.last_mut().filter(is_call) {
            site.timing = timing;
        }
    }

    /// Like [`Self::method_result`], with a reference to the method where the types tell which it is.
    pub fn implicit_call(
        &mut self,
        base: ExprId,
        method: Name,
        arguments: &[ExprId],
        at: usize,
    ) -> ExprId {
        let call = self.method_result(base, method, arguments);
        let is_literal =
            matches!(self.facts.expr(base), Expr::Instance(ty) if self.facts.is_builtin(ty));
        if call.is_known() && !is_literal {
            self.site(SiteKind::Implicit, call, at);
        }
        call
    }

    /// Notes that `value` is used as a value, in case it names a function.
    pub fn reference(&mut self, value: ExprId, at: usize) {
        if let Expr::Name { .. } | Expr::Member { .. } | Expr::Apply { .. } = self.facts.expr(value)
        {
            self.site(SiteKind::Reference, value, at);
        }
    }

    /// Notes that `value` is put in `target`, in case that is a function in a field or global.
    pub fn store(&mut self, target: ExprId, value: ExprId, at: usize) {
        let is_local = match self.facts.expr(target) {
            Expr::Local { name, value: first } => return self.reassign(name, first, value),
            Expr::Instance(_) => true,
            Expr::Parameter { .. } => !self.facts.decl(self.owner).is(Flags::MACRO),
            _ => false,
        };
        if target.is_known() && !is_local && self.facts.may_give_function(value) {
            let store = self.add(Expr::Store { target, value });
            self.site(SiteKind::Store, store, at);
        }
    }

    /// From here on, the local `name` may hold the function `value` as well as what it has `held`.
    fn reassign(&mut self, name: Name, held: ExprId, value: ExprId) {
        let facts = &self.facts;
        let (Expr::Instance(ty) | Expr::Cast { ty, .. }) = facts.expr(held) else { return };
        let is_function =
            facts.is_function_type(ty) || facts.names_function(value) && !facts.is_builtin(ty);
        if is_function && facts.may_give_function(value) {
            let before = if let Expr::Cast { value, .. } = facts.expr(held) {
                value
            } else {
                ExprId::UNKNOWN
            };
            let value = self.collection(ty, &[value, before]);
            let local = self.add(Expr::Local { name, value });
            self.locals.entry(name).and_modify(|it| it.value = local);
        }
    }

    /// Notes that `value` is returned, in case it is a function or a path.
    pub fn returns(&mut self, value: ExprId, at: usize) {
        if self.facts.may_give_function(value) || self.facts.is_text(value) {
            // Just before the value, so that it does not lie inside a closure that it returns.
            self.site(SiteKind::Return, value, at.saturating_sub(1));
        }
    }

    pub fn site(&mut self, kind: SiteKind, expr: ExprId, at: usize) {
        /// Linking takes about 500 bytes for each.
        const MAX_SITES: usize = 1_000_000;
        if self.facts.sites.len() == MAX_SITES {
            let cause = || "read in part: over a million calls and uses of names".to_owned();
            self.facts.problem.get_or_insert_with(cause);
            return;
        }
        let (line, byte_column) = self.position(at).unwrap_or_else(|| (self.line(at), 0));
        self.facts.sites.push(Site {
            kind,
            expr,
            owner: self.owner,
            line,
            byte_column,
            timing: Timing::Now,
            condition: self.condition,
        });
    }
}
