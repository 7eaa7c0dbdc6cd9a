//! How Rust looks names up.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::crates::{self, Crates};
use super::vocabulary::{Note, Operation};
use super::{attributes, constructor_name, expansions, implicit, methods, operations, outside};
use crate::facts::{Code, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::name;
use crate::semantics::{
    Argument, Call, CallSignature, Description, Evaluator, Fit, LanguageOptions, Layout, Link,
    Member, ModuleId, Modules, NameRef, Platform, Program, Read, Rules, Selection, SourceId,
    Symbol, Type, Unit,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    let mut wrappers = BTreeMap::new();
    for note in layout.sources().flat_map(|(_, it)| it.outline.noted(Note::Wrapper)) {
        let (name, condition) = note.as_str().split_once(' ').unwrap_or_default();
        wrappers.entry(name).or_insert(Name::new(condition));
    }
    Box::new(RustRules { crates: Crates::new(layout), wrappers })
}

const PRIMITIVES: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize";

struct RustRules {
    crates: Crates,
    /// The condition that each item-wrapping macro applies.
    wrappers: BTreeMap<&'static str, Name>,
}

fn crate_of(program: &Program<'_>, source: SourceId) -> ModuleId {
    crate_root(program.modules, program.module_around(source.symbol(DeclId::FILE)))
}

fn crate_root(modules: &Modules, module: ModuleId) -> ModuleId {
    modules.outwards(module).last().unwrap_or(module)
}

impl Rules for RustRules {
    fn options(&self) -> &LanguageOptions {
        // One type may implement `From<A>` and `From<B>`, and the arguments then choose.
        &LanguageOptions {
            separator: "::",
            modules_nest: false,
            has_overloads: true,
            ..LanguageOptions::PLAIN
        }
    }

    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        out.add(Read::Project, &self.wrappers);
        self.crates.describe(program, out);
    }

    fn place_unit(&self, layout: &mut Layout<'_, '_>, unit: &Unit, module: ModuleId) {
        crates::place_unit(layout, unit, module);
    }

    fn installed_parts(&self, _: &Program<'_>, module: ModuleId) -> SmallVec<[Name; 3]> {
        (module == self.crates.standard_library).then_some(name!("std")).into_iter().collect()
    }

    /// Every file needs the standard library, if only for its primitive types.
    fn prefetch(&self, evaluator: &mut Evaluator<'_>, source: SourceId) {
        if self.crates.own_standard_library().is_none() {
            evaluator.dependency(source, name!("std"));
        }
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, name: Name) -> Type {
        let program = evaluator.program;
        let root = crate_of(program, source);
        let module = match name.as_str() {
            "self" => Some(root),
            _ if program.unit_of(source).is_some_and(|it| it.unit.is_standard) => {
                program.unit_module(source).and_then(|it| program.child_module(it, name))
            }
            _ if program.unit_of(source).is_some()
                && !crates::STANDARD_CRATES.contains(&name.as_str()) =>
            {
                evaluator.dependency(source, name)
            }
            _ => self
                .crates
                .library(program, root, name)
                .or_else(|| evaluator.dependency(source, name)),
        };
        module.map_or(Type::external(name), Type::Module)
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let program = evaluator.program;
        let prelude_of = |root| program.child_module(root, name!("prelude"));
        let is_described = program.source(name_ref.source).is_library();
        let own = self.crates.own_standard_library().filter(|_| !is_described).and_then(prelude_of);
        let own = own.and_then(|prelude| program.child_module(prelude, name!("v1")));
        let mut preludes = own.into_iter().chain(prelude_of(self.crates.standard_library));
        preludes.find_map(|prelude| evaluator.module_member(prelude, name_ref))
    }

    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let program = evaluator.program;
        let module = || program.module_around(name_ref.place());
        match name_ref.name.as_str() {
            "self" => return Some(Type::Module(module())),
            "super" => return program.modules.parent(module()).map(Type::Module),
            "crate" => return Some(Type::Module(crate_root(program.modules, module()))),
            _ => {}
        }
        let found = evaluator.in_scope(name_ref).map(|it| as_written(program, it, name_ref));
        match name_ref.namespace {
            Namespace::Macro => found
                .or_else(|| crate_macro(evaluator, module(), name_ref))
                .or_else(|| Some(Type::external(Name::new(&format!("{}!", name_ref.name))))),
            Namespace::Type => found
                .or_else(|| self.builtin(evaluator, name_ref))
                .or_else(|| expansions::lookup(evaluator, name_ref))
                .or_else(|| Some(self.import(evaluator, name_ref.source, name_ref.name))),
            _ => found
                .or_else(|| self.builtin(evaluator, name_ref))
                .or_else(|| expansions::lookup(evaluator, name_ref)),
        }
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        match receiver {
            Type::Module(module) if name_ref.name == name!("super") => {
                evaluator.program.modules.parent(*module).map(Type::Module)
            }
            Type::Module(module) => {
                let exported = || (name_ref.namespace == Namespace::Macro).then_some(*module);
                let found = evaluator.declared_member(receiver, name_ref);
                let found = found.map(|it| as_written(evaluator.program, it, name_ref));
                found
                    .or_else(|| crate_macro(evaluator, exported()?, name_ref))
                    .or_else(|| expansions::module_member(evaluator, *module, name_ref))
                    .or_else(|| evaluator.external_member(receiver, name_ref))
            }
            _ => methods::member(evaluator, receiver, name_ref),
        }
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        let is_wanted = match decl.kind {
            DeclKind::Glob => true,
            // One with no label brings in a module or a type.
            DeclKind::Import => {
                !decl.label.is_empty()
                    || name_ref.namespace == Namespace::Type
                    || decl.name.as_str().starts_with(char::is_uppercase)
            }
            DeclKind::Function if decl.is(Flags::MACRO) => name_ref.namespace == Namespace::Macro,
            DeclKind::Function | DeclKind::Variable => {
                matches!(name_ref.namespace, Namespace::Value | Namespace::Callable)
            }
            DeclKind::Module => name_ref.namespace == Namespace::Type,
            _ => name_ref.namespace != Namespace::Macro,
        };
        let scope = program.parent(symbol);
        let is_hidden = || {
            // The private members of an installed type must not hide those of what it points to.
            if program.is_in_dependency(symbol)
                && matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
                && is_inherent(program, scope)
            {
                return !decl.is(Flags::EXPORTED)
                    && program.unit_module(symbol.source) != program.unit_module(name_ref.source);
            }
            let Some(home) = program.modules.opened_by(scope).filter(|_| decl.is(Flags::PRIVATE))
            else {
                return false;
            };
            !program.modules.outwards(program.module_around(name_ref.place())).any(|it| it == home)
        };
        is_wanted && !is_hidden()
    }

    fn guess(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        outside::guess(evaluator, name_ref)
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        let Some(operation) = code.decode() else { return Type::Unknown };
        if operation == Operation::PathStart
            && let Some(found) = self.at_root_in_2015(evaluator, source, operands[0])
        {
            return found;
        }
        operations::evaluate(evaluator, source, operation, operands)
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, variable: Symbol, ty: &Type) -> bool {
        let is_boxed =
            ["Box", "Rc", "Arc"].iter().any(|pointer| operations::is_named(evaluator, ty, pointer));
        let held = if is_boxed { ty.argument(0) } else { ty.clone() };
        !evaluator.program.is_external(variable)
            && matches!(held, Type::Function(_) | Type::Intersection(_))
            && evaluator.call_signature(&held).is_some()
    }

    fn seen_as(&self, evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
        methods::autoderef(evaluator, ty, |evaluator, ty| evaluator.as_ancestor(ty, ancestor))
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        let name_ref =
            NameRef::at(call.source.symbol(DeclId::FILE), constructor_name(), Namespace::Callable);
        matches!(callee, Type::Meta(_)).then(|| evaluator.declared_member(callee, name_ref))?
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let target = methods::dereferenced(evaluator, ty)?;
        evaluator.call_signature(&target)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        let implementations = methods::implementations_for_call(evaluator, call, &found[0]);
        let found = implementations.as_deref().unwrap_or(found);
        match outside::own_impl(evaluator, call, found) {
            Some(Type::Functions(declared)) => {
                return Selection { functions: declared.to_vec(), ..Selection::default() };
            }
            instead @ Some(_) => return Selection { instead, ..Selection::default() },
            None => {}
        }
        let label = |member: &Member| evaluator.program.decl(member.symbol).label;
        if found.iter().all(|member| label(member) == label(&found[0])) {
            return Selection { functions: found.to_vec(), ..Selection::default() };
        }
        let mut selection = evaluator.select_overload(call, found);
        // What differs only in a reference or a result type looks alike to us.
        let alike = |it: &&Member| {
            selection.functions.iter().any(|best| evaluator.has_same_parameters(it, best))
        };
        selection.is_doubtful |= found.iter().filter(alike).count() > selection.functions.len();
        selection
    }

    fn fit(&self, evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
        // An outside type may be an alias of any other, but a primitive is only itself.
        let is_certain = |ty: &Type| match ty {
            Type::External(name, _) => PRIMITIVES.split(' ').any(|it| it == name.as_str()),
            Type::Named(symbol, _) => !evaluator.program.decl(*symbol).is(Flags::INTERFACE),
            _ => false,
        };
        if is_certain(&argument.ty)
            && is_certain(to)
            && evaluator.program.head(&argument.ty) != evaluator.program.head(to)
        {
            return Some(Fit::No);
        }
        // Traits are not among a type's ancestors.
        let is_trait =
            to.symbol().is_some_and(|it| evaluator.program.decl(it).is(Flags::INTERFACE));
        is_trait.then_some(Fit::Costs(1))
    }

    fn external_result(&self, _: &mut Evaluator<'_>, name: Name, _: Call) -> Type {
        let (owner, function) = name.as_str().rsplit_once("::").unwrap_or_default();
        let is_type =
            owner.rsplit("::").next().is_some_and(|it| it.starts_with(char::is_uppercase));
        let makes_one = matches!(function, "new" | "default" | "from" | "with_capacity" | "clone");
        if is_type && makes_one { Type::external(Name::new(owner)) } else { Type::Unknown }
    }

    fn overrides(&self, _: &mut Evaluator<'_>, _: Symbol, _: &Member) -> bool {
        true
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        let program = evaluator.program;
        let conditions = [program.condition(function.source), program.decl(function).condition];
        if conditions.iter().any(|condition| attributes::is_for_tests(condition.as_str())) {
            flags |= Flags::TEST;
        }
        let root = crate_root(program.modules, program.module_around(function));
        if self.crates.is_program(program, root) || flags.contains(Flags::TEST) {
            flags.remove(Flags::EXPORTED);
        }
        flags
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        if !evaluator.program.source(source).is_library() {
            implicit::link(evaluator, source, links);
        }
    }

    fn holds(&self, atom: &str, platform: Platform<'_>) -> Option<bool> {
        attributes::holds(atom, platform)
    }

    fn presumes(&self, atom: &str) -> bool {
        attributes::presumes(atom)
    }

    fn expansion(&self, atom: &str) -> Option<Name> {
        atom.ends_with('!').then(|| self.wrappers.get(atom).copied().unwrap_or(name!("1")))
    }
}

