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
        /// A file in plain JavaScript.
        Untyped,
        /// What markup makes: the function of a `.vue` or `.svelte` file, the type of a Vue
        /// component's instance, or a file that may be an Angular template.
        Component,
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
        /// Its operand, if that is the function of a `.vue` or `.svelte` file.
        IfComponent,
        /// What the tree registers for templates under a key, if it is clear which entry is meant.
        OnlyRegistered,
        /// Any of the entries under a key.
        AllRegistered,
        /// The result that its context asks of a closure.
        ExpectedResult,
    }
}

vocabulary! {
    pub enum Note {
        /// A package that `require` loads, and that may have other code for that than for `import`.
        Required,
    }
}
