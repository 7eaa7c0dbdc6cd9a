//! Vue's Options API. Methods, computed properties and what `data` and `setup` return are all
//! members of one instance, which is `this` in every option.

use rustc_hash::FxHashMap;

use super::code::pascal_case;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::lang::javascript::Extractor;
use crate::lang::javascript::expressions::{key_name, last_name, string_text, unwrapped};
use crate::lang::javascript::functions::held_function;
use crate::lang::javascript::vocabulary::Attribute;
use crate::lang::shared::structural::accessor_label;
use crate::lang::shared::syntax::Node;
use crate::name;

pub struct Options {
    instance: DeclId,
    pub(super) this: ExprId,
    /// Whether the script has a default export.
    pub(super) is_written: bool,
    pub(super) components: FxHashMap<String, ExprId>,
}

impl Extractor<'_> {
    pub(super) fn start_options(&mut self) {
        let instance = self.out.declare(DeclKind::Type, Name::EMPTY, 0..self.file.text.len());
        self.out.flag(instance, Flags::FILE_LOCAL, true);
        self.out.attribute(instance, Attribute::Component, true);
        let ty = self.out.add(Expr::Declared(instance));
        let (this, components) = (self.out.instance(ty), FxHashMap::default());
        self.options = Some(Options { instance, this, is_written: false, components });
    }

    /// Reads `export`, if it is the default export of a Vue component.
    pub(in crate::lang::javascript) fn exported_options(&mut self, export: Node<'_>) -> bool {
        let Some(options) = self.options.as_mut().filter(|_| export.has("default")) else {
            return false;
        };
        options.is_written = true;
        let (this, Some(mut value)) = (options.this, export.children().last().map(unwrapped))
        else {
            return true;
        };
        // `defineComponent({…})` and `Vue.extend({…})`
        if let Some((callee, first)) = value.field("function").zip(value.inside("arguments").next())
        {
            let function = self.callee(callee);
            self.out.call(function, &[], last_name(callee).start());
            value = unwrapped(first);
        }
        match value.kind() {
            "object" => {
                let outer = std::mem::replace(&mut self.body.this, this);
                self.option_group(Name::EMPTY, value, Self::option);
                self.body.this = outer;
            }
            "class" | "class_declaration" => self.component_class(export, value),
            _ => {
                let options = self.value(value);
                self.inherit_options(options);
            }
        }
        true
    }

    fn component_class(&mut self, export: Node<'_>, node: Node<'_>) {
        let name = node.field("name");
        let (at, name) = (name.unwrap_or(node), name.map(Node::name).unwrap_or_default());
        let class = self.class(name, at, node, Flags::FILE_LOCAL);
        self.decorate(class, export.children());
        let class = self.out.add(Expr::Declared(class));
        let object = self.out.instance(class);
        self.add_members_of(object);
    }

    /// Reads the members of an object in a scope where no name finds them.
    fn option_group(&mut self, name: Name, object: Node<'_>, read: fn(&mut Self, Node<'_>)) {
        let kind = (Flags::FILE_LOCAL, Some(Attribute::ObjectLiteral));
        self.with_members(name, object.start()..object.end(), kind, |this, _| {
            object.children().for_each(|member| read(this, member))
        });
    }

    fn option(&mut self, member: Node<'_>) {
        let (name, value) = (key_name(key_of(member)), member.field("value").map(unwrapped));
        match (name.as_str(), value.map(|it| (it.kind(), it))) {
            ("methods", Some(("object", methods))) => {
                self.in_instance(methods, |this, method| _ = this.member(method, &[]))
            }
            ("computed", Some(("object", properties))) => {
                self.in_instance(properties, Self::computed)
            }
            ("components", Some(("object", listed))) => {
                listed.children().for_each(|it| self.local_component(it))
            }
            ("watch", Some(("object", watchers))) => {
                self.option_group(name, watchers, Self::watcher)
            }
            ("mixins", Some(("array", mixins))) => mixins.children().for_each(|it| self.mixin(it)),
            ("extends", Some((_, base))) => self.mixin(base),
            ("data" | "setup", _) if let Some(function) = self.callback(member) => {
                let function = self.out.add(Expr::Declared(function));
                let returned = self.out.result_of(function, &[]);
                self.add_members_of(returned);
            }
            _ => self.plain_option(member),
        }
    }

    /// An option whose functions Vue calls: a lifecycle hook, or a prop's validator.
    fn plain_option(&mut self, member: Node<'_>) {
        match member.field("value") {
            _ if self.callback(member).is_some() => {}
            Some(object) if object.kind() == "object" => {
                self.option_group(key_name(key_of(member)), object, Self::plain_option)
            }
            value => _ = self.value(value.unwrap_or(member)),
        }
    }

    /// A watcher may also name a method in a string: `query: "search"`.
    fn watcher(&mut self, member: Node<'_>) {
        match member.field("value") {
            Some(name) if name.kind() == "string" && key_of(member).text() != "flush" => {
                let method = Name::new(string_text(name));
                let method = self.out.member(self.body.this, method, Namespace::Value);
                self.out.reference(method, name.start());
            }
            Some(object) if object.kind() == "object" => {
                self.option_group(key_name(key_of(member)), object, Self::watcher)
            }
            _ => self.plain_option(member),
        }
    }

    /// Declares `member` as a function that the component runs, if it is one.
    fn callback(&mut self, member: Node<'_>) -> Option<DeclId> {
        let (key, function) = (key_of(member), function_of(member)?);
        let id = self.function(key_name(key), key, function, Flags::empty(), ExprId::UNKNOWN);
        self.refer_to(id, key);
        Some(id)
    }

    fn in_instance(&mut self, object: Node<'_>, read: fn(&mut Self, Node<'_>)) {
        let Some(options) = &self.options else { return };
        let outside = self.out.enter(options.instance);
        object.children().for_each(|member| read(self, member));
        self.out.leave(outside);
    }

    /// `total() {…}`, or `total: { get() {…}, set(value) {…} }`.
    fn computed(&mut self, member: Node<'_>) {
        let halves = match member.field("value").filter(|it| it.kind() == "object") {
            Some(object) => Vec::from_iter(object.children()),
            None => vec![member],
        };
        for half in halves {
            let Some(function) = function_of(half) else {
                self.plain_option(half);
                continue;
            };
            let mut flags = Flags::GETTER;
            flags.set(Flags::SETTER, key_of(half).text() == "set");
            let name = key_name(key_of(member));
            let id = self.function(name, key_of(half), function, flags, ExprId::UNKNOWN);
            self.out.decl(id).label = accessor_label(flags);
        }
    }

    fn local_component(&mut self, member: Node<'_>) {
        let component = self.value(member.field("value").unwrap_or(member));
        let name = pascal_case(key_name(key_of(member)).as_str());
        self.options.iter_mut().for_each(|it| _ = it.components.insert(name.clone(), component));
    }

    fn mixin(&mut self, node: Node<'_>) {
        let options = self.value(node);
        self.inherit_options(options);
    }

    /// Gives the instance the members of `options`, an object that is written elsewhere.
    pub(super) fn inherit_options(&mut self, options: ExprId) {
        for group in [name!("methods"), name!("computed")] {
            let members = self.out.member(options, group, Namespace::Value);
            self.add_members_of(members);
        }
    }

    fn add_members_of(&mut self, object: ExprId) {
        if let Some(options) = &self.options {
            let base = self.out.type_of(object);
            self.out.add_bases(options.instance, &[base]);
        }
    }
}

fn key_of(member: Node<'_>) -> Node<'_> {
    member.field("name").or(member.field("key")).unwrap_or(member)
}

fn function_of(member: Node<'_>) -> Option<Node<'_>> {
    match member.kind() {
        "method_definition" => Some(member),
        _ => held_function(member.field("value")?),
    }
}
