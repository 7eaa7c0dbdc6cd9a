//! Whether a value of one type can stand where another is asked for, with no cast.

use super::namesakes::namesakes;
use super::types::{self, inside_nullable, is_object, is_outside, outside_path, system_name};
use crate::facts::{Flags, Name};
use crate::lang::csharp::vocabulary::{Attribute, conversion_name};
use crate::semantics::{CycleRank, Evaluator, Member, Memo, Program, SourceId, Type};

/// From the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    Identity,
    Implicit,
    /// A type that would decide is not known.
    Unsure,
    None,
}

impl Conversion {
    pub fn when(exists: bool) -> Conversion {
        if exists { Conversion::Implicit } else { Conversion::None }
    }

    pub fn is_sure(self) -> bool {
        self < Conversion::Unsure
    }
}

/// Each numeric type, with the nearest ones that it widens to.
const WIDENINGS: [(&str, &[&str]); 14] = [
    ("SByte", &["Int16"]),
    ("Byte", &["Int16", "UInt16"]),
    ("Char", &["UInt16"]),
    ("Int16", &["Int32"]),
    ("UInt16", &["Int32", "UInt32"]),
    ("Int32", &["IntPtr"]),
    ("UInt32", &["Int64", "UIntPtr"]),
    ("IntPtr", &["Int64"]),
    ("UIntPtr", &["UInt64"]),
    ("Int64", &["Single", "Decimal"]),
    ("UInt64", &["Single", "Decimal"]),
    ("Single", &["Double"]),
    ("Double", &[]),
    ("Decimal", &[]),
];

/// The name of `ty`, if it is a number or a character.
pub fn numeric(program: &Program<'_>, ty: &Type) -> Option<&'static str> {
    system_name(program, ty).filter(|name| WIDENINGS.iter().any(|it| it.0 == *name))
}

pub fn widens(from: &str, to: &str) -> bool {
    let nearest = WIDENINGS.iter().find(|it| it.0 == from).map_or(&[][..], |it| it.1);
    from == to || nearest.iter().any(|it| widens(it, to))
}

/// By the language's own conversions, or by an `implicit operator`.
pub fn implicit(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
) -> Conversion {
    match standard(evaluator, source, from, to) {
        found if found.is_sure() => found,
        found => found.min(
            user_defined(evaluator, source, from, to, false)
                .map_or(Conversion::None, |it| it.0.max(Conversion::Implicit)),
        ),
    }
}

/// By the language's own conversions alone.
pub fn standard(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
) -> Conversion {
    evaluator
        .deeper(|it| Some(standard_step(it, source, from.bare(), to.bare())))
        .unwrap_or(Conversion::Unsure)
}

fn standard_step(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
) -> Conversion {
    let program = evaluator.program;
    if !from.is_known() || !to.is_known() || outside_path(to).is_some() {
        return Conversion::Unsure;
    }
    if let Some(path) = outside_path(from) {
        return from_outside_path(program, path, to);
    }
    if types::may_be_same(evaluator, from, to) {
        return Conversion::Identity;
    }
    if let Some(inner) = inside_nullable(program, to) {
        let from = types::not_null(program, from.clone());
        return standard(evaluator, source, &from, &inner).max(Conversion::Implicit);
    }
    match (from, to) {
        _ if is_object(program, to) => Conversion::when(system_name(program, from) != Some("Void")),
        _ if let Some((from, to)) = numeric(program, from).zip(numeric(program, to)) => {
            Conversion::when(widens(from, to))
        }
        (Type::Array(from), Type::Array(to)) => by_reference(evaluator, source, from, to),
        (Type::Tuple(these), Type::Tuple(those)) if these.len() == those.len() => {
            let parts =
                these.iter().zip(those.iter()).map(|(a, b)| implicit(evaluator, source, a, b));
            parts.fold(Conversion::Implicit, Conversion::max)
        }
        (Type::Pointer(_), Type::Pointer(to)) => {
            Conversion::when(system_name(program, to) == Some("Void"))
        }
        (&Type::Parameter(from), Type::Parameter(_)) => {
            Conversion::when(evaluator.bases(from).contains(to))
        }
        (_, Type::Named(..) | Type::External(..)) => by_ancestry(evaluator, source, from, to),
        _ => Conversion::None,
    }
}

/// `StringComparison.Ordinal` is a `StringComparison`. Of another path, only that it is outside is known.
fn from_outside_path(program: &Program<'_>, path: Name, to: &Type) -> Conversion {
    let owner = path.as_str().rsplit('.').nth(1);
    match to {
        Type::External(name, _) if owner == Some(name.last_part()) => Conversion::Identity,
        Type::Named(symbol, _) if !program.is_external(*symbol) => Conversion::None,
        Type::Parameter(_) => Conversion::None,
        _ => Conversion::Unsure,
    }
}

/// Arrays and variant type arguments convert only where their values keep their identity.
fn by_reference(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
) -> Conversion {
    match standard(evaluator, source, from, to) {
        Conversion::Implicit if types::is_value_type(evaluator.program, from) => Conversion::None,
        found => found.max(Conversion::Implicit),
    }
}

fn by_ancestry(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
) -> Conversion {
    let (program, class) = (evaluator.program, types::as_class(evaluator, source, from));
    let ancestors = evaluator.ancestors(&class);
    let target = to.symbol().map(|it| program.decl(it));
    for ancestor in ancestors.iter() {
        match (ancestor, to) {
            (Type::Named(a, these), Type::Named(b, those))
                if types::is_one_type(evaluator, *a, *b) =>
            {
                let arguments = program.generics(*b).zip(these.iter().zip(those.iter()));
                let arguments =
                    arguments.map(|(generic, (from, to))| match program.decl(generic) {
                        _ if types::may_be_same(evaluator, from, to) => Conversion::Implicit,
                        decl if decl.has(Attribute::Covariant) => {
                            by_reference(evaluator, source, from, to)
                        }
                        decl if decl.has(Attribute::Contravariant) => {
                            by_reference(evaluator, source, to, from)
                        }
                        _ => Conversion::None,
                    });
                // A class may implement one interface for several arguments, of which one is kept.
                let is_interface = program.decl(*b).is(Flags::INTERFACE);
                let may_repeat = is_interface && !is_outside(program, to) && class != *ancestor;
                let found = arguments.fold(Conversion::Implicit, Conversion::max);
                return if may_repeat { found.min(Conversion::Unsure) } else { found };
            }
            (Type::External(a, _), Type::External(b, _)) if a.last_part() == b.last_part() => {
                return Conversion::Implicit;
            }
            _ => {}
        }
    }
    let is_final = target
        .is_some_and(|it| it.has(Attribute::Sealed) || it.has(Attribute::ValueType))
        || evaluator.call_signature(to).is_some();
    let wants_interface = match to {
        Type::External(name, _) => types::is_outside_interface(*name),
        _ => target.is_some_and(|it| it.is(Flags::INTERFACE)),
    };
    let may_inherit = |it: &Type| match it {
        Type::External(name, _) => wants_interface || !types::is_outside_interface(*name),
        // The library lists all the bases that it describes, but no others.
        _ => {
            target.is_none()
                && wants_interface
                && is_outside(program, it)
                && !is_object(program, it)
        }
    };
    let is_open = is_outside(program, to) && !is_final && ancestors.iter().any(may_inherit);
    if is_open { Conversion::Unsure } else { Conversion::None }
}

/// Few types have any, and every overload that does not suit asks.
fn may_have_conversions(evaluator: &mut Evaluator<'_>, ty: &Type) -> bool {
    static HAS_CONVERSIONS: Memo<bool> = Memo::new(CycleRank::Aggregate);
    let &Type::Named(class, _) = ty else { return true };
    let find = |evaluator: &mut Evaluator<'_>| {
        let own = evaluator.own_type(class);
        let (ancestors, names) = (evaluator.ancestors(&own), [true, false].map(conversion_name));
        ancestors
            .iter()
            .any(|it| names.iter().any(|&name| !evaluator.own_members(it, name).is_empty()))
    };
    evaluator.memoized(&HAS_CONVERSIONS, class, find).unwrap_or(true)
}

