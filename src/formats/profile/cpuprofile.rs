//! V8's `.cpuprofile`, from `node --cpu-prof` or a browser: a tree of calls, and the node that each
//! sample was taken in.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::format::is_json_object;
use super::{Profile, ROOT, Recorder, column};
use crate::formats::symbol::regex;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    nodes: Vec<Node>,
    #[serde(default)]
    samples: Vec<u64>,
    /// For each sample, the microseconds since the one before.
    #[serde(default)]
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u64,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: u64,
    /// Some writers give these, and others `parent`.
    #[serde(default)]
    children: Vec<u64>,
    parent: Option<u64>,
}

/// Where a function starts. Lines and columns count from 0, and are -1 if there are none.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    #[serde(default)]
    url: String,
    line_number: Option<i32>,
    column_number: Option<i32>,
}

pub(super) fn is_cpuprofile(head: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| regex(r#""callFrame"\s*:"#));
    is_json_object(head) && KEY.is_match(head)
}

pub(super) fn parse(text: &str, sample_type: Option<&str>) -> Result<Profile> {
    let file: File = serde_json::from_str(text).context("not a whole .cpuprofile")?;
    let types: &[&str] =
        if file.time_deltas.is_empty() { &["samples"] } else { &["samples", "time"] };
    let name = types[column(types, sample_type, "")?];
    let mut recorder = Recorder::new(name, if name == "time" { "nanoseconds" } else { name });
    let amounts: Vec<(u64, f64)> = if name == "time" {
        let (samples, deltas) = (file.samples.len(), file.time_deltas.len());
        ensure!(samples == deltas, "expected {samples} timeDeltas, one a sample, found {deltas}");
        // V8 now and then records two samples out of order.
        let times = file.time_deltas.iter().map(|delta| (delta.max(0.0) * 1e3).round());
        file.samples.iter().copied().zip(times).collect()
    } else if file.samples.is_empty() {
        file.nodes.iter().map(|node| (node.id, node.hit_count as f64)).collect()
    } else {
        file.samples.iter().map(|&id| (id, 1.0)).collect()
    };
    let stacks = record_stacks(&file.nodes, &mut recorder)?;
    for (id, amount) in amounts {
        let stack =
            stacks.get(&id).with_context(|| format!("expected a node {id} under the root"))?;
        recorder.add_cost(*stack, amount);
    }
    recorder.tell_namesakes_apart();
    recorder.finish()
}

/// The stack of each node, by its id.
fn record_stacks(nodes: &[Node], recorder: &mut Recorder) -> Result<FxHashMap<u64, u32>> {
    let listed = nodes.iter().flat_map(|node| node.children.iter().map(|&child| (child, node.id)));
    let parents: FxHashMap<u64, u64> = listed.collect();
    let mut children: FxHashMap<Option<u64>, Vec<&Node>> = FxHashMap::default();
    for node in nodes {
        children.entry(node.parent.or(parents.get(&node.id).copied())).or_default().push(node);
    }
    let (mut stacks, mut pending) = (FxHashMap::default(), vec![(None, ROOT)]);
    while let Some((parent, callers)) = pending.pop() {
        for Node { id, call_frame, .. } in children.remove(&parent).unwrap_or_default() {
            let frame = record_frame(call_frame, recorder);
            let stack = frame.map_or(callers, |frame| recorder.extend(callers, frame));
            ensure!(stacks.insert(*id, stack).is_none(), "expected one node {id}, found two");
            pending.push((Some(*id), stack));
        }
    }
    Ok(stacks)
}

/// The root is no function, and has no frame.
fn record_frame(frame: &CallFrame, recorder: &mut Recorder) -> Option<u32> {
    let name = match frame.function_name.as_str() {
        "(root)" => return None,
        "" if (frame.line_number, frame.column_number) == (Some(0), Some(0)) => "<module>",
        "" => "<anonymous>",
        name => name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(name),
    };
    let path = match frame.url.split_once("://") {
        Some((_, path)) => {
            percent_decode_str(path.split(['?', '#']).next().unwrap_or(path)).decode_utf8_lossy()
        }
        None => frame.url.as_str().into(),
    };
    let start_line = frame.line_number.and_then(|line| u32::try_from(line).ok());
    Some(recorder.function_frame(name, &path, start_line.map_or(0, |line| line + 1)))
}
