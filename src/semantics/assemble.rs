//! Names and tags the functions, and hands them and their links to the graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::Standing;
use super::links::Output;
use super::namesakes::{self, Namesakes};
use super::{Evaluator, Link, Program, SourceId, Symbol, Target};
use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::graph::{
    Builder, CallSite, Confidence, EdgeKind, FunctionId, Location, NewFunction, Reason, Skipped,
    Tags,
};

/// A function of the tree, ready for the graph.
#[derive(PartialEq)]
pub(super) struct Listing {
    pub(super) symbol: Symbol,
    pub(super) qualified: Box<str>,
    pub(super) standing: Standing,
    package: Name,
    tags: Tags,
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
    let listings: Vec<&Listing> = outputs.iter().flat_map(|output| &output.functions).collect();
    let (namesakes, unknown_names) = rayon::join(
        || Namesakes::among(program, &listings),
        || names_without_candidates(program, &outputs),
    );
    // An eighth more is for external functions, placeholders and top levels.
    let function_count = listings.len() + listings.len() / 8;
    graph.reserve(function_count, outputs.iter().map(|output| output.links.len()).sum());
    let mut assembler = Assembler::new(program, graph, unknown_names);
    for listing in listings {
        assembler.add_function(listing, namesakes.overloads.contains(&listing.symbol));
    }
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
    let uses = assembler.graph.uses();
    for variants in namesakes.variants {
        let id = |symbol| assembler.declared(symbol).expect("every listing was added");
        let variants = variants.into_iter().map(|(symbol, standing)| (id(symbol), standing));
        assembler.graph.set_variants(&namesakes::rank(variants.collect(), &uses));
    }
    let problems = program.problems.iter().map(|(path, cause)| Skipped {
        path: program.relative(path).to_owned(),
        cause: cause.clone(),
    });
    graph.report().skipped.extend(problems);
}

/// The names of unresolved calls that no function of their family bears.
fn names_without_candidates(program: &Program<'_>, outputs: &[Output]) -> FxHashSet<(usize, Name)> {
    let unresolved = |link: &Link| match link.callee {
        Target::Unresolved(name) => Some((program.source(link.source).family, name)),
        _ => None,
    };
    let mut names: FxHashSet<_> =
        outputs.iter().flat_map(|output| &output.links).filter_map(unresolved).collect();
    for &Listing { symbol, .. } in outputs.iter().flat_map(|output| &output.functions) {
        names.remove(&(program.source(symbol.source).family, program.decl(symbol).name));
    }
    names
}

pub(super) struct Assembler<'a> {
    program: &'a Program<'a>,
    pub(super) graph: &'a mut Builder,
    /// For each source, its functions in order of declaration.
    declared: Vec<Vec<(DeclId, FunctionId)>>,
    /// Top levels, and by family, external functions and placeholders: all made on first use.
    others: FxHashMap<(usize, Target), FunctionId>,
    unknown_names: FxHashSet<(usize, Name)>,
}

impl<'a> Assembler<'a> {
    fn new(
        program: &'a Program<'a>,
        graph: &'a mut Builder,
        unknown_names: FxHashSet<(usize, Name)>,
    ) -> Assembler<'a> {
        let declared = program.source_ids().map(|_| Vec::new()).collect();
        Assembler { program, graph, declared, others: FxHashMap::default(), unknown_names }
    }

    /// Goes on with a graph that is assembled already. It knows the functions that were made on
    /// first use, and has to be told of the others with [`Assembler::recall`].
    pub(super) fn resume(
        program: &'a Program<'a>,
        graph: &'a mut Builder,
        unknown_names: FxHashSet<(usize, Name)>,
    ) -> Assembler<'a> {
        let families = program.families();
        let in_file = |source| {
            Some(((program.source(source).file?, program.source(source).language), source))
        };
        let sources: FxHashMap<_, _> = program.source_ids().filter_map(in_file).collect();
        let others = graph.so_far().functions().filter_map(|function| {
            let target = if function.is(Tags::TOP_LEVEL) {
                let source = sources.get(&(function.location()?.file, function.language()))?;
                Target::Declared(source.symbol(DeclId::FILE))
            } else if function.is(Tags::EXTERNAL) {
                Target::External(Name::new(function.qualified()))
            } else {
                function
                    .is(Tags::UNRESOLVED)
                    .then(|| Target::Unresolved(Name::new(function.name())))?
            };
            Some(((*families.get(function.language())?, target), function.id))
        });
        Assembler { others: others.collect(), ..Assembler::new(program, graph, unknown_names) }
    }

    /// Each source's functions must come in order.
    pub(super) fn recall(&mut self, symbol: Symbol, function: FunctionId) {
        self.declared[symbol.source.index()].push((symbol.decl, function));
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
        self.recall(symbol, id);
    }

    fn declared(&self, symbol: Symbol) -> Option<FunctionId> {
        let functions = &self.declared[symbol.source.index()];
        let index = functions.binary_search_by_key(&symbol.decl, |(decl, _)| *decl).ok()?;
        Some(functions[index].1)
    }

    /// The link's caller and callee, and the link as it is to be stored.
    pub(super) fn ends(&mut self, mut link: Link) -> ([Option<FunctionId>; 2], Link) {
        // With no candidate in the tree, what could not be bound must be outside it.
        if let Target::Unresolved(name) = link.callee
            && link.reason != Reason::FunctionValue
            && self.unknown_names.contains(&(self.program.source(link.source).family, name))
        {
            let is_certain = link.reason == Reason::UnknownName;
            link.confidence = if is_certain { Confidence::Exact } else { Confidence::Likely };
            (link.callee, link.reason) = (Target::External(name), Reason::Outside);
        }
        let caller = self.function(link.caller, link.source);
        let callee = caller.and_then(|_| self.function(link.callee, link.source));
        ([caller, callee], link)
    }

    pub(super) fn add_link(&mut self, link: Link) {
        if let ([Some(caller), Some(callee)], link) = self.ends(link)
            && let Some(file) = self.program.source(link.source).file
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
                    let separator = program.rules(used_in).options().separator;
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
