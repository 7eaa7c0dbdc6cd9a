//! From a key to an action, and from an action to the part of the state that it changes.

use std::collections::VecDeque;

use crossterm::event::{Event, KeyEventKind};
use ratatui::layout::Size;

use super::{App, Effect, Overlay, Prompt};
use crate::config::{Action, Key};
use crate::query::{Exports, Noise, Recursion};
use crate::tui::finder::Listing;
use crate::tui::layout::{self, Pane};
use crate::tui::line_input::LineInput;
use crate::tui::workers::Lane;
use crate::tui::{Outcome, cursor};

/// Keys that were typed ahead of the rows that they are meant for.
#[derive(Default)]
pub struct HeldKeys {
    events: VecDeque<Event>,
    /// They were typed with nothing to see, so the best of the first few files will not do.
    need_whole_graph: bool,
}

impl HeldKeys {
    pub fn are_waiting_for_index(&self) -> bool {
        self.need_whole_graph && !self.events.is_empty()
    }
}

impl App {
    pub fn is_typing(&self) -> bool {
        match self.overlay {
            Some(Overlay::Palette { .. } | Overlay::Prompt { .. }) => true,
            Some(_) => false,
            None => self.focus == Pane::List && self.is_query_open,
        }
    }

    pub(super) fn on_terminal_event(&mut self, event: Event) {
        match event {
            Event::Resize(width, height) => self.size = Size::new(width, height),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            // Windows reports the release of a key as well.
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(_) | Event::Paste(_) if self.must_hold(&event) => {
                self.held_keys.need_whole_graph |=
                    self.lens.is_none() || self.indexing.at.is_some();
                self.held_keys.events.push_back(event);
            }
            Event::Key(key) => self.on_key(key.into()),
            Event::Paste(text) => {
                self.edit_line(|input| {
                    input.insert(text.trim().lines().next().unwrap_or_default())
                });
            }
            Event::FocusGained | Event::FocusLost => {}
        }
    }

    pub(super) fn release_held_keys(&mut self) {
        let is_in_part = self.indexing.progress.is_some() || self.workers.is_busy(Lane::Search);
        let needs_more = self.held_keys.need_whole_graph && is_in_part;
        if !needs_more && !self.are_rows_awaited() {
            for event in std::mem::take(&mut self.held_keys).events {
                self.on_terminal_event(event);
            }
        }
    }

    fn are_rows_awaited(&self) -> bool {
        self.lens.is_none()
            || self.indexing.at.is_some()
            || self.is_query_unanswered()
            || self.workers.is_busy(Lane::Overlay)
    }

    fn must_hold(&self, event: &Event) -> bool {
        let key = event.as_key_event().map(Key::from);
        let action = key.and_then(|key| self.config.keymap.action(key, self.is_typing()));
        match action {
            Some(Action::Interrupt | Action::Suspend | Action::Repaint) => false,
            Some(Action::Cancel) if self.held_keys.are_waiting_for_index() => false,
            Some(Action::Quit) if self.held_keys.events.is_empty() => false,
            _ if !self.held_keys.events.is_empty() => true,
            _ if self.overlay.is_some() && !self.workers.is_busy(Lane::Overlay) => false,
            None | Some(Action::Help | Action::Cancel | Action::Search) => false,
            Some(action) => !action.is_for_typing() && self.are_rows_awaited(),
        }
    }

    fn on_key(&mut self, key: Key) {
        self.message = None;
        match (self.config.keymap.action(key, self.is_typing()), key.character()) {
            (Some(action), _) if action.is_for_typing() => self.edit_line(|it| it.edit(action)),
            (Some(action), _) => self.act(action),
            (None, Some(typed)) => self.edit_line(|it| it.insert(typed.encode_utf8(&mut [0; 4]))),
            (None, None) => {}
        }
    }

