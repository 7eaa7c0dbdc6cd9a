//! JavaScript's expressions, and JSX.

use smallvec::SmallVec;

use super::Extractor;
use super::vocabulary::{Attribute, Operation};
use crate::facts::{Expr, ExprId, Flags, Label, Name, Namespace, SiteKind};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::narrowing::{any_element, any_of};
use crate::lang::shared::prefixes;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// An expression whose value is kept, so that a function or class named there is referred to.
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        let value = match node.kind() {
            "identifier" | "shorthand_property_identifier" => self.named(node, Namespace::Value),
            "member_expression" => self.property(node, Namespace::Value),
            _ => return self.expression(node),
        };
        self.out.reference(value, last_name(node).start());
        value
    }

    pub(super) fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |operand| self.expression(operand))
    }

    fn named(&mut self, name: Node<'_>, namespace: Namespace) -> ExprId {
        let named = self.out.name(name.name(), namespace);
        self.out.used(named, name.start())
    }

    fn inner_value(&mut self, node: Node<'_>) -> ExprId {
        node.first().map_or(ExprId::UNKNOWN, |inner| self.value(inner))
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" => self.identifier(node, Namespace::Value),
            "this" => self.body.this,
            "super" => self.out.operation(SharedOperation::Super, &[self.body.this]),
            "member_expression" => self.accessed(node, SharedOperation::Read),
            "call_expression" if self.defined_property(node) => ExprId::UNKNOWN,
            "call_expression" if let Some(wrapped) = self.through_middleware(node) => wrapped,
            "call_expression" => self.required(node).unwrap_or_else(|| self.call(node)),
            "new_expression" => self.construction(node),
            "subscript_expression" => {
                let (base, _) = (self.operand(node, "object"), self.operand(node, "index"));
                let index = node.field("index").unwrap_or(node);
                match (index.kind(), index.text().parse()) {
                    ("string", _) => self.out.member(base, key_name(index), Namespace::Value),
                    (_, Ok(position)) => self.out.part(base, position),
                    _ => {
                        if let Some(class) = self.body.class.filter(|_| base == self.body.this) {
                            self.out.attribute(class, Attribute::Subscripted, true);
                            if let Some(prefix) = prefix_of(index) {
                                return prefixes::member(self.out, (class, base), prefix, index);
                            }
                        }
                        self.out.wrap(Expr::Element, base)
                    }
                }
            }
            "string" | "template_string" => self.string(node),
            "binary_expression" if node.has("+") => {
                let parts = [self.operand(node, "left"), self.operand(node, "right")];
                match parts.map(|it| self.out.facts().is_text(it)) {
                    [false, false]
                        if parts.iter().all(|&it| self.out.facts().may_give_function(it)) =>
                    {
                        self.out.concatenation(ExprId::UNKNOWN, &parts)
                    }
                    [false, false] => ExprId::UNKNOWN,
                    _ => {
                        let ty = self.out.builtin(name!("String"), &[]);
                        self.out.concatenation(ty, &parts)
                    }
                }
            }
            "number" => self.out.literal(name!("Number")),
            "true" | "false" => self.out.literal(name!("Boolean")),
            "regex" => self.out.literal(name!("RegExp")),
            "arrow_function" | "function_expression" | "generator_function" => self.closure(node),
            "class" => {
                let name = node.field("name").map(Node::name).unwrap_or_default();
                let class = Expr::Declared(self.class(name, node, node, Flags::FILE_LOCAL));
                self.out.add(class)
            }
            "object" => self.object(Name::EMPTY, node, Flags::FILE_LOCAL),
            "array" => self.array(node),
            "spread_element" => {
                let value = self.inner_value(node);
                self.out.labelled(Label::Spread, value)
            }
            "parenthesized_expression" => {
                let value = self.inner_value(node);
                self.documented_cast(node, value)
            }
            "jsx_expression" => self.inner_value(node),
            "non_null_expression" => node.first().map_or(ExprId::UNKNOWN, |it| self.asserted(it)),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.cast(node),
            "await_expression" => {
                let awaited = self.inner_value(node);
                self.out.operation(Operation::Await, &[awaited])
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "update_expression" => {
                let target = self.operand(node, "argument");
                self.out.written(target);
                ExprId::UNKNOWN
            }
            "binary_expression" if ["&&", "||", "??"].iter().any(|it| node.has(it)) => {
                self.test(node).value
            }
            "ternary_expression" => {
                let test = node.field("condition").map(|it| self.test(it)).unwrap_or_default();
                let values =
                    [("consequence", true), ("alternative", false)].map(|(role, holds)| {
                        let outside = self.out.mark();
                        test.assume(self.out, holds);
                        let value = node.field(role).map_or(ExprId::UNKNOWN, |it| self.value(it));
                        self.out.leave(outside);
                        value
                    });
                match self.out.facts().expr(values[0]) {
                    Expr::Closure { .. } => self.out.either(&values),
                    _ => any_of(self.out, &values),
                }
            }
            "jsx_opening_element" | "jsx_self_closing_element" => self.tag(node),
            "jsx_closing_element" => ExprId::UNKNOWN,
            _ => {
                node.children().for_each(|child| self.statement(child));
                ExprId::UNKNOWN
            }
        }
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.out.builtin(name!("String"), &[]);
        let parts = node.children().map(|part| match (part.kind(), part.text()) {
            ("string_fragment", text) => self.out.prose(ty, text),
            ("escape_sequence", text @ (r"\\" | r"\'" | r#"\""# | r"\`" | r"\$" | r"\/")) => {
                self.out.prose(ty, &text[1..])
            }
            _ => part.first().map_or(ExprId::UNKNOWN, |inner| self.expression(inner)),
        });
        let parts = SmallVec::<[_; 4]>::from_iter(parts);
        self.out.concatenation(ty, &parts)
    }

    /// What a `!` follows. The grammar reads `-a + b!.c` as `(-a + b)!.c`.
    fn asserted(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.children().last()) {
            ("unary_expression" | "binary_expression", Some(last)) => {
                self.operand(node, "left");
                self.asserted(last)
            }
            _ => self.value(node),
        }
    }

    /// A member that is read or written, which runs it if it is an accessor.
    fn accessed(&mut self, node: Node<'_>, operation: SharedOperation) -> ExprId {
        let member = self.property(node, Namespace::Value);
        let access = self.out.operation(operation, &[member]);
        self.out.site(SiteKind::Reference, access, last_name(node).start());
        member
    }

    fn property(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        let is_own_export =
            node.first().is_some_and(|it| matches!(it.text(), "exports" | "module.exports"));
        let base = match is_own_export && self.out.local(name!("exports")).is_none() {
            true => self.out.add(Expr::Import(Name::EMPTY)),
            false => self.operand(node, "object"),
        };
        if base == self.body.this && last_name(node).text() == "constructor" {
            return self.out.type_of(base);
        }
        let member = self.out.member(base, last_name(node).name(), namespace);
        let value = self.body.narrowed_paths.value(self.out, node.text()).unwrap_or(member);
        self.out.used_as(member, value, last_name(node).start())
    }

    pub(super) fn callee(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.first()) {
            ("identifier", _) => self.named(node, Namespace::Callable),
            ("member_expression", _) => self.property(node, Namespace::Callable),
            ("non_null_expression" | "parenthesized_expression", Some(inner)) => self.callee(inner),
            ("as_expression", Some(inner)) if is_cast_to_anything(node) => self.callee(inner),
            // The grammar reads `await load<T>()` as `(await load)<T>()`, and `!` likewise.
            ("await_expression" | "unary_expression", Some(inner)) => self.callee(inner),
            // Compilers write `(0, module.f)()` to call without a receiver.
            ("sequence_expression", Some(zero)) if zero.text() == "0" => {
                node.children().last().map_or(ExprId::UNKNOWN, |last| self.callee(last))
            }
            ("super", _) => {
                let base = self.expression(node);
                self.out.member(base, name!("constructor"), Namespace::Callable)
            }
            _ => self.expression(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("function") else { return ExprId::UNKNOWN };
        let callee = self.callee(written);
        let result = self.call_with_arguments(callee, written, node);
        match self.out.facts().expr(callee) {
            Expr::Member { base, name, .. } if name == name!("bind") => {
                self.out.reference(base, written.first().map_or(written, last_name).start());
                self.out.operation(Operation::Bind, &[base, result])
            }
            _ if let Some(module) = self.lazily_loaded(written, node) => {
                self.out.member(module, name!("default"), Namespace::Value)
            }
            _ if written.kind() == "await_expression" => {
                self.out.operation(Operation::Await, &[result])
            }
            _ => result,
        }
    }

    fn construction(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("constructor") else { return ExprId::UNKNOWN };
        let callee = self.callee(written);
        let result = self.call_with_arguments(callee, written, node);
        self.out.operation(Operation::New, &[callee, result])
    }

    fn call_with_arguments(&mut self, callee: ExprId, written: Node<'_>, call: Node<'_>) -> ExprId {
        let callee = self.with_type_arguments(callee, call);
        let arguments: Vec<ExprId> = call.inside("arguments").map(|it| self.value(it)).collect();
        let call = self.out.call(callee, &arguments, last_name(written).start());
        for (index, argument) in (0..).zip(arguments) {
            let is_choice = matches!(self.out.facts().expr(argument), Expr::Either(_));
            if self.is_typed && (is_choice || self.literal_type(argument).is_some()) {
                let asked = self.out.add(Expr::Argument { call, index });
                self.expect(argument, asked);
            }
        }
        call
    }

    /// A component that is used as a tag is called. A plain element's name has no capital.
    fn tag(&mut self, node: Node<'_>) -> ExprId {
        let is_component =
            |name: &Node<'_>| name.first().is_some() || name.text().starts_with(char::is_uppercase);
        if let Some(name) = node.field("name").filter(is_component) {
            let callee = self.callee(name);
            self.out.call(callee, &[ExprId::UNKNOWN], last_name(name).start());
        }
        node.fields("attribute").for_each(|attribute| self.statement(attribute));
        ExprId::UNKNOWN
    }

    fn array(&mut self, node: Node<'_>) -> ExprId {
        let was_in_array = std::mem::replace(&mut self.body.is_in_array, true);
        let elements = node.children().map(|child| match (child.kind(), self.value(child)) {
            ("spread_element", spread) => self.out.operation(Operation::Iterate, &[spread]),
            (_, value) => value,
        });
        let elements: Vec<ExprId> = elements.collect();
        self.body.is_in_array = was_in_array;
        let element = any_element(self.out, &elements);
        let element = self.out.type_of(element);
        let array = self.out.add(Expr::Array(element));
        self.out.collection(array, &elements)
    }

    fn cast(&mut self, node: Node<'_>) -> ExprId {
        let (mut value, mut written) = (node.first(), node.children().nth(1));
        if node.kind() == "type_assertion" {
            (value, written) = (written, value.and_then(Node::first));
        }
        let value = value.map_or(ExprId::UNKNOWN, |value| self.value(value));
        let Some(ty) = written.map(|ty| self.ty(ty)) else { return value };
        self.expect(value, ty);
        if node.has("satisfies") { value } else { self.out.cast(ty, value) }
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return ExprId::UNKNOWN;
        };
        if node.has("=") && (self.common_export(left, right) || self.assigned_member(left, right)) {
            return ExprId::UNKNOWN;
        }
        let value = self.value(right);
        let target = match left.kind() {
            "member_expression" => self.accessed(left, SharedOperation::Write),
            _ => self.expression(left),
        };
        self.out.written(target);
        if node.has("+=") {
            self.out.append_text(target, value);
        }
        self.out.store(target, value, right.start());
        match (self.out.facts().expr(target), self.body.class) {
            (Expr::Local { name, .. }, _) if self.is_unset(target) => self.out.refine(name, value),
            (Expr::Local { name, value: earlier }, _)
                if !self.is_typed && right.kind() == "new_expression" =>
            {
                let either = any_of(self.out, &[earlier, value]);
                self.out.refine(name, either);
            }
            (Expr::Member { base, .. }, Some(class))
                if !self.is_typed && base == self.body.this =>
            {
                let written = self.documented_type(node);
                let ty = self.type_or_inferred(written, value);
                let field = self.field(class, last_name(left), ty);
                self.out.flag(field, Flags::ASSIGNED | Flags::IMPLIED, true);
            }
            _ => {
                let ty = self.out.type_of(target);
                self.expect(value, ty);
            }
        }
        value
    }
}

