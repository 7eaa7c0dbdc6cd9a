//! The packages view: one level of packages in layers, the arrows of the selected one, and the
//! calls behind an arrow.

mod browser;
mod calls;
mod draw;
mod finder;
mod labels;
mod matrix;
mod panes;

use std::sync::Arc;

use ratatui::layout::Position;

use super::{Hint, Overlay, Request, Selection, View};
use crate::config::{Action, Group};
use crate::query::packages::{Calls, NodeId, PackageTree};
use crate::query::{Analysis, StableName};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{self, Layout, Placement, Screen};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::line_input::Edit;
use browser::{Browser, Focus};
use calls::CallList;
use finder::Finder;
use panes::Panes;

pub struct PackagesView {
    /// The newest that has been counted, or is being counted.
    analysis: Arc<Analysis>,
    /// The function whose package is selected at first.
    start: Option<StableName>,
    /// The newest that has been counted. The browser moves to it between two steps.
    tree: Option<Arc<PackageTree>>,
    /// `None` until the first count is done.
    browser: Option<Browser>,
    finder: Finder,
    counting: Job<PackageTree>,
    /// Lays out another level, or the same level of a newer tree.
    opening: Job<Browser>,
    listing: Job<Calls>,
}

impl PackagesView {
    pub fn new(analysis: Arc<Analysis>, start: Option<Selection>, cx: &Context) -> PackagesView {
        let (tree, browser, finder, counting, opening, listing) = Default::default();
        let start = start.filter(|it| !it.id.is_symbol()).map(|it| it.name());
        let mut view =
            PackagesView { analysis, start, tree, browser, finder, counting, opening, listing };
        view.count(cx);
        view
    }

    fn count(&mut self, cx: &Context) {
        let analysis = self.analysis.clone();
        self.counting.start(&cx.jobs, move |cancel| PackageTree::new(analysis, cancel));
    }

    /// Shows the newest tree as the present one is shown, or else its top level. It waits for a step
    /// that is under way, so that the step is not lost.
    fn catch_up(&mut self, cx: &Context) {
        let is_stepping = self.opening.is_running() || self.listing.is_running();
        let is_shown =
            |tree: &_| self.browser.as_ref().is_some_and(|it| Arc::ptr_eq(&it.tree, tree));
        let Some(tree) = self.tree.clone().filter(|it| !is_stepping && !is_shown(it)) else {
            return;
        };
        let (place, start) = (self.browser.as_ref().map(Browser::place), self.start.take());
        self.opening.start(&cx.jobs, move |cancel| match place {
            Some(place) => Browser::at(tree, &place, cancel),
            None => {
                let function = start.and_then(|name| tree.analysis.snapshot.find(&name));
                let package = function.and_then(|function| tree.package_of(function));
                Browser::new(tree, NodeId::ROOT, package, cancel)
            }
        });
    }

    /// Shows the parts of `node`.
    fn open(&mut self, node: NodeId, cx: &Context) {
        let Some(tree) = self.browser.as_ref().map(|it| it.tree.clone()) else { return };
        self.opening.start(&cx.jobs, move |cancel| Browser::new(tree, node, None, cancel));
    }

    /// Selects `node`, in whichever level shows it.
    fn go_to(&mut self, node: NodeId, cx: &Context) {
        let Some(tree) = self.browser.as_ref().map(|it| it.tree.clone()) else { return };
        self.opening.start(&cx.jobs, move |cancel| Browser::around(tree, node, cancel));
    }

    /// One step further in: to a group's parts, a part's arrows, or an arrow's calls.
    fn go_in(&mut self, cx: &Context) {
        let Some(browser) = &mut self.browser else { return };
        match (browser.focus, browser.part().map(|part| part.node)) {
            (Focus::Parts, None) => browser.set_folded(false),
            (Focus::Parts, Some(node)) if browser.tree.has_parts(node) => self.open(node, cx),
            (Focus::Parts, Some(_)) => browser.focus_next([Focus::CALLEES, Focus::CALLERS]),
            (Focus::Arrows(_), _) => {
                if let Some(ends) = browser.arrow_ends() {
                    let tree = browser.tree.clone();
                    self.listing.start(&cx.jobs, move |cancel| Calls::new(&tree, ends, cancel));
                }
            }
        }
    }

