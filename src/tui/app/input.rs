//! From keys, pastes and the mouse to the view that they are for.

use std::collections::VecDeque;

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Size};

use super::{App, Target};
use crate::config::{Action, Key};
use crate::formats::trace::{self, MAX_TRACE_BYTES};
use crate::tui::layout::{Pane, Placement};
use crate::tui::views::View;
use crate::tui::widgets::line_input::Edit;

const LINES_IN_A_WHEEL_NOTCH: isize = 3;

/// Keys that were typed before the rows that they are meant for had been found.
#[derive(Default)]
pub struct TypeAhead {
    events: VecDeque<Event>,
    /// They were typed with nothing to see, so the best of the first few files will not do.
    needs_whole_graph: bool,
}

impl TypeAhead {
    pub fn is_waiting_for_index(&self) -> bool {
        self.needs_whole_graph && !self.events.is_empty()
    }
}

impl App {
    pub(super) fn is_typing(&self) -> bool {
        match &self.overlay {
            Some(overlay) => overlay.is_typing(),
            None => self.context.screen.focus == Pane::List && self.list.is_typing(),
        }
    }

    pub(super) fn on_terminal_event(&mut self, event: Event) {
        match event {
            Event::Resize(width, height) => self.context.screen.size = Size::new(width, height),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            // Windows reports the release of a key as well.
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(_) | Event::Paste(_) if self.must_wait(&event) => {
                self.type_ahead.needs_whole_graph |= self.is_starting();
                self.type_ahead.events.push_back(event);
            }
            Event::Key(key) => self.on_key(key.into()),
            Event::Paste(text) => self.on_paste(&text),
            Event::FocusGained | Event::FocusLost => {}
        }
    }

    pub(super) fn replay_type_ahead(&mut self) {
        let is_partial = self.context.index.progress.is_some() || self.list.is_loading();
        if !(self.awaits_rows() || (self.type_ahead.needs_whole_graph && is_partial)) {
            for event in std::mem::take(&mut self.type_ahead).events {
                self.on_terminal_event(event);
            }
        }
    }

    fn is_starting(&self) -> bool {
        self.context.index.current().is_none() || self.start_at.is_some()
    }

    fn awaits_rows(&self) -> bool {
        self.is_starting()
            || self.list.awaits_rows()
            || self.source.is_following()
            || self.tree.awaits_rows() && self.context.screen.focus != Pane::List
            || self.overlay.as_ref().is_some_and(|overlay| overlay.is_loading())
    }

    fn is_overlay_asking(&self) -> bool {
        self.overlay.as_ref().is_some_and(|overlay| overlay.is_asking())
    }

    fn must_wait(&self, event: &Event) -> bool {
        let key = event.as_key_event().map(Key::from);
        let action = key.and_then(|key| self.context.config.keymap.action(key, self.is_typing()));
        match action {
            Some(Action::Interrupt | Action::Suspend | Action::Repaint) => false,
            Some(Action::Cancel) if self.type_ahead.is_waiting_for_index() => false,
            Some(Action::Cancel) if self.is_overlay_asking() => false,
            _ if !self.type_ahead.events.is_empty() => true,
            _ if self.overlay.as_ref().is_some_and(|overlay| !overlay.is_loading()) => false,
            None | Some(Action::Quit | Action::Help | Action::Cancel | Action::Search) => false,
            Some(action) => !action.is_for_typing() && self.awaits_rows(),
        }
    }

    /// It is taken for a stack trace. Failing that, its first line is typed.
    fn on_paste(&mut self, text: &str) {
        let mut lines = text.trim().split(['\r', '\n']);
        let first = lines.next().unwrap_or_default();
        let is_no_query = lines.next().is_some() || first.len() > MAX_TRACE_BYTES;
        if self.overlay.is_none() && (is_no_query || !self.list.seeks_text()) {
            match trace::read(text) {
                Ok(stacks) => return self.show_trace(stacks),
                Err(error) if is_no_query => self.complain(&error.context("the paste")),
                Err(_) => {}
            }
        }
        if first.len() <= MAX_TRACE_BYTES {
            self.edit(Edit::Insert(first));
        }
    }

    fn on_key(&mut self, key: Key) {
        self.context.message = None;
        match (self.context.config.keymap.action(key, self.is_typing()), key.character()) {
            (Some(action), _) if action.is_for_typing() => self.edit(Edit::Action(action)),
            (Some(action), _) => self.act(action),
            (None, Some(typed)) => self.edit(Edit::Insert(typed.encode_utf8(&mut [0; 4]))),
            (None, None) => {}
        }
    }

    fn edit(&mut self, edit: Edit<'_>) {
        if self.is_typing() {
            self.send(self.focused(), |view, cx| view.edit(edit, cx));
        }
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let pane = self.context.layout().pane_at(position);
        let rows = match mouse.kind {
            MouseEventKind::ScrollDown => LINES_IN_A_WHEEL_NOTCH,
            MouseEventKind::ScrollUp => -LINES_IN_A_WHEEL_NOTCH,
            MouseEventKind::Down(MouseButton::Left) => return self.on_click(position, pane),
            _ => return,
        };
        let target = match (self.context.screen.overlay, pane) {
            (None | Some(Placement::AboveSource), Some(pane)) => Target::Pane(pane),
            _ => Target::Overlay,
        };
        self.send(target, |view, cx| view.step(rows, cx));
    }

    fn on_click(&mut self, position: Position, pane: Option<Pane>) {
        self.context.message = None;
        let is_in_popup = self.context.layout().popup.contains(position);
        match (self.context.screen.overlay, pane) {
            (None, None) => {}
            (None, Some(pane)) => {
                // The view is to see where the focus was, and may then move it on.
                let requests = self.view(Target::Pane(pane)).map(|(it, cx)| it.click(position, cx));
                self.focus(pane);
                self.route(requests.unwrap_or_default());
            }
            (Some(Placement::Footer), _) => self.act(Action::Cancel),
            (Some(Placement::Popup), _) if !is_in_popup => self.act(Action::Cancel),
            (Some(_), _) => self.send(Target::Overlay, |view, cx| view.click(position, cx)),
        }
    }
}
