//! What the extractor tells the rules that only Python has words for.

use crate::vocabulary;

vocabulary! {
    pub enum Attribute {
        /// A pytest fixture.
        Fixture,
        /// A variable of a class itself, rather than one that a method gives to `self`.
        InClassBody,
    }
}

vocabulary! {
    pub enum Operation {
        /// What a loop over its operand yields.
        Iterate,
        Await,
        /// A value as the target of `a, b = value` sees it.
        Unpack,
        /// A value as a subscript with a number sees it.
        Index,
        /// `value["key"]`: the value, its field of that name, and its element.
        Key,
        /// A value that is assigned, then a value of the variable's written type.
        Assign,
        /// What a local holds where branches meet.
        Meet,
        /// What the name of a class meant before the class was defined.
        Shadowed,
        /// A type, then the functions that a framework calls to supply a value of it.
        Depends,
        /// The last of those functions.
        Dependency,
        /// The fixture that its operand, a name, asks for.
        Fixture,
        /// What a function with no annotation returns, then the function. Its stub may know better.
        Returned,
        /// What a test is given for a fixture, from the result of its function.
        Supplied,
        /// `|`, which also joins types.
        Or,
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        MatrixMultiply,
        And,
        /// Any other binary operator.
        Binary,
    }
}

vocabulary! {
    pub enum Note {
        /// A name that `getattr` is given, or a private one in a string. `visit_*` stands for a prefix.
        LookedUp,
    }
}

impl Operation {
    pub fn of_operator(operator: &str) -> Operation {
        match operator {
            "|" => Operation::Or,
            "+" => Operation::Add,
            "-" => Operation::Subtract,
            "*" => Operation::Multiply,
            "/" => Operation::Divide,
            "%" => Operation::Remainder,
            "@" => Operation::MatrixMultiply,
            "&" => Operation::And,
            _ => Operation::Binary,
        }
    }
}
