//! What one file says, as written: declarations, expressions and the sites that use them.
//!
//! Facts are flat, owned and cacheable, and say nothing of what a name means. A [`Recorder`]
//! writes them. Locals do not appear by scope: each use of one points at its value.

mod bodies;
mod compaction;
mod declaration;
mod expression;
mod fingerprint;
mod name;
mod recorder;
mod summary;
mod vocabulary;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::graph::Timing;
pub use bodies::{AsyncBlock, Closure, Position};
use compaction::Expressions;
pub use declaration::{Decl, DeclId, DeclKind, Flags};
pub use expression::{Expr, ExprId, Label, List, Namespace, Passing, RECEIVER_INDEX};
pub use fingerprint::{Fingerprints, body_fingerprints, hash, whole_fingerprint};
pub use name::Name;
pub use recorder::{Mark, Recorder};
pub use summary::{DeclaredName, Outline, Summary};
pub use vocabulary::{Attributes, Code, Vocabulary, vocabulary_id};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileFacts {
    /// Starts with [`DeclId::FILE`]. A parent comes before its children.
    decls: Vec<Decl>,
    expressions: Expressions,
    sites: Vec<Site>,
    closures: Vec<Closure>,
    async_blocks: Vec<AsyncBlock>,
    /// Keys and values that only the file's language understands, such as its includes.
    pub notes: Vec<(Code, Name)>,
    /// The language, where the text decides it and not the file's name.
    pub language: Name,
    /// Parts of the file in another language, with the lines that they have in this one.
    pub embedded: Vec<FileFacts>,
    pub line_count: u32,
    pub has_syntax_errors: bool,
    /// Why part of the file was left out.
    pub problem: Option<String>,
}

impl FileFacts {
    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.index()]
    }

    pub fn decl_mut(&mut self, id: DeclId) -> &mut Decl {
        &mut self.decls[id.index()]
    }

    pub fn decls(&self) -> impl DoubleEndedIterator<Item = (DeclId, &Decl)> + ExactSizeIterator {
        self.decls.iter().enumerate().map(|(index, decl)| (DeclId(index as u32), decl))
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.expressions.exprs[id.index()]
    }

    pub fn list(&self, List(start): List) -> &[ExprId] {
        self.expressions.list_at(start as usize)
    }

    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// Whether other files can find it by name in its module.
    pub fn is_module_member(&self, id: DeclId) -> bool {
        let decl = self.decl(id);
        decl.is_named() && !decl.is(Flags::FILE_LOCAL) && self.decl(decl.parent).kind.opens_module()
    }

    /// For each declaration, how many of its name come before it in the file. Nameless ones are
    /// counted within their scope. Both a declaration's key and its fingerprint hold this, so those
    /// who have the key learn when it changes.
    pub fn ordinals(&self) -> impl Iterator<Item = u32> {
        let mut met = FxHashMap::with_capacity_and_hasher(self.decls.len(), FxBuildHasher);
        let counts = self.decls.iter().skip(1).map(move |decl| {
            let among = if decl.name.is_empty() { decl.parent } else { DeclId::FILE };
            *met.entry((decl.name, among)).and_modify(|it| *it += 1).or_insert(0)
        });
        // The file itself is named after its package, and is no namesake.
        std::iter::once(0).chain(counts)
    }

    /// The item that `id` is or lies in. An item is declared directly in a file or module.
    pub fn item_around(&self, mut id: DeclId) -> DeclId {
        while !self.decl(self.decl(id).parent).kind.opens_module() {
            id = self.decl(id).parent;
        }
        id
    }

    /// The name by which `site` calls, names or stores a function.
    pub fn name_at(&self, site: &Site) -> Name {
        match self.expr(site.expr) {
            Expr::Call { callee: named, .. } | Expr::Store { value: named, .. } => {
                self.last_name(named)
            }
            _ => self.last_name(site.expr),
        }
    }

    /// Whether `value` is written as a string, whole or from parts.
    pub fn is_text(&self, value: ExprId) -> bool {
        let Expr::Instance(ty) = self.expr(value) else { return false };
        matches!(self.expr(ty), Expr::Text { .. } | Expr::Concatenation { .. })
    }

    /// The value that a field or global is declared with, as far as it is recorded.
    pub fn initial_value(&self, variable: DeclId) -> Option<ExprId> {
        let decl = self.decl(variable);
        match self.expr(decl.ty) {
            Expr::TypeOf(value) => Some(value),
            _ => self.list(decl.bases).first().copied(),
        }
    }

    /// The name that an expression ends in: `save` for `store.save::<T>`.
    pub fn last_name(&self, mut id: ExprId) -> Name {
        loop {
            match self.expr(id) {
                Expr::Name { name, .. }
                | Expr::Member { name, .. }
                | Expr::Local { name, .. }
                | Expr::Parameter { name, .. }
                | Expr::Builtin(name) => return name,
                Expr::Declared(decl) => return self.decl(decl).name,
                Expr::Apply { base, .. }
                | Expr::Element(base)
                | Expr::Pointer(base)
                | Expr::Cast { value: base, .. } => id = base,
                _ => return Name::EMPTY,
            }
        }
    }
}

/// A place that may give the graph an edge.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub expr: ExprId,
    /// The function around it, or the file.
    pub owner: DeclId,
    pub line: u32,
    pub byte_column: u16,
    /// What a keyword such as `defer` says of this call.
    pub timing: Timing,
    /// When it is compiled, the file's own condition aside.
    pub condition: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SiteKind {
    /// A written [`Expr::Call`].
    Call,
    /// An [`Expr::Call`] that nobody wrote, such as an operator's. It gives a reference.
    Implicit,
    /// A name used as a value. It gives a reference if it turns out to name a function.
    Reference,
    /// An [`Expr::Store`]. It gives dispatch if it puts a function in a field or global.
    Store,
    /// A value that the function or closure around it returns.
    Return,
    /// An [`Expr::Call`] that gives no edge, but may store its arguments: a decorator's.
    Handover,
    /// An [`Expr::Call`] that stands for a struct literal, with its fields as named arguments. It
    /// gives no edge, but a framework's rule may read it.
    Literal,
    /// A name that may be that of a type, field, variable or constant. An [`Expr::Argument`] says
    /// that the name at the same place is passed to a call.
    Use(Access),
}

/// What is done with a name. Where several hold, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Access {
    /// For a type, a mention.
    Read,
    /// A field or an element of it is assigned to.
    WritePart,
    /// It is handed on by address, so the receiver may write it.
    Address,
    Write,
    /// A key of a literal, or a keyword of a call, which writes a field if there is one of its name.
    Initialise,
    /// The type of a literal.
    Construct,
}
