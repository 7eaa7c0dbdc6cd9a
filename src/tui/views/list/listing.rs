//! What the list can show, and its items for each.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::item::Item;
use super::start;
use crate::cancel::{CancelToken, Cancellable};
use crate::formats::trace::Stack;
use crate::graph::{FunctionId, Tags};
use crate::query::{
    self, Analysis, BlindSpot, Changes, CostKind, Cycle, Exports, Hit, Hits, Impact, Placed,
    Recursion, StableName, Start, Step, WayKind, blind_spots,
};
use crate::search::{Matches, Query};
use crate::text::counted;
use crate::text::path::file_name;
use crate::tui::widgets::labels;

/// Nobody reads more lines of a text search, and the first letters of one match millions.
const MAX_LINES: usize = 10_000;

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
    Trace(Arc<[Stack]>),
    WaysIn(WayKind),
    Costliest(CostKind),
}

/// All the items of a listing.
pub struct Answer {
    analysis: Arc<Analysis>,
    items: Vec<Item>,
    /// For each function in an item's chain of calls, the one that it calls next.
    next_in_chain: FxHashMap<FunctionId, FunctionId>,
    blind_spots: Vec<BlindSpot>,
    /// The answer in a few words. May be empty.
    totals: String,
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
    pub is_first_screen: bool,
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
            Listing::Trace(_) => "Trace",
            Listing::WaysIn(kind) => start::title(*kind),
            Listing::Costliest(kind) => start::cost_title(*kind),
        }
    }

    pub(super) fn answer(
        &self,
        analysis: Arc<Analysis>,
        bookmarks: &[StableName],
        cancel: &CancelToken,
    ) -> Cancellable<Answer> {
        let review = analysis.review.clone().unwrap_or_default();
        let changes = &review.changes;
        let (items, next_in_chain, blind_spots, totals) = Default::default();
        let mut answer = Answer { analysis, items, next_in_chain, blind_spots, totals };
        let analysis = &answer.analysis;
        match self {
            Listing::Functions => {}
            Listing::Bookmarks => answer.add_named(bookmarks),
            Listing::Candidates(names) => answer.add_named(names),
            Listing::Trace(stacks) => {
                answer.add_trace(stacks, query::trace(analysis, stacks, cancel)?)
            }
            Listing::WaysIn(kind) => {
                let ways = analysis.snapshot.ways_in(cancel)?;
                answer.items.extend(start::ways_of_kind(analysis, ways, *kind));
            }
            Listing::Costliest(kind) => answer.items = start::costliest(analysis, *kind),
            Listing::Cycles(recursion) => {
                answer.add_cycles(query::cycles(analysis, *recursion, cancel)?);
            }
            Listing::Impact => {
                let impact = query::impact(analysis, &changes.functions, cancel)?;
                answer.blind_spots = blind_spots::of_impact(analysis, changes, &impact, cancel)?;
                answer.add_impact(impact, changes);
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

    /// Only several stacks need titles to tell them apart.
    fn add_trace(&mut self, stacks: &[Stack], places: Vec<Vec<Option<Placed>>>) {
        for (stack, places) in stacks.iter().zip(places) {
            self.items.extend((stacks.len() > 1).then(|| Item::heading(&stack.title)));
            let items = stack.frames.iter().zip(places).map(|(frame, placed)| match placed {
                Some(it) => Item {
                    text: if frame.is_doubtful() { "may be stale" } else { "" }.to_owned(),
                    ..Item::at(self.analysis.graph(), it.function, it.location)
                },
                // A bare name says little without its file.
                None if frame.name.contains(['.', ':']) => {
                    Item { text: frame.name.clone(), ..Item::default() }
                }
                None => {
                    let text = format!("{} {}", frame.name, file_name(&frame.file));
                    Item { text: text.trim().to_owned(), ..Item::default() }
                }
            });
            self.items.extend(items);
        }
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
    fn add_impact(&mut self, Impact { changed, callers, tests, .. }: Impact, changes: &Changes) {
        for &function in changes.symbols.iter().chain(&changed) {
            let (cause, edited) = (changes.cause(function), self.analysis.function(function));
            let note = cause.map_or("changed".to_owned(), |it| {
                format!("uses {}", self.analysis.function(it.symbol).name())
            });
            self.items.push(Item {
                note: Some(note),
                line: cause.map(|it| it.site.location.line).or(self.analysis.first_change(edited)),
                // Its callers are in the list anyway.
                shows_callers: function.is_symbol() || !self.analysis.has_changed_calls(edited),
                ..function.into()
            });
        }
        let (analysis, mut affected) = (self.analysis.clone(), Vec::new());
        for caller in &callers {
            let is_helper = analysis.function(caller.function).is(Tags::TEST);
            affected.push((caller, if is_helper { "test code, " } else { "" }));
        }
        affected.extend(tests.iter().filter(|test| test.distance > 0).map(|test| (test, "test, ")));
        affected.sort_by_key(|(it, _)| (it.distance, it.is_indirect, it.is_doubtful));
        for (it, kind) in affected {
            self.add(it.function, format!("{kind}{} away", it.distance), it.distance as usize);
            self.add_steps(it.step);
        }
        let mut routes = 0;
        for item in &mut self.items {
            let Some(function) = item.function.map(|it| analysis.function(it)) else { continue };
            let is_route = query::is_route(function) && function.title().is_none();
            routes += usize::from(query::is_route(function));
            item.text = if is_route { function.alias() } else { labels::home(function) }.to_owned();
        }
        let totals = [(routes, "route"), (tests.len(), "test")].into_iter();
        let totals = totals.filter(|it| it.0 > 0 || it.1 == "test").map(|it| counted(it.0, it.1));
        self.totals = format!("reaches {}", Vec::from_iter(totals).join(", "));
    }

    fn add(&mut self, function: FunctionId, note: String, chain_length: usize) {
        self.items.push(Item { note: Some(note), chain_length, ..function.into() });
    }

    fn add_steps(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.next_in_chain.extend(steps.into_iter().map(|step| (step.caller, step.callee)));
    }
}

impl Results {
    /// `None` if the graph has nothing to start from.
    pub fn first_screen(
        analysis: &Arc<Analysis>,
        sources: start::Sources,
        cancel: &CancelToken,
    ) -> Cancellable<Option<Results>> {
        // This builds the table of names, so that the first letter typed need not wait for it.
        let all = Results::ranked(analysis.clone(), Query::default(), 1, cancel)?;
        let items = start::items(analysis, sources, cancel)?;
        let total = items.len();
        Ok((total > 0).then_some(Results { items, total, is_first_screen: true, ..all }))
    }

    /// The first `limit` of what `start` finds in the whole graph.
    pub fn found(
        analysis: Arc<Analysis>,
        start: Start,
        limit: usize,
        cancel: &CancelToken,
    ) -> Result<Results> {
        if let Start::Names(query) = start {
            return Ok(Results::ranked(analysis, query, limit, cancel)?);
        }
        let Hits { lines, hidden, mut blind_spots } = start.lines(&analysis, MAX_LINES, cancel)?;
        let graph = analysis.graph();
        let outside = lines.iter().filter(|it| it.function.is_none());
        blind_spots.extend(BlindSpot::counting(
            "line",
            ["is outside any function", "are outside any function"],
            outside.map(|it| query::file_and_line(graph, it.location)),
        ));
        let item = |hit: Hit| {
            Some(Item { text: hit.text, ..Item::at(graph, hit.function?, hit.location) })
        };
        let items = Vec::from_iter(lines.into_iter().filter_map(item));
        let (total, out_of) = (items.len(), items.len().max(1));
        let answer = Answer {
            analysis: analysis.clone(),
            items: Vec::new(),
            next_in_chain: FxHashMap::default(),
            totals: String::new(),
            blind_spots,
        };
        Ok(Results {
            analysis,
            query: start.terms(),
            items,
            total,
            hidden,
            out_of,
            is_first_screen: false,
            answer: Some(answer.into()),
        })
    }

    fn ranked(
        analysis: Arc<Analysis>,
        query: Query,
        limit: usize,
        cancel: &CancelToken,
    ) -> Cancellable<Results> {
        let Matches { best, total, hidden, out_of } =
            query::find_with_symbols(&analysis, &query, limit, cancel)?;
        let items = best.into_iter().map(Item::from).collect();
        Ok(Results {
            analysis,
            query,
            items,
            total,
            hidden,
            out_of,
            is_first_screen: false,
            answer: None,
        })
    }

    /// The first `limit` matches in an answer, whose order has a meaning of its own.
    pub fn filtered(answer: Arc<Answer>, query: Query, limit: usize) -> Results {
        let (analysis, out_of) = (answer.analysis.clone(), answer.items.len());
        let is_match = |item: &&Item| {
            item.function.map_or(query.is_empty(), |it| query.matches(analysis.graph(), it))
        };
        let mut matches = answer.items.iter().filter(is_match);
        let items: Vec<Item> = matches.by_ref().take(limit).cloned().collect();
        let total = items.len() + matches.count();
        Results {
            analysis,
            query,
            items,
            total,
            hidden: 0,
            out_of,
            is_first_screen: false,
            answer: Some(answer),
        }
    }

    pub fn totals(&self) -> &str {
        self.answer.as_ref().map_or("", |answer| &answer.totals)
    }

    pub fn blind_spots(&self) -> &[BlindSpot] {
        self.answer.as_ref().map_or(&[], |answer| &answer.blind_spots)
    }

    /// The functions that `item`'s chain of calls goes through. Empty if it has none.
    pub fn chain_from(&self, item: &Item) -> impl Iterator<Item = FunctionId> {
        let next = |from: &FunctionId| self.answer.as_ref()?.next_in_chain.get(from).copied();
        std::iter::successors(item.function.as_ref().and_then(next), next).take(item.chain_length)
    }
}
