//! Takes comments and directives out of a file, and notes the condition of each part.
//!
//! Which symbols are defined is the project's business, so every branch of an `#if` stays where the
//! parser can read them one after the other. No offset changes.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::lexer::{self, Span};
use crate::facts::Name;
use crate::lang::conventions::{CSHARP, Place, Role};

pub struct Preprocessed {
    pub code: String,
    pub conditions: Conditions,
}

/// Each offset at which the condition changes, with the new one.
pub struct Conditions(Vec<(usize, Name)>);

impl Conditions {
    pub fn at(&self, offset: usize) -> Name {
        let passed = &self.0[..self.0.partition_point(|it| it.0 <= offset)];
        passed.last().map_or(Name::EMPTY, |it| it.1)
    }
}

/// Which branches of an `#if` to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branches {
    /// All, unless they are alternative pieces of one statement or declaration.
    All,
    /// The one that a usual build compiles.
    Usual,
}

/// An `#if` whose `#endif` is still to come.
struct Group {
    outer: Name,
    /// It holds where no branch so far does.
    otherwise: Name,
    /// Where each branch starts, and whether its test holds in a usual build.
    branches: Vec<(usize, bool)>,
}

pub fn preprocess(text: &str, kept: Branches) -> Preprocessed {
    let (mut code, mut bare) = (text.as_bytes().to_vec(), None);
    let (mut conditions, mut open) = (Vec::new(), Vec::<Group>::new());
    let mut defined = FxHashMap::default();
    for (span, range) in lexer::spans(text).filter(|it| it.0 != Span::Literal) {
        lexer::blank(&mut code[range.clone()]);
        if span == Span::Comment {
            continue;
        }
        let (keyword, rest) = split_directive(&text[range.clone()]);
        if keyword == "if" {
            let outer = conditions.last().map_or(Name::EMPTY, |it: &(usize, Name)| it.1);
            open.push(Group { outer, otherwise: outer, branches: Vec::new() });
        }
        match (keyword, open.last_mut()) {
            ("define" | "undef", None) => _ = defined.insert(rest, keyword == "define"),
            ("if" | "elif", Some(group)) => {
                let test = Test::parse(rest, &defined);
                conditions.push((range.end, group.otherwise.and(&test.formula)));
                group.branches.push((range.end, test.is_usual));
                group.otherwise = group.otherwise.and(&test.negated().formula);
            }
            ("else", Some(group)) => {
                conditions.push((range.end, group.otherwise));
                group.branches.push((range.end, true));
            }
            ("endif", Some(group)) => {
                conditions.push((range.end, group.outer));
                let bare = bare.get_or_insert_with(|| lexer::code_only(text));
                for dropped in group.dropped(bare, range.start, kept) {
                    lexer::blank(&mut code[dropped.clone()]);
                    lexer::blank(&mut bare[dropped]);
                }
                open.pop();
            }
            _ => {}
        }
    }
    let code = String::from_utf8(code).expect("whole characters were blanked");
    Preprocessed { code, conditions: Conditions(conditions) }
}

/// `if` and `A` for `# if A // why`.
fn split_directive(line: &str) -> (&str, &str) {
    let words = line[1..].split("//").next().unwrap_or_default().trim();
    let end = words.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(words.len());
    (&words[..end], words[end..].trim())
}

