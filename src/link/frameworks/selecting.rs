//! Fills a rule's templates from the call or declaration that it has matched.

use super::Reader;
use super::matching::Match;
use super::values::{Calls, Found, Value};
use crate::facts::{DeclKind, Expr, Flags, Name, Passing};
use crate::lang::frameworks::{Key, Piece, Selector, Step, Template};
use crate::semantics::{Symbol, Type};

impl Reader<'_, '_> {
    /// All that the templates under `key` find.
    pub fn select(&mut self, matched: &Match<'_>, key: Key) -> Vec<Found> {
        matched.rule.templates(key).flat_map(|it| self.fill(matched, it)).collect()
    }

    /// A lone placeholder gives what it finds, and any other template gives text.
    pub fn fill(&mut self, matched: &Match<'_>, template: &Template) -> Vec<Found> {
        if let [only] = &template.0[..] {
            return self.piece(matched, only);
        }
        let mut pieces = Vec::new();
        for piece in &template.0 {
            let found = self.piece(matched, piece);
            pieces.push(found.iter().flat_map(|it| self.texts(it)).collect());
        }
        super::texts::product(&pieces).into_iter().map(Found::Text).collect()
    }

    fn piece(&mut self, matched: &Match<'_>, piece: &Piece) -> Vec<Found> {
        let selectors = match piece {
            Piece::Literal(text) => return vec![Found::Text(text.clone())],
            Piece::Placeholder(selectors) => selectors,
        };
        let mut results = selectors.iter().map(|selector| match selector {
            Selector::Literal(text) => vec![Found::Text(text.clone())],
            Selector::Steps(steps) => {
                let mut found = self.first_step(matched, steps[0]).unwrap_or_default();
                for &step in &steps[1..] {
                    found = found.iter().flat_map(|it| self.next_step(it, step)).collect();
                }
                // A wrapper's own caller may have left the argument out.
                found.retain(|it| !matches!(it, Found::Value(value) if value.frame.is_some() && self.origins(value, Calls::Stop).is_empty()));
                found
            }
        });
        results.find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn first_step(&mut self, matched: &Match<'_>, step: Step) -> Option<Vec<Found>> {
        let (program, call) = (self.program, matched.call.as_ref());
        let subject = matched.declaration.or(call.map(|it| it.source.symbol(it.owner)))?;
        let one = match step {
            Step::Field(name) => {
                let call = call?;
                if let Some(argument) = self.keyword_argument(call, name) {
                    return Some(vec![Found::Value(argument)]);
                }
                let mut objects = self.arguments(call);
                objects.retain(|it| {
                    self.origins(it, Calls::Stop).iter().any(|it| self.object_type(it).is_some())
                });
                return Some(objects.iter().flat_map(|it| self.field(it, name)).collect());
            }
            Step::Position(_) | Step::All | Step::Last => {
                return Some(self.positional(call?, step));
            }
            Step::Parameters => return Some(self.parameter_types(subject)),
            Step::Parameter => self.parameter_types(subject).into_iter().next()?,
            Step::Receiver => Found::Value(self.receiver(call?)?),
            Step::Call => {
                Found::Text(self.facts(call?).last_name(self.callee(call?).expr).to_string())
            }
            Step::Name => Found::Text(matched.name.to_string()),
            Step::Function => Found::Declared(subject),
            Step::Qualified => Found::Text(program.qualified(subject)),
            Step::Class => Found::Declared(self.class_around(subject)?),
            Step::File => {
                Found::Text(program.relative(&program.source(subject.source).path).into())
            }
            Step::Value => {
                let initial = program.facts(subject.source).initial_value(subject.decl)?;
                Found::Value(self.in_declaration(subject, initial))
            }
            Step::Type if call.is_some() && matched.declaration.is_none() => {
                Found::Type(self.type_of(call?))
            }
            Step::Type => Found::Type(self.evaluator.declared_type(subject)),
            Step::Result => Found::Type(self.evaluator.declared_result(subject)),
            Step::TypeArgument => {
                let callee = self.callee(call?);
                let Expr::Apply { arguments, .. } = self.expr(&callee) else { return None };
                let types = self.evaluator.written_types(callee.source, arguments);
                Found::Declared(self.class_of(types.last()?)?)
            }
        };
        Some(vec![one])
    }

    fn next_step(&mut self, from: &Found, step: Step) -> Vec<Found> {
        if let (&Found::Declared(symbol), Step::Field(name)) = (from, step) {
            return self.annotation_arguments(symbol, name);
        }
        let Found::Value(value) = from else { return Vec::new() };
        match step {
            Step::Field(name) => self.field(value, name),
            Step::Type => vec![Found::Type(self.type_of(value))],
            // Of the call that starts its chain.
            _ => {
                let origins = self.origins(value, Calls::Enter);
                let last =
                    origins.into_iter().find(|it| matches!(self.expr(it), Expr::Call { .. }));
                let first = std::iter::successors(last, |it| self.earlier_in_chain(it)).last();
                first.map(|call| self.positional(&call, step)).unwrap_or_default()
            }
        }
    }

    /// The first argument of each annotation of `symbol` that is called `name`. A class with none has
    /// those of its nearest ancestor that has some.
    fn annotation_arguments(&mut self, symbol: Symbol, name: Name) -> Vec<Found> {
        let ancestors = match self.program.decl(symbol).kind {
            DeclKind::Type => self.evaluator.ancestors(&Type::This(symbol)),
            _ => Default::default(),
        };
        let owners =
            std::iter::once(symbol).chain(ancestors.iter().skip(1).filter_map(Type::symbol));
        let mut found = owners.map(|owner| {
            let mut all = self.annotations(owner);
            all.retain(|it| self.facts(it).last_name(self.callee(it).expr) == name);
            Vec::from_iter(all.iter().flat_map(|it| self.positional(it, Step::Position(0))))
        });
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn positional(&self, call: &Value, step: Step) -> Vec<Found> {
        let all = self.arguments(call);
        let chosen = match step {
            Step::Position(position) => all.get(position..=position),
            Step::Last if all.len() > 1 => all.get(all.len() - 1..),
            Step::All => Some(&all[..]),
            _ => None,
        };
        chosen.into_iter().flatten().cloned().map(Found::Value).collect()
    }

    fn parameter_types(&mut self, symbol: Symbol) -> Vec<Found> {
        let program = self.program;
        match program.decl(symbol).kind {
            DeclKind::Variable => vec![Found::Type(self.evaluator.declared_type(symbol))],
            DeclKind::Type => self
                .constructors(symbol)
                .into_iter()
                .flat_map(|it| self.parameter_types(it))
                .collect(),
            _ => {
                let all = self.evaluator.parameters(symbol);
                let passed = all.iter().filter(|it| it.passing != Passing::Receiver);
                passed.map(|it| Found::Type(it.ty.clone())).collect()
            }
        }
    }

    pub fn constructors(&self, class: Symbol) -> Vec<Symbol> {
        let program = self.program;
        program.children(class).filter(|&it| program.decl(it).is(Flags::CONSTRUCTOR)).collect()
    }

    /// The type that `found` is or has. `Class<T>`, `Provider<T>` and the like stand for their `T`.
    pub fn message_type(&mut self, found: &Found) -> Option<Type> {
        let mut ty = match found {
            Found::Type(ty) => ty.clone(),
            Found::Value(value) => self.type_of(value),
            &Found::Declared(class) if self.program.decl(class).kind == DeclKind::Type => {
                Type::This(class)
            }
            _ => return None,
        };
        loop {
            ty = match ty.bare() {
                Type::Meta(inner) | Type::Pointer(inner) | Type::Array(inner) => (**inner).clone(),
                Type::External(_, arguments) if arguments.len() == 1 => arguments[0].clone(),
                Type::Named(it, arguments)
                    if arguments.len() == 1 && self.program.is_external(*it) =>
                {
                    arguments[0].clone()
                }
                Type::External(..) | Type::Named(..) | Type::This(_) => return Some(ty),
                _ => return None,
            };
        }
    }
}
