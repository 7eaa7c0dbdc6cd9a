//! How files form modules. Each language says so through a [`Layout`] before anything is looked up.
//!
//! A layout sees paths, manifests and outlines, and no other facts, so most edits leave it as it is.

use std::ops::Range;
use std::path::{Component, Path, is_separator};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Input, ModuleId, Modules, Rules, Settings, SourceId, UnitId};
use crate::facts::{DeclId, Name, Outline};

/// A project file that bears on names, such as a package's description.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Manifest {
    /// Absolute, with `/`. It may lie above the root.
    pub path: String,
    pub text: String,
}

/// What the user is told about manifests, as pairs of a path and a text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Remarks {
    pub rejected: Vec<(String, String)>,
    pub used: Vec<(String, String)>,
}

/// What one family of languages is shown of the tree, and where it puts its modules.
pub struct Layout<'l, 'p> {
    /// Absolute, with `/`.
    pub root: &'p str,
    pub settings: &'p Settings,
    pub modules: &'l mut Modules,
    /// The place of these languages in [`Input::families`].
    pub family: usize,
    input: &'p Input,
    /// Those of the tree and the library, or those of one unit.
    sources: Range<usize>,
    conditions: &'l mut [Name],
    remarks: &'l mut Remarks,
}

/// What a layout may know of a source.
#[derive(Clone, Copy)]
pub struct SourceOutline<'p> {
    /// Absolute, with `/`. A library source has a made-up name instead.
    pub path: &'p str,
    pub is_library: bool,
    pub outline: &'p Outline,
}

impl<'l, 'p> Layout<'l, 'p> {
    /// The sources that these rules are for, the library's included.
    pub fn sources(&self) -> impl Iterator<Item = (SourceId, SourceOutline<'p>)> + use<'p> {
        let (input, family) = (self.input, self.family);
        let ids = self.sources.clone().map(|index| SourceId(index as u32));
        ids.filter(move |id| input.sources[id.index()].family == family)
            .map(move |id| (id, outline_of(input, id)))
    }

    pub fn source(&self, id: SourceId) -> SourceOutline<'p> {
        outline_of(self.input, id)
    }

    /// The manifests whose file is called `file_name`, in order of path.
    pub fn manifests(&self, file_name: &'p str) -> impl Iterator<Item = &'p Manifest> + use<'p> {
        self.all_manifests().iter().filter(move |it| it.path.rsplit('/').next() == Some(file_name))
    }

    pub fn all_manifests(&self) -> &'p [Manifest] {
        &self.input.manifests
    }

    /// Tells the user that a manifest could not be used.
    pub fn reject(&mut self, manifest: &Manifest, cause: impl std::fmt::Display) {
        self.remarks.rejected.push((manifest.path.clone(), cause.to_string()));
    }

    /// Tells the user that the tree is read as one build sees it, and what was taken from that.
    pub fn report_use(&mut self, manifest: &Manifest, effect: impl std::fmt::Display) {
        self.remarks.used.push((manifest.path.clone(), effect.to_string()));
    }

    /// Makes what `source` declares members of `module`.
    pub fn place(&mut self, source: SourceId, module: ModuleId) {
        self.modules.open(source.symbol(DeclId::FILE), module);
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

fn outline_of(input: &Input, id: SourceId) -> SourceOutline<'_> {
    let source = &input.sources[id.index()];
    SourceOutline { path: &source.path, is_library: source.is_library(), outline: source.outline() }
}

/// The layouts of all languages, once they are made.
#[derive(Clone)]
pub(super) struct Arrangement {
    pub modules: Modules,
    /// By family.
    pub rules: Arc<[Box<dyn Rules>]>,
    /// When each source is compiled.
    pub conditions: Vec<Name>,
    pub library_modules: FxHashSet<ModuleId>,
    /// The same, by family and qualified name.
    pub described_modules: FxHashMap<(usize, Name), ModuleId>,
    pub unit_modules: FxHashMap<UnitId, ModuleId>,
    pub remarks: Remarks,
}

