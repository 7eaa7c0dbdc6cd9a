//! A graph as the input of a drawing program: Graphviz or Mermaid. One arrow stands for all the
//! sites of an edge.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::{Part, label};
use crate::graph::{Confidence, EdgeKind, Tags};
use crate::text::grouped;

pub(super) fn write_dot(part: &Part<'_>, output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "digraph calls {{\n  rankdir=LR;\n  node [shape=box];")?;
    for function in part.functions() {
        let is_outside = function.is(Tags::EXTERNAL | Tags::UNRESOLVED);
        let style = if is_outside { ", style=dashed" } else { "" };
        let (id, label) = (function.id.index(), dot_string(&label(function)));
        writeln!(output, "  f{id} [label={label}{style}];")?;
    }
    for edge in part.edges() {
        let style = match edge.kind() {
            EdgeKind::Call => "",
            EdgeKind::Dispatch => " [style=dashed, class=dispatch]",
            EdgeKind::Reference => " [style=dotted, class=reference]",
        };
        write!(output, "  f{} -> f{}{style}", edge.caller.index(), edge.callee.index())?;
        match edge.confidence() {
            Confidence::Exact => writeln!(output, ";")?,
            doubtful => writeln!(output, " [label={}];", doubtful.name())?,
        }
    }
    writeln!(output, "}}")
}

pub(super) fn dot_string(text: &str) -> String {
    /// Some versions of Graphviz refuse a quoted string of over 16 kB, but join shorter ones.
    const PIECE_CHARACTERS: usize = 2000;
    let mut quoted = String::from('"');
    for (position, character) in text.chars().enumerate() {
        if position > 0 && position % PIECE_CHARACTERS == 0 {
            quoted.push_str("\" + \"");
        }
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            // Graphviz reads HTML entities in every label.
            '&' => quoted.push_str("&amp;"),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

pub(super) fn write_mermaid(part: &Part<'_>, output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "flowchart LR")?;
    for function in part.functions() {
        let is_outside = function.is(Tags::EXTERNAL | Tags::UNRESOLVED);
        let (open, close) = if is_outside { ("([", "])") } else { ("[", "]") };
        let (id, label) = (function.id.index(), mermaid_text(&label(function)));
        writeln!(output, "  f{id}{open}\"{label}\"{close}")?;
    }
    for edge in part.edges() {
        write!(output, "  f{} ", edge.caller.index())?;
        match (edge.kind(), edge.confidence()) {
            (EdgeKind::Call, Confidence::Exact) => write!(output, "-->"),
            (EdgeKind::Call, doubtful) => write!(output, "-->|{}|", doubtful.name()),
            (kind, Confidence::Exact) => write!(output, "-.->|{}|", kind.name()),
            (kind, doubtful) => write!(output, "-.->|{} {}|", doubtful.name(), kind.name()),
        }?;
        writeln!(output, " f{}", edge.callee.index())?;
    }
    Ok(())
}

pub(super) fn mermaid_warning(part: &Part<'_>) -> Option<String> {
    let passed = passed_mermaid_limits(part.edges(), |output| write_mermaid(part, output))?;
    Some(format!("{passed}; export less with --root and --depth, or use --format dot"))
}

/// Says which limits the chart that `write` gives is over, if any. A chart cannot raise them
/// itself: only the page that shows it can.
pub(super) fn passed_mermaid_limits(
    mut edges: impl Iterator,
    write: impl FnOnce(&mut io::Cursor<Box<[u8]>>) -> io::Result<()>,
) -> Option<String> {
    const MAX_EDGES: usize = 500;
    const MAX_TEXT_SIZE: usize = 50_000;
    // Mermaid counts UTF-16 units, and none of them takes over three bytes.
    let mut start = io::Cursor::new(vec![0; 3 * MAX_TEXT_SIZE + 1].into_boxed_slice());
    let is_whole = write(&mut start).is_ok();
    let text = String::from_utf8_lossy(&start.get_ref()[..start.position() as usize]);
    let is_too_long = !is_whole || text.encode_utf16().count() > MAX_TEXT_SIZE;
    let limits = [
        edges.nth(MAX_EDGES).map(|_| format!("{MAX_EDGES} edges (maxEdges)")),
        is_too_long.then(|| format!("{} characters (maxTextSize)", grouped(MAX_TEXT_SIZE))),
    ];
    let passed = Vec::from_iter(limits.into_iter().flatten()).join(" and ");
    (!passed.is_empty()).then(|| format!("the chart is over Mermaid's default of {passed}"))
}

/// A label may hold HTML, Markdown, maths, icons and directives, so all punctuation that could
/// start one is written as a character code.
pub(super) fn mermaid_text(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        let is_plain = match character {
            '_' => previous.is_alphanumeric(),
            ' ' => previous == ',',
            _ => character.is_alphanumeric() || "./(),".contains(character),
        };
        if is_plain {
            escaped.push(character);
        } else {
            write!(escaped, "#{};", character as u32).expect("a string takes any text");
        }
        previous = character;
    }
    if escaped.is_empty() { "#32;".to_owned() } else { escaped }
}
