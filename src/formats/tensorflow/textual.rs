//! Takes a message in protobuf's text format and fills a tree with the fields that the schema lists.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::schema::{FieldSchema, Kind};
use super::tree::Entry;
use crate::formats::input::{MAX_NESTING, too_deep};
use crate::formats::wire::FieldCount;

pub(super) fn read<'a>(text: &'a str, kind: Kind, root: &mut Entry<'a>) -> Result<()> {
    Parser::new(text).fields(kind, root, None)
}

/// `None` if the text holds only comments.
pub(super) fn first_field_name(text: &str) -> Option<&str> {
    let mut parser = Parser::new(text);
    parser.peek().map(|_| parser.word())
}

struct Parser<'a> {
    rest: &'a str,
    line: u32,
    depth: usize,
    field_count: FieldCount,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Parser<'a> {
        Parser { rest: text, line: 1, depth: 0, field_count: FieldCount::default() }
    }

    /// Reads fields up to and including `closer`, or with none, to the end.
    fn fields(&mut self, kind: Kind, entry: &mut Entry<'a>, closer: Option<u8>) -> Result<()> {
        while self.peek() != closer {
            let name = self.field_name();
            if name.is_empty() {
                let or_end = closer.map(|closer| format!(" or `{}`", char::from(closer)));
                bail!("line {}: expected a field{}", self.line, or_end.unwrap_or_default());
            }
            let schema = kind.fields().iter().find(|(known, ..)| *known == name);
            let has_colon = self.eat(b':');
            if self.eat(b'[') {
                while !self.eat(b']') {
                    self.value(schema, entry)?;
                    self.eat(b',');
                }
            } else {
                let is_message = matches!(self.peek(), Some(b'{' | b'<'));
                ensure!(has_colon || is_message, "line {}: expected `:` or `{{`", self.line);
                self.value(schema, entry)?;
            }
            _ = self.eat(b',') || self.eat(b';');
        }
        entry.end_line = self.line;
        self.rest = self.rest.get(1..).unwrap_or("");
        Ok(())
    }

    /// A word, or an extension's `[name]`.
    fn field_name(&mut self) -> &'a str {
        if !self.eat(b'[') {
            return self.word();
        }
        let is_named = self.peek().is_some() && !self.word().is_empty();
        if is_named && self.eat(b']') { "[]" } else { "" }
    }

    /// Adds one value to `parent`, or steps over it if it has no `schema`.
    fn value(&mut self, schema: Option<&FieldSchema>, parent: &mut Entry<'a>) -> Result<()> {
        let next = self.peek();
        let mut skipped = Entry::default();
        let (entry, kind) = match schema {
            Some(&(name, _, kind)) => {
                self.field_count.add().with_context(|| format!("line {}", self.line))?;
                (parent.add(name, self.line), kind)
            }
            None => (&mut skipped, Kind::Scalar),
        };
        match next {
            Some(opener @ (b'{' | b'<')) => {
                ensure!(self.depth < MAX_NESTING, "line {}: {}", self.line, too_deep());
                self.eat(opener);
                self.depth += 1;
                self.fields(kind, entry, Some(if opener == b'{' { b'}' } else { b'>' }))?;
                self.depth -= 1;
            }
            Some(b'"' | b'\'') => {
                let mut pieces = Vec::new();
                while let Some(quote @ (b'"' | b'\'')) = self.peek() {
                    let piece = self.string(quote)?;
                    pieces.extend(schema.map(|_| piece));
                }
                entry.text = unescape(&pieces);
            }
            _ => {
                self.eat(b'-');
                self.peek();
                let word = self.word();
                ensure!(!word.is_empty(), "line {}: expected a value", self.line);
                let sign = if next == Some(b'-') { "-" } else { "" };
                entry.text = Cow::from(sign) + word;
            }
        }
        Ok(())
    }

    fn string(&mut self, quote: u8) -> Result<&'a str> {
        let (text, mut offset) = (self.rest, 1);
        while let Some(distance) = memchr::memchr3(quote, b'\\', b'\n', &text.as_bytes()[offset..])
        {
            offset += distance;
            match text.as_bytes()[offset..] {
                [b'\\', escaped, ..] if escaped != b'\n' => offset += 2,
                [byte, ..] if byte == quote => {
                    self.rest = &text[offset + 1..];
                    return Ok(&text[1..offset]);
                }
                _ => break,
            }
        }
        bail!("line {}: expected `{}` to close the string", self.line, char::from(quote))
    }

    fn word(&mut self) -> &'a str {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.+-/".contains(byte);
        let (word, rest) = self.rest.split_at(self.rest.bytes().take_while(is_in_word).count());
        self.rest = rest;
        word
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    /// The next byte after any space and comments.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let length = match *self.rest.as_bytes().first()? {
                b'#' => self.rest.find('\n').unwrap_or(self.rest.len()),
                b'\n' => {
                    self.line += 1;
                    1
                }
                byte if byte.is_ascii_whitespace() => 1,
                byte => return Some(byte),
            };
            self.rest = &self.rest[length..];
        }
    }
}

/// Adjacent strings as one. A character's bytes may be escaped one by one, across two of them.
fn unescape<'a>(pieces: &[&'a str]) -> Cow<'a, str> {
    if let [piece] = pieces
        && !piece.contains('\\')
    {
        return Cow::Borrowed(piece);
    }
    let mut bytes = Vec::new();
    for mut rest in pieces.iter().copied() {
        while let Some((plain, escape)) = rest.split_once('\\') {
            bytes.extend(plain.bytes());
            rest = push_escape(escape, &mut bytes);
        }
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Takes the text after a backslash, and yields the text after the escape.
fn push_escape<'a>(escape: &'a str, bytes: &mut Vec<u8>) -> &'a str {
    let mut characters = escape.chars();
    let letter = characters.next().unwrap_or('\\');
    let (digits, radix, most) = match letter {
        '0'..='7' => (escape, 8, 3),
        'x' | 'X' => (characters.as_str(), 16, 2),
        'u' => (characters.as_str(), 16, 4),
        'U' => (characters.as_str(), 16, 8),
        _ => {
            let control = "abtnvfr".find(letter).map(|position| char::from(position as u8 + 7));
            bytes.extend(control.unwrap_or(letter).encode_utf8(&mut [0; 4]).bytes());
            return characters.as_str();
        }
    };
    let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let code = u32::from_str_radix(&digits[..length], radix).unwrap_or(0);
    if matches!(letter, 'u' | 'U') {
        bytes.extend(char::from_u32(code).unwrap_or('\u{fffd}').encode_utf8(&mut [0; 4]).bytes());
    } else {
        bytes.push(code as u8);
    }
    &digits[length..]
}
