//! Follows a value back to where it is made: through locals, fields, results and arguments.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::Reader;
use super::matching::Match;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Label, Name, Position};
use crate::lang::{Place, Role, conventions_of};
use crate::link::flows::bodies::{self, WHOLE, Wanted};
use crate::semantics::{Call, Member, Read, SourceId, Symbol, Type};

/// Expressions to look at for one site. A URL from a helper, through a thin client with a configured
/// base, takes about two hundred.
pub(super) const MAX_STEPS: u32 = 3000;
/// Helpers that call helpers, around one value.
const MAX_FRAMES: usize = 6;

/// An expression, and what its parameters stand for.
#[derive(Clone)]
pub(super) struct Value {
    pub source: SourceId,
    pub expr: ExprId,
    /// Where it is used. Equal parameters of two functions are one expression, so this tells whose it is.
    pub owner: DeclId,
    pub position: Position,
    pub frame: Option<Rc<Frame>>,
}

/// A function whose body is read on behalf of one call.
pub(super) struct Frame {
    pub function: Member,
    pub call: Value,
    /// The call is the site that is being linked, and the function may be a wrapper.
    pub is_outermost: bool,
}

pub(super) type Values = SmallVec<[Value; 1]>;

/// Whether to go on into the functions of the tree that a value is the result of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Calls {
    Enter,
    Stop,
}

/// What a selector finds.
#[derive(Clone)]
pub(super) enum Found {
    Value(Value),
    Declared(Symbol),
    Type(Type),
    Text(String),
    /// It may be there, in an object that cannot be read.
    Unknown,
}

impl Value {
    pub fn to(&self, expr: ExprId) -> Value {
        Value { expr, ..self.clone() }
    }

    pub fn call(&self) -> Call {
        Call { source: self.source, expr: self.expr }
    }

    pub fn depth(&self) -> usize {
        std::iter::successors(self.frame.as_ref(), |it| it.call.frame.as_ref()).count()
    }
}

