//! Names and tags the functions, and hands them and their links to the graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::Standing;
use super::links::Output;
use super::{Evaluator, Link, ModuleId, Program, SourceId, Symbol, Target};
use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::graph::{
    Builder, CallSite, Confidence, EdgeKind, FunctionId, Location, NewFunction, Reason, Skipped,
    Tags,
};

/// A function of the tree, ready for the graph.
pub(super) struct Listing {
    symbol: Symbol,
    qualified: Box<str>,
    package: Name,
    tags: Tags,
    standing: Standing,
}

const TAGS_OF_FLAGS: [(Flags, Tags); 8] = [
    (Flags::EXPORTED, Tags::EXPORTED),
    (Flags::ENTRY, Tags::ENTRY),
    (Flags::TEST, Tags::TEST),
    (Flags::GENERATED, Tags::GENERATED),
    (Flags::VENDORED, Tags::VENDORED),
    (Flags::HOOK, Tags::HOOK),
    (Flags::ABSTRACT, Tags::ABSTRACT),
    (Flags::MACRO, Tags::MACRO),
];

const INHERITED_FLAGS: Flags = Flags::TEST.union(Flags::GENERATED).union(Flags::VENDORED);

impl Evaluator<'_> {
    /// The functions of `source`, and its variables that hold functions.
    pub(super) fn list_functions(&mut self, source: SourceId) -> Vec<Listing> {
        let (program, rules) = (self.program, self.program.rules(source));
        let mut listings = Vec::new();
        for (id, decl) in program.facts(source).decls() {
            let symbol = source.symbol(id);
            let own_flags = match decl.kind {
                _ if decl.is(Flags::UNWRITTEN) => continue,
                DeclKind::Function if self.landings(symbol, source).contains(&symbol) => decl.flags,
                DeclKind::Variable => {
                    let ty = self.written_type(source, decl.ty);
                    if !rules.is_slot(self, symbol, &ty)
                        || !self.landings(symbol, source).contains(&symbol)
                    {
                        continue;
                    }
                    decl.flags | Flags::ABSTRACT
                }
                _ => continue,
            };
            let flags =
                rules.linked_flags(self, symbol, own_flags | program.inherited_flags(symbol));
            let (qualified, package) = program.qualified_and_package(symbol);
            let standing = self.standing([Name::EMPTY; 2], symbol);
            listings.push(Listing {
                symbol,
                qualified: qualified.into(),
                package,
                tags: tags(flags),
                standing,
            });
        }
        listings
    }
}

impl Program<'_> {
    fn inherited_flags(&self, symbol: Symbol) -> Flags {
        let around = self.outwards(symbol).map(|scope| self.decl(scope).flags);
        around.fold(self.source(symbol.source).flags, Flags::union) & INHERITED_FLAGS
    }

    /// The path from the root, which it may lie above.
    fn relative<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(self.root).map_or(path, |inside| inside.trim_start_matches('/'))
    }
}

fn tags(flags: Flags) -> Tags {
    TAGS_OF_FLAGS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, tag)| *tag).collect()
}

pub(super) fn assemble(program: &Program<'_>, outputs: Vec<Output>, graph: &mut Builder) {
    let mut assembler = Assembler {
        program,
        graph,
        declared: vec![Vec::new(); outputs.len()],
        others: FxHashMap::default(),
        names_in_tree: FxHashSet::default(),
    };
    assembler.add_functions(&outputs);
    let mut dispatched = FxHashSet::default();
    for output in outputs {
        for &hook in &output.hooks {
            if let Some(function) = assembler.declared(hook) {
                assembler.graph.add_tags(function, Tags::HOOK);
            }
        }
        for link in output.links {
            let is_implementation =
                link.kind == EdgeKind::Dispatch && link.reason == Reason::Implements;
            if !is_implementation || dispatched.insert((link.caller, link.callee)) {
                assembler.add_link(link);
            }
        }
    }
    let problems = program.problems.iter().map(|(path, cause)| Skipped {
        path: program.relative(path).to_owned(),
        cause: cause.clone(),
    });
    graph.report().skipped.extend(problems);
}

struct Assembler<'a> {
    program: &'a Program<'a>,
    graph: &'a mut Builder,
    /// For each source, its functions in order of declaration.
    declared: Vec<Vec<(DeclId, FunctionId)>>,
    /// Top levels, and by family, external functions and placeholders: all made on first use.
    others: FxHashMap<(usize, Target), FunctionId>,
    /// By family.
    names_in_tree: FxHashSet<(usize, Name)>,
}

