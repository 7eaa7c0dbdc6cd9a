//! Who reads and writes a field, a variable or a constant, and who constructs and mentions a type.
//!
//! The graph does not hold these. The workspace finds them in the files that have the name.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grep::files_holding;
use super::places::Places;
use super::types::{Towards, relatives};
use super::{Analysis, BlindSpot, Snapshot, blind_spots};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{
    CallSite, Confidence, Direction, EdgeKind, FileId, FunctionId, Graph, Location, Reason,
    SymbolKey, SymbolKind, TextId,
};
use crate::lang;
use crate::workspace::{self, FileUses};

/// A name is followed through this many re-exports that each rename it.
const MAX_RENAMES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The function around it. Outside any, the symbol in whose declaration it stands.
    pub user: FunctionId,
    pub symbol: FunctionId,
    /// It is unresolved if it has the name of the field, on a receiver whose type is not known.
    pub site: CallSite,
}

/// In the order in which uses are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Write,
    Construct,
    Call,
    Read,
    Reference,
    Mention,
}

impl Role {
    pub fn of(site: &CallSite) -> Role {
        match (site.reason, site.kind) {
            (Reason::Writes, _) => Role::Write,
            (Reason::Reads | Reason::WritesPart | Reason::TakesAddress, _) => Role::Read,
            (Reason::Constructs, _) => Role::Construct,
            (Reason::Mentions, _) => Role::Mention,
            (_, EdgeKind::Call) => Role::Call,
            _ => Role::Reference,
        }
    }

    pub fn name(self) -> &'static str {
        ["write", "construct", "call", "read", "reference", "mention"][self as usize]
    }
}

impl Use {
    pub fn is_bound(&self) -> bool {
        self.site.confidence != Confidence::Unresolved
    }

    /// Whether it is a read through which the value may change all the same.
    pub fn may_change(&self) -> bool {
        matches!(self.site.reason, Reason::WritesPart | Reason::TakesAddress)
    }
}

/// The uses of one symbol that are bound, and that the filter shows.
pub struct Uses {
    pub symbol: FunctionId,
    /// The only role that was asked for, if any.
    pub role: Option<Role>,
    /// By role, and then by file and line.
    pub shown: Vec<Use>,
    pub hidden: usize,
    pub blind_spots: Vec<BlindSpot>,
}

pub fn uses(
    analysis: &Analysis,
    symbol: FunctionId,
    role: Option<Role>,
    cancel: &CancelToken,
) -> Cancellable<Uses> {
    let all = analysis.snapshot.uses(symbol, cancel)?;
    let is_wanted = |it: &&Use| it.is_bound() && role.is_none_or(|role| Role::of(&it.site) == role);
    let is_shown = |it: &&Use| analysis.shows(it.user) && analysis.filter.shows_site(&it.site);
    let (mut shown, hidden): (Vec<Use>, Vec<Use>) =
        all.iter().filter(is_wanted).partition(is_shown);
    shown.sort_by_key(|it| Role::of(&it.site));
    let mut blind_spots = blind_spots::of_callers(analysis, symbol, cancel)?;
    if role == Some(Role::Write) {
        blind_spots.extend(blind_spots::of_writes(analysis.graph(), &all));
    }
    Ok(Uses { symbol, role, shown, hidden: hidden.len(), blind_spots })
}

/// The answers of one snapshot, each of which may take a second to find.
#[derive(Default)]
pub(super) struct KnownUses {
    by_symbol: Mutex<FxHashMap<FunctionId, Arc<[Use]>>>,
    /// Held while one is being found, since two panes often ask the same.
    finding: Mutex<()>,
}

impl Snapshot {
    /// All uses of `symbol`, by file and line. Those of a function are its calls and references.
    pub fn uses(&self, symbol: FunctionId, cancel: &CancelToken) -> Cancellable<Arc<[Use]>> {
        if !symbol.is_symbol() {
            return Ok(uses_of_function(&self.graph, symbol).into());
        }
        let _finding = self.known_uses.finding.lock();
        if let Some(known) = self.known_uses(symbol) {
            return Ok(known);
        }
        let found: Arc<[Use]> = uses_of_all(self, &[symbol], cancel)?.into();
        self.known_uses
            .by_symbol
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(symbol, found.clone());
        Ok(found)
    }

