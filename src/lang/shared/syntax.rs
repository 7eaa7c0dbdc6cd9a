//! A parsed file as a flat array of nodes.
//!
//! One cursor walk copies tree-sitter's tree, which is then dropped. Steps between these nodes cost
//! next to nothing, comments are gone, and depth is bounded, so an extractor may recurse freely.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::{Once, OnceLock};

use tree_sitter::{Language, ParseOptions, Parser, Tree};

use super::rewritten::Rewritten;
use crate::facts::{FileFacts, Name, Recorder};

/// Nodes deeper than this are left out. Generated `else if` chains reach several hundred.
pub const MAX_DEPTH: usize = 2000;

/// Parsing stops after this many of tree-sitter's rounds of 100 steps, which keeps one file under
/// a gigabyte. The densest real files that we know of take about a third of it.
const MAX_PARSE_ROUNDS: usize = 100_000;

pub struct Grammar {
    load: fn() -> Language,
    tables: OnceLock<Tables>,
}

struct Tables {
    language: Language,
    /// By kind id: the kind's name, and whether it is a rule rather than a token.
    kinds: Vec<(&'static str, bool)>,
    fields: Vec<&'static str>,
}

impl Grammar {
    pub const fn new(load: fn() -> Language) -> Grammar {
        Grammar { load, tables: OnceLock::new() }
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let language = (self.load)();
            let keep = |text: Option<&str>| Name::new(text.unwrap_or_default()).as_str();
            let kinds = (0..language.node_kind_count() as u16)
                .map(|id| (keep(language.node_kind_for_id(id)), language.node_kind_is_named(id)))
                .chain([("ERROR", true)])
                .collect();
            let fields = 0..=language.field_count() as u16;
            let fields = fields.map(|id| keep(language.field_name_for_id(id))).collect();
            Tables { language, kinds, fields }
        })
    }

    /// Parses `text` and has `extract` record its facts.
    pub fn extract(
        &'static self,
        text: &str,
        extract: impl FnOnce(Node<'_>, &mut Recorder),
    ) -> Result<FileFacts, String> {
        Ok(self.parse(text)?.record(extract))
    }

    /// Like [`Self::extract`], but the parser is given `rewritten` in place of `text`.
    pub fn extract_rewritten(
        &'static self,
        text: &str,
        rewritten: &Rewritten<'_>,
        extract: impl FnOnce(Node<'_>, &mut Recorder),
    ) -> Result<FileFacts, String> {
        Ok(self.parse_mapped(text, rewritten.text(), rewritten.original_offsets())?.record(extract))
    }

    pub fn parse<'s>(&'static self, text: &'s str) -> Result<Syntax<'s>, String> {
        self.parse_mapped(text, text, |offset| offset)
    }

    /// Parses `range` of `text` alone, such as a macro's arguments. `fragment` has that range after
    /// `prefix_length` bytes that make it valid by itself: `fn f(){`.
    pub fn parse_fragment<'s>(
        &'static self,
        text: &'s str,
        range: Range<usize>,
        fragment: &str,
        prefix_length: usize,
    ) -> Result<Syntax<'s>, String> {
        let in_text = |at: usize| (at.saturating_sub(prefix_length) + range.start).min(range.end);
        self.parse_mapped(text, fragment, in_text)
    }

    /// `in_text` turns offsets in `parsed`, which it is given in rising order, to those in `text`.
    fn parse_mapped<'s>(
        &'static self,
        text: &'s str,
        parsed: &str,
        in_text: impl FnMut(usize) -> usize,
    ) -> Result<Syntax<'s>, String> {
        let tree = self.bare_parse(parsed).ok_or("too large or tangled to parse")?;
        let mut syntax = Syntax {
            text,
            tables: self.tables(),
            nodes: Vec::with_capacity(tree.root_node().descendant_count()),
            has_errors: tree.root_node().has_error(),
            is_cut: false,
        };
        syntax.copy(&tree, in_text);
        Ok(syntax)
    }

    /// tree-sitter's own work and no more, which the benchmarks compare against.
    pub fn bare_parse(&self, text: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.tables().language).ok()?;
            let mut rounds = 0;
            let mut spend = |_: &_| {
                rounds += 1;
                if rounds > MAX_PARSE_ROUNDS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let options = ParseOptions::new().progress_callback(&mut spend);
            let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(options))
        })
    }
}

/// Has tree-sitter allocate with mimalloc, which parses about a tenth faster.
///
/// # Safety
///
/// No tree-sitter object may exist yet, and no other thread may be making one.
pub unsafe fn use_fast_allocator() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    static ONCE: Once = Once::new();
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: the four are of one family, and the caller vouches for the timing.
    ONCE.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
}

pub struct Syntax<'s> {
    text: &'s str,
    tables: &'static Tables,
    /// Each node comes before its descendants.
    nodes: Vec<Record>,
    pub has_errors: bool,
    is_cut: bool,
}

#[derive(Clone, Copy)]
struct Record {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    /// The index just past its last descendant.
    after: u32,
}

