//! Test classes, and the subclasses that inherit their tests and set-up.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::graph::receiver::{OUTSIDE, split_type};
use crate::graph::{FileId, Function, Graph, Tags};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class<'g> {
    pub file: FileId,
    /// `app.tests.Outer.Inner`
    pub qualified: &'g str,
    /// `Outer.Inner`
    pub short: &'g str,
}

impl<'g> Class<'g> {
    /// The class that has `method`.
    pub fn of(method: Function<'g>) -> Option<Class<'g>> {
        let owner = |name: &'g str| name.strip_suffix(method.name())?.strip_suffix('.');
        let file = method.location().filter(|_| !method.is(Tags::CLOSURE | Tags::TOP_LEVEL))?.file;
        Some(Class { file, qualified: owner(method.qualified())?, short: owner(method.short())? })
    }

    /// `Inner`
    pub fn name(self) -> &'g str {
        self.short.rsplit('.').next().unwrap_or(self.short)
    }

    /// `app.tests.`
    pub fn package_prefix(self) -> &'g str {
        &self.qualified[..self.qualified.len() - self.short.len()]
    }
}

pub struct Classes<'g> {
    graph: &'g Graph,
    /// By qualified name, direct or not.
    subtypes: FxHashMap<&'g str, Vec<&'g str>>,
    outside_bases: FxHashMap<&'g str, Vec<&'g str>>,
    with_methods: OnceCell<FxHashMap<&'g str, Class<'g>>>,
    /// By a file's name without its extension.
    files: OnceCell<FxHashMap<&'g str, Vec<FileId>>>,
}

impl<'g> Classes<'g> {
    pub fn new(graph: &'g Graph) -> Classes<'g> {
        let (subtypes, outside_bases, with_methods, files) = Default::default();
        let mut classes = Classes { graph, subtypes, outside_bases, with_methods, files };
        for pair in graph.supertypes() {
            let [ty, supertype] = pair.map(|it| split_type(graph.text(it)).0);
            match supertype.strip_prefix(OUTSIDE) {
                Some(base) => classes.outside_bases.entry(ty).or_default().push(base),
                None => classes.subtypes.entry(supertype).or_default().push(ty),
            }
        }
        classes
    }

    /// `class`, then its subclasses.
    pub fn family(&self, class: Class<'g>) -> impl Iterator<Item = Class<'g>> {
        let subtypes = self.subtypes.get(class.qualified).into_iter().flatten();
        std::iter::once(class).chain(subtypes.filter_map(move |name| self.locate(name, class)))
    }

    pub fn has_subclasses(&self, class: Class<'_>) -> bool {
        self.subtypes.contains_key(class.qualified)
    }

    pub fn outside_bases(&self, class: Class<'_>) -> &[&'g str] {
        self.outside_bases.get(class.qualified).map_or(&[], |bases| bases)
    }

    /// The graph places only functions. A class with none is looked for by the names of files, and
    /// failing that is taken to be beside its `base`.
    fn locate(&self, qualified: &'g str, base: Class<'g>) -> Option<Class<'g>> {
        let with_methods = self.with_methods.get_or_init(|| {
            self.graph.functions().filter_map(Class::of).map(|it| (it.qualified, it)).collect()
        });
        let by_file = || {
            let mut ends = qualified.match_indices('.').map(|(at, _)| at).chain([qualified.len()]);
            ends.by_ref().rev().find_map(|end| {
                let file = self.file_called(&qualified[..end], base)?;
                // Java's files are named for a class, and Python's for the module around it.
                let start = qualified[..end].rfind('.').map_or(0, |at| at + 1);
                let is_class = qualified[start..].starts_with(char::is_uppercase);
                let short = qualified.get(if is_class { start } else { end + 1 }..)?;
                Some(Class { file, qualified, short })
            })
        };
        with_methods.get(qualified).copied().or_else(by_file).or_else(|| {
            Some(Class { qualified, short: qualified.strip_prefix(base.package_prefix())?, ..base })
        })
    }

    /// The file whose path ends most like the dotted `name`, in a language that can extend `base`.
    fn file_called(&self, name: &str, base: Class<'_>) -> Option<FileId> {
        let graph = self.graph;
        let parts = |file| graph.path(file).rsplit_once('.').unwrap_or_default().0.rsplit('/');
        let files = self.files.get_or_init(|| {
            let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for file in graph.files() {
                files.entry(parts(file).next().unwrap_or_default()).or_default().push(file);
            }
            files
        });
        let family = |file| crate::lang::family_of(graph.file_language(file));
        let namesakes = files.get(name.rsplit('.').next()?)?.iter().copied();
        let likeness =
            |&file: &_| parts(file).zip(name.rsplit('.')).take_while(|(a, b)| a == b).count();
        namesakes.filter(|&file| family(file) == family(base.file)).max_by_key(likeness)
    }
}
