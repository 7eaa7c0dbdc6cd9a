//! The help: every action with the keys that it has now, and what the signs mean.

use super::{Hint, Overlay, Request, View};
use crate::config::{Action, Config, Group};
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout};
use crate::tui::widgets::canvas::{Canvas, Spans, plain, span};
use crate::tui::widgets::labels::{self, keys_of};

const KEYS_WIDTH: usize = 22;

const SIGNS: [(&str, &str); 18] = [
    ("▸ ▾", "Closed and open rows"),
    ("↺", "Recursion: the function is already above"),
    ("×3", "Three call sites"),
    ("▸ len, append +3", "Built-ins and other minor calls, folded"),
    ("⇢ ⇠", "Dispatch to an implementation, or from an interface"),
    ("&", "Reference: named as a value, not called"),
    ("~", "Likely: evidence short of proof"),
    ("?", "Unresolved, or a candidate for such a call"),
    ("deferred concurrent", "Runs later; runs in another thread or task"),
    ("write read", "Assigns to the symbol; only reads it"),
    ("part addr", "Assigns to a part of it; takes its address"),
    ("make name", "Constructs the type; only mentions it"),
    ("↑ ↓", "Supertype and subtype"),
    ("!", "A blind spot: why the answer may be short"),
    ("±", "Changed since the git revision"),
    ("added removed", "A call that came or went since then"),
    ("★", "Bookmarked"),
    ("◆", "Marked as one end of a path"),
];

const TERMS: [(&str, &str); 10] = [
    ("srv serve", "Fuzzy words, all of which must match"),
    ("'exact ^start end$", "As written; at the start; at the end"),
    ("!word", "Without it; works before any term"),
    ("file:net/ lang:go", "By path and by language"),
    ("tag:entry", "By tag, as the source pane lists them"),
    ("kind:field", "Or type, variable, constant, function"),
    ("dep:requests", "What the tree uses of a dependency"),
    ("re:^Read(At)?", "By regular expression"),
    ("text:not found", "Lines of source, or what printed a log line"),
    ("inl.go:1014", "A place; or paste a whole stack trace"),
];

pub struct Help {
    lines: Vec<Spans>,
    top: usize,
}

impl Help {
    pub fn new(config: &Config) -> Help {
        Help { lines: help_lines(config), top: 0 }
    }
}

impl Overlay for Help {
    fn toggled_by(&self) -> Option<Action> {
        Some(Action::Help)
    }

    fn hints(&self) -> Vec<Hint> {
        vec![(Action::MoveDown, "scroll"), (Action::Cancel, "close")]
    }
}

impl View for Help {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, _: &Context) {
        canvas.pane(layout.popup, labels::popup_border("Help", canvas.theme));
        let area = layout::inside(layout.popup);
        for (spans, line) in self.lines.iter().skip(self.top).zip(area.rows()) {
            canvas.line(line, spans);
        }
        canvas.scrollbar(area, self.top, self.lines.len());
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        self.top = self.top.saturating_add_signed(rows);
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        layout::inside(cx.layout().popup).height.into()
    }

    fn before_frame(&mut self, cx: &Context) {
        self.top = self.top.min(self.lines.len().saturating_sub(self.page_height(cx)));
    }
}

fn help_lines(config: &Config) -> Vec<Spans> {
    let mut lines = Vec::new();
    let mut section = |title: &str, entries: Vec<(String, &str)>| {
        lines.push(vec![plain(" "), span(title, config.theme.focus.underlined())]);
        lines.extend(entries.into_iter().map(|(keys, description)| {
            vec![span(format!(" {keys:KEYS_WIDTH$} "), config.theme.key), plain(description)]
        }));
        lines.push(Spans::new());
    };
    for &group in Group::ALL {
        let actions = Action::ALL.iter().filter(|action| action.group() == group);
        section(
            group.title(),
            actions.map(|&it| (keys_of(config, it), it.description())).collect(),
        );
        if group == Group::General {
            section("Signs", SIGNS.map(|(sign, meaning)| (sign.to_owned(), meaning)).into());
            section("Search terms", TERMS.map(|(term, meaning)| (term.to_owned(), meaning)).into());
        }
    }
    lines.pop();
    lines
}
