//! What Python's operators and constructs give, and the forms of `typing`.

use std::sync::Arc;

use super::vocabulary::{Attribute, Operation};
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::dynamic;
use crate::lang::shared::dynamic::SharedLabel;
use crate::name;
use crate::semantics::{CallSignature, Evaluator, NameRef, SourceId, Type, Types};

pub fn evaluate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    operands: &[ExprId],
) -> Type {
    let operand = |evaluator: &mut Evaluator<'_>, index: usize| {
        evaluator.value(source, operands.get(index).copied().unwrap_or_default())
    };
    let first = operand(evaluator, 0);
    match operation {
        Operation::Meet => met(evaluator, source, operands),
        Operation::Shadowed => shadowed(evaluator, source, operands[0]).unwrap_or_default(),
        Operation::Iterate => each(&first, |ty| iterated(evaluator, source, ty)),
        Operation::Supplied => match library_name(evaluator, &first) {
            "Iterator" => first.argument(0),
            _ => first,
        },
        Operation::Await => each(&first, |ty| match library_name(evaluator, ty) {
            "Awaitable" => ty.argument(0),
            "Coroutine" => ty.argument(2),
            _ => ty.clone(),
        }),
        Operation::Unpack | Operation::Index => each(&first, |ty| match ty {
            _ if matches!(ty, Type::Tuple(_)) || descends_from(evaluator, ty, "NamedTuple") => {
                ty.clone()
            }
            _ if operation == Operation::Index => Type::Array(item(evaluator, source, ty).into()),
            _ => Type::Array(iterated(evaluator, source, ty).into()),
        }),
        Operation::Key => {
            let has_fields = descends_from(evaluator, &first, "TypedDict");
            operand(evaluator, if has_fields { 1 } else { 2 })
        }
        // An assignment narrows a written type to a class of the tree.
        Operation::Assign => {
            let is_telling = first.alternatives().iter().all(|ty| {
                ty.symbol().is_some_and(|it| {
                    !evaluator.program.is_external(it)
                        && evaluator.program.generics(it).count() == 0
                })
            });
            if is_telling { first } else { operand(evaluator, 1).known().unwrap_or(first) }
        }
        // The functions that a framework calls to supply a value ride along with its type.
        Operation::Depends => {
            let suppliers = (1..operands.len()).map(|index| operand(evaluator, index));
            Type::Intersection(std::iter::once(first.instance()).chain(suppliers).collect()).meta()
        }
        Operation::Dependency => match first.instance() {
            Type::Intersection(parts) => parts.last().cloned().unwrap_or_default(),
            _ => Type::Unknown,
        },
        Operation::Or if matches!(first, Type::Meta(_) | Type::Unknown) => {
            Type::union(operands.iter().map(|&it| evaluator.written_type(source, it))).meta()
        }
        operator => each(&first, |ty| match library_name(evaluator, ty) {
            "" => dynamic::method_result(evaluator, source, ty, method_of(operator))
                .unwrap_or_default(),
            _ => ty.clone(),
        }),
    }
}

/// What a local holds where branches meet. A branch that gives it an outside type does not show
/// that the unknown value from another branch is outside the tree too.
fn met(evaluator: &mut Evaluator<'_>, source: SourceId, values: &[ExprId]) -> Type {
    let types: Vec<Type> = values.iter().map(|&value| evaluator.value(source, value)).collect();
    let is_partial = !types.iter().all(Type::is_known);
    let all = Type::union(types);
    let is_outside = |ty: &Type| {
        evaluator.program.is_of_dependency(if let Type::Meta(class) = ty { class } else { ty })
    };
    if is_partial && all.alternatives().iter().all(is_outside) { Type::Unknown } else { all }
}

fn method_of(operator: Operation) -> Name {
    match operator {
        Operation::Add => name!("__add__"),
        Operation::Subtract => name!("__sub__"),
        Operation::Multiply => name!("__mul__"),
        Operation::Divide => name!("__truediv__"),
        Operation::Remainder => name!("__mod__"),
        Operation::MatrixMultiply => name!("__matmul__"),
        Operation::And => name!("__and__"),
        Operation::Or => name!("__or__"),
        _ => Name::EMPTY,
    }
}

/// What the name of a class meant before the class was defined: an import.
fn shadowed(evaluator: &mut Evaluator<'_>, source: SourceId, class: ExprId) -> Option<Type> {
    let program = evaluator.program;
    let Expr::Declared(class) = program.facts(source).expr(class) else { return None };
    let class = source.symbol(class);
    let namesakes = program.module_members(program.module_around(class), program.decl(class).name);
    let earlier =
        namesakes.iter().filter(|&&it| it < class && program.decl(it).kind != DeclKind::Variable);
    let name_ref = NameRef::at(program.parent(class), program.decl(class).name, Namespace::Type);
    evaluator.meaning(earlier.map(|&it| it.into()), name_ref)
}

