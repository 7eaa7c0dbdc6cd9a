//! What Python's cProfile writes: a marshalled dict with an entry for each function.
//!
//! ```text
//! (file, line, name): (primitive calls, calls, own seconds, all seconds, {caller: figures})
//! ```

use std::borrow::Cow;

use anyhow::{Context, Result, bail};

use super::call_table::Call;
use super::marshal::{self, REFERABLE, Value};
use super::{Profile, Recorder};

/// Whether it starts as a dict whose first key is a tuple of three.
pub(super) fn is_cprofile(head: &[u8]) -> bool {
    matches!(*head, [dict, tuple, 3, ..]
        if dict & !REFERABLE == b'{' && b"()".contains(&(tuple & !REFERABLE)))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Profile> {
    let values = marshal::parse(bytes).context("not a whole cProfile file")?;
    let mut reader = Reader { values: &values, recorder: Recorder::new("time", "nanoseconds") };
    for (number, &[function, figures]) in (1..).zip(reader.dict(values.len() - 1)?) {
        reader.read(function, figures).with_context(|| format!("cProfile's function {number}"))?;
    }
    reader.recorder.tell_namesakes_apart();
    reader.recorder.finish()
}

/// Its methods take indexes of `values`.
struct Reader<'a> {
    values: &'a [Value<'a>],
    recorder: Recorder,
}

impl<'a> Reader<'a> {
    fn read(&mut self, function: usize, figures: usize) -> Result<()> {
        let callee = self.frame(function)?;
        let [_, call_count, flat, cumulative, callers] = self.tuple(figures)?;
        let cumulative = self.nanoseconds(cumulative)?;
        self.recorder.add_flat(callee, self.nanoseconds(flat)?);
        self.recorder.add_cumulative(callee, cumulative);
        for &[caller, figures] in self.dict(callers)? {
            let amount = match self.number(figures) {
                // The `profile` module counts each caller's calls, but does not time them.
                Ok(count) => (cumulative * count / self.number(call_count)?.max(1.0)).round(),
                Err(_) => self.nanoseconds(self.tuple::<4>(figures)?[3])?,
            };
            let caller = self.frame(caller)?;
            self.recorder.add_call(Call { caller, callee, amount })?;
        }
        Ok(())
    }

    fn frame(&mut self, function: usize) -> Result<u32> {
        let [file, line, name] = self.tuple(function)?;
        let (line, name) = (self.number(line)? as u32, self.text(name)?);
        Ok(match self.text(file)? {
            "~" | "" => self.recorder.function_frame(&built_in_name(name), "", 0),
            file => self.recorder.function_frame(name, file, line),
        })
    }

    fn nanoseconds(&self, seconds: usize) -> Result<f64> {
        Ok((self.number(seconds)?.max(0.0) * 1e9).round())
    }

    fn number(&self, value: usize) -> Result<f64> {
        match self.values[value] {
            Value::Number(number) if number.abs() < u64::MAX as f64 => Ok(number),
            _ => bail!("expected a number"),
        }
    }

    fn text(&self, value: usize) -> Result<&'a str> {
        match &self.values[value] {
            Value::Text(text) => Ok(text),
            _ => bail!("expected a string"),
        }
    }

    fn tuple<const N: usize>(&self, value: usize) -> Result<[usize; N]> {
        let members = match &self.values[value] {
            Value::Tuple(members) => members.as_slice().try_into().ok(),
            _ => None,
        };
        members.with_context(|| format!("expected a tuple of {N}"))
    }

    fn dict(&self, value: usize) -> Result<&'a [[usize; 2]]> {
        match &self.values[value] {
            Value::Dict(entries) => Ok(entries),
            _ => bail!("expected a dict"),
        }
    }
}

/// `time.sleep` for `<built-in method time.sleep>`, and `str.split` for
/// `<method 'split' of 'str' objects>`.
fn built_in_name(printed: &str) -> Cow<'_, str> {
    let between = |start, end| printed.strip_prefix(start)?.strip_suffix(end);
    match between("<method '", "' objects>").and_then(|it| it.split_once("' of '")) {
        Some((method, class)) => format!("{class}.{method}").into(),
        None => between("<built-in method ", ">").unwrap_or(printed).into(),
    }
}
