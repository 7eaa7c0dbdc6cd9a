//! Text to tokens, with comments and spliced line ends left out.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memchr;
use memchr::memmem::Finder;

use crate::facts::Name;

static COMMENT_END: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("*/"));

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, how many tokens on its partner is.
    pub span: u32,
    /// When it is compiled.
    pub condition: Name,
}

impl Token {
    pub fn text(self, file: &str) -> &str {
        file.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

/// Tokens that play one part share a kind, and their text tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Character,

    Paren,
    ParenEnd,
    Bracket,
    BracketEnd,
    Brace,
    BraceEnd,
    Less,
    /// `>>` is two of them.
    Greater,
    Comma,
    Semicolon,
    Colon,
    Scope,
    Dot,
    Arrow,
    Ellipsis,
    Question,
    Assign,
    Star,
    Ampersand,
    And,
    Or,
    Not,
    Tilde,
    /// `++` or `--`.
    Step,
    Sign,
    Comparison,
    /// Any other operator between two values, `+=` included.
    Arithmetic,
    Hash,
    Paste,
    /// It means nothing, or is a bracket with no partner.
    Stray,
    End,

    Primitive,
    Auto,
    Const,
    /// `static`, `virtual`, `volatile` and the like.
    Specifier,
    /// A word whose arguments are no code, such as `__attribute__` or `asm`.
    Attribute,
    Record,
    Enum,
    TypeOf,
    SizeOf,
    /// `if`, `for`, `while`, `switch` or `catch`.
    Control,
    Else,
    /// `do`, `break`, `throw` and the like, which only stand before or for a statement.
    Flow,
    Goto,
    Case,
    Return,
    Namespace,
    Using,
    Template,
    Operator,
    New,
    Delete,
    This,
    Cast,
    Access,
    Export,
    Requires,
}

impl Kind {
    pub fn opens(self) -> bool {
        matches!(self, Kind::Paren | Kind::Bracket | Kind::Brace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::ParenEnd | Kind::BracketEnd | Kind::BraceEnd | Kind::End)
    }

