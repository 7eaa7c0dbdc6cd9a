//! What a file's linking has read, and which of that differs between two versions of the program.
//!
//! Each version is described as a hash for each [`Read`]. Only what may differ is described:
//! the declarations of the edited files, and the layout if that was made again.

use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Database, Evaluator, Head, ModuleId, Program, SourceId, Symbol, Type};
use crate::facts::{
    DeclId, DeclKind, Fingerprints, Name, body_fingerprints, hash, whole_fingerprint,
};

/// Something that was looked up, whether or not it was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// A module's member or child of this name, with all that is declared inside it.
    Member(ModuleId, Name),
    /// Which declarations bear this name, anywhere, and of what kind they are.
    Name(Name),
    /// All the extensions of a type.
    Extensions(Head),
    /// What a file declares for itself alone, and where its imports lead.
    File(SourceId),
    /// What the functions of this name in a file return, and do with their parameters.
    Body(SourceId, Name),
    /// Every fact of a file, down to its positions and the ids of its expressions.
    Facts(SourceId),
    /// What the layout says of a module, such as which files it has.
    Module(ModuleId),
    /// What the layout says of the whole project. Every file reads it.
    Project,
    /// Too much to list. It differs whenever anything does.
    Everything,
    /// A unit of a dependency that is not loaded yet. No result that reads one is kept.
    Pending,
}

/// The hash of a [`Read`], which is the same in every version and process. When two are alike
/// by chance, a file is only linked again for nothing.
pub type NameHash = u32;

/// The names that differ between two versions.
#[derive(Default)]
pub struct Changes(Vec<NameHash>);

impl Changes {
    /// What differs whenever anything does.
    pub fn least(database: &Database) -> Changes {
        Changes(vec![Program::new(database).hash_of(Read::Everything)])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any is among `names_read`, which are in order.
    pub fn affect(&self, names_read: &[NameHash]) -> bool {
        let (few, many) = if self.0.len() < names_read.len() {
            (&*self.0, names_read)
        } else {
            (names_read, &*self.0)
        };
        few.iter().any(|name| many.binary_search(name).is_ok())
    }
}

/// What one version says under each name.
pub struct Description<'p> {
    program: &'p Program<'p>,
    entries: Vec<(NameHash, u64)>,
}

impl Description<'_> {
    /// `value` must hold no id, since those differ between versions. A module's
    /// [identity](super::Modules::identity) or a source's path stands in for one.
    pub fn add(&mut self, read: Read, value: impl Hash) {
        self.entries.push((self.program.hash_of(read), hash(value)));
    }
}

pub(super) fn between(old: &Database, new: &Database) -> Changes {
    let (before, after) = rayon::join(|| describe(old, new), || describe(new, old));
    let mut changes = differing(&before, &after);
    if !changes.is_empty() {
        changes.0.extend(Changes::least(new).0);
        changes.0.sort_unstable();
    }
    changes
}

/// Like [`between`], where only the bodies of functions in `edited` can differ. No remembered answer
/// reads a body, so this leaves [`Read::Everything`] as it is.
pub(super) fn between_bodies(old: &Database, new: &Database, edited: &[SourceId]) -> Changes {
    let describe = |database| {
        let mut out = Description { program: &Program::new(database), entries: Vec::new() };
        edited.iter().for_each(|&source| describe_bodies(source, &mut out));
        out.entries
    };
    differing(&describe(old), &describe(new))
}

fn differing(before: &[(NameHash, u64)], after: &[(NameHash, u64)]) -> Changes {
    let (before, after) = rayon::join(|| totals(before), || totals(after));
    let differs = |name: &&NameHash| before.get(name) != after.get(name);
    let mut names = Vec::from_iter(before.keys().chain(after.keys()).filter(differs).copied());
    names.sort_unstable();
    names.dedup();
    Changes(names)
}

/// Namesakes count in their order, which decides between some of them.
fn totals(entries: &[(NameHash, u64)]) -> FxHashMap<NameHash, u64> {
    let mut totals = FxHashMap::default();
    for &(name, value) in entries {
        totals.entry(name).and_modify(|total| *total = hash((*total, value))).or_insert(value);
    }
    totals
}

