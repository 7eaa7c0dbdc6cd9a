//! Classes, interfaces and object literals: all that is written with its members.

use super::expressions::key_name;
use super::functions::held_function;
use super::vocabulary::{Attribute, Operation};
use super::{Body, Extractor};
use crate::facts::{Access, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, SiteKind};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::structural;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// Declares a type, and runs `fill` inside it.
    pub(super) fn with_members(
        &mut self,
        name: Name,
        extent: std::ops::Range<usize>,
        (flags, attribute): (Flags, Option<Attribute>),
        fill: impl FnOnce(&mut Self, DeclId),
    ) -> DeclId {
        // An object literal only borrows the name, so it must not hide a local that has it.
        let id = self.out.declare(
            DeclKind::Type,
            if attribute == Some(Attribute::ObjectLiteral) { Name::EMPTY } else { name },
            extent,
        );
        (self.out.decl(id).name, self.out.decl(id).flags) = (name, flags);
        attribute.into_iter().for_each(|it| self.out.attribute(id, it, true));
        let outside = self.out.enter(id);
        fill(self, id);
        self.out.leave(outside);
        id
    }

    pub(super) fn class(
        &mut self,
        name: Name,
        at: Node<'_>,
        node: Node<'_>,
        flags: Flags,
    ) -> DeclId {
        let id = self.with_members(name, at.start()..node.end(), (flags, None), |this, id| {
            this.type_parameters(node);
            for clause in node.child("class_heritage").into_iter().flat_map(Node::children) {
                let bases: Vec<ExprId> = match clause.kind() {
                    "implements_clause" => clause.children().map(|it| this.ty(it)).collect(),
                    _ => {
                        let base = this.expression(clause.field("value").unwrap_or(clause));
                        vec![this.with_type_arguments(base, clause)]
                    }
                };
                this.out.add_bases(id, &bases);
            }
            this.class_body(id, node);
        });
        self.decorate(id, node.children());
        id
    }

    /// An interface, a type alias for an object type, or with no name, an object type alone.
    pub(super) fn interface(&mut self, name: Name, node: Node<'_>, body: Node<'_>) -> DeclId {
        let flags = Flags::INTERFACE | Flags::FILE_LOCAL;
        self.with_members(name, node.start()..node.end(), (flags, None), |this, id| {
            this.type_parameters(node);
            let clause = node.child("extends_type_clause").into_iter().flat_map(Node::children);
            let bases: Vec<ExprId> = clause.map(|base| this.ty(base)).collect();
            this.out.add_bases(id, &bases);
            body.children().for_each(|member| _ = this.member(member, &[]));
        })
    }

    /// An object literal, which is held under `name` or else handed to something.
    pub(super) fn object(&mut self, name: Name, node: Node<'_>, flags: Flags) -> ExprId {
        /// A larger object is a table of data. A small one may be options: `{ method: "PUT" }`.
        const MAX_OPTIONS: usize = 12;
        let keeps_strings = !self.body.is_in_array && node.children().nth(MAX_OPTIONS).is_none();
        let records_uses = self.is_typed && self.out.records_uses();
        let is_data = |it: Node<'_>| match it.field("value").map(Node::kind) {
            _ if records_uses => false,
            Some("string") => !keeps_strings,
            value => matches!(value, Some("number" | "true" | "false" | "null")),
        };
        if node.children().all(is_data) {
            return self.out.literal(name!("Object"));
        }
        let mut members = Vec::new();
        let id = self.with_members(
            name,
            node.start()..node.end(),
            (flags, Some(Attribute::ObjectLiteral)),
            |this, id| {
                for member in node.children().filter(|&it| !is_data(it)) {
                    if let Some(spread) =
                        member.first().filter(|_| member.kind() == "spread_element")
                    {
                        let spread = this.expression(spread);
                        let base = this.out.type_of(spread);
                        this.out.add_bases(id, &[base]);
                    } else {
                        members.extend(this.member(member, &[]));
                    }
                }
            },
        );
        let items = Vec::from_iter(members.into_iter().filter_map(|it| self.item(it)));
        self.out.flag(id, Flags::COLLECTION, !items.is_empty());
        let object = self.out.add(Expr::Declared(id));
        self.out.collection(object, &items)
    }

    /// The function that `member` may be, for when its object is used as a table: `table[key]()`.
    fn item(&mut self, member: DeclId) -> Option<ExprId> {
        let (facts, decl) = (self.out.facts(), self.out.facts().decl(member));
        match (decl.kind, facts.expr(decl.ty)) {
            (DeclKind::Function, _) if !decl.is(Flags::GETTER) => {
                Some(self.out.add(Expr::Declared(member)))
            }
            (DeclKind::Variable, Expr::TypeOf(value)) => matches!(
                facts.expr(value),
                Expr::Name { .. } | Expr::Member { .. } | Expr::Call { .. }
            )
            .then_some(value),
            _ => None,
        }
    }

    /// Tells a closure, call or object literal which type its context asks for.
    pub(super) fn expect(&mut self, value: ExprId, ty: ExprId) {
        match self.literal_type(value) {
            Some(literal) if ty.is_known() => {
                let context = self.out.operation(Operation::Context, &[ty]);
                self.out.add_bases(literal, &[context]);
            }
            _ => self.out.expect(value, ty),
        }
    }

    pub(super) fn literal_type(&self, value: ExprId) -> Option<DeclId> {
        let facts = self.out.facts();
        let (Expr::Instance(ty) | Expr::Cast { ty, .. }) = facts.expr(value) else { return None };
        let Expr::Declared(id) = facts.expr(ty) else { return None };
        facts.decl(id).has(Attribute::ObjectLiteral).then_some(id)
    }

    pub(super) fn refer_to(&mut self, function: DeclId, at: Node<'_>) {
        let function = self.out.add(Expr::Declared(function));
        self.out.site(SiteKind::Reference, function, at.start());
    }

    /// A member of the current scope.
    pub(super) fn member(&mut self, node: Node<'_>, decorators: &[Node<'_>]) -> Option<DeclId> {
        let owner = self.out.scope();
        let around = *self.out.decl(owner);
        let is_literal = around.has(Attribute::ObjectLiteral);
        let key =
            node.field("name").or(node.field("key")).or(node.field("property")).unwrap_or(node);
        let mut flags = modifiers(node, key);
        if key.kind() == "computed_property_name" {
            self.statement(key);
        }
        if is_literal && self.is_typed && self.out.records_uses() {
            let asked = self.member_of_context(owner, key);
            self.out.accessed(asked, Access::Initialise, key.start());
        }
        let value = node.field("value");
        let is_arrow = value.is_some_and(|it| it.kind() != "function_expression");
        let mut inner = Body { this: self.body.this, ..Body::default() };
        if around.kind == DeclKind::Type && !(is_literal && is_arrow) {
            let this = self.out.add(Expr::This(owner));
            let is_static = flags.contains(Flags::STATIC) || node.kind() == "class_static_block";
            inner.this = if is_static { this } else { self.out.instance(this) };
            inner.class = (!is_literal && !is_static).then_some(owner);
        }
        let outer = std::mem::replace(&mut self.body, inner);

        let id = match node.kind() {
            "method_definition" | "method_signature" | "abstract_method_signature" => {
                let is_constructor = key.text() == "constructor" && !is_literal;
                flags.set(Flags::CONSTRUCTOR, is_constructor);
                flags.set(Flags::ABSTRACT, around.is(Flags::INTERFACE) || node.has("abstract"));
                let expected = self.context_of_member(key);
                let method = self.function(key_name(key), key, node, flags, expected);
                if flags.contains(Flags::GETTER) {
                    self.out.decl(method).label = structural::accessor_label(flags);
                }
                Some(method)
            }
            "call_signature" | "construct_signature" => {
                let name = if node.has("new") { name!("new()") } else { name!("()") };
                Some(self.function(name, node, node, Flags::UNWRITTEN, ExprId::UNKNOWN))
            }
            "index_signature" => {
                let written = node.field("type").map(|ty| self.ty(ty));
                self.out.flag(owner, Flags::COLLECTION, true);
                Some(self.holder(name!("[]"), node, None, written, Flags::UNWRITTEN))
            }
            "public_field_definition" | "field_definition" | "property_signature" | "pair" => {
                let written = match value.and_then(held_function) {
                    Some(_) if is_literal => Some(self.context_of_member(key)),
                    _ => self.written_type(node),
                };
                Some(self.holder(key_name(key), key, value, written, flags))
            }
            "shorthand_property_identifier" => {
                Some(self.holder(key.name(), key, Some(key), None, flags))
            }
            _ => {
                self.statement(node);
                None
            }
        };
        self.body = outer;
        let id = id?;
        self.decorate(id, decorators.iter().copied().chain(node.children()));
        if is_literal && self.out.decl(id).kind == DeclKind::Function {
            // Whoever gets the object may run it.
            self.refer_to(id, key);
        }
        Some(id)
    }

    /// The type that the context of the current object literal gives its member `key`.
    fn context_of_member(&mut self, key: Node<'_>) -> ExprId {
        let owner = self.out.scope();
        if !self.is_typed || !self.out.decl(owner).has(Attribute::ObjectLiteral) {
            return ExprId::UNKNOWN;
        }
        let member = self.member_of_context(owner, key);
        self.out.type_of(member)
    }

    fn member_of_context(&mut self, literal: DeclId, key: Node<'_>) -> ExprId {
        let own = self.out.add(Expr::Declared(literal));
        let own = self.out.instance(own);
        let inherited = self.out.operation(SharedOperation::Super, &[own]);
        self.out.member(inherited, key_name(key), Namespace::Value)
    }

    /// Declares a field of `class` from inside one of its methods.
    pub(super) fn field(&mut self, class: DeclId, name: Node<'_>, ty: ExprId) -> DeclId {
        let outside = self.out.enter(class);
        let field = self.out.declare(DeclKind::Variable, name.name(), name.start()..name.end());
        self.out.decl(field).ty = ty;
        self.out.leave(outside);
        field
    }
}

fn modifiers(member: Node<'_>, key: Node<'_>) -> Flags {
    let words = member.parts().filter(|part| part.role().is_empty());
    let flags = words.map(|word| match word.text() {
        "static" => Flags::STATIC,
        "private" => Flags::PRIVATE,
        "override" => Flags::OVERRIDE,
        "get" => Flags::GETTER,
        "set" => Flags::GETTER | Flags::SETTER,
        "?" => Flags::OPTIONAL,
        _ => Flags::empty(),
    });
    let hidden = key.text().starts_with('#').then_some(Flags::PRIVATE);
    flags.chain(hidden).collect()
}
