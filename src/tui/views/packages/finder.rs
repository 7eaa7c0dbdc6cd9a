//! Finds a package by name, in whichever level it lies.

use ratatui::layout::Rect;

use super::browser::Place;
use crate::query::packages::{NodeId, PackageTree};
use crate::text::grouped;
use crate::tui::widgets::canvas::{Canvas, plain, span};
use crate::tui::widgets::line_input::{Edit, LineInput};

#[derive(Default)]
pub struct Finder {
    input: LineInput,
    /// Where the user was. It is kept only while they type.
    start: Option<Place>,
    match_index: usize,
    match_count: usize,
}

impl Finder {
    pub fn start(&mut self, place: Place) {
        *self = Finder { start: Some(place), ..Finder::default() };
    }

    /// Ends the typing, and returns where it started.
    pub fn stop(&mut self) -> Option<Place> {
        self.start.take()
    }

    pub fn is_typing(&self) -> bool {
        self.start.is_some()
    }

    pub fn edit(&mut self, edit: Edit<'_>) {
        self.input.apply(edit);
        self.match_index = 0;
    }

    /// The match that lies `steps` after the last one, going round at the ends.
    pub fn find(&mut self, tree: &PackageTree, steps: isize) -> Option<NodeId> {
        let matches = tree.search(self.input.text().trim());
        self.match_count = matches.len();
        let index =
            (self.match_index as isize + steps).checked_rem_euclid(matches.len() as isize)?;
        self.match_index = index as usize;
        Some(matches[self.match_index])
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, line: Rect) {
        const LABEL: &str = " Find package: ";
        let theme = canvas.theme;
        let remark = match self.match_count {
            0 if self.input.text().trim().is_empty() => String::new(),
            0 => "no match ".to_owned(),
            count => format!("{} of {} ", grouped(self.match_index + 1), grouped(count)),
        };
        canvas.row(line, &[plain(LABEL), plain(self.input.text())], &[span(remark, theme.faint)]);
        canvas.input(line, span(LABEL, theme.focus), &self.input, true);
    }
}
