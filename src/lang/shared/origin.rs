//! Where a value of unknown type comes from.
//!
//! Nothing says what `requests.get(url)` returns, but it is no reason to think of a class in the
//! tree. So a method that is called on it is never guessed from its name.

use rustc_hash::FxHashMap;

use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace, SiteKind};
use crate::graph::{Confidence, EdgeKind, Reason};
use crate::semantics::{Call, Evaluator, Link, NameRef, SourceId, Symbol, Target, Type};

/// One value is traced through this many expressions. A long chain of calls takes a few dozen.
const MAX_STEPS: u32 = 100;

/// From the surest to the least sure. A value with several origins has the last of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// It is made from the variable that is being traced, so that variable's other values decide:
    /// `self.query = self.query.limit(1)`.
    Itself,
    /// Outside code made it, and was given nothing of the tree.
    Outside,
    /// Outside code handed it over, but may have had it from the tree: `session.get(User, 1)`.
    Either,
    Unknown,
}

/// Corrects the `links` of `source` that rest on a method's name alone, where the receiver comes
/// from outside. `is_container` picks the outside packages that may hand back an object which the
/// tree stored earlier, such as `pickle` and `queue`.
pub fn correct_guesses(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    is_container: fn(&str) -> bool,
    links: &mut [Link],
) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    let mut by_place: FxHashMap<_, Vec<&mut Link>> = FxHashMap::default();
    for link in links.iter_mut().filter(|link| link.kind == EdgeKind::Call) {
        let name = match (link.reason, link.callee) {
            (Reason::OnlyMethod, Target::Declared(method)) => program.decl(method).name,
            (Reason::UnknownReceiver, Target::Unresolved(name)) => name,
            _ => continue,
        };
        by_place.entry((link.line, link.byte_column, name)).or_default().push(link);
    }
    for site in facts.sites().iter().filter(|site| site.kind == SiteKind::Call) {
        let callee = evaluator.call_parts(Call { source, expr: site.expr }).0;
        let Expr::Member { base, name, .. } = facts.expr(callee) else { continue };
        let Some(link) = by_place.get_mut(&(site.line, site.byte_column, name)).and_then(Vec::pop)
        else {
            continue;
        };
        let mut tracer =
            Tracer { evaluator, is_container, variables: Vec::new(), steps_left: MAX_STEPS };
        (link.callee, link.confidence, link.reason) = match tracer.trace(source, base) {
            Origin::Itself | Origin::Unknown => continue,
            Origin::Outside => (Target::External(name), Confidence::Likely, Reason::Outside),
            Origin::Either => {
                (Target::Unresolved(name), Confidence::Unresolved, Reason::UnknownReceiver)
            }
        };
    }
}

struct Tracer<'e, 'p> {
    evaluator: &'e mut Evaluator<'p>,
    is_container: fn(&str) -> bool,
    /// Those whose values are being traced.
    variables: Vec<Symbol>,
    steps_left: u32,
}

