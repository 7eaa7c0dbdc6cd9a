//! Which of several applicable functions is the better, by the rules of the C# specification.

use std::cmp::Ordering;

use super::applicability::{Candidate, Given, Taker};
use super::conversions::{self, Conversion};
use super::{lambdas, types};
use crate::lang::csharp::vocabulary::Form;
use crate::semantics::{Evaluator, Program, Type};

/// The place of the best of `candidates`, which is not empty, and whether it surely beats the rest.
/// Those that `is_twin` of it do not count.
pub fn best(
    evaluator: &mut Evaluator<'_>,
    candidates: &[Candidate],
    arguments: &[Given],
    is_twin: impl Fn(&mut Evaluator<'_>, &Candidate, &Candidate) -> bool,
) -> (usize, bool) {
    let mut best = 0;
    for (place, challenger) in candidates.iter().enumerate().skip(1) {
        if compare(evaluator, challenger, &candidates[best], arguments).0 == Ordering::Less {
            best = place;
        }
    }
    let mut others = candidates.iter().enumerate().filter(|it| it.0 != best);
    let is_sure = others.all(|(_, other)| {
        compare(evaluator, &candidates[best], other, arguments) == (Ordering::Less, true)
            || is_twin(evaluator, &candidates[best], other)
    });
    (best, is_sure)
}

/// `Less` if `a` is the better, and whether all that decides is known.
fn compare(
    evaluator: &mut Evaluator<'_>,
    a: &Candidate,
    b: &Candidate,
    arguments: &[Given],
) -> (Ordering, bool) {
    let (mut sure_lead, mut lead, mut is_sure) = (0, 0, true);
    // An extension method's receiver comes before the arguments.
    let receiver = Given::default();
    let given = arguments.iter().rev().chain([&receiver]);
    for ((ours, theirs), argument) in a.takers.iter().rev().zip(b.takers.iter().rev()).zip(given) {
        let (order, is_known) = compare_takers(evaluator, argument, ours, theirs);
        lead += order as i32;
        sure_lead += if is_known { order as i32 } else { 0 };
        is_sure &= is_known;
    }
    let program = evaluator.program;
    let tie_breaks = |it: &Candidate| {
        let is_generic = program.generics(it.member.symbol).next().is_some();
        let fixed = program.facts(it.member.symbol.source).parameters(it.member.symbol.decl).len();
        let detail: usize = it.takers.iter().map(|it| detail(&it.declared)).sum();
        (
            is_generic,
            it.is_expanded,
            std::cmp::Reverse(if it.is_expanded { fixed } else { 0 }),
            it.uses_defaults,
            std::cmp::Reverse(detail),
        )
    };
    (sure_lead.cmp(&0).then(lead.cmp(&0)).then_with(|| tie_breaks(a).cmp(&tie_breaks(b))), is_sure)
}

/// How much of `ty` is no type parameter.
fn detail(ty: &Type) -> usize {
    match ty.bare() {
        Type::Parameter(_) => 0,
        Type::Array(inner) => 1 + detail(inner),
        Type::Named(_, parts) | Type::External(_, parts) => {
            1 + parts.iter().map(detail).sum::<usize>()
        }
        _ => 1,
    }
}

fn compare_takers(
    evaluator: &mut Evaluator<'_>,
    argument: &Given,
    a: &Taker,
    b: &Taker,
) -> (Ordering, bool) {
    let program = evaluator.program;
    let signatures = evaluator.call_signature(&a.asked).zip(evaluator.call_signature(&b.asked));
    if let (Type::Closure(..), Some((ours, theirs))) = (&argument.ty, &signatures) {
        return lambdas::compare(evaluator, argument, ours, theirs);
    }
    if a.asked == b.asked
        || a.asked.is_known()
            && b.asked.is_known()
            && types::may_be_same(evaluator, &a.asked, &b.asked)
    {
        return (Ordering::Equal, true);
    }
    if a.conversion != b.conversion {
        // An outside type is passed as `object` only if no other overload takes it.
        let is_fallback = |it: &Taker, other: &Taker| {
            it.conversion == Conversion::Implicit
                && types::is_object(program, &it.asked)
                && is_likely(evaluator.program, argument, other)
        };
        let order = a.conversion.cmp(&b.conversion);
        let is_reversed = is_fallback(a, b) || is_fallback(b, a);
        return (
            if is_reversed { order.reverse() } else { order },
            a.conversion.min(b.conversion) == Conversion::Identity,
        );
    }
    if a.conversion == Conversion::Unsure {
        // A type parameter takes the value as it is. With nothing known, the wider is the safer guess.
        let is_outside = types::outside_path(&argument.ty).is_some();
        let rank = |it: &Taker| {
            let needs_operator = is_outside && !types::is_outside(program, &it.asked);
            (it.asked.is_known(), !types::is_object(program, &it.asked), needs_operator)
        };
        let order = rank(a)
            .cmp(&rank(b))
            .then_with(|| compare_targets(evaluator, argument, &a.asked, &b.asked));
        return (order, false);
    }
    (compare_targets(evaluator, argument, &a.asked, &b.asked), true)
}

/// Whether an argument of an outside type, which may or may not suit `taker`, more likely does.
fn is_likely(program: &Program<'_>, argument: &Given, taker: &Taker) -> bool {
    let name = |ty: &Type| match ty.bare() {
        Type::External(name, _) => Some(name.last_part()),
        _ => types::system_name(program, ty),
    };
    // By custom a subclass ends in the name of its base, as `MemoryStream` does.
    taker.conversion == Conversion::Unsure
        && name(&argument.ty).zip(name(&taker.asked)).is_some_and(|(from, to)| from.ends_with(to))
}

/// The better target converts to the other, and not the reverse.
fn compare_targets(
    evaluator: &mut Evaluator<'_>,
    argument: &Given,
    a: &Type,
    b: &Type,
) -> Ordering {
    let program = evaluator.program;
    let mut converts =
        |from, to| conversions::implicit(evaluator, argument.source, from, to).is_sure();
    let name = |ty: &Type| {
        types::system_name(program, &types::not_null(program, ty.clone())).unwrap_or_default()
    };
    let is_unsigned = |ty| matches!(name(ty), "Byte" | "UInt16" | "UInt32" | "UInt64");
    let span_rank =
        |ty| ["ReadOnlySpan", "Span"].iter().position(|it| *it == name(ty)).unwrap_or(2);
    let by_span = if argument.form == Some(Form::Collection) {
        span_rank(a).cmp(&span_rank(b))
    } else {
        Ordering::Equal
    };
    by_span.then(converts(b, a).cmp(&converts(a, b))).then(is_unsigned(a).cmp(&is_unsigned(b)))
}
