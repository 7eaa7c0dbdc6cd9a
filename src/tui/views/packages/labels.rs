//! The names and weights of groups, packages and files, in as little room as there is.

use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::config::Theme;
use crate::query::packages::{NodeId, NodeKind, PackageTree};
use crate::tui::widgets::canvas::{Spans, span, tail_within, width};

/// A name in three pieces: `net/` `http` `/*`.
pub struct Label<'t> {
    /// What it shares with the level that shows it, or a file's folder. It is cut first.
    shared: &'t str,
    pub own: &'t str,
    /// Sets a group apart from the package of the same name.
    wildcard: String,
}

impl<'t> Label<'t> {
    /// What all the packages of the tree start with is left out.
    pub fn new(tree: &'t PackageTree, node: NodeId, level: NodeId) -> Label<'t> {
        let (name, separator, kind) = (tree.name(node), tree.separator(node), tree.kind(node));
        let last_part = name.rfind(separator).map_or(0, |at| at + separator.len());
        let after = |outer: NodeId| {
            let rest =
                name.strip_prefix(tree.name(outer)).filter(|_| tree.contains(outer, node))?;
            Some(name.len() - rest.strip_prefix(separator)?.len())
        };
        let (start, own) = match kind {
            NodeKind::File => (0, last_part),
            _ if name == tree.name(NodeId::ROOT) => (last_part, last_part),
            _ => {
                let start = after(NodeId::ROOT).unwrap_or(0);
                let dominant = tree.dominant_group(level).and_then(after);
                let is_namesake = name == tree.name(level);
                (start, dominant.or(after(level)).or(is_namesake.then_some(last_part)).unwrap_or(0))
            }
        };
        let wildcard =
            if kind == NodeKind::Group { format!("{separator}*") } else { String::new() };
        let own = own.max(start);
        Label { shared: &name[start..own], own: &name[own..], wildcard }
    }

    /// The name with nothing left out.
    pub fn whole(tree: &'t PackageTree, node: NodeId) -> Label<'t> {
        Label { shared: "", own: tree.name(node), wildcard: String::new() }
    }

    pub fn within(&self, room: usize, style: Style, theme: &Theme) -> Spans {
        let wildcard = span(&self.wildcard, theme.faint);
        let room = room.saturating_sub(wildcard.width());
        let mut spans = match self.own.width() < room {
            true => tail_within(vec![span(self.shared, theme.faint), span(self.own, style)], room),
            false => ends_within(self.own, room, style),
        };
        spans.push(wildcard);
        spans
    }
}

/// `text` without its middle if it is too wide, since either end may be what tells it apart.
fn ends_within(text: &str, room: usize, style: Style) -> Spans {
    let whole = vec![span(text, style)];
    if width(&whole) <= room {
        return whole;
    }
    let head = span(head_within(text, room / 3), style);
    let tail = tail_within(whole, room - head.width());
    [vec![head], tail].concat()
}

/// As much of the start of `text` as fits in `room` cells.
pub fn head_within(text: &str, mut room: usize) -> &str {
    let graphemes = text.graphemes(true);
    let kept =
        graphemes.take_while(|it| room.checked_sub(it.width()).map(|left| room = left).is_some());
    &text[..kept.map(str::len).sum()]
}

/// A bar of `cells` cells, filled as far as `value` is of `most`. Anything above zero shows.
pub fn bar(value: usize, most: usize, cells: usize) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (8 * cells * value).div_ceil(most.max(value).max(1));
    format!("{:<cells$}", "█".repeat(eighths / 8) + EIGHTHS[eighths % 8])
}

/// A count in at most four cells: `870`, `1.2k`, `45k`.
pub fn brief(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..10_000 => format!("{}.{}k", count / 1_000, count / 100 % 10),
        10_000..1_000_000 => format!("{}k", count / 1_000),
        _ => format!("{}M", count / 1_000_000),
    }
}
