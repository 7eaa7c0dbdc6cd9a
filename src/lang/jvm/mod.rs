//! Java, Kotlin and Groovy, which share one namespace and call each other.

mod conventions;
mod delegates;
mod dependencies;
mod dsl;
mod error_recovery;
mod groovy;
mod initialisers;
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
mod vocabulary;

use self::vocabulary::Attribute;
use super::{Family, FrameNames, Manifests, Packaging};
use crate::facts::{DeclId, FileFacts};

pub static FAMILY: Family = Family {
    languages: &[java::LANGUAGE, kotlin::LANGUAGE, groovy::LANGUAGE],
    manifests: Manifests::named(&[]),
    packaging: Packaging::Declared { separator: ".", index_files: None },
    frame_names: FrameNames::Whole,
    conventions: &super::conventions::JVM,
    library: &[
        ("library.java", include_str!("../../../assets/library/java.txt")),
        ("library.kt", include_str!("../../../assets/library/kotlin.txt")),
        ("coroutines.kt", include_str!("../../../assets/library/kotlin-coroutines.txt")),
        ("groovy.kt", include_str!("../../../assets/library/groovy.txt")),
        ("groovy.java", include_str!("../../../assets/library/groovy-classes.txt")),
        ("gradle.java", include_str!("../../../assets/library/gradle.txt")),
        ("gradle.kt", include_str!("../../../assets/library/gradle-kotlin.txt")),
    ],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

/// Whether the file at `path` says how a project is built, and so bears on code that it never calls.
pub fn is_build_script(path: &str) -> bool {
    dsl::DSL.script(path).is_some()
}

fn is_groovy(file: &FileFacts) -> bool {
    file.decl(DeclId::FILE).has(Attribute::Groovy)
}

fn is_kotlin(file: &FileFacts) -> bool {
    file.decl(DeclId::FILE).has(Attribute::Kotlin)
}
