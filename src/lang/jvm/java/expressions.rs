//! Java's expressions.

use std::mem;

use super::Extractor;
use super::types::simple_name;
use crate::facts::{Expr, ExprId, Label, Name, Namespace, Passing, SiteKind};
use crate::lang::jvm::vocabulary::Operation;
use crate::lang::jvm::{names, reflection};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |operand| self.expression(operand))
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" => {
                let name = node.name();
                let value =
                    self.out.local(name).unwrap_or_else(|| self.name(name, Namespace::Value));
                self.out.used(value, node.start())
            }
            "method_invocation" => self.invocation(node),
            "field_access" => self.field_access(node),
            "object_creation_expression" => self.creation(node),
            "lambda_expression" => self.lambda(node),
            "method_reference" => self.method_reference(node),
            "this" => {
                let own = self.own_type();
                self.out.instance(own)
            }
            "super" => {
                let superclass = self.superclass();
                self.out.instance(superclass)
            }
            "parenthesized_expression" | "update_expression" => {
                let value =
                    node.children().map(|it| self.expression(it)).fold(ExprId::UNKNOWN, ExprId::or);
                if node.kind() == "update_expression" { self.out.written(value) } else { value }
            }
            "cast_expression" => {
                let (ty, value) = (self.field_type(node, "type"), self.operand(node, "value"));
                if let Expr::Closure { .. } = self.out.facts().expr(value) {
                    self.out.expect(value, ty);
                }
                self.out.cast(ty, value)
            }
            "assignment_expression" => {
                let target = self.operand(node, "left");
                let (target, value) = (self.out.written(target), self.operand(node, "right"));
                let ty = self.out.type_of(target);
                self.out.expect(value, ty);
                self.out.store(target, value, node.start());
                target
            }
            "binary_expression" => self.binary(node),
            "unary_expression" => match self.operand(node, "operand") {
                _ if node.has("!") => self.out.literal(name!("boolean")),
                operand => self.out.operation(Operation::Arithmetic, &[operand]),
            },
            "ternary_expression" => {
                self.operand(node, "condition");
                let arms = [self.operand(node, "consequence"), self.operand(node, "alternative")];
                self.out.either(&arms)
            }
            "switch_expression" => {
                let around = mem::take(&mut self.results.yielded);
                let subject = self.operand(node, "condition");
                let outer = mem::replace(&mut self.results.subject, subject);
                node.fields("body").for_each(|child| self.statement(child));
                self.results.subject = outer;
                let arms = mem::replace(&mut self.results.yielded, around);
                self.out.either(&arms)
            }
            "instanceof_expression" => {
                self.operand(node, "left");
                let ty = self.field_type(node, "right");
                if let Some(name) = node.field("name") {
                    self.bind(name.name(), ty, ExprId::UNKNOWN);
                }
                node.fields("pattern").for_each(|pattern| self.statement(pattern));
                self.out.literal(name!("boolean"))
            }
            "array_access" => {
                let array = self.operand(node, "array");
                self.operand(node, "index");
                self.out.wrap(Expr::Element, array)
            }
            "array_creation_expression" => {
                let element = self.field_type(node, "type");
                let ty = self.with_dimensions(element, node);
                node.fields("dimensions").for_each(|size| self.statement(size));
                self.operand(node, "value");
                self.out.instance(ty)
            }
            "string_literal" => {
                let ty = self.out.builtin(name!("String"), &[]);
                self.out.text(ty, node.text().trim_matches('"'))
            }
            "element_value_array_initializer" => {
                let items = Vec::from_iter(node.children().map(|it| self.expression(it)));
                self.out.gather(Expr::Tuple, &items)
            }
            "element_value_pair" => {
                let key = node.field("key").map(Node::name).unwrap_or_default();
                let value = self.operand(node, "value");
                self.out.labelled(Label::Name(key), value)
            }
            "class_literal" => {
                let named = node.first().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                let ty = self.out.builtin(name!("Class"), &[named]);
                self.out.instance(ty)
            }
            "generic_type" | "scoped_type_identifier" | "array_type" => self.ty(node),
            _ => match literal_type(node) {
                Some(ty) => self.out.literal(ty),
                None => {
                    node.children().for_each(|child| self.statement(child));
                    ExprId::UNKNOWN
                }
            },
        }
    }

    fn name(&mut self, name: Name, namespace: Namespace) -> ExprId {
        self.out.add(Expr::Name { scope: self.types.scope, name, namespace })
    }

    pub(super) fn own_type(&mut self) -> ExprId {
        self.classes.last().map_or(ExprId::UNKNOWN, |it| self.out.add(Expr::Declared(it.decl)))
    }

    pub(super) fn superclass(&mut self) -> ExprId {
        self.class().superclass.or(self.out.builtin(name!("Object"), &[]))
    }

    /// The class around this place that `name` names.
    fn enclosing(&self, name: Node<'_>) -> Option<super::Class> {
        let name = name.field("field").unwrap_or(name).name();
        self.classes.iter().rfind(|it| self.out.facts().decl(it.decl).name == name).copied()
    }

    /// What stands before the last dot of a call or field access.
    fn receiver(&mut self, node: Node<'_>, object: Node<'_>) -> ExprId {
        if !node.children().skip(1).any(|child| child.kind() == "super") {
            return self.expression(object);
        }
        // `Outer.super.run()` or `Interface.super.run()`.
        match self.enclosing(object) {
            Some(outer) => self.out.instance(outer.superclass),
            None => {
                let interface = self.expression(object);
                self.out.instance(interface)
            }
        }
    }

    fn field_access(&mut self, node: Node<'_>) -> ExprId {
        let (Some(object), Some(field)) = (node.field("object"), node.field("field")) else {
            return ExprId::UNKNOWN;
        };
        if field.kind() == "this" {
            let outer = self.enclosing(object).map(|it| self.out.add(Expr::Declared(it.decl)));
            return self.out.instance(outer.unwrap_or_default());
        }
        let base = self.receiver(node, object);
        let member = self.types.member(self.out, base, field.name(), Namespace::Value);
        self.out.used(member, field.start())
    }

    fn invocation(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.field("name") else { return ExprId::UNKNOWN };
        let callee = match node.field("object") {
            Some(object) => {
                let base = self.receiver(node, object);
                if let Some(literal) =
                    node.inside("arguments").next().filter(|it| it.kind() == "string_literal")
                {
                    let is_on_method_name = self.is_method_name(base);
                    reflection::note(self.out, name.text(), literal.text(), is_on_method_name);
                }
                let method = self.types.member(self.out, base, name.name(), Namespace::Callable);
                self.with_type_arguments(method, node.field("type_arguments"))
            }
            None => self.name(name.name(), Namespace::Callable),
        };
        let arguments = self.arguments(node);
        names::call(self.out, callee, &arguments, name.start())
    }

    /// Whether `value` is `method.getName()` for a local of the type `Method`.
    fn is_method_name(&self, value: ExprId) -> bool {
        let facts = self.out.facts();
        let Expr::Call { callee, .. } = facts.expr(value) else { return false };
        let Expr::Member { base, name, .. } = facts.expr(callee) else { return false };
        let typed = match facts.expr(base) {
            Expr::Local { value, .. } => facts.expr(value),
            other => other,
        };
        let (Expr::Instance(ty) | Expr::Cast { ty, .. } | Expr::Parameter { ty, .. }) = typed
        else {
            return false;
        };
        name == name!("getName") && facts.last_name(ty) == name!("Method")
    }

    pub(super) fn arguments(&mut self, node: Node<'_>) -> Vec<ExprId> {
        let arguments = node.inside("arguments").map(|argument| {
            // Whatever is handed a class may instantiate it.
            if let Some(class) = argument.first().filter(|_| argument.kind() == "class_literal") {
                let ty = self.ty(class);
                self.refer_to(Operation::Constructors, ty, class.start());
            }
            self.expression(argument)
        });
        arguments.collect()
    }

    fn refer_to(&mut self, operation: Operation, operand: ExprId, at: usize) -> ExprId {
        let functions = self.out.operation(operation, &[operand]);
        self.out.site(SiteKind::Reference, functions, at);
        functions
    }

    fn creation(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("type") else { return ExprId::UNKNOWN };
        let name = simple_name(written);
        let ty = match node.parts().next().filter(|first| first.is_named()) {
            // `outer.new Inner()`.
            Some(outer) => {
                let outer = self.expression(outer);
                self.types.member(self.out, outer, name.name(), Namespace::Type)
            }
            None => self.ty(written),
        };
        let arguments = self.arguments(node);
        let call = names::call(self.out, ty, &arguments, name.start());
        let is_diamond = written.child("type_arguments").is_some_and(|it| it.first().is_none());
        match node.child("class_body") {
            Some(body) => self.anonymous_class(ty, body),
            None if is_diamond => {
                let raw = self.out.instance(ty);
                self.out.either(&[call, raw])
            }
            None => self.out.instance(ty),
        }
    }

    fn method_reference(&mut self, node: Node<'_>) -> ExprId {
        let (Some(owner), Some(name)) = (node.first(), node.parts().last()) else {
            return ExprId::UNKNOWN;
        };
        let base = self.expression(owner);
        if name.kind() == "new" {
            return self.refer_to(Operation::Constructors, base, name.start());
        }
        let method = self.types.member(self.out, base, name.name(), Namespace::Callable);
        self.refer_to(Operation::Methods, method, name.start())
    }

    fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        let written: Vec<Node<'_>> = match node.field("parameters") {
            Some(only) if only.kind() == "identifier" => vec![only],
            _ => node.inside("parameters").collect(),
        };
        let parameters = written.into_iter().enumerate().map(|(index, parameter)| {
            let ty = self.field_type(parameter, "type");
            let ty = self.with_dimensions(ty, parameter);
            let given = ty.or(self.out.closure_parameter(closure, index));
            let name = parameter.field("name").unwrap_or(parameter).name();
            self.out.parameter(name, given, Passing::Required);
            ty
        });
        let parameters: Vec<ExprId> = parameters.collect();

        let around = mem::take(&mut self.results);
        let is_block = node.field("body").is_some_and(|body| body.kind() == "block");
        let value = self.operand(node, "body");
        let returned = mem::replace(&mut self.results, around).returned;
        let result = if is_block && returned.is_empty() {
            self.out.builtin(name!("void"), &[])
        } else {
            let value = value.or(self.out.either(&returned));
            self.out.type_of(value)
        };
        self.out.close_closure(closure, &parameters, result);
        self.out.leave(outside);
        closure
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let operands = [self.operand(node, "left"), self.operand(node, "right")];
        let string = self.out.literal(name!("String"));
        match node.field("operator").map_or("", Node::kind) {
            "+" if operands.iter().any(|&it| it == string || self.out.facts().is_text(it)) => {
                let ty = self.out.builtin(name!("String"), &[]);
                self.out.concatenation(ty, &operands)
            }
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" => {
                self.out.operation(Operation::Arithmetic, &operands)
            }
            "<<" | ">>" | ">>>" => self.out.operation(Operation::Arithmetic, &operands[..1]),
            _ => self.out.literal(name!("boolean")),
        }
    }
}

fn literal_type(node: Node<'_>) -> Option<Name> {
    Some(match node.kind() {
        "character_literal" => name!("char"),
        "true" | "false" => name!("boolean"),
        "null_literal" => name!("null"),
        kind if kind.ends_with("integer_literal") => match node.text().ends_with(['l', 'L']) {
            true => name!("long"),
            false => name!("int"),
        },
        kind if kind.ends_with("point_literal") => match node.text().ends_with(['f', 'F']) {
            true => name!("float"),
            false => name!("double"),
        },
        _ => return None,
    })
}
