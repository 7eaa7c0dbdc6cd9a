//! The named things of a file. They are its scopes too.

use serde::{Deserialize, Serialize};

use super::{Attributes, ExprId, List, Name, Vocabulary};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct DeclId(pub(super) u32);

impl DeclId {
    pub const FILE: DeclId = DeclId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Decl {
    pub kind: DeclKind,
    pub name: Name,
    pub flags: Flags,
    /// What only its own language has words for.
    pub attributes: Attributes,
    pub parent: DeclId,
    /// The line of the name.
    pub line: u32,
    pub end_line: u32,
    /// What [`DeclKind`] says. A type that is not written is an [`super::Expr::TypeOf`].
    pub ty: ExprId,
    /// Supertypes, embedded types, bounds, or the trait that an extension implements. For a variable
    /// with a written type, its initial value.
    pub bases: List,
    /// Its annotations, decorators or attributes, each an [`super::Expr::Call`].
    pub annotations: List,
    /// Its type parameters, each an [`super::Expr::Declared`].
    pub generics: List,
    /// For a function, what tells it from its overloads (`int, String`). For an import, the name
    /// at the source.
    pub label: Name,
    /// When it is compiled, as names joined by `&&`, `||`, `!` and brackets. Includes the
    /// conditions around it, except the file's.
    pub condition: Name,
    /// A function's tags and aliases, one a line. [`Decl::tags`] and [`Decl::aliases`] read them.
    pub tags: Name,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeclKind {
    /// Its name is the package that the file says it is in.
    #[default]
    File,
    /// A module or namespace that is opened in the file.
    Module,
    /// A class, struct, interface, trait or enum. `ty` is what it is defined as, if anything.
    Type,
    /// Another name for the type `ty`.
    Alias,
    /// Brings in the member `label` of `ty`, or with no label, `ty` itself.
    Import,
    /// Brings in every member of `ty`. It has no name.
    Glob,
    /// Adds its children to the type `ty` from outside: an `impl`, or a method defined apart.
    Extension,
    /// `ty` is its [`super::Expr::Signature`].
    Function,
    /// A field, global or constant of the type `ty`.
    Variable,
    /// `ty` is its default. One that is not among its parent's generics is an associated type.
    TypeParameter,
    /// A scope with no name. If it has a `ty`, the members of that type are in scope.
    Block,
}

bitflags::bitflags! {
    /// The flags that become tags also hold for all that is declared inside.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u32 {
        /// Visible outside the tree. Not inherited.
        const EXPORTED = 1;
        /// A function that is started from outside. Not inherited.
        const ENTRY = 1 << 1;
        const TEST = 1 << 2;
        const GENERATED = 1 << 3;
        const VENDORED = 1 << 4;
        /// Called by a framework or the runtime.
        const HOOK = 1 << 5;

        /// Seen in its own file only, so no member of its module.
        const FILE_LOCAL = 1 << 6;
        /// Hidden from some code, as the language's rules decide.
        const PRIVATE = 1 << 7;
        const STATIC = 1 << 8;
        /// A function that others implement, or a type that cannot be instantiated.
        const ABSTRACT = 1 << 9;
        const INTERFACE = 1 << 10;
        /// Declared here and defined elsewhere: a prototype, or an overload's signature.
        const FORWARD = 1 << 11;
        const CONSTRUCTOR = 1 << 12;
        const MACRO = 1 << 13;
        /// A function that gives types but is no part of the graph: an enum variant's constructor.
        const UNWRITTEN = 1 << 14;
        /// A function that is read like a field.
        const GETTER = 1 << 15;
        /// Says that it overrides something.
        const OVERRIDE = 1 << 16;
        const VIRTUAL = 1 << 17;
        /// A type parameter that each implementation of its parent supplies.
        const ASSOCIATED = 1 << 18;
        /// A variable that an assignment implies. Its namesakes are its other values.
        const ASSIGNED = 1 << 19;
        /// A function that starts a program, so that a namesake in another file starts another.
        const STARTS_PROGRAM = 1 << 20;
        /// With [`Flags::GETTER`]: the half of a property that an assignment runs.
        const SETTER = 1 << 21;
        /// A member of an interface that an implementation may lack.
        const OPTIONAL = 1 << 22;
        /// A function whose `bases` are the calls by which decorators are applied to it.
        const DECORATED = 1 << 23;
        /// A macro that calls a member of an argument, so each use may call something else.
        const CALLS_ARGUMENTS = 1 << 24;
        /// A variable whose type is spelled so that it can hold no function, which saves looking it up.
        const PLAIN_DATA = 1 << 25;
        /// A type whose members may be picked by a key, so that an object of it is a table.
        const COLLECTION = 1 << 26;
        /// A variable that is declared as a constant, or a member of an enum.
        const CONSTANT = 1 << 27;
        /// A variable that is declared by an assignment inside a function, as `self.count = 0` does.
        const IMPLIED = 1 << 28;
        /// A function whose call runs none of its body, but gives a future that does.
        const COROUTINE = 1 << 29;
    }
}

/// Starts the lines of [`Decl::tags`] that are aliases.
pub(super) const ALIAS_MARK: char = '=';

impl DeclKind {
    pub fn opens_module(self) -> bool {
        matches!(self, DeclKind::File | DeclKind::Module)
    }
}

impl Decl {
    /// Whether a lookup can find it. Globs are found under the empty name.
    pub fn is_named(&self) -> bool {
        self.kind == DeclKind::Glob || !self.name.is_empty()
    }

    /// Without its lines and expressions, which most edits renumber.
    pub(super) fn header(&self) -> Decl {
        let (line, end_line, ty, bases, annotations, generics) = Default::default();
        Decl { line, end_line, ty, bases, annotations, generics, ..*self }
    }

    pub fn has(&self, attribute: impl Vocabulary) -> bool {
        self.attributes.contains(attribute)
    }

    /// Its tags beyond its flags, such as `nosplit`.
    pub fn tags(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.tags.as_str().lines().filter(|line| !line.starts_with(ALIAS_MARK))
    }

    /// Other names to find it by, such as `GET /items`.
    pub fn aliases(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.tags.as_str().lines().filter_map(|line| line.strip_prefix(ALIAS_MARK))
    }

    /// Whether it has any of `flags`.
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }
}
