//! Python's comprehensions, whose body comes before the loop that gives its names their values.

use super::{super::brackets::Opener, Api, Reader, Value};

/// A longer comprehension is read only once.
const LONGEST: usize = 512;
const ELEMENT: &str = "__element__";

/// The body and the last loop's target, of the comprehension whose loop `before` ends with.
fn body_and_target(before: &str) -> Option<(&str, &str)> {
    let bytes = before.as_bytes();
    let is_name = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let is_word = |at: usize, word: &[u8]| {
        bytes.get(at..at + word.len()) == Some(word) && !is_name(at.wrapping_sub(1)) && !is_name(at + word.len())
    };
    let (mut depth, mut quote) = (0_usize, None);
    let (mut target_end, mut target, mut body_end) = (None, None, None);
    // The last byte belongs to what ended the loop: a bracket, or the next `if` or `for`.
    for (at, byte) in bytes.iter().enumerate().rev().skip(1).take(LONGEST) {
        match byte {
            _ if quote.is_some() => quote = quote.filter(|quote| *quote != byte),
            b'"' | b'\'' => quote = Some(byte),
            b')' | b']' | b'}' => depth += 1,
            b'(' | b'[' | b'{' if depth == 0 => return Some((before.get(at + 1..body_end?)?, target?)),
            b'(' | b'[' | b'{' => depth -= 1,
            b'i' if depth == 0 && is_word(at, b"in") => target_end = Some(at),
            b'f' if depth == 0 && is_word(at, b"for") => {
                target = target.or_else(|| before.get(at + "for".len()..target_end?));
                body_end = Some(at);
            }
            _ => {}
        }
    }
    None
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

impl<'a> Reader<'_, 'a> {
    /// Reads the body again, now that its loop is known to give `element`.
    #[inline(never)]
    pub(super) fn reread_comprehension(&mut self, element: Value<'a>) {
        let Some((body, target)) = body_and_target(self.tokens.cursor.since(0)) else { return };
        let is_printed = self.is_printed();
        // Leaving out a body that has a loop of its own keeps this from nesting.
        let is_idle = matches!(element, Value::Unknown) || !(is_printed || body.contains('('));
        if is_idle || names(body).chain(names(target)).any(|name| name == "for") {
            return;
        }
        let code =
            self.concat(&[target.trim(), " = ", ELEMENT, "\n", if is_printed { "print(" } else { "(" }, body, ")"]);
        let mut inner = Reader::new(self.arena, code.raw(), self.start);
        (inner.folder, inner.credential) = (self.folder, self.credential);
        for name in names(body) {
            inner.bind(name, self.lookup(name, false));
        }
        inner.bind(ELEMENT, element);
        let reading = inner.run();
        if self.spend(reading.work) {
            reading.deeds.iter().for_each(|deed| self.act_in(deed.act, deed.words, deed.folder));
        }
    }

    /// Whether the values of the open comprehension go to `print` as they are.
    fn is_printed(&self) -> bool {
        let mut openers = [&self.frame].into_iter().chain(self.outer.iter().rev()).take(6).map(|frame| frame.opener);
        let keeps_values = |opener: &Opener<'a>| match opener {
            Opener::Call(callee) => matches!(callee, Value::Api(Api::Glue | Api::Same | Api::Sequence | Api::ToText)),
            _ => matches!(opener, Opener::List | Opener::Braces | Opener::Group),
        };
        matches!(openers.find(|opener| !keeps_values(opener)), Some(Opener::Call(Value::Api(Api::Print))))
    }
}
