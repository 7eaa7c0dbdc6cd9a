//! Whether a function takes a call's arguments, and with which type arguments.

use super::conversions::{self, Conversion};
use super::types::{self, system_name};
use crate::facts::{Expr, ExprId, Flags, Label, Name, Passing};
use crate::lang::csharp::vocabulary::{Attribute, Form};
use crate::semantics::{Call, Evaluator, Member, Parameter, Program, SourceId, Symbol, Type};

/// An argument of a call, or the receiver of an extension method.
#[derive(Clone, Default)]
pub struct Given {
    pub source: SourceId,
    pub expr: ExprId,
    pub name: Option<Name>,
    pub form: Option<Form>,
    pub ty: Type,
}

/// A function that the arguments do not rule out.
#[derive(Clone)]
pub struct Candidate {
    /// With the type arguments that are written, or follow from arguments other than lambdas.
    pub member: Member,
    /// One for each argument.
    pub takers: Vec<Taker>,
    /// Its `params` takes the arguments one by one.
    pub is_expanded: bool,
    pub uses_defaults: bool,
}

#[derive(Clone)]
pub struct Taker {
    /// The parameter's type as it is written.
    pub declared: Type,
    pub asked: Type,
    pub conversion: Conversion,
}

impl Candidate {
    pub fn is_sure(&self) -> bool {
        self.takers.iter().all(|it| it.conversion.is_sure())
    }
}

pub fn arguments(evaluator: &mut Evaluator<'_>, call: Call) -> Vec<Given> {
    evaluator.call_parts(call).1.iter().map(|&it| given(evaluator, call.source, it)).collect()
}

pub fn given(evaluator: &mut Evaluator<'_>, source: SourceId, expr: ExprId) -> Given {
    let mut given = Given { source, expr, ty: evaluator.value(source, expr), ..Given::default() };
    while let Expr::Labelled { label, value } = evaluator.program.facts(source).expr(given.expr) {
        match label {
            Label::Name(name) => given.name = Some(name),
            Label::Own(code) => given.form = given.form.or(code.decode()),
            _ => {}
        }
        given.expr = value;
    }
    if system_name(evaluator.program, &given.ty) == Some("Int32") && given.form.is_none() {
        let is_constant = |it| evaluator.program.decl(it).is(Flags::CONSTANT);
        given.form = evaluator
            .variable(source, given.expr)
            .filter(|&it| is_constant(it))
            .map(|_| Form::Constant);
    }
    given
}

/// `member` as a candidate. A bound extension method has its receiver first among the `arguments`.
pub fn candidate(
    evaluator: &mut Evaluator<'_>,
    member: &Member,
    type_arguments: &[Type],
    arguments: &[Given],
) -> Option<Candidate> {
    let count = evaluator.program.generics(member.symbol).count();
    (type_arguments.is_empty() || type_arguments.len() == count).then_some(())?;
    let parameters = evaluator.parameters(member.symbol);
    let is_variadic = parameters.iter().any(|it| it.passing == Passing::Variadic);
    let mut in_form = |is_expanded| {
        let takers = pair_up(&parameters, arguments, is_expanded)?;
        let declared = takers.iter().map(|it| match it.passing {
            Passing::Variadic if !is_expanded => Type::Array(it.ty.clone().into()),
            _ => it.ty.clone(),
        });
        let declared = Vec::from_iter(declared);
        let member = inferred(evaluator, member, type_arguments, &declared, arguments)?;
        let uses_defaults = parameters.iter().any(|it| {
            it.passing == Passing::Optional && !takers.iter().any(|&taker| std::ptr::eq(taker, it))
        });
        let takers = declared.into_iter().zip(takers).zip(arguments).map(
            |((declared, parameter), argument)| {
                let asked = evaluator.substitute(&declared, &member.bindings);
                let conversion = match parameter.passing {
                    Passing::Receiver if member.is_bound => {
                        of_receiver(evaluator, argument, &asked)
                    }
                    Passing::Variadic if !is_expanded => {
                        of_all_the_rest(evaluator, argument, &asked)
                    }
                    _ => of_argument(evaluator, argument, &asked),
                };
                (conversion != Conversion::None).then_some(Taker { declared, asked, conversion })
            },
        );
        Some(Candidate {
            takers: takers.collect::<Option<_>>()?,
            member,
            is_expanded,
            uses_defaults,
        })
    };
    in_form(false).or_else(|| is_variadic.then(|| in_form(true))?)
}

