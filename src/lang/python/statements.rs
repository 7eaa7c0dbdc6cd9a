//! Python's statements, and the names that they assign.

use super::conventions::spelling;
use super::expressions::{keyword, last_name};
use super::vocabulary::{Attribute, Operation};
use super::{Extractor, special};
use crate::facts::{Access, DeclId, DeclKind, Expr, ExprId, Flags, Namespace};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn block(&mut self, node: Node<'_>) {
        node.children().for_each(|child| self.statement(child));
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => {
                self.definition(node);
            }
            "import_statement" | "import_from_statement" => self.import(node),
            "assignment" => {
                self.assignment(node);
            }
            "augmented_assignment" => {
                let left = self.operand(node, "left");
                self.out.written(left);
                let right = node.field("right").map(|right| self.value(right));
                self.out.append_text(left, right.unwrap_or_default());
                let operator = node.field("operator").map_or("", Node::text).trim_end_matches('=');
                self.special(left, &format!("i{}", special::of_operator(operator)), node);
            }
            "return_statement" => {
                let value = node.first().map(|value| self.value(value));
                self.out.returns(value.unwrap_or_default(), node.start());
                self.body.returned.extend(value);
            }
            "delete_statement" => {
                for target in node.children() {
                    let deleted = match target.kind() {
                        "subscript" => self.subscript(target, "delitem"),
                        _ => self.expression(target),
                    };
                    self.out.written(deleted);
                }
            }
            "raise_statement" => node.children().for_each(|raised| _ = self.value(raised)),
            "if_statement" => self.if_statement(node),
            "while_statement" => self.while_statement(node),
            "try_statement" => self.try_statement(node),
            "match_statement" => self.match_statement(node),
            "assert_statement" => self.assertion(node),
            "for_statement" => {
                self.loop_variables(node);
                node.fields("body").chain(node.fields("alternative")).for_each(|it| self.block(it));
            }
            "with_statement" => self.with_statement(node),
            "global_statement" => self.body.globals.extend(node.children().map(Node::name)),
            "type_alias_statement" => self.type_alias(node),
            "future_import_statement" | "nonlocal_statement" => {}
            _ => {
                self.expression(node);
            }
        }
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let Some(target) = node.field("left") else { return ExprId::UNKNOWN };
        let right = node.field("right");
        if right.is_some_and(|right| self.type_variable(target, right)) {
            return ExprId::UNKNOWN;
        }
        let is_marked = |marker| {
            node.inside("type").any(|ty| ty.kind() != "subscript" && last_name(ty).text() == marker)
        };
        let is_alias = is_marked("TypeAlias");
        let annotation = node.field("type").filter(|_| !is_alias && !is_marked("Final"));
        let written = annotation.map(|ty| self.annotation(ty));
        let value = match right {
            Some(right) if right.kind() == "assignment" => self.assignment(right),
            Some(right) if is_alias => self.annotation(right),
            Some(right) => {
                let spelled = Some(spelling(right)).filter(|it| it.ends_with("_*"));
                self.body.spellings.extend(spelled.map(|it| (target.name(), it)));
                self.value(right)
            }
            None => ExprId::UNKNOWN,
        };
        self.out.expect(value, written.unwrap_or_default());
        let declared = self.out.facts().decls().len();
        self.assign_as(target, value, written);
        // An edit to any line of its value is one to the variable.
        let variable = self.out.declared_since(declared).find(|it| it.1.kind == DeclKind::Variable);
        variable.map(|it| it.0).into_iter().for_each(|it| self.out.extend_to(it, node.end() - 1));
        value
    }

    /// Declares the `T` of `T = TypeVar("T", bound=Node)`, if that is what is assigned.
    fn type_variable(&mut self, target: Node<'_>, value: Node<'_>) -> bool {
        if value.field("function").is_none_or(|callee| last_name(callee).text() != "TypeVar") {
            return false;
        }
        let extent = target.start()..target.end();
        let variable = self.out.declare(DeclKind::TypeParameter, target.name(), extent);
        let bound = keyword(value, |it| it == "bound").map(|bound| self.annotation(bound));
        self.out.add_bases(variable, bound.as_slice());
        self.type_variables.insert(target.name());
        true
    }

    fn type_alias(&mut self, node: Node<'_>) {
        let Some(left) = node.inside("left").next() else { return };
        let name = left.first().unwrap_or(left);
        let alias = self.out.declare(DeclKind::Alias, name.name(), name.start()..node.end());
        let outside = self.out.enter(alias);
        self.type_parameters(left.child("type_parameter").into_iter().flat_map(Node::children));
        let target = node.field("right").map(|right| self.annotation(right));
        self.out.decl(alias).ty = target.unwrap_or_default();
        self.out.leave(outside);
    }

    pub(super) fn assign(&mut self, target: Node<'_>, value: ExprId) {
        self.assign_as(target, value, None);
    }

    fn assign_as(&mut self, target: Node<'_>, value: ExprId, written: Option<ExprId>) {
        match target.kind() {
            "identifier" => self.assign_name(target, value, written),
            "attribute" => {
                self.body.narrowed_paths.remove(target.text());
                let member = self.accessed(target, SharedOperation::Write);
                self.out.written(member);
                self.out.store(member, value, target.start());
                if let Expr::Member { base, .. } = self.out.facts().expr(member)
                    && let Some((class, _)) = self.body.receiver.filter(|it| it.1 == base)
                {
                    self.variable(class, last_name(target), value, written);
                }
            }
            "as_pattern_target" | "parenthesized_expression" => {
                target.children().for_each(|inner| self.assign(inner, value));
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
                let mut parts = self.out.operation(Operation::Unpack, &[value]);
                for (index, inner) in target.children().enumerate() {
                    if inner.kind() == "list_splat_pattern" {
                        // What follows is counted from the end.
                        parts = ExprId::UNKNOWN;
                    }
                    let part = self.out.part(parts, index);
                    self.assign(inner, part);
                }
            }
            "list_splat_pattern" => {
                let rest = self.out.literal(name!("list"));
                target.children().for_each(|inner| self.assign(inner, rest));
            }
            "subscript" => {
                let element = self.subscript(target, "setitem");
                self.out.written_in_part(element);
                self.out.store(element, value, target.start());
            }
            _ => {
                self.expression(target);
            }
        }
    }

    fn assign_name(&mut self, target: Node<'_>, value: ExprId, written: Option<ExprId>) {
        let (name, scope) = (target.name(), self.out.scope());
        if self.body.globals.contains(&name) {
            self.variable(DeclId::FILE, target, value, written);
            let global =
                self.out.add(Expr::Name { scope: DeclId::FILE, name, namespace: Namespace::Value });
            self.out.accessed(global, Access::Write, target.start());
            return self.out.store(global, value, target.start());
        }
        if self.out.decl(scope).kind != DeclKind::Function && !self.body.is_in_comprehension {
            self.variable(scope, target, value, written);
            let declared = self.out.name(name, Namespace::Value);
            // The first assignment is its declaration.
            if self.out.records_uses() && !self.assigned.insert((scope, name)) {
                self.out.accessed(declared, Access::Write, target.start());
            }
            return self.out.store(declared, value, target.start());
        }
        if let Some(written) = written {
            let declared = self.out.instance(written);
            self.body.declared.insert(name, declared);
        }
        let value = match self.body.declared.get(&name) {
            Some(&declared) => self.out.operation(Operation::Assign, &[value, declared]),
            None => value,
        };
        self.bind(name, value);
    }

    fn variable(&mut self, scope: DeclId, name: Node<'_>, value: ExprId, written: Option<ExprId>) {
        let is_in_class_body =
            self.out.scope() == scope && self.out.decl(scope).kind == DeclKind::Type;
        let is_implied = self.out.scope() != scope;
        let outside = self.out.enter(scope);
        let variable = self.out.declare(DeclKind::Variable, name.name(), name.start()..name.end());
        self.out.decl(variable).ty = written.unwrap_or(self.out.type_of(value));
        self.out.initialise(variable, value);
        self.out.flag(variable, Flags::ASSIGNED, written.is_none());
        self.out.flag(variable, Flags::IMPLIED, is_implied);
        self.out.attribute(variable, Attribute::InClassBody, is_in_class_body);
        self.out.leave(outside);
    }

    /// Assigns the variables of a `for` statement or clause.
    pub(super) fn loop_variables(&mut self, node: Node<'_>) {
        let iterated = self.operand(node, "right");
        self.iteration(iterated, node.has("async"), node.field("right").unwrap_or(node));
        let element = self.out.operation(Operation::Iterate, &[iterated]);
        node.field("left").into_iter().for_each(|target| self.assign(target, element));
    }

    fn with_statement(&mut self, node: Node<'_>) {
        let methods = match node.has("async") {
            true => [name!("__aenter__"), name!("__aexit__")],
            false => [name!("__enter__"), name!("__exit__")],
        };
        let items = node.child("with_clause").into_iter().flat_map(Node::children);
        for item in items.filter_map(Node::first) {
            let target = item.field("alias");
            let manager = self.expression(target.and(item.first()).unwrap_or(item));
            let [entered, _] =
                methods.map(|method| self.out.implicit_call(manager, method, &[], item.start()));
            target.into_iter().for_each(|target| self.assign(target, entered));
        }
        node.fields("body").for_each(|body| self.block(body));
    }
}
