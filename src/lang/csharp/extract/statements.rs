//! Statements, and the locals that they bind.

use super::{Extractor, identifier, initial_value, operands};
use crate::facts::{ExprId, Name, Namespace};
use crate::lang::csharp::vocabulary::Operation;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "block" | "for_statement" | "catch_clause" | "fixed_statement" => {
                let outside = self.out.mark();
                self.statements(node);
                self.out.leave(outside);
            }
            "local_declaration_statement" | "using_statement" if node.has("using") => {
                self.disposing(node)
            }
            "variable_declaration" => _ = self.locals(node),
            "catch_declaration" => {
                let ty = self.field_type(node, "type");
                node.fields("name").for_each(|name| _ = self.bind(name, ty, ExprId::UNKNOWN));
            }
            "local_function_statement" => self.function(node),
            "foreach_statement" => self.foreach(node),
            "switch_statement" => self.switch(node),
            "return_statement" => operands(node).for_each(|it| self.returned(it)),
            "yield_statement" => {
                let all = self.out.instance(self.body.expected);
                let element = self.out.operation(Operation::Iterated, &[all]);
                let expected = self.out.type_of(element);
                operands(node).for_each(|it| _ = self.value(it, expected));
            }
            "labeled_statement" => node.children().skip(1).for_each(|it| self.statement(it)),
            "goto_statement" if !node.has("case") => {}
            "modifier" | "attribute_list" | "break_statement" | "continue_statement" => {}
            kind if kind.ends_with("_statement") => self.statements(node),
            _ => _ = self.expression(node),
        }
    }

    pub(super) fn statements(&mut self, parent: Node<'_>) {
        for node in parent.children() {
            self.note_condition(node);
            self.statement(node);
        }
    }

    /// Returns the locals.
    fn locals(&mut self, node: Node<'_>) -> Vec<ExprId> {
        let ty = self.field_type(node, "type");
        let declarators = node.children().filter(|it| it.kind() == "variable_declarator");
        let locals = declarators.filter_map(|declarator| {
            let value =
                initial_value(declarator).map_or(ExprId::UNKNOWN, |it| self.converted(it, ty));
            Some(self.bind(declarator.field("name")?, ty, value))
        });
        locals.collect()
    }

    /// Binds a local of the written type `ty`, or if that is unknown, of the type of `value`.
    pub(super) fn bind(&mut self, name: Node<'_>, ty: ExprId, value: ExprId) -> ExprId {
        let facts = self.out.facts();
        let is_path = facts.is_text(value) && facts.last_name(ty) == name!("String");
        let value = if is_path { value } else { self.out.cast(ty, value).or(value) };
        self.out.bind(identifier(name), value);
        self.out.local(identifier(name)).unwrap_or(value)
    }

    /// `using (…) { … }` or `using var x = …;`.
    fn disposing(&mut self, node: Node<'_>) {
        let outside = node.field("body").map(|_| self.out.mark());
        let method = if node.has("await") { name!("DisposeAsync") } else { name!("Dispose") };
        for part in operands(node) {
            let resources = match part.kind() {
                "variable_declaration" => self.locals(part),
                _ if part.role() == "body" => {
                    self.statement(part);
                    continue;
                }
                _ => vec![self.expression(part)],
            };
            resources
                .into_iter()
                .for_each(|it| _ = self.implicit_call(it, method, &[], part.start()));
        }
        outside.into_iter().for_each(|it| self.out.leave(it));
    }

    fn foreach(&mut self, node: Node<'_>) {
        let Some((target, source)) = node.field("left").zip(node.field("right")) else { return };
        let (outside, sequence) = (self.out.mark(), self.expression(source));
        let (start, step) = match node.has("await") {
            true => (name!("GetAsyncEnumerator"), name!("MoveNextAsync")),
            false => (name!("GetEnumerator"), name!("MoveNext")),
        };
        let enumerator = self.implicit_call(sequence, start, &[], source.start());
        self.implicit_call(enumerator, step, &[], source.start());
        let current = self.member(enumerator, name!("Current"), Namespace::Value);
        self.run_getter(current, source.start());
        let element = self.out.operation(Operation::Iterated, &[sequence]);
        match node.field("type") {
            Some(ty) => {
                let ty = self.ty(ty);
                self.bind(target, ty, element);
            }
            None => self.deconstruct(target, element),
        }
        node.fields("body").for_each(|it| self.statement(it));
        self.out.leave(outside);
    }

    fn switch(&mut self, node: Node<'_>) {
        let subject = self.operand(node, "value");
        let outside = self.out.mark();
        for part in node.inside("body").flat_map(Node::children) {
            self.note_condition(part);
            self.pattern(part, subject);
        }
        self.out.leave(outside);
    }

    /// A call of `method` on `receiver` that a construct makes by itself.
    pub(super) fn implicit_call(
        &mut self,
        receiver: ExprId,
        method: Name,
        arguments: &[ExprId],
        at: usize,
    ) -> ExprId {
        let callee = self.member(receiver, method, Namespace::Callable);
        self.out.unwritten_call(callee, arguments, at)
    }
}
