//! Writes a file's functions and links as a fragment of the graph.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::flows::is_latent_slot;
use super::functions::{annotation_tags, inherited_tags, namesake_key};
use super::{Linker, closures};
use crate::facts::{DeclId, Name};
use crate::graph::channels::Record;
use crate::graph::{
    CallSite, Confidence, CutFlow, Definition, FileId, Fragment, FragmentBuilder, FunctionId,
    Identity, Location, NewFunction, NewSymbol, Reason, Skipped, Standing, SymbolKey, SymbolKind,
    Tags,
};
use crate::semantics::{Generated, Link, Origin, Program, SourceId, Symbol, Target};

const TOP_LEVEL: &str = "<top level>";

pub(super) struct FragmentWriter<'p> {
    program: &'p Program<'p>,
    /// From the root, or absolute for a dependency's file.
    path: &'p str,
    /// A library file is no file of the graph.
    file: Option<FileId>,
    builder: FragmentBuilder,
    /// By family, since an external name means another function in each.
    ids: FxHashMap<(usize, Target), FunctionId>,
    latent: FxHashSet<Symbol>,
    /// By key. Overloads outside the tree are one function.
    shared: FxHashMap<u64, FunctionId>,
}

impl<'p> FragmentWriter<'p> {
    pub fn new(program: &'p Program<'p>, source: SourceId) -> FragmentWriter<'p> {
        let (source, facts) = (program.source(source), program.facts(source));
        let is_in_tree = source.origin == Origin::Tree;
        let path = if is_in_tree { program.relative(&source.path) } else { &source.path };
        let mut builder = FragmentBuilder::default();
        if is_in_tree {
            let report = builder.graph.report();
            report.files_with_syntax_errors = u32::from(facts.has_syntax_errors);
            let skipped = facts.problem.clone().map(|cause| Skipped { path: path.into(), cause });
            report.skipped.extend(skipped);
        }
        let file = (!source.is_library())
            .then(|| builder.graph.add_file(path, source.language, facts.line_count));
        let ids = FxHashMap::with_capacity_and_hasher(facts.sites().len() / 2, FxBuildHasher);
        let (latent, shared) = Default::default();
        FragmentWriter { program, path, file, builder, ids, latent, shared }
    }

    pub fn add_functions(&mut self, linker: &mut Linker<'_>) {
        let Some(file) = self.file else { return };
        let (program, source) = (self.program, linker.source);
        let family = program.source(source).family;
        let generated = program.rules(source).generated(program, source);
        let renamed = generated.iter().filter(|it| it.is_declared).map(|it| (it.at, it.name));
        let renamed: FxHashMap<Symbol, Name> = renamed.collect();
        for (id, decl) in linker.facts().decls() {
            let symbol = source.symbol(id);
            if let Some(tags) = linker.function_tags(symbol) {
                let name = renamed.get(&symbol).copied().unwrap_or(decl.name);
                self.add_function(linker, Target::Declared(symbol), (symbol, name), file, tags);
            }
        }
        for Generated { at, name, .. } in generated.into_iter().filter(|it| !it.is_declared) {
            let target = Target::Generated(source, name);
            if !self.ids.contains_key(&(family, target)) {
                // A macro defines some that nothing needs, so none counts as unused.
                let tags = Tags::HOOK | inherited_tags(program, at);
                self.add_function(linker, target, (at, name), file, tags);
            }
        }
        for &(name, line) in &linker.findings.stand_ins {
            self.add_stand_in(source, name, Location { file, line });
        }
        linker.escaped.iter().for_each(|&place| self.add_closure(source, place, file));
        let top_level = linker.source.symbol(DeclId::FILE);
        let ends = linker.links.iter().flat_map(|it| [it.caller, it.callee]);
        let mut ends = ends.chain(linker.findings.records.iter().filter_map(|it| it.function));
        if ends.any(|it| it == Target::Declared(top_level)) {
            self.add_top_level(top_level, file);
        }
    }

    pub fn add_symbols(&mut self, linker: &mut Linker<'_>) {
        linker.add_symbols(&mut self.builder);
        let (file, source) =
            (linker.source.symbol(DeclId::FILE), self.program.source(linker.source));
        // Code outside any function may use data though it calls nothing.
        if self.file.is_some() && !self.ids.contains_key(&(source.family, Target::Declared(file))) {
            self.builder.add_symbol(NewSymbol {
                key: SymbolKey(!self.program.identity(file)),
                kind: SymbolKind::Function,
                name: TOP_LEVEL,
                qualified: &format!("{}:{TOP_LEVEL}", self.path),
                package: self.path,
                line: 1,
                end_line: source.facts().line_count,
                tags: Tags::TOP_LEVEL | inherited_tags(self.program, file),
                standing: Standing::Compiled,
            });
        }
    }

    /// Adds `target`, which is called `name` and stands at `symbol`.
    fn add_function(
        &mut self,
        linker: &mut Linker<'_>,
        target: Target,
        (symbol, name): (Symbol, Name),
        file: FileId,
        tags: Tags,
    ) {
        let program = self.program;
        let (source, decl) = (program.source(symbol.source), program.decl(symbol));
        let (mut qualified, package) = program.qualified_and_package(symbol);
        if name != decl.name {
            let separator = program.rules(symbol.source).options().separator;
            qualified =
                [package.as_str(), if package.is_empty() { "" } else { separator }, name.as_str()]
                    .concat();
        }
        let [outer, own] = program.guard(symbol);
        let mut named_tags = Vec::from_iter(decl.tags().chain(annotation_tags(program, symbol)));
        named_tags.extend(linker.doubtful_hooks.contains(&symbol).then_some("maybe-hook"));
        named_tags.dedup();
        let function = NewFunction {
            name: name.as_str(),
            qualified: &qualified,
            package: package.as_str(),
            parameters: &format!("({})", decl.label),
            alias: &Vec::from_iter(decl.aliases()).join(", "),
            condition: outer.and(own.as_str()).as_str(),
            language: source.language,
            location: Some(Location { file, line: decl.line }),
            end_line: decl.end_line,
            tags,
            named_tags: &named_tags,
            ..NewFunction::default()
        };
        let namesakes = namesake_key(program, symbol, &qualified);
        let standing = linker.evaluator.standing([Name::EMPTY; 2], symbol);
        let key = match target {
            Target::Generated(..) => generated_key(&source.path, name),
            _ => program.identity(symbol),
        };
        let id = self.builder.add_function(function, Identity { key, namesakes, standing });
        self.ids.insert((source.family, target), id);
    }

    fn add_top_level(&mut self, symbol: Symbol, file: FileId) {
        let (source, name) = (self.program.source(symbol.source), TOP_LEVEL);
        let function = NewFunction {
            name,
            qualified: &format!("{}:{name}", self.path),
            package: self.path,
            language: source.language,
            location: Some(Location { file, line: 1 }),
            end_line: source.facts().line_count,
            tags: Tags::TOP_LEVEL | inherited_tags(self.program, symbol),
            ..NewFunction::default()
        };
        // A file's declaration bears the name of its package, which a function may share.
        let key = !self.program.identity(symbol);
        let identity = Identity { key, namesakes: key, standing: Standing::Compiled };
        let id = self.builder.add_function(function, identity);
        self.ids.insert((source.family, Target::Declared(symbol)), id);
    }

    /// The function for a route whose handler is outside the tree.
    fn add_stand_in(&mut self, source: SourceId, name: Name, location: Location) {
        let (program, file) = (self.program, source.symbol(DeclId::FILE));
        let package = program.qualified_and_package(file).1;
        let separator =
            if package.is_empty() { "" } else { program.rules(source).options().separator };
        let function = NewFunction {
            name: name.as_str(),
            qualified: &[package.as_str(), separator, name.as_str()].concat(),
            package: package.as_str(),
            language: program.source(source).language,
            location: Some(location),
            end_line: location.line,
            tags: Tags::HOOK | inherited_tags(program, file),
            ..NewFunction::default()
        };
        let key = generated_key(&program.source(source).path, name);
        let identity = Identity { key, namesakes: key, standing: Standing::Compiled };
        let id = self.builder.add_function(function, identity);
        self.ids.insert((program.source(source).family, Target::Generated(source, name)), id);
    }

    fn add_closure(&mut self, source: SourceId, place: u32, file: FileId) {
        let (program, name) = (self.program, closures::NAME);
        let closure = &program.facts(source).closures()[place as usize];
        let owner = source.symbol(closure.owner);
        let (around, package) = program.qualified_and_package(owner);
        let separator =
            if around.is_empty() { "" } else { program.rules(source).options().separator };
        let [outer, own] = program.guard(owner);
        let function = NewFunction {
            name,
            qualified: &[&around, separator, name].concat(),
            package: package.as_str(),
            condition: outer.and(own.as_str()).as_str(),
            language: program.source(source).language,
            location: Some(Location { file, line: closure.start.0 }),
            end_line: closure.end.0,
            tags: Tags::CLOSURE | inherited_tags(program, owner),
            ..NewFunction::default()
        };
        let key = closures::key(program, source, place);
        let identity = Identity { key, namesakes: key, standing: Standing::Compiled };
        let id = self.builder.add_function(function, identity);
        self.ids.insert((program.source(source).family, Target::Closure(source, place)), id);
    }

    /// Comes after the functions of every source of the file.
    pub fn add_latent_slots(&mut self, linker: &mut Linker<'_>) {
        let Some(file) = self.file else { return };
        let (program, source) = (self.program, self.program.source(linker.source));
        for (id, decl) in linker.facts().decls() {
            let symbol = linker.source.symbol(id);
            if is_latent_slot(&mut linker.evaluator, symbol)
                && !self.ids.contains_key(&(source.family, Target::Declared(symbol)))
            {
                let (qualified, package) = program.qualified_and_package(symbol);
                let function = NewFunction {
                    name: decl.name.as_str(),
                    qualified: &qualified,
                    package: package.as_str(),
                    language: source.language,
                    location: Some(Location { file, line: decl.line }),
                    end_line: decl.end_line,
                    tags: Tags::ABSTRACT | inherited_tags(program, symbol),
                    ..NewFunction::default()
                };
                self.builder.add_latent(function, program.identity(symbol));
                self.latent.insert(symbol);
            }
        }
    }

    /// Comes after the functions and latent slots of every source of the file.
    pub fn add_links(&mut self, linker: &mut Linker<'_>) {
        let cut_flow = linker.cut_line.map(|line| CutFlow { path: self.path.into(), line });
        let is_in_tree = self.program.source(linker.source).origin == Origin::Tree;
        self.builder.graph.report().cut_flows.extend(cut_flow.filter(|_| is_in_tree));
        for hook in std::mem::take(&mut linker.hooks) {
            if let Some(function) = self.id_of(Target::Declared(hook), linker) {
                self.builder.add_hook(function);
            }
        }
        for [ty, supertype] in &linker.supertypes {
            self.builder.graph.add_supertype(ty, supertype);
        }
        for Record { function, line, byte_column, timing, fact } in
            std::mem::take(&mut linker.findings.records)
        {
            let function = function.and_then(|it| self.id_of(it, linker));
            self.builder.add_record(Record { function, line, byte_column, timing, fact });
        }
        for mut link in std::mem::take(&mut linker.links) {
            // With no candidate in the tree, what could not be bound must be outside it.
            if let Target::Unresolved(name) = link.callee
                && !matches!(link.reason, Reason::FunctionValue | Reason::NamedInTemplate)
                && !linker.has_candidate(name)
            {
                let is_certain = link.reason == Reason::UnknownName;
                link.confidence = if is_certain { Confidence::Exact } else { Confidence::Likely };
                (link.callee, link.reason) = (Target::External(name), Reason::Outside);
            }
            self.add_link(link, linker);
        }
    }

    fn add_link(&mut self, link: Link, linker: &mut Linker<'_>) -> Option<()> {
        let Link { line, byte_column, kind, confidence, timing, reason, .. } = link;
        if reason.follows_from_declarations() && !matches!(link.callee, Target::Declared(_)) {
            return None;
        }
        let (caller, callee) = (self.id_of(link.caller, linker)?, self.id_of(link.callee, linker)?);
        let note = self.builder.graph.text(link.note.as_str());
        let receiver = self.builder.graph.text(link.receiver.as_str());
        let location = Location { file: self.file.unwrap_or_default(), line };
        let site =
            CallSite { location, byte_column, kind, confidence, timing, reason, note, receiver };
        match reason.follows_from_declarations() {
            true => self.builder.add_implied_dispatch(caller, callee, site),
            false => self.builder.graph.add_call(caller, callee, site),
        }
        Some(())
    }

    /// `None` for a declaration of this file that is no function of the graph.
    fn id_of(&mut self, target: Target, linker: &mut Linker<'_>) -> Option<FunctionId> {
        let (program, user) = (self.program, self.program.source(linker.source));
        let family = match target {
            Target::Declared(Symbol { source, .. }) | Target::Closure(source, _) => {
                program.source(source).family
            }
            _ => user.family,
        };
        if let Some(&id) = self.ids.get(&(family, target)) {
            return Some(id);
        }

        let id = match target {
            Target::Declared(symbol) if self.latent.contains(&symbol) => {
                self.builder.import(program.identity(symbol))
            }
            Target::Declared(Symbol { source, .. })
            | Target::Generated(source, _)
            | Target::Closure(source, _)
                if program.source(source).path == user.path =>
            {
                return None;
            }
            Target::Generated(source, name) => {
                self.builder.import(generated_key(&program.source(source).path, name))
            }
            Target::Closure(source, place) => {
                self.builder.import(closures::key(program, source, place))
            }
            Target::Declared(symbol) => self.builder.import(program.identity(symbol)),
            Target::Outside(symbol) => {
                let defined = linker.evaluator.definition(symbol);
                self.add_external(Name::new(&program.qualified(symbol)), defined, linker)
            }
            Target::External(name) => self.add_external(name, None, linker),
            Target::Unresolved(name) => {
                let (key, name) = (name.stable_hash(2 * family as u64 + 1), name.as_str());
                let (language, tags) = (user.language, Tags::UNRESOLVED);
                let function =
                    NewFunction { name, qualified: name, language, tags, ..NewFunction::default() };
                self.add_shared(function, key)
            }
        };
        self.ids.insert((family, target), id);
        Some(id)
    }

    fn add_external(
        &mut self,
        whole: Name,
        defined: Option<Symbol>,
        linker: &mut Linker<'_>,
    ) -> FunctionId {
        let (program, user) = (self.program, self.program.source(linker.source));
        let (rules, qualified) = (program.rules(linker.source), whole.as_str());
        let defined =
            defined.or_else(|| rules.declaration_of(&mut linker.evaluator, linker.source, whole));
        let separator = rules.options().separator;
        let (owner, name) = qualified.rsplit_once(separator).unwrap_or(("", qualified));
        let aliases = linker.imported_names.get(qualified).into_iter().flatten();
        let function = NewFunction {
            name,
            qualified,
            alias: &Vec::from_iter(aliases.map(String::as_str)).join(", "),
            // An outside function is best known with its owner: `fmt.Println`.
            package: &owner[..owner.rfind(separator).max(owner.rfind('/')).unwrap_or(0)],
            language: user.language,
            definition: defined.and_then(|it| definition(program, it)),
            end_line: defined.map_or(0, |it| program.decl(it).end_line),
            tags: Tags::EXTERNAL,
            ..NewFunction::default()
        };
        self.add_shared(function, whole.stable_hash(2 * user.family as u64))
    }

    fn add_shared(&mut self, function: NewFunction<'_>, key: u64) -> FunctionId {
        *self.shared.entry(key).or_insert_with(|| self.builder.add_shared(function, key))
    }

    pub fn finish(mut self) -> Fragment {
        self.builder.graph.report().dependencies = self.program.dependencies();
        self.builder.finish()
    }
}

/// Like [`Program::identity`], for a generated function of the file at `path`.
fn generated_key(path: &str, name: Name) -> u64 {
    name.stable_hash(!xxh3_64(path.as_bytes()))
}

fn definition<'p>(program: &Program<'p>, symbol: Symbol) -> Option<Definition<'p>> {
    Some(Definition {
        path: &program.source(symbol.source).path,
        line: program.decl(symbol).line,
        package: &program.unit_of(symbol.source)?.unit.package,
    })
}
