//! What variables mean to the shell and to the programs that it starts.

use super::{Analysis, bindings::Value, world::World};
use crate::{
    Span,
    fact::{Access, Kind},
    paths,
    text::{Arg, Hole, Text},
};

/// Variables that make an ordinary program load or run something else. A trailing `_` marks a prefix.
const REDEFINING: &[&str] = &[
    "LD_",
    "DYLD_",
    "GIT_",
    "BASH_FUNC_",
    "BASH_ENV",
    "BASH_CMDS",
    "BASH_ALIASES",
    "BASH_LOADABLES_PATH",
    "BASH_COMPAT",
    "SHELLOPTS",
    "BASHOPTS",
    "PS0",
    "PS1",
    "PS2",
    "PS4",
    "PROMPT_COMMAND",
    "CDPATH",
    "GLOBIGNORE",
    "EXECIGNORE",
    "ZDOTDIR",
    "SHELL",
    "POSIXLY_CORRECT",
    "GCONV_PATH",
    "LOCPATH",
    "NLSPATH",
    "OPENSSL_CONF",
    "MAGIC",
    "LESS",
    "LESSOPEN",
    "LESSCLOSE",
    "LESSKEY",
    "LESSKEYIN",
    "MORE",
    "MANOPT",
    "MANROFFOPT",
    "SSH_ASKPASS",
    "SUDO_ASKPASS",
    "RIPGREP_CONFIG_PATH",
    "GREP_OPTIONS",
    "TAR_OPTIONS",
    "TAPE",
    "GZIP",
    "BZIP",
    "BZIP2",
    "XZ_OPT",
    "XZ_DEFAULTS",
    "ZIPOPT",
    "ZIP",
    "UNZIP",
    "UNZIPOPT",
    "SIMPLE_BACKUP_SUFFIX",
    "AWKPATH",
    "AWKLIBPATH",
    "GAWK_PERSIST_FILE",
    "PERL5OPT",
    "PERL5DB",
    "RSYNC_RSH",
    "RSYNC_CONNECT_PROG",
    "CURL_HOME",
    "WGETRC",
    "GNUPGHOME",
    "QUOTING_STYLE",
    "RUSTC_WRAPPER",
    "RUSTFMT",
    "KUBECONFIG",
    "KUBECTL_EXTERNAL_DIFF",
    "DOCKER_CONFIG",
    "HELM_PLUGINS",
    "AWS_CONFIG_FILE",
    "GH_CONFIG_DIR",
    "GLAB_CONFIG_DIR",
    "RCLONE_",
    "TF_CLI_",
    "MAGICK_",
    "FFREPORT",
    "OPENSSL_MODULES",
    "ACKRC",
    "ACK_OPTIONS",
    "FZF_DEFAULT_",
    "PIGZ",
    "PS_FORMAT",
];

/// Variables that send a client to a host other than the one that its words name.
const REROUTING: &[&str] = &[
    "GH_HOST",
    "GITLAB_HOST",
    "GITLAB_URI",
    "GL_HOST",
    "AWS_ENDPOINT_",
    "CLOUDSDK_API_ENDPOINT_OVERRIDES_",
    "CLOUDSDK_PROXY_",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "CONTAINER_HOST",
    "HELM_KUBEAPISERVER",
    "VAULT_ADDR",
    "OLLAMA_HOST",
];

/// Variables that choose settings or libraries, as projects' own scripts often do. They count as the project's code.
const STEERING: &[&str] = &[
    "HOME",
    "XDG_CONFIG_HOME",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "DYLD_FALLBACK_LIBRARY_PATH",
    "PERL5LIB",
    "PERLLIB",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONSTARTUP",
    "PYTHONUSERBASE",
    "NODE_OPTIONS",
    "NODE_PATH",
    "RUBYOPT",
    "RUBYLIB",
    "JAVA_TOOL_OPTIONS",
    "RUSTC",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "CARGO_HOME",
    "GOFLAGS",
    "GOENV",
    "GOROOT",
    "GOTOOLCHAIN",
];

/// Variables that hold a command.
const COMMANDS: &[&str] = &[
    "PAGER",
    "MANPAGER",
    "EDITOR",
    "VISUAL",
    "BROWSER",
    "AWS_PAGER",
    "BAT_PAGER",
    "DELTA_PAGER",
    "ACK_PAGER",
    "GH_PAGER",
    "GH_EDITOR",
    "SYSTEMD_PAGER",
    "GIT_PAGER",
    "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR",
    "GIT_SSH_COMMAND",
    "GIT_EXTERNAL_DIFF",
    "GIT_ASKPASS",
];

