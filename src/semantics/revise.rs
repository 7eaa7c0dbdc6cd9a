//! Brings a linked graph up to date with edits that leave the surfaces of their files as they were.
//!
//! No other file's calls can change then, so only the edited files are linked again. The result is
//! the graph that linking everything would give. Where that is not certain, there is none.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::{Assembler, Listing};
use super::links::Output;
use super::{BATCH_SIZE, Evaluator, Extent, Input, Link, Program, SourceId, Target, namesakes};
use crate::facts::{FileFacts, Name};
use crate::graph::{Builder, FileId, FunctionId, Graph, Tags};

/// One file's facts, which have the same surface before and after.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub before: &'a FileFacts,
    /// One of the input's sources.
    pub after: &'a FileFacts,
}

/// How far from an edited source the input's sources must have their bodies.
pub const REVISION_REACH: usize = BATCH_SIZE;

/// `graph` was linked from the same input, before the edits.
pub fn revise<'a>(input: Input<'a>, edits: &[Edit<'a>], graph: Graph) -> Option<Graph> {
    let (mut program, mut graph) = rayon::join(|| Program::new(input), || Builder::from(graph));
    let relinked = relink(&mut program, edits)?;
    let links = || relinked.iter().flat_map(|it| it.before.iter().chain(&it.after));

    let mut listed = Listed::new(&program, graph.so_far());
    for target in links().flat_map(|link| [link.caller, link.callee]) {
        if let Target::Declared(symbol) = target {
            listed.cover(graph.so_far(), program.source(symbol.source).file?)?;
        }
    }
    let (function_count, uses_before) = (graph.so_far().function_count(), graph.uses());
    let unknown_names = unknown_names(&program, graph.so_far(), links());
    let mut assembler = Assembler::resume(&program, &mut graph, unknown_names);
    for (id, listing) in listed.by_file.values().flatten() {
        assembler.recall(listing.symbol, *id);
    }
    for edited in &relinked {
        let newcomers = [&edited.before, &edited.after]
            .map(|links| first_uses(&mut assembler, links, edited.file));
        if newcomers[0] != newcomers[1]
            || assembler.graph.so_far().function_count() > function_count
        {
            return None;
        }
    }

    for edited in &relinked {
        listed.cover(assembler.graph.so_far(), edited.file)?;
        move_functions(&program, edited, &listed.by_file[&edited.file], assembler.graph);
    }
    assembler.graph.withdraw_sites(&Vec::from_iter(relinked.iter().map(|it| it.file)));
    let after = relinked.iter().flat_map(|it| &it.after);
    after.filter(|link| is_written(link)).for_each(|&link| assembler.add_link(link));
    for Edit { before, after } in edits {
        let broken = &mut graph.report().files_with_syntax_errors;
        *broken =
            *broken + u32::from(after.has_syntax_errors) - u32::from(before.has_syntax_errors);
    }
    rank_variants_again(&mut graph, &uses_before, &mut listed)?;
    Some(graph.finish())
}

/// All of an edited source's links, in order.
struct Relinked {
    source: SourceId,
    file: FileId,
    before: Vec<Link>,
    after: Vec<Link>,
}

/// Links each edited source's batch both ways, and makes sure that nothing else in it differs.
fn relink<'a>(program: &mut Program<'a>, edits: &[Edit<'a>]) -> Option<Vec<Relinked>> {
    let source_of = |edit: &Edit<'_>| {
        program.source_ids().find(|&source| std::ptr::eq(program.facts(source), edit.after))
    };
    let edited: Vec<SourceId> = edits.iter().map(source_of).collect::<Option<_>>()?;
    let batch = |source: SourceId| source.index() / BATCH_SIZE;
    let is_near = |&source: &SourceId| edited.iter().any(|&it| batch(it) == batch(source));
    let sources: Vec<SourceId> = program.source_ids().filter(is_near).collect();
    let [before, after]: [Vec<Output>; 2] = [false, true].map(|is_after| {
        for (&source, edit) in edited.iter().zip(edits) {
            program.replace_facts(source, if is_after { edit.after } else { edit.before });
        }
        program.in_batches_of(&sources, |it, source| it.link_source(source, Extent::Calls))
    });

    let mut relinked = Vec::new();
    for ((source, before), after) in sources.into_iter().zip(before).zip(after) {
        let [(declared_before, written_before), (declared_after, written_after)] =
            [&before.links, &after.links].map(|links| declared_and_written(links));
        if (before.functions, before.hooks, declared_before)
            != (after.functions, after.hooks, declared_after)
        {
            return None;
        } else if edited.contains(&source) {
            let file = program.source(source).file?;
            relinked.push(Relinked { source, file, before: before.links, after: after.links });
        } else if written_before != written_after {
            return None;
        }
    }
    Some(relinked)
}

/// The links that follow from declarations, without their lines; and those that sites give.
fn declared_and_written(links: &[Link]) -> (Vec<Link>, Vec<Link>) {
    let (written, mut declared): (_, Vec<Link>) = links.iter().copied().partition(is_written);
    declared.iter_mut().for_each(|link| link.line = 0);
    (declared, written)
}

