//! Chains of members, subscripts and calls, and the arguments of functions and macros.

use super::Extractor;
use super::initializers::place_names;
use crate::facts::{Expr, ExprId, Label, Namespace, SiteKind};
use crate::lang::c::read::{Angles, Base, Kind, Path};
use crate::lang::c::vocabulary::Operation;
use crate::lang::conventions::{C, Place, Role};
use crate::name;

impl Extractor<'_> {
    pub(super) fn postfix(&mut self) -> ExprId {
        let keeps = self.keeps_values || self.is_used(self.at);
        self.keeping(keeps, Self::chain)
    }

    /// Whether the chain at `start` leads to a call, or to a place that may be given a function.
    pub(super) fn is_used(&self, start: usize) -> bool {
        let tokens = self.tokens;
        let mut at = tokens.after(start);
        if tokens.kind(start) == Kind::Word {
            // A call by name needs no types.
            at = tokens.after_arguments(at);
        }
        loop {
            at = match tokens.kind(at) {
                Kind::Dot | Kind::Arrow => at + 2,
                Kind::Bracket => tokens.after(at),
                Kind::Assign => return self.may_give_function(at + 1),
                kind => return kind == Kind::Paren,
            };
        }
    }

    fn chain(&mut self) -> ExprId {
        let (tokens, start) = (self.tokens, self.at);
        let is_variable =
            self.is_cpp && tokens.kind(start + 1) == Kind::Less && self.is_local(start);
        let path = if is_variable {
            Some(Path::word(start))
        } else {
            tokens.path(start, Angles::InExpression)
        };
        let mut value = match path {
            Some(path) => self.named(path),
            None => self.primary(),
        };
        while self.at > start {
            let at = self.at;
            value = match self.kind() {
                Kind::Dot | Kind::Arrow => self.member(value),
                Kind::Bracket => {
                    let index = self.subscript(at);
                    let overloaded = self.operator(value, name!("operator[]"), &index, at);
                    let element = self.out.wrap(Expr::Element, value);
                    self.out.either(&[overloaded, element])
                }
                Kind::Paren => {
                    let name = (start..at).rfind(|&it| tokens.kind(it) == Kind::Word);
                    self.call(value, name.unwrap_or(at))
                }
                Kind::Step => {
                    self.at += 1;
                    self.out.written(value)
                }
                _ => break,
            };
        }
        value
    }

    fn named(&mut self, path: Path) -> ExprId {
        let tokens = self.tokens;
        self.at = path.end;
        let name = tokens.text(path.last);
        let is_braced = self.is_cpp
            && self.kind() == Kind::Brace
            && !self.is_block(self.at)
            && !self.is_local(path.start);
        if self.kind() != Kind::Paren && !is_braced {
            return self.named_value(path);
        }
        let callee = match () {
            // The name is made of a macro's arguments, or is one.
            () if name.contains('#')
                || !self.context.macro_name.is_empty() && self.is_macro_parameter(path) =>
            {
                self.call_by_pattern(name);
                ExprId::UNKNOWN
            }
            () if name.starts_with("__builtin_") => ExprId::UNKNOWN,
            () if is_braced => self.path(path, Namespace::Type),
            // A macro does not expand inside itself, and no macro is a value.
            () if name == self.context.macro_name && !self.is_cpp => {
                let global = self.global_namespace();
                self.out.member(global, tokens.name(path.last), Namespace::Value)
            }
            () if name == self.context.macro_name => self.path(path, Namespace::Value),
            () => self.path(path, Namespace::Callable),
        };
        let open = self.at;
        let result = self.call(callee, path.last);
        if path.end > path.last + 1 && C.has(Place::Call, Role::Constructs, name) {
            let at = path.last + 2;
            self.forward_to_constructor(result, SiteKind::Call, at, |this| this.type_at(at));
        }
        self.container(open).unwrap_or(result)
    }

    fn is_macro_parameter(&self, path: Path) -> bool {
        let local = self.out.local(self.tokens.name(path.start));
        local.is_some_and(|it| {
            matches!(self.out.facts().expr(it), Expr::Parameter { ty: ExprId::UNKNOWN, .. })
        })
    }

    /// `make_unique<T>(x)` and a container's `emplace_back(x)` run `T(x)`. `class` gives that `T`.
    fn forward_to_constructor(
        &mut self,
        call: ExprId,
        kind: SiteKind,
        at: usize,
        class: impl FnOnce(&mut Self) -> ExprId,
    ) {
        if let Expr::Call { arguments, .. } = self.out.facts().expr(call) {
            let (callee, expected) = (class(self), ExprId::UNKNOWN);
            let construction = self.out.add(Expr::Call { callee, arguments, expected });
            self.site(kind, construction, at);
        }
    }

    /// A macro that is given a struct's name gives a pointer to one: `container_of(p, struct x, y)`.
    fn container(&mut self, open: usize) -> Option<ExprId> {
        let tokens = self.tokens;
        let mut inside = self.keeps_values.then(|| tokens.level(open + 1))?;
        let record = inside
            .find(|&at| tokens.kind(at) == Kind::Record && tokens.kind(at + 2) == Kind::Comma)?;
        let ty = self.type_at(record);
        let pointer = self.out.add(Expr::Pointer(ty));
        Some(self.out.instance(pointer))
    }

    fn member(&mut self, object: ExprId) -> ExprId {
        let tokens = self.tokens;
        let is_arrow = self.kind() == Kind::Arrow;
        self.at += 1;
        self.eat(Kind::Template);
        let Some(mut path) = tokens.path(self.at, Angles::InExpression) else {
            return ExprId::UNKNOWN;
        };
        if tokens.kind(path.end) != Kind::Paren && !path.is_qualified() {
            path = Path::word(path.start);
        }
        self.at = path.end;
        if !self.keeps_values {
            return ExprId::UNKNOWN;
        }
        let is_called = self.kind() == Kind::Paren;
        let namespace = if is_called { Namespace::Callable } else { Namespace::Value };
        let member = if path.is_qualified() {
            self.path(path, namespace)
        } else if tokens.text(path.last).contains('#') {
            ExprId::UNKNOWN
        } else if !self.context.macro_name.is_empty() && self.is_macro_parameter(path) {
            let name = self.out.name(tokens.name(path.last), Namespace::Value);
            self.out.add(Expr::Pasted { base: object, name })
        } else {
            // Only C++ can tell a pointer's members from those of what it points at.
            let object =
                if is_arrow && self.is_cpp { self.out.wrap(Expr::Element, object) } else { object };
            let member = self.out.member(object, tokens.whole_name(path.last), namespace);
            self.used(member, path.last);
            if tokens.kind(path.last) == Kind::Word && !path.is_one_word() {
                let arguments = self.template_arguments(path.last + 2..path.end - 1);
                self.out.apply(member, &arguments)
            } else {
                member
            }
        };
        if !is_called {
            return member;
        }
        let result = self.call(member, path.last);
        if self.is_cpp && C.has(Place::Method, Role::Constructs, tokens.text(path.last)) {
            self.forward_to_constructor(result, SiteKind::Implicit, path.last, |this| {
                let element = this.out.operation(Operation::Copy, &[result]);
                this.out.type_of(element)
            });
        }
        result
    }

    /// Reads the arguments that open here as a call of `callee`, which is named at `name`.
    fn call(&mut self, callee: ExprId, name: usize) -> ExprId {
        let places = self.initialised.take().filter(|it| it.0 == name);
        let mut arguments = self.arguments(self.at);
        for (name, place) in place_names().into_iter().zip(places.into_iter().flat_map(|it| it.1)) {
            arguments.push(self.out.labelled(Label::Name(name), place));
        }
        self.record_call(callee, &arguments, name)
    }

    /// Reads the arguments at `open` as a construction of the type `class`, and returns them.
    pub(super) fn construct(&mut self, class: ExprId, open: usize, name: usize) -> Vec<ExprId> {
        let arguments = self.arguments(open);
        self.record_call(class, &arguments, name);
        arguments
    }

    fn record_call(&mut self, callee: ExprId, arguments: &[ExprId], name: usize) -> ExprId {
        if !callee.is_known() {
            return callee;
        }
        let call = if self.is_cpp {
            self.out.result_of(callee, arguments)
        } else {
            self.out.shared_call(callee, arguments)
        };
        self.site(SiteKind::Call, call, name);
        self.out.passed(call, arguments);
        call
    }

    /// Reads the group at `open`, and returns a value for each position.
    pub(super) fn arguments(&mut self, open: usize) -> Vec<ExprId> {
        self.listed_values(open, true)
    }

    /// Only an overloaded `operator[]` has a use for the index.
    fn subscript(&mut self, open: usize) -> Vec<ExprId> {
        self.listed_values(open, self.is_cpp)
    }

    /// A macro's arguments may also be statements, types, declarations or nothing at all. Those
    /// have an unknown value.
    fn listed_values(&mut self, open: usize, keeps_values: bool) -> Vec<ExprId> {
        let tokens = self.tokens;
        if tokens.is_capitals(open.saturating_sub(1)) && self.is_cpp && self.assigning_macro(open) {
            return Vec::new();
        }
        let mut arguments = Vec::new();
        let step = |this: &mut Self| {
            let is_first = this.at == open + 1 || tokens.kind(this.at - 1) == Kind::Comma;
            let value = match this.kind() {
                Kind::Comma => {
                    this.at += 1;
                    ExprId::UNKNOWN
                }
                Kind::Brace if this.is_block(this.at) => {
                    this.block(this.at);
                    ExprId::UNKNOWN
                }
                Kind::Record | Kind::Enum if tokens.kind(this.at + 1) == Kind::Word => {
                    if this.out.records_uses() {
                        this.path(Path::word(this.at + 1), Namespace::Type);
                    }
                    this.at += 2;
                    ExprId::UNKNOWN
                }
                _ if tokens.kind(this.at - 1) == Kind::Semicolon => return this.statement(),
                _ if keeps_values && is_first => this.kept(Self::argument),
                _ => this.expression(),
            };
            if keeps_values && is_first {
                let is_spread = this.eat(Kind::Ellipsis);
                arguments.push(match is_spread {
                    true => this.out.labelled(Label::Spread, value),
                    false => value,
                });
            }
        };
        self.keeping(false, |this| this.inside(open, step));
        arguments
    }

    /// In C, `(handler_t)on_read` is still that function. In C++, the cast picks an overload.
    fn argument(&mut self) -> ExprId {
        let (tokens, at) = (self.tokens, self.at);
        if self.kind() == Kind::Dot && tokens.kind(at + 2) == Kind::Assign {
            self.at += 3;
            let value = self.deeper(Self::argument);
            return self.out.labelled(Label::Name(tokens.name(at + 1)), value);
        }
        let skips_casts = !self.is_cpp && !self.out.records_uses();
        if skips_casts && self.kind() == Kind::Paren && self.is_plain_name(self.at) {
            self.at = self.after_cast(self.at);
        }
        self.expression()
    }

    /// Reads `ASSIGN_OR_RETURN(auto x, Make())`, where `x` gets what the result holds.
    fn assigning_macro(&mut self, open: usize) -> bool {
        let tokens = self.tokens;
        if !C.has(Place::Macro, Role::Assigns, tokens.text(open - 1)) {
            return false;
        }
        let head = self.visit(open + 1, Self::local_declaration);
        let Some(head) = head.filter(|head| tokens.kind(head.end) == Kind::Comma) else {
            return false;
        };
        let result = self.visit(head.end + 1, |this| {
            let result = this.deeper(Self::expression);
            this.deeper(|this| this.until_closed(Self::statement));
            result
        });
        let value = if let Base::Auto = head.base {
            let held = self.out.wrap(Expr::Element, result);
            self.deduced(&head, held)
        } else {
            let ty = self.type_of_head(&head);
            self.out.instance(ty)
        };
        head.name.into_iter().for_each(|name| self.bind(name.last, value));
        self.at = tokens.after(open);
        true
    }

    /// Whether the braces at `open` hold statements rather than values.
    pub(super) fn is_block(&self, open: usize) -> bool {
        let tokens = self.tokens;
        tokens.level(open + 1).any(|at| matches!(tokens.kind(at), Kind::Semicolon | Kind::Control))
    }
}
