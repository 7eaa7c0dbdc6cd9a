//! The blocks and directives of a `.vue` file.

use super::code::{is_word_part, split_at_word};
use super::markup::{Attribute, Dialect, Tag, Token, Tokens};
use super::steps::{Bound, Step, Template, holds_no_markup};

pub fn read(text: &str) -> Template<'_> {
    let (mut template, mut tokens) = (Template::default(), Tokens::new(Dialect::Vue, text));
    while let Some(token) = tokens.next() {
        match token {
            Token::Open(tag) if template.is_at_root() && tag.name == "template" => {
                match tag.attribute("lang").filter(|&it| it != "html") {
                    Some(language) => {
                        template.unread_language = Some(language);
                        template.raw_element(tag, &mut tokens);
                    }
                    None => template.element(&tag, None, |_, _| {}),
                }
            }
            // Any other block, such as `<i18n>`, has a language of its own.
            Token::Open(tag) if template.is_at_root() || holds_no_markup(&tag) => {
                template.raw_element(tag, &mut tokens)
            }
            Token::Open(tag) => template.element(&tag, Some("v-pre"), read_attributes),
            Token::Close(name) => template.close(name),
            Token::Expression(code) if !template.is_at_root() => template.push(Step::Value(code)),
            _ => {}
        }
    }
    template
}

fn read_attributes<'t>(template: &mut Template<'t>, tag: &Tag<'t>) {
    // These bind names for the element's other attributes too.
    if let Some((patterns, items)) = tag.attribute("v-for").and_then(split_loop) {
        template.push(Step::Bind(patterns, Bound::ItemOf(items)));
    }
    let old_slot = tag.attribute("scope").filter(|_| tag.name == "template");
    if let Some(pattern) = tag.attribute("slot-scope").or(old_slot) {
        template.push(Step::Bind(pattern, Bound::Unknown));
    }
    template.push(Step::Element(tag.name));
    let mut slot = None;
    for &Attribute { name, value } in &tag.attributes {
        let Some((directive, argument)) = split_directive(name) else { continue };
        if let Some((computed, _)) = argument.strip_prefix('[').and_then(|it| it.split_once(']')) {
            template.push(Step::Value(computed));
        }
        match directive {
            "for" => {}
            "slot" => slot = Some(value),
            "on" => template.push(Step::Handler(value)),
            "model" => template.push(Step::Model(value)),
            "bind" if name.ends_with(".sync") => template.push(Step::Model(value)),
            // `:title` is short for `:title="title"`.
            "bind" if value.is_empty() && argument.chars().all(is_word_part) => {
                template.push(Step::Value(argument))
            }
            "bind" | "if" | "else-if" | "else" | "show" | "text" | "html" => {
                template.push(Step::Value(value))
            }
            _ => {
                template.push(Step::Directive(directive));
                template.push(Step::Value(value));
            }
        }
    }
    slot.into_iter().for_each(|pattern| template.push(Step::Bind(pattern, Bound::Unknown)));
}

/// `on` and `click.stop`, for `v-on:click.stop` and for `@click.stop`.
fn split_directive(name: &str) -> Option<(&str, &str)> {
    match name.split_at_checked(1)? {
        ("@", argument) => Some(("on", argument)),
        (":" | ".", argument) => Some(("bind", argument)),
        ("#", argument) => Some(("slot", argument)),
        _ => {
            let name = name.strip_prefix("v-")?;
            Some(name.split_once([':', '.']).unwrap_or((name, &name[..0])))
        }
    }
}

/// `item, index` and `items`, for `(item, index) in items`.
fn split_loop(value: &str) -> Option<(&str, &str)> {
    let (patterns, items) = split_at_word(value, "in").or_else(|| split_at_word(value, "of"))?;
    let bracketed = patterns.trim().strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    Some((bracketed.unwrap_or(patterns), items))
}