impl Group {
    /// The branches that the parser must not see. `code` is the file's [`lexer::code_only`].
    fn dropped(&self, code: &[u8], end: usize, kept: Branches) -> Vec<Range<usize>> {
        let ends = self.branches.iter().skip(1).map(|it| it.0).chain([end]);
        let mut ranges = Vec::from_iter(self.branches.iter().zip(ends).map(|(it, end)| it.0..end));
        let ends_in = |code: &[u8], marks: &[u8]| code.last().is_none_or(|it| marks.contains(it));
        let is_whole = |branch: &[u8]| ends_in(branch, b";}]") && !branch.starts_with(b"else");
        let is_balanced = |it: &[u8]| it.iter().copied().map(lexer::nesting).sum::<i32>() == 0;
        let mut branches = ranges.iter().map(|it| code[it.clone()].trim_ascii());
        let can_keep_all = kept == Branches::All
            && branches.clone().all(is_balanced)
            && (ranges.len() == 1
                || branches.all(is_whole)
                    && ends_in(code[..ranges[0].start].trim_ascii_end(), b";{}]:"));
        if can_keep_all {
            return Vec::new();
        }
        if let Some(usual) = self.branches.iter().position(|it| it.1) {
            ranges.remove(usual);
        }
        ranges
    }
}

/// What follows an `#if`.
struct Test {
    /// In the form that conditions have.
    formula: String,
    is_usual: bool,
}

/// The symbols that the file itself defines or undefines.
type Defined<'t> = FxHashMap<&'t str, bool>;

/// A test is read up to here, which also bounds its nesting. Real ones have a few dozen.
const MAX_TOKENS: usize = 200;

impl Test {
    fn parse(text: &str, defined: &Defined<'_>) -> Test {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[^\s!=&|()]+|&&|\|\||[!=]=|[!()]").expect("it is valid"));
        let tokens = TOKEN.find_iter(text).map(|it| it.as_str()).take(MAX_TOKENS);
        Test::chain(&mut tokens.peekable(), defined, &["||", "&&"])
    }

    /// Operands that are joined by the first of `operators`. The others bind more tightly.
    fn chain<'t>(
        tokens: &mut Peekable<impl Iterator<Item = &'t str>>,
        defined: &Defined<'_>,
        operators: &[&str],
    ) -> Test {
        let [operator, tighter @ ..] = operators else {
            let left = Test::operand(tokens, defined);
            let Some(sign) = tokens.next_if(|it| matches!(*it, "==" | "!=")) else { return left };
            let equal = left.equal_to(Test::operand(tokens, defined));
            return if sign == "==" { equal } else { equal.negated() };
        };
        let mut all = Test::chain(tokens, defined, tighter);
        while tokens.next_if_eq(operator).is_some() {
            let next = Test::chain(tokens, defined, tighter);
            all.formula = format!("{} {operator} {}", all.formula, next.formula);
            all.is_usual = match *operator {
                "||" => all.is_usual || next.is_usual,
                _ => all.is_usual && next.is_usual,
            };
        }
        all
    }

    fn operand<'t>(
        tokens: &mut Peekable<impl Iterator<Item = &'t str>>,
        defined: &Defined<'_>,
    ) -> Test {
        let constant = |holds| Test { formula: u8::from(holds).to_string(), is_usual: holds };
        match tokens.next().unwrap_or("false") {
            "!" => Test::operand(tokens, defined).negated(),
            "(" => {
                let inner = Test::chain(tokens, defined, &["||", "&&"]);
                tokens.next();
                Test { formula: format!("({})", inner.formula), ..inner }
            }
            word @ ("true" | "false") => constant(word == "true"),
            symbol if let Some(&holds) = defined.get(symbol) => constant(holds),
            symbol => Test { formula: symbol.to_owned(), is_usual: is_presumed(symbol) },
        }
    }

    fn equal_to(self, other: Test) -> Test {
        match other.formula.as_str() {
            "1" => self,
            "0" => self.negated(),
            right => Test {
                formula: format!("{}=={right}", self.formula),
                is_usual: self.is_usual == other.is_usual,
            },
        }
    }

    fn negated(self) -> Test {
        let formula = match self.formula.contains(' ') {
            true => format!("!({})", self.formula),
            false => format!("!{}", self.formula).trim_start_matches("!!").to_owned(),
        };
        Test { formula, is_usual: !self.is_usual }
    }
}

/// Whether a usual build defines `symbol`.
pub fn is_presumed(symbol: &str) -> bool {
    CSHARP.has(Place::Macro, Role::Presumed, symbol)
}
