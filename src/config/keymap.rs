//! Keys as a config file spells them, and the action that each is bound to.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Action;

#[derive(Clone, Debug, Default)]
pub struct Keymap {
    /// An action's first key is the one that the footer shows.
    bindings: Vec<(Key, Action)>,
}

impl Keymap {
    /// While a line is being typed, its editing keys come first and a plain character is text.
    pub fn action(&self, key: Key, is_typing: bool) -> Option<Action> {
        match (is_typing, key.character()) {
            (true, Some(_)) => None,
            (true, None) => self.bound(key, true).or_else(|| self.bound(key, false)),
            (false, _) => self.bound(key, false),
        }
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = Key> {
        self.bindings.iter().filter(move |binding| binding.1 == action).map(|binding| binding.0)
    }

    /// The first key that does `action` now. A plain character is no use while typing.
    pub fn usable_key(&self, action: Action, is_typing: bool) -> Option<Key> {
        self.keys(action).find(|&key| self.action(key, is_typing) == Some(action))
    }

    pub(super) fn bound(&self, key: Key, for_typing: bool) -> Option<Action> {
        let mut bindings = self.bindings.iter();
        bindings.find(|it| it.0 == key && it.1.is_for_typing() == for_typing).map(|it| it.1)
    }

    /// Gives `action` these keys and no others, taking them from whatever had them.
    pub(super) fn bind(&mut self, action: Action, keys: &[Key]) {
        self.bindings.retain(|(key, other)| {
            let is_taken = keys.contains(key) && other.is_for_typing() == action.is_for_typing();
            *other != action && !is_taken
        });
        self.bindings.extend(keys.iter().map(|&key| (key, action)));
    }
}

/// A key with its modifiers. Shift is part of a character, so `G` is never `shift-g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

const MODIFIERS: [(&str, KeyModifiers); 3] = [
    ("ctrl-", KeyModifiers::CONTROL),
    ("alt-", KeyModifiers::ALT),
    ("shift-", KeyModifiers::SHIFT),
];

const NAMED_KEYS: [(&str, KeyCode); 15] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];

impl Key {
    /// The text that the key types, if any.
    pub fn character(self) -> Option<char> {
        // Windows reports AltGr as Ctrl with Alt.
        let alt_graph = KeyModifiers::CONTROL | KeyModifiers::ALT;
        self.code.as_char().filter(|_| self.modifiers.is_empty() || self.modifiers == alt_graph)
    }
}

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Key {
        match code {
            KeyCode::BackTab => {
                Key { code: KeyCode::Tab, modifiers: modifiers | KeyModifiers::SHIFT }
            }
            KeyCode::Char(character) if modifiers.contains(KeyModifiers::SHIFT) => Key {
                code: KeyCode::Char(character.to_ascii_uppercase()),
                modifiers: modifiers - KeyModifiers::SHIFT,
            },
            _ => Key { code, modifiers },
        }
    }
}

impl From<Key> for KeyEvent {
    fn from(key: Key) -> KeyEvent {
        KeyEvent::new(key.code, key.modifiers)
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Key, String> {
        let (mut rest, mut modifiers) = (text, KeyModifiers::NONE);
        while let Some((prefix, modifier)) = MODIFIERS.iter().find(|it| rest.starts_with(it.0)) {
            rest = &rest[prefix.len()..];
            modifiers |= *modifier;
        }
        let named = NAMED_KEYS.iter().find(|(name, _)| *name == rest).map(|(_, code)| *code);
        let number = rest.strip_prefix('f').and_then(|number| number.parse().ok());
        let function_key = number.filter(|number| (1..=24).contains(number)).map(KeyCode::F);
        let code = named.or(function_key).or(rest.parse().ok().map(KeyCode::Char));
        let code = code.ok_or_else(|| {
            format!("`{text}` is not a key; write one like `x`, `ctrl-x`, `alt-left` or `f5`")
        })?;
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (prefix, _) in MODIFIERS.iter().filter(|it| self.modifiers.contains(it.1)) {
            formatter.write_str(prefix)?;
        }
        match (NAMED_KEYS.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => formatter.write_str(name),
            (None, KeyCode::F(number)) => write!(formatter, "f{number}"),
            (None, code) => write!(formatter, "{code}"),
        }
    }
}
