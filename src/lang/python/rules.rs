//! How Python looks names up.

use std::collections::BTreeSet;
use std::sync::Arc;

use smallvec::SmallVec;

use super::native;
use super::packages::Packages;
use super::vocabulary::{Note, Operation};
use super::{fixtures, mixins, operations, special, stubs};
use crate::facts::{Code, DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name, Namespace};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::{construction, dynamic, origin, prefixes, structural};
use crate::name;
use crate::semantics::{
    Call, CallSignature, Description, Evaluator, LanguageOptions, Layout, Link, Member, ModuleId,
    NameRef, Platform, Program, Read, Rules, Selection, SourceId, Symbol, Type,
};

pub fn make(layout: &mut Layout<'_, '_>) -> Box<dyn Rules> {
    let asked = layout.sources().flat_map(|(_, source)| source.outline.noted(Note::LookedUp));
    let looked_up: BTreeSet<&str> = asked.map(Name::as_str).collect();
    Box::new(PythonRules {
        packages: Packages::new(layout),
        looked_up_starts: looked_up.iter().filter_map(|it| it.strip_suffix('*')).collect(),
        looked_up,
    })
}

struct PythonRules {
    packages: Packages,
    /// The names that some `getattr` asks for, and how those that it puts together start.
    looked_up: BTreeSet<&'static str>,
    looked_up_starts: Vec<&'static str>,
}

impl Rules for PythonRules {
    fn options(&self) -> &LanguageOptions {
        &LanguageOptions { is_dynamic: true, ..LanguageOptions::PLAIN }
    }

    fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        for name in &self.looked_up {
            out.add(Read::Name(Name::new(name)), "looked up");
        }
        out.add(Read::Project, (&self.looked_up_starts, &self.packages.projects));
        for (&module, &twin) in &self.packages.twins {
            out.add(Read::Module(module), program.modules.identity(twin));
        }
        fixtures::describe(&self.packages, out);
    }

    /// The forms of `typing` are no ordinary classes, so its source would only mislead.
    fn installed_parts(&self, program: &Program<'_>, module: ModuleId) -> SmallVec<[Name; 3]> {
        let name = program.modules.qualified(module);
        Some(name).filter(|it| !matches!(it.as_str(), "" | "typing")).into_iter().collect()
    }

    fn import(&self, evaluator: &mut Evaluator<'_>, source: SourceId, path: Name) -> Type {
        let program = evaluator.program;
        let described = match path.as_str() {
            "typing_extensions" | "collections.abc" => name!("typing"),
            _ => path,
        };
        let in_tree = self.packages.imported(&program.source(source).path, path.as_str());
        let in_library = program.child_module(self.packages.builtins, described);
        // A folder that is no package yields to a module of its name anywhere on the path.
        let is_file = |&module: &_| !program.scopes(module).is_empty();
        // A package's own modules may share their names with the tree's.
        let in_tree = in_tree.filter(|_| program.unit_of(source).is_none());
        let found = in_tree.filter(is_file).or(in_library).or(in_tree);
        match found
            .or_else(|| (path != name!("builtins")).then(|| evaluator.dependency(source, path))?)
        {
            Some(module) => Type::Module(module),
            None if path == name!("builtins") => Type::Module(self.packages.builtins),
            None => Type::external(Name::new(path.as_str().trim_start_matches('.'))).meta(),
        }
    }

    fn builtin(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let found = evaluator.module_member(self.packages.builtins, name_ref);
        let is_exception = || PYTHON.has(Place::Type, Role::Exception, name_ref.name.as_str());
        found.or_else(|| is_exception().then(|| Type::external(name_ref.name).meta()))
    }

    /// A class body sees the names of its class, but its methods do not, except in annotations.
    fn lookup(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        let program = evaluator.program;
        let is_type = name_ref.namespace == Namespace::Type;
        let scopes = program.outwards(name_ref.place()).take(if is_type { 2 } else { 1 });
        let classes = scopes.filter(|&scope| program.decl(scope).kind == DeclKind::Type);
        let members = classes.flat_map(|class| program.children_named(class, name_ref.name));
        let members = members.filter(|&it| !is_type || program.decl(it).kind == DeclKind::Type);
        let in_class = evaluator
            .meaning(members.map(Member::from), name_ref)
            .filter(|it| it.clone().into_value().is_known());
        in_class
            .or_else(|| evaluator.in_scope(name_ref))
            .or_else(|| self.builtin(evaluator, name_ref))
            .or_else(|| {
                native::through_glob(evaluator, program.module_around(name_ref.place()), name_ref)
            })
    }

    fn member(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Type> {
        let receiver = &operations::as_instance(evaluator, name_ref.source, receiver);
        let declared = match receiver {
            Type::Module(module) => self.module_member(evaluator, *module, name_ref),
            Type::Meta(_) => attribute(evaluator, receiver, name_ref),
            _ => attribute(evaluator, receiver, name_ref)
                .map(|found| operations::through_descriptor(evaluator, name_ref.source, found)),
        };
        declared.or_else(|| dynamic::undeclared_member(evaluator, receiver, name_ref)).or_else(
            || {
                // A folder with no `__init__.py` may only share its name with an installed package.
                let (Type::Module(module), modules) = (receiver, &evaluator.program.modules) else {
                    return None;
                };
                let name = modules.qualified(*module).last_part();

                if !evaluator.program.scopes(*module).is_empty() {
                    return native::member(evaluator, *module, name_ref);
                }
                let installed = evaluator.dependency(name_ref.source, Name::new(name));
                let installed =
                    installed.map_or(Type::external(Name::new(name)).meta(), Type::Module);
                evaluator.member(&installed, name_ref)
            },
        )
    }

    fn accepts(&self, program: &Program<'_>, name_ref: NameRef, symbol: Symbol) -> bool {
        match program.decl(symbol).kind {
            DeclKind::Function => name_ref.namespace != Namespace::Type,
            DeclKind::Glob => !name_ref.name.as_str().starts_with('_'),
            _ => true,
        }
    }

    /// A written type outranks what assignments imply.
    fn narrow(&self, evaluator: &mut Evaluator<'_>, _: SourceId, found: &mut Vec<Member>) {
        found.sort_by_key(|member| evaluator.program.decl(member.symbol).is(Flags::ASSIGNED));
    }

    fn guess(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        structural::guess(evaluator, name_ref)
    }

    fn operation(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        code: Code,
        operands: &[ExprId],
    ) -> Type {
        match (code.decode(), code.decode()) {
            (Some(Operation::Fixture), _) => {
                fixtures::requested(evaluator, &self.packages, source, operands[0])
                    .unwrap_or_default()
            }
            (Some(Operation::Returned), _) => {
                stubs::described_result(evaluator, &self.packages, source, operands[1])
                    .unwrap_or_else(|| evaluator.value(source, operands[0]))
            }
            (Some(own), _) => operations::evaluate(evaluator, source, own, operands),
            (_, Some(shared)) => dynamic::evaluate(evaluator, source, shared, operands),
            _ => Type::Unknown,
        }
    }

    fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        base: Type,
        arguments: &[ExprId],
    ) -> Type {
        operations::subscript(evaluator, source, base, arguments)
    }

    fn carried<'o>(&self, code: Code, operands: &'o [ExprId]) -> &'o [ExprId] {
        match code.decode() {
            Some(Operation::Meet | Operation::Or | Operation::Add) => operands,
            _ => &operands[..operands.len().min(1)],
        }
    }

    fn concatenates(&self, code: Code) -> bool {
        code.is(Operation::Add)
    }

    fn is_slot(&self, evaluator: &mut Evaluator<'_>, variable: Symbol, ty: &Type) -> bool {
        matches!(ty, Type::Function(_)) && evaluator.has_written_type(variable)
    }

    fn seen_as(&self, evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
        let ty = operations::as_instance(evaluator, ancestor.source, ty);
        evaluator.as_ancestor(&ty, ancestor)
    }

    fn callable(&self, evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
        if let Type::External(class, _) = callee
            && is_result(evaluator.program.facts(call.source), evaluator.call_parts(call).0)
        {
            return Some(Type::external(Name::new(&format!("{class}.__call__"))));
        }
        let Type::Meta(class) = callee else {
            return dynamic::method(evaluator, call.source, callee, name!("__call__"));
        };
        let program = evaluator.program;
        match &**class {
            Type::External(..) => Some((**class).clone()),
            // A package's class is better known by its own name than by that of a built-in base.
            _ => dynamic::method(evaluator, call.source, class, name!("__init__"))
                .filter(|found| {
                    let is_built_in =
                        matches!(found, Type::Functions(it) if program.is_library(it[0].symbol));
                    !is_built_in || !program.is_of_dependency(class)
                })
                .or_else(|| {
                    let built_in = class.symbol().filter(|&it| program.is_external(it))?;
                    Some(Type::external(Name::new(&program.qualified(built_in))))
                }),
        }
    }

    fn call_signature(
        &self,
        evaluator: &mut Evaluator<'_>,
        ty: &Type,
    ) -> Option<Arc<CallSignature>> {
        let method = dynamic::method(evaluator, ty.symbol()?.source, ty, name!("__call__"))?;
        evaluator.call_signature(&method)
    }

    fn select(&self, evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
        dynamic::select_signature(evaluator, call, found)
    }

    /// By custom, only a class has a capital.
    fn external_result(&self, _: &mut Evaluator<'_>, name: Name, _: Call) -> Type {
        let is_class = name.last_part().starts_with(char::is_uppercase);
        if is_class { Type::external(name) } else { Type::Unknown }
    }

    fn definitions(&self, evaluator: &mut Evaluator<'_>, stub: Symbol, _: SourceId) -> Vec<Symbol> {
        let program = evaluator.program;
        if !stubs::is_stub_file(&program.source(stub.source).path) {
            return dynamic::implementation_after(evaluator, stub);
        }
        let mut found = stubs::counterparts(program, &self.packages, stub);
        found.retain(|&it| !program.decl(it).is(Flags::FORWARD | Flags::UNWRITTEN));
        found
    }

    fn overrides(&self, evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
        structural::are_same_half(evaluator.program, method, base.symbol)
    }

    fn linked_flags(
        &self,
        evaluator: &mut Evaluator<'_>,
        function: Symbol,
        mut flags: Flags,
    ) -> Flags {
        let (program, scripts) = (evaluator.program, &self.packages.projects.scripts);
        program.depend_on(Read::Name(program.decl(function).name));
        let name = program.decl(function).name.as_str();
        if self.looked_up.contains(name) && name != "__init__"
            || self.looked_up_starts.iter().any(|start| name.starts_with(start))
        {
            flags |= Flags::HOOK;
        }
        if program.decl(function).parent == DeclId::FILE
            && !scripts.is_empty()
            && scripts.contains(&program.qualified(function))
        {
            flags |= Flags::ENTRY;
        }
        if flags.contains(Flags::ENTRY) {
            flags.remove(Flags::HOOK);
        }
        if flags.contains(Flags::TEST) {
            flags.remove(Flags::EXPORTED);
        }
        flags
    }

    fn more_links(&self, evaluator: &mut Evaluator<'_>, source: SourceId, links: &mut Vec<Link>) {
        let is_container = |module: &str| PYTHON.has(Place::Import, Role::Container, module);
        origin::correct_guesses(evaluator, source, is_container, links);
        structural::link(evaluator, source, name!("__init__"), links);
        construction::link(
            evaluator,
            source,
            name!("__init__"),
            Some(name!("__post_init__")),
            links,
        );
        mixins::link(evaluator, source, links);
        special::link_fallbacks(evaluator, source, links);
        prefixes::link(evaluator, source, links);
    }

    fn holds(&self, atom: &str, platform: Platform<'_>) -> Option<bool> {
        if let Some(comparison) = atom.strip_prefix("sys.version_info") {
            return holds_in_supported_versions(comparison.trim_start_matches("[:2]"));
        }
        let &[subject, operator @ ("==" | "!="), value] = &atom.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let actual = match (subject, platform.os) {
            ("sys.platform", "windows") => "win32",
            ("sys.platform", os) => os,
            ("os.name", "windows") => "nt",
            ("os.name", _) => "posix",
            _ => return None,
        };
        Some((value.trim_matches(['"', '\'']) == actual) == (operator == "=="))
    }

    fn presumes(&self, atom: &str) -> bool {
        atom.rsplit('.').next() == Some("TYPE_CHECKING") || atom.starts_with("sys.version_info >")
    }
}

