//! A function's signature and documentation, read from the text around the line of its name.
//!
//! This looks at a few lines and parses nothing, so it is ready in the frame that needs it.

use super::Source;
use crate::lang::Appearance;

/// Enough for more of a comment than a pane can show.
const MAX_LINES: u32 = 60;
/// Parameters that carry their own documentation, as FastAPI's do, run to hundreds of lines.
const MAX_SIGNATURE_LINES: u32 = 1000;
/// Keeps a minified file from costing a frame.
const MAX_LINE_BYTES: usize = 1000;

/// Each part is one line, and may be empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub signature: String,
    /// The first paragraph.
    pub documentation: String,
}

impl Summary {
    pub fn of(source: &Source, name: &str, name_line: u32) -> Summary {
        let Some(appearance) = source.appearance else { return Summary::default() };
        let first_line = name_line - u32::from(has_result_type_above(source, name, name_line));
        let (signature, last_line) = signature(source, first_line, name_line, appearance);
        let docstring = appearance.has_docstrings.then(|| docstring(source, last_line + 1));
        let lines = docstring.flatten().unwrap_or_else(|| comment(source, first_line, appearance));
        let paragraph = lines.into_iter().skip_while(|it| it.is_empty());
        let paragraph: Vec<&str> = paragraph.take_while(|it| !it.is_empty()).collect();
        Summary { signature, documentation: paragraph.join(" ") }
    }
}

impl Source {
    /// The first line of the function `name`, counting its result type and attributes above it.
    pub fn start_of_head(&self, name: &str, name_line: u32) -> u32 {
        let first = name_line - u32::from(has_result_type_above(self, name, name_line));
        let attributes = (1..first).rev().take_while(|&it| self.is_attribute(line(self, it)));
        attributes.last().unwrap_or(first)
    }

    pub fn is_attribute(&self, line: &str) -> bool {
        let starts = self.appearance.map_or(&[][..], |it| it.attribute_starts);
        starts.iter().any(|start| line.trim_start().starts_with(start))
    }
}

fn line(source: &Source, number: u32) -> &str {
    let line = source.line(number);
    line[..line.floor_char_boundary(MAX_LINE_BYTES)].trim()
}

/// As in `static int` on one line and `parse(void)` at the start of the next.
fn has_result_type_above(source: &Source, name: &str, name_line: u32) -> bool {
    let above = line(source, name_line.saturating_sub(1));
    source.line(name_line).starts_with(name)
        && above.starts_with(char::is_alphabetic)
        && above.ends_with(|last: char| last.is_alphanumeric() || last == '*')
}

/// The text up to the body, and the line on which it ends.
fn signature(
    source: &Source,
    first: u32,
    name_line: u32,
    appearance: &Appearance,
) -> (String, u32) {
    let mut text = String::new();
    let (mut depth, mut number, mut is_quoted) = (0_u32, first, false);
    'lines: loop {
        let line = &outside_long_strings(line(source, number), &mut is_quoted);
        for (at, character) in line.char_indices() {
            // `interface{}` is a type, while a body's brace follows a space or a bracket.
            let is_in_type = text.ends_with(char::is_alphanumeric) && line[at..].contains('}');
            match character {
                _ if appearance.line_comments.iter().any(|it| line[at..].starts_with(it)) => break,
                '{' | ';' if depth == 0 && !(character == '{' && is_in_type) => break 'lines,
                ':' if depth == 0 && appearance.has_docstrings => break 'lines,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            text.push(character);
        }
        if (depth == 0 && number >= name_line)
            || number >= first.saturating_add(MAX_SIGNATURE_LINES)
        {
            break;
        }
        text.push(' ');
        number = number.saturating_add(1);
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    (words.join(" ").replace("( ", "(").replace(", )", ")").replace(" )", ")"), number)
}

/// `line` without what stands in triple quotes. `is_quoted` says whether some are open.
fn outside_long_strings(line: &str, is_quoted: &mut bool) -> String {
    let parts = line.split("\"\"\"");
    let outside = parts.clone().skip(usize::from(*is_quoted)).step_by(2).collect();
    *is_quoted ^= parts.count().is_multiple_of(2);
    outside
}

/// The lines of the comment that ends above `first_line`, without their markers.
fn comment<'s>(source: &'s Source, first_line: u32, appearance: &Appearance) -> Vec<&'s str> {
    let is_attribute = |line: &&str| source.is_attribute(line);
    let above = (first_line.saturating_sub(MAX_LINES)..first_line).rev();
    let mut above = above.map(|number| line(source, number)).skip_while(is_attribute).peekable();
    let mut lines = Vec::new();
    if above.peek().is_some_and(|line| line.ends_with("*/")) {
        for line in above {
            let text = line.trim_end_matches("*/").trim_start_matches(['/', '*', '!']);
            lines.push(text.trim_end_matches('*').trim());
            match line.find("/*") {
                Some(0) => break,
                // The comment belongs to the code before it.
                Some(_) => return Vec::new(),
                None => {}
            }
        }
    } else {
        lines.extend(above.map_while(|line| {
            let text = appearance.line_comments.iter().find_map(|it| line.strip_prefix(it))?;
            Some(text.trim_start_matches(['/', '!']).trim())
        }));
    }
    lines.reverse();
    lines
}

