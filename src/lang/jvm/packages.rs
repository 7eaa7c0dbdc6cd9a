//! The packages of a tree, and the outside classes that its imports tell of.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{DeclId, DeclKind, Expr, Name};
use crate::semantics::{
    CycleRank, Dependency, Description, Evaluator, Layout, Memo, ModuleId, Modules, NameRef,
    Program, Subject, Symbol,
};

pub struct Packages {
    by_name: FxHashMap<Name, ModuleId>,
}

impl Packages {
    /// Places each file in the package that it declares, wherever it lies.
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let unnamed = layout.modules.add("");
        let by_name = FxHashMap::from_iter([(Name::EMPTY, unnamed)]);
        let mut packages = Packages { by_name };
        for (id, source) in layout.sources() {
            let package = packages.add(layout.modules, source.outline.file.name);
            layout.place(id, package);
            for &(decl, opening) in source.outline.modules.iter().filter(|_| source.is_library) {
                let package = packages.add(layout.modules, opening.name);
                layout.modules.open(id.symbol(decl), package);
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
        program.depend_on(Dependency::Name(name));
        self.by_name.get(&name).copied()
    }

    pub fn describe(&self, out: &mut Description<'_>) {
        self.by_name.keys().for_each(|&name| out.add(Dependency::Name(name), "a package"));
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
    let mut visible = std::iter::once(program.decl(file).name).chain(globs);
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
