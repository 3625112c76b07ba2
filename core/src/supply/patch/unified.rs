//! Unified diffs, with git's extended headers and whatever text surrounds them.

use alloc::vec::Vec;

use bumpalo::Bump;

use super::{FilePatch, Format, Hunk, Lines, Mode, Name, Operation, Patch, Position, Reader, names};

const BAD_NAME: &str = "a file name in the patch";
const BAD_COUNT: &str = "a hunk whose lines do not match its counts";
const OTHER_FORMAT: &str = "a part of the patch that is not a plain unified diff";
/// More names than this for one file are no honest diff.
const MOST_NAMES: usize = 32;

struct Parser<'a> {
    arena: &'a Bump,
    reader: Reader,
    lines: Lines<'a>,
    patch: Patch<'a>,
    /// Names in the surrounding text, which `patch` may take for the next file's.
    strays: Vec<Name<'a>>,
    /// Nothing but lines that could belong to it has followed the last hunk.
    follows_hunk: bool,
}

pub fn parse<'a>(arena: &'a Bump, text: &'a str, reader: Reader) -> Patch<'a> {
    let mut parser =
        Parser { arena, reader, lines: Lines(text), patch: Patch::default(), strays: Vec::new(), follows_hunk: false };
    loop {
        let start = parser.lines;
        let Some(header) = parser.lines.next() else { return parser.patch };
        let mut file = FilePatch { header, ..FilePatch::default() };
        if let Some(pair) = header.strip_prefix("diff --git ") {
            parser.git_header(pair, &mut file);
        } else if starts_file(start) {
            parser.lines = start;
            parser.lines.take(2).for_each(|line| _ = parser.header_line(line, &mut file));
            parser.lines.nth(1);
        } else {
            parser.surrounding(header);
            continue;
        }
        parser.hunks(&mut file);
        file.text = parser.lines.since(start);
        parser.finish(file);
    }
}

fn starts_file(mut lines: Lines<'_>) -> bool {
    ["--- ", "+++ "].iter().all(|start| lines.next().is_some_and(|line| line.starts_with(start)))
}

/// Whether a line marked `\ No newline at end of file` is not the last of its side.
fn joins_lines(body: &str) -> bool {
    let Some((before, after)) = body.split_once("\n\\") else { return false };
    let is_old = before.rsplit('\n').next().is_some_and(|line| line.starts_with('-'));
    let mut rest = after.lines().skip(1).skip_while(|line| is_old && line.starts_with('+'));
    rest.next().is_some_and(|line| !line.starts_with('\\')) || rest.next().is_some()
}

/// From `3,4`: how many lines come before, and how many there are.
fn range(text: &str) -> Option<(usize, usize)> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    let (start, count) = (start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize);
    Some((if count == 0 { start } else { start.saturating_sub(1) }, count))
}

/// Whether `patch` would take the line for a command of a normal diff or an ed script, such as `3,4c5`.
fn is_edit_command(line: &str) -> bool {
    let command = line.trim_end().trim_matches(|c: char| c.is_ascii_digit() || c == ',');
    matches!(command, "a" | "c" | "d" | "i" | "s/.//")
}

/// Whether a mail header says that git must decode what follows, or look for patches in other files.
fn is_encoded(line: &str) -> bool {
    let Some((key, value)) = line.split_once(':') else { return line.starts_with("# This series applies on GIT") };
    let is = |text: &str, wanted: &str| text.trim().eq_ignore_ascii_case(wanted);
    if is(key, "content-transfer-encoding") {
        return !["7bit", "8bit", "binary"].iter().any(|plain| is(value, plain));
    }
    is(key, "content-type")
        && !value.split(';').all(|part| {
            let charset =
                part.split_once('=').filter(|(name, value)| is(name, "charset") && !value.contains(['=', '?']));
            is(part, "text/plain") || charset.is_some()
        })
}

impl<'a> Parser<'a> {
    fn git_header(&mut self, pair: &'a str, file: &mut FilePatch<'a>) {
        file.format = Format::Git;
        while self.lines.peek().is_some_and(|line| self.header_line(line, file)) {
            self.lines.next();
        }
        let renamed_to = file.new.iter().find(|name| name.is_bare).map(|name| name.text);
        match names::pair(self.arena, pair, renamed_to) {
            Some((old, new)) => {
                file.old.push(Name::new(old));
                file.new.push(Name::new(new));
            }
            None => self.patch.doubt(BAD_NAME, file.header),
        }
    }

