//! `loadwall check --batch`: one Decision line for each line of input, whatever that line holds.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use loadwall::{Action, Decision, Guard, GuardBuilder, limits};
use serde::Deserialize;

use crate::{harmless, setting::Setting};

/// Room for the longest action with every byte escaped, which takes six.
const MAX_LINE_BYTES: usize = 8 * limits::INPUT_BYTES;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with an action and an optional context")]
struct Request {
    action: Action<'static>,
    context: Option<Setting>,
}

/// What the flags said, which a line's context overrides key by key.
pub struct Batch<'a> {
    pub builder: GuardBuilder,
    pub guard: Guard,
    pub cwd: Option<&'a str>,
}

impl Batch<'_> {
    pub fn serve(&self, input: impl Read, output: impl Write) -> io::Result<()> {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
        let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
        let mut line = Vec::new();
        while input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
            let decision = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
                self.refuse(&format!("the line is past the limit of {} MiB", MAX_LINE_BYTES >> 20))
            } else if line.len() > limits::SYNTAX_NODES && count_values(&line) > limits::SYNTAX_NODES {
                self.refuse(&format!("the line is past the limit of {} values", limits::SYNTAX_NODES))
            } else {
                self.answer(&line).unwrap_or_else(|error| self.refuse(&error.to_string()))
            };
            harmless::write_json_line(&mut output, &decision)?;
            // The next read may wait, and a co-process may be waiting for this answer.
            if !input.buffer().contains(&b'\n') {
                output.flush()?;
            }
            line.clear();
            line.shrink_to(BUFFER_BYTES);
        }
        output.flush()
    }

    fn answer(&self, line: &[u8]) -> Result<Decision, Box<dyn std::error::Error>> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let Request { action, context } = serde_json::from_slice(line.trim_ascii_end())?;
        let Some(context) = context else { return Ok(self.guard.check_in(&action, self.cwd)) };
        let guard = context.apply(self.builder.clone()).build_beside(Some(&self.guard))?;
        Ok(guard.check_in(&action, context.cwd.as_deref().or(self.cwd)))
    }

    fn refuse(&self, reason: &str) -> Decision {
        self.guard.refuse_input(reason)
    }
}

/// About how many values `json` holds. Parsing one can take many times the memory of its text.
fn count_values(json: &[u8]) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.iter(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b':' | b'[' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
