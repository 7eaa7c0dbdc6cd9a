//! The tree pane: callees, callers or paths, and the history of the trees shown before.

mod branches;
mod copy;
mod draw;
mod history;
mod navigation;
mod question;
mod row;
mod row_search;
mod saved;
mod symbols;
mod unseen;
mod walk;

use std::collections::BTreeSet;

use anyhow::Result;
use ratatui::layout::{Position, Rect};

pub use question::Question;
pub use saved::SavedTree;

use super::{Hint, Request, Selection, View};
use crate::config::Action;
use crate::graph::{Direction, SymbolKind, Tags};
use crate::query::{Link, StableName};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{self, Layout, Pane};
use crate::tui::widgets::blind_spots::BlindSpots;
use crate::tui::widgets::canvas::Canvas;
use branches::{FoundChildren, Tree};
use history::{History, Move};
use row::{Fold, Row};
use row_search::RowSearch;
use unseen::UnseenCallers;

#[derive(Default)]
pub struct TreeView {
    tree: Option<Tree>,
    /// False while the tree only previews the list's selection, and is not worth coming back to.
    is_kept: bool,
    history: History,
    row_search: RowSearch,
    unseen: UnseenCallers,
    /// Answers a question that may visit the whole graph.
    asking: Job<(Result<Tree>, Move)>,
    /// Likewise, for the list's selection.
    previewing: Job<Option<Tree>>,
    /// Grows the same tree from a newer graph or filter.
    refreshing: Job<Result<Tree>>,
    /// Finds the children of rows that have very many.
    expanding: Job<FoundChildren>,
    /// The files of dependencies that open rows wait for.
    awaited: BTreeSet<String>,
}

impl View for TreeView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(self, canvas, layout.tree, cx);
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        self.tree.iter_mut().for_each(|tree| tree.step(rows));
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        self.blind_spots(cx.layout().tree, cx).rows_area().height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        match (action, &mut self.tree) {
            (Action::Back, _) => return self.go_back(cx),
            (Action::Forward, _) => return self.go_forward(cx),
            (Action::HottestPath, _) => return self.open_hottest_path(cx),
            (Action::AvoidStep, _) => return self.avoid_step(cx),
            (_, None) => {}
            (Action::Open, Some(tree))
                if tree.selected().fold() == Fold::Leaf && !tree.analysis.snapshot.is_complete =>
            {
                return Request::say("calls are known once all files are read");
            }
            (Action::Open, Some(tree)) => tree.open_or_descend(),
            (Action::Close, Some(tree)) => tree.close_or_climb(),
            (Action::Toggle, Some(tree)) => tree.toggle(),
            (Action::FoldAll, Some(tree)) => tree.fold_all(),
            (Action::OpenLevel, Some(tree)) => {
                return say_unless(tree.open_level(), "opened a part; again for more");
            }
            (Action::NextVariant, Some(tree)) => {
                return say_unless(tree.next_variant(), "it has no other variant");
            }
            (Action::NextSite, Some(tree)) => tree.step_site(1),
            (Action::PreviousSite, Some(tree)) => tree.step_site(-1),
            (Action::FindNext, Some(tree)) => return self.row_search.find_again(tree, 1, cx),
            (Action::FindPrevious, Some(tree)) => return self.row_search.find_again(tree, -1, cx),
            (Action::CopyTree, Some(tree)) => return copy::rows(tree.rows()),
            (Action::CopyPath, Some(tree)) => {
                return copy::rows(tree.selected().lineage().into_iter());
            }
            _ => {}
        }
        Vec::new()
    }

    /// A click selects a row. On the selected row, or on its arrow, it opens or closes.
    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let area = self.blind_spots(cx.layout().tree, cx).rows_area();
        if let Some(tree) = &mut self.tree
            && let Some(row) = tree.cursor.row_at(position, area, tree.row_count())
        {
            let is_second_click = row == tree.cursor.selected && cx.screen.has_focus(Pane::Tree);
            let is_on_arrow = position.x.abs_diff(draw::arrow_column(tree, row, area)) <= 1;
            tree.select(row);
            if is_second_click || is_on_arrow {
                tree.toggle();
            }
        }
        Vec::new()
    }

    fn poll(&mut self, _: &Context) -> Vec<Request> {
        let mut requests = Vec::new();
        self.unseen.poll();
        if let Some(tree) = self.previewing.take_answer() {
            self.set_tree(tree);
        }
        if let Some((tree, movement)) = self.asking.take_answer() {
            requests.extend(self.arrive(tree, movement));
        }
        if let Some((refreshed, old)) = self.refreshing.take_answer().zip(self.tree.as_ref()) {
            match refreshed {
                Ok(mut tree) => {
                    // The user may have moved while the job ran.
                    tree.arrange_as(&old.save());
                    self.set_tree(Some(tree));
                }
                Err(error) => requests.push(Request::TreeLost(error)),
            }
        }
        if let Some(tree) = &mut self.tree {
            self.expanding.take_answer().into_iter().for_each(|found| tree.add_children(found));
            requests.extend(self.row_search.poll(tree));
        }
        requests
    }

    fn before_frame(&mut self, cx: &Context) {
        self.unseen.follow(self.tree.as_ref(), &cx.jobs);
        let height = self.page_height(cx);
        let Some(tree) = &mut self.tree else { return };
        if !cx.layout().tree.is_empty() {
            tree.follow(height);
        }
        let in_sight = tree.cursor.visible(tree.row_count(), height).map(|index| tree.row(index));
        let open = in_sight.filter(|row| self.is_kept && row.is_open());
        let awaited = BTreeSet::from_iter(open.filter_map(Row::unopened_file).map(String::from));
        awaited.difference(&self.awaited).for_each(|path| cx.index.open(path));
        self.awaited = awaited;
        if !self.refreshing.is_running()
            && let Some(analysis) = cx.index.newer_than(&tree.analysis)
        {
            let saved = tree.save();
            self.refreshing.start(&cx.jobs, move |cancel| {
                let tree = Tree::restore_fully(&saved, analysis, cancel);
                Ok(tree.inspect(|tree| tree.prepare_to_draw(height)))
            });
        }
        if !self.expanding.is_running()
            && let Some(work) = tree.missing_children()
        {
            self.expanding.start(&cx.jobs, work);
        }
    }

    fn is_loading(&self) -> bool {
        self.refreshing.is_running() || self.previewing.is_running()
    }
}

