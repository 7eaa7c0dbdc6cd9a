//! Takes DOT text and yields its ids and punctuation.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};

#[derive(Clone, Debug, Default)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// Without its quotes, but with its escapes, whose meaning depends on where it is used.
    pub(super) text: Cow<'a, str>,
    pub(super) line: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    Html,
    Punctuation,
    #[default]
    End,
}

impl Token<'_> {
    pub(super) fn is_id(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted | Kind::Html)
    }

    /// Whether it is this punctuation or keyword, in any letter case.
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Punctuation) && self.text.eq_ignore_ascii_case(text)
    }
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Lexer<'a> {
        Lexer { rest: text, line: 1 }
    }

    pub(super) fn next(&mut self) -> Result<Token<'a>> {
        self.skip_space()?;
        let line = self.line;
        let (kind, text) = match self.rest.as_bytes() {
            [] => (Kind::End, "".into()),
            [b'"', ..] => (Kind::Quoted, self.quoted()?),
            [b'<', ..] => (Kind::Html, self.html()?.into()),
            [b'-', b'>' | b'-', ..] => (Kind::Punctuation, self.take(2).into()),
            [first, rest @ ..] if *first == b'-' || is_in_word(first) => {
                let length = 1 + rest.iter().take_while(|byte| is_in_word(byte)).count();
                (Kind::Word, self.take(length).into())
            }
            _ => (Kind::Punctuation, self.take(1).into()),
        };
        Ok(Token { kind, text, line })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) -> Result<()> {
        loop {
            let length = match self.rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => {
                    let unclosed =
                        || format!("line {}: expected `*/` to close the comment", self.line);
                    self.rest[2..].find("*/").with_context(unclosed)? + 4
                }
                [space, ..] if space.is_ascii_whitespace() => 1,
                _ => return Ok(()),
            };
            self.take(length);
        }
    }

    /// A string, with those that `+` joins to it.
    fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let mut text = self.string()?;
        self.skip_space()?;
        while self.rest.starts_with('+') {
            self.take(1);
            self.skip_space()?;
            text += self.string()?;
            self.skip_space()?;
        }
        Ok(text)
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let mut is_escaped = false;
        let length = self.rest.strip_prefix('"').and_then(|inside| {
            inside.bytes().position(|byte| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            })
        });
        let Some(length) = length else { bail!("line {}: expected a string in `\"`", self.line) };
        let text = &self.take(length + 2)[1..=length];
        Ok(if text.contains('\n') {
            text.replace("\r\n", "\n").replace("\\\n", "").into()
        } else {
            text.into()
        })
    }

    fn html(&mut self) -> Result<&'a str> {
        let mut depth = 0;
        let end = self.rest.bytes().position(|byte| {
            depth += i64::from(byte == b'<') - i64::from(byte == b'>');
            depth == 0
        });
        let end = end.with_context(|| format!("line {}: expected `>` to close `<`", self.line))?;
        Ok(&self.take(end + 1)[1..end])
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}
