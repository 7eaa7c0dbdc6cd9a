//! Valgrind's callgrind format. Lines such as `fn=main` say where the costs that follow were spent.
//! After `calls=`, one line of costs is that of a call and all below it.
//!
//! ```text
//! fl=(1) work.c
//! fn=(1) main
//! 16 20
//! cfn=(2) fib
//! calls=1 4
//! +2 400
//! ```

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_table::Call;
use super::{Frame, Line, Profile, Recorder, column};

/// Whether it starts with the format's name, or with a header that lists events.
pub(super) fn is_callgrind(head: &str) -> bool {
    let lines = head.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let mut header = lines.map_while(header_field);
    head.trim_start().starts_with("# callgrind format")
        || header.any(|(key, names)| key == "events" && !names.is_empty())
}

pub(super) fn parse(text: &str, sample_type: Option<&str>) -> Result<Profile> {
    let field = |wanted| text.lines().filter_map(header_field).find(|(key, _)| *key == wanted);
    let events = Vec::from_iter(field("events").unwrap_or_default().1.split_whitespace());
    let first = events.first().context("line 1: expected a header with `events:`")?;
    let event = events[column(&events, sample_type, first)?];
    let mut reader = Reader::new(event);
    let mut count = 0;
    for line in text.lines().map(str::trim) {
        count += 1;
        reader.read(line).with_context(|| format!("line {count}"))?;
    }
    // Valgrind always ends with the totals. Other writers need not.
    let lacks_totals = field("creator").is_some_and(|(_, name)| name.starts_with("callgrind-"))
        && field("totals").is_none();
    ensure!(!lacks_totals && !reader.is_call, "line {count}: expected more; the file is cut short");
    reader.finish()
}

#[derive(Clone, Copy, Default)]
struct Function {
    /// With no line.
    frame: Frame,
    /// Callgrind names a function `fib'2` while another call of it is running.
    is_reentered: bool,
}

/// Each has numbers of its own for its names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Binaries,
    Files,
    Functions,
}

struct Reader<'a> {
    recorder: Recorder,
    event: &'a str,
    /// Which of a line's costs is that of `event`.
    event_column: Option<usize>,
    /// How many positions come before the costs, and which of them is the source line.
    position_count: usize,
    line_column: Option<usize>,
    names: FxHashMap<(Table, &'a str), &'a str>,

    binary: &'a str,
    function_file: &'a str,
    /// Another than the function's, in code that was inlined.
    file: &'a str,
    function: Option<Function>,
    line: u64,

    /// These last for one call.
    callee_binary: Option<&'a str>,
    callee_file: Option<&'a str>,
    callee: Option<&'a str>,
    is_call: bool,
    /// Each with its caller and callee.
    calls: Vec<(Call, [Function; 2])>,
}

impl<'a> Reader<'a> {
    fn new(event: &'a str) -> Reader<'a> {
        Reader {
            recorder: Recorder::new(event, if event == "Ir" { "instructions" } else { event }),
            event,
            event_column: None,
            position_count: 1,
            line_column: Some(0),
            names: FxHashMap::default(),
            binary: "",
            function_file: "",
            file: "",
            function: None,
            line: 0,
            callee_binary: None,
            callee_file: None,
            callee: None,
            is_call: false,
            calls: Vec::new(),
        }
    }

    fn read(&mut self, line: &'a str) -> Result<()> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) {
            return self.read_costs(line);
        }
        ensure!(!self.is_call, "expected the cost of the call");
        if let Some((key, value)) = header_field(line) {
            let position = |wanted| value.split_whitespace().position(|it| it == wanted);
            match key {
                "events" => self.event_column = position(self.event),
                "positions" => {
                    self.position_count = value.split_whitespace().count();
                    self.line_column = position("line");
                }
                _ => {}
            }
            return Ok(());
        }
        let (key, value) =
            line.split_once('=').context("expected costs, or a line like `fn=main`")?;
        match key {
            "ob" => self.binary = self.name(Table::Binaries, value)?,
            "fl" => {
                self.function_file = self.name(Table::Files, value)?;
                self.file = self.function_file;
            }
            "fi" | "fe" => self.file = self.name(Table::Files, value)?,
            "fn" => {
                let name = self.name(Table::Functions, value)?;
                self.file = self.function_file;
                self.function = Some(self.function(name, self.file, self.binary));
            }
            "cob" => self.callee_binary = Some(self.name(Table::Binaries, value)?),
            "cfi" | "cfl" => self.callee_file = Some(self.name(Table::Files, value)?),
            "cfn" => self.callee = Some(self.name(Table::Functions, value)?),
            "calls" => self.is_call = true,
            // Jumps are of no use here, but may be the first to give a name its number.
            "jfi" => _ = self.name(Table::Files, value)?,
            "jfn" => _ = self.name(Table::Functions, value)?,
            _ => {}
        }
        Ok(())
    }

