//! Finds the installed source of dependencies, as each language's own tools would.
//!
//! A family of languages supplies a [`Finder`]. It runs nothing, and sees the machine only through
//! the [`Disk`], which remembers what it was shown.

mod disk;

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

pub use disk::{Disk, Environment, Observations};

use super::FAMILIES;
use crate::facts::Name;
use crate::graph::Dependency;
use crate::semantics::{Found, Importer, Installation, Settings, Unit, UnitId};

/// A unit keeps this many files. The largest real ones, such as `windows-sys`, have about 700.
const MAX_UNIT_FILES: usize = 3000;

/// How a family's dependencies are found and read.
pub struct Support {
    pub finder: fn() -> Box<dyn Finder>,
    /// Takes a file's path and text. What is left is far quicker to parse, and has the same
    /// declarations on the same lines.
    pub without_bodies: fn(&str, &str) -> String,
    /// Like it, but also without what only the unit itself can name, if the language can tell.
    pub without_internals: Option<fn(&str, &str) -> String>,
}

pub trait Finder: Send + Sync {
    /// The unit that an import of `path` leads to, or else the packages that it may need.
    fn find(&self, machine: &Machine, importer: Importer<'_>, path: &str) -> Search;
}

pub type Search = Result<Unit, Vec<Dependency>>;

/// The import names no dependency.
pub const NOTHING: Search = Err(Vec::new());

impl Support {
    pub const NONE: Support = Support {
        finder: || Box::new(NoFinder),
        without_bodies: |_, text| text.to_owned(),
        without_internals: None,
    };
}

struct NoFinder;

impl Finder for NoFinder {
    fn find(&self, _: &Machine, _: Importer<'_>, _: &str) -> Search {
        NOTHING
    }
}

/// What a finder may look at.
pub struct Machine {
    /// The tree's. Absolute, with `/`.
    pub root: String,
    pub settings: Settings,
    pub disk: Disk,
}

/// The answers of all finders, each worked out once.
pub struct Installed {
    pub machine: Machine,
    finders: Vec<Box<dyn Finder>>,
    /// By the family, the importer's folder and context, and the path.
    answers: Once<(usize, Name, Name, Name), Arc<Found>>,
}

impl Installed {
    pub fn new(machine: Machine) -> Installed {
        let finders = FAMILIES.iter().map(|family| (family.dependencies.finder)()).collect();
        Installed { machine, finders, answers: Once::default() }
    }
}

impl Installation for Installed {
    fn find(&self, family: usize, importer: Importer<'_>, path: Name) -> Arc<Found> {
        let context = importer.unit.map_or(Name::EMPTY, |it| Name::new(&it.context));
        self.answers.get((family, Name::new(importer.folder), context, path), || {
            Arc::new(match self.finders[family].find(&self.machine, importer, path.as_str()) {
                Ok(mut unit) => {
                    unit.family = family;
                    unit.files.truncate(MAX_UNIT_FILES);
                    Found::Unit(UnitId::of(&unit), unit.into())
                }
                Err(missing) => Found::Missing(missing),
            })
        })
    }
}

/// A value for each key, made on first need by whichever thread asks.
pub struct Once<K, V>(DashMap<K, Arc<OnceLock<V>>, FxBuildHasher>);

impl<K: Eq + Hash, V> Default for Once<K, V> {
    fn default() -> Self {
        Once(DashMap::default())
    }
}

impl<K: Eq + Hash, V: Clone> Once<K, V> {
    /// `make` may ask for other keys, but not for this one.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.get(&key).and_then(|it| it.get().cloned()) {
            return known;
        }
        let cell = self.0.entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

/// Orders versions such as `1.10.0` and `33.0-jre` by their numbers.
pub fn version_order(version: &str) -> Vec<u64> {
    version.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}
