//! Drops the expressions that no declaration or site leads to, once a file is recorded.

use serde::{Deserialize, Serialize};

use super::{Expr, ExprId, FileFacts, List, Site, SiteKind};

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(super) struct Expressions {
    pub(super) exprs: Vec<Expr>,
    /// Each list's length, then its items.
    pub(super) lists: Vec<ExprId>,
}

impl Expressions {
    /// Holds [`ExprId::UNKNOWN`] and the empty list.
    pub(super) fn new() -> Expressions {
        Expressions { exprs: vec![Expr::Unknown], lists: vec![ExprId::UNKNOWN] }
    }

    pub(super) fn list_at(&self, start: usize) -> &[ExprId] {
        &self.lists[start + 1..][..self.lists[start].index()]
    }
}

impl FileFacts {
    /// Where a written call stands.
    pub fn site_of(&self, call: ExprId) -> Option<&Site> {
        // Calls come first among both the sites and the expressions, and in the same order.
        let calls = self.sites.get(call.index().checked_sub(1)?..)?.iter();
        calls.take_while(|site| site.kind == SiteKind::Call).find(|site| site.expr == call)
    }

    pub(super) fn compact(&mut self) {
        let mut copier = Copier::new(&self.expressions);
        self.sites.sort_by_key(|site| site.kind != SiteKind::Call);
        self.sites.iter_mut().for_each(|site| site.expr = copier.expr(site.expr));
        for decl in &mut self.decls {
            decl.ty = copier.expr(decl.ty);
            (decl.bases, decl.generics) = (copier.list(decl.bases), copier.list(decl.generics));
            decl.annotations = copier.list(decl.annotations);
        }
        copier.copy_parts();
        // One that nothing leads to can flow nowhere.
        self.closures.iter_mut().for_each(|it| it.expr = copier.new_ids[it.expr.index()]);
        self.closures.retain(|it| it.expr.is_known());
        self.async_blocks.iter_mut().for_each(|it| it.future = copier.new_ids[it.future.index()]);
        self.async_blocks.retain(|it| it.future.is_known());
        let Expressions { exprs, lists } = copier.copy;
        // Copies, since a vector that is shrunk may keep its memory.
        self.expressions = Expressions { exprs: exprs.to_vec(), lists: lists.to_vec() };
        (self.decls, self.sites) = (self.decls.to_vec(), self.sites.to_vec());
    }
}

/// Copies expressions in the order in which they are asked for, each once.
struct Copier<'a> {
    original: &'a Expressions,
    copy: Expressions,
    /// By original id; unknown until it is copied.
    new_ids: Vec<ExprId>,
}

impl<'a> Copier<'a> {
    fn new(original: &'a Expressions) -> Copier<'a> {
        let mut copy = Expressions::new();
        copy.exprs.reserve(original.exprs.len());
        copy.lists.reserve(original.lists.len());
        Copier { original, copy, new_ids: vec![ExprId::UNKNOWN; original.exprs.len()] }
    }

    /// The copy keeps the original's parts until [`Copier::copy_parts`] reaches it.
    fn expr(&mut self, id: ExprId) -> ExprId {
        let new_id = &mut self.new_ids[id.index()];
        if id.is_known() && !new_id.is_known() {
            *new_id = ExprId(self.copy.exprs.len() as u32);
            self.copy.exprs.push(self.original.exprs[id.index()]);
        }
        *new_id
    }

    fn list(&mut self, list: List) -> List {
        let (items, start) = (self.original.list_at(list.0 as usize), self.copy.lists.len());
        if items.is_empty() {
            return List::default();
        }
        self.copy.lists.push(ExprId(items.len() as u32));
        for &item in items {
            let item = self.expr(item);
            self.copy.lists.push(item);
        }
        List(start as u32)
    }

    /// Copies all that the copies lead to.
    fn copy_parts(&mut self) {
        let mut next = 0;
        while let Some(mut expr) = self.copy.exprs.get(next).copied() {
            let (parts, list) = expr.parts_mut();
            parts.into_iter().flatten().for_each(|part| *part = self.expr(*part));
            list.into_iter().for_each(|list| *list = self.list(*list));
            self.copy.exprs[next] = expr;
            next += 1;
        }
    }
}
