//! Evaluates each [`Operation`] that the extractor records.

use super::conversions::{self, Conversion};
use super::namesakes::namesakes;
use super::overloads::{self, CallShape};
use super::{CSharpRules, applicability, functions, members, operators, types};
use crate::facts::{DeclId, Expr, ExprId, Label, Name, Namespace};
use crate::lang::csharp::vocabulary::{Attribute, Operation, indexer_name};
use crate::name;
use crate::semantics::{Call, Evaluator, Member, NameRef, SourceId, Type};

impl CSharpRules {
    pub(super) fn operate(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        operation: Operation,
        operands: &[ExprId],
    ) -> Option<Type> {
        use Operation::*;
        let (program, facts) = (evaluator.program, evaluator.program.facts(source));
        match (operation, operands) {
            (Generic, [arguments @ .., named]) => {
                self.generic_type(evaluator, source, *named, arguments)
            }
            (Global, _) => self.projects.namespace(program, source, Name::EMPTY).map(Type::Module),
            (
                Nullable | Target | Declared | DelegateResult | Task | Discardable | BaseClass,
                &[ty],
            ) => {
                let ty = evaluator.written_type(source, ty).bare().clone();
                of_type(evaluator, source, operation, ty).map(Type::meta)
            }
            (MethodGroup, &[named, asked]) => method_group(evaluator, source, named, asked),
            (Getter, &[named]) => accessors(evaluator, source, operation, named),
            (Setter | Adder | Remover, &[named]) => accessors(evaluator, source, operation, named)
                .or_else(|| plain_store(evaluator, source)),
            (Constructors | Initialisers, &[class]) => {
                let class = evaluator.written_type(source, class);
                match operation {
                    Constructors => members::construction(evaluator, &class),
                    _ => members::initialisers(evaluator, &class),
                }
            }
            (IndexGetters, &[base]) => indexers(evaluator, source, base, Attribute::Get),
            (IndexSetters, &[base]) => indexers(evaluator, source, base, Attribute::Set)
                .or_else(|| plain_store(evaluator, source)),
            (Indexed, &[base, call]) => indexed(evaluator, base, Call { source, expr: call }),
            (Operators, [name, operands @ ..]) => {
                operators::candidates(evaluator, source, facts.last_name(*name), operands)
            }
            (ExplicitConversion | ImplicitConversion, &[value, ty]) => operators::conversion(
                evaluator,
                source,
                [value, ty],
                operation == ExplicitConversion,
            ),
            (Arithmetic, [call, operands @ ..]) => evaluator
                .value(source, *call)
                .known()
                .or_else(|| operators::arithmetic(evaluator, source, operands)),
            (Common, _) => operators::common(evaluator, source, operands),
            (Coalesce, &[left, right]) => {
                let (left, right) = (
                    types::not_null(program, evaluator.value(source, left)),
                    evaluator.value(source, right),
                );
                let is_wider =
                    conversions::standard(evaluator, source, &left, &right) == Conversion::Implicit;
                Some(if is_wider || !left.is_known() { right } else { left })
            }
            (NotNull, &[value]) => {
                Some(types::not_null(program, evaluator.value_or_slot(source, value)))
            }
            (Lifted | Await | Iterated, &[value]) => {
                match (operation, evaluator.value(source, value)) {
                    (Await, task) => types::awaited(evaluator, source, &task),
                    (Iterated, sequence) => types::element(evaluator, source, &sequence),
                    (_, ty) if types::system_name(program, &ty) == Some("Void") => Some(ty),
                    (_, ty) => Some(types::nullable(evaluator, source, ty)),
                }
            }
            (Tuple, _) => Some(Type::Tuple(
                operands.iter().map(|&it| tuple_part(evaluator, source, it)).collect(),
            )),
            (Deconstructed, &[whole, call]) => {
                deconstructed(evaluator, whole, Call { source, expr: call })
            }
            _ => None,
        }
    }

    fn generic_type(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        named: ExprId,
        arguments: &[ExprId],
    ) -> Option<Type> {
        let arguments =
            Vec::from_iter(arguments.iter().map(|&it| evaluator.written_type(source, it)));
        let generic = match evaluator.program.facts(source).expr(named) {
            Expr::Builtin(name) => {
                return Some(types::system(evaluator, source, name, &arguments).meta());
            }
            Expr::Name { scope, name, namespace } => self.simple_name(
                evaluator,
                NameRef { source, scope, name, namespace },
                arguments.len(),
            ),
            Expr::Member { scope, base, name, namespace } => {
                let outer = evaluator.value(source, base);
                self.qualified_name(
                    evaluator,
                    &outer,
                    NameRef { source, scope, name, namespace },
                    arguments.len(),
                )
            }
            _ => None,
        };
        // A nested type has those of the type around it already.
        let bare = generic.clone()?.instance();
        let outer = if let Type::Named(_, all) = &bare { all.get(arguments.len()..) } else { None };
        let all = arguments.iter().chain(outer.unwrap_or_default()).cloned().collect();
        Some(evaluator.with_type_arguments(generic?, all))
    }
}

