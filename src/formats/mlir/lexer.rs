//! Takes MLIR text and yields tokens, so that nothing in a comment or string passes for a symbol.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// As written, with its sigil and quotes.
    pub(super) text: &'a str,
    pub(super) offset: usize,
    pub(super) line: u32,
    pub(super) byte_column: usize,
    pub(super) starts_line: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    String,
    /// `@name` or `@"name"`.
    Symbol,
    /// `%result`, `^block` or a number.
    Value,
    /// `#attribute` or `!type`.
    Alias,
    Punctuation,
    /// The comment `// -----`, which parts the independent cases of a test file.
    Split,
    #[default]
    End,
}

impl<'a> Token<'a> {
    /// The text of a word, string or symbol, without its `@`, quotes and escapes.
    pub(super) fn name(&self) -> Cow<'a, str> {
        let text = self.text.strip_prefix('@').unwrap_or(self.text);
        match text.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
            Some(inner) if inner.contains('\\') => unescape(inner).into(),
            inner => inner.unwrap_or(text).into(),
        }
    }
}

fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, length) = match rest {
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (*escaped, 2),
            [byte, ..] => (*byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    line: u32,
    line_offset: usize,
    previous_token_line: u32,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Lexer<'a> {
        Lexer { text, offset: 0, line: 1, line_offset: 0, previous_token_line: 0 }
    }

    pub(super) fn next(&mut self) -> Result<Token<'a>> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.offset;
            let (kind, end) = match &bytes[start..] {
                [] => (Kind::End, start),
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => {
                    self.offset += 1;
                    continue;
                }
                [b'\n', ..] => {
                    self.offset += 1;
                    (self.line, self.line_offset) = (self.line + 1, self.offset);
                    continue;
                }
                rest @ [b'/', b'/', ..] => {
                    self.offset += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                    if self.text[start..self.offset].trim_end() != "// -----" {
                        continue;
                    }
                    (Kind::Split, self.offset)
                }
                [b'{', b'-', b'#', ..] => {
                    self.skip_resources()?;
                    continue;
                }
                [b'"', ..] => (Kind::String, self.string_end(start + 1)?),
                [b'@', b'"', ..] => (Kind::Symbol, self.string_end(start + 2)?),
                [b'@', ..] => (Kind::Symbol, self.word_end(start + 1)),
                [b'#' | b'!', ..] => (Kind::Alias, self.word_end(start + 1)),
                [b'%' | b'^' | b'0'..=b'9', ..] => (Kind::Value, self.word_end(start + 1)),
                [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                    (Kind::Word, self.word_end(start))
                }
                [b'-', b'>', ..] | [b':', b':', ..] | [b'<' | b'>', b'=', ..] => {
                    (Kind::Punctuation, start + 2)
                }
                [0, ..] => bail!("line {}: expected MLIR text, found binary data", self.line),
                _ => (Kind::Punctuation, start + 1),
            };
            self.offset = end;
            return Ok(Token {
                kind,
                text: &self.text[start..end],
                offset: start,
                line: self.line,
                byte_column: start - self.line_offset,
                starts_line: std::mem::replace(&mut self.previous_token_line, self.line)
                    != self.line,
            });
        }
    }

    fn word_end(&self, start: usize) -> usize {
        let is_in_word = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.' | 0x80..);
        start + self.text.as_bytes()[start..].iter().take_while(is_in_word).count()
    }

    fn string_end(&self, mut offset: usize) -> Result<usize> {
        let bytes = self.text.as_bytes();
        while let Some(distance) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[offset..]) {
            offset += distance;
            match bytes[offset..] {
                [b'"', ..] => return Ok(offset + 1),
                [b'\\', escaped, ..] if escaped != b'\n' => offset += 2,
                _ => break,
            }
        }
        bail!("line {}: expected `\"` to close the string", self.line)
    }

    /// Steps over `{-# … #-}`, which holds tensor data.
    fn skip_resources(&mut self) -> Result<()> {
        let rest = &self.text.as_bytes()[self.offset..];
        let length = memchr::memmem::find(rest, b"#-}")
            .with_context(|| format!("line {}: expected `#-}}` to close `{{-#`", self.line))?;
        self.line += memchr::memchr_iter(b'\n', &rest[..length]).count() as u32;
        self.offset += length + "#-}".len();
        Ok(())
    }
}
