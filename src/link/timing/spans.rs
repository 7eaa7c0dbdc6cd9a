//! Traces a value that is handed over to the parts of the source that it stands for.
//!
//! The trace stays within one function and leaves out whatever it is unsure of, since a false mark
//! misleads more than a missing one.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scheduled;
use crate::facts::{Expr, ExprId, FileFacts, Flags, Position, SiteKind};
use crate::graph::{EdgeKind, Reason};
use crate::lang::{Place, Role, conventions_of};
use crate::link::Linker;
use crate::semantics::{Call, Link, Program, Symbol, Target, Type};

/// Expressions to look at for one value. Real code needs a handful, but locals can form a cycle.
const MAX_STEPS: usize = 32;

/// A part of the source, and which of the links that start there are meant.
type Span = (Range<Position>, Callees);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callees {
    All,
    /// What is named as a value. A getter that yields the value runs at once.
    Named,
    /// Any other function that is called for an argument runs at once.
    Coroutines,
    /// Those that outside code calls on an object of this class.
    MethodsOf(Symbol),
    Just(Target),
}

impl Linker<'_> {
    pub(super) fn spans(&mut self, scheduled: &Scheduled, index: &Index) -> Vec<Span> {
        let (facts, rules) = (self.facts(), self.program.rules(self.source));
        let mut spans = Vec::new();
        // Each value comes with whether it is written inside the call, and not taken from a local.
        let mut open = vec![(scheduled.value, true)];
        for _ in 0..MAX_STEPS {
            let Some((value, is_inline)) = open.pop() else { break };
            match facts.expr(value) {
                Expr::Labelled { value, .. } | Expr::Cast { value, .. } | Expr::Pointer(value) => {
                    open.push((value, is_inline));
                }
                Expr::Local { value, .. } => open.push((value, false)),
                Expr::Either(arms) | Expr::Union(arms) => {
                    open.extend(facts.list(arms).iter().map(|&arm| (arm, is_inline)));
                }
                Expr::Closure { .. } => spans.extend(self.closure_spans(value, index)),
                Expr::Call { arguments, .. } if self.is_wrapper(value) => {
                    open.extend(facts.list(arguments).first().map(|&it| (it, is_inline)));
                }
                written => {
                    // `tick.bind(this)` stands for `tick`, but `await job()` has run `job` already.
                    if let Expr::Operation { code, operands } = written {
                        let carried = rules.carried(code, facts.list(operands)).iter().copied();
                        let functions = carried.filter(|&it| !may_be_future(facts, it, index));
                        open.extend(functions.map(|it| (it, is_inline)));
                    }
                    let named = index.reference_after(scheduled.position, value);
                    spans.extend(named.filter(|_| is_inline).map(|it| (at(it), Callees::Named)));
                    spans.extend(future_spans(facts, value, index));
                    spans.extend(self.object_spans(value, scheduled.position));
                }
            }
        }
        spans
    }

    /// Its body, or if it is a function of its own, the reference to it.
    fn closure_spans(&self, value: ExprId, index: &Index) -> Vec<Span> {
        let Some(&place) = index.closures.get(&value) else { return Vec::new() };
        let closure = &self.facts().closures()[place as usize];
        let own = closure.declared.map(|it| Target::Declared(self.source.symbol(it)));
        let own = own.unwrap_or(Target::Closure(self.source, place));
        vec![
            (closure.body_start..closure.end, Callees::All),
            (closure.start..closure.end, Callees::Just(own)),
        ]
    }

    /// For a field that holds functions, or an object with a method such as `run`. The links to
    /// those stand at the `call` that takes them, or at the body of an anonymous class.
    fn object_spans(&mut self, value: ExprId, call: Position) -> Vec<Span> {
        let (program, source) = (self.program, self.source);
        let slot = self.evaluator.variable(source, value).map(Target::Declared);
        let mut spans = Vec::from_iter(slot.map(|it| (at(call), Callees::Just(it))));
        let ty = self.evaluator.value(source, value);
        let Some(class) = ty.symbol().filter(|&it| !program.is_external(it)) else { return spans };
        let decl = program.decl(class);
        if class.source == source && !decl.is_named() {
            spans.push(((decl.line, 0)..(decl.end_line + 1, 0), Callees::MethodsOf(class)));
        }
        let ancestors = self.evaluator.ancestors(&ty);
        let classes = ancestors.iter().filter_map(Type::symbol);
        spans.extend(classes.map(|it| (at(call), Callees::MethodsOf(it))));
        spans
    }

    /// Whether `call` only dresses up its first argument, as `partial(f, 1)` and `Runnable { … }` do.
    fn is_wrapper(&mut self, call: ExprId) -> bool {
        let (program, call) = (self.program, Call { source: self.source, expr: call });
        let callee = self.evaluator.call_parts(call).0;
        if self.is_named_like_wrapper(callee) {
            return self.evaluator.selected(call).iter().all(|it| program.is_external(it.symbol));
        }
        let Type::Meta(made) = self.evaluator.value(self.source, callee) else { return false };
        made.symbol().is_some_and(|it| program.decl(it).is(Flags::INTERFACE))
    }

    fn is_named_like_wrapper(&self, callee: ExprId) -> bool {
        let name = self.facts().last_name(callee);
        conventions_of(self.program, self.source).has(Place::Call, Role::Wrapper, name.as_str())
    }
}

