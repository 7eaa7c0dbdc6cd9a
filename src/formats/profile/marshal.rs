//! The part of Python's `marshal` format that a profile uses: numbers, strings, tuples and dicts.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use crate::formats::input::{MAX_NESTING, too_deep};

/// Set in a value's type code if a later value may refer to it.
pub(super) const REFERABLE: u8 = 0x80;

/// A container holds the indexes of its members in the list of all values, since they may be shared.
pub(super) enum Value<'a> {
    Number(f64),
    Text(Cow<'a, str>),
    Tuple(Vec<usize>),
    Dict(Vec<[usize; 2]>),
}

/// All the values. The outermost is the last.
pub(super) fn parse(bytes: &[u8]) -> Result<Vec<Value<'_>>> {
    let mut reader = Reader { rest: bytes, values: Vec::new(), referable: Vec::new() };
    reader.value(0).with_context(|| format!("offset {}", bytes.len() - reader.rest.len()))?;
    Ok(reader.values)
}

struct Reader<'a> {
    rest: &'a [u8],
    values: Vec<Value<'a>>,
    /// Indexes of `values`. A container takes its place here when it starts, and fills it at its end.
    referable: Vec<Option<usize>>,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<usize> {
        ensure!(depth < MAX_NESTING, too_deep());
        let [code] = self.array()?;
        let place = (code & REFERABLE != 0).then_some(self.referable.len());
        self.referable.extend(place.map(|_| None));
        let value = match code & !REFERABLE {
            b'r' => {
                let place = self.length(false)?;
                let value = self.referable.get(place).copied().flatten();
                return value.context("expected a reference to an earlier value");
            }
            b'i' => Value::Number(i32::from_le_bytes(self.array()?).into()),
            b'g' => Value::Number(f64::from_le_bytes(self.array()?)),
            b'l' => Value::Number(self.long()?),
            code @ (b'z' | b'Z' | b'a' | b'A' | b'u' | b't' | b's') => {
                let length = self.length(matches!(code, b'z' | b'Z'))?;
                Value::Text(String::from_utf8_lossy(self.take(length)?))
            }
            code @ (b')' | b'(') => {
                let members = (0..self.length(code == b')')?).map(|_| self.value(depth + 1));
                Value::Tuple(members.collect::<Result<_>>()?)
            }
            b'{' => {
                let mut entries = Vec::new();
                while !self.rest.starts_with(b"0") {
                    entries.push([self.value(depth + 1)?, self.value(depth + 1)?]);
                }
                self.take(1)?;
                Value::Dict(entries)
            }
            _ => bail!("expected a number, a string, a tuple or a dict"),
        };
        if let Some(place) = place {
            self.referable[place] = Some(self.values.len());
        }
        self.values.push(value);
        Ok(self.values.len() - 1)
    }

    /// A count that has the number's sign, then as many digits of 15 bits, the lowest first.
    fn long(&mut self) -> Result<f64> {
        let count = i32::from_le_bytes(self.array()?);
        let (digits, _) = self.take((count.unsigned_abs() as usize).saturating_mul(2))?.as_chunks();
        let digits = digits.iter().rev().map(|&digit| f64::from(u16::from_le_bytes(digit)));
        Ok(digits.fold(0.0, |number, digit| number * 32768.0 + digit).copysign(count.into()))
    }

    fn length(&mut self, is_short: bool) -> Result<usize> {
        Ok(if is_short {
            self.take(1)?[0].into()
        } else {
            u32::from_le_bytes(self.array()?) as usize
        })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).context("expected more; the file is cut short")
    }
}
