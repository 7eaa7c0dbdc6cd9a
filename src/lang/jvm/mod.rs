//! Java and Kotlin, which share one namespace and call each other.

mod conventions;
mod error_recovery;
mod java;
mod kotlin;
mod members;
mod names;
mod overloads;
mod packages;
mod primitives;
mod reflection;
mod rules;
mod subtypes;

use super::Family;
use crate::facts::{DeclId, FileFacts, Flags};

pub static FAMILY: Family = Family {
    languages: &[java::LANGUAGE, kotlin::LANGUAGE],
    manifests: &[],
    library: &[
        ("library.java", include_str!("../../../assets/library/java.txt")),
        ("library.kt", include_str!("../../../assets/library/kotlin.txt")),
        ("coroutines.kt", include_str!("../../../assets/library/kotlin-coroutines.txt")),
    ],
    rules: rules::make,
};

/// An interface that a lambda may stand for, if it has one abstract method.
const FUNCTIONAL: Flags = Flags::custom(0);
/// A file that is written in Kotlin.
const KOTLIN: Flags = Flags::custom(1);
/// A class whose name stands for its one instance.
const OBJECT: Flags = Flags::custom(2);
const COMPANION: Flags = Flags::custom(3);
/// The class through which Java reaches the top level of a Kotlin file.
const FACADE: Flags = Flags::custom(4);
const OPERATOR: Flags = Flags::custom(5);

fn is_kotlin(file: &FileFacts) -> bool {
    file.decl(DeclId::FILE).is(KOTLIN)
}
