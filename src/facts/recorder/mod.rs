//! Writes a file's facts while an extractor walks its syntax.
//!
//! It tracks the current scope, function, condition and locals, so that an extractor only says
//! what it meets. Positions are byte offsets into the file.

mod expressions;
mod sites;
mod texts;
mod uses;

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declaration::ALIAS_MARK;
use super::{
    Decl, DeclId, DeclKind, Expr, ExprId, Expressions, FileFacts, Flags, List, Name, Passing,
    Position, Vocabulary,
};

pub struct Recorder {
    facts: FileFacts,
    line_starts: Vec<u32>,
    scope: DeclId,
    owner: DeclId,
    condition: Name,
    locals: FxHashMap<Name, Binding>,
    /// What each binding hid, to put back when its block ends.
    hidden_locals: Vec<(Name, Option<Binding>)>,
    /// Where the innermost block's bindings start among them.
    block_start: usize,
    /// Equal expressions are one, so each is stored and evaluated once.
    shared: FxHashMap<Expr, ExprId>,
    shared_lists: FxHashMap<SmallVec<[ExprId; 4]>, List>,
    /// The type parameters, by their owners and names.
    generics: FxHashMap<(DeclId, Name), DeclId>,
    /// Each function's tags so far. They are interned once, at the end.
    tags: FxHashMap<DeclId, Vec<String>>,
    /// For each value that was read from a name, the place of that site. `None` unless uses are wanted.
    latest_uses: Option<FxHashMap<ExprId, usize>>,
}

#[derive(Clone, Copy)]
struct Binding {
    value: ExprId,
    /// Its place in `hidden_locals`, which tells the block that made it.
    index: usize,
}

/// The recorder's surroundings at one moment, to go back to with [`Recorder::leave`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Mark {
    scope: DeclId,
    owner: DeclId,
    condition: Name,
    block_start: usize,
    bindings: usize,
}

/// Scopes and declarations.
impl Recorder {
    pub fn new(text: &str) -> Recorder {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let line_starts: Vec<u32> = std::iter::once(0).chain(after_newlines).collect();
        let line_count = line_starts.len() as u32 - u32::from(text.ends_with('\n'));
        let file = Decl { line: 1, end_line: line_count, ..Decl::default() };
        Recorder {
            facts: FileFacts {
                decls: vec![file],
                expressions: Expressions::new(),
                line_count,
                ..FileFacts::default()
            },
            line_starts,
            scope: DeclId::FILE,
            owner: DeclId::FILE,
            condition: Name::EMPTY,
            locals: FxHashMap::default(),
            hidden_locals: Vec::new(),
            block_start: 0,
            shared: FxHashMap::default(),
            shared_lists: FxHashMap::default(),
            generics: FxHashMap::default(),
            tags: FxHashMap::default(),
            latest_uses: None,
        }
    }

    pub fn finish(mut self) -> FileFacts {
        for (id, tags) in self.tags {
            self.facts.decl_mut(id).tags = Name::new(&tags.join("\n"));
        }
        self.facts.compact();
        self.facts.nest_closures();
        self.facts.flag_macros();
        self.facts
    }

    pub fn facts(&self) -> &FileFacts {
        &self.facts
    }

    pub fn note(&mut self, key: impl Vocabulary, value: &str) {
        self.facts.notes.push((key.into(), Name::new(value)));
    }

    /// Adds a declaration to the current scope. `extent` runs from its name to its end.
    pub fn declare(&mut self, kind: DeclKind, name: Name, extent: Range<usize>) -> DeclId {
        if self.locals.contains_key(&name) {
            self.hidden_locals.push((name, self.locals.remove(&name)));
        }
        self.facts.decls.push(Decl {
            kind,
            name,
            parent: self.scope,
            line: self.line(extent.start),
            end_line: self.line(extent.end.saturating_sub(1).max(extent.start)),
            condition: self.condition,
            ..Decl::default()
        });
        DeclId(self.facts.decls.len() as u32 - 1)
    }