    /// Returns whether it is a header line.
    fn header_line(&mut self, line: &'a str, file: &mut FilePatch<'a>) -> bool {
        let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
        let mut operation = None;
        if let Some(text) = after(&["--- ", "+++ "]) {
            let is_old = line.starts_with('-');
            match names::before_timestamp(self.arena, text) {
                // Without a mode line that says so, git takes `/dev/null` for the name of a file.
                Some(names)
                    if names.is_empty()
                        && matches!((self.reader, file.format), (Reader::Git { .. }, Format::Git))
                        && !matches!(file.operation, Operation::Create | Operation::Delete) =>
                {
                    if is_old { &mut file.old } else { &mut file.new }.push(Name::new("/dev/null"))
                }
                Some(names) if names.is_empty() => {
                    operation = Some(if is_old { Operation::Create } else { Operation::Delete })
                }
                Some(names) => if is_old { &mut file.old } else { &mut file.new }.extend(names),
                None => self.patch.doubt(BAD_NAME, line),
            }
        } else if let Some(text) = after(&["rename from ", "rename old ", "copy from "]) {
            operation = Some(self.bare_name(line, text, &mut file.old));
        } else if let Some(text) = after(&["rename to ", "rename new ", "copy to "]) {
            operation = Some(self.bare_name(line, text, &mut file.new));
        } else if let Some(mode) = after(&["new file mode ", "deleted file mode "]) {
            operation = Some(if line.starts_with('n') { Operation::Create } else { Operation::Delete });
            self.mode(line, mode, file);
        } else if let Some(mode) = after(&["old mode ", "new mode "]) {
            self.mode(line, mode, file);
        } else if let Some(hashes) = after(&["index "]) {
            hashes.split_whitespace().skip(1).for_each(|mode| self.mode(line, mode, file));
        } else if after(&["GIT binary patch", "Binary files ", "Files "]).is_some() {
            file.is_opaque = true;
        } else {
            return after(&["similarity index ", "dissimilarity index "]).is_some();
        }
        if let Some(operation) = operation {
            if file.operation != Operation::Modify && file.operation != operation {
                self.patch.doubt("headers that contradict each other", line);
            }
            file.operation = operation;
        }
        true
    }

    fn bare_name(&mut self, line: &'a str, text: &'a str, names: &mut Vec<Name<'a>>) -> Operation {
        match names::whole(self.arena, text) {
            Some(text) => names.push(Name { text, is_bare: true }),
            None => self.patch.doubt(BAD_NAME, line),
        }
        if line.starts_with('c') { Operation::Copy } else { Operation::Rename }
    }

    fn mode(&mut self, line: &'a str, mode: &str, file: &mut FilePatch<'a>) {
        match u32::from_str_radix(mode.trim(), 8).map(|mode| mode >> 12) {
            Ok(0o10) => {}
            Ok(0o12) => file.mode = Mode::Link,
            Ok(0o16) => file.mode = Mode::Submodule,
            _ => self.patch.doubt("a file mode in the patch", line),
        }
    }

    fn hunks(&mut self, file: &mut FilePatch<'a>) {
        while let Some(header) = self.lines.peek().filter(|line| line.starts_with("@@ -")) {
            self.lines.next();
            let ranges = header.get(4..).and_then(|rest| rest.split_once(" @@")?.0.split_once(" +"));
            let Some((old, new)) = ranges.and_then(|(old, new)| range(old).zip(range(new))) else {
                return self.patch.doubt(BAD_COUNT, header);
            };
            let start = self.lines;
            if self.reader == (Reader::Git { recount: true }) {
                self.uncounted_body(header);
            } else if self.counted_body(old.1, new.1).is_none() {
                // Read on from here, so that headers which the counts would hide are judged too.
                self.patch.doubt(BAD_COUNT, header);
                self.lines = start;
                self.uncounted_body(header);
            }
            let body = self.lines.since(start);
            // A line that is said to have no end is joined to any that is added after it.
            file.is_opaque |= joins_lines(body) || file.hunks.last().is_some_and(|hunk| hunk.body.contains("\n\\"));
            file.hunks.push(Hunk { body, position: Position::Numbered(old.0, new.0), is_reversed: false });
        }
    }

