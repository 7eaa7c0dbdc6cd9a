//! Records the steps of a template as the calls and references of the current function.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{pascal_case, range_in};
use super::markup::Dialect;
use super::microsyntax::without_pipes;
use super::registry::Key;
use super::steps::{Bound, Step, Template};
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::javascript::expressions::last_name;
use crate::lang::javascript::frameworks::FRAMEWORKS;
use crate::lang::javascript::vocabulary::Operation;
use crate::lang::javascript::{Extractor, TYPESCRIPT, respellings};
use crate::lang::shared::dynamic::SharedOperation;
use crate::lang::shared::syntax::{Node, Syntax};

/// What the names in a template mean.
pub struct Context<'t> {
    dialect: Dialect,
    /// The whole file.
    text: &'t str,
    /// The object whose members are in scope, if there is one.
    instance: Option<ExprId>,
    /// The script's names that the template sees. They come before the members.
    pub visible: FxHashSet<Name>,
    /// The components that are registered for this template, by their names in Pascal case.
    pub components: FxHashMap<String, ExprId>,
}

impl<'t> Context<'t> {
    pub fn new(dialect: Dialect, text: &'t str, instance: Option<ExprId>) -> Context<'t> {
        let (visible, components) = Default::default();
        Context { dialect, text, instance, visible, components }
    }

    fn start_of(&self, code: &str) -> usize {
        range_in(self.text, code).start
    }

    /// Parses `respelled`, which stands for `code`, between `before` and `after`.
    fn parse(&self, code: &str, [before, respelled, after]: [&str; 3]) -> Option<Syntax<'t>> {
        let mut respelled = respellings::MARKUP.apply(respelled);
        if self.dialect == Dialect::Angular {
            respelled = respellings::ANGULAR.apply(&respelled).into_owned().into();
        }
        let (range, fragment) = (range_in(self.text, code), [before, &respelled, after].concat());
        TYPESCRIPT.parse_fragment(self.text, range, &fragment, before.len()).ok()
    }
}

