//! The state of evaluation on one thread, and what keeps it from running without end.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::condition::Conditions;
use super::memo::Memos;
use super::{Program, Purpose, Resolved, SourceId, Type};
use crate::facts::ExprId;

/// One expression or answer takes this many nested steps, such as from a type to its ancestors,
/// before it gives up. Real code stays under fifty. The count starts afresh with each, so it does
/// not depend on who asks.
const MAX_DEPTH: u32 = 100;

/// Answers questions about one [`Program`].
pub struct Evaluator<'p> {
    pub program: &'p Program<'p>,
    /// The source that is being linked.
    pub(super) home: SourceId,
    pub(super) sees_dependencies: bool,
    pub(super) memos: Memos,
    pub(super) conditions: Conditions,
    pub(super) values: Evaluated<Type>,
    pub(super) calls: Evaluated<Rc<Resolved>>,
    callees: FxHashMap<Place, Type>,
    context: Context,
    contexts_opened: u32,
    pub(super) step: Step,
}

/// The state of the one expression or answer in hand. Those that it asks for start afresh.
#[derive(Default)]
pub(super) struct Step {
    depth: u32,
    pub purpose: Option<Purpose>,
    /// Whether a lookup's result has depended on the purpose.
    pub used_purpose: bool,
    /// Whether a lookup has found too many functions to weigh.
    pub is_past_limit: bool,
}

/// Each remembered answer evaluates expressions for itself. So a site, which is outside them all,
/// sees only finished answers, even where its expression is part of a cycle between declarations.
#[derive(Default)]
struct Context {
    number: u32,
    /// How many expressions are under way.
    open: u32,
    /// How often an expression has met itself, or the result of one that did.
    cycles_met: u32,
    /// The results that rest on a cycle. They last only until the outermost expression is done, so
    /// that the next one does not depend on this one.
    provisional: Vec<Place>,
}

/// An expression in one context.
type Place = (u32, SourceId, ExprId);

pub(super) type Evaluated<T> = FxHashMap<Place, State<T>>;

pub(super) enum State<T> {
    InProgress,
    Provisional(T),
    Final(T),
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program<'p>, home: SourceId) -> Evaluator<'p> {
        let (memos, conditions, values, calls, callees, context, contexts_opened, step) =
            Default::default();
        Evaluator {
            program,
            home,
            sees_dependencies: program.has_installation(),
            memos,
            conditions,
            values,
            calls,
            callees,
            context,
            contexts_opened,
            step,
        }
    }

    /// One that answers as if no dependency were installed.
    pub fn of_tree_alone(program: &'p Program<'p>, home: SourceId) -> Evaluator<'p> {
        Evaluator { sees_dependencies: false, ..Evaluator::new(program, home) }
    }

    /// Runs `step`, unless evaluation is too deep already.
    pub fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.step.depth == MAX_DEPTH || self.memos.is_abandoned() {
            return T::default();
        }
        self.step.depth += 1;
        let result = step(self);
        self.step.depth -= 1;
        result
    }

    pub(super) fn in_fresh_context<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.contexts_opened += 1;
        let fresh = Context { number: self.contexts_opened, ..Context::default() };
        let outer = std::mem::replace(&mut self.context, fresh);
        let result = self.in_fresh_step(step);
        self.context = outer;
        result
    }

    /// Evaluates an expression once. One that depends on itself finds its own result unknown.
    pub(super) fn once<T: Clone + Default>(
        &mut self,
        table: fn(&mut Self) -> &mut Evaluated<T>,
        (source, expr): (SourceId, ExprId),
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let place = (self.context.number, source, expr);
        if self.memos.is_abandoned() {
            return T::default();
        }
        let provisional = match table(self).get(&place) {
            Some(State::Final(result)) => return result.clone(),
            Some(State::Provisional(result)) => Some(result.clone()),
            Some(State::InProgress) => Some(T::default()),
            None => None,
        };
        if let Some(result) = provisional {
            self.context.cycles_met += 1;
            return result;
        }
        table(self).insert(place, State::InProgress);
        let cycles_before = self.context.cycles_met;
        self.context.open += 1;
        let result = self.in_fresh_step(evaluate);
        self.context.open -= 1;
        if self.context.cycles_met == cycles_before {
            table(self).insert(place, State::Final(result.clone()));
        } else {
            table(self).insert(place, State::Provisional(result.clone()));
            self.context.provisional.push(place);
        }
        if self.context.open == 0 {
            self.forget_provisional();
        }
        result
    }

    /// Runs `work`, whose lookups may leave out what does not suit `purpose`.
    pub fn for_purpose<T>(&mut self, purpose: Purpose, work: impl FnOnce(&mut Self) -> T) -> T {
        let step = Step { purpose: Some(purpose), depth: self.step.depth, ..Step::default() };
        let outer = std::mem::replace(&mut self.step, step);
        let result = work(self);
        self.step = outer;
        result
    }

    /// Evaluates the callee of the call in hand. Calls that write it alike share the result, unless
    /// that depended on their arguments.
    pub(super) fn callee(&mut self, source: SourceId, expr: ExprId) -> Type {
        let (place, cycles_before) = ((self.context.number, source, expr), self.context.cycles_met);
        if let Some(callee) = self.callees.get(&place) {
            return callee.clone();
        }
        let callee = self.evaluate(source, expr).into_value();
        if !self.step.used_purpose && self.context.cycles_met == cycles_before {
            self.callees.insert(place, callee.clone());
        }
        callee
    }

    fn forget_provisional(&mut self) {
        for place in self.context.provisional.drain(..) {
            self.values.remove(&place);
            self.calls.remove(&place);
        }
    }

    /// A chain of declarations, each inferred from the next, can be as long as the program. The
    /// stack grows to hold it.
    fn in_fresh_step<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        /// Room for [`MAX_DEPTH`] steps, and for freeing a type that is nested very deeply.
        const RESERVE_BYTES: usize = 16 << 20;
        let outer = std::mem::take(&mut self.step);
        let result = stacker::maybe_grow(RESERVE_BYTES, 4 * RESERVE_BYTES, || step(self));
        self.step = outer;
        result
    }
}
