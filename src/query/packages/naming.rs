//! The name of the package that a function is written in.
//!
//! That is not always [`Function::package`], which only starts the function's name. C has none,
//! top-level code has its file's path, and a Rust method has the module of its type.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{FileId, Function, Graph, Tags};
use crate::lang::{self, Packaging};
use crate::text::path::folder_of;

const ROOT_FOLDER: &str = ".";
const NO_PACKAGE: &str = "(no package)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PackageName<Text> {
    pub name: Text,
    pub separator: &'static str,
}

/// What a language's packages are.
#[derive(Clone, Copy)]
enum Scheme {
    Folders,
    Declared(Declared),
    /// Whatever a graph file or a profile says.
    Stated,
}

/// See [`Packaging::Declared`].
#[derive(Clone, Copy)]
struct Declared {
    separator: &'static str,

    index_files: Option<&'static [&'static str]>,
}

impl Scheme {
    fn of(language: &str) -> Scheme {
        match lang::packaging(language) {
            Some(Packaging::Declared { separator, index_files }) => {
                Scheme::Declared(Declared { separator, index_files })
            }
            Some(Packaging::Folders) => Scheme::Folders,
            None => Scheme::Stated,
        }
    }
}

impl Declared {
    /// The part of a file's path that its package is named after.
    fn place(self, path: &str) -> &str {
        let Some(index_files) = self.index_files else { return folder_of(path) };
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        if index_files.contains(&split_last(stem, "/").1) { folder_of(path) } else { stem }
    }

    /// Whether `package` ends as `place` does.
    fn fits(self, package: &str, place: &str) -> bool {
        !place.is_empty() && split_last(package, self.separator).1 == split_last(place, "/").1
    }
}

pub(super) struct Naming<'g> {
    graph: &'g Graph,
    /// By file.
    schemes: Vec<Scheme>,
    /// The package of each file, in the languages that declare them.
    homes: FxHashMap<FileId, String>,
    /// The homes that are borne out by their files' paths.
    fitting: FxHashSet<&'g str>,
}

impl<'g> Naming<'g> {
    pub fn new(graph: &'g Graph) -> Naming<'g> {
        let schemes = Vec::from_iter(graph.files().map(|it| Scheme::of(graph.file_language(it))));
        let mut files = declaring_files(graph, &schemes);
        let fitting: FxHashSet<&str> =
            files.iter().filter(|file| file.fits()).filter_map(|file| file.package).collect();
        // A module may hold nothing but methods of another module's types.
        for file in files.iter_mut().filter(|it| it.scheme.index_files.is_some() && !it.fits()) {
            file.package.take_if(|package| fitting.contains(package));
        }
        let places = Places::new(&files);
        let home = |file: &DeclaringFile<'g>| {
            (file.id, file.package.map_or_else(|| places.name_of(file), str::to_owned))
        };
        let homes = files.iter().map(home).collect();
        Naming { graph, schemes, homes, fitting }
    }

    pub fn package_of(&self, function: Function<'g>) -> PackageName<&str> {
        let (own, file) = (function.package(), file_of(self.graph, function));
        let (name, separator) = match file.map(|file| (file, self.schemes[file.index()])) {
            Some((_, Scheme::Folders)) => ("", "/"),
            Some((file, Scheme::Declared(scheme))) => {
                let is_misplaced = function.is(Tags::TOP_LEVEL) || self.fitting.contains(own);
                (if is_misplaced { &self.homes[&file] } else { own }, scheme.separator)
            }
            _ => (own, ["/", "::"].into_iter().find(|it| own.contains(it)).unwrap_or(".")),
        };
        match (name, file.map(|file| folder_of(self.graph.path(file)))) {
            ("", None) => PackageName { name: NO_PACKAGE, separator },
            ("", Some("")) => PackageName { name: ROOT_FOLDER, separator: "/" },
            ("", Some(folder)) => PackageName { name: folder, separator: "/" },
            _ => PackageName { name, separator },
        }
    }
}

pub(super) fn file_of(graph: &Graph, function: Function<'_>) -> Option<FileId> {
    function.file().filter(|&file| graph.is_in_tree(file))
}

/// A file in a language that declares its packages.
struct DeclaringFile<'g> {
    id: FileId,
    scheme: Declared,
    place: &'g str,
    /// Of the packages that its declarations have, the one that fits its path, or the outermost.
    package: Option<&'g str>,
}

impl DeclaringFile<'_> {
    fn fits(&self) -> bool {
        self.package.is_some_and(|package| self.scheme.fits(package, self.place))
    }
}

fn declaring_files<'g>(graph: &'g Graph, schemes: &[Scheme]) -> Vec<DeclaringFile<'g>> {
    let mut files = Vec::from_iter(graph.files().zip(schemes).map(|(id, scheme)| {
        let Scheme::Declared(scheme) = *scheme else { return None };
        Some(DeclaringFile { id, scheme, place: scheme.place(graph.path(id)), package: None })
    }));
    let ids = Vec::from_iter(files.iter().flatten().map(|file| file.id));
    let declarations = graph.functions().chain(ids.into_iter().flat_map(|it| graph.symbols_in(it)));
    for declaration in declarations.filter(|it| !it.is(Tags::TOP_LEVEL | Tags::EXTERNAL)) {
        if let Some(file) = file_of(graph, declaration).and_then(|it| files[it.index()].as_mut()) {
            let packages = file.package.into_iter().chain([declaration.package()]);
            file.package = packages.min_by_key(|it| (!file.scheme.fits(it, file.place), it.len()));
        }
    }
    files.into_iter().flatten().collect()
}

/// What paths are called, by separator and path. It names the files that declare nothing: if
/// `src/app/db.py` is `app.db`, then `src/app` is `app`, and so `src/app/run.py` is `app.run`.
struct Places<'g>(FxHashMap<(&'static str, &'g str), &'g str>);

impl<'g> Places<'g> {
    fn new(files: &[DeclaringFile<'g>]) -> Places<'g> {
        let mut declared = Vec::from_iter(files.iter().filter_map(|it| Some((it, it.package?))));
        // The unnamed package says nothing of where the others are.
        declared.retain(|(_, package)| !package.is_empty());
        declared.sort_by_key(|(file, package)| (!file.fits(), package.len()));
        let mut names = FxHashMap::default();
        for (&DeclaringFile { scheme, mut place, .. }, mut name) in declared {
            names.entry((scheme.separator, place)).or_insert(name);
            while scheme.fits(name, place) {
                (place, name) = (folder_of(place), split_last(name, scheme.separator).0);
                names.entry((scheme.separator, place)).or_insert(name);
            }
        }
        Places(names)
    }

    fn name_of(&self, file: &DeclaringFile<'g>) -> String {
        let separator = file.scheme.separator;
        let around = |place: &&'g str| (!place.is_empty()).then(|| folder_of(place));
        let mut places = std::iter::successors(Some(file.place), around);
        let (known, name) = match places.find_map(|it| Some((it, *self.0.get(&(separator, it))?))) {
            // A build script lies outside all packages, and goes by its folder.
            None if file.scheme.index_files.is_none() => return String::new(),
            found => found.unwrap_or_default(),
        };
        let parts = [name].into_iter().chain(file.place[known.len()..].split('/'));
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join(separator)
    }
}

/// What comes before the last part of a name, and that part.
fn split_last<'n>(name: &'n str, separator: &str) -> (&'n str, &'n str) {
    name.rsplit_once(separator).unwrap_or(("", name))
}
