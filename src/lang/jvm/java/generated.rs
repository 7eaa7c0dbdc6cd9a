//! The members that Lombok generates. They give types to the calls that follow, and no edges.

use super::Extractor;
use super::declarations::members;
use super::types::simple_name;
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Passing};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::names::{synthesize, with_prefix};
use crate::lang::shared::syntax::Node;
use crate::name;

/// A field or parameter that members are generated for.
struct Property<'t> {
    name: &'t str,
    ty: ExprId,
    declaration: Node<'t>,
}

impl Extractor<'_> {
    /// Declares what the annotations of the current class and its members ask for. A written member
    /// with the same parameters takes the place of a generated one.
    pub(super) fn generate_members(&mut self, class: Node<'_>) {
        let fields = self.fields_of(class);
        fields.iter().for_each(|field| self.generate_accessors(class, field));
        let own = self.own_type();
        if let Some(builder) = annotation(class, Role::Builder) {
            let is_record = class.kind() == "record_declaration";
            let properties = if is_record { self.parameters_of(class) } else { fields };
            self.generate_builder(class, builder, &properties, own);
        }
        for method in class.inside("body").filter(|it| it.field("parameters").is_some()) {
            if let Some(builder) =
                annotation(method, Role::Builder).filter(|_| method.kind() != "record_declaration")
            {
                let (properties, built) =
                    (self.parameters_of(method), self.field_type(method, "type"));
                self.generate_builder(class, builder, &properties, built.or(own));
            }
        }
    }

    fn fields_of<'t>(&mut self, class: Node<'t>) -> Vec<Property<'t>> {
        let mut fields = Vec::new();
        for declaration in members(class).filter(|it| it.kind() == "field_declaration") {
            let element = self.field_type(declaration, "type");
            for declarator in declaration.fields("declarator") {
                let name = declarator.field("name").map_or("", Node::text);
                fields.push(Property {
                    name,
                    ty: self.with_dimensions(element, declarator),
                    declaration,
                });
            }
        }
        fields
    }

    fn parameters_of<'t>(&mut self, function: Node<'t>) -> Vec<Property<'t>> {
        let parameters = function.inside("parameters").filter_map(|declaration| {
            let (name, ty) =
                (declaration.field("name")?.text(), self.field_type(declaration, "type"));
            Some(Property { name, ty, declaration })
        });
        parameters.collect()
    }

    fn generate_accessors(&mut self, class: Node<'_>, field: &Property<'_>) {
        let flags = self.modifiers(field.declaration) & Flags::STATIC;
        let find = |role| {
            annotation(field.declaration, role)
                .or(annotation(class, role).filter(|_| flags.is_empty()))
        };
        let option = |key| argument(find(Role::AccessorStyle), key).map(|it| it == "true");
        let is_fluent = option("fluent") == Some(true);
        let is_boolean = field.declaration.field("type").is_some_and(|it| it.text() == "boolean");
        // The accessors of `boolean isOpen` are `isOpen` and `setOpen`.
        let stem = field
            .name
            .strip_prefix("is")
            .filter(|it| is_boolean && it.starts_with(char::is_uppercase));
        let prefixed = |prefix| with_prefix(prefix, stem.unwrap_or(field.name));
        let named = |prefix| if is_fluent { Name::new(field.name) } else { prefixed(prefix) };

        let (own, value) = (self.own_type(), self.value_parameter(field));
        if find(Role::Getters).is_some() {
            synthesize(
                self.out,
                named(if is_boolean { "is" } else { "get" }),
                flags,
                &[],
                field.ty,
            );
        }
        if find(Role::Setters).is_some() {
            let result = if option("chain").unwrap_or(is_fluent) { own } else { ExprId::UNKNOWN };
            synthesize(self.out, named("set"), flags, &[value], result);
        }
        if find(Role::Withers).is_some() {
            synthesize(self.out, prefixed("with"), flags, &[value], own);
        }
    }

    fn generate_builder(
        &mut self,
        class: Node<'_>,
        options: Node<'_>,
        properties: &[Property<'_>],
        built: ExprId,
    ) {
        let option = |key, usual| argument(Some(options), key).unwrap_or(usual);
        let usual_name = format!("{}Builder", self.out.facts().last_name(built));
        let name = Name::new(argument(Some(options), "builderClassName").unwrap_or(&usual_name));
        let builder = self.types.name(self.out, name);
        synthesize(
            self.out,
            Name::new(option("builderMethodName", "builder")),
            Flags::STATIC,
            &[],
            builder,
        );
        synthesize(self.out, name!("toBuilder"), Flags::empty(), &[], builder);

        // A builder class that is written is filled in.
        let is_written =
            class.inside("body").any(|it| it.field("name").is_some_and(|it| it.name() == name));
        let scope = match is_written {
            true => self.out.declare(DeclKind::Extension, Name::EMPTY, 0..0),
            false => self.out.declare(DeclKind::Type, name, 0..0),
        };
        self.out.decl(scope).ty = if is_written { builder } else { ExprId::UNKNOWN };
        let outside = self.out.enter(scope);
        for property in properties {
            let (setter, value) = (
                with_prefix(option("setterPrefix", ""), property.name),
                self.value_parameter(property),
            );
            synthesize(self.out, setter, Flags::empty(), &[value], builder);
        }
        synthesize(
            self.out,
            Name::new(option("buildMethodName", "build")),
            Flags::empty(),
            &[],
            built,
        );
        self.out.leave(outside);
    }

    fn value_parameter(&mut self, property: &Property<'_>) -> ExprId {
        let (name, ty) = (Name::new(property.name), property.ty);
        self.out.add(Expr::Parameter { name, ty, passing: Passing::Required })
    }
}

fn annotation(declaration: Node<'_>, role: Role) -> Option<Node<'_>> {
    let has_role = |name| JVM.has(Place::Annotation, role, simple_name(name).text());
    declaration.child("modifiers")?.children().find(|it| it.field("name").is_some_and(has_role))
}

/// The value of `key` in `@Annotation(key = value)`, without quotes.
fn argument<'t>(annotation: Option<Node<'t>>, key: &str) -> Option<&'t str> {
    let is_it = |pair: &Node<'_>| pair.field("key").is_some_and(|it| it.text() == key);
    Some(annotation?.inside("arguments").find(is_it)?.field("value")?.text().trim_matches('"'))
}
