//! Programs that nothing describes, whose arguments still count against them.

use alloc::vec::Vec;

use super::{
    Analysis,
    inline::has_unknown_place,
    tools::is_address,
    world::{Stream, World},
};
use crate::{
    fact::{Access, Fact, Kind, Unknown},
    paths, scan,
    text::{Arg, Text},
};

/// How many of an unknown program's arguments are tried as the start of a command that it wraps.
const WRAPPER_WORDS: usize = 12;
/// Programs that do harm with no argument, and whose names are hardly ever another program's subcommands.
const HARMFUL_ALONE: [&str; 4] = ["reboot", "poweroff", "halt", "printenv"];
const NEVER_SUBCOMMANDS: [&str; 10] = ["sudo", "git", "gh", "curl", "wget", "scp", "rsync", "npm", "bash", "sh"];
/// Words that sentences have and commands do not.
const PROSE_WORDS: [&str; 24] = [
    "the", "an", "and", "or", "of", "to", "is", "are", "was", "for", "from", "with", "that", "this", "when", "not",
    "it", "in", "on", "be", "should", "why", "how", "what",
];

/// Whether a word has what only a command line has: a flag, a path, an address or an operator.
fn is_technical(word: &str) -> bool {
    word.starts_with(['-', '/', '~', '.', '$', '|', '>', '&', '*']) || word.contains(['/', '@']) || word.ends_with(';')
}

/// Whether the text has a word of prose outside quotes and outside a `for` loop's head.
fn is_prose(text: &str) -> bool {
    let mut unquoted = text.split(['"', '\'']).step_by(2).flat_map(str::split_ascii_whitespace);
    unquoted.any(|word| PROSE_WORDS.contains(&word)) && !text.contains("; do ")
}

/// Whether a flag's name says that its value is for people to read.
fn takes_prose(flag: &str) -> bool {
    let name =
        scan::find_last_byte(flag.as_bytes(), b'-').filter(|_| flag.starts_with('-')).and_then(|at| flag.get(at + 1..));
    matches!(name, Some("m" | "message" | "title" | "body" | "description" | "comment" | "note" | "reason" | "summary"))
}

