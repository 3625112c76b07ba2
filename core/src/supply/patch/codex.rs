//! Codex's `apply_patch` format.

use alloc::vec;

use super::{FilePatch, Format, Hunk, Lines, Name, Operation, Patch, Position};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const END_OF_FILE: &str = "*** End of File";
const SECTIONS: [(&str, Operation); 3] = [
    ("*** Add File: ", Operation::Create),
    ("*** Delete File: ", Operation::Delete),
    ("*** Update File: ", Operation::Modify),
];

/// Codex accepts the markers of a heredoc that no shell has taken off.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = text.split_once('\n').filter(|(first, _)| matches!(first.trim(), "<<EOF" | "<<'EOF'" | "<<\"EOF\""));
    inner.and_then(|(_, rest)| rest.strip_suffix("EOF")).map_or(text, str::trim)
}

pub fn is_meant(text: &str) -> bool {
    let text = unwrapped(text);
    text.starts_with(BEGIN) || SECTIONS.iter().any(|(marker, _)| text.starts_with(marker))
}

pub fn parse(text: &str) -> Patch<'_> {
    let mut lines = Lines(unwrapped(text));
    let mut patch = Patch::default();
    match lines.peek() {
        Some(first) if first.trim() == BEGIN => _ = lines.next(),
        first => patch.doubt("a patch that does not start with *** Begin Patch", first.unwrap_or(text)),
    }
    while let Some(header) = lines.next() {
        let line = header.trim();
        let section = SECTIONS.iter().find_map(|(marker, operation)| Some((line.strip_prefix(marker)?, *operation)));
        if let Some((path, operation)) = section {
            // Other readers of the format trim the path.
            let names = vec![Name::new(path.trim())];
            let mut file = FilePatch { header, format: Format::Codex, operation, ..FilePatch::default() };
            (file.old, file.new) = (names.clone(), names);
            body(&mut lines, &mut file);
            patch.files.push(file);
        } else if line == END && lines.0.is_empty() {
            return patch;
        } else if !(line.is_empty() || (patch.files.is_empty() && line.starts_with("*** Environment ID:"))) {
            patch.doubt("a line that is no part of the patch format", header);
        }
    }
    patch.doubt("a patch that does not end with *** End Patch", text.lines().next_back().unwrap_or(text));
    patch
}

fn body<'a>(lines: &mut Lines<'a>, file: &mut FilePatch<'a>) {
    if file.operation == Operation::Create {
        let body = take_while(lines, |line| line.starts_with('+'));
        return file.hunks.push(Hunk { body, position: Position::Numbered(0, 0), is_reversed: false });
    }
    if file.operation == Operation::Delete {
        return;
    }
    if let Some(path) = lines.peek().and_then(|line| line.strip_prefix("*** Move to: ")) {
        (file.operation, file.new) = (Operation::Rename, vec![Name::new(path.trim())]);
        lines.next();
    }
    let mut at_end = false;
    loop {
        let anchor =
            lines.peek().map(str::trim_end).and_then(|line| line.strip_prefix("@@ ").or(line.strip_prefix("@@")));
        if anchor.is_some() {
            lines.next();
        } else if at_end {
            return;
        }
        // Here, unlike between sections, a marker after a blank is a line of context.
        let body = take_while(lines, |line| line.is_empty() || line.starts_with([' ', '+', '-']));
        if anchor.is_none() && body.is_empty() {
            return;
        }
        at_end = lines.peek().is_some_and(|line| line.trim_end() == END_OF_FILE);
        if at_end {
            lines.next();
            take_while(lines, |line| line.trim().is_empty());
        }
        let position = Position::Next { anchor: anchor.unwrap_or_default(), at_end };
        file.hunks.push(Hunk { body, position, is_reversed: false });
    }
}

fn take_while<'a>(lines: &mut Lines<'a>, belongs: impl Fn(&str) -> bool) -> &'a str {
    let start = *lines;
    while lines.peek().is_some_and(&belongs) {
        lines.next();
    }
    lines.since(start)
}
