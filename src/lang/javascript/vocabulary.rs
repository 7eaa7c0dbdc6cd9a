//! What the extractor tells the rules that only TypeScript and JavaScript have words for.

use crate::vocabulary;

vocabulary! {
    pub enum Attribute {
        /// The type of an object literal. It borrows its holder's name, but no lookup finds it.
        ObjectLiteral,
        /// A module declaration that describes a package, or with the name `global`, the global names.
        Ambient,
        /// The type that holds the methods on a function's `prototype`.
        Prototype,
        /// A file with no import or export, whose names are global.
        Script,
        /// A class that uses `this[name]`, and so may run any of its methods.
        Subscripted,
    }
}

vocabulary! {
    pub enum Operation {
        Await,
        /// What a loop over its operand yields.
        Iterate,
        /// The interface that an object literal is taken for.
        Context,
        /// What `require` gives for a module.
        Require,
        /// `f.bind(…)`: `f`, then the result of the call as it is written.
        Bind,
        /// `new F(…)`: `F`, then the result of the call as it is written.
        New,
        /// Its first operand, or if that is not known, its second.
        FirstKnown,
    }
}

vocabulary! {
    pub enum Note {
        /// A package that `require` loads, and that may have other code for that than for `import`.
        Required,
    }
}
