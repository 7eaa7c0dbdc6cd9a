//! How Go looks names up.

use super::linkage::Linknames;
use super::packages::Packages;
use super::vocabulary::{Attribute, Operation};
use super::{cgo, constraints, interfaces, reach};
use crate::facts::{Code, Decl, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::lang::shared::origin;
use crate::name;
use crate::semantics::{
    Description, Evaluator, LanguageOptions, Layout, Link, Member, ModuleId, NameRef, Order,
    Platform, Program, Read, Rules, SourceId, Symbol, Type, Unit,
};
use crate::text::path::folder_of;

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    let packages = Packages::new(layout);
    let linknames = Linknames::new(layout, &packages);
    Box::new(GoRules { packages, linknames })
}

struct GoRules {
    packages: Packages,
    linknames: Linknames,
}

impl Rules for GoRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions {
            overrides_by_name: false,
            any_type: "any",
            ancestor_order: Order::BreadthFirst,
            ..LanguageOptions::PLAIN
        }
    }

    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        for (module, name) in self.packages.all() {
            out.add(Read::Name(name), program.modules.identity(module));
        }
        self.linknames.describe(program, out);
    }

    /// A program that lies beside a library is no part of it.
    fn place_unit(&self, layout: &mut Layout<'_, '_>, _: &Unit, module: ModuleId) {
        let is_part = |file: &Decl| file.name != name!("main") && file.condition != name!("ignore");
        for (source, _) in layout.sources().filter(|(_, it)| is_part(&it.outline.file)) {
            layout.place(source, module);
        }
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        if path.is_empty() {
            return Type::Module(self.packages.global);
        }
        let package = self.imported(evaluator, source, path);
        package.map_or(Type::external(path), |(module, _)| Type::Module(module))
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let basic = match name_ref.name.as_str() {
            "byte" => name!("uint8"),
            "rune" => name!("int32"),
            "any" | "bool" | "chan" | "comparable" | "complex64" | "complex128" | "float32"
            | "float64" | "int" | "int8" | "int16" | "int32" | "int64" | "map" | "string"
            | "uint" | "uint8" | "uint16" | "uint32" | "uint64" | "uintptr" => name_ref.name,
            _ => {
                let predeclared = evaluator.module_member(self.packages.builtin, name_ref);
                return predeclared.or_else(|| self.oddly_named_import(evaluator, name_ref));
            }
        };
        Some(Type::external(basic).meta())
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        match receiver {
            Type::Module(package) if name_ref.namespace == Namespace::Callable => {
                // Only assembly asks so. It may call what Go does not declare.
                evaluator.module_member(*package, name_ref).or_else(|| {
                    let bodies =
                        self.linknames.hidden_bodies(evaluator.program, *package, name_ref.name);
                    evaluator.meaning(bodies.into_iter().map(Member::from), name_ref)
                })
            }
            Type::External(package, _) if *package == name!("C") => {
                Some(cgo::member(evaluator, name_ref))
            }
            Type::Pointer(pointee) => evaluator.member(pointee, name_ref),
            Type::Meta(ty) if matches!(**ty, Type::Pointer(_)) => {
                let pointee = evaluator.element(ty).meta();
                evaluator.member(&pointee, name_ref)
            }
            Type::Parameter(generic) => {
                let bound = bound_of(evaluator, *generic);
                evaluator.member(&bound, name_ref)
            }
            _ => evaluator.plain_member(receiver, name_ref).or_else(|| {
                // `type A B` has the fields of B and what they promote, but not its methods.
                let ancestors = evaluator.ancestors(receiver);
                ancestors.iter().find_map(|ancestor| {
                    let underlying = evaluator.underlying(ancestor)?;
                    evaluator.member(&underlying, name_ref)
                })
            }),
        }
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        let decl = program.decl(symbol);
        let package = |source: SourceId| program.module_around(source.symbol(DeclId::FILE));
        let is_visible = || {
            !decl.is(Flags::PRIVATE)
                || symbol.source == name_ref.source
                || name_ref.namespace == Namespace::Callable
                || program.is_library(symbol)
                || package(symbol.source) == package(name_ref.source)
        };
        let is_value = matches!(decl.kind, DeclKind::Function | DeclKind::Variable);
        !(is_value && name_ref.namespace == Namespace::Type) && is_visible()
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        let Some(operation) = code.decode() else { return Type::Unknown };
        let operand = evaluator.value_or_slot(source, operands[0]);
        match (operation, core_type(evaluator, &operand)) {
            (Operation::StaticImport, _) => {
                let program = evaluator.program;
                cgo::linked(program, program.facts(source).last_name(operands[0]))
            }
            (Operation::Keyed, core) if is_map(&core) || matches!(core, Type::Array(_)) => {
                self.element(evaluator, &operand).unwrap_or_default()
            }
            (Operation::Keyed, _) => evaluator.value_or_slot(source, operands[1]),
            (Operation::Key, core) if is_map(&core) || matches!(core, Type::Array(_)) => {
                evaluator.looked_up(source, operands[1])
            }
            (Operation::Key, _) => Type::Unknown,
            (Operation::New, _) => Type::Pointer(match operand {
                Type::Meta(_) => evaluator.written_type(source, operands[0]).into(),
                value => value.into(),
            }),
            (Operation::Receive, channel) => channel.argument(0),
            (Operation::Range, core @ (Type::Array(_) | Type::External(..))) => {
                let element = self.element(evaluator, &operand).unwrap_or_default();
                Type::Tuple([core.argument(0), element].into_iter().collect())
            }
            (Operation::Range, Type::Function(_) | Type::Functions(_) | Type::Closure(..)) => {
                let iterator = evaluator.call_signature(&operand);
                let yielded =
                    iterator.and_then(|it| evaluator.call_signature(it.parameters.first()?));
                yielded.map_or(Type::Unknown, |it| Type::Tuple(it.parameters.clone()))
            }
            // A range over a number.
            (Operation::Range, _) => Type::Tuple([operand].into_iter().collect()),
        }
    }

    fn element(&self, evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
        match ty {
            Type::Slot(slot, held) => {
                Some(Type::Slot(*slot, self.element(evaluator, held)?.into()))
            }
            Type::Pointer(_) | Type::Meta(_) => None,
            _ => match core_type(evaluator, ty) {
                Type::Array(element) => Some((*element).clone()),
                core @ Type::External(..) => Some(core.argument(1)),
                _ => None,
            },
        }
    }

    fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        match &base {
            Type::External(..) if is_map(&base) => base.argument(1),
            Type::Meta(_) | Type::Functions(_) | Type::External(..) => {
                evaluator.apply_type_arguments(source, base, arguments)
            }
            Type::Pointer(array) => self.element(evaluator, array).unwrap_or_default(),
            _ => self.element(evaluator, &base).unwrap_or_default(),
        }
    }

    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        match code.decode() {
            Some(Operation::Keyed) => &operands[1..],
            _ => operands,
        }
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, _: Symbol, ty: &Type) -> bool {
        match ty {
            Type::Functions(_) | Type::Closure(..) => true,
            _ if is_map(ty) => evaluator.holds_functions(&ty.argument(1)),
            _ => evaluator.holds_functions(ty),
        }
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        flags.set(Flags::HOOK, flags.contains(Flags::HOOK) || reach::is_hook(evaluator, function));
        if flags.contains(Flags::TEST) || !reach::is_importable(evaluator.program, function) {
            flags.remove(Flags::EXPORTED);
        }
        flags
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        origin::correct_guesses(evaluator, source, |_| false, links);
        cgo::link_exports(evaluator, source, links);
        self.linknames.link_bodies(evaluator, source, links);
        interfaces::link(evaluator, source, links);
    }

    fn holds(&self, atom: &str, platform: Platform<'_>) -> Option<bool> {
        constraints::holds(atom, platform)
    }

    fn presumes(&self, atom: &str) -> bool {
        atom == "cgo"
    }
}

