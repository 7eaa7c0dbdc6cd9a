//! The first screen: what the tree is made of, its ways in, what changed lately, and bookmarks.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashSet;

use super::Listing;
use super::item::{Item, Shortcut};
use crate::cancel::{CancelToken, Cancellable};
use crate::config::Action;
use crate::graph::{FunctionId, Tags};
use crate::query::{self, Analysis, CostKind, RecentChange, Snapshot, StableName, WayIn, WayKind};
use crate::text::{counted, grouped};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::widgets::labels;

const MAX_ROWS_IN_SECTION: usize = 10;
/// A way in that reaches less than this share of the best one is among the last to get a row.
const WEAK_REACH: f64 = 0.1;

/// What the first screen shows beside the graph's own facts.
pub struct Sources {
    pub recent: Vec<RecentChange>,
    pub bookmarks: Vec<StableName>,
    /// The rows that the pane has room for.
    pub height: usize,
}

/// Asks git, in a job of its own so that the other rows never wait for it.
#[derive(Default)]
pub struct History {
    pub recent: Vec<RecentChange>,
    asked_of: Weak<Snapshot>,
    asking: Job<Vec<RecentChange>>,
}

struct Section {
    title: &'static str,
    /// What the rows' right ends show, or what `enter` does.
    legend: &'static str,
    items: Vec<Item>,
    total: usize,
    /// Where all of them are.
    all: Option<Shortcut>,
    /// When rows are shared out, a section that waits 2 gets one for every two of another.
    wait: usize,
}

impl History {
    /// Asks again if the graph is a new one.
    pub fn follow(&mut self, cx: &Context) {
        let Some(snapshot) = cx.index.current().map(|it| it.snapshot.clone()) else { return };
        if snapshot.is_complete && !self.asked_of.ptr_eq(&Arc::downgrade(&snapshot)) {
            self.asked_of = Arc::downgrade(&snapshot);
            self.asking.start(&cx.jobs, move |cancel| query::recent_changes(&snapshot, cancel));
        }
    }

    /// Whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        let Some(recent) = self.asking.take_answer() else { return false };
        !std::mem::replace(&mut self.recent, recent).is_empty() || !self.recent.is_empty()
    }
}

/// Empty if the graph has no profile and no way in, as one from a graph file may not.
pub fn items(
    analysis: &Analysis,
    sources: Sources,
    cancel: &CancelToken,
) -> Cancellable<Vec<Item>> {
    let recent = recent_section(sources.recent);
    let bookmarks = bookmarks_section(analysis, &sources.bookmarks);
    let mut sections = if analysis.sorting_costs().is_some() {
        let section = |kind| costliest_section(analysis, kind);
        Vec::from([section(CostKind::Flat), section(CostKind::Cumulative), recent, bookmarks])
    } else {
        let ways = analysis.snapshot.ways_in(cancel)?;
        if ways.is_empty() {
            return Ok(Vec::new());
        }
        let section = |kind| ways_section(analysis, ways, kind);
        Vec::from([
            section(WayKind::Program),
            section(WayKind::Command),
            section(WayKind::Route),
            section(WayKind::Api),
            recent,
            bookmarks,
            most_called_section(analysis),
            section(WayKind::Auxiliary),
        ])
    };
    sections.retain(|section| !section.items.is_empty());

    let mut items = summary(analysis);
    let room = sources.height.saturating_sub(items.len() + sections.len());
    share_out(&mut sections, room);
    for Section { title, legend, items: rows, total, all, .. } in sections {
        let all = all.filter(|_| rows.len() < total);
        let count = all.as_ref().map(|_| format!("{} of {}", rows.len(), grouped(total)));
        items.push(Item {
            text: count.unwrap_or_default(),
            note: Some(legend.to_owned()),
            shortcut: all,
            ..Item::heading(title)
        });
        items.extend(rows);
    }
    Ok(items)
}

/// All the ways in of one kind, best first.
pub fn ways_of_kind<'a>(
    analysis: &'a Analysis,
    ways: &'a [WayIn],
    kind: WayKind,
) -> impl Iterator<Item = Item> + 'a {
    let best = ways.iter().map(|way| way.reach).max().unwrap_or(0).max(1);
    let ways = ways.iter().filter(move |way| way.kind == kind && analysis.shows(way.function));
    ways.map(move |way| {
        let function = analysis.function(way.function);
        let alias = function.aliases().next().filter(|_| function.is(Tags::ENTRY));
        Item {
            label: alias.or_else(|| query::program_name(function)).map(str::to_owned),
            reach: Some(f64::from(way.reach) / f64::from(best)),
            ..way.function.into()
        }
    })
}

pub fn title(kind: WayKind) -> &'static str {
    match kind {
        WayKind::Program => "Programs",
        WayKind::Command => "Commands and other entry points",
        WayKind::Route => "Routes",
        WayKind::Api => "Public API",
        WayKind::Auxiliary => "Scripts, examples and tests",
    }
}

/// All the functions that have a cost, the costliest first.
pub fn costliest(analysis: &Analysis, kind: CostKind) -> Vec<Item> {
    // What a function spends itself is explained by who calls it.
    let shows_callers = kind == CostKind::Flat;
    let item = |(id, share)| Item { cost: Some(share), shows_callers, ..Item::from(id) };
    query::costliest(analysis, kind).into_iter().map(item).collect()
}

pub fn cost_title(kind: CostKind) -> &'static str {
    match kind {
        CostKind::Flat => "Costliest in themselves",
        CostKind::Cumulative => "Costliest with all that they call",
    }
}

