//! What the extractors record alike: imports, the names of types, synthesized members and calls.

use crate::facts::{
    DeclId, DeclKind, Expr, ExprId, FileFacts, Flags, Name, Namespace, Recorder, SiteKind,
};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::shared::syntax::Node;

/// The type parameters in scope, and where other type names are looked up.
///
/// Names are looked up from the class and not from each method, so a class resolves each once.
#[derive(Default)]
pub struct TypeScope {
    pub scope: DeclId,
    /// The classes and functions around that have type parameters, from the outermost.
    owners: Vec<DeclId>,
}

/// A [`TypeScope`] at one moment.
#[derive(Clone, Copy)]
pub struct TypeMark(DeclId, usize);

impl TypeScope {
    pub fn mark(&self) -> TypeMark {
        TypeMark(self.scope, self.owners.len())
    }

    pub fn leave(&mut self, TypeMark(scope, owners): TypeMark) {
        self.scope = scope;
        self.owners.truncate(owners);
    }

    /// Declares the next type parameter of `owner`.
    pub fn declare(&mut self, out: &mut Recorder, owner: DeclId, name: Node<'_>) -> DeclId {
        self.declare_named(out, owner, name.name(), name.start())
    }

    pub fn declare_named(
        &mut self,
        out: &mut Recorder,
        owner: DeclId,
        name: Name,
        at: usize,
    ) -> DeclId {
        let outside = out.enter(owner);
        let generic = out.declare_generic(name, at);
        out.leave(outside);
        if self.owners.last() != Some(&owner) {
            self.owners.push(owner);
        }
        generic
    }

    pub fn name(&self, out: &mut Recorder, name: Name) -> ExprId {
        match self.owners.iter().rev().find_map(|&owner| out.generic(owner, name)) {
            Some(generic) => out.add(Expr::Declared(generic)),
            None => out.add(Expr::Name { scope: self.scope, name, namespace: Namespace::Type }),
        }
    }

    /// The type that `path` spells, such as `java.util.List`.
    pub fn dotted(&self, out: &mut Recorder, path: &str) -> ExprId {
        let mut parts = path.split('.').map(|it| Name::new(it.trim()));
        let first = self.name(out, parts.next().unwrap_or_default());
        parts.fold(first, |base, it| self.member(out, base, it, Namespace::Type))
    }

    pub fn member(
        &self,
        out: &mut Recorder,
        base: ExprId,
        name: Name,
        namespace: Namespace,
    ) -> ExprId {
        out.add(Expr::Member { scope: self.scope, base, name, namespace })
    }
}

/// What an import takes from its path.
#[derive(Clone, Copy)]
pub enum Imported {
    Everything,
    Last,
    LastAs(Name),
}

pub fn import(out: &mut Recorder, path: Node<'_>, imported: Imported) {
    import_path(out, &dotted(path), path.start()..path.end(), imported);
}

pub fn import_path(
    out: &mut Recorder,
    text: &str,
    extent: std::ops::Range<usize>,
    imported: Imported,
) {
    let (owner, last) = text.rsplit_once('.').unwrap_or(("", text));
    let (kind, from, label) = match imported {
        Imported::Everything => (DeclKind::Glob, text, Name::EMPTY),
        _ => (DeclKind::Import, owner, Name::new(last)),
    };
    let name = if let Imported::LastAs(alias) = imported { alias } else { label };
    let import = out.declare(kind, name, extent);
    let ty = out.add(Expr::Import(Name::new(from)));
    let decl = out.decl(import);
    (decl.ty, decl.label, decl.flags) = (ty, label, Flags::FILE_LOCAL);
    out.flag(DeclId::FILE, Flags::TEST, JVM.has(Place::Import, Role::Test, text));
}

