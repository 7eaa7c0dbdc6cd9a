//! Unary and binary operators, any of which a type may define.

use super::{Extractor, operands};
use crate::facts::{Expr, ExprId};
use crate::lang::csharp::vocabulary::{Operation, operator_name};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn binary(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let Some(operator) = node.field("operator") else { return ExprId::UNKNOWN };
        let (sign, left) = (operator.kind(), self.operand(node, "left"));
        if sign == "??" {
            let ty = self.out.type_of(left).or(expected);
            let right = node.field("right").map_or(ExprId::UNKNOWN, |it| self.value(it, ty));
            return self.out.operation(Operation::Coalesce, &[left, right]);
        }
        let both = [left, self.operand(node, "right")];
        if sign == "+" && both.iter().any(|&it| self.out.facts().is_text(it)) {
            let string = self.out.builtin(name!("String"), &[]);
            return self.out.concatenation(string, &both);
        }
        if matches!(sign, "&&" | "||") {
            return self.out.literal(name!("Boolean"));
        }
        let call = self.operator(sign, &both, operator.start());
        match sign {
            "==" | "!=" | "<" | ">" | "<=" | ">=" => self.out.literal(name!("Boolean")),
            "<<" | ">>" | ">>>" => self.out.operation(Operation::Arithmetic, &[call, left]),
            _ => self.out.operation(Operation::Arithmetic, &[call, both[0], both[1]]),
        }
    }

    pub(super) fn unary(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let sign =
            node.parts().find(|it| !it.is_named() && it.kind() != "this").map_or("", Node::kind);
        if let ("++" | "--", Some(target)) = (sign, operands(node).next()) {
            let place = self.assign(target, sign, |_, _| ExprId::UNKNOWN);
            self.operator(sign, &[place], node.start());
            return place;
        }
        let operand = self.inner(node, expected);
        match sign {
            // `x!` only says that `x` is not null.
            "!" if node.kind() == "postfix_unary_expression" => operand,
            "^" => self.out.literal(name!("Index")),
            "&" => self.out.wrap(Expr::Pointer, operand),
            "*" => self.out.wrap(Expr::Element, operand),
            _ => {
                let call = self.operator(sign, &[operand], node.start());
                match sign {
                    "!" => self.out.literal(name!("Boolean")),
                    _ => self.out.operation(Operation::Arithmetic, &[call, operand]),
                }
            }
        }
    }

    /// The call that `sign` makes, if the type of one of its `operands` defines it.
    pub(super) fn operator(&mut self, sign: &str, operands: &[ExprId], at: usize) -> ExprId {
        let name = self.out.add(Expr::Builtin(operator_name(sign)));
        let candidates = self.out.operation(Operation::Operators, &[&[name], operands].concat());
        // Only their types are passed, since `Changed != null` does not hand the event on.
        let types =
            Vec::from_iter(operands.iter().map(
                |&it| match self.out.facts().may_give_function(it) {
                    true => {
                        let ty = self.out.type_of(it);
                        self.out.instance(ty)
                    }
                    false => it,
                },
            ));
        self.out.unwritten_call(candidates, &types, at)
    }
}
