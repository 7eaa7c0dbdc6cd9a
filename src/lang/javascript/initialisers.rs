//! The initialisers of a class's fields, which run as part of its construction.
//!
//! Their calls belong to the constructor. A class with none gets a function for them, which `new`
//! runs on its way to an inherited constructor.

use super::Extractor;
use super::functions::held_function;
use crate::facts::DeclId;
use crate::lang::shared::construction;
use crate::lang::shared::syntax::Node;

impl Extractor<'_> {
    /// The members of `class`, which is the current scope.
    pub(super) fn class_body(&mut self, class: DeclId, node: Node<'_>) {
        let (mut members, mut decorators) = (Vec::new(), Vec::new());
        for member in node.inside("body") {
            match member.kind() {
                "decorator" => decorators.push(member),
                _ => members.push((member, std::mem::take(&mut decorators))),
            }
        }
        let (constructors, others): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(member, _)| is_constructor(*member));
        let written =
            constructors.iter().filter_map(|(it, decorators)| self.member(*it, decorators));
        let initialiser = written.last().or_else(|| self.declare_initialiser(node));
        for (member, decorators) in others {
            let outside = self.out.mark();
            if let Some(owner) = initialiser.filter(|_| initial_value(member).is_some()) {
                // Names are still looked up from the class.
                let _ = (self.out.enter(owner), self.out.enter(class));
            }
            self.member(member, &decorators);
            self.out.leave(outside);
        }
    }

    /// Declares the function that initialises the fields of `class`, if that takes any call.
    fn declare_initialiser(&mut self, class: Node<'_>) -> Option<DeclId> {
        let is_call = |node: Node<'_>| matches!(node.kind(), "call_expression" | "new_expression");
        let values = class.inside("body").filter_map(initial_value);
        let mut with_calls = values.filter(|&it| is_call(it) || it.descendants().any(is_call));
        let first = with_calls.next()?;
        let extent = first.start()..with_calls.last().unwrap_or(first).end();
        Some(construction::declare_initialiser(self.out, extent))
    }
}

fn is_constructor(member: Node<'_>) -> bool {
    member.kind().starts_with("method_")
        && member.field("name").is_some_and(|name| name.text() == "constructor")
}

/// What each instance's field is set to, unless that is a function of its own.
fn initial_value(member: Node<'_>) -> Option<Node<'_>> {
    let is_field = member.kind().ends_with("field_definition") && !member.has("static");
    member.field("value").filter(|&value| is_field && held_function(value).is_none())
}
