//! Python's written types. They are expressions, but in them a string is a type too.

use std::ops::Range;

use super::expressions::{last_name, string_text};
use super::vocabulary::Operation;
use super::{Extractor, GRAMMAR};
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::syntax::Node;

impl Extractor<'_> {
    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type" | "parenthesized_expression" | "expression_statement" | "module" => {
                node.first().map_or(ExprId::UNKNOWN, |inner| self.annotation(inner))
            }
            "identifier" | "attribute" if last_name(node).text() == "Self" => {
                let class = self.out.enclosing(&[DeclKind::Type]);
                class.map_or(ExprId::UNKNOWN, |class| self.out.add(Expr::This(class)))
            }
            "identifier" => self.named(node, Namespace::Type),
            "attribute" | "member_type" => {
                let base = node.first().map_or(ExprId::UNKNOWN, |base| self.annotation(base));
                let name = node.children().last().unwrap_or(node);
                let ty = self.out.member(base, name.name(), Namespace::Type);
                self.out.used(ty, name.start())
            }
            "union_type" | "binary_operator" => {
                let parts: Vec<ExprId> = node.children().map(|it| self.annotation(it)).collect();
                self.out.operation(Operation::Or, &parts)
            }
            "subscript" => self.generic(node, node.fields("subscript").collect()),
            "generic_type" => {
                let arguments = node.child("type_parameter").into_iter().flat_map(Node::children);
                self.generic(node, arguments.map(|it| it.first().unwrap_or(it)).collect())
            }
            "list" => {
                let parts: Vec<ExprId> = node.children().map(|it| self.annotation(it)).collect();
                self.out.gather(Expr::Tuple, &parts)
            }
            "string" => self.quoted(node).unwrap_or_default(),
            _ => self.expression(node),
        }
    }

    fn quoted(&mut self, string: Node<'_>) -> Option<ExprId> {
        let text = string_text(string)?;
        if text != "Self" && text.chars().all(|it| it.is_alphanumeric() || it == '_') {
            let ty = self.out.name(Name::new(text), Namespace::Type);
            return Some(self.out.used(ty, string.start() + 1));
        }
        let content = string.child("string_content")?;
        self.annotation_in(content.start()..content.end())
    }

    /// The type that a part of the file spells.
    pub(super) fn annotation_in(&mut self, range: Range<usize>) -> Option<ExprId> {
        let text = self.file.text.get(range.clone())?.trim_start();
        let range = range.end - text.len()..range.end;
        let syntax = GRAMMAR.parse_fragment(self.file.text, range, text, 0).ok()?;
        (!syntax.has_errors).then(|| self.annotation(syntax.root()))
    }

    fn generic(&mut self, node: Node<'_>, arguments: Vec<Node<'_>>) -> ExprId {
        let Some(base) = node.first() else { return ExprId::UNKNOWN };
        match (last_name(base).text(), &arguments[..]) {
            ("Literal", _) => ExprId::UNKNOWN,
            ("Annotated", [ty, metadata @ ..]) => {
                let mut parts = vec![self.annotation(*ty)];
                for &item in metadata {
                    let value = self.value(item);
                    parts.extend(self.dependency(value));
                }
                if parts.len() > 1 {
                    self.out.operation(Operation::Depends, &parts)
                } else {
                    parts[0]
                }
            }
            ("tuple" | "Tuple", [element, rest]) if rest.kind() == "ellipsis" => {
                let element = self.annotation(*element);
                self.out.add(Expr::Array(element))
            }
            _ => {
                let base = self.annotation(base);
                let arguments: Vec<_> = arguments.iter().map(|&it| self.annotation(it)).collect();
                self.out.apply(base, &arguments)
            }
        }
    }

    /// The `f` of `Depends(f)`.
    fn dependency(&self, value: ExprId) -> Option<ExprId> {
        let facts = self.out.facts();
        let Expr::Call { callee, arguments, .. } = facts.expr(value) else { return None };
        let depends = PYTHON.has(Place::Call, Role::Dependency, facts.last_name(callee).as_str());
        facts.list(arguments).first().copied().filter(|_| depends)
    }

    /// A parameter's type, which may be another name for an `Annotated` with dependencies.
    pub(super) fn injected(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.annotation(node);
        if let Expr::Name { name, .. } | Expr::Member { name, .. } = self.out.facts().expr(ty)
            && name.as_str().starts_with(char::is_uppercase)
        {
            let dependency = self.out.operation(Operation::Dependency, &[ty]);
            self.out.site(SiteKind::Reference, dependency, node.start());
        }
        ty
    }
}
