//! One call: which functions it runs, what their type parameters are, and what it gives.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Bindings, Evaluator, Member, NameRef, Parameter, Purpose, SourceId, Type};
use crate::facts::{Expr, ExprId, Flags, Label, Name, Passing, RECEIVER_INDEX, Site};

/// An [`Expr::Call`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub source: SourceId,
    pub expr: ExprId,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub source: SourceId,
    pub expr: ExprId,
    pub label: Option<Label>,
    pub ty: Type,
}

/// The functions that a call runs: one, its variants, or overloads that could not be told apart.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub functions: Vec<Member>,
    /// There were overloads to choose from.
    pub is_overloaded: bool,
    /// The choice rests on a type that is not known.
    pub is_doubtful: bool,
    /// What runs in place of the functions that were found, such as an outside namesake.
    pub instead: Option<Type>,
}

/// What a call turned out to call.
#[derive(Debug, Default)]
pub struct Resolved {
    /// What is called: more than one for a receiver of union type.
    pub callees: Vec<Callee>,
    /// Found by the member's name alone.
    pub is_guess: bool,
    /// Only some of very many namesakes were weighed.
    is_shortlisted: bool,
}

#[derive(Debug)]
pub struct Callee {
    /// What the callee's expression evaluates to.
    pub written: Type,
    /// The same, or for a type or object, what runs in its place.
    pub runs: Type,
    pub selection: Selection,
}

impl<'p> Evaluator<'p> {
    /// The callee, arguments and expected type, as written.
    pub fn call_parts(&self, call: Call) -> (ExprId, &'p [ExprId], ExprId) {
        let facts = self.program.facts(call.source);
        match facts.expr(call.expr) {
            Expr::Call { callee, arguments, expected } => (callee, facts.list(arguments), expected),
            _ => (ExprId::UNKNOWN, &[], ExprId::UNKNOWN),
        }
    }

    pub fn arguments(&mut self, call: Call) -> Vec<Argument> {
        let source = call.source;
        let arguments = self.call_parts(call).1.iter().map(|&expr| {
            let (label, expr) = match self.program.facts(source).expr(expr) {
                Expr::Labelled { label, value } => (Some(label), value),
                _ => (None, expr),
            };
            Argument { source, expr, label, ty: self.value(source, expr) }
        });
        arguments.collect()
    }

    /// Each argument of `call` with the parameter of `function` that takes it, as they are written.
    pub fn parameters_by_argument(
        &self,
        call: Call,
        function: &Member,
    ) -> SmallVec<[(ExprId, ExprId); 6]> {
        let (facts, source) = (self.program.facts(function.symbol.source), call.source);
        let written = facts.parameters(function.symbol.decl);
        let parameters = SmallVec::<[_; 6]>::from_iter(
            written.iter().map(|&it| Parameter::of(facts, it, Type::Unknown)),
        );
        let arguments =
            SmallVec::<[_; 6]>::from_iter(self.call_parts(call).1.iter().map(|&expr| {
                let label = match self.program.facts(source).expr(expr) {
                    Expr::Labelled { label, .. } => Some(label),
                    _ => None,
                };
                Argument { source, expr, label, ty: Type::Unknown }
            }));
        let place = |taker: &Parameter| parameters.iter().position(|it| std::ptr::eq(it, taker));
        let pairs = arguments.iter().zip(pair_up(&parameters, function.is_bound, &arguments));
        pairs
            .filter_map(|(argument, taker)| Some((argument.expr, written[place(taker?)?])))
            .collect()
    }

    /// The callee's name and where it is written, if it is a name or a member.
    pub fn callee_name(&self, call: Call) -> Option<NameRef> {
        let mut callee = self.call_parts(call).0;
        loop {
            match self.program.facts(call.source).expr(callee) {
                Expr::Apply { base, .. } => callee = base,
                Expr::Name { scope, name, namespace }
                | Expr::Member { scope, name, namespace, .. } => {
                    return Some(NameRef { source: call.source, scope, name, namespace });
                }
                _ => return None,
            }
        }
    }

    pub fn resolve(&mut self, call: Call) -> Rc<Resolved> {
        let resolve = |this: &mut Self| Rc::new(this.resolve_under(call, Name::EMPTY));
        self.once(|this| &mut this.calls, (call.source, call.expr), resolve)
    }

    /// Like [`Self::resolve`], for one site. Among very many variants, its condition tells which.
    pub fn resolve_site(&mut self, source: SourceId, site: &Site) -> Rc<Resolved> {
        let call = Call { source, expr: site.expr };
        let resolved = self.resolve(call);
        match resolved.is_shortlisted && !site.condition.is_empty() {
            true => Rc::new(self.resolve_under(call, site.condition)),
            false => resolved,
        }
    }

    fn resolve_under(&mut self, call: Call, condition: Name) -> Resolved {
        self.for_purpose(Purpose::Call(call, condition), |this| this.resolve_afresh(call))
    }

