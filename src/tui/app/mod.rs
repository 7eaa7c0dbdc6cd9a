//! Routes events to the views, and the views' requests to each other. Nothing here touches the
//! terminal.

mod actions;
mod draw;
mod indexing;
mod input;
mod requests;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::Sender;

use anyhow::Result;

use super::context::{Changes, Context, Index, Marks, Message};
use super::events::{Event, Inbox};
use super::jobs::Jobs;
use super::layout::{Pane, Screen};
use super::persistence::Storage;
use super::views::list::{ListView, Listing};
use super::views::source::SourceView;
use super::views::tree::TreeView;
use super::views::{Overlay, Request, Selection, View};
use super::{Effect, Options};
use crate::formats::trace::Stack;
use crate::query::{Filter, Input};
use crate::workspace::Lifetime;
use input::TypeAhead;

pub struct App {
    pub context: Context,
    list: ListView,
    tree: TreeView,
    source: SourceView,
    overlay: Option<Box<dyn Overlay>>,

    storage: Option<Storage>,
    /// The function to start on, until the first run of the index has ended.
    start_at: Option<String>,
    type_ahead: TypeAhead,
    effects: VecDeque<Result<Effect>>,
}

/// One of the views.
#[derive(Clone, Copy)]
enum Target {
    Pane(Pane),
    Overlay,
}

impl Target {
    const LIST: Target = Target::Pane(Pane::List);
    const TREE: Target = Target::Pane(Pane::Tree);
    const SOURCE: Target = Target::Pane(Pane::Source);
    /// The source pane is last, since it shows what the others select.
    const ALL: [Target; 4] = [Target::LIST, Target::TREE, Target::Overlay, Target::SOURCE];
}

impl App {
    pub fn new(options: Options, data_folder: Option<&Path>, events: Sender<Event>) -> Result<App> {
        let Options { index, config, at, trace, pick, profile, since } = options;
        let storage = data_folder.map(|folder| Storage::new(folder, &index.path));
        let input = Input::open(index, Lifetime::Long, &profile)?;
        let filter = Filter::new(config.hidden.clone(), config.muted.clone());
        let context = Context {
            config,
            is_picking: pick,
            screen: Screen::new(if at.is_some() { Pane::Tree } else { Pane::List }),
            message: None,
            index: Index::new(input, filter),
            changes: Changes::since(since),
            marks: Marks::default(),
            jobs: Jobs::new(events),
        };
        let (list, tree, source, type_ahead, effects) = Default::default();
        let (overlay, start_at) = (None, at);
        let mut app =
            App { context, list, tree, source, overlay, storage, start_at, type_ahead, effects };
        match app.storage.as_ref().map(Storage::bookmarks).transpose() {
            Ok(bookmarks) => app.context.marks.bookmarks = bookmarks.unwrap_or_default(),
            Err(error) => app.complain(&error),
        }
        if let Some(stacks) = trace {
            app.show_trace(stacks);
        }
        Ok(app)
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Terminal(event) => self.on_terminal_event(event),
            Event::Index(update) => self.on_index_update(update),
            Event::JobFinished => {
                self.poll_index();
                for target in Target::ALL {
                    self.send(target, |view, cx| view.poll(cx));
                }
                self.replay_type_ahead();
            }
            Event::InputWaits => {}
            Event::Ending(_until_saved) => self.save_position(),
        }
    }

    /// Gets the views ready to draw. Returns another event to handle first, if one comes in time.
    pub fn prepare_frame(&mut self, inbox: &Inbox) -> Option<Event> {
        self.context.screen.overlay = self.overlay.as_ref().map(|overlay| overlay.placement());
        self.context.screen.is_at_start = self.context.screen.focus == Pane::List
            && self.list.wants_more_room()
            && self.tree.is_previewing();
        let mut is_loading = self.context.index.is_loading();
        for target in Target::ALL {
            if let Some((view, cx)) = self.view(target) {
                view.before_frame(cx);
                is_loading |= view.is_loading();
            }
        }
        // Building tables would take a core from the jobs that the screen is waiting for.
        if !is_loading {
            self.context.index.prepare_upcoming(&self.context.jobs);
        }
        inbox.next_for_this_frame(is_loading)
    }

    /// An error ends the explorer.
    pub fn take_effect(&mut self) -> Result<Option<Effect>> {
        self.effects.pop_front().transpose()
    }

    pub fn save_position(&self) {
        if let Some((storage, saved)) = self.storage.as_ref().zip(self.tree.position_to_save()) {
            storage.save_position(&saved);
        }
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        self.context.message = Some(Message { text: format!("{error:#}"), is_error: true });
    }

    fn show_trace(&mut self, stacks: Vec<Stack>) {
        let requests = self.list.show(Listing::Trace(stacks.into()), &self.context);
        self.route(requests);
    }

    fn say(&mut self, text: impl Into<String>) {
        self.context.message = Some(Message { text: text.into(), is_error: false });
    }

    /// Calls a view, and carries out what it requests.
    fn send(&mut self, target: Target, call: impl FnOnce(&mut dyn View, &Context) -> Vec<Request>) {
        let requests = self.view(target).map(|(view, cx)| call(view, cx));
        self.route(requests.unwrap_or_default());
    }

    fn view(&mut self, target: Target) -> Option<(&mut dyn View, &Context)> {
        let view: &mut dyn View = match target {
            Target::Pane(Pane::List) => &mut self.list,
            Target::Pane(Pane::Tree) => &mut self.tree,
            Target::Pane(Pane::Source) => {
                self.source.show(self.selection());
                &mut self.source
            }
            Target::Overlay => self.overlay.as_deref_mut()?,
        };
        Some((view, &self.context))
    }

    /// The view that takes the keys.
    fn focused(&self) -> Target {
        if self.overlay.is_some() {
            Target::Overlay
        } else {
            Target::Pane(self.context.screen.focus)
        }
    }

    fn selection(&self) -> Option<Selection> {
        self.overlay.as_ref().and_then(|it| it.selection()).or_else(|| {
            let selection = self.tree.selection()?;
            Some(Selection { line: self.list.line_of(&selection).or(selection.line), ..selection })
        })
    }
}