impl PythonRules {
    /// What a module declares, or else its stub, or another portion of a namespace package.
    fn module_member(
        &self,
        evaluator: &mut Evaluator<'_>,
        module: ModuleId,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let own = evaluator.module_member(module, name_ref);
        own.or_else(|| {
            evaluator.module_member(stubs::twin(program, &self.packages, module)?, name_ref)
        })
        .or_else(|| {
            program.depend_on(Read::Name(name_ref.name));
            self.packages.in_other_portion(module, name_ref.name).map(Type::Module)
        })
        .or_else(|| {
            let package = program.modules.qualified(module);
            (program.is_external_module(module) && !package.is_empty()).then_some(())?;
            let inner = Name::new(&format!("{package}.{}", name_ref.name));
            evaluator.dependency(name_ref.source, inner).map(Type::Module)
        })
    }
}

/// An attribute of a class or an instance. What an ancestor declares outranks a mere assignment.
fn attribute(evaluator: &mut Evaluator<'_>, receiver: &Type, name_ref: NameRef) -> Option<Type> {
    let declared =
        dynamic::nearest_member(evaluator, receiver, name_ref, |decl| !decl.is(Flags::ASSIGNED));
    let assigned = |evaluator: &mut Evaluator<'_>| {
        dynamic::nearest_member(evaluator, receiver, name_ref, |_| true)
    };
    let is_method = |found: &Type| matches!(found.clone().into_value(), Type::Functions(_));
    match (declared, receiver) {
        // `visit_call = visit_name` in a subclass overrides a method.
        (Some(method), _) if is_method(&method) => {
            assigned(evaluator).filter(is_method).or(Some(method))
        }
        (Some(declared), _) => Some(declared),
        (None, Type::Meta(class)) if is_enumeration(evaluator, class) => {
            assigned(evaluator).map(|it| (**class).clone().found_in(it.variable()))
        }
        (None, _) => assigned(evaluator),
    }
}

