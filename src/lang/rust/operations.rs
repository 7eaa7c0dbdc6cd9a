//! What Rust's own operations give: `?`, `.await`, patterns, indexing and the like.

use super::vocabulary::{Attribute, Operation};
use super::{constructor_name, implicit, methods};
use crate::facts::{DeclKind, Expr, ExprId, Label};
use crate::name;
use crate::semantics::{Evaluator, Member, SourceId, Type};

pub fn evaluate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    operands: &[ExprId],
) -> Type {
    let operand = |evaluator: &mut Evaluator<'_>, index: usize| {
        operands.get(index).map_or(Type::Unknown, |&it| evaluator.value(source, it))
    };
    let first = operand(evaluator, 0);
    match operation {
        Operation::Inner => first.argument(0),
        // `?` takes the error out of a `Poll<Result<T>>` and leaves a `Poll<T>`.
        Operation::Try if is_named(evaluator, &first, "Poll") => {
            let ready = first.argument(0).argument(0);
            evaluator.with_type_arguments(first.meta(), [ready].into_iter().collect()).instance()
        }
        Operation::Try => first.argument(0),
        Operation::Expanded => match &first {
            Type::Functions(macros)
                if evaluator.program.decl(macros[0].symbol).has(Attribute::Unwraps) =>
            {
                operand(evaluator, 1).argument(0)
            }
            _ => Type::Unknown,
        },
        Operation::Await => methods::associated_type(evaluator, &first, name!("Output")),
        Operation::Item => methods::associated_type(evaluator, &first, name!("Item")),
        Operation::Collected => {
            let item = operand(evaluator, 1);
            collection_of(evaluator, first, item)
        }
        Operation::Index => methods::indexed(evaluator, &first),
        Operation::Pointee | Operation::Deref if matches!(first, Type::Pointer(_)) => {
            evaluator.element(&first)
        }
        Operation::Deref => methods::dereferenced(evaluator, &first).unwrap_or(first),
        // An instant less another is a duration, so only like from like is safe.
        Operation::Subtract
            if first.symbol().is_some_and(|it| !evaluator.program.is_external(it)) =>
        {
            if operand(evaluator, 1) == first {
                evaluator.project(&first, name!("Output"))
            } else {
                first
            }
        }
        Operation::Unpack => {
            let constructor = operand(evaluator, 1);
            unpack(evaluator, &first, &constructor)
        }
        Operation::Field => match (evaluator.program.facts(source).expr(operands[0]), &first) {
            (Expr::Labelled { label: wanted, .. }, Type::Tuple(fields)) => {
                let field = fields.iter().find_map(|it| match it {
                    Type::Labelled(label, ty) if *label == wanted => Some(Type::clone(ty)),
                    _ => None,
                });
                field.unwrap_or_default()
            }
            _ => Type::Unknown,
        },
        Operation::Drop | Operation::Display | Operation::Debug => {
            implicit::functions(evaluator, operation, &first)
        }
        Operation::Operator => implicit::operator(evaluator, source, operands),
        Operation::ConvertError => {
            let returned = evaluator.written_type(source, operands[1]);
            implicit::conversion(evaluator, &first.argument(1), &returned.argument(1))
        }
        Operation::Pointee | Operation::Subtract | Operation::PathStart => first,
    }
}

/// The fields of `value` as a tuple, each labelled with its name, if `constructor` made it.
fn unpack(evaluator: &mut Evaluator<'_>, value: &Type, constructor: &Type) -> Type {
    let owner = if let Type::Meta(ty) = constructor { ty.symbol() } else { None };
    let constructor = match constructor {
        Type::Functions(variants) => Some(variants[0].clone()),
        Type::Meta(ty) => evaluator.own_members(ty, constructor_name()).pop(),
        _ => None,
    };
    let Some(Member { symbol, mut bindings, .. }) = constructor else { return Type::Unknown };
    let made = evaluator.declared_result(symbol);
    let projected = methods::projected(value);
    evaluator.unify(&made, projected.unwrap_or(value), &mut bindings);
    let fields = evaluator.parameters(symbol);
    let fields = fields.iter().map(|field| {
        let mut ty = evaluator.substitute(&field.ty, &bindings);
        let mut declared = evaluator.program.children_named(symbol, field.name);
        if projected.is_some() && declared.any(|it| methods::is_pinned(evaluator, it)) {
            ty = methods::pinned(evaluator, symbol.source, ty);
        }
        let program = evaluator.program;
        if let Some(slot) = owner.and_then(|it| program.children_named(it, field.name).next())
            && program.decl(slot).kind == DeclKind::Variable
            && program.rules(slot.source).is_slot(evaluator, slot, &field.ty)
        {
            ty = Type::Slot(slot, ty.into());
        }
        let is_positional = field.name.as_str().starts_with(|first: char| first.is_ascii_digit());
        if is_positional { ty } else { Type::Labelled(Label::Name(field.name), ty.into()) }
    });
    Type::Tuple(fields.collect())
}

/// One of the library's collections, with its holes filled as `collect` fills them from `item`.
fn collection_of(evaluator: &Evaluator<'_>, collection: Type, item: Type) -> Type {
    let Type::Named(symbol, written) = &collection else { return collection };
    let is_wrapper = ["Result", "Option"].iter().any(|it| is_named(evaluator, &collection, it));
    let implied = match (&item, written.len()) {
        _ if !evaluator.program.is_library(*symbol) => return collection,
        _ if is_wrapper => {
            vec![collection_of(evaluator, collection.argument(0), item.argument(0))]
        }
        (Type::Tuple(pair), 2) => pair.to_vec(),
        _ => vec![item],
    };
    let arguments = written.iter().enumerate().map(|(index, written)| {
        implied.get(index).filter(|_| is_wrapper || !written.is_known()).unwrap_or(written).clone()
    });
    Type::Named(*symbol, arguments.collect())
}

/// Whether `ty` is the standard library's type called `name`.
pub fn is_named(evaluator: &Evaluator<'_>, ty: &Type, name: &str) -> bool {
    let program = evaluator.program;
    ty.symbol().is_some_and(|it| program.is_library(it) && program.decl(it).name.as_str() == name)
}
