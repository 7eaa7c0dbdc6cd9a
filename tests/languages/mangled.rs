//! Each case's files, cut and shuffled as half-written code is. `ROUNDS=2000` looks harder.

use std::path::Path;

use fastrand::Rng;

use crate::spec::{self, Case};

pub fn check(path: &Path) {
    let rounds = std::env::var("ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    for case in spec::cases(path) {
        for seed in 0..rounds {
            let mut random = Rng::with_seed(seed);
            let files =
                case.files.iter().map(|(path, text)| (path.clone(), mangle(text, &mut random)));
            let mangled = Case { title: case.title.clone(), files: files.collect(), ..case };
            let graph = spec::index(&mangled, |text| text.into());
            if case.is_about_uses {
                crate::uses::claims(&mangled, |text| text.into());
            }
            let sites = graph.all_edges().flat_map(|edge| edge.sites()).map(|site| site.location);
            for location in graph.functions().filter_map(|it| it.location()).chain(sites) {
                let lines = 1..=graph.line_count(location.file) + 1;
                assert!(lines.contains(&location.line), "{}, seed {seed}", case.title);
            }
        }
    }
}

fn mangle(text: &str, random: &mut Rng) -> String {
    let mut words: Vec<&str> =
        text.split_inclusive(|it: char| !it.is_alphanumeric()).chain([""]).collect();
    for _ in 0..random.usize(1..6) {
        let (from, to) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u8(..5) {
            0 => words.truncate(from + 1),
            1 => words.swap(from, to),
            2 => words.insert(to, words[from]),
            3 => words.insert(to, "é\u{2028}"),
            _ => words[from] = "",
        }
    }
    words.concat()
}
