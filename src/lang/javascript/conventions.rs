//! What file names and decorators say in JavaScript: bundles, tests and hooks.

use super::Extractor;
use super::expressions::last_name;
use super::vocabulary::Attribute;
use crate::facts::{DeclId, DeclKind, Expr, Flags};
use crate::lang::File;
use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::lang::shared::syntax::Node;

/// Whether most of the file is in very long lines of code. Long lines of data do not count.
pub fn is_minified(file: File<'_>) -> bool {
    /// Several times what formatters allow, and what minifiers wrap at if they wrap.
    const LONG_LINE_BYTES: usize = 450;
    const MAX_BYTES_PER_STATEMENT: usize = 200;
    let is_packed = |line: &&str| {
        line.len() > LONG_LINE_BYTES
            && line.matches([';', '(']).count() > line.len() / MAX_BYTES_PER_STATEMENT
    };
    let packed_bytes: usize = file.text.lines().filter(is_packed).map(str::len).sum();
    JAVASCRIPT.has(Place::File, Role::Minified, file.path) || packed_bytes > file.text.len() / 2
}

/// `store.d.ts`, or for a file that is no script, `styles.d.css.ts`.
fn is_declaration_file(file: File<'_>) -> bool {
    let mut parts = file.name().rsplit('.');
    matches!(parts.next(), Some("ts" | "mts" | "cts")) && parts.rev().skip(1).any(|it| it == "d")
}

impl Extractor<'_> {
    pub(super) fn program(&mut self, root: Node<'_>) {
        let is_test = JAVASCRIPT.has(Place::File, Role::Test, self.file.path);
        self.out.flag(DeclId::FILE, Flags::TEST, is_test);
        self.documented_declarations(root);
        root.children().for_each(|statement| self.statement(statement));
        self.out.attribute(DeclId::FILE, Attribute::Script, !self.is_module);
        let ids: Vec<DeclId> = self.out.facts().decls().skip(1).map(|(id, _)| id).collect();
        ids.into_iter().for_each(|id| self.settle_flags(id));
    }

    /// Sets the flags that depend on the whole file. Those of the parent are set already.
    fn settle_flags(&mut self, id: DeclId) {
        let decl = *self.out.decl(id);
        let (parent, name) = (*self.out.decl(decl.parent), decl.name.as_str());
        let is_ambient = decl.kind != DeclKind::Import
            && (parent.has(Attribute::Ambient) || is_declaration_file(self.file));
        let is_exported = match parent.kind {
            DeclKind::File if !self.is_module => {
                self.out.decl(id).flags.remove(Flags::FILE_LOCAL);
                true
            }
            // An ambient declaration is exported, whether or not it says so.
            DeclKind::File | DeclKind::Module if is_ambient => {
                self.out.decl(id).flags.remove(Flags::FILE_LOCAL);
                true
            }
            DeclKind::File => !decl.is(Flags::FILE_LOCAL) || self.exported.contains(&decl.name),
            DeclKind::Module => parent.is(Flags::EXPORTED) && !decl.is(Flags::FILE_LOCAL),
            DeclKind::Type => parent.is(Flags::EXPORTED) && !decl.is(Flags::PRIVATE),
            _ => false,
        };
        self.out.flag(id, Flags::EXPORTED, is_exported);
        if decl.kind != DeclKind::Function {
            return;
        }
        self.out.flag(id, Flags::ENTRY, parent.kind == DeclKind::File && name == "main");
        let is_hook = JAVASCRIPT.has(Place::Method, Role::Hook, name)
            || name.starts_with('[')
            || parent.has(Attribute::Subscripted)
            || decl.is(Flags::CONSTRUCTOR) && parent.is(Flags::HOOK);
        self.out.flag(id, Flags::HOOK, parent.kind == DeclKind::Type && is_hook);
    }

    /// Records the calls that decorate `id`, which a framework may then run.
    pub(super) fn decorate<'t>(&mut self, id: DeclId, decorators: impl Iterator<Item = Node<'t>>) {
        for decorator in decorators.filter(|it| it.kind() == "decorator").filter_map(Node::first) {
            let written = match decorator.field("function") {
                Some(_) => self.expression(decorator),
                None => {
                    let callee = self.callee(decorator);
                    let decorated = self.out.add(Expr::Declared(id));
                    self.out.call(callee, &[decorated], last_name(decorator).start());
                    callee
                }
            };
            self.out.annotate(id, written);
            self.out.flag(id, Flags::HOOK, true);
        }
    }
}
