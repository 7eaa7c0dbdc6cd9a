//! A line of input in the footer.

use super::{Overlay, Request, View};
use crate::config::Action;
use crate::tui::context::Context;
use crate::tui::layout::{Layout, Placement};
use crate::tui::widgets::canvas::{Canvas, plain, span};
use crate::tui::widgets::line_input::{Edit, LineInput};

pub struct Prompt {
    purpose: Purpose,
    input: LineInput,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// Searches the tree's open rows as the user types. `start_row` is where the selection was.
    FindRow { start_row: usize },
    /// Asks for a pattern to narrow the tree by.
    Reach,
    /// Asks for a git revision to compare with.
    Revision,
}

impl Prompt {
    /// Typing replaces the `offered` text.
    pub fn new(purpose: Purpose, offered: &str) -> Prompt {
        Prompt { purpose, input: LineInput::offering(offered) }
    }
}

impl Overlay for Prompt {
    fn placement(&self) -> Placement {
        Placement::Footer
    }

    fn dismiss(&self) -> Vec<Request> {
        match self.purpose {
            Purpose::FindRow { start_row } => {
                vec![Request::CloseOverlay, Request::StopFindingRow { start_row }]
            }
            Purpose::Reach | Purpose::Revision => vec![Request::CloseOverlay],
        }
    }
}

impl View for Prompt {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        let (theme, area) = (canvas.theme, layout.footer);
        let (label, example) = match self.purpose {
            Purpose::FindRow { .. } => (" Find row: ", ""),
            Purpose::Reach => (" Leading to: ", "a name, a regex, tag:… or file:… "),
            Purpose::Revision => (" Changed since: ", "a git revision "),
        };
        let remark = cx.message.as_ref().map_or(example, |message| &message.text);
        canvas.row(area, &[plain(label), plain(self.input.text())], &[span(remark, theme.faint)]);
        canvas.input(area, span(label, theme.focus), &self.input, true);
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        match self.purpose {
            Purpose::FindRow { .. } if rows < 0 => vec![Request::Act(Action::FindPrevious)],
            Purpose::FindRow { .. } => vec![Request::Act(Action::FindNext)],
            Purpose::Reach | Purpose::Revision => Vec::new(),
        }
    }

    fn page_height(&self, _: &Context) -> usize {
        1
    }

    fn act(&mut self, action: Action, _: &Context) -> Vec<Request> {
        if action != Action::Accept {
            return Vec::new();
        }
        let text = self.input.text().trim().to_owned();
        let outcome = match self.purpose {
            Purpose::FindRow { .. } => None,
            Purpose::Reach => Some(Request::Narrow(text)),
            Purpose::Revision => Some(Request::ShowChanges(Some(text).filter(|it| !it.is_empty()))),
        };
        [Request::CloseOverlay].into_iter().chain(outcome).collect()
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn edit(&mut self, edit: Edit<'_>, _: &Context) -> Vec<Request> {
        self.input.apply(edit);
        match self.purpose {
            Purpose::FindRow { start_row } => {
                vec![Request::FindRow { text: self.input.text().to_owned(), start_row }]
            }
            Purpose::Reach | Purpose::Revision => Vec::new(),
        }
    }
}
