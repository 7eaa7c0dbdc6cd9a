//! The list pane's state: a query over all functions, or over the answer to a question.

use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::line_input::LineInput;
use super::snapshot::{Lens, Name};
use super::workers::IsCancelled;
use crate::graph::FunctionId;
use crate::query::{self, Affected, Exports, Recursion};
use crate::search::{Query, Request};

#[derive(Default)]
pub struct Finder {
    pub listing: Listing,
    pub input: LineInput,
    pub cursor: Cursor,
    /// All of a listing other than [`Listing::Functions`], once it is known.
    pub listed: Option<Arc<Listed>>,
    pub results: Option<Results>,
    /// The query has changed since the results.
    pub is_unanswered: bool,
    /// Why the query cannot be used.
    pub mistake: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Listing {
    #[default]
    Functions,
    Bookmarks,
    Cycles(Recursion),
    Unused(Exports),
    Impact,
    /// What a name given at the start may mean.
    Candidates(Vec<Name>),
}

pub struct Listed {
    pub lens: Arc<Lens>,
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub function: FunctionId,
    /// Shown in place of the package.
    pub note: Option<String>,
    /// The calls that put it in the list, to show in place of its tree.
    pub chain: Vec<FunctionId>,
}

pub struct Results {
    pub lens: Arc<Lens>,
    pub query: Query,
    /// The first of the matches.
    pub items: Vec<Item>,
    pub total: usize,
    pub hidden: usize,
    pub out_of: usize,
}

impl Finder {
    pub fn items(&self) -> &[Item] {
        self.results.as_ref().map_or(&[], |results| &results.items)
    }

    pub fn selected(&self) -> Option<(&Arc<Lens>, &Item)> {
        let results = self.results.as_ref()?;
        Some((&results.lens, results.items.get(self.cursor.selected)?))
    }
}

impl Listing {
    pub fn title(&self) -> &'static str {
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

    pub fn list(&self, lens: Arc<Lens>, bookmarks: &[Name], changed: &[FunctionId]) -> Listed {
        let named = |names: &[Name]| -> Vec<Item> {
            names.iter().filter_map(|name| lens.snapshot.find(name)).map(Item::from).collect()
        };
        let items = match self {
            Listing::Functions => Vec::new(),
            Listing::Bookmarks => named(bookmarks),
            Listing::Candidates(names) => named(names),
            Listing::Cycles(recursion) => cycles(&lens, *recursion),
            Listing::Impact => impact(&lens, changed),
            Listing::Unused(exports) => {
                let unused = query::unused(lens.graph(), &lens.filter, *exports);
                unused.iter().map(|unused| unused.function.into()).collect()
            }
        };
        Listed { lens, items }
    }
}

impl From<FunctionId> for Item {
    fn from(function: FunctionId) -> Item {
        Item { function, note: None, chain: Vec::new() }
    }
}

impl Results {
    /// The best `limit` of all functions. `None` if cancelled.
    pub fn ranked(
        lens: Arc<Lens>,
        query: Query,
        limit: usize,
        is_cancelled: IsCancelled<'_>,
    ) -> Option<Results> {
        let costs = lens.snapshot.costs.as_ref().filter(|_| lens.sorts_by_cost);
        let cost = |function| costs.map_or(0, |costs| costs.function(function).cumulative as i64);
        let request = Request {
            keep: &|function| lens.filter.shows(lens.function(function)),
            weight: costs.is_some().then_some(&cost),
            is_cancelled,
            ..Request::new(&query, limit)
        };
        let mut searcher = lens.snapshot.searcher.lock().unwrap_or_else(PoisonError::into_inner);
        let (matches, out_of) =
            (searcher.search(lens.graph(), &request)?, searcher.function_count());
        drop(searcher);
        let items = matches.best.into_iter().map(Item::from).collect();
        Some(Results { lens, query, items, total: matches.total, hidden: matches.hidden, out_of })
    }

    /// The first `limit` matches in a listing, whose order has a meaning of its own.
    pub fn sifted(listed: &Listed, query: Query, limit: usize) -> Results {
        let lens = listed.lens.clone();
        let mut matches = listed.items.iter().filter(|it| query.matches(lens.graph(), it.function));
        let items: Vec<Item> = matches.by_ref().take(limit).cloned().collect();
        let total = items.len() + matches.count();
        Results { lens, query, items, total, hidden: 0, out_of: listed.items.len() }
    }
}

/// Each group's head, with its loop, then its other members.
fn cycles(lens: &Lens, recursion: Recursion) -> Vec<Item> {
    let mut items = Vec::new();
    for (number, cycle) in (1..).zip(query::cycles(lens.graph(), &lens.filter, recursion)) {
        let head = cycle.example.start;
        let note = match cycle.functions.len() {
            1 => "itself".to_owned(),
            size => format!("#{number}: {size}"),
        };
        let chain = cycle.example.steps.iter().map(|step| step.callee).collect();
        items.push(Item { function: head, note: Some(note), chain });
        let others = cycle.functions.into_iter().filter(|&function| function != head);
        items.extend(others.map(|it| Item { note: Some(format!("in #{number}")), ..it.into() }));
    }
    items
}

/// What changed, then callers and tests together, the nearest first.
fn impact(lens: &Lens, changed: &[FunctionId]) -> Vec<Item> {
    let impact = query::impact(lens.graph(), &lens.filter, changed);
    let mut affected: Vec<(&Affected, &str)> = impact.callers.iter().map(|it| (it, "")).collect();
    affected.extend(impact.tests.iter().filter(|it| it.distance > 0).map(|it| (it, "test, ")));
    affected.sort_by_key(|(it, _)| (it.distance, it.is_indirect, it.is_doubtful));
    let next_steps: FxHashMap<_, _> =
        affected.iter().filter_map(|(it, _)| Some((it.function, it.step?.callee))).collect();

    let changed = changed.iter().map(|&it| Item { note: Some("changed".to_owned()), ..it.into() });
    let affected = affected.iter().map(|&(&Affected { function, distance, .. }, kind)| {
        let way = std::iter::successors(Some(function), |from| next_steps.get(from).copied());
        let chain = way.skip(1).take(distance as usize).collect();
        Item { function, note: Some(format!("{kind}{distance} away")), chain }
    });
    changed.chain(affected).collect()
}
