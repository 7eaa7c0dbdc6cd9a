//! The units of dependencies that lookups have led to, and their reading.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::text::archive;
use anyhow::Context;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Options;
use super::cache::{Cache, UnitStore};
use super::file::source_of_dependency;
use super::settings::settings;
use crate::facts::FileFacts;
use crate::graph::Skipped;
use crate::lang::installed::{Disk, Installed, Machine, Observations};
use crate::lang::{self, FAMILIES};
use crate::semantics::{Input, Installation, LoadedUnit, Source, Unit, UnitId};
use crate::text::path::file_name;

/// A dependency's file is read up to this size. Larger ones are bundles and generated tables.
const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Clone, Default)]
pub struct Dependencies {
    /// `None` if they are switched off.
    installed: Option<Arc<Installed>>,
    units: BTreeMap<UnitId, Entry>,
}

#[derive(Clone)]
struct Entry {
    unit: Arc<Unit>,
    /// Stands for the text of its files.
    digest: u64,
    /// `None` in a restored workspace, until something is to be linked.
    sources: Option<Vec<Arc<Source>>>,
    skipped: Vec<Skipped>,
    /// It has what only the unit itself can name, which only its opened files need.
    has_internals: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Detail {
    ForUsers,
    ForItself,
}

/// What the cache holds of them. Their facts are in the [`UnitStore`].
#[derive(Default, Serialize, Deserialize)]
pub struct Saved {
    observations: Observations,
    units: Vec<(Unit, u64, Vec<Skipped>)>,
}

impl Dependencies {
    pub fn new(options: &Options, root: &str) -> Dependencies {
        Dependencies::restore(Saved::default(), options, root)
    }

    pub fn restore(saved: Saved, options: &Options, root: &str) -> Dependencies {
        let Saved { observations, units } = saved;
        let machine = options.dependencies.clone().zip(settings(options, root).ok()).map(
            |(environment, settings)| Machine {
                root: root.to_owned(),
                settings,
                disk: Disk::new(environment, observations),
            },
        );
        let units = units.into_iter().map(|(unit, digest, skipped)| {
            (
                UnitId::of(&unit),
                Entry { unit: unit.into(), digest, sources: None, skipped, has_internals: false },
            )
        });
        Dependencies {
            installed: machine.map(|it| Installed::new(it).into()),
            units: units.collect(),
        }
    }

    pub fn saved(&self) -> Saved {
        let units =
            self.units.values().map(|it| ((*it.unit).clone(), it.digest, it.skipped.clone()));
        let observations = self.installed.as_ref().map(|it| it.machine.disk.observations());
        Saved { observations: observations.unwrap_or_default(), units: units.collect() }
    }

    pub fn are_read(&self) -> bool {
        self.installed.is_some()
    }

    /// Whether something has been installed, removed or edited since it was looked at.
    pub fn have_changed(&self) -> bool {
        self.installed.as_ref().is_some_and(|it| it.machine.disk.has_changed())
    }

    /// Whether a change at `path` may be one.
    pub fn rest_on(&self, path: &Path) -> bool {
        self.installed.as_ref().is_some_and(|it| it.machine.disk.has_seen(&path.to_string_lossy()))
    }

    /// The files that could not be read, each once.
    pub fn skipped(&self) -> Vec<Skipped> {
        let mut all = Vec::from_iter(self.units.values().flat_map(|it| &it.skipped).cloned());
        all.sort();
        all.dedup();
        all
    }

    /// Reads the units that a restored workspace knows only by name.
    pub fn load_known(&mut self, store: Option<&UnitStore>) {
        let Some(installed) = &self.installed else { return };
        self.units.par_iter_mut().filter(|(_, it)| it.sources.is_none()).for_each(|(_, entry)| {
            *entry = match store.and_then(|it| it.read(&entry.unit, entry.digest)) {
                Some(facts) => Entry::new(entry.unit.clone(), entry.digest, facts),
                None => Entry::read(entry.unit.clone(), Detail::ForUsers, installed, store),
            };
        });
    }

    pub fn load(&mut self, wanted: Vec<(UnitId, Arc<Unit>)>, store: Option<&UnitStore>) {
        let Some(installed) = &self.installed else { return };
        let read = |(id, unit)| (id, Entry::read(unit, Detail::ForUsers, installed, store));
        self.units.par_extend(wanted.into_par_iter().with_max_len(1).map(read));
    }

    /// Adds the units of `other` that it lacks.
    pub fn take_in(&mut self, other: &Dependencies) {
        for (&id, entry) in &other.units {
            self.units.entry(id).or_insert_with(|| entry.clone());
        }
    }