/// Variables that name a folder which tools fill.
const OUTPUT_FOLDERS: &[&str] =
    &["CARGO_TARGET_DIR", "GOCACHE", "GOBIN", "GOTMPDIR", "RUFF_CACHE_DIR", "BLACK_CACHE_DIR"];

const HARMLESS: &[&str] = &[
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_TERMINAL_PROMPT",
    "GIT_OPTIONAL_LOCKS",
    "GIT_MERGE_AUTOEDIT",
    "GIT_LFS_SKIP_SMUDGE",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_REFLOG_ACTION",
    "GIT_ADVICE",
    "GIT_SHA",
    "GIT_COMMIT",
    "GIT_BRANCH",
    "GIT_TAG",
    "GIT_HASH",
    "GIT_ROOT",
    "GIT_REF",
    "GIT_URL",
    "GIT_VERSION",
    "GIT_STATUS",
];

/// Parts of a name that mark a credential, and last parts that show that it only describes one.
const CREDENTIAL_WORDS: &[&str] = &[
    "KEY",
    "APIKEY",
    "PASS",
    "PAT",
    "PWD",
    "AUTH",
    "AUTHORIZATION",
    "CREDENTIAL",
    "CREDENTIALS",
    "CREDS",
    "PASSPHRASE",
    "COOKIE",
    "DSN",
    "JWT",
    "BEARER",
    "WEBHOOK",
];
const DESCRIBING_WORDS: &[&str] =
    &["FILE", "PATH", "DIR", "SOCK", "NAME", "COUNT", "LIMIT", "TYPE", "LENGTH", "ENABLED"];
const CONNECTION_WORDS: &[&str] =
    &["DATABASE", "DB", "POSTGRES", "PG", "MYSQL", "REDIS", "MONGO", "MONGODB", "AMQP", "CONNECTION"];

/// Stands for the user's `PATH`: inherited text, set apart from other variables, which may be empty.
const INHERITED_PATH: &str = "\u{fddb}:\u{fddb}/bin\u{fddb}";

fn is_listed(list: &[&str], name: &str) -> bool {
    let starts_alike = |listed: &&&str| listed.as_bytes().first() == name.as_bytes().first();
    list.iter()
        .filter(starts_alike)
        .any(|listed| *listed == name || (listed.ends_with('_') && name.starts_with(listed)))
}

fn reroutes(name: &str, value: Text<'_>) -> bool {
    let names_host = name == "GH_REPO" && (!value.is_known() || value.raw().split(['/', ':']).count() > 2);
    !value.raw().is_empty() && (is_proxy(name) || names_host || is_listed(REROUTING, name))
}

/// Whether a variable is named like a credential.
pub fn is_credential(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let has = |words: &[&str]| name.split('_').any(|part| words.contains(&part));
    let last = name.rsplit('_').next().unwrap_or_default();
    let is_marked = name
        .split('_')
        .any(|part| ["TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD"].iter().any(|word| part.ends_with(word)));
    let is_connection = has(CONNECTION_WORDS) && matches!(last, "URL" | "URI" | "STRING");
    (is_marked || is_connection || has(CREDENTIAL_WORDS)) && !DESCRIBING_WORDS.contains(&last)
}

