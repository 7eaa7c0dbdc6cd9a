//! Takes DOT text and yields its nodes and edges, each with the attributes that Graphviz gives it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::attributes::{Arrow, Attributes};
use super::lexer::{Kind, Lexer, Token};
use super::node::{Node, Producer, is_doxygen_id};
use crate::formats::input::{MAX_NESTING, too_deep};
use crate::formats::unit::ensure_call_limit;

#[derive(Default)]
pub(super) struct Drawing<'a> {
    pub(super) producer: Producer,
    pub(super) graph_count: usize,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) edges: Vec<Edge>,
}

pub(super) struct Edge {
    /// An index of [`Drawing::nodes`], as is `head`.
    pub(super) tail: usize,
    pub(super) head: usize,
    pub(super) line: u32,
    pub(super) arrow: Arrow,
}

pub(super) struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The next one.
    token: Token<'a>,
    drawing: Drawing<'a>,
    node_indexes: FxHashMap<Cow<'a, str>, usize>,
    /// Doxygen numbers its nodes afresh in each graph.
    doxygen_indexes: FxHashMap<Cow<'a, str>, usize>,
    /// In a strict graph, the one edge from each tail to each head.
    strict_edges: Option<FxHashMap<(usize, usize), usize>>,
    /// Every mention of a node, so that those in a pair of braces are a range of them.
    mentions: Vec<usize>,
    subgraphs: Vec<Subgraph<'a>>,
    /// By its parent and its name.
    subgraph_indexes: FxHashMap<(usize, Cow<'a, str>), usize>,
}

/// A graph or a subgraph. One that is named again keeps what it had.
#[derive(Default)]
struct Subgraph<'a> {
    defaults: Defaults<'a>,
    nodes: BTreeSet<usize>,
    /// The mentions that are not in `nodes` yet. Few subgraphs are the end of an edge.
    mentions: Vec<Range<usize>>,
}

/// What `node [...]` and `edge [...]` give to those that are made after them.
#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Arrow,
}

/// The braces that a statement is in.
struct Scope<'a> {
    subgraph: usize,
    depth: usize,
    /// Its own, over those of the scopes around it.
    defaults: Defaults<'a>,
}

