//! Builds expressions, which say what a value or type is made of. None gives an edge by itself.

use std::ops::Range;

use super::Recorder;
use crate::facts::{
    AsyncBlock, Closure, DeclId, Expr, ExprId, Expressions, Label, List, Name, Namespace,
    Vocabulary,
};

impl Recorder {
    pub fn add(&mut self, expr: Expr) -> ExprId {
        let exprs = &mut self.facts.expressions.exprs;
        *self.shared.entry(expr).or_insert_with(|| {
            exprs.push(expr);
            ExprId(exprs.len() as u32 - 1)
        })
    }

    /// Adds an expression that no other will share.
    pub(super) fn push(&mut self, expr: Expr) -> ExprId {
        self.recorded().exprs.push(expr);
        ExprId(self.recorded().exprs.len() as u32 - 1)
    }

    pub(super) fn recorded(&mut self) -> &mut Expressions {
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
    pub(super) fn append(&mut self, List(start): List, item: ExprId) -> List {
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
        let mut functions = items.to_vec();
        functions.retain(|&it| self.facts.may_give_function(it));
        if functions.is_empty() {
            return self.texts(ty, items);
        }
        let functions = self.gather(Expr::Tuple, &functions);
        self.cast(ty, functions)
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
                body_start: start,
                end,
                ordinal: 0,
                outer: None,
            });
        }
    }

    /// Says where the body of `closure` starts, if code comes before it. Follows [`Self::place_closure`].
    pub fn place_body(&mut self, closure: ExprId, at: usize) {
        let position = self.position(at);
        if let Some(placed) = self.facts.closures.last_mut().filter(|it| it.expr == closure) {
            placed.body_start = position.unwrap_or(placed.end);
        }
    }

    pub fn place_async_block(&mut self, future: ExprId, extent: Range<usize>) {
        if let Some((start, end)) = self.position(extent.start).zip(self.position(extent.end)) {
            self.facts.async_blocks.push(AsyncBlock { future, start, end });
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
}
