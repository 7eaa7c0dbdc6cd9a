//! What an annotation says about who calls a function.

use crate::facts::Flags;
use crate::lang::conventions::{JVM, Place, Role};

/// The flags that an annotation, by its simple name, gives a function.
pub fn flags_of_annotation(name: &str) -> Flags {
    let is = |role| JVM.has(Place::Annotation, role, name);
    match name {
        "Override" => Flags::OVERRIDE,
        _ if is(Role::TestCase) => Flags::ENTRY | Flags::TEST,
        _ if is(Role::Inert) => Flags::empty(),
        // Any other may be how a framework finds it.
        _ => Flags::HOOK,
    }
}
