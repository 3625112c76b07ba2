//! Contracts in words. All of it comes from the contract and the manifests, and none from a return.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::convert::Infallible;

use serde_json::Value;

use super::{
    Ids,
    terms::{Fields, Shape, Terms},
};

pub const BARE_OBJECT: &str = "one JSON object and nothing else: no code fence, byte-order mark or words around it";
/// A manifest with more ids is named but not listed.
const LISTED_IDS: usize = 100;

pub fn contract(terms: &Terms, ids: Ids<'_>) -> String {
    let mut text = format!("Answer with {BARE_OBJECT}.\n$: {}\n", object(&terms.fields));
    let Ok(()) = terms.walk::<Infallible>(|inner, path, _| {
        let optional = if inner.is_optional() { " (may be left out, but not null)" } else { "" };
        text += &format!("{path}{optional}: {}", shape(inner));
        if let Shape::Id { manifest, .. } = inner {
            let known = ids.sets(manifest).next().into_iter().flatten().filter(|id| ids.holds(manifest, id));
            let known: Vec<_> = known.take(LISTED_IDS + 1).collect();
            if (1..=LISTED_IDS).contains(&known.len()) {
                text += &format!(": {}", quoted(known));
            }
        }
        text.push('\n');
        Ok(())
    });
    text
}

pub fn object(fields: &Fields) -> String {
    if fields.is_empty() {
        return "an empty object".into();
    }
    format!("an object with no keys but {}, each given once", quoted(fields.keys()))
}

pub fn shape(shape: &Shape) -> String {
    match shape {
        Shape::Enum { values, .. } => format!("one of {}", quoted(values)),
        Shape::Id { manifest, .. } => format!("an id from the manifest {}", quoted([manifest])),
        Shape::Boolean { .. } => "true or false".into(),
        Shape::Integer { min, max, .. } => format!("an integer from {min} to {max}"),
        Shape::Number { min, max, .. } => format!("a number from {min} to {max}"),
        Shape::Text { min, max, .. } => {
            format!("a string of {min} to {max} characters, with no line break, control or invisible character")
        }
        Shape::List { min, max, .. } => format!("a list of {min} to {max} items"),
        Shape::Object { fields, .. } => object(fields),
    }
}

fn quoted<'a>(strings: impl IntoIterator<Item = &'a String>) -> String {
    strings.into_iter().map(|string| Value::from(string.as_str()).to_string()).collect::<Vec<_>>().join(", ")
}
