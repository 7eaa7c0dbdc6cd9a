//! Hashes that tell which declarations an edit has changed.
//!
//! They hold no lines and no ids, so a declaration that only moves keeps its hashes.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::{Decl, DeclId, DeclKind, Expr, ExprId, FileFacts, List, Name, Site, SiteKind};

/// Both are by declaration. They can be compared within one process only.
#[derive(PartialEq)]
pub struct Fingerprints {
    /// Stands for its name, kind and flags, and those of the scopes around it.
    headers: Vec<u64>,
    /// For an item, stands for all that it declares, with their types.
    items: Vec<u64>,
}

impl Fingerprints {
    pub fn of(facts: &FileFacts) -> Fingerprints {
        let headers = headers(facts);
        let mut by_item: Vec<(DeclId, DeclId)> =
            facts.decls().map(|(id, _)| (facts.item_around(id), id)).collect();
        by_item.sort_unstable();
        let mut items = vec![0; headers.len()];
        for decls in by_item.chunk_by(|a, b| a.0 == b.0) {
            let mut hasher = ItemHasher::new(facts, &headers);
            decls.iter().for_each(|&(_, id)| hasher.add_declaration(id));
            items[decls[0].0.index()] = hasher.finish();
        }
        Fingerprints { headers, items }
    }

    pub fn header(&self, decl: DeclId) -> u64 {
        self.headers[decl.index()]
    }

    pub fn item(&self, item: DeclId) -> u64 {
        self.items[item.index()]
    }
}

/// For each function that lies in no other, its name and a hash of all that other files may read of
/// its body: its closures, what it returns, and what it does with parameters.
pub fn body_fingerprints(facts: &FileFacts) -> Vec<(Name, u64)> {
    let headers = headers(facts);
    let mut hashers: BTreeMap<DeclId, ItemHasher<'_>> = BTreeMap::new();
    let mut add = |owner: DeclId, expr: ExprId, kind: Option<SiteKind>| {
        let hasher = hashers.entry(facts.outermost_function(owner));
        let hasher = hasher.or_insert_with(|| ItemHasher::new(facts, &headers));
        (headers[owner.index()], kind).hash(&mut hasher.hasher);
        hasher.mention(expr);
    };
    for closure in facts.closures() {
        add(closure.owner, closure.expr, None);
    }
    let is_read = |it: &&Site| it.kind == SiteKind::Return || facts.inputs(it).next().is_some();
    for site in facts.sites().iter().filter(is_read) {
        let around = facts.closures_around(site.owner, site.position());
        let innermost =
            around.map(|it| facts.closures()[it as usize].expr).next().unwrap_or_default();
        add(site.owner, site.expr, Some(site.kind));
        add(site.owner, innermost, None);
    }
    hashers.remove(&DeclId::FILE);
    hashers.into_iter().map(|(id, hasher)| (facts.decl(id).name, hasher.finish())).collect()
}

/// Stands for every fact of a file, with its ids and positions.
pub fn whole_fingerprint(facts: &FileFacts) -> u64 {
    hash((&facts.decls, &facts.expressions, &facts.sites, &facts.closures, &facts.async_blocks))
}

/// The same in every process, unless `value` holds a [`Name`] or an id.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn headers(facts: &FileFacts) -> Vec<u64> {
    let mut headers: Vec<u64> = Vec::with_capacity(facts.decls().len());
    for ((_, decl), ordinal) in facts.decls().zip(facts.ordinals()) {
        let imported = match (decl.kind, facts.expr(decl.ty)) {
            (DeclKind::Import, Expr::Import(path)) => path,
            _ => Name::EMPTY,
        };
        let own = Decl { parent: DeclId::FILE, ..decl.header() };
        headers.push(hash((own, ordinal, imported, headers.get(decl.parent.index()))));
    }
    headers
}

/// Expressions may form cycles, so each is hashed once and then stands for the order in which it
/// was met.
struct ItemHasher<'a> {
    facts: &'a FileFacts,
    headers: &'a [u64],
    numbers: FxHashMap<ExprId, usize>,
    unhashed: Vec<ExprId>,
    hasher: Xxh3,
}

impl<'a> ItemHasher<'a> {
    fn new(facts: &'a FileFacts, headers: &'a [u64]) -> ItemHasher<'a> {
        let (numbers, unhashed, hasher) = Default::default();
        ItemHasher { facts, headers, numbers, unhashed, hasher }
    }

    fn add_declaration(&mut self, id: DeclId) {
        let decl = self.facts.decl(id);
        self.headers[id.index()].hash(&mut self.hasher);
        self.mention(decl.ty);
        self.mention_all(decl.bases);
        self.mention_all(decl.annotations);
        self.mention_all(decl.generics);
    }

    fn mention(&mut self, id: ExprId) {
        let next = self.numbers.len();
        let number = *self.numbers.entry(id).or_insert(next);
        number.hash(&mut self.hasher);
        self.unhashed.extend((number == next).then_some(id));
    }

    fn mention_all(&mut self, list: List) {
        self.facts.list(list).len().hash(&mut self.hasher);
        self.facts.list(list).iter().for_each(|&id| self.mention(id));
    }

    fn finish(mut self) -> u64 {
        while let Some(id) = self.unhashed.pop() {
            // Each id is hashed by what it stands for, and then blanked.
            let mut expr = self.facts.expr(id);
            let (parts, list) = expr.parts_mut();
            parts.into_iter().flatten().for_each(|part| self.mention(std::mem::take(part)));
            list.into_iter().for_each(|list| self.mention_all(std::mem::take(list)));
            let decl = expr.decl_mut().map(std::mem::take);
            (expr, decl.map(|it| self.headers[it.index()])).hash(&mut self.hasher);
        }
        self.hasher.finish()
    }
}