/// All of `database` that may be otherwise in `other`.
fn describe(database: &Database, other: &Database) -> Vec<(NameHash, u64)> {
    let has_same_layout = Arc::ptr_eq(&database.tree_arrangement, &other.tree_arrangement);
    let address = |database: &Database, source| std::ptr::from_ref(database.source(source)).addr();
    let in_other: FxHashMap<usize, SourceId> =
        other.source_ids().map(|source| (address(other, source), source)).collect();
    let describe_source = |source: SourceId| {
        let (program, other_program) = (Program::new(database), Program::new(other));
        let mut out = Description { program: &program, entries: Vec::new() };
        let is_same = in_other.get(&address(database, source)).is_some_and(|&twin| {
            (has_same_layout || placement(&program, source) == placement(&other_program, twin))
                && heads(&program, source) == heads(&other_program, twin)
        });
        if !is_same {
            describe_declarations(source, &mut out);
            describe_bodies(source, &mut out);
        }
        if !has_same_layout {
            describe_imports(source, &mut out);
        }
        out.entries
    };
    let sources = Vec::from_iter(database.source_ids().take(database.input.own_sources().len()));
    let entries = sources.into_par_iter().flat_map_iter(describe_source).collect();
    let mut out = Description { program: &Program::new(database), entries };
    if !has_same_layout {
        describe_modules(&mut out);
        database.arrangement.rules.iter().for_each(|rules| rules.describe(out.program, &mut out));
    }
    out.entries
}

/// Stands for the modules that a source opens, and for when it is compiled.
fn placement(program: &Program<'_>, source: SourceId) -> u64 {
    let declared = program.source(source).outline().modules.iter().map(|(id, _)| *id);
    let scopes = std::iter::once(DeclId::FILE).chain(declared);
    let modules = scopes.filter_map(|scope| program.modules.opened_by(source.symbol(scope)));
    let mut identities = Vec::from_iter(modules.map(|module| program.modules.identity(module)));
    identities.dedup();
    hash((&program.source(source).path, identities, program.condition(source)))
}

/// Stands for what a source's extensions extend.
fn heads(program: &Program<'_>, source: SourceId) -> Vec<u64> {
    if !program.source(source).summary.has_extensions {
        return Vec::new();
    }
    let decls = program.facts(source).decls();
    let heads = decls.filter(|(_, decl)| decl.kind == DeclKind::Extension).map(|(id, _)| {
        hash(Vec::from_iter(program.heads(source.symbol(id)).iter().map(|&head| match head {
            Head::Declared(ty) => program.identity(ty),
            _ => program.hash_of(Read::Extensions(head)).into(),
        })))
    });
    heads.collect()
}

fn describe_declarations(source: SourceId, out: &mut Description<'_>) {
    let (program, facts) = (out.program, out.program.facts(source));
    let fingerprints = Fingerprints::of(facts);
    let path = hash(&program.source(source).path);
    out.add(Read::File(source), (placement(program, source), heads(program, source)));
    for (id, decl) in facts.decls() {
        let (symbol, item) = (source.symbol(id), facts.item_around(id));
        let place = || {
            let module = program.modules.identity(program.module_around(symbol));
            (path, module, program.condition(source))
        };
        if id == item {
            out.add(program.read_of(symbol), (place(), fingerprints.item(item)));
        }
        for &head in program.heads(symbol).iter().skip(usize::from(id == item)) {
            out.add(Read::Extensions(head), (place(), fingerprints.item(item)));
        }
        if decl.is_named() {
            out.add(Read::Name(decl.name), (place(), fingerprints.header(id)));
        }
    }
}

fn describe_bodies(source: SourceId, out: &mut Description<'_>) {
    out.add(Read::Facts(source), whole_fingerprint(out.program.facts(source)));
    for (name, body) in body_fingerprints(out.program.facts(source)) {
        out.add(Read::Body(source, name), body);
    }
}

fn describe_imports(source: SourceId, out: &mut Description<'_>) {
    let program = out.program;
    let mut evaluator = Evaluator::new(program, source);
    // Their order follows the text, and must not count.
    let targets = program.source(source).summary.imports.iter().map(|&path| {
        match program.rules(source).import(&mut evaluator, source, path) {
            Type::Module(module) => hash((path, program.modules.identity(module))),
            _ => 0,
        }
    });
    out.add(Read::File(source), targets.fold(0, u64::wrapping_add));
}

fn describe_modules(out: &mut Description<'_>) {
    let (program, modules) = (out.program, out.program.modules);
    for (parent, name, child) in modules.all_children() {
        let link = (modules.identity(parent), modules.identity(child));
        out.add(Read::Member(parent, name), link);
        out.add(Read::Name(name), link);
    }
    for module in modules.ids() {
        let path = |scope: &Symbol| &program.source(scope.source).path;
        out.add(Read::Module(module), Vec::from_iter(modules.scopes(module).iter().map(path)));
    }
}
