//! Reads a macro's body with the arguments of one use. Their types tell which field `(work)->func`
//! means, and which method `$out.flush()`.

use super::bodies::{self, WHOLE, Wanted};
use super::origins::{Origin, Usage};
use super::tracer::{Context, Frame, Tracer};
use crate::facts::{Expr, ExprId, Flags, Label, Namespace, SiteKind};
use crate::semantics::{Call, NameRef, SourceId, Type};

impl Tracer<'_, '_> {
    /// What the macro that `call` uses calls through its arguments.
    pub fn expand(&mut self, call: Call, outer: Context<'_>) -> Vec<Origin> {
        let (program, mut callees) = (self.evaluator.program, Vec::new());
        for function in self.evaluator.selected(call) {
            let symbol = function.symbol;
            if !program.decl(symbol).is(Flags::CALLS_ARGUMENTS) || !self.step() {
                continue;
            }
            let frame = Frame { function, call, argument: None, outer };
            let parameters = program.facts(symbol.source).parameters(symbol.decl).iter();
            let sites = parameters
                .flat_map(|&it| bodies::sites_in(self.evaluator, symbol, Wanted::Using(it), WHOLE));
            let mut calls =
                Vec::from_iter(sites.filter(|it| it.kind == SiteKind::Call).map(|it| it.expr));
            calls.sort_unstable_by_key(|it| it.index());
            calls.dedup();
            for expr in calls {
                let inner = Call { source: symbol.source, expr };
                let callee = self.evaluator.call_parts(inner).0;
                callees.extend(match self.evaluator.value(symbol.source, callee) {
                    Type::Unknown => {
                        self.origins(symbol.source, callee, Usage::AsFunction, Some(&frame))
                    }
                    _ => self.expand(inner, Some(&frame)),
                });
            }
        }
        callees
    }

    /// What `id` evaluates to, with the types of the arguments for parameters that have none.
    pub fn looked_up(&mut self, source: SourceId, id: ExprId, context: Context<'_>) -> Type {
        let (program, plain) = (self.evaluator.program, self.evaluator.looked_up(source, id));
        if plain.is_known() || !self.step() {
            return plain;
        }
        let mut value = |id| self.looked_up(source, id, context).into_value();
        match program.facts(source).expr(id) {
            Expr::Parameter { .. } => match self.argument_for(source, id, context) {
                Some((frame, argument)) => self.looked_up(frame.call.source, argument, frame.outer),
                None => plain,
            },
            Expr::Member { scope, base, name, namespace } => {
                let receiver = value(base);
                self.evaluator
                    .member(&receiver, NameRef { source, scope, name, namespace })
                    .unwrap_or(plain)
            }
            Expr::Pasted { base, name } => {
                let receiver = value(base);
                let Some(field) = self.spelling(source, name, context) else { return plain };
                // Rust keeps methods apart from fields.
                match self.evaluator.member(&receiver, field.about(field.name, Namespace::Callable))
                {
                    Some(method @ Type::Functions(_)) => method,
                    _ => self.evaluator.member(&receiver, field).unwrap_or(plain),
                }
            }
            Expr::Element(base) => {
                let base = value(base);
                self.evaluator.element(&base)
            }
            Expr::Part { base, index } => {
                let base = value(base);
                self.evaluator.part(&base, index as usize)
            }
            Expr::Pointer(inner) => {
                value(inner).known().map_or(plain, |it| Type::Pointer(it.into()))
            }
            Expr::Local { value, .. } | Expr::Labelled { value, .. } => {
                self.looked_up(source, value, context)
            }
            Expr::Call { .. } => self.result(Call { source, expr: id }, context).unwrap_or(plain),
            _ => plain,
        }
    }

    /// The value of the macro that `call` uses, or the result of the method that it turns out to call.
    fn result(&mut self, call: Call, outer: Context<'_>) -> Option<Type> {
        let program = self.evaluator.program;
        let function = match outer {
            Some(_) => self.runs(call, outer).into_iter().next()?,
            None => self.evaluator.selected(call).into_iter().next()?,
        };
        let (symbol, facts) = (function.symbol, program.facts(function.symbol.source));
        if !program.decl(symbol).is(Flags::MACRO) {
            let result = self.evaluator.declared_result(symbol);
            return Some(self.evaluator.substitute(&result, &function.bindings));
        }
        let Expr::Signature { result, .. } = facts.expr(program.decl(symbol).ty) else {
            return None;
        };
        let Expr::TypeOf(value) = facts.expr(result) else { return None };
        Some(self.looked_up(
            symbol.source,
            value,
            Some(&Frame { function, call, argument: None, outer }),
        ))
    }

    fn argument_for<'f>(
        &self,
        source: SourceId,
        parameter: ExprId,
        context: Context<'f>,
    ) -> Option<(&'f Frame<'f>, ExprId)> {
        match self.arguments_for(context?, source, parameter)?[..] {
            [argument] => Some((context?, argument)),
            _ => None,
        }
    }

    /// The name that is passed for the macro's parameter `id`.
    fn spelling(&self, source: SourceId, id: ExprId, context: Context<'_>) -> Option<NameRef> {
        if let Some((frame, argument)) = self.argument_for(source, id, context) {
            return self.spelling(frame.call.source, argument, frame.outer);
        }
        let facts = self.evaluator.program.facts(source);
        let name = match facts.expr(id) {
            Expr::Labelled { label: Label::Name(name), .. } => name,
            _ => facts.last_name(id),
        };
        Some(NameRef { source, scope: Default::default(), name, namespace: Namespace::Value })
    }
}
