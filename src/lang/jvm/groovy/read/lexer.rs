//! Splits Groovy into tokens, and pairs its brackets.
//!
//! A string with `$` in it is a bracket too: its text and its code lie between a
//! [`Kind::StringStart`] and a [`Kind::StringEnd`].

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Symbol,
    Number,
    /// A whole string or a part of one, without quotes.
    Text,
    StringStart,
    StringEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub at: usize,
    pub starts_line: bool,
    /// For an opening bracket, the index of the token that closes it.
    pub closer: Option<usize>,
}

impl<'t> Token<'t> {
    /// The word or symbol that it is. Empty for any other token.
    pub fn code(self) -> &'t str {
        if matches!(self.kind, Kind::Word | Kind::Symbol) { self.text } else { "" }
    }

    pub fn end(self) -> usize {
        self.at + self.text.len()
    }
}

/// Each comes before those that it starts with. The parser joins `>>`, which may end two generics.
const LONG_SYMBOLS: &[&str] = &[
    "<..<", "...", "..<", "<..", "<=>", "===", "!==", "==~", "**=", "<<=", "??.", "..", "?.", "*.",
    ".&", ".@", "::", "?:", "?=", "->", "==", "!=", "=~", "<=", ">=", "&&", "||", "++", "--", "**",
    "<<", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

/// The last token is a [`Kind::End`].
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let tokens = Vec::with_capacity(text.len() / 6);
    let mut lexer = Lexer { text, at: 0, starts_line: true, tokens, open: Vec::new() };
    if text.starts_with("#!") {
        lexer.at = lexer.line_end();
    }
    while lexer.at < text.len() {
        match lexer.open.last() {
            Some(&Open { quote: Some(quote), .. }) => lexer.string_part(quote),
            _ => lexer.code(),
        }
    }
    lexer.push(Kind::End, 0);
    lexer.tokens
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    starts_line: bool,
    tokens: Vec<Token<'t>>,
    open: Vec<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    token: usize,
    /// Set for a string.
    quote: Option<Quote>,
}

#[derive(Clone, Copy)]
struct Quote {
    closer: &'static str,
    interpolates: bool,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn line_end(&self) -> usize {
        memchr::memchr(b'\n', self.rest()).map_or(self.text.len(), |it| self.at + it)
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let (at, starts_line) = (self.at, std::mem::take(&mut self.starts_line));
        self.at += length;
        let text = &self.text[at..self.at];
        self.tokens.push(Token { kind, text, at, starts_line, closer: None });
    }

