//! Values that are read from the cache on first use.
//!
//! That use may come deep inside linking, which does no I/O and has no way to fail. So damage that
//! is found then unwinds the stack, up to [`unless_damaged`], whose caller starts again from nothing.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Blob;
use crate::facts::Name;

/// A value that is in memory, in the cache, or both.
pub struct Stored<T> {
    value: OnceLock<T>,
    pub blob: Option<Blob>,
}

impl<T> Stored<T> {
    pub fn new(value: T) -> Stored<T> {
        Stored { value: value.into(), blob: None }
    }

    pub fn saved(blob: Blob) -> Stored<T> {
        Stored { value: OnceLock::new(), blob: Some(blob) }
    }

    pub fn get(&self, read: impl FnOnce(&Blob) -> Option<T>) -> &T {
        self.value.get_or_init(|| or_damaged(self.blob.as_ref().and_then(read)))
    }
}

struct Damaged;

pub fn or_damaged<T>(read: Option<T>) -> T {
    read.unwrap_or_else(|| panic::resume_unwind(Box::new(Damaged)))
}

/// `None` if `work` met damage. Whatever it was changing must then be thrown away.
pub fn unless_damaged<T>(work: impl FnOnce() -> T) -> Option<T> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(cause) if cause.is::<Damaged>() => None,
        Err(cause) => panic::resume_unwind(cause),
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    Name::in_one_record(|| postcard::to_stdvec(value)).expect("the value is plain data")
}

pub fn decode<T: DeserializeOwned>(blob: &Blob) -> Option<T> {
    let bytes = blob.read::<u8>()?;
    Name::in_one_record(|| postcard::from_bytes(&bytes)).ok()
}
