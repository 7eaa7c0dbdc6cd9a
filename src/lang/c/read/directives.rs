//! Takes the preprocessor's lines out of the code, keeping what they say: includes, macros, and
//! the condition of each token. A macro that is only a constant leaves no tokens.

use rustc_hash::FxHashMap;

use super::lexer::Lexer;
use super::{Kind, Token, Tokens, brackets, conditions};
use crate::facts::Name;
use crate::lang::c::is_hosted_header;
use crate::lang::conventions::{C, Place, Role};

/// A condition stops growing at this many bytes, which a chain of hundreds of `#elif`s would pass.
const MAX_CONDITION_BYTES: usize = 600;

#[derive(Clone, Copy)]
pub struct Macro<'t> {
    /// The position of its name. Its parameters and body follow.
    pub name: usize,
    /// What it stands for, if it has no parameters.
    pub alias_of: Option<&'t str>,
    /// It stands for several parameters of a function, or for fields of a struct.
    pub is_declaration_list: bool,
}

/// A macro that stands for a value.
pub struct Constant {
    pub name: Token,
    /// The byte offset of the end of its body.
    pub end: u32,
}

impl Constant {
    /// The names in its body that are no members, each with its byte offset.
    pub fn words<'t>(&self, text: &'t str) -> impl Iterator<Item = (&'t str, usize)> {
        let (start, body) =
            (self.name.end as usize, &text[self.name.end as usize..self.end as usize]);
        let (mut lexer, mut before) = (Lexer::new(body), Kind::End);
        let words = std::iter::from_fn(move || lexer.next()).filter(move |token| {
            let is_member =
                matches!(std::mem::replace(&mut before, token.kind), Kind::Dot | Kind::Arrow);
            token.kind == Kind::Word && !is_member
        });
        words.map(move |token| (token.text(body), start + token.start as usize))
    }
}

pub fn read(text: &str) -> Tokens<'_> {
    let mut reader = Reader { text, ..Reader::default() };
    let (mut lexer, mut line) = (Lexer::new(text), Vec::new());
    let mut next = lexer.next();
    while let Some(token) = next {
        next = lexer.next();
        if token.kind != Kind::Hash || !token.starts_line {
            reader.push(token);
            continue;
        }
        line.clear();
        while let Some(token) = next.filter(|token| !token.starts_line) {
            line.push(token);
            next = lexer.next();
        }
        reader.directive(&line);
    }
    reader.finish()
}

#[derive(Default)]
struct Reader<'t> {
    text: &'t str,
    code: Vec<Token>,
    /// How many more brackets the code opens than closes.
    depth: i64,
    macro_tokens: Vec<Token>,
    macros: Vec<Macro<'t>>,
    constants: Vec<Constant>,
    includes: Vec<&'t str>,
    hosted_includes: Vec<&'t str>,
    weak_pragmas: Vec<(Token, Option<Token>)>,
    weak_macros: Vec<&'t str>,
    undefs: FxHashMap<&'t str, Vec<usize>>,
    conditionals: Vec<Conditional>,
    /// `None` in code that no build compiles.
    condition: Live,
    /// What the line before tested, if it may be an include guard.
    guard: Option<&'t str>,
}

#[derive(Clone, Copy)]
struct Live(Option<Name>);

impl Default for Live {
    fn default() -> Live {
        Live(Some(Name::EMPTY))
    }
}

impl Live {
    fn and(self, test: &str) -> Live {
        Live(self.0.and_then(|condition| match test {
            "0" | "!1" => None,
            "1" | "!0" => Some(condition),
            _ if condition.as_str().len() + test.len() > MAX_CONDITION_BYTES => {
                Some(if condition.is_empty() { Name::new("...") } else { condition })
            }
            _ => Some(condition.and(test)),
        }))
    }
}

struct Conditional {
    outside: Live,
    /// What holds where no branch before this one is taken.
    remaining: Live,
    test: String,
    /// The position and the depth at which this branch starts.
    start: (usize, i64),
    /// The end of an earlier branch that left brackets open or closed, and how many.
    unbalanced: Option<(usize, i64)>,
}

