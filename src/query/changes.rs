//! What has changed since a git revision: the edited functions, and those that use edited data.

use rustc_hash::FxHashSet;

use super::uses::uses_of_all;
use super::{Analysis, BlindSpot, Impact, Role, Snapshot, Use, blind_spots, impact};
use crate::cancel::CancelToken;
use crate::graph::{FileId, FunctionId, Location, SymbolKind};
use crate::workspace::changes::{self, Edited};

/// Each list is in order. See [`Edited`].
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Those that were edited, and those that use one of `symbols`.
    pub functions: Vec<FunctionId>,
    /// Those that were edited, and those whose values are made from one of them.
    pub symbols: Vec<FunctionId>,
    /// The uses of `symbols` by functions that were not edited themselves, by user.
    pub uses: Vec<Use>,
    /// With the symbols that nothing is seen to use, since a framework or a serialiser may.
    pub outside_functions: Vec<Location>,
    pub unread_files: Vec<String>,
    pub deleted_files: Vec<String>,
    pub(super) earlier_texts: Vec<(FileId, String)>,
}

impl Changes {
    /// The use through which `function` changed, unless it was edited.
    pub fn cause(&self, function: FunctionId) -> Option<&Use> {
        let own = &self.uses[self.uses.partition_point(|it| it.user < function)..];
        own.iter().take_while(|it| it.user == function).find(|it| it.is_bound())
    }
}

/// The changes since a revision, with what they may affect.
pub struct ImpactSince<'a> {
    pub since: &'a str,
    pub changes: Changes,
    pub impact: Impact,
    pub blind_spots: Vec<BlindSpot>,
}

pub fn impact_since<'a>(
    analysis: &Analysis,
    since: &'a str,
    cancel: &CancelToken,
) -> anyhow::Result<ImpactSince<'a>> {
    let changes = changed_since(&analysis.snapshot, since, cancel)?;
    let mut changed = changes.functions.clone();
    changed.retain(|&function| analysis.shows(function));
    let impact = impact(analysis, &changed, cancel)?;
    let blind_spots = blind_spots::of_impact(analysis, &changes, &impact, cancel)?;
    Ok(ImpactSince { since, changes, impact, blind_spots })
}

pub fn changed_since(
    snapshot: &Snapshot,
    revision: &str,
    cancel: &CancelToken,
) -> anyhow::Result<Changes> {
    let graph = &*snapshot.graph;
    let Edited {
        mut symbols,
        mut functions,
        mut outside_functions,
        unread_files,
        deleted_files,
        earlier_texts,
    } = changes::since(graph, revision, cancel)?;
    let (mut uses, mut seen, mut done) = (Vec::new(), FxHashSet::from_iter(symbols.clone()), 0);
    let (edited, mut used) = (symbols.clone(), FxHashSet::default());
    while done < symbols.len() {
        let found = uses_of_all(snapshot, &symbols[done..], cancel)?;
        done = symbols.len();
        for found in found {
            used.extend(found.is_bound().then_some(found.symbol));
            let user = graph.function(found.user);
            // A field that merely has the changed type has the same users as before.
            let is_made_from =
                Role::of(&found.site) != Role::Mention || user.kind() == SymbolKind::Type;
            match user.kind() {
                _ if !found.is_bound() => uses.push(found),
                SymbolKind::Function if user.id.is_symbol() => {
                    outside_functions.push(found.site.location)
                }
                SymbolKind::Function => uses.push(found),
                _ => symbols.extend((is_made_from && seen.insert(user.id)).then_some(user.id)),
            }
        }
    }
    uses.retain(|it| functions.binary_search(&it.user).is_err());
    uses.sort_by_key(|it| it.user);
    functions.extend(uses.iter().filter(|it| it.is_bound()).map(|it| it.user));
    functions.sort_unstable();
    functions.dedup();
    symbols.sort_unstable();
    let unused = edited.into_iter().filter(|it| !used.contains(it));
    outside_functions.extend(unused.filter_map(|it| graph.function(it).location()));
    outside_functions.sort_unstable();
    outside_functions.dedup_by_key(|it| it.file);
    Ok(Changes {
        functions,
        symbols,
        uses,
        outside_functions,
        unread_files,
        deleted_files,
        earlier_texts,
    })
}
