//! Remembered answers about declarations, which do not depend on who asked first.
//!
//! Only a cycle could make them depend on that, so there is one rule for cycles: within a cycle,
//! each request for an answer of the highest [`CycleRank`] gets none, and every member goes on
//! without it. In `x = x.next() or Node()`, the inner `x` is unknown and the outer one is a `Node`.
//!
//! An unfinished answer waits for one other at a time, so no two cycles share a member, and cutting
//! one leaves the others as they were. The same requests are therefore cut from any start.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Evaluator, ModuleId, Program, Read, Symbol};
use crate::facts::{Name, Namespace};

/// A kind of question whose answers are of the type `T`. Declare each as a `static`.
pub struct Memo<T> {
    rank: CycleRank,
    answer: PhantomData<fn() -> T>,
}

impl<T> Memo<T> {
    pub const fn new(rank: CycleRank) -> Memo<T> {
        Memo { rank, answer: PhantomData }
    }
}

/// How readily an answer is done without in a cycle, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CycleRank {
    /// It only gathers other answers, so doing without one of those loses less.
    Aggregate,
    /// The type of a declaration, which may be inferred from itself.
    Type,
    Import,
    /// `class A extends B<C>` looks for `C` among the members that `A` inherits.
    Ancestors,
    /// A glob's own path is looked for through all globs.
    Glob,
    /// It only makes a search quicker.
    Index,
}

/// What a question is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Symbol(Symbol),
    /// A name as it is seen from a declaration.
    NameAt(Symbol, Name, Namespace),
    /// A name anywhere in one family of languages.
    Name {
        family: usize,
        name: Name,
    },
    /// The declarations of one name in one place, or the extensions of one type.
    List {
        first: Symbol,
        length: usize,
    },
    Module(ModuleId),
    Program,
}

impl Subject {
    /// `symbols` is not empty.
    pub fn list(symbols: &[Symbol]) -> Subject {
        Subject::List { first: symbols[0], length: symbols.len() }
    }
}

impl From<Symbol> for Subject {
    fn from(symbol: Symbol) -> Subject {
        Subject::Symbol(symbol)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question {
    /// The address of its [`Memo`].
    memo: usize,
    subject: Subject,
    sees_dependencies: bool,
}

pub(super) struct Answer<T: ?Sized = dyn Any + Send + Sync> {
    /// Whoever uses the answer depends on these too.
    reads: Box<[Read]>,
    value: T,
}

/// Answers for all threads. It has none from a cycle, since a thread that found one of them here
/// would miss the cycle, and cut nothing for its other members.
pub(super) type SharedMemos = DashMap<Question, Arc<Answer>, FxBuildHasher>;

/// An answer that reads more is taken to read everything, which keeps the cost of using it bounded.
const MAX_READS: usize = 512;

/// One evaluator's answers, and the questions that it is working on.
#[derive(Default)]
pub(super) struct Memos {
    states: FxHashMap<Question, State>,
    stack: Vec<Frame>,
    /// The requests that go unanswered, by asker and question, with what led to their cycle.
    cuts: FxHashMap<(Question, Question), Arc<[Read]>>,
    on_cycles: FxHashSet<Question>,
    /// The frames from this one up are abandoned, because the request that began it was cut.
    abandoned_from: Option<usize>,
}

enum State {
    /// With its place on the stack.
    InProgress(usize),
    Done(Arc<Answer>),
}

struct Frame {
    question: Question,
    rank: CycleRank,
    /// Where its reads start among the program's.
    first_read: usize,
}

impl Evaluator<'_> {
    /// Works an answer out once. `compute` must depend on nothing but the subject. There is no
    /// answer where the request would close a cycle.
    pub fn memoized<T: Clone + Send + Sync + 'static>(
        &mut self,
        memo: &'static Memo<T>,
        subject: impl Into<Subject>,
        compute: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let question = Question {
            memo: std::ptr::from_ref(memo).addr(),
            subject: subject.into(),
            sees_dependencies: self.sees_dependencies,
        };
        let value = |answer: &Answer| answer.value.downcast_ref::<T>().cloned();
        if self.memos.is_abandoned() || self.memos.is_cut(question, self.program) {
            return None;
        }
        match self.memos.states.get(&question) {
            Some(State::Done(answer)) => {
                // The file as a whole has these reads already.
                if !self.memos.stack.is_empty() {
                    self.program.depend_on_all(&answer.reads);
                }
                return value(answer);
            }
            Some(&State::InProgress(start)) => {
                self.memos.cut_cycle(start, self.program);
                return None;
            }
            None => {}
        }
        let shared = &self.program.database.memos;
        let symbol = match question.subject {
            Subject::Symbol(symbol) | Subject::NameAt(symbol, ..) => Some(symbol),
            _ => None,
        };
        // Most of a file's own declarations are of interest to no other.
        let is_worth_sharing = symbol.is_none_or(|symbol| symbol.source != self.home);
        let found = is_worth_sharing.then(|| shared.get(&question).map(|it| it.clone())).flatten();
        let answer = match found {
            Some(answer) => {
                self.program.depend_on_all(&answer.reads);
                answer
            }
            None => {
                self.memos.begin(question, memo.rank, self.program);
                symbol.inspect(|&it| self.program.depend_on(self.program.read_of(it)));
                let value = self.in_fresh_context(compute);
                let reads = self.memos.end(self.program)?;
                let answer: Arc<Answer> = Arc::new(Answer { reads, value });
                if is_worth_sharing && !self.memos.on_cycles.contains(&question) {
                    shared.insert(question, answer.clone());
                }
                answer
            }
        };
        let value = value(&answer);
        self.memos.states.insert(question, State::Done(answer));
        value
    }
}