    /// Reads the private declarations of the unit that has the file at `path`.
    pub fn add_internals(&mut self, path: &str, store: Option<&UnitStore>) {
        if let Some(entry) = self.units.values_mut().find(|it| it.has_file(path))
            && FAMILIES[entry.unit.family].dependencies.without_internals.is_some()
            && !entry.has_internals
            && let Some(installed) = &self.installed
        {
            *entry = Entry::read(entry.unit.clone(), Detail::ForItself, installed, store);
            entry.has_internals = true;
        }
    }

    /// Reads the bodies of the functions that are defined at `path`, and returns their source.
    pub fn add_bodies(&mut self, path: &str) -> Option<Arc<Source>> {
        let holders = self.units.values().filter(|it| it.has_file(path));
        let unit = holders.min_by_key(|it| it.unit.implementation.is_none())?.unit.clone();
        let path = unit.implementation.as_deref().unwrap_or(path);
        let text = self.installed.as_ref()?.machine.disk.read_source(path, MAX_FILE_BYTES).ok()?;
        let whole = source_of_dependency(path, extract(path, &text).ok()?)?;
        // An implementation is a unit of its own, since its description has the same names.
        let files = unit.implementation.clone().map_or(unit.files.clone(), |it| vec![it]);
        let unit = Arc::new(Unit { files, ..(*unit).clone() });
        let empty = Entry::new(unit.clone(), 0, Vec::new());
        let entry = self.units.entry(UnitId::of(&unit)).or_insert(empty);
        let sources = entry.sources.as_mut()?;
        match sources.iter_mut().find(|it| it.path == path) {
            Some(outline) => *outline = whole.clone(),
            None => sources.push(whole.clone()),
        }
        Some(whole)
    }

    pub fn add_to(&self, input: &mut Input) {
        input.installation = self.installed.clone().map(|it| -> Arc<dyn Installation> { it });
        for (&id, entry) in &self.units {
            let start = input.sources.len();
            input.sources.extend(entry.sources.iter().flatten().cloned());
            let (unit, sources) = (entry.unit.clone(), start..input.sources.len());
            input.units.push(LoadedUnit { id, unit, sources });
        }
    }
}

impl Entry {
    /// `facts` has those of each file of the unit, or why there are none.
    fn new(unit: Arc<Unit>, digest: u64, facts: Vec<Result<FileFacts, String>>) -> Entry {
        let (mut sources, mut skipped) = (Vec::new(), Vec::new());
        for (path, facts) in unit.files.iter().zip(facts) {
            match facts {
                Ok(facts) => sources.extend(source_of_dependency(path, facts)),
                Err(cause) => skipped.push(Skipped { path: path.clone(), cause }),
            }
        }
        Entry { unit, digest, sources: Some(sources), skipped, has_internals: false }
    }

    fn has_file(&self, path: &str) -> bool {
        self.unit.files.iter().any(|it| it == path)
    }

    fn read(
        unit: Arc<Unit>,
        detail: Detail,
        installed: &Installed,
        store: Option<&UnitStore>,
    ) -> Entry {
        let read = |path: &String| {
            installed
                .machine
                .disk
                .read_source(path, MAX_FILE_BYTES)
                .map_err(|error| error.to_string())
        };
        let texts: Vec<Result<String, String>> = unit.files.par_iter().map(read).collect();
        let names = Vec::from_iter(unit.files.iter().map(|it| file_name(it)));
        let digest = crate::facts::hash((names, &texts, detail));
        let facts = store.and_then(|it| it.read(&unit, digest)).unwrap_or_else(|| {
            let support = &FAMILIES[unit.family].dependencies;
            let shortest = support.without_internals.filter(|_| detail == Detail::ForUsers);
            let outline = shortest.unwrap_or(support.without_bodies);
            let files = unit.files.par_iter().zip(texts).with_max_len(1);
            let facts = files.map(|(path, text)| extract(path, &outline(path, &text?)));
            let facts: Vec<Result<FileFacts, String>> = facts.collect();
            store.inspect(|it| it.write(&unit, digest, &facts));
            facts
        });
        Entry::new(unit, digest, facts)
    }
}

/// `file` itself, unless it lies in an archive. It is then copied to the cache.
pub fn plain_file(file: PathBuf, options: &Options) -> anyhow::Result<PathBuf> {
    if file.to_str().and_then(archive::split).is_none() {
        return Ok(file);
    }
    let cache = Cache::open(options)
        .context("it lies in an archive, and there is no cache to copy it to")?;
    cache.units.copy(&file).with_context(|| format!("cannot copy {}", file.display()))
}

/// The extractor is shown the file's name alone, so that the facts suit every copy of the package.
fn extract(path: &str, text: &str) -> Result<FileFacts, String> {
    let language = lang::language_of_dependency(path).ok_or("no source file")?;
    language.facts(lang::File::new(file_name(path), text))
}