    pub fn decl(&mut self, id: DeclId) -> &mut Decl {
        self.facts.decl_mut(id)
    }

    /// The declarations after the first `count`.
    pub fn declared_since(&self, count: usize) -> impl Iterator<Item = (DeclId, &Decl)> {
        (count as u32..).map(DeclId).zip(&self.facts.decls[count..])
    }

    /// Moves the end of a declaration to the line that holds `at`.
    pub fn extend_to(&mut self, id: DeclId, at: usize) {
        self.decl(id).end_line = self.line(at);
    }

    pub fn flag(&mut self, id: DeclId, flags: Flags, holds: bool) {
        if holds {
            self.decl(id).flags |= flags;
        }
    }

    pub fn attribute(&mut self, id: DeclId, attribute: impl Vocabulary, holds: bool) {
        if holds {
            self.decl(id).attributes.insert(attribute);
        }
    }

    /// Gives a function another name to find it by.
    pub fn alias(&mut self, id: DeclId, alias: &str) {
        self.tag(id, &format!("{ALIAS_MARK}{alias}"));
    }

    pub fn tag(&mut self, id: DeclId, tag: &str) {
        self.tags.entry(id).or_default().push(tag.to_owned());
    }

    pub fn add_bases(&mut self, id: DeclId, bases: &[ExprId]) {
        for &base in bases {
            self.decl(id).bases = self.append(self.facts.decl(id).bases, base);
        }
    }

    /// Notes an annotation, decorator or attribute of `id`. It may be written as a call or as a name.
    pub fn annotate(&mut self, id: DeclId, annotation: ExprId) {
        let call = match self.facts.expr(annotation) {
            Expr::Unknown => return,
            Expr::Call { .. } => annotation,
            _ => self.result_of(annotation, &[]),
        };
        self.decl(id).annotations = self.append(self.facts.decl(id).annotations, call);
    }

    /// Keeps the first value of a field or global whose type is written, and so does not tell it.
    pub fn initialise(&mut self, variable: DeclId, value: ExprId) {
        let is_inferred = self.facts.initial_value(variable).is_some();
        if !is_inferred && (self.facts.is_text(value) || self.facts.may_give_function(value)) {
            self.add_bases(variable, &[value]);
        }
    }

    /// Declares the next type parameter of the current scope.
    pub fn declare_generic(&mut self, name: Name, at: usize) -> DeclId {
        let parameter = self.declare(DeclKind::TypeParameter, name, at..at);
        let declared = self.add(Expr::Declared(parameter));
        let scope = self.scope;
        self.decl(scope).generics = self.append(self.facts.decl(scope).generics, declared);
        self.generics.entry((scope, name)).or_insert(parameter);
        parameter
    }

    /// The type parameter of `owner` that is called `name`.
    pub fn generic(&self, owner: DeclId, name: Name) -> Option<DeclId> {
        self.generics.get(&(owner, name)).copied()
    }

    pub fn scope(&self) -> DeclId {
        self.scope
    }

    /// The innermost open scope that is of one of `kinds`.
    pub fn enclosing(&self, kinds: &[DeclKind]) -> Option<DeclId> {
        self.open_scopes().find(|&id| kinds.contains(&self.facts.decl(id).kind))
    }

    /// Whether any open scope has any of `flags`.
    pub fn is_inside(&self, flags: Flags) -> bool {
        self.open_scopes().any(|id| self.facts.decl(id).is(flags))
    }

    fn open_scopes(&self) -> impl Iterator<Item = DeclId> {
        let parent = |&id: &DeclId| (id != DeclId::FILE).then(|| self.facts.decl(id).parent);
        std::iter::successors(Some(self.scope), parent)
    }

    /// Starts a block of locals.
    pub fn mark(&mut self) -> Mark {
        let Recorder { scope, owner, condition, block_start, .. } = *self;
        self.block_start = self.hidden_locals.len();
        Mark { scope, owner, condition, block_start, bindings: self.block_start }
    }