/// Whether `value` is what a call returned. An outside type is then an instance's, and no function.
fn is_result(facts: &FileFacts, mut value: ExprId) -> bool {
    while let Expr::Local { value: held, .. } = facts.expr(value) {
        value = held;
    }
    matches!(facts.expr(value), Expr::Call { .. })
}

fn is_enumeration(evaluator: &mut Evaluator<'_>, class: &Type) -> bool {
    let program = evaluator.program;
    let is_enum =
        |it: &Type| program.dependency_name(it).is_some_and(|it| it.as_str().starts_with("enum."));
    evaluator.ancestors(class).iter().any(is_enum)
}

/// Decides a comparison such as ` < (3, 8)` if it comes out the same in every maintained Python.
fn holds_in_supported_versions(comparison: &str) -> Option<bool> {
    const OLDEST_SUPPORTED: [u32; 2] = [3, 10];
    let (operator, version) = comparison.split_once('(')?;
    let numbers = version.strip_suffix(')')?.split(',').filter(|it| !it.is_empty());
    let version: Vec<u32> = numbers.map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
    match operator.trim() {
        ">=" | "<" if version[..] <= OLDEST_SUPPORTED[..] => Some(operator.contains('>')),
        operator if version[..] < OLDEST_SUPPORTED[..] => Some(matches!(operator, ">" | "!=")),
        _ => None,
    }
}
