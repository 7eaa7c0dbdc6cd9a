//! What the declarations of a store library need beyond plain generics.
//!
//! In `create(persist((set, get) => ({ … })))`, the closure's parameters are typed by `create`, through
//! the middleware, and `get` gives the very object that the closure returns.

use std::sync::Arc;

use super::Extractor;
use super::expressions::{last_name, unwrapped};
use super::frameworks::FRAMEWORKS;
use super::vocabulary::Operation;
use crate::facts::{Expr, ExprId};
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::semantics::{CallSignature, Evaluator, Program, SourceId, Type, Types};

impl Extractor<'_> {
    /// Reads `call` if it is of middleware, and gives its first argument in its place.
    pub(super) fn through_middleware(&mut self, call: Node<'_>) -> Option<ExprId> {
        let callee = call.field("function").filter(|it| it.kind() == "identifier")?;
        let modules = FRAMEWORKS.middleware.get(callee.text())?;
        let module = self.import_of(callee.name())?;
        modules.iter().find(|&it| it == module.as_str())?;
        let function = self.callee(callee);
        self.out.call(function, &[], last_name(callee).start());
        let arguments = Vec::from_iter(call.inside("arguments").map(|it| self.value(it)));
        Some(arguments.first().copied().unwrap_or_default())
    }

    /// The type that its context asks of the object literal which `function` is written to give.
    pub(super) fn contextual_result(&mut self, function: Node<'_>, context: ExprId) -> ExprId {
        let gives_object =
            function.field("body").is_some_and(|it| unwrapped(it).kind() == "object");
        match self.is_typed && context.is_known() && gives_object {
            true => self.out.operation(Operation::ExpectedResult, &[context]),
            false => ExprId::UNKNOWN,
        }
    }
}

pub fn expected_result(evaluator: &mut Evaluator<'_>, source: SourceId, closure: ExprId) -> Type {
    let Expr::Closure { expected, .. } = evaluator.program.facts(source).expr(closure) else {
        return Type::Unknown;
    };
    let expected = evaluator.written_type(source, expected);
    evaluator.call_signature(&expected).map(|it| it.result.clone().meta()).unwrap_or_default()
}

/// `ty`, with the object literal that `closure` returns in place of the library's `ClosureResult`.
pub fn with_own_result(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    closure: ExprId,
    ty: Type,
) -> Type {
    if !mentions_result(evaluator.program, &ty) {
        return ty;
    }
    let facts = evaluator.program.facts(source);
    // The type of any other result may rest on the parameter's.
    let mut own = Type::Unknown;
    if let Expr::Closure { signature, .. } = facts.expr(closure)
        && let Expr::Signature { result, .. } = facts.expr(signature)
        && let Expr::TypeOf(value) = facts.expr(result)
        && let Expr::Instance(literal) | Expr::Cast { ty: literal, .. } = facts.expr(value)
        && let Expr::Declared(_) = facts.expr(literal)
    {
        own = evaluator.written_type(source, literal);
    }
    replace_result(evaluator.program, &ty, &own)
}

fn is_result(program: &Program<'_>, ty: &Type) -> bool {
    matches!(ty, Type::Named(it, _) if program.is_library(*it) && program.decl(*it).name == name!("ClosureResult"))
}

fn mentions_result(program: &Program<'_>, ty: &Type) -> bool {
    let any = |types: &[Type]| types.iter().any(|it| mentions_result(program, it));
    match ty {
        Type::Named(_, parts) | Type::Intersection(parts) => is_result(program, ty) || any(parts),
        Type::Function(it) => any(&it.parameters) || mentions_result(program, &it.result),
        _ => false,
    }
}

fn replace_result(program: &Program<'_>, ty: &Type, own: &Type) -> Type {
    let all = |types: &Types| types.iter().map(|it| replace_result(program, it, own)).collect();
    match ty {
        _ if is_result(program, ty) => own.clone(),
        Type::Named(symbol, arguments) => Type::Named(*symbol, all(arguments)),
        Type::Intersection(parts) => Type::Intersection(all(parts)),
        Type::Function(it) => Type::Function(Arc::new(CallSignature {
            parameters: all(&it.parameters),
            result: replace_result(program, &it.result, own),
        })),
        _ => ty.clone(),
    }
}