    fn go_out(&mut self, cx: &Context) {
        let Some(browser) = &mut self.browser else { return };
        let level = browser.level.node;
        if self.listing.is_running() {
            self.listing.cancel();
            self.catch_up(cx);
        } else if browser.calls.is_some() {
            browser.calls = None;
        } else if browser.focus != Focus::Parts {
            browser.focus = Focus::Parts;
        } else if level != NodeId::ROOT {
            self.go_to(level, cx);
        }
    }

    fn can_go_out(&self) -> bool {
        let is_inside = |it: &Browser| it.focus != Focus::Parts || it.level.node != NodeId::ROOT;
        self.browser.as_ref().is_some_and(is_inside)
    }

    fn calls(&self) -> Option<&CallList> {
        self.browser.as_ref()?.calls.as_ref()
    }

    /// Selects the match that lies `steps` after the last one.
    fn find(&mut self, steps: isize, cx: &Context) {
        if let Some(node) = self.browser.as_ref().and_then(|it| self.finder.find(&it.tree, steps)) {
            self.go_to(node, cx);
        }
    }

    fn act_on_level(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        use Action::*;
        let Some(browser) = &mut self.browser else { return Vec::new() };
        match action {
            Accept | Open | Toggle => self.go_in(cx),
            NextPane => browser.cycle_focus([Focus::Parts, Focus::CALLEES, Focus::CALLERS]),
            PreviousPane => browser.cycle_focus([Focus::Parts, Focus::CALLERS, Focus::CALLEES]),
            Flip => browser.focus_next([Focus::CALLERS, Focus::CALLEES]),
            OpenLevel | FoldAll => browser.set_folded(action == FoldAll),
            ReRoot => {
                let far_end = browser.arrow().map(|arrow| arrow.far_end);
                if let Some(node) = far_end.filter(|&it| it != NodeId::TESTS) {
                    self.go_to(node, cx);
                }
            }
            FindRow | Search => self.finder.start(browser.place()),
            FindNext => self.find(1, cx),
            FindPrevious => self.find(-1, cx),
            MuteFunction | MutePackage | Mark | Paths | Data | Map | Bookmark | CopyRow => {
                return Request::say("that is for functions; open an arrow to select one");
            }
            _ if action.group() == Group::Source || action == Zoom => {}
            _ => return pass_on(action),
        }
        Vec::new()
    }

    fn act_while_finding(&mut self, action: Action, cx: &Context) {
        if action == Action::Accept {
            self.finder.stop();
        } else if action == Action::Cancel
            && let Some((tree, place)) = self.tree.clone().zip(self.finder.stop())
        {
            self.opening.start(&cx.jobs, move |cancel| Browser::at(tree, &place, cancel));
        }
    }

    /// The layout that the next frame will have.
    fn layout(&self, cx: &Context) -> Layout {
        Screen { overlay: Some(self.placement()), ..cx.screen }.layout()
    }
}

/// What becomes of an action that means nothing special here.
fn pass_on(action: Action) -> Vec<Request> {
    match action.group() {
        Group::Tree => Vec::new(),
        Group::Source | Group::Noise => vec![Request::Act(action)],
        _ if action == Action::Reload => vec![Request::Act(action)],
        _ => vec![Request::CloseOverlay, Request::Act(action)],
    }
}

impl Overlay for PackagesView {
    fn placement(&self) -> Placement {
        if self.calls().is_some() { Placement::AboveSource } else { Placement::Whole }
    }

    fn toggled_by(&self) -> Option<Action> {
        Some(Action::Packages)
    }

    fn takes(&self, action: Action) -> bool {
        match action {
            Action::Cancel => self.finder.is_typing() || self.can_go_out(),
            Action::Search => self.browser.is_some() && self.calls().is_none(),
            _ => false,
        }
    }

    fn is_asking(&self) -> bool {
        self.browser.is_none() || self.listing.is_running()
    }

