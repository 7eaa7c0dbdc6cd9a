//! Where a function that a call returns comes from.

use smallvec::SmallVec;

use super::bodies::{self, WHOLE, Wanted};
use super::origins::{Origin, Usage};
use super::slots::{Holding, function_type_slot, holding};
use super::tracer::{Context, Frame, Tracer};
use crate::facts::{Expr, ExprId, Flags};
use crate::lang::{Place, Role};
use crate::semantics::{Call, Member, Symbol, Type};

impl Tracer<'_, '_> {
    pub fn trace_result(&mut self, call: Call, used: Usage, context: Context<'_>) {
        let (program, source) = (self.evaluator.program, call.source);
        let (callee, arguments, _) = self.evaluator.call_parts(call);
        let resolved = self.evaluator.resolve(call);
        let Some(first) = resolved.callees.first() else { return };
        let ty = match used {
            Usage::Passed if context.is_none() => self.evaluator.value(source, call.expr),
            _ => self.looked_up(source, call.expr, context).into_value(),
        };
        let is_passed_on = match holding(self.evaluator, source, &ty) {
            Holding::Functions => true,
            _ if self.has_role(call, Place::Call, Role::Wrapper) => true,
            // What an outside function gives has no known type.
            Holding::Anything => used == Usage::AsFunction || first.selection.functions.is_empty(),
            Holding::Nothing => false,
        };
        if !is_passed_on {
            return;
        }
        let functions = self.runs(call, context);
        if functions.iter().any(|it| !program.decl(it.symbol).is(Flags::UNWRITTEN)) {
            return functions
                .into_iter()
                .for_each(|it| self.trace_returned(it, call, used, context));
        }
        let library = first.selection.functions.first();
        let passed: SmallVec<[ExprId; 2]> = match library {
            _ if self.has_role(call, Place::Call, Role::Collects) => arguments.into(),
            _ if self.has_role(call, Place::Call, Role::Wrapper) => {
                arguments.iter().take(1).copied().collect()
            }
            Some(function) => {
                let receiver = program.facts(source).receiver(callee).filter(|_| function.is_bound);
                receiver.into_iter().chain(self.kept_in_result(call, function)).collect()
            }
            // A conversion.
            None if matches!(first.runs, Type::Meta(_)) => arguments.into(),
            // Which function runs is not known, so neither is what it returns, but for its type.
            None => {
                if let Some(slot) = function_type_slot(self.evaluator, &ty) {
                    self.add(Origin::Slot(slot));
                }
                return;
            }
        };
        passed.into_iter().for_each(|it| self.trace(source, it, used, context));
    }

    /// The arguments that a built-in function's result holds, going by its type parameters:
    /// `fn new(value: T) -> Box<T>`.
    fn kept_in_result(&mut self, call: Call, function: &Member) -> Vec<ExprId> {
        let facts = self.evaluator.program.facts(function.symbol.source);
        let result = self.evaluator.declared_result(function.symbol);
        let mut pairs = self.evaluator.parameters_by_argument(call, function);
        pairs.retain(|&mut (_, parameter)| {
            let ty = self.evaluator.written_type(function.symbol.source, parameter);
            matches!(facts.expr(parameter), Expr::Parameter { .. })
                && shares_parameter(&ty, &result)
        });
        pairs.into_iter().map(|it| it.0).collect()
    }

    fn trace_returned(&mut self, function: Member, call: Call, used: Usage, outer: Context<'_>) {
        let symbol = function.symbol;
        let mut frames = std::iter::successors(outer, |it| it.outer);
        if frames.any(|it| it.function.symbol == symbol && it.call == call) {
            return;
        }
        let frame = Frame { function, call, argument: None, outer };
        for site in bodies::sites_in(self.evaluator, symbol, Wanted::Returns, WHOLE) {
            self.trace(symbol.source, site.expr, used, Some(&frame));
        }
    }
}

/// Whether a type parameter stands in both types, other than inside a function type.
fn shares_parameter(one: &Type, other: &Type) -> bool {
    fn any_parameter(ty: &Type, holds: &dyn Fn(Symbol) -> bool) -> bool {
        match ty.bare() {
            Type::Parameter(parameter) => holds(*parameter),
            Type::Pointer(inner) | Type::Array(inner) => any_parameter(inner, holds),
            Type::Named(_, parts) | Type::Tuple(parts) | Type::Union(parts) => {
                parts.iter().any(|it| any_parameter(it, holds))
            }
            _ => false,
        }
    }
    any_parameter(one, &|parameter| any_parameter(other, &|it| it == parameter))
}
