//! Bodies that Go's linker supplies: from assembly, and through `//go:linkname`.

use std::str::SplitWhitespace;

use rustc_hash::{FxHashMap, FxHashSet};

use super::packages::Packages;
use super::vocabulary::Note;
use crate::facts::{DeclId, DeclKind, Flags, Name, Namespace, Recorder};
use crate::graph::Reason;
use crate::semantics::{
    Description, Evaluator, Head, Layout, Link, ModuleId, NameRef, Program, Read, SourceId, Symbol,
    Type,
};
use crate::text::path::folder_of;

/// The offset and the words of what follows each `opening`, to the end of its line.
pub fn directives<'t>(
    text: &'t str,
    opening: &'t str,
) -> impl Iterator<Item = (usize, SplitWhitespace<'t>)> {
    memchr::memmem::find_iter(text.as_bytes(), opening).map(|start| {
        let at = start + opening.len();
        (at, text[at..].lines().next().unwrap_or_default().split_whitespace())
    })
}

/// Notes the file's linknames, which may stand anywhere in it. Comes after its declarations.
pub fn record_linknames(text: &str, out: &mut Recorder) {
    let mut linked = FxHashSet::default();
    for (_, mut words) in directives(text, "\n//go:linkname ") {
        let Some(local) = words.next() else { continue };
        if let Some(target) = words.next().filter(|word| !word.starts_with("//")) {
            out.note(Note::Linkname, &format!("{local} {target}"));
        }
        linked.insert(Name::new(local));
    }
    let declared =
        out.facts().decls().filter(|(_, it)| it.parent == DeclId::FILE && linked.remove(&it.name));
    for function in declared.map(|(id, _)| id).collect::<Vec<_>>() {
        // Whoever links to it may be outside the tree.
        out.flag(function, Flags::HOOK, true);
    }
}

/// A name as the linker knows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LinkerName {
    package: ModuleId,
    /// For a method, its type.
    receiver: Name,
    name: Name,
}

/// A file's function by its own name.
type LocalName = (SourceId, Name);

#[derive(Default)]
pub struct Linknames {
    /// In the order of the files.
    all: Vec<(LocalName, LinkerName)>,
    by_local_name: FxHashMap<LocalName, LinkerName>,
    by_linker_name: FxHashMap<LinkerName, Vec<LocalName>>,
}

impl Linknames {
    pub fn new(layout: &Layout<'_, '_>, packages: &Packages) -> Linknames {
        let mut linknames = Linknames::default();
        for (id, source) in layout.sources() {
            for note in source.outline.noted(Note::Linkname) {
                let (local, target) = note.as_str().split_once(' ').unwrap_or_default();
                if let Some(target) = LinkerName::parse(target, folder_of(source.path), packages) {
                    let local = (id, Name::new(local));
                    linknames.all.push((local, target));
                    linknames.by_local_name.insert(local, target);
                    linknames.by_linker_name.entry(target).or_default().push(local);
                }
            }
        }
        linknames
    }

    pub fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        for &((source, local), LinkerName { package, receiver, name }) in &self.all {
            let link = (
                &program.source(source).path,
                local,
                program.modules.identity(package),
                receiver,
                name,
            );
            out.add(Read::File(source), link);
            out.add(Read::Member(package, name), link);
        }
    }

    /// Links each function of `source` that has no body to those that supply one.
    pub fn link_bodies(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        links: &mut Vec<Link>,
    ) {
        let program = evaluator.program;
        let file = source.symbol(DeclId::FILE);
        let is_bodiless = |&it: &Symbol| {
            program.decl(it).kind == DeclKind::Function && program.decl(it).is(Flags::ABSTRACT)
        };
        for declaration in program.children(file).filter(is_bodiless) {
            let (package, name) = (program.module_around(file), program.decl(declaration).name);
            let mut bodies = self.hidden_bodies(program, package, name);
            if let Some(&pulled) = self.by_local_name.get(&(source, name)) {
                let declared = pulled.declarations(evaluator);
                let others =
                    declared.into_iter().filter(|&it| it != declaration).collect::<Vec<_>>();
                let is_undeclared = others.is_empty();
                bodies.extend(others);
                if is_undeclared {
                    bodies.extend(self.hidden_bodies(program, pulled.package, pulled.name));
                }
            }
            bodies.sort();
            bodies.dedup();
            bodies.retain(|&body| evaluator.may_coexist(body, declaration));
            links.extend(
                bodies
                    .into_iter()
                    .map(|body| evaluator.program.dispatch(declaration, body, Reason::Linked)),
            );
        }
    }

    /// The assembly routines and linknamed functions that go by `name` in `package`.
    pub fn hidden_bodies(
        &self,
        program: &Program<'_>,
        package: ModuleId,
        name: Name,
    ) -> Vec<Symbol> {
        program.depend_on(Read::Member(package, name));
        let pushed = self.by_linker_name.get(&LinkerName { package, receiver: Name::EMPTY, name });
        let pushed = pushed.into_iter().flatten().filter_map(|&(source, local)| {
            let file = source.symbol(DeclId::FILE);
            let shared = program.module_members(program.module_around(file), local).iter().copied();
            let mut namesakes = shared.chain(program.children_named(file, local));
            namesakes.find(|&it| it.source == source && program.decl(it).kind == DeclKind::Function)
        });
        let with_bodies = pushed.filter(|&it| !program.decl(it).is(Flags::ABSTRACT));
        program
            .extension_members(Head::Module(package), name)
            .iter()
            .copied()
            .chain(with_bodies)
            .collect()
    }
}

impl LinkerName {
    /// `net/url.Parse` or `net/url.(*URL).setPath`.
    fn parse(written: &str, folder: &str, packages: &Packages) -> Option<LinkerName> {
        let last_part = written.rfind('/').unwrap_or(0);
        let (path, rest) = written.split_at(last_part + written[last_part..].find('.')?);
        let (receiver, name) = rest[1..].rsplit_once('.').unwrap_or(("", &rest[1..]));
        Some(LinkerName {
            package: packages.imported(folder, path)?.0,
            receiver: Name::new(receiver.trim_matches(['(', '*', ')'])),
            name: Name::new(name),
        })
    }

    fn declarations(self, evaluator: &mut Evaluator<'_>) -> Vec<Symbol> {
        let Some(&inside) = evaluator.program.scopes(self.package).first() else {
            return Vec::new();
        };
        let owner = match self.receiver {
            Name::EMPTY => Some(Type::Module(self.package)),
            receiver => evaluator
                .module_member(self.package, NameRef::at(inside, receiver, Namespace::Type)),
        };
        match owner.and_then(|it| {
            evaluator.declared_member(&it, NameRef::at(inside, self.name, Namespace::Callable))
        }) {
            Some(Type::Functions(found)) => found.iter().map(|member| member.symbol).collect(),
            _ => Vec::new(),
        }
    }
}
