//! Go's expressions.

use super::Extractor;
use super::vocabulary::Operation;
use crate::facts::{Access, Expr, ExprId, Label, List, Namespace, SiteKind};
use crate::lang::shared::syntax::Node;

impl Extractor<'_> {
    /// An expression whose value is kept, so that a function named there is referred to.
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        let value = self.expression(node);
        self.out.reference(value, name_of(node).start());
        value
    }

    pub(super) fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |operand| self.expression(operand))
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            // The grammar cannot tell `table[i](x)` from `Type[T](x)`, so a type may be a value.
            "identifier" | "type_identifier" | "package_identifier" => {
                self.named(node, Namespace::Value)
            }
            "selector_expression" => self.selector(node, "operand", "field"),
            "qualified_type" => self.selector(node, "package", "name"),
            "call_expression" => {
                let mut callee = self.operand(node, "function");
                if let Some(arguments) = node.field("type_arguments") {
                    callee = self.subscript(callee, arguments.children());
                }
                self.call(callee, node.field("function"), node.inside("arguments"))
            }
            "type_conversion_expression" => {
                let callee = self.operand(node, "type");
                self.call(callee, node.field("type"), node.fields("operand"))
            }
            "index_expression" => {
                let base = self.operand(node, "operand");
                self.subscript(base, node.fields("index"))
            }
            "generic_type" => {
                let base = self.operand(node, "type");
                self.subscript(base, node.inside("type_arguments"))
            }
            "type_instantiation_expression" => {
                let base = self.operand(node, "type");
                self.subscript(base, node.children().skip(1))
            }
            "unary_expression" => {
                let operand = self.operand(node, "operand");
                match node.field("operator").map(Node::kind) {
                    Some("&") => {
                        self.out.mark_name(operand, Access::Address);
                        self.out.wrap(Expr::Pointer, operand)
                    }
                    Some("*") => self.out.wrap(Expr::Element, operand),
                    Some("<-") => self.out.operation(Operation::Receive, &[operand]),
                    _ => operand,
                }
            }
            "binary_expression" => {
                let operands = [self.operand(node, "left"), self.operand(node, "right")];
                match node.field("operator").map(Node::kind) {
                    Some("<<" | ">>") => operands[0],
                    Some("+") if operands.iter().all(|it| it.is_known()) => {
                        let sum = self.out.either(&operands);
                        let ty = self.out.type_of(sum);
                        self.out.concatenation(ty, &operands)
                    }
                    Some("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "&^") => {
                        self.out.either(&operands)
                    }
                    _ => ExprId::UNKNOWN,
                }
            }
            "interpreted_string_literal" | "raw_string_literal" => {
                self.out.text(ExprId::UNKNOWN, node.text().trim_matches(['"', '`']))
            }
            "type_assertion_expression" => {
                let (value, ty) = (self.operand(node, "operand"), self.field_type(node, "type"));
                self.out.cast(ty, value)
            }
            "composite_literal" => self.composite(node, ExprId::UNKNOWN),
            "func_literal" => self.closure(node),
            "variadic_argument" => {
                let value = node.first().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.out.labelled(Label::Spread, value)
            }
            "parenthesized_expression"
            | "parenthesized_type"
            | "type_elem"
            | "slice_expression" => {
                let parts: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
                parts.first().copied().unwrap_or_default()
            }
            kind if kind.ends_with("_type") => self.ty(node),
            _ => {
                node.children().for_each(|child| self.statement(child));
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn named(&mut self, name: Node<'_>, namespace: Namespace) -> ExprId {
        let named = self.out.name(name.name(), namespace);
        self.out.used(named, name.start())
    }

    fn selector(&mut self, node: Node<'_>, base: &str, member: &str) -> ExprId {
        let (base, name) = (self.operand(node, base), node.field(member));
        let member =
            self.out.member(base, name.map(Node::name).unwrap_or_default(), Namespace::Value);
        self.out.used(member, name.unwrap_or(node).start())
    }

    /// Only the type of `composite` tells whether `key` names a field or a constant.
    fn note_key(&mut self, composite: ExprId, key: Node<'_>) {
        let field = self.out.member(composite, key.name(), Namespace::Value);
        self.out.accessed(field, Access::Initialise, key.start());
        if self.out.local(key.name()).is_none() {
            let name = self.out.name(key.name(), Namespace::Value);
            let read = self.out.operation(Operation::Key, &[composite, name]);
            self.out.accessed(read, Access::Read, key.start());
        }
    }

    fn subscript<'t>(&mut self, base: ExprId, indices: impl Iterator<Item = Node<'t>>) -> ExprId {
        let indices: Vec<ExprId> = indices.map(|index| self.expression(index)).collect();
        let is_local =
            |id| matches!(self.out.facts().expr(id), Expr::Local { .. } | Expr::Parameter { .. });
        let is_plain = |id: ExprId| !id.is_known() || self.out.facts().is_text(id);
        // Only an index that may be a type matters, and without it equal subscripts are one.
        if is_local(base) || indices.iter().any(|&index| is_plain(index) || is_local(index)) {
            return self.out.wrap(|base| Expr::Apply { base, arguments: List::default() }, base);
        }
        self.out.apply(base, &indices)
    }

    fn call<'t>(
        &mut self,
        callee: ExprId,
        written: Option<Node<'t>>,
        arguments: impl Iterator<Item = Node<'t>>,
    ) -> ExprId {
        let arguments: Vec<ExprId> = arguments.map(|argument| self.value(argument)).collect();
        let Some(written) = written else { return ExprId::UNKNOWN };
        let result = self.out.call(callee, &arguments, name_of(written).start());
        // The predeclared `make` and `new` give nothing known, unlike a function that hides them.
        let made = match (written.text(), arguments.first()) {
            ("make", Some(&ty)) => self.out.instance(ty),
            ("new", Some(&made)) => {
                self.out.mark_name(made, Access::Construct);
                self.out.operation(Operation::New, &[made])
            }
            _ => return result,
        };
        self.out.either(&[result, made])
    }

    /// A composite literal. If it is a table of functions, they are stored in `holder`.
    pub(super) fn composite(&mut self, node: Node<'_>, holder: ExprId) -> ExprId {
        let ty = self.field_type(node, "type");
        self.out.mark_name(ty, Access::Construct);
        let composite = self.out.instance(ty);
        let fields = self.elements(composite, holder, node.inside("body"));
        let is_foreign = node.field("type").is_some_and(|it| it.kind() == "qualified_type");
        if is_foreign && !fields.is_empty() {
            let arguments = self.out.list(&fields);
            let literal =
                self.out.add(Expr::Call { callee: ty, arguments, expected: ExprId::UNKNOWN });
            self.out.site(SiteKind::Literal, literal, node.start());
        }
        composite
    }

    /// Returns the named fields, if one of them may be a function.
    fn elements<'t>(
        &mut self,
        composite: ExprId,
        holder: ExprId,
        elements: impl Iterator<Item = Node<'t>>,
    ) -> Vec<ExprId> {
        let (mut fields, mut strings) = (Vec::new(), Vec::new());
        for (position, element) in elements.enumerate() {
            let key = element.inside("key").next();
            let Some(node) = element.field("value").unwrap_or(element).first() else { continue };
            let field = key.filter(|key| key.kind() == "identifier");
            if let Some(key) = key.filter(|_| field.is_none()) {
                self.expression(key);
            }
            if let Some(key) = field.filter(|_| self.out.records_uses()) {
                self.note_key(composite, key);
            }
            let place = |this: &mut Self| match (key, field) {
                (_, Some(field)) => {
                    // In a map or an array, the same name would be a key.
                    let member = this.out.member(composite, field.name(), Namespace::Value);
                    this.out.operation(Operation::Keyed, &[composite, member])
                }
                (Some(_), _) => this.out.wrap(Expr::Element, composite),
                _ => this.out.part(composite, position),
            };
            match node.kind() {
                "literal_value" => {
                    let place = place(self);
                    self.elements(place, holder, node.children());
                }
                "identifier"
                | "selector_expression"
                | "func_literal"
                | "index_expression"
                | "call_expression" => {
                    let (place, value) = (place(self), self.value(node));
                    self.out.store(place, value, node.start());
                    self.out.store(holder, value, node.start());
                    fields.extend(field.map(|it| self.out.labelled(Label::Name(it.name()), value)));
                }
                "interpreted_string_literal" | "raw_string_literal" => {
                    strings.extend(field.map(|it| (it, node)));
                }
                _ => {
                    self.expression(node);
                }
            }
        }
        if !fields.is_empty() {
            for (field, string) in strings {
                let text = self.out.prose(ExprId::UNKNOWN, string.text().trim_matches(['"', '`']));
                fields.push(self.out.labelled(Label::Name(field.name()), text));
            }
        }
        fields
    }

    fn closure(&mut self, node: Node<'_>) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        let (parameters, result) = self.bind_signature(node);
        self.out.close_closure(closure, &parameters, result);
        node.inside("body").for_each(|statement| self.statement(statement));
        self.out.leave(outside);
        closure
    }
}

/// The part of a callee that names the function.
fn name_of(callee: Node<'_>) -> Node<'_> {
    let inner = match callee.kind() {
        "selector_expression" => callee.field("field"),
        "qualified_type" => callee.field("name"),
        "index_expression" | "generic_type" | "parenthesized_expression" => callee.first(),
        _ => None,
    };
    inner.map_or(callee, name_of)
}
