//! Graphviz DOT. Takes a directed graph and yields its nodes as functions and its edges as calls.

mod lexer;
mod node;

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::input::{MAX_NESTING, too_deep};
use super::unit::{Unit, UnitCall, ensure_call_limit};
use crate::graph::{Confidence, EdgeKind};
use lexer::{Kind, Lexer, Token};
use node::{Node, Producer};

pub(super) fn is_dot(head: &str) -> bool {
    Parser::new(head).and_then(|mut parser| parser.header()).is_ok()
}

pub(super) fn parse(text: &str) -> Result<Unit> {
    let mut parser = Parser::new(text)?;
    // Graphs may follow one another, and then share their nodes.
    loop {
        parser.header()?;
        parser.statements(0)?;
        if parser.token.kind == Kind::End {
            break;
        }
    }
    let Parser { nodes, mut calls, producer, .. } = parser;
    for call in calls.iter_mut().filter(|call| nodes[call.callee].is_unknown_callee(producer)) {
        call.confidence = Confidence::Unresolved;
    }
    let functions = nodes.iter().map(|node| node.to_function(producer)).collect();
    Ok(Unit { functions, calls, ..Unit::new("dot", text) })
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The next one.
    token: Token<'a>,
    producer: Producer,
    nodes: Vec<Node<'a>>,
    node_indexes: FxHashMap<Cow<'a, str>, usize>,
    /// Every mention of a node, so that the nodes of a subgraph are a range of them.
    mentions: Vec<usize>,
    calls: Vec<UnitCall>,
}

/// The attributes that say something about a function or a call.
#[derive(Default)]
struct Attributes<'a> {
    label: Option<Token<'a>>,
    is_record: bool,
    kind: Option<EdgeKind>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Parser<'a>> {
        let mut lexer = Lexer::new(text);
        Ok(Parser {
            token: lexer.next()?,
            lexer,
            producer: Producer::Other,
            nodes: Vec::new(),
            node_indexes: FxHashMap::default(),
            mentions: Vec::new(),
            calls: Vec::new(),
        })
    }

    fn header(&mut self) -> Result<()> {
        self.eat("strict")?;
        self.expect("digraph")?;
        if self.token.is_id() {
            self.producer = Producer::of_graph(&self.advance()?.text);
        }
        self.expect("{")
    }

    /// Reads up to and including the closing brace.
    fn statements(&mut self, depth: usize) -> Result<()> {
        ensure!(depth < MAX_NESTING, "line {}: {}", self.token.line, too_deep());
        while !self.eat("}")? {
            if !self.eat(";")? && !self.eat(",")? {
                self.statement(depth)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, depth: usize) -> Result<()> {
        let mut tails = if self.is_at_subgraph() {
            self.subgraph(depth)?
        } else {
            let id = self.id("a node, an edge or `}`")?;
            if self.eat("=")? {
                return self.id("a value").map(drop);
            }
            if self.token.is("[") && ["node", "edge", "graph"].iter().any(|keyword| id.is(keyword))
            {
                let label = self.attributes()?.label;
                // cflow does not quote a function named `edge`, but only functions have labels.
                if self.producer == Producer::Cflow && label.is_some() {
                    let index = self.node_index(id);
                    self.nodes[index].label = label;
                }
                return Ok(());
            }
            let mention = self.mention(id)?;
            if self.token.is("[") {
                let Attributes { label, is_record, .. } = self.attributes()?;
                self.nodes[self.mentions[mention.start]].describe(label, is_record);
                return Ok(());
            }
            mention
        };
        let first_call = self.calls.len();
        ensure!(!self.token.is("--"), "line {}: expected `->` in a digraph", self.token.line);
        while self.eat("->")? {
            let line = self.token.line;
            let heads = if self.is_at_subgraph() {
                self.subgraph(depth)?
            } else {
                self.id("a node").and_then(|id| self.mention(id))?
            };
            self.connect(tails, heads.clone(), line)?;
            tails = heads;
        }
        let Attributes { label, kind, .. } = self.attributes()?;
        let stated =
            |confidence: &Confidence| label.as_ref().is_some_and(|it| it.is(confidence.name()));
        let confidence = Confidence::ALL.into_iter().find(stated);
        for call in &mut self.calls[first_call..] {
            call.kind = kind.unwrap_or(call.kind);
            call.confidence = confidence.unwrap_or(call.confidence);
        }
        Ok(())
    }

    fn is_at_subgraph(&self) -> bool {
        self.token.is("{") || self.token.is("subgraph") && self.producer != Producer::Cflow
    }

    fn subgraph(&mut self, depth: usize) -> Result<Range<usize>> {
        if self.eat("subgraph")? && self.token.is_id() {
            self.advance()?;
        }
        self.expect("{")?;
        let start = self.mentions.len();
        self.statements(depth + 1)?;
        Ok(start..self.mentions.len())
    }

    /// Records a node and drops its ports.
    fn mention(&mut self, id: Token<'a>) -> Result<Range<usize>> {
        while self.eat(":")? {
            self.id("a port")?;
        }
        let index = self.node_index(id);
        self.mentions.push(index);
        Ok(self.mentions.len() - 1..self.mentions.len())
    }

    fn node_index(&mut self, id: Token<'a>) -> usize {
        *self.node_indexes.entry(id.text.clone()).or_insert_with(|| {
            self.nodes.push(Node::new(id));
            self.nodes.len() - 1
        })
    }

    fn connect(&mut self, tails: Range<usize>, heads: Range<usize>, line: u32) -> Result<()> {
        let [callers, callees] = [tails, heads].map(|mentions| {
            let mut nodes = self.mentions[mentions].to_vec();
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        });
        ensure_call_limit(self.calls.len() + callers.len().saturating_mul(callees.len()), line)?;
        for caller in callers {
            self.calls.extend(callees.iter().map(|&callee| UnitCall {
                caller,
                callee,
                line,
                byte_column: 0,
                kind: EdgeKind::Call,
                confidence: Confidence::Exact,
                note: String::new(),
            }));
        }
        Ok(())
    }

    fn attributes(&mut self) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while self.eat("[")? {
            while !self.eat("]")? {
                let key = self.id("an attribute or `]`")?;
                let value = if self.eat("=")? { self.id("a value")? } else { Token::default() };
                match &*key.text {
                    "label" => attributes.label = Some(value),
                    "shape" => attributes.is_record = value.text.ends_with("record"),
                    "class" => {
                        attributes.kind =
                            EdgeKind::ALL.into_iter().find(|it| it.name() == value.text);
                    }
                    _ => {}
                }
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
