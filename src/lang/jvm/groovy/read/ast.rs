//! The syntax tree. It keeps only what bears on names and types.
//!
//! Runs such as `a.b().c` and `a + b + c` are lists, so the tree is no deeper than the source nests.

use std::ops::Range;

use crate::facts::Name;

/// A name, an operator or the text of a string, with its offset in the file.
#[derive(Clone, Copy, Default)]
pub struct Word<'t> {
    pub text: &'t str,
    pub at: usize,
}

impl Word<'_> {
    pub fn name(self) -> Name {
        Name::new(self.text)
    }

    pub fn extent(self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }
}

/// A wildcard is its bound, or has no path.
#[derive(Default)]
pub struct Type<'t> {
    pub path: Vec<Word<'t>>,
    pub arguments: Vec<Type<'t>>,
    pub dimensions: usize,
}

impl<'t> Type<'t> {
    /// `Entry` in `Map.Entry<K, V>`.
    pub fn simple_name(&self) -> Word<'t> {
        self.path.last().copied().unwrap_or_default()
    }
}

pub enum Statement<'t> {
    Package(Vec<Word<'t>>),
    Import {
        path: Vec<Word<'t>>,
        is_glob: bool,
        alias: Option<Word<'t>>,
    },
    Class(Box<Class<'t>>),
    Method(Box<Method<'t>>),
    Variables(Box<Variables<'t>>),
    /// `def (a, b) = pair`.
    Destructuring(Vec<Parameter<'t>>, Expr<'t>),
    EnumConstant(Box<New<'t>>),
    StaticBlock(Vec<Statement<'t>>),
    /// What it labels is the next statement.
    Label(Word<'t>),
    Expression(Expr<'t>),
    Block(Vec<Statement<'t>>),
    /// The parts of a statement that has no value, such as a `while` or a `throw`.
    Void(Vec<Statement<'t>>),
    /// Each `if` and `else if` with its condition, then any `else`.
    If(Vec<(Option<Expr<'t>>, Statement<'t>)>),
    ForEach(Box<(Parameter<'t>, Expr<'t>, Statement<'t>)>),
    Try(Box<Try<'t>>),
    Assert(Expr<'t>, Option<Expr<'t>>),
    Return(usize, Expr<'t>),
}

#[derive(Default)]
pub struct Modifiers<'t> {
    pub keywords: Vec<&'t str>,
    pub annotations: Vec<Annotation<'t>>,
}

impl<'t> Modifiers<'t> {
    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.contains(&keyword)
    }

    pub fn annotation(&self, name: &str) -> Option<&Annotation<'t>> {
        self.annotations.iter().find(|it| it.ty.simple_name().text == name)
    }

    pub fn is_empty(&self) -> bool {
        self.keywords.is_empty() && self.annotations.is_empty()
    }
}

pub struct Annotation<'t> {
    pub ty: Type<'t>,
    pub arguments: Vec<Argument<'t>>,
}

pub struct Class<'t> {
    pub modifiers: Modifiers<'t>,
    /// `class`, `interface`, `trait`, `enum` or `record`.
    pub keyword: &'t str,
    pub name: Word<'t>,
    pub generics: Vec<Generic<'t>>,
    /// Those of a record.
    pub components: Vec<Parameter<'t>>,
    pub extends: Vec<Type<'t>>,
    pub implements: Vec<Type<'t>>,
    pub body: Body<'t>,
}

/// What lies between a pair of braces.
pub struct Body<'t> {
    pub statements: Vec<Statement<'t>>,
    pub extent: Range<usize>,
}

pub struct Generic<'t> {
    pub name: Word<'t>,
    pub bounds: Vec<Type<'t>>,
}

pub struct Method<'t> {
    pub modifiers: Modifiers<'t>,
    pub generics: Vec<Generic<'t>>,
    pub result: Option<Type<'t>>,
    pub name: Word<'t>,
    pub parameters: Vec<Parameter<'t>>,
    pub throws: Vec<Type<'t>>,
    pub body: Option<Vec<Statement<'t>>>,
    pub end: usize,
}

#[derive(Default)]
pub struct Parameter<'t> {
    pub modifiers: Modifiers<'t>,
    pub ty: Option<Type<'t>>,
    pub is_variadic: bool,
    pub name: Word<'t>,
    pub default: Option<Expr<'t>>,
}

pub struct Variables<'t> {
    pub modifiers: Modifiers<'t>,
    pub ty: Option<Type<'t>>,
    pub declarators: Vec<Declarator<'t>>,
}

pub struct Declarator<'t> {
    pub name: Word<'t>,
    pub value: Option<Expr<'t>>,
    pub end: usize,
}

pub struct Try<'t> {
    pub resources: Vec<Statement<'t>>,
    pub body: Vec<Statement<'t>>,
    pub catches: Vec<Catch<'t>>,
    pub finally: Vec<Statement<'t>>,
}

pub struct Catch<'t> {
    pub types: Vec<Type<'t>>,
    pub name: Word<'t>,
    pub body: Vec<Statement<'t>>,
}