fn docstring(source: &Source, first_line: u32) -> Option<Vec<&str>> {
    let opening = line(source, first_line).trim_start_matches(['r', 'u']);
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| opening.starts_with(it))?;
    let below = (1..MAX_LINES).map(|step| line(source, first_line.saturating_add(step)));
    let mut lines = Vec::new();
    for line in std::iter::once(opening[quotes.len()..].trim()).chain(below) {
        let last = line.split_once(quotes).map(|(last, _)| last.trim());
        lines.push(last.unwrap_or(line));
        if last.is_some() {
            break;
        }
    }
    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    static BRACES: Appearance = Appearance {
        highlighting: None,
        line_comments: &["//"],
        attribute_starts: &["@"],
        has_docstrings: false,
    };
    static INDENTED: Appearance =
        Appearance { line_comments: &["#"], has_docstrings: true, ..BRACES };

    fn check(appearance: &'static Appearance, text: &str, signature: &str, documentation: &str) {
        let line = text.lines().position(|line| line.contains("run")).unwrap() as u32 + 1;
        let summary = Summary::of(&Source::new(text.to_owned(), Some(appearance)), "run", line);
        assert_eq!((&*summary.signature, &*summary.documentation), (signature, documentation));
    }

    #[test]
    fn a_signature_ends_at_the_body() {
        check(
            &BRACES,
            "func run(\n\ta int, // why\n) interface{} {",
            "func run(a int) interface{}",
            "",
        );
        check(&BRACES, "\tstop() error\n\trun() error\n\tmore()", "run() error", "");
        check(&BRACES, "/* Go. */\nstatic int *\nrun(void);", "static int * run(void)", "Go.");
        check(&INDENTED, "def run(a: int) -> str: pass", "def run(a: int) -> str", "");
    }

    #[test]
    fn documentation_is_the_first_paragraph() {
        check(
            &BRACES,
            "x\n/// One\n/// two.\n///\n/// More.\n@a\nfn run() {}",
            "fn run()",
            "One two.",
        );
        check(&BRACES, "/**\n * One.\n *\n * More.\n */\nvoid run() {", "void run()", "One.");
        check(&BRACES, "int x; /* of x */\nvoid run() {", "void run()", "");
        check(&INDENTED, "def run():\n  '''\n  One\n  two.'''\n  x", "def run()", "One two.");
        let notes = "  Not this: (#\n".repeat(100);
        let text = format!("def run(a: Doc(\n\"\"\"\n{notes}\"\"\"\n)):\n  'This.'");
        check(&INDENTED, &text, "def run(a: Doc())", "This.");
    }
}
