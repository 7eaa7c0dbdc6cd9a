//! Stack traces, as runtimes, debuggers and sanitizers print them.
//!
//! No pattern is tied to the start of a line, so whatever a log puts before each line is passed over.

mod groovy;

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
    /// Where Rust panicked or a Go test failed. It is all there is, unless a stack follows.
    Failure,
}

/// The first that matches a line reads it. The group `text` is the frame without a prefix.
static FORMS: LazyLock<[(Form, Regex); 13]> = LazyLock::new(|| {
    [
        (Form::Python, r#"(?<text>File "(?<file>[^"]+)", line (?<line>\d+)(?:,? in (?<name>\S+))?)"#),
        // pytest.
        (Form::Python, r"(?<text>(?<file>\S+\.py):(?<line>\d+):(?: in (?<name>\S+)| [A-Z]\w+)?)$"),
        (Form::Failure, r"(?<text>panicked at (?<file>\S+?):(?<line>\d+)):\d+:?$"),
        (Form::Failure, r"(?<text>(?<file>\S+_test\.go):(?<line>\d+): .*)"),
        // gdb and the sanitizers.
        (Form::Numbered, r"(?:^|\s)(?<text>#(?<number>\d+) +(?:0x[0-9a-f]+ +(?:in )?)?(?<rest>\S.*))"),
        // Rust.
        (Form::Numbered, r"(?:^|\s)(?<text>(?<number>\d+): +(?:0x[0-9a-f]+ - )?(?<name>(?:<|\w\S*::).*|\w+))$"),
        // Spock prints a feature's title for its name.
        (Form::Jvm, r"\b(?<text>at (?<name>[^\s(]+\.\S.*?)\((?<file>(?:\w:)?[^:()]+\.(?<groovy>groovy|gradle)):(?<line>\d+)\))"),
        // .NET, which has a whole path. Its frames with no position read as the JVM's do.
        (Form::Jvm, r"\b(?<text>at (?<name>[^\s(]+\.[^\s(]+)\([^()]*\)(?:\+\w+\(\))? in (?<path>.+):line (?<line>\d+))"),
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

/// A line that starts a stack, from where a log's prefix has ended.
static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x) (?: panic:\  | fatal\ error:\  | ---\ FAIL | [Gg]oroutine\ \d+
                  | Caused\ by: | Suppressed: | ---\ End\ of\ inner | \[cause\] | Exception\ in\ thread | "[^"]*"\ .*prio=
                  | [Tt]hread\ ['"\d] | \S+\ received\ signal | Call\ [Tt]race:
                  | [\w.$]*(?:Error|Exception)(?::|$) | (?:\w+\ )+by\ (?:main\ )?(?:thread|task) ) .*"#,
    )
});

/// Python prints a line of source after each frame, which may look like any other title.
static PYTHON_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:Traceback|Stack|\S*[Tt]hread \S+) \(most recent call.*|___+ .* ___+")
});

/// The stacks in `text`, in the order that they were printed in. There is at least one.
pub fn read(text: &str) -> Result<Vec<Stack>> {
    let limit = MAX_TRACE_BYTES >> 20;
    ensure!(text.len() <= MAX_TRACE_BYTES, "a trace is read up to {limit} MB; cut out the stack");
    let (text, mut reader) = (unwrapped(text), Reader::default());
    // Terminals send each end of a pasted line as CR.
    let lines = text.split(['\n', '\r']).map(str::trim_end).filter(|it| it.len() <= MAX_LINE_BYTES);
    lines.for_each(|line| reader.read(line));
    let stacks = reader.finish();
    ensure!(
        !stacks.is_empty(),
        "it holds no stack trace of Go, Python, Java, .NET, Node, Rust, gdb, the sanitizers or the kernel"
    );
    Ok(stacks)
}

/// Without colours, and with the lines that a JSON log packs into a string set free.
fn unwrapped(text: &str) -> String {
    static PACKED: LazyLock<Regex> = LazyLock::new(|| regex(r#"": ?("(?:[^"\\\n]|\\.)*")"#));
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*[mK]"));
    let unpack = |line: &str| {
        let strings = PACKED.captures_iter(line).filter(|it| it[1].contains(r"\n"));
        let lines =
            Vec::from_iter(strings.filter_map(|it| serde_json::from_str::<String>(&it[1]).ok()));
        if lines.is_empty() { line.to_owned() } else { lines.join("\n") + "\n" }
    };
    let text = String::from_iter(text.split_inclusive('\n').map(unpack));
    // The system's log writes control characters in octal.
    let text = text.replace("#012", "\n").replace("#011", "\t");
    COLOUR.replace_all(&text, "").into_owned()
}

#[derive(Default)]
struct Reader<'t> {
    /// With the form of each one's frames.
    stacks: Vec<(Stack, Form)>,
    /// The lines since the last frame.
    gap: Vec<&'t str>,
}

impl<'t> Reader<'t> {
    fn read(&mut self, line: &'t str) {
        if self.add_position(line).is_some() || self.add_frame(line).is_some() {
            return self.gap.clear();
        }
        // Python says what went wrong after the stack, and that makes the better title.
        static RAISED: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"(?:^|\s)([\w.]*(?:Error|Exception|Interrupt|Exit)(?:: .*)?)$")
        });
        if let Some((stack, Form::Python)) = self.stacks.last_mut()
            && stack.title.starts_with("Traceback")
            && let Some(found) = RAISED.captures(line).filter(|_| !line.contains("raise "))
        {
            stack.title = found[1].to_owned();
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
        if found.name("groovy").is_some() {
            frame.name = groovy::as_in_java(&frame.name);
        }
        if form == Form::Jvm && !frame.file.is_empty() {
            let class = frame.name.rsplit('/').next().unwrap_or_default();
            let package = class.rsplitn(3, '.').nth(2).map(|it| it.replace('.', "/") + "/");
            frame.file.insert_str(0, &package.unwrap_or_default());
        }
        frame.file.extend(found.name("path").map(|it| it.as_str()));
        let titles = if form == Form::Python { &PYTHON_TITLE } else { &TITLE };
        let titles =
            Vec::from_iter(self.gap.iter().filter_map(|it| Some(titles.find(it)?.as_str())));
        let number = found.name("number").map(|it| it.as_str());
        let goes_on = self.stacks.last().is_some_and(|it| it.1 == form && form != Form::Failure)
            && number.map_or(titles.is_empty(), |it| it != "0");
        if !goes_on {
            // A numbered line may be of some other list.
            let is_bare_start = number == Some("0") && !line.contains('#');
            let has_details =
                frame.line > 0 || [" 0x", "::", " ("].iter().any(|it| line.contains(it));
            (number.is_none() || is_bare_start || has_details).then_some(())?;
            // Go's reason comes before the goroutine's number.
            let reason = titles.iter().find(|it| it.starts_with("panic: "));
            let mut title =
                reason.or(titles.last()).or(self.gap.last()).copied().unwrap_or("").to_owned();
            if let Some((failure, _)) =
                self.stacks.pop_if(|it| it.1 == Form::Failure && is_bare_start)
            {
                title = failure.frames[0].text.clone();
            }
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
        ordered.collect()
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
    /// The kernel marks so an address that it found on the stack, which may be left from earlier.
    pub fn is_doubtful(&self) -> bool {
        self.text.starts_with("? ")
    }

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