/// The parameter that takes each argument, if all are taken and none that is required is left.
fn pair_up<'p>(
    parameters: &'p [Parameter],
    arguments: &[Given],
    is_expanded: bool,
) -> Option<Vec<&'p Parameter>> {
    let is_rest = |it: &Parameter| is_expanded && it.passing == Passing::Variadic;
    let mut is_taken = vec![false; parameters.len()];
    let takers = arguments.iter().enumerate().map(|(position, argument)| {
        let place = match argument.name {
            Some(name) => parameters.iter().position(|it| it.name == name)?,
            None => parameters.iter().take(position).position(is_rest).unwrap_or(position),
        };
        let parameter = parameters.get(place)?;
        (!std::mem::replace(&mut is_taken[place], true) || is_rest(parameter)).then_some(parameter)
    });
    let takers = takers.collect::<Option<_>>()?;
    let mut all = parameters.iter().zip(is_taken);
    all.all(|(it, is_taken)| is_taken || is_rest(it) || it.passing == Passing::Optional)
        .then_some(takers)
}

/// `member` with its type arguments, unless one cannot be inferred or breaks a constraint.
fn inferred(
    evaluator: &mut Evaluator<'_>,
    member: &Member,
    written: &[Type],
    declared: &[Type],
    arguments: &[Given],
) -> Option<Member> {
    let (program, mut member) = (evaluator.program, member.clone());
    let generics = Vec::from_iter(program.generics(member.symbol));
    for (index, &generic) in generics.iter().enumerate() {
        member.bindings.set(generic, written.get(index).cloned().unwrap_or_default());
        let tells = |(ty, argument): (&Type, &Given)| {
            mentions(ty, generic) && !matches!(argument.form, Some(Form::Null | Form::TargetTyped))
        };
        (!written.is_empty() || declared.iter().zip(arguments).any(tells)).then_some(())?;
    }
    for (pattern, argument) in
        declared.iter().zip(arguments).filter(|_| !generics.is_empty() && written.is_empty())
    {
        let actual = match &argument.ty {
            Type::Closure(..) | Type::Functions(_) => continue,
            _ if argument.form == Some(Form::Collection) => {
                let mut elements = elements(evaluator, argument).into_iter().map(|it| it.ty);
                Type::Array(elements.find(Type::is_known).unwrap_or_default().into())
            }
            ty => ty.bare().clone(),
        };
        evaluator.unify(pattern, &actual, &mut member.bindings);
        // Of two arguments for one `T`, the wider counts.
        if let &Type::Parameter(generic) = pattern
            && let Some(earlier) =
                member.bindings.get(generic).filter(|_| generics.contains(&generic)).cloned()
            && conversions::standard(evaluator, argument.source, &earlier, &actual)
                == Conversion::Implicit
        {
            member.bindings.set(generic, actual);
        }
    }
    generics.iter().all(|&it| meets_constraints(evaluator, it, &member)).then_some(member)
}

fn meets_constraints(evaluator: &mut Evaluator<'_>, generic: Symbol, member: &Member) -> bool {
    let (program, argument) =
        (evaluator.program, member.bindings.get(generic).cloned().unwrap_or_default());
    let is_struct = types::is_value_type(program, &argument)
        && types::inside_nullable(program, &argument).is_none();
    let lacks_kind = argument.symbol().is_some()
        && program.decl(generic).has(Attribute::ValueType)
        && !is_struct;
    !lacks_kind
        && evaluator.bases(generic).iter().all(|bound| {
            let bound = evaluator.substitute(bound, &member.bindings);
            conversions::standard(evaluator, generic.source, &argument, &bound) != Conversion::None
        })
}