fn is_written(link: &Link) -> bool {
    !link.reason.follows_from_declarations()
}

/// The functions that linking makes when it comes to these links of `file`, in that order. The ids
/// of all that are made later depend on it.
fn first_uses(assembler: &mut Assembler<'_>, links: &[Link], file: FileId) -> Vec<FunctionId> {
    let ends = links.iter().flat_map(|&link| assembler.ends(link).0).flatten();
    let mut made: Vec<FunctionId> = ends.collect();
    let mut seen = FxHashSet::default();
    made.retain(|&id| assembler.graph.so_far().function(id).is(MADE_ON_USE) && seen.insert(id));
    let used_earlier = assembler.graph.called_before(file, &seen);
    made.retain(|id| !used_earlier.contains(id));
    made
}

const MADE_ON_USE: Tags = Tags::EXTERNAL.union(Tags::UNRESOLVED).union(Tags::TOP_LEVEL);

/// The names of unresolved calls among `links` that no function of their family bears.
fn unknown_names<'l>(
    program: &Program<'_>,
    graph: &Graph,
    links: impl Iterator<Item = &'l Link>,
) -> FxHashSet<(usize, Name)> {
    let unresolved = links.filter_map(|link| match link.callee {
        Target::Unresolved(name) => Some((program.source(link.source).family, name)),
        _ => None,
    });
    let mut names: FxHashSet<(usize, Name)> = unresolved.collect();
    let (texts, families) =
        (FxHashSet::from_iter(names.iter().map(|it| it.1.as_str())), program.families());
    for function in graph.functions().filter(|it| !it.is(MADE_ON_USE) && texts.contains(it.name()))
    {
        if let Some(&family) = families.get(function.language()) {
            names.remove(&(family, Name::new(function.name())));
        }
    }
    names
}

fn move_functions(
    program: &Program<'_>,
    edited: &Relinked,
    functions: &[(FunctionId, Listing)],
    graph: &mut Builder,
) {
    for (id, listing) in functions {
        let decl = program.decl(listing.symbol);
        graph.set_lines(*id, decl.line, decl.end_line);
    }
    graph.set_line_count(edited.file, program.facts(edited.source).line_count);
}

/// Which variant is preferred depends on how much each is used.
fn rank_variants_again(
    graph: &mut Builder,
    uses_before: &[u32],
    listed: &mut Listed<'_>,
) -> Option<()> {
    let uses = graph.uses();
    for index in (0..uses.len()).filter(|&index| uses[index] != uses_before[index]) {
        let so_far = graph.so_far();
        let mut ids: Vec<FunctionId> = so_far.variants(so_far.function_at(index).id).collect();
        if ids.len() > 1 {
            ids.sort();
            let standing = |id| Some((id, listed.listing(so_far, id)?.standing));
            let variants = ids.into_iter().map(standing).collect::<Option<_>>()?;
            graph.set_variants(&namesakes::rank(variants, &uses));
        }
    }
    Some(())
}

/// Which declaration each function of the graph stands for, worked out for few files.
struct Listed<'p> {
    program: &'p Program<'p>,
    /// For each file, its first function.
    starts: FxHashMap<FileId, usize>,
    by_file: FxHashMap<FileId, Vec<(FunctionId, Listing)>>,
}

impl<'p> Listed<'p> {
    fn new(program: &'p Program<'p>, graph: &Graph) -> Listed<'p> {
        let mut starts = FxHashMap::default();
        for function in graph.functions().filter(|it| !it.is(MADE_ON_USE)) {
            if let Some(location) = function.location() {
                starts.entry(location.file).or_insert(function.id.index());
            }
        }
        Listed { program, starts, by_file: FxHashMap::default() }
    }

    /// `None` if the file does not list just the functions that the graph has for it.
    fn cover(&mut self, graph: &Graph, file: FileId) -> Option<()> {
        if self.by_file.contains_key(&file) {
            return Some(());
        }
        let (program, mut evaluator) = (self.program, Evaluator::new(self.program));
        let sources = program.source_ids().filter(|&it| program.source(it).file == Some(file));
        let listings: Vec<Listing> = sources.flat_map(|it| evaluator.list_functions(it)).collect();
        let start = self.starts.get(&file).copied().unwrap_or(graph.function_count());
        let functions: Vec<_> = (start..graph.function_count())
            .map(|index| graph.function_at(index))
            .take_while(|it| !it.is(MADE_ON_USE) && it.location().is_some_and(|it| it.file == file))
            .collect();
        let names = functions.iter().map(|function| function.qualified());
        names.eq(listings.iter().map(|listing| &*listing.qualified)).then(|| {
            self.by_file.insert(file, functions.iter().map(|it| it.id).zip(listings).collect());
        })
    }

    fn listing(&mut self, graph: &Graph, id: FunctionId) -> Option<&Listing> {
        let file = graph.function(id).location()?.file;
        self.cover(graph, file)?;
        self.by_file[&file].iter().find(|it| it.0 == id).map(|it| &it.1)
    }
}