    fn resolve_afresh(&mut self, call: Call) -> Resolved {
        let rules = self.program.rules(call.source);
        let written = self.call_parts(call).0;
        let mut callee = match self.program.facts(call.source).expr(written) {
            Expr::Name { .. } | Expr::Member { .. } => self.callee(call.source, written),
            _ => self.value_or_slot(call.source, written),
        };
        let mut is_guess = false;
        if !callee.is_known()
            && let Expr::Member { base, .. } = self.program.facts(call.source).expr(written)
            && !self.value(call.source, base).is_known()
            && let Some(guess) = self.callee_name(call).and_then(|it| rules.guess(self, it))
        {
            (callee, is_guess) = (guess, true);
        }
        let callees = callee.alternatives().iter().map(|written| {
            let written = match written {
                Type::Meta(ty) => self.expand_alias((**ty).clone()).meta(),
                _ => written.clone(),
            };
            let runs = match &written {
                Type::Functions(_) | Type::Slot(..) | Type::Closure(..) => None,
                _ => rules.callable(self, &written, call),
            };
            let runs = runs.map_or_else(|| written.clone(), Type::into_value);
            let selection = match &runs {
                Type::Functions(found) => rules.select(self, call, found),
                _ => Selection::default(),
            };
            let mut selection =
                if self.step.is_past_limit { Selection::default() } else { selection };
            Callee { written, runs: selection.instead.take().unwrap_or(runs), selection }
        });
        Resolved { callees: callees.collect(), is_guess, is_shortlisted: self.step.used_purpose }
    }

    /// The functions that `call` runs.
    pub fn selected(&mut self, call: Call) -> Vec<Member> {
        let resolved = self.resolve(call);
        resolved.callees.iter().flat_map(|it| it.selection.functions.clone()).collect()
    }

    pub(super) fn result(&mut self, call: Call) -> Type {
        let resolved = self.resolve(call);
        if resolved.is_guess {
            // Calls on its result would look surer than the guess that they rest on.
            return Type::Unknown;
        }
        Type::union(resolved.callees.iter().map(|callee| self.result_of(call, callee)))
    }

    fn result_of(&mut self, call: Call, callee: &Callee) -> Type {
        let function = self.likeliest(call, callee);
        match (&callee.written, function, &callee.runs) {
            (Type::Meta(ty), Some(constructor), _)
                if self.program.decl(constructor.symbol).is(Flags::CONSTRUCTOR) =>
            {
                self.constructed(call, ty, &constructor)
            }
            (_, Some(function), _) => {
                let result = self.declared_result(function.symbol);
                if !is_generic(&result) {
                    return result;
                }
                let bindings = self.infer(call, &function, usize::MAX);
                self.substitute(&result, &bindings)
            }
            (Type::Meta(ty), ..) => (**ty).clone(),
            (_, _, Type::External(name, _)) => {
                self.program.rules(call.source).external_result(self, *name, call)
            }
            (_, _, runs) => self
                .call_signature(runs)
                .map(|signature| signature.result.clone())
                .unwrap_or_default(),
        }
    }

    fn likeliest(&mut self, call: Call, callee: &Callee) -> Option<Member> {
        let mut functions: Vec<&Member> = callee.selection.functions.iter().collect();
        self.keep_compiled(call.source, Name::EMPTY, &mut functions, |member| member.symbol);
        functions.first().map(|&member| member.clone())
    }

    /// `ty`, with the type arguments that its constructor's arguments imply if none are written.
    fn constructed(&mut self, call: Call, ty: &Type, constructor: &Member) -> Type {
        match ty {
            Type::Named(symbol, arguments)
                if arguments.is_empty() && self.program.generics(*symbol).next().is_some() =>
            {
                let bindings = self.infer(call, constructor, usize::MAX);
                let inferred = |it| bindings.get(it).cloned().unwrap_or_default();
                Type::Named(*symbol, self.program.generics(*symbol).map(inferred).collect())
            }
            _ => ty.clone(),
        }
    }

    /// Infers `function`'s type parameters. Closures come last, since their own types depend on the
    /// rest, and only those before the argument `closures_before` count.
    fn infer(&mut self, call: Call, function: &Member, closures_before: usize) -> Bindings {
        let mut bindings = function.bindings.clone();
        for generic in self.program.generics(function.symbol) {
            if bindings.get(generic).is_none() {
                bindings.set(generic, Type::Unknown);
            }
        }
        let parameters = self.parameters(function.symbol);
        if let Some(receiver) = parameters.first().filter(|it| it.passing == Passing::Receiver)
            && function.is_bound
        {
            self.unify(&receiver.ty, &function.bindings.this, &mut bindings);
        }
        let arguments = self.arguments(call);
        let pairs = pair_up(&parameters, function.is_bound, &arguments);
        let is_closure = |argument: &Argument| matches!(argument.ty, Type::Closure(..));
        for (argument, parameter) in arguments.iter().zip(&pairs).filter(|(it, _)| !is_closure(it))
        {
            if let Some(parameter) = parameter {
                let mut ty = argument.ty.clone();
                if argument.label == Some(Label::Spread) {
                    ty = self.element(&ty);
                }
                self.unify(&parameter.ty, &ty, &mut bindings);
                if let Type::Parameter(generic) = parameter.ty
                    && !function.bindings.get(generic).is_some_and(Type::is_known)
                    && let Some(earlier) = bindings.get(generic).filter(|it| **it != ty).cloned()
                    && let Some(joined) =
                        self.program.rules(call.source).join(self, call.source, [earlier, ty])
                {
                    bindings.set(generic, joined);
                }
            }
        }
        let expected = self.written_type(call.source, self.call_parts(call).2);
        if expected.is_known() {
            let result = self.declared_result(function.symbol);
            self.unify(&result, &expected, &mut bindings);
        }
        for (argument, parameter) in arguments.iter().zip(&pairs).take(closures_before) {
            let has_open = bindings.parameters.iter().any(|(_, ty)| !ty.is_known());
            if let Some(parameter) = parameter.filter(|_| has_open && is_closure(argument)) {
                self.unify(&parameter.ty, &argument.ty, &mut bindings);
            }
        }
        self.erase_open(call.source, &mut bindings);
        bindings
    }

