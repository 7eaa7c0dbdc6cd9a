//! Each file is a module. This finds the one that an import means.

use rustc_hash::FxHashMap;

use super::projects::Projects;
use super::vocabulary::Attribute;
use crate::facts::Name;
use crate::name;
use crate::semantics::{Layout, ModuleId, SourceId, SourceOutline};

/// In the order in which an import tries them. A `.d.ts` file only describes the others.
const EXTENSIONS: &[&str] =
    &[".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts"];

pub struct Modules {
    /// The library's names, and those of `declare global`.
    pub global: ModuleId,
    projects: Projects,
    /// By absolute path without the extension, in the order of [`EXTENSIONS`].
    files: FxHashMap<String, Vec<(usize, ModuleId)>>,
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
            projects: if is_used { Projects::new(layout) } else { Projects::default() },
            files: FxHashMap::default(),
            descriptions: FxHashMap::default(),
            ambient: FxHashMap::default(),
        };
        for (id, source) in layout.sources() {
            match source.is_library {
                true => layout.place(id, modules.global),
                false => modules.add(layout, id, source),
            }
        }
        for namesakes in modules.files.values_mut() {
            namesakes.sort();
            if let [(_, first), .., (rank, last)] = namesakes[..]
                && EXTENSIONS[rank].starts_with(".d.")
            {
                modules.descriptions.insert(first, last);
            }
        }
        modules
    }

    fn add(&mut self, layout: &mut Layout<'_, '_>, id: SourceId, source: SourceOutline<'_>) {
        let (stem, rank) = split_extension(source.path);
        let relative = stem.strip_prefix(layout.root).unwrap_or(stem).trim_start_matches('/');
        let module = layout.modules.add(relative.strip_suffix("/index").unwrap_or(relative));
        layout.place(id, module);
        self.files.entry(stem.to_owned()).or_default().push((rank, module));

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

    /// The module that the file at `importer` imports as `specifier`.
    pub fn imported(&self, importer: &str, specifier: Name) -> Option<ModuleId> {
        let candidates = self.projects.candidates(importer, specifier.as_str());
        let file = candidates.iter().find_map(|path| {
            // TypeScript imports `./a.ts` as `./a.js`.
            let file = self.files.get(split_extension(path).0);
            Some(file.or_else(|| self.files.get(&format!("{path}/index")))?[0].1)
        });
        file.or_else(|| self.ambient.get(&specifier).copied())
    }
}

/// A path without its extension, and the extension's place in [`EXTENSIONS`].
fn split_extension(path: &str) -> (&str, usize) {
    let mut extensions = EXTENSIONS.iter().enumerate().rev();
    let split =
        extensions.find_map(|(rank, extension)| Some((path.strip_suffix(extension)?, rank)));
    split.unwrap_or((path, 0))
}