    fn code(&mut self) {
        match self.rest() {
            [b'\n', ..] => (self.at, self.starts_line) = (self.at + 1, true),
            [b' ' | b'\t' | b'\r' | b'\x0c', ..] => self.at += 1,
            [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => self.at = self.line_end() + 1,
            [b'/', b'/', ..] => self.at = self.line_end(),
            [b'/', b'*', inside @ ..] => {
                let length = memchr::memmem::find(inside, b"*/").map_or(inside.len(), |it| it + 2);
                self.starts_line |= inside[..length].contains(&b'\n');
                self.at += 2 + length;
            }
            [b'\'', b'\'', b'\'', ..] => self.open_string("'''"),
            [b'"', b'"', b'"', ..] => self.open_string("\"\"\""),
            [b'\'', ..] => self.open_string("'"),
            [b'"', ..] => self.open_string("\""),
            [b'$', b'/', ..] => self.open_string("/$"),
            [b'/', inside @ ..] if self.expects_operand() && inside.contains(&b'/') => {
                self.open_string("/");
            }
            [b'(' | b'[' | b'{', ..] => self.open_bracket(),
            [b')', ..] => self.close_bracket("("),
            [b']', ..] => self.close_bracket("["),
            [b'}', ..] => self.close_bracket("{"),
            rest @ [b'0'..=b'9', ..] => self.push(Kind::Number, number_length(rest)),
            rest @ [b'.', b'0'..=b'9', ..] => self.push(Kind::Number, number_length(rest)),
            rest @ [first, ..] if *first == b'$' || is_word_byte(*first) => {
                let length = rest.iter().take_while(|&&it| it == b'$' || is_word_byte(it)).count();
                self.push(Kind::Word, length);
            }
            rest @ [_, second, ..] if second.is_ascii_punctuation() => {
                let long = LONG_SYMBOLS.iter().find(|it| rest.starts_with(it.as_bytes()));
                self.push(Kind::Symbol, long.map_or(1, |it| it.len()));
            }
            _ => self.push(Kind::Symbol, 1),
        }
    }

    /// Whether a `/` here starts a string, and is no division.
    fn expects_operand(&self) -> bool {
        let Some(last) = self.tokens.last().filter(|_| !self.starts_line) else { return true };
        match last.kind {
            Kind::Word => matches!(last.text, "return" | "case" | "assert" | "in" | "else"),
            Kind::Symbol => !matches!(last.text, ")" | "]" | "}" | "++" | "--"),
            _ => false,
        }
    }

    fn open_bracket(&mut self) {
        self.open.push(Open { token: self.tokens.len(), quote: None });
        self.push(Kind::Symbol, 1);
    }

    /// A `}` also ends the brackets that were left open inside its block.
    fn close_bracket(&mut self, opener: &str) {
        while let Some(&Open { token, quote: None }) = self.open.last() {
            if self.tokens[token].text == opener {
                self.tokens[token].closer = Some(self.tokens.len());
                self.open.pop();
                break;
            }
            if opener != "{" {
                break;
            }
            self.open.pop();
        }
        self.push(Kind::Symbol, 1);
    }

    fn open_string(&mut self, closer: &'static str) {
        let quote = Quote { closer, interpolates: !closer.starts_with('\'') };
        let inside = &self.rest()[closer.len()..];
        let length = text_length(inside, quote);
        if inside[length..].starts_with(closer.as_bytes()) {
            self.at += closer.len();
            self.push(Kind::Text, length);
            self.at += closer.len();
        } else {
            self.open.push(Open { token: self.tokens.len(), quote: Some(quote) });
            self.push(Kind::StringStart, closer.len());
        }
    }

    fn string_part(&mut self, quote: Quote) {
        let length = text_length(self.rest(), quote);
        if length > 0 {
            self.push(Kind::Text, length);
        }
        match self.rest() {
            rest if rest.starts_with(quote.closer.as_bytes()) => {
                if let Some(start) = self.open.pop() {
                    self.tokens[start.token].closer = Some(self.tokens.len());
                }
                self.push(Kind::StringEnd, quote.closer.len());
            }
            [b'$', b'{', ..] => {
                self.at += 1;
                self.open_bracket();
            }
            [b'$', ..] => self.interpolated_path(),
            // Its line or the file has ended first.
            _ => _ = self.open.pop(),
        }
    }

    /// `$order.total`.
    fn interpolated_path(&mut self) {
        self.at += 1;
        loop {
            self.push(Kind::Word, self.rest().iter().take_while(|&&it| is_word_byte(it)).count());
            match self.rest() {
                [b'.', next, ..] if starts_word(*next) => self.push(Kind::Symbol, 1),
                _ => return,
            }
        }
    }
}

/// How far a string's plain text goes: to its end, to code, or to a line break that it cannot hold.
fn text_length(inside: &[u8], Quote { closer, interpolates }: Quote) -> usize {
    let mut at = 0;
    loop {
        at += match (&inside[at..], closer) {
            ([], _) | ([b'\n', ..], "'" | "\"") => return at,
            ([b'$', b'$' | b'/', ..], "/$") | ([b'\\', b'/', ..], "/") => 2,
            ([b'\\', b'\r', b'\n', ..], _) => 3,
            ([b'\\', _, ..], _) if !closer.starts_with('/') => 2,
            ([b'$', next, ..], _) if interpolates && (*next == b'{' || starts_word(*next)) => {
                return at;
            }
            (rest @ [b'\'' | b'"' | b'/', ..], _) if rest.starts_with(closer.as_bytes()) => {
                return at;
            }
            _ => 1,
        };
    }
}

fn number_length(rest: &[u8]) -> usize {
    let is_hexadecimal = matches!(rest, [b'0', b'x' | b'X', ..]);
    let goes_on = |at: usize| match rest[at - 1..] {
        [_, b'.', next, ..] => next.is_ascii_digit(),
        [b'e' | b'E', b'+' | b'-', ..] => !is_hexadecimal,
        [_, byte, ..] => byte.is_ascii_alphanumeric() || byte == b'_',
        _ => false,
    };
    (1..rest.len()).find(|&at| !goes_on(at)).unwrap_or(rest.len())
}

fn starts_word(byte: u8) -> bool {
    is_word_byte(byte) && !byte.is_ascii_digit()
}

/// All bytes beyond ASCII count, so that no token ends inside a character.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
