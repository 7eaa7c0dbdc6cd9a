//! Values and written types, in one small language.

use serde::{Deserialize, Serialize};

use super::{Code, DeclId, Name, Vocabulary};

/// The default is [`ExprId::UNKNOWN`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExprId(pub(super) u32);

impl ExprId {
    /// Nothing was written, or nothing that bears on a call.
    pub const UNKNOWN: ExprId = ExprId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_known(self) -> bool {
        self != ExprId::UNKNOWN
    }

    pub fn or(self, other: ExprId) -> ExprId {
        if self.is_known() { self } else { other }
    }
}

/// A run of expressions. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// A name that is no local.
    Name {
        scope: DeclId,
        name: Name,
        namespace: Namespace,
    },
    Member {
        scope: DeclId,
        base: ExprId,
        name: Name,
        namespace: Namespace,
    },
    /// In a macro, the member of `base` whose name is passed for the parameter `name`.
    Pasted {
        base: ExprId,
        name: ExprId,
    },
    /// What a declaration of this file declares. For an extension, the type that it extends.
    Declared(DeclId),
    /// The type of whatever the enclosing type's method was called on: `Self`.
    This(DeclId),
    /// The module that an import spells so.
    Import(Name),
    /// A type that the language supplies, whatever the file's own names hide.
    Builtin(Name),

    /// The type `ty` of a string literal, with what the literal says.
    Text {
        ty: ExprId,
        text: Name,
    },
    /// The type `ty` of a string that is put together from the values `parts`.
    Concatenation {
        ty: ExprId,
        parts: List,
    },
    /// The type `ty` of a list of strings, with its `items`.
    Texts {
        ty: ExprId,
        items: List,
    },

    /// A value of a written type: a literal, a cast, a narrowed variable.
    Instance(ExprId),
    /// Like [`Expr::Instance`], for a `value` that may be or hold functions.
    Cast {
        ty: ExprId,
        value: ExprId,
    },
    /// The type of a value, where a written type could stand.
    TypeOf(ExprId),
    /// A call, conversion or construction. `expected` is the type that its context asks for.
    Call {
        callee: ExprId,
        arguments: List,
        expected: ExprId,
    },
    /// Type arguments, or a subscript in a language that writes both alike.
    Apply {
        base: ExprId,
        arguments: List,
    },
    /// A pointer type, or the address of a value.
    Pointer(ExprId),
    /// The type of an array or slice.
    Array(ExprId),
    /// What a pointer points at, or an array holds.
    Element(ExprId),
    Tuple(List),
    /// One part of a tuple, or of a struct or array by its position.
    Part {
        base: ExprId,
        index: u32,
    },
    Union(List),
    Intersection(List),
    /// Values of one type, such as the arms of a match: the first whose type is known.
    Either(List),
    /// A value or type with something said of it.
    Labelled {
        label: Label,
        value: ExprId,
    },

    /// A function type. Each of `parameters` is a [`Expr::Parameter`] or a type.
    Signature {
        parameters: List,
        result: ExprId,
    },
    /// In a signature, a parameter; in a body, its value.
    Parameter {
        name: Name,
        ty: ExprId,
        passing: Passing,
    },
    Local {
        name: Name,
        value: ExprId,
    },
    /// An anonymous function. `expected` is the type that its context asks for.
    Closure {
        signature: ExprId,
        expected: ExprId,
    },
    /// The type that a closure's context gives one of its parameters.
    ClosureParameter {
        closure: ExprId,
        index: u32,
    },
    /// The type that a call asks of one of its arguments.
    Argument {
        call: ExprId,
        index: u32,
    },
    /// An assignment or initialiser.
    Store {
        target: ExprId,
        value: ExprId,
    },
    /// Something that only the file's language can evaluate, such as `await`.
    Operation {
        code: Code,
        operands: List,
    },
}

impl Expr {
    /// The declaration that it refers to or is written in.
    pub(super) fn decl_mut(&mut self) -> Option<&mut DeclId> {
        match self {
            Expr::Name { scope: decl, .. }
            | Expr::Member { scope: decl, .. }
            | Expr::Declared(decl)
            | Expr::This(decl) => Some(decl),
            _ => None,
        }
    }

    /// The expressions that it is made of: single ones, and a list.
    pub(super) fn parts_mut(&mut self) -> ([Option<&mut ExprId>; 2], Option<&mut List>) {
        use Expr::*;
        match self {
            Unknown | Name { .. } | Declared(_) | This(_) | Import(_) | Builtin(_) => {
                ([None, None], None)
            }
            Member { base: only, .. }
            | Text { ty: only, .. }
            | Instance(only)
            | TypeOf(only)
            | Pointer(only)
            | Array(only)
            | Element(only)
            | Part { base: only, .. }
            | Labelled { value: only, .. }
            | Parameter { ty: only, .. }
            | Local { value: only, .. }
            | ClosureParameter { closure: only, .. }
            | Argument { call: only, .. } => ([Some(only), None], None),
            Closure { signature: first, expected: second }
            | Cast { ty: first, value: second }
            | Pasted { base: first, name: second }
            | Store { target: first, value: second } => ([Some(first), Some(second)], None),
            Tuple(list)
            | Union(list)
            | Intersection(list)
            | Either(list)
            | Operation { operands: list, .. } => ([None, None], Some(list)),
            Apply { base: only, arguments: list }
            | Concatenation { ty: only, parts: list }
            | Texts { ty: only, items: list }
            | Signature { result: only, parameters: list } => ([Some(only), None], Some(list)),
            Call { callee, arguments, expected } => {
                ([Some(callee), Some(expected)], Some(arguments))
            }
        }
    }
}

/// What kind of thing the position of a name calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Namespace {
    Value,
    /// A type or a module.
    Type,
    Callable,
    Macro,
}

/// How a parameter takes its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    Required,
    Optional,
    /// Takes all the rest. Its written type is that of one, and its value is an array of them.
    Variadic,
    /// Takes the value before the dot, if there is one: `self`.
    Receiver,
}

/// The index of the [`Expr::ClosureParameter`] that is a closure's implicit receiver.
pub const RECEIVER_INDEX: u32 = u32::MAX;

/// What an [`Expr::Labelled`] says of its value or type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Label {
    /// The parameter that an argument is for, or the associated type that a type argument binds.
    Name(Name),
    /// An argument that is unpacked into any number of them.
    Spread,
    /// An argument that goes to the last parameter, whatever comes before it.
    Trailing,
    /// The first parameter of a function type, when it is an implicit receiver.
    Receiver,
    /// A receiver whose members are looked for past its own type.
    Super,
    /// One that only its own language knows, such as a qualifier.
    Own(Code),
}

impl<V: Vocabulary> From<V> for Label {
    fn from(variant: V) -> Label {
        Label::Own(variant.into())
    }
}
