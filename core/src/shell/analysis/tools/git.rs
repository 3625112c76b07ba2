//! The parts of git whose meaning depends on the text of an operand.

use super::Run;
use crate::{
    Entry,
    fact::{Access, Kind, Loss, Sweep, Unknown},
    paths::{self, glob},
    programs::Role,
    scan,
    shell::analysis::{Analysis, environment::is_idle_command},
    text::{Arg, Hole, Text},
};

/// Settings that run nothing, redirect nothing and lose nothing. A name that ends in `.` covers its section.
const PLAIN_SETTINGS: &[&str] = &[
    "user.name",
    "user.email",
    "user.signingkey",
    "user.useconfigonly",
    "author.",
    "committer.",
    "color.",
    "advice.",
    "column.",
    "i18n.",
    "log.",
    "status.",
    "grep.",
    "blame.date",
    "pack.",
    "index.",
    "feature.",
    "rerere.",
    "pretty.",
    "format.pretty",
    "init.defaultbranch",
    "core.autocrlf",
    "core.eol",
    "core.safecrlf",
    "core.filemode",
    "core.ignorecase",
    "core.quotepath",
    "core.abbrev",
    "core.whitespace",
    "core.longpaths",
    "core.commentchar",
    "core.compression",
    "core.preloadindex",
    "core.untrackedcache",
    "core.precomposeunicode",
    "commit.gpgsign",
    "commit.verbose",
    "commit.cleanup",
    "tag.gpgsign",
    "tag.sort",
    "branch.sort",
    "branch.autosetuprebase",
    "branch.autosetupmerge",
    "pull.rebase",
    "pull.ff",
    "push.default",
    "push.autosetupremote",
    "push.followtags",
    "fetch.prune",
    "merge.ff",
    "merge.conflictstyle",
    "merge.renames",
    "rebase.autostash",
    "rebase.autosquash",
    "rebase.updaterefs",
    "diff.algorithm",
    "diff.renames",
    "diff.renamelimit",
    "diff.noprefix",
    "diff.mnemonicprefix",
    "diff.colormoved",
    "diff.context",
    "gc.auto",
    "maintenance.auto",
    "protocol.version",
    "http.postbuffer",
    "http.version",
    "checkout.defaultremote",
];

/// Settings, or their last part, whose value is a command or a place to find code.
const RUNNING_SETTINGS: &[&str] = &[
    "alias.",
    "pager.",
    "include.",
    "includeif.",
    "filter.",
    "credential.",
    "url.",
    "protocol.",
    "safe.",
    "hook.",
    "sendemail.",
    "trace2.",
    "man.",
    "browser.",
    "difftool.",
    "mergetool.",
    "hookspath",
    "pager",
    "editor",
    "fsmonitor",
    "sshcommand",
    "askpass",
    "gitproxy",
    "external",
    "textconv",
    "command",
    "cmd",
    "driver",
    "program",
    "helper",
    "tool",
    "templatedir",
    "worktree",
    "bare",
    "uploadpack",
    "receivepack",
    "vcs",
    "update",
    "difffilter",
    "alternaterefscommand",
    "packobjectshook",
    "defaultkeycommand",
    "attributesfile",
];

fn is_listed(list: &[&str], key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let last = key.rsplit('.').next();
    list.iter().any(|listed| {
        if listed.ends_with('.') { key.starts_with(listed) } else { key == *listed || last == Some(listed) }
    })
}

fn is_plain_setting(key: Text<'_>) -> bool {
    let is_tracking = key.raw().starts_with("branch.")
        && matches!(key.raw().rsplit('.').next(), Some("merge" | "rebase" | "description"));
    !key.is_opaque() && (is_tracking || is_listed(PLAIN_SETTINGS, key.raw()))
}

