//! The bindings and blocks of an Angular template.

use super::code::{is_word_part, split_at_sign, split_at_word, split_word};
use super::markup::{Attribute, Dialect, Tag, Token, Tokens, interpolations};
use super::microsyntax;
use super::steps::{Bound, Step, Template, holds_no_markup};

const BLOCK: &str = "@";

pub fn read(text: &str) -> Template<'_> {
    let (mut template, mut tokens) = (Template::default(), Tokens::new(Dialect::Angular, text));
    while let Some(token) = tokens.next() {
        match token {
            Token::Open(tag) if holds_no_markup(&tag) => _ = tokens.raw_text(tag.name),
            Token::Open(tag) => template.element(&tag, Some("ngNonBindable"), read_attributes),
            Token::Close(name) => template.close(name),
            Token::Expression(code) => template.push(Step::Value(code)),
            Token::Block { keyword, parameters } => read_block(&mut template, keyword, parameters),
            Token::BlockEnd => template.close(BLOCK),
            Token::Let(declaration) => {
                if let Some((name, value)) = declaration.split_once('=') {
                    template.push(Step::Bind(name, Bound::Value(value)));
                }
            }
        }
    }
    template
}

fn read_block<'t>(template: &mut Template<'t>, keyword: &str, parameters: &'t str) {
    template.open(BLOCK);
    match keyword {
        "if" | "else" | "switch" | "case" => microsyntax::read(template, parameters, None),
        "for" => {
            let (item, rest) = split_word(parameters);
            microsyntax::read(template, rest, Some(item));
        }
        "defer" => {
            for trigger in parameters.split(';') {
                let condition = match split_word(trigger) {
                    ("when", condition) => Some(condition),
                    _ => split_at_word(trigger, "when").map(|it| it.1),
                };
                condition.into_iter().for_each(|it| template.push(Step::Value(it)));
            }
        }
        // A message that depends on a value: `{count, plural, =0 {none} other {some}}`.
        "" => {
            let head = parameters.split(['{', '}', '<']).next().unwrap_or(parameters);
            if let Some((value, rest)) = split_at_sign(head, b',')
                && matches!(split_word(rest).0, "plural" | "select" | "selectordinal")
            {
                template.push(Step::Value(value));
            }
        }
        _ => {}
    }
}

fn read_attributes<'t>(template: &mut Template<'t>, tag: &Tag<'t>) {
    // A structural directive binds names for the element's other attributes too.
    for attribute in tag.attributes.iter().filter(|it| it.name.starts_with('*')) {
        microsyntax::read(template, attribute.value, None);
    }
    template.push(Step::Element(tag.name));
    tag.attributes.iter().for_each(|&attribute| read_binding(template, attribute));
    for name in tag.attributes.iter().filter_map(|it| it.name.strip_prefix("let-")) {
        template.push(Step::Bind(name, Bound::Unknown));
    }
}

pub fn read_binding<'t>(template: &mut Template<'t>, Attribute { name, value }: Attribute<'t>) {
    let starts = |short, long| name.starts_with(short) || name.starts_with(long);
    if let Some(reference) = name.strip_prefix('#').or(name.strip_prefix("ref-")) {
        if reference.chars().all(is_word_part) {
            template.hoisted.push(Step::Bind(reference, Bound::Unknown));
        }
    } else if starts("[(", "bindon-") {
        template.push(Step::Model(value));
    } else if starts("[", "bind-") {
        template.push(Step::Value(value));
    } else if starts("(", "on-") {
        template.push(Step::Handler(value));
    } else {
        interpolations(value, "{{", "}}").for_each(|code| template.push(Step::Value(code)));
    }
}
