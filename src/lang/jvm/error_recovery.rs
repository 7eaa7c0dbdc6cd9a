//! A second try at a file that does not parse.
//!
//! Blocks that half-written code leaves open are closed by its indentation. Otherwise every later
//! method would be read as part of the open one, or not at all.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::facts::FileFacts;

/// Returns `facts`, unless the file has errors and `text` can be repaired. `work_around` may patch
/// it for the grammar's sake, given its [`code_only`], and `extract` reads the repaired text.
pub fn recover(
    facts: FileFacts,
    text: &str,
    work_around: fn(&[u8], &mut [u8]),
    extract: impl FnOnce(&str) -> Result<FileFacts, String>,
) -> Result<FileFacts, String> {
    if !facts.has_syntax_errors {
        return Ok(facts);
    }
    let (code, mut repaired) = (code_only(text), text.as_bytes().to_vec());
    work_around(&code, &mut repaired);
    let count = |brace: u8| code.iter().filter(|&&byte| byte == brace).count();
    let unclosed = count(b'{').saturating_sub(count(b'}'));
    if unclosed > 0 {
        close_blocks(text, &code, unclosed, &mut repaired);
    }
    let Some(repaired) = str::from_utf8(&repaired).ok().filter(|&it| it != text) else {
        return Ok(facts);
    };
    let mut facts = extract(repaired)?;
    facts.has_syntax_errors |= unclosed > 0;
    Ok(facts)
}

/// Writes the `missing` braces over the space between the lines of `closed`, or after its end.
fn close_blocks(text: &str, code: &[u8], mut missing: usize, closed: &mut Vec<u8>) {
    // The indentation of the statement that opened each block.
    let mut open: Vec<usize> = Vec::new();
    let (mut line_start, mut statement_indent, mut is_continued) = (0, 0, false);
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        let words = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        if let Some(&first) = words.first() {
            let has_ended = |&&opener: &&usize| opener >= indent + usize::from(first == b'}');
            let ended = open.iter().rev().take_while(has_ended).count().min(missing);
            let space = text[..line_start + indent].trim_ascii_end().len()..line_start + indent;
            // A line comment may come right before, so the first line break stays.
            let room =
                closed[space].splitn_mut(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
            let written = ended.min(room.len());
            room[..written].fill(b'}');
            room[written..].fill(b'\n');
            open.truncate(open.len() - written);
            missing -= written;
            statement_indent = if is_continued { statement_indent.min(indent) } else { indent };
            is_continued = words.ends_with(b",") || words.ends_with(b"(");
        }
        for byte in words {
            match byte {
                b'{' => open.push(statement_indent),
                b'}' => _ = open.pop(),
                _ => {}
            }
        }
        line_start += line.len();
    }
    closed.push(b'\n');
    closed.extend(std::iter::repeat_n(b'}', missing));
}

/// `text` with its comments and quoted text blanked.
pub fn code_only(text: &str) -> Vec<u8> {
    static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s-u)//[^\n]*|/\*.*?\*/|""".*?"""|'''.*?'''|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`[^`\n]*`"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut code = text.as_bytes().to_vec();
    for found in NOT_CODE.find_iter(text.as_bytes()) {
        // A string still counts as an operand.
        code[found.range()].fill(if found.as_bytes()[0] == b'/' { b' ' } else { b'0' });
    }
    code
}