impl Assembler<'_> {
    fn add_functions(&mut self, outputs: &[Output]) {
        let program = self.program;
        // Those that bear one name in one place are overloads or variants of each other.
        let mut namesakes: FxHashMap<(&str, usize, Home), Vec<&Listing>> = FxHashMap::default();
        let key = |listing: &'_ Listing| {
            (program.source(listing.symbol.source).family, home(program, listing.symbol))
        };
        let listings = || outputs.iter().flat_map(|output| &output.functions);
        for listing in listings() {
            let (family, home) = key(listing);
            namesakes.entry((&listing.qualified, family, home)).or_default().push(listing);
        }
        namesakes.retain(|_, group| group.len() > 1);

        let label = |listing: &Listing| program.decl(listing.symbol).label;
        let overloaded: FxHashSet<Symbol> = namesakes
            .values()
            .filter(|group| group.iter().any(|listing| label(listing) != label(group[0])))
            .flat_map(|group| group.iter().map(|listing| listing.symbol))
            .collect();
        listings()
            .for_each(|listing| self.add_function(listing, overloaded.contains(&listing.symbol)));

        for mut group in namesakes.into_values() {
            // A declaration and its body in another language are two functions.
            let identity =
                |it: &Listing| (program.source(it.symbol.source).language, label(it).as_str());
            group.sort_by_key(|listing| (identity(listing), listing.standing));
            for variants in group.chunk_by(|a, b| identity(a) == identity(b)) {
                let guard = |listing: &Listing| program.guard(listing.symbol);
                if variants.iter().any(|listing| guard(listing) != guard(variants[0])) {
                    let ids: Vec<_> =
                        variants.iter().filter_map(|it| self.declared(it.symbol)).collect();
                    self.graph.set_variants(&ids);
                }
            }
        }
    }

    fn add_function(&mut self, listing: &Listing, is_overloaded: bool) {
        let (symbol, program) = (listing.symbol, self.program);
        let (source, decl) = (program.source(symbol.source), program.decl(symbol));
        let (aliases, tags): (Vec<&str>, _) =
            decl.tags.as_str().lines().partition(|it| it.starts_with('='));
        let aliases: Vec<&str> = aliases.iter().map(|alias| &alias[1..]).collect();
        let [outer, own] = program.guard(symbol);
        let id = self.graph.add_function(NewFunction {
            name: decl.name.as_str(),
            qualified: &listing.qualified,
            package: listing.package.as_str(),
            parameters: &if is_overloaded { format!("({})", decl.label) } else { String::new() },
            alias: &aliases.join(", "),
            condition: outer.and(own.as_str()).as_str(),
            language: source.language,
            location: source.file.map(|file| Location { file, line: decl.line }),
            end_line: decl.end_line,
            tags: listing.tags,
            named_tags: &tags,
            ..NewFunction::default()
        });
        self.declared[symbol.source.index()].push((symbol.decl, id));
        self.names_in_tree.insert((source.family, decl.name));
    }

    fn declared(&self, symbol: Symbol) -> Option<FunctionId> {
        let functions = &self.declared[symbol.source.index()];
        let index = functions.binary_search_by_key(&symbol.decl, |(decl, _)| *decl).ok()?;
        Some(functions[index].1)
    }

    fn add_link(&mut self, mut link: Link) {
        // With no candidate in the tree, what could not be bound must be outside it.
        if let Target::Unresolved(name) = link.callee
            && link.reason != Reason::FunctionValue
            && !self.names_in_tree.contains(&(self.program.source(link.source).family, name))
        {
            let is_certain = link.reason == Reason::UnknownName;
            link.confidence = if is_certain { Confidence::Exact } else { Confidence::Likely };
            (link.callee, link.reason) = (Target::External(name), Reason::Outside);
        }
        let caller = self.function(link.caller, link.source);
        let callee = caller.and_then(|_| self.function(link.callee, link.source));
        if let (Some(caller), Some(callee), Some(file)) =
            (caller, callee, self.program.source(link.source).file)
        {
            let Link { line, byte_column, kind, confidence, reason, .. } = link;
            let note = self.graph.text(link.note.as_str());
            let location = Location { file, line };
            self.graph.add_call(
                caller,
                callee,
                CallSite { location, byte_column, kind, confidence, reason, note },
            );
        }
    }

    fn function(&mut self, target: Target, used_in: SourceId) -> Option<FunctionId> {
        let program = self.program;
        let source = match target {
            Target::Declared(symbol) if symbol.decl != DeclId::FILE => {
                return self.declared(symbol);
            }
            Target::Declared(file) => program.source(file.source),
            _ => program.source(used_in),
        };
        let graph = &mut *self.graph;
        let add = || {
            let new = NewFunction { language: source.language, ..NewFunction::default() };
            match target {
                Target::Declared(file) => {
                    let (name, path) = ("<top level>", program.relative(source.path));
                    graph.add_function(NewFunction {
                        name,
                        qualified: &format!("{path}:{name}"),
                        package: path,
                        location: source.file.map(|file| Location { file, line: 1 }),
                        end_line: source.facts.line_count,
                        tags: Tags::TOP_LEVEL | tags(program.inherited_flags(file)),
                        ..new
                    })
                }
                Target::External(qualified) => {
                    let separator = program.rules(used_in).customs().separator;
                    let qualified = qualified.as_str();
                    let (package, name) =
                        qualified.rsplit_once(separator).unwrap_or(("", qualified));
                    // An outside function is best known with its owner: `fmt.Println`.
                    let package = package
                        .rsplit_once(separator)
                        .or(package.rsplit_once('/'))
                        .map_or("", |it| it.0);
                    graph.add_function(NewFunction {
                        name,
                        qualified,
                        package,
                        tags: Tags::EXTERNAL,
                        ..new
                    })
                }
                Target::Unresolved(name) => {
                    let name = name.as_str();
                    graph.add_function(NewFunction {
                        name,
                        qualified: name,
                        tags: Tags::UNRESOLVED,
                        ..new
                    })
                }
            }
        };
        Some(*self.others.entry((source.family, target)).or_insert_with(add))
    }
}

/// Where a name is unique.
#[derive(PartialEq, Eq, Hash)]
enum Home {
    File(SourceId),
    Module(ModuleId),
}

fn home(program: &Program<'_>, function: Symbol) -> Home {
    if program.outwards(function).any(|scope| program.decl(scope).is(Flags::FILE_LOCAL)) {
        return Home::File(function.source);
    }
    let owner = match program.extended(program.parent(function)) {
        Some(super::Head::Declared(ty)) => ty,
        Some(super::Head::Module(module)) => return Home::Module(module),
        _ => function,
    };
    Home::Module(program.module_around(owner))
}