impl Tracer<'_, '_> {
    fn trace(&mut self, source: SourceId, expr: ExprId) -> Origin {
        if self.steps_left == 0 || !expr.is_known() {
            return Origin::Unknown;
        }
        self.steps_left -= 1;
        let facts = self.evaluator.program.facts(source);
        let value = self.evaluator.value(source, expr);
        match facts.expr(expr) {
            _ if !self.has_unknown_part(&value) => self.of_type(&value),
            // The program may have put its own object there: `context["table"]`.
            Expr::Apply { base, .. } | Expr::Element(base)
                if self.evaluator.program.rules(source).options().is_dynamic
                    && self
                        .evaluator
                        .program
                        .is_of_dependency(&self.evaluator.value(source, base)) =>
            {
                Origin::Either
            }
            Expr::Local { value: inner, .. }
            | Expr::Labelled { value: inner, .. }
            | Expr::Parameter { ty: inner, .. }
            | Expr::Apply { base: inner, .. }
            | Expr::Part { base: inner, .. }
            | Expr::Element(inner)
            | Expr::Array(inner)
            | Expr::Pointer(inner)
            | Expr::Instance(inner)
            | Expr::Cast { ty: inner, .. }
            | Expr::Concatenation { ty: inner, .. }
            | Expr::Texts { ty: inner, .. }
            | Expr::TypeOf(inner) => self.trace(source, inner),
            Expr::Text { .. } => Origin::Outside,
            Expr::Union(values) | Expr::Either(values) => {
                self.of_any(facts.list(values).iter().map(|&it| (source, it)))
            }
            Expr::Operation { operands, .. } => {
                // The result comes from the first operand, or from another whose type is unknown.
                let Some((&first, others)) = facts.list(operands).split_first() else {
                    return Origin::Unknown;
                };
                let mut others = others.to_vec();
                others.retain(|&it| !self.evaluator.value(source, it).is_known());
                self.of_any(std::iter::once(first).chain(others).map(|it| (source, it)))
            }
            Expr::Name { .. } | Expr::Member { .. } => self.of_name(source, expr),
            Expr::Call { .. } => self.of_result(Call { source, expr }),
            // The parameter of a closure that is passed to an outside function.
            Expr::ClosureParameter { closure, .. } => {
                let Expr::Closure { expected, .. } = facts.expr(closure) else {
                    return Origin::Unknown;
                };
                self.trace(source, expected).max(Origin::Either)
            }
            Expr::Argument { call, .. } => {
                self.trace(source, self.evaluator.call_parts(Call { source, expr: call }).0)
            }
            _ => Origin::Unknown,
        }
    }

    /// The origin of what is taken from a value of type `ty`, when its declaration is not known.
    fn of_type(&mut self, ty: &Type) -> Origin {
        match ty.bare() {
            Type::Meta(inner) | Type::Pointer(inner) => self.of_type(inner),
            outside @ (Type::External(_, arguments) | Type::Named(_, arguments))
                if let Some(name) = self.evaluator.program.dependency_name(outside)
                    && !is_builtin(name, arguments) =>
            {
                let package = name.as_str().split('.').next().unwrap_or_default();
                let is_open =
                    (self.is_container)(package) || arguments.iter().any(|it| self.may_be_own(it));
                if is_open { Origin::Either } else { Origin::Outside }
            }
            Type::Module(module) if self.evaluator.program.is_external_module(*module) => {
                self.of_type(&Type::external(self.evaluator.program.modules.qualified(*module)))
            }
            Type::Union(parts) => {
                parts.iter().map(|it| self.of_type(it)).max().unwrap_or(Origin::Unknown)
            }
            _ => Origin::Unknown,
        }
    }

    fn of_name(&mut self, source: SourceId, expr: ExprId) -> Origin {
        let program = self.evaluator.program;
        if let Some(variable) =
            self.evaluator.variable(source, expr).filter(|&it| !program.is_in_dependency(it))
        {
            if self.variables.contains(&variable) {
                return Origin::Itself;
            }
            // It may be set to nothing at first, and to a value later.
            let namesakes =
                program.children_named(program.parent(variable), program.decl(variable).name);
            let all = std::iter::once(variable).chain(namesakes.filter(|&it| it != variable));
            let variables = all.filter(|&it| program.decl(it).kind == DeclKind::Variable);
            let assigned = variables.map(|it| (it.source, program.decl(it).ty));
            self.variables.push(variable);
            let origin = self.of_any(assigned);
            self.variables.pop();
            return origin;
        }
        let base = match program.facts(source).expr(expr) {
            Expr::Member { base, .. } => base,
            // A function or class that no file declares is the host's: `new URL(text)`.
            Expr::Name { scope, name, namespace: namespace @ Namespace::Callable } => {
                let name_ref = NameRef { source, scope, name, namespace };
                let is_declared = program.rules(source).lookup(self.evaluator, name_ref).is_some();
                return if is_declared { Origin::Unknown } else { Origin::Outside };
            }
            _ => return Origin::Unknown,
        };
        let owner = match self.evaluator.value(source, base) {
            Type::Meta(class) => (*class).clone(),
            instance => instance,
        };
        if owner.symbol().is_none_or(|it| program.is_in_dependency(it)) {
            return self.trace(source, base);
        }
        // A member that no class of the tree declares is that of an outside base.
        let ancestors = self.evaluator.ancestors(&owner);
        let inherits = ancestors.iter().any(|it| program.is_of_dependency(it));
        if inherits { Origin::Either } else { Origin::Unknown }
    }

