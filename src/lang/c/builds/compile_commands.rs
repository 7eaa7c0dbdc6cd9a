//! Clang's JSON compilation database, which CMake, Meson, Bear and others write.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Build, split_definition};
use crate::facts::Flags;
use crate::lang::c::platforms::architecture_named;
use crate::lang::flags_of_path;
use crate::lang::paths::is_fixture;
use crate::semantics::{Layout, SourceId};
use crate::text::path::{folder_of, folders_around, join_path};

/// The sources lie at most this many folders above their database, as for `out/build/debug/`.
const MAX_BUILD_DEPTH: usize = 3;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    #[serde(default)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

/// The build of each source that a database lists, in order. The one nearest the root comes first.
pub fn read(layout: &mut Layout<'_, '_>) -> Vec<(SourceId, Build)> {
    let is_foreign = |path: &str| {
        let inside = path.strip_prefix(layout.root).unwrap_or_default();
        is_fixture(layout.root, folder_of(path)) || flags_of_path(inside).contains(Flags::VENDORED)
    };
    let mut databases = Vec::from_iter(
        layout.manifests("compile_commands.json").filter(|it| !is_foreign(&it.path)),
    );
    if databases.is_empty() {
        return Vec::new();
    }
    databases.sort_by_key(|it| (!it.path.starts_with(layout.root), it.path.matches('/').count()));
    let sources: FxHashMap<&str, SourceId> =
        layout.sources().map(|(id, it)| (it.path, id)).collect();
    let mut builds = std::collections::BTreeMap::new();
    for database in databases {
        let mut entries: Vec<Entry> = match serde_json::from_str(&database.text) {
            Ok(entries) => entries,
            Err(error) => {
                layout.reject(database, format!("it is no compilation database: {error}"));
                continue;
            }
        };
        entries.iter_mut().for_each(|entry| entry.make_absolute(folder_of(&database.path)));
        let Some(moved) = Move::find(&database.path, &entries, &sources) else {
            if database.path.starts_with(layout.root) {
                layout.reject(database, "it lists none of the tree's files");
            }
            continue;
        };
        let before = builds.len();
        for entry in &entries {
            if let Some(&source) = sources.get(&*moved.apply(&entry.file)) {
                builds.entry(source).or_insert_with(|| entry.build(moved));
            }
        }
        let files = match builds.len() - before {
            0 => continue,
            1 => "1 file".to_owned(),
            count => format!("{count} files"),
        };
        layout.report_use(database, format!("include folders and macros for {files}"));
    }
    builds.into_iter().collect()
}

/// Where the sources were when the database was written, and where they are now.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Move<'a> {
    from: &'a str,
    to: &'a str,
}

impl<'a> Move<'a> {
    /// The one under which most entries are of `sources`.
    fn find(
        database: &'a str,
        entries: &'a [Entry],
        sources: &FxHashMap<&str, SourceId>,
    ) -> Option<Move<'a>> {
        if entries.iter().any(|it| sources.contains_key(&*it.file)) {
            return Some(Move::default());
        }
        let mut votes: FxHashMap<Move<'a>, usize> = FxHashMap::default();
        for file in entries.iter().map(|it| &it.file) {
            for to in folders_around(database).take(MAX_BUILD_DEPTH + 1) {
                let moves = folders_around(file).map(|from| Move { from, to });
                for moved in moves.filter(|it| sources.contains_key(&*it.apply(file))) {
                    *votes.entry(moved).or_default() += 1;
                }
            }
        }
        let best = votes.into_iter().max_by_key(|&(it, votes)| (votes, Reverse(it.from.len()), it));
        best.map(|(moved, _)| moved)
    }

    fn apply(self, path: &str) -> String {
        match path.strip_prefix(self.from).filter(|it| it.is_empty() || it.starts_with('/')) {
            Some(inside) => format!("{}{inside}", self.to),
            None => path.to_owned(),
        }
    }
}

impl Entry {
    fn make_absolute(&mut self, folder: &str) {
        if has_drive(&self.directory) {
            // There a backslash escapes only a quote.
            self.command = self.command.replace('\\', "/").replace("/\"", "\\\"");
        }
        self.directory = absolute(folder, &self.directory);
        self.file = absolute(&self.directory, &self.file);
    }

    fn build(&self, moved: Move<'_>) -> Build {
        let split = || {
            let by_blanks = |_| self.command.split_whitespace().map(str::to_owned).collect();
            shell_words::split(&self.command).unwrap_or_else(by_blanks)
        };
        let arguments = if self.arguments.is_empty() { split() } else { self.arguments.clone() };
        let compiler =
            arguments.first().and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or_default();
        let takes_slashes = compiler.to_lowercase().trim_end_matches(".exe").ends_with("cl");
        let mut build =
            Build { architecture: architecture_of_triple(compiler), ..Build::default() };
        let mut system_folders = Vec::new();
        let mut rest = arguments.iter().skip(1).map(String::as_str).filter(|it| *it != "-Xclang");
        while let Some(argument) = rest.next() {
            const OPTIONS: [&str; 11] = [
                "I",
                "D",
                "U",
                "iquote",
                "isystem",
                "idirafter",
                "include-pch",
                "include",
                "imacros",
                "FI",
                "target",
            ];
            let slashed = argument.strip_prefix('/').filter(|_| takes_slashes);
            let Some(flag) = argument.strip_prefix('-').or(slashed) else { continue };
            let flag = flag.trim_start_matches('-');
            let Some(option) = OPTIONS.into_iter().find(|it| flag.starts_with(it)) else {
                continue;
            };
            let value = match flag[option.len()..].trim_start_matches('=') {
                "" => rest.next().unwrap_or_default(),
                attached => attached,
            };
            let path = || moved.apply(&absolute(&self.directory, value));
            match option {
                "I" => build.folders.push(path()),
                "iquote" => build.quote_folders.push(path()),
                "isystem" | "idirafter" => system_folders.push(path()),
                "include" | "imacros" | "FI" => {
                    build.forced_includes.push((path(), value.to_owned()))
                }
                "D" => {
                    let (name, value) = split_definition(value);
                    build.macros.insert(name.to_owned(), Some(value.to_owned()));
                }
                "U" => _ = build.macros.insert(value.to_owned(), None),
                "target" => build.architecture = architecture_of_triple(value),
                _ => {}
            }
        }
        build.folders.append(&mut system_folders);
        build
    }
}

/// The architecture that `aarch64-linux-gnu` or `arm-none-eabi-gcc` starts with.
fn architecture_of_triple(triple: &str) -> Option<&'static str> {
    let (name, _) = triple.split_once('-')?;
    architecture_named(if name.starts_with("armv") || name.starts_with("thumb") {
        "arm"
    } else {
        name
    })
}

fn has_drive(path: &str) -> bool {
    path.as_bytes().get(1) == Some(&b':')
}

fn absolute(folder: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    match has_drive(&path) {
        true => join_path("", &path).trim_start_matches('/').to_owned(),
        false => join_path(folder, &path),
    }
}
