//! How a language's own enums pass through the facts, which know no language.
//!
//! An extractor stores a variant as a [`Code`], and that language's rules read it back as the same
//! enum. No other enum can read it, and a `match` on it is checked like any other.

use serde::{Deserialize, Serialize};

/// An enum that was declared with [`vocabulary!`](crate::vocabulary).
pub trait Vocabulary: Copy + 'static {
    /// Tells it from every other.
    const ID: u16;
    const VARIANTS: &'static [Self];

    fn index(self) -> u8;
}

/// Declares a plain enum as a [`Vocabulary`].
#[macro_export]
macro_rules! vocabulary {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name { $($(#[$doc])* $variant),* }

        impl $crate::facts::Vocabulary for $name {
            const ID: u16 = $crate::facts::vocabulary_id(concat!(module_path!(), stringify!($name)));
            const VARIANTS: &'static [Self] = &[$(Self::$variant),*];

            fn index(self) -> u8 {
                self as u8
            }
        }
    };
}

#[doc(hidden)]
pub const fn vocabulary_id(path: &str) -> u16 {
    xxhash_rust::const_xxh3::xxh3_64(path.as_bytes()) as u16
}

/// One variant of some [`Vocabulary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Code {
    vocabulary: u16,
    index: u8,
}

impl<V: Vocabulary> From<V> for Code {
    fn from(variant: V) -> Code {
        Code { vocabulary: V::ID, index: variant.index() }
    }
}

impl Code {
    /// `None` if it is of another vocabulary.
    pub fn decode<V: Vocabulary>(self) -> Option<V> {
        V::VARIANTS.get(usize::from(self.index)).copied().filter(|_| self.vocabulary == V::ID)
    }

    pub fn is(self, variant: impl Vocabulary) -> bool {
        self == variant.into()
    }
}

/// A set of variants of the one [`Vocabulary`] in which a language describes its declarations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attributes(u16);

impl Attributes {
    pub fn contains(self, attribute: impl Vocabulary) -> bool {
        self.0 & bit(attribute) != 0
    }

    pub fn insert(&mut self, attribute: impl Vocabulary) {
        self.0 |= bit(attribute);
    }
}

fn bit<V: Vocabulary>(attribute: V) -> u16 {
    const { assert!(V::VARIANTS.len() <= u16::BITS as usize) };
    1 << attribute.index()
}