impl Callees {
    pub(super) fn include(self, program: &Program<'_>, link: &Link) -> bool {
        let declared = match link.callee {
            Target::Declared(symbol) | Target::Outside(symbol) => Some(symbol),
            _ => None,
        };
        let is = |flags| declared.is_some_and(|it| program.decl(it).is(flags));
        match self {
            Callees::All => link.kind != EdgeKind::Dispatch,
            Callees::Named => link.reason == Reason::NamedAsValue && !is(Flags::GETTER),
            Callees::Coroutines => link.kind == EdgeKind::Call && is(Flags::COROUTINE),
            Callees::MethodsOf(class) => {
                matches!(link.reason, Reason::HandedOver | Reason::Implicit)
                    && declared.is_some_and(|it| program.parent(it) == class)
                    && !is(Flags::CONSTRUCTOR)
            }
            Callees::Just(callee) => link.kind == EdgeKind::Reference && link.callee == callee,
        }
    }
}

/// The async block or the coroutine call that `value` is, and those that it wraps, as
/// `timeout(limit, work())` and `work().instrument(span)` wrap `work()`.
fn future_spans(facts: &FileFacts, value: ExprId, index: &Index) -> Vec<Span> {
    let parts = |call| match facts.expr(call) {
        Expr::Call { callee, arguments, .. } => (facts.receiver(callee), facts.list(arguments)),
        _ => (None, &[][..]),
    };
    let chain = std::iter::successors(Some(value), |&it| Some(held(facts, parts(it).0?)));
    let arguments = parts(value).1.iter().map(|&it| held(facts, it));
    let span = |future| match index.async_blocks.get(&future) {
        Some(extent) => Some((extent.clone(), Callees::All)),
        None => Some((at(facts.site_of(future)?.position()), Callees::Coroutines)),
    };
    chain.take(MAX_STEPS).chain(arguments).filter_map(span).collect()
}

fn may_be_future(facts: &FileFacts, value: ExprId, index: &Index) -> bool {
    let value = held(facts, value);
    matches!(facts.expr(value), Expr::Call { .. }) || index.async_blocks.contains_key(&value)
}

/// What `value` is, behind any locals, casts and labels.
pub(super) fn held(facts: &FileFacts, value: ExprId) -> ExprId {
    let inner = |&outer: &ExprId| match facts.expr(outer) {
        Expr::Local { value, .. } | Expr::Cast { value, .. } | Expr::Labelled { value, .. } => {
            Some(value)
        }
        _ => None,
    };
    std::iter::successors(Some(value), inner).take(MAX_STEPS).last().unwrap_or(value)
}

fn at(position @ (line, byte_column): Position) -> Range<Position> {
    position..(line, byte_column.saturating_add(1))
}

/// Where the values of one source are written.
pub(super) struct Index {
    /// Their places. One that is also used in some other call is left out, as it may run at once.
    closures: FxHashMap<ExprId, u32>,
    async_blocks: FxHashMap<ExprId, Range<Position>>,
    /// The names that are used as values, by the index of their expression. Sorted.
    references: Vec<(usize, Position)>,
}

impl Index {
    pub(super) fn new(linker: &Linker<'_>, scheduled: &[Scheduled]) -> Index {
        let facts = linker.facts();
        let schedulers = FxHashSet::from_iter(scheduled.iter().map(|it| it.call));
        let mut closures = FxHashMap::from_iter(facts.closures().iter().map(|it| it.expr).zip(0..));
        let mut references = Vec::new();
        for site in facts.sites() {
            match (site.kind, facts.expr(site.expr)) {
                // An operation may choose among the overloads of the name that is handed over.
                (SiteKind::Reference, Expr::Operation { code, operands }) => {
                    let names =
                        linker.program.rules(linker.source).carried(code, facts.list(operands));
                    let all = std::iter::once(&site.expr).chain(names);
                    references.extend(all.map(|it| (it.index(), site.position())));
                }
                (SiteKind::Reference, _) => references.push((site.expr.index(), site.position())),
                (SiteKind::Call | SiteKind::Implicit, Expr::Call { callee, arguments, .. }) => {
                    let operands = [facts.receiver(callee).unwrap_or(callee)];
                    for &operand in operands.iter().chain(facts.list(arguments)) {
                        let used = held(facts, operand);
                        if is_local(facts, operand)
                            && closures.contains_key(&used)
                            && !schedulers.contains(&site.expr)
                            && !linker.is_named_like_wrapper(callee)
                        {
                            closures.remove(&used);
                        }
                    }
                }
                _ => {}
            }
        }
        references.sort_unstable();
        let async_blocks = facts.async_blocks().iter().map(|it| (it.future, it.start..it.end));
        Index { closures, async_blocks: async_blocks.collect(), references }
    }

    /// Equal names are one expression, so an argument is told from other uses by coming first.
    fn reference_after(&self, call: Position, name: ExprId) -> Option<Position> {
        let next = self.references.partition_point(|&it| it <= (name.index(), call));
        self.references.get(next).filter(|it| it.0 == name.index()).map(|it| it.1)
    }
}

fn is_local(facts: &FileFacts, operand: ExprId) -> bool {
    match facts.expr(operand) {
        Expr::Labelled { value, .. } => is_local(facts, value),
        written => matches!(written, Expr::Local { .. }),
    }
}
