//! Functions, methods and lambdas.

use super::{Context, Extractor};
use crate::facts::{Access, Decl, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::c::read::{Angles, Base, Body, Head, Kind, Naming, Path, Tail, Words};
use crate::lang::c::vocabulary::{Attribute, Qualifier};
use crate::lang::conventions::{C, Place, Role};

impl Extractor<'_> {
    pub(super) fn function(&mut self, head: &Head, path: Path, mut templates: &[usize]) {
        let (tokens, open) = (self.tokens, head.parameters.unwrap_or(head.end));
        let mut tail = tokens.tail(open, head.end);
        let is_declared_only = tail.body == Body::Elsewhere
            && (self.context.is_in_function && !self.context.is_in_record
                || head.words.contains(Words::FRIEND)
                || path.is_qualified());
        match tail.body {
            Body::At(body) if !self.context.macro_name.is_empty() => self.scoped(|this| {
                if let Some((maker, depth)) = this.context.macro_level
                    && depth == this.depth
                    && path.is_one_word()
                {
                    this.enter_template(maker, head, path, tail.end);
                }
                this.parameters(open);
                this.block(body);
            }),
            _ if self.context.macro_level.is_some()
                && self.alias_target(head.start..tail.end).is_some() =>
            {
                self.alias(head, path, tail.end);
            }
            Body::At(body) if self.is_made_by_macro(head, path) => {
                self.made_by_macro(path.last, body)
            }
            _ if self.is_made_by_macro(head, path) => {
                tail.end = self.macro_use(path.last).max(tail.end)
            }
            _ if is_declared_only => {}
            _ => self.scoped(|this| {
                this.enter_qualifier(path, &mut templates);
                let end =
                    if let Body::At(body) = tail.body { tokens.after(body) } else { tail.end };
                let id =
                    this.declare(DeclKind::Function, tokens.whole_name(path.last), path.last, end);
                this.add_specifiers(id, head, path, &tail, templates);
                this.keep_in_file(id, head.words.contains(Words::STATIC));
                this.add_linkage(id, head.start..path.start);
                this.add_linkage(id, head.end..tail.attributes_end());
                if let Some(maker) = tokens.macro_around(path)
                    && !this.is_cpp
                    && tail.body != Body::Elsewhere
                {
                    this.note_macro_use(maker, Some(id));
                }
                this.enter_function(id);
                if let Some(&open) = templates.last() {
                    this.template_parameters(open);
                }
                this.signature_and_body(id, head, path, &tail);
            }),
        }
        self.at = tail.end;
    }

    fn add_specifiers(
        &mut self,
        id: DeclId,
        head: &Head,
        path: Path,
        tail: &Tail,
        templates: &[usize],
    ) {
        let (tokens, context) = (self.tokens, &self.context);
        let name = tokens.text(path.last);
        // In `MY_CONSTEXPR Any::Any()`, what looks like a type is none.
        let is_untyped = !head.has_type()
            || matches!(head.base, Base::Named(it) if it.is_one_word() && tokens.is_macro_like(it.start));
        let is_constructor = self.is_cpp
            && tokens.kind(path.last) == Kind::Word
            && (name == context.class
                || (path.start..path.last).any(|at| tokens.text(at) == name && is_untyped));
        let is_called_implicitly = matches!(tokens.kind(path.last), Kind::Operator | Kind::Tilde);
        let before_name = || templates.first().copied().unwrap_or(head.start)..path.start;
        let is_marked = |role: Role| {
            let is_tag = |at: usize| tokens.kind(at.saturating_sub(1)) == Kind::Record;
            before_name().any(|at| !is_tag(at) && tokens.is_annotation(at, role))
        };
        let is_public =
            self.is_in_public_header() || context.is_exported || is_marked(Role::Exported);
        let flags = [
            (Flags::STATIC, head.words.contains(Words::STATIC)),
            (Flags::VIRTUAL, head.words.contains(Words::VIRTUAL) || tail.is_override),
            (Flags::OVERRIDE, tail.is_override),
            (Flags::CONSTRUCTOR, is_constructor),
            (Flags::PRIVATE, context.is_private),
            // Even a pure virtual method may have a body.
            (Flags::FORWARD, matches!(tail.body, Body::Elsewhere | Body::Pure)),
            (Flags::ABSTRACT, tail.body == Body::Pure),
            (Flags::UNWRITTEN, tail.body == Body::Unwritten),
            (Flags::EXPORTED, is_public && !context.is_private && !context.is_local),
            (
                Flags::ENTRY | Flags::STARTS_PROGRAM,
                matches!(name, "main" | "wmain" | "WinMain") && !context.is_in_record,
            ),
            (Flags::ENTRY, C.has(Place::Function, Role::Entry, name)),
            (Flags::HOOK, is_called_implicitly || is_marked(Role::Hook)),
            (Flags::HOOK, is_constructor && !head.words.contains(Words::EXPLICIT)),
        ];
        flags.into_iter().for_each(|(flag, holds)| self.out.flag(id, flag, holds));
        let is_constrained = tail.is_constrained
            || self.is_cpp
                && (head.end..tail.attributes_end())
                    .any(|at| tokens.is_annotation(at, Role::Constraint))
            || !templates.is_empty()
                && (self.has_constraint(before_name())
                    || (path.end..head.end)
                        .any(|at| C.has(Place::Type, Role::Constraint, tokens.text(at))));
        let attributes = [
            (Attribute::Const, tail.is_const || self.takes_const_object(head)),
            (Attribute::Explicit, head.words.contains(Words::EXPLICIT)),
            (Attribute::Friend, head.words.contains(Words::FRIEND)),
            (Attribute::Conversion, name == "operator" && !head.has_type()),
            (
                Attribute::Specialization,
                templates.last().is_some_and(|&it| tokens.kind(it + 1) == Kind::Greater),
            ),
            (Attribute::Constrained, is_constrained),
        ];
        attributes
            .into_iter()
            .for_each(|(attribute, holds)| self.out.attribute(id, attribute, holds));
    }

    /// Whether the function starts with `this const T& self`.
    fn takes_const_object(&self, head: &Head) -> bool {
        let this =
            head.parameters.map(|open| open + 1).filter(|&it| self.tokens.kind(it) == Kind::This);
        this.map(|it| self.tokens.head(it + 1, Naming::Named("")))
            .is_some_and(|object| object.words.contains(Words::CONST))
    }

    /// Whether a template's head tests its arguments, by `requires` or by a type that may not exist.
    fn has_constraint(&self, mut head: std::ops::Range<usize>) -> bool {
        head.any(|at| {
            let word = self.tokens.text(at);
            matches!(word, "=" | "requires" | "decltype")
                || C.has(Place::Type, Role::Constraint, word)
        })
    }

    /// Makes `function` the owner of what follows.
    pub(super) fn enter_function(&mut self, function: DeclId) {
        let Decl { parent, attributes, .. } = *self.out.decl(function);
        let mut this = ExprId::UNKNOWN;
        if matches!(self.out.decl(parent).kind, DeclKind::Type | DeclKind::Extension) {
            let mut class = self.out.add(Expr::Declared(parent));
            if attributes.contains(Attribute::Const) {
                class = self.qualified(Qualifier::Const, class);
            }
            let pointer = self.out.add(Expr::Pointer(class));
            this = self.out.instance(pointer);
        }
        self.context = Context {
            is_local: true,
            is_in_function: true,
            this,
            is_unevaluated: self.context.is_unevaluated,
            ..Default::default()
        };
        self.enter(function);
        if !self.is_cpp {
            // C has one scope of names, so all the uses of one in a file are one expression.
            self.enter(self.bodies);
        }
    }

    fn signature_and_body(&mut self, id: DeclId, head: &Head, path: Path, tail: &Tail) {
        let (tokens, open) = (self.tokens, head.parameters.unwrap_or(head.end));
        let has_body = matches!(tail.body, Body::At(_));
        let mut result = match tail.result {
            Some(at) => self.type_at(at),
            None if self.out.decl(id).has(Attribute::Conversion) => self.type_at(path.last + 1),
            None => self.type_of_head(head),
        };
        if tokens.kind(path.last + 1) == Kind::Less
            && self.out.decl(id).has(Attribute::Specialization)
        {
            let arguments = self.template_arguments(path.last + 2..path.end - 1);
            self.specialize(id, &arguments);
        }
        self.context.may_return_function = head.is_indirect
            || matches!(head.base, Base::Named(_) | Base::Auto) && head.pointers == 0;
        let has_parameters = self.is_cpp || has_body || self.out.records_uses();
        let parameters = if has_parameters { self.parameters(open) } else { Vec::new() };
        if let Body::At(body) = tail.body {
            self.at = tail.old_parameters.unwrap_or(body);
            while self.at < body {
                self.statement_or_skip();
            }
            for item in tokens.parameters(open) {
                if self.is_parameter_list(&item) {
                    self.enter_parameter_list(item.start);
                }
            }
            tail.initializers
                .into_iter()
                .for_each(|colon| self.member_initializers(id, colon, body));
            self.block(body);
        }
        if matches!(head.base, Base::Auto) && tail.result.is_none() {
            result = self.out.type_of(self.context.returned);
        }
        self.out.decl(id).ty = match self.is_cpp || !parameters.is_empty() {
            true => self.out.signature(&parameters, result),
            false => self.function_type(result),
        };
        if self.is_cpp {
            self.out.decl(id).label = self.label(head, path, tail);
        }
    }

    /// Binds the parameters in the brackets at `open`, and returns them.
    pub(super) fn parameters(&mut self, open: usize) -> Vec<ExprId> {
        let (tokens, mut parameters) = (self.tokens, Vec::new());
        for item in tokens.parameters(open) {
            let is_object = tokens.kind(item.start) == Kind::This;
            let head = tokens.head(item.start + usize::from(is_object), Naming::Named(""));
            let mut ty = if is_object { self.object_type(&head) } else { self.type_of_head(&head) };
            if head.is_function() {
                ty = self.function_type(ty);
            }
            let is_macro = self.is_parameter_list(&item);
            let passing = match tokens.kind(head.end) {
                _ if is_object => Passing::Receiver,
                _ if head.words.contains(Words::PACK) || is_macro => Passing::Variadic,
                Kind::Assign => {
                    self.visit(head.end + 1, |this| this.deeper(Self::expression));
                    Passing::Optional
                }
                _ => Passing::Required,
            };
            let name = head.name.map_or(Name::EMPTY, |name| tokens.name(name.last));
            parameters.push(self.out.parameter(name, ty, passing));
            if passing == Passing::Variadic {
                self.out.bind(name, ExprId::UNKNOWN);
            }
        }
        parameters
    }

    /// One macro may stand for several parameters.
    fn is_parameter_list(&self, parameter: &std::ops::Range<usize>) -> bool {
        parameter.len() == 1
            && self.tokens.is_capitals(parameter.start)
            && self.tokens.text(parameter.start).contains('_')
    }

    /// The type of the `self` in `this T&& self`. One that is deduced is at least of the class.
    fn object_type(&mut self, head: &Head) -> ExprId {
        let mut base = self.base_type(head.base);
        if matches!(self.out.facts().expr(base), Expr::Unknown | Expr::Declared(_)) {
            let object = self.out.wrap(Expr::Element, self.context.this);
            base = self.out.type_of(object);
        }
        self.derived_type(head, base)
    }

    /// What tells a function from its overloads: `const Key&, int`, then its own qualifiers.
    fn label(&self, head: &Head, path: Path, tail: &Tail) -> Name {
        let tokens = self.tokens;
        let items = tokens.parameters(head.parameters.unwrap_or(head.end));
        let types = items.map(|item| {
            let start = item.start + usize::from(tokens.kind(item.start) == Kind::This);
            let head = tokens.head(start, Naming::Named(""));
            let name = head.name.map(|name| name.last);
            let is_plain = head.dimensions == 0 && head.parameters.is_none();
            let end = name.filter(|_| is_plain).unwrap_or(head.end).min(item.end);
            tokens.spelled((item.start..end).filter(|&at| Some(at) != name))
        });
        let is_specialized = tokens.kind(path.last) == Kind::Word && path.end > path.last + 1;
        let own = [
            tail.is_const.then(|| "const".to_owned()),
            tail.is_for_rvalues.then(|| "&&".to_owned()),
            is_specialized.then(|| tokens.spelled(path.last + 1..path.end)),
        ];
        Name::new(&types.chain(own.into_iter().flatten()).collect::<Vec<_>>().join(", "))
    }

    /// `: Base(x), field_(y)`. The names become the `bases` of `constructor`.
    fn member_initializers(&mut self, constructor: DeclId, colon: usize, body: usize) {
        let tokens = self.tokens;
        for item in tokens.split(colon + 1..body) {
            let start =
                item.clone().find(|&at| tokens.kind(at) != Kind::Colon).unwrap_or(item.start);
            let Some(path) =
                tokens.path(start, Angles::InType).filter(|it| tokens.kind(it.end).opens())
            else {
                continue;
            };
            let (mut callee, mut field) = (self.path(path, Namespace::Type), ExprId::UNKNOWN);
            let named = self.out.add(Expr::Builtin(tokens.name(path.last)));
            self.out.add_bases(constructor, &[named]);
            if path.is_one_word() {
                let object = self.out.wrap(Expr::Element, self.context.this);
                field = self.out.member(object, tokens.name(start), Namespace::Value);
                self.out.accessed(field, Access::Initialise, tokens.byte_offset(start));
                let field_type = self.out.type_of(field);
                callee = self.out.either(&[field_type, callee]);
            }
            let arguments = self.construct(callee, path.end, path.last);
            if let [value] = arguments[..] {
                self.store(field, value, path.last);
            }
        }
    }

    /// The lambda whose captures open here, if one does.
    pub(super) fn lambda(&mut self) -> Option<ExprId> {
        let (tokens, captures) = (self.tokens, self.at);
        let open = tokens.after(captures);
        let open = tokens.after_angles(open, Angles::InType).unwrap_or(open);
        let open =
            if tokens.kind(open) == Kind::Requires { tokens.after_constraint(open) } else { open };
        let tail = tokens.tail(open, tokens.after_arguments(open));
        let Body::At(body) = tail.body else { return None };
        Some(self.scoped(|this| {
            this.inside(captures, |this| {
                if this.kind() == Kind::Word && tokens.kind(this.at + 1) == Kind::Assign {
                    let name = tokens.name(this.at);
                    this.at += 2;
                    let value = this.expression();
                    this.out.bind(name, value);
                }
            });
            this.context = Context {
                is_in_function: true,
                is_in_record: false,
                returned: ExprId::UNKNOWN,
                ..this.context
            };
            let closure = this.out.open_closure();
            let extent = tokens.byte_offset(captures)..tokens.byte_offset(tokens.close(body)) + 1;
            this.out.place_closure(closure, extent, None);
            this.out.place_body(closure, tokens.byte_offset(body));
            let parameters =
                if tokens.kind(open) == Kind::Paren { this.parameters(open) } else { Vec::new() };
            this.block(body);
            let result = match tail.result {
                Some(at) => this.type_at(at),
                None => this.out.type_of(this.context.returned),
            };
            this.out.close_closure(closure, &parameters, result);
            closure
        }))
    }
}