/// `base[arguments]`: a type with its arguments, or an item of a value.
pub fn subscript(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    base: Type,
    arguments: &[ExprId],
) -> Type {
    let Type::Meta(generic) = &base else {
        return each(base.bare(), |ty| item(evaluator, source, ty));
    };
    let types: Types = arguments.iter().map(|&it| evaluator.written_type(source, it)).collect();
    let first = types.first().cloned().unwrap_or_default();
    let form = match &**generic {
        Type::External(name, _) => name.as_str().strip_prefix("typing.").unwrap_or_default(),
        _ => library_name(evaluator, generic),
    };
    match form {
        "Optional" | "Union" => Type::union(types.iter().cloned()).meta(),
        "ClassVar" | "Final" | "Required" | "NotRequired" | "ReadOnly" => first.meta(),
        "TypeGuard" | "TypeIs" => Type::Labelled(SharedLabel::Guarded.into(), first.into()).meta(),
        "type" => each(&first, |ty| ty.clone().meta()).meta(),
        "tuple" => Type::Tuple(types).meta(),
        "Callable" => {
            let parameters = if let Type::Tuple(parts) = first { parts } else { Types::default() };
            let result = types.get(1).cloned().unwrap_or_default();
            Type::Function(Arc::new(CallSignature { parameters, result })).meta()
        }
        // A name for a type that has its arguments already, as in `Table = dict[str, T]`.
        _ if matches!(&**generic, Type::Named(_, given) if !given.is_empty()) => base,
        _ => evaluator.with_type_arguments(base, types),
    }
}

/// What an instance's attribute gives. If the class holds a descriptor there, that is what its
/// `__get__` returns for an instance.
pub fn through_descriptor(evaluator: &mut Evaluator<'_>, source: SourceId, found: Type) -> Type {
    let program = evaluator.program;
    let Type::Variable(variable, held) = &found else { return found };
    if !program.decl(*variable).has(Attribute::InClassBody) {
        return found;
    }
    if let Some(name) = program.dependency_name(held)
        && PYTHON.has(Place::Type, Role::Descriptor, name.last_part())
    {
        return held.argument(0).found_in(Some(*variable));
    }
    if held.symbol().is_none_or(|it| program.is_library(it)) {
        return found;
    }
    let Some(Type::Functions(getters)) = dynamic::method(evaluator, source, held, name!("__get__"))
    else {
        return found;
    };
    let results = Type::union(getters.iter().map(|getter| {
        let result = evaluator.declared_result(getter.symbol);
        evaluator.substitute(&result, &getter.bindings)
    }));
    // It returns itself only when it is read from the class.
    let lineage = evaluator.ancestors(held);
    let is_itself =
        |ty: &Type| ty.symbol().is_some() && lineage.iter().any(|it| it.symbol() == ty.symbol());
    let values = results.alternatives().iter().filter(|it| !is_itself(it));
    Type::union(values.cloned()).found_in(Some(*variable))
}

/// A tuple as the built-in class that has its methods. Any other type as it is.
pub fn as_instance(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    let element = match ty {
        Type::Tuple(parts) => Type::union(parts.iter().cloned()),
        Type::Array(element) => (**element).clone(),
        _ => return ty.clone(),
    };
    let tuple = evaluator.builtin(source, name!("tuple")).meta();
    evaluator.with_type_arguments(tuple, std::iter::once(element).collect()).instance()
}

fn each(ty: &Type, map: impl FnMut(&Type) -> Type) -> Type {
    Type::union(ty.alternatives().iter().map(map))
}

fn item(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    let ty = as_instance(evaluator, source, ty);
    dynamic::method_result(evaluator, source, &ty, name!("__getitem__")).unwrap_or_default()
}

fn iterated(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    let ty = as_instance(evaluator, source, ty);
    let mut result = |ty: &Type, methods: [Name; 2]| {
        methods.into_iter().find_map(|method| dynamic::method_result(evaluator, source, ty, method))
    };
    let iterator = result(&ty, [name!("__iter__"), name!("__aiter__")]);
    iterator.and_then(|it| result(&it, [name!("__next__"), name!("__anext__")])).unwrap_or_default()
}

/// The name of a type that the library declares, or "".
fn library_name(evaluator: &Evaluator<'_>, ty: &Type) -> &'static str {
    let symbol = ty.symbol().filter(|&symbol| evaluator.program.is_library(symbol));
    symbol.map_or("", |symbol| evaluator.program.decl(symbol).name.as_str())
}

fn descends_from(evaluator: &mut Evaluator<'_>, ty: &Type, class: &str) -> bool {
    evaluator.ancestors(ty).iter().any(|ancestor| library_name(evaluator, ancestor) == class)
}
