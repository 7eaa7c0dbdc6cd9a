//! One file's facts to its fragment of the graph.
//!
//! [`link_file`] is pure: its result depends only on the file and on the names that it reports
//! having read. So any file can be linked alone, on any thread, and need not be linked again until
//! one of those names changes.

mod closures;
mod dependencies;
mod flows;
mod forwards;
mod fragment;
mod frameworks;
mod functions;
mod handover;
mod overrides;
mod receivers;
mod sites;
mod symbols;
mod timing;
mod untyped;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::FileFacts;
use crate::graph::Fragment;
use crate::lang::frameworks::Frameworks;
use crate::semantics::{Database, Evaluator, Link, NameHash, Program, Read, SourceId, Symbol};
pub use dependencies::{imports_are_pending, link_opened};
pub use forwards::{Declared, link_forward};
use fragment::FragmentWriter;
pub use uses::{Use, link_uses};

pub struct LinkedFile {
    pub fragment: Fragment,
    /// Every name that was looked up for it, found or not, in order of hash.
    pub names_read: Vec<NameHash>,
    /// It has asked for a dependency that is not loaded yet, and must be linked again once that is.
    pub is_pending: bool,
}

impl LinkedFile {
    fn new(fragment: Fragment, program: &Program<'_>) -> LinkedFile {
        LinkedFile { fragment, names_read: program.names_read(), is_pending: program.is_pending() }
    }
}

/// How much of the graph to make.
#[derive(Clone, Copy)]
pub enum Extent<'f> {
    /// The functions alone, which is quick and enough to search.
    Functions,
    /// The calls too, with what these frameworks add.
    Calls(&'f Frameworks),
}

/// Links the file whose own source is `file`, with any that it embeds.
pub fn link_file(database: &Database, file: SourceId, extent: Extent<'_>) -> LinkedFile {
    let program = Program::new(database);
    let sources = std::iter::successors(Some(file), |&it| program.embedded_in(it));
    let mut linkers: Vec<Linker<'_>> = sources.map(|it| Linker::new(&program, it)).collect();
    linkers.retain(|it| program.rules(it.source).is_in_graph(&program, it.source));
    let Some(file) = linkers.first().map(|it| it.source) else {
        let fragment = crate::graph::FragmentBuilder::default().finish();
        return LinkedFile::new(fragment, &program);
    };
    if let Extent::Calls(frameworks) = extent {
        linkers.iter_mut().for_each(|linker| linker.link(frameworks));
    }
    let mut writer = FragmentWriter::new(&program, file);
    linkers.iter_mut().for_each(|linker| writer.add_functions(linker));
    linkers.iter_mut().for_each(|linker| writer.add_latent_slots(linker));
    if let Extent::Calls(_) = extent {
        linkers.iter_mut().for_each(|linker| writer.add_symbols(linker));
    }
    linkers.iter_mut().for_each(|linker| writer.add_links(linker));
    LinkedFile::new(writer.finish(), &program)
}

/// Gathers the links of one source.
struct Linker<'p> {
    program: &'p Program<'p>,
    source: SourceId,
    evaluator: Evaluator<'p>,
    /// See [`Linker::of_tree_alone`].
    tree_evaluator: Evaluator<'p>,
    /// See [`Linker::note_imported_names`].
    imported_names: BTreeMap<String, BTreeSet<String>>,
    links: Vec<Link>,
    /// Functions that something outside the tree may call.
    hooks: Vec<Symbol>,
    /// Those of them that count only because their class has an outside base of which nothing is known.
    doubtful_hooks: BTreeSet<Symbol>,
    findings: frameworks::Findings,
    /// Each of its types with each supertype, as receivers are spelled.
    supertypes: BTreeSet<[String; 2]>,
    /// The closures that are stored or returned, by their places in the source.
    escaped: BTreeSet<u32>,
    known_ends: sites::KnownEnds,
    holders: symbols::Holders,
    /// Whether a trace at the current site has run out of steps.
    ran_out: bool,
    /// The first line at which one did.
    cut_line: Option<u32>,
}

impl<'p> Linker<'p> {
    fn new(program: &'p Program<'p>, source: SourceId) -> Linker<'p> {
        program.depend_on(Read::File(source));
        let evaluator = Evaluator::new(program, source);
        let (links, hooks, supertypes, escaped, known_ends, ran_out, cut_line) = Default::default();
        Linker {
            program,
            source,
            evaluator,
            tree_evaluator: Evaluator::of_tree_alone(program, source),
            imported_names: BTreeMap::new(),
            links,
            hooks,
            doubtful_hooks: BTreeSet::new(),
            findings: frameworks::Findings::default(),
            supertypes,
            escaped,
            known_ends,
            holders: symbols::Holders::default(),
            ran_out,
            cut_line,
        }
    }

    fn link(&mut self, frameworks: &'p Frameworks) {
        if !self.program.source(self.source).is_library() {
            self.follow_imports();
            self.facts().sites().iter().for_each(|site| self.link_site(site));
            let rules = frameworks.of_family(self.program.source(self.source).family);
            self.link_overrides(rules);
            // These need no unit, so they can wait until the file is linked for good.
            if !self.program.is_pending() {
                self.link_frameworks(rules);
                self.note_imported_names();
            }
        }
        let rules = self.program.rules(self.source);
        rules.more_links(&mut self.evaluator, self.source, &mut self.links);
        self.separate_closures();
        self.mark_scheduled();
    }

    /// Frameworks' rules name a library's functions as its users import them, and not as its source
    /// declares them. So they are matched without dependencies, and hold alike on every machine.
    fn of_tree_alone(&mut self) -> &mut Evaluator<'p> {
        if self.program.has_units() { &mut self.tree_evaluator } else { &mut self.evaluator }
    }

    fn facts(&self) -> &'p FileFacts {
        self.program.facts(self.source)
    }
}
