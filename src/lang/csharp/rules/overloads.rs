//! Which function a call runs: an instance method of the nearest type that has one which applies, or
//! else an extension method of the nearest namespace.

use super::applicability::{self, Candidate, Given};
use super::{CSharpRules, betterness, members, types};
use crate::facts::{Expr, Flags, Name, Namespace};
use crate::graph::Standing;
use crate::lang::csharp::vocabulary::{Attribute, Form, Operation, indexer_name};
use crate::semantics::{Call, Evaluator, Member, NameRef, Selection, SourceId, Symbol, Type};

/// What a call says, beside the name.
pub struct CallShape {
    pub source: SourceId,
    /// That of the function around it.
    pub condition: Name,
    pub type_arguments: Vec<Type>,
    pub arguments: Vec<Given>,
}

impl CSharpRules {
    pub(super) fn select_overload(
        &self,
        evaluator: &mut Evaluator<'_>,
        call: Call,
        found: &[Member],
    ) -> Selection {
        let (program, first) = (evaluator.program, evaluator.program.decl(found[0].symbol));
        let (facts, callee) = (program.facts(call.source), evaluator.call_parts(call).0);
        if first.is(Flags::GETTER) && first.name != indexer_name() {
            return Selection { functions: found.to_vec(), ..Selection::default() };
        }
        let receiver = facts.receiver(callee).map(|it| evaluator.value_or_slot(call.source, it));
        // `Changed.Invoke()` is `Changed()`.
        if let Some(slot @ Type::Slot(..)) = receiver.clone().filter(|_| first.is(Flags::UNWRITTEN))
        {
            return Selection { instead: Some(slot), ..Selection::default() };
        }
        let (name_ref, shape) = (evaluator.callee_name(call), shape(evaluator, call));
        let methods = suited_methods(evaluator, call, found, receiver.as_ref());
        let extended = receiver
            .as_ref()
            .filter(|it| types::is_value(it))
            .zip(name_ref.filter(|it| it.namespace == Namespace::Callable));
        let chosen = among_methods(evaluator, &shape, &methods).or_else(|| {
            let (receiver, name_ref) = extended?;
            let mut selection =
                self.among_extensions(evaluator, &shape, receiver.bare(), name_ref)?;
            // An overload that the library leaves out would come first.
            let is_described = |it: &Member| program.is_library(it.symbol);
            selection.is_doubtful |=
                methods.iter().any(is_described) && !selection.functions.iter().any(is_described);
            Some(selection)
        });
        let is_operator = match facts.expr(callee) {
            Expr::Operation { code, .. } => code.is(Operation::Operators),
            _ => false,
        };
        match chosen {
            Some(selection) => Selection { is_overloaded: found.len() > 1, ..selection },
            None if is_operator => instead(Type::Unknown),
            None => when_none_applies(evaluator, shape, found, &methods, name_ref),
        }
    }
}

/// Those of `found` that may be called in the way that `call` is written, but not as extensions.
fn suited_methods(
    evaluator: &mut Evaluator<'_>,
    call: Call,
    found: &[Member],
    receiver: Option<&Type>,
) -> Vec<Member> {
    let (program, facts) = (evaluator.program, evaluator.program.facts(call.source));
    let mut methods = found.to_vec();
    if program.decl(found[0].symbol).is(Flags::CONSTRUCTOR) {
        if let Some(from) = evaluator.callee_name(call).filter(|_| methods.len() > 1) {
            methods.retain(|it| members::is_accessible(evaluator, it.symbol, from));
        }
        return methods;
    }
    if let Some((receiver, written)) = receiver.zip(facts.receiver(evaluator.call_parts(call).0)) {
        // In `Colour.Parse(…)`, the name may mean a property or its type.
        let may_be_either =
            receiver.symbol().is_some_and(|it| program.decl(it).name == facts.last_name(written));
        methods.retain(|it| match program.decl(it.symbol) {
            decl if decl.has(Attribute::Extension) => !it.is_bound,
            decl => may_be_either || decl.is(Flags::STATIC) == matches!(receiver, Type::Meta(_)),
        });
    }
    // Inside its own class, an extension method may be called as a static one.
    for method in &mut methods {
        method.is_bound &= !program.decl(method.symbol).has(Attribute::Extension);
    }
    methods
}

fn shape(evaluator: &mut Evaluator<'_>, call: Call) -> CallShape {
    let (program, source) = (evaluator.program, call.source);
    let type_arguments = match program.facts(source).expr(evaluator.call_parts(call).0) {
        Expr::Apply { arguments, .. } => evaluator.written_types(source, arguments).to_vec(),
        _ => Vec::new(),
    };
    let condition =
        evaluator.callee_name(call).map_or(Name::EMPTY, |it| program.decl(it.place()).condition);
    CallShape {
        source,
        condition,
        type_arguments,
        arguments: applicability::arguments(evaluator, call),
    }
}

