//! How Java, Kotlin and Groovy look names up.

use std::sync::Arc;

use super::groovy::rules::{DEFAULT_PACKAGES, Lookup};
use super::kotlin::levels::Search;
use super::kotlin::properties;
use super::packages::{self, MAX_PARTS, Packages};
use super::primitives::{self, Primitive};
use super::reflection::Reflected;
use super::vocabulary::{Attribute, Operation};
use super::{delegates, groovy, is_groovy, is_kotlin, kotlin, members, overloads, subtypes};
use crate::facts::{Code, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::name;
use crate::semantics::{
    Argument, Call, CallSignature, Description, Evaluator, Fit, LanguageOptions, Layout, Link,
    Member, ModuleId, NameRef, Program, Rules, Selection, SourceId, Symbol, Type,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    Box::new(JvmRules { packages: Packages::new(layout), reflected: Reflected::new(layout) })
}

struct JvmRules {
    packages: Packages,
    reflected: Reflected,
}

impl Rules for JvmRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions {
            members_in_scope: true,
            has_overloads: true,
            inherits_overloads: true,
            erases_to_bounds: true,
            root_type: "Object",
            has_abstract_collections: true,
            ..LanguageOptions::PLAIN
        }
    }

    fn describe(&self, _: &Program<'_>, out: &mut Description<'_>) {
        self.packages.describe(out);
        self.reflected.describe(out);
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        let known = self.packages.get(evaluator.program, path);
        if known.is_some_and(|it| evaluator.program.has_library_part(it)) {
            // Its source will be needed for definitions, and is reported if it is missing.
            installed(evaluator, source, path);
        }
        // Those that only hold others, such as `com.google`, may be installed too.
        let has_files = |&it: &ModuleId| !evaluator.program.scopes(it).is_empty();
        if let Some(package) =
            known.filter(has_files).or_else(|| installed(evaluator, source, path)).or(known)
        {
            return Type::Module(package);
        }
        // Groovy and Kotlin can import a class of the unnamed package.
        let unnamed = Some(("", path.as_str())).filter(|it| it.1.starts_with(char::is_uppercase));
        let found = path.as_str().rsplit_once('.').or(unnamed).and_then(|(owner, name)| {
            owner.split('.').nth(MAX_PARTS).is_none().then_some(())?;
            let owner = self.import(evaluator, source, Name::new(owner));
            let file = source.symbol(DeclId::FILE);
            evaluator.member(&owner, NameRef::at(file, Name::new(name), Namespace::Type))
        });
        found.unwrap_or(Type::external(path))
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        if name_ref.name == name!("null") {
            // It must not be taken for a type argument, nor for the type of a conditional.
            return Some(Type::Unknown);
        }
        if let Some(primitive) = Primitive::named(name_ref.name) {
            return Some(primitive.ty().meta());
        }
        let program = evaluator.program;
        let own = is_kotlin(program.facts(name_ref.source)).then_some(name!("kotlin"));
        let is_from_groovy = is_groovy(program.facts(name_ref.source));
        let defaults = DEFAULT_PACKAGES.iter().filter(|_| is_from_groovy).map(|it| Name::new(it));
        own.into_iter().chain([name!("java.lang")]).chain(defaults).find_map(|package| {
            let module = self.packages.get(program, package)?;
            let classes = program.module_members(module, name_ref.name);
            let described = evaluator.meaning(classes.iter().map(|&class| class.into()), name_ref);
            let is_class = name_ref.name.as_str().starts_with(char::is_uppercase);
            described.or_else(|| {
                is_class.then(|| evaluator.installed_module_member(module, name_ref))?
            })
        })
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        if name_ref.namespace != Namespace::Type
            && is_kotlin(evaluator.program.facts(name_ref.source))
        {
            let program = evaluator.program;
            let root = || {
                self.root_package(program, name_ref.name)
                    .filter(|_| name_ref.namespace == Namespace::Value)
            };
            return self.kotlin_name(evaluator, None, name_ref).or_else(root);
        }
        if let Some(lookup) = self.groovy_lookup(evaluator.program, name_ref) {
            let found = lookup.bare(evaluator);
            if found.is_some() || name_ref.namespace == Namespace::Callable {
                return found;
            }
        }
        let found = evaluator.in_scope(name_ref).or_else(|| self.builtin(evaluator, name_ref));
        let found = found.or_else(|| self.packages.in_imported_modules(evaluator, name_ref));
        found.or_else(|| self.undeclared(evaluator, name_ref))
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let is_from_kotlin = is_kotlin(program.facts(name_ref.source));
        match receiver {
            _ if is_from_kotlin && name_ref.namespace != Namespace::Type => {
                self.kotlin_name(evaluator, Some(receiver), name_ref)
            }
            // Part of a package may lie outside the tree.
            Type::Module(package) => evaluator.module_member(*package, name_ref).or_else(|| {
                let package = program.modules.qualified(*package);
                let whole = format!("{package}.{}", name_ref.name);
                let outside = || Type::external(Name::new(whole.trim_start_matches('.')));
                Some(installed_class(evaluator, package, name_ref).unwrap_or_else(outside))
            }),
            Type::External(package, _)
                if let Some(class) = installed_class(evaluator, *package, name_ref) =>
            {
                Some(class)
            }
            Type::Array(_) if name_ref.name == name!("length") => Some(Primitive::Int.ty()),
            _ if let Some(lookup) = self.groovy_lookup(program, name_ref) => {
                lookup.member(evaluator, receiver)
            }
            // A nested class is named in the very supertypes that a full search would need.
            Type::Meta(ty) if name_ref.namespace == Namespace::Type => {
                let nested = evaluator.own_members(ty, name_ref.name);
                let found = evaluator.meaning(nested.into_iter(), name_ref);
                found.or_else(|| evaluator.plain_member(receiver, name_ref))
            }
            _ => {
                let class = members::as_class(evaluator, name_ref.source, receiver);
                let found = evaluator.declared_member(&class, name_ref).or_else(|| {
                    (!is_from_kotlin)
                        .then(|| properties::seen_from_java(evaluator, &class, name_ref))?
                });
                found.or_else(|| evaluator.external_member(&class, name_ref))
            }
        }
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        let is_wanted = match decl.kind {
            DeclKind::Import | DeclKind::Glob => true,
            DeclKind::Function if decl.is(Flags::CONSTRUCTOR) => false,
            DeclKind::Function if !decl.is(Flags::GETTER) => {
                name_ref.namespace == Namespace::Callable
            }
            DeclKind::Function | DeclKind::Variable => name_ref.namespace == Namespace::Value,
            _ => name_ref.namespace != Namespace::Callable,
        };
        is_wanted && (!decl.is(Flags::PRIVATE) || symbol.source == name_ref.source)
    }

    fn is_symbol(&self, program: &Program<'_>, symbol: Symbol) -> bool {
        !program.decl(symbol).has(Attribute::Facade)
    }

    fn narrow(&self, evaluator: &mut Evaluator<'_>, source: SourceId, found: &mut Vec<Member>) {
        let program = evaluator.program;
        if found.iter().all(|member| program.decl(member.symbol).kind == DeclKind::Type) {
            members::sort_by_nearness(program, source, found);
            found.truncate(1);
        }
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        if let Some(operation) = code.decode() {
            return groovy::rules::operation(
                evaluator,
                &self.packages,
                source,
                operation,
                operands,
            )
            .unwrap_or_default();
        }
        let Some(operation) = code.decode() else { return Type::Unknown };
        match (operation, operands) {
            (Operation::Delegate, &[closure]) => {
                delegates::delegate(evaluator, source, closure).unwrap_or_default()
            }
            (Operation::ActionReceiver, &[lambda]) => {
                delegates::action_receiver(evaluator, source, lambda).unwrap_or_default()
            }
            (Operation::Getter | Operation::Setter | Operation::Functions, &[named]) => {
                let (Expr::Name { scope, name, namespace }
                | Expr::Member { scope, name, namespace, .. }) =
                    evaluator.program.facts(source).expr(named)
                else {
                    return Type::Unknown;
                };
                let search =
                    self.search(evaluator.program, NameRef { source, scope, name, namespace });
                kotlin::rules::referred(evaluator, &search, operation, named).unwrap_or_default()
            }
            (Operation::Invoke, &[expr]) => {
                let call = Call { source, expr };
                let search = evaluator
                    .callee_name(call)
                    .map(|name_ref| self.search(evaluator.program, name_ref));
                search
                    .and_then(|it| kotlin::rules::invoked(evaluator, &it, call))
                    .unwrap_or_default()
            }
            (Operation::It, &[closure, own, outer]) => {
                kotlin::rules::it(evaluator, source, [closure, own, outer])
            }
            _ => {
                let values: Vec<Type> =
                    operands.iter().map(|&it| evaluator.value(source, it)).collect();
                operate(evaluator, source, operation, &values).unwrap_or_default()
            }
        }
    }

    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        let is_any_of_them = code.is(groovy::vocabulary::Operation::Branches);
        if is_any_of_them { operands } else { &operands[..operands.len().min(1)] }
    }

    /// What a loop over `ty` yields.
    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        let source = evaluator.ancestors(ty).first()?.symbol()?.source;
        let iterable = evaluator.builtin(source, name!("Iterable")).symbol()?;
        Some(evaluator.as_ancestor(ty, iterable)?.argument(0))
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, variable: Symbol, ty: &Type) -> bool {
        matches!(ty, Type::Function(_)) && evaluator.has_written_type(variable)
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        let program = evaluator.program;
        let is_from_kotlin = is_kotlin(program.facts(call.source));
        let name_ref = evaluator
            .callee_name(call)
            .filter(|it| is_from_kotlin && it.namespace == Namespace::Callable);
        let found = match (name_ref, callee) {
            (Some(name_ref), _) => kotlin::rules::callable(
                evaluator,
                &self.search(evaluator.program, name_ref),
                callee,
                call,
            ),
            (None, Type::Meta(class)) => {
                members::functions(members::constructors(evaluator, class))
            }
            _ if is_groovy(program.facts(call.source)) => {
                groovy::rules::callable(evaluator, callee, call)
            }
            _ => None,
        };
        found.or_else(|| {
            // The library lists a constructor only where it tells a type argument.
            let class = callee.clone().instance().symbol().filter(|&it| program.is_external(it))?;
            let constructor = format!("{}.{}", program.qualified(class), program.decl(class).name);
            let is_class = !program.decl(class).is(Flags::INTERFACE);
            is_class.then(|| Type::external(Name::new(&constructor)))
        })
    }

    /// By custom, only a constructor's name starts with a capital.
    fn external_result(&self, _: &mut Evaluator<'_>, name: Name, _: Call) -> Type {
        Some(Type::external(name))
            .filter(|it| !overloads::is_of_unknown_type(it))
            .unwrap_or_default()
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        members::functional_signature(evaluator, ty)
            .or_else(|| delegates::closure_signature(evaluator.program, ty))
    }

    fn closure_parameter(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        closure: ExprId,
        ty: Type,
    ) -> Type {
        match is_groovy(evaluator.program.facts(source)) {
            true => {
                delegates::closure_parameter(evaluator, source, closure, ty).unwrap_or_default()
            }
            false => ty,
        }
    }

    fn concatenates(&self, code: Code) -> bool {
        code.is(Operation::Arithmetic)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        overloads::select(evaluator, call, found)
    }

    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        overloads::fit(evaluator, argument, to)
    }

    fn join(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        types: [Type; 2],
    ) -> Option<Type> {
        subtypes::common(evaluator, source, &types).known()
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        let (ours, theirs) = (evaluator.program.decl(method), evaluator.program.decl(base.symbol));
        let (owner, inherited) =
            (evaluator.program.parent(method), evaluator.program.parent(base.symbol));
        // A trait's method takes the place of a superclass's, and not the reverse.
        let is_replaced = evaluator.program.decl(inherited).has(Attribute::Trait)
            && !theirs.is(Flags::ABSTRACT)
            && evaluator.as_ancestor(&Type::This(owner), inherited).is_none();
        !is_replaced
            && !theirs.is(Flags::PRIVATE)
            && ours.is(Flags::GETTER) == theirs.is(Flags::GETTER)
            && evaluator.has_same_parameters(&method.into(), base)
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        kotlin::multiplatform::link_actuals(evaluator, source, links);
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        if self.reflected.includes(evaluator.program.decl(function).name)
            || members::is_named_in_library(evaluator, function)
        {
            flags |= Flags::HOOK;
        }

        if flags.contains(Flags::TEST) { flags - Flags::EXPORTED } else { flags }
    }
}