fn summary(analysis: &Analysis) -> Vec<Item> {
    let graph = analysis.graph();
    let (languages, folders) = (query::language_sizes(graph), query::largest_folders(graph));
    let lines: usize = languages.iter().map(|it| it.lines).sum();
    let shares = |parts: &mut dyn Iterator<Item = (&str, usize)>| {
        let shares = parts.map(|(name, size)| (name, size as f64 / lines.max(1) as f64));
        let shares = shares.filter(|it| it.1 >= 0.005);
        Vec::from_iter(shares.map(|(name, it)| format!("{name} {}", labels::percent(it))))
            .join(", ")
    };
    let row = |label: &str, text, action| Item {
        label: Some(label.to_owned()),
        text,
        shortcut: Some(Shortcut::Act(action)),
        ..Item::default()
    };
    let functions = counted(languages.iter().map(|it| it.functions).sum(), "function");
    let size = match &languages[..] {
        _ if lines == 0 => functions,
        [only] => format!("{functions} in {} of {}", counted(lines, "line"), only.language),
        _ => {
            let shares = shares(&mut languages.iter().map(|it| (&*it.language, it.lines)));
            format!("{functions} in {}: {shares}", counted(lines, "line"))
        }
    };
    let folders = match shares(&mut folders.into_iter()) {
        shares if shares.is_empty() => "which calls which".to_owned(),
        shares => format!("by folder: {shares}"),
    };
    let flame = analysis.costs().map(|costs| {
        let (total, own) = (costs.format(costs.total()), labels::percent(costs.matched_share()));
        let text = if lines == 0 {
            total
        } else {
            format!("{total}, {own} of it in this tree's own code")
        };
        row("Flame   ", text, Action::Flame)
    });
    let rows =
        [row("Overview", size, Action::Overview), row("Packages", folders, Action::Packages)];
    rows.into_iter().chain(flame).collect()
}

fn costliest_section(analysis: &Analysis, kind: CostKind) -> Section {
    let mut items = costliest(analysis, kind);
    let total = items.len();
    items.truncate(2 * MAX_ROWS_IN_SECTION);
    let all = Some(Shortcut::Show(Listing::Costliest(kind)));
    let (legend, wait) = if kind == CostKind::Flat { ("flat", 1) } else { ("cumulative", 2) };
    Section { title: cost_title(kind), legend, items, total, all, wait }
}

fn ways_section(analysis: &Analysis, ways: &[WayIn], kind: WayKind) -> Section {
    // One function of a class stands for its others, which tend to reach the same.
    let mut classes = FxHashSet::default();
    let is_new = |item: &Item| {
        let function = item.function.map(|it| analysis.function(it));
        let class = function.map(|it| it.qualified().strip_suffix(it.name()));
        kind != WayKind::Api || class.flatten().is_none_or(|it| it.is_empty() || classes.insert(it))
    };
    let items = ways_of_kind(analysis, ways, kind).filter(is_new).take(MAX_ROWS_IN_SECTION);
    Section {
        title: title(kind),
        legend: "reach",
        items: items.collect(),
        total: ways.iter().filter(|it| it.kind == kind && analysis.shows(it.function)).count(),
        all: Some(Shortcut::Show(Listing::WaysIn(kind))),
        wait: if kind == WayKind::Auxiliary { 4 } else { 1 },
    }
}

fn recent_section(recent: Vec<RecentChange>) -> Section {
    let row = |RecentChange { since, when, what }| Item {
        label: Some(when),
        text: what,
        shortcut: Some(Shortcut::Review(since)),
        ..Item::default()
    };
    let items = Vec::from_iter(recent.into_iter().map(row));
    Section {
        title: "Changed lately",
        legend: "review all since",
        total: items.len(),
        items,
        all: None,
        wait: 2,
    }
}

fn bookmarks_section(analysis: &Analysis, bookmarks: &[StableName]) -> Section {
    let found = Vec::from_iter(bookmarks.iter().filter_map(|it| analysis.snapshot.find(it)));
    Section {
        title: "Bookmarks",
        legend: "",
        items: found.iter().rev().take(MAX_ROWS_IN_SECTION).map(|&it| it.into()).collect(),
        total: found.len(),
        all: Some(Shortcut::Show(Listing::Bookmarks)),
        wait: 1,
    }
}

fn most_called_section(analysis: &Analysis) -> Section {
    let row = |function: FunctionId| Item { shows_callers: true, ..function.into() };
    let functions = query::most_called(analysis, MAX_ROWS_IN_SECTION);
    let items = Vec::from_iter(functions.into_iter().map(row));
    Section { title: "Most called", legend: "", total: items.len(), items, all: None, wait: 3 }
}

/// Cuts the sections down to `room` rows in all. Each keeps one, even if the list must then scroll.
fn share_out(sections: &mut [Section], room: usize) {
    let mut turns = Vec::new();
    for (number, section) in sections.iter().enumerate() {
        turns.extend(section.items.iter().enumerate().map(|(row, item)| {
            let is_weak = item.reach.is_some_and(|reach| reach < WEAK_REACH);
            (row * section.wait * if is_weak { 8 } else { 1 }, number)
        }));
    }
    turns.sort_unstable();
    turns.truncate(room.max(sections.len()));
    for (number, section) in sections.iter_mut().enumerate() {
        section.items.truncate(turns.iter().filter(|turn| turn.1 == number).count());
    }
}
