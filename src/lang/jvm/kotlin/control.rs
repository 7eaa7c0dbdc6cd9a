//! Kotlin's blocks, branches and loops, the locals that they bind, and smart casts.

use super::types::after;
use super::{Extractor, name_of};
use crate::facts::{Expr, ExprId, Name};
use crate::lang::jvm::vocabulary::Operation;
use crate::lang::shared::syntax::Node;
use crate::name;

/// A local, `this` or path of properties, with its value once its type is known better.
type Cast = (Name, ExprId);

/// What a condition proves.
#[derive(Default)]
pub(super) struct Casts {
    pub if_true: Vec<Cast>,
    if_false: Vec<Cast>,
}

/// A chain of `&&` keeps this many casts, since each step applies all before it.
const MAX_CASTS: usize = 32;

impl Extractor<'_> {
    /// Returns the value of the last statement.
    pub(super) fn block(&mut self, node: Node<'_>) -> ExprId {
        let outside = self.out.mark();
        let value = self.sequence(node.children());
        self.out.leave(outside);
        value
    }

    pub(super) fn local(&mut self, node: Node<'_>) {
        let Some(variable) = variables(node).next() else { return };
        let written = self.annotated_type(variable);
        let value = self.initial_value(node, written);
        self.bind(variable, value);
    }

    /// Binds one variable, or several to the components of `value`.
    pub(super) fn bind(&mut self, variable: Node<'_>, value: ExprId) {
        if variable.kind() == "multi_variable_declaration" {
            for (index, part) in variable.children().enumerate() {
                let method = Name::new(&format!("component{}", index + 1));
                let ways = [self.convention(value, method, &[], part), self.out.part(value, index)];
                let component = self.out.either(&ways);
                self.bind(part, component);
            }
        } else if let Some(name) = variable.child("simple_identifier") {
            let written = self.annotated_type(variable);
            let value = self.out.cast(written, value).or(value);
            self.out.bind(name_of(name), value);
        }
    }

    pub(super) fn for_loop(&mut self, node: Node<'_>) {
        let outside = self.out.mark();
        let iterated = self.optional(after(node, "in"));
        if let Some(variable) = variables(node).next() {
            let iterator = self.convention(iterated, name!("iterator"), &[], variable);
            let next = self.out.method_result(iterator, name!("next"), &[]);
            self.bind(variable, next);
        }
        self.optional(after(node, ")"));
        self.out.leave(outside);
    }

    pub(super) fn while_loop(&mut self, node: Node<'_>) {
        let casts = node.first().map(|it| self.condition(it)).unwrap_or_default();
        self.under(&casts.if_true, |this| this.optional(after(node, ")")));
    }

    pub(super) fn catch(&mut self, node: Node<'_>) -> ExprId {
        let outside = self.out.mark();
        self.bind(node, ExprId::UNKNOWN);
        let value = self.optional(node.child("statements"));
        self.out.leave(outside);
        value
    }

    pub(super) fn branch(&mut self, node: Node<'_>) -> ExprId {
        let casts = node.field("condition").map(|it| self.condition(it)).unwrap_or_default();
        let (then, otherwise) = (node.field("consequence"), node.field("alternative"));
        let arms = [
            self.under(&casts.if_true, |this| this.optional(then)),
            self.under(&casts.if_false, |this| this.optional(otherwise)),
        ];
        if then.is_some_and(jumps) {
            self.apply(&casts.if_false);
        } else if otherwise.is_some_and(jumps) {
            self.apply(&casts.if_true);
        }
        self.choice(&arms)
    }

    pub(super) fn when(&mut self, node: Node<'_>) -> ExprId {
        let outside = self.out.mark();
        let header = node.child("when_subject");
        let mut subject = header.and_then(|header| header.children().last());
        let value = self.optional(subject);
        if let Some(variable) = header.and_then(|header| variables(header).next()) {
            self.bind(variable, value);
            subject = variable.child("simple_identifier");
        }
        let mut arms = Vec::new();
        for entry in node.children().filter(|child| child.kind() == "when_entry") {
            let tests = entry.children().filter(|it| it.kind() == "when_condition");
            let tests = tests.filter_map(Node::first).map(|test| match (test.kind(), subject) {
                ("type_test", Some(subject)) => self.type_test(subject, value, test),
                _ => self.condition(test),
            });
            let mut tests: Vec<Casts> = tests.collect();
            let mut casts = tests.pop().filter(|_| tests.is_empty()).unwrap_or_default();
            if let Some(guard) = entry.child("guard_condition").and_then(Node::first) {
                let guarded = self.under(&casts.if_true, |this| this.condition(guard));
                casts = Casts {
                    if_true: [casts.if_true, guarded.if_true].concat(),
                    if_false: Vec::new(),
                };
            }
            arms.push(self.under(&casts.if_true, |this| this.optional(after(entry, "->"))));
            self.apply(&casts.if_false);
        }
        self.out.leave(outside);
        self.choice(&arms)
    }

    /// The value of whichever of `arms` is taken.
    pub(super) fn choice(&mut self, arms: &[ExprId]) -> ExprId {
        let is_closure = |&arm: &ExprId| matches!(self.out.facts().expr(arm), Expr::Closure { .. });
        let known: Vec<ExprId> = arms.iter().copied().filter(|arm| arm.is_known()).collect();
        match known.len() < 2 || known.iter().any(is_closure) {
            true => self.out.either(&known),
            false => self.out.operation(Operation::Common, &known),
        }
    }

    /// Records a condition.
    pub(super) fn condition(&mut self, node: Node<'_>) -> Casts {
        let operator = node.parts().find(|it| !it.is_named()).map_or("", Node::kind);
        match (node.kind(), operator, node.first(), node.children().nth(1)) {
            ("check_expression", _, Some(subject), _) if node.has("is") => {
                let value = self.expression(subject);
                self.type_test(subject, value, node)
            }
            ("parenthesized_expression", _, Some(inner), _) => self.condition(inner),
            ("prefix_expression", "!", Some(inner), _) => self.condition(inner).negated(),
            (_, "&&" | "||", Some(left), Some(right)) => {
                // `a || b` proves what `!(!a && !b)` does.
                let oriented =
                    |casts: Casts| if operator == "&&" { casts } else { casts.negated() };
                let mut if_true = oriented(self.condition(left)).if_true;
                if_true
                    .extend(oriented(self.under(&if_true, |this| this.condition(right))).if_true);
                if_true.truncate(MAX_CASTS);
                oriented(Casts { if_true, if_false: Vec::new() })
            }
            _ => {
                self.expression(node);
                Casts::default()
            }
        }
    }

    fn type_test(&mut self, subject: Node<'_>, value: ExprId, test: Node<'_>) -> Casts {
        let ty = test.children().last().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        let if_true = Vec::from_iter(self.cast(subject, value, ty));
        let casts = Casts { if_true, if_false: Vec::new() };
        if test.has("!") { casts.negated() } else { casts }
    }

    pub(super) fn cast(&mut self, subject: Node<'_>, value: ExprId, ty: ExprId) -> Option<Cast> {
        let key = match subject.kind() {
            "simple_identifier" | "this_expression" => name_of(subject),
            _ => {
                let path = Name::new(&stable_path(subject.text())?);
                self.narrowed_paths.push(path);
                path
            }
        };
        let better = self.out.instance(ty);
        Some((key, self.out.operation(Operation::Narrow, &[value, better])))
    }

    /// The value of a path such as `a.b`, if a smart cast holds for it.
    pub(super) fn narrowed(&self, written: &str) -> Option<ExprId> {
        self.narrowed_paths.first()?;
        let path = stable_path(written)?;
        let mut recent = self.narrowed_paths.iter().rev().take(MAX_CASTS);
        self.out.local(*recent.find(|known| known.as_str() == path)?)
    }

    /// Makes `casts` hold until the current block ends.
    pub(super) fn apply(&mut self, casts: &[Cast]) {
        for &(key, value) in casts {
            self.out.bind(key, value);
            if key.as_str().split('@').next() == Some("this") {
                let ty = self.out.type_of(value);
                self.open_receiver(ty, 0);
            }
        }
    }

    fn under<T>(&mut self, casts: &[Cast], record: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.out.mark();
        self.apply(casts);
        let recorded = record(self);
        self.out.leave(outside);
        recorded
    }
}

impl Casts {
    fn negated(self) -> Casts {
        Casts { if_true: self.if_false, if_false: self.if_true }
    }
}

pub(super) fn variables(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|child| child.kind().ends_with("variable_declaration"))
}

/// `a.b` for `a?.b` or `a!!.b`, if the expression is such a path.
fn stable_path(written: &str) -> Option<String> {
    /// Longer ones are not worth comparing.
    const MAX_BYTES: usize = 200;
    let text = Some(written).filter(|text| text.len() <= MAX_BYTES)?;
    let path = text.replace(['?', '!'], "");
    path.chars().all(|it| it.is_alphanumeric() || matches!(it, '.' | '_' | '@')).then_some(path)
}

/// Whether control never gets past `node`.
pub(super) fn jumps(node: Node<'_>) -> bool {
    match node.kind() {
        "statements" | "control_structure_body" => node.children().last().is_some_and(jumps),
        "call_expression" => node.first().is_some_and(|it| matches!(it.text(), "error" | "TODO")),
        kind => kind == "jump_expression",
    }
}
