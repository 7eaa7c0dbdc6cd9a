//! Each file is a module. This finds the one that an import means.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resolver::{Loader, Resolver};
use super::vocabulary::{Attribute, Note};
use crate::facts::Name;
use crate::name;
use crate::semantics::{Layout, ModuleId, SourceId, SourceOutline, Unit};

/// In the order in which an import tries them. A `.d.ts` file only describes the others.
pub const EXTENSIONS: [&str; 13] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte", ".d.ts",
    ".d.mts", ".d.cts",
];

pub struct Modules {
    /// The library's names, and those of `declare global`.
    pub global: ModuleId,
    /// A tree with no script needs none.
    resolver: Option<Resolver>,
    files: FxHashMap<PathBuf, ModuleId>,
    /// The packages that each file loads with `require`.
    required: FxHashSet<(SourceId, Name)>,
    /// The `.d.ts` file beside a module, which has its types.
    pub descriptions: FxHashMap<ModuleId, ModuleId>,
    /// What `declare module "name"` describes.
    ambient: FxHashMap<Name, ModuleId>,
}

impl Modules {
    pub fn new(layout: &mut Layout<'_, '_>) -> Modules {
        let is_used = layout.sources().next().is_some();
        let mut modules = Modules {
            global: layout.modules.add(""),
            resolver: is_used.then(|| Resolver::new(layout)),
            files: FxHashMap::default(),
            required: FxHashSet::default(),
            descriptions: FxHashMap::default(),
            ambient: FxHashMap::default(),
        };
        for (id, source) in layout.sources() {
            match source.is_library {
                true => layout.place(id, modules.global),
                false => modules.add(layout, id, source),
            }
            modules.add_ambient(layout, id, source);
        }
        let described = layout.sources().filter_map(|(_, source)| modules.described(source.path));
        modules.descriptions = described.collect();
        modules
    }

    /// The module at `path` and the declaration file beside it, if there is one.
    fn described(&self, path: &str) -> Option<(ModuleId, ModuleId)> {
        let (stem, extension) = split_extension(path);
        let own_kind = match extension {
            ".mjs" | ".mts" => ".d.mts",
            ".cjs" | ".cts" => ".d.cts",
            ".vue" | ".svelte" => return None,
            _ if extension.starts_with(".d.") => return None,
            _ => ".d.ts",
        };
        let module = |end: &str| self.files.get(&PathBuf::from(format!("{stem}{end}"))).copied();
        module(extension).zip(module(own_kind).or_else(|| module(".d.ts")))
    }

    fn add(&mut self, layout: &mut Layout<'_, '_>, id: SourceId, source: SourceOutline<'_>) {
        let stem = split_extension(source.path).0;
        let relative = stem.strip_prefix(layout.root).unwrap_or(stem).trim_start_matches('/');
        let module = layout.modules.add(relative.strip_suffix("/index").unwrap_or(relative));
        layout.place(id, module);
        self.files.insert(source.path.into(), module);
        self.required.extend(source.outline.noted(Note::Required).map(|it| (id, it)));
    }

    fn add_ambient(
        &mut self,
        layout: &mut Layout<'_, '_>,
        id: SourceId,
        source: SourceOutline<'_>,
    ) {
        for (decl_id, decl) in
            source.outline.modules.iter().filter(|(_, it)| it.has(Attribute::Ambient))
        {
            let described = match decl.name == name!("global") {
                true => self.global,
                false => *self
                    .ambient
                    .entry(decl.name)
                    .or_insert_with(|| layout.modules.add(decl.name.as_str())),
            };
            layout.modules.open(id.symbol(*decl_id), described);
        }
    }

    /// The module that `importer`, the file at `path`, imports as `specifier`.
    pub fn imported(&self, importer: SourceId, path: &str, specifier: Name) -> Option<ModuleId> {
        let is_required = self.required.contains(&(importer, specifier)) || path.ends_with(".cts");
        let loader = if is_required { Loader::Require } else { Loader::Import };
        let file = self.resolver.as_ref()?.resolve(path, specifier.as_str(), loader);
        let module = file.and_then(|file| self.files.get(&file));
        module.or_else(|| self.ambient.get(&specifier)).copied()
    }
}

/// Lays out a package's file, or the files of global names. What is declared under `global` joins those.
pub fn place_unit(layout: &mut Layout<'_, '_>, unit: &Unit, module: ModuleId) {
    for (id, source) in layout.sources() {
        let is_module = unit.is_standard && !source.outline.file.has(Attribute::Script);
        let own = if is_module { layout.modules.add(&unit.package) } else { module };
        layout.place(id, own);
        for (decl_id, decl) in
            source.outline.modules.iter().filter(|(_, it)| it.has(Attribute::Ambient))
        {
            let described = match decl.name.as_str() {
                "global" if unit.is_standard => module,
                name => {
                    let key = format!("{} {name}", unit.files[0]);
                    let described =
                        layout.modules.add_named_root(&key, name.trim_start_matches("node:"));
                    layout.modules.link(module, ambient_name(decl.name), described);
                    described
                }
            };
            layout.modules.open(id.symbol(*decl_id), described);
        }
    }
}

/// What `declare module "name"` is called in its unit. It is quoted, so that no code can name it.
pub fn ambient_name(specifier: Name) -> Name {
    Name::new(&format!("'{specifier}'"))
}

/// A path without its extension, and the extension if it is one of [`EXTENSIONS`].
pub fn split_extension(path: &str) -> (&str, &str) {
    let stem = EXTENSIONS.iter().rev().find_map(|extension| path.strip_suffix(extension));
    path.split_at(stem.unwrap_or(path).len())
}
