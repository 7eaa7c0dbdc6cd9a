//! A closure's delegate: the object whose members its code names without a receiver.
//!
//! What `@DelegatesTo` and `@ClosureParams` say of a parameter is recorded as more type arguments of
//! its `Closure`, so that generics are put in as for any other type.

use std::sync::Arc;

use super::dsl::DSL;
use super::members;
use super::names::TypeScope;
use super::vocabulary::Strategy;
use crate::facts::{DeclKind, Expr, ExprId, Label, Name, Recorder};
use crate::name;
use crate::semantics::{Call, CallSignature, Evaluator, Member, Program, SourceId, Symbol, Type};

/// The places of a `Closure`'s type arguments, after that of its result.
const DELEGATE: usize = 1;
const PARAMETERS: usize = 2;

/// What a `@DelegatesTo` in Java or Groovy says.
#[derive(Default)]
pub struct DelegatesTo<'t> {
    pub class: ExprId,
    /// The place and the type of the parameter that has `@DelegatesTo.Target`.
    pub target: Option<(usize, ExprId)>,
    pub strategy: &'t str,
    pub type_name: &'t str,
    pub generic_index: Option<usize>,
}

impl<'t> DelegatesTo<'t> {
    /// Takes an argument other than `value`, as it is written.
    pub fn set(&mut self, key: &str, text: &'t str) {
        match key {
            "strategy" => self.strategy = text.rsplit('.').next().unwrap_or(text),
            "type" => self.type_name = text,
            "genericTypeIndex" => self.generic_index = text.parse().ok(),
            _ => {}
        }
    }

    /// The written type `closure`, with this delegate.
    pub fn apply(&self, out: &mut Recorder, types: &TypeScope, closure: ExprId) -> ExprId {
        let strategy = match self.strategy {
            "DELEGATE_FIRST" | "DELEGATE_ONLY" | "1" | "3" => Strategy::DelegateFirst,
            "OWNER_ONLY" | "TO_SELF" | "2" | "4" => return closure,
            _ => Strategy::OwnerFirst,
        };
        let delegate = self.delegate(out, types);
        let delegate = out.labelled(strategy, delegate);
        with_argument(out, closure, DELEGATE, delegate)
    }

    fn delegate(&self, out: &mut Recorder, types: &TypeScope) -> ExprId {
        match (self.target, self.generic_index) {
            _ if self.class.is_known() => self.class,
            _ if !self.type_name.is_empty() => spelled_type(out, types, self.type_name),
            (Some((_, ty)), Some(index)) => split_generic(out, ty, index).1,
            // `Object` stands for the class of the first argument.
            (Some((place, ty)), None)
                if place == 0 || out.facts().last_name(ty) != name!("Object") =>
            {
                ty
            }
            _ => ExprId::UNKNOWN,
        }
    }
}

/// The written type `closure`, with the parameters that `@ClosureParams(value = hint, options = …)`
/// gives it. `others` are the types of its method's parameters.
pub fn with_parameters(
    out: &mut Recorder,
    types: &TypeScope,
    closure: ExprId,
    hint: &str,
    options: &[&str],
    others: &[ExprId],
) -> ExprId {
    let place = |part: &str, suffix| {
        ["First", "Second", "Third"].iter().position(|&it| part.strip_suffix(suffix) == Some(it))
    };
    let parts = Vec::from_iter(hint.trim_end_matches(".class").split('.'));
    let other = parts.iter().find_map(|it| others.get(place(it, "Param")?).copied());
    let generic = parts.iter().find_map(|it| place(it, "GenericType"));
    let parameters = match (parts.last().copied().unwrap_or_default(), options, other) {
        ("SimpleType", ..) => options.iter().map(|it| spelled_type(out, types, it)).collect(),
        ("FromString", [only], _) if !only.contains('<') => {
            only.split(',').map(|it| spelled_type(out, types, it)).collect()
        }
        ("Component", ..) | (_, _, None) => return closure,
        (_, _, Some(other)) => {
            vec![generic.map_or(other, |index| split_generic(out, other, index).1)]
        }
    };
    let parameters = out.gather(Expr::Tuple, &parameters);
    with_argument(out, closure, PARAMETERS, parameters)
}

