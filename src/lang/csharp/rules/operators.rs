//! What operators give, and which user-defined ones they run.

use super::conversions::{self, Conversion};
use super::namesakes::namesakes;
use super::{applicability, functions, types};
use crate::facts::{ExprId, Name};
use crate::lang::csharp::vocabulary::{Attribute, Form, conversion_name};
use crate::semantics::{Evaluator, Member, SourceId, Type};

/// The operators called `name` that the types of `operands` declare.
pub fn candidates(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    name: Name,
    operands: &[ExprId],
) -> Option<Type> {
    namesakes(evaluator, source, name).has_function.then_some(())?;
    let mut found: Vec<Member> = Vec::new();
    for &operand in operands {
        let ty = types::not_null(evaluator.program, evaluator.value(source, operand));
        for ancestor in evaluator.ancestors(&ty).iter() {
            let mut declared = evaluator.own_members(ancestor, name);
            declared.retain(|it| found.iter().all(|known| known.symbol != it.symbol));
            found.extend(declared);
        }
    }
    functions(found)
}

/// The tree's operator that converts `value` to the written type `to`.
pub fn conversion(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    [value, to]: [ExprId; 2],
    is_cast: bool,
) -> Option<Type> {
    let mut is_declared =
        |is_implicit| namesakes(evaluator, source, conversion_name(is_implicit)).has_own_function;
    (is_declared(true) || is_cast && is_declared(false)).then_some(())?;
    let (from, to) = (evaluator.value(source, value), evaluator.written_type(source, to));
    let mut is_standard =
        |from, to| conversions::standard(evaluator, source, from, to) != Conversion::None;
    if is_standard(&from, &to) || is_cast && is_standard(&to, &from) {
        return None;
    }
    let (fit, operator) = conversions::user_defined(evaluator, source, &from, &to, is_cast)?;
    fit.is_sure().then(|| functions(vec![operator]))?
}

/// What a built-in arithmetic or bitwise operator makes of `operands`.
pub fn arithmetic(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operands: &[ExprId],
) -> Option<Type> {
    let program = evaluator.program;
    let given =
        Vec::from_iter(operands.iter().map(|&it| applicability::given(evaluator, source, it)));
    let is_lifted = given.iter().any(|it| types::inside_nullable(program, &it.ty).is_some());
    let plain = Vec::from_iter(given.iter().map(|it| types::not_null(program, it.ty.clone())));
    let is_enum = |ty: &&Type| ty.symbol().is_some_and(|it| program.decl(it).has(Attribute::Enum));
    let is_named = |name| move |ty: &&Type| types::system_name(program, ty) == Some(name);
    let same = plain
        .iter()
        .find(is_named("String"))
        .or(plain.iter().find(is_enum))
        .or(plain.iter().find(is_named("Boolean")));
    // `BindingFlags.Public | BindingFlags.Static`.
    let flags = plain
        .first()
        .filter(|_| plain.iter().all(|it| matches!(it, Type::External(..) | Type::Meta(_))));
    let result = match same.or(flags) {
        Some(ty) => ty.clone(),
        None => {
            let names = plain
                .iter()
                .map(|it| conversions::numeric(program, it))
                .collect::<Option<Vec<_>>>()?;
            // A literal takes the type of the other operand.
            let is_constant = |place: usize| {
                matches!(given[place].form, Some(Form::Zero | Form::Small | Form::Constant))
            };
            let holds_all = |wide: &&str| {
                names
                    .iter()
                    .enumerate()
                    .all(|(place, it)| is_constant(place) || conversions::widens(it, wide))
            };
            let widest =
                ["Int32", "UInt32", "Int64", "UInt64", "Single", "Double", "Decimal"].into_iter();
            let widest = widest
                .filter(|it| !names.contains(&"Decimal") || *it == "Decimal")
                .find(holds_all)?;
            types::system(evaluator, source, Name::new(widest), &[])
        }
    };
    Some(if is_lifted { types::nullable(evaluator, source, result) } else { result })
}

/// The one of `values` that all the others convert to, or else the first that is known.
pub fn common(evaluator: &mut Evaluator<'_>, source: SourceId, values: &[ExprId]) -> Option<Type> {
    let (mut widest, mut has_null) = (Type::Unknown, false);
    let mut all =
        Vec::from_iter(values.iter().map(|&it| applicability::given(evaluator, source, it)));
    // A literal goes last, and takes the type of another number.
    all.sort_by_key(|it| it.form.is_some());
    for value in all {
        has_null |= value.form == Some(Form::Null);
        let is_vague =
            !widest.is_known() || types::outside_path(&widest).is_some() && value.ty.is_known();
        let is_literal = value.form.is_some()
            && matches!(
                conversions::numeric(evaluator.program, &widest),
                Some("UInt32" | "UInt64")
            );
        if is_vague
            || !is_literal
                && conversions::implicit(evaluator, source, &widest, &value.ty)
                    == Conversion::Implicit
        {
            widest = value.ty;
        }
    }
    // Of several functions, the flows tell which it may be.
    let widest = widest.known().filter(|it| !matches!(it, Type::Functions(_)))?;
    Some(if has_null { types::nullable(evaluator, source, widest) } else { widest })
}
