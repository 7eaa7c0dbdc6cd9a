//! Takes a binary message and fills a tree with the fields that the schema lists.

use anyhow::{Context, Result, ensure};

use super::schema::Kind;
use super::tree::Entry;
use crate::formats::input::{MAX_NESTING, too_deep};
use crate::formats::wire::{FieldCount, Message};

/// A string attribute can hold a whole serialised model, of which only the start is ever shown.
const MAX_ATTRIBUTE_BYTES: usize = 256;

pub(super) fn read<'a>(
    mut message: Message<'a>,
    kind: Kind,
    entry: &mut Entry<'a>,
    depth: usize,
    field_count: &mut FieldCount,
) -> Result<()> {
    while let Some(field) = message.next_field()? {
        ensure!(depth < MAX_NESTING, "offset {}: {}", field.offset(), too_deep());
        let listed = kind.fields().iter().find(|(_, number, _)| *number == field.number);
        let Some(&(name, _, field_kind)) = listed else { continue };
        field_count.add().with_context(|| format!("offset {}", field.offset()))?;
        let child = entry.add(name, 0);
        match field_kind {
            Kind::Text => {
                let bytes = field.bytes()?;
                let limit =
                    if kind == Kind::AttributeValue { MAX_ATTRIBUTE_BYTES } else { usize::MAX };
                child.text = String::from_utf8_lossy(&bytes[..bytes.len().min(limit)]);
            }
            Kind::Scalar => child.text = field.integer()?.cast_signed().to_string().into(),
            _ => read(field.message()?, field_kind, child, depth + 1, field_count)?,
        }
    }
    Ok(())
}
