//! Seeded random input for each parser.

use std::collections::BTreeSet;

use callscope::formats::Format;
use callscope::formats::export::{self, Part};
use callscope::formats::profile::{Profile, TopOrder};
use callscope::graph::Graph;
use fastrand::Rng;

use crate::export::{WHOLE, written};
use crate::{dot, flame, mlir, parse, profile, profilers, tensorflow};

/// `original` with a few bytes changed, dropped or repeated.
fn damaged(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = rng.usize(start..=bytes.len().min(start + 12));
        let replacement = match rng.u8(..4) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 => vec![original[rng.usize(..original.len())]],
            _ => bytes[start..end].repeat(2),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

fn assert_reopens(graph: &Graph) {
    let json = written(&Part::whole(graph), export::Format::Json);
    assert_eq!(written(&Part::whole(&parse(Format::Json, &json)), export::Format::Json), json);
}

#[test]
fn a_damaged_graph_is_refused_with_a_position_or_exports_stably() {
    let mut rng = Rng::with_seed(1);
    for (format, original) in [
        (Format::Mlir, mlir::CUSTOM.as_bytes()),
        (Format::TensorFlowText, tensorflow::TEXT.as_bytes()),
        (Format::TensorFlowBinary, &tensorflow::binary()),
        (Format::Dot, dot::SYNTAX.as_bytes()),
        (Format::Json, WHOLE.as_bytes()),
    ] {
        for _ in 0..2000 {
            match format.parse(&damaged(original, &mut rng), "graph".as_ref()) {
                Ok(graph) => graph.iter().for_each(assert_reopens),
                Err(error) => {
                    let message = format!("{error:#}");
                    let positions = ["line ", "offset ", "functions[", "calls[", "version"];
                    assert!(positions.iter().any(|word| message.contains(word)), "{message}");
                }
            }
        }
    }
}

#[test]
fn a_damaged_profile_is_refused_or_its_table_and_graph_agree() {
    let mut rng = Rng::with_seed(2);
    for original in [&profile::measured(), profile::FOLDED.as_bytes(), profile::PGO.as_bytes()] {
        for _ in 0..2000 {
            let Ok(profile) = Profile::parse(&damaged(original, &mut rng), None) else { continue };
            let (top, (graph, costs)) = (profile.top(TopOrder::Flat), profile.to_graph());
            assert_eq!(top.total, costs.total());
            assert_eq!(top.functions.len(), graph.function_count());
            assert_eq!(profile.lay_over(&graph).1.total(), top.total);
        }
    }
}

#[test]
fn a_damaged_profile_is_refused_or_its_flames_add_up() {
    let mut rng = Rng::with_seed(4);
    for original in [
        &profile::measured(),
        &profilers::cprofile(),
        profilers::PERF_SCRIPT.as_bytes(),
        profilers::CALLGRIND.as_bytes(),
        profilers::CPUPROFILE.as_bytes(),
        profilers::SPEEDSCOPE.as_bytes(),
    ] {
        for _ in 0..400 {
            let Ok(profile) = Profile::parse(&damaged(original, &mut rng), None) else { continue };
            assert_eq!(profile.to_graph().1.total(), profile.total());
            flame::assert_adds_up(profile);
        }
    }
}

#[test]
fn a_random_graph_reads_back_from_every_text_format() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let letters: Vec<char> = "a\"\\{}@#%;é漢'->".chars().collect();
        let mut name = |id| format!("f{}{id}", String::from_iter(rng.choose_multiple(&letters, 4)));
        let names: Vec<String> = (0..5).map(&mut name).collect();
        let edges: BTreeSet<(usize, usize)> =
            (0..8).map(|_| (rng.usize(..5), rng.usize(..5))).collect();
        let [mut mlir, mut library, mut dot] = [const { String::new() }; 3];
        for (caller, name) in names.iter().enumerate() {
            mlir += &format!("func.func @{name:?}() {{\n");
            library += &format!("function {{ signature {{ name: {name:?} }}\n");
            for &(_, callee) in edges.iter().filter(|edge| edge.0 == caller) {
                let callee = &names[callee];
                mlir += &format!("  call @{callee:?}() : () -> ()\n");
                library += &format!("  node_def {{ name: 'n' op: {callee:?} }}\n");
                dot += &format!("  {name:?} -> {callee:?}\n");
            }
            mlir += "}\n";
            library += "}\n";
        }
        let expected: BTreeSet<_> = edges.iter().map(|&(a, b)| [&*names[a], &*names[b]]).collect();
        for graph in [
            parse(Format::Mlir, mlir),
            parse(Format::TensorFlowText, format!("library {{ {library} }}")),
            parse(Format::Dot, format!("digraph {{ {dot} }}")),
        ] {
            let ends = graph.all_edges().map(|edge| [edge.caller, edge.callee]);
            let read = ends.map(|ends| ends.map(|id| graph.function(id).qualified()));
            assert_eq!(read.collect::<BTreeSet<_>>(), expected);
        }
    }
}