impl Syntax<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    fn record(&self, extract: impl FnOnce(Node<'_>, &mut Recorder)) -> FileFacts {
        let mut recorder = Recorder::new(self.text);
        extract(self.root(), &mut recorder);
        let mut facts = recorder.finish();
        facts.has_syntax_errors = self.has_errors;
        if self.is_cut {
            facts.problem = Some(format!("read in part: nested over {MAX_DEPTH} levels deep"));
        }
        facts
    }

    fn copy(&mut self, tree: &Tree, mut in_text: impl FnMut(usize) -> usize) {
        let error_kind = self.tables.kinds.len() as u16 - 1;
        let mut cursor = tree.walk();
        // Each open node's index, its end as the parser saw it, and how many siblings follow it.
        let mut open: Vec<(usize, usize, u32)> = Vec::new();
        // Asking the cursor for a sibling that is not there is slow, so they are counted.
        let mut siblings_left = 0;
        loop {
            let node = cursor.node();
            let kind = node.kind_id().min(error_kind);
            let (name, is_named) = self.tables.kinds[kind as usize];
            if !(is_named && name.ends_with("comment")) {
                let is_bracket = !is_named && matches!(name, "(" | ")" | "{" | "}");
                let field = if is_bracket { 0 } else { cursor.field_id().map_or(0, u16::from) };
                let (index, start) = (self.nodes.len(), in_text(node.start_byte()) as u32);
                self.nodes.push(Record { kind, field, start, end: start, after: index as u32 + 1 });
                if node.child_count() > 0 {
                    self.is_cut |= open.len() == MAX_DEPTH;
                    if open.len() < MAX_DEPTH && cursor.goto_first_child() {
                        open.push((index, node.end_byte(), siblings_left));
                        siblings_left = node.child_count() - 1;
                        continue;
                    }
                }
                self.nodes[index].end = in_text(node.end_byte()) as u32;
            }
            while siblings_left == 0 || !cursor.goto_next_sibling() {
                let Some((parent, end, siblings)) = open.pop() else { return };
                siblings_left = siblings;
                self.nodes[parent].after = self.nodes.len() as u32;
                self.nodes[parent].end = in_text(end) as u32;
                cursor.goto_parent();
            }
            siblings_left -= 1;
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    syntax: &'t Syntax<'t>,
    index: u32,
}

impl<'t> Node<'t> {
    fn record(self) -> &'t Record {
        &self.syntax.nodes[self.index as usize]
    }

    /// The grammar's name for it; a token's is its text.
    pub fn kind(self) -> &'static str {
        self.syntax.tables.kinds[self.record().kind as usize].0
    }

    pub fn is_named(self) -> bool {
        self.syntax.tables.kinds[self.record().kind as usize].1
    }

    /// The field of its parent that it fills, or "".
    pub fn role(self) -> &'static str {
        self.syntax.tables.fields[self.record().field as usize]
    }

    pub fn start(self) -> usize {
        self.record().start as usize
    }

    pub fn end(self) -> usize {
        self.record().end as usize
    }

    pub fn text(self) -> &'t str {
        self.syntax.text.get(self.start()..self.end()).unwrap_or_default()
    }

    /// The whole file.
    pub fn file_text(self) -> &'t str {
        self.syntax.text
    }

    pub fn name(self) -> Name {
        Name::new(self.text())
    }

    /// Its children, tokens included.
    pub fn parts(self) -> impl Iterator<Item = Node<'t>> + Clone + use<'t> {
        let (syntax, after) = (self.syntax, self.record().after);
        let at = move |index: u32| (index < after).then_some(Node { syntax, index });
        std::iter::successors(at(self.index + 1), move |node| at(node.record().after))
    }

    /// Its named children.
    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone + use<'t> {
        self.parts().filter(|node| node.is_named())
    }

    /// Every node inside it, each before its own.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'t>> + use<'t> {
        (self.index + 1..self.record().after).map(move |index| Node { index, ..self })
    }

    pub fn first(self) -> Option<Node<'t>> {
        self.children().next()
    }

    pub fn field(self, role: &str) -> Option<Node<'t>> {
        self.parts().find(|node| node.role() == role)
    }

    /// The named children in the field `role`.
    pub fn fields(self, role: &'static str) -> impl Iterator<Item = Node<'t>> + Clone + use<'t> {
        self.children().filter(move |node| node.role() == role)
    }

    /// The children of the child in the field `role`, if there is one.
    pub fn inside(self, role: &str) -> impl Iterator<Item = Node<'t>> + Clone + use<'t> {
        self.field(role).into_iter().flat_map(Node::children)
    }

    /// Its first child or token of `kind`.
    pub fn child(self, kind: &str) -> Option<Node<'t>> {
        self.parts().find(|node| node.kind() == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }
}

/// `(kind role: (kind "text"))`, for looking at what a grammar makes of something.
impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.role().is_empty() {
            write!(out, "{}: ", self.role())?;
        }
        write!(out, "({}", self.kind())?;
        if self.first().is_none() {
            write!(out, " {:?}", self.text())?;
        }
        self.children().try_for_each(|child| write!(out, " {child:?}"))?;
        write!(out, ")")
    }
}
