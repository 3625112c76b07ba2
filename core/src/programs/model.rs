//! The compiled form of the program data, shared with the build script. `docs/programs.md` explains each word.
//!
//! Tables refer to each other by index, not by pointer, so loading the binary relocates nothing.

macro_rules! vocabulary {
    ($name:ident { $($variant:ident $word:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn named(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

vocabulary!(Role {
    Text "text", Pattern "pattern", Argument "argument", List "list", Search "search", Operand "operand",
    Read "read", Write "write", Edit "edit", Delete "delete",
    ReadTree "read-tree", WriteTree "write-tree", EditTree "edit-tree", DeleteTree "delete-tree",
    MakeFolder "make-folder", RemoveFolder "remove-folder", Attributes "attributes", Archive "archive",
    Repack "repack",
    Copy "copy", Move "move", Link "link", Target "target", Into "into", Suffix "suffix",
    Only "only", Skip "skip", SkipFolder "skip-folder", Chdir "chdir", Base "base",
    Network "network", Send "send", Download "download", Host "host", Data "data", Package "package",
    Module "module", Task "task", Process "process",
    Command "command", Tool "tool", Shell "shell", Script "script", Code "code",
    Sed "sed", Awk "awk", Jq "jq", Perl "perl", Variable "variable",
    Revision "revision", Refspec "refspec", Setting "setting", GitConfig "git-config", GitCheckout "git-checkout",
    Find "find", Xargs "xargs", Bash "bash", Env "env", Mktemp "mktemp", Date "date", Basename "basename",
    Dirname "dirname", Cut "cut", Realpath "realpath", Placeholder "placeholder", Delimiter "delimiter",
    Database "database", Patch "patch", InstallScripts "install-scripts",
    RunsCode "runs-code", Privilege "privilege", System "system", Environment "environment", Credential "credential",
    Repository "repository", ChangesRepository "changes-repository", Hooks "hooks", Redefines "redefines",
    Unknown "unknown",
    LoseChanges "lose changes", LoseUntracked "lose untracked", LoseStash "lose stash", LoseBranch "lose branch",
    LoseHistory "lose history", LoseForcePush "lose force-push", LoseRemote "lose remote", LoseData "lose data",
});

vocabulary!(Modifier {
    Instead "instead", Recursive "recursive", Follows "follows", SkipsHidden "skips-hidden",
    SkipsIgnored "skips-ignored", Hidden "hidden", Ignored "ignored", NamesOnly "names-only",
    PrefersStdin "prefers-stdin", Creates "creates", Symbolic "symbolic", NoTargetFolder "no-target-folder",
    Merges "merges", Prunes "prunes", RemotePaths "remote-paths", Interpreter "interpreter", Ordered "ordered",
    Bundled "bundled", Open "open", Risky "risky", PrefersLocal "prefers-local", PrintsContent "prints-content",
    Unskips "unskips", ModesFirst "modes-first", Sends "sends", Posts "posts", Gets "gets", Carries "carries",
    Unbundled "unbundled",
});

vocabulary!(Prints {
    Text "text", Input "input", Lines "lines", Numbered "numbered", Number "number", Count "count", Name "name",
    Paths "paths", Entries "entries", Tracked "tracked", RepositoryRoot "repository-root", Nothing "nothing",
    Toolchain "toolchain",
});

impl Role {
    /// Whether a flag with this role stands in for the operand that would hold the pattern or program.
    pub fn is_program(self) -> bool {
        Self::PROGRAMS & self.bit() != 0
    }

    /// Whether the words after an operand with this role are not the program's own flags.
    pub fn takes_the_rest(self) -> bool {
        matches!(self, Self::Command | Self::Tool | Self::Script | Self::Shell | Self::Xargs | Self::Env)
    }

    /// Whether code, and not the data, knows the flags that come with this role.
    pub fn has_own_grammar(self) -> bool {
        matches!(self, Self::Find | Self::Bash)
    }

    pub const PROGRAMS: u128 = Self::Pattern.bit()
        | Self::Code.bit()
        | Self::Script.bit()
        | Self::Sed.bit()
        | Self::Awk.bit()
        | Self::Jq.bit()
        | Self::Perl.bit();

    pub const fn bit(self) -> u128 {
        1 << self as u8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Modifiers(pub u64);

impl Modifiers {
    pub fn has(self, modifier: Modifier) -> bool {
        self.0 & (1 << modifier as u32) != 0
    }

    pub fn insert(&mut self, modifier: Modifier) {
        self.0 |= 1 << modifier as u32;
    }

    pub fn remove(&mut self, modifier: Modifier) {
        self.0 &= !(1 << modifier as u32);
    }
}

/// A start and a length in one of the tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run(pub u32, pub u32);

impl Run {
    #[inline(always)]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        table.get(self.0 as usize..self.0 as usize + self.1 as usize).unwrap_or_default()
    }
}

/// A set of described programs.
#[derive(Clone, Copy, Debug)]
pub struct Tables<'t> {
    pub text: &'t str,
    pub roles: &'t [Role],
    pub directives: &'t [Directive],
    pub behaviours: &'t [Behaviour],
    pub cases: &'t [Case],
    pub owners: &'t [u16],
    pub programs: &'t [Program],
    pub slots: &'t [Slot],
    pub buckets: &'t [u16],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Directive {
    pub role: Role,
    /// Text of a fixed target; empty if the role applies to a flag's value.
    pub fixed: Run,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operands {
    pub roles: Run,
    /// Which role takes any number of operands.
    pub repeated: Option<u8>,
    /// Some role ends the sorting of words.
    pub cuts_short: bool,
}

/// Patterns, and the behaviour or subcommand of a word that fits them.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub patterns: Run,
    pub target: u16,
}

/// The behaviours that every table starts with: nothing, then these two.
pub const FETCHES: u16 = 1;
pub const SENDS: u16 = 2;

/// The names under which the cases for operands are kept among the flags.
pub const FIRST_OPERAND: &str = "first";
pub const ANY_OPERAND: &str = "any";

/// One list of directives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Behaviour {
    pub modifiers: Modifiers,
    pub prints: Option<Prints>,
    pub directives: Run,
    /// A bit for each role among the directives.
    pub roles: u128,
    pub operands: Option<Operands>,
    /// Behaviours that take this one's place for certain values.
    pub cases: Run,
    /// A value that fits no case is unknown.
    pub needs_case: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Program {
    /// Programs whose flags count, this one first.
    pub flag_owners: Run,
    pub operands: Operands,
    pub does: u16,
    pub always: u16,
    pub bare: u16,
    /// Subcommands that are named by a pattern. One that leads back here is a group.
    pub patterned: Run,
    pub has_subcommands: bool,
    /// Has subcommands that look like flags, such as `pacman -Q`.
    pub has_dashed_subcommands: bool,
    pub has_operand_cases: bool,
    /// Has operands such as dd's `of=FILE`.
    pub has_keys: bool,
    /// Has flags such as Go's `-run`, which must be tried before bundles.
    pub has_single_dash_words: bool,
    /// Some flag does more than read, so a word known only at run time could hide an effect.
    pub has_potent_flags: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    None,
    Optional,
    One,
    Two,
}

/// An entry of the one hash table, which maps an owner and a name to a subcommand or to a flag's behaviour.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub key: u64,
    pub name: Run,
    pub owner: u16,
    pub value: u16,
    /// `None` for a program or subcommand.
    pub arity: Option<Arity>,
}

/// The owner of top-level programs.
pub const ROOT: u16 = u16::MAX;

/// A name's bytes in one word: all of them if it has at most eight, and otherwise the first and last four.
#[inline]
pub fn key(name: &[u8]) -> u64 {
    match (name.first_chunk(), name.last_chunk(), name) {
        (Some(first), Some(last), _) => {
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32
        }
        (.., [a, b, c]) => u64::from_le_bytes([*a, *b, *c, 0, 0, 0, 0, 0]),
        (.., [a, b]) => u64::from_le_bytes([*a, *b, 0, 0, 0, 0, 0, 0]),
        (.., [a]) => u64::from(*a),
        _ => 0,
    }
}

#[inline]
pub fn hash(owner: u16, key: u64) -> usize {
    let product = u128::from(key ^ u64::from(owner).wrapping_mul(0x9e37_79b9_7f4a_7c15)) * 0xd6e8_feb8_6659_fd93;
    (product ^ product >> 64) as usize
}
