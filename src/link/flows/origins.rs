//! Where a function value comes from.

use std::ops::Range;

use super::bodies::{self, Wanted};
use super::slots::{Holding, extends_collection, held_by, holding};
use super::tracer::{Context, Tracer};
use crate::facts::{Decl, DeclId, DeclKind, Expr, ExprId, Flags, Passing, Position, SiteKind};
use crate::semantics::{Call, Member, SourceId, Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Function(Symbol),
    /// By its place among the closures of its source.
    Closure(SourceId, u32),
    Slot(Symbol),
    /// Whatever the callers pass.
    Parameter(ExprId),
}

impl Origin {
    pub fn slot(&self) -> Option<Symbol> {
        if let Origin::Slot(slot) = self { Some(*slot) } else { None }
    }
}

/// How a value is used. Only use as a function lets it come from a `void *`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Passed,
    AsFunction,
}

impl Tracer<'_, '_> {
    /// The functions and slots that `value` may be or hold.
    pub fn values(&mut self, source: SourceId, value: ExprId) -> Vec<Origin> {
        let mut origins = self.origins(source, value, Usage::Passed, None);
        origins.retain(|it| !matches!(it, Origin::Parameter(_)));
        origins
    }

    /// Where a value that is called comes from.
    pub fn callees(&mut self, source: SourceId, callee: ExprId) -> Vec<Origin> {
        self.origins(source, callee, Usage::AsFunction, None)
    }

    /// The slots that a store in `target` fills.
    pub fn slots(&mut self, source: SourceId, target: ExprId, context: Context<'_>) -> Vec<Symbol> {
        let origins = self.origins(source, target, Usage::AsFunction, context);
        origins.iter().filter_map(Origin::slot).collect()
    }

    pub fn comes_from(&mut self, source: SourceId, value: ExprId, parameter: ExprId) -> bool {
        self.evaluator.program.facts(source).may_come_from(value, parameter)
            && self.callees(source, value).contains(&Origin::Parameter(parameter))
    }

    pub fn origins(
        &mut self,
        source: SourceId,
        id: ExprId,
        used: Usage,
        context: Context<'_>,
    ) -> Vec<Origin> {
        let (found, seen) = (std::mem::take(&mut self.found), std::mem::take(&mut self.seen));
        self.trace(source, id, used, context);
        self.seen = seen;
        std::mem::replace(&mut self.found, found)
    }

    pub fn add(&mut self, origin: Origin) -> bool {
        let is_new = !self.found.contains(&origin);
        self.found.extend(is_new.then_some(origin));
        is_new
    }

    pub fn trace(&mut self, source: SourceId, id: ExprId, used: Usage, context: Context<'_>) {
        let (facts, rules) =
            (self.evaluator.program.facts(source), self.evaluator.program.rules(source));
        if !id.is_known() || !self.step() {
            return;
        }
        if let Expr::Local { .. } = facts.expr(id) {
            let visit = (source, id, context.map(|frame| frame.call));
            if self.seen.contains(&visit) {
                return;
            }
            self.seen.push(visit);
        }
        if rules.options().is_dynamic
            && let Type::Named(class, _) | Type::This(class) =
                *self.evaluator.value(source, id).bare()
            && extends_collection(self.evaluator, class)
        {
            self.add(Origin::Slot(class));
            return;
        }
        let parts = match facts.expr(id) {
            Expr::Name { .. } | Expr::Member { .. } | Expr::Pasted { .. } | Expr::Declared(_) => {
                self.trace_named(source, id, used, context);
                return;
            }
            Expr::Closure { .. } => return self.trace_closure(source, id, context),
            Expr::Call { .. } => {
                return self.trace_result(Call { source, expr: id }, used, context);
            }
            Expr::Parameter { .. } | Expr::Instance(_) => {
                return self.trace_parameter(source, id, used, context);
            }
            Expr::Cast { value, .. } => {
                return match self.holding(source, id) {
                    Holding::Functions => self.trace(source, value, Usage::AsFunction, context),
                    Holding::Anything => self.trace(source, value, used, context),
                    Holding::Nothing => {}
                };
            }
            Expr::Local { value: inner, .. }
            | Expr::Labelled { value: inner, .. }
            | Expr::Pointer(inner)
            | Expr::Element(inner)
            | Expr::Apply { base: inner, .. } => &[inner][..],
            Expr::Part { base, index } => match facts.expr(base) {
                Expr::Tuple(parts) => {
                    facts.list(parts).get(index as usize..=index as usize).unwrap_or_default()
                }
                _ if self.trace_named(source, id, used, context) => return,
                _ => &[base][..],
            },
            Expr::Tuple(parts) | Expr::Union(parts) | Expr::Either(parts) => facts.list(parts),
            Expr::Operation { code, operands } => match self.evaluator.value_or_slot(source, id) {
                value @ (Type::Slot(..) | Type::Functions(_)) => {
                    return self.add_value(&value, context);
                }
                _ => rules.carried(code, facts.list(operands)),
            },
            _ => &[],
        };
        // Names and closures in a table do not use the step budget, so a long table is read whole.
        let is_table = matches!(facts.expr(id), Expr::Tuple(_)) && context.is_none();
        for &part in parts {
            let steps_left = self.steps_left;
            self.trace(source, part, used, context);
            if is_table
                && matches!(
                    facts.expr(part),
                    Expr::Name { .. } | Expr::Member { .. } | Expr::Closure { .. }
                )
            {
                self.steps_left = steps_left;
            }
        }
    }

    pub fn holding(&mut self, source: SourceId, value: ExprId) -> Holding {
        let ty = self.evaluator.value(source, value);
        holding(self.evaluator, source, &ty)
    }

