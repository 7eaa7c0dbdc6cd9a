//! What the extractors tell the rules that only the JVM's languages have words for.

use crate::vocabulary;

vocabulary! {
    pub enum Attribute {
        /// An interface that a lambda may stand for, if it has one abstract method.
        Functional,
        /// A file that is written in Kotlin.
        Kotlin,
        /// A class whose name stands for its one instance.
        Object,
        Companion,
        /// The class through which Java reaches the top level of a Kotlin file.
        Facade,
        Operator,
        /// It is declared with `expect`, and each platform has its own `actual` one.
        Expect,
        Actual,
        /// A file that is written in Groovy.
        Groovy,
        Trait,
        /// A field with Groovy's `@Delegate`, or a class that has one.
        Delegate,
    }
}

vocabulary! {
    pub enum Operation {
        /// The number or string that an operator gives.
        Arithmetic,
        /// The nearest type that all its operands have.
        Common,
        /// A value, then a type that it was found to have.
        Narrow,
        /// The constructors of a class.
        Constructors,
        /// What Java's `Type::name` refers to.
        Methods,
        /// What Kotlin's `::name` refers to.
        Functions,
        /// The class that a class extends.
        Superclass,
        /// The function that reading a property runs.
        Getter,
        /// The function that writing a property runs.
        Setter,
        /// The `invoke` operator that a call of an object runs.
        Invoke,
        /// `it` in a lambda inside another: the lambda, its own `it`, and the outer one's.
        It,
        /// The delegate of a Groovy closure, labelled with its [`Strategy`].
        Delegate,
        /// The receiver that a lambda in a build script has if it is passed for an `Action`.
        ActionReceiver,
    }
}

vocabulary! {
    /// When a name in a closure is looked for in its delegate.
    pub enum Strategy {
        DelegateFirst,
        OwnerFirst,
        /// It is only the closure's argument. But what nothing else declares must be a member of that.
        LastResort,
    }
}

vocabulary! {
    pub enum Note {
        /// The name of a method that the file looks for by reflection.
        ReflectedName,
        /// How the names of such methods start.
        ReflectedPrefix,
        /// `module package`, for each package that a `module-info.java` exports.
        Export,
        /// The name in `import module java.sql;`.
        ImportedModule,
    }
}