/// A type that an annotation has as a string, without its arguments.
fn spelled_type(out: &mut Recorder, types: &TypeScope, text: &str) -> ExprId {
    types.dotted(out, text.trim_matches('"').split('<').next().unwrap_or_default())
}

fn with_argument(out: &mut Recorder, closure: ExprId, place: usize, argument: ExprId) -> ExprId {
    let mut arguments = [0, DELEGATE, PARAMETERS].map(|it| split_generic(out, closure, it).1);
    arguments[place] = argument;
    out.apply(split_generic(out, closure, 0).0, &arguments)
}

/// A written type without its arguments, and the one at `index`.
fn split_generic(out: &Recorder, ty: ExprId, index: usize) -> (ExprId, ExprId) {
    match out.facts().expr(ty) {
        Expr::Apply { base, arguments } => {
            (base, out.facts().list(arguments).get(index).copied().unwrap_or_default())
        }
        _ => (ty, ExprId::UNKNOWN),
    }
}

impl Strategy {
    /// Takes apart what [`delegate`] gives.
    pub fn of(labelled: Type) -> Option<(Strategy, Type)> {
        let Type::Labelled(Label::Own(code), delegate) = labelled else { return None };
        Some((code.decode()?, Arc::unwrap_or_clone(delegate)))
    }
}

/// The delegate of `closure`, labelled with its [`Strategy`].
pub fn delegate(evaluator: &mut Evaluator<'_>, source: SourceId, closure: ExprId) -> Option<Type> {
    let (program, (asked, argument)) = (evaluator.program, asked_of(evaluator, source, closure)?);
    let (strategy, delegate) = if !is_closure_class(program, &asked) {
        match &evaluator.call_signature(&asked)?.parameters[..] {
            [Type::Labelled(Label::Receiver, receiver), ..] => {
                (Strategy::DelegateFirst, (**receiver).clone())
            }
            [only] if is_action(program, &asked) => (Strategy::DelegateFirst, only.clone()),
            [only] if !program.is_library(asked.symbol()?) => (Strategy::LastResort, only.clone()),
            _ => return None,
        }
    } else {
        match Strategy::of(asked.argument(DELEGATE)) {
            Some((strategy, object)) if members::is_object(program, &object) => {
                (strategy, evaluator.arguments(argument?.0).swap_remove(0).ty)
            }
            Some(annotated) => annotated,
            None => (Strategy::DelegateFirst, configured(evaluator, argument?)?),
        }
    };
    Some(Type::Labelled(strategy.into(), delegate.known()?.into()))
}

/// Whether a name in `scope` is first tried on a delegate of unknown type, as in `untyped.with { … }`.
pub fn has_unknown_delegate(evaluator: &mut Evaluator<'_>, scope: Symbol) -> bool {
    let (program, facts) = (evaluator.program, evaluator.program.facts(scope.source));
    let is_given_its_receiver = |block: ExprId| {
        let Expr::Operation { operands, .. } = facts.expr(block) else { return None };
        let Expr::Closure { expected, .. } = facts.expr(*facts.list(operands).first()?) else {
            return None;
        };
        let Expr::Argument { call, .. } = facts.expr(expected) else { return None };
        let Expr::Call { callee, .. } = facts.expr(call) else { return None };
        let Expr::Member { name, .. } = facts.expr(callee) else { return None };
        DSL.receiver_methods.iter().any(|it| it == name.as_str()).then_some(())
    };
    let blocks =
        program.outwards(scope).map(|it| program.decl(it)).filter(|it| it.kind == DeclKind::Block);
    for block in blocks {
        match Strategy::of(evaluator.value(scope.source, block.ty)) {
            Some((Strategy::DelegateFirst, _)) => return false,
            None if is_given_its_receiver(block.ty).is_some() => return true,
            _ => {}
        }
    }
    false
}

