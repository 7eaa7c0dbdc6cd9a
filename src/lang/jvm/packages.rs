//! The packages of a tree, and the outside classes that its imports tell of.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{DeclId, DeclKind, Expr, FileFacts, Name};
use crate::semantics::{Layout, ModuleId, Modules};

pub struct Packages {
    by_name: FxHashMap<Name, ModuleId>,
    /// The package and name of everything that some file imports by name.
    imported: FxHashSet<(Name, Name)>,
}

impl Packages {
    /// Places each file in the package that it declares, wherever it lies.
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let unnamed = layout.modules.add("");
        let by_name = FxHashMap::from_iter([(Name::EMPTY, unnamed)]);
        let mut packages = Packages { by_name, imported: FxHashSet::default() };
        for (id, source) in layout.sources() {
            let package = packages.add(layout.modules, source.facts.decl(DeclId::FILE).name);
            layout.place(id, package);
            packages.imported.extend(imports(source.facts, DeclKind::Import));
            let inner = source.facts.decls().take_while(|_| source.file.is_none());
            for (decl, opening) in inner.filter(|(_, decl)| decl.kind == DeclKind::Module) {
                let package = packages.add(layout.modules, opening.name);
                layout.modules.open(id.symbol(decl), package);
            }
        }
        packages
    }

    fn add(&mut self, modules: &mut Modules, name: Name) -> ModuleId {
        if let Some(package) = self.get(name) {
            return package;
        }
        let mut package = self.by_name[&Name::EMPTY];
        for part in name.as_str().split('.').take(MAX_PARTS) {
            package = modules.add_child(package, Name::new(part), ".");
            self.by_name.insert(modules.qualified(package), package);
        }
        package
    }

    pub fn get(&self, name: Name) -> Option<ModuleId> {
        self.by_name.get(&name).copied()
    }

    /// The whole name of an outside class that `file` sees through its package or a `*` import,
    /// if another file imports it by name. Both then mean one type.
    pub fn qualify(&self, file: &FileFacts, name: Name) -> Name {
        let globs = imports(file, DeclKind::Glob).map(|(package, _)| package);
        let mut visible = std::iter::once(file.decl(DeclId::FILE).name).chain(globs);
        let package = visible.find(|&package| self.imported.contains(&(package, name)));
        package.map_or(name, |package| Name::new(&format!("{package}.{name}")))
    }
}

/// The parts of a dotted name that are followed. Real ones have about ten at most.
pub const MAX_PARTS: usize = 64;

/// The source and the name of each import of one kind.
fn imports(file: &FileFacts, kind: DeclKind) -> impl Iterator<Item = (Name, Name)> {
    let decls = file.decls().skip(1).map(|(_, decl)| decl);
    let header = decls.take_while(|decl| matches!(decl.kind, DeclKind::Import | DeclKind::Glob));
    header.filter(move |decl| decl.kind == kind).filter_map(|decl| match file.expr(decl.ty) {
        Expr::Import(from) => Some((from, decl.label)),
        _ => None,
    })
}
