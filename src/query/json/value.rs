//! A JSON value that borrows its strings, and whose lists are iterators.

use std::cell::RefCell;

use serde::{Serialize, Serializer};

/// It can be serialised once only, since that uses up its lists.
pub struct Json<'a>(Value<'a>);

enum Value<'a> {
    Scalar(serde_json::Value),
    Text(&'a str),
    Object(Object<'a>),
    List(RefCell<Box<dyn Iterator<Item = Json<'a>> + 'a>>),
}

/// Fields in the order of their keys, whatever order they were added in.
pub(super) struct Object<'a>(Vec<(&'static str, Json<'a>)>);

pub(super) fn object<'a>() -> Object<'a> {
    /// Enough for a row of a tree, which has the most fields of what comes in great numbers.
    const USUAL_FIELDS: usize = 16;
    Object(Vec::with_capacity(USUAL_FIELDS))
}

pub(super) fn list<'a>(items: impl Iterator<Item: Into<Json<'a>> + 'a> + 'a) -> Json<'a> {
    Json(Value::List(RefCell::new(Box::new(items.map(Into::into)))))
}

impl<'a> Object<'a> {
    /// `None` is written as `null`.
    pub(super) fn with(mut self, key: &'static str, value: impl Into<Json<'a>>) -> Object<'a> {
        let position = self.0.partition_point(|(other, _)| *other < key);
        self.0.insert(position, (key, value.into()));
        self
    }

    /// `None` leaves the field out.
    pub(super) fn with_some(
        self,
        key: &'static str,
        value: Option<impl Into<Json<'a>>>,
    ) -> Object<'a> {
        value.into_iter().fold(self, |object, value| object.with(key, value))
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Scalar(scalar) => scalar.serialize(serializer),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Object(Object(fields)) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, value)))
            }
            Value::List(items) => serializer.collect_seq(&mut *items.borrow_mut()),
        }
    }
}

impl<'a> From<&'a str> for Json<'a> {
    fn from(text: &'a str) -> Self {
        Json(Value::Text(text))
    }
}

impl<'a> From<Object<'a>> for Json<'a> {
    fn from(object: Object<'a>) -> Self {
        Json(Value::Object(object))
    }
}

impl<'a, T: Into<Json<'a>>> From<Option<T>> for Json<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Json(Value::Scalar(serde_json::Value::Null)), Into::into)
    }
}

macro_rules! from_scalars {
    ($($scalar:ty),*) => {$(
        impl From<$scalar> for Json<'_> {
            fn from(scalar: $scalar) -> Self {
                Json(Value::Scalar(scalar.into()))
            }
        }
    )*};
}

from_scalars!(bool, u32, usize, f64, String);
