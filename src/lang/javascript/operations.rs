//! What JavaScript's constructs give, and the utility types that no declaration can describe.

use super::imports::whole_export;
use super::stores;
use super::templates::registry;
use super::vocabulary::{Attribute, Operation};
use crate::facts::{DeclId, ExprId, Name, Namespace};
use crate::lang::shared::dynamic;
use crate::name;
use crate::semantics::{Evaluator, NameRef, SourceId, Type};

pub fn evaluate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    operands: &[ExprId],
) -> Type {
    let first = match operation {
        Operation::OnlyRegistered => return registry::only(evaluator, source, operands[0]),
        Operation::AllRegistered => return registry::all(evaluator, source, operands[0]),
        Operation::ExpectedResult => {
            return stores::expected_result(evaluator, source, operands[0]);
        }
        Operation::Context => evaluator.written_type(source, operands[0]),
        _ => evaluator.value(source, operands[0]),
    };
    let alternatives = first.alternatives().iter();
    match (operation, &first) {
        (Operation::Await, _) => Type::union(alternatives.map(|ty| {
            argument_as(evaluator, source, ty, name!("PromiseLike")).unwrap_or(ty.clone())
        })),
        (Operation::Iterate, _) => Type::union(alternatives.filter_map(|ty| {
            argument_as(evaluator, source, ty, name!("Iterable")).or_else(|| {
                let iterator =
                    dynamic::method_result(evaluator, source, ty, name!("[Symbol.iterator]"))?;
                argument_as(evaluator, source, &iterator, name!("Iterable"))
            })
        })),
        (Operation::Context, _) => {
            let is_own =
                |ty: &Type| ty.symbol().is_some_and(|it| !evaluator.program.is_external(it));
            let has_own =
                |ty: &&Type| matches!(ty, Type::Intersection(it) if it.iter().any(is_own));
            let mut declared = Vec::from_iter(alternatives.clone().filter(|it| is_own(it)));
            if declared.is_empty() {
                declared.extend(alternatives.filter(has_own));
            }
            if let [only] = declared[..] { only.clone().meta() } else { Type::Unknown }
        }
        (Operation::Require, Type::Module(module)) => {
            let name_ref =
                NameRef::at(source.symbol(DeclId::FILE), whole_export(), Namespace::Value);
            evaluator.module_member(*module, name_ref).unwrap_or(first)
        }
        (Operation::Require, _)
        | (Operation::Bind, Type::Functions(_) | Type::Closure(..) | Type::Function(_)) => first,
        (Operation::New, Type::External(..)) => first,
        (Operation::New, Type::Functions(constructors)) => {
            let (program, function) = (evaluator.program, constructors[0].symbol);
            let name_ref = NameRef::at(function, program.decl(function).name, Namespace::Type);
            let ty = evaluator.in_scope(name_ref).unwrap_or_default().instance();
            let is_prototype =
                ty.symbol().is_some_and(|it| program.decl(it).has(Attribute::Prototype));
            if is_prototype { ty } else { evaluator.value(source, operands[1]) }
        }
        (Operation::FirstKnown, _) if first.is_known() => first,
        (Operation::Bind | Operation::New | Operation::FirstKnown, _) => {
            evaluator.value(source, operands[1])
        }
        (Operation::IfComponent, Type::Functions(found))
            if evaluator.program.decl(found[0].symbol).has(Attribute::Component) =>
        {
            first
        }
        _ => Type::Unknown,
    }
}

/// The type argument of `ty` when it is seen as the built-in type `ancestor`.
fn argument_as(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    ty: &Type,
    ancestor: Name,
) -> Option<Type> {
    let ancestor = evaluator.builtin(source, ancestor).symbol()?;
    let ty = as_object(evaluator, source, ty);
    Some(evaluator.as_ancestor(&ty, ancestor)?.argument(0))
}

pub fn apply(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    base: Type,
    arguments: &[ExprId],
) -> Type {
    let name = match base.clone().instance() {
        Type::Named(symbol, _) if evaluator.program.is_library(symbol) => {
            evaluator.program.decl(symbol).name
        }
        Type::External(name, _) => name,
        Type::Unknown if !matches!(base, Type::Functions(_)) => return base,
        _ => Name::EMPTY,
    };
    let first = |evaluator: &mut Evaluator<'_>| evaluator.written_type(source, arguments[0]);
    match name.as_str() {
        "Array" | "ReadonlyArray" => Type::Array(first(evaluator).into()).meta(),
        "ReturnType" | "InstanceType" => {
            let function = first(evaluator);
            evaluator
                .call_signature(&function)
                .map(|it| it.result.clone().meta())
                .unwrap_or_default()
        }
        _ => evaluator.apply_type_arguments(source, base, arguments),
    }
}

/// An array, tuple or function as the built-in class that has its methods. Any other type as it is.
pub fn as_object(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    match ty {
        Type::Array(_) | Type::Tuple(_) => {
            let array = evaluator.builtin(source, name!("Array")).meta();
            let element = std::iter::once(element(evaluator, ty)).collect();
            evaluator.with_type_arguments(array, element).instance()
        }
        Type::Function(_) | Type::Functions(_) | Type::Closure(..) => {
            evaluator.builtin(source, name!("Function"))
        }
        _ => ty.clone(),
    }
}

/// What a subscript of `ty` gives.
pub fn element(evaluator: &mut Evaluator<'_>, ty: &Type) -> Type {
    match ty {
        Type::Array(element) => (**element).clone(),
        Type::Tuple(parts) => Type::union(parts.iter().cloned()),
        Type::Union(parts) => Type::union(parts.iter().map(|part| element(evaluator, part))),
        Type::Named(symbol, _) | Type::Parameter(symbol) | Type::This(symbol) => {
            let name_ref = NameRef::at(*symbol, name!("[]"), Namespace::Value);
            let inherited = evaluator.ancestors(ty).iter().find_map(|it| match it {
                Type::Array(element) => Some((**element).clone()),
                _ => None,
            });
            inherited
                .or_else(|| dynamic::nearest_member(evaluator, ty, name_ref, |_| true))
                .unwrap_or_default()
                .into_value()
        }
        _ => Type::Unknown,
    }
}