/// A dotted name without the spaces, comments and backticks in it.
pub fn dotted(path: Node<'_>) -> std::borrow::Cow<'_, str> {
    if !path.text().contains(|it: char| it.is_whitespace() || matches!(it, '`' | '/')) {
        return path.text().into();
    }
    let parts =
        path.descendants().filter(|it| matches!(it.kind(), "identifier" | "simple_identifier"));
    parts.map(|part| part.text().trim_matches('`')).collect::<Vec<_>>().join(".").into()
}

pub fn has_modifier(node: Node<'_>, keyword: &str) -> bool {
    node.child("modifiers").is_some_and(|all| all.children().any(|it| it.text() == keyword))
}

/// Declares a method or a class. Neither shares a namespace with locals, so it hides none.
pub fn declare_without_shadowing(
    out: &mut Recorder,
    kind: DeclKind,
    name: Name,
    extent: std::ops::Range<usize>,
) -> DeclId {
    let local = out.local(name);
    let id = out.declare(kind, name, extent);
    if let Some(local) = local {
        out.bind_as_is(name, local);
    }
    id
}

/// Declares a function that the compiler generates, in the current scope.
pub fn synthesize(
    out: &mut Recorder,
    name: Name,
    flags: Flags,
    parameters: &[ExprId],
    result: ExprId,
) {
    let function = declare_without_shadowing(out, DeclKind::Function, name, 0..0);
    out.decl(function).flags = flags | Flags::UNWRITTEN;
    out.decl(function).ty = out.signature(parameters, result);
}

/// Gives the enum `ty` its `values` and `valueOf`.
pub fn synthesize_enum_methods(out: &mut Recorder, ty: ExprId) {
    let all = out.add(Expr::Array(ty));
    synthesize(out, crate::name!("values"), Flags::STATIC, &[], all);
    let string = out.builtin(crate::name!("String"), &[]);
    synthesize(out, crate::name!("valueOf"), Flags::STATIC, &[string], ty);
}

/// Records a written call. An argument such as `comparing(it -> it.size())` is told what the call
/// asks of it, since nothing else gives its lambda a type.
pub fn call(out: &mut Recorder, callee: ExprId, arguments: &[ExprId], at: usize) -> ExprId {
    let call = out.call(callee, arguments, at);
    for (index, &argument) in arguments.iter().enumerate() {
        if is_factory_with_lambda(out.facts(), argument) {
            let asked = out.add(Expr::Argument { call, index: index as u32 });
            out.expect(argument, asked);
        }
    }
    call
}

fn is_factory_with_lambda(facts: &FileFacts, value: ExprId) -> bool {
    let Expr::Call { callee, arguments, .. } = facts.expr(value) else { return false };
    let head = match facts.expr(callee) {
        Expr::Member { base, .. } => facts.expr(base),
        other => other,
    };
    let starts_with_lambda =
        facts.list(arguments).first().is_some_and(|&first| match facts.expr(first) {
            Expr::Labelled { value, .. } => matches!(facts.expr(value), Expr::Closure { .. }),
            other => matches!(other, Expr::Closure { .. }),
        });
    starts_with_lambda && matches!(head, Expr::Name { .. })
}

/// The function that makes an anonymous class reaches its methods, as it does a lambda's body.
pub fn refer_to_methods(out: &mut Recorder, class: DeclId, at: usize) {
    let members = out.declared_since(class.index()).filter(|(_, it)| it.parent == class);
    let methods = members.filter(|(_, it)| it.kind == DeclKind::Function && !it.is(Flags::PRIVATE));
    for method in Vec::from_iter(methods.map(|it| it.0)) {
        let method = out.add(Expr::Declared(method));
        out.site(SiteKind::Implicit, method, at);
    }
}

/// `getName` for `get` and `name`.
pub fn with_prefix(prefix: &str, name: &str) -> Name {
    if prefix.is_empty() {
        return Name::new(name);
    }
    let mut letters = name.chars();
    let initial = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
    Name::new(&format!("{prefix}{initial}{}", letters.as_str()))
}
