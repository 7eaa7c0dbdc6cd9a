//! Takes a DOT node and yields the function that it stands for. Each program that writes call
//! graphs keeps the name somewhere else.

use html_escape::decode_html_entities;

use super::attributes::{Attributes, is_numbered};
use super::lexer::{Kind, Token};
use crate::formats::symbol;
use crate::formats::unit::{INDIRECT, Place, UnitFunction};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Producer {
    /// Ids are addresses, and labels are mangled names.
    Llvm,
    /// Ids are names, and labels are a signature and `file:line`.
    Cflow,
    #[default]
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
    attributes: Attributes<'a>,
}

pub(super) fn is_doxygen_id(id: &str) -> bool {
    is_numbered(id, "Node")
}

impl<'a> Node<'a> {
    pub(super) fn new(id: Token<'a>, defaults: Attributes<'a>) -> Node<'a> {
        Node { id, attributes: defaults }
    }

    pub(super) fn describe(&mut self, attributes: &Attributes<'a>) {
        self.attributes = attributes.over(&self.attributes);
    }

    pub(super) fn label_bytes(&self) -> usize {
        let texts = [&self.attributes.label, &self.attributes.tooltip].into_iter().flatten();
        texts.map(|token| token.text.len()).sum()
    }

    /// Doxygen wraps a long name with `\l`, even inside a word.
    pub(super) fn is_from_doxygen(&self) -> bool {
        is_doxygen_id(&self.id.text)
    }

    /// pprof shortens a name for the label, and has it whole in the tooltip, before the cost.
    pub(super) fn pprof_name(&self) -> Option<&str> {
        let is_from_pprof = self.attributes.has_pprof_id? && is_numbered(&self.id.text, "N");
        let tooltip = self.attributes.tooltip.as_ref().filter(|_| is_from_pprof)?;
        let (name, _cost) = tooltip.text.rsplit_once(" (")?;
        // With `-lines`, a position follows.
        let positioned =
            name.rsplit_once(' ').filter(|it| symbol::split_file_and_line(it.1).is_some());
        Some(positioned.map_or(name, |(name, _)| name))
    }

    /// LLVM sends all calls that it cannot follow to one node, which it never declares.
    pub(super) fn is_unknown_callee(&self, producer: Producer) -> bool {
        producer == Producer::Llvm
            && self.attributes.label.is_none()
            && self.id.text.starts_with("Node0x")
    }

    pub(super) fn to_function(&self, producer: Producer) -> UnitFunction {
        if self.is_unknown_callee(producer) {
            return UnitFunction::placeholder(INDIRECT);
        }
        let unescaped = |text: &str| text.replace("\\\"", "\"").replace("\\\\", "\\");
        let (id, label) = (unescaped(&self.id.text), self.attributes.label.as_deref());
        let text = label.map(|label| self.label_text(label, &id));
        // With no label the id is shown, and its entities with it.
        let shown_id = decode_html_entities(&id);
        let mut lines =
            text.iter().flat_map(|it| it.lines()).map(str::trim).filter(|it| !it.is_empty());
        let pprof_name = self.pprof_name().map(unescaped);
        let written = match (producer, &pprof_name) {
            (Producer::Cflow, _) => &id,
            (_, Some(name)) => name,
            _ => lines.next().unwrap_or(&shown_id),
        };
        let is_detail = |line: &&str| pprof_name.is_none() || line.ends_with("%)");
        let details: Vec<&str> = lines.filter(is_detail).collect();
        let readable = symbol::demangle(written);
        let (qualified, parameters) = symbol::split_parameters(&readable);
        let (package, name) = symbol::split(qualified);
        let stated = details.last().and_then(|position| {
            let (file, line) = position.rsplit_once(':').filter(|_| producer == Producer::Cflow)?;
            Some((Place::OtherFile(file.to_owned()), line.parse().ok()?))
        });
        let own_line = label.map_or(0, |label| label.line).max(self.id.line);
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
        let (is_html, is_record) =
            (label.kind == Kind::Html, self.attributes.is_record == Some(true));
        let mut has_id = false;
        let mut characters = label.text.chars();
        while let Some(character) = characters.next() {
            match character {
                // An HTML tag, or the port of a record's field.
                '<' if is_html || is_record => {
                    let tag: String = characters.by_ref().take_while(|&it| it != '>').collect();
                    let tag = tag.trim().to_ascii_lowercase();
                    let is_break = tag.starts_with("br") || tag == "/td";
                    text.extend((is_html && is_break).then_some('\n'));
                }
                '{' | '}' | '|' if is_record => text.push('\n'),
                '\\' if is_html && !characters.as_str().starts_with('N') => text.push('\\'),
                '\\' => match characters.next() {
                    Some('l') if self.is_from_doxygen() && !label.text.ends_with("\\l") => {}
                    Some('n' | 'l' | 'r') => text.push('\n'),
                    // Once is enough, and keeps a label from growing with the square of its size.
                    Some('N') if !std::mem::replace(&mut has_id, true) => text.push_str(id),
                    escaped => text.extend(escaped),
                },
                _ => text.push(character),
            }
        }
        decode_html_entities(&text).into_owned()
    }
}
