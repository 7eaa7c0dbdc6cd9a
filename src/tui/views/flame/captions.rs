//! The words around the frames: how to read the flame, and the figures of the selected frame.

use super::search::Search;
use super::viewport::Viewport;
use crate::config::Theme;
use crate::graph::Direction;
use crate::query::Analysis;
use crate::query::flame::{Flame, FrameId};
use crate::text::{counted, grouped};
use crate::tui::widgets::canvas::{Border, Spans, plain, span};
use crate::tui::widgets::labels::{self, percent};

pub fn border(shown: &Viewport, analysis: &Analysis, theme: &Theme) -> Border {
    let flame = &shown.flame;
    let reading = match flame.direction {
        Direction::Callees => "top-down: callees below",
        Direction::Callers => "bottom-up: by self cost, callers below",
    };
    let total = flame.profile.unit().format(flame.amount(FrameId::ROOT));
    let zoomed = if shown.is_zoomed() { "zoomed · " } else { "" };
    Border {
        has_focus: true,
        title: labels::title("Flame", reading, true, theme),
        top_right: vec![
            span(zoomed, theme.doubtful),
            span(format!("{} {total}", flame.profile.sample_type()), theme.faint),
        ],
        bottom_left: if shown.is_empty() { Spans::new() } else { figures(shown, analysis, theme) },
        ..Border::default()
    }
}

/// The lines over the frames, which say what must be known to read them rightly.
pub fn notes(flame: &Flame) -> Vec<String> {
    let (profile, mut notes) = (&flame.profile, Vec::new());
    if profile.has_estimated_stacks() {
        notes.push("Estimated from single calls: this format holds no whole stacks".to_owned());
    } else if profile.unit().is_edge_weight() {
        notes.push("Weights of single calls: this format holds no stacks and no times".to_owned());
    }
    if let Some((base, change)) = profile.base().zip(flame.change(FrameId::ROOT)) {
        let (change, name) = (profile.unit().format_change(change), base.file_name());
        notes.push(format!("↑ grew, ↓ shrank, {change} in all against {name}"));
    }
    notes
}

/// `2 of 12 frames · 1.2s 28%`
pub fn hit_count(search: &Search, shown: &Viewport, theme: &Theme) -> Spans {
    let Some(hits) = &search.hits else { return Spans::new() };
    if hits.frames.is_empty() {
        return vec![span("no frame matches ", theme.doubtful)];
    }
    let visited = search.visited.filter(|&index| hits.frames[index] == shown.selected);
    let visited = visited.map(|index| format!("{} of ", grouped(index + 1))).unwrap_or_default();
    let (count, cost) = (counted(hits.frames.len(), "frame"), cost(&shown.flame, hits.amount));
    vec![span(format!("* {visited}{count} · {cost} "), theme.faint)]
}

/// The cost and its share come first, since the end is cut in a narrow window.
fn figures(shown: &Viewport, analysis: &Analysis, theme: &Theme) -> Spans {
    let (flame, selected) = (&shown.flame, shown.selected);
    let (frame, unit, amount) = (&flame[selected], flame.profile.unit(), flame.amount(selected));
    let name = |frame| match flame.place(frame, analysis) {
        Some(place) => analysis.function(place.function).short(),
        None => flame.name(frame),
    };
    let mut parts = Vec::from_iter(flame.change(selected).map(|change| match frame.tally.base {
        0.0 => "new".to_owned(),
        base if frame.tally.frame.is_none() => format!("gone, was {}", unit.format(base)),
        base => format!("{} from {}", unit.format_change(change), unit.format(base)),
    }));
    match flame.direction {
        Direction::Callees => {
            parts.push(format!("self {}", unit.format(frame.tally.cost.flat)));
            let all = flame.function_cost(selected).cumulative;
            if unit.format(all) != unit.format(amount) {
                parts.push(format!("{} in all stacks", cost(flame, all)));
            }
        }
        Direction::Callers if frame.depth == 1 => {
            let (rank, count) = flame.rank(selected);
            parts.push(format!("#{rank} of {}", counted(count, "function")));
            parts.extend(frame.first_child.map(|caller| format!("top caller {}", name(caller))));
        }
        Direction::Callers => {
            let running = flame.ancestor(selected, 1);
            let share = if amount == 0.0 { 0.0 } else { amount / flame.amount(running) };
            parts.push(format!("leads to {} of {}", percent(share), name(running)));
        }
    }
    let details = parts.iter().map(|part| plain(format!(", {part}")));
    [span(cost(flame, amount), theme.cost.bold())].into_iter().chain(details).collect()
}

/// `590ms 14%`
fn cost(flame: &Flame, amount: f64) -> String {
    format!("{} {}", flame.profile.unit().format(amount), percent(flame.share(amount)))
}
