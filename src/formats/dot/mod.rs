//! Graphviz DOT. Takes a directed graph and yields its nodes as functions and its edges as calls.

mod attributes;
mod lexer;
mod node;
mod parser;

use std::borrow::Cow;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::input;
use super::unit::{Unit, UnitCall};
use crate::graph::{Confidence, EdgeKind};
use attributes::ArrowDirection;
use node::Node;
use parser::{Drawing, Edge, Parser};

/// A default label is written once and given to every node, so a small file can state far more.
const MAX_LABEL_BYTES: usize = 1 << 30;

pub(super) fn is_dot(head: &str) -> bool {
    Parser::new(head).and_then(|mut parser| parser.header()).is_ok()
}

pub(super) fn parse(bytes: &[u8]) -> Result<Unit> {
    let text = decode(bytes)?;
    let Drawing { producer, graph_count, nodes, edges } = Parser::new(&text)?.graphs()?;
    let label_bytes = nodes.iter().map(Node::label_bytes).fold(0, usize::saturating_add);
    ensure!(label_bytes <= MAX_LABEL_BYTES, "its labels are over the limit of 1 GB together");

    let mut unit = Unit::new("dot", &text);
    let is_from_pprof = nodes.iter().any(|node| node.pprof_name().is_some());
    let mut by_name = FxHashMap::default();
    let functions = nodes.iter().map(|node| {
        // pprof's other nodes are its legend, and the sizes and labels of samples.
        if is_from_pprof && node.pprof_name().is_none() {
            return None;
        }
        let function = node.to_function(producer);
        Some(if graph_count > 1 && node.is_from_doxygen() {
            *by_name
                .entry(function.qualified.clone())
                .or_insert_with(|| unit.add_function(function))
        } else {
            unit.add_function(function)
        })
    });
    let functions: Vec<Option<usize>> = functions.collect();
    for Edge { tail, head, line, arrow } in edges {
        let ways: &[_] = match arrow.direction.unwrap_or(ArrowDirection::Forward) {
            _ if arrow.is_invisible == Some(true) => &[],
            ArrowDirection::Back => &[(head, tail)],
            ArrowDirection::Both if tail != head => &[(tail, head), (head, tail)],
            _ => &[(tail, head)],
        };
        unit.calls.extend(ways.iter().filter_map(|&(from, to)| {
            let unknown = nodes[to].is_unknown_callee(producer).then_some(Confidence::Unresolved);
            Some(UnitCall {
                caller: functions[from]?,
                callee: functions[to]?,
                line,
                byte_column: 0,
                kind: arrow.kind.unwrap_or(EdgeKind::Call),
                confidence: unknown.or(arrow.confidence).unwrap_or(Confidence::Exact),
                note: String::new(),
            })
        }));
    }
    Ok(unit)
}

/// UTF-8, unless the graph says `charset=latin1`.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    const LATIN_1: &str = r#"charset\s*=\s*"?(?i:l(atin-?)?1|iso[-_]?8859-1)\b"#;
    let text = input::lines_of_text(bytes)?;
    let is_latin_1 = text.contains('\u{fffd}') && regex::Regex::new(LATIN_1)?.is_match(&text);
    Ok(if is_latin_1 { encoding_rs::WINDOWS_1252.decode(bytes).0 } else { text })
}
