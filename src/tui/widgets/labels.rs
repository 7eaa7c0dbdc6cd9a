//! Words and marks that several panes use.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Border, MAX_SPAN_BYTES, Spans, plain, span, width};
use super::neighbours::Neighbours;
use crate::config::{Action, Config, Theme};
use crate::graph::{CallSite, Confidence, Direction, EdgeKind, Function, Reason, Tags, Timing};
use crate::query::{Analysis, Child, Filter, Link, Relation};
use crate::search::Query;
use crate::text::grouped;
use crate::text::path::folder_of;
use crate::tui::context::Context;

pub const BAR_WIDTH: usize = 4;

pub fn percent(share: f64) -> String {
    let decimals = usize::from(share < 0.0995);
    format!("{:.decimals$}%", 100.0 * share)
}

/// All the keys that are bound to `action`.
pub fn keys_of(config: &Config, action: Action) -> String {
    config.keymap.keys(action).map(|key| key.to_string()).collect::<Vec<_>>().join(" ")
}

/// The name within its package, with the letters that `query` matched, and any parameters.
pub fn name(function: Function<'_>, query: &Query, style: Style, theme: &Theme) -> Spans {
    if function.title().is_some() || function.is(Tags::TOP_LEVEL) {
        return vec![span(function.label(), style), span("", theme.faint)];
    }
    let short = function.short();
    let is_outside = function.is(Tags::EXTERNAL | Tags::UNRESOLVED);
    let style = if is_outside { theme.faint.patch(style) } else { style };
    let offset = function.qualified().len() - short.len();
    let mut spans = marked(short, offset, &query.marks(function), style, theme);
    spans.push(span(function.parameters(), theme.faint));
    spans
}

pub fn name_width(function: Function<'_>) -> usize {
    function.label().width() + function.parameters().width()
}

/// The qualified name, or for top-level code, the file's path.
pub fn full_name(function: Function<'_>) -> &str {
    let has_path = function.is(Tags::TOP_LEVEL) && !function.package().is_empty();
    if has_path { function.package() } else { function.qualified() }
}

/// Its package or, if it has none, where its file is.
pub fn home(function: Function<'_>) -> &str {
    let path = function.path().unwrap_or_default();
    match function.package() {
        _ if function.is(Tags::TOP_LEVEL) => folder_of(path),
        "" if function.is(Tags::EXTERNAL) => "external",
        "" if function.is(Tags::UNRESOLVED) => "unresolved",
        "" => path,
        package => package,
    }
}

/// As many of `names` as fit in `room`, and how many do not: `len, append +3`.
pub fn listed(names: &[&str], has_more: bool, room: usize) -> String {
    let with = |shown: usize| match names.len() - shown {
        0 if !has_more => names.join(", "),
        _ if has_more => format!("{} …", names[..shown].join(", ")),
        rest => format!("{} +{rest}", names[..shown].join(", ")),
    };
    let fitting = (1..=names.len()).map(with).take_while(|text| text.width() <= room).last();
    fitting.unwrap_or_else(|| with(names.len().min(1)))
}

/// A bar of `cells` cells, filled to `share`. Anything above zero shows.
pub fn bar(share: f64, cells: usize) -> String {
    let eighths = (share.min(1.0) * (8 * cells) as f64).ceil() as usize;
    let filled = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{filled:cells$}")
}

/// The [`name`] in at most `room` cells. What tells a function from its neighbours is kept longest:
/// its own name before its type's, and something of each parameter.
pub fn name_within(
    mut name: Spans,
    function: Function<'_>,
    neighbours: &Neighbours,
    room: usize,
) -> Spans {
    if width(&name) <= room {
        return name;
    }
    let Some(mut parameters) = name.pop() else { return name };
    let own_width = function.name().width().min(room / 2);
    parameters.content = abridged(&parameters.content, room - own_width).into();
    let mut spans =
        neighbours.shorten(name, room.saturating_sub(parameters.width()).max(own_width));
    spans.push(parameters);
    spans
}

/// `(boolean, const std::string&)` as `(boo,str)`, with as many letters as `room` allows.
fn abridged(parameters: &str, room: usize) -> String {
    if parameters.width() <= room {
        return parameters.to_owned();
    }
    let types = parameters.trim_matches(['(', ')']).split(", ").map(|written| {
        let mut words = written.split('<').next().unwrap_or(written).rsplit([' ', ':', '.']);
        words.find(|word| word.contains(char::is_alphanumeric)).unwrap_or(written)
    });
    let cut_to = |letters| {
        let cut = types.clone().map(|name| name.chars().take(letters).collect());
        format!("({})", cut.collect::<Vec<String>>().join(","))
    };
    (2..room).rev().map(cut_to).find(|text| text.width() <= room).unwrap_or_else(|| cut_to(1))
}

/// `text` with its matched letters picked out. It starts at `offset` in a qualified name, and `marks`
/// are byte offsets in that name.
pub fn marked(text: &str, offset: usize, marks: &[usize], style: Style, theme: &Theme) -> Spans {
    let text = &text[..text.floor_char_boundary(MAX_SPAN_BYTES)];
    let is_marked = |at: usize| marks.binary_search(&(offset + at)).is_ok();
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let runs = starts.chunk_by(|&a, &b| is_marked(a) == is_marked(b));
    runs.map(|run| {
        let end = text.ceil_char_boundary(run[run.len() - 1] + 1);
        span(&text[run[0]..end], if is_marked(run[0]) { theme.matched } else { style })
    })
    .collect()
}

