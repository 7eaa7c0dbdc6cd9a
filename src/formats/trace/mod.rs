//! Stack traces, as runtimes, debuggers and sanitizers print them.
//!
//! No pattern is tied to the start of a line, so whatever a log puts before each line is passed over.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

use super::symbol::{regex, split_file_and_line, split_parameters};

/// A dump of ten thousand goroutines is about half of this.
pub const MAX_TRACE_BYTES: usize = 8 << 20;

/// A longer line is no frame, even of a C++ template.
const MAX_LINE_BYTES: usize = 16 << 10;

/// One thread's frames, or one exception's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    /// The line that introduces it, such as `goroutine 1 [running]:`. May be empty.
    pub title: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// As it was printed, on one line and without a log's prefix.
    pub text: String,
    /// It, the file and the line are each empty or 0 if they were not printed.
    pub name: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Python,
    /// A frame on one line.
    Plain,
    /// Likewise, but its file has no folder.
    Jvm,
    /// Its position may be on a later line.
    Numbered,
    /// A position, whose name is on the line before.
    Go,
}

/// The first that matches a line reads it. The group `text` is the frame without a prefix.
static FORMS: LazyLock<[(Form, Regex); 9]> = LazyLock::new(|| {
    [
        (Form::Python, r#"(?<text>File "(?<file>[^"]+)", line (?<line>\d+)(?:,? in (?<name>\S+))?)"#),
        // pytest's short form.
        (Form::Python, r"(?<text>(?<file>\S+\.py):(?<line>\d+): in (?<name>\S+))$"),
        // gdb and the sanitizers.
        (Form::Numbered, r"(?:^|\s)(?<text>#(?<number>\d+) +(?:0x[0-9a-f]+ +(?:in )?)?(?<rest>\S.*))"),
        // Rust.
        (Form::Numbered, r"(?:^|\s)(?<text>(?<number>\d+): +(?:0x[0-9a-f]+ - )?(?<name>(?:<|\w\S*::).*|\w+))$"),
        (Form::Jvm, r"\b(?<text>at (?<name>[^\s(]+\.[^\s(]+)\((?:(?<file>[^:()]+\.\w+)(?::(?<line>\d+))?|[^()]*)\))"),
        // Node.
        (Form::Plain, r"\b(?<text>at (?<name>[^()]+?) \((?:(?<file>.+?):(?<line>\d+):\d+|<anonymous>|native|index \d+)\))(?: \{)?$"),
        (Form::Plain, r"(?:^|\s)(?<text>at (?:async )?(?<file>[^()]+?):(?<line>\d+):\d+)(?: \{)?$"),
        // The kernel, with the positions that its script adds.
        (Form::Plain, r"(?<text>(?:\? )?(?<name>[A-Za-z_][\w.]*)(?:\+0x[0-9a-f]+/0x[0-9a-f]+(?: \(?(?<file>\S+):(?<line>\d+)\)?)?| (?<inlined>\S+:\d+) \[inline\]).*)"),
        (Form::Go, r"(?:^|\s)(?<text>(?<file>[^\s]+\.(?:go|s)):(?<line>\d+)(?: \+0x[0-9a-f]+)?)(?: fp=.*)?$"),
    ]
    .map(|(form, pattern)| (form, regex(pattern)))
});

static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) [Gg]oroutine\ \d+ | Caused\ by: | Suppressed: | \[cause\] | most\ recent\ call | [Tt]hread\ ['"\d]
              | "\ .*prio= | Call\ [Tt]race: | received\ signal | (?:Error|Exception)(?::|$) | \ by\ (?:main\ )?(?:thread|task)"#,
    )
});

/// The stacks in `text`, in the order that they were printed in. There is at least one.
pub fn read(text: &str) -> Result<Vec<Stack>> {
    let limit = MAX_TRACE_BYTES >> 20;
    ensure!(text.len() <= MAX_TRACE_BYTES, "a trace is read up to {limit} MB; cut out the stack");
    let mut reader = Reader::default();
    let lines = text.lines().map(str::trim_end).filter(|it| it.len() <= MAX_LINE_BYTES);
    lines.for_each(|line| reader.read(line));
    let stacks = reader.finish();
    ensure!(
        !stacks.is_empty(),
        "it holds no stack trace of Go, Python, Java, Node, Rust, gdb, the sanitizers or the kernel"
    );
    Ok(stacks)
}

#[derive(Default)]
struct Reader<'t> {
    /// With the form of each one's frames.
    stacks: Vec<(Stack, Form)>,
    /// The lines since the last frame.
    gap: Vec<&'t str>,
    /// Where Rust says that it panicked, which is all there is if no stack follows.
    panic: Option<Frame>,
}

impl<'t> Reader<'t> {
    fn read(&mut self, line: &'t str) {
        static PANIC: LazyLock<Regex> =
            LazyLock::new(|| regex(r"(?<text>panicked at (?<file>\S+?):(?<line>\d+)):\d+:?$"));
        if let Some(found) = PANIC.captures(line) {
            self.panic = Some(frame(&found));
        } else if self.add_position(line).is_some() || self.add_frame(line).is_some() {
            return self.gap.clear();
        }
        self.gap.extend(Some(line.trim_start()).filter(|it| !it.is_empty()));
    }

