//! What languages share whose types are optional: members in any order of lookup, names outside the
//! tree, narrowing, and overload signatures in front of one implementation.
//!
//! A module or class outside the tree is a [`Type::Meta`] of its [`Type::External`] name, and a value
//! of such a class is the bare name. Nothing is known of that value's fields.

use std::sync::Arc;

use crate::facts::{Decl, DeclId, DeclKind, ExprId, Flags, Label, Name, Namespace};
use crate::semantics::{
    Call, CycleRank, Evaluator, Member, Memo, NameRef, Selection, SourceId, Subject, Symbol, Type,
};
use crate::vocabulary;

vocabulary! {
    /// The operations that mean the same in all these languages.
    pub enum SharedOperation {
        /// A receiver as `super` sees it.
        Super,
        /// A value where a test of it holds. The test is a class, a tuple of classes or a type
        /// guard's result.
        Narrow,
        /// A value where such a test fails.
        Exclude,
        /// A member that is read, which runs it if it is a property. It has no value of its own.
        Read,
        /// Likewise, a member that is assigned to.
        Write,
    }
}

vocabulary! {
    pub enum SharedLabel {
        /// On the result of a type guard: the type that it tests for.
        Guarded,
    }
}

/// The member that the nearest ancestor declares, among the declarations that `keep` passes.
pub fn nearest_member(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
    keep: impl Fn(&Decl) -> bool,
) -> Option<Type> {
    let program = evaluator.program;
    evaluator.find_member(receiver, name_ref.name, |evaluator, _, members| {
        let kept = members.into_iter().filter(|it| keep(program.decl(it.symbol)));
        evaluator.meaning(kept, name_ref)
    })
}

/// A member that nothing declares, if it must lie outside the tree and has a name there.
pub fn undeclared_member(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
) -> Option<Type> {
    let is_named = match receiver {
        Type::Meta(ty) => matches!(**ty, Type::External(..)),
        _ => matches!(receiver, Type::Module(_)),
    };
    match name_ref.namespace {
        Namespace::Callable => evaluator.external_member(receiver, name_ref),
        _ if is_named => evaluator.external_member(receiver, name_ref).map(Type::meta),
        _ => None,
    }
}

/// The method `name` of `receiver`, for a construct in `source` that runs it.
pub fn method(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    receiver: &Type,
    name: Name,
) -> Option<Type> {
    let name_ref = NameRef::at(source.symbol(DeclId::FILE), name, Namespace::Callable);
    nearest_member(evaluator, receiver, name_ref, |decl| decl.kind == DeclKind::Function)
}

/// What that method gives, whatever its arguments.
pub fn method_result(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    receiver: &Type,
    name: Name,
) -> Option<Type> {
    let found = method(evaluator, source, receiver, name)?;
    evaluator.call_signature(&found)?.result.clone().known()
}

pub fn evaluate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: SharedOperation,
    operands: &[ExprId],
) -> Type {
    match operation {
        SharedOperation::Super => {
            Type::Labelled(Label::Super, evaluator.value(source, operands[0]).into())
        }
        SharedOperation::Narrow => narrowed(evaluator, source, operands, true),
        SharedOperation::Exclude => narrowed(evaluator, source, operands, false),
        SharedOperation::Read | SharedOperation::Write => Type::Unknown,
    }
}

fn narrowed(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operands: &[ExprId],
    holds: bool,
) -> Type {
    let (value, test) =
        (evaluator.value(source, operands[0]), evaluator.value(source, operands[1]));
    let tested = tested_type(&test);
    if !tested.is_known() {
        return value;
    }
    let kept = value.alternatives().iter().filter(|alternative| {
        let (program, ancestors) = (evaluator.program, evaluator.ancestors(alternative));
        let is_tested =
            |ty| tested.alternatives().iter().any(|it| program.head(it) == program.head(ty));
        ancestors.iter().any(is_tested) == holds
    });
    let kept = Type::union(kept.cloned()).known();
    kept.unwrap_or(if holds { tested } else { value })
}

/// The overload signature that suits a call. The choice is only in doubt where no
/// implementation follows, since they all land on that.
pub fn select_signature(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
    let program = evaluator.program;
    let is_signature = |member: &&Member| program.decl(member.symbol).is(Flags::FORWARD);
    let signatures: Vec<Member> = found.iter().filter(is_signature).cloned().collect();
    if signatures.is_empty() || found.len() == 1 {
        return Selection { functions: found.to_vec(), ..Selection::default() };
    }
    let arguments = evaluator.arguments(call);
    let best = evaluator.best_overload(&arguments, &signatures).unwrap_or_else(|| Selection {
        functions: found[found.len() - 1..].to_vec(),
        is_overloaded: true,
        is_doubtful: true,
        ..Selection::default()
    });
    match signatures.len() == found.len() {
        true => best,
        false => Selection { functions: best.functions, ..Selection::default() },
    }
}

/// The function with a body that follows an overload signature, if one does.
pub fn implementation_after(evaluator: &mut Evaluator<'_>, signature: Symbol) -> Vec<Symbol> {
    static IMPLEMENTATIONS: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    let (parent, name) = (program.parent(signature), program.decl(signature).name);
    let find = |_: &mut Evaluator<'_>| {
        let module = program.modules.opened_by(parent);
        let members = module.map_or(&[][..], |it| program.module_members(it, name));
        let namesakes = program.children_named(parent, name).chain(members.iter().copied());
        let has_body = |decl: &Decl| decl.kind == DeclKind::Function && !decl.is(Flags::FORWARD);
        namesakes.filter(|&it| has_body(program.decl(it))).collect()
    };
    let subject = Subject::NameAt(parent, name, Namespace::Callable);
    let all = evaluator.memoized(&IMPLEMENTATIONS, subject, find).unwrap_or_default();
    Vec::from_iter(all.iter().copied().find(|&it| it > signature))
}

fn tested_type(test: &Type) -> Type {
    match test {
        Type::Meta(class) => (**class).clone(),
        Type::Labelled(label, guarded) if *label == SharedLabel::Guarded.into() => {
            (**guarded).clone()
        }
        Type::Tuple(tests) | Type::Union(tests) => Type::union(tests.iter().map(tested_type)),
        _ => Type::Unknown,
    }
}
