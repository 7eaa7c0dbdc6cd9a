//! Python's expressions.

use smallvec::SmallVec;

use super::vocabulary::{Attribute, Operation};
use super::{Extractor, special};
use crate::facts::{Access, DeclKind, Expr, ExprId, Flags, Label, Name, Namespace, SiteKind};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::narrowing::any_element;
use crate::lang::shared::prefixes;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// An expression whose value is kept, so that a function or class named there is referred to.
    pub(super) fn value(&mut self, node: Node<'_>) -> ExprId {
        let value = match node.kind() {
            "identifier" => self.named(node, Namespace::Value),
            "attribute" => self.attribute(node, Namespace::Value),
            _ => return self.expression(node),
        };
        self.out.reference(value, last_name(node).start());
        value
    }

    pub(super) fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |operand| self.expression(operand))
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" => self.named(node, Namespace::Value),
            "attribute" => self.accessed(node, SharedOperation::Read),
            "call" => self.call(node),
            "subscript" => self.subscript(node, "getitem"),
            "comparison_operator" => {
                self.comparison(node);
                ExprId::UNKNOWN
            }
            "interpolation" => {
                let value = self.operand(node, "expression");
                let is_repr = node.field("type_conversion").is_some_and(|it| it.text() == "!r");
                self.special(value, if is_repr { "repr" } else { "str" }, node);
                node.fields("format_specifier").for_each(|it| self.statement(it));
                value
            }
            "string" | "concatenated_string" => self.string(node),
            "integer" => self.out.literal(name!("int")),
            // A rule may ask which of the two is passed.
            "true" | "false" => {
                let ty = self.out.builtin(name!("bool"), &[]);
                self.out.text(ty, node.text())
            }
            "none" => ExprId::UNKNOWN,
            "parenthesized_expression" => node.first().map_or(ExprId::UNKNOWN, |it| self.value(it)),
            "await" => {
                let awaited = node.first().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.special(awaited, "await", node);
                self.out.operation(Operation::Await, &[awaited])
            }
            "boolean_operator" => self.test(node).value,
            "conditional_expression" => self.conditional(node),
            "binary_operator" => {
                let operands = [self.operand(node, "left"), self.operand(node, "right")];
                let operator = node.field("operator").unwrap_or(node);
                self.special(operands[0], special::of_operator(operator.text()), operator);
                self.out.operation(Operation::of_operator(operator.text()), &operands)
            }
            "named_expression" => {
                let value = node.field("value").map_or(ExprId::UNKNOWN, |it| self.value(it));
                node.field("name").into_iter().for_each(|name| self.assign(name, value));
                value
            }
            "keyword_argument" => {
                let name = node.field("name").map(Node::name).unwrap_or_default();
                let outside = self.enter_if_factory(name, node);
                let value = node.field("value").map_or(ExprId::UNKNOWN, |it| self.value(it));
                outside.into_iter().for_each(|mark| self.out.leave(mark));
                self.out.labelled(Label::Name(name), value)
            }
            "list_splat" | "dictionary_splat" => {
                let value = node.first().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.out.labelled(Label::Spread, value)
            }
            "tuple" | "expression_list" | "pair" => {
                let parts = self.elements(node);
                self.out.gather(Expr::Tuple, &parts)
            }
            "list" | "set" | "dictionary" => {
                let elements = self.elements(node);
                let element = any_element(self.out, &elements);
                let collection = self.collection_of(node, element);
                let ty = self.out.type_of(collection);
                let facts = self.out.facts();
                match elements.iter().any(|&it| facts.may_give_function(it) || facts.is_text(it)) {
                    true => self.out.collection(ty, &elements),
                    false => collection,
                }
            }
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                let element = self.comprehension(node);
                self.collection_of(node, element)
            }
            "lambda" => self.lambda(node),
            "yield" => {
                let yielded = node.first().map_or(ExprId::UNKNOWN, |it| self.value(it));
                let yielded = match node.has("from") {
                    true => self.out.operation(Operation::Iterate, &[yielded]),
                    false => yielded,
                };
                self.body.yielded.push(yielded);
                if self.out.facts().decl(self.out.scope()).has(Attribute::Fixture) {
                    self.out.returns(yielded, node.start());
                }
                ExprId::UNKNOWN
            }
            _ => {
                self.block(node);
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn named(&mut self, name: Node<'_>, namespace: Namespace) -> ExprId {
        let named = self.out.name(name.name(), namespace);
        self.out.used(named, name.start())
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        self.note_private_names(node);
        let ty = self.out.builtin(name!("str"), &[]);
        let parts = node.children().filter_map(|part| match part.kind() {
            "string_start" | "string_end" => None,
            "string_content" => Some(self.out.text(ty, part.text())),
            _ => Some(self.expression(part)),
        });
        let parts = SmallVec::<[_; 4]>::from_iter(parts);
        match parts[..] {
            [only] if !node.has("interpolation") => only,
            _ => self.out.concatenation(ty, &parts),
        }
    }

    /// An attribute that is read or written, which runs it if it is a property.
    pub(super) fn accessed(&mut self, node: Node<'_>, operation: SharedOperation) -> ExprId {
        let member = self.attribute(node, Namespace::Value);
        let access = self.out.operation(operation, &[member]);
        self.out.site(SiteKind::Reference, access, last_name(node).start());
        member
    }

    fn attribute(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        let base = self.operand(node, "object");
        self.note_override(base, last_name(node).name());
        let member = match last_name(node).text() {
            "__class__" => self.out.type_of(base),
            name => self.out.member(base, Name::new(name), namespace),
        };
        let value = self.body.narrowed_paths.value(self.out, node.text()).unwrap_or(member);
        self.out.used_as(member, value, last_name(node).start())
    }

    /// A method that uses `super().name` under its own name overrides something.
    fn note_override(&mut self, base: ExprId, name: Name) {
        if let Expr::Operation { code, .. } = self.out.facts().expr(base)
            && code.is(SharedOperation::Super)
            && let Some(method) = self.out.enclosing(&[DeclKind::Function])
            && self.out.decl(method).name == name
        {
            self.out.flag(method, Flags::OVERRIDE, true);
        }
    }

    pub(super) fn callee(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" => self.named(node, Namespace::Callable),
            "attribute" => self.attribute(node, Namespace::Callable),
            _ => self.expression(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("function") else { return ExprId::UNKNOWN };
        let nodes: Vec<Node<'_>> = match node.field("arguments") {
            Some(list) if list.kind() == "argument_list" => list.children().collect(),
            generator => generator.into_iter().collect(),
        };
        if let ("super", Some((_, receiver))) = (written.text(), self.body.receiver) {
            return self.out.operation(SharedOperation::Super, &[receiver]);
        }
        let callee = self.callee(written);
        let name = last_name(written);
        let is_cast = name.text() == "cast" && nodes.len() == 2;
        let asks_of_class = matches!(written.text(), "isinstance" | "issubclass");
        let arguments = nodes.iter().enumerate().map(|(index, &argument)| match index {
            0 if is_cast => self.annotation(argument),
            1 if asks_of_class => self.class_test(argument),
            _ => self.value(argument),
        });
        let arguments: Vec<ExprId> = arguments.collect();
        let result = self.out.call(callee, &arguments, name.start());
        // The keywords of a dataclass or a model are its fields.
        let keywords = nodes.iter().filter(|it| it.kind() == "keyword_argument");
        for keyword in keywords.filter(|_| self.file.records_uses).filter_map(|it| it.field("name"))
        {
            let made = self.out.instance(callee);
            let field = self.out.member(made, keyword.name(), Namespace::Value);
            self.out.accessed(field, Access::Initialise, keyword.start());
        }
        if let Some(&first) = arguments.first().filter(|_| written.kind() == "identifier") {
            self.built_in(written, first);
        }
        match (written.text(), &arguments[..]) {
            ("type", &[value]) => self.out.type_of(value),
            ("getattr", &[base, _, ..]) => {
                let asked = self.note_lookup(nodes[1]);
                if let Some((class, _)) = self.body.receiver.filter(|it| it.1 == base)
                    && let Some(prefix) = asked.strip_suffix('*').filter(|it| !it.is_empty())
                {
                    return prefixes::member(self.out, (class, base), prefix, nodes[1]);
                }
                let name = string_text(nodes[1]).map(Name::new);
                name.map_or(ExprId::UNKNOWN, |name| self.out.member(base, name, Namespace::Value))
            }
            ("cast" | "typing.cast" | "t.cast", &[ty, value]) => self.out.cast(ty, value),
            (_, [_, ..]) if PYTHON.has(Place::Call, Role::Descriptor, name.text()) => {
                let related = match self.out.enclosing(&[DeclKind::Type]) {
                    Some(class) if string_text(nodes[0]) == Some("self") => {
                        self.out.add(Expr::Declared(class))
                    }
                    _ if nodes[0].kind() == "string" => self.annotation(nodes[0]),
                    _ => arguments[0],
                };
                self.out.instance(related)
            }
            _ => result,
        }
    }

    /// Classes that are only tested for, so not referred to as things to construct.
    pub(super) fn class_test(&mut self, node: Node<'_>) -> ExprId {
        if node.kind() != "tuple" {
            return self.expression(node);
        }
        let classes: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
        self.out.gather(Expr::Tuple, &classes)
    }

    /// `method` is the special method that it runs.
    pub(super) fn subscript(&mut self, node: Node<'_>, method: &str) -> ExprId {
        let name = last_name(node).text().trim_start_matches('_');
        if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
            || matches!(name, "list" | "dict" | "set" | "tuple" | "type")
        {
            return self.annotation(node);
        }
        let base = self.operand(node, "value");
        let indices: Vec<ExprId> = node.fields("subscript").map(|it| self.value(it)).collect();
        let Some(index) = node.field("subscript") else { return base };
        self.special(base, method, index);
        if index.kind() == "slice" {
            return base;
        }
        if let Ok(position) = index.text().parse() {
            let parts = self.out.operation(Operation::Index, &[base]);
            return self.out.part(parts, position);
        }
        let element = self.out.apply(base, &indices);
        let Some(key) = string_text(index) else { return element };
        let field = self.out.member(base, Name::new(key), Namespace::Value);
        self.out.operation(Operation::Key, &[base, field, element])
    }

    fn elements(&mut self, node: Node<'_>) -> Vec<ExprId> {
        let elements = node.children().map(|child| match (child.kind(), self.value(child)) {
            ("list_splat", spread) => self.out.operation(Operation::Iterate, &[spread]),
            ("dictionary_splat", _) => ExprId::UNKNOWN,
            (_, value) => value,
        });
        elements.collect()
    }

    /// The value of a literal or comprehension. A dictionary's `element` is a pair.
    fn collection_of(&mut self, node: Node<'_>, element: ExprId) -> ExprId {
        match node.kind().split('_').next() {
            Some("dictionary") => {
                let pair = [self.out.part(element, 0), self.out.part(element, 1)];
                self.collection(name!("dict"), &pair)
            }
            Some("list") => self.collection(name!("list"), &[element]),
            Some("set") => self.collection(name!("set"), &[element]),
            _ => self.collection(name!("_Iterator"), &[element]),
        }
    }

    /// A value of a built-in generic type that holds values like `contents`.
    pub(super) fn collection(&mut self, class: Name, contents: &[ExprId]) -> ExprId {
        let types: Vec<ExprId> = contents.iter().map(|&value| self.out.type_of(value)).collect();
        let ty = self.out.builtin(class, &types);
        self.out.instance(ty)
    }

    fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        self.out.place_body(closure, node.field("body").unwrap_or(node).start());
        let parameters = self.parameters(node.inside("parameters"), closure);
        self.bind_parameters(&parameters);
        let result = node.field("body").map_or(ExprId::UNKNOWN, |body| self.value(body));
        let result = self.out.type_of(result);
        self.out.close_closure(closure, &parameters, result);
        self.out.leave(outside);
        closure
    }
}

/// The part of an expression that names it: `get` in `app.get`, `Box` in `Box[int]`.
pub fn last_name(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "attribute" => node.field("attribute").unwrap_or(node),
        "subscript" => node.first().map_or(node, last_name),
        _ => node,
    }
}

/// What a string says, unless it has values put into it.
pub fn string_text(node: Node<'_>) -> Option<&str> {
    let is_plain = node.kind() == "string" && !node.has("interpolation");
    is_plain.then(|| node.child("string_content").map_or("", Node::text))
}

/// The first argument of `call` whose keyword `is_wanted`.
pub fn keyword(call: Node<'_>, is_wanted: impl Fn(&str) -> bool) -> Option<Node<'_>> {
    let is_named = |it: &Node<'_>| it.field("name").is_some_and(|it| is_wanted(it.text()));
    call.inside("arguments").find(is_named)?.field("value")
}
