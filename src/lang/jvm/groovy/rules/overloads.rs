//! Which of the methods that a lookup has found a call runs.

use crate::facts::{Expr, ExprId, Flags, Label, Passing};
use crate::lang::jvm::delegates::{
    has_unknown_delegate, is_closure_class, written_parameter_count,
};
use crate::lang::jvm::overloads::{self, as_inherited};
use crate::lang::jvm::primitives::Primitive;
use crate::lang::jvm::{kotlin, members};
use crate::name;
use crate::semantics::{Argument, Call, Evaluator, Fit, Member, Program, Selection, Type};

/// A closure is best taken as it is, and then as an interface.
const AS_INTERFACE: Fit = Fit::Costs(1);
/// `each { a, b -> … }` unpacks each element, if no overload gives two values.
const UNPACKING: Fit = Fit::Costs(2);
/// A closure or a number as an `Object` or the like.
const AS_SUPERTYPE: Fit = Fit::Costs(8);

/// `found` holds the methods of each receiver in turn. The first that suits the arguments runs.
pub fn select(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
    let mut selection = first_that_suits(evaluator, call, found);
    let callee = evaluator.program.facts(call.source).expr(evaluator.call_parts(call).0);
    if let Expr::Name { scope, .. } = callee {
        selection.is_doubtful |= has_unknown_delegate(evaluator, call.source.symbol(scope));
    }
    selection
}

fn first_that_suits(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
    let program = evaluator.program;
    let may_be_outside = members::has_outside_ancestor(evaluator, &found[0].bindings.this);
    if let [only] = found
        && !may_be_outside
        && evaluator.parameters(only.symbol).len() == evaluator.call_parts(call).1.len()
    {
        return Selection { functions: vec![only.clone()], ..Selection::default() };
    }
    let levels = found.chunk_by(|a, b| {
        a.bindings.this == b.bindings.this && is_added(program, a) == is_added(program, b)
    });
    let first_suited = |evaluator: &mut Evaluator<'_>, arguments: &[Argument]| {
        levels.clone().find_map(|level| best(evaluator, call, arguments, level))
    };
    let mut arguments = arguments(evaluator, call);
    if let Some(selection) = first_suited(evaluator, &arguments) {
        return selection;
    }
    if program.decl(found[0].symbol).is(Flags::CONSTRUCTOR)
        && is_one_map(evaluator, call, &arguments)
    {
        // `new Order(total: 3)` sets properties after the constructor with no parameters has run.
        arguments.clear();
    } else if !may_be_outside && arguments.is_empty() {
        // A method with one parameter may be called with none, and gets `null`.
        arguments.push(unwritten_argument(call, Type::Unknown));
    } else if !may_be_outside {
        // An argument's class may be narrower than is known. The count still says something.
        arguments.iter_mut().for_each(|it| it.ty = Type::Unknown);
    }
    first_suited(evaluator, &arguments).unwrap_or_else(|| {
        // The library lists only some overloads.
        let outside = found.iter().find(|it| program.is_external(it.symbol));
        Selection { functions: Vec::from_iter(outside.cloned()), ..Selection::default() }
    })
}

/// Whether it is one of the methods that Groovy adds to other types.
fn is_added(program: &Program<'_>, method: &Member) -> bool {
    program.decl(program.parent(method.symbol)).kind.opens_module()
}

/// An overload is chosen by the classes of the values, so an `Object` may be anything.
fn arguments(evaluator: &mut Evaluator<'_>, call: Call) -> Vec<Argument> {
    let mut arguments = evaluator.arguments(call);
    for argument in &mut arguments {
        argument.label.take_if(|it| *it == Label::Trailing);
        if members::is_object(evaluator.program, &argument.ty) || argument.label.is_some() {
            argument.ty = Type::Unknown;
        }
    }
    arguments
}

fn is_one_map(evaluator: &mut Evaluator<'_>, call: Call, arguments: &[Argument]) -> bool {
    let map = evaluator.builtin(call.source, name!("Map")).symbol();
    matches!((arguments, map), ([only], Some(map)) if evaluator.as_ancestor(&only.ty, map).is_some())
}

fn best(
    evaluator: &mut Evaluator<'_>,
    call: Call,
    arguments: &[Argument],
    level: &[Member],
) -> Option<Selection> {
    let mut selection = evaluator.best_overload(arguments, level).or_else(|| {
        level.iter().find_map(|method| {
            let adapted = named_past_defaults(evaluator, arguments, method)
                .or_else(|| packed_in_array(evaluator, call, arguments, method))?;
            evaluator.best_overload(&adapted, std::slice::from_ref(method))
        })
    })?;
    if selection.is_doubtful
        && let Some(other) = overloads::other_than_caller(evaluator, call, level, &selection)
    {
        selection.functions = other.functions;
    }
    // All overloads outside the tree are one function.
    selection.is_doubtful &= !level.iter().all(|it| evaluator.program.is_external(it.symbol));
    selection.is_overloaded = level.len() > 1;
    selection.functions = vec![as_inherited(evaluator, level, selection.functions.first()?)];
    Some(selection)
}