impl TreeView {
    pub fn question(&self) -> Option<&Question> {
        self.tree.as_ref().map(|tree| &tree.question)
    }

    pub fn selection(&self) -> Option<Selection> {
        let tree = self.tree.as_ref()?;
        let row = tree.selected();
        Some(Selection {
            analysis: tree.analysis.clone(),
            id: row.function().id,
            link: row.link(),
            site: row.sites().get(tree.site_index).copied(),
            site_index: tree.site_index,
            site_count: row.sites().len(),
            line: match row.link() {
                Some(Link::Removed { line, .. }) => Some(line),
                _ => None,
            },
        })
    }

    /// Whether its root is a type, a field, a variable or a constant.
    pub fn is_of_symbol(&self) -> bool {
        self.tree.as_ref().is_some_and(|it| it.row(0).function().id.is_symbol())
    }

    /// Whether a preview is on its way.
    pub fn awaits_rows(&self) -> bool {
        self.previewing.is_running()
    }

    pub fn selected_row(&self) -> Option<usize> {
        self.tree.as_ref().map(|tree| tree.cursor.selected)
    }

    /// The functions between the root and the selected row, the outermost caller first.
    pub fn path_to_selection(&self) -> Vec<StableName> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let name = |row: Row<'_>| tree.analysis.snapshot.name(row.function().id);
        let mut path = Vec::from_iter(tree.selected().lineage().into_iter().map(name));
        if tree.direction() == Direction::Callers {
            path.reverse();
        }
        path
    }

    /// The names from the root down to the selected row.
    pub fn breadcrumb(&self) -> Vec<&str> {
        let rows = self.tree.iter().flat_map(|tree| tree.selected().lineage());
        rows.map(|row| match (row.link(), row.function()) {
            (Some(Link::Removed { name, .. }), _) => name,
            (_, it) if it.is(Tags::TOP_LEVEL | Tags::CLOSURE) => it.label(),
            (_, it) => it.name(),
        })
        .collect()
    }

    /// `is_from_answer` says that the list shows an answer, which `esc` goes back to.
    pub fn hints(&self, is_from_answer: bool, cx: &Context) -> Vec<Hint> {
        use Action::*;
        let for_the_row = self.tree.iter().flat_map(|tree| {
            let (row, graph) = (tree.selected(), tree.analysis.graph());
            [
                (matches!(tree.question, Question::Paths { .. }) && row.depth() > 0)
                    .then_some((AvoidStep, "avoid step")),
                (row.sites().len() > 1).then_some((NextSite, "next site")),
                graph.variants(row.function().id).nth(1).map(|_| (NextVariant, "variant")),
                self.is_finding_rows().then_some((FindNext, "next found")),
                (tree.question.is_slow() || is_from_answer).then_some((Cancel, "back")),
                tree.analysis.costs().map(|_| (HottestPath, "hottest")),
            ]
        });
        let shows_callers = self.question().is_some_and(|it| it.direction() == Direction::Callers);
        let always = [
            match self.tree.as_ref().map(|it| it.selected().function().kind()) {
                None | Some(SymbolKind::Function) => {
                    (Flip, if shows_callers { "callees" } else { "callers" })
                }
                Some(SymbolKind::Type) if shows_callers => (Flip, "hierarchy"),
                Some(_) => (Flip, "uses"),
            },
            (Accept, if cx.is_picking { "pick" } else { "re-root" }),
            (Search, "search"),
            (Edit, "edit"),
            (Quit, "quit"),
            (Palette, "actions"),
            (Back, "back"),
            (Map, "map"),
        ];
        for_the_row.flatten().chain(always).collect()
    }

    pub fn is_finding_rows(&self) -> bool {
        !self.row_search.query.is_empty()
    }

    pub fn find_row(&mut self, text: &str, start_row: usize, cx: &Context) -> Vec<Request> {
        let Some(tree) = &mut self.tree else { return Vec::new() };
        self.row_search.find(tree, text, start_row, cx)
    }

    /// Selects `row`, if one is given.
    pub fn stop_finding_rows(&mut self, row: Option<usize>) {
        self.row_search.clear();
        if let Some((tree, row)) = self.tree.as_mut().zip(row) {
            tree.select(row);
        }
    }

    fn blind_spots(&self, pane: Rect, cx: &Context) -> BlindSpots {
        BlindSpots::new(&self.unseen.blind_spots, layout::inside(pane), cx)
    }

    /// The jobs of the old tree hold its row numbers and ids, so they end with it.
    fn set_tree(&mut self, tree: Option<Tree>) {
        self.tree = tree;
        self.previewing.cancel();
        self.refreshing.cancel();
        self.expanding.cancel();
        self.row_search.interrupt();
    }
}

fn say_unless(succeeded: bool, message: &str) -> Vec<Request> {
    if succeeded { Vec::new() } else { Request::say(message) }
}
