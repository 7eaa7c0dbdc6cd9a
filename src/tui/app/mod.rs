//! The explorer's state, and how each event changes it. Nothing here draws or touches the terminal.

mod details;
mod inbox;
mod indexing;
mod keeping;
mod keys;
mod listing;
mod mouse;
mod navigation;
mod noise;
mod overlay;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use ratatui::layout::Size;

pub use details::{Details, Subject};
pub use inbox::{Event, Inbox};
pub use overlay::{Overlay, OverviewRow, Prompt, actions_matching};

use super::finder::Finder;
use super::layout::{self, Layout, Pane};
use super::memory::Memory;
use super::snapshot::{Lens, Name};
use super::sources::Sources;
use super::tree::Tree;
use super::workers::Workers;
use super::{Options, Outcome};
use crate::config::Config;
use crate::query::{Filter, Noise};
use crate::search::Query;
use indexing::Indexing;
use keys::HeldKeys;
use navigation::History;

pub struct App {
    pub config: Config,
    pub is_picking: bool,
    pub size: Size,
    pub focus: Pane,
    pub is_zoomed: bool,
    /// Whether the list's query takes the keys while the list has the focus.
    pub is_query_open: bool,
    pub overlay: Option<Overlay>,
    /// Shown in the footer until the next key.
    pub message: Option<Message>,

    pub indexing: Indexing,
    /// The newest graph, as the user has chosen to see it.
    pub lens: Option<Arc<Lens>>,
    pub filter: Filter,
    sorts_by_cost: bool,

    pub finder: Finder,
    /// The search for functions, while another listing has its pane.
    shelved_finder: Option<Finder>,
    pub tree: Option<Tree>,
    history: History,
    /// What was last looked for within the tree.
    pub row_query: Query,
    pub details: Details,
    pub sources: Sources,

    pub mark: Option<Name>,
    pub bookmarks: Vec<Name>,
    memory: Option<Memory>,

    pub workers: Workers,
    pub held_keys: HeldKeys,
    effects: VecDeque<anyhow::Result<Effect>>,
}

/// Something for the terminal's owner to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Quit(Outcome),
    Edit { file: PathBuf, line: u32 },
    Copy(String),
    Suspend,
    Repaint,
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

impl App {
    pub fn new(
        options: Options,
        data_folder: Option<&Path>,
        events: Sender<Event>,
    ) -> anyhow::Result<App> {
        let indexing = Indexing::new(&options, events.clone())?;
        let mut filter = Filter::default();
        let hidden = Noise::ALL.into_iter().filter(|noise| options.config.hidden.contains(noise));
        filter.hidden.extend(hidden);
        options.config.muted.iter().for_each(|name| filter.mute(name));
        let mut app = App {
            is_picking: options.pick,
            size: Size::default(),
            focus: if options.at.is_some() { Pane::Tree } else { Pane::List },
            is_zoomed: false,
            is_query_open: true,
            overlay: None,
            message: None,
            lens: None,
            filter,
            sorts_by_cost: indexing.has_profile(),
            indexing,
            finder: Finder::default(),
            shelved_finder: None,
            tree: None,
            history: History::default(),
            row_query: Query::default(),
            details: Details::default(),
            sources: Sources::default(),
            mark: None,
            bookmarks: Vec::new(),
            memory: data_folder.map(|folder| Memory::new(folder, &options.index.path)),
            workers: Workers::new(events)?,
            held_keys: HeldKeys::default(),
            effects: VecDeque::new(),
            config: options.config,
        };
        app.recall_bookmarks();
        Ok(app)
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Terminal(event) => self.on_terminal_event(event),
            Event::Index(update) => self.on_index_update(update),
            Event::Reply(reply) => {
                if let Some(apply) = self.workers.accept(reply) {
                    apply(self);
                    self.release_held_keys();
                }
            }
            Event::InputWaits => {}
        }
    }

    /// Asks for whatever the next frame lacks, and scrolls each selection into sight. Run once for
    /// a burst of events, it spares the work for states that are never drawn.
    pub fn catch_up(&mut self) {
        self.catch_up_tree();
        self.catch_up_overlay();
        self.catch_up_details();
        let layout = self.layout();
        let item_count = self.finder.items().len();
        if !layout.list.is_empty() {
            self.finder.cursor.follow(item_count, layout.list_rows().height.into());
        }
        if let Some(tree) = self.tree.as_mut().filter(|_| !layout.tree.is_empty()) {
            tree.follow(layout::inside(layout.tree).height.into());
        }
    }

    /// An error ends the explorer.
    pub fn take_effect(&mut self) -> anyhow::Result<Option<Effect>> {
        self.effects.pop_front().transpose()
    }

    pub fn layout(&self) -> Layout {
        self.layout_at(self.size)
    }

    pub fn layout_at(&self, size: Size) -> Layout {
        let has_map = matches!(self.overlay, Some(Overlay::Map(_)));
        Layout::new(size, self.focus, self.is_zoomed, has_map)
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        self.message = Some(Message { text: format!("{error:#}"), is_error: true });
    }

    fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    fn ask_for(&mut self, effect: Effect) {
        self.effects.push_back(Ok(effect));
    }
}