/// What stands on one side of an arrow.
enum End {
    Nodes(Vec<usize>),
    Subgraph(usize),
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Result<Parser<'a>> {
        let mut lexer = Lexer::new(text);
        Ok(Parser {
            token: lexer.next()?,
            lexer,
            drawing: Drawing::default(),
            node_indexes: FxHashMap::default(),
            doxygen_indexes: FxHashMap::default(),
            strict_edges: None,
            mentions: Vec::new(),
            subgraphs: Vec::new(),
            subgraph_indexes: FxHashMap::default(),
        })
    }

    /// Graphs may follow one another, and then share their nodes.
    pub(super) fn graphs(mut self) -> Result<Drawing<'a>> {
        loop {
            self.header()?;
            self.drawing.graph_count += 1;
            self.doxygen_indexes = FxHashMap::default();
            self.subgraphs.push(Subgraph::default());
            let subgraph = self.subgraphs.len() - 1;
            self.statements(Scope { subgraph, depth: 0, defaults: Defaults::default() })?;
            if self.token.kind == Kind::End {
                return Ok(self.drawing);
            }
        }
    }

    pub(super) fn header(&mut self) -> Result<()> {
        self.strict_edges = self.eat("strict")?.then(FxHashMap::default);
        self.expect("digraph")?;
        if self.token.is_id() {
            self.drawing.producer = Producer::of_graph(&self.advance()?.text);
        }
        self.expect("{")
    }

    /// Reads up to and including the closing brace.
    fn statements(&mut self, mut scope: Scope<'a>) -> Result<()> {
        ensure!(scope.depth < MAX_NESTING, "line {}: {}", self.token.line, too_deep());
        while !self.eat("}")? {
            if !self.eat(";")? && !self.eat(",")? {
                self.statement(&mut scope)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, scope: &mut Scope<'a>) -> Result<()> {
        let first = if self.is_at_subgraph() {
            self.subgraph(scope)?
        } else {
            let id = self.id("a node, an edge or `}`")?;
            if self.eat("=")? {
                return self.id("a value").map(drop);
            }
            if self.token.is("[") && ["node", "edge", "graph"].iter().any(|it| id.is(it)) {
                return self.defaults(id, scope);
            }
            self.node_list(id, scope)?
        };
        ensure!(!self.token.is("--"), "line {}: expected `->` in a digraph", self.token.line);
        let mut ends = vec![(first, 0)];
        while self.eat("->")? {
            let line = self.token.line;
            let end = if self.is_at_subgraph() {
                self.subgraph(scope)?
            } else {
                self.id("a node").and_then(|id| self.node_list(id, scope))?
            };
            ends.push((end, line));
        }
        let attributes = self.attributes()?;
        if let [(End::Nodes(nodes), _)] = &ends[..] {
            nodes.iter().for_each(|&node| self.drawing.nodes[node].describe(&attributes));
        }
        for ((tails, _), (heads, line)) in ends.iter().zip(&ends[1..]) {
            self.connect([tails, heads], *line, attributes.arrow, scope.defaults.edge)?;
        }
        Ok(())
    }

    fn defaults(&mut self, keyword: Token<'a>, scope: &mut Scope<'a>) -> Result<()> {
        let attributes = self.attributes()?;
        // cflow does not quote a function named `edge`, but only functions have labels.
        if self.drawing.producer == Producer::Cflow && attributes.label.is_some() {
            let node = self.mention(keyword, scope)?;
            self.drawing.nodes[node].describe(&attributes);
            return Ok(());
        }
        for defaults in [&mut scope.defaults, &mut self.subgraphs[scope.subgraph].defaults] {
            if keyword.is("node") {
                defaults.node = attributes.over(&defaults.node);
            } else if keyword.is("edge") {
                defaults.edge = attributes.arrow.over(defaults.edge);
            }
        }
        Ok(())
    }

    fn is_at_subgraph(&self) -> bool {
        self.token.is("{") || self.token.is("subgraph") && self.drawing.producer != Producer::Cflow
    }

    fn subgraph(&mut self, parent: &Scope<'a>) -> Result<End> {
        let mut subgraph = self.subgraphs.len();
        if self.eat("subgraph")? && self.token.is_id() {
            let key = (parent.subgraph, self.advance()?.text);
            subgraph = *self.subgraph_indexes.entry(key).or_insert(subgraph);
        }
        if subgraph == self.subgraphs.len() {
            self.subgraphs.push(Subgraph::default());
        }
        // Older Graphviz lets a subgraph be named with no braces.
        if self.eat("{")? {
            let (own, outer) = (&self.subgraphs[subgraph].defaults, &parent.defaults);
            let defaults =
                Defaults { node: own.node.over(&outer.node), edge: own.edge.over(outer.edge) };
            let start = self.mentions.len();
            self.statements(Scope { subgraph, depth: parent.depth + 1, defaults })?;
            self.subgraphs[subgraph].mentions.push(start..self.mentions.len());
        }
        Ok(End::Subgraph(subgraph))
    }

    fn node_list(&mut self, first: Token<'a>, scope: &Scope<'a>) -> Result<End> {
        let mut nodes = vec![self.mention(first, scope)?];
        while self.eat(",")? && self.token.is_id() && !self.is_at_subgraph() {
            let id = self.advance()?;
            nodes.push(self.mention(id, scope)?);
        }
        Ok(End::Nodes(nodes))
    }

    /// Records a node and drops its ports.
    fn mention(&mut self, id: Token<'a>, scope: &Scope<'a>) -> Result<usize> {
        while self.eat(":")? {
            self.id("a port")?;
        }
        let indexes = if is_doxygen_id(&id.text) {
            &mut self.doxygen_indexes
        } else {
            &mut self.node_indexes
        };
        let index = *indexes.entry(id.text.clone()).or_insert_with(|| {
            self.drawing.nodes.push(Node::new(id, scope.defaults.node.clone()));
            self.drawing.nodes.len() - 1
        });
        self.mentions.push(index);
        Ok(index)
    }

    fn connect(&mut self, ends: [&End; 2], line: u32, stated: Arrow, default: Arrow) -> Result<()> {
        let [tail_count, head_count] = ends.map(|end| self.gather(end));
        let count = tail_count.saturating_mul(head_count);
        ensure_call_limit(self.drawing.edges.len().saturating_add(count), line)?;
        if count == 0 {
            return Ok(());
        }
        let [tails, heads] = ends.map(|end| match end {
            End::Nodes(nodes) => nodes.clone(),
            End::Subgraph(index) => self.subgraphs[*index].nodes.iter().copied().collect(),
        });
        let edges = &mut self.drawing.edges;
        for (tail, head) in tails.iter().flat_map(|&tail| heads.iter().map(move |&it| (tail, it))) {
            let strict = self.strict_edges.as_mut();
            let index = strict.map(|known| *known.entry((tail, head)).or_insert(edges.len()));
            match index.and_then(|index| edges.get_mut(index)) {
                Some(edge) => edge.arrow = stated.over(edge.arrow),
                None => edges.push(Edge { tail, head, line, arrow: stated.over(default) }),
            }
        }
        Ok(())
    }

    /// Brings a subgraph's nodes up to date. Returns how many nodes `end` has.
    fn gather(&mut self, end: &End) -> usize {
        match end {
            End::Nodes(nodes) => nodes.len(),
            End::Subgraph(index) => {
                let Subgraph { nodes, mentions, .. } = &mut self.subgraphs[*index];
                nodes.extend(mentions.drain(..).flat_map(|range| &self.mentions[range]));
                nodes.len()
            }
        }
    }

    fn attributes(&mut self) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while self.eat("[")? {
            while !self.eat("]")? {
                let key = self.id("an attribute or `]`")?;
                let value = if self.eat("=")? { self.id("a value")? } else { Token::default() };
                attributes.set(&key.text, value);
                _ = self.eat(",")? || self.eat(";")?;
            }
        }
        Ok(attributes)
    }

    fn id(&mut self, expected: &str) -> Result<Token<'a>> {
        ensure!(self.token.is_id(), "line {}: expected {expected}", self.token.line);
        self.advance()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        ensure!(self.eat(text)?, "line {}: expected `{text}`", self.token.line);
        Ok(())
    }

    fn eat(&mut self, text: &str) -> Result<bool> {
        let is_next = self.token.is(text);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn advance(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.token, self.lexer.next()?))
    }
}
