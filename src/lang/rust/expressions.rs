//! Rust's expressions.

use super::Extractor;
use super::items::identifier;
use super::vocabulary::Operation;
use crate::facts::{Access, Expr, ExprId, Label, Name, Namespace, Passing, SiteKind};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// An expression whose value is kept, so that a function named there is referred to.
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        let value = self.borrowed(node);
        if node.kind() == "identifier" {
            self.owners.remove(&value.index());
        }
        value
    }

    /// Like [`Self::value`], for one that is not moved.
    fn borrowed(&mut self, node: Node<'_>) -> ExprId {
        let value = self.expression(node);
        if matches!(node.kind(), "identifier" | "scoped_identifier" | "generic_function") {
            self.out.reference(value, name_of(node).start());
        }
        value
    }

    fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |operand| self.value(operand))
    }

    fn first_operand(&mut self, node: Node<'_>) -> ExprId {
        node.first().map_or(ExprId::UNKNOWN, |operand| self.value(operand))
    }

    fn operands(&mut self, node: Node<'_>) -> Vec<ExprId> {
        let mut values = Vec::new();
        self.each_attributed(node, |this, operand, _| values.push(this.value(operand)));
        values
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "self" | "scoped_identifier" | "metavariable" | "generic_function" => {
                self.named(node, Namespace::Value)
            }
            "field_expression" => {
                let field = self.named(node, Namespace::Value);
                // A `deref` may run on the way to it.
                self.out.site(SiteKind::Implicit, field, name_of(node).start());
                field
            }
            "unit_expression" => self.out.gather(Expr::Tuple, &[]),
            "call_expression" => self.call(node),
            "macro_invocation" => self.macro_invocation(node),
            "struct_expression" => self.struct_literal(node),
            "closure_expression" => self.closure(node),
            "block" => {
                let outside = self.out.mark();
                let value = self.sequence(node);
                self.out.leave(outside);
                value
            }
            "async_block" => {
                let value = self.first_operand(node);
                let output = self.out.type_of(value);
                let future = self.future_of(output);
                let future = self.out.instance(future);
                self.out.place_async_block(future, node.start()..node.end());
                future
            }
            "if_expression" | "while_expression" => {
                let outside = self.out.mark();
                self.operand(node, "condition");
                let consequence = self.operand(node, "consequence").or(self.operand(node, "body"));
                self.out.leave(outside);
                let alternative = self.operand(node, "alternative");
                self.out.either(&[consequence, alternative])
            }
            "let_condition" => {
                let value = self.operand(node, "value");
                node.field("pattern").into_iter().for_each(|pattern| self.bind(pattern, value));
                ExprId::UNKNOWN
            }
            "match_expression" => self.match_expression(node),
            "for_expression" => {
                let (iterable, outside) = (self.operand(node, "value"), self.out.mark());
                let at = node.field("value").unwrap_or(node).start();
                let iterator = self.out.implicit_call(iterable, name!("into_iter"), &[], at);
                self.out.implicit_call(iterator, name!("next"), &[], at);
                let item = self.out.operation(Operation::Item, &[iterator]);
                node.field("pattern").into_iter().for_each(|pattern| self.bind(pattern, item));
                self.operand(node, "body");
                self.out.leave(outside);
                ExprId::UNKNOWN
            }
            "try_expression" => {
                let value = self.first_operand(node);
                self.implicit(Operation::ConvertError, &[value, self.result], node.end() - 1);
                self.out.operation(Operation::Try, &[value])
            }
            "await_expression" => self.operation(Operation::Await, node),
            "unary_expression" if node.has("*") => {
                // A local is likely a reference, which types leave out. The rest goes through `Deref`.
                let is_local =
                    node.first().is_some_and(|it| matches!(it.kind(), "identifier" | "self"));
                self.operation(if is_local { Operation::Pointee } else { Operation::Deref }, node)
            }
            "index_expression" => {
                let operands = self.operands(node);
                let is_slice =
                    node.children().nth(1).is_some_and(|it| it.kind() == "range_expression");
                match operands.first() {
                    Some(&base) if is_slice => base,
                    _ => self.out.operation(Operation::Index, &operands),
                }
            }
            "reference_expression" => {
                let value = node.field("value").map_or(ExprId::UNKNOWN, |it| self.borrowed(it));
                if node.has("mutable_specifier") {
                    self.out.mark_name(value, Access::Address);
                }
                value
            }
            "parenthesized_expression"
            | "unary_expression"
            | "unsafe_block"
            | "const_block"
            | "else_clause" => self.first_operand(node),
            "type_cast_expression" => {
                let (value, ty) = (self.operand(node, "value"), self.field_type(node, "type"));
                self.out.cast(ty, value).or(value)
            }
            "tuple_expression" => {
                let parts = self.operands(node);
                self.out.gather(Expr::Tuple, &parts)
            }
            "array_expression" => {
                let items = self.operands(node);
                let element = self.out.type_of(items.first().copied().unwrap_or_default());
                let array = self.out.add(Expr::Array(element));
                self.out.collection(array, &items)
            }
            "range_expression" => {
                let ends = self.operands(node);
                let end = self.out.either(&ends);
                let end = self.out.type_of(end);
                let range = self.out.builtin(range_type(node), &[end]);
                self.out.instance(range)
            }
            "binary_expression" | "compound_assignment_expr" => {
                let left = self.operand(node, "left");
                if node.kind() == "compound_assignment_expr" {
                    self.out.written(left);
                }
                let operands = [left, self.operand(node, "right")];
                node.field("operator").into_iter().for_each(|it| self.operator(it, operands));
                match node.field("operator").map(Node::kind) {
                    Some("==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||") => {
                        self.out.literal(name!("bool"))
                    }
                    Some("-") => self.out.operation(Operation::Subtract, &operands),
                    _ => operands[0],
                }
            }
            "assignment_expression" => self.assignment(node),
            "return_expression" => {
                let value = self.first_operand(node);
                self.out.expect(value, self.result);
                self.out.returns(value, node.start());
                ExprId::UNKNOWN
            }
            "string_literal" | "raw_string_literal" if node.text().starts_with('b') => {
                let byte = self.out.builtin(name!("u8"), &[]);
                let bytes = self.out.add(Expr::Array(byte));
                self.out.instance(bytes)
            }
            "string_literal" | "raw_string_literal" => self.string(node),
            "boolean_literal" => self.out.literal(name!("bool")),
            "char_literal" => self.out.literal(if node.text().starts_with('b') {
                name!("u8")
            } else {
                name!("char")
            }),
            "integer_literal" => match node.text().find(['u', 'i']) {
                Some(suffix) => self.out.literal(Name::new(&node.text()[suffix..])),
                None => ExprId::UNKNOWN,
            },
            "label" | "token_tree" => ExprId::UNKNOWN,
            _ => {
                self.sequence(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn operation(&mut self, operation: Operation, node: Node<'_>) -> ExprId {
        let operand = self.first_operand(node);
        self.out.operation(operation, &[operand])
    }

    /// A path or a field. What is wanted tells a field from a method of the same name.
    fn named(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        match node.kind() {
            "identifier" | "self" | "scoped_identifier" | "metavariable" => {
                self.path(node, namespace)
            }
            "field_expression" => {
                let base = node
                    .field("value")
                    .map_or(ExprId::UNKNOWN, |base| self.named(base, Namespace::Value));
                let name = node.field("field").map(identifier).unwrap_or_default();
                let member = self.member(base, name, namespace);
                self.out.used(member, name_of(node).start())
            }
            "generic_function" => {
                let base =
                    node.field("function").map_or(ExprId::UNKNOWN, |it| self.named(it, namespace));
                self.with_type_arguments(base, node)
            }
            _ => self.expression(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("function") else { return ExprId::UNKNOWN };
        let callee = self.named(written, Namespace::Callable);
        self.note_own_construction(written);
        let arguments = node.field("arguments").map(|it| self.operands(it)).unwrap_or_default();
        let call = self.out.call(callee, &arguments, name_of(written).start());
        self.pass_on_expectations(call, &arguments);
        if written.kind() == "generic_function" { self.collected(call, call) } else { call }
    }

    /// `value`, whose type may have holes. If `call` is to `collect`, its items fill them.
    pub(super) fn collected(&mut self, call: ExprId, value: ExprId) -> ExprId {
        let facts = self.out.facts();
        let Expr::Call { mut callee, .. } = facts.expr(call) else { return value };
        if let Expr::Apply { base, .. } = facts.expr(callee) {
            callee = base;
        }
        match facts.expr(callee) {
            Expr::Member { base, name, .. } if name == name!("collect") => {
                let item = self.out.operation(Operation::Item, &[base]);
                self.out.operation(Operation::Collected, &[value, item])
            }
            _ => value,
        }
    }

    /// `Default::default()` and `into()` have no type but the one that they are asked for.
    fn pass_on_expectations(&mut self, call: ExprId, arguments: &[ExprId]) {
        for (index, &argument) in arguments.iter().enumerate() {
            let facts = self.out.facts();
            let value = if let Expr::Labelled { value, .. } = facts.expr(argument) {
                value
            } else {
                argument
            };
            if matches!(facts.expr(value), Expr::Call { callee, .. } if matches!(facts.last_name(callee).as_str(), "default" | "into"))
            {
                let asked = self.out.add(Expr::Argument { call, index: index as u32 });
                self.out.expect(value, asked);
            }
        }
    }

    fn struct_literal(&mut self, node: Node<'_>) -> ExprId {
        let (Some(path), Some(body)) = (node.field("name"), node.field("body")) else {
            return ExprId::UNKNOWN;
        };
        let constructor = self.constructor(path);
        self.out.mark_name(constructor, Access::Construct);
        self.note_own_construction(path);
        let instance = self.out.instance(constructor);
        let mut arguments = Vec::new();
        self.each_attributed(body, |this, field, _| {
            let Some(written) = field.children().last() else { return };
            let value = this.value(written);
            if field.kind() == "base_field_initializer" {
                return this.out.expect(value, constructor);
            }
            let name = identifier(field.field("field").unwrap_or(written));
            let target = this.out.member(instance, name, Namespace::Value);
            this.out.accessed(target, Access::Initialise, field.start());
            if written.kind() != "field_expression" {
                this.out.store(target, value, written.start());
            }
            arguments.push(this.out.labelled(Label::Name(name), value));
        });
        let literal = self.out.result_of(constructor, &arguments);
        self.pass_on_expectations(literal, &arguments);
        literal
    }

    /// `Self { … }` constructs the type that the `impl` names.
    fn note_own_construction(&mut self, path: Node<'_>) {
        if let ("Self", Expr::Declared(block)) =
            (path.text(), self.out.facts().expr(self.self_type))
        {
            let ty = self.out.decl(block).ty;
            self.out.accessed(ty, Access::Construct, path.start());
        }
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return ExprId::UNKNOWN;
        };
        let target = self.expression(left);
        let (target, value) = (self.out.written(target), self.value(right));
        let asked = self.out.type_of(target);
        self.out.expect(value, asked);
        self.out.store(target, value, right.start());
        // After `let found;` or `let mut found = None;`, the assignment may tell more.
        if let Expr::Local { name, value: first } = self.out.facts().expr(target)
            && (!first.is_known() || self.out.facts().last_name(first) == name!("None"))
        {
            self.out.refine(name, value);
        }
        ExprId::UNKNOWN
    }

    fn match_expression(&mut self, node: Node<'_>) -> ExprId {
        let subject = self.operand(node, "value");
        let mut values = Vec::new();
        for arm in node.inside("body") {
            let outside = self.out.mark();
            for part in arm.inside("pattern") {
                match part.role() {
                    "condition" => _ = self.expression(part),
                    _ => self.bind(part, subject),
                }
            }
            values.push(if arm.kind() == "match_arm" {
                self.operand(arm, "value")
            } else {
                self.expression(arm)
            });
            self.out.leave(outside);
        }
        self.out.either(&values)
    }

    fn closure(&mut self, node: Node<'_>) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        let written = node.field("parameters").into_iter().flat_map(Node::parts);
        let written = written.filter(|part| part.is_named() || part.kind() == "_");
        let parameters = written.enumerate().map(|(index, parameter)| {
            let (pattern, ty) =
                match parameter.field("pattern").filter(|_| parameter.kind() == "parameter") {
                    Some(pattern) => (pattern, self.field_type(parameter, "type")),
                    None => (parameter, ExprId::UNKNOWN),
                };
            let ty = ty.or(self.out.closure_parameter(closure, index));
            self.bind_parameter(pattern, ty, Passing::Required)
        });
        let parameters: Vec<ExprId> = parameters.collect();
        let result = self.field_type(node, "return_type");
        let outer_result = std::mem::replace(&mut self.result, result);
        let body = self.operand(node, "body");
        self.result = outer_result;
        let result = result.or(self.out.type_of(body));
        let result = if node.has("async") { self.future_of(result) } else { result };
        self.out.close_closure(closure, &parameters, result);
        self.out.leave(outside);
        closure
    }
}

fn range_type(range: Node<'_>) -> Name {
    let is_operand = |part: Option<Node<'_>>| part.is_some_and(Node::is_named);
    match (is_operand(range.parts().next()), is_operand(range.parts().last()), range.has("..")) {
        (true, true, true) => name!("Range"),
        (true, true, false) => name!("RangeInclusive"),
        (true, false, _) => name!("RangeFrom"),
        (false, true, true) => name!("RangeTo"),
        (false, true, false) => name!("RangeToInclusive"),
        (false, false, _) => name!("RangeFull"),
    }
}

/// The part of a callee that names the function.
pub fn name_of(callee: Node<'_>) -> Node<'_> {
    let inner = match callee.kind() {
        "scoped_identifier" => callee.field("name"),
        "field_expression" => callee.field("field"),
        "generic_function" | "parenthesized_expression" => callee.first(),
        _ => None,
    };
    inner.map_or(callee, name_of)
}
