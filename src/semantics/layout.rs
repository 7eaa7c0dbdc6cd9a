//! How files form modules. Each language says so through a [`Layout`] before anything is looked up.

use rustc_hash::FxHashMap;

use super::{Settings, Source, SourceId, Symbol};
use crate::facts::{DeclId, Name};

/// A project file that bears on names, such as a package's description.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Manifest {
    /// Absolute, with `/`. It may lie above the root.
    pub path: String,
    pub text: String,
}

pub struct Layout<'l, 'p> {
    /// Absolute, with `/`.
    pub root: &'p str,
    pub settings: &'p Settings,
    pub modules: &'l mut Modules,
    pub(super) manifests: &'p [Manifest],
    pub(super) sources: &'l [Source<'p>],
    pub(super) family: usize,
    pub(super) conditions: &'l mut [Name],
    pub(super) problems: &'l mut Vec<(String, String)>,
}

impl<'l, 'p> Layout<'l, 'p> {
    /// The sources that these rules are for, the library's included.
    pub fn sources(&self) -> impl Iterator<Item = (SourceId, Source<'p>)> + use<'l, 'p> {
        let family = self.family;
        let numbered = self.sources.iter().enumerate();
        numbered
            .filter(move |(_, source)| source.family == family)
            .map(|(index, source)| (SourceId(index as u32), *source))
    }

    pub fn source(&self, id: SourceId) -> Source<'p> {
        self.sources[id.index()]
    }

    /// The manifests whose file is called `file_name`, in order of path.
    pub fn manifests(&self, file_name: &'p str) -> impl Iterator<Item = &'p Manifest> + use<'p> {
        self.all_manifests().iter().filter(move |it| it.path.rsplit('/').next() == Some(file_name))
    }

    pub fn all_manifests(&self) -> &'p [Manifest] {
        self.manifests
    }

    /// Tells the user that a manifest could not be used.
    pub fn reject(&mut self, manifest: &Manifest, cause: impl std::fmt::Display) {
        self.problems.push((manifest.path.clone(), cause.to_string()));
    }

    /// Makes what `source` declares members of `module`.
    pub fn place(&mut self, source: SourceId, module: ModuleId) {
        self.modules.open(Symbol { source, decl: DeclId::FILE }, module);
    }

    /// Says that `source` is compiled only if `condition` holds too.
    pub fn require(&mut self, source: SourceId, condition: Name) {
        let own = &mut self.conditions[source.index()];
        *own = condition.and(own.as_str());
    }

    pub fn condition(&self, source: SourceId) -> Name {
        self.conditions[source.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(u32);

/// The packages, modules and namespaces of every language.
#[derive(Default)]
pub struct Modules {
    modules: Vec<Module>,
    roots: FxHashMap<Name, ModuleId>,
    children: FxHashMap<(ModuleId, Name), ModuleId>,
    /// The module that each file and module declaration opens.
    opened: FxHashMap<Symbol, ModuleId>,
}

struct Module {
    qualified: Name,
    parent: Option<ModuleId>,
    scopes: Vec<Symbol>,
}

impl Modules {
    /// Adds a module that no name leads to.
    pub fn add(&mut self, qualified: &str) -> ModuleId {
        self.modules.push(Module { qualified: Name::new(qualified), parent: None, scopes: vec![] });
        ModuleId(self.modules.len() as u32 - 1)
    }

    /// The nameless module filed under `key`, made on first use.
    pub fn add_root(&mut self, key: &str) -> ModuleId {
        self.root(key).unwrap_or_else(|| {
            let root = self.add("");
            self.roots.insert(Name::new(key), root);
            root
        })
    }

    /// The child `name` of `parent`, made on first use.
    pub fn add_child(&mut self, parent: ModuleId, name: Name, separator: &str) -> ModuleId {
        self.child(parent, name).unwrap_or_else(|| {
            let child = match self.qualified(parent).as_str() {
                "" => self.add(name.as_str()),
                outer => self.add(&format!("{outer}{separator}{name}")),
            };
            self.modules[child.0 as usize].parent = Some(parent);
            self.link(parent, name, child);
            child
        })
    }

    /// Makes `name` in `parent` lead to a module that exists already.
    pub fn link(&mut self, parent: ModuleId, name: Name, child: ModuleId) {
        self.children.entry((parent, name)).or_insert(child);
    }

    /// Makes the children of a file or module declaration members of `module`.
    pub fn open(&mut self, scope: Symbol, module: ModuleId) {
        self.opened.insert(scope, module);
        self.modules[module.0 as usize].scopes.push(scope);
    }

    pub fn root(&self, key: &str) -> Option<ModuleId> {
        self.roots.get(&Name::new(key)).copied()
    }

    pub fn child(&self, parent: ModuleId, name: Name) -> Option<ModuleId> {
        self.children.get(&(parent, name)).copied()
    }

    pub fn parent(&self, module: ModuleId) -> Option<ModuleId> {
        self.modules[module.0 as usize].parent
    }

    /// `module`, then each module around it.
    pub fn outwards(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| self.parent(inner))
    }

    pub fn qualified(&self, module: ModuleId) -> Name {
        self.modules[module.0 as usize].qualified
    }

    pub fn opened_by(&self, scope: Symbol) -> Option<ModuleId> {
        self.opened.get(&scope).copied()
    }

    pub(super) fn all_opened(&self) -> impl Iterator<Item = (Symbol, ModuleId)> {
        self.opened.iter().map(|(&scope, &module)| (scope, module))
    }

    /// The files and module declarations that open `module`.
    pub fn scopes(&self, module: ModuleId) -> &[Symbol] {
        &self.modules[module.0 as usize].scopes
    }
}

/// `path` without its last part.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` taken from `folder`, with `.` and `..` worked out.
pub fn join_path(folder: &str, relative: &str) -> String {
    let mut path = if relative.starts_with('/') { String::new() } else { folder.to_owned() };
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => path.truncate(folder_of(&path).len()),
            _ => path.extend(["/", part]),
        }
    }
    path
}
