//! Reads a return against its contract in one pass, stopping at the first fault.
//!
//! The contract drives the parser, so a duplicate key is seen before a map could swallow it, and the input cannot nest
//! deeper than the contract does. serde's own messages quote the input, and are dropped.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    Ids, Refusal, RefusalKind, describe,
    terms::{Fields, Shape},
};
use crate::{limits::INPUT_BYTES, untrusted::is_hidden};

/// Values in one return, which bounds its memory.
const VALUES: usize = 1_000_000;

pub fn read(fields: &Fields, ids: Ids<'_>, text: &str) -> Result<Value, Refusal> {
    if text.len() > INPUT_BYTES {
        return Err(Refusal::new(RefusalKind::TooLarge, "$", format_args!("at most {} MiB", INPUT_BYTES >> 20)));
    }
    let mut reading = Reading { ids, path: String::from("$"), values: 0, refusal: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = parser.deserialize_map(Object { fields, reading: &mut reading });
    value.and_then(|value| parser.end().map(|()| value)).map_err(|error| match reading.refusal {
        Some(refusal) if error.is_data() => refusal,
        None if error.is_data() => Refusal::new(RefusalKind::WrongType, "$", describe::BARE_OBJECT),
        _ => Refusal::new(RefusalKind::NotJson, "$", describe::BARE_OBJECT),
    })
}

struct Reading<'a> {
    ids: Ids<'a>,
    /// Built from the contract's keys alone.
    path: String,
    values: usize,
    refusal: Option<Refusal>,
}

impl Reading<'_> {
    /// Keeps the first refusal, which is the innermost.
    fn note(&mut self, kind: RefusalKind, expected: impl FnOnce() -> String) {
        self.refusal.get_or_insert_with(|| Refusal::new(kind, &self.path, expected()));
    }

    fn refuse<T, E: de::Error>(&mut self, kind: RefusalKind, expected: impl FnOnce() -> String) -> Result<T, E> {
        self.note(kind, expected);
        Err(E::custom("refused"))
    }

    fn inside<T>(&mut self, step: [&str; 2], read: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        self.path.extend(step);
        let outcome = read(self);
        self.path.truncate(length);
        outcome
    }
}

struct Object<'r, 'a> {
    fields: &'a Fields,
    reading: &'r mut Reading<'a>,
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let Self { fields, reading } = self;
        let mut object = Map::new();
        while let Some(found) = entries.next_key::<String>()? {
            let Some((key, shape)) = fields.get_key_value(&found) else {
                return reading.refuse(RefusalKind::ExtraKey, || describe::object(fields));
            };
            let value = reading.inside([".", key], |reading| {
                if object.contains_key(key) {
                    return reading.refuse(RefusalKind::DuplicateKey, || "the key once".into());
                }
                entries.next_value_seed(Slot { shape, reading })
            })?;
            object.insert(found, value);
        }
        if let Some((key, shape)) =
            fields.iter().find(|(key, shape)| !shape.is_optional() && !object.contains_key(*key))
        {
            return reading.inside([".", key], |reading| Slot { shape, reading }.refuse(RefusalKind::MissingKey));
        }
        // Another crate can turn on serde_json's `preserve_order`, and the digest must not depend on that.
        object.sort_keys();
        Ok(object.into())
    }
}

/// The place of one value.
struct Slot<'r, 'a> {
    shape: &'a Shape,
    reading: &'r mut Reading<'a>,
}

impl Slot<'_, '_> {
    fn refuse<E: de::Error>(self, kind: RefusalKind) -> Result<Value, E> {
        self.reading.refuse(kind, || describe::shape(self.shape))
    }

    fn keep_if<E: de::Error>(self, fits: bool, value: impl Into<Value>, otherwise: RefusalKind) -> Result<Value, E> {
        if fits { Ok(value.into()) } else { self.refuse(otherwise) }
    }

    fn integer<E: de::Error>(self, number: i128, value: Value) -> Result<Value, E> {
        let fits = match *self.shape {
            Shape::Integer { min, max, .. } => (min.into()..=max.into()).contains(&number),
            Shape::Number { min, max, .. } => (min..=max).contains(&(number as f64)),
            _ => return self.refuse(RefusalKind::WrongType),
        };
        self.keep_if(fits, value, RefusalKind::OutOfBounds)
    }
}

impl<'de> DeserializeSeed<'de> for Slot<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        let Self { shape, reading } = self;
        reading.values += 1;
        if reading.values > VALUES {
            return reading.refuse(RefusalKind::TooLarge, || format!("at most {VALUES} values in all"));
        }
        let value = parser.deserialize_any(Slot { shape, reading });
        value.inspect_err(|_| reading.note(RefusalKind::WrongType, || describe::shape(shape)))
    }
}

impl<'de> Visitor<'de> for Slot<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        let fits = matches!(self.shape, Shape::Boolean { .. });
        self.keep_if(fits, value, RefusalKind::WrongType)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        self.integer(number.into(), number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        self.integer(number.into(), number.into())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        let Shape::Number { min, max, .. } = *self.shape else { return self.refuse(RefusalKind::WrongType) };
        self.keep_if((min..=max).contains(&number), number, RefusalKind::OutOfBounds)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        let (fits, otherwise) = match self.shape {
            Shape::Enum { values, .. } => (values.contains(text), RefusalKind::UnknownValue),
            Shape::Id { manifest, .. } => (self.reading.ids.holds(manifest, text), RefusalKind::UnknownId),
            Shape::Text { .. } if text.contains(is_hidden) => (false, RefusalKind::HiddenCharacter),
            Shape::Text { min, max, .. } => ((*min..=*max).contains(&text.chars().count()), RefusalKind::OutOfBounds),
            _ => (false, RefusalKind::WrongType),
        };
        self.keep_if(fits, text, otherwise)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let Shape::List { items, min, max, .. } = self.shape else { return self.refuse(RefusalKind::WrongType) };
        let mut list = Vec::new();
        self.reading.inside(["[", "]"], |reading| {
            while list.len() <= *max
                && let Some(item) = sequence.next_element_seed(Slot { shape: items, reading })?
            {
                list.push(item);
            }
            Ok::<(), A::Error>(())
        })?;
        self.keep_if((*min..=*max).contains(&list.len()), list, RefusalKind::OutOfBounds)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Value, A::Error> {
        let Shape::Object { fields, .. } = self.shape else { return self.refuse(RefusalKind::WrongType) };
        Object { fields, reading: self.reading }.visit_map(entries)
    }
}