impl Memos {
    /// Whether the work in hand will be thrown away, so that it may as well stop.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned_from.is_some()
    }

    fn is_cut(&self, question: Question, program: &Program<'_>) -> bool {
        let cut = self.stack.last().and_then(|asker| self.cuts.get(&(asker.question, question)));
        cut.inspect(|reads| program.depend_on_all(reads)).is_some()
    }

    fn begin(&mut self, question: Question, rank: CycleRank, program: &Program<'_>) {
        self.states.insert(question, State::InProgress(self.stack.len()));
        self.stack.push(Frame { question, rank, first_read: program.begin_reads() });
    }

    /// What the newest frame has read, unless it was abandoned.
    fn end(&mut self, program: &Program<'_>) -> Option<Box<[Read]>> {
        let frame = self.stack.pop().expect("a frame was begun");
        if self.is_abandoned() {
            self.states.remove(&frame.question);
            self.abandoned_from.take_if(|first| *first == self.stack.len());
            return None;
        }
        let reads = program.reads_from(frame.first_read);
        program.reads.borrow_mut().truncate(frame.first_read);
        program.depend_on_all(&reads);
        Some(reads.into())
    }

    /// The newest frame has asked for the one at `start`.
    fn cut_cycle(&mut self, start: usize, program: &Program<'_>) {
        let cycle = &self.stack[start..];
        let reads: Arc<[Read]> = program.reads_from(cycle[0].first_read).into();
        program.depend_on_all(&reads);
        let highest = cycle.iter().map(|frame| frame.rank).max();
        for (place, frame) in cycle.iter().enumerate() {
            self.on_cycles.insert(frame.question);
            if Some(frame.rank) == highest {
                let asker = &cycle[place.checked_sub(1).unwrap_or(cycle.len() - 1)];
                self.cuts.insert((asker.question, frame.question), reads.clone());
                if place > 0 {
                    self.abandoned_from.get_or_insert(start + place);
                }
            }
        }
    }
}

impl Program<'_> {
    /// Where the reads to come will start. The marker keeps the first of them from being taken for
    /// a repeat of the one before.
    fn begin_reads(&self) -> usize {
        self.depend_on(Read::Project);
        self.reads.borrow().len()
    }

    fn depend_on_all(&self, reads: &[Read]) {
        self.reads.borrow_mut().extend_from_slice(reads);
    }

    /// The reads from `first` on, with few repeats.
    fn reads_from(&self, first: usize) -> Vec<Read> {
        /// So many reads are seldom repeats of few, and it would take long to find out.
        const MAX_WITH_REPEATS: usize = 16 * MAX_READS;
        /// Among so few, repeats cost less than finding them.
        const FEW: usize = 8;
        let all = &self.reads.borrow()[first..];
        if all.len() <= FEW {
            return all.to_vec();
        }
        if all.len() <= MAX_WITH_REPEATS && !all.contains(&Read::Everything) {
            let mut seen = FxHashSet::with_capacity_and_hasher(all.len(), FxBuildHasher);
            let distinct = Vec::from_iter(all.iter().copied().filter(|&it| seen.insert(it)));
            if distinct.len() <= MAX_READS {
                return distinct;
            }
        }
        let pending = all.contains(&Read::Pending).then_some(Read::Pending);
        Vec::from_iter(pending.into_iter().chain([Read::Everything]))
    }
}
