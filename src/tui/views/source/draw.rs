//! Draws the border of the source pane, and the lines above the code.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{SourceView, Subject, code};
use crate::config::Theme;
use crate::graph::{Confidence, EdgeKind, SymbolKind, Tags};
use crate::query::{Link, Role};
use crate::source::Summary;
use crate::text::{counted, grouped, on_one_line};
use crate::tui::context::Context;
use crate::tui::layout::{self, Pane};
use crate::tui::widgets::canvas::{
    Border, Canvas, Spans, plain, span, tail_within, width, wrapped,
};
use crate::tui::widgets::labels;

pub fn draw(view: &SourceView, canvas: &mut Canvas<'_>, pane: Rect, cx: &Context) {
    let theme = canvas.theme;
    let has_focus = cx.screen.has_focus(Pane::Source);
    let Some(subject) = view.subject().filter(|_| !pane.is_empty()) else {
        let title = labels::title("Source", "", has_focus, theme);
        return canvas.pane(pane, Border { has_focus, title, ..Border::default() });
    };
    let mut title = labels::title(&kind_of_place(subject), "", has_focus, theme);
    if let Some(place) = subject.place() {
        let room = usize::from(pane.width).saturating_sub(width(&title) + 5);
        title.push(plain(" "));
        title.extend(tail_within(vec![plain(place.label)], room));
    }
    let (top_right, bottom_left) = (tags(subject, theme), counts(view, subject, theme));
    canvas.pane(pane, Border { has_focus, title, top_right, bottom_left, ..Border::default() });

    let area = layout::inside(pane);
    let header = header(view, subject, area, theme);
    for (spans, line) in header.iter().zip(area.rows()) {
        canvas.line(layout::split_columns(line, 1).1, spans);
    }
    code::draw(view, subject, canvas, layout::split_rows(area, header.len() as u16).1, cx);
}

/// The part of the pane that is left for code.
pub fn code_area(view: &SourceView, cx: &Context) -> Rect {
    let (area, theme) = (layout::inside(cx.layout().source), &cx.config.theme);
    let header_height =
        view.subject().map_or(0, |subject| header(view, subject, area, theme).len());
    layout::split_rows(area, header_height as u16).1
}

fn kind_of_place(subject: Subject<'_>) -> String {
    let kind = match subject.site.map(|site| site.kind) {
        None if subject.is_definition() => return "Definition".to_owned(),
        None => return "Line".to_owned(),
        Some(_)
            if subject
                .site
                .is_some_and(|it| !matches!(Role::of(it), Role::Call | Role::Reference)) =>
        {
            "Use"
        }
        Some(EdgeKind::Call) => "Call site",
        Some(EdgeKind::Dispatch) => "Implementation",
        Some(EdgeKind::Reference) => "Reference",
    };
    match subject.selection.site_count {
        1 => kind.to_owned(),
        count => format!("{kind} {}/{count}", subject.selection.site_index + 1),
    }
}

/// The lines above the source, which never take more than half of the pane.
fn header(view: &SourceView, subject: Subject<'_>, area: Rect, theme: &Theme) -> Vec<Spans> {
    let function = subject.function();
    let summary = subject.definition().and_then(|place| {
        let source = view.files.get(&place.path)?.source.as_ref().ok()?;
        let mut summary = (!function.is(Tags::TOP_LEVEL))
            .then(|| Summary::of(source, function.name(), place.line))?;
        if function.id.is_symbol() {
            summary.signature = on_one_line(source.line(place.line));
        }
        Some(summary)
    });
    let Summary { mut signature, documentation } = summary.unwrap_or_default();
    if signature.is_empty() {
        signature = format!("{}{}", labels::full_name(function), function.parameters());
    }
    let (room, height) = (usize::from(area.width).saturating_sub(1), usize::from(area.height));
    let paragraph = |text: &str, style, max_lines| -> Vec<Spans> {
        wrapped(text, room, max_lines).into_iter().map(|line| vec![span(line, style)]).collect()
    };
    // At the definition the source itself starts with the signature.
    let is_signature_shown = subject.is_definition()
        && subject.details_in_place_of_source().is_none()
        && subject.definition().is_some();
    let mut lines = Vec::new();
    if !is_signature_shown {
        lines.extend(paragraph(&signature, Style::new().bold(), (height / 8).max(1)));
    }
    lines.extend(paragraph(
        &documentation,
        theme.comment,
        height / 6 + usize::from(is_signature_shown),
    ));
    lines.extend(binding(subject, theme));
    if !function.condition().is_empty() {
        lines.push(vec![span("only when ", theme.faint), plain(function.condition())]);
    }
    if subject.details_in_place_of_source().is_none() {
        lines.extend(paragraph(&function.details().replace('\n', " · "), theme.faint, height / 6));
    }
    lines.truncate(height / 2);
    lines
}

/// How sure the call is, and why.
fn binding(subject: Subject<'_>, theme: &Theme) -> Option<Spans> {
    let (verdict, is_sure, reason) = match (subject.selection.link?, subject.selection.site) {
        (Link::Candidate, _) => {
            ("candidate", false, "has the name of the unresolved call".to_owned())
        }
        (Link::PossibleCallers { .. }, _) => {
            ("possible", false, "its name is used where it could not be bound".to_owned())
        }
        (Link::Related(_), _) => return None,
        (Link::Removed { name, .. }, _) => {
            ("removed", false, format!("it no longer calls `{name}`"))
        }
        (Link::Edge { .. }, site) => {
            let site = site?;
            let reason = site.reason.spell(subject.graph().text(site.note));
            (site.confidence.name(), site.confidence == Confidence::Exact, reason)
        }
    };
    let style = if is_sure { theme.string } else { theme.doubtful };
    Some(vec![span(verdict, style), span(format!(" · {reason}"), theme.faint)])
}

fn tags(subject: Subject<'_>, theme: &Theme) -> Spans {
    let function = subject.function();
    let alias = Some(function.alias()).filter(|alias| !alias.is_empty());
    let kind = Some(function.kind()).filter(|&it| it != SymbolKind::Function).map(SymbolKind::name);
    let tags: Vec<&str> = kind.into_iter().chain(alias).chain(function.tag_names()).collect();
    (!tags.is_empty()).then(|| span(tags.join(" · "), theme.faint)).into_iter().collect()
}

fn counts(view: &SourceView, subject: Subject<'_>, theme: &Theme) -> Spans {
    let mut spans = Spans::new();
    if let Some(costs) = subject.selection.analysis.costs() {
        let cost = costs.function(subject.selection.id);
        let [flat, cumulative] = [cost.flat, cost.cumulative].map(|amount| costs.format(amount));
        let text = match costs.unit().is_edge_weight() {
            true => format!("weight in {flat}, in+out {cumulative} · "),
            false => format!("flat {flat}, cum {cumulative} · "),
        };
        spans.push(span(text, theme.cost));
    }
    if let Some(counts) =
        view.counter.counts.filter(|_| subject.selection.analysis.snapshot.is_complete)
    {
        let [callers, callees] = counts.direct;
        let mut text = format!("{}, {}", counted(callers, "caller"), counted(callees, "callee"));
        if let Some([above, below]) = counts.reach.map(|reach| reach.map(grouped)) {
            text += &format!(" · reached by {above}, reaches {below}");
        }
        // What it calls is known only as far as its source has been opened.
        if subject.function().definition().is_some() {
            text = format!("{} in the tree", counted(callers, "caller"));
        }
        spans.push(span(text, theme.faint));
    }
    spans
}
