//! JSON that is safe to show in a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::visible;

/// Compact JSON, in which each character that [`visible`] would replace is written as an escape.
pub fn write_json(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(output, Escaping))?)
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        output: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        if text.bytes().any(|byte| byte >= 0x7f) {
            while let Some((at, control)) = text.char_indices().find(|&(_, it)| visible(it) != it) {
                write!(output, "{}\\u{:04x}", &text[..at], control as u32)?;
                text = &text[at + control.len_utf8()..];
            }
        }
        output.write_all(text.as_bytes())
    }
}
