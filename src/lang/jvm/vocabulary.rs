//! What the extractors tell the rules that only Java and Kotlin have words for.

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