impl RustRules {
    /// In the first edition, a `use` path starts at the crate's root and not in the current module.
    fn at_root_in_2015(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        start: ExprId,
    ) -> Option<Type> {
        let (program, root) = (evaluator.program, crate_of(evaluator.program, source));
        self.crates.is_edition_2015(program, root).then_some(())?;
        let (Expr::Name { name, .. } | Expr::Import(name)) = program.facts(source).expr(start)
        else {
            return None;
        };
        (!matches!(name.as_str(), "self" | "super" | "crate")).then_some(())?;
        let name_ref = NameRef::at(source.symbol(DeclId::FILE), name, Namespace::Type);
        evaluator.module_member(root, name_ref)
    }
}

/// Where a value is wanted, the name of a struct that has no fields is its one value.
fn as_written(program: &Program<'_>, found: Type, name_ref: NameRef) -> Type {
    let is_unit = |ty: Symbol| program.children_named(ty, constructor_name()).next().is_none();
    match &found {
        Type::Meta(ty)
            if name_ref.namespace == Namespace::Value && ty.symbol().is_some_and(is_unit) =>
        {
            found.instance()
        }
        _ => found,
    }
}

/// Whether `scope` is a struct or an `impl` of no trait, whose members each say who may use them.
fn is_inherent(program: &Program<'_>, scope: Symbol) -> bool {
    let decl = program.decl(scope);
    match decl.kind {
        DeclKind::Extension => program.facts(scope.source).list(decl.bases).is_empty(),
        DeclKind::Type => program.children_named(scope, constructor_name()).len() > 0,
        _ => false,
    }
}

/// A `macro_rules!` is seen all over its crate, given `#[macro_use]` or `#[macro_export]`.
fn crate_macro(evaluator: &mut Evaluator<'_>, module: ModuleId, name_ref: NameRef) -> Option<Type> {
    let program = evaluator.program;
    let crate_of = |module| crate_root(program.modules, module);
    let namesakes =
        program.declarations_named(program.source(name_ref.source).family, name_ref.name);
    let macros =
        namesakes.chain(program.dependency_declarations_named(name_ref.name)).filter(|&it| {
            let file = it.source.symbol(DeclId::FILE);
            program.decl(it).is(Flags::MACRO)
                && crate_of(program.module_around(file)) == crate_of(module)
        });
    evaluator.meaning(macros.map(Member::from), name_ref)
}