fn mentions(ty: &Type, generic: Symbol) -> bool {
    match ty.bare() {
        Type::Parameter(it) => *it == generic,
        Type::Array(inner) | Type::Pointer(inner) => mentions(inner, generic),
        Type::Named(_, parts) | Type::External(_, parts) | Type::Tuple(parts) => {
            parts.iter().any(|it| mentions(it, generic))
        }
        other => !other.is_known(),
    }
}

/// A receiver is neither widened nor passed through an operator.
fn of_receiver(evaluator: &mut Evaluator<'_>, receiver: &Given, to: &Type) -> Conversion {
    let program = evaluator.program;
    let changes_value = conversions::numeric(program, to).is_some()
        || types::inside_nullable(program, to).is_some();
    match conversions::standard(evaluator, receiver.source, &receiver.ty, to) {
        Conversion::Implicit if changes_value => Conversion::None,

        found => found,
    }
}

/// An argument that stands for the whole of a `params`, which may be any collection.
fn of_all_the_rest(evaluator: &mut Evaluator<'_>, argument: &Given, array: &Type) -> Conversion {
    let as_array = of_argument(evaluator, argument, array);
    let element = evaluator.element(array);
    if as_array != Conversion::None
        || of_argument(evaluator, argument, &element) != Conversion::None
    {
        // What is unknown is more often one value than an array.
        return if as_array == Conversion::Unsure && !matches!(argument.ty, Type::Array(_)) {
            Conversion::None
        } else {
            as_array
        };
    }
    let given = types::element(evaluator, argument.source, &argument.ty);
    given.map_or(Conversion::None, |it| {
        conversions::standard(evaluator, argument.source, &it, &element).max(Conversion::Unsure)
    })
}

fn of_argument(evaluator: &mut Evaluator<'_>, argument: &Given, to: &Type) -> Conversion {
    let (program, source) = (evaluator.program, argument.source);
    if types::is_by_reference(to) != (argument.form == Some(Form::ByReference)) {
        return Conversion::None;
    }
    let plain = types::not_null(program, to.bare().clone());
    let takes_literal =
        |names: &[&str]| system_name(program, &plain).is_some_and(|it| names.contains(&it));
    match (argument.form, &argument.ty) {
        (Some(Form::ByReference), Type::Unknown) => Conversion::Implicit,
        (Some(Form::ByReference), from) => match conversions::standard(evaluator, source, from, to)
        {
            Conversion::Implicit => Conversion::None,
            found => found,
        },
        (Some(Form::Null), _) => {
            let takes_null = !types::is_value_type(program, to) || plain != *to.bare();
            Conversion::when(takes_null || takes_literal(&["Span", "ReadOnlySpan"]))
        }
        (Some(Form::TargetTyped), _) => Conversion::Implicit,
        (Some(Form::Collection), _) => of_collection(evaluator, argument, &plain),
        (Some(Form::Zero), _)
            if plain.symbol().is_some_and(|it| program.decl(it).has(Attribute::Enum)) =>
        {
            Conversion::Implicit
        }
        (Some(Form::Zero | Form::Small), _) if takes_literal(&["Byte", "SByte"]) => {
            Conversion::Implicit
        }
        (Some(Form::Zero | Form::Small | Form::Constant), _)
            if takes_literal(&["Int16", "UInt16", "UInt32", "UInt64"]) =>
        {
            Conversion::Implicit
        }
        (_, Type::Closure(..) | Type::Functions(_)) => of_function(evaluator, argument, to),
        _ if program.facts(source).is_text(argument.expr) && takes_interpolation(program, to) => {
            Conversion::Implicit
        }
        (_, from) => conversions::implicit(evaluator, source, from, to),
    }
}

