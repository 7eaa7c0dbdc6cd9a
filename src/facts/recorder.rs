//! Writes a file's facts while an extractor walks its syntax.
//!
//! It tracks the current scope, function, condition and locals, so that an extractor only says
//! what it meets. Positions are byte offsets into the file.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declaration::ALIAS_MARK;
use super::{
    Closure, Decl, DeclId, DeclKind, Expr, ExprId, Expressions, FileFacts, Flags, Label, List,
    Name, Namespace, Passing, Position, Site, SiteKind, Vocabulary,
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

/// Expressions and sites.
impl Recorder {
    pub fn add(&mut self, expr: Expr) -> ExprId {
        let exprs = &mut self.facts.expressions.exprs;
        *self.shared.entry(expr).or_insert_with(|| {
            exprs.push(expr);
            ExprId(exprs.len() as u32 - 1)
        })
    }

    /// Adds an expression that no other will share.
    fn push(&mut self, expr: Expr) -> ExprId {
        self.recorded().exprs.push(expr);
        ExprId(self.recorded().exprs.len() as u32 - 1)
    }

    fn recorded(&mut self) -> &mut Expressions {
        &mut self.facts.expressions
    }

    pub fn list(&mut self, items: &[ExprId]) -> List {
        if items.is_empty() {
            return List::default();
        }
        let start = self.recorded().lists.len() as u32;
        self.recorded().lists.push(ExprId(items.len() as u32));
        self.recorded().lists.extend_from_slice(items);
        List(start)
    }

    /// Adds `item` to a list that is empty or was made here. Such a list has room up to the next
    /// power of two, so that growing one takes linear time.
    fn append(&mut self, List(start): List, item: ExprId) -> List {
        let (lists, mut start) = (&mut self.recorded().lists, start as usize);
        let length = lists[start].index();
        if length == 0 || length.is_power_of_two() {
            let moved = lists.len();
            lists.extend_from_within(start..=start + length);
            lists.resize(lists.len() + length.max(1), ExprId::UNKNOWN);
            start = moved;
        }
        (lists[start], lists[start + 1 + length]) = (ExprId(length as u32 + 1), item);
        List(start as u32)
    }

    /// A use of a name: the local if there is one, unless a type or macro is wanted.
    pub fn name(&mut self, name: Name, namespace: Namespace) -> ExprId {
        let local = self
            .local(name)
            .filter(|_| matches!(namespace, Namespace::Value | Namespace::Callable));
        local.unwrap_or_else(|| self.add(Expr::Name { scope: self.scope, name, namespace }))
    }

    pub fn member(&mut self, base: ExprId, name: Name, namespace: Namespace) -> ExprId {
        self.add(Expr::Member { scope: self.scope, base, name, namespace })
    }

    /// Wraps `inner` in a form such as [`Expr::Pointer`]. What is unknown stays so.
    pub fn wrap(&mut self, form: fn(ExprId) -> Expr, inner: ExprId) -> ExprId {
        if inner.is_known() { self.add(form(inner)) } else { inner }
    }

    /// Gathers `items` in a form such as [`Expr::Tuple`].
    pub fn gather(&mut self, form: fn(List) -> Expr, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.push(form(items))
    }

    pub fn either(&mut self, values: &[ExprId]) -> ExprId {
        let known: Vec<ExprId> = values.iter().copied().filter(|value| value.is_known()).collect();
        match known[..] {
            [] => ExprId::UNKNOWN,
            [only] => only,
            _ => self.gather(Expr::Either, &known),
        }
    }

    pub fn instance(&mut self, ty: ExprId) -> ExprId {
        self.wrap(Expr::Instance, ty)
    }

    /// `value` seen as the written type `ty`: a cast, or a local that is declared with a type.
    pub fn cast(&mut self, ty: ExprId, value: ExprId) -> ExprId {
        match ty.is_known() && !self.facts.is_builtin(ty) && self.facts.may_give_function(value) {
            true => self.add(Expr::Cast { ty, value }),
            false => self.instance(ty),
        }
    }

    /// A collection of the type `ty` that is written with `items`.
    pub fn collection(&mut self, ty: ExprId, items: &[ExprId]) -> ExprId {
        let mut items = items.to_vec();
        items.retain(|&it| self.facts.may_give_function(it));
        let items =
            if items.is_empty() { ExprId::UNKNOWN } else { self.gather(Expr::Tuple, &items) };
        self.cast(ty, items)
    }

    pub fn type_of(&mut self, value: ExprId) -> ExprId {
        self.wrap(Expr::TypeOf, value)
    }

    /// A value of the built-in type `ty`.
    pub fn literal(&mut self, ty: Name) -> ExprId {
        let ty = self.add(Expr::Builtin(ty));
        self.instance(ty)
    }

    pub fn apply(&mut self, base: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.push(Expr::Apply { base, arguments })
    }

    /// The built-in type `ty` with type arguments.
    pub fn builtin(&mut self, ty: Name, arguments: &[ExprId]) -> ExprId {
        let base = self.add(Expr::Builtin(ty));
        if arguments.is_empty() { base } else { self.apply(base, arguments) }
    }

    pub fn part(&mut self, base: ExprId, index: usize) -> ExprId {
        if base.is_known() { self.add(Expr::Part { base, index: index as u32 }) } else { base }
    }

    pub fn operation(&mut self, operation: impl Vocabulary, operands: &[ExprId]) -> ExprId {
        let operands = self.list(operands);
        self.push(Expr::Operation { code: operation.into(), operands })
    }

    pub fn labelled(&mut self, label: impl Into<Label>, value: ExprId) -> ExprId {
        self.add(Expr::Labelled { label: label.into(), value })
    }

    pub fn signature(&mut self, parameters: &[ExprId], result: ExprId) -> ExprId {
        let parameters = self.list(parameters);
        self.push(Expr::Signature { parameters, result })
    }

    /// A written call, whose callee's name is at `at`.
    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId], at: usize) -> ExprId {
        let call = self.result_of(callee, arguments);
        self.site(SiteKind::Call, call, at);
        call
    }

    /// Supplies the arguments of a call that had to be recorded before them.
    pub fn give_arguments(&mut self, call: ExprId, given: &[ExprId]) {
        let list = self.list(given);
        if let Expr::Call { arguments, .. } = &mut self.recorded().exprs[call.index()] {
            *arguments = list;
        }
    }

    /// A call that gives no edge, for the sake of its type.
    pub fn result_of(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        let call = self.push(Expr::Call { callee, arguments: list, expected: ExprId::UNKNOWN });
        for (index, &argument) in arguments.iter().enumerate() {
            let argument = match self.facts.expr(argument) {
                Expr::Labelled { value, .. } => value,
                _ => argument,
            };
            if let Expr::Closure { .. } = self.facts.expr(argument) {
                let asked = self.push(Expr::Argument { call, index: index as u32 });
                self.expect(argument, asked);
            }
        }
        call
    }

    /// Like [`Self::result_of`], but equal calls are one expression. It suits a language in which
    /// nothing is inferred from the context of a call.
    pub fn shared_call(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.shared_lists.get(arguments).copied().unwrap_or_else(|| {
            let list = self.list(arguments);
            self.shared_lists.insert(arguments.into(), list);
            list
        });
        self.add(Expr::Call { callee, arguments: list, expected: ExprId::UNKNOWN })
    }

    /// The result of a method that a construct runs, such as a loop's `next`. Gives no edge.
    pub fn method_result(&mut self, base: ExprId, method: Name, arguments: &[ExprId]) -> ExprId {
        if !base.is_known() {
            return base;
        }
        let callee = self.member(base, method, Namespace::Callable);
        self.result_of(callee, arguments)
    }

    /// Like [`Self::method_result`], with a reference to the method where the types tell which it is.
    pub fn implicit_call(
        &mut self,
        base: ExprId,
        method: Name,
        arguments: &[ExprId],
        at: usize,
    ) -> ExprId {
        let call = self.method_result(base, method, arguments);
        let is_literal =
            matches!(self.facts.expr(base), Expr::Instance(ty) if self.facts.is_builtin(ty));
        if call.is_known() && !is_literal {
            self.site(SiteKind::Implicit, call, at);
        }
        call
    }

    /// Tells a closure or a call which type its context asks for.
    pub fn expect(&mut self, value: ExprId, ty: ExprId) {
        match &mut self.recorded().exprs[value.index()] {
            Expr::Closure { expected, .. } | Expr::Call { expected, .. } => {
                *expected = expected.or(ty);
            }
            &mut Expr::Either(values) => {
                for value in self.facts.list(values).to_vec() {
                    self.expect(value, ty);
                }
            }
            _ => {}
        }
    }

    /// Starts a closure, so that its parameters can refer to it.
    pub fn open_closure(&mut self) -> ExprId {
        self.push(Expr::Closure { signature: ExprId::UNKNOWN, expected: ExprId::UNKNOWN })
    }

    /// Says where a closure is written, and which function it is if it has a name.
    pub fn place_closure(&mut self, expr: ExprId, extent: Range<usize>, declared: Option<DeclId>) {
        if let Some((start, end)) = self.position(extent.start).zip(self.position(extent.end)) {
            let owner = declared.map_or(self.owner, |it| self.facts.decl(it).parent);
            self.facts.closures.push(Closure {
                expr,
                owner,
                declared,
                start,
                end,
                ordinal: 0,
                outer: None,
            });
        }
    }

    /// The type of a closure's parameter that has none written.
    pub fn closure_parameter(&mut self, closure: ExprId, index: usize) -> ExprId {
        self.push(Expr::ClosureParameter { closure, index: index as u32 })
    }

    pub fn close_closure(&mut self, closure: ExprId, parameters: &[ExprId], result: ExprId) {
        let written = self.signature(parameters, result);
        if let Expr::Closure { signature, .. } = &mut self.recorded().exprs[closure.index()] {
            *signature = written;
        }
    }

    /// Notes that `value` is used as a value, in case it names a function.
    pub fn reference(&mut self, value: ExprId, at: usize) {
        if let Expr::Name { .. } | Expr::Member { .. } | Expr::Apply { .. } = self.facts.expr(value)
        {
            self.site(SiteKind::Reference, value, at);
        }
    }

    /// Notes that `value` is put in `target`, in case that is a function in a field or global.
    pub fn store(&mut self, target: ExprId, value: ExprId, at: usize) {
        let is_local = match self.facts.expr(target) {
            Expr::Local { name, value: first } => return self.reassign(name, first, value),
            Expr::Instance(_) => true,
            Expr::Parameter { .. } => !self.facts.decl(self.owner).is(Flags::MACRO),
            _ => false,
        };
        if target.is_known() && !is_local && self.facts.may_give_function(value) {
            let store = self.add(Expr::Store { target, value });
            self.site(SiteKind::Store, store, at);
        }
    }

    /// From here on, the local `name` may hold the function `value` as well as what it has `held`.
    fn reassign(&mut self, name: Name, held: ExprId, value: ExprId) {
        let facts = &self.facts;
        let (Expr::Instance(ty) | Expr::Cast { ty, .. }) = facts.expr(held) else { return };
        let is_function =
            facts.is_function_type(ty) || facts.names_function(value) && !facts.is_builtin(ty);
        if is_function && facts.may_give_function(value) {
            let before = if let Expr::Cast { value, .. } = facts.expr(held) {
                value
            } else {
                ExprId::UNKNOWN
            };
            let value = self.collection(ty, &[value, before]);
            let local = self.add(Expr::Local { name, value });
            self.locals.entry(name).and_modify(|it| it.value = local);
        }
    }

    /// Notes that `value` is returned, in case it is a function.
    pub fn returns(&mut self, value: ExprId, at: usize) {
        if self.facts.may_give_function(value) {
            // Just before the value, so that it does not lie inside a closure that it returns.
            self.site(SiteKind::Return, value, at.saturating_sub(1));
        }
    }

    /// `None` far into a very long line.
    fn position(&self, at: usize) -> Option<Position> {
        let line = self.line(at);
        Some((line, u16::try_from(at - self.line_starts[line as usize - 1] as usize).ok()?))
    }

    pub fn site(&mut self, kind: SiteKind, expr: ExprId, at: usize) {
        /// Linking takes about 500 bytes for each.
        const MAX_SITES: usize = 1_000_000;
        if self.facts.sites.len() == MAX_SITES {
            let cause = || "read in part: over a million calls and uses of names".to_owned();
            self.facts.problem.get_or_insert_with(cause);
            return;
        }
        let (line, byte_column) = self.position(at).unwrap_or_else(|| (self.line(at), 0));
        self.facts.sites.push(Site {
            kind,
            expr,
            owner: self.owner,
            line,
            byte_column,
            condition: self.condition,
        });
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