/// An operation that makes one type of another.
fn of_type(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    ty: Type,
) -> Option<Type> {
    let program = evaluator.program;
    match operation {
        Operation::Nullable => Some(types::nullable(evaluator, source, ty)),
        Operation::Target => Some(types::not_null(program, ty)),
        Operation::BaseClass => types::base_class(evaluator, &ty),
        Operation::DelegateResult => Some(evaluator.call_signature(&ty)?.result.clone()),
        Operation::Task => {
            let arguments =
                Vec::from_iter((types::system_name(program, &ty) != Some("Void")).then_some(ty));
            Some(types::system(evaluator, source, name!("Task"), &arguments))
        }
        _ => Some(ty),
    }
}

/// The overload of `named` that suits the delegate type `asked`, or all if that is not known.
fn method_group(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    named: ExprId,
    asked: ExprId,
) -> Option<Type> {
    let name = evaluator.program.facts(source).last_name(named);
    namesakes(evaluator, source, name).has_own_function.then_some(())?;
    let Type::Functions(all) = evaluator.value(source, named) else { return None };
    let asked = (all.len() > 1).then(|| evaluator.written_type(source, asked));
    let chosen = asked.and_then(|it| evaluator.call_signature(&it)).and_then(|signature| {
        let arguments =
            signature.parameters.iter().map(|it| applicability::of_type(source, it)).collect();
        let shape =
            CallShape { source, condition: Name::EMPTY, type_arguments: Vec::new(), arguments };
        overloads::among_methods(evaluator, &shape, &all)
    });
    let owner = |it: &Member| evaluator.program.parent(it.symbol);
    let nearest = || all.iter().filter(|it| owner(it) == owner(&all[0])).cloned().collect();
    functions(chosen.map_or_else(nearest, |it| it.functions))
}

fn accessors(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    named: ExprId,
) -> Option<Type> {
    let name = evaluator.program.facts(source).last_name(named);
    namesakes(evaluator, source, name).has_accessor.then_some(())?;
    let variable = evaluator.variable(source, named)?;
    // `+=` runs an event's `add`, and a property's `set`.
    let kinds: &[Attribute] = match operation {
        Operation::Getter => &[Attribute::Get],
        Operation::Adder => &[Attribute::Add, Attribute::Set],
        Operation::Remover => &[Attribute::Remove, Attribute::Set],
        _ => &[Attribute::Set],
    };
    kinds.iter().find_map(|&kind| members::accessors(evaluator, variable, kind))
}

/// What stands for the accessor of an assignment that runs none. It is a conversion, since a call of
/// something unknown would be taken to run a delegate that it is given.
fn plain_store(evaluator: &mut Evaluator<'_>, source: SourceId) -> Option<Type> {
    Some(types::system(evaluator, source, name!("Void"), &[]).meta())
}

fn indexers(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    base: ExprId,
    kind: Attribute,
) -> Option<Type> {
    let (program, receiver) = (evaluator.program, evaluator.value(source, base));
    let scope =
        receiver.symbol().filter(|it| it.source == source).map_or(DeclId::FILE, |it| it.decl);
    let name_ref = NameRef { source, scope, name: indexer_name(), namespace: Namespace::Callable };
    let Type::Functions(all) = members::declared(evaluator, &receiver, name_ref, 0)? else {
        return None;
    };

    functions(all.iter().filter(|it| program.decl(it.symbol).has(kind)).cloned().collect())
}

/// What `base[…]` gives. A range takes a slice of an array, a string or a span.
fn indexed(evaluator: &mut Evaluator<'_>, base: ExprId, call: Call) -> Option<Type> {
    let (program, whole) = (evaluator.program, evaluator.value(call.source, base));
    let index = evaluator.call_parts(call).1.first().map(|&it| evaluator.value(call.source, it));
    let is_built_in = matches!(whole, Type::Array(_) | Type::Pointer(_));
    match index.and_then(|it| types::system_name(program, &it)) {
        Some("Range") if is_built_in || types::is_outside(program, &whole) => Some(whole),
        _ if is_built_in => Some(evaluator.element(&whole)),
        _ => Some(evaluator.value(call.source, call.expr)),
    }
}

fn tuple_part(evaluator: &mut Evaluator<'_>, source: SourceId, part: ExprId) -> Type {
    let ty = evaluator.value(source, part);
    match evaluator.program.facts(source).expr(part) {
        Expr::Labelled { label: label @ Label::Name(_), .. } => Type::Labelled(label, ty.into()),
        _ => ty,
    }
}

/// The parts of a tuple, or the parameters of the `Deconstruct` that `call` runs.
fn deconstructed(evaluator: &mut Evaluator<'_>, whole: ExprId, call: Call) -> Option<Type> {
    let parts = match evaluator.value(call.source, whole).bare() {
        Type::Tuple(parts) => parts.clone(),
        _ => {
            let method = evaluator.selected(call).into_iter().next()?;
            evaluator.signature_of_function(&method).parameters.clone()
        }
    };
    Some(Type::Tuple(parts.iter().map(|it| it.bare().clone()).collect()))
}
