//! What the extractor tells the rules that only C and C++ have words for.

use crate::vocabulary;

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
    }
}
