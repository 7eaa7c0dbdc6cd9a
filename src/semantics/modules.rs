//! The packages, modules and namespaces of every language, as one forest.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Symbol;
use crate::facts::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(u32);

#[derive(Clone, Default)]
pub struct Modules {
    modules: Vec<Module>,
    roots: FxHashMap<Name, ModuleId>,
    children: FxHashMap<(ModuleId, Name), ModuleId>,
    /// The modules that have a child of each name.
    parents: FxHashMap<Name, Vec<ModuleId>>,
    /// The module that each file and module declaration opens.
    opened: FxHashMap<Symbol, ModuleId>,
    /// How many modules without a parent bear each qualified name.
    namesakes: FxHashMap<Name, u64>,
}

#[derive(Clone, Default)]
struct Module {
    name: Name,
    qualified: Name,
    identity: u64,
    parent: Option<ModuleId>,
    children: Vec<(Name, ModuleId)>,
    scopes: Vec<Symbol>,
}

impl Modules {
    /// Adds a module that no name leads to.
    pub fn add(&mut self, qualified: &str) -> ModuleId {
        let qualified = Name::new(qualified);
        let ordinal = *self.namesakes.entry(qualified).and_modify(|it| *it += 1).or_default();
        self.push(qualified, qualified.stable_hash(ordinal))
    }

    /// The nameless module filed under `key`, made on first use.
    pub fn add_root(&mut self, key: &str) -> ModuleId {
        self.add_named_root(key, "")
    }

    pub fn add_named_root(&mut self, key: &str, qualified: &str) -> ModuleId {
        self.root(key).unwrap_or_else(|| {
            let root = self.push(Name::new(qualified), xxh3_64_with_seed(key.as_bytes(), u64::MAX));
            self.roots.insert(Name::new(key), root);
            root
        })
    }

    /// The child `name` of `parent`, made on first use.
    pub fn add_child(&mut self, parent: ModuleId, name: Name, separator: &str) -> ModuleId {
        self.child(parent, name).unwrap_or_else(|| {
            let qualified = match self.qualified(parent).as_str() {
                "" => name,
                outer => Name::new(&format!("{outer}{separator}{name}")),
            };
            let child = self.push(qualified, name.stable_hash(self.identity(parent)));
            let module = &mut self.modules[child.0 as usize];
            (module.name, module.parent) = (name, Some(parent));
            self.link(parent, name, child);
            child
        })
    }

    fn push(&mut self, qualified: Name, identity: u64) -> ModuleId {
        self.modules.push(Module { qualified, identity, ..Module::default() });
        ModuleId(self.modules.len() as u32 - 1)
    }

    /// Makes `name` in `parent` lead to a module that exists already.
    pub fn link(&mut self, parent: ModuleId, name: Name, child: ModuleId) {
        self.children.entry((parent, name)).or_insert_with(|| {
            self.modules[parent.0 as usize].children.push((name, child));
            self.parents.entry(name).or_default().push(parent);
            child
        });
    }

    /// Makes the children of a file or module declaration members of `module`.
    pub fn open(&mut self, scope: Symbol, module: ModuleId) {
        self.opened.insert(scope, module);
        self.modules[module.0 as usize].scopes.push(scope);
    }

    pub fn root(&self, key: &str) -> Option<ModuleId> {
        self.roots.get(&Name::new(key)).copied()
    }

    pub fn parent(&self, module: ModuleId) -> Option<ModuleId> {
        self.modules[module.0 as usize].parent
    }

    /// `module`, then each module around it.
    pub fn outwards(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| self.parent(inner))
    }

    /// What its parent calls it. Empty if it has none.
    pub fn name(&self, module: ModuleId) -> Name {
        self.modules[module.0 as usize].name
    }

    pub fn qualified(&self, module: ModuleId) -> Name {
        self.modules[module.0 as usize].qualified
    }

    /// Tells it from every other module, and unlike its id, outlasts changes to the others.
    pub fn identity(&self, module: ModuleId) -> u64 {
        self.modules[module.0 as usize].identity
    }

    pub fn opened_by(&self, scope: Symbol) -> Option<ModuleId> {
        self.opened.get(&scope).copied()
    }

    pub(super) fn has(&self, module: ModuleId) -> bool {
        (module.0 as usize) < self.modules.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }

    pub(super) fn child(&self, parent: ModuleId, name: Name) -> Option<ModuleId> {
        self.children.get(&(parent, name)).copied()
    }

    pub(super) fn parents_of(&self, name: Name) -> &[ModuleId] {
        self.parents.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn all_children(&self) -> impl Iterator<Item = (ModuleId, Name, ModuleId)> {
        let modules = self.ids().zip(&self.modules);
        modules.flat_map(|(id, it)| it.children.iter().map(move |&(name, child)| (id, name, child)))
    }

    pub(super) fn scopes(&self, module: ModuleId) -> &[Symbol] {
        &self.modules[module.0 as usize].scopes
    }
}
