//! The surface of manifests with one entry to a line: requirements files and go.mod.

use alloc::{format, string::String, vec::Vec};

use serde_json::Value;

use super::Surface;
use crate::supply::package::Ecosystem;

fn keep(lines: Vec<String>, surface: &mut Surface) {
    if !lines.is_empty() {
        surface.parts.insert(String::new(), Value::from(lines));
    }
}

/// The lines that pip acts on, without their comments.
fn requirement_lines(text: &str) -> impl Iterator<Item = &str> {
    // pip ends a line wherever Python's `splitlines` does.
    let is_end = |c| matches!(c, '\r' | '\u{b}' | '\u{c}' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut is_continued = false;
    text.lines().flat_map(move |line| line.split(is_end)).filter_map(move |line| {
        let is_comment = line.trim_start().starts_with('#');
        let was_continued = core::mem::replace(&mut is_continued, !is_comment && line.ends_with('\\'));
        // A comment can name the file's encoding, under which other comments may be requirements.
        if is_continued || (is_comment && (line.contains("coding:") || line.contains("coding="))) {
            return Some(line);
        }
        let starts_comment =
            |at: &usize| line.get(..*at).is_some_and(|text| text.is_empty() || text.ends_with([' ', '\t']));
        let end = line.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(line.len());
        Some(line.get(..end)?.trim()).filter(|text| was_continued || !text.is_empty())
    })
}

pub fn has_options(text: &str) -> bool {
    requirement_lines(text).map(str::trim).any(|line| line.starts_with('-') && !line.starts_with("--hash"))
}

pub fn requirements(text: &str) -> Surface {
    let mut found = Surface::default();
    let mut lines: Vec<String> = requirement_lines(text).map(String::from).collect();
    for line in lines.iter().map(|line| line.trim_end_matches('\\').trim()) {
        let editable = ["--editable", "-e"].iter().find_map(|flag| line.strip_prefix(flag));
        let spec = editable.map_or(line, |spec| spec.trim_start_matches([' ', '=']));
        if !spec.is_empty() && !spec.starts_with(['-', '#']) {
            found.packages.insert(Ecosystem::Python.package(spec));
        }
    }
    if !lines.iter().any(|line| line.starts_with('-') || line.ends_with('\\')) {
        lines.sort_unstable();
    }
    keep(lines, &mut found);
    found
}

pub fn go_mod(text: &str) -> Surface {
    let mut found = Surface::default();
    let (mut lines, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let code = if line.contains(['"', '`']) && !line.trim_start().starts_with("//") {
            line
        } else {
            line.split("//").next().unwrap_or(line)
        };
        let spaced = code.replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        let (verb, rest) = match (words.as_slice(), block) {
            ([], _) => continue,
            ([")"], Some(_)) => {
                block = None;
                continue;
            }
            ([verb, "("], None) => {
                let verbs = ["require", "replace", "exclude", "tool", "retract", "godebug"];
                block = Some(verbs.into_iter().find(|known| known == verb).unwrap_or("?"));
                continue;
            }
            (words, Some(verb)) => (verb, words),
            ([verb, rest @ ..], None) => (*verb, rest),
        };
        let module = match (verb, rest) {
            ("module" | "go" | "retract" | "godebug", _) => continue,
            ("require" | "tool", [module, ..]) => Some(*module),
            ("replace", _) => rest.iter().skip_while(|word| **word != "=>").nth(1).copied(),
            // In a fragment, the line that opens the block may be out of sight.
            (module, [version]) if module.contains('.') && version.starts_with('v') => Some(module),
            _ => None,
        };
        found.packages.extend(module.map(|module| Ecosystem::Go.package(module.trim_matches('"'))));
        lines.push(format!("{verb} {}", rest.join(" ")));
    }
    lines.sort_unstable();
    keep(lines, &mut found);
    found
}
