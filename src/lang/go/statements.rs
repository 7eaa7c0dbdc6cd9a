//! Go's statements, and the locals that they bind.

use super::Extractor;
use super::vocabulary::Operation;
use crate::facts::{Expr, ExprId};
use crate::graph::Timing;
use crate::lang::shared::syntax::Node;

impl Extractor<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "communication_case"
            | "default_case" => {
                let outside = self.out.mark();
                node.children().for_each(|child| self.statement(child));
                self.out.leave(outside);
            }
            "statement_list"
            | "expression_statement"
            | "for_clause"
            | "select_statement"
            | "labeled_statement"
            | "expression_list"
            | "var_declaration"
            | "var_spec_list"
            | "const_declaration"
            | "type_declaration"
            | "ERROR" => node.children().for_each(|child| self.statement(child)),
            "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                self.assignment(node);
            }
            "defer_statement" => self.put_off(node, Timing::Deferred),
            "go_statement" => self.put_off(node, Timing::Concurrent),
            "var_spec" | "const_spec" => self.locals(node),
            "inc_statement" | "dec_statement" => node.children().for_each(|it| _ = self.target(it)),
            "range_clause" => self.range(node),
            "type_switch_statement" => self.type_switch(node),
            "return_statement" => {
                for written in node.children().flat_map(Node::children) {
                    let value = self.value(written);
                    self.out.returns(value, written.start());
                }
            }
            "send_statement" => {
                for operand in node.children() {
                    self.value(operand);
                }
            }
            "type_spec" | "type_alias" => self.type_declaration(node),
            "function_declaration" | "method_declaration" => self.function(node),
            _ => {
                self.expression(node);
            }
        }
    }

    fn put_off(&mut self, statement: Node<'_>, timing: Timing) {
        for written in statement.children() {
            let call = self.expression(written);
            self.out.put_off(call, timing);
        }
    }

    /// The values that `nodes` give to `count` names.
    pub(super) fn values(&mut self, nodes: &[Node<'_>], count: usize) -> Vec<ExprId> {
        let values: Vec<ExprId> = nodes.iter().map(|&node| self.value(node)).collect();
        match values[..] {
            [only] if count > 1 && matches!(self.out.facts().expr(only), Expr::Call { .. }) => {
                (0..count).map(|index| self.out.part(only, index)).collect()
            }
            _ => values,
        }
    }

    fn assignment(&mut self, node: Node<'_>) {
        let targets: Vec<Node<'_>> = node.inside("left").collect();
        let sources: Vec<Node<'_>> = match node.field("right") {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            single => single.into_iter().collect(),
        };
        let values = self.values(&sources, targets.len());
        let declares = node.has(":=");
        for (index, target) in targets.into_iter().enumerate() {
            let value = values.get(index).copied().unwrap_or_default();
            if declares {
                self.out.bind_once(target.name(), value);
            } else {
                let target = self.target(target);
                self.out.store(target, value, sources.get(index).unwrap_or(&node).start());
            }
        }
    }

    fn target(&mut self, node: Node<'_>) -> ExprId {
        let target = self.expression(node);
        self.out.written(target)
    }

    fn locals(&mut self, spec: Node<'_>) {
        let nodes: Vec<Node<'_>> = spec.inside("value").collect();
        let values = self.values(&nodes, spec.fields("name").count());
        let written = self.field_type(spec, "type");
        for (index, name) in spec.fields("name").enumerate() {
            let value = values.get(index).copied().unwrap_or_default();
            let value = self.out.cast(written, value).or(value);
            self.out.bind(name.name(), value);
        }
    }

    fn range(&mut self, clause: Node<'_>) {
        let ranged = self.operand(clause, "right");
        if clause.has(":=") {
            let pair = self.out.operation(Operation::Range, &[ranged]);
            for (index, name) in clause.inside("left").enumerate() {
                let value = self.out.part(pair, index);
                self.out.bind(name.name(), value);
            }
        } else {
            clause.inside("left").for_each(|it| _ = self.target(it));
        }
    }

    fn type_switch(&mut self, node: Node<'_>) {
        let outside = self.out.mark();
        node.fields("initializer").for_each(|statement| self.statement(statement));
        let subject = self.operand(node, "value");
        let alias = node.inside("alias").next().map(Node::name).unwrap_or_default();
        for case in node.children().filter(|child| child.kind().ends_with("_case")) {
            let outside_case = self.out.mark();
            let value = match case.fields("type").collect::<Vec<_>>()[..] {
                [only] if only.text() != "nil" => {
                    let ty = self.ty(only);
                    self.out.cast(ty, subject)
                }
                ref several => {
                    several.iter().for_each(|&it| _ = self.ty(it));
                    subject
                }
            };
            self.out.bind(alias, value);
            case.child("statement_list").into_iter().for_each(|body| self.statement(body));
            self.out.leave(outside_case);
        }
        self.out.leave(outside);
    }
}
