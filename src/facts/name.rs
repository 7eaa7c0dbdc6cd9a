//! Interned strings, shared by every file and thread for the life of the process.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::hash::BuildHasher;
use std::sync::Mutex;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A string that is cheap to copy and compare.
///
/// Its number depends on thread timing, so nothing that is shown may follow the order of a hash
/// table keyed by names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

/// Name `n` is text `n - 1`. Reading one takes no lock.
static TEXTS: boxcar::Vec<&'static str> = boxcar::Vec::new();
/// Each name with half of its text's hash, so that a table grows without reading any text. They are
/// spread over many tables, so that threads seldom wait for each other.
static TABLES: [Mutex<HashTable<(u32, Name)>>; 64] = [const { Mutex::new(HashTable::new()) }; 64];

fn intern(text: &str, hash: u64) -> Name {
    let (table, half) = (&TABLES[(hash >> 32) as usize % TABLES.len()], hash as u32);
    // A table takes bits from both ends of a hash.
    let widen = |half: u32| u64::from(half) << 32 | u64::from(half);
    let is_it = |&(other, name): &(u32, Name)| other == half && name.as_str() == text;
    let add = || (half, Name(TEXTS.push(Box::leak(text.into())) as u32 + 1));
    let mut table = table.lock().expect("no thread panics while it holds a table");
    table.entry(widen(half), is_it, |it| widen(it.0)).or_insert_with(add).get().1
}

/// Each thread keeps the names that it met lately, since the few that make up most uses would
/// otherwise have all threads fight over their locks.
type Recent = [Cell<(Name, &'static str)>; RECENT_COUNT];
const RECENT_COUNT: usize = 4096;

thread_local! {
    static RECENT: Recent = const { [const { Cell::new((Name::EMPTY, "")) }; RECENT_COUNT] };
}

impl Name {
    pub const EMPTY: Name = Name(0);

    pub fn new(text: &str) -> Name {
        if text.is_empty() {
            return Name::EMPTY;
        }
        RECENT.with(|recent| {
            let hash = FxBuildHasher.hash_one(text);
            let slot = &recent[hash as usize % RECENT_COUNT];
            if slot.get().1 != text {
                let name = intern(text, hash);
                slot.set((name, name.as_str()));
            }
            slot.get().0
        })
    }

    pub fn as_str(self) -> &'static str {
        (self.0 as usize).checked_sub(1).map_or("", |index| TEXTS[index])
    }

    /// `Path`, for `pathlib.Path`.
    pub fn last_part(self) -> &'static str {
        self.as_str().rsplit('.').next().unwrap_or_default()
    }

    /// For sorting a table that is only searched.
    pub fn number(self) -> u32 {
        self.0
    }

    /// A hash of its text, which is the same in every process.
    pub fn stable_hash(self, seed: u64) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(self.as_str().as_bytes(), seed)
    }

    pub fn is_empty(self) -> bool {
        self == Name::EMPTY
    }
}

/// The [`Name`] of a literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::facts::Name> =
            std::sync::LazyLock::new(|| $crate::facts::Name::new($text));
        *NAME
    }};
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

thread_local! {
    static WRITTEN: RefCell<FxHashMap<Name, u32>> = RefCell::default();
    static READ: RefCell<Vec<Name>> = RefCell::default();
}

impl Name {
    /// Runs `code`, which writes or reads one self-contained record. In a record, a name is
    /// spelled out the first time and numbered after that.
    pub fn in_one_record<T>(code: impl FnOnce() -> T) -> T {
        WRITTEN.take();
        READ.with_borrow_mut(Vec::clear);
        code()
    }
}

#[derive(Serialize, Deserialize)]
enum StoredName<'a> {
    Empty,
    First(&'a str),
    Again(u32),
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_empty() {
            return StoredName::Empty.serialize(serializer);
        }
        let stored = WRITTEN.with_borrow_mut(|written| {
            let next = written.len() as u32;
            match *written.entry(*self).or_insert(next) {
                number if number == next => StoredName::First(self.as_str()),
                number => StoredName::Again(number),
            }
        });
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        match StoredName::deserialize(deserializer)? {
            StoredName::Empty => Ok(Name::EMPTY),
            StoredName::First(text) => {
                let name = Name::new(text);
                READ.with_borrow_mut(|read| read.push(name));
                Ok(name)
            }
            StoredName::Again(number) => READ
                .with_borrow(|read| read.get(number as usize).copied())
                .ok_or_else(|| de::Error::custom("a name is used before it is spelled")),
        }
    }
}