    /// What [`Snapshot::uses`] has found for `symbol`, if it has been asked.
    pub fn known_uses(&self, symbol: FunctionId) -> Option<Arc<[Use]>> {
        self.known_uses
            .by_symbol
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&symbol)
            .cloned()
    }
}

fn uses_of_function(graph: &Graph, symbol: FunctionId) -> Vec<Use> {
    let edges = graph.variants(symbol).flat_map(|it| graph.edges(it, Direction::Callers));
    let uses = edges
        .flat_map(|edge| edge.sites().map(move |site| Use { user: edge.caller, symbol, site }));
    let mut uses = Vec::from_iter(uses.filter(|it| !it.site.reason.follows_from_declarations()));
    uses.sort_by_key(|it| (it.site.location, it.site.byte_column));
    uses.dedup_by_key(|it| (it.user, it.site.location, it.site.byte_column));
    uses
}

pub(super) fn uses_of_all(
    snapshot: &Snapshot,
    symbols: &[FunctionId],
    cancel: &CancelToken,
) -> Cancellable<Vec<Use>> {
    let (graph, Some(workspace)) = (&*snapshot.graph, &snapshot.workspace) else {
        return Ok(Vec::new());
    };
    let wanted = Wanted::new(graph, symbols);
    let mut names = Vec::from_iter(FxHashSet::from_iter(
        symbols.iter().map(|&it| graph.function(it).name().to_owned()),
    ));
    let (mut found, mut searched) = (FxHashMap::default(), 0);
    for _ in 0..=MAX_RENAMES {
        let files = files_holding(snapshot, &names[searched..], |it| wanted.may_be_in(it), cancel)?;
        searched = names.len();
        let paths = Vec::from_iter(files.iter().map(|&it| graph.path(it)));
        let answers = workspace.uses(&paths, Some(&names), cancel)?;
        for (file, FileUses { uses, renames }) in files.into_iter().zip(answers) {
            found.insert(file, uses);
            for rename in renames {
                names.extend((!names.contains(&rename)).then_some(rename));
            }
        }
    }
    Ok(placed(graph, found.into_iter().collect(), |file, it| wanted.meant_by(file, it)))
}

/// The symbols that are asked about, by what a use of each may bind to.
struct Wanted<'g> {
    graph: &'g Graph,
    by_key: FxHashMap<SymbolKey, Vec<(FunctionId, Confidence)>>,
    /// By name.
    fields: FxHashMap<&'g str, Vec<FunctionId>>,
    families: FxHashSet<Option<usize>>,
}

