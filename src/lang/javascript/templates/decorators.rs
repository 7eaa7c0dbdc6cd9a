//! What ties Angular's classes to templates: `@Component`, `@Directive` and `@Pipe`.
//!
//! A template is a function called `<template>`. An inline one is declared in its class. One in a file
//! of its own finds its class through the [registry](super::registry).

use std::sync::LazyLock;

use regex::Regex;

use super::angular::read_binding;
use super::markup::{self, Dialect};
use super::recording::Context;
use super::registry::{Key, template_name};
use super::steps::Template;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name, Namespace};
use crate::lang::File;
use crate::lang::javascript::expressions::key_name;
use crate::lang::javascript::frameworks::FRAMEWORKS;
use crate::lang::javascript::vocabulary::Attribute;
use crate::lang::javascript::{Extractor, TYPESCRIPT, extract_with};
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::text::path::{folder_of, join_path};

/// Reads an `.html` file as Angular would. Only linking tells whether a component names it.
pub fn extract_template(file: File<'_>) -> Result<FileFacts, String> {
    if !may_be_template(file.text) {
        return Ok(FileFacts::default());
    }
    let template = Dialect::Angular.read(file.text);
    let blank = super::code::keep_only(file.text, std::iter::empty());
    let mut facts = extract_with(&TYPESCRIPT, File { text: &blank, ..file }, true, |it, _| {
        let path = join_path("", file.path);
        let (this, whole) = (it.registered(Key::Owner(&path)), 0..file.text.len());
        let function = it.template_function(template_name(), whole, &template, file.text, this);
        it.register(Key::Template(&path), function);
        it.out.attribute(DeclId::FILE, Attribute::Component, true);
    })?;
    facts.language = name!("angular");
    Ok(facts)
}

/// Rules out whole pages, servers' templates, and markup with no binding and no custom element.
fn may_be_template(text: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\A\s*<(!doctype|html)|\{%").expect("the pattern is valid")
    });
    static BINDING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?-u)\{\{|[\])]\s*=|\s(\*|bind-|on-)\w|@\w+\s*\(|@let\s|<\w+-|,\s*(plural|select)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    !OTHER.is_match(text) && BINDING.is_match(text)
}

impl Extractor<'_> {
    /// Reads the templates of the file's classes, which are declared already.
    pub(in crate::lang::javascript) fn decorated_classes(&mut self, root: Node<'_>) {
        if !self.is_typed
            || !FRAMEWORKS.angular.decorators.iter().any(|it| self.file.text.contains(it))
        {
            return;
        }
        let is_holder = |it: &Node<'_>| {
            matches!(
                it.kind(),
                "export_statement" | "class_declaration" | "abstract_class_declaration"
            )
        };
        for holder in root.descendants().filter(is_holder) {
            let calls = holder.children().filter(|it| it.kind() == "decorator");
            for call in calls.filter_map(Node::first) {
                if let Some(metadata) = self.metadata(call)
                    && let Some(class) =
                        self.declared_class(holder.field("declaration").unwrap_or(holder))
                {
                    self.decorated_class(class, metadata);
                }
            }
        }
    }

    /// The object that `call` is given, if it is one of Angular's decorators.
    fn metadata<'t>(&self, call: Node<'t>) -> Option<Node<'t>> {
        let (angular, name) = (&FRAMEWORKS.angular, call.field("function")?.name());
        let is_angular =
            angular.decorators.iter().any(|it| it.strip_prefix('@') == Some(name.as_str()))
                && self.import_of(name).is_none_or(|module| module.as_str() == angular.module);
        call.inside("arguments").next().filter(|it| is_angular && it.kind() == "object")
    }

    fn declared_class(&self, class: Node<'_>) -> Option<DeclId> {
        let name = class.field("name")?;
        let before = &self.file.text.as_bytes()[..name.start()];
        let wanted = (DeclKind::Type, name.name(), memchr::memchr_iter(b'\n', before).count() + 1);
        let mut decls = self.out.facts().decls();
        decls.find(|(_, it)| (it.kind, it.name, it.line as usize) == wanted).map(|(id, _)| id)
    }

    fn decorated_class(&mut self, class: DeclId, metadata: Node<'_>) {
        let property = |name: &str| {
            let is_named =
                |it: &Node<'_>| it.field("key").is_some_and(|it| key_name(it).as_str() == name);
            metadata.children().find(is_named)?.field("value")
        };
        let ty = self.out.add(Expr::Declared(class));
        let this = self.out.instance(ty);
        if let Some(pipe) = property("name").and_then(quoted) {
            let transform = self.out.member(this, name!("transform"), Namespace::Value);
            self.register(Key::Pipe(pipe), transform);
        }
        let outside = self.out.enter(class);
        property("host").into_iter().for_each(|host| self.host_bindings(host, this));
        let inline = property("template").and_then(|node| {
            let (template, extent) =
                (Dialect::Angular.read(quoted(node)?), node.start()..node.end());
            Some(self.template_function(template_name(), extent, &template, node.file_text(), this))
        });
        let folder = join_path("", folder_of(self.file.path));
        let path = property("templateUrl").and_then(quoted).map(|url| join_path(&folder, url));
        let template = inline.or_else(|| {
            let function = self.registered(Key::Template(path.as_ref()?));
            let member = self.out.declare(DeclKind::Import, template_name(), 0..0);
            self.out.decl(member).ty = function;
            Some(function)
        });
        self.out.leave(outside);
        path.iter().for_each(|path| self.register(Key::Owner(path), this));
        if let Some((selectors, template)) = property("selector").and_then(quoted).zip(template) {
            selectors.split(',').for_each(|it| self.register(Key::Selector(it.trim()), template));
        }
    }

    /// `host: { "(click)": "toggle()" }`
    fn host_bindings(&mut self, host: Node<'_>, this: ExprId) {
        let mut template = Template::default();
        for pair in host.children() {
            let [name, value] = ["key", "value"].map(|role| pair.field(role).and_then(quoted));
            if let Some((name, value)) = name.zip(value) {
                read_binding(&mut template, markup::Attribute { name, value });
            }
        }
        if !template.steps.is_empty() {
            let extent = host.start()..host.end();
            self.template_function(name!("<host>"), extent, &template, host.file_text(), this);
        }
    }

    fn template_function(
        &mut self,
        name: Name,
        extent: std::ops::Range<usize>,
        template: &Template<'_>,
        text: &str,
        this: ExprId,
    ) -> ExprId {
        let function = self.out.declare(DeclKind::Function, name, extent);
        // It is static so that a subclass's template overrides nothing.
        self.out.decl(function).flags = Flags::HOOK | Flags::STATIC | Flags::FILE_LOCAL;
        self.out.decl(function).ty = self.out.signature(&[], ExprId::UNKNOWN);
        let outside = self.out.enter(function);
        self.template(template, &Context::new(Dialect::Angular, text, Some(this)));
        self.out.leave(outside);
        self.out.add(Expr::Declared(function))
    }
}

/// What stands between the quotes of a string.
fn quoted(node: Node<'_>) -> Option<&str> {
    let is_string = matches!(node.kind(), "string" | "template_string");
    node.text().get(1..node.text().len().checked_sub(1)?).filter(|_| is_string)
}
