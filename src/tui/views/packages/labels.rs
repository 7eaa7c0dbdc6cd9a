//! The names and weights of groups, packages and files, in as little room as there is.

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::config::Theme;
use crate::query::packages::{NodeId, NodeKind, PackageTree};
use crate::tui::widgets::canvas::{Spans, head_within, span, tail_within, width};

/// A prefix up to this long, such as `src`, is clearer than an ellipsis in its place.
const SHORT_PREFIX_BYTES: usize = 5;

/// A name in three pieces: `net/` `http` `/*`.
pub struct Label<'t> {
    /// What it shares with the level that shows it, or a file's folder. It is cut first.
    shared: String,
    own: &'t str,
    /// Sets a group apart from the package of the same name.
    wildcard: String,
    separator: &'static str,
}

impl<'t> Label<'t> {
    /// The [`stem`] is left out. If some packages lack it, an ellipsis tells the others from them.
    pub fn new(tree: &'t PackageTree, node: NodeId, level: NodeId) -> Label<'t> {
        let whole = Label::whole(tree, node);
        let (name, separator, stem) = (whole.own, whole.separator, stem(tree));
        let last_part = name.rfind(separator).map_or(0, |at| at + separator.len());
        let after = |outer: NodeId| {
            let rest =
                name.strip_prefix(tree.name(outer)).filter(|_| tree.contains(outer, node))?;
            Some(name.len() - rest.strip_prefix(separator)?.len())
        };
        let (start, own) = match tree.kind(node) {
            NodeKind::File => (after(level).filter(|&it| it == last_part).unwrap_or(0), last_part),
            _ if name == tree.name(stem) => (0, last_part),
            _ if name == tree.name(level) => (after(stem).unwrap_or(0), last_part),
            _ => {
                let own = tree.dominant_group(level).and_then(after).or_else(|| after(level));
                let start = after(stem).unwrap_or(0);
                (start, own.unwrap_or(0).max(start))
            }
        };
        let is_marked = start > 0 && stem != NodeId::ROOT && tree.kind(node) != NodeKind::File;
        let ellipsis = if is_marked { "…" } else { "" };
        let is_group = tree.kind(node) == NodeKind::Group;
        Label {
            shared: [ellipsis, &name[start..own]].concat(),
            own: &name[own..],
            wildcard: if is_group { format!("{separator}*") } else { String::new() },
            separator,
        }
    }

    /// The name with nothing left out.
    pub fn whole(tree: &'t PackageTree, node: NodeId) -> Label<'t> {
        let (shared, wildcard) = Default::default();
        Label { shared, own: tree.name(node), wildcard, separator: tree.separator(node) }
    }

    pub fn within(&self, room: usize, style: Style, theme: &Theme) -> Spans {
        let wildcard = span(&self.wildcard, theme.faint);
        let room = room.saturating_sub(wildcard.width());
        let mut spans = match self.own.width() < room {
            true => tail_within(vec![span(&self.shared, theme.faint), span(self.own, style)], room),
            false => self.ends_within(room, style),
        };
        spans.push(wildcard);
        spans
    }

    /// A name of at most `room` cells for a column: all that is its own, or else its last part.
    pub fn heading(&self, room: usize) -> &'t str {
        head_within(if self.own.width() <= room { self.own } else { self.last_part() }, room)
    }

    /// Cuts the middle, since either end may be what tells it apart. The last part stays whole if
    /// it can.
    fn ends_within(&self, room: usize, style: Style) -> Spans {
        let whole = vec![span(self.own, style)];
        if width(&whole) <= room {
            return whole;
        }
        let spare = room.checked_sub(self.last_part().width() + 1).unwrap_or(room);
        let head = span(head_within(self.own, spare.min(room / 3)), style);
        let tail = tail_within(whole, room - head.width());
        [vec![head], tail].concat()
    }

    fn last_part(&self) -> &'t str {
        self.own.rsplit_once(self.separator).map_or(self.own, |(_, last)| last)
    }
}

/// The group whose name starts those of all packages, or of nearly all.
pub fn stem(tree: &PackageTree) -> NodeId {
    let dominant = tree.dominant_group(NodeId::ROOT);
    dominant.filter(|&group| tree.name(group).len() > SHORT_PREFIX_BYTES).unwrap_or(NodeId::ROOT)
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