impl Extractor<'_> {
    pub(super) fn template(&mut self, template: &Template<'_>, context: &Context<'_>) {
        // What a handler declares is no name of the file.
        let block = self.out.declare(DeclKind::Block, Name::EMPTY, 0..0);
        let (outside, mut scopes) = (self.out.enter(block), Vec::new());
        let outer_this =
            std::mem::replace(&mut self.body.this, context.instance.unwrap_or_default());
        for &step in template.hoisted.iter().chain(&template.steps) {
            match step {
                Step::Enter => scopes.push(self.out.mark()),
                Step::Leave => scopes.pop().into_iter().for_each(|it| self.out.leave(it)),
                Step::Value(code) => _ = self.evaluate(code, context, Self::listed_values),
                Step::Handler(code) => self.handler(code, context),
                Step::Model(code) => _ = self.evaluate(code, context, Self::model),
                Step::Component(code) => _ = self.evaluate(code, context, Self::rendered),
                Step::Element(name) => self.element(name, context),
                Step::Directive(name) => self.directive(name, context),
                Step::Bind(patterns, bound) => self.bind_patterns(patterns, bound, context),
                Step::Snippet(name) => self.snippet(name, context),
            }
        }
        self.body.this = outer_this;
        self.out.leave(outside);
    }

    /// Parses `code` as an expression, and has `record` read it.
    fn evaluate(
        &mut self,
        code: &str,
        context: &Context<'_>,
        record: fn(&mut Self, Node<'_>) -> ExprId,
    ) -> ExprId {
        if code.trim().is_empty() {
            return ExprId::UNKNOWN;
        }
        let (respelled, pipes) = match context.dialect {
            Dialect::Angular => without_pipes(code),
            _ => (code.to_owned(), Vec::new()),
        };
        for pipe in pipes {
            let transform = self.registered(Key::Pipe(pipe));
            self.out.call(transform, &[ExprId::UNKNOWN], context.start_of(pipe));
        }
        let syntax = context.parse(code, ["(", &respelled, "\n)"]);
        syntax.map_or(ExprId::UNKNOWN, |it| self.fragment(&it, context, record))
    }

    fn handler(&mut self, code: &str, context: &Context<'_>) {
        let expression = context.parse(code, ["(", code, "\n)"]).filter(|it| !it.has_errors);
        if let Some(syntax) = expression.or_else(|| context.parse(code, ["{", code, "\n}"])) {
            self.fragment(&syntax, context, Self::listed_values);
        }
    }

    fn fragment(
        &mut self,
        syntax: &Syntax<'_>,
        context: &Context<'_>,
        record: fn(&mut Self, Node<'_>) -> ExprId,
    ) -> ExprId {
        self.has_broken_markup |= syntax.has_errors;
        let (root, outside) = (syntax.root(), self.out.mark());
        self.bind_members(root, context);
        let brackets = root.first().and_then(Node::first);
        let value = match brackets.filter(|it| it.kind() == "parenthesized_expression") {
            Some(brackets) if !syntax.has_errors && root.first().is_some_and(is_expression) => {
                brackets.first().map_or(ExprId::UNKNOWN, |it| record(self, it))
            }
            _ => self.expression(root),
        };
        self.out.leave(outside);
        value
    }

    /// Makes each free name in `root` stand for the instance's member.
    fn bind_members(&mut self, root: Node<'_>, context: &Context<'_>) {
        let Some(instance) = context.instance else { return };
        let is_name =
            |it: &Node<'_>| matches!(it.kind(), "identifier" | "shorthand_property_identifier");
        for name in root.descendants().filter(is_name).map(Node::name) {
            let is_global =
                context.dialect == Dialect::Vue && FRAMEWORKS.vue.globals.contains(name.as_str());
            if self.out.local(name).is_none() && !context.visible.contains(&name) && !is_global {
                let member = self.out.member(instance, name, Namespace::Value);
                self.out.bind_as_is(name, member);
            }
        }
    }

    /// If the bare name `node` stands for a member, records that its accessor runs.
    pub(in crate::lang::javascript) fn implicit_access(&mut self, node: Node<'_>, value: ExprId) {
        if let Expr::Member { .. } = self.out.facts().expr(value) {
            let after = node.file_text()[node.end()..].trim_start();
            let is_assigned = after.starts_with('=') && !after.starts_with("==");
            let access = if is_assigned { SharedOperation::Write } else { SharedOperation::Read };
            let access = self.out.operation(access, &[value]);
            self.out.site(SiteKind::Reference, access, node.start());
        }
    }

    /// A value, or several as in Svelte's `bind:value={get, set}`.
    fn listed_values(&mut self, node: Node<'_>) -> ExprId {
        if node.kind() != "sequence_expression" {
            return self.value(node);
        }
        node.children().for_each(|value| _ = self.value(value));
        ExprId::UNKNOWN
    }

    fn model(&mut self, node: Node<'_>) -> ExprId {
        let value = self.value(node);
        let write = self.out.operation(SharedOperation::Write, &[value]);
        self.out.site(SiteKind::Reference, write, last_name(node).start());
        value
    }

    fn rendered(&mut self, node: Node<'_>) -> ExprId {
        let component = self.callee(node);
        self.out.call(component, &[ExprId::UNKNOWN], last_name(node).start())
    }

    fn element(&mut self, tag: &str, context: &Context<'_>) {
        if FRAMEWORKS.html.elements.contains(tag) || FRAMEWORKS.html.void_elements.contains(tag) {
            return;
        }
        let component = match context.dialect {
            Dialect::Angular => self.registered(Key::Selector(tag)),
            _ if tag.contains('.') => {
                self.evaluate(tag, context, Self::rendered);
                return;
            }
            _ if FRAMEWORKS.vue.elements.contains(tag) => return,
            _ => self.vue_component(tag, context),
        };
        self.out.call(component, &[ExprId::UNKNOWN], context.start_of(tag));
    }

    /// `<user-card>` may mean `userCard` or `UserCard`.
    fn vue_component(&mut self, tag: &str, context: &Context<'_>) -> ExprId {
        let pascal = pascal_case(tag);
        let camel: String = tag.chars().take(1).chain(pascal.chars().skip(1)).collect();
        let mut names = [&camel, &pascal].map(|it| Name::new(it)).into_iter();
        let is_bound = self.out.local(Name::new(tag)).is_some() && tag == pascal;
        match (names.find(|it| context.visible.contains(it)), context.components.get(&pascal)) {
            _ if is_bound => ExprId::UNKNOWN,
            (Some(name), _) => self.out.add(Expr::Name {
                scope: self.out.scope(),
                name,
                namespace: Namespace::Callable,
            }),
            (_, Some(&component)) => component,
            _ => self.registered(Key::Component(&pascal)),
        }
    }

    /// `v-focus` uses the script's `vFocus`.
    fn directive(&mut self, written: &str, context: &Context<'_>) {
        let name = Name::new(&format!("v{}", pascal_case(written)));
        if context.visible.contains(&name) {
            let directive = self.out.name(name, Namespace::Value);
            self.out.reference(directive, context.start_of(written));
        }
    }

    fn bind_patterns(&mut self, patterns: &str, bound: Bound<'_>, context: &Context<'_>) {
        let (code, operation) = match bound {
            Bound::Unknown => ("", None),
            Bound::Value(code) => (code, None),
            Bound::ItemOf(code) => (code, Some(Operation::Iterate)),
            Bound::Awaited(code) => (code, Some(Operation::Await)),
        };
        let value = self.evaluate(code, context, Self::value);
        let mut value = operation.map_or(value, |it| self.out.operation(it, &[value]));
        let Some(syntax) = context.parse(patterns, ["(", patterns, "\n)=>0"]) else { return };
        self.has_broken_markup |= syntax.has_errors;
        let function = syntax.root().first().and_then(Node::first);
        for parameter in function.into_iter().flat_map(|it| it.inside("parameters")) {
            let given = std::mem::take(&mut value);
            let written = parameter.field("type").map(|ty| self.ty(ty));
            let given = written.map_or(given, |ty| self.out.instance(ty));
            parameter.fields("value").for_each(|default| _ = self.value(default));
            for pattern in parameter.fields("pattern") {
                self.destructure(pattern, given, &mut |this, name, part| {
                    this.out.bind(name.name(), part)
                });
            }
        }
    }

    /// Like any closure's, a snippet's calls belong to the function around it.
    fn snippet(&mut self, name: &str, context: &Context<'_>) {
        let closure = self.out.open_closure();
        self.out.place_closure(closure, range_in(context.text, name), None);
        self.out.close_closure(closure, &[], ExprId::UNKNOWN);
        self.out.bind(Name::new(name), closure);
    }
}

fn is_expression(statement: Node<'_>) -> bool {
    statement.kind() == "expression_statement"
}