impl Arrangement {
    pub fn new(input: &Input) -> Arrangement {
        let (mut modules, mut remarks) = (Modules::default(), Remarks::default());
        let sources = input.own_sources();
        let mut conditions = Vec::from_iter(sources.iter().map(|it| it.outline().file.condition));
        let rules = input.families.iter().enumerate().map(|(family, make_rules)| {
            make_rules(&mut Layout {
                root: &input.root,
                settings: &input.settings,
                modules: &mut modules,
                family,
                input,
                sources: 0..sources.len(),
                conditions: &mut conditions,
                remarks: &mut remarks,
            })
        });
        let rules: Arc<[Box<dyn Rules>]> = rules.collect();
        let (mut library_modules, mut described_modules) =
            (FxHashSet::default(), FxHashMap::default());
        for (source, id) in sources.iter().zip((0..).map(SourceId)) {
            let separator = rules[source.family].options().separator;
            let opened = open_the_rest(&mut modules, id, source.outline(), separator);
            for module in opened.into_iter().filter(|_| source.is_library()) {
                library_modules.insert(module);
                described_modules.insert((source.family, modules.qualified(module)), module);
            }
        }
        let unit_modules = FxHashMap::default();
        Arrangement {
            modules,
            rules,
            conditions,
            library_modules,
            described_modules,
            unit_modules,
            remarks,
        }
    }

    /// This arrangement of the tree, with the units of `input` beside it.
    pub fn with_units(&self, input: &Input) -> Arrangement {
        let mut all = self.clone();
        let added = &input.sources[all.conditions.len()..];
        all.conditions.extend(added.iter().map(|it| it.outline().file.condition));
        for loaded in &input.units {
            let (rules, module) =
                (&self.rules[loaded.unit.family], all.modules.add(&loaded.unit.module));
            let mut layout = Layout {
                root: &input.root,
                settings: &input.settings,
                modules: &mut all.modules,
                family: loaded.unit.family,
                input,
                sources: loaded.sources.clone(),
                conditions: &mut all.conditions,
                remarks: &mut all.remarks,
            };
            rules.place_unit(&mut layout, &loaded.unit, module);
            for id in loaded.sources.clone().map(|index| SourceId(index as u32)) {
                let outline = input.sources[id.index()].outline();
                open_the_rest(&mut all.modules, id, outline, rules.options().separator);
            }
            all.unit_modules.insert(loaded.id, module);
        }
        all
    }
}

/// Gives a module to the file and to each of its module declarations, unless its language has.
/// Returns them all.
fn open_the_rest(
    modules: &mut Modules,
    source: SourceId,
    outline: &Outline,
    separator: &str,
) -> Vec<ModuleId> {
    let file = source.symbol(DeclId::FILE);
    let file_module = modules.opened_by(file).unwrap_or_else(|| {
        let module = modules.add("");
        modules.open(file, module);
        module
    });
    let declared = outline.modules.iter().map(|(id, decl)| {
        modules.opened_by(source.symbol(*id)).unwrap_or_else(|| {
            let enclosure = outline.enclosure(*id);
            let outer = enclosure.map_or(decl.parent, |it| it.module);
            let outer = modules.opened_by(source.symbol(outer)).unwrap_or(file_module);
            let module = match enclosure {
                None => modules.add_child(outer, decl.name, separator),
                // It has a name to show, but no path leads to it.
                Some(enclosure) => {
                    let names =
                        [&[modules.qualified(outer)], &*enclosure.names, &[decl.name]].concat();
                    let names = names.iter().filter(|it| !it.is_empty()).map(|it| it.as_str());
                    modules.add(&Vec::from_iter(names).join(separator))
                }
            };
            modules.open(source.symbol(*id), module);
            module
        })
    });
    std::iter::once(file_module).chain(declared).collect()
}

/// `path` without its last part.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, from the innermost. The last is the empty one above them all.
pub fn folders_around(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash])
}

/// `relative` taken from `folder`, with `.` and `..` worked out.
pub fn join_path(folder: &str, relative: &str) -> String {
    let (drive, relative) = match Path::new(relative).components().next() {
        Some(Component::Prefix(drive)) => relative.split_at(drive.as_os_str().len()),
        _ => ("", relative),
    };
    let mut path = if relative.starts_with(is_separator) { drive } else { folder }.to_owned();
    for part in relative.split(is_separator) {
        match part {
            "" | "." => {}
            ".." => path.truncate(folder_of(&path).len()),
            _ => path.extend(["/", part]),
        }
    }
    path
}