    fn selection(&self) -> Option<Selection> {
        self.calls()?.selection()
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        let leave = (Cancel, if self.can_go_out() { "back" } else { "close" });
        let mut hints = match self.browser.as_ref().map(|browser| browser.focus) {
            _ if self.finder.is_typing() => {
                return vec![(MoveDown, "next"), (Accept, "stay here"), (Cancel, "back")];
            }
            None => vec![leave],
            Some(_) if self.calls().is_some() => {
                vec![(Accept, "tree"), (Flip, "callers"), leave, (NextSite, "next site")]
            }
            Some(Focus::Parts) => vec![
                (Accept, "open"),
                (NextPane, "callees"),
                (Flip, "callers"),
                (FindRow, "find"),
                leave,
            ],
            Some(Focus::Arrows(_)) => {
                vec![(Accept, "calls"), (ReRoot, "go there"), (Flip, "flip"), leave]
            }
        };
        hints.push((Help, "help"));
        hints
    }
}

impl View for PackagesView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        match &self.browser {
            None => draw::waiting(canvas, layout.chart),
            Some(Browser { calls: Some(calls), .. }) => calls.draw(canvas, layout.chart, cx),
            Some(browser) => {
                let panes = Panes::new(layout.chart, browser);
                draw::level(browser, canvas, &panes);
                match self.finder.is_typing() {
                    true => self.finder.draw(canvas, panes.banner),
                    false => draw::banner(browser, canvas, panes.banner),
                }
            }
        }
    }

    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request> {
        match &mut self.browser {
            _ if self.finder.is_typing() => self.find(rows.signum(), cx),
            Some(Browser { calls: Some(calls), .. }) => calls.step(rows),
            Some(browser) => browser.step(rows),
            None => {}
        }
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        let chart = self.layout(cx).chart;
        let rows = match &self.browser {
            Some(browser @ Browser { calls: None, .. }) => {
                Panes::new(chart, browser).rows(browser.focus)
            }
            _ => layout::inside(chart),
        };
        rows.height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        match (action, self.browser.as_mut().and_then(|it| it.calls.as_mut())) {
            _ if self.finder.is_typing() => self.act_while_finding(action, cx),
            (Action::Close | Action::Back | Action::Cancel, _) => self.go_out(cx),
            (_, Some(calls)) => return calls.act(action, cx),
            (_, None) => return self.act_on_level(action, cx),
        }
        Vec::new()
    }

    /// A click selects a row, and a second one opens it.
    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let chart = self.layout(cx).chart;
        self.finder.stop();
        let was_selected = match &mut self.browser {
            Some(Browser { calls: Some(calls), .. }) => calls.click(position, chart),
            Some(browser) => browser.click(position, &Panes::new(chart, browser)),
            None => false,
        };
        if was_selected { self.act(Action::Accept, cx) } else { Vec::new() }
    }

    fn is_typing(&self) -> bool {
        self.finder.is_typing()
    }

    fn edit(&mut self, edit: Edit<'_>, cx: &Context) -> Vec<Request> {
        self.finder.edit(edit);
        self.find(0, cx);
        Vec::new()
    }

    fn poll(&mut self, cx: &Context) -> Vec<Request> {
        if let Some((calls, browser)) = self.listing.take_answer().zip(self.browser.as_mut()) {
            browser.calls = Some(CallList::new(browser.tree.clone(), calls));
        }
        if let Some(browser) = self.opening.take_answer() {
            // Its answer would be about the level that has gone.
            self.listing.cancel();
            self.browser = Some(browser);
        }
        if let Some(tree) = self.counting.take_answer() {
            self.tree = Some(Arc::new(tree));
        }
        self.catch_up(cx);
        Vec::new()
    }

    fn before_frame(&mut self, cx: &Context) {
        let chart = self.layout(cx).chart;
        match &mut self.browser {
            Some(Browser { calls: Some(calls), .. }) => calls.follow(chart),
            Some(browser) => browser.follow(chart),
            None => {}
        }
        if !self.counting.is_running()
            && let Some(analysis) = cx.index.newer_than(&self.analysis)
        {
            self.analysis = analysis;
            self.count(cx);
        }
    }

    fn is_loading(&self) -> bool {
        self.is_asking() || self.opening.is_running()
    }
}
