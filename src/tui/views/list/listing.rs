//! What the list can show, and its items for each.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cancel::{CancelToken, Cancellable};
use crate::graph::FunctionId;
use crate::query::{
    self, Analysis, BlindSpot, Changes, Cycle, Exports, Impact, Recursion, StableName, Step,
    blind_spots,
};
use crate::search::{Matches, Query};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Listing {
    #[default]
    Functions,
    Bookmarks,
    Cycles(Recursion),
    Unused(Exports),
    Impact,
    /// The functions that `--at` may mean.
    Candidates(Vec<StableName>),
}

/// All the items of a listing.
pub struct Answer {
    analysis: Arc<Analysis>,
    items: Vec<Item>,
    /// For each function in an item's chain of calls, the one that it calls next.
    next_in_chain: FxHashMap<FunctionId, FunctionId>,
    blind_spots: Vec<BlindSpot>,
}

#[derive(Clone)]
pub struct Item {
    pub function: FunctionId,
    /// Shown in place of the package.
    pub note: Option<String>,
    /// The length of the chain of calls that put it in the list, which is shown in place of its tree.
    chain_length: usize,
}

/// The items that match a query.
pub struct Results {
    pub analysis: Arc<Analysis>,
    pub query: Query,
    /// The first of the matches.
    pub items: Vec<Item>,
    pub total: usize,
    pub hidden: usize,
    pub out_of: usize,
    answer: Option<Arc<Answer>>,
}

impl Listing {
    pub(super) fn title(&self) -> &'static str {
        match self {
            Listing::Functions => "Functions",
            Listing::Bookmarks => "Bookmarks",
            Listing::Cycles(Recursion::Direct) => "Cycles",
            Listing::Cycles(Recursion::Indirect) => "Indirect cycles",
            Listing::Unused(Exports::Used) => "Unused",
            Listing::Unused(Exports::Ignored) => "Unused inside",
            Listing::Impact => "Impact",
            Listing::Candidates(_) => "Candidates",
        }
    }

    pub(super) fn answer(
        &self,
        analysis: Arc<Analysis>,
        bookmarks: &[StableName],
        changes: &Changes,
        cancel: &CancelToken,
    ) -> Cancellable<Answer> {
        let (items, next_in_chain, blind_spots) = Default::default();
        let mut answer = Answer { analysis, items, next_in_chain, blind_spots };
        let analysis = &answer.analysis;
        match self {
            Listing::Functions => {}
            Listing::Bookmarks => answer.add_named(bookmarks),
            Listing::Candidates(names) => answer.add_named(names),
            Listing::Cycles(recursion) => {
                answer.add_cycles(query::cycles(analysis, *recursion, cancel)?);
            }
            Listing::Impact => {
                let impact = query::impact(analysis, &changes.functions, cancel)?;
                answer.blind_spots = blind_spots::of_impact(analysis, changes, &impact, cancel)?;
                answer.add_impact(impact);
            }
            Listing::Unused(exports) => {
                let unused = query::unused(analysis, *exports, cancel)?;
                answer.blind_spots = blind_spots::of_unused(analysis, *exports, &unused, cancel)?;
                answer.items.extend(unused.iter().map(|unused| Item::from(unused.function)));
            }
        }
        Ok(answer)
    }
}

impl Answer {
    fn add_named(&mut self, names: &[StableName]) {
        let functions = names.iter().filter_map(|name| self.analysis.snapshot.find(name));
        self.items.extend(functions.map(Item::from));
    }

    /// Each group's head, with its loop, then its other members.
    fn add_cycles(&mut self, cycles: Vec<Cycle>) {
        for (number, Cycle { functions, example }) in (1..).zip(cycles) {
            let note = match functions.len() {
                1 => "itself".to_owned(),
                size => format!("#{number}: {size}"),
            };
            self.add(example.start, note, example.steps.len());
            self.add_steps(example.steps);
            for other in functions.into_iter().filter(|&function| function != example.start) {
                self.add(other, format!("in #{number}"), 0);
            }
        }
    }

    /// What changed, then callers and tests together, the nearest first.
    fn add_impact(&mut self, Impact { changed, callers, tests, .. }: Impact) {
        changed.into_iter().for_each(|function| self.add(function, "changed".to_owned(), 0));
        let mut affected: Vec<_> = callers.iter().map(|caller| (caller, "")).collect();
        affected.extend(tests.iter().filter(|test| test.distance > 0).map(|test| (test, "test, ")));
        affected.sort_by_key(|(it, _)| (it.distance, it.is_indirect, it.is_doubtful));
        for (it, kind) in affected {
            self.add(it.function, format!("{kind}{} away", it.distance), it.distance as usize);
            self.add_steps(it.step);
        }
    }

    fn add(&mut self, function: FunctionId, note: String, chain_length: usize) {
        self.items.push(Item { function, note: Some(note), chain_length });
    }

    fn add_steps(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.next_in_chain.extend(steps.into_iter().map(|step| (step.caller, step.callee)));
    }
}

impl From<FunctionId> for Item {
    fn from(function: FunctionId) -> Item {
        Item { function, note: None, chain_length: 0 }
    }
}

impl Results {
    /// The best `limit` of all functions.
    pub fn ranked(
        analysis: Arc<Analysis>,
        query: Query,
        limit: usize,
        cancel: &CancelToken,
    ) -> Cancellable<Results> {
        let Matches { best, total, hidden, out_of } =
            query::find(&analysis, &query, limit, cancel)?;
        let items = best.into_iter().map(Item::from).collect();
        Ok(Results { analysis, query, items, total, hidden, out_of, answer: None })
    }

    /// The first `limit` matches in an answer, whose order has a meaning of its own.
    pub fn filtered(answer: Arc<Answer>, query: Query, limit: usize) -> Results {
        let (analysis, out_of) = (answer.analysis.clone(), answer.items.len());
        let mut matches =
            answer.items.iter().filter(|it| query.matches(analysis.graph(), it.function));
        let items: Vec<Item> = matches.by_ref().take(limit).cloned().collect();
        let total = items.len() + matches.count();
        Results { analysis, query, items, total, hidden: 0, out_of, answer: Some(answer) }
    }

    pub fn blind_spots(&self) -> &[BlindSpot] {
        self.answer.as_ref().map_or(&[], |answer| &answer.blind_spots)
    }

    /// The functions that `item`'s chain of calls goes through. Empty if it has none.
    pub fn chain_from(&self, item: &Item) -> impl Iterator<Item = FunctionId> {
        let next = |from: &FunctionId| self.answer.as_ref()?.next_in_chain.get(from).copied();
        std::iter::successors(next(&item.function), next).take(item.chain_length)
    }
}
