//! Each case's files, edited line by line over a cache. `ROUNDS=2000` looks harder.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use callscope::formats::export::{self, Format, Part};
use callscope::graph::Graph;
use callscope::workspace::{self, Options, Progress};
use fastrand::Rng;

use crate::spec;

pub fn check(path: &Path) {
    let rounds = std::env::var("ROUNDS").map_or(6, |rounds| rounds.parse().unwrap());
    let (mut random, mut revisions) = (Rng::with_seed(0), 0);
    for case in spec::cases(path) {
        let folder = tempfile::tempdir().unwrap();
        let fresh = spec::write(&case, |text| text.into(), folder.path());
        let cached = Options { cache_folder: Some(folder.path().join("cache")), ..fresh.clone() };
        workspace::build(&cached, &|_| {}).unwrap();
        for round in 0..rounds {
            for _ in 0..random.usize(1..3) {
                let (path, text) = &case.files[random.usize(..case.files.len())];
                fs::write(fresh.path.join(path), edit(text, &mut random)).unwrap();
            }
            let linked_all = AtomicBool::new(false);
            let on_progress =
                |it| _ = linked_all.fetch_or(it == Progress::Linking, Ordering::Relaxed);
            let graph = workspace::build(&cached, &on_progress).unwrap();
            let expected = workspace::build(&fresh, &|_| {}).unwrap();
            assert_eq!(all_of(&graph), all_of(&expected), "{}, round {round}", case.title);
            revisions += usize::from(!linked_all.into_inner());
        }
    }
    assert!(revisions > rounds, "{} was nearly always linked whole", path.display());
}

fn edit(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let indented = (0..lines.len()).filter(|&it| lines[it].starts_with([' ', '\t']));
    let indented: Vec<usize> = indented.chain([0]).collect();
    let [from, to] = [(); 2].map(|()| indented[random.usize(..indented.len())]);
    match random.u8(..4) {
        0 => lines[from] = "\n",
        1 => lines.swap(from, to),
        2 => lines.insert(to, lines[from]),
        _ => lines.insert(to, "\n"),
    }
    lines.concat()
}

fn all_of(graph: &Graph) -> String {
    let mut json = Vec::new();
    export::write(&Part::whole(graph), Format::Json, &mut json).unwrap();
    let preferred = Vec::from_iter(graph.functions().map(|it| graph.preferred_variant(it.id)));
    format!("{} {preferred:?} {:?}", String::from_utf8(json).unwrap(), graph.report())
}
