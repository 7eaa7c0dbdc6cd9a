//! Carries out what one view asks of the others.

use super::App;

use crate::tui::context::Changes;
use crate::tui::layout::Pane;
use crate::tui::views::list::Listing;
use crate::tui::views::{Overlay, Request};

impl App {
    pub(super) fn route(&mut self, requests: impl IntoIterator<Item = Request>) {
        for request in requests {
            let further = self.carry_out(request);
            self.route(further);
        }
    }

    pub(super) fn focus(&mut self, pane: Pane) {
        self.context.screen.focus = pane;
        match pane {
            Pane::List => self.list.gain_focus(),
            Pane::Tree | Pane::Source => self.tree.keep_preview(),
        }
    }

    pub(super) fn set_overlay(&mut self, overlay: Option<Box<dyn Overlay>>) {
        self.context.screen.overlay = overlay.as_ref().map(|overlay| overlay.placement());
        self.overlay = overlay;
    }

    /// Returns the requests that follow from it.
    fn carry_out(&mut self, request: Request) -> Vec<Request> {
        let cx = &self.context;
        match request {
            Request::Say(text) => self.say(text),
            Request::Complain(error) => self.complain(&error),
            Request::Effect(effect) => self.effects.push_back(Ok(effect)),
            Request::Act(action) => return self.act_in_panes(action),
            Request::Focus(pane) => self.focus(pane),
            Request::CloseOverlay => self.set_overlay(None),
            Request::Search(query) => return self.list.search_for(&query, cx),
            Request::Preview(question) => self.tree.preview(question, cx),
            Request::ListChanged { is_new_query } => {
                let is_choosing = is_new_query && cx.screen.focus == Pane::List;
                // A preview would cancel a tree that is on its way, such as the last position.
                let follows_list = self.tree.is_previewing() && !self.tree.is_asking();
                if (is_choosing || follows_list) && self.start_at.is_none() {
                    self.tree.preview(self.list.question(), cx);
                }
            }
            Request::GoTo(question) => {
                self.set_overlay(None);
                self.focus(Pane::Tree);
                return self.tree.go_to(question.into(), &self.context);
            }
            Request::TreeLost(error) => {
                self.tree.preview(None, cx);
                // The list's next rows bring a new preview. An upcoming graph will bring those.
                if !cx.index.has_upcoming() {
                    self.list.refresh(cx);
                }
                self.complain(&error);
            }
            Request::Narrow(pattern) => {
                return self.tree.narrowed(pattern).map(Request::GoTo).into_iter().collect();
            }
            Request::FindRow { text, start_row } => {
                return self.tree.find_row(&text, start_row, cx);
            }
            Request::StopFindingRow { start_row } => self.tree.stop_finding_rows(Some(start_row)),
            Request::ShowChanges(revision) => {
                let cx = &mut self.context;
                cx.changes = Changes::since(revision);
                cx.changes.compare_anew(&mut cx.index, &cx.jobs);
                match cx.changes.revision {
                    Some(_) => return self.list.show(Listing::Impact, cx),
                    None if self.list.shows_answer() => self.list.leave_answer(cx),
                    None => self.list.refresh(cx),
                }
            }
        }
        Vec::new()
    }
}