impl<'a> Analysis<'a> {
    #[inline(never)]
    pub(super) fn run_unknown(&mut self, program: Arg<'a>, args: &[Arg<'a>], world: &mut World<'a>) {
        self.note(Kind::Unknown { what: Unknown::Program, risky: false }, program.text, program.span);
        // macOS finds `RM` as `rm`.
        let lower = &*self.arena.alloc_str(&program.text.raw().to_lowercase());
        match self.program_named(lower) {
            Some(known) => self.run_program(known, program.with(lower), args, world),
            None => {
                self.suspect(args, world);
                self.hand_over(args, world);
            }
        }
    }

    /// Looks among an unknown program's arguments for addresses and for commands.
    fn suspect(&mut self, args: &[Arg<'a>], world: &World<'a>) {
        let is_gap = |_, byte| matches!(byte, b' ' | b'\n');
        let mut previous = "";
        for arg in args {
            let raw = arg.text.raw();
            let (flag, value) = scan::split_once(raw, b'=').filter(|_| raw.starts_with('-')).unwrap_or((previous, raw));
            previous = raw;
            if takes_prose(flag) {
                continue;
            } else if scan::find(value.as_bytes(), 0, |block| block.within(b'\n', b' '), is_gap).is_some() {
                self.guess_command_line(arg.with(value), world);
            } else if is_address(value) {
                self.note(Kind::Unknown { what: Unknown::Argument, risky: true }, Text::new(value), arg.span);
            }
        }
        self.guess_wrapped(args, world);
    }

    fn is_command_name(&self, word: &str) -> bool {
        let is_installed = scan::find_byte(word.as_bytes(), 0, b'/').is_none_or(|at| at == 0);
        is_installed && self.program_named(paths::name(word)).is_some()
    }

    /// Judges the known commands among the words.
    pub(super) fn guess_wrapped(&mut self, args: &[Arg<'a>], world: &World<'a>) {
        let after_dashes = args.iter().position(|arg| arg.text.raw() == "--").map(|at| at + 1);
        for start in (0..args.len().min(WRAPPER_WORDS)).chain(after_dashes.filter(|at| *at >= WRAPPER_WORDS)) {
            let Some(wrapped @ [first, rest @ ..]) = args.get(start..) else { continue };
            let name = first.text.raw();
            if !self.is_command_name(name) {
                continue;
            }
            let is_value =
                start.checked_sub(1).and_then(|at| args.get(at)).is_some_and(|flag| flag.text.raw().starts_with('-'));
            let is_long_flag = |word: &Arg<'a>| word.text.raw().starts_with("--");
            let has_operand = !(rest.iter().all(is_long_flag) || is_value && rest.first().is_some_and(is_long_flag));
            let follows_subcommand = start == 1
                && args.first().is_some_and(|word| {
                    let word = word.text.raw();
                    word.starts_with(|c: char| c.is_ascii_lowercase()) && !matches!(word, "run" | "exec")
                });
            // In `tool service list` or `tool env`, the name is more likely a subcommand.
            let is_plain = after_dashes == Some(start)
                || name.starts_with('/')
                || HARMFUL_ALONE.contains(&name)
                || (!rest.is_empty() && NEVER_SUBCOMMANDS.contains(&name))
                || (has_operand && !follows_subcommand && !is_everyday_word(name));
            if is_plain
                || (!rest.is_empty() && !is_everyday_word(name))
                || rest.iter().any(|word| is_technical(word.text.raw()))
            {
                let mut run =
                    |this: &mut Self| this.nested(first.span, |this| this.run_external(wrapped, &mut { *world }));
                self.guess(is_plain, &mut run);
            }
            // The rest are that command's own arguments, unless its name was a subcommand or a flag's value.
            let may_be_subcommand = start == 0
                && !NEVER_SUBCOMMANDS.contains(&name)
                && rest.first().is_some_and(|next| self.is_command_name(next.text.raw()));
            if is_plain && !may_be_subcommand && (!is_value || after_dashes == Some(start)) {
                return;
            }
        }
    }

    /// Judges one word that reads as a whole command line.
    fn guess_command_line(&mut self, line: Arg<'a>, world: &World<'a>) {
        let raw = line.text.raw();
        let mut words = raw.split_ascii_whitespace().skip_while(|word| word.contains('='));
        let Some(name) = words.next() else { return };
        let is_command =
            self.is_command_name(name) || matches!(name, "cd" | "echo" | "export" | "exec" | "eval" | "source");
        let is_plain = !is_everyday_word(name) || words.any(is_technical);
        if (is_command || name.starts_with("./")) && is_plain && !is_prose(raw) {
            self.guess(true, &mut |this| this.run_spelled_shell("bash", line, &[], world));
        } else if !is_prose(raw)
            && raw.split_ascii_whitespace().any(|word| word.starts_with('-') || word.starts_with("~/"))
        {
            let words: Vec<_> =
                raw.split_ascii_whitespace().map(|word| line.with(word.trim_matches(['"', '\'']))).collect();
            words.into_iter().for_each(|word| self.mention(world.cwd, word));
        }
    }

    /// Keeps only what is a reason to object. Unless it `is_plain` that this is a command, only harm to files counts.
    fn guess(&mut self, is_plain: bool, work: &mut dyn FnMut(&mut Self)) {
        // Each word of a guess could start another.
        if self.guesses >= 2 {
            return;
        }
        let stdin = self.stdin;
        self.guesses += 1;
        self.keeping(work, &|fact| match fact.kind {
            Kind::Unknown { what: Unknown::Argument, .. } | Kind::Limit(_) => true,
            Kind::Unknown { .. } | Kind::RunCode | Kind::File(Access::List | Access::Execute, _) => false,
            Kind::File(..) | Kind::RunDownload | Kind::Lose(_) => !has_unknown_place(fact),
            _ => is_plain && !has_unknown_place(fact),
        });
        self.guesses -= 1;
        self.stdin = stdin;
    }

    /// Does `work`, and keeps those of its facts that are `wanted`.
    pub(super) fn keeping(&mut self, work: &mut dyn FnMut(&mut Self), wanted: &dyn Fn(&Fact<'a>) -> bool) {
        let known = self.facts.len();
        work(self);
        let found = self.facts.split_off(known.min(self.facts.len()));
        self.facts.extend(found.into_iter().filter(wanted));
    }

    /// Gives arguments and standard input to code that we cannot see.
    pub(super) fn hand_over(&mut self, args: &[Arg<'a>], world: &mut World<'a>) {
        args.iter().for_each(|arg| self.mention(world.cwd, *arg));
        let output = Stream::Text(self.stdin.blurred());
        self.print(world, output);
    }

    /// Notes the paths that a word may hold: whole, after `=`, `@` or a short flag, or in a list such as `a,b` or `a:b`.
    pub(super) fn mention(&mut self, folder: Text<'a>, word: Arg<'a>) {
        let (raw, bytes) = (word.text.raw(), word.text.raw().as_bytes());
        let is_break = |_, byte| matches!(byte, b' ' | b'\n' | b'=' | b'@' | b',' | b':');
        let select = |block: scan::Block| block.within(0, b' ') | block.within(b':', b'@') | block.equal(b',');
        let mut start =
            if matches!(bytes, [b'-', letter, b'.' | b'/' | b'~', ..] if letter.is_ascii_alphabetic()) { 2 } else { 0 };
        let suspects_any = self.suspects_any_name;
        let is_suspect = |piece: &&str| may_be_sensitive(piece) || (suspects_any && !piece.starts_with('-'));
        let mut pieces = Vec::new();
        while let Some(at) = scan::find(bytes, start, select, is_break) {
            match bytes.get(at..) {
                // The path of a URL is not on this machine.
                Some([b':', b'/', b'/', ..]) if !raw.get(..at).is_some_and(|scheme| scheme.ends_with("file")) => return,
                Some([b',' | b':', ..]) => pieces.extend(raw.get(start..at).filter(is_suspect)),
                Some([b'=' | b'@', ..]) => {}
                // Prose, unless it starts as a path.
                _ if matches!(bytes.get(start), Some(b'/' | b'.' | b'~')) && raw.len() <= paths::LONGEST => break,
                _ => return,
            }
            start = at + 1;
        }
        for path in pieces.into_iter().chain(raw.get(start..).filter(is_suspect)) {
            // Many programs expand the tilde that the shell left.
            let text = if path.starts_with("~/") { self.with_home(path) } else { Text::new(path) };
            self.touch(Access::Mention, folder, Arg { text, ..word }, None);
        }
    }
}

fn may_be_sensitive(path: &str) -> bool {
    matches!(path.as_bytes(), [b'.' | b'/', ..] | [b'~', b'/', ..] | [b'i', b'd', b'_', ..])
        || paths::from_first_dot(path).is_some()
}

/// Whether a program's name is also a word that other programs use for a subcommand or a value.
fn is_everyday_word(name: &str) -> bool {
    matches!(
        name,
        "env"
            | "service"
            | "install"
            | "kill"
            | "mount"
            | "open"
            | "link"
            | "patch"
            | "watch"
            | "time"
            | "date"
            | "host"
            | "ping"
            | "sync"
            | "top"
            | "at"
            | "make"
            | "find"
            | "sort"
            | "file"
            | "test"
            | "bundle"
            | "task"
            | "script"
            | "screen"
            | "shutdown"
            | "login"
            | "log"
            | "defaults"
            | "security"
            | "route"
            | "ip"
            | "dig"
            | "serve"
            | "http"
            | "https"
            | "mail"
            | "pass"
            | "code"
            | "go"
            | "just"
            | "history"
            | "hash"
            | "enable"
            | "wait"
            | "init"
            | "batch"
            | "say"
            | "stack"
            | "port"
            | "snap"
            | "convert"
            | "import"
            | "fetch"
            | "hostname"
    )
}
