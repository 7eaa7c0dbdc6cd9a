//! How a rule says where to find a path, a key or a handler: `"/rpc/${name|0}"`.

use toml::Spanned;

use crate::facts::Name;
use crate::text::mistake::{Mistake, choose};

#[derive(Clone, Debug)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub enum Piece {
    Literal(String),
    /// `${a|b}`: the first of them that is there.
    Placeholder(Vec<Selector>),
}

#[derive(Clone, Debug)]
pub enum Selector {
    /// `'GET'`.
    Literal(String),
    /// `1.method`: the first step starts from the subject, and each other from the one before.
    Steps(Vec<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An argument with no keyword.
    Position(usize),
    /// A keyword argument, a field of an object, or the argument of that call in a builder's chain.
    /// Of a declaration, the first argument of its annotation of that name.
    Field(Name),
    /// Every argument with no keyword.
    All,
    /// The last of them, if there are several.
    Last,
    Receiver,
    /// The last name of what is called, as it is written.
    Call,
    /// The whole name that the rule has matched.
    Name,
    /// What is declared or annotated. For a call, the function that makes it.
    Function,
    /// The whole name of that.
    Qualified,
    Class,
    /// The path from the root.
    File,
    /// A variable's initial value.
    Value,
    Type,
    /// The class that a call names as its last type argument.
    TypeArgument,
    /// The type of the first parameter.
    Parameter,
    /// The types of all parameters. For a class, those of its constructors. For a field, its own.
    Parameters,
    Result,
}

const NAMED_STEPS: [(&str, Step); 15] = [
    ("*", Step::All),
    ("@last", Step::Last),
    ("@receiver", Step::Receiver),
    ("@call", Step::Call),
    ("@name", Step::Name),
    ("@function", Step::Function),
    ("@qualified", Step::Qualified),
    ("@class", Step::Class),
    ("@file", Step::File),
    ("@value", Step::Value),
    ("@type", Step::Type),
    ("@type-argument", Step::TypeArgument),
    ("@parameter", Step::Parameter),
    ("@parameters", Step::Parameters),
    ("@result", Step::Result),
];

impl Template {
    pub fn parse(written: &Spanned<String>) -> Result<Template, Mistake> {
        let (mut pieces, mut rest) = (Vec::new(), written.get_ref().as_str());
        while let Some((before, inside)) = rest.split_once("${") {
            let unclosed = || Mistake::at(written, format!("`{written}` has a `${{` with no `}}`"));
            let (inside, after) = inside.split_once('}').ok_or_else(unclosed)?;
            let selectors = inside.split('|').map(|it| selector(it.trim(), written));
            pieces.extend((!before.is_empty()).then(|| Piece::Literal(before.into())));
            pieces.push(Piece::Placeholder(selectors.collect::<Result<_, _>>()?));
            rest = after;
        }
        pieces.extend((!rest.is_empty() || pieces.is_empty()).then(|| Piece::Literal(rest.into())));
        Ok(Template(pieces))
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.0[..], [Piece::Literal(_)])
    }

    /// Whether it takes every argument, so that a value which one key reads may be meant for another.
    pub fn takes_all(&self) -> bool {
        let is_all =
            |it: &Selector| matches!(it, Selector::Steps(steps) if steps[..] == [Step::All]);
        self.0
            .iter()
            .any(|piece| matches!(piece, Piece::Placeholder(all) if all.iter().any(is_all)))
    }
}

fn selector(text: &str, template: &Spanned<String>) -> Result<Selector, Mistake> {
    if let Some(literal) = text.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')) {
        return Ok(Selector::Literal(literal.into()));
    }
    let is_word =
        |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_');
    let steps = text.split('.').map(|step| match step.parse() {
        Ok(position) => Ok(Step::Position(position)),
        Err(_) if is_word(step) => Ok(Step::Field(Name::new(step))),
        Err(_) => {
            let written = Spanned::new(template.span(), step.to_owned());
            choose("selector", &written, &NAMED_STEPS, |it| it.0).map(|it| it.1)
        }
    });
    Ok(Selector::Steps(steps.collect::<Result<_, _>>()?))
}
