//! What a build that has been set up says of the tree: include folders, macros and the architecture.

mod compile_commands;
mod kernel_config;
mod numbers;

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::Manifests;
use crate::semantics::{Layout, Program, SourceId};

pub const MANIFESTS: Manifests = Manifests {
    unlisted: &[
        ".config",
        "compile_commands.json",
        "*/compile_commands.json",
        "build/*/compile_commands.json",
        "out/*/compile_commands.json",
        "out/build/*/compile_commands.json",
    ],
    ..Manifests::named(&["compile_commands.json"])
};

/// How the compiler is run for some of the files. Paths are absolute.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Build {
    /// Each with its value, or with none if it is undefined.
    macros: BTreeMap<String, Option<String>>,
    /// Searched for `"a.h"` alone.
    pub quote_folders: Vec<String>,
    pub folders: Vec<String>,
    /// The files that `-include` names: where the compiler looks first, and as they are written.
    pub forced_includes: Vec<(String, String)>,
    architecture: Option<&'static str>,
}

#[derive(Default)]
pub struct Builds {
    /// The first is what all the others agree on, and holds for the files that none lists.
    all: Vec<Build>,
    of_source: FxHashMap<SourceId, usize>,
    /// The macros that some command defines, and that are thus undefined where one does not.
    mentioned: FxHashSet<String>,
    /// A kernel's options, if it is configured.
    options: Option<FxHashMap<String, String>>,
    /// The numbers that the user gives macros. Undefined ones are 0.
    given: FxHashMap<String, Option<i64>>,
    /// Unless the user gives a target.
    pub architecture: Option<&'static str>,
}

impl Builds {
    pub fn new(layout: &mut Layout<'_, '_>) -> Builds {
        let mut builds = Builds { all: vec![Build::default()], ..Builds::default() };
        let settings = layout.settings;
        for (name, value) in settings.defined.iter().map(|it| split_definition(it)) {
            builds.given.insert(name.to_owned(), numbers::parse(value));
        }
        builds.given.extend(settings.undefined.iter().map(|name| (name.clone(), Some(0))));
        if layout.sources().all(|(_, source)| source.is_library) {
            return builds;
        }
        let mut places: FxHashMap<Build, usize> = FxHashMap::default();
        for (source, build) in compile_commands::read(layout) {
            let place = places.entry(build).or_insert_with_key(|build| {
                builds.all.push(build.clone());
                builds.all.len() - 1
            });
            builds.of_source.insert(source, *place);
        }
        builds.all[0] = common(&builds.all[1..]);
        builds.mentioned = builds.all.iter().flat_map(|it| it.macros.keys()).cloned().collect();
        let config = kernel_config::read(layout);
        let architecture = config.as_ref().and_then(|it| it.architecture);
        builds.architecture =
            architecture.or(builds.all[0].architecture).filter(|_| !settings.is_target_given);
        builds.options = config.map(|it| it.options);
        builds
    }

    /// Differs between two versions if a condition or the choice of a definition may.
    pub fn describe<'b>(&'b self, program: &Program<'b>) -> impl Hash + use<'b> {
        let listed = program
            .source_ids()
            .filter_map(|it| Some((&program.source(it).path, self.place_of(it)?)));
        let options = BTreeMap::from_iter(self.options.iter().flatten());
        (Vec::from_iter(listed), &self.all, self.has_kernel_config(), options, self.architecture)
    }

    /// The place of the build that lists `source`.
    pub fn place_of(&self, source: SourceId) -> Option<usize> {
        self.of_source.get(&source).copied()
    }

    pub fn at(&self, place: usize) -> &Build {
        &self.all[place]
    }

    pub fn has_kernel_config(&self) -> bool {
        self.options.is_some()
    }

    /// Whether `atom`, a macro or a comparison, holds in the build at `place`.
    pub fn holds(&self, place: usize, atom: &str) -> Option<bool> {
        if atom.contains(' ') {
            let number = |name: &str| match self.given.get(name) {
                Some(given) => *given,
                None => self.value(place, name)?.map_or(Some(0), numbers::parse),
            };
            return numbers::compare(atom, number);
        }
        // Conditions do not tell `#if A` from `#ifdef A`. Code built with `-DA=0` usually has the first.
        Some(self.value(place, atom)?.is_some_and(|value| value != "0"))
    }

    /// `None` if the build does not say, and `Some(None)` if the macro is undefined.
    fn value(&self, place: usize, name: &str) -> Option<Option<&str>> {
        if let Some(value) = self.all[place].macros.get(name) {
            return Some(value.as_deref());
        }
        match &self.options {
            Some(options) if name.starts_with(kernel_config::PREFIX) => {
                let is_overruled = name
                    .strip_suffix(kernel_config::MODULE)
                    .is_some_and(|it| self.given.contains_key(it));
                Some(options.get(name).filter(|_| !is_overruled).map(String::as_str))
            }
            _ => (place > 0 && self.mentioned.contains(name)).then_some(None),
        }
    }
}

/// The condition that `IS_ENABLED(option)` is short for.
pub fn built_in_or_module(option: &str) -> String {
    format!("{option} || {option}{}", kernel_config::MODULE)
}

/// What all of `builds` agree on.
fn common(builds: &[Build]) -> Build {
    let Some(mut common) = builds.first().cloned() else { return Build::default() };
    for build in builds {
        common.macros.retain(|name, value| build.macros.get(name) == Some(value));
        common.quote_folders.retain(|it| build.quote_folders.contains(it));
        common.folders.retain(|it| build.folders.contains(it));
        common.architecture.take_if(|it| build.architecture != Some(it));
    }
    Build { forced_includes: Vec::new(), ..common }
}

/// The name and the value in `NAME=VALUE` or `NAME`.
fn split_definition(definition: &str) -> (&str, &str) {
    definition.split_once('=').unwrap_or((definition, "1"))
}
