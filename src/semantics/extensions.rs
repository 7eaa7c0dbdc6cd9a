//! What each extension extends. It takes evaluation to tell, so it is worked out before any linking.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Database, Evaluator, Head, Program, Source, SourceId, Symbol};
use crate::facts::{DeclKind, Name};

#[derive(Default)]
pub(super) struct Extensions {
    /// An extension of a union has a head for each of its types.
    pub heads: FxHashMap<Symbol, SmallVec<[Head; 1]>>,
    pub by_head: FxHashMap<Head, Vec<Symbol>>,
    pub members: FxHashMap<(Head, Name), SmallVec<[Symbol; 2]>>,
}

impl Extensions {
    /// The extensions that `database` has no head for yet, and now can find one for.
    pub fn find_more(database: &Database) -> Vec<(Symbol, Head)> {
        let has_extensions = |&it: &SourceId| database.source(it).summary.has_extensions;
        let sources: Vec<SourceId> = database.source_ids().filter(has_extensions).collect();
        let in_source = |source: SourceId| {
            let program = Program::new(database);
            let mut evaluator = Evaluator::new(&program, source);
            let decls = program.facts(source).decls();
            let extensions = decls.filter(|(_, decl)| decl.kind == DeclKind::Extension);
            extensions
                .map(|(id, _)| source.symbol(id))
                .filter(|extension| !database.extensions.heads.contains_key(extension))
                .flat_map(|it| {
                    let extended = evaluator.declared_type(it);
                    let heads = extended.alternatives().iter().filter_map(|ty| program.head(ty));
                    Vec::from_iter(heads.map(|head| (it, head)))
                })
                .collect::<Vec<_>>()
        };
        sources.into_par_iter().flat_map_iter(in_source).collect()
    }

    /// Returns whether any of them declares a type.
    pub fn add(&mut self, sources: &[Arc<Source>], found: Vec<(Symbol, Head)>) -> bool {
        let mut declares_type = false;
        for (extension, head) in found {
            let heads = self.heads.entry(extension).or_default();
            if heads.contains(&head) {
                continue;
            }
            heads.push(head);
            self.by_head.entry(head).or_default().push(extension);
            let source = &sources[extension.source.index()];
            for member in source.scopes().children(extension.decl) {
                let decl = source.facts().decl(member);
                declares_type |= decl.kind == DeclKind::Type;
                if decl.is_named() && decl.kind != DeclKind::TypeParameter {
                    let namesakes = self.members.entry((head, decl.name)).or_default();
                    namesakes.push(extension.source.symbol(member));
                }
            }
        }
        declares_type
    }
}