    fn add_value(&mut self, value: &Type, context: Context<'_>) {
        match value {
            Type::Slot(slot, _) => _ = self.add(Origin::Slot(*slot)),
            Type::Functions(functions) => self.add_functions(functions, context),
            _ => {}
        }
    }

    /// Returns whether `id` stands for functions or a variable.
    fn trace_named(
        &mut self,
        source: SourceId,
        id: ExprId,
        used: Usage,
        context: Context<'_>,
    ) -> bool {
        let found = match used {
            Usage::Passed if context.is_none() => self.evaluator.looked_up(source, id),
            _ => self.looked_up(source, id, context),
        };
        if let Type::Slot(..) | Type::Functions(_) | Type::Union(_) = found {
            found.alternatives().iter().for_each(|it| self.add_value(it, context));
            return true;
        }
        let Some(variable) = found.variable() else { return false };
        match (held_by(self.evaluator, variable), self.expr(source, id)) {
            (Holding::Functions, _) => _ = self.add(Origin::Slot(variable)),
            (Holding::Anything, _) if used == Usage::AsFunction => {
                _ = self.add(Origin::Slot(variable))
            }
            // A part of a built-in collection, such as a map entry's `second`.
            (_, Expr::Member { base, .. }) if self.evaluator.program.is_library(variable) => {
                self.trace(source, base, used, context);
            }
            _ => {}
        }
        true
    }

    fn trace_parameter(&mut self, source: SourceId, id: ExprId, used: Usage, context: Context<'_>) {
        let (Expr::Parameter { ty, .. } | Expr::Instance(ty)) = self.expr(source, id) else {
            return;
        };
        if let Expr::ClosureParameter { closure, .. } = self.expr(source, ty) {
            return self.trace_iterated(source, closure, id, context);
        }
        let Expr::Parameter { passing, .. } = self.expr(source, id) else { return };
        if let Some(frame) = context
            && let Some(arguments) = self.arguments_for(frame, source, id)
        {
            for argument in arguments {
                self.trace(frame.call.source, argument, used, frame.outer);
            }
        } else if passing != Passing::Receiver {
            self.add(Origin::Parameter(id));
        } else if let Some(ty) = self.evaluator.value(source, id).symbol()
            && held_by(self.evaluator, ty) == Holding::Functions
        {
            self.add(Origin::Slot(ty));
        }
    }

    /// In `hooks.forEach(hook => …)`, `parameter` is what the built-in collection holds.
    fn trace_iterated(
        &mut self,
        source: SourceId,
        closure: ExprId,
        parameter: ExprId,
        context: Context<'_>,
    ) {
        let (program, facts) = (self.evaluator.program, self.evaluator.program.facts(source));
        if let Expr::Closure { expected, .. } = facts.expr(closure)
            && let Expr::Argument { call, .. } = facts.expr(expected)
            && let call = (Call { source, expr: call })
            && let Some(receiver) = facts.receiver(self.evaluator.call_parts(call).0)
            && self.evaluator.selected(call).iter().any(|it| program.is_library(it.symbol))
            && self.holding(source, parameter) == Holding::Functions
        {
            self.trace(source, receiver, Usage::Passed, context);
        }
    }

    fn add_functions(&mut self, functions: &[Member], context: Context<'_>) {
        let program = self.evaluator.program;
        for &Member { symbol, .. } in functions {
            let facts = program.facts(symbol.source);
            let mut around = facts.outwards(symbol.decl).skip(1);
            if !program.decl(symbol).is(Flags::MACRO)
                && self.add(Origin::Function(symbol))
                && let Some(owner) = around.find(|&it| facts.decl(it).kind == DeclKind::Function)
            {
                let Decl { line, end_line, .. } = *program.decl(symbol);
                self.trace_captured(
                    symbol.source.symbol(owner),
                    symbol.decl,
                    (line, 0)..(end_line + 1, 0),
                    context,
                );
            }
        }
    }

    fn trace_closure(&mut self, source: SourceId, id: ExprId, context: Context<'_>) {
        let Some((place, closure)) = bodies::closure(self.evaluator, source, id) else { return };
        if let Some(function) = closure.declared {
            return self.add_functions(&[source.symbol(function).into()], context);
        }
        if self.add(Origin::Closure(source, place)) && closure.owner != DeclId::FILE {
            self.trace_captured(
                source.symbol(closure.owner),
                closure.owner,
                closure.start..closure.end,
                context,
            );
        }
    }

    /// A wrapper is a function inside `owner` that calls a parameter of `owner`, or passes it on.
    /// Whoever runs the wrapper runs that too. Its sites lie `within` the declaration `inner`.
    fn trace_captured(
        &mut self,
        owner: Symbol,
        inner: DeclId,
        within: Range<Position>,
        context: Context<'_>,
    ) {
        let (source, facts) = (owner.source, self.evaluator.program.facts(owner.source));
        if self.open_wrappers.contains(&(source, within.start)) {
            return;
        }
        self.open_wrappers.push((source, within.start));
        for &parameter in
            facts.parameters(owner.decl).iter().filter(|&&it| facts.may_give_function(it))
        {
            let sites =
                bodies::sites_in(self.evaluator, owner, Wanted::Using(parameter), within.clone());
            let mut calls = sites.filter(|site| {
                site.kind == SiteKind::Call && facts.outwards(site.owner).any(|it| it == inner)
            });
            let may_be_function = self.evaluator.program.rules(source).options().is_dynamic
                || self.holding(source, parameter) != Holding::Nothing;
            if may_be_function
                && calls
                    .any(|site| self.uses_in(Call { source, expr: site.expr }, parameter).is_called)
            {
                self.trace(source, parameter, Usage::Passed, context);
            }
        }
        self.open_wrappers.pop();
    }
}