    fn counted_body(&mut self, mut old: usize, mut new: usize) -> Option<()> {
        // After one wrong count the verdict is settled, and trying each later one could take quadratic time.
        self.patch.doubt.is_none_or(|(problem, _)| problem != BAD_COUNT).then_some(())?;
        while old > 0 || new > 0 {
            match self.lines.next()?.bytes().next() {
                Some(b' ') | None => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
                Some(b'-') => old = old.checked_sub(1)?,
                Some(b'+') => new = new.checked_sub(1)?,
                Some(b'\\') => {}
                Some(_) => return None,
            }
        }
        if self.lines.0.starts_with('\\') {
            self.lines.next();
        }
        Some(())
    }

    fn uncounted_body(&mut self, header: &'a str) {
        while self.lines.peek().is_some_and(|line| line.is_empty() || line.starts_with([' ', '+', '-', '\\'])) {
            if starts_file(self.lines) {
                return self.patch.doubt(BAD_COUNT, header);
            }
            self.lines.next();
        }
    }

    fn finish(&mut self, mut file: FilePatch<'a>) {
        let strays = core::mem::take(&mut self.strays);
        if file.format == Format::Unified || self.reader == Reader::Patch {
            if file.operation == Operation::Delete { &mut file.old } else { &mut file.new }.extend(strays);
        }
        let count = file.old.len() + file.new.len();
        if count == 0 || count > MOST_NAMES {
            self.patch.doubt(BAD_NAME, file.header);
            file.old.truncate(MOST_NAMES);
            file.new.truncate(MOST_NAMES);
        }
        if file.format == Format::Unified && (file.hunks.is_empty() || (self.reads_loosely() && self.is_open())) {
            self.patch.doubt(OTHER_FORMAT, file.header);
        }
        self.follows_hunk = !file.hunks.is_empty();
        self.patch.files.push(file);
    }

    fn reads_loosely(&self) -> bool {
        matches!(self.reader, Reader::Patch | Reader::Unknown)
    }

    /// Whether the last file had no hunk, so that `patch` takes later headers for that file's.
    fn is_open(&self) -> bool {
        self.patch.files.last().is_some_and(|file| file.hunks.is_empty())
    }

    /// Checks a line that is no part of a file's diff for anything that a program would act on.
    fn surrounding(&mut self, line: &'a str) {
        let is_signature = matches!(line, "-- " | "--" | "---");
        if self.follows_hunk && line.starts_with(['+', '-']) && !is_signature {
            self.patch.doubt(BAD_COUNT, line);
        }
        self.follows_hunk &= line.starts_with(' ');
        let (reads_loosely, is_open) = (self.reads_loosely(), self.is_open());
        // `patch` finds diffs that are indented, or quoted as in a forwarded mail.
        let text =
            if reads_loosely { line.trim_start_matches([' ', '\t', 'X']).trim_start_matches("- ") } else { line };
        let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let is_foreign = starts(&["@@ -", "@@@", "diff --git ", "diff --cc ", "diff --combined "])
            || (is_open && starts(&["old mode ", "new mode ", "new file mode ", "rename from ", "copy from "]))
            || match self.reader {
                Reader::Git { .. } => is_encoded(line),
                Reader::Person => {
                    is_encoded(line)
                        || starts(&["***************", "* Unmerged path "])
                        || (starts(&["Binary files "]) && text.ends_with(" differ"))
                        || (starts(&["Only in "]) && text.contains(": "))
                        || (starts(&["Submodule "]) && text.contains(".."))
                }
                _ => {
                    is_edit_command(text)
                        || (starts(&["********"]) && self.lines.peek().is_some_and(|next| next.contains("*** ")))
                        || (self.reader == Reader::Unknown && (is_encoded(line) || starts(&["*** Begin Patch"])))
                }
            };
        if is_foreign {
            self.patch.doubt(OTHER_FORMAT, line);
        }
        let stray = ["*** ", "--- ", "+++ ", "Index:"].iter().find_map(|start| text.strip_prefix(start));
        if let Some(stray) = stray.filter(|_| reads_loosely) {
            match names::before_timestamp(self.arena, stray.trim_start()) {
                Some(names) if !is_open || (self.reader == Reader::Unknown && text.starts_with("Index:")) => {
                    self.strays.extend(names)
                }
                _ => self.patch.doubt(BAD_NAME, line),
            }
        }
    }
}
