//! What the extractor tells the rules that only C and C++ have words for.

use crate::vocabulary;

/// The name of the function that holds the initialisers written at a class's fields.
pub const INITIALIZERS: &str = "<fields>";

vocabulary! {
    pub enum Attribute {
        /// A method that leaves its object as it is.
        Const,
        /// A constructor that converts nothing unasked, or an enum whose values do not convert.
        Explicit,
        /// A function that a class defines for its namespace, which only its arguments lead to.
        Friend,
        /// A function whose real name a macro makes up, so that no call spells ours.
        Unnameable,
        Enum,
        /// A template for particular arguments, which are the `ty` of a block inside it.
        Specialization,
        /// A template that turns some arguments down by a test that we do not run.
        Constrained,
        /// `operator T()`.
        Conversion,
        /// A definition that gives way to another of its name.
        Weak,
        /// Another name for the function that its `bases` name.
        Alias,
        /// It lies in a named module, and only that module's units can see it.
        Unexported,
        /// A function whose head or name is the use of a macro. Its `label` spells that use.
        Headed,
        /// A function template that makes an object of its first type argument.
        Constructs,
        /// A function in a macro's body, which each use of the macro gives a name.
        Template,
    }
}

vocabulary! {
    pub enum Operation {
        /// A value without its qualifiers, as `auto` takes it.
        Copy,
        /// What a range-based `for` yields.
        Each,
        /// A binary operator: its two operands, then the result of its overload.
        Arithmetic,
        /// The destructors of an object.
        Destroy,
    }
}

vocabulary! {
    /// Labels on types.
    pub enum Qualifier {
        Const,
        /// `&`
        Reference,
        /// `&&`
        RvalueReference,
        Mutable,
        /// On an argument: it has been through a user-defined conversion.
        Converted,
    }
}

vocabulary! {
    pub enum Note {
        /// A path that the file includes, with its opening `"` or `<`.
        Include,
        /// One of those, if it is a [hosted](super::is_hosted_header) header and under no condition.
        HostedInclude,
        /// The named module that the file is a unit of: `shapes`, or `shapes:round` for a partition.
        Module,
        /// The same, if others can import the unit.
        Interface,
        Import,
        /// `export import`.
        Reexport,
        /// A [`super::expansion::Template`] in one of the file's macros.
        Template,
        /// A [`super::expansion::MacroUse`].
        MacroUse,
    }
}
