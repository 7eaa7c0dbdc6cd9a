//! Java and Kotlin, which share one namespace and call each other.

mod conventions;
mod dependencies;
mod error_recovery;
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
use super::{Family, Manifests, Packaging};
use crate::facts::{DeclId, FileFacts};

pub static FAMILY: Family = Family {
    languages: &[java::LANGUAGE, kotlin::LANGUAGE],
    manifests: Manifests::named(&[]),
    packaging: Packaging::Declared { separator: ".", index_files: None },
    conventions: &super::conventions::JVM,
    library: &[
        ("library.java", include_str!("../../../assets/library/java.txt")),
        ("library.kt", include_str!("../../../assets/library/kotlin.txt")),
        ("coroutines.kt", include_str!("../../../assets/library/kotlin-coroutines.txt")),
    ],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

fn is_kotlin(file: &FileFacts) -> bool {
    file.decl(DeclId::FILE).has(Attribute::Kotlin)
}
