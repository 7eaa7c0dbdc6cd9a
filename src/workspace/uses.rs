//! Finds uses of types, fields, variables and constants. The index has none, so the files that may
//! hold some are extracted again, with them, and linked in a copy of the program. That copy also tells
//! what an import or a prototype stands for.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::unless_damaged;
use super::file::{root_text, sources_with_uses};
use super::{Observer, Scope, Shared, Unsaved, workers};
use crate::cancel::{CancelToken, Cancellable};
use crate::facts::{DeclKind, FileFacts, Flags, Name};
pub use crate::link::{Declared, Use};
use crate::link::{link_forward, link_uses};
use crate::semantics::{Database, Source, SourceId};

/// Bounds the facts that are in memory at once.
const FILES_IN_BATCH: usize = 4000;

/// What one file has.
#[derive(Default)]
pub struct FileUses {
    pub uses: Vec<Use>,
    /// The other names under which it passes a wanted one on to its importers.
    pub renames: Vec<String>,
}

impl Shared {
    /// For each of `paths`, its uses of `names`, or with `None`, of all names.
    pub fn uses(
        &self,
        paths: &[&str],
        names: Option<&[String]>,
        cancel: &CancelToken,
    ) -> Cancellable<Vec<FileUses>> {
        let names: Option<FxHashSet<Name>> =
            names.map(|all| all.iter().map(|it| Name::new(it)).collect());
        let unsaved = &self.lock().options.unsaved.clone();
        let find = |root: PathBuf, database: Database| {
            let batches = paths.chunks(FILES_IN_BATCH).map(|paths| {
                let batch = Batch { root: &root, unsaved, names: names.as_ref(), cancel };
                workers().install(|| batch.uses(&database, paths))
            });
            Ok(batches.collect::<Cancellable<Vec<_>>>()?.into_iter().flatten().collect())
        };
        self.with_program(find).unwrap_or(Ok(Vec::new()))
    }

    /// What the import or the prototype of `name` on a line of the file at `path` leads to.
    pub fn forwarded(&self, path: &str, line: u32, name: &str) -> Option<Declared> {
        self.with_program(|root, database| {
            let path = format!("{}/{path}", root_text(&root));
            let mut sources = database.sources().filter(|(_, source)| source.path == path);
            sources.find_map(|(id, _)| {
                workers().install(|| link_forward(&database, id, line, Name::new(name)))
            })
        })?
    }

    /// `None` if nothing is indexed.
    fn with_program<T>(&self, ask: impl Fn(PathBuf, Database) -> T) -> Option<T> {
        let ask = || self.program().map(|(root, database)| ask(root, database));
        unless_damaged(ask).unwrap_or_else(|| {
            let mut workspace = self.lock();
            workspace.start_afresh();
            // If this fails there is no program.
            _ = workspace.refresh(&Scope::Everything, &Observer::of_progress(&|_| {}));
            drop(workspace);
            ask()
        })
    }

    /// A copy of the program, so that updates need not wait for a question.
    fn program(&self) -> Option<(PathBuf, Database)> {
        let workspace = &mut *self.lock();
        let (state, store) = (&mut workspace.state, workspace.cache.as_ref().map(|it| &it.units));
        let options = &workspace.options;
        state.database = workers().install(|| state.take_database(options, store)).ok()?;
        Some((state.surroundings.root.clone(), state.database.as_ref()?.with_sources(Vec::new())))
    }
}

struct Batch<'a> {
    root: &'a PathBuf,
    unsaved: &'a Unsaved,
    names: Option<&'a FxHashSet<Name>>,
    cancel: &'a CancelToken,
}

impl Batch<'_> {
    fn uses(&self, database: &Database, paths: &[&str]) -> Cancellable<Vec<FileUses>> {
        let known = database.sources().rev().map(|(id, it)| ((it.path.as_str(), it.language), id));
        let known: FxHashMap<(&str, &str), SourceId> = known.collect();
        let extract = |path: &&str| {
            self.cancel.check()?;
            let sources = sources_with_uses(self.root, path, self.unsaved).into_iter();
            let place = |it: Arc<Source>| Some((*known.get(&(&it.path, it.language))?, it.clone()));
            Ok(Vec::from_iter(sources.filter_map(place)))
        };
        let files: Vec<_> =
            paths.par_iter().with_max_len(1).map(extract).collect::<Cancellable<_>>()?;
        let database = database.with_sources(files.iter().flatten().cloned().collect());
        let link = |sources: &Vec<(SourceId, Arc<Source>)>| {
            self.cancel.check()?;
            let mut found = FileUses::default();
            for (id, source) in sources {
                let renames = self.renames(source.facts());
                let is_wanted = |name| {
                    self.names.is_none_or(|it| it.contains(&name)) || renames.contains_key(&name)
                };
                found.uses.append(&mut link_uses(&database, *id, &is_wanted));
                found.renames.extend(renames.iter().filter(|it| *it.1).map(|it| it.0.to_string()));
            }
            Ok(found)
        };
        files.par_iter().with_max_len(1).map(link).collect()
    }

    /// The `b` of each `import a as b` whose `a` is wanted, and whether other files can see it.
    fn renames(&self, facts: &FileFacts) -> FxHashMap<Name, bool> {
        let imports = facts.decls().map(|it| it.1).filter(|it| it.kind == DeclKind::Import);
        let is_wanted = |name| self.names.is_some_and(|it| it.contains(&name));
        let renames = imports.filter(|it| is_wanted(it.label) && !is_wanted(it.name));
        renames.map(|it| (it.name, !it.is(Flags::FILE_LOCAL | Flags::PRIVATE))).collect()
    }
}
