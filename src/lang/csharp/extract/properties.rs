//! Fields, properties, events and indexers.
//!
//! A property or an event is a variable, which gives it its type and its uses. Each accessor that has
//! code, or may be overridden by some, is a function of the same name beside it.

use super::functions::parameters_label;
use super::{Extractor, initial_value};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Passing};
use crate::lang::csharp::vocabulary::{Attribute, indexer_name};
use crate::lang::shared::syntax::Node;
use crate::name;

/// What the accessors of one property share.
struct Property<'t> {
    node: Node<'t>,
    name: Name,
    ty: ExprId,
    /// An indexer has none.
    variable: Option<DeclId>,
}

impl Extractor<'_> {
    pub(super) fn fields(&mut self, node: Node<'_>) {
        let Some(declaration) = node.child("variable_declaration") else { return };
        let ty = self.field_type(declaration, "type");
        for declarator in declaration.children().filter(|it| it.kind() == "variable_declarator") {
            if let Some(name) = declarator.field("name") {
                let field = self.variable(name, node, ty);
                self.initialise(field, initial_value(declarator));
            }
        }
    }

    fn variable(&mut self, name: Node<'_>, node: Node<'_>, ty: ExprId) -> DeclId {
        let variable = self.declare(DeclKind::Variable, name, node);
        self.out.decl(variable).ty = ty;
        let is_plain = matches!(self.out.facts().expr(ty), Expr::Builtin(_));
        self.out.flag(variable, Flags::PLAIN_DATA, is_plain);
        self.modifiers(variable, node);
        self.attributes(variable, node);
        variable
    }

    /// An object's initialisers run as part of its construction, and static ones at the top level.
    fn initialise(&mut self, variable: DeclId, value: Option<Node<'_>>) {
        let Some(node) = value else { return };
        let (decl, outside) = (*self.out.decl(variable), self.out.mark());
        if let Some(owner) =
            self.class.and_then(|it| it.initialiser).filter(|_| !decl.is(Flags::STATIC))
        {
            self.out.set_owner(owner);
            for parameter in self.out.facts().parameters(owner).to_vec() {
                self.out.bind_as_is(self.out.facts().last_name(parameter), parameter);
            }
        }
        let value = self.converted(node, decl.ty);
        self.out.initialise(variable, value);
        let target = self.out.add(Expr::Declared(variable));
        self.out.store(target, value, node.start());
        self.out.leave(outside);
    }

    pub(super) fn property(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name").or(node.child("this")) else { return };
        let ty = self.field_type(node, "type");
        let variable = (name.kind() != "this").then(|| self.variable(name, node, ty));
        let own_name = variable.map_or(indexer_name(), |it| self.out.decl(it).name);
        let property = Property { node, name: own_name, ty, variable };
        if let Some(body) = node.child("arrow_expression_clause") {
            self.accessor(&property, "get", name.start()..node.end(), Some(body));
        }
        let runs_code = variable.is_none_or(|it| {
            let is_overridable = Flags::ABSTRACT | Flags::VIRTUAL | Flags::OVERRIDE;
            !self.file.is_library
                && (self.out.decl(it).is(is_overridable) || self.is_in(Flags::INTERFACE))
        });
        for accessor in node.inside("accessors") {
            let body = accessor.field("body");
            if let Some(keyword) = accessor.field("name").filter(|_| runs_code || body.is_some()) {
                self.accessor(&property, keyword.text(), keyword.start()..accessor.end(), body);
            }
        }
        variable.into_iter().for_each(|it| self.initialise(it, initial_value(node)));
    }

    fn accessor(
        &mut self,
        property: &Property<'_>,
        keyword: &str,
        extent: std::ops::Range<usize>,
        body: Option<Node<'_>>,
    ) {
        let kind = match keyword {
            "get" => Attribute::Get,
            "add" => Attribute::Add,
            "remove" => Attribute::Remove,
            _ => Attribute::Set,
        };
        let (at, list) = (extent.start, property.node.field("parameters"));
        let function = self.out.declare(DeclKind::Function, property.name, extent);
        self.modifiers(function, property.node);
        self.out.attribute(function, kind, true);
        self.out.flag(function, Flags::GETTER, true);
        self.out.flag(function, Flags::SETTER, kind != Attribute::Get);
        self.out.flag(function, Flags::ABSTRACT, body.is_none() && self.is_in(Flags::INTERFACE));
        // A serialiser or a binder may run it.
        self.out.flag(function, Flags::HOOK, property.node.has("attribute_list"));
        let label = format!("{keyword} {}", parameters_label(list));
        self.out.decl(function).label = Name::new(label.trim_end());
        self.inside(function, body.unwrap_or(property.node), |this| {
            let mut parameters = this.parameters(list);
            let result = if kind == Attribute::Get { property.ty } else { ExprId::UNKNOWN };
            if kind != Attribute::Get {
                parameters.push(this.out.parameter(name!("value"), property.ty, Passing::Required));
            }
            this.out.decl(function).ty = this.out.signature(&parameters, result);
            // A call through the property runs whatever its getter gives.
            for value in this.body(body, result) {
                if let Some(variable) = property.variable.filter(|_| kind == Attribute::Get) {
                    let target = this.out.add(Expr::Declared(variable));
                    this.out.store(target, value, at);
                }
            }
        });
    }
}
