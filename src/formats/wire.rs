//! Protobuf's binary encoding. Takes bytes and yields fields that borrow from them, so a field that
//! nobody asks for is stepped over, and an error has the offset at which it lies.

use anyhow::{Result, bail, ensure};

/// The unread rest of a message.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    bytes: &'a [u8],
    /// Of `bytes`, from the start of the file.
    offset: usize,
    /// How many bytes the message's length promised beyond the end of the data.
    missing: u64,
}

pub(super) struct Field<'a> {
    pub(super) number: u64,
    offset: usize,
    value: Value<'a>,
}

enum Value<'a> {
    Varint(u64),
    Delimited(Message<'a>),
    Fixed,
}

impl<'a> Message<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Message<'a> {
        Message { bytes, offset: 0, missing: 0 }
    }

    /// A field that is cut short is still yielded, and the error follows it, so that the start of a
    /// truncated file can show what kind of file it was.
    pub(super) fn next_field(&mut self) -> Result<Option<Field<'a>>> {
        if self.bytes.is_empty() {
            return self.ensure_whole().map(|()| None);
        }
        let offset = self.offset;
        let key = self.varint()?;
        let value = match (key >> 3, key & 7) {
            (1.., 0) => Value::Varint(self.varint()?),
            (1.., 2) => {
                let length = self.varint()?;
                Value::Delimited(self.take(length))
            }
            (1.., wire_type @ (1 | 5)) => {
                self.take(if wire_type == 1 { 8 } else { 4 });
                Value::Fixed
            }
            _ => bail!("offset {offset}: expected a protobuf field"),
        };
        Ok(Some(Field { number: key >> 3, offset, value }))
    }

    fn ensure_whole(&self) -> Result<()> {
        let (end, missing) = (self.offset + self.bytes.len(), self.missing);
        ensure!(missing == 0, "offset {end}: expected {missing} more bytes; the data is cut short");
        Ok(())
    }

    fn take(&mut self, length: u64) -> Message<'a> {
        let present = length.min(self.bytes.len() as u64);
        let (bytes, rest) = self.bytes.split_at(present as usize);
        let taken = Message { bytes, offset: self.offset, missing: length - present };
        self.bytes = rest;
        self.offset += bytes.len();
        self.missing = self.missing.max(taken.missing);
        taken
    }

    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for (position, &byte) in self.bytes.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * position);
            if byte < 0x80 {
                self.take(position as u64 + 1);
                return Ok(value);
            }
        }
        bail!("offset {}: expected a whole number; the data is cut short or damaged", self.offset)
    }
}

impl<'a> Field<'a> {
    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn integer(&self) -> Result<u64> {
        match self.value {
            Value::Varint(value) => Ok(value),
            _ => bail!("offset {}: expected a number in field {}", self.offset, self.number),
        }
    }

    /// Appends the values of a repeated field, packed or not.
    pub(super) fn append_integers(&self, integers: &mut Vec<u64>) -> Result<()> {
        let Value::Delimited(mut packed) = self.value else {
            integers.push(self.integer()?);
            return Ok(());
        };
        while !packed.bytes.is_empty() {
            integers.push(packed.varint()?);
        }
        Ok(())
    }

    pub(super) fn message(&self) -> Result<Message<'a>> {
        match self.value {
            Value::Delimited(message) => Ok(message),
            _ => {
                bail!("offset {}: expected a message or text in field {}", self.offset, self.number)
            }
        }
    }

    pub(super) fn bytes(&self) -> Result<&'a [u8]> {
        Ok(self.message()?.bytes)
    }
}

/// Counts the fields that a reader keeps, since two bytes of a file take dozens in memory.
#[derive(Default)]
pub(super) struct FieldCount(usize);

impl FieldCount {
    /// Room for a graph of a million nodes, or a profile of ten million samples.
    const LIMIT: usize = 20_000_000;

    pub(super) fn add(&mut self) -> Result<()> {
        self.0 += 1;
        ensure!(self.0 <= Self::LIMIT, "over the limit of {} fields", Self::LIMIT);
        Ok(())
    }
}