/// Whether an interpolated string converts to `ty`.
fn takes_interpolation(program: &Program<'_>, ty: &Type) -> bool {
    let name = match ty.bare() {
        Type::External(path, _) => path.last_part(),
        other => other.symbol().map_or("", |it| program.decl(it).name.as_str()),
    };
    matches!(name, "FormattableString" | "IFormattable")
        || name.ends_with("InterpolatedStringHandler")
}

fn elements(evaluator: &mut Evaluator<'_>, collection: &Given) -> Vec<Given> {
    /// The first few tell as much as all.
    const MAX_ELEMENTS: usize = 4;
    let facts = evaluator.program.facts(collection.source);
    let Expr::Operation { operands, .. } = facts.expr(collection.expr) else { return Vec::new() };
    let Expr::Tuple(items) = facts.expr(facts.list(operands)[0]) else { return Vec::new() };
    facts
        .list(items)
        .iter()
        .take(MAX_ELEMENTS)
        .map(|&it| given(evaluator, collection.source, it))
        .collect()
}

fn of_collection(evaluator: &mut Evaluator<'_>, collection: &Given, to: &Type) -> Conversion {
    match types::element(evaluator, collection.source, to) {
        _ if system_name(evaluator.program, to) == Some("String") => Conversion::None,
        Some(element) => {
            let all = elements(evaluator, collection).into_iter();
            all.map(|it| {
                evaluator
                    .deeper(|this| Some(of_argument(this, &it, &element)))
                    .unwrap_or(Conversion::Unsure)
            })
            .fold(Conversion::Implicit, Conversion::max)
        }
        None if matches!(to, Type::External(..) | Type::Unknown) => Conversion::Unsure,
        None => Conversion::None,
    }
}

/// A lambda or a method's name.
fn of_function(evaluator: &mut Evaluator<'_>, argument: &Given, to: &Type) -> Conversion {
    let program = evaluator.program;
    let Some(asked) = evaluator.call_signature(to) else {
        return match (to.bare(), system_name(program, to)) {
            (Type::External(name, _), _) if types::is_outside_interface(*name) => Conversion::None,
            (Type::External(..) | Type::Unknown, _) => Conversion::Unsure,
            (_, name) => Conversion::when(matches!(
                name,
                Some("Delegate" | "Object" | "Expression" | "LambdaExpression")
            )),
        };
    };
    let Type::Functions(methods) = &argument.ty else {
        return super::lambdas::conversion(evaluator, argument, &asked);
    };
    let passed = Vec::from_iter(asked.parameters.iter().map(|it| of_type(argument.source, it)));
    let is_void = |ty: &Type| system_name(program, ty) == Some("Void");
    let fits = methods.iter().filter_map(|method| {
        if program.is_library(method.symbol) {
            return Some(Conversion::Unsure);
        }
        let passed = with_receiver(evaluator, method, argument.source, &passed);
        let found = evaluator.deeper(|it| candidate(it, method, &[], &passed))?;
        let result = evaluator.signature_of_function(&found.member).result.clone();
        let suits = is_void(&result) == is_void(&asked.result)
            && conversions::standard(evaluator, argument.source, &result, &asked.result)
                != Conversion::None;
        (suits && !found.uses_defaults && !found.is_expanded).then_some(Conversion::Implicit)
    });
    fits.min().unwrap_or(Conversion::None)
}

/// What a delegate passes for a parameter of type `ty`.
pub fn of_type(source: SourceId, ty: &Type) -> Given {
    let form = types::is_by_reference(ty).then_some(Form::ByReference);
    Given { source, form, ty: ty.bare().clone(), ..Given::default() }
}

/// `arguments`, after the receiver if `method` takes that as its first.
pub fn with_receiver(
    evaluator: &Evaluator<'_>,
    method: &Member,
    source: SourceId,
    arguments: &[Given],
) -> Vec<Given> {
    let is_extension =
        method.is_bound && evaluator.program.decl(method.symbol).has(Attribute::Extension);
    is_extension
        .then(|| of_type(source, &method.bindings.this))
        .into_iter()
        .chain(arguments.iter().cloned())
        .collect()
}
