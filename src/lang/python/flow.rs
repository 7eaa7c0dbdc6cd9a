//! Python's branches: what their conditions narrow, and what the locals hold where they meet.

use rustc_hash::FxHashMap;

use super::Extractor;
use super::vocabulary::Operation;
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::narrowing::{Guard, any_of};
use crate::lang::shared::syntax::Node;

/// Each branch's condition denies all those before it, so later branches go without their own.
const MAX_VARIANTS: usize = 8;

/// A branch assumes that the tests before it failed, but only so many of them, or a long chain of
/// `elif` would take quadratic time.
const MAX_EARLIER_TESTS: usize = 32;

/// One way through a statement that reaches its end: the locals that it assigned.
type Outcome = Vec<(Name, ExprId)>;

impl Extractor<'_> {
    pub(super) fn bind(&mut self, name: Name, value: ExprId) {
        self.body.bound.insert(name);
        self.out.bind(name, value);
        self.body.assigned.push(name);
    }

    pub(super) fn test(&mut self, node: Node<'_>) -> Guard {
        let operand =
            |this: &mut Self, inner: Option<_>| inner.map(|it| this.test(it)).unwrap_or_default();
        match node.kind() {
            "parenthesized_expression" => operand(self, node.first()),
            "not_operator" => operand(self, node.first()).negated(),
            "boolean_operator" => {
                let (left, is_and) = (operand(self, node.field("left")), node.has("and"));
                let mut right = Guard::default();
                let assigned = self.outcome(|this| {
                    left.assume(this.out, is_and);
                    right = operand(this, node.field("right"));
                });
                self.meet(&[assigned]);
                left.join(self.out, is_and, right)
            }
            _ => {
                let value = self.value(node);
                self.special(value, "bool", node);
                self.type_test(node, value).unwrap_or_default().with_value(value)
            }
        }
    }

    /// `isinstance(subject, class)`, or any call that may turn out to be a type guard.
    fn type_test(&mut self, node: Node<'_>, call: ExprId) -> Option<Guard> {
        let facts = self.out.facts();
        let Expr::Call { arguments, .. } = facts.expr(call) else { return None };
        let (callee, written) = (node.field("function")?, node.inside("arguments").next()?);
        let is_local = |it| matches!(facts.expr(it), Expr::Local { .. } | Expr::Parameter { .. });
        let (subject, class) = match (callee.text(), facts.list(arguments)) {
            ("isinstance", &[subject, class]) if written.kind() == "attribute" => {
                self.body.narrowed_paths.insert(written.name());
                (subject, class)
            }
            ("isinstance", &[subject, class]) if is_local(subject) => (subject, class),
            ("issubclass", &[subject, class]) if is_local(subject) => {
                (subject, self.out.type_of(class))
            }
            (_, &[subject]) if is_local(subject) => (subject, call),
            _ => return None,
        };
        Some(Guard::of_type(self.out, written.name(), subject, class))
    }

    /// Runs `branch` in a block of its own.
    fn outcome(&mut self, branch: impl FnOnce(&mut Self)) -> Outcome {
        let (outside, first) = (self.out.mark(), self.body.assigned.len());
        branch(self);
        let names = self.body.assigned.drain(first..);
        let assigned = names.filter_map(|name| Some((name, self.out.local(name)?))).collect();
        self.out.leave(outside);
        assigned
    }

    /// Gives each local that some outcome assigned the values that they leave it with.
    fn meet(&mut self, outcomes: &[Outcome]) {
        let mut names = Vec::new();
        // For each name, the outcomes that assign it, and what they leave it with.
        let mut assignments = FxHashMap::<Name, Vec<(usize, ExprId)>>::default();
        for (index, outcome) in outcomes.iter().enumerate() {
            for &(name, value) in outcome {
                let of_name = assignments.entry(name).or_default();
                names.extend(of_name.is_empty().then_some(name));
                if of_name.last().is_none_or(|&(last, _)| last != index) {
                    of_name.push((index, value));
                }
            }
        }
        for name in names {
            let (indexes, mut values): (Vec<usize>, Vec<ExprId>) =
                assignments[&name].iter().copied().unzip();
            let first_without =
                (0..outcomes.len()).find(|index| indexes.get(*index) != Some(index));
            if let Some((index, unchanged)) = first_without.zip(self.out.local(name)) {
                values.insert(index, unchanged);
            }
            let value = match values[..] {
                [only] => only,
                _ => self.out.operation(Operation::Meet, &values),
            };
            self.bind(name, value);
        }
    }

    pub(super) fn if_statement(&mut self, node: Node<'_>) {
        let outer_condition = self.out.require("");
        let (mut outcomes, mut tests) = (Vec::new(), Vec::<(Guard, bool)>::new());
        let mut has_else = false;
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let condition = clause.field("condition");
            let earlier = &tests[tests.len().saturating_sub(MAX_EARLIER_TESTS)..];
            let mut test = Guard::default();
            let walrus = self.outcome(|this| {
                earlier.iter().for_each(|(test, _)| test.assume(this.out, false));
                test = condition.map(|it| this.test(it)).unwrap_or_default();
            });
            self.meet(&[walrus]);
            has_else |= condition.is_none();
            let guard = condition
                .filter(|_| tests.len() < MAX_VARIANTS)
                .and_then(|it| self.variant_condition(it));
            let before = self.out.require(guard.as_deref().unwrap_or_default());
            let body = clause.field("consequence").or(clause.field("body"));
            let outcome = self.outcome(|this| {
                earlier.iter().for_each(|(test, _)| test.assume(this.out, false));
                test.assume(this.out, true);
                body.into_iter().for_each(|body| this.block(body));
            });
            self.out.set_condition(before);
            guard.map(|guard| self.out.require(&negation(&guard)));
            let goes_on = !body.is_some_and(leaves);
            outcomes.extend(goes_on.then_some(outcome));
            tests.push((test, goes_on));
        }
        self.out.set_condition(outer_condition);

        // A test that sends its branch away narrows what follows. So does one whose branch assigns.
        let first_going_on = tests.iter().position(|(_, goes_on)| *goes_on);
        for (test, _) in &tests[..first_going_on.unwrap_or(tests.len())] {
            test.assume(self.out, false);
        }
        if !has_else {
            let names: Vec<Name> = outcomes.iter().flatten().map(|(name, _)| *name).collect();
            outcomes.push(self.outcome(|this| {
                tests.iter().for_each(|(test, _)| test.assume(this.out, false));
                this.body.assigned.extend(names);
            }));
        } else if let Some(only) = first_going_on.filter(|_| outcomes.len() == 1) {
            tests[only].0.assume(self.out, true);
        }
        self.meet(&outcomes);
    }

    /// The condition under which a branch outside any function defines its names.
    fn variant_condition(&self, condition: Node<'_>) -> Option<String> {
        if self.out.enclosing(&[DeclKind::Function]).is_some()
            || condition.descendants().any(|it| it.text() == "__name__")
        {
            return None;
        }
        let words: Vec<&str> = condition.text().split_whitespace().collect();
        Some(match &words[..] {
            ["not", negated] => negation(negated),
            _ => words.join(" "),
        })
    }

    pub(super) fn while_statement(&mut self, node: Node<'_>) {
        let test = node.field("condition").map(|it| self.test(it)).unwrap_or_default();
        let outcome = self.outcome(|this| {
            test.assume(this.out, true);
            node.fields("body").for_each(|body| this.block(body));
        });
        self.meet(&[outcome, Outcome::new()]);
        node.fields("alternative").for_each(|clause| self.block(clause));
    }

    pub(super) fn try_statement(&mut self, node: Node<'_>) {
        node.fields("body").for_each(|body| self.block(body));
        let mut outcomes = vec![Outcome::new()];
        for clause in node.children().filter(|clause| clause.kind() == "except_clause") {
            let outcome = self.outcome(|this| this.except_clause(clause));
            outcomes.extend((!clause.child("block").is_some_and(leaves)).then_some(outcome));
        }
        outcomes[0] = self
            .outcome(|this| node.child("else_clause").into_iter().for_each(|it| this.block(it)));
        self.meet(&outcomes);
        node.child("finally_clause").into_iter().for_each(|clause| self.block(clause));
    }

    fn except_clause(&mut self, clause: Node<'_>) {
        if let Some(caught) = clause.field("value") {
            let alias = caught.field("alias");
            let class = self.class_test(alias.and(caught.first()).unwrap_or(caught));
            let error = self.out.operation(SharedOperation::Narrow, &[ExprId::UNKNOWN, class]);
            alias.or(clause.field("alias")).into_iter().for_each(|it| self.assign(it, error));
        }
        clause.child("block").into_iter().for_each(|body| self.block(body));
    }

    pub(super) fn match_statement(&mut self, node: Node<'_>) {
        let subject = self.operand(node, "subject");
        let written = node.field("subject").filter(|it| it.kind() == "identifier");
        let mut outcomes = vec![Outcome::new()];
        for case in node.inside("body") {
            outcomes.push(self.outcome(|this| {
                let matched = case.first().map_or(subject, |it| this.pattern(it, subject));
                written.into_iter().for_each(|name| this.out.bind(name.name(), matched));
                case.inside("guard").for_each(|guard| this.test(guard).assume(this.out, true));
                case.fields("consequence").for_each(|body| this.block(body));
            }));
        }
        self.meet(&outcomes);
    }

    /// Binds what a `case` pattern captures, and returns `subject` as the pattern narrows it.
    fn pattern(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        let mut parts = node.children();
        match (node.kind(), parts.next()) {
            ("case_pattern", Some(inner)) => return self.pattern(inner, subject),
            ("dotted_name", Some(name)) if parts.next().is_none() => self.assign(name, subject),
            ("as_pattern", Some(inner)) => {
                let matched = self.pattern(inner, subject);
                parts.for_each(|name| self.assign(name, matched));
                return matched;
            }
            ("class_pattern", Some(path)) => {
                let class = self.dotted_value(path);
                let matched = self.out.operation(SharedOperation::Narrow, &[subject, class]);
                parts.for_each(|argument| _ = self.pattern(argument, ExprId::UNKNOWN));
                return matched;
            }
            ("union_pattern", _) => {
                let matched: Vec<_> = node.children().map(|it| self.pattern(it, subject)).collect();
                return any_of(self.out, &matched);
            }
            ("dotted_name", _) => _ = self.dotted_value(node),
            _ => node.children().for_each(|inner| _ = self.pattern(inner, ExprId::UNKNOWN)),
        }
        subject
    }

    fn dotted_value(&mut self, path: Node<'_>) -> ExprId {
        let first = path.first().map_or(ExprId::UNKNOWN, |it| self.named(it, Namespace::Value));
        path.children().skip(1).fold(first, |base, part| {
            let member = self.out.member(base, part.name(), Namespace::Value);
            self.out.used(member, part.start())
        })
    }

    pub(super) fn assertion(&mut self, node: Node<'_>) {
        let tests: Vec<Guard> = node.children().map(|part| self.test(part)).collect();
        tests.first().into_iter().for_each(|test| test.assume(self.out, true));
    }

    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprId {
        let &[then, condition, otherwise] = &node.children().collect::<Vec<_>>()[..] else {
            self.block(node);
            return ExprId::UNKNOWN;
        };
        let test = self.test(condition);
        let values = [(then, true), (otherwise, false)].map(|(branch, holds)| {
            let outside = self.out.mark();
            test.assume(self.out, holds);
            let value = self.value(branch);
            self.out.leave(outside);
            value
        });
        any_of(self.out, &values)
    }

    /// One element of what a comprehension makes.
    pub(super) fn comprehension(&mut self, node: Node<'_>) -> ExprId {
        let mut element = ExprId::UNKNOWN;
        let was_inside = std::mem::replace(&mut self.body.is_in_comprehension, true);
        self.outcome(|this| {
            for clause in node.children().filter(|child| child.role() != "body") {
                match (clause.kind(), clause.first()) {
                    ("for_in_clause", _) => this.loop_variables(clause),
                    ("if_clause", Some(filter)) => this.test(filter).assume(this.out, true),
                    _ => this.statement(clause),
                }
            }
            element = node.field("body").map_or(ExprId::UNKNOWN, |body| this.value(body));
        });
        self.body.is_in_comprehension = was_inside;
        element
    }
}

/// Whether a block never reaches its end.
fn leaves(block: Node<'_>) -> bool {
    block.children().last().is_some_and(|last| {
        matches!(
            last.kind(),
            "return_statement" | "raise_statement" | "continue_statement" | "break_statement"
        )
    })
}

fn negation(condition: &str) -> String {
    match condition.strip_prefix('!') {
        Some(negated) => negated.to_owned(),
        None if condition.contains(' ') => format!("!({condition})"),
        None => format!("!{condition}"),
    }
}
