//! What the extractor tells the rules that only Go has words for.

use crate::vocabulary;

vocabulary! {
    pub enum Attribute {
        /// An import that goes by its package's own name, which we can only guess from its path.
        UnnamedImport,
    }
}

vocabulary! {
    pub enum Operation {
        /// The key and the value that `range` yields.
        Range,
        /// `<-channel`
        Receive,
        /// What `Key:` fills in a composite literal: the literal, then its field of that name.
        Keyed,
        /// What `Key:` itself means in the literal of a map or an array: the literal, then the name.
        Key,
/// `new(T)` or `new(value)`
        New,
        /// The C function whose name its operand bears.
        StaticImport,
    }
}

vocabulary! {
    pub enum Note {
        /// `local path.name`
        Linkname,
    }
}
