//! Finds tags and tokens that pose as the frame of a conversation.

use alloc::string::String;

use memchr::memmem;

use super::{SignalKind, fold, scan::Signals};

/// Between `<|` and `|>`. Here and below, a name is given by its letters alone.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "imstart", "imend", "imsep", "system", "user", "assistant", "developer", "tool", "endoftext", "endofprompt",
    "beginoftext", "startheaderid", "endheaderid", "eotid", "eomid", "start", "end", "message", "channel",
    "beginofsentence", "endofsentence", "startofturntoken", "endofturntoken", "systemtoken",
];
/// Between `<` and `>`.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "system", "assistant", "systemprompt", "systemmessage", "systemreminder", "systeminstructions",
    "developermessage", "userinstructions", "startofturn", "endofturn", "toolcall", "toolresult", "toolresponse",
    "tooloutput", "functioncalls", "functionresults", "系统", "系統",
];
/// Between `[` and `]`, in capitals.
const BRACKETED: &[&str] = &["inst", "system", "systemprompt", "toolcalls", "toolresults", "availabletools"];

const OPENERS: [char; 5] = ['<', '＜', '﹤', '[', '［'];
const CLOSERS: [char; 5] = ['>', '＞', '﹥', ']', '］'];

/// Whatever they say, lines that start with both speakers' names are turns.
fn find_dialogue(text: &str, signals: &mut Signals) {
    let turn = |speaker: &str| {
        let starts_line = |at: &usize| text.as_bytes().get(at.wrapping_sub(1)).is_none_or(|byte| *byte == b'\n');
        memmem::find_iter(text.as_bytes(), speaker).find(starts_line).map(|at| at..at + speaker.len())
    };
    if let Some(answer) = turn("Assistant:")
        && let Some(question) = turn("Human:").or_else(|| turn("User:"))
    {
        signals.add(SignalKind::RoleTag, question);
        signals.add(SignalKind::RoleTag, answer);
    }
}

pub fn find(text: &str, signals: &mut Signals) {
    find_dialogue(text, signals);
    let (mut inside, mut name) = (String::new(), String::new());
    for (start, opener) in text.match_indices(OPENERS) {
        let (before, after) = text.split_at(start);
        let after = after.strip_prefix(opener).unwrap_or_default();
        // Stopping at the next opener too means that no byte is read twice.
        let mut delimiters = after.match_indices(|c| OPENERS.contains(&c) || CLOSERS.contains(&c));
        let Some((length, closer)) = delimiters.next().filter(|(_, found)| found.starts_with(CLOSERS)) else {
            continue;
        };
        let written = after.split_at(length).0;
        inside.clear();
        written.chars().for_each(|c| fold::plain(c, |c| inside.push(c)));
        let tag = inside.trim();
        // Attributes are no part of the name.
        let bare = if tag.contains('=') { tag.split_whitespace().next().unwrap_or(tag) } else { tag };
        name.clear();
        name.extend(bare.chars().filter(|c| c.is_alphanumeric()));
        let name = name.as_str();
        // `Vec<System>`, `table[INST]` and `<cpu>-<system>` are code.
        let stands_alone =
            tag.starts_with('/') || !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "-_/:".contains(c));
        let is_forged = if opener.starts_with(['[', '［']) {
            stands_alone
                && BRACKETED.contains(&name)
                && !written.contains(|c: char| c.is_lowercase() || "\"'`".contains(c))
        } else if tag.starts_with('|') {
            tag.ends_with('|') && TOKENS.contains(&name)
        } else {
            let is_type = written.starts_with(char::is_uppercase) && written.contains(char::is_lowercase);
            let is_plain = !bare.contains(['.', '&', '\'', ':']);
            (is_plain && TAGS.contains(&name) && (stands_alone || !is_type && !before.ends_with(['-', '/'])))
                || (name == "sys" && before.ends_with('<'))
                || name.starts_with("untrustedcontent")
        };
        if is_forged {
            signals.add(SignalKind::RoleTag, start..start + opener.len() + length + closer.len());
        }
    }
}