    /// Makes `id` the current scope and, if it is a function or the file, the owner of the sites to come.
    pub fn enter(&mut self, id: DeclId) -> Mark {
        let mark = self.mark();
        self.scope = id;
        if matches!(self.facts.decl(id).kind, DeclKind::Function | DeclKind::File) {
            self.owner = id;
        }
        mark
    }

    /// Makes `function` the owner of the sites to come, and leaves the scope as it is.
    pub fn set_owner(&mut self, function: DeclId) {
        self.owner = function;
    }

    pub fn leave(&mut self, mark: Mark) {
        (self.scope, self.owner, self.condition) = (mark.scope, mark.owner, mark.condition);
        self.block_start = mark.block_start;
        for (name, hidden) in self.hidden_locals.drain(mark.bindings..).rev() {
            match hidden {
                Some(binding) => self.locals.insert(name, binding),
                None => self.locals.remove(&name),
            };
        }
    }

    /// What follows is compiled only if `condition` holds too. Returns the condition before.
    pub fn require(&mut self, condition: &str) -> Name {
        let before = self.condition;
        self.condition = before.and(condition);
        before
    }

    pub fn set_condition(&mut self, condition: Name) {
        self.condition = condition;
    }

    fn line(&self, at: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= at) as u32
    }

    /// `None` far into a very long line.
    fn position(&self, at: usize) -> Option<Position> {
        let line = self.line(at);
        Some((line, u16::try_from(at - self.line_starts[line as usize - 1] as usize).ok()?))
    }
}

/// Locals.
impl Recorder {
    /// Binds a local, hiding any of that name until the block ends. Also serves to narrow one.
    pub fn bind(&mut self, name: Name, value: ExprId) {
        let local = self.push(Expr::Local { name, value });
        self.bind_as_is(name, local);
    }

    /// Binds a local, unless the innermost block has one of that name already.
    pub fn bind_once(&mut self, name: Name, value: ExprId) {
        if self.locals.get(&name).is_none_or(|binding| binding.index < self.block_start) {
            self.bind(name, value);
        }
    }

    /// Gives the local `name` a better value for as long as it lives, in its earlier uses too.
    pub fn refine(&mut self, name: Name, better: ExprId) {
        if let Some(local) = self.local(name)
            && let Expr::Local { value, .. } = &mut self.recorded().exprs[local.index()]
        {
            *value = better;
        }
    }

    /// Binds a parameter, and returns it for the signature.
    pub fn parameter(&mut self, name: Name, ty: ExprId, passing: Passing) -> ExprId {
        let parameter = self.add(Expr::Parameter { name, ty, passing });
        self.bind_as_is(name, parameter);
        parameter
    }

    pub fn bind_as_is(&mut self, name: Name, value: ExprId) {
        if !name.is_empty() {
            let binding = Binding { value, index: self.hidden_locals.len() };
            self.hidden_locals.push((name, self.locals.insert(name, binding)));
        }
    }

    pub fn local(&self, name: Name) -> Option<ExprId> {
        self.locals.get(&name).map(|binding| binding.value)
    }
}

impl Name {
    /// The condition that holds when both this one and `other` do.
    pub fn and(self, other: &str) -> Name {
        /// A condition stops growing here, far beyond any that people write. Each branch of a chain
        /// repeats the tests before it, which would otherwise take quadratic space.
        const MAX_BYTES: usize = 4096;
        let bracketed =
            |text: &str| if text.contains("||") { format!("({text})") } else { text.to_owned() };
        match (self.as_str(), other) {
            (_, "") => self,
            ("", _) => Name::new(other),
            (this, _) if this.len() > MAX_BYTES => self,
            (this, _) => Name::new(&format!("{} && {}", bracketed(this), bracketed(other))),
        }
    }
}
