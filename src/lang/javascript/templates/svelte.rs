//! The blocks, tags and directives of a `.svelte` file.

use super::code::{self, is_word_part, split_at_sign, split_at_word, split_word};
use super::markup::{Attribute, Dialect, Tag, Token, Tokens, interpolations};
use super::steps::{Bound, Step, Template, holds_no_markup};

/// Blocks nest properly or not at all, so one name serves for every kind.
const BLOCK: &str = "#";

pub fn read(text: &str) -> Template<'_> {
    let (mut template, mut tokens) = (Template::default(), Tokens::new(Dialect::Svelte, text));
    while let Some(token) = tokens.next() {
        match token {
            Token::Open(tag) if holds_no_markup(&tag) => template.raw_element(tag, &mut tokens),
            Token::Open(tag) => template.element(&tag, None, read_attributes),
            Token::Close(name) => template.close(name),
            Token::Expression(code) => read_braces(&mut template, code.trim_start()),
            _ => {}
        }
    }
    template
}

fn read_braces<'t>(template: &mut Template<'t>, code: &'t str) {
    let is_comment = code.starts_with("/*") || code.starts_with("//");
    let Some(marked) = code.strip_prefix(['#', ':', '/', '@']).filter(|_| !is_comment) else {
        return template.push(Step::Value(code.strip_prefix("...").unwrap_or(code)));
    };
    if code.starts_with([':', '/']) {
        template.close(BLOCK);
    }
    if code.starts_with(['#', ':']) {
        template.open(BLOCK);
    }
    match split_word(marked) {
        ("each", rest) => read_each(template, rest),
        ("await", rest) => match (split_at_word(rest, "then"), split_at_word(rest, "catch")) {
            (Some((promise, pattern)), _) => {
                template.push(Step::Bind(pattern, Bound::Awaited(promise)))
            }
            (_, Some((promise, pattern))) => {
                template.push(Step::Value(promise));
                template.push(Step::Bind(pattern, Bound::Unknown));
            }
            _ => template.push(Step::Value(rest)),
        },
        ("then" | "catch", pattern) => template.push(Step::Bind(pattern, Bound::Unknown)),
        ("else", rest) => template.push(Step::Value(split_word(rest).1)),
        ("const", rest) => {
            if let Some((pattern, value)) = split_at_sign(rest, b'=') {
                template.push(Step::Bind(pattern, Bound::Value(value)));
            }
        }
        ("snippet", rest) => {
            let (name, rest) = split_word(rest);
            template.hoisted.push(Step::Snippet(name));
            if let Some((_, parameters)) = rest.split_once('(') {
                template.push(Step::Bind(code::until(parameters, ")").0, Bound::Unknown));
            }
        }
        (_, rest) => template.push(Step::Value(rest)),
    }
}

/// `items as item, index (key)`, or `items, index`.
fn read_each<'t>(template: &mut Template<'t>, code: &'t str) {
    // An earlier `as` is a cast.
    let Some((items, rest)) = code::words_at(code, "as").last() else {
        let (items, index) = split_at_sign(code, b',').unwrap_or((code, &code[..0]));
        template.push(Step::Value(items));
        return template.push(Step::Bind(index, Bound::Unknown));
    };
    let (patterns, key) = split_at_sign(rest, b'(').unwrap_or((rest, &rest[..0]));
    template.push(Step::Bind(patterns, Bound::ItemOf(items)));
    template.push(Step::Value(code::until(key, ")").0));
}

fn read_attributes<'t>(template: &mut Template<'t>, tag: &Tag<'t>) {
    if tag.name.starts_with(char::is_uppercase) || tag.name.contains('.') {
        template.push(Step::Component(tag.name));
    }
    // What fills a named slot sees the slot's values in its own attributes too.
    let fills_slot = tag.attribute("slot").is_some();
    if fills_slot {
        bind_slot_values(template, tag);
    }
    for &Attribute { name, value } in &tag.attributes {
        let without_modifiers = name.split('|').next().unwrap_or(name);
        match without_modifiers.split_once(':') {
            Some(("let", _)) => continue,
            Some(("use" | "transition" | "in" | "out" | "animate", function)) => {
                template.push(Step::Value(function))
            }
            Some(("bind" | "class" | "style", short))
                if value.is_empty() && short.chars().all(is_word_part) =>
            {
                template.push(Step::Value(short))
            }
            _ => {}
        }
        interpolations(value, "{", "}").for_each(|code| read_braces(template, code.trim_start()));
    }
    if !fills_slot {
        bind_slot_values(template, tag);
    }
}

/// `let:item` and `let:item={pattern}`.
fn bind_slot_values<'t>(template: &mut Template<'t>, tag: &Tag<'t>) {
    for Attribute { name, value } in &tag.attributes {
        if let Some(name) = name.strip_prefix("let:") {
            let pattern = interpolations(value, "{", "}").next().unwrap_or(name);
            template.push(Step::Bind(pattern, Bound::Unknown));
        }
    }
}
