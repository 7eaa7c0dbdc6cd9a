//! Splits a template into tags and expressions.
//!
//! An HTML tokenizer will not do: `{a < b}` and `onclick={() => go("x")}` are no HTML.

use super::code::{self, split_word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Vue,
    Svelte,
    Angular,
}

pub enum Token<'t> {
    Open(Tag<'t>),
    Close(&'t str),
    /// What stands between `{{` and `}}`, or in Svelte, between `{` and `}`.
    Expression(&'t str),
    /// Angular's `@if (parameters) {`. A bare `{` has no keyword, and all the rest as parameters.
    Block {
        keyword: &'t str,
        parameters: &'t str,
    },
    BlockEnd,
    /// What follows Angular's `@let`.
    Let(&'t str),
}

pub struct Tag<'t> {
    pub name: &'t str,
    pub attributes: Vec<Attribute<'t>>,
    pub is_self_closing: bool,
    pub starts_line: bool,
}

#[derive(Clone, Copy)]
pub struct Attribute<'t> {
    /// Empty for Svelte's `{...props}`.
    pub name: &'t str,
    /// Without its quotes, but with its braces. Empty if it has none.
    pub value: &'t str,
}

impl<'t> Tag<'t> {
    pub fn attribute(&self, name: &str) -> Option<&'t str> {
        self.attributes.iter().find(|it| it.name == name).map(|it| it.value)
    }
}

pub struct Tokens<'t> {
    dialect: Dialect,
    text: &'t str,
    /// What is left before the next line that starts a script. No tag or expression runs past that,
    /// so broken markup cannot swallow a script.
    rest: &'t str,
    /// Saves searching again for the end of a comment when there is none.
    may_close_comment: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(dialect: Dialect, text: &'t str) -> Tokens<'t> {
        Tokens { dialect, text, rest: &text[..0], may_close_comment: true }
    }

    /// Takes all up to the end tag of the element `name`, which was just opened, as plain text.
    pub fn raw_text(&mut self, name: &str) -> &'t str {
        let start = self.offset();
        let length = self.text[start..].find(&format!("</{name}"));
        let end = length.map_or(start + self.rest.len(), |it| start + it);
        self.skip_to(end);
        &self.text[start..end]
    }

    fn offset(&self) -> usize {
        code::range_in(self.text, self.rest).start
    }

    fn skip_to(&mut self, offset: usize) {
        self.rest = self.rest.get(offset - self.offset()..).unwrap_or(&self.text[offset..offset]);
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        taken
    }

    fn take_code(&mut self, closer: &str) -> &'t str {
        let taken;
        (taken, self.rest) = code::until(self.rest, closer);
        taken
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    /// The token that starts here, if one does. It moves on in either case.
    fn token(&mut self) -> Option<Token<'t>> {
        if self.eat("<!--") {
            let start = self.offset();
            let length = self.may_close_comment.then(|| self.text[start..].find("-->")).flatten();
            self.may_close_comment = length.is_some();
            self.skip_to(start + length?);
            return None;
        }
        if self.eat("</") {
            return Some(Token::Close(self.take_until(ends_name)));
        }
        let starts_line = matches!(self.text[..self.offset()].bytes().last(), None | Some(b'\n'));
        if self.eat("<") {
            let is_tag = self.rest.starts_with(char::is_alphabetic);
            return is_tag.then(|| Token::Open(self.tag(starts_line)));
        }
        let dialect = self.dialect;
        match dialect {
            Dialect::Svelte if self.eat("{") => Some(Token::Expression(self.take_code("}"))),
            _ if self.eat("{{") => Some(Token::Expression(self.take_code("}}"))),
            Dialect::Angular if self.eat("{") => {
                Some(Token::Block { keyword: &self.rest[..0], parameters: self.rest })
            }
            Dialect::Angular if self.eat("}") => Some(Token::BlockEnd),
            Dialect::Angular if self.eat("@") => self.block(),
            _ => {
                self.rest = &self.rest[1..];
                None
            }
        }
    }

    /// What follows an `@`, unless it is plain text such as an e-mail address.
    fn block(&mut self) -> Option<Token<'t>> {
        let (keyword, rest) = split_word(self.rest);
        self.rest = rest;
        match (keyword, split_word(rest)) {
            ("let", (_, value)) if value.starts_with('=') => {
                return Some(Token::Let(self.take_code(";")));
            }
            ("else", ("if", condition)) => self.rest = condition,
            _ => {}
        }
        let parameters = if self.eat("(") { self.take_code(")") } else { &self.rest[..0] };
        self.rest = self.rest.trim_start();
        self.eat("{").then_some(Token::Block { keyword, parameters })
    }

    fn tag(&mut self, starts_line: bool) -> Tag<'t> {
        let (name, mut attributes) = (self.take_until(ends_name), Vec::new());
        loop {
            self.rest = self.rest.trim_start();
            let is_self_closing = self.eat("/>");
            // A tag that lacks its `>` ends at the next one.
            if is_self_closing
                || self.eat(">")
                || self.rest.is_empty()
                || self.rest.starts_with('<')
            {
                return Tag { name, attributes, is_self_closing, starts_line };
            }
            if !self.eat("/") {
                attributes.push(self.attribute());
            }
        }
    }

    fn attribute(&mut self) -> Attribute<'t> {
        let empty = &self.rest[..0];
        if self.dialect == Dialect::Svelte && self.rest.starts_with('{') {
            return Attribute { name: empty, value: self.value() };
        }
        let name = self.take_until(|it| it == '=' || ends_name(it));
        self.rest = self.rest.trim_start();
        let value = if self.eat("=") { self.value() } else { empty };
        Attribute { name, value }
    }

    fn value(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        let quote = ['"', '\''].into_iter().find(|&it| self.rest.starts_with(it));
        self.rest = &self.rest[usize::from(quote.is_some())..];
        let (whole, has_braces) = (self.rest, self.dialect == Dialect::Svelte);
        let ends = |it: char| quote.map_or(it.is_whitespace() || it == '>', |quote| it == quote);
        loop {
            self.take_until(|it| ends(it) || has_braces && it == '{');
            if !self.eat("{") {
                break;
            }
            self.take_code("}");
            if quote.is_none() {
                break;
            }
        }
        let mut value = &whole[..whole.len() - self.rest.len()];
        if quote.is_some() {
            self.rest = self.rest.get(1..).unwrap_or(self.rest);
            // The quote that was found opens another value, so this one was left open.
            if value.ends_with('=') && !self.rest.starts_with(ends_name) {
                value = &value[..value.find(['>', '\n']).unwrap_or(value.len())];
                self.rest = &whole[value.len()..];
            }
        }
        value
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        loop {
            self.take_until(|it| matches!(it, '<' | '{' | '}' | '@'));
            if self.rest.is_empty() {
                let ahead = Some(&self.text[self.offset()..]).filter(|it| !it.is_empty())?;
                self.rest = &ahead[..ahead.find("\n<script").map_or(ahead.len(), |it| it + 1)];
            } else if let Some(token) = self.token() {
                return Some(token);
            }
        }
    }
}

fn ends_name(character: char) -> bool {
    character.is_whitespace() || matches!(character, '>' | '/' | '<')
}

/// The code between each `opener` and its `closer` in an attribute's value.
pub fn interpolations<'t>(
    mut value: &'t str,
    opener: &'static str,
    closer: &'static str,
) -> impl Iterator<Item = &'t str> {
    std::iter::from_fn(move || {
        let code;
        (code, value) = code::until(value.split_once(opener)?.1, closer);
        Some(code)
    })
}