    /// Whether it is a keyword that only a declaration or a type starts with.
    pub fn starts_type(self) -> bool {
        use Kind::*;
        matches!(self, Primitive | Auto | Const | Specifier | Record | Enum | TypeOf)
    }
}

pub struct Lexer<'t> {
    text: &'t [u8],
    at: usize,
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let starts_line = (self.at == 0) | self.skip_space();
        let start = self.at;
        let kind = match *self.text.get(start)? {
            b'0'..=b'9' => self.number(),
            b'.' if self.byte(1).is_ascii_digit() => self.number(),
            b'"' | b'\'' => self.quoted(),
            byte if is_in_word(byte) => self.word(),
            _ => self.punctuation(),
        };
        self.at = self.at.min(self.text.len());
        let (start, end) = (start as u32, self.at as u32);
        Some(Token { kind, starts_line, start, end, span: 0, condition: Name::EMPTY })
    }
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Lexer<'t> {
        Lexer { text: text.as_bytes(), at: 0 }
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'t [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Returns whether a line ended.
    fn skip_space(&mut self) -> bool {
        let mut has_line_end = false;
        loop {
            self.at += self.rest().iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
            match self.byte(0) {
                b'\r' | b'\x0b' | b'\x0c' => self.at += 1,
                b'\n' => (has_line_end, self.at) = (true, self.at + 1),
                b'\\' => {
                    self.at += 1;
                    self.at += self.rest().iter().take_while(|it| b" \t\r".contains(it)).count();
                    self.at += usize::from(self.byte(0) == b'\n');
                }
                b'/' if self.byte(1) == b'/' => self.skip_line_comment(),
                b'/' if self.byte(1) == b'*' => {
                    self.at += 2;
                    self.skip_past(&COMMENT_END);
                }
                _ => return has_line_end,
            }
        }
    }

    fn skip_line_comment(&mut self) {
        loop {
            let line = &self.rest()[..memchr(b'\n', self.rest()).unwrap_or(self.rest().len())];
            self.at += line.len();
            if !line.trim_ascii_end().ends_with(b"\\") {
                return;
            }
            self.at += 1;
        }
    }

    fn skip_past(&mut self, end: &Finder<'_>) {
        self.at += end.find(self.rest()).map_or(self.rest().len(), |at| at + end.needle().len());
    }

    fn word(&mut self) -> Kind {
        let rest = self.rest();
        let word = &rest[..rest.iter().take_while(|&&byte| is_in_word(byte)).count()];
        self.at += word.len();
        match (self.byte(0), word) {
            (b'"' | b'\'', b"L" | b"u" | b"U" | b"u8") => self.quoted(),
            (b'"', b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => self.raw_text(),
            _ => Kind::Word,
        }
    }

    fn number(&mut self) -> Kind {
        loop {
            match (self.byte(0), self.byte(1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => self.at += 2,
                (b'\'', next) if next.is_ascii_hexdigit() => self.at += 2,
                (byte, _) if byte == b'.' || is_in_word(byte) => self.at += 1,
                _ => return Kind::Number,
            }
        }
    }

    /// A quote that is not closed, as in `#error don't`, ends with its line.
    fn quoted(&mut self) -> Kind {
        let quote = self.byte(0);
        self.at += 1;
        while self.at < self.text.len() && self.byte(0) != b'\n' {
            let byte = self.byte(0);
            self.at += match (byte, self.byte(1)) {
                (b'\\', b'\r') => 3,
                (b'\\', _) => 2,
                _ => 1,
            };
            if byte == quote {
                break;
            }
        }
        if quote == b'"' { Kind::Text } else { Kind::Character }
    }

    fn raw_text(&mut self) -> Kind {
        /// As the standard says.
        const MAX_DELIMITER_BYTES: usize = 16;
        let rest = &self.rest()[1..];
        let Some(length) = rest.iter().take(MAX_DELIMITER_BYTES + 1).position(|&it| it == b'(')
        else {
            return self.quoted();
        };
        self.skip_past(&Finder::new(&[b")", &rest[..length], b"\""].concat()));
        Kind::Text
    }

    fn punctuation(&mut self) -> Kind {
        use Kind::*;
        let (kind, length) = match (self.byte(0), self.byte(1), self.byte(2)) {
            (b'(', ..) => (Paren, 1),
            (b')', ..) => (ParenEnd, 1),
            (b'[', ..) => (Bracket, 1),
            (b']', ..) => (BracketEnd, 1),
            (b'{', ..) => (Brace, 1),
            (b'}', ..) => (BraceEnd, 1),
            (b',', ..) => (Comma, 1),
            (b';', ..) => (Semicolon, 1),
            (b'?', ..) => (Question, 1),
            (b'~', ..) => (Tilde, 1),
            (b':', b':', _) => (Scope, 2),
            (b':', ..) => (Colon, 1),
            (b'.', b'.', b'.') => (Ellipsis, 3),
            (b'.', ..) => (Dot, 1),
            (b'-', b'>', _) => (Arrow, 2),
            (b'+', b'+', _) | (b'-', b'-', _) => (Step, 2),
            (b'&', b'&', _) => (And, 2),
            (b'|', b'|', _) => (Or, 2),
            (b'<', b'=', b'>') => (Comparison, 3),
            (b'<', b'<', b'=') => (Arithmetic, 3),
            (b'<' | b'>' | b'=' | b'!', b'=', _) => (Comparison, 2),
            (b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', _) | (b'<', b'<', _) => {
                (Arithmetic, 2)
            }
            (b'/' | b'%' | b'|' | b'^', ..) => (Arithmetic, 1),
            (b'+' | b'-', ..) => (Sign, 1),
            (b'<', ..) => (Less, 1),
            (b'>', ..) => (Greater, 1),
            (b'=', ..) => (Assign, 1),
            (b'*', ..) => (Star, 1),
            (b'&', ..) => (Ampersand, 1),
            (b'!', ..) => (Not, 1),
            (b'#', b'#', _) => (Paste, 2),
            (b'#', ..) => (Hash, 1),
            _ => (Stray, 1),
        };
        self.at += length;
        kind
    }
}

/// `text` with spaces for the blanks beyond ASCII, which would otherwise join the words around them.
/// Every position stays as it is.
pub fn with_plain_blanks(text: &str) -> Cow<'_, str> {
    let is_blank = |it: char| {
        !it.is_ascii() && (it.is_whitespace() || matches!(it, '\u{180e}' | '\u{200b}' | '\u{feff}'))
    };
    if text.is_ascii() || !text.contains(is_blank) {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        match is_blank(character) {
            true => plain.extend(std::iter::repeat_n(' ', character.len_utf8())),
            false => plain.push(character),
        }
    }
    plain.into()
}

fn is_in_word(byte: u8) -> bool {
    /// Most bytes of a tree come here, and a table takes no branches.
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
