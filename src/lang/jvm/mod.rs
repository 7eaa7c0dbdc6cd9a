//! Java and Kotlin, which share one namespace and call each other.

mod conventions;
mod java;
mod members;
mod names;
mod overloads;
mod packages;
mod primitives;
mod rules;

use super::Family;
use crate::facts::Flags;

pub static FAMILY: Family = Family {
    languages: &[java::LANGUAGE],
    manifests: &[],
    library: &[("library.java", include_str!("../../../assets/library/java.txt"))],
    rules: rules::make,
};

/// An interface that a lambda may stand for, if it has one abstract method.
const FUNCTIONAL: Flags = Flags::custom(0);