pub enum Expr<'t> {
    /// Also `this`, `super`, `null`, `true` and `false`.
    Name(Word<'t>),
    Number(&'t str),
    Text(Word<'t>),
    /// The parts of a GString.
    Template(Vec<Expr<'t>>),
    /// The code of a `${…}`.
    Block(Vec<Statement<'t>>),
    List(Vec<Argument<'t>>),
    Map(Vec<Argument<'t>>),
    /// `(a, b)`, which is assigned to.
    Tuple(Vec<Expr<'t>>),
    Closure(Box<Closure<'t>>),
    New(Box<New<'t>>),
    /// The right operand of `as` or `instanceof`, or a type such as `int[]` as a value.
    Type(Box<Type<'t>>),
    Cast(Box<(Type<'t>, Expr<'t>)>),
    Unary(Word<'t>, Box<Expr<'t>>),
    /// Operators of one precedence, from the left.
    Binary(Box<Expr<'t>>, Vec<(Word<'t>, Expr<'t>)>),
    Conditional(Box<[Expr<'t>; 3]>),
    Assignment(Word<'t>, Box<[Expr<'t>; 2]>),
    Path(Box<Expr<'t>>, Vec<Step<'t>>),
    Switch(Box<Expr<'t>>, Vec<Case<'t>>),
}

impl<'t> Expr<'t> {
    /// The name that it is, or the property that it ends in.
    pub fn last_name(&self) -> Option<Word<'t>> {
        match self {
            Expr::Name(name) => Some(*name),
            Expr::Path(_, steps) => match steps.last()? {
                Step::Member(_, name) => Some(*name),
                _ => None,
            },
            _ => None,
        }
    }
}

pub enum Step<'t> {
    /// The operator, such as `.` or `*.`, and the name after it.
    Member(&'t str, Word<'t>),
    /// A member whose name is worked out at run time.
    Computed(Expr<'t>),
    Call(usize, Vec<Argument<'t>>),
    Index(usize, Vec<Argument<'t>>),
}

pub enum Argument<'t> {
    Positional(Expr<'t>),
    /// A closure after the brackets.
    Trailing(Expr<'t>),
    Spread(Expr<'t>),
    Named(Word<'t>, Expr<'t>),
    /// An entry whose key is no name. `*: map` has none.
    Keyed(Option<Expr<'t>>, Expr<'t>),
}

impl<'t> Argument<'t> {
    pub fn value(&self) -> &Expr<'t> {
        use Argument::*;
        let (Positional(value)
        | Trailing(value)
        | Spread(value)
        | Named(_, value)
        | Keyed(_, value)) = self;
        value
    }

    pub fn is_entry(&self) -> bool {
        matches!(self, Argument::Named(..) | Argument::Keyed(..))
    }
}

/// A closure or a lambda.
pub struct Closure<'t> {
    /// `None` if it has no `->`, and so takes `it`.
    pub parameters: Option<Vec<Parameter<'t>>>,
    pub body: Body<'t>,
}

pub struct New<'t> {
    pub ty: Type<'t>,
    /// For an array, its sizes and items.
    pub arguments: Vec<Argument<'t>>,
    pub body: Option<Body<'t>>,
}

pub struct Case<'t> {
    pub tests: Vec<Expr<'t>>,
    pub body: Vec<Statement<'t>>,
}