    fn read_costs(&mut self, line: &str) -> Result<()> {
        let function = self.function.context("expected `fn=` before any cost")?;
        let field = |column: Option<usize>| line.split_whitespace().nth(column?);
        if let Some(position) = field(self.line_column) {
            self.line = match position.split_at_checked(1) {
                Some(("*", "")) => self.line,
                Some(("+", offset)) => self.line.saturating_add(number(offset)?),
                Some(("-", offset)) => self.line.saturating_sub(number(offset)?),
                _ => number(position)?,
            };
        }
        let amount = field(self.event_column.map(|column| self.position_count + column));
        let amount = amount.map_or(Ok(0), number)? as f64;
        let line = Line::in_file(if self.file == self.function_file { self.line } else { 0 });
        let frame = self.recorder.frame(Frame { line, ..function.frame });
        let mut is_counted = !function.is_reentered;
        if std::mem::take(&mut self.is_call) {
            let name = self.callee.context("expected `cfn=` before a call")?;
            let file = self.callee_file.take().unwrap_or(self.file);
            let binary = self.callee_binary.take().unwrap_or(self.binary);
            let callee = self.function(name, file, binary);
            // Where levels are not told apart, the function's own lines hold the inner calls too.
            is_counted &= callee.is_reentered || callee.frame != function.frame;
            let call = Call { caller: frame, callee: self.recorder.frame(callee.frame), amount };
            self.calls.push((call, [function, callee]));
        } else {
            self.recorder.add_flat(frame, amount);
        }
        if is_counted {
            let frame = self.recorder.frame(function.frame);
            self.recorder.add_cumulative(frame, amount);
        }
        Ok(())
    }

    /// `(7) main` gives a name a number, and `(7)` stands for it from then on.
    fn name(&mut self, table: Table, written: &'a str) -> Result<&'a str> {
        let numbered = written.trim_start().strip_prefix('(').and_then(|it| it.split_once(')'));
        let name = match numbered.filter(|(id, _)| id.parse::<u64>().is_ok()) {
            None => written.trim_start(),
            Some((id, "")) => match self.names.get(&(table, id)) {
                Some(name) => name,
                None => bail!("expected a name for ({id}) before its use"),
            },
            Some((id, name)) => {
                self.names.insert((table, id), name.trim_start());
                name.trim_start()
            }
        };
        Ok(if name == "???" && table != Table::Functions { "" } else { name })
    }

    fn function(&mut self, name: &str, file: &str, binary: &str) -> Function {
        let outer = name.rsplit_once('\'').filter(|(_, level)| level.parse::<u32>().is_ok());
        let name = outer.map_or(name, |(name, _)| name);
        let binary = if file.is_empty() { binary } else { "" };
        let [name, file, binary] = [name, file, binary].map(|it| self.recorder.text(it));
        let frame = Frame { name, file, binary, ..Frame::default() };
        Function { frame, is_reentered: outer.is_some() }
    }

    /// A call from `f'2` to `g'2` is most often inside one from `f` to `g`, which has its cost.
    fn finish(mut self) -> Result<Profile> {
        let is_inner = |ends: &[Function; 2]| ends.iter().all(|it| it.is_reentered);
        let outer = self.calls.iter().filter(|(_, ends)| !is_inner(ends));
        let outer: FxHashSet<[Frame; 2]> = outer.map(|(_, ends)| ends.map(|it| it.frame)).collect();
        for (call, ends) in self.calls {
            if !is_inner(&ends) || !outer.contains(&ends.map(|it| it.frame)) {
                self.recorder.add_call(call)?;
            }
        }
        self.recorder.tell_namesakes_apart();
        self.recorder.finish()
    }
}

/// The key and the value of `events: Ir Dr`.
fn header_field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    key.bytes().all(|byte| byte.is_ascii_lowercase()).then(|| (key, value.trim()))
}

fn number(text: &str) -> Result<u64> {
    let number = text.strip_prefix("0x").map_or(text.parse(), |it| u64::from_str_radix(it, 16));
    number.ok().context("expected a number")
}