impl GoRules {
    fn imported(
        &self,
        evaluator: &Evaluator<'_>,
        source: SourceId,
        path: Name,
    ) -> Option<(ModuleId, Name)> {
        let program = evaluator.program;
        let installed = || {
            let package = evaluator.dependency(source, path)?;
            let file = program.sources_of_unit(package).next()?;
            Some((package, program.source(file).outline().file.name))
        };
        let in_tree =
            self.packages.imported(folder_of(&program.source(source).path), path.as_str());
        in_tree.or_else(installed).or_else(|| self.packages.described(path.as_str()))
    }

    /// An imported package whose name is not the end of its path.
    fn oddly_named_import(&self, evaluator: &Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let program = evaluator.program;
        program.depend_on(Read::Name(name_ref.name));
        let facts = program.facts(name_ref.source);
        let decls = facts.decls().skip(1).map(|(_, decl)| decl);
        let imports =
            decls.take_while(|decl| matches!(decl.kind, DeclKind::Import | DeclKind::Glob));
        imports.filter(|import| import.has(Attribute::UnnamedImport)).find_map(|import| {
            let Expr::Import(path) = facts.expr(import.ty) else { return None };
            let (module, name) = self.imported(evaluator, name_ref.source, path)?;
            (name == name_ref.name).then_some(Type::Module(module))
        })
    }
}

fn is_map(ty: &Type) -> bool {
    matches!(ty, Type::External(name, _) if *name == name!("map"))
}

/// The constraint of a type parameter. A method's receiver repeats its type's parameters without.
fn bound_of(evaluator: &mut Evaluator<'_>, generic: Symbol) -> Type {
    let program = evaluator.program;
    let owner = program.parent(generic);
    let declared = match program.extended(owner) {
        Some(crate::semantics::Head::Declared(ty)) => {
            let position = program.generics(owner).position(|it| it == generic);
            position.and_then(|position| program.generics(ty).nth(position))
        }
        _ => None,
    };
    evaluator.bases(declared.unwrap_or(generic)).first().cloned().unwrap_or_default()
}

/// The slice, map, channel or function type that `ty` comes down to.
fn core_type(evaluator: &mut Evaluator<'_>, ty: &Type) -> Type {
    let inner = match ty.bare() {
        Type::Pointer(array) => Some((**array).clone()),
        Type::Parameter(generic) => bound_of(evaluator, *generic).known(),
        _ => evaluator.underlying(ty),
    };
    inner.map_or_else(|| ty.bare().clone(), |inner| evaluator.deeper(|it| core_type(it, &inner)))
}
