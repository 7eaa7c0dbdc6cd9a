//! The preprocessor of Go's assembler: text to statements, with the file's own macros expanded.

use rustc_hash::FxHashMap;

use crate::facts::Name;

/// Macros may add this many bytes to a file. The most in Go's own tree is under 2 MB.
const MAX_EXPANDED_BYTES: usize = 16 << 20;
const MAX_MACRO_DEPTH: u32 = 64;

/// One line with its macros expanded. It may hold several statements, with `;` between.
pub struct Line {
    /// Where it starts in the file.
    pub at: usize,
    pub text: String,
    pub condition: Name,
}

struct Macro {
    parameters: Option<Vec<String>>,
    body: String,
}

/// The lines of `text`, and whether some macro was left unexpanded for its size.
pub fn lines(text: &str) -> (Vec<Line>, bool) {
    let mut expander = Expander { macros: FxHashMap::default(), budget: MAX_EXPANDED_BYTES };
    let mut open_conditions: Vec<String> = Vec::new();
    let mut condition = Name::EMPTY;
    let mut lines = Vec::new();
    for (at, line) in logical_lines(text) {
        let Some(directive) = line.trim_start().strip_prefix('#') else {
            lines.push(Line { at, text: expander.expand(&line, 0), condition });
            continue;
        };
        let (keyword, rest) = split_word(directive.trim_start());
        let (name, rest) = split_word(rest.trim_start());
        let tag = name.trim_start_matches("GOOS_").trim_start_matches("GOARCH_");
        match keyword {
            "define" => _ = expander.macros.insert(name.to_owned(), Macro::parse(rest)),
            "undef" => _ = expander.macros.remove(name),
            "ifdef" => open_conditions.push(tag.to_owned()),
            "ifndef" => open_conditions.push(format!("!{tag}")),
            "else" => {
                let negated =
                    |it: String| it.strip_prefix('!').map_or(format!("!{it}"), str::to_owned);
                let last = open_conditions.pop().map(negated);
                open_conditions.extend(last);
            }
            "endif" => _ = open_conditions.pop(),
            _ => {}
        }
        condition = Name::new(&open_conditions[..open_conditions.len().min(16)].join(" && "));
    }
    (lines, expander.budget == 0)
}

/// Lines without comments. Those that end in `\` are joined to the next with `;`.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let (mut at, mut in_comment, mut continues) = (0, false, false);
    for line in text.split_inclusive('\n') {
        let mut code = String::new();
        let mut rest = line;
        while !rest.is_empty() {
            if in_comment {
                (in_comment, rest) =
                    rest.split_once("*/").map_or((true, ""), |(_, after)| (false, after));
                continue;
            }
            let before_comment = rest.split("//").next().unwrap_or_default();
            let end = before_comment.find("/*");
            code.push_str(&before_comment[..end.unwrap_or(before_comment.len())]);
            (in_comment, rest) = end.map_or((false, ""), |end| (true, &rest[end + 2..]));
        }
        let code = code.trim_end();
        match lines.last_mut().filter(|_| continues) {
            Some((_, joined)) => joined.extend([";", code.trim_end_matches('\\')]),
            None if code.is_empty() => {}
            None => lines.push((at, code.trim_end_matches('\\').to_owned())),
        }
        continues = code.ends_with('\\');
        at += line.len();
    }
    lines
}

impl Macro {
    fn parse(after_name: &str) -> Macro {
        match split_arguments(after_name) {
            Some((parameters, body)) => Macro {
                parameters: Some(parameters.into_iter().map(str::to_owned).collect()),
                body: body.to_owned(),
            },
            None => Macro { parameters: None, body: after_name.trim().to_owned() },
        }
    }
}

struct Expander {
    macros: FxHashMap<String, Macro>,
    budget: usize,
}

impl Expander {
    fn expand(&mut self, mut text: &str, depth: u32) -> String {
        if self.macros.is_empty() {
            return text.to_owned();
        }
        let mut expanded = String::new();
        while let Some(start) = text.find(is_word_character) {
            expanded.push_str(&text[..start]);
            let (word, after_word) = split_word(&text[start..]);
            let replaced = self.replacement(word, after_word).filter(|_| depth < MAX_MACRO_DEPTH);
            text = match replaced {
                Some((replacement, rest)) if self.spend(replacement.len() + 1) => {
                    expanded.push_str(&self.expand(&replacement, depth + 1));
                    rest
                }
                _ => {
                    expanded.push_str(word);
                    after_word
                }
            };
        }
        expanded + text
    }

    /// The body of the macro `word` with its arguments put in, and the text after them.
    fn replacement<'t>(&self, word: &str, after_word: &'t str) -> Option<(String, &'t str)> {
        let definition = self.macros.get(word).filter(|_| self.budget > 0)?;
        let Some(parameters) = &definition.parameters else {
            return Some((definition.body.clone(), after_word));
        };
        let (arguments, rest) = split_arguments(after_word.trim_start())?;
        let (mut replacement, mut body) = (String::new(), definition.body.as_str());
        while let Some(start) =
            body.find(is_word_character).filter(|_| replacement.len() <= self.budget)
        {
            let (word, after) = split_word(&body[start..]);
            let argument =
                parameters.iter().position(|it| it == word).and_then(|index| arguments.get(index));
            replacement.extend([&body[..start], argument.unwrap_or(&word)]);
            body = after;
        }
        Some((replacement + body, rest))
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.budget = self.budget.saturating_sub(bytes);
        self.budget > 0
    }
}

/// `·` and `∕` stand for `.` and `/` in names.
pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '·' | '∕')
}

pub fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_word_character(character)).unwrap_or(text.len()))
}

/// The arguments in the brackets that `text` starts with, and the text after them.
fn split_arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let text = text.strip_prefix('(')?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                arguments.push(text[start..at].trim());
                start = at + 1;
                if character == ')' {
                    return Some((arguments, &text[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_jumble_of_tokens_gives_lines_in_order() {
        let tokens = [
            "#define ", "#ifdef ", "#else", "#endif", "A", "B(", "·é", ")", ",", " ", "\\\n", "\n",
            "/*", "*/", "//",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let text: String = (0..30).map(|_| tokens[random.usize(..tokens.len())]).collect();
            let (lines, _) = lines(&text);
            assert!(lines.is_sorted_by(|a, b| a.at < b.at), "{text:?}");
            assert!(
                lines.iter().all(|line| line.at == 0 || text[..line.at].ends_with('\n')),
                "{text:?}"
            );
        }
    }
}