impl<'g> Wanted<'g> {
    fn new(graph: &'g Graph, symbols: &[FunctionId]) -> Wanted<'g> {
        let (by_key, fields, families) = Default::default();
        let mut wanted = Wanted { graph, by_key, fields, families };
        let heirs: FxHashSet<SymbolKey> =
            graph.inheritances().flat_map(|it| [it.heir, it.base]).collect();
        for symbol in symbols.iter().map(|&it| graph.function(it)) {
            let Some(key) = symbol.key() else { continue };
            let mut keys = vec![(key, Confidence::Exact)];
            if symbol.kind() != SymbolKind::Type && heirs.contains(&key) {
                // Code that reads a base's field may be given this class's value of it.
                for (towards, confidence) in
                    [(Towards::Heirs, Confidence::Exact), (Towards::Bases, Confidence::Likely)]
                {
                    keys.extend(
                        relatives(graph, key, towards).into_iter().map(|it| (it.0, confidence)),
                    );
                }
            }
            for (key, confidence) in keys {
                wanted.by_key.entry(key).or_default().push((symbol.id, confidence));
            }
            if symbol.kind() == SymbolKind::Field {
                wanted.fields.entry(symbol.name()).or_default().push(symbol.id);
            }
            wanted.families.insert(lang::family_of(symbol.language()));
        }
        wanted
    }

    fn may_be_in(&self, file: FileId) -> bool {
        self.families.contains(&lang::family_of(self.graph.file_language(file)))
            || self.families.contains(&None)
    }

    fn meant_by(&self, file: FileId, found: &workspace::Use) -> Vec<(FunctionId, Confidence)> {
        if !found.symbols.is_empty() {
            return found
                .symbols
                .iter()
                .filter_map(|it| self.by_key.get(it))
                .flatten()
                .copied()
                .collect();
        }
        let family = lang::family_of(self.graph.file_language(file));
        let namesakes = self.fields.get(found.name.as_str()).into_iter().flatten();
        let namesakes =
            namesakes.filter(|&&it| lang::family_of(self.graph.function(it).language()) == family);
        namesakes.map(|&it| (it, Confidence::Unresolved)).collect()
    }
}

/// Every use in `files` that is bound, by file and line.
pub fn uses_in(
    snapshot: &Snapshot,
    files: &[FileId],
    cancel: &CancelToken,
) -> Cancellable<Vec<Use>> {
    let (graph, Some(workspace)) = (&*snapshot.graph, &snapshot.workspace) else {
        return Ok(Vec::new());
    };
    let paths = Vec::from_iter(files.iter().map(|&it| graph.path(it)));
    let found = workspace.uses(&paths, None, cancel)?.into_iter().map(|it| it.uses);
    let found = Vec::from_iter(files.iter().copied().zip(found));
    let keys = found.iter().flat_map(|it| &it.1).flat_map(|it| &it.symbols);
    let ids = graph.symbols_with(&keys.copied().collect());
    Ok(placed(graph, found, |_, it| {
        it.symbols.iter().filter_map(|key| Some((*ids.get(key)?, Confidence::Exact))).collect()
    }))
}

/// The fields, variables and constants that `function` uses, and the types that it constructs.
pub fn data_of(
    analysis: &Analysis,
    function: FunctionId,
    cancel: &CancelToken,
) -> Cancellable<Vec<Use>> {
    let file = analysis.function(function).location().map(|it| it.file);
    let mut uses = uses_in(&analysis.snapshot, file.as_slice(), cancel)?;
    uses.retain(|it| it.user == function && Role::of(&it.site) != Role::Mention);
    Ok(uses)
}

/// Gives each use its user, and a copy for each symbol that `meant` gives.
fn placed(
    graph: &Graph,
    mut found: Vec<(FileId, Vec<workspace::Use>)>,
    meant: impl Fn(FileId, &workspace::Use) -> Vec<(FunctionId, Confidence)> + Sync,
) -> Vec<Use> {
    found.retain(|it| !it.1.is_empty());
    found.sort_unstable_by_key(|it| it.0);
    let places = Places::new(graph, found.iter().map(|it| it.0));
    let in_file = |&(file, ref uses): &(FileId, Vec<workspace::Use>)| {
        let functions =
            places.in_file(file).filter_map(|it| Some(((it.name(), it.location()?.line), it.id)));
        let (functions, mut placed) = (FxHashMap::from_iter(functions), Vec::new());
        let mut owners = None;
        for found in uses {
            let (symbols, location) = (meant(file, found), Location { file, line: found.line });
            let user = || found.users.iter().find_map(|it| functions.get(it).copied());
            let mut around = || owners.get_or_insert_with(|| places.owners(file)).at(found.line);
            let Some(user) = (!symbols.is_empty()).then(|| user().or_else(&mut around)).flatten()
            else {
                continue;
            };
            let is_certain = found.symbols.len() < 2;
            // A macro that defines a variable is given its name, which is no use of it.
            let is_declared =
                |symbol| symbol == user && graph.function(user).location() == Some(location);
            placed.extend(symbols.into_iter().filter(|it| !is_declared(it.0)).map(
                |(symbol, confidence)| {
                    let site = CallSite {
                        location,
                        byte_column: found.byte_column,
                        kind: EdgeKind::Call,
                        confidence: if is_certain { confidence } else { Confidence::Likely },
                        reason: found.reason,
                        note: TextId::default(),
                        receiver: TextId::default(),
                        timing: Default::default(),
                    };
                    Use { user, symbol, site }
                },
            ));
        }
        placed
    };
    found.par_iter().flat_map_iter(in_file).collect()
}
