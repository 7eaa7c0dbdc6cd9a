//! What Groovy's extractor tells its rules.

use crate::vocabulary;

vocabulary! {
    pub enum Operation {
        /// A name as a value. That of a class gives its `Class` object.
        Value,
        /// The type of what may be any of its operands.
        Branches,
        /// The getter that reading a property runs.
        Getter,
        /// The method that a call in one of Spock's interactions is about.
        Interaction,
        /// `new T(key: value)`, then what a key means unless the constructor takes the map itself.
        MapConstructor,
    }
}
