//! How sites and the table of supertypes spell types, so that a graph file can hold them as text.
//!
//! A dispatch edge is shared by all callers of a method. To tell which of them can take it, a call
//! says what it is made on, and a dispatch says which class has the override.

/// A type that is not known, or may be any.
pub const ANY_TYPE: &str = "_";

/// Starts the name of a type outside the tree, whose own supertypes are not known.
pub const OUTSIDE: &str = "extern ";

/// Starts the name of a type of the built-in library. Its supertypes in that library are known.
pub const LIBRARY: &str = "library ";

/// What a call is made on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver<'a> {
    /// A value of this type or of a subtype: `app.Action<app.Task,_>`.
    Typed(&'a str),
    /// `super()` in this class. Where classes are mixed, it may lead to a sibling.
    Super(&'a str),
    /// The call names the very body to run, as `Base::init()` does.
    Static,
}

impl<'a> Receiver<'a> {
    pub fn parse(text: &'a str) -> Receiver<'a> {
        match text.strip_prefix("super ") {
            Some(class) => Receiver::Super(class),
            None if text == "static call" => Receiver::Static,
            None => Receiver::Typed(text),
        }
    }

    pub fn spell(self) -> String {
        match self {
            Receiver::Typed(ty) => ty.to_owned(),
            Receiver::Super(class) => format!("super {class}"),
            Receiver::Static => "static call".to_owned(),
        }
    }
}

/// A qualified name without the characters that set off type arguments.
pub fn type_name(qualified: &str) -> String {
    qualified.replace(['<', '>', ','], "'")
}

pub fn join_type(name: String, arguments: &[String]) -> String {
    match arguments.iter().all(|it| it == ANY_TYPE) {
        true => name,
        false => format!("{name}<{}>", arguments.join(",")),
    }
}

/// Undoes [`join_type`].
pub fn split_type(ty: &str) -> (&str, impl Iterator<Item = &str> + Clone) {
    let (name, arguments) = ty.split_once('<').unwrap_or((ty, ""));
    (name, arguments.trim_end_matches('>').split_terminator(','))
}