    /// Takes each type parameter that is still open as its bound, where the language does so.
    fn erase_open(&mut self, source: SourceId, bindings: &mut Bindings) {
        if !self.program.rules(source).options().erases_to_bounds {
            return;
        }
        for index in 0..bindings.parameters.len() {
            if let (generic, Type::Unknown) = bindings.parameters[index]
                && let Some(bound) = self.bases(generic).first()
            {
                bindings.parameters[index].1 = self.substitute(bound, bindings);
            }
        }
    }

    /// The type that `call` asks of its argument number `index`.
    pub(super) fn asked_of_argument(&mut self, call: Call, index: usize) -> Type {
        let resolved = self.resolve(call);
        let Some(callee) = resolved.callees.first() else { return Type::Unknown };
        let Some(function) = self.likeliest(call, callee) else {
            return match &callee.runs {
                // A conversion.
                Type::Meta(ty) => (**ty).clone(),
                runs => {
                    let signature = self.call_signature(runs);
                    signature.and_then(|it| it.parameters.get(index).cloned()).unwrap_or_default()
                }
            };
        };
        let (parameters, arguments) = (self.parameters(function.symbol), self.arguments(call));
        let Some(parameter) = pair_up(&parameters, function.is_bound, &arguments)[index] else {
            return Type::Unknown;
        };
        let asked = match &parameter.ty {
            Type::Parameter(_) => self.call_signature(&parameter.ty).map(Type::Function),
            _ => None,
        };
        let bindings = self.infer(call, &function, index);
        self.substitute(asked.as_ref().unwrap_or(&parameter.ty), &bindings)
    }

    pub(super) fn closure_parameter(
        &mut self,
        source: SourceId,
        closure: ExprId,
        index: u32,
    ) -> Type {
        let Expr::Closure { expected, .. } = self.program.facts(source).expr(closure) else {
            return Type::Unknown;
        };
        let expected = self.written_type(source, expected);
        let Some(signature) = self.call_signature(&expected) else { return Type::Unknown };
        let (receiver, others) = match &signature.parameters[..] {
            [Type::Labelled(Label::Receiver, receiver), others @ ..] => (Some(&**receiver), others),
            all => (None, all),
        };
        let found = if index == RECEIVER_INDEX { receiver } else { others.get(index as usize) };
        let ty = found.cloned().unwrap_or_default();
        self.program.rules(source).closure_parameter(self, source, closure, ty)
    }
}

/// The parameter that takes each argument, if one does.
pub(super) fn pair_up<'a>(
    parameters: &'a [Parameter],
    is_bound: bool,
    arguments: &[Argument],
) -> Vec<Option<&'a Parameter>> {
    let parameters = without_receiver(parameters, is_bound);
    let mut position = 0;
    let pair = |argument: &Argument| match argument.label {
        Some(Label::Trailing) => parameters.last(),
        Some(Label::Name(name)) => {
            let named = parameters.iter().position(|parameter| parameter.name == name);
            position += usize::from(named == Some(position));
            let rest = || parameters.iter().rfind(|it| it.passing == Passing::Variadic);
            named.map(|index| &parameters[index]).or_else(rest)
        }
        _ => {
            let parameter = parameters.get(position)?;
            position += usize::from(parameter.passing != Passing::Variadic);
            Some(parameter)
        }
    };
    arguments.iter().map(pair).collect()
}

/// The parameters that are left for the arguments.
pub(super) fn without_receiver(parameters: &[Parameter], is_bound: bool) -> &[Parameter] {
    match parameters {
        [first, rest @ ..] if is_bound && first.passing == Passing::Receiver => rest,
        all => all,
    }
}

/// Whether it may mention a type parameter.
fn is_generic(ty: &Type) -> bool {
    match ty {
        Type::Unknown | Type::Module(_) | Type::Functions(_) | Type::Closure(..) => false,
        Type::Named(_, parts) | Type::External(_, parts) => !parts.is_empty(),
        Type::Pointer(inner) | Type::Array(inner) | Type::Labelled(_, inner) => is_generic(inner),
        _ => true,
    }
}
