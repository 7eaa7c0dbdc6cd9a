//! Kotlin's expressions, other than calls and control flow.

use super::control::jumps;
use super::{Extractor, name_of};
use crate::facts::{Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::jvm::names;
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
        match node.kind() {
            "simple_identifier" | "interpolated_identifier" => self.identifier(node),
            "navigation_expression" | "indexing_expression" | "directly_assignable_expression" => {
                self.postfix(node, node.children().count())
            }
            "callable_reference" => {
                let owner = node.child("type_identifier").map(|it| self.identifier(it));
                self.reference(owner, node, node.start())
            }
            "call_expression" => self.call_expression(node),
            "infix_expression" => self.infix(node),
            "additive_expression"
            | "multiplicative_expression"
            | "comparison_expression"
            | "equality_expression"
            | "conjunction_expression"
            | "disjunction_expression"
            | "elvis_expression" => self.binary(node),
            "string_literal" => {
                let ty = self.out.builtin(name!("String"), &[]);
                let parts = node.children().map(|part| match part.kind() {
                    "string_content" => self.out.text(ty, part.text()),
                    "interpolated_expression" => self.sequence(part.children()),
                    _ => self.expression(part),
                });
                let parts = Vec::from_iter(parts);
                self.out.concatenation(ty, &parts)
            }
            "collection_literal" => {
                let items = Vec::from_iter(node.children().map(|it| self.expression(it)));
                self.out.gather(Expr::Tuple, &items)
            }
            "lambda_literal" => self.lambda(node, Name::EMPTY),
            "anonymous_function" => self.anonymous_function(node),
            "this_expression" => self.out.local(node.name()).unwrap_or_default(),
            "super_expression" => self.supertypes(node),
            "as_expression" => self.conversion(node, node.has("as")),
            "check_expression" => {
                let element = self.optional(node.first());
                if let Some(keyword) = node.child("in") {
                    let all = self.optional(node.children().last());
                    self.convention(all, name!("contains"), &[element], keyword);
                }
                self.out.literal(name!("Boolean"))
            }
            "statements" | "control_structure_body" => self.block(node),
            "parenthesized_expression" | "prefix_expression" | "postfix_expression" => {
                let value = self.optional(node.children().last());
                if node.has("++") || node.has("--") { self.out.written(value) } else { value }
            }
            "if_expression" => self.branch(node),
            "when_expression" => self.when(node),
            "try_expression" => {
                let arms: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
                self.choice(&arms)
            }
            "catch_block" => self.catch(node),
            "object_literal" => {
                let object = self.class(node);
                if let Expr::Instance(ty) = self.out.facts().expr(object)
                    && let Expr::Declared(class) = self.out.facts().expr(ty)
                {
                    names::refer_to_methods(self.out, class, node.start());
                }
                object
            }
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
            "property_declaration" | "destructuring_declaration" => self.local(node),
            "function_declaration" => self.function(node),
            "class_declaration" | "object_declaration" | "companion_object" => _ = self.class(node),
            "type_alias" => self.type_alias(node),
            "assignment" => self.assignment(node),
            "for_statement" => self.for_loop(node),
            "while_statement" => self.while_loop(node),
            "jump_expression" => {
                let value = self.optional(node.children().find(|it| it.kind() != "label"));
                if node.has("return") {
                    self.out.expect(value, self.expected);
                    self.out.returns(value, node.start());
                }
            }
            "modifiers" | "annotation" | "user_type" => {}
            _ => {
                self.sequence(node.children());
            }
        }
    }

    fn identifier(&mut self, node: Node<'_>) -> ExprId {
        self.out.local(name_of(node)).unwrap_or_else(|| {
            let property = self.out.name(name_of(node), Namespace::Value);
            self.out.used(property, node.start());
            self.access(property, node)
        })
    }

    /// The first `length` children of `node`: a value, then any of `.name`, `::name` and `[index]`.
    fn postfix(&mut self, node: Node<'_>, length: usize) -> ExprId {
        let first = self.optional(node.first());
        node.children().take(length).skip(1).fold(first, |base, suffix| {
            match suffix.child("simple_identifier") {
                _ if suffix.kind() == "indexing_suffix" => self.index(base, suffix, None),
                _ if suffix.has("::") => self.reference(Some(base), suffix, node.start()),
                Some(name) => {
                    let property = self.out.member(base, name_of(name), Namespace::Value);
                    self.access(property, name);
                    let written = node.file_text().get(node.start()..suffix.end());
                    let value = written.and_then(|it| self.narrowed(it)).unwrap_or(property);
                    self.out.used_as(property, value, name.start())
                }
                None => self.sequence(suffix.children()),
            }
        })
    }

    /// Notes that `property` is used, in case it has accessors.
    fn access(&mut self, property: ExprId, name: Node<'_>) -> ExprId {
        let accessor = self.out.operation(Operation::Getter, &[property]);
        self.out.site(SiteKind::Implicit, accessor, name.start());
        property
    }

    /// `::name`, `value::name` or `Type::class`, which starts at `start` and ends with `end`.
    fn reference(&mut self, base: Option<ExprId>, end: Node<'_>, start: usize) -> ExprId {
        let Some(name) = end.parts().last() else { return ExprId::UNKNOWN };
        if name.text() == "class" {
            // Whatever is handed a class may instantiate it.
            let class = base.unwrap_or_default();
            let constructors = self.out.operation(Operation::Constructors, &[class]);
            self.out.site(SiteKind::Reference, constructors, start);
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
                let label = node.child("type_identifier").map(name_of);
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
        let (Some(subject), Some(ty)) = (node.first(), node.children().last()) else {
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
        let [left, operator, right] = node.parts().collect::<Vec<_>>()[..] else {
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

    /// `base[i]`, or with `stored`, `base[i] = stored`.
    fn index(&mut self, base: ExprId, suffix: Node<'_>, stored: Option<ExprId>) -> ExprId {
        let indices = suffix.children().map(|index| self.expression(index));
        let arguments: Vec<ExprId> = indices.chain(stored).collect();
        let method = if stored.is_some() { name!("set") } else { name!("get") };
        self.convention(base, method, &arguments, suffix)
    }

    fn assignment(&mut self, node: Node<'_>) {
        let [left, operator, right] = node.parts().collect::<Vec<_>>()[..] else {
            self.block(node);
            return;
        };
        let value = self.expression(right);
        let subscript = left.children().last().filter(|it| it.kind() == "indexing_suffix");
        if let Some(method) = operator.kind().strip_suffix('=').and_then(arithmetic_method) {
            let target = self.expression(left);
            self.out.written(target);
            self.convention(target, method, &[value], operator);
            self.convention(target, Name::new(&format!("{method}Assign")), &[value], operator);
        } else if let Some(subscript) = subscript {
            let base = self.postfix(left, left.children().count() - 1);
            self.out.written_in_part(base);
            self.index(base, subscript, Some(value));
        } else {
            let target = self.expression(left);
            self.out.written(target);
            let setter = self.out.operation(Operation::Setter, &[target]);
            self.out.site(SiteKind::Implicit, setter, operator.start());
            if let Expr::Closure { .. } = self.out.facts().expr(value) {
                let ty = self.out.type_of(target);
                self.out.expect(value, ty);
            }
            self.out.store(target, value, operator.start());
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
        "null_literal" => name!("null"),
        "boolean_literal" => name!("Boolean"),
        "character_literal" => name!("Character"),
        "long_literal" => name!("Long"),
        "integer_literal" | "hex_literal" | "bin_literal" => name!("Integer"),
        "real_literal" if node.text().ends_with(['f', 'F']) => name!("Float"),
        "real_literal" => name!("Double"),
        _ => return None,
    })
}
