//! JavaScript's statements, the locals that they bind, and the conditions that narrow those.

use super::Extractor;
use super::expressions::{key_name, unwrapped};
use super::functions::held_function;
use super::imports::is_import;
use super::vocabulary::Operation;
use crate::facts::{DeclKind, Expr, ExprId, Flags, Mark, Name, Namespace};
use crate::lang::shared::narrowing::Guard;
use crate::lang::shared::syntax::Node;
use crate::name;

/// What is done with each name of a pattern, and its value.
type Binder<'b, 'a> = &'b mut dyn FnMut(&mut Extractor<'a>, Node<'_>, ExprId);

impl<'a> Extractor<'a> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "statement_block" | "switch_case" | "switch_default" | "for_statement" => {
                self.block(node)
            }
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                for declarator in node.children() {
                    self.declarator(declarator);
                    node.parts().take(2).for_each(|word| self.dispose(word, declarator.first()));
                }
            }
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(node);
            }
            "class_declaration" | "abstract_class_declaration" => {
                let name = node.field("name").unwrap_or(node);
                self.class(name.name(), name, node, Flags::FILE_LOCAL);
            }
            "interface_declaration" | "type_alias_declaration" | "enum_declaration" => {
                self.type_declaration(node);
            }
            "internal_module" | "module" => self.namespace(node),
            "ambient_declaration" if node.has("global") => self.namespace(node),
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "return_statement" => node.children().for_each(|value| self.returned(value)),
            "if_statement" | "while_statement" => self.branches(node),
            "for_in_statement" | "catch_clause" => self.binding_statement(node),
            "method_definition" => _ = self.member(node, &[]),
            _ => {
                self.expression(node);
            }
        }
    }

    /// Opens a scope for declarations, so that namesakes in other blocks stay apart.
    pub(super) fn enter_block(&mut self, node: Node<'_>) -> Mark {
        let block = self.out.declare(DeclKind::Block, Name::EMPTY, node.start()..node.end());
        self.out.enter(block)
    }

    fn block(&mut self, node: Node<'_>) {
        let declarators = || {
            let statements = node.children().filter(|it| it.kind().ends_with("_declaration"));
            statements.flat_map(Node::children).filter(|it| it.kind() == "variable_declarator")
        };
        let is_declaration = |statement: Node<'_>| {
            statement.kind().ends_with("_declaration") && !statement.has("variable_declarator")
        };
        let has_declarations = node.children().any(is_declaration) || declarators().any(declares);
        let outside = if has_declarations { self.enter_block(node) } else { self.out.mark() };
        // A closure may use a local that is declared after it.
        for declarator in declarators().filter(|&it| !declares(it)) {
            let name = declarator.first().filter(|name| name.kind() == "identifier");
            name.into_iter().for_each(|name| self.out.bind(name.name(), ExprId::UNKNOWN));
        }
        node.children().for_each(|statement| self.statement(statement));
        self.out.leave(outside);
    }

    fn declarator(&mut self, node: Node<'_>) {
        let (Some(pattern), value) = (node.field("name"), node.field("value")) else { return };
        if value.is_some_and(|value| self.common_import(pattern, value)) {
            return;
        }
        let written = self.written_type(node);
        let is_global = self.out.local(pattern.name()).is_none()
            && matches!(
                self.out.facts().decl(self.out.scope()).kind,
                DeclKind::File | DeclKind::Module
            );
        if pattern.kind() == "identifier" && (is_global || declares(node)) {
            self.holder(pattern.name(), pattern, value, written, Flags::FILE_LOCAL);
            return;
        }
        let name = if pattern.kind() == "identifier" { pattern.name() } else { Name::EMPTY };
        let held = value.map_or(ExprId::UNKNOWN, |it| self.held(name, it, Flags::FILE_LOCAL));
        self.expect(held, written.unwrap_or_default());
        let value = written.map_or(held, |_| {
            let ty = self.type_or_inferred(written, held);
            self.out.cast(ty, held)
        });
        if self.out.local(name).is_some_and(|it| self.is_unset(it)) {
            return self.out.refine(name, value);
        }
        self.destructure(pattern, value, &mut |this, name, part| {
            if is_global {
                let ty = this.out.type_of(part);
                let variable = this.field(this.out.scope(), name, ty);
                this.out.flag(variable, Flags::FILE_LOCAL, true);
            } else {
                this.out.bind(name.name(), part);
            }
        });
    }

    /// If `word` is `using`, records that the value of `name` is disposed of.
    fn dispose(&mut self, word: Node<'_>, name: Option<Node<'_>>) {
        let Some(name) = name.filter(|_| !word.is_named() && word.text() == "using") else {
            return;
        };
        let resource = self.out.name(name.name(), Namespace::Value);
        let mut method = |name| self.out.member(resource, name, Namespace::Callable);
        let (sync, asynchronous) =
            (method(name!("[Symbol.dispose]")), method(name!("[Symbol.asyncDispose]")));
        let is_awaited = word.file_text()[..word.start()].trim_end().ends_with("await");
        let disposer = match is_awaited {
            true => self.out.operation(Operation::FirstKnown, &[asynchronous, sync]),
            false => sync,
        };
        self.out.unwritten_call(disposer, &[], name.start());
    }

    /// Whether it is a local of which nothing is known yet.
    pub(super) fn is_unset(&self, local: ExprId) -> bool {
        matches!(self.out.facts().expr(local), Expr::Local { value: ExprId::UNKNOWN, .. })
    }

    pub(super) fn destructure(&mut self, pattern: Node<'_>, value: ExprId, bind: Binder<'_, 'a>) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => bind(self, pattern, value),
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = pattern.field("right").map_or(ExprId::UNKNOWN, |it| self.value(it));
                let value = if self.is_typed { self.out.either(&[value, default]) } else { value };
                pattern.fields("left").for_each(|left| self.destructure(left, value, bind));
            }
            "object_pattern" => {
                for item in pattern.children() {
                    let key = item.field("key").or(item.field("left")).unwrap_or(item);
                    let mut part = value;
                    if item.kind() != "rest_pattern" {
                        part = self.out.member(value, key_name(key), Namespace::Value);
                        self.out.reference(part, key.start());
                        self.out.used(part, key.start());
                    }
                    self.destructure(item.field("value").unwrap_or(item), part, bind);
                }
            }
            "array_pattern" => {
                let mut position = 0;
                for item in pattern.parts() {
                    position += usize::from(item.kind() == ",");
                    if item.is_named() {
                        let is_rest = item.kind() == "rest_pattern";
                        let part = if is_rest { value } else { self.out.part(value, position) };
                        self.destructure(item, part, bind);
                    }
                }
            }
            "rest_pattern" => pattern.children().for_each(|it| self.destructure(it, value, bind)),
            _ => self.statement(pattern),
        }
    }

    /// `for (pattern of items) body` or `catch (pattern) body`.
    fn binding_statement(&mut self, node: Node<'_>) {
        let (items, outside) = (self.operand(node, "right"), self.out.mark());
        let item = match node.has("of") {
            true => self.out.operation(Operation::Iterate, &[items]),
            false => ExprId::UNKNOWN,
        };
        if let Some(pattern) = node.field("left").or(node.field("parameter")) {
            self.destructure(pattern, item, &mut |this, name, part| {
                this.out.bind(name.name(), part)
            });
            node.parts().for_each(|word| self.dispose(word, Some(pattern)));
        }
        node.fields("body").for_each(|body| self.statement(body));
        self.out.leave(outside);
    }

    fn branches(&mut self, node: Node<'_>) {
        let test = node.field("condition").map(|it| self.test(it)).unwrap_or_default();
        let then = node.field("consequence").or(node.field("body"));
        for (branch, holds) in [(then, true), (node.inside("alternative").next(), false)] {
            let outside = self.out.mark();
            test.assume(self.out, holds);
            branch.into_iter().for_each(|branch| self.statement(branch));
            self.out.leave(outside);
        }
        if node.field("consequence").is_some_and(leaves) {
            test.assume(self.out, false);
        }
    }

    pub(super) fn test(&mut self, node: Node<'_>) -> Guard {
        let operand =
            |this: &mut Self, inner: Option<_>| inner.map(|it| this.test(it)).unwrap_or_default();
        match (node.kind(), node.field("operator").map_or("", Node::kind)) {
            ("parenthesized_expression", _) => operand(self, node.first()),
            ("unary_expression", "!") => operand(self, node.first()).negated(),
            ("binary_expression", operator @ ("&&" | "||" | "??")) => {
                let (left, outside) = (operand(self, node.field("left")), self.out.mark());
                left.assume(self.out, operator == "&&");
                let right = operand(self, node.field("right"));
                self.out.leave(outside);
                left.join(self.out, operator == "&&", right)
            }
            ("binary_expression", "instanceof") => {
                let (subject, class) = (self.operand(node, "left"), self.operand(node, "right"));
                let name = node.first().map(Node::name).unwrap_or_default();
                if let Expr::Member { .. } = self.out.facts().expr(subject) {
                    self.body.narrowed_paths.insert(name);
                } else if self.out.local(name).is_none() {
                    return Guard::default();
                }
                Guard::of_type(self.out, name, subject, class)
            }
            _ => {
                // Any call may turn out to be a type guard.
                let value = self.value(node);
                let first = node.inside("arguments").next().filter(|it| it.kind() == "identifier");
                let name = first.filter(|_| self.is_typed).map(Node::name).unwrap_or_default();
                let guard =
                    self.out.local(name).map(|it| Guard::of_type(self.out, name, it, value));
                let mut test = guard.unwrap_or_default();
                test.value = value;
                test
            }
        }
    }
}

/// Whether a declarator names a function, a class or an import rather than a local.
fn declares(declarator: Node<'_>) -> bool {
    declarator.field("value").is_some_and(|value| {
        held_function(value).is_some() || unwrapped(value).kind() == "class" || is_import(value)
    })
}

/// Whether a statement never reaches its end.
fn leaves(statement: Node<'_>) -> bool {
    match statement.kind() {
        "statement_block" => statement.children().last().is_some_and(leaves),
        "return_statement" | "throw_statement" | "continue_statement" | "break_statement" => true,
        _ => false,
    }
}