/// All that goes before a row's name to say how it is tied to its parent.
pub fn link_signs(analysis: &Analysis, row: &Child, direction: Direction, theme: &Theme) -> Spans {
    let added = analysis.is_added_call(row).then(|| span("added ", theme.added));
    let role = row.sites.first().and_then(|site| role_sign(site, theme));
    added.into_iter().chain(role).chain(edge_signs(Some(row.link), direction, theme)).collect()
}

/// The signs that say what kind of edge leads to a function.
pub fn edge_signs(link: Option<Link>, direction: Direction, theme: &Theme) -> Spans {
    let mut signs = Spans::new();
    match link {
        Some(Link::Edge { kind, confidence }) => {
            match (kind, direction) {
                (EdgeKind::Call, _) => {}
                (EdgeKind::Dispatch, Direction::Callees) => signs.push(span("⇢ ", theme.dispatch)),
                (EdgeKind::Dispatch, Direction::Callers) => signs.push(span("⇠ ", theme.dispatch)),
                (EdgeKind::Reference, _) => signs.push(span("& ", theme.reference)),
            }
            match confidence {
                Confidence::Exact => {}
                Confidence::Likely => signs.push(span("~ ", theme.doubtful)),
                Confidence::Unresolved => signs.push(span("? ", theme.doubtful)),
            }
        }
        Some(Link::Removed { .. }) => signs.push(span("removed ", theme.removed)),
        Some(Link::Candidate) => signs.push(span("? ", theme.doubtful)),
        Some(Link::Related(Relation::Supertype)) => signs.push(span("↑ ", theme.dispatch)),
        Some(Link::Related(Relation::Subtype)) => signs.push(span("↓ ", theme.dispatch)),
        Some(Link::PossibleCallers { .. } | Link::Related(Relation::Member)) | None => {}
    }
    signs
}

/// The word that goes before a row of uses. `None` if `site` is that of a call or a reference.
fn role_sign(site: &CallSite, theme: &Theme) -> Option<Span<'static>> {
    let (word, style) = match site.reason {
        Reason::Writes => ("write ", theme.changed),
        Reason::WritesPart => ("part  ", theme.doubtful),
        Reason::TakesAddress => ("addr  ", theme.doubtful),
        Reason::Constructs => ("make  ", theme.changed),
        Reason::Reads => ("read  ", theme.faint),
        Reason::Mentions => ("name  ", theme.faint),
        _ => return None,
    };
    Some(span(word, style))
}

/// The word that goes after a name if some of its `sites` are deferred or concurrent.
pub fn timing(sites: &[CallSite], theme: &Theme) -> Option<Span<'static>> {
    Timing::label(sites).map(|label| span(format!(" {label}"), theme.keyword))
}

/// The signs that go after a name: changed, bookmarked, marked.
pub fn badges(cx: &Context, analysis: &Analysis, function: Function<'_>) -> Spans {
    let (theme, snapshot) = (&cx.config.theme, &analysis.snapshot);
    let changed = analysis.review.as_ref().map_or(&[][..], |it| &it.changes.functions);
    let badges = [
        (changed.binary_search(&function.id).is_ok(), " ±", theme.changed),
        (cx.marks.is_bookmarked(snapshot, function.id), " ★", theme.key),
        (cx.marks.is_path_start(snapshot, function.id), " ◆", theme.key),
    ];
    badges.into_iter().filter(|badge| badge.0).map(|(_, sign, style)| span(sign, style)).collect()
}

/// `12 hidden: tests, 2 muted`, or nothing if the filter hides nothing anywhere.
pub fn hidden(count: usize, filter: &Filter, theme: &Theme) -> Spans {
    let mut kinds: Vec<String> = filter.hidden.iter().map(|noise| noise.name().into()).collect();
    let mut muted: Vec<_> = filter.muted_functions.iter().chain(&filter.muted_packages).collect();
    muted.sort_unstable();
    muted.dedup();
    kinds.extend((!muted.is_empty()).then(|| format!("{} muted", muted.len())));
    if kinds.is_empty() {
        return Spans::new();
    }
    vec![span(format!("{} hidden: {}", grouped(count), kinds.join(", ")), theme.doubtful)]
}

/// What a pane shows, then what it shows it of.
pub fn title(kind: &str, subject: &str, has_focus: bool, theme: &Theme) -> Spans {
    let mut spans = vec![span(kind, if has_focus { theme.focus } else { Style::new().bold() })];
    spans.extend((!subject.is_empty()).then(|| plain(format!(" {subject}"))));
    spans
}

pub fn popup_border(name: &str, theme: &Theme) -> Border {
    Border { has_focus: true, title: title(name, "", true, theme), ..Border::default() }
}

#[cfg(test)]
mod tests {
    use super::abridged;

    #[test]
    fn parameters_lose_letters_evenly_as_room_shrinks() {
        let parameters = "(boolean, const std::string&, List<int>)";
        assert_eq!(abridged(parameters, 40), parameters);
        assert_eq!(abridged(parameters, 13), "(boo,str,Lis)");
        assert_eq!(abridged(parameters, 0), "(b,s,L)");
    }
}