    /// Rust prints a frame's position on the next line, and gdb may wrap a frame.
    fn add_position(&mut self, line: &str) -> Option<()> {
        static POSITION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:^|\s)(at (\S.*:\d+))$"));
        let (stack, _) = self.stacks.last_mut().filter(|it| it.1 == Form::Numbered)?;
        let last = stack.frames.last_mut().filter(|it| it.file.is_empty())?;
        let is_frame = |(form, it): &(Form, Regex)| *form == Form::Numbered && it.is_match(line);
        let found = POSITION.captures(line).filter(|_| !FORMS.iter().any(is_frame))?;
        last.set_position(&found[2]);
        last.text = format!("{} {}", last.text, &found[1]);
        Some(())
    }

    fn add_frame(&mut self, line: &str) -> Option<()> {
        let (form, found) =
            FORMS.iter().find_map(|(form, it)| Some((*form, it.captures(line)?)))?;
        let mut frame = frame(&found);
        if form == Form::Go {
            let call = go_call(self.gap.last()?)?;
            frame.name = split_parameters(call).0.to_owned();
            frame.text = format!("{call} {}", frame.text);
            self.gap.pop();
        }
        if form == Form::Jvm && !frame.file.is_empty() {
            let class = frame.name.rsplit('/').next().unwrap_or_default();
            let package = class.rsplitn(3, '.').nth(2).map(|it| it.replace('.', "/") + "/");
            frame.file.insert_str(0, &package.unwrap_or_default());
        }
        // Python prints a line of source after each frame, which may look like a title.
        let is_title = |line: &&&str| {
            TITLE.is_match(line) && (form != Form::Python || line.contains("most recent call"))
        };
        let title = self.gap.iter().rfind(is_title);
        let number = found.name("number").map(|it| it.as_str());
        let goes_on = self.stacks.last().is_some_and(|it| it.1 == form)
            && number.map_or(title.is_none(), |it| it != "0");
        if !goes_on {
            // A numbered line with no first one before it is some other list.
            number
                .is_none_or(|it| {
                    it == "0" || frame.line > 0 || line.contains(" 0x") || line.contains("::")
                })
                .then_some(())?;
            let title = title.or(self.gap.last()).copied().unwrap_or_default().to_owned();
            self.stacks.push((Stack { title, frames: Vec::new() }, form));
        }
        self.stacks.last_mut()?.0.frames.push(frame);
        Some(())
    }

    fn finish(self) -> Vec<Stack> {
        let ordered = self.stacks.into_iter().map(|(mut stack, form)| {
            if form == Form::Python && !stack.title.contains("most recent call first") {
                stack.frames.reverse();
            }
            stack
        });
        let mut stacks = Vec::from_iter(ordered);
        let panic = self.panic.filter(|_| stacks.is_empty());
        stacks.extend(panic.map(|frame| Stack { frames: vec![frame], ..Stack::default() }));
        stacks
    }
}

fn frame(found: &Captures<'_>) -> Frame {
    let part = |name| found.name(name).map_or("", |it| it.as_str());
    let mut frame = Frame {
        text: part("text").to_owned(),
        name: part("name").to_owned(),
        file: part("file").trim_start_matches("file://").to_owned(),
        line: part("line").parse().unwrap_or(0),
    };
    frame.set_position(part("inlined"));
    if let Some(rest) = found.name("rest") {
        frame.set_call(rest.as_str());
    }
    frame
}

impl Frame {
    fn set_position(&mut self, text: &str) {
        if let Some((file, line)) = split_file_and_line(text) {
            (self.file, self.line) = (file.to_owned(), line);
        }
    }

    /// Reads gdb's `run (n=1) at a.c:3`, or a sanitizer's `run(int) a.c:3:5 (app+0x1f)`.
    fn set_call(&mut self, text: &str) {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"(?: ?\([^()]*(?:\+0x[0-9a-f]+|BuildId: \w+)\)| from \S+| <null>)+$")
        });
        static POSITION: LazyLock<Regex> = LazyLock::new(|| regex(r" at (\S.*:\d+)$| (\S+:\d+)$"));
        /// Types never stand before `=`, and have no space before their bracket.
        static ARGUMENTS: LazyLock<Regex> =
            LazyLock::new(|| regex(r" \((?:\)|\.\.\.\)|[\w@]+=|$).*"));
        let text = MODULE.replace(text, "");
        let call = &text[..ARGUMENTS.find(&text).map_or(text.len(), |it| it.start())];
        let after = text[call.len()..].rfind(") at ").map_or(0, |at| call.len() + at);
        let position = POSITION.captures(&text[after..]);
        let end = position.as_ref().map_or(text.len(), |it| after + it.get_match().start());
        self.name = text[..end.min(call.len())].to_owned();
        self.set_position(
            position.and_then(|it| it.get(1).or(it.get(2))).map_or("", |it| it.as_str()),
        );
    }
}

/// The end of a line that is `main.(*T).run(0x1, {0x2})`, or `created by main.run in goroutine 1`.
fn go_call(line: &str) -> Option<&str> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?:created by )?(?:\S+\.[^\s(]+|panic)(?:\([^()]*\)| in goroutine \d+)?$")
    });
    Some(CALL.find(line)?.as_str())
}

#[cfg(test)]
mod tests;
