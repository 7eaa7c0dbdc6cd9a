//! The attributes that say something about a function or a call.

use std::rc::Rc;

use super::lexer::Token;
use crate::graph::{Confidence, EdgeKind};

/// `None` stands for one that is not set.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    pub(super) label: Option<Rc<Token<'a>>>,
    pub(super) tooltip: Option<Rc<Token<'a>>>,
    pub(super) is_record: Option<bool>,
    pub(super) has_pprof_id: Option<bool>,
    pub(super) arrow: Arrow,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Arrow {
    pub(super) direction: Option<ArrowDirection>,
    /// An invisible edge only guides the layout.
    pub(super) is_invisible: Option<bool>,
    pub(super) kind: Option<EdgeKind>,
    pub(super) confidence: Option<Confidence>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArrowDirection {
    Forward,
    Back,
    Both,
}

impl<'a> Attributes<'a> {
    pub(super) fn set(&mut self, key: &str, value: Token<'a>) {
        let (text, arrow) = (&*value.text, &mut self.arrow);
        match key {
            "label" => {
                let stated = Confidence::ALL.into_iter().find(|it| value.is(it.name()));
                arrow.confidence = stated.or(arrow.confidence).or(Some(Confidence::Exact));
                self.label = Some(Rc::new(value));
            }
            "tooltip" => {
                // pprof writes `a ... b` for an edge that stands for functions it has left out.
                if text.contains(" ... ") && text.ends_with(')') {
                    arrow.confidence = Some(Confidence::Likely);
                }
                self.tooltip = Some(Rc::new(value));
            }
            "shape" => self.is_record = Some(text.ends_with("record")),
            "id" => self.has_pprof_id = Some(is_numbered(text, "node")),
            "class" => arrow.kind = EdgeKind::ALL.into_iter().find(|it| it.name() == text),
            "style" => arrow.is_invisible = Some(text.contains("invis")),
            "dir" => {
                arrow.direction = Some(match text {
                    "back" => ArrowDirection::Back,
                    "both" => ArrowDirection::Both,
                    _ => ArrowDirection::Forward,
                });
            }
            _ => {}
        }
    }

    /// These where they are set, and otherwise `earlier`.
    pub(super) fn over(&self, earlier: &Attributes<'a>) -> Attributes<'a> {
        Attributes {
            label: self.label.clone().or_else(|| earlier.label.clone()),
            tooltip: self.tooltip.clone().or_else(|| earlier.tooltip.clone()),
            is_record: self.is_record.or(earlier.is_record),
            has_pprof_id: self.has_pprof_id.or(earlier.has_pprof_id),
            arrow: self.arrow.over(earlier.arrow),
        }
    }
}

impl Arrow {
    pub(super) fn over(self, earlier: Arrow) -> Arrow {
        Arrow {
            direction: self.direction.or(earlier.direction),
            is_invisible: self.is_invisible.or(earlier.is_invisible),
            kind: self.kind.or(earlier.kind),
            confidence: self.confidence.or(earlier.confidence),
        }
    }
}

/// Whether `text` is `prefix` and then a number.
pub(super) fn is_numbered(text: &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).is_some_and(|number| number.parse::<u32>().is_ok())
}
