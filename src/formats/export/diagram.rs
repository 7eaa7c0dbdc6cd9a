//! Named boxes and weighted arrows, such as packages and their calls, for Graphviz or Mermaid.

use std::io::{self, Write};

use super::drawing::{dot_string, mermaid_text, passed_mermaid_limits};
use crate::text::clean;

pub struct Diagram<'a> {
    pub boxes: Vec<&'a str>,
    pub arrows: Vec<DiagramArrow>,
}

pub struct DiagramArrow {
    /// An index in [`Diagram::boxes`].
    pub from: usize,
    pub to: usize,
    pub weight: usize,
    pub kind: ArrowKind,
}

#[derive(Clone, Copy)]
pub enum ArrowKind {
    Plain,
    /// Drawn in bold.
    ClosesCycle,
    /// Drawn in dashes, with this word for the reason.
    Weak(&'static str),
}

impl Diagram<'_> {
    pub fn write_dot(&self, output: &mut impl Write) -> io::Result<()> {
        writeln!(output, "digraph packages {{\n  node [shape=box];")?;
        for (id, name) in self.boxes.iter().enumerate() {
            writeln!(output, "  p{id} [label={}];", dot_string(&clean(name)))?;
        }
        for arrow in &self.arrows {
            let style = match arrow.kind {
                ArrowKind::Plain => "",
                // Without the constraint, Graphviz keeps the layers that the other arrows make.
                ArrowKind::ClosesCycle => ", style=bold, color=red, constraint=false",
                ArrowKind::Weak(_) => ", style=dashed",
            };
            let (from, to, label) = (arrow.from, arrow.to, arrow.label());
            writeln!(output, "  p{from} -> p{to} [label=\"{label}\"{style}];")?;
        }
        writeln!(output, "}}")
    }

    pub fn write_mermaid(&self, output: &mut impl Write) -> io::Result<()> {
        writeln!(output, "flowchart TD")?;
        for (id, name) in self.boxes.iter().enumerate() {
            writeln!(output, "  p{id}[\"{}\"]", mermaid_text(&clean(name)))?;
        }
        for arrow in &self.arrows {
            let line = match arrow.kind {
                ArrowKind::Plain => "-->",
                ArrowKind::ClosesCycle => "==>",
                ArrowKind::Weak(_) => "-.->",
            };
            writeln!(output, "  p{} {line}|{}| p{}", arrow.from, arrow.label(), arrow.to)?;
        }
        Ok(())
    }

    /// Why Mermaid may refuse it.
    pub fn mermaid_warning(&self) -> Option<String> {
        let passed = passed_mermaid_limits(self.arrows.iter(), |it| self.write_mermaid(it))?;
        Some(format!("{passed}; draw less with --hide tests or --exclude, or use --format dot"))
    }
}

impl DiagramArrow {
    fn label(&self) -> String {
        match self.kind {
            ArrowKind::Plain => self.weight.to_string(),
            ArrowKind::ClosesCycle => format!("{} cycle", self.weight),
            ArrowKind::Weak(word) => format!("{} {word}", self.weight),
        }
    }
}
