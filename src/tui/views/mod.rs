//! The views. Each owns its state, its actions, its jobs and its drawing.
//!
//! A view reads the shared [`Context`] and knows no other view's state. For anything beyond itself
//! it returns a [`Request`].

pub mod flame;
pub mod footer;
pub mod help;
pub mod list;
pub mod map;
pub mod overview;
pub mod packages;
pub mod palette;
pub mod prompt;
pub mod source;
pub mod tree;

use std::sync::Arc;

use ratatui::layout::Position;

use super::Effect;
use super::context::Context;
use super::layout::{Layout, Pane, Placement};
use super::widgets::canvas::Canvas;
use super::widgets::line_input::Edit;
use crate::config::Action;
use crate::graph::{CallSite, Function, FunctionId};
use crate::query::{Analysis, Link, StableName};
use tree::Question;

/// A pane or an overlay.
pub trait View {
    /// Changes nothing, and builds only the rows that are in sight.
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context);

    /// Moves the selection down by `rows`, or scrolls if there is no selection.
    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request>;

    /// How many rows a page has.
    fn page_height(&self, cx: &Context) -> usize;

    fn act(&mut self, _action: Action, _cx: &Context) -> Vec<Request> {
        Vec::new()
    }

    fn click(&mut self, _position: Position, _cx: &Context) -> Vec<Request> {
        Vec::new()
    }

    /// Whether plain characters are text for [`View::edit`], and not keys for actions.
    fn is_typing(&self) -> bool {
        false
    }

    fn edit(&mut self, _edit: Edit<'_>, _cx: &Context) -> Vec<Request> {
        Vec::new()
    }

    /// Takes the answers of its jobs that have finished.
    fn poll(&mut self, _cx: &Context) -> Vec<Request> {
        Vec::new()
    }

    /// Starts the jobs for whatever the next frame lacks, and scrolls the selection into sight. It
    /// runs once for a burst of events, which saves the work for states that are never drawn.
    fn before_frame(&mut self, _cx: &Context) {}

    /// Whether a job that is usually quick is about to change what it shows.
    fn is_loading(&self) -> bool {
        false
    }
}

/// A view that lies over the panes and takes their keys.
pub trait Overlay: View {
    fn placement(&self) -> Placement {
        Placement::Popup
    }

    /// The action that opened it, if that action closes it again.
    fn toggled_by(&self) -> Option<Action> {
        None
    }

    /// Whether [`View::act`] is to get an action that would otherwise close it, such as `Cancel`.
    fn takes(&self, _action: Action) -> bool {
        false
    }

    /// What to do when the user gives it up.
    fn dismiss(&self) -> Vec<Request> {
        vec![Request::CloseOverlay]
    }

    /// Whether it is waiting for an answer about the whole graph, which may take long.
    fn is_asking(&self) -> bool {
        false
    }

    /// The function that actions and the source pane are about, if not the tree's.
    fn selection(&self) -> Option<Selection> {
        None
    }

    fn hints(&self) -> Vec<Hint> {
        vec![(Action::Accept, "choose"), (Action::Cancel, "close")]
    }
}

/// What a view asks of the rest of the explorer.
pub enum Request {
    Say(String),
    Complain(anyhow::Error),
    Effect(Effect),
    /// Does the action as if there were no overlay.
    Act(Action),
    Focus(Pane),
    CloseOverlay,
    /// Starts a search with this query.
    Search(String),
    /// Shows the tree of the list's selection, or no tree.
    Preview(Option<Question>),
    /// The list has new rows.
    ListChanged {
        is_new_query: bool,
    },
    /// Goes to another tree, and closes any overlay.
    GoTo(Question),
    /// The tree's question has no answer in the new graph.
    TreeLost(anyhow::Error),
    /// Keeps the tree's branches that lead to a pattern.
    Narrow(String),
    /// Selects the first row of the tree, from `start_row` on, that matches `text`.
    FindRow {
        text: String,
        start_row: usize,
    },
    /// Gives up [`Request::FindRow`], and selects `start_row` again.
    StopFindingRow {
        start_row: usize,
    },
    /// Marks and lists what changed since a git revision, or with `None`, stops doing so.
    ShowChanges(Option<String>),
}

impl Request {
    pub fn say(text: impl Into<String>) -> Vec<Request> {
        vec![Request::Say(text.into())]
    }
}

/// An action for the footer to offer, with a word or two for it.
pub type Hint = (Action, &'static str);

/// The selected function, and the call by which the selection came to it.
#[derive(Clone)]
pub struct Selection {
    pub analysis: Arc<Analysis>,
    pub id: FunctionId,
    /// A root has none.
    pub link: Option<Link>,
    pub site: Option<CallSite>,
    /// Which of the row's call sites `site` is.
    pub site_index: usize,
    pub site_count: usize,
    /// The line that the list has chosen in a root, such as a frame's.
    pub line: Option<u32>,
}

impl Selection {
    pub fn function(&self) -> Function<'_> {
        self.analysis.function(self.id)
    }

    pub fn name(&self) -> StableName {
        self.analysis.snapshot.name(self.id)
    }
}