impl<'p> Reader<'_, 'p> {
    pub fn facts(&self, value: &Value) -> &'p FileFacts {
        self.program.facts(value.source)
    }

    pub fn expr(&self, value: &Value) -> Expr {
        self.facts(value).expr(value.expr)
    }

    pub fn type_of(&mut self, value: &Value) -> Type {
        self.evaluator.value(value.source, value.expr)
    }

    pub fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    /// An expression that is part of the declaration `symbol`.
    pub fn in_declaration(&self, symbol: Symbol, expr: ExprId) -> Value {
        let decl = self.program.decl(symbol);
        Value {
            source: symbol.source,
            expr,
            owner: decl.parent,
            position: (decl.line, u16::MAX),
            frame: None,
        }
    }

    /// The expressions that make `value`. An argument that was left out has none.
    pub fn origins(&mut self, value: &Value, calls: Calls) -> Values {
        let (mut open, mut origins): (Values, Values) = (smallvec![value.clone()], Values::new());
        while let Some(value) = open.pop() {
            match self.step().then(|| self.sources_of(&value, calls)) {
                Some(Some(sources)) => open.extend(sources.into_iter().rev()),
                Some(None) => origins.push(value),
                None => return smallvec![value.to(ExprId::UNKNOWN)],
            }
        }
        origins
    }

    /// Where `value` is taken from, unless it is made here.
    fn sources_of(&mut self, value: &Value, calls: Calls) -> Option<Values> {
        let (facts, rules) = (self.facts(value), self.program.rules(value.source));
        let all = |parts: &[ExprId]| Some(parts.iter().map(|&it| value.to(it)).collect());
        match facts.expr(value.expr) {
            Expr::Cast { .. } if self.object_type(value).is_some() => None,
            Expr::Local { value: inner, .. }
            | Expr::Labelled { value: inner, .. }
            | Expr::Cast { value: inner, .. }
            | Expr::Pointer(inner) => all(&[inner]),
            Expr::Either(parts) | Expr::Union(parts) => all(facts.list(parts)),
            Expr::Part { base, index } => {
                let wholes = self.origins(&value.to(base), Calls::Stop);
                let parts = wholes.into_iter().map(|whole| match self.expr(&whole) {
                    Expr::Tuple(parts) => {
                        self.facts(&whole).list(parts).get(index as usize).map(|&it| whole.to(it))
                    }
                    // Go returns an error after the value.
                    Expr::Call { .. } if index == 0 => Some(whole),
                    _ => None,
                });
                parts.collect()
            }
            Expr::Operation { code, .. } if rules.concatenates(code) => None,
            // `require` gives what a module exports as a whole.
            Expr::Operation { .. }
                if matches!(self.type_of(value), Type::Functions(_))
                    && self.variable(value).is_none() =>
            {
                None
            }
            Expr::Operation { code, operands } => {
                let (operands, initial) = (facts.list(operands), self.initial_value(value));
                match rules.carried(code, operands) {
                    _ if initial.is_some() => initial,
                    // A construction, which ends in its call.
                    [] => all(&[*operands.last()?]),
                    carried => all(carried),
                }
            }
            Expr::Member { base, name, .. } => {
                let passed =
                    value.frame.is_some().then(|| self.field_of_argument(&value.to(base), name));
                passed.flatten().or_else(|| self.initial_value(value))
            }
            Expr::Name { .. } | Expr::Declared(_) => self.initial_value(value),
            Expr::Parameter { .. } => self.argument_for(value),
            Expr::Call { callee, .. }
                if conventions_of(self.program, value.source).has(
                    Place::Method,
                    Role::PassesOn,
                    facts.last_name(callee).as_str(),
                ) =>
            {
                all(&[facts.receiver(callee)?])
            }
            Expr::Call { .. } if calls == Calls::Enter => self.results(value),
            _ => None,
        }
    }

    /// The field or global that `value` names.
    pub fn variable(&mut self, value: &Value) -> Option<Symbol> {
        let found = self.evaluator.looked_up(value.source, value.expr);
        let slot = if let Type::Slot(slot, _) = found { Some(slot) } else { None };
        found.variable().or(slot).filter(|&it| !self.program.is_external(it))
    }

    fn initial_value(&mut self, value: &Value) -> Option<Values> {
        let variable = self.variable(value)?;
        Some(smallvec![self.value_of(variable, value)?])
    }

    /// The initial value of `variable`, which was reached `from` some value.
    pub fn value_of(&self, variable: Symbol, from: &Value) -> Option<Value> {
        let facts = self.program.facts(variable.source);
        let value = self.in_declaration(variable, facts.initial_value(variable.decl)?);
        // A member of an object literal sees the parameters of the function around it.
        let frame = from.frame.clone().filter(|frame| {
            self.program.outwards(variable).any(|scope| scope == frame.function.symbol)
        });
        Some(Value { frame, ..value })
    }

    fn argument_for(&mut self, parameter: &Value) -> Option<Values> {
        let frame = parameter.frame.as_ref()?;
        let position = self
            .facts(parameter)
            .parameters(frame.function.symbol.decl)
            .iter()
            .position(|&it| it == parameter.expr)?;
        if position == 0
            && frame.function.is_bound
            && !self.facts(parameter).is_parameter(parameter.expr)
        {
            return Some(smallvec![self.receiver(&frame.call)?]);
        }
        self.has_used_argument |= frame.is_outermost;
        let pairs = self.evaluator.parameters_by_argument(frame.call.call(), &frame.function);
        Some(
            pairs
                .iter()
                .filter(|it| it.1 == parameter.expr)
                .map(|it| frame.call.to(it.0))
                .collect(),
        )
    }

    /// `options.url`, where the caller has written an object for `options`.
    fn field_of_argument(&mut self, base: &Value, name: Name) -> Option<Values> {
        let origins = self.origins(base, Calls::Stop);
        origins.iter().all(|it| self.object_type(it).is_some()).then_some(())?;
        let fields = origins.iter().flat_map(|it| self.field(it, name));
        fields.map(|it| if let Found::Value(value) = it { Some(value) } else { None }).collect()
    }

    /// What `call` returns, if it runs a function of the tree that no rule describes.
    fn results(&mut self, call: &Value) -> Option<Values> {
        let [function] = &self.callees(call)[..] else { return None };
        let symbol = function.symbol;
        if self.program.decl(symbol).is(Flags::CONSTRUCTOR)
            || self.matches(call).iter().any(Match::replaces_body)
        {
            return None;
        }
        let frame = self.frame(call, function, false)?;
        let returns =
            bodies::sites_in(self.evaluator, symbol, Wanted::Returns, WHOLE).map(|site| {
                let (expr, owner, position) = (site.expr, site.owner, site.position());
                Value { source: symbol.source, expr, owner, position, frame: Some(frame.clone()) }
            });
        Some(Values::from_iter(returns)).filter(|it| !it.is_empty())
    }

    pub fn frame(&self, call: &Value, function: &Member, is_outermost: bool) -> Option<Rc<Frame>> {
        let frame =
            || Rc::new(Frame { function: function.clone(), call: call.clone(), is_outermost });
        (call.depth() < MAX_FRAMES).then(frame)
    }

    /// The functions of the tree that `call` runs. A guess does not count.
    pub fn callees(&mut self, call: &Value) -> Vec<Member> {
        let is_guess = self.evaluator.resolve(call.call()).is_guess;
        let mut functions =
            if is_guess { Vec::new() } else { self.evaluator.selected(call.call()) };
        functions.retain(|it| !self.program.is_external(it.symbol));
        for function in &mut functions {
            function.symbol = self.evaluator.definitions(function.symbol, call.source)[0];
        }
        functions
    }

    pub fn callee(&self, call: &Value) -> Value {
        call.to(self.evaluator.call_parts(call.call()).0)
    }

    pub fn receiver(&self, call: &Value) -> Option<Value> {
        self.facts(call).receiver(self.callee(call).expr).map(|it| call.to(it))
    }

    /// Those with no keyword.
    pub fn arguments(&self, call: &Value) -> Vec<Value> {
        let all = self.evaluator.call_parts(call.call()).1.iter().map(|&it| call.to(it));
        all.filter(|it| !matches!(self.expr(it), Expr::Labelled { label: Label::Name(_), .. }))
            .collect()
    }

    pub fn keyword_argument(&self, call: &Value, name: Name) -> Option<Value> {
        let mut all = self.evaluator.call_parts(call.call()).1.iter().map(|&it| call.to(it));
        all.find(|it| matches!(self.expr(it), Expr::Labelled { label, .. } if label == Label::Name(name)))
    }

    /// The type that declares the members of `value`, if that is an object literal.
    pub fn object_type(&self, value: &Value) -> Option<Symbol> {
        let facts = self.facts(value);
        let (Expr::Instance(ty) | Expr::Cast { ty, .. }) = facts.expr(value.expr) else {
            return None;
        };
        let Expr::Declared(ty) = facts.expr(ty) else { return None };
        let is_dynamic = self.program.rules(value.source).options().is_dynamic;
        (is_dynamic && facts.decl(ty).kind == DeclKind::Type).then(|| value.source.symbol(ty))
    }

    /// A field of an object literal, or what a call or the chain that it ends is given under `name`.
    pub fn field(&mut self, value: &Value, name: Name) -> Vec<Found> {
        let mut found = Vec::new();
        for origin in self.origins(value, Calls::Enter) {
            match (self.object_type(&origin), self.expr(&origin)) {
                (Some(object), _) => found.extend(self.own_field(object, &origin, name)),
                (_, Expr::Call { .. }) => {
                    found.extend(self.in_chain(&origin, name).map(Found::Value))
                }
                (_, Expr::Instance(_) | Expr::Closure { .. }) => {}
                _ => found.push(Found::Unknown),
            }
        }
        found
    }

    fn own_field(&mut self, object: Symbol, literal: &Value, name: Name) -> Vec<Found> {
        let (program, facts) = (self.program, self.facts(literal));
        self.depend_on_facts(object.source);
        if let Some(member) = program.children_named(object, name).last() {
            return vec![match program.decl(member).kind {
                DeclKind::Variable => {
                    self.value_of(member, literal).map_or(Found::Unknown, Found::Value)
                }
                _ => Found::Declared(member),
            }];
        }
        let spread =
            facts.list(program.decl(object).bases).iter().filter_map(|&it| match facts.expr(it) {
                Expr::TypeOf(value) => Some(literal.to(value)),
                _ => None,
            });
        spread.flat_map(|it| self.field(&it, name)).collect()
    }

    fn in_chain(&mut self, call: &Value, name: Name) -> Option<Value> {
        if self.facts(call).last_name(self.callee(call).expr) == name {
            return self.arguments(call).into_iter().next();
        }
        self.keyword_argument(call, name).or_else(|| {
            let earlier = self.earlier_in_chain(call)?;
            self.in_chain(&earlier, name)
        })
    }

    /// The call whose result `call` is made on.
    pub fn earlier_in_chain(&mut self, call: &Value) -> Option<Value> {
        let origins = self.origins(&self.receiver(call)?, Calls::Enter);
        origins.into_iter().find(|it| matches!(self.expr(it), Expr::Call { .. }))
    }

    /// The origins of `value`, with the items of each list in its place.
    pub fn items(&mut self, value: &Value, calls: Calls) -> Vec<Value> {
        let mut items = Vec::new();
        for origin in self.origins(value, calls) {
            let facts = self.facts(&origin);
            let list = match facts.expr(origin.expr) {
                Expr::Tuple(list) => Some(list),
                Expr::Instance(ty) if let Expr::Texts { items, .. } = facts.expr(ty) => Some(items),
                _ => None,
            };
            match list {
                Some(list) => facts
                    .list(list)
                    .iter()
                    .for_each(|&it| items.extend(self.items(&origin.to(it), calls))),
                None => items.push(origin),
            }
        }
        items
    }

    /// For what is read of another file beyond its declarations and what its functions return.
    pub fn depend_on_facts(&self, source: SourceId) {
        self.program.depend_on(Read::Facts(source));
    }
}