impl JvmRules {
    /// What a name that nothing in scope declares must be: a package, or something outside.
    fn undeclared(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let (program, text) = (evaluator.program, name_ref.name.as_str());
        if name_ref.namespace == Namespace::Callable {
            let scopes = program.outwards(name_ref.place());
            let mut classes = scopes.filter(|&scope| program.decl(scope).kind == DeclKind::Type);
            return classes
                .find_map(|class| evaluator.external_member(&Type::This(class), name_ref));
        }
        self.root_package(program, name_ref.name).or_else(|| {
            let is_class =
                name_ref.namespace == Namespace::Type || text.starts_with(char::is_uppercase);
            is_class.then(|| Type::external(packages::qualify(evaluator, name_ref)))
        })
    }

    fn root_package(&self, program: &Program<'_>, name: Name) -> Option<Type> {
        let is_usual =
            matches!(name.as_str(), "com" | "org" | "net" | "javax" | "jakarta" | "android");
        self.packages
            .get(program, name)
            .map(Type::Module)
            .or(is_usual.then(|| Type::external(name)))
    }

    /// Groovy finds types as Java does, and all else by its own rules.
    fn groovy_lookup(&self, program: &Program<'_>, name_ref: NameRef) -> Option<Lookup<'_>> {
        let is_own =
            name_ref.namespace != Namespace::Type && is_groovy(program.facts(name_ref.source));
        is_own.then_some(Lookup { packages: &self.packages, name_ref })
    }

    fn search(&self, program: &Program<'_>, name_ref: NameRef) -> Search {
        Search { name_ref, default_package: self.packages.get(program, name!("kotlin")) }
    }

    /// A callee means only the class of its name, if any. Functions depend on the arguments too,
    /// and are left to [`Rules::callable`].
    fn kotlin_name(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: Option<&Type>,
        name_ref: NameRef,
    ) -> Option<Type> {
        if name_ref.namespace == Namespace::Value {
            return kotlin::rules::value(
                evaluator,
                &self.search(evaluator.program, name_ref),
                receiver,
            );
        }
        name_ref.name.as_str().starts_with(char::is_uppercase).then_some(())?;
        let name_ref = name_ref.about(name_ref.name, Namespace::Type);
        match receiver {
            Some(receiver) => self.member(evaluator, receiver, name_ref),
            None => self.lookup(evaluator, name_ref),
        }
    }
}

/// By custom, a package's name has dots and no capital.
fn installed(evaluator: &Evaluator<'_>, source: SourceId, package: Name) -> Option<ModuleId> {
    let is_package = !package.is_empty() && !package.as_str().contains(char::is_uppercase);
    is_package.then(|| evaluator.dependency(source, package))?
}

fn installed_class(
    evaluator: &mut Evaluator<'_>,
    package: Name,
    name_ref: NameRef,
) -> Option<Type> {
    name_ref.name.as_str().starts_with(char::is_uppercase).then_some(())?;
    let package = installed(evaluator, name_ref.source, package)?;
    evaluator.module_member(package, name_ref)
}

/// Evaluates an operation whose operands are plain values.
fn operate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    values: &[Type],
) -> Option<Type> {
    let program = evaluator.program;
    match (operation, values) {
        (Operation::Arithmetic, _) => Some(primitives::arithmetic(program, values)),
        (Operation::Common, _) => Some(subtypes::common(evaluator, source, values)),
        (Operation::Narrow, [known, tested]) => {
            Some(subtypes::narrow(evaluator, source, known, tested))
        }
        (Operation::Constructors, [Type::Meta(class)]) => {
            members::functions(members::constructors(evaluator, class))
        }
        (Operation::Methods, [Type::Functions(found)]) => {
            members::functions(members::without_overridden(evaluator, found))
        }
        (Operation::Superclass, [Type::Meta(class)]) => {
            let bases = evaluator.bases(class.symbol()?);
            let is_class = |base: &&Type| {
                base.symbol().is_some_and(|it| !program.decl(it).is(Flags::INTERFACE))
            };
            Some(bases.iter().find(is_class)?.clone().meta())
        }
        _ => None,
    }
}
