//! The primitive types: their boxes, widening and arithmetic.

use crate::facts::Name;
use crate::semantics::{Evaluator, Program, SourceId, Type};

/// The numeric ones go from the narrowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
    Boolean,
    Void,
}

/// Each with its keyword and its box, in the order of [`Primitive`].
const SPELLINGS: [(Primitive, &str, &str); 9] = [
    (Primitive::Byte, "byte", "Byte"),
    (Primitive::Short, "short", "Short"),
    (Primitive::Char, "char", "Character"),
    (Primitive::Int, "int", "Integer"),
    (Primitive::Long, "long", "Long"),
    (Primitive::Float, "float", "Float"),
    (Primitive::Double, "double", "Double"),
    (Primitive::Boolean, "boolean", "Boolean"),
    (Primitive::Void, "void", "Void"),
];

impl Primitive {
    pub fn named(keyword: Name) -> Option<Primitive> {
        let keyword = keyword.as_str();
        SPELLINGS.iter().find(|spelling| spelling.1 == keyword).map(|spelling| spelling.0)
    }

    pub fn of(ty: &Type) -> Option<Primitive> {
        let Type::External(keyword, _) = ty else { return None };
        Primitive::named(*keyword)
    }

    /// The primitive that `ty` is the box of.
    pub fn in_box(program: &Program<'_>, ty: &Type) -> Option<Primitive> {
        let class = ty.symbol().filter(|&class| program.is_library(class))?;
        let name = program.decl(class).name.as_str();
        SPELLINGS.iter().find(|spelling| spelling.2 == name).map(|spelling| spelling.0)
    }

    pub fn ty(self) -> Type {
        Type::external(Name::new(SPELLINGS[self as usize].1))
    }

    pub fn boxed(self, evaluator: &mut Evaluator<'_>, source: SourceId) -> Type {
        evaluator.builtin(source, Name::new(SPELLINGS[self as usize].2))
    }

    pub fn widens_to(self, wider: Primitive) -> bool {
        self < wider && wider <= Primitive::Double && wider != Primitive::Char
    }
}

/// What an arithmetic or bitwise operator makes of `operands`. `+` joins strings too.
pub fn arithmetic(program: &Program<'_>, operands: &[Type]) -> Type {
    let is_string = |ty: &&Type| {
        ty.symbol().is_some_and(|class| program.decl(class).name == crate::name!("String"))
    };
    if let Some(string) = operands.iter().find(is_string) {
        return string.clone();
    }
    let primitives = operands.iter().map(|it| Primitive::of(it).or(Primitive::in_box(program, it)));
    match primitives.clone().flatten().max() {
        // An operand of unknown type could widen an int, and hardly anything else.
        Some(widest) if widest > Primitive::Int || primitives.clone().all(|it| it.is_some()) => {
            widest.max(Primitive::Int).ty()
        }
        _ => Type::Unknown,
    }
}