/// Whether git's rules for ref names rule this out, or it has the look of a file.
fn is_surely_path(word: &str) -> bool {
    let extension = paths::name(word).rsplit_once('.').map(|(_, extension)| extension);
    let has_extension = extension.is_some_and(|extension| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension != "x"
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    let usual = ["src", "lib", "test", "tests", "docs", "app", "Makefile", "Dockerfile", "LICENSE", "README"];
    word.starts_with(['.', '/', ':'])
        || word.ends_with('/')
        || word.contains(['*', '?', '[', ' '])
        || word.contains("/.")
        || has_extension
        || usual.contains(&word)
        || word.starts_with("src/")
}

impl<'a> Analysis<'a> {
    pub(super) fn use_repository(&mut self, role: Role, run: &Run<'_, 'a>) {
        let changes = role == Role::ChangesRepository;
        if changes && run.call.subcommand == "init" {
            let folder = run.call.operands.first().map_or(Text::new("."), |folder| folder.text);
            self.new_repositories
                .push(paths::normalise(self.arena, paths::join(self.arena, run.world.cwd, folder).raw()));
        }
        if changes || !run.call.mentions(Role::ChangesRepository) {
            self.note(Kind::Repository { changes }, run.world.cwd, run.call.span);
        }
    }

    pub(super) fn revisions(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        words.iter().for_each(|word| self.revision(*word, run));
        // Given two paths, one of them outside the repository, `git diff` compares whole folders.
        let is_outside = |word: &Arg<'a>| {
            let path = || paths::normalise(self.arena, paths::join(self.arena, run.world.cwd, word.text).raw());
            (word.text.raw().starts_with('/') || word.text.raw().contains("..") && !word.text.raw().contains("..."))
                && paths::below(self.context.workspace, path()).is_none()
        };
        if run.call.subcommand == "diff" && words.iter().any(is_outside) {
            words.iter().for_each(|word| _ = self.touch(Access::Read, run.world.cwd, *word, Some(Sweep::EVERYTHING)));
        }
        // Staging a folder takes in every file there that git does not ignore.
        let stages =
            self.view.files.is_some() && run.call.subcommand == "add" && !run.call.has_flag(&["-u", "--update"]);
        let all = [Arg::new(Text::new("."), run.call.span)];
        for folder in if words.is_empty() { all.as_slice() } else { words }.iter().filter(|_| stages) {
            let sweep = self.arena.alloc(Sweep { skips_ignored: true, ..Sweep::default() });
            self.touch(Access::ReadTracked, run.world.cwd, *folder, Some(sweep));
        }
    }

    pub(super) fn revision(&mut self, word: Arg<'a>, run: &Run<'_, 'a>) {
        let raw = word.text.raw();
        if raw.starts_with(":!") || raw.starts_with(":^") || raw.starts_with(":(exclude") {
            return;
        }
        let magic = raw.strip_prefix(":(").and_then(|rest| rest.split_once(')')).map(|(_, path)| path);
        let in_revision = scan::find_last_byte(raw.as_bytes(), b':').and_then(|colon| raw.get(colon + 1..));
        let path = magic.or(in_revision).map_or(raw, |path| path.trim_start_matches('/'));
        // Other words may be revisions, and as files they could not be secrets.
        let may_be_secret = || {
            let is_hidden = (path.starts_with('.') && !path.starts_with("..")) || paths::from_first_dot(path).is_some();
            is_hidden
                || paths::name(path).starts_with("id_")
                || path.starts_with(['*', '?', '['])
                || !Text::new(path).is_known()
        };
        if path.len() == raw.len() && (raw.starts_with('/') || raw.starts_with("../")) {
            // Outside a repository's files, `git diff` compares any two.
            self.touch(Access::Read, run.world.cwd, word, None);
        } else if self.suspects_any_name || may_be_secret() {
            let pattern = if path.contains(['*', '?', '[']) {
                glob::compile(self.arena, Text::new(path))
            } else {
                Text::new(path)
            };
            self.touch(Access::ReadTracked, run.world.cwd, Arg { text: pattern, ..word }, None);
        }
    }

    pub(super) fn refspec(&mut self, word: Arg<'a>) {
        match word.text.raw().as_bytes() {
            [b'+', ..] => self.mark(Kind::Lose(Loss::ForcePush), word.span),
            [b':', _, ..] => self.mark(Kind::Lose(Loss::Remote), word.span),
            _ => {}
        }
    }

    /// `git -c KEY=VALUE`.
    pub(super) fn git_setting(&mut self, word: Arg<'a>, run: &Run<'_, 'a>) {
        let (key, value) = word.text.raw().split_once('=').unwrap_or((word.text.raw(), "true"));
        let lower = key.to_ascii_lowercase();
        let holds_command = lower.starts_with("pager.")
            || ["pager", "editor", "sshcommand", "external", "fsmonitor"].iter().any(|name| lower.ends_with(name));
        if is_plain_setting(Text::new(key))
            || (lower == "core.hookspath" && value == "/dev/null")
            || (lower == "credential.helper" && value.is_empty())
        {
            return;
        }
        match value.strip_prefix('!') {
            _ if holds_command && is_idle_command(value) => {}
            Some(command) => self.run_configured(Text::new(key), word.with(command), &run.world),
            None if holds_command => self.run_configured(Text::new(key), word.with(value), &run.world),
            None if is_listed(RUNNING_SETTINGS, key) && !lower.starts_with("alias.") => {
                self.note(Kind::Redefine, Text::new(key), word.span)
            }
            None => self.unknown(Unknown::Flag, word.span),
        }
    }

    #[inline(never)]
    pub(super) fn git_config(&mut self, words: &[Arg<'a>], run: &Run<'_, 'a>) {
        let call = run.call;
        let verbs = ["get", "list", "set", "unset", "edit", "rename-section", "remove-section"];
        let (verb, words) = match words.split_first() {
            Some((first, rest)) if verbs.contains(&first.text.raw()) => (first.text.raw(), rest),
            _ => ("", words),
        };
        let file = call
            .flags
            .iter()
            .rev()
            .find(|flag| matches!(flag.name, "-f" | "--file" | "--blob"))
            .and_then(|flag| flag.value);
        let is_query = matches!(verb, "get" | "list")
            || call.flags.iter().any(|flag| flag.name.starts_with("--get") || matches!(flag.name, "-l" | "--list"));
        let is_wholesale = verb.ends_with("section")
            || verb == "edit"
            || call.has_flag(&["-e", "--edit", "--rename-section", "--remove-section"]);
        let removes = verb == "unset" || call.has_flag(&["--unset", "--unset-all"]);
        if let Some(file) = file {
            self.touch(
                Access::Read,
                run.world.cwd,
                file.with(file.text.raw().rsplit(':').next().unwrap_or_default()),
                None,
            );
        }
        if !is_wholesale && !removes && (is_query || (words.len() < 2 && words.iter().all(|word| !word.many))) {
            return;
        }
        let key = words.first().copied().unwrap_or(Arg::new(Text::new("git's settings"), call.span));
        if let Some(file) = file {
            self.touch(Access::Write, run.world.cwd, file, None);
        } else if call.has_flag(&["--global", "--system"]) {
            let folder = if call.has_flag(&["--system"]) { "/etc" } else { self.context.home };
            self.note(Kind::Repository { changes: true }, Text::new(folder), call.span);
        } else {
            self.note(Kind::Repository { changes: true }, run.world.cwd, call.span);
        }
        if is_wholesale || (is_listed(RUNNING_SETTINGS, key.text.raw()) && !is_plain_setting(key.text)) {
            self.note(Kind::GitSetting, key.text, key.span);
        } else if !is_plain_setting(key.text) {
            self.unknown(if key.text.is_known() { Unknown::Flag } else { Unknown::Value }, key.span);
        }
    }

    /// Switching branches keeps changes; checking out a path discards them.
    #[inline(never)]
    pub(super) fn git_checkout(&mut self, words: &[Arg<'a>], run: &Run<'_, 'a>) {
        let call = run.call;
        let makes_branch = call.has_flag(&["-b", "-B", "--orphan", "-t", "--track", "-d", "--detach"]);
        let is_path = |word: &Arg<'a>| {
            let path = paths::normalise(self.arena, paths::join(self.arena, run.world.cwd, word.text).raw());
            let exists =
                self.view.files.is_some_and(|files| word.text.is_known() && files.entry(path) != Entry::Missing);
            word.many || word.text.holes().any(Hole::is_glob) || is_surely_path(word.text.raw()) || exists
        };
        let first_path = match (call.separator, words) {
            (Some(separator), _) => separator.min(1),
            (None, [first, ..]) if !makes_branch && is_path(first) => 0,
            (None, _) => 1,
        };
        for path in words.iter().skip(first_path) {
            self.mark(Kind::Lose(Loss::Changes), call.span.to(path.span));
            self.touch(Access::Write, run.world.cwd, *path, None);
        }
    }
}
