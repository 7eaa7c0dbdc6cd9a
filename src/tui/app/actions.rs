//! Which view, or which part of the shared state, an action is for.

use super::{App, Target};
use crate::config::{Action, Group};
use crate::tui::layout::Pane;
use crate::tui::views::flame::FlameView;
use crate::tui::views::help::Help;
use crate::tui::views::list::Listing;
use crate::tui::views::map::MapView;
use crate::tui::views::overview::OverviewView;
use crate::tui::views::packages::PackagesView;
use crate::tui::views::palette::Palette;
use crate::tui::views::prompt::{Prompt, Purpose};
use crate::tui::views::tree::Question;
use crate::tui::views::{Overlay, Request, Selection, View};
use crate::tui::widgets::cursor;
use crate::tui::{Effect, Outcome};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        // A tree can come after the focus did, and is the user's own once they act in it.
        if self.context.screen.focus != Pane::List {
            self.tree.keep_preview();
        }
        let requests = match &mut self.overlay {
            Some(overlay) if action.group() != Group::Moving => {
                // Keys that were typed ahead were meant for the answer that is being given up.
                if action == Action::Cancel && overlay.is_asking() {
                    self.type_ahead = Default::default();
                }
                match action {
                    Action::Interrupt | Action::Suspend | Action::Repaint => {
                        vec![Request::Act(action)]
                    }
                    _ if overlay.takes(action) => overlay.act(action, &self.context),
                    Action::Cancel | Action::Quit => overlay.dismiss(),
                    _ if overlay.toggled_by() == Some(action) => overlay.dismiss(),
                    Action::Help
                    | Action::Palette
                    | Action::Search
                    | Action::Packages
                    | Action::Flame => {
                        overlay.dismiss().into_iter().chain([Request::Act(action)]).collect()
                    }
                    _ => overlay.act(action, &self.context),
                }
            }
            _ => self.act_in_panes(action),
        };
        self.route(requests);
    }

    pub(super) fn act_in_panes(&mut self, action: Action) -> Vec<Request> {
        use Action::*;
        let (focus, is_picking) = (self.context.screen.focus, self.context.is_picking);
        let perform = |effect| vec![Request::Effect(effect)];
        match action {
            Map | Mark | Paths | Data if self.selection().is_some_and(|it| it.id.is_symbol()) => {
                self.say("that is for functions; select one");
            }
            Reach if self.tree.is_of_symbol() => self.say("only a tree of calls can be narrowed"),
            Quit | Interrupt => return perform(Effect::Quit(Outcome::Quit)),
            Suspend => return perform(Effect::Suspend),
            Repaint => return perform(Effect::Repaint),
            Cancel => return self.cancel(),
            Reload => {
                self.reload();
                self.say("looking for changed files");
            }
            NextPane => self.focus(focus.next()),
            PreviousPane => self.focus(focus.next().next()),
            Zoom => self.context.screen.is_zoomed ^= true,
            Flame if self.context.index.input.profile().is_none() => {
                self.say("there is no profile; start with --profile FILE");
            }
            Help | Palette | Overview | Packages | Flame | Map | FindRow | Reach | Impact => {
                if let Some(overlay) = self.overlay_for(action) {
                    self.set_overlay(Some(overlay));
                    return Vec::from_iter(
                        (action == FindRow).then_some(Request::Focus(Pane::Tree)),
                    );
                }
            }

            Search => {
                if focus != Pane::List {
                    self.list.leave_answer(&self.context);
                }
                self.focus(Pane::List);
                self.list.open_query();
            }
            Accept | Open | Close if focus == Pane::List => self.forward(Target::LIST, action),
            Cycles | Unused | Bookmarks => self.forward(Target::LIST, action),

            Accept if is_picking => {
                self.source.show(self.selection());
                return self.source.pick(&self.context);
            }
            Accept | Open | Close if focus == Pane::Source && self.overlay.is_none() => {
                self.forward(Target::SOURCE, action);
            }
            Accept | ReRoot | Flip | Data | Paths | Mark | Bookmark => {
                return self.selection().map(|it| self.act_on(&it, action)).unwrap_or_default();
            }
            Back | Forward | CopyTree | CopyPath | AvoidStep => self.forward(Target::TREE, action),
            CopyRow => self.forward(Target::SOURCE, action),
            SortByCost => self.sort_by_cost(!self.context.index.sorts_by_cost()),
            HottestPath => {
                self.sort_by_cost(true);
                let requests = self.tree.act(action, &self.context);
                // The path speaks for itself, if there is one.
                self.context.message.take_if(|_| !requests.is_empty());
                return requests;
            }
            _ => self.act_by_group(action),
        }
        Vec::new()
    }

    fn act_by_group(&mut self, action: Action) {
        match action.group() {
            Group::Moving => self.send(self.focused(), |view, cx| {
                let rows = cursor::rows_moved(action, view.page_height(cx));
                rows.map(|rows| view.step(rows, cx)).unwrap_or_default()
            }),
            Group::Tree => {
                if self.context.screen.focus == Pane::List {
                    self.focus(Pane::Tree);
                }
                self.forward(Target::TREE, action);
                // Stepping through call sites also takes the source pane off the definition.
                self.forward(Target::SOURCE, action);
            }
            Group::Source => self.forward(Target::SOURCE, action),
            Group::Noise => {
                let selection = self.selection();
                let function = selection.as_ref().map(Selection::function);
                let message = self.context.index.change_filter(action, function);
                self.route(message.map(Request::Say));
                self.list.refresh(&self.context);
            }
            Group::General | Group::Questions | Group::Saving | Group::Typing => {}
        }
    }

    /// The actions that are about the selected function, whichever view has selected it.
    fn act_on(&mut self, selection: &Selection, action: Action) -> Vec<Request> {
        let (cx, snapshot, id) = (&mut self.context, &selection.analysis.snapshot, selection.id);
        let question = match action {
            Action::Mark if cx.marks.toggle_path_start(snapshot, id) => {
                let key = cx.key_name(Action::Paths).unwrap_or("the paths action".to_owned());
                let name = selection.function().label();
                return Request::say(format!(
                    "marked {name}; select another function and press {key}"
                ));
            }
            Action::Mark => return Request::say("mark removed"),
            Action::Bookmark => {
                let is_new = cx.marks.toggle_bookmark(snapshot, id, self.storage.as_ref());
                if *self.list.listing() == Listing::Bookmarks || self.list.is_at_start() {
                    self.list.refresh(cx);
                }
                return match is_new {
                    Ok(true) => Request::say("bookmarked"),
                    Ok(false) => Request::say("bookmark forgotten"),
                    Err(error) => vec![Request::Complain(error)],
                };
            }
            Action::Paths => {
                let from = cx.marks.path_start.clone().filter(|it| !snapshot.is_named(id, it));
                Some(Question::Paths { from, to: selection.name(), avoided: Vec::new() })
            }
            Action::Data => Some(Question::Data { root: selection.name() }),
            Action::Flip => self.tree.flipped(selection),
            _ => self.tree.re_rooted(selection, cx),
        };
        question.map(Request::GoTo).into_iter().collect()
    }

    /// `None` if there is nothing yet for the overlay to be about.
    fn overlay_for(&self, action: Action) -> Option<Box<dyn Overlay>> {
        let cx = &self.context;
        // What the first screen happens to select is no place to open a view on.
        let is_chosen = !(self.list.is_at_start() && self.tree.is_previewing());
        Some(match action {
            Action::Help => Box::new(Help::new(&cx.config)),
            Action::Palette => Box::new(Palette::default()),
            Action::Overview => Box::new(OverviewView::new(cx.index.current()?.clone(), cx)),
            Action::Map => Box::new(MapView::new(self.selection()?, cx)),
            Action::Packages => Box::new(PackagesView::new(
                cx.index.current()?.clone(),
                self.selection().filter(|_| is_chosen),
                cx,
            )),
            Action::Flame => {
                let path = if is_chosen { self.tree.path_to_selection() } else { Vec::new() };
                Box::new(FlameView::new(cx.index.current()?.clone(), &path, cx))
            }
            Action::FindRow => {
                Box::new(Prompt::new(Purpose::FindRow { start_row: self.tree.selected_row()? }, ""))
            }
            Action::Reach => Box::new(Prompt::new(Purpose::Reach, self.tree.question()?.pattern())),
            Action::Impact => {
                let revision = cx.changes.revision.as_deref().unwrap_or("HEAD");
                Box::new(Prompt::new(Purpose::Revision, revision))
            }
            _ => return None,
        })
    }

    /// Undoes one thing. A question that is running comes first, then the most recent kind of step.
    fn cancel(&mut self) -> Vec<Request> {
        let (screen, shows_answer) = (self.context.screen, self.list.shows_answer());
        if self.type_ahead.is_waiting_for_index() {
            self.type_ahead = Default::default();
        } else if self.tree.is_asking() {
            self.tree.stop_asking();
        } else if self.is_typing() && shows_answer && !self.list.is_asking() {
            self.list.close_query();
        } else if screen.focus == Pane::List || self.list.is_asking() {
            self.list.leave_answer(&self.context);
            let requests = self.tree.drop_preview(&self.context);
            self.focus(Pane::Tree);
            return requests;
        } else if screen.is_zoomed {
            self.context.screen.is_zoomed = false;
        } else if self.tree.is_finding_rows() {
            self.tree.stop_finding_rows(None);
        } else if screen.focus == Pane::Source {
            self.focus(Pane::Tree);
        } else if shows_answer {
            self.focus(Pane::List);
        } else {
            return self.tree.leave_answer(&self.context);
        }
        Vec::new()
    }

    fn sort_by_cost(&mut self, sorts_by_cost: bool) {
        let message = self.context.index.sort_by_cost(sorts_by_cost);
        self.say(message);
        self.list.refresh(&self.context);
    }

    fn forward(&mut self, target: Target, action: Action) {
        self.send(target, |view, cx| view.act(action, cx));
    }
}