/// The receiver of a Kotlin lambda that is passed for an `Action<T>`.
pub fn action_receiver(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    lambda: ExprId,
) -> Option<Type> {
    let (asked, _) = asked_of(evaluator, source, lambda)?;
    is_action(evaluator.program, &asked).then(|| asked.argument(0))
}

/// The type of a parameter of a Groovy `closure`, to which its context gives the type `given`.
pub fn closure_parameter(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    closure: ExprId,
    given: Type,
) -> Option<Type> {
    let (program, (asked, argument)) = (evaluator.program, asked_of(evaluator, source, closure)?);
    let count = written_parameter_count(program, source, closure);
    match is_closure_class(program, &asked) {
        true => given.known().or_else(|| configured(evaluator, argument.filter(|_| count <= 1)?)),
        // With more parameters than values, it unpacks a list.
        false => (count <= super::kotlin::rules::arity(evaluator, &asked)?).then_some(given),
    }
}

/// A call, and the place of one of its arguments.
type Passed = (Call, usize);

/// The type that the context of `closure` asks for, and where it is passed if it is.
fn asked_of(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    closure: ExprId,
) -> Option<(Type, Option<Passed>)> {
    let facts = evaluator.program.facts(source);
    let Expr::Closure { expected, .. } = facts.expr(closure) else { return None };
    let argument = match facts.expr(expected) {
        Expr::Argument { call, index } => Some((Call { source, expr: call }, index as usize)),
        _ => None,
    };
    Some((evaluator.written_type(source, expected), argument))
}

/// A method that takes a plain `Closure` often has a twin that takes an `Action<T>`. Both configure
/// the same `T`.
fn configured(evaluator: &mut Evaluator<'_>, (call, index): Passed) -> Option<Type> {
    let (program, resolved) = (evaluator.program, evaluator.resolve(call));
    let callee = resolved.callees.first()?;
    let (Type::Functions(found), Some(chosen)) = (&callee.runs, callee.selection.functions.first())
    else {
        return None;
    };
    let arguments = evaluator.arguments(call);
    found.iter().filter(|it| it.bindings.this == chosen.bindings.this).find_map(|twin: &Member| {
        let parameters = evaluator.parameters(twin.symbol);
        let action = &parameters.get(index).filter(|it| is_action(program, &it.ty))?.ty;
        evaluator.best_overload(&arguments, std::slice::from_ref(twin))?;
        let mut bindings = twin.bindings.clone();
        program.generics(twin.symbol).for_each(|it| bindings.set(it, Type::Unknown));
        for (parameter, argument) in parameters.iter().zip(&arguments).take(index) {
            evaluator.unify(&parameter.ty, &argument.ty, &mut bindings);
        }
        evaluator.substitute(&action.argument(0), &bindings).known()
    })
}

pub fn written_parameter_count(program: &Program<'_>, source: SourceId, closure: ExprId) -> usize {
    let facts = program.facts(source);
    let Expr::Closure { signature, .. } = facts.expr(closure) else { return 0 };
    let Expr::Signature { parameters, .. } = facts.expr(signature) else { return 0 };
    facts.list(parameters).len()
}

/// A `Closure<V>` gives a `V`, and takes what `@ClosureParams` says.
pub fn closure_signature(program: &Program<'_>, ty: &Type) -> Option<Arc<CallSignature>> {
    is_closure_class(program, ty).then_some(())?;
    let parameters =
        if let Type::Tuple(all) = ty.argument(PARAMETERS) { all } else { Default::default() };
    Some(Arc::new(CallSignature { parameters, result: ty.argument(0) }))
}

pub fn is_closure_class(program: &Program<'_>, ty: &Type) -> bool {
    ty.symbol().is_some_and(|class| {
        program.decl(class).name == name!("Closure")
            && program.modules.qualified(program.module_around(class)) == name!("groovy.lang")
    })
}

fn is_action(program: &Program<'_>, ty: &Type) -> bool {
    let name = ty.symbol().map_or(Name::EMPTY, |it| program.decl(it).name);
    DSL.receiver_interfaces.iter().any(|it| it == name.as_str())
}