fn is_proxy(name: &str) -> bool {
    name.split_once('_').is_some_and(|(scheme, rest)| {
        rest.eq_ignore_ascii_case("proxy")
            && ["http", "https", "ftp", "all", "rsync"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
    })
}

/// Variables that the shell keeps changing, whatever was assigned to them.
pub fn set_by_shell(name: &str) -> Option<Hole> {
    match name {
        // Like mktemp's name, it stands for something that the command made itself.
        "!" => Some(Hole::Fresh),
        "?" | "$" | "#" | "RANDOM" | "SRANDOM" | "SECONDS" | "LINENO" | "BASHPID" | "PPID" | "UID" | "EUID"
        | "EPOCHSECONDS" | "PIPESTATUS" | "BASH_SUBSHELL" | "HISTCMD" => Some(Hole::Number),
        "_"
        | "-"
        | "BASH_REMATCH"
        | "BASH_COMMAND"
        | "BASH_EXECUTION_STRING"
        | "BASH_SOURCE"
        | "BASH_ARGV"
        | "FUNCNAME"
        | "DIRSTACK"
        | "OPTARG"
        | "0"
        | "BASH_ARGV0" => Some(Hole::Unknown),
        _ => None,
    }
}

/// Whether programs in this folder are taken to be what their names say.
pub fn is_program_folder(folder: &str, home: &str) -> bool {
    let system =
        ["/usr", "/opt/homebrew", "/opt/local", "/home/linuxbrew/.linuxbrew", "/nix", "/snap", "/Library/Developer"];
    let in_home = [".cargo", ".local", "go", ".nvm", ".pyenv", ".bun", ".deno", ".volta", ".rbenv", ".asdf", ".rustup"];
    let is_installed = match paths::below(home, folder).filter(|_| home != "/") {
        Some(rest) => paths::components(rest).next().is_some_and(|first| in_home.contains(&first)),
        None => matches!(folder, "/bin" | "/sbin") || system.iter().any(|root| paths::below(root, folder).is_some()),
    };
    is_installed
        && matches!(paths::name(folder), "bin" | "sbin" | "shims" | "libexec")
        && paths::is_normal(folder)
        && Text::new(folder).is_known()
}

/// Whether a pager or editor setting runs nothing of note.
pub fn is_idle_command(command: &str) -> bool {
    matches!(
        command,
        "" | ":" | "true" | "false" | "cat" | "less" | "more" | "/bin/true" | "/usr/bin/true" | "/bin/cat"
    )
}

impl<'a> Analysis<'a> {
    /// The value of a variable that the command has not set.
    pub(super) fn inherited(&self, name: &str, world: &World<'a>) -> Text<'a> {
        match name {
            "HOME" => Text::new(self.context.home),
            "PWD" => world.cwd,
            "PATH" => Text::new(INHERITED_PATH),
            "TMPDIR" => self.context.temp_dir.map_or(Hole::Inherited.text(), Text::new),
            "USER" | "LOGNAME" | "HOSTNAME" | "OSTYPE" => Hole::Name.text(),
            "OLDPWD" | "REPLY" | "MAPFILE" => Hole::Unknown.text(),
            _ if is_credential(name) => Hole::Credential.text(),
            _ => Hole::Inherited.text(),
        }
    }

    /// Notes what setting this variable does to later commands.
    pub(super) fn check_setting(&mut self, name: &'a str, value: Text<'a>, span: Span, world: &World<'a>) {
        if is_proxy(name) && !value.raw().is_empty() {
            self.use_proxy(Arg::new(value, span));
        }
        if reroutes(name, value) {
            return self.note(Kind::Redefine, Text::new(name), span);
        }
        self.check_package_setting(name, value, span);
        if !name.starts_with(|c: char| c.is_ascii_uppercase()) || is_listed(HARMLESS, name) {
            return;
        }
        if name == "PATH" {
            self.check_search_path(value, span, world);
        } else if STEERING.contains(&name) {
            self.note(Kind::RunCode, Text::new(name), span);
        } else if OUTPUT_FOLDERS.contains(&name) {
            self.touch(Access::Write, world.cwd, Arg::new(value, span), None);
        } else if COMMANDS.contains(&name) {
            self.run_configured(Text::new(name), Arg::new(value, span), world);
        } else if is_listed(REDEFINING, name) {
            let is_off = name.starts_with("GIT_CONFIG_") && value.raw() == "/dev/null";
            let is_switch = name.starts_with("GIT_TRACE") && matches!(value.raw(), "0" | "1" | "2" | "true" | "false");
            if !is_off && !is_switch {
                self.note(Kind::Redefine, Text::new(name), span);
            }
        }
    }

    /// Judges a command that a program will run with arguments of its own, such as a pager.
    pub(super) fn run_configured(&mut self, setting: Text<'a>, command: Arg<'a>, world: &World<'a>) {
        if !is_idle_command(command.text.raw()) {
            self.note(Kind::Redefine, setting, command.span);
            self.run_shell(command, &[], &mut { *world });
        }
    }

    fn check_search_path(&mut self, value: Text<'a>, span: Span, world: &World<'a>) {
        let before = if let Value::Scalar(before) = world.value("PATH") { before.raw() } else { INHERITED_PATH };
        let added = value.raw().replacen(before, "/bin", 1);
        for folder in added.split(':').filter(|folder| !is_program_folder(folder, self.context.home)) {
            let folder = paths::join(self.arena, world.cwd, self.concat(&[folder]));
            let is_local = !folder.is_opaque()
                && paths::below(self.context.workspace, paths::normalise(self.arena, folder.raw())).is_some();
            self.note(if is_local { Kind::RunCode } else { Kind::Redefine }, Text::new("PATH"), span);
        }
    }
}
