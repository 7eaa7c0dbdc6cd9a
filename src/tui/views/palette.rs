//! The palette: finds an action by its name or description.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ratatui::layout::Position;

use super::{Overlay, Request, View};
use crate::config::{Action, Group};
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout};
use crate::tui::widgets::canvas::{Canvas, plain, span};
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::labels;
use crate::tui::widgets::line_input::{Edit, LineInput};

pub struct Palette {
    input: LineInput,
    /// Those that match the input, best first.
    actions: Vec<Action>,
    cursor: Cursor,
}

impl Default for Palette {
    fn default() -> Palette {
        let (input, cursor) = Default::default();
        Palette { input, actions: actions_matching(""), cursor }
    }
}

impl Overlay for Palette {}

impl View for Palette {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        let theme = canvas.theme;
        canvas.pane(layout.popup, labels::popup_border("Actions", theme));
        canvas.input(layout::inside(layout.popup), span("❯ ", theme.focus), &self.input, true);
        canvas.list(layout.palette_rows(), self.cursor, &self.actions, |canvas, line, &action| {
            let keys = span(labels::keys_of(&cx.config, action) + " ", theme.key);
            canvas.row_keeping_right(line, &[plain(" "), plain(action.description())], &[keys]);
        });
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        self.cursor.step(rows, self.actions.len());
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        layout::inside(cx.layout().popup).height.into()
    }

    fn act(&mut self, action: Action, _: &Context) -> Vec<Request> {
        match (action, self.actions.get(self.cursor.selected)) {
            (Action::Accept, Some(&chosen)) => vec![Request::CloseOverlay, Request::Act(chosen)],
            (Action::Accept, None) => self.dismiss(),
            _ => Vec::new(),
        }
    }

    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let rows = cx.layout().palette_rows();
        let Some(row) = self.cursor.row_at(position, rows, self.actions.len()) else {
            return Vec::new();
        };
        self.cursor.selected = row;
        self.act(Action::Accept, cx)
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn edit(&mut self, edit: Edit<'_>, _: &Context) -> Vec<Request> {
        self.input.apply(edit);
        (self.actions, self.cursor) = (actions_matching(self.input.text()), Cursor::default());
        Vec::new()
    }

    fn before_frame(&mut self, cx: &Context) {
        self.cursor.follow(self.actions.len(), cx.layout().palette_rows().height.into());
    }
}

fn actions_matching(text: &str) -> Vec<Action> {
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