/// Defaults are used from the right, wherever they stand: `send(Map options = [:], String to)` takes
/// `send("ann")`. Gives each argument the name of its parameter, if `method` has such defaults.
fn named_past_defaults(
    evaluator: &mut Evaluator<'_>,
    arguments: &[Argument],
    method: &Member,
) -> Option<Vec<Argument>> {
    let mut parameters = evaluator.parameters(method.symbol).to_vec();
    (parameters.len() > arguments.len()).then_some(())?;
    while parameters.len() > arguments.len() {
        parameters.remove(parameters.iter().rposition(|it| it.passing == Passing::Optional)?);
    }
    let named = arguments.iter().zip(parameters);
    Some(
        named
            .map(|(it, taker)| Argument { label: Some(Label::Name(taker.name)), ..it.clone() })
            .collect(),
    )
}

/// A last parameter that is an array takes any number of values. Gives `arguments` with those as one.
fn packed_in_array(
    evaluator: &mut Evaluator<'_>,
    call: Call,
    arguments: &[Argument],
    method: &Member,
) -> Option<Vec<Argument>> {
    let parameters = evaluator.signature_of_function(method).parameters.clone();
    let (array @ Type::Array(element), fixed) = parameters.split_last()? else { return None };
    let (fixed, rest) = arguments.split_at_checked(fixed.len())?;
    rest.iter().all(|it| evaluator.fit(it, element) != Fit::No).then_some(())?;
    Some([fixed, &[unwritten_argument(call, array.clone())]].concat())
}

fn unwritten_argument(call: Call, ty: Type) -> Argument {
    Argument { source: call.source, expr: ExprId::UNKNOWN, label: None, ty }
}

/// The method that `call` would run, or all that it might if its arguments do not decide.
pub fn meant_by(evaluator: &mut Evaluator<'_>, call: Call) -> Option<Type> {
    let (resolved, mut meant) = (evaluator.resolve(call), Vec::new());
    for callee in &resolved.callees {
        match &callee.runs {
            Type::Functions(found) if callee.selection.is_doubtful => {
                let (arguments, mut all) =
                    (arguments(evaluator, call), members::without_overridden(evaluator, found));
                all.retain(|it| {
                    evaluator.best_overload(&arguments, std::slice::from_ref(it)).is_some()
                });
                meant.extend(all);
            }
            _ => meant.extend(callee.selection.functions.iter().cloned()),
        }
    }
    meant.retain(|it| !evaluator.program.is_external(it.symbol));
    members::functions(meant)
}

/// Where Groovy converts otherwise than Java: it knows no boxing, and closures are objects.
pub fn fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
    let (program, from) = (evaluator.program, &argument.ty);
    if matches!(from, Type::Closure(..) | Type::Functions(_)) || is_closure_class(program, from) {
        return fit_of_closure(evaluator, from, to);
    }
    let primitive = |ty| Primitive::of(ty).or(Primitive::in_box(program, ty));
    let is_decimal = from.symbol().is_some_and(|it| program.decl(it).name == name!("BigDecimal"));
    Some(match (primitive(from), primitive(to)) {
        (Some(from), Some(to)) if from == to || from.widens_to(to) => {
            Fit::Costs(to as u8 - from as u8)
        }
        (Some(_), Some(_)) => Fit::No,
        (Some(from), None) => {
            let ty = from.boxed(evaluator, argument.source);
            evaluator.plain_fit(&Argument { ty, ..argument.clone() }, to).max(AS_SUPERTYPE)
        }
        (None, Some(Primitive::Double)) if is_decimal => Fit::Costs(1),
        (None, Some(Primitive::Float)) if is_decimal => Fit::Costs(2),
        _ => return None,
    })
}

fn fit_of_closure(evaluator: &mut Evaluator<'_>, closure: &Type, to: &Type) -> Option<Fit> {
    let program = evaluator.program;
    if is_closure_class(program, to) {
        return Some(Fit::YES);
    }
    if members::is_object(program, to) {
        return Some(AS_SUPERTYPE);
    }
    let asked = kotlin::rules::arity(evaluator, to)?;
    let written = match *closure {
        Type::Closure(source, closure) => written_parameter_count(program, source, closure),
        _ => asked,
    };
    Some(match to {
        _ if written == asked || (written, asked) == (0, 1) => AS_INTERFACE,
        Type::Function(_) => UNPACKING,
        _ => Fit::No,
    })
}
