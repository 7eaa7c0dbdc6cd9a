//! The syntax of `go.mod` and `go.work`, and the directives that say where a module is.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct ModFile<'t> {
    pub module: Option<&'t str>,
    /// The version of each module that is required.
    pub versions: FxHashMap<&'t str, &'t str>,
    /// A workspace's folders, as written.
    pub uses: Vec<&'t str>,
    /// The path and version of what replaces a module at one version, or with an empty one, at any.
    pub replacements: FxHashMap<(&'t str, &'t str), (&'t str, &'t str)>,
}

impl<'t> ModFile<'t> {
    /// What the sound lines say, and what is wrong with the first of the others.
    pub fn parse(text: &'t str) -> (ModFile<'t>, Option<String>) {
        let (mut file, mut fault, mut block) = (ModFile::default(), None, None);
        for (line, number) in text.lines().zip(1..) {
            let outcome = tokens(line).and_then(|tokens| match (block, &tokens[..]) {
                (_, []) | (None, [_, "(", ")"]) => Ok(()),
                (None, &[verb, "("]) => {
                    block = Some((verb, number));
                    Ok(())
                }
                (Some(_), [")"]) => {
                    block = None;
                    Ok(())
                }
                (Some((verb, _)), arguments) => file.add(verb, arguments),
                (None, [verb, arguments @ ..]) => file.add(verb, arguments),
            });
            fault = fault.or(outcome.err().map(|cause| format!("line {number}: {cause}")));
        }
        let unclosed = block.map(|(verb, line)| format!("line {line}: `{verb} (` is not closed"));
        (file, unclosed.or(fault))
    }

    pub fn replacement(&self, path: &'t str, version: &'t str) -> Option<(&'t str, &'t str)> {
        self.replacements.get(&(path, version)).or(self.replacements.get(&(path, ""))).copied()
    }

    fn add(&mut self, verb: &str, arguments: &[&'t str]) -> Result<(), String> {
        match (verb, arguments) {
            ("module", &[path]) => self.module = Some(path),
            ("use", &[folder]) => self.uses.push(folder),
            ("require", &[path, version]) => _ = self.versions.insert(path, version),
            ("replace", _)
                if let Some(arrow) = arguments.iter().position(|&it| it == "=>")
                    && let Some(old) = path_and_version(&arguments[..arrow])
                    && let Some(new) = path_and_version(&arguments[arrow + 1..]) =>
            {
                self.replacements.insert(old, new);
            }
            ("module" | "use" | "require" | "replace", _) => {
                return Err(format!("`{verb}` has the wrong number of arguments"));
            }
            ("go" | "toolchain" | "godebug" | "exclude" | "retract" | "tool" | "ignore", _) => {}
            _ => return Err(format!("unknown directive `{verb}`")),
        }
        Ok(())
    }
}

fn path_and_version<'t>(words: &[&'t str]) -> Option<(&'t str, &'t str)> {
    match *words {
        [path] => Some((path, "")),
        [path, version] => Some((path, version)),
        _ => None,
    }
}

/// The words and brackets of a line, without quotes or its comment.
fn tokens(line: &str) -> Result<Vec<&str>, String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"//.*|"(?:[^"\\]|\\.)*"|`[^`]*`|[()"`]|[^ \t\r()"`]+"#;
        Regex::new(pattern).expect("it is valid")
    });
    let mut tokens = Vec::new();
    for token in TOKEN.find_iter(line).map(|it| it.as_str()) {
        if token == "\"" || token == "`" {
            return Err("a quote is not closed".to_owned());
        } else if token.starts_with(['"', '`']) {
            tokens.push(&token[1..token.len() - 1]);
        } else if let Some((word, _comment)) = token.split_once("//") {
            tokens.extend(Some(word).filter(|it| !it.is_empty()));
            break;
        } else {
            tokens.push(token);
        }
    }
    Ok(tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_may_be_quoted_commented_or_in_blocks() {
        let text = "// module a\nmodule(\n`b/c`// d\n)\nrequire e v1//f\nuse \"g h\"\nretract ()\n";
        let (file, fault) = ModFile::parse(text);
        assert_eq!((file.module, file.versions["e"], file.uses), (Some("b/c"), "v1", vec!["g h"]));
        assert_eq!(fault, None);
    }

    #[test]
    fn a_fault_is_named_with_its_line_and_the_rest_is_kept() {
        for (line, cause) in [
            ("require (", "line 2: `require (` is not closed"),
            ("use \"a", "line 2: a quote is not closed"),
            ("replace a", "line 2: `replace` has the wrong number of arguments"),
            ("<<<<<<< HEAD", "line 2: unknown directive `<<<<<<<`"),
        ] {
            let text = format!("module m\n{line}");
            let (file, fault) = ModFile::parse(&text);
            assert_eq!((file.module, fault.as_deref()), (Some("m"), Some(cause)));
        }
    }
}
