//! Each case's files, edited at random. After every edit, a workspace that stayed in memory and one
//! that is restored from the cache must both give the graph of a fresh index.
//! `ROUNDS=2000` looks harder.

use std::fs;
use std::path::Path;

use callscope::formats::export::{self, Format, Part};
use callscope::graph::Graph;
use callscope::workspace::{self, Lifetime, Observer, Options, Scope, Workspace};
use fastrand::Rng;

use crate::spec::{self, Case};

pub fn check(path: &Path) {
    let rounds = std::env::var("ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    let (mut random, observer) = (Rng::with_seed(0), Observer::of_progress(&|_| {}));
    for case in spec::cases(path) {
        let folder = tempfile::tempdir().unwrap();
        let fresh = spec::write(&case, |text| text.into(), folder.path());
        // The tree is never left empty.
        fs::write(fresh.path.join("always.s"), "").unwrap();
        let cached = Options { cache_folder: Some(folder.path().join("cache")), ..fresh.clone() };
        workspace::build(&cached, &|_| {}).unwrap();
        let mut live = Workspace::new(fresh.clone(), Lifetime::Long);
        let mut shown = all_of(&live.first_graph(&observer).unwrap());
        for round in 0..rounds {
            let edits = Vec::from_iter(
                (0..random.usize(1..3)).map(|_| edit(&case, &fresh.path, &mut random)),
            );
            let expected = all_of(&workspace::build(&fresh, &|_| {}).unwrap());
            let restored = all_of(&workspace::build(&cached, &|_| {}).unwrap());
            if let Some(graph) = live.refresh(&Scope::Everything, &observer).unwrap() {
                shown = all_of(&graph);
            }
            for found in [&restored, &shown] {
                let differing = found.lines().zip(expected.lines()).find(|(a, b)| a != b);
                assert!(
                    *found == expected,
                    "{}, round {round}: {edits:?}\n{differing:#?}",
                    case.title
                );
            }
        }
    }
}

/// Puts one of the case's files back with one change, and says what that was.
fn edit(case: &Case, root: &Path, random: &mut Rng) -> String {
    let (path, text) = &case.files[random.usize(..case.files.len())];
    let (other_path, other_text) = &case.files[random.usize(..case.files.len())];
    let mut lines: Vec<&str> = text.split_inclusive('\n').chain(["\n"]).collect();
    let [from, to] = [(); 2].map(|()| random.usize(..lines.len()));
    let (mut path, renamed) = (root.join(path), rename_one(lines[from], other_text, random));
    let kind = random.u8(..12);
    match kind {
        0 => lines[from] = "\n",
        1 => lines.swap(from, to),
        2 => lines.insert(to, lines[from]),
        3 => lines.insert(to, "\n"),
        4 => lines.insert(
            to,
            random.choice(Vec::from_iter(other_text.split_inclusive('\n'))).unwrap_or(""),
        ),
        5..=7 => lines[from] = &renamed,
        8 => return format!("{path:?} removed: {}", fs::remove_file(&path).is_ok()),
        // A copy comes or goes, in the folder of any file.
        9 => {
            let name =
                format!("{}{}", ["", "a"][random.usize(..2)], path.file_name().unwrap().display());
            path = root.join(other_path).with_file_name(name);
            if fs::remove_file(&path).is_ok() {
                return format!("{path:?} removed");
            }
        }
        _ => {}
    }
    fs::write(&path, lines.concat()).unwrap();
    format!("{path:?}: edit {kind} at {:?} and line {to}", lines[from])
}

/// `line` with one of its words in place of another from `text`.
fn rename_one(line: &str, text: &str, random: &mut Rng) -> String {
    let mut any_word = |text: &str| {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        random.choice(Vec::from_iter(words.filter(|it| !it.is_empty()))).unwrap_or("x").to_owned()
    };
    let code = line.split("=>").next().unwrap_or(line);
    line.replacen(&any_word(code), &any_word(text), 1)
}

fn all_of(graph: &Graph) -> String {
    let mut json = Vec::new();
    export::write(&Part::whole(graph), Format::Json, &mut json).unwrap();
    let preferred = Vec::from_iter(graph.functions().map(|it| graph.preferred_variant(it.id)));
    format!("{} {preferred:?} {:?}", String::from_utf8(json).unwrap(), graph.report())
}
