//! What becomes of a function that is passed as an argument.

use super::bodies::{self, WHOLE, Wanted};
use super::slots::{Holding, held_by};
use super::tracer::{Context, Frame, Tracer};
use crate::facts::{DeclKind, Expr, ExprId, Flags};
use crate::lang::{Place, Role};
use crate::semantics::{Call, Member, Symbol, Type};

#[derive(Default)]
pub(super) struct Uses {
    /// Those that it is stored in.
    pub slots: Vec<Symbol>,
    /// It is called, or goes to outside code that may call it.
    pub is_called: bool,
    /// The parameters that it has been followed to.
    followed: Vec<(Symbol, ExprId)>,
}

impl Uses {
    fn add_slots(&mut self, slots: impl IntoIterator<Item = Symbol>) {
        self.slots.extend(slots);
        self.slots.sort_unstable();
        self.slots.dedup();
    }
}

impl Tracer<'_, '_> {
    pub fn uses(&mut self, call: Call, argument: ExprId) -> Uses {
        let mut uses = Uses::default();
        self.follow_argument(call, argument, None, &mut uses);
        uses
    }

    /// What `call` does with a parameter of the function that it is written in.
    pub fn uses_in(&mut self, call: Call, parameter: ExprId) -> Uses {
        let mut uses = Uses::default();
        self.follow_call(call, parameter, None, &mut uses);
        uses
    }

    fn follow_call(
        &mut self,
        call: Call,
        parameter: ExprId,
        context: Context<'_>,
        uses: &mut Uses,
    ) {
        let (callee, arguments, _) = self.evaluator.call_parts(call);
        let facts = self.evaluator.program.facts(call.source);
        let receiver = facts.receiver(callee).filter(|&it| facts.may_come_from(it, parameter));
        let called = receiver.and_then(|_| self.invoked(call)).unwrap_or(callee);
        uses.is_called |= self.comes_from(call.source, called, parameter);
        for &argument in arguments {
            if self.comes_from(call.source, argument, parameter) {
                self.follow_argument(call, argument, context, uses);
            }
        }
    }

    fn follow_argument(
        &mut self,
        call: Call,
        argument: ExprId,
        context: Context<'_>,
        uses: &mut Uses,
    ) {
        let functions = self.runs(call, context);
        if functions.is_empty() {
            return self.follow_outside(call, context, uses);
        }
        for function in functions {
            let pairs = self.evaluator.parameters_by_argument(call, &function);
            if let Some(&(_, parameter)) = pairs.iter().find(|it| it.0 == argument) {
                self.follow_parameter(
                    parameter,
                    &Frame { function, call, argument: Some(argument), outer: context },
                    uses,
                );
            }
        }
    }

    /// For a call that runs no function of the tree.
    fn follow_outside(&mut self, call: Call, context: Context<'_>, uses: &mut Uses) {
        let callee = self.evaluator.call_parts(call).0;
        let program = self.evaluator.program;
        let receiver = program.facts(call.source).receiver(callee);
        let is_constructor = |it: &Member| program.decl(it.symbol).is(Flags::CONSTRUCTOR);
        match (self.evaluator.value(call.source, callee), receiver) {
            (Type::Meta(converted), _) if converted.symbol().is_some() => {
                let is_slot = |&it: &Symbol| held_by(self.evaluator, it) == Holding::Functions;
                uses.add_slots(converted.symbol().filter(is_slot));
            }
            (_, Some(collection)) if self.has_role(call, Place::Method, Role::Stores) => {
                uses.add_slots(self.slots(call.source, collection, context));
            }
            // `super(entries)` in a class that extends a collection.
            (_, Some(object))
                if self.evaluator.selected(call).iter().any(is_constructor)
                    && let slots @ [_, ..] = &self.slots(call.source, object, context)[..] =>
            {
                uses.add_slots(slots.iter().copied());
            }
            _ if self.has_role(call, Place::Call, Role::Inspects) => {}
            _ if self.has_role(call, Place::Call, Role::Collects) => {}
            _ => uses.is_called = true,
        }
    }

    fn follow_parameter(&mut self, parameter: ExprId, frame: &Frame<'_>, uses: &mut Uses) {
        let Member { symbol: function, .. } = frame.function;
        if uses.followed.contains(&(function, parameter)) || !self.step() {
            return;
        }
        uses.followed.push((function, parameter));
        let (program, source) = (self.evaluator.program, function.source);
        let (facts, decl) = (program.facts(source), program.decl(function));
        if decl.is(Flags::ABSTRACT) {
            uses.is_called = true;
        } else if decl.is(Flags::UNWRITTEN) && decl.is(Flags::CONSTRUCTOR) {
            // A constructor that nobody wrote puts each argument in the field of its name.
            let fields =
                program.children_named(program.parent(function), facts.last_name(parameter));
            uses.add_slots(fields.filter(|&it| {
                program.decl(it).kind == DeclKind::Variable
                    && held_by(self.evaluator, it) != Holding::Nothing
            }));
        }
        for site in bodies::sites_in(self.evaluator, function, Wanted::Using(parameter), WHOLE) {
            match facts.expr(site.expr) {
                _ if !self.step() => break,
                Expr::Store { target, value } if self.comes_from(source, value, parameter) => {
                    uses.add_slots(self.slots(source, target, Some(frame)));
                }
                Expr::Call { .. } => {
                    self.follow_call(Call { source, expr: site.expr }, parameter, Some(frame), uses)
                }
                _ => {}
            }
        }
    }
}
