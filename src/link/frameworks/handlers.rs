//! Which functions a handler stands for.

use rustc_hash::FxHashSet;

use super::Reader;
use super::values::{Calls, Found, Value};
use crate::facts::{DeclKind, Expr, Flags, Name, Namespace};
use crate::lang::frameworks::parts;
use crate::lang::matches_name;
use crate::link::flows::bodies;
use crate::semantics::{Head, NameRef, Read, SourceId, Symbol, Target, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Handler {
    Function(Symbol),
    /// By its place among the closures of its source.
    Closure(SourceId, u32),
    /// A class of the tree, or an object of one.
    Class(Symbol),
}

impl Handler {
    pub fn target(self) -> Option<Target> {
        match self {
            Handler::Function(function) => Some(Target::Declared(function)),
            Handler::Closure(source, place) => Some(Target::Closure(source, place)),
            Handler::Class(_) => None,
        }
    }
}

impl Reader<'_, '_> {
    pub fn handlers(&mut self, found: &Found) -> Vec<Handler> {
        match found {
            Found::Value(value) => self.handlers_of(value),
            &Found::Declared(symbol) => match self.program.decl(symbol).kind {
                DeclKind::Function => vec![Handler::Function(symbol)],
                DeclKind::Variable => {
                    let initial = self.program.facts(symbol.source).initial_value(symbol.decl);
                    initial
                        .map(|it| self.handlers_of(&self.in_declaration(symbol, it)))
                        .unwrap_or_default()
                }
                _ => {
                    let ty = self.evaluator.declared(symbol).into_value();
                    self.handlers_of_type(symbol.source, &ty)
                }
            },
            Found::Type(_) => {
                self.with_field_classes(found).into_iter().map(Handler::Class).collect()
            }
            _ => Vec::new(),
        }
    }

    fn handlers_of(&mut self, value: &Value) -> Vec<Handler> {
        let ty = self.type_of(value);
        if matches!(ty, Type::Functions(_))
            && !matches!(self.expr(value), Expr::Call { .. })
            && self.variable(value).is_none()
        {
            return self.handlers_of_type(value.source, &ty);
        }
        let mut handlers = Vec::new();
        for origin in self.items(value, Calls::Stop) {
            match self.expr(&origin) {
                Expr::Closure { .. } => handlers.extend(self.closure(&origin)),
                Expr::Call { .. } => handlers.extend(self.wrapped(&origin)),
                _ if self.object_type(&origin).is_some() => {}
                _ => {
                    let ty =
                        self.type_of(&origin).known().unwrap_or_else(|| self.as_type_name(&origin));
                    handlers.extend(self.handlers_of_type(origin.source, &ty));
                }
            }
        }
        handlers
    }

    /// A macro's argument may be a type, where the parser took it for a value.
    fn as_type_name(&mut self, value: &Value) -> Type {
        let (source, namespace) = (value.source, Namespace::Type);
        let found = match self.expr(value) {
            Expr::Apply { base, .. } => return self.as_type_name(&value.to(base)),
            Expr::Name { scope, name, .. } => {
                let name_ref = NameRef { source, scope, name, namespace };
                let in_scope = self.program.rules(source).lookup(self.evaluator, name_ref);
                in_scope
                    .filter(|it| self.class_of(it).is_some())
                    .or_else(|| self.class_in_macro(value, name))
            }
            Expr::Member { scope, base, name, .. } => {
                let owner = self.type_of(&value.to(base));
                self.evaluator.member(&owner, NameRef { source, scope, name, namespace })
            }
            _ => None,
        };
        found.filter(|it| matches!(it, Type::Meta(_))).unwrap_or_default()
    }

    /// A macro's body means the names of wherever it is used. That is taken to be the class of that name
    /// in its own file, or else the only one.
    fn class_in_macro(&mut self, value: &Value, name: Name) -> Option<Type> {
        let (program, source) = (self.program, value.source);
        program.decl(source.symbol(value.owner)).is(Flags::MACRO).then_some(())?;
        let is_class = |&it: &Symbol| {
            program.decl(it).kind == DeclKind::Type && !program.decl(it).is(Flags::FORWARD)
        };
        let all = Vec::from_iter(
            program.declarations_named(program.source(source).family, name).filter(is_class),
        );
        let class =
            all.iter().find(|it| it.source == source).or(all.first().filter(|_| all.len() == 1))?;
        Some(self.evaluator.declared(*class))
    }

    /// A type's class and those of its fields, however deep, since a serialiser walks them all.
    fn with_field_classes(&mut self, found: &Found) -> Vec<Symbol> {
        /// Entities that refer to each other may span a whole model.
        const MAX_CLASSES: usize = 32;
        let program = self.program;
        let (mut open, mut classes) = (vec![found.clone()], Vec::new());
        while let Some(found) = open.pop().filter(|_| classes.len() < MAX_CLASSES) {
            let class = self.message_type(&found).and_then(|it| self.class_of(&it));
            let Some(class) = class.filter(|it| !classes.contains(it)) else { continue };
            classes.push(class);
            let is_field = |&it: &Symbol| {
                program.decl(it).kind == DeclKind::Variable && !program.decl(it).is(Flags::STATIC)
            };
            open.extend(
                program
                    .children(class)
                    .filter(is_field)
                    .map(|it| Found::Type(self.evaluator.declared_type(it))),
            );
        }
        classes
    }

    /// The methods of the tree that an object of `class` has, without those that are overridden.
    pub fn methods_of(&mut self, class: Symbol) -> Vec<Symbol> {
        let program = self.program;
        let (mut methods, mut names) = (Vec::new(), FxHashSet::default());
        let ancestors = self.evaluator.ancestors(&Type::This(class));
        for ancestor in
            ancestors.iter().filter_map(Type::symbol).filter(|&it| !program.is_external(it))
        {
            let extensions = program.extensions(Head::Declared(program.canonical(ancestor)));
            for member in [ancestor].iter().chain(extensions).flat_map(|&it| program.children(it)) {
                let decl = program.decl(member);
                let is_method = decl.kind == DeclKind::Function
                    && !decl.is(Flags::UNWRITTEN | Flags::CONSTRUCTOR);
                methods.extend((is_method && names.insert(decl.name)).then_some(member));
            }
        }
        methods
    }

    /// The constructors of `class`, and its methods that `patterns` name. Of several whole names only the
    /// nearest class's count: one with its own `ComputeAsync` has no use for a base's `Compute`.
    pub fn class_members(&mut self, class: Symbol, patterns: &[String]) -> Vec<Symbol> {
        let (program, mut members) = (self.program, self.methods_of(class));
        members.retain(|&it| {
            patterns.iter().any(|pattern| matches_name(pattern, program.decl(it).name.as_str()))
        });
        if let Some(&nearest) =
            members.first().filter(|_| patterns.iter().all(|it| !it.contains('*')))
        {
            members.retain(|&it| program.parent(it) == program.parent(nearest));
        }
        members.extend(self.constructors(class));
        members.into_iter().flat_map(|it| self.evaluator.definitions(it, class.source)).collect()
    }

    pub fn handlers_of_type(&mut self, source: SourceId, ty: &Type) -> Vec<Handler> {
        let program = self.program;
        let Type::Functions(functions) = ty else {
            return Vec::from_iter(self.class_of(ty).map(Handler::Class));
        };
        let own = functions.iter().filter(|it| !program.is_external(it.symbol));
        let definitions = own.flat_map(|it| self.evaluator.definitions(it.symbol, source));
        let mut all = Vec::from_iter(
            definitions.filter(|&it| !program.decl(it).is(Flags::MACRO)).map(Handler::Function),
        );
        all.dedup();
        all
    }

    pub fn closure(&mut self, value: &Value) -> Option<Handler> {
        self.depend_on_facts(value.source);
        let (place, closure) = bodies::closure(self.evaluator, value.source, value.expr)?;
        let named = closure.declared.map(|it| Handler::Function(value.source.symbol(it)));
        named.or(Some(Handler::Closure(value.source, place)))
    }

    /// The handler behind `login_required(view)`, `Checkout.as_view()` or `makeHandler(store)`.
    fn wrapped(&mut self, call: &Value) -> Vec<Handler> {
        let mut objects = Vec::new();
        for argument in self.arguments(call).iter().rev() {
            let handlers = self.handlers_of(argument);
            if handlers.iter().any(|it| it.target().is_some()) {
                return handlers;
            }
            // Any other object is something for the handler to work with.
            if matches!(self.expr(argument), Expr::Call { .. }) {
                objects = handlers;
            }
        }
        let results = self.origins(call, Calls::Enter);
        if results.iter().any(|it| (it.source, it.expr) != (call.source, call.expr)) {
            return results.iter().flat_map(|it| self.handlers_of(it)).collect();
        }
        let class = self
            .receiver(call)
            .map(|it| self.type_of(&it))
            .filter(|it| matches!(it, Type::Meta(_)));
        let made = self.type_of(call);
        let class = self.class_of(&made).or(class.and_then(|it| self.class_of(&it)));
        class.map_or(objects, |it| vec![Handler::Class(it)])
    }

    /// The functions that `owner`, a class or a module, has under `name`, itself or by inheritance.
    pub fn members_named(&mut self, owner: &Type, from: Symbol, name: &str) -> Vec<Symbol> {
        let (program, name) = (self.program, Name::new(name));
        let found = match owner {
            Type::Module(module) => program.module_members(*module, name).to_vec(),
            _ => {
                let nearest = self.evaluator.find_member(owner, name, |_, _, members| {
                    Some(Vec::from_iter(members.iter().map(|it| it.symbol)))
                        .filter(|it| !it.is_empty())
                });
                nearest.unwrap_or_default()
            }
        };
        let functions = found
            .into_iter()
            .filter(|&it| program.decl(it).kind == DeclKind::Function && !program.is_external(it));
        functions.flat_map(|it| self.evaluator.definitions(it, from.source)).collect()
    }

    /// What a string such as `"defaults::port"` names, as code at `place` would see it.
    pub fn named_by(&mut self, text: &str, place: Symbol) -> Option<Type> {
        let names = parts(text);
        let (first, rest) = names.split_first()?;
        let rules = self.program.rules(place.source);
        let name_refs = |name| {
            [Namespace::Value, Namespace::Type].map(|it| NameRef::at(place, Name::new(name), it))
        };
        let in_scope = name_refs(first)
            .into_iter()
            .find_map(|it| rules.lookup(self.evaluator, it).filter(Type::is_known));
        let mut found = in_scope
            .or_else(|| (!rest.is_empty()).then(|| self.module_named(place.source, first)))?;
        for name in rest {
            found = name_refs(name).into_iter().find_map(|it| self.evaluator.member(&found, it))?;
        }
        Some(found.into_value())
    }

    pub fn module_named(&mut self, source: SourceId, name: &str) -> Type {
        if !name.starts_with(char::is_alphabetic) {
            return Type::Unknown;
        }
        // No import spells it, so only a module of its last name shows that it has come or gone.
        self.program.depend_on(Read::Name(Name::new(name.rsplit('.').next().unwrap_or(name))));
        self.program.rules(source).import(self.evaluator, source, Name::new(name))
    }
}
