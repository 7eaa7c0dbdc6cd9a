//! Classes and traits, with their fields and properties.

use super::{Class, Extractor, Field};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name};
use crate::lang::jvm::groovy::read::ast::{self, Body, New, Statement, Variables, Word};
use crate::lang::jvm::initialisers::Initialisers;
use crate::lang::jvm::names::{self, with_prefix};
use crate::lang::jvm::vocabulary::Attribute;
use crate::name;

impl Extractor<'_> {
    pub(super) fn class(&mut self, class: &ast::Class<'_>) {
        let mut flags = self.flags(DeclKind::Type, &class.modifiers) - Flags::ENTRY;
        flags.set(Flags::INTERFACE, matches!(class.keyword, "interface" | "trait"));
        let extent = class.name.at..class.body.extent.end;
        let decl =
            names::declare_without_shadowing(self.out, DeclKind::Type, class.name.name(), extent);
        self.out.decl(decl).flags = flags;
        self.out.attribute(decl, Attribute::Functional, flags.contains(Flags::INTERFACE));
        self.out.attribute(decl, Attribute::Trait, class.keyword == "trait");
        // A local class is found from its method.
        self.types.scope = self.out.scope();
        let outside = self.types.mark();
        self.generics(decl, &class.generics);

        let own = self.out.add(Expr::Declared(decl));
        let mut bases = Vec::from_iter(class.extends.iter().map(|it| self.ty(it)));
        let superclass = bases.first().copied().filter(|_| class.keyword == "class");
        if class.keyword == "enum" {
            bases.push(self.out.builtin(name!("Enum"), &[own]));
        }
        // Of two traits that have one method, the later wins.
        bases.extend(class.implements.iter().rev().map(|it| self.ty(it)));
        self.out.add_bases(decl, &bases);
        self.detect_specification(class);

        let state = Class { decl, superclass: superclass.unwrap_or_default(), ..Class::default() };
        self.inside(state, |this| {
            this.annotate(decl, &class.modifiers);
            this.implicit_construction(class);
            class.components.iter().for_each(|it| this.record_component(it));
            this.members(&class.body.statements);
            if class.keyword == "enum" {
                names::synthesize_enum_methods(this.out, own);
            }
            if class.modifiers.annotation("Singleton").is_some() {
                names::synthesize(this.out, name!("getInstance"), Flags::STATIC, &[], own);
            }
        });
        self.types.leave(outside);
    }

    /// Returns its one instance.
    pub(super) fn anonymous_class(&mut self, base: ExprId, body: &Body<'_>) -> ExprId {
        let decl = self.out.declare(DeclKind::Type, Name::EMPTY, body.extent.clone());
        self.out.add_bases(decl, &[base]);
        let state = Class { decl, superclass: base, ..Class::default() };
        self.inside(state, |this| this.members(&body.statements));
        names::refer_to_methods(self.out, decl, body.extent.start);
        let ty = self.out.add(Expr::Declared(decl));
        self.out.instance(ty)
    }

    fn inside(&mut self, class: Class, record_members: impl FnOnce(&mut Self)) {
        let (outside, types) = (self.out.enter(class.decl), self.types.mark());
        self.types.scope = class.decl;
        self.classes.push(class);
        record_members(self);
        let mut fields =
            Vec::from_iter(self.classes.pop().into_iter().flat_map(|it| it.fields.into_values()));
        fields.sort_unstable_by_key(|it| it.decl);
        for Field { decl, values } in fields {
            if let Some(values) = values {
                let value = self.branches(&values);
                self.out.decl(decl).ty = self.out.type_of(value);
            }
        }
        self.types.leave(types);
        self.out.leave(outside);
    }

    pub(super) fn own_type(&mut self) -> ExprId {
        self.classes.last().map_or(ExprId::UNKNOWN, |it| self.out.add(Expr::Declared(it.decl)))
    }

    pub(super) fn superclass(&self) -> ExprId {
        self.classes.last().map(|it| it.superclass).unwrap_or_default()
    }

    /// The fields come first, since code above a field may assign to it.
    fn members(&mut self, members: &[Statement<'_>]) {
        let fields = members.iter().filter_map(|member| match member {
            Statement::Variables(fields) => Some(self.declare_fields(fields)),
            _ => None,
        });
        let mut declared = Vec::from_iter(fields).into_iter();
        for member in members {
            match member {
                Statement::Variables(fields) => {
                    self.initialise_fields(fields, &declared.next().unwrap_or_default());
                }
                Statement::EnumConstant(constant) => self.enum_constant(constant),
                Statement::Block(_) => self.initialiser(|this| _ = this.statement(member)),
                _ => _ = self.statement(member),
            }
        }
    }

    /// Declares what constructing the class runs besides its written constructors, if that is any code.
    fn implicit_construction(&mut self, class: &ast::Class<'_>) {
        let members = &class.body.statements;
        let is_constructor = |member: &Statement<'_>| matches!(member, Statement::Method(it) if it.name.text == class.name.text);
        let is_generated = class.keyword != "trait" && !members.iter().any(is_constructor);
        let runs_super = is_generated && self.superclass().is_known();
        if class.keyword != "interface" && (runs_super || members.iter().any(is_initialiser)) {
            let initialisers = Initialisers::declare(self.out, class.name.extent(), is_generated);
            self.classes.last_mut().expect("it is being read").initialisers = Some(initialisers);
        }
        if runs_super {
            self.initialiser(|this| this.implicit_super(class.name));
        }
    }

    pub(super) fn implicit_super(&mut self, name: Word<'_>) {
        if self.superclass().is_known() {
            self.out.unwritten_call(self.superclass(), &[], name.at);
        }
    }

    /// Records code that runs as part of the class's construction, if it is in a class that has one.
    fn initialiser(&mut self, record: impl FnOnce(&mut Self)) {
        let outside =
            self.classes.last().and_then(|it| it.initialisers).map(|it| it.enter(self.out));
        record(self);
        outside.into_iter().for_each(|mark| self.out.leave(mark));
    }

    fn record_component(&mut self, component: &ast::Parameter<'_>) {
        let (name, ty) = (component.name, self.optional_type(component.ty.as_ref()));
        let field = self.out.declare(DeclKind::Variable, name.name(), name.extent());
        self.out.decl(field).ty = ty;
        names::synthesize(self.out, name.name(), Flags::empty(), &[], ty);
    }

    fn enum_constant(&mut self, constant: &New<'_>) {
        let (name, own) = (constant.ty.simple_name(), self.own_type());
        let id = self.out.declare(DeclKind::Variable, name.name(), name.extent());
        (self.out.decl(id).ty, self.out.decl(id).flags) = (own, Flags::STATIC | Flags::CONSTANT);
        let arguments = self.arguments(&constant.arguments);
        self.out.unwritten_call(own, &arguments, name.at);
        if let Some(body) = &constant.body {
            self.anonymous_class(own, body);
        }
    }

    pub(super) fn declare_fields(&mut self, fields: &Variables<'_>) -> Vec<DeclId> {
        let (modifiers, ty) = (&fields.modifiers, self.optional_type(fields.ty.as_ref()));
        let mut flags = self.flags(DeclKind::Variable, modifiers);
        let owner = *self.out.decl(self.out.scope());
        let is_in_interface = owner.is(Flags::INTERFACE) && !owner.has(Attribute::Trait);
        flags.set(
            Flags::CONSTANT,
            is_in_interface || modifiers.has("static") && modifiers.has("final"),
        );
        let has_visibility = ["public", "protected", "private"].iter().any(|it| modifiers.has(it));
        let is_property = owner.kind == DeclKind::Type && !has_visibility && !is_in_interface;
        let declare = |declarator: &ast::Declarator<'_>| {
            let name = declarator.name;
            let decl = self.out.declare(DeclKind::Variable, name.name(), name.at..declarator.end);
            (self.out.decl(decl).ty, self.out.decl(decl).flags) = (ty, flags);
            for id in [decl, self.out.scope()] {
                self.out.attribute(
                    id,
                    Attribute::Delegate,
                    modifiers.annotation("Delegate").is_some(),
                );
            }
            if let Some(class) = self.classes.last_mut() {
                let values = (!ty.is_known()).then(Vec::new);
                class.fields.insert(name.name(), Field { decl, values });
            }
            if is_property {
                self.synthesize_accessors(decl, fields);
            }
            decl
        };
        fields.declarators.iter().map(declare).collect()
    }

    /// A written accessor takes the place of one of these.
    fn synthesize_accessors(&mut self, property: DeclId, written: &Variables<'_>) {
        let decl = *self.out.decl(property);
        let value = self.out.add(Expr::Declared(property));
        let (ty, flags) = (decl.ty.or(self.out.type_of(value)), decl.flags & Flags::STATIC);
        let named = |prefix| with_prefix(prefix, decl.name.as_str());
        names::synthesize(self.out, named("get"), flags, &[], ty);
        if written.ty.as_ref().is_some_and(|it| it.simple_name().text == "boolean") {
            names::synthesize(self.out, named("is"), flags, &[], ty);
        }
        if !written.modifiers.has("final") {
            let taken = decl.ty.or(self.object());
            names::synthesize(self.out, named("set"), flags, &[taken], ExprId::UNKNOWN);
        }
    }

    pub(super) fn initialise_fields(&mut self, fields: &Variables<'_>, declared: &[DeclId]) {
        for (declarator, &field) in fields.declarators.iter().zip(declared) {
            self.annotate(field, &fields.modifiers);
            let Some(written) = &declarator.value else { continue };
            let initialise = |this: &mut Self| {
                let (value, ty) = (this.expression(written), this.out.decl(field).ty);
                this.out.expect(value, ty);
                if ty.is_known() {
                    this.out.initialise(field, value);
                } else {
                    this.out.decl(field).ty = this.out.type_of(value);
                    this.assign_to_field(declarator.name.name(), value);
                }
                let target = this.out.add(Expr::Declared(field));
                this.out.store(target, value, declarator.name.at);
            };
            if fields.modifiers.has("static") {
                initialise(self)
            } else {
                self.initialiser(initialise)
            }
        }
    }

    /// Notes that `value` is assigned to the field `name` of a class around, and returns that field.
    pub(super) fn assign_to_field(&mut self, name: Name, value: ExprId) -> Option<&Field> {
        let field = self.classes.iter_mut().rev().find_map(|it| it.fields.get_mut(&name))?;
        field.values.iter_mut().for_each(|values| values.push(value));
        Some(field)
    }
}

/// Whether `member` may call something when its class is constructed.
fn is_initialiser(member: &Statement<'_>) -> bool {
    let may_call = |value: &ast::Expr<'_>| match value {
        ast::Expr::Number(_) | ast::Expr::Text(_) => false,
        ast::Expr::Name(name) => !matches!(name.text, "true" | "false" | "null"),
        ast::Expr::List(items) | ast::Expr::Map(items) => !items.is_empty(),
        _ => true,
    };
    match member {
        Statement::Variables(fields) if !fields.modifiers.has("static") => {
            fields.declarators.iter().filter_map(|it| it.value.as_ref()).any(may_call)
        }
        _ => matches!(member, Statement::Block(_)),
    }
}