/// The operator that converts `from` to `to`, and how well it suits. A cast may use an explicit one.
pub fn user_defined(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    from: &Type,
    to: &Type,
    is_cast: bool,
) -> Option<(Conversion, Member)> {
    let program = evaluator.program;
    let mut operators = Vec::new();
    for name in
        [Some(conversion_name(true)), is_cast.then(|| conversion_name(false))].into_iter().flatten()
    {
        if namesakes(evaluator, source, name).has_function {
            let ends = [from, to].map(|it| types::not_null(program, it.bare().clone()));
            if !ends.iter().any(|it| may_have_conversions(evaluator, it)) {
                return None;
            }
            operators.extend(evaluator.own_members(&ends[1], name));
            evaluator
                .ancestors(&ends[0])
                .iter()
                .for_each(|it| operators.extend(evaluator.own_members(it, name)));
        }
    }
    let mut best: Option<(Conversion, Member, Type)> = None;
    for operator in operators {
        let signature = evaluator.signature_of_function(&operator);
        let Some(taken) = signature.parameters.first() else { continue };
        let mut step = |from: &Type, to: &Type| match standard(evaluator, source, from, to) {
            Conversion::None if is_cast => {
                standard(evaluator, source, to, from).max(Conversion::Implicit)
            }
            found => found,
        };
        let fit = step(from, taken).max(step(&signature.result, to));
        let is_better = best.as_ref().is_none_or(|(known, _, other)| {
            fit < *known
                || fit == *known
                    && standard(evaluator, source, taken, other) == Conversion::Implicit
        });
        if fit != Conversion::None && is_better {
            best = Some((fit, operator, taken.clone()));
        }
    }
    best.map(|it| (it.0, it.1))
}
