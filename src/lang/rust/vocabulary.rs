//! What the extractor tells the rules that only Rust has words for.

use crate::vocabulary;

vocabulary! {
    pub enum Operation {
        /// The first type argument, as `ready!` gives it.
        Inner,
        /// What a macro gives: the macro, then its first argument.
        Expanded,
        /// `value?`
        Try,
        Await,
        /// What an iterator yields.
        Item,
        /// The result of `collect`, then the item that fills its type's holes.
        Collected,
        Index,
        /// `*local`. References are not recorded, so only a raw pointer leads anywhere else.
        Pointee,
        /// `*value`, for any other value.
        Deref,
        Subtract,
        /// The fields that a pattern takes out: the value, then the pattern's constructor.
        Unpack,
        /// One of those fields. Its operand is labelled with the field's name.
        Field,
        /// The first name of a `use` path, or of a path that starts with `::`.
        PathStart,
        /// The functions that drop a value, or format it for `{}` or `{:?}`.
        Drop,
        Display,
        Debug,
        /// The function by which `?` converts an error: the value, then the type that is returned.
        ConvertError,
        /// The function behind a binary operator. The left operand is labelled with the operator.
        Operator,
    }
}

vocabulary! {
    pub enum Note {
        /// `macro_name! condition`, for a macro that puts a `cfg` on the items that it wraps.
        Wrapper,
        /// The path of a file that `include!` brings into this one's top level.
        Include,
    }
}

vocabulary! {
    pub enum Attribute {
        /// A field that its type's projection has inside a `Pin`.
        Pinned,
        /// A macro that gives what its argument holds, as `try!` did.
        Unwraps,
    }
}

vocabulary! {
    pub enum Qualifier {
        /// What `project` makes of a pinned struct or enum.
        Projected,
    }
}