    fn edit_line(&mut self, edit: impl FnOnce(&mut LineInput)) {
        if !self.is_typing() {
            return;
        }
        if let Some(Overlay::Palette { input, .. } | Overlay::Prompt { input, .. }) =
            &mut self.overlay
        {
            edit(input);
            return self.on_overlay_text_changed();
        }
        let before = self.finder.input.text().to_owned();
        edit(&mut self.finder.input);
        if self.finder.input.text() != before {
            self.on_query_changed();
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        // A tree can come after the focus did, and is the user's own once they act in it.
        self.history.keep_preview(self.focus != Pane::List && self.tree.is_some());
        if self.act_in_overlay(action) {
            return;
        }
        let layout = self.layout();
        let pane = match self.focus {
            Pane::List => layout.list_rows(),
            Pane::Tree => layout::inside(layout.tree),
            Pane::Details => self.source_area(),
        };
        if let Some(rows) = cursor::rows_moved(action, pane.height.into()) {
            return self.move_in(self.focus, rows);
        }
        match action {
            Action::Quit | Action::Interrupt => self.ask_for(Effect::Quit(Outcome::Quit)),
            Action::Suspend => self.ask_for(Effect::Suspend),
            Action::Repaint => self.ask_for(Effect::Repaint),
            Action::Reload => {
                self.reload();
                self.say("looking for changed files");
            }
            Action::Cancel => self.cancel(),
            Action::Search => self.open_query(),
            Action::Help => self.overlay = Some(Overlay::Help { top: 0 }),
            Action::Palette => self.open_palette(),
            Action::NextPane => self.focus_on(next_pane(self.focus)),
            Action::PreviousPane => self.focus_on(next_pane(next_pane(self.focus))),
            Action::Zoom => self.is_zoomed ^= true,

            Action::Accept | Action::Open if self.focus == Pane::List => self.accept_item(),
            Action::Accept if self.is_picking => self.pick(),
            Action::Accept | Action::ReRoot => self.re_root(false),
            Action::Flip => self.re_root(true),
            Action::Back => self.go_back(),
            Action::Forward => self.go_forward(),
            Action::FindRow => self.open_prompt(Prompt::FindRow),

            Action::ToggleDefinition => self.details.prefers_definition ^= true,
            Action::ScrollSourceDown => self.scroll_source(3),
            Action::ScrollSourceUp => self.scroll_source(-3),
            Action::Edit => self.edit_source(),

            Action::Mark => self.toggle_mark(),
            Action::Paths => self.show_paths(),
            Action::Reach => self.open_prompt(Prompt::Reach),
            Action::Impact => self.open_prompt(Prompt::Revision),
            Action::Cycles => {
                self.list_in_turn([Recursion::Direct, Recursion::Indirect].map(Listing::Cycles));
            }
            Action::Unused => {
                self.list_in_turn([Exports::Used, Exports::Ignored].map(Listing::Unused));
            }
            Action::Overview => self.open_overview(),
            Action::Map => self.open_map(),
            Action::SortByCost => self.sort_by_cost(!self.sorts_by_cost),
            Action::HottestPath => self.open_hottest_path(),

            Action::HideTests => self.toggle_noise(Noise::Tests),
            Action::HideExternals => self.toggle_noise(Noise::Externals),
            Action::HideGenerated => self.toggle_noise(Noise::Generated),
            Action::HideReferences => self.toggle_noise(Noise::References),
            Action::HideDoubtful => self.toggle_noise(Noise::Doubtful),
            Action::MuteFunction => self.mute_function(),
            Action::MutePackage => self.mute_package(),
            Action::ShowEverything => self.change_filter(|filter| *filter = Default::default()),

            Action::CopyRow => self.copy_row(),
            Action::CopyTree => self.copy_tree(),
            Action::CopyPath => self.copy_path(),
            Action::Bookmark => self.toggle_bookmark(),
            Action::Bookmarks => self.list(Listing::Bookmarks),

            _ => self.act_in_tree(action),
        }
    }

    pub(super) fn move_in(&mut self, pane: Pane, rows: isize) {
        match (pane, &mut self.tree) {
            (Pane::List, _) => self.move_in_list(rows),
            (Pane::Tree, Some(tree)) => tree.step(rows),
            (Pane::Tree, None) => {}
            (Pane::Details, _) => self.scroll_source(rows),
        }
    }

    pub(super) fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        match pane {
            Pane::List => self.is_query_open = self.finder.listing == Listing::Functions,
            Pane::Tree | Pane::Details => self.history.keep_preview(self.tree.is_some()),
        }
    }

    /// Undoes one thing, the most recent kind first.
    fn cancel(&mut self) {
        let is_listing = self.finder.listing != Listing::Functions;
        if self.held_keys.are_waiting_for_index() {
            self.held_keys = HeldKeys::default();
        } else if self.workers.is_busy(Lane::Question) || self.workers.is_busy(Lane::Overlay) {
            self.workers.cancel(Lane::Question);
            self.workers.cancel(Lane::Overlay);
        } else if self.is_typing() && is_listing {
            self.is_query_open = false;
        } else if self.focus == Pane::List {
            self.leave_listing();
            self.drop_preview();
            self.focus_on(Pane::Tree);
        } else if self.is_zoomed {
            self.is_zoomed = false;
        } else if !self.row_query.is_empty() {
            self.row_query = Default::default();
        } else if self.focus == Pane::Details {
            self.focus = Pane::Tree;
        } else if is_listing {
            self.focus_on(Pane::List);
        } else {
            self.leave_question();
        }
    }
}

fn next_pane(pane: Pane) -> Pane {
    match pane {
        Pane::List => Pane::Tree,
        Pane::Tree => Pane::Details,
        Pane::Details => Pane::List,
    }
}
