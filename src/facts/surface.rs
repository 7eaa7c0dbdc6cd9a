//! A file's surface is all that bears on other files: its declarations and the expressions that
//! they lead to. The rest is its [`Bodies`].

use serde::{Deserialize, Serialize};

use super::{DeclId, Expr, ExprId, FileFacts, List, Site, SiteKind};

/// What only the linking of this file reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bodies {
    /// Numbered on from those of the surface.
    pub(super) expressions: Expressions,
    pub(super) sites: Vec<Site>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The function that `call` is written in.
    pub fn caller(&self, call: ExprId) -> Option<DeclId> {
        let Some(index) = call.index().checked_sub(self.surface.exprs.len()) else {
            let place = self.surface_callers.binary_search_by_key(&call.0, |it| it.0.0).ok()?;
            return Some(self.surface_callers[place].1);
        };
        // The bodies' expressions start with those of the sites, in their order and each once.
        self.sites().get(index..)?.iter().find(|site| site.expr == call).map(|site| site.owner)
    }

    /// Divides the expressions, which were all recorded among the bodies, and drops the unused.
    pub(super) fn separate_surface(&mut self) {
        let recorded = std::mem::take(&mut self.bodies.expressions);
        let mut copier = Copier::new(&recorded);
        for decl in &mut self.decls {
            decl.ty = copier.expr(decl.ty);
            (decl.bases, decl.generics) = (copier.list(decl.bases), copier.list(decl.generics));
        }
        copier.copy_parts(0);
        self.surface = copier.copy.clone();
        let (exprs, lists) = (self.surface.exprs.len(), self.surface.lists.len());
        self.bodies.sites.iter_mut().for_each(|site| site.expr = copier.expr(site.expr));
        copier.copy_parts(exprs);
        let calls =
            self.sites().iter().filter(|it| it.kind == SiteKind::Call && it.expr.index() < exprs);
        self.surface_callers = calls.map(|site| (site.expr, site.owner)).collect();
        self.surface_callers.sort_unstable_by_key(|it| it.0.0);
        let all = copier.copy;
        self.bodies.expressions =
            Expressions { exprs: all.exprs[exprs..].into(), lists: all.lists[lists..].into() };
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

    /// Copies all that the copies from `next` on lead to.
    fn copy_parts(&mut self, mut next: usize) {
        while let Some(mut expr) = self.copy.exprs.get(next).copied() {
            let (parts, list) = expr.parts_mut();
            parts.into_iter().flatten().for_each(|part| *part = self.expr(*part));
            list.into_iter().for_each(|list| *list = self.list(*list));
            self.copy.exprs[next] = expr;
            next += 1;
        }
    }
}