impl<'t> Reader<'t> {
    fn push(&mut self, token: Token) {
        if let Some(condition) = self.condition.0 {
            self.depth += i64::from(token.kind.opens()) - i64::from(token.kind.closes());
            self.code.push(Token { condition, ..token });
        }
    }

    fn directive(&mut self, line: &[Token]) {
        let [word, rest @ ..] = line else { return };
        let (text, guard) = (self.text, self.guard.take());
        let test = || conditions::spell(rest, text);
        match word.text(text) {
            "define" => {
                let is_guard = guard.is_some() && guard == rest.first().map(|it| it.text(text));
                if let Some(conditional) = self.conditionals.last().filter(|_| is_guard) {
                    self.condition = conditional.outside;
                }
                self.define(rest);
            }
            "undef" if self.condition.0.is_some() => {
                let Some(name) = rest.first() else { return };
                self.undefs.entry(name.text(text)).or_default().push(name.start as usize);
            }
            "if" | "ifdef" => self.open(test(), rest),
            "ifndef" => self.open(format!("!{}", test()), rest),
            "elif" | "elifdef" => self.branch(test()),
            "elifndef" => self.branch(format!("!{}", test())),
            "else" => self.branch("1".to_owned()),
            "endif" => {
                self.end_branch();
                self.condition = self.conditionals.pop().map_or(self.condition, |it| it.outside);
            }
            "include" | "include_next" | "import" if self.condition.0.is_some() => {
                let (Some(first), Some(last)) = (rest.first(), rest.last()) else { return };
                let written = Token { end: last.end, ..*first }.text(text);
                let Some(include) = written.strip_suffix(['"', '>']) else { return };
                self.includes.push(include);
                if self.condition.0 == Some(Name::EMPTY) && is_hosted_header(include) {
                    self.hosted_includes.push(include);
                }
            }
            "pragma" => {
                if let ([pragma, name, more @ ..], Some(condition)) = (rest, self.condition.0)
                    && pragma.text(text) == "weak"
                {
                    self.weak_pragmas.push((Token { condition, ..*name }, more.get(1).copied()));
                }
            }
            _ => {}
        }
    }

    fn open(&mut self, test: String, written: &[Token]) {
        if self.code.is_empty() && self.conditionals.is_empty() && test.starts_with('!') {
            let name = written.iter().rfind(|token| token.kind == Kind::Word);
            self.guard = name.map(|name| name.text(self.text));
        }
        let (outside, start) = (self.condition, (self.code.len(), self.depth));
        self.condition = outside.and(&test);
        let conditional =
            Conditional { outside, remaining: outside, test, start, unbalanced: None };
        self.conditionals.push(conditional);
    }

    fn branch(&mut self, test: String) {
        self.end_branch();
        let Some(conditional) = self.conditionals.last_mut() else { return };
        conditional.remaining = conditional.remaining.and(&conditions::negate(&conditional.test));
        self.condition = conditional.remaining.and(&test);
        (conditional.test, conditional.start) = (test, (self.code.len(), self.depth));
    }

    /// Branches that each open one block, as two headers of one function do, must open it once.
    fn end_branch(&mut self) {
        let Some(conditional) = self.conditionals.last_mut() else { return };
        let (start, opened) = (conditional.start.0, self.depth - conditional.start.1);
        let ends_in_brace = |end: usize| self.code[end - 1].kind == Kind::Brace;
        match conditional.unbalanced {
            Some((end, 1)) if opened == 1 && ends_in_brace(end) => {
                self.code[end - 1].kind = Kind::Stray;
                conditional.unbalanced = Some((self.code.len(), opened));
                self.depth -= opened;
            }
            Some((_, earlier)) if earlier == opened => {
                brackets::drop_unpaired(&mut self.code[start..]);
                self.depth -= opened;
            }
            None if opened != 0 => conditional.unbalanced = Some((self.code.len(), opened)),
            _ => {}
        }
    }

