//! Imports and exports, of ES modules and of CommonJS.
//!
//! What a module does not export is [`Flags::FILE_LOCAL`]. An export under another name is an import
//! from the file itself, which is spelled as the empty path.

use super::Extractor;
use super::expressions::{key_name, last_name, string_text, unwrapped};
use super::functions::held_function;
use super::vocabulary::{Note, Operation};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, SiteKind};
use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::lang::shared::syntax::Node;
use crate::name;

/// The member of a module that stands for all of it: `module.exports = …` or `export = …`.
pub fn whole_export() -> Name {
    name!("export=")
}

impl Extractor<'_> {
    fn module_named(&mut self, path: Node<'_>) -> ExprId {
        self.is_module |= self.out.scope() == DeclId::FILE;
        self.out.add(Expr::Import(Name::new(string_text(path))))
    }

    /// What `require` gives for `module`.
    fn whole_of(&mut self, module: ExprId) -> ExprId {
        if let Expr::Import(path) = self.out.facts().expr(module)
            && !path.as_str().starts_with('.')
        {
            self.out.note(Note::Required, path.as_str());
        }
        self.out.operation(Operation::Require, &[module])
    }

    /// A name, or an `import("path")` in a type, which is respelled as one.
    pub(super) fn identifier(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        match node.text().strip_prefix("import(") {
            Some(path) => {
                self.out.add(Expr::Import(Name::new(path.trim_matches(['"', '\'', ')']))))
            }
            None => {
                let value = self.out.name(node.name(), namespace);
                self.implicit_access(node, value);
                self.out.used(value, node.start())
            }
        }
    }

    /// The module from which the file has imported `name` so far.
    pub(super) fn import_of(&self, name: Name) -> Option<Name> {
        let facts = self.out.facts();
        let (_, import) =
            facts.decls().find(|(_, it)| it.kind == DeclKind::Import && it.name == name)?;
        if let Expr::Import(module) = facts.expr(import.ty) { Some(module) } else { None }
    }

    /// Declares `name` as the member `label` of `from`, or with no label, as `from` itself.
    fn link(&mut self, name: Name, from: ExprId, label: Name, at: Node<'_>) -> DeclId {
        let import = self.out.declare(DeclKind::Import, name, at.start()..at.end());
        (self.out.decl(import).ty, self.out.decl(import).label) = (from, label);
        import
    }

    fn import_as(&mut self, name: Node<'_>, from: ExprId, label: Name) {
        let import = self.link(name.name(), from, label, name);
        self.out.flag(import, Flags::FILE_LOCAL, true);
    }

    fn export_own(&mut self, name: Name, own: Name, at: Node<'_>) {
        let here = self.out.add(Expr::Import(Name::EMPTY));
        self.link(name, here, own, at);
        self.exported.insert(own);
    }

    pub(super) fn import(&mut self, node: Node<'_>) {
        let clause = node.child("import_require_clause").unwrap_or(node);
        let Some(from) = clause.field("source").map(|path| self.module_named(path)) else { return };
        if let Some(name) = clause.child("identifier") {
            let whole = self.whole_of(from);
            return self.import_as(name, whole, Name::EMPTY);
        }
        let module = clause.field("source").map_or("", string_text);
        for part in node.child("import_clause").into_iter().flat_map(Node::children) {
            match part.kind() {
                "identifier" => self.import_as(part, from, name!("default")),
                "namespace_import" => {
                    self.import_as(part.first().unwrap_or(part), from, Name::EMPTY)
                }
                _ => {
                    for item in part.children() {
                        let name = item.field("name").unwrap_or(item);
                        let (own, label) = (item.field("alias").unwrap_or(name), key_name(name));
                        match self.auto_imported(module, label) {
                            Some(component) => self.import_as(own, component, Name::EMPTY),
                            None => self.import_as(own, from, label),
                        }
                    }
                }
            }
        }
    }

    pub(super) fn export(&mut self, node: Node<'_>) {
        self.is_module |= self.out.scope() == DeclId::FILE;
        if self.exported_options(node) {
            return;
        }
        let from = node.field("source").map(|path| self.module_named(path));
        if let Some(declaration) = node.field("declaration") {
            let (first, scope) = (self.out.facts().decls().len(), self.out.scope());
            self.statement(declaration);
            let made = self.out.declared_since(first).filter(|(_, it)| it.parent == scope);
            for (id, name) in made.map(|(id, decl)| (id, decl.name)).collect::<Vec<_>>() {
                self.decorate(id, node.children());
                if node.has("default") {
                    self.export_own(name!("default"), name, node);
                } else {
                    self.out.decl(id).flags.remove(Flags::FILE_LOCAL);
                }
            }
        } else if let Some(clause) = node.child("export_clause") {
            for item in clause.children() {
                let own = key_name(item.field("name").unwrap_or(item));
                let name = item.field("alias").map_or(own, key_name);
                match from {
                    Some(from) => _ = self.link(name, from, own, item),
                    None => self.export_own(name, own, item),
                }
            }
        } else if let Some(from) = from {
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => _ = self.link(key_name(name), from, Name::EMPTY, name),
                None => {
                    let glob = self.link(Name::EMPTY, from, Name::EMPTY, node);
                    self.out.decl(glob).kind = DeclKind::Glob;
                }
            }
        } else if let Some(value) = node.children().last().filter(|_| !node.has("namespace")) {
            let name = if node.has("default") { name!("default") } else { whole_export() };
            self.export_value(name, value, value);
        }
    }

    fn export_value(&mut self, name: Name, at: Node<'_>, value: Node<'_>) {
        let inner = unwrapped(value);
        let is_declaration = held_function(inner).is_some() || inner.kind() == "class";
        let own = inner.field("name").filter(|it| is_declaration && it.name() != name);
        let shown = if name == whole_export() { name!("default") } else { name };
        if inner.kind().ends_with("identifier") {
            self.export_own(name, inner.name(), at);
        } else if let Some(own) = own {
            self.holder(own.name(), own, Some(value), None, Flags::FILE_LOCAL);
            self.export_own(name, own.name(), at);
        } else if shown != name {
            self.holder(shown, at, Some(value), None, Flags::FILE_LOCAL);
            self.export_own(name, shown, at);
        } else {
            self.holder(name, at, Some(value), None, Flags::empty());
        }
    }

    /// Reads `target = value` if it is a CommonJS export.
    pub(super) fn common_export(&mut self, target: Node<'_>, value: Node<'_>) -> bool {
        let is_exports = |node: Node<'_>| matches!(node.text(), "exports" | "module.exports");
        let member = target.field("property").filter(|_| target.first().is_some_and(is_exports));
        if self.out.scope() != DeclId::FILE || member.is_none() && !is_exports(target) {
            return false;
        }
        self.is_module = true;
        match (member, value.kind()) {
            // `exports = module.exports = main`
            (None, "assignment_expression") if value.first().is_some_and(is_exports) => {
                self.expression(value);
            }
            (Some(name), _) => self.export_value(name.name(), name, value),
            (None, _) => self.export_whole(target, value),
        }
        true
    }

    fn export_whole(&mut self, target: Node<'_>, value: Node<'_>) {
        if value.kind() == "object" {
            let (ty, first) = (self.documented_type(target), self.out.facts().decls().len());
            value.children().for_each(|member| self.export_member(member));
            ty.into_iter().for_each(|ty| self.implement(ty, first, target));
        } else if value.field("function").is_some_and(|it| it.text() == "Object.assign") {
            let mut parts = value.inside("arguments");
            parts.next().into_iter().for_each(|first| self.export_whole(target, first));
            for part in parts {
                match part.kind() {
                    "object" => self.export_whole(target, part),
                    _ => self.export_members_of(part),
                }
            }
        } else {
            self.export_value(whole_export(), target, value);
        }
    }

    fn export_members_of(&mut self, value: Node<'_>) {
        let from = self.expression(value);
        let glob = self.link(Name::EMPTY, from, Name::EMPTY, value);
        self.out.decl(glob).kind = DeclKind::Glob;
    }

    fn export_member(&mut self, member: Node<'_>) {
        match (member.kind(), member.first(), member.field("value")) {
            ("shorthand_property_identifier", ..) => {
                self.export_value(member.name(), member, member)
            }
            ("pair", Some(key), Some(value)) => self.export_value(key_name(key), key, value),
            ("spread_element", Some(spread), _) => self.export_members_of(spread),
            _ => _ = self.member(member, &[]),
        }
    }

    /// The module of `require("path")` or `import("path")`.
    pub(super) fn required(&mut self, call: Node<'_>) -> Option<ExprId> {
        let callee =
            call.field("function").filter(|it| matches!(it.text(), "require" | "import"))?;
        let path = call.inside("arguments").next().filter(|it| it.kind() == "string")?;
        let module = self.module_named(path);
        // A router is given its pages as `() => import("./Page.vue")`.
        if callee.text() == "import" {
            let default = self.out.member(module, name!("default"), Namespace::Value);
            let component = self.out.operation(Operation::IfComponent, &[default]);
            self.out.site(SiteKind::Reference, component, path.start());
        }
        Some(match callee.text() {
            "require" => self.whole_of(module),
            _ => self.promise_of(module),
        })
    }

    /// The module of `lazy(() => import("path"))`.
    pub(super) fn lazily_loaded(&mut self, callee: Node<'_>, call: Node<'_>) -> Option<ExprId> {
        JAVASCRIPT.has(Place::Call, Role::Loads, last_name(callee).text()).then_some(())?;
        let import = call.inside("arguments").next()?.field("body")?;
        import.field("function").filter(|it| it.text() == "import")?;
        let path = import.inside("arguments").next().filter(|it| it.kind() == "string")?;
        Some(self.module_named(path))
    }

    /// Reads `const pattern = value` if it takes names from a `require` or an awaited `import`.
    pub(super) fn common_import(&mut self, pattern: Node<'_>, value: Node<'_>) -> bool {
        if !is_import(value) {
            return false;
        }
        let (from, label) = match value.field("property") {
            Some(member) if pattern.kind() == "identifier" => {
                (self.operand(value, "object"), member.name())
            }
            _ => (self.expression(value), Name::EMPTY),
        };
        if pattern.kind() == "identifier" {
            self.import_as(pattern, from, label);
        }
        for item in pattern.children() {
            let name = item.field("value").unwrap_or(item);
            self.import_as(name, from, key_name(item.field("key").unwrap_or(item)));
        }
        true
    }
}

/// Whether `value` is a module that is loaded on the spot, or a member of one.
pub fn is_import(value: Node<'_>) -> bool {
    let (call, loader) = match value.kind() {
        "await_expression" => (value.first(), "import"),
        "member_expression" => (value.first(), "require"),
        _ => (Some(value), "require"),
    };
    call.and_then(|call| call.field("function")).is_some_and(|callee| callee.text() == loader)
}
