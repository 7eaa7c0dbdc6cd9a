//! Takes a DOT node and yields the function that it stands for. Each program that writes call
//! graphs keeps the name somewhere else.

use super::lexer::{Kind, Token};
use crate::formats::symbol;
use crate::formats::unit::{INDIRECT, Place, UnitFunction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Producer {
    /// Ids are addresses, and labels are mangled names.
    Llvm,
    /// Ids are names, and labels are a signature and `file:line`.
    Cflow,
    Other,
}

impl Producer {
    pub(super) fn of_graph(name: &str) -> Producer {
        match name {
            "cflow" => Producer::Cflow,
            _ if name.starts_with("Call graph") => Producer::Llvm,
            _ => Producer::Other,
        }
    }
}

pub(super) struct Node<'a> {
    id: Token<'a>,
    pub(super) label: Option<Token<'a>>,
    is_record: bool,
}

impl<'a> Node<'a> {
    pub(super) fn new(id: Token<'a>) -> Node<'a> {
        Node { id, label: None, is_record: false }
    }

    pub(super) fn describe(&mut self, label: Option<Token<'a>>, is_record: bool) {
        self.label = label.or(self.label.take());
        self.is_record |= is_record;
    }

    /// LLVM sends all calls that it cannot follow to one node, which it never declares.
    pub(super) fn is_unknown_callee(&self, producer: Producer) -> bool {
        producer == Producer::Llvm && self.label.is_none() && self.id.text.starts_with("Node0x")
    }

    pub(super) fn to_function(&self, producer: Producer) -> UnitFunction {
        if self.is_unknown_callee(producer) {
            return UnitFunction::placeholder(INDIRECT);
        }
        let id = self.id.text.replace("\\\"", "\"").replace("\\\\", "\\");
        let label =
            self.label.as_ref().map(|label| self.label_text(label, &id)).unwrap_or_default();
        let mut lines = label.lines().map(str::trim).filter(|line| !line.is_empty());
        let written = match producer {
            Producer::Cflow => &id,
            _ => lines.next().unwrap_or(&id),
        };
        let details: Vec<&str> = lines.collect();
        let readable = symbol::demangle(written);
        let (qualified, parameters) = symbol::split_parameters(&readable);
        let (package, name) = symbol::split(qualified);
        let stated = details.last().and_then(|position| {
            let (file, line) = position.rsplit_once(':').filter(|_| producer == Producer::Cflow)?;
            Some((Place::OtherFile(file.to_owned()), line.parse().ok()?))
        });
        let own_line = self.label.as_ref().unwrap_or(&self.id).line;
        let (place, line) = stated.unwrap_or((Place::ThisFile, own_line));
        let mut function = UnitFunction {
            name: name.to_owned(),
            qualified: qualified.to_owned(),
            package: package.to_owned(),
            parameters: parameters.to_owned(),
            alias: if readable == written { String::new() } else { written.to_owned() },
            place,
            line,
            end_line: line,
            tags: Vec::new(),
            details: details.join("\n"),
        };
        if producer == Producer::Llvm && written == "external caller" {
            function.place = Place::Nowhere;
            function.tag("external");
        } else if name == "main" {
            function.tag("entry");
        }
        function
    }

    /// The label as Graphviz would show it, with each field of a record on a line of its own.
    fn label_text(&self, label: &Token<'_>, id: &str) -> String {
        let mut text = String::new();
        let has_tags = self.is_record || label.kind == Kind::Html;
        let mut has_id = false;
        let mut characters = label.text.chars();
        while let Some(character) = characters.next() {
            match character {
                '<' if has_tags => {
                    let tag: String = characters.by_ref().take_while(|&it| it != '>').collect();
                    let tag = tag.to_ascii_lowercase();
                    text.extend((tag.starts_with("br") || tag == "/tr").then_some('\n'));
                }
                '{' | '}' | '|' if self.is_record => text.push('\n'),
                '\\' => match characters.next() {
                    Some('n' | 'l' | 'r') => text.push('\n'),
                    // Once is enough, and keeps a label from growing with the square of its size.
                    Some('N') if !std::mem::replace(&mut has_id, true) => text.push_str(id),
                    escaped => text.extend(escaped),
                },
                _ => text.push(character),
            }
        }
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
        entities.iter().fold(text, |text, (entity, character)| text.replace(entity, character))
    }
}
