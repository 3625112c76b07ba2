//! Why a policy does not load.

use alloc::{format, string::String};
use core::{fmt, marker::PhantomData, ops::Range};

use serde::{Deserializer, de};

use super::{Source, document::VERSION};

/// A fault in a policy. Nothing of that policy is in force.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PolicyError {
    /// The policy's file, or another name for it.
    pub file: String,
    /// The line, counting from 1, if the policy was given as text.
    pub line: Option<usize>,
    /// What is wrong, and how to mend it. It holds no control characters.
    pub message: String,
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::judge::printable(&self.file))?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        write!(f, ": {}", self.message)
    }
}

impl core::error::Error for PolicyError {}

/// A fault, and the bytes of the text that cause it.
pub struct Fault(pub Range<usize>, pub String);

impl Fault {
    pub fn newer_version(span: Range<usize>, version: u32) -> Self {
        Self(span, format!("this release of Loadwall reads policy version {VERSION}, not {version}"))
    }

    pub fn located(self, source: &Source) -> PolicyError {
        let Self(span, mut message) = self;
        let before = source.toml().get(..span.start).unwrap_or_default();
        let line = before.matches('\n').count();
        // The caller never saw the TOML that was made from a value, so its line numbers would mislead.
        if source.is_converted {
            message = format!("{message}, at `{}`", source.toml().lines().nth(line).unwrap_or_default());
        }
        if let Some((start, _)) = message.char_indices().nth(200)
            && let Some((end, _)) = message.char_indices().nth_back(400).filter(|(end, _)| *end > start)
        {
            message.replace_range(start..end, "…");
        }
        let line = (!source.is_converted).then_some(line + 1);
        PolicyError { file: source.name.clone(), line, message: crate::judge::printable(&message) }
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let message = error.message().trim().replace('\n', "; ");
        // serde puts the unknown word, and then each known one, in backticks.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let suggestion = quoted.next().filter(|_| message.starts_with("unknown ")).map(|word| suggest(word, quoted));
        let fixes = [
            // TOML takes a bare `trusted` for a misspelt `true`.
            ("invalid boolean", "; text must be quoted"),
            ("map, expected a sequence", "; start each rule with [[rule]]"),
            ("expected a sequence", "; write a list, such as [\"a\"]"),
            ("expected u", "; write a whole number with no quotes"),
        ];
        let suggestion =
            suggestion.or_else(|| fixes.iter().find(|(sign, _)| message.contains(sign)).map(|it| it.1.into()));
        Self(error.span().unwrap_or_default(), format!("{message}{}", suggestion.unwrap_or_default()))
    }
}

/// A question that offers the known word nearest to `word`, to end a message with. It is empty if none is near.
pub fn suggest<'k>(word: &str, known: impl Iterator<Item = &'k str>) -> String {
    let word = word.to_lowercase();
    let scored = known.map(|known| (strsim::jaro_winkler(&word, known), known)).filter(|(score, _)| *score > 0.75);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, near)| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// Reads a string into `T`. Unlike with serde's `try_from`, a fault in a list is placed at its own item.
pub fn from_text<'de, D: Deserializer<'de>, T: TryFrom<String, Error = String>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct FromText<T>(PhantomData<T>);

    impl<T: TryFrom<String, Error = String>> de::Visitor<'_> for FromText<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            T::try_from(text.into()).map_err(E::custom)
        }
    }
    deserializer.deserialize_str(FromText(PhantomData))
}
