//! How the editor counts columns. The graph counts bytes.

use gen_lsp_types::PositionEncodingKind;
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Columns {
    Bytes,
    /// The protocol's default, in which an emoji counts as two.
    Utf16,
}

impl Columns {
    /// Bytes, if the client can count them. Neovim takes a call hierarchy's columns for bytes
    /// whatever was agreed.
    pub fn agreed_with(capabilities: &Value) -> Columns {
        let offered = capabilities["general"]["positionEncodings"].as_array();
        if offered.is_some_and(|it| it.contains(&"utf-8".into())) {
            Columns::Bytes
        } else {
            Columns::Utf16
        }
    }

    pub fn encoding(self) -> PositionEncodingKind {
        match self {
            Columns::Bytes => PositionEncodingKind::UTF8,
            Columns::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    /// The editor's column for the byte of `line` at `byte_column`.
    pub fn of_byte(self, line: &str, byte_column: usize) -> u32 {
        line[..line.floor_char_boundary(byte_column)].chars().map(|it| self.width(it)).sum()
    }

    /// The first byte of the character at the editor's `column`, or the end of a shorter line.
    pub fn to_byte(self, line: &str, column: u32) -> usize {
        let mut end = 0;
        let holds_column = |&(_, character): &(usize, char)| {
            end += self.width(character);
            end > column
        };
        line.char_indices().find(holds_column).map_or(line.len(), |(offset, _)| offset)
    }

    fn width(self, character: char) -> u32 {
        match self {
            Columns::Bytes => character.len_utf8() as u32,
            Columns::Utf16 => character.len_utf16() as u32,
        }
    }
}
