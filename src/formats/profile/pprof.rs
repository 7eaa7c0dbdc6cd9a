//! pprof's `profile.proto`. Its tables refer to each other and come in any order, so they are
//! gathered first and followed afterwards.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::{Frame, Line, Profile, Recorder};
use crate::formats::wire::{Field, FieldCount, Message};

/// Whether the start of a file holds a sample type: two small string indexes.
pub(super) fn is_pprof(head: &[u8]) -> bool {
    let mut message = Message::new(head);
    std::iter::from_fn(|| message.next_field().ok()?)
        .find(|field| field.number == 1)
        .is_some_and(|field| matches!(integers(&field), Ok([name, _]) if name > 0))
}

pub(super) fn parse(bytes: &[u8], sample_type: Option<&str>) -> Result<Profile> {
    let tables = Tables::read(bytes).context("not a whole pprof profile")?;
    let column = tables.column(sample_type)?;
    let [name, unit] = tables.sample_types[column];
    let mut recorder = Recorder::new(tables.string(name)?, tables.string(unit)?);
    let texts: Vec<u32> = tables.strings.iter().map(|it| recorder.text(&as_printed(it))).collect();
    let mut locations = FxHashMap::default();
    for field in &tables.locations {
        let (id, frames) = tables
            .location(field, &texts, &mut recorder)
            .with_context(|| format!("the location at offset {}", field.offset()))?;
        locations.insert(id, frames);
    }
    for field in &tables.samples {
        record_sample(field, column, &locations, &mut recorder)
            .with_context(|| format!("the sample at offset {}", field.offset()))?;
    }
    recorder.finish()
}

#[derive(Default)]
struct Tables<'a> {
    /// The string indexes of each type's name and unit.
    sample_types: Vec<[u64; 2]>,
    default_sample_type: u64,
    samples: Vec<Field<'a>>,
    locations: Vec<Field<'a>>,
    /// By id: the string indexes of the name, the symbol and the file, then the first line.
    functions: FxHashMap<u64, [u64; 4]>,
    strings: Vec<Cow<'a, str>>,
}

impl<'a> Tables<'a> {
    fn read(bytes: &'a [u8]) -> Result<Tables<'a>> {
        let mut tables = Tables::default();
        let mut message = Message::new(bytes);
        let mut field_count = FieldCount::default();
        while let Some(field) = message.next_field()? {
            field_count.add().with_context(|| format!("offset {}", field.offset()))?;
            match field.number {
                1 => tables.sample_types.push(integers(&field)?),
                2 => tables.samples.push(field),
                4 => tables.locations.push(field),
                5 => {
                    let [id, function @ ..] = integers::<5>(&field)?;
                    tables.functions.insert(id, function);
                }
                6 => tables.strings.push(String::from_utf8_lossy(field.bytes()?)),
                14 => tables.default_sample_type = field.integer()?,
                _ => {}
            }
        }
        let end = bytes.len();
        ensure!(!tables.sample_types.is_empty(), "offset {end}: expected a sample type");
        ensure!(!tables.strings.is_empty(), "offset {end}: expected a string table");
        Ok(tables)
    }

    fn string(&self, index: u64) -> Result<&str> {
        Ok(entry(&self.strings, index)?)
    }

    /// Which of a sample's values to read.
    fn column(&self, wanted: Option<&str>) -> Result<usize> {
        let names = self.sample_types.iter().map(|&[name, _]| self.string(name));
        let names = names.collect::<Result<Vec<&str>>>()?;
        super::column(&names, wanted, self.string(self.default_sample_type)?)
    }

    /// A location's id and its frames, with the inlined ones last.
    fn location(
        &self,
        field: &Field<'_>,
        texts: &[u32],
        recorder: &mut Recorder,
    ) -> Result<(u64, Vec<u32>)> {
        let mut frames = Vec::new();
        let mut message = field.message()?;
        while let Some(field) = message.next_field()? {
            if field.number != 4 {
                continue;
            }
            let [id, line] = integers(&field)?;
            let &[name, symbol, file, start_line] =
                self.functions.get(&id).with_context(|| format!("expected a function {id}"))?;
            frames.push(recorder.frame(Frame {
                name: *entry(texts, if name == 0 { symbol } else { name })?,
                file: *entry(texts, file)?,
                line: Line::in_file(line),
                start_line: start_line.try_into().unwrap_or(0),
                ..Frame::default()
            }));
        }
        let [id, _mapping, address] = integers(field)?;
        if frames.is_empty() {
            frames.push(recorder.named_frame(&format!("{address:#x}"), Line::Unknown));
        }
        frames.reverse();
        Ok((id, frames))
    }
}

fn record_sample(
    field: &Field<'_>,
    column: usize,
    locations: &FxHashMap<u64, Vec<u32>>,
    recorder: &mut Recorder,
) -> Result<()> {
    let (mut location_ids, mut values) = (Vec::new(), Vec::new());
    let mut message = field.message()?;
    while let Some(field) = message.next_field()? {
        match field.number {
            1 => field.append_integers(&mut location_ids)?,
            2 => field.append_integers(&mut values)?,
            _ => {}
        }
    }
    let amount = values.get(column).context("expected a value for each sample type")?.cast_signed();
    if amount != 0 {
        for id in location_ids.iter().rev() {
            recorder
                .push(locations.get(id).with_context(|| format!("expected a location {id}"))?)?;
        }
        recorder.end_sample(amount as f64);
    }
    Ok(())
}

/// pprof prints the shape `F[go.shape.interface { End() int }]` without its parentheses, unless it
/// is a receiver's. Following it lets the two tools' tables be joined by name.
fn as_printed(name: &str) -> Cow<'_, str> {
    let Some(start) = name.find("[go.shape.").filter(|_| !name.contains("]).")) else {
        return name.into();
    };
    let mut depth = 0;
    let shapes = name[start..].chars().filter(|&character| {
        depth += i32::from(character == '(');
        let is_outside = depth == 0;
        depth -= i32::from(character == ')');
        is_outside
    });
    name[..start].chars().chain(shapes).collect()
}

fn entry<T>(string_table: &[T], index: u64) -> Result<&T> {
    let entry = usize::try_from(index).ok().and_then(|index| string_table.get(index));
    entry.with_context(|| format!("expected a string {index} in a table of {}", string_table.len()))
}

/// Fields 1 to `N` of a message, all of them numbers.
fn integers<const N: usize>(field: &Field<'_>) -> Result<[u64; N]> {
    let mut values = [0; N];
    let mut message = field.message()?;
    while let Some(field) = message.next_field()? {
        if field.number <= N as u64 {
            values[field.number as usize - 1] = field.integer()?;
        }
    }
    Ok(values)
}
