//! The trees of a type, and of the data that a function uses.

use super::Tree;
use crate::cancel::CancelToken;
use crate::graph::FunctionId;
use crate::query::{self, Child, Link, Node, Relation, Relative, Towards};

/// More supertypes or subtypes than this start folded to the direct ones.
const ROWS_OPENED: usize = 12;

impl Tree {
    /// Puts the supertypes, the subtypes and the members of `ty` under it.
    pub(super) fn graft_type(&mut self, ty: FunctionId) {
        let (analysis, root) = (self.analysis.clone(), self.graft_root(ty));
        let row = |id, relation| Child::new(Node::Function(id), Link::Related(relation), []);
        for (towards, relation) in
            [(Towards::Bases, Relation::Supertype), (Towards::Heirs, Relation::Subtype)]
        {
            let (relatives, mut way) = (query::hierarchy(&analysis, ty, towards), vec![root]);
            for &Relative { symbol, depth } in &relatives {
                way.truncate(depth);
                let parent = way[depth - 1];
                way.push(self.graft(parent, row(symbol, relation)));
                self.branches[parent].is_open = depth == 1 || relatives.len() <= ROWS_OPENED;
            }
        }
        for member in query::members(&analysis, ty) {
            self.graft(root, row(member, Relation::Member));
        }
    }

    pub(super) fn graft_data(
        &mut self,
        function: FunctionId,
        cancel: &CancelToken,
    ) -> anyhow::Result<()> {
        let (analysis, root) = (self.analysis.clone(), self.graft_root(function));
        let uses = query::data_of(&analysis, function, cancel)?;
        let name = analysis.function(function).label();
        anyhow::ensure!(!uses.is_empty(), "{name} uses no field, variable or constant of the tree");
        for row in Child::of_uses(uses.into_iter(), |it| it.symbol) {
            self.graft(root, row);
        }
        Ok(())
    }
}
