//! Operators and assignments, with the methods that they stand for.

use super::Extractor;
use crate::facts::{self, DeclId, ExprId, Name, Namespace, SiteKind};
use crate::lang::jvm::groovy::read::ast::{Expr, Step, Word};
use crate::lang::jvm::names::with_prefix;
use crate::lang::jvm::vocabulary::Operation;
use crate::name;

impl Extractor<'_> {
    pub(super) fn unary(&mut self, operator: Word<'_>, operand: &Expr<'_>) -> ExprId {
        let value = self.expression(operand);
        let method = match operator.text {
            "!" => return self.out.literal(name!("Boolean")),
            "~" if self.out.facts().is_text(value) => {
                let pattern = self.out.add(facts::Expr::Import(name!("java.util.regex.Pattern")));
                return self.out.instance(pattern);
            }
            "~" => name!("bitwiseNegate"),
            "-" => name!("negative"),
            "+" => name!("positive"),
            "++" => name!("next"),
            _ => name!("previous"),
        };
        if matches!(operator.text, "++" | "--") {
            self.out.written(value);
        }
        let result = self.out.implicit_call(value, method, &[], operator.at);
        self.out.either(&[result, value])
    }

    pub(super) fn binary(&mut self, first: &Expr<'_>, rest: &[(Word<'_>, Expr<'_>)]) -> ExprId {
        let value = self.expression(first);
        if rest.iter().all(|(operator, _)| operator.text == "&&") {
            self.scoped(|this| {
                this.assume(first);
                for (_, operand) in rest {
                    this.expression(operand);
                    this.assume(operand);
                }
            });
            return self.out.literal(name!("Boolean"));
        }
        rest.iter().fold(value, |left, (operator, operand)| {
            let right = self.expression(operand);
            self.operate(left, *operator, right)
        })
    }

    fn operate(&mut self, left: ExprId, operator: Word<'_>, right: ExprId) -> ExprId {
        if let Some(method) = arithmetic_method(operator.text) {
            if operator.text == "+" && self.out.facts().is_text(left) {
                return self.concatenation(&[left, right]);
            }
            let result = self.out.implicit_call(left, method, &[right], operator.at);
            let number = self.out.operation(Operation::Arithmetic, &[left, right]);
            return if left.is_known() { self.out.either(&[result, number]) } else { left };
        }
        match operator.text {
            "as" => return self.conversion(left, right),
            "?:" | "?" => return self.branches(&[left, right]),
            "=~" => return ExprId::UNKNOWN,
            ".." | "..<" | "<.." | "<..<" => {
                let end = self.out.type_of(left);
                let range = self.out.builtin(name!("Range"), &[end]);
                return self.out.instance(range);
            }
            "<" | "<=" | ">" | ">=" | "<=>" => {
                self.out.implicit_call(left, name!("compareTo"), &[right], operator.at);
            }
            _ => {}
        }
        self.out.literal(if operator.text == "<=>" { name!("Integer") } else { name!("Boolean") })
    }

    pub(super) fn assignment(
        &mut self,
        operator: Word<'_>,
        target: &Expr<'_>,
        written: &Expr<'_>,
    ) -> ExprId {
        let operator = Word { text: operator.text.trim_end_matches('='), ..operator };
        let value = self.expression(written);
        match target {
            Expr::Name(name) if let Some(local) = self.out.local(name.name()) => {
                self.assign_to_local(*name, local, operator, value);
            }
            Expr::Name(name) => self.assign_to_property(None, *name, operator, value),
            Expr::Path(head, steps)
                if let Some((Step::Member(dot @ ("." | "?."), name), before)) =
                    steps.split_last() =>
            {
                let is_own = before.is_empty()
                    && *dot == "."
                    && head.last_name().is_some_and(|it| it.text == "this");
                let base = self.path(head, before);
                self.assign_to_property(Some((base, is_own)), *name, operator, value);
            }
            Expr::Path(head, steps)
                if let Some((Step::Index(at, indices), before)) = steps.split_last() =>
            {
                let (base, mut arguments) = (self.path(head, before), self.arguments(indices));
                arguments.push(value);
                self.out.written_in_part(base);
                self.out.implicit_call(base, name!("putAt"), &arguments, *at);
                let element = self.out.wrap(facts::Expr::Element, base);
                self.out.store(element, value, *at);
            }
            _ => {
                let target = self.expression(target);
                self.out.written(target);
                self.out.store(target, value, operator.at);
            }
        }
        value
    }

    fn assign_to_local(
        &mut self,
        name: Word<'_>,
        local: ExprId,
        operator: Word<'_>,
        value: ExprId,
    ) {
        if !operator.text.is_empty() {
            self.operate(local, operator, value);
        } else if !self.untyped_locals.contains(&local) {
            let ty = self.out.type_of(local);
            self.out.expect(value, ty);
            self.out.store(local, value, operator.at);
        } else if self.is_unset(local) {
            // `def x; try { x = open() }` holds beyond the block.
            self.out.refine(name.name(), value);
        } else if !self.is_null(value) {
            self.bind(name, ExprId::UNKNOWN, value);
        }
    }

    fn is_unset(&self, local: ExprId) -> bool {
        matches!(self.out.facts().expr(local), facts::Expr::Local { value, .. } if !value.is_known() || self.is_null(value))
    }

    fn is_null(&self, value: ExprId) -> bool {
        let facts = self.out.facts();
        matches!(facts.expr(value), facts::Expr::Instance(ty) if facts.last_name(ty) == name!("null"))
    }

    /// `base` is what stands before the dot, with whether that is `this`. A class sets its own fields
    /// directly, and any other property through its setter.
    fn assign_to_property(
        &mut self,
        base: Option<(ExprId, bool)>,
        name: Word<'_>,
        operator: Word<'_>,
        mut value: ExprId,
    ) {
        let named = |this: &mut Self, name, namespace| match base {
            Some((base, _)) => this.types.member(this.out, base, name, namespace),
            None => this.name(name, namespace),
        };
        let target = named(self, name.name(), Namespace::Value);
        let is_plain = operator.text.is_empty();
        if is_plain {
            self.out.used(target, name.at);
        } else {
            self.read_property(target, name, SiteKind::Implicit);
            value = self.operate(target, operator, value);
        }
        self.out.written(target);
        let noted = if is_plain { value } else { ExprId::UNKNOWN };
        let may_be_field = base.is_none_or(|(_, is_own)| is_own);
        let field = may_be_field.then(|| self.assign_to_field(name.name(), noted)).flatten();
        let is_typed_field = field.map(|it| it.values.is_none());
        if is_typed_field != Some(false) {
            let ty = self.out.type_of(target);
            self.out.expect(value, ty);
        }
        if is_typed_field.is_none() {
            let setter = named(self, with_prefix("set", name.text), Namespace::Callable);
            self.out.unwritten_call(setter, &[value], name.at);
        }
        self.out.store(target, value, operator.at);
        if base.is_none() && is_plain && self.is_script_variable(name) {
            self.bind(name, ExprId::UNKNOWN, value);
        }
    }

    /// At the top of a plain script, an assignment declares its variable.
    fn is_script_variable(&self, name: Word<'_>) -> bool {
        self.script.is_none()
            && self.out.scope() == DeclId::FILE
            && !self.script_fields.contains(&name.name())
    }
}

fn arithmetic_method(operator: &str) -> Option<Name> {
    Some(match operator {
        "+" => name!("plus"),
        "-" => name!("minus"),
        "*" => name!("multiply"),
        "/" => name!("div"),
        "%" => name!("mod"),
        "**" => name!("power"),
        "&" => name!("and"),
        "|" => name!("or"),
        "^" => name!("xor"),
        "<<" => name!("leftShift"),
        ">>" => name!("rightShift"),
        ">>>" => name!("rightShiftUnsigned"),
        _ => return None,
    })
}
