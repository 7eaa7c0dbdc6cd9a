//! What the extractor tells the rules that only C# has words for.

use crate::facts::Name;
use crate::{name, vocabulary};

vocabulary! {
    pub enum Attribute {
        /// A struct, an enum, or a type parameter that must be one.
        ValueType,
        Enum,
        Sealed,
        Partial,
/// A type parameter with `out`.
Covariant,
/// A type parameter with `in`.
Contravariant,
        Public,
        Protected,
        /// A method whose first parameter has `this`.
        Extension,
        /// A member that only its interface reaches, as `void IDisposable.Dispose()`.
        Explicit,
        /// The function that holds the calls of a class's field initialisers.
        Initialiser,
        Get,
        /// `set` or `init`.
        Set,
        Add,
        Remove,
    }
}

vocabulary! {
    /// What decides where an argument fits, beside its type.
    pub enum Form {
        Null,
        /// `default`, or a `new()` with no type.
        TargetTyped,
        /// `[a, b]`.
        Collection,
        /// The literal `0`, which converts to any enum.
        Zero,
        /// Another literal that fits a `byte`.
        Small,
        /// Any other literal `int`.
        Constant,
        /// It has `ref` or `out`. So has the type of such a parameter.
        ByReference,
    }
}

vocabulary! {
    pub enum Operation {
        /// Type arguments, then the name of the type that takes so many.
        Generic,
        /// The type `T?`.
        Nullable,
        /// The namespace `global::`.
        Global,
        /// The class that a class extends.
        BaseClass,
        /// What `new()` makes where this type is asked for.
        Target,
        /// The type of an `out var` for which this type is asked.
        Declared,
        /// What a delegate type gives.
        DelegateResult,
        /// What an `async` lambda gives, if its body gives this type.
        Task,
        /// The type of a lambda's body that could stand as a statement.
        Discardable,
        /// The method that a name stands for, then the delegate type that is asked for.
        MethodGroup,
        Getter,
        Setter,
        Adder,
        Remover,
        /// All the constructors of a class.
Constructors,
/// The functions that hold the field initialisers of a class.
        Initialisers,
        IndexGetters,
        IndexSetters,
        /// What is indexed, then the call of its indexer.
        Indexed,
        /// The name of an operator, then its operands.
        Operators,
        /// A value, then the type that a cast gives it.
        ExplicitConversion,
        /// A value, then the type of what it is put in.
        ImplicitConversion,
        /// The call that an arithmetic or bitwise operator may make, then its operands.
        Arithmetic,
        /// A value that takes its type from its context, which must therefore not ask for it.
        Untyped,
        /// What stands before `?.`.
        NotNull,
        /// What `?.` gives.
        Lifted,
        /// The operands of `??`.
        Coalesce,
        /// The arms of a conditional or a switch, or the elements of an array.
        Common,
        Await,
        /// What a `foreach` over it yields.
        Iterated,
        /// A tuple or an anonymous object, whose parts may have names.
        Tuple,
        /// A value, then the call of its `Deconstruct`. It gives the parts as a tuple.
        Deconstructed,
    }
}

vocabulary! {
    pub enum Note {
        /// The namespace of a `global using`.
        GlobalUsing,
        /// The type of a `global using static`.
        GlobalStaticUsing,
    }
}

pub fn indexer_name() -> Name {
    name!("this[]")
}

/// The name of the function that runs a class's field initialisers for its written constructors.
pub fn initialiser_name() -> Name {
    name!("<init>")
}

pub fn conversion_name(is_implicit: bool) -> Name {
    if is_implicit { name!("implicit operator") } else { name!("explicit operator") }
}

pub fn operator_name(sign: &str) -> Name {
    Name::new(&["operator", sign].concat())
}

/// Where no declaration tells an interface from a class, by custom the name does.
pub fn is_named_as_interface(name: &str) -> bool {
    matches!(name.as_bytes(), [b'I', b'A'..=b'Z', b'a'..=b'z', ..])
}
