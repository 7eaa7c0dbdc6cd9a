//! A project's own thin client, or its helper that registers a handler.
//!
//! A function that hands its parameters to a framework is read anew for each call of it, as
//! [flows](crate::link::flows) are. So `api.get("/items")` is a request by its own caller.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::values::Value;
use super::{Applier, Reader};
use crate::facts::{DeclId, Expr, ExprId, FileFacts, Site, SiteKind};
use crate::lang::frameworks::{Kind, Subject};
use crate::semantics::{Call, CycleRank, Memo, Symbol};

/// A client's `get` calls its `request`, which calls a function that retries, which calls `fetch`.
const MAX_DEPTH_FOR_PATH: usize = 4;

impl Applier<'_, '_> {
    /// Applies the rules to the calls inside the function that `call` runs, if it may be a wrapper.
    pub(super) fn look_through(&mut self, call: &Value) {
        let depth = self.reader.wrapper_depth(call);
        self.enter(call, depth);
    }

    fn enter(&mut self, call: &Value, depth: usize) {
        let callees = if depth > 0 { self.reader.callees(call) } else { Vec::new() };
        let [function] = &callees[..] else { return };
        let (source, is_outermost) = (function.symbol.source, call.frame.is_none());
        for site in self.reader.leads(function.symbol, depth) {
            let frame = self.reader.frame(call, function, is_outermost);
            let inner = Value {
                source,
                expr: site.expr,
                owner: site.owner,
                position: site.position(),
                frame,
            };
            if self.reader.step() && !self.apply_to_call(&inner) {
                self.enter(&inner, depth - 1);
            }
        }
    }
}

impl<'p> Reader<'_, 'p> {
    /// How many functions deep to look for a framework's call. It is 0 unless `call` is given
    /// something like a path, or a closure.
    fn wrapper_depth(&mut self, call: &Value) -> usize {
        let (facts, (callee, arguments, _)) =
            (self.facts(call), self.evaluator.call_parts(call.call()));
        let mut rules = self.rules.naming(Subject::Call, facts.last_name(callee));
        let is_like_request = !arguments.is_empty() && rules.any(|it| it.kind == Kind::Request);
        let mut depth = 0;
        for &argument in arguments {
            if is_like_request && (self.is_dynamic || facts.is_text(argument))
                || is_path(facts, argument)
            {
                return MAX_DEPTH_FOR_PATH;
            }
            if let Some(object) = self.object_type(&call.to(argument)) {
                let mut values =
                    self.program.children(object).filter_map(|it| facts.initial_value(it.decl));
                if values.any(|it| is_path(facts, it)) {
                    return MAX_DEPTH_FOR_PATH;
                }
            }
            let has_functions =
                matches!(facts.expr(argument), Expr::Closure { .. } | Expr::Cast { .. });
            depth = depth.max(usize::from(self.is_dynamic && has_functions));
        }
        depth
    }

    /// The calls in `function` that may be a framework's, or lead to one within `depth` functions.
    fn leads(&mut self, function: Symbol, depth: usize) -> Vec<&'p Site> {
        if let Some(known) = self.leads.get(&(function, depth)) {
            return known.clone();
        }
        let (facts, source) = (self.program.facts(function.source), function.source);
        let mut sites = self.calls_in(function);
        sites.retain(|site| {
            let (expr, owner, position) = (site.expr, site.owner, site.position());
            let call = Value { source, expr, owner, position, frame: None };
            let arguments = self.evaluator.call_parts(Call { source, expr }).1;
            let leads_on = |this: &mut Self| {
                matches!(&this.callees(&call)[..], [only] if !this.leads(only.symbol, depth - 1).is_empty())
            };
            arguments.iter().any(|&it| may_hold_parameter(facts, it, 0))
                && (self.may_match(call.call()) || depth > 1 && leads_on(self))
        });
        self.leads.entry((function, depth)).or_insert(sites).clone()
    }

    fn calls_in(&mut self, function: Symbol) -> Vec<&'p Site> {
        static CALLS: Memo<Arc<FxHashMap<DeclId, Vec<u32>>>> = Memo::new(CycleRank::Aggregate);
        let facts = self.program.facts(function.source);
        self.depend_on_facts(function.source);
        let by_owner =
            self.evaluator.memoized(&CALLS, function.source.symbol(DeclId::FILE), |_| {
                let mut by_owner: FxHashMap<DeclId, Vec<u32>> = FxHashMap::default();
                for (site, place) in
                    facts.sites().iter().zip(0..).filter(|it| it.0.kind == SiteKind::Call)
                {
                    by_owner.entry(site.owner).or_default().push(place);
                }
                Arc::new(by_owner)
            });
        let places = by_owner.as_ref().and_then(|it| it.get(&function.decl));
        places.into_iter().flatten().map(|&place| &facts.sites()[place as usize]).collect()
    }
}

/// Whether `value` is written as text that starts with a slash, perhaps after a base.
fn is_path(facts: &FileFacts, value: ExprId) -> bool {
    match facts.expr(value) {
        Expr::Labelled { value, .. } | Expr::Instance(value) => is_path(facts, value),
        Expr::Local { value, .. } => facts.is_text(value) && is_path(facts, value),
        Expr::Text { text, .. } => text.as_str().starts_with('/'),
        Expr::Concatenation { parts, .. } | Expr::Operation { operands: parts, .. } => {
            let mut first = facts.list(parts).iter().take(2);
            first.any(|&it| facts.is_text(it) && is_path(facts, it))
        }
        _ => false,
    }
}

/// Whether `value` may be made from a parameter. An object literal or a deep expression may.
fn may_hold_parameter(facts: &FileFacts, value: ExprId, depth: usize) -> bool {
    const MAX_DEPTH: usize = 4;
    let holds = |part: &ExprId| may_hold_parameter(facts, *part, depth + 1);
    match facts.expr(value) {
        Expr::Parameter { .. } | Expr::Declared(_) => true,
        _ if depth == MAX_DEPTH => true,
        Expr::Local { value, .. }
        | Expr::Labelled { value, .. }
        | Expr::Member { base: value, .. }
        | Expr::Instance(value) => holds(&value),
        Expr::Cast { ty, value } => holds(&ty) || holds(&value),
        Expr::Concatenation { parts, .. }
        | Expr::Call { arguments: parts, .. }
        | Expr::Operation { operands: parts, .. }
        | Expr::Union(parts)
        | Expr::Either(parts) => facts.list(parts).iter().any(holds),
        _ => false,
    }
}