/// `methods` go from the nearest type's.
pub fn among_methods(
    evaluator: &mut Evaluator<'_>,
    shape: &CallShape,
    methods: &[Member],
) -> Option<Selection> {
    let program = evaluator.program;
    let candidate = |it: &Member| {
        let arguments = applicability::with_receiver(evaluator, it, shape.source, &shape.arguments);
        applicability::candidate(evaluator, it, &shape.type_arguments, &arguments)
    };
    let mut candidates = Vec::from_iter(methods.iter().filter_map(candidate));
    evaluator.keep_compiled(shape.source, shape.condition, &mut candidates, |it| it.member.symbol);
    candidates
        .sort_by_key(|it| methods.iter().position(|method| method.symbol == it.member.symbol));
    let owner = |it: &Candidate| program.parent(it.member.symbol);
    let first = candidates.first()?;
    if candidates.iter().any(|it| owner(it) != owner(first)) {
        let all = std::mem::take(&mut candidates);
        // An override does not count as a member of its own class, though it is the one that is named.
        let is_new = |it: &&Candidate| !program.decl(it.member.symbol).is(Flags::OVERRIDE);
        let homes = Vec::from_iter(all.iter().map(|it| {
            let base = all.iter().filter(is_new).find(|base| {
                !is_new(&it) && members::have_same_signature(evaluator, &it.member, &base.member)
            });
            base.map_or(is_new(&it).then(|| owner(it)), |it| Some(owner(it)))
        }));
        for (candidate, &home) in all.iter().zip(&homes) {
            let mut hiders = all
                .iter()
                .zip(&homes)
                .filter(|it| it.0.is_sure() || !candidate.is_sure())
                .filter_map(|it| *it.1);
            if !hiders.any(|other| home.is_none_or(|home| hides(evaluator, other, home))) {
                candidates.push(candidate.clone());
            }
        }
    }
    (!candidates.is_empty()).then(|| choose(evaluator, &candidates, shape))
}

/// Whether a method of `ty` that applies puts those of `other` out of the running.
fn hides(evaluator: &mut Evaluator<'_>, ty: Symbol, other: Symbol) -> bool {
    let program = evaluator.program;
    let is_interface = |it| program.decl(it).is(Flags::INTERFACE);
    !types::is_one_type(evaluator, ty, other)
        && (is_interface(other) && !is_interface(ty) && !program.is_library(ty)
            || types::seen_as(evaluator, &Type::This(ty), other).is_some())
}

/// The best candidate. If a usual build lacks that, the one that runs there is chosen too.
pub fn choose(
    evaluator: &mut Evaluator<'_>,
    candidates: &[Candidate],
    shape: &CallShape,
) -> Selection {
    let mut selection = best_with_variants(evaluator, candidates, &shape.arguments);
    let mut is_unusual = |it: &Member| {
        evaluator.standing_for(shape.source, shape.condition, it.symbol) == Standing::Possible
    };
    if selection.functions.iter().all(&mut is_unusual) {
        let usual = Vec::from_iter(candidates.iter().filter(|it| !is_unusual(&it.member)).cloned());
        if !usual.is_empty() {
            selection
                .functions
                .extend(best_with_variants(evaluator, &usual, &shape.arguments).functions);
        }
    }
    selection
}

fn best_with_variants(
    evaluator: &mut Evaluator<'_>,
    candidates: &[Candidate],
    arguments: &[Given],
) -> Selection {
    let is_twin = |evaluator: &mut Evaluator<'_>, a: &Candidate, b: &Candidate| {
        members::have_same_signature(evaluator, &a.member, &b.member)
    };
    let (program, (place, is_sure)) =
        (evaluator.program, betterness::best(evaluator, candidates, arguments, is_twin));
    let (best, mut functions) = (&candidates[place], vec![candidates[place].member.clone()]);
    for other in candidates {
        let (a, b) = (best.member.symbol, other.member.symbol);
        if program.guard(a) != program.guard(b)
            && program.qualified(a) == program.qualified(b)
            && (is_twin(evaluator, best, other) || !evaluator.may_coexist(a, b))
        {
            functions.push(other.member.clone());
        }
    }
    // All overloads outside the tree are one function.
    let is_doubtful = !is_sure && candidates.iter().any(|it| !program.is_library(it.member.symbol));
    Selection { functions, is_doubtful, ..Selection::default() }
}

/// The function is one that the library leaves out, or else a type was misjudged or the code is half
/// written. `methods` are those of `found` that extend nothing.
fn when_none_applies(
    evaluator: &mut Evaluator<'_>,
    mut shape: CallShape,
    found: &[Member],
    methods: &[Member],
    name_ref: Option<NameRef>,
) -> Selection {
    let (program, first) = (evaluator.program, &found[0]);
    let decl = program.decl(first.symbol);
    if decl.is(Flags::CONSTRUCTOR)
        && (program.is_library(first.symbol) || shape.arguments.is_empty())
    {
        let class = evaluator.own_type(program.parent(first.symbol));
        return instead(if program.is_library(first.symbol) {
            Type::external(Name::new(&program.qualified(first.symbol)))
        } else {
            class.meta()
        });
    }
    // The library often lists one overload for all.
    if let Some(described) = methods.iter().find(|it| program.is_library(it.symbol)) {
        return Selection { functions: vec![described.clone()], ..Selection::default() };
    }
    let receiver = types::as_class(evaluator, shape.source, &first.bindings.this);
    if methods.is_empty()
        || !decl.is(Flags::CONSTRUCTOR) && types::has_outside_ancestor(evaluator, &receiver)
    {
        let described =
            found.iter().find(|it| program.is_library(it.symbol) && receiver.is_known());
        let outside = match described {
            Some(it) => Some(Type::external(Name::new(&program.qualified(it.symbol)))),
            None => name_ref.and_then(|it| members::outside(evaluator, &receiver, it)),
        };
        return instead(outside.unwrap_or_default());
    }
    shape.arguments.iter_mut().for_each(|it| {
        (it.ty, it.form) = (Type::Unknown, it.form.filter(|it| *it == Form::ByReference))
    });
    Selection { is_doubtful: true, ..among_methods(evaluator, &shape, methods).unwrap_or_default() }
}

fn instead(callee: Type) -> Selection {
    Selection { instead: Some(callee), ..Selection::default() }
}
