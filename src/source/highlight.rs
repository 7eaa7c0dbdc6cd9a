//! Colours a file with its grammar's highlight queries.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use tree_sitter::{ParseOptions, ParseState, Parser, Query, QueryCursor, StreamingIterator};

use super::Source;
use crate::cancel::CancelToken;
use crate::lang::{self, Appearance};

/// Larger files stay plain. They are generated tables, and their trees take hundreds of megabytes.
const MAX_HIGHLIGHTED_BYTES: usize = 4 << 20;
/// Queries slow down badly on nesting far deeper than people write.
const MAX_DEPTH: u32 = 200;

/// The token of each byte of a file.
pub struct Highlight {
    tokens: Vec<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain,
    Keyword,
    Function,
    Type,
    String,
    Constant,
    Comment,
}

impl Highlight {
    /// `None` if the file stays plain, or the work was cancelled.
    pub fn of(source: &Source, cancel: &CancelToken) -> Option<Highlight> {
        let text = Some(source.text.as_bytes()).filter(|it| it.len() <= MAX_HIGHLIGHTED_BYTES)?;
        let appearance = source.appearance?;
        let mut parser = Parser::new();
        parser.set_language(&appearance.highlighting?.0()).ok()?;
        let code = lang::without_markup(&source.path, &source.text);
        let text = code.as_ref().map_or(text, String::as_bytes);
        let mut on_progress = |_: &ParseState| match cancel.is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options))?;

        let query = compiled_query(appearance)?;
        let token_of_capture: Vec<_> =
            query.capture_names().iter().map(|name| Token::named(name)).collect();
        let mut spans: Vec<(Range<usize>, usize, Token)> = Vec::new();
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(MAX_DEPTH));
        let mut matches = cursor.matches(&query, tree.root_node(), text);
        while let Some(found) = matches.next() {
            if cancel.is_cancelled() {
                return None;
            }
            spans.extend(found.captures().iter().filter_map(|capture| {
                let token = token_of_capture[capture.index as usize]?;
                Some((capture.node.byte_range(), found.pattern_index, token))
            }));
        }

        // What is painted last shows: inner nodes over outer ones, earlier patterns over later.
        spans.sort_by_key(|(bytes, pattern, _)| std::cmp::Reverse((bytes.len(), *pattern)));
        let mut tokens = vec![Token::Plain; text.len()];
        for (bytes, _, token) in spans {
            tokens[bytes].fill(token);
        }
        Some(Highlight { tokens })
    }

    pub fn token_at(&self, byte_offset: usize) -> Token {
        self.tokens.get(byte_offset).copied().unwrap_or(Token::Plain)
    }
}

impl Token {
    /// `None` for captures such as `variable`, which would hide a more telling one.
    fn named(capture: &str) -> Option<Token> {
        Some(match capture.split('.').next()? {
            "keyword" | "conditional" | "repeat" | "include" | "exception" => Token::Keyword,
            "function" | "method" => Token::Function,
            "type" | "constructor" => Token::Type,
            "string" | "character" => Token::String,
            "constant" | "number" | "float" | "boolean" | "escape" => Token::Constant,
            "comment" => Token::Comment,
            "embedded" => Token::Plain,
            _ => return None,
        })
    }
}

/// Compiling a query takes up to a second, so each is compiled once, on first use.
fn compiled_query(appearance: &'static Appearance) -> Option<Arc<Query>> {
    type Compiled = (&'static Appearance, Option<Arc<Query>>);
    static QUERIES: Mutex<Vec<Compiled>> = Mutex::new(Vec::new());
    let mut queries = QUERIES.lock().ok()?;
    if let Some((_, query)) = queries.iter().find(|(known, _)| std::ptr::eq(*known, appearance)) {
        return query.clone();
    }
    let (grammar, texts) = appearance.highlighting?;
    let query = Query::new(&grammar(), &texts.join("\n")).ok().map(Arc::new);
    queries.push((appearance, query.clone()));
    query
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groovy_has_tokens() {
        let text = "class A {\n  def f() { g('a') } // b\n}\n";
        let source = Source::new(text.to_owned(), crate::lang::appearance("groovy", "A.groovy"));
        let highlight = Highlight::of(&source, &CancelToken::default()).unwrap();
        let tokens =
            ["def", "g(", "'a", "// b"].map(|it| highlight.token_at(text.find(it).unwrap()));
        assert_eq!(tokens, [Token::Keyword, Token::Function, Token::String, Token::Comment]);
    }

    #[test]
    fn tokens_follow_the_grammar() {
        let text = "package p\n// é\nfunc f(n int) { g(\"a\\n\", 1) }\n";
        let source = Source::new(text.to_owned(), crate::lang::appearance("go", "a.go"));
        let highlight = Highlight::of(&source, &CancelToken::default()).unwrap();
        let token = |piece| highlight.token_at(text.find(piece).unwrap());
        assert_eq!(
            ["é", "func", "n int", "int", "g(", "\"a", "1"].map(token),
            [
                Token::Comment,
                Token::Keyword,
                Token::Plain,
                Token::Type,
                Token::Function,
                Token::String,
                Token::Constant
            ]
        );
    }

    #[test]
    fn csharp_is_coloured() {
        let text = "class Cart { void Save() { log.Write(\"a\"); } } // done";
        let source = Source::new(text.to_owned(), crate::lang::appearance("csharp", "a.cs"));
        let highlight = Highlight::of(&source, &CancelToken::default()).unwrap();
        let token = |piece| highlight.token_at(text.find(piece).unwrap());
        assert_eq!(
            ["class", "Cart", "Save", "Write", "\"a", "done"].map(token),
            [
                Token::Keyword,
                Token::Type,
                Token::Function,
                Token::Function,
                Token::String,
                Token::Comment
            ]
        );
    }

    #[test]
    fn a_component_has_its_code_coloured_and_its_text_plain() {
        let text = "<template><b @click=\"go(1)\">it's new</b></template>\n<script>let a</script>";
        let source = Source::new(text.to_owned(), lang::appearance("vue", "A.vue"));
        let source = Source { path: "A.vue".to_owned(), ..source };
        let highlight = Highlight::of(&source, &CancelToken::default()).unwrap();
        assert_eq!(
            ["go", "1", "new", "let"].map(|piece| highlight.token_at(text.find(piece).unwrap())),
            [Token::Function, Token::Constant, Token::Plain, Token::Keyword]
        );
    }
}
