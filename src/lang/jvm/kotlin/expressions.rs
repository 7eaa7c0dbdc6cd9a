//! Kotlin's expressions, other than calls and control flow.

use super::control::jumps;
use super::{Extractor, name_of};
use crate::facts::{Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::jvm::vocabulary::Operation;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn optional(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expression(node))
    }

    /// Returns the value of the last.
    pub(super) fn sequence<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> ExprId {
        nodes.fold(ExprId::UNKNOWN, |_, node| self.expression(node))
    }

    /// An expression or statement.
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        if let Some((_, value)) = self.recorded.take_if(|it| it.0 == (node.start()..node.end())) {
            return value;
        }
        match node.kind() {
            "identifier" => self.identifier(node),
            "navigation_expression" if !node.has("::") => self.navigation(node),
            "navigation_expression" | "callable_reference" => self.reference(node),
            "call_expression" => self.call_expression(node),
            "infix_expression" => self.infix(node),
            "binary_expression" => self.binary(node),
            "lambda_literal" => self.lambda(node, Name::EMPTY),
            "anonymous_function" => self.anonymous_function(node),
            "this_expression" => self.out.local(node.name()).unwrap_or_default(),
            "super_expression" => self.supertypes(node),
            "as_expression" => self.conversion(node, node.has("as")),
            "index_expression" => self.index(node, None),
            "in_expression" => {
                let (element, all) =
                    (self.optional(node.first()), self.optional(node.field("right")));
                self.convention(all, name!("contains"), &[element], node);
                self.out.literal(name!("Boolean"))
            }
            "is_expression" => {
                self.optional(node.first());
                self.out.literal(name!("Boolean"))
            }
            "block" => self.block(node),
            "parenthesized_expression"
            | "unary_expression"
            | "annotated_expression"
            | "labeled_expression" => self.optional(node.children().last()),
            "if_expression" => self.branch(node),
            "when_expression" => self.when(node),
            "try_expression" => {
                let arms: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
                self.choice(&arms)
            }
            "catch_block" => self.catch(node),
            "object_literal" => self.class(node),
            "range_expression" => {
                let ends: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
                let (first, rest) = ends.split_first().unwrap_or((&ExprId::UNKNOWN, &[]));
                self.convention(*first, name!("rangeTo"), rest, node)
            }
            _ => {
                self.statement(node);
                literal_type(node).map_or(ExprId::UNKNOWN, |ty| self.out.literal(ty))
            }
        }
    }

    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "property_declaration" => self.local(node),
            "function_declaration" => self.function(node),
            "class_declaration" | "object_declaration" | "companion_object" => _ = self.class(node),
            "type_alias" => self.type_alias(node),
            "assignment" => self.assignment(node),
            "for_statement" => self.for_loop(node),
            "while_statement" => self.while_loop(node),
            "return_expression" => {
                let value = self.optional(node.children().find(|it| it.role() != "label"));
                if node.has("return") {
                    self.out.expect(value, self.expected);
                }
            }
            "modifiers" | "user_type" => {}
            _ => {
                self.sequence(node.children());
            }
        }
    }

    fn identifier(&mut self, node: Node<'_>) -> ExprId {
        match node.text() {
            "null" => self.out.literal(name!("null")),
            "true" | "false" => self.out.literal(name!("Boolean")),
            "break" | "continue" => ExprId::UNKNOWN,
            _ => self.out.local(name_of(node)).unwrap_or_else(|| {
                let property = self.out.name(name_of(node), Namespace::Value);
                self.access(property, node)
            }),
        }
    }

    fn navigation(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.children().nth(1) else { return self.optional(node.first()) };
        let base = self.optional(node.first());
        let property = self.out.member(base, name_of(name), Namespace::Value);
        self.access(property, name);
        self.narrowed(node).unwrap_or(property)
    }

    /// Notes that `property` is used, in case it has accessors.
    fn access(&mut self, property: ExprId, name: Node<'_>) -> ExprId {
        let accessor = self.out.operation(Operation::Getter, &[property]);
        self.out.site(SiteKind::Reference, accessor, name.start());
        property
    }

    /// `::name`, `value::name` or `Type::class`.
    fn reference(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.parts().last() else { return ExprId::UNKNOWN };
        let owner = node.first().filter(|owner| owner.end() < name.start());
        let base = owner.map(|owner| match super::types::is_type(owner) {
            true => self.ty(owner),
            false => self.expression(owner),
        });
        if name.text() == "class" {
            // Whatever is handed a class may instantiate it.
            let class = base.unwrap_or_default();
            let constructors = self.out.operation(Operation::Constructors, &[class]);
            self.out.site(SiteKind::Reference, constructors, node.start());
            let ty = self.out.builtin(name!("KClass"), &[class]);
            return self.out.instance(ty);
        }
        let (scope, namespace) = (self.out.scope(), Namespace::Callable);
        let named = match base {
            Some(base) => self.out.member(base, name_of(name), namespace),
            None => self.out.add(Expr::Name { scope, name: name_of(name), namespace }),
        };
        let functions = self.out.operation(Operation::Functions, &[named]);
        self.out.site(SiteKind::Reference, functions, name.start());
        functions
    }

    /// `super`, `super<Type>` or `super@Outer`.
    fn supertypes(&mut self, node: Node<'_>) -> ExprId {
        let ty = match node.child("user_type") {
            Some(written) => self.ty(written),
            None => {
                let label = node.child("identifier").map(name_of);
                let mut classes = self.classes.iter().map(|it| self.out.facts().decl(it.decl));
                let class = classes.rfind(|class| label.is_none_or(|label| label == class.name));
                let bases = class.map(|class| class.bases).unwrap_or_default();
                match *self.out.facts().list(bases) {
                    [] => self.out.builtin(name!("Object"), &[]),
                    [only] => only,
                    _ => self.out.add(Expr::Intersection(bases)),
                }
            }
        };
        self.out.instance(ty)
    }

    /// `value as Type`. If failure leaves the block, the value has that type from here on.
    fn conversion(&mut self, node: Node<'_>, is_proof: bool) -> ExprId {
        let (Some(subject), Some(ty)) = (node.first(), node.field("right")) else {
            return ExprId::UNKNOWN;
        };
        let (value, ty) = (self.expression(subject), self.ty(ty));
        if is_proof {
            let cast = self.cast(subject, value, ty);
            self.apply(cast.as_slice());
        }
        self.out.instance(ty)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (Some(left), Some(operator), Some(right)) =
            (node.field("left"), node.field("operator"), node.field("right"))
        else {
            return self.block(node);
        };
        match operator.kind() {
            "&&" | "||" => _ = self.condition(node),
            "?:" => {
                let value = match left.kind() {
                    "as_expression" => self.conversion(left, jumps(right)),
                    _ => self.expression(left),
                };
                let outside = self.out.mark();
                let otherwise = self.expression(right);
                self.out.leave(outside);
                return self.choice(&[value, otherwise]);
            }
            symbol => {
                if let Some(call) = self.call_read_as_comparison(left, operator, right) {
                    return call;
                }
                let (left, right) = (self.expression(left), self.expression(right));
                if let Some(method) = arithmetic_method(symbol) {
                    return self.convention(left, method, &[right], operator);
                } else if symbol.starts_with(['<', '>']) {
                    self.convention(left, name!("compareTo"), &[right], operator);
                }
            }
        }
        self.out.literal(name!("Boolean"))
    }

    /// `a[i]`, or with `stored`, `a[i] = stored`.
    fn index(&mut self, node: Node<'_>, stored: Option<ExprId>) -> ExprId {
        let base = self.optional(node.first());
        let indices = node.children().skip(1).map(|index| self.expression(index));
        let arguments: Vec<ExprId> = indices.chain(stored).collect();
        let method = if stored.is_some() { name!("set") } else { name!("get") };
        self.convention(base, method, &arguments, node.child("[").unwrap_or(node))
    }

    fn assignment(&mut self, node: Node<'_>) {
        let (Some(left), Some(operator)) = (node.field("left"), node.field("operator")) else {
            return;
        };
        let value = self.optional(node.field("right"));
        if let Some(method) = arithmetic_method(&operator.kind()[..1]) {
            let target = self.expression(left);
            self.convention(target, method, &[value], operator);
            self.convention(target, Name::new(&format!("{method}Assign")), &[value], operator);
        } else if left.kind() == "index_expression" {
            self.index(left, Some(value));
        } else {
            let target = self.expression(left);
            let setter = self.out.operation(Operation::Setter, &[target]);
            self.out.site(SiteKind::Reference, setter, operator.start());
            if let Expr::Closure { .. } = self.out.facts().expr(value) {
                let ty = self.out.type_of(target);
                self.out.expect(value, ty);
            }
            self.store(target, value, operator.start());
        }
    }

    /// Notes that `value` is put in `target`, in case that is a property of function type.
    pub(super) fn store(&mut self, target: ExprId, value: ExprId, at: usize) {
        match self.out.facts().expr(value) {
            Expr::Operation { code, .. } if code.is(Operation::Functions) => {
                let store = self.out.add(Expr::Store { target, value });
                self.out.site(SiteKind::Store, store, at);
            }
            _ => self.out.store(target, value, at),
        }
    }

    /// A call of `method` that an operator or other construct makes.
    pub(super) fn convention(
        &mut self,
        base: ExprId,
        method: Name,
        arguments: &[ExprId],
        at: Node<'_>,
    ) -> ExprId {
        let call = self.out.method_result(base, method, arguments);
        if call.is_known() {
            self.out.site(SiteKind::Implicit, call, at.start());
        }
        call
    }
}

fn arithmetic_method(operator: &str) -> Option<Name> {
    Some(match operator {
        "+" => name!("plus"),
        "-" => name!("minus"),
        "*" => name!("times"),
        "/" => name!("div"),
        "%" => name!("rem"),
        _ => return None,
    })
}

fn literal_type(node: Node<'_>) -> Option<Name> {
    Some(match node.kind() {
        "string_literal" | "multiline_string_literal" => name!("String"),
        "character_literal" => name!("Character"),
        "number_literal" if node.text().ends_with('L') => name!("Long"),
        "number_literal" => name!("Integer"),
        "float_literal" if node.text().ends_with(['f', 'F']) => name!("Float"),
        "float_literal" => name!("Double"),
        _ => return None,
    })
}
