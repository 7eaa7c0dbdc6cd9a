//! The packages of a tree, and the outside classes that its imports tell of.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::groovy::rules::DEFAULT_PACKAGES;
use super::is_groovy;
use super::vocabulary::Note;
use crate::facts::{DeclId, DeclKind, Expr, Name, Namespace};
use crate::semantics::{
    CycleRank, Description, Evaluator, Layout, Memo, ModuleId, Modules, NameRef, Program, Read,
    Subject, Symbol, Type,
};

pub struct Packages {
    by_name: FxHashMap<Name, ModuleId>,
    /// The packages that each Java module exports.
    exports: BTreeMap<&'static str, Vec<Name>>,
}

/// It holds all of the JDK that the library describes.
pub const BASE_MODULE: &str = "java.base";

impl Packages {
    /// Places each file in the package that it declares, wherever it lies.
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let unnamed = layout.modules.add("");
        let by_name = FxHashMap::from_iter([(Name::EMPTY, unnamed)]);
        let mut packages = Packages { by_name, exports: BTreeMap::new() };
        for (id, source) in layout.sources() {
            let package = packages.add(layout.modules, source.outline.file.name);
            layout.place(id, package);
            for &(decl, opening) in source.outline.modules.iter().filter(|_| source.is_library) {
                let package = packages.add(layout.modules, opening.name);
                layout.modules.open(id.symbol(decl), package);
                if opening.name.as_str().starts_with("java.") {
                    packages.exports.entry(BASE_MODULE).or_default().push(opening.name);
                }
            }
            for (module, package) in
                source.outline.noted(Note::Export).filter_map(|it| it.as_str().split_once(' '))
            {
                packages.exports.entry(module).or_default().push(Name::new(package));
            }
        }
        packages
    }

    fn add(&mut self, modules: &mut Modules, name: Name) -> ModuleId {
        if let Some(&package) = self.by_name.get(&name) {
            return package;
        }
        let mut package = self.by_name[&Name::EMPTY];
        for part in name.as_str().split('.').take(MAX_PARTS) {
            package = modules.add_child(package, Name::new(part), ".");
            self.by_name.insert(modules.qualified(package), package);
        }
        package
    }

    pub fn get(&self, program: &Program<'_>, name: Name) -> Option<ModuleId> {
        program.depend_on(Read::Name(name));
        self.by_name.get(&name).copied()
    }

    /// The class that an `import module` brings in.
    pub fn in_imported_modules(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = evaluator.program;
        let modules = program.source(name_ref.source).outline().noted(Note::ImportedModule);
        let exported = modules.filter_map(|module| self.exports.get(module.as_str())).flatten();
        let mut packages = exported
            .filter(|_| name_ref.namespace != Namespace::Callable)
            .filter_map(|&it| self.get(program, it));
        packages.find_map(|package| evaluator.module_member(package, name_ref))
    }

    pub fn describe(&self, out: &mut Description<'_>) {
        out.add(Read::Project, &self.exports);
        self.by_name.keys().for_each(|&name| out.add(Read::Name(name), "a package"));
    }
}

/// The whole name of an outside class that a file sees through its package or a `*` import, if
/// another file imports it by name. Both then mean one type.
pub fn qualify(evaluator: &mut Evaluator<'_>, NameRef { source, name, .. }: NameRef) -> Name {
    static IMPORTED_FROM: Memo<Arc<FxHashSet<Name>>> = Memo::new(CycleRank::Aggregate);
    let (program, family) = (evaluator.program, evaluator.program.source(source).family);
    let packages = evaluator.memoized(&IMPORTED_FROM, Subject::Name { family, name }, |_| {
        let is_import = |&it: &Symbol| {
            let decl = program.decl(it);
            decl.kind == DeclKind::Import && decl.label == name
        };
        let imports = program.declarations_named(family, name).filter(is_import);
        Arc::new(imports.filter_map(|it| imported_path(program, it)).collect())
    });
    let packages = packages.unwrap_or_default();
    let file = source.symbol(DeclId::FILE);
    let globs =
        program.children_named(file, Name::EMPTY).filter_map(|it| imported_path(program, it));
    let defaults = DEFAULT_PACKAGES.iter().filter(|_| is_groovy(program.facts(source)));
    let mut visible = std::iter::once(program.decl(file).name)
        .chain(globs)
        .chain(defaults.map(|it| Name::new(it)));
    let package = visible.find(|package| packages.contains(package));
    package.map_or(name, |package| Name::new(&format!("{package}.{name}")))
}

/// The parts of a dotted name that are followed. Real ones have about ten at most.
pub const MAX_PARTS: usize = 64;

fn imported_path(program: &Program<'_>, import: Symbol) -> Option<Name> {
    match program.facts(import.source).expr(program.decl(import).ty) {
        Expr::Import(path) => Some(path),
        _ => None,
    }
}
