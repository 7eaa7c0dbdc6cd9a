//! Whatever lies over the panes and takes their keys.

use std::sync::Arc;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ratatui::text::Span;

use super::App;
use crate::config::{Action, Group};
use crate::graph::{Direction, FunctionId};
use crate::search::Query;
use crate::tui::cursor::{self, Cursor};
use crate::tui::finder::Listing;
use crate::tui::layout::Layout;
use crate::tui::layout::{self, Pane};
use crate::tui::line_input::LineInput;
use crate::tui::map::Map;
use crate::tui::snapshot::{Lens, Name};
use crate::tui::tree::Question;
use crate::tui::view;
use crate::tui::workers::Lane;

pub enum Overlay {
    Help {
        top: usize,
    },
    Palette {
        input: LineInput,
        cursor: Cursor,
    },
    /// A question in the footer. `start_row` is where the tree's selection was.
    Prompt {
        prompt: Prompt,
        input: LineInput,
        start_row: usize,
    },
    Overview {
        rows: Vec<OverviewRow>,
        cursor: Cursor,
    },
    Map(Box<Map>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompt {
    FindRow,
    Reach,
    Revision,
}

pub struct OverviewRow {
    pub spans: Vec<Span<'static>>,
    /// Where choosing the row leads.
    pub tree: Option<(Name, Direction)>,
}

/// The actions for the palette, best first.
pub fn actions_matching(text: &str) -> Vec<Action> {
    let matcher = SkimMatcherV2::default().ignore_case();
    let score = |action: Action| {
        let words = format!("{} {}", action.name(), action.description());
        text.split_whitespace().map(|word| matcher.fuzzy_match(&words, word)).sum::<Option<i64>>()
    };
    let actions = Action::ALL.iter().filter(|it| !it.is_for_typing() && **it != Action::Palette);
    let mut scored: Vec<_> = actions.filter_map(|&it| Some((score(it)?, it))).collect();
    scored.sort_by_key(|&(score, action)| (-score, action.group() != Group::Questions));
    scored.into_iter().map(|(_, action)| action).collect()
}

impl App {
    pub(super) fn open_palette(&mut self) {
        let (input, cursor) = Default::default();
        self.overlay = Some(Overlay::Palette { input, cursor });
    }

    pub(super) fn open_prompt(&mut self, prompt: Prompt) {
        let offered = match (prompt, self.tree.as_ref().map(|tree| &tree.question)) {
            (Prompt::Revision, _) => self.indexing.since.as_deref().unwrap_or("HEAD"),
            (Prompt::Reach, Some(Question::Reaching { pattern, .. })) => pattern,
            (_, Some(_)) => "",
            (_, None) => return,
        };
        let start_row = self.tree.as_ref().map_or(0, |tree| tree.cursor.selected);
        self.overlay =
            Some(Overlay::Prompt { prompt, input: LineInput::offering(offered), start_row });
        if prompt == Prompt::FindRow {
            self.focus_on(Pane::Tree);
        }
    }

    pub(super) fn open_overview(&mut self) {
        let (Some(lens), theme) = (self.lens.clone(), self.config.theme.clone()) else { return };
        self.workers.run(
            Lane::Overlay,
            move || view::overview_rows(&lens, &theme),
            |app, rows| app.overlay = Some(Overlay::Overview { rows, cursor: Cursor::default() }),
        );
    }

    pub(super) fn open_map(&mut self) {
        if let Some(subject) = self.subject() {
            self.centre_map(subject.lens.clone(), subject.id);
        }
    }

    /// Whether the overlay took the action. Those that it leaves go to the panes beneath.
    pub(super) fn act_in_overlay(&mut self, action: Action) -> bool {
        let Some(overlay) = &self.overlay else { return false };
        let layout = self.layout();
        let area = if matches!(overlay, Overlay::Map(_)) { layout.map } else { layout.popup };
        if let Some(rows) = cursor::rows_moved(action, layout::inside(area).height.into()) {
            self.move_in_overlay(rows);
            return true;
        }
        match (overlay, action) {
            (_, Action::Interrupt | Action::Suspend | Action::Repaint) => return false,
            (_, Action::Cancel | Action::Quit)
            | (Overlay::Help { .. }, Action::Help)
            | (Overlay::Overview { .. }, Action::Overview)
            | (Overlay::Map(_), Action::Map) => self.close_overlay(),
            (Overlay::Map(_), _) => return self.act_in_map(action),
            (_, Action::Accept) => self.accept_overlay(),
            (_, Action::Help | Action::Palette | Action::Search) => {
                self.close_overlay();
                return false;
            }
            _ => {}
        }
        true
    }

    pub(super) fn move_in_overlay(&mut self, rows: isize) {
        match &mut self.overlay {
            Some(Overlay::Help { top }) => *top = top.saturating_add_signed(rows),
            Some(Overlay::Palette { input, cursor }) => {
                cursor.step(rows, actions_matching(input.text()).len());
            }
            Some(Overlay::Overview { rows: all, cursor }) => cursor.step(rows, all.len()),
            Some(Overlay::Map(map)) => {
                map.column.into_iter().for_each(|it| map.side_mut(it).step(rows))
            }
            Some(Overlay::Prompt { prompt: Prompt::FindRow, .. }) => {
                self.act_in_tree(if rows < 0 { Action::FindPrevious } else { Action::FindNext });
            }
            Some(Overlay::Prompt { .. }) | None => {}
        }
    }

    pub(super) fn on_overlay_text_changed(&mut self) {
        match &mut self.overlay {
            Some(Overlay::Palette { cursor, .. }) => *cursor = Cursor::default(),
            Some(Overlay::Prompt { prompt: Prompt::FindRow, input, start_row }) => {
                let start = *start_row;
                self.row_query = Query::parse_literal(input.text()).unwrap_or_default();
                self.find_row(start, 0);
            }
            _ => {}
        }
    }

    pub(super) fn catch_up_overlay(&mut self) {
        let layout = self.layout();
        let height = usize::from(layout::inside(layout.popup).height);
        match &mut self.overlay {
            Some(Overlay::Help { top }) => {
                *top = view::help_lines(&self.config).len().saturating_sub(height).min(*top);
            }
            Some(Overlay::Palette { input, cursor }) => {
                cursor.follow(
                    actions_matching(input.text()).len(),
                    layout.palette_rows().height.into(),
                );
            }
            Some(Overlay::Overview { rows, cursor }) => cursor.follow(rows.len(), height),
            Some(Overlay::Map(map)) => {
                for direction in [Direction::Callers, Direction::Callees] {
                    let side = map.side_mut(direction);
                    side.cursor.follow(side.lines.len(), layout::inside(layout.map).height.into());
                }
                self.refresh_map();
            }
            Some(Overlay::Prompt { .. }) | None => {}
        }
    }

    fn close_overlay(&mut self) {
        self.workers.cancel(Lane::Overlay);
        self.workers.cancel(Lane::FindRow);
        if let Some(Overlay::Prompt { prompt: Prompt::FindRow, start_row, .. }) =
            self.overlay.take()
        {
            self.row_query = Query::default();
            self.tree.iter_mut().for_each(|tree| tree.select(start_row));
        }
    }

    fn accept_overlay(&mut self) {
        match self.overlay.take() {
            Some(Overlay::Palette { input, cursor }) => {
                if let Some(&action) = actions_matching(input.text()).get(cursor.selected) {
                    self.act(action);
                }
            }
            Some(Overlay::Prompt { prompt: Prompt::Reach, input, .. }) => {
                self.narrow_tree(input.text())
            }
            Some(Overlay::Prompt { prompt: Prompt::Revision, input, .. }) => {
                self.indexing.since =
                    Some(input.text().trim().to_owned()).filter(|it| !it.is_empty());
                self.look_for_changes();
                match self.indexing.since {
                    Some(_) => self.list(Listing::Impact),
                    None => self.leave_listing(),
                }
            }
            Some(Overlay::Overview { rows, cursor }) => {
                match rows.get(cursor.selected).and_then(|row| row.tree.clone()) {
                    Some((root, direction)) => {
                        self.go_to(Question::Calls { root, direction }.into())
                    }
                    None => self.overlay = Some(Overlay::Overview { rows, cursor }),
                }
            }
            _ => {}
        }
    }

    fn act_in_map(&mut self, action: Action) -> bool {
        let Some(Overlay::Map(map)) = &mut self.overlay else { return false };
        let new_centre = match (action, map.column) {
            (Action::Close, _) => map.move_toward(Direction::Callers),
            (Action::Open, _) => map.move_toward(Direction::Callees),
            (Action::Accept, Some(column)) => map.move_toward(column),
            (Action::Toggle, Some(column)) => {
                map.side_mut(column).toggle();
                None
            }
            (Action::Accept, None) | (Action::ReRoot | Action::Flip, _) => {
                self.re_root(action == Action::Flip);
                return true;
            }
            _ => {
                let keeps_the_map = matches!(action.group(), Group::Source | Group::Noise)
                    || matches!(action, Action::Zoom | Action::Reload | Action::SortByCost)
                    || matches!(action, Action::Mark | Action::Bookmark | Action::CopyRow);
                let is_for_the_tree = action.group() == Group::Tree;
                if !keeps_the_map && !is_for_the_tree && action != Action::Paths {
                    self.close_overlay();
                }
                return is_for_the_tree;
            }
        };
        if let Some(centre) = new_centre {
            let lens = map.lens.clone();
            self.centre_map(lens, centre);
        }
        true
    }

    /// The lines that a map has room for, be it open yet or not.
    fn map_height(&self) -> usize {
        Layout::new(self.size, self.focus, self.is_zoomed, true).map_columns()[0].height.into()
    }

    fn centre_map(&mut self, lens: Arc<Lens>, centre: FunctionId) {
        let height = self.map_height();
        self.workers.run(
            Lane::Overlay,
            move || Box::new(Map::new(lens, centre, height)),
            |app, map| app.overlay = Some(Overlay::Map(map)),
        );
    }

    /// Draws the map again if the graph or the filter has changed.
    fn refresh_map(&mut self) {
        let (Some(Overlay::Map(map)), Some(lens)) = (&self.overlay, self.lens.clone()) else {
            return;
        };
        if Arc::ptr_eq(&map.lens, &lens) || self.workers.is_busy(Lane::Overlay) {
            return;
        }
        let Some(centre) = lens.snapshot.find(&map.lens.snapshot.name(map.centre)) else {
            return self.close_overlay();
        };
        let height = self.map_height();
        self.workers.run(
            Lane::Overlay,
            move || Map::new(lens, centre, height),
            |app, mut map| {
                if let Some(Overlay::Map(old)) = &mut app.overlay {
                    map.arrange_as(old);
                    **old = map;
                }
            },
        );
    }
}
