//! Code outside the tree whose source is installed. It joins the program one [`Unit`] at a time.
//!
//! A lookup that leads to a unit which is not loaded finds nothing, and notes that the unit is
//! wanted. The workspace then loads it and links the asking file again. Only an import leads into a
//! unit, and no search by name alone does. So an answer does not depend on what else is loaded.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Evaluator, ModuleId, Origin, Program, Read, SourceId};
use crate::facts::Name;
use crate::graph::Dependency;
use crate::text::path::folder_of;

/// The files of a dependency that are read together: those of one module, or of one compilation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    /// A place in [`super::Input::families`].
    pub family: usize,
    /// The name that the package is installed by. Empty for a namespace, which is of no one package.
    pub package: String,
    pub version: String,
    /// It is part of the standard library, which the built-in library describes too.
    pub is_standard: bool,
    /// The qualified name of its module.
    pub module: String,
    /// Absolute, with `/`.
    pub files: Vec<String>,
    /// The file with the bodies, where `files` only describe it.
    pub implementation: Option<String>,
    /// What its finder needs to resolve its imports, such as the folder of a lock file. Nothing else
    /// reads it.
    pub context: String,
}

/// The same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(u64);

impl UnitId {
    pub fn of(unit: &Unit) -> UnitId {
        UnitId(crate::facts::hash(unit))
    }
}

/// What an import leads to.
pub enum Found {
    Unit(UnitId, Arc<Unit>),
    /// With the packages that may hold it and are not installed, if it is meant to be in one.
    Missing(Vec<Dependency>),
}

/// Where an import is written.
#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub folder: &'a str,
    /// `None` in the tree.
    pub unit: Option<&'a Unit>,
}

/// Knows what is installed. It gives one answer to one question for as long as it lives.
pub trait Installation: Send + Sync {
    fn find(&self, family: usize, importer: Importer<'_>, path: Name) -> Arc<Found>;
}

/// A unit in its place in the program.
#[derive(Clone)]
pub struct LoadedUnit {
    pub id: UnitId,
    pub unit: Arc<Unit>,
    pub sources: Range<usize>,
}

impl Evaluator<'_> {
    /// The module of a dependency that `source` gets by importing `path`.
    pub fn dependency(&self, source: SourceId, path: Name) -> Option<ModuleId> {
        let program = self.program;
        let importer = match program.source(source).origin {
            Origin::Library => program.root_importer(),
            _ => Importer {
                folder: folder_of(&program.source(source).path),
                unit: program.unit_of(source).map(|it| &*it.unit),
            },
        };
        let found = self.find(program.source(source).family, importer, path)?;
        self.note_dependency(source, &found);
        program.module_of(&found).ok()?
    }

    /// Likewise, for what is the same all over the tree.
    pub fn dependency_of_root(&self, family: usize, path: Name) -> Option<ModuleId> {
        let found = self.find(family, self.program.root_importer(), path)?;
        self.program.module_of(&found).ok()?
    }

    /// Only the tree's own imports are reported, each by its own file.
    pub(super) fn note_dependency(&self, asker: SourceId, found: &Found) {
        if asker == self.home && self.program.source(asker).origin == Origin::Tree {
            let mut noted = self.program.dependencies.borrow_mut();
            match found {
                Found::Unit(_, unit) if unit.package.is_empty() => {}
                Found::Unit(_, unit) => {
                    _ = noted.insert(Dependency::installed(&unit.package, &unit.version))
                }
                Found::Missing(missing) => noted.extend(missing.iter().cloned()),
            }
        }
    }

    pub(super) fn find(
        &self,
        family: usize,
        importer: Importer<'_>,
        path: Name,
    ) -> Option<Arc<Found>> {
        let installation = self.program.database.input.installation.as_ref();
        Some(installation.filter(|_| self.sees_dependencies)?.find(family, importer, path))
    }
}

/// The unit has been asked for, but is not loaded yet.
pub(super) struct Pending;

impl<'p> Program<'p> {
    pub(super) fn module_of(&self, found: &Found) -> Result<Option<ModuleId>, Pending> {
        let Found::Unit(id, unit) = found else { return Ok(None) };
        if let Some(&module) = self.database.arrangement.unit_modules.get(id) {
            return Ok(Some(module));
        }
        if self.database.is_closed {
            return Ok(None);
        }
        self.depend_on(Read::Pending);
        self.database.wanted.entry(*id).or_insert_with(|| unit.clone());
        Err(Pending)
    }

    pub(super) fn root_importer(&self) -> Importer<'p> {
        Importer { folder: self.root, unit: None }
    }

    /// The files that are placed in a dependency's module. They never change, so no read is noted.
    pub fn sources_of_unit(&self, module: ModuleId) -> impl Iterator<Item = SourceId> + use<'p> {
        self.modules.scopes(module).iter().map(|it| it.source)
    }

    /// The packages that the linked file itself imports, in order.
    pub fn dependencies(&self) -> Vec<Dependency> {
        self.dependencies.borrow().iter().cloned().collect()
    }

    /// Whether some answer was given without a unit that it needs.
    pub fn is_pending(&self) -> bool {
        !self.database.wanted.is_empty() && self.reads.borrow().contains(&Read::Pending)
    }

    pub fn has_installation(&self) -> bool {
        self.database.input.installation.is_some()
    }

    pub fn has_units(&self) -> bool {
        !self.database.input.units.is_empty()
    }

    pub fn unit_of(&self, source: SourceId) -> Option<&'p LoadedUnit> {
        let units = &self.database.input.units;
        let unit = units.get(units.partition_point(|it| it.sources.end <= source.index()))?;
        unit.sources.contains(&source.index()).then_some(unit)
    }

    /// The module that importing the unit of `source` gives.
    pub fn unit_module(&self, source: SourceId) -> Option<ModuleId> {
        Some(self.database.arrangement.unit_modules[&self.unit_of(source)?.id])
    }
}
