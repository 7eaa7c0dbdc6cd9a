//! The command that opens a line in the user's editor. No shell is involved.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Context;

use crate::platform::terminal;

/// `configured` comes before `$VISUAL` and `$EDITOR`. `file` is absolute, so it is never taken for
/// an option.
pub fn command(configured: Option<&str>, file: &Path, line: u32) -> anyhow::Result<Command> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let editor = configured.map(str::to_owned).or(variable("VISUAL")).or(variable("EDITOR"));
    let editor = editor.as_deref().unwrap_or(terminal::FALLBACK_EDITOR);
    // A path may hold spaces or backslashes that its owner saw no need to quote.
    let mut words = match Path::new(editor).is_absolute() && Path::new(editor).is_file() {
        true => vec![editor.to_owned()],
        false => {
            terminal::split_command(editor).with_context(|| format!("bad editor `{editor}`"))?
        }
    };
    let program = words.first().context("the editor's command is empty")?.clone();
    if !editor.contains("{file}") {
        words.extend(way_to_a_line(&program).iter().map(|&word| word.to_owned()));
    }

    let mut command = terminal::program(&program);
    for word in &words[1..] {
        let word = word.replace("{line}", &line.max(1).to_string());
        let parts: Vec<OsString> = word.split("{file}").map(OsString::from).collect();
        command.arg(parts.join(file.as_os_str()));
    }
    Ok(command)
}

fn way_to_a_line(program: &str) -> &'static [&'static str] {
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "Code" | "code-insiders" | "codium" | "cursor" => &["--goto", "{file}:{line}"],
        "hx" | "helix" | "subl" | "zed" => &["{file}:{line}"],
        "idea" | "goland" | "clion" | "pycharm" | "kate" | "mate" => {
            &["--line", "{line}", "{file}"]
        }
        "notepad" | "ed" => &["{file}"],
        _ => &["+{line}", "{file}"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(editor: &str) -> Vec<String> {
        let command = command(Some(editor), Path::new("/a b/{line};x"), 7).unwrap();
        command.get_args().map(|argument| argument.to_string_lossy().into_owned()).collect()
    }

    #[test]
    fn each_editor_gets_the_line_in_its_own_way() {
        assert_eq!(arguments("vim -p"), ["-p", "+7", "/a b/{line};x"]);
        assert_eq!(arguments("'/my apps/code' -w"), ["-w", "--goto", "/a b/{line};x:7"]);
        assert_eq!(arguments("mine --at={line} {file}"), ["--at=7", "/a b/{line};x"]);
    }
}