    fn define(&mut self, definition: &[Token]) {
        let alias_of = match definition {
            [name, open, ..] if open.kind == Kind::Paren && open.start == name.end => None,
            [name, target] if target.kind == Kind::Word => match target.text(self.text) {
                same if same == name.text(self.text) => return,
                other if other.contains(char::is_lowercase) => Some(other),
                other if name.text(self.text).contains(char::is_lowercase) => Some(other),
                _ => return self.add_constant(definition),
            },
            [_, body @ ..] if is_declaration_list(body) => {
                return self.add_macro(definition, None, true);
            }
            [name, attribute, _, _, inside @ ..] if attribute.kind == Kind::Word => {
                let is_weak = |it: &Token| C.has(Place::Annotation, Role::Weak, it.text(self.text));
                if attribute.text(self.text) == "__attribute__" && inside.iter().any(is_weak) {
                    self.weak_macros.push(name.text(self.text));
                }
                return self.add_constant(definition);
            }
            _ => return self.add_constant(definition),
        };
        self.add_macro(definition, alias_of, false);
    }

    fn add_constant(&mut self, definition: &[Token]) {
        if let (&[name, .., last], Some(condition)) = (definition, self.condition.0)
            && name.kind == Kind::Word
        {
            self.constants.push(Constant { name: Token { condition, ..name }, end: last.end });
        }
    }

    fn add_macro(&mut self, definition: &[Token], alias_of: Option<&'t str>, is_list: bool) {
        let Some(condition) = self.condition.0 else { return };
        let start = self.macro_tokens.len();
        self.macros.push(Macro { name: start, alias_of, is_declaration_list: is_list });
        let mut tokens = definition.iter().map(|&token| Token { condition, ..token });
        while let Some(mut token) = tokens.next() {
            match (token.kind, self.macro_tokens[start..].last_mut()) {
                // A pasted name is one word, and a quoted parameter is text.
                (Kind::Paste, Some(last)) if last.kind == Kind::Word => {
                    last.end = tokens.next().map_or(token.end, |next| next.end);
                }
                (Kind::Paste, _) => {}
                (kind, _) => {
                    if kind == Kind::Hash {
                        token.kind = Kind::Text;
                        token.end = tokens.next().map_or(token.end, |next| next.end);
                    }
                    self.macro_tokens.push(token);
                }
            }
        }
        self.macro_tokens.push(end_at(definition[definition.len() - 1].end - 1));
    }

    fn finish(self) -> Tokens<'t> {
        let Reader { text, code: mut tokens, macro_tokens, mut macros, includes, .. } = self;
        tokens.push(end_at(tokens.last().map_or(0, |last| last.start)));
        macros.iter_mut().for_each(|it| it.name += tokens.len());
        tokens.extend(macro_tokens);
        let Reader { constants, hosted_includes, weak_pragmas, weak_macros, undefs, .. } = self;
        let (is_cpp, is_balanced) = (false, true);
        Tokens {
            text,
            tokens,
            macros,
            constants,
            includes,
            hosted_includes,
            weak_pragmas,
            weak_macros,
            undefs,
            is_cpp,
            is_balanced,
        }
    }
}

/// Whether a macro's `body` is made like `Parser *parser, int depth` or `Object *next; int mark;`.
fn is_declaration_list(body: &[Token]) -> bool {
    use Kind::*;
    let is_plain = |it: &Token| !matches!(it.kind, Paren | Brace | Assign);
    let are_fields = body.iter().any(|it| it.kind == Semicolon) && body.iter().all(is_plain);
    let last = body.len() - usize::from(body.last().is_some_and(|it| it.kind == Semicolon));
    matches!(&body[..last], [.., ty, name] if name.kind == Word && matches!(ty.kind, Word | Primitive | Star | Ampersand))
        && (are_fields || body.iter().any(|it| it.kind == Comma))
}

fn end_at(start: u32) -> Token {
    let condition = Name::EMPTY;
    Token { kind: Kind::End, starts_line: true, start, end: start, span: 0, condition }
}