/// The part of an expression that names it: `get` in `app.get`.
pub fn last_name(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "member_expression" => node.field("property").unwrap_or(node),
        "non_null_expression" | "parenthesized_expression" | "await_expression" => {
            node.first().map_or(node, last_name)
        }
        "as_expression" if is_cast_to_anything(node) => node.first().map_or(node, last_name),
        _ => node,
    }
}

/// Whether a cast only silences the compiler: `(render as any)(1, 2)`.
fn is_cast_to_anything(cast: Node<'_>) -> bool {
    cast.children().nth(1).is_some_and(|ty| matches!(ty.text(), "any" | "Function"))
}

/// An expression without the brackets and assertions around it.
pub fn unwrapped(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "parenthesized_expression"
        | "non_null_expression"
        | "as_expression"
        | "satisfies_expression" => node.first().map_or(node, unwrapped),
        _ => node,
    }
}

/// What a string says; for anything else, nothing.
pub fn string_text(node: Node<'_>) -> &str {
    node.child("string_fragment").map_or("", Node::text)
}

/// How a name that is put together starts: `visit` for `"visit" + kind` and for `` `visit${kind}` ``.
fn prefix_of(name: Node<'_>) -> Option<&str> {
    match name.kind() {
        "binary_expression" if name.has("+") => prefix_of(name.field("left")?),
        "string" | "template_string" => {
            name.first().filter(|it| it.kind() == "string_fragment").map(Node::text)
        }
        _ => None,
    }
}

/// The name of a member, which may be quoted.
pub fn key_name(key: Node<'_>) -> Name {
    if key.kind() == "string" { Name::new(string_text(key)) } else { key.name() }
}