    fn of_result(&mut self, call: Call) -> Origin {
        let (program, source) = (self.evaluator.program, call.source);
        if let Some(function) = self.evaluator.selected(call).first()
            && !self.evaluator.resolve(call).is_guess
            && !program.is_in_dependency(function.symbol)
        {
            return match program.is_external(function.symbol) {
                true => self.of_passed_on(call),
                false => self.of_returned(function.symbol),
            };
        }
        let (callee, arguments, _) = self.evaluator.call_parts(call);
        let mut origin = match self.evaluator.selected(call).first() {
            Some(it) if program.is_in_dependency(it.symbol) => {
                self.of_type(&Type::Module(program.module_around(it.symbol)))
            }
            _ => self.trace(source, callee),
        };
        if let Expr::Member { base, .. } = program.facts(source).expr(callee)
            && let receiver = self.evaluator.value(source, base)
            && receiver.is_known()
            && (self.may_be_own(&receiver) || self.of_type(&receiver) == Origin::Either)
        {
            origin = origin.max(Origin::Either);
        }
        let is_given_own = origin <= Origin::Outside
            && arguments.iter().filter(|it| it.is_known()).any(|&argument| {
                match self.evaluator.value(source, argument) {
                    Type::Unknown => self.trace(source, argument) > Origin::Outside,
                    ty => self.may_be_own(&ty),
                }
            });
        if is_given_own { Origin::Either } else { origin }
    }

    /// A built-in function such as `sorted` or `list.pop` returns what it is given.
    fn of_passed_on(&mut self, call: Call) -> Origin {
        let (callee, arguments, _) = self.evaluator.call_parts(call);
        let receiver = match self.evaluator.program.facts(call.source).expr(callee) {
            Expr::Member { base, .. } => Some(base),
            _ => None,
        };
        self.of_any(receiver.iter().chain(arguments).map(|&it| (call.source, it)))
    }

    fn of_returned(&mut self, function: Symbol) -> Origin {
        let program = self.evaluator.program;
        match program.facts(function.source).expr(program.decl(function).ty) {
            Expr::Signature { result, .. } => self.trace(function.source, result),
            _ => Origin::Unknown,
        }
    }

    fn of_any(&mut self, values: impl Iterator<Item = (SourceId, ExprId)>) -> Origin {
        let values = values.filter(|(_, value)| value.is_known());
        let origins = values.take(MAX_STEPS as usize).map(|(source, it)| self.trace(source, it));
        origins.max().unwrap_or(Origin::Unknown)
    }

    /// Whether `ty` is unknown, or is a built-in collection of such values.
    fn has_unknown_part(&self, ty: &Type) -> bool {
        let any = |types: &[Type]| types.iter().any(|it| self.has_unknown_part(it));
        match ty {
            Type::Named(symbol, parts) => self.evaluator.program.is_library(*symbol) && any(parts),
            Type::Tuple(parts) => any(parts),
            Type::Array(inner) | Type::Meta(inner) => self.has_unknown_part(inner),
            _ => !ty.is_known(),
        }
    }

    /// Whether a value of type `ty` may be, hold or make an object of the tree.
    fn may_be_own(&self, ty: &Type) -> bool {
        let any = |types: &[Type]| types.iter().any(|it| self.may_be_own(it));
        match ty.bare() {
            Type::Named(symbol, arguments) => {
                !self.evaluator.program.is_external(*symbol) || any(arguments)
            }
            Type::External(_, parts) | Type::Tuple(parts) | Type::Union(parts) => any(parts),
            Type::Meta(inner) | Type::Pointer(inner) | Type::Array(inner) => self.may_be_own(inner),
            Type::Module(module) => !self.evaluator.program.is_external_module(*module),
            _ => true,
        }
    }
}

/// Whether an outside type is a built-in collection such as Go's `map`. That says nothing of where
/// its elements come from.
fn is_builtin(name: Name, arguments: &[Type]) -> bool {
    !arguments.is_empty() && !name.as_str().contains('.')
}
