//! Seeded scripts that hide numbered marker commands in nested syntax.

use fastrand::Rng;

/// In a template `§C` is a command, `§W` a word, `§M` a new marker, `§B` a command in backquotes, and `§E` a heredoc
/// delimiter that is unique to the depth.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "§M §W", "echo §W §W", "v=§W", "v=§W §M", "§C; §C", "§C\n§C", "§C && §C", "§C || §C", "§M | §M §W", "§M & §C",
    "( §C )", "{ §C; }", "! §M §W", "if §C; then §C; elif §M; then §M; else §C; fi", "while §C; do §C; done",
    "until §M; do §C; done", "for i in §W; do §C; done", "select i in §W; do §C; done",
    "for ((i = $( §C ); i < 1; i++)); do §C; done", "case §W in a | §W) §C;; (*) §C;& b) §M;; esac",
    "f() { §C; }", "function f { §C; }", "[[ -n §W && a == §W ]]", "[[ §W =~ ^(a|b)$ ]]", "(( $( §C ) + 1 ))",
    "a[$( §C )]=§W", "a=(§W [1]=§W)", "declare -a a=(§W)", "export v=§W", "§M <<< §W", "§M > §W 2>&1",
    "{ §M <<§E\ntext $( §C ) §M\n§E\n}", "{ §M <<-§E\n\t${v:-$( §C )}\n\t§E\n}", "{ §M <<'§E'\n$(a)\n§E\n§C; }",
    "§M # §M\n§C", "§M \\\n §W",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "§W§W", "$( §C )", "\"a $( §C ) b\"", "§B", "<( §C )", ">( §C )", "${v:-§W}", "${v:=§W}", "${v:+§W}", "${v#§W}",
    "${v%%§W}", "${v/a/§W}", "\"${v:-$( §C )}\"", "${v:$( §C )}", "${a[$( §C )]}", "$((1 + $( §C )))", "$[$(§M)]",
    "$\"$( §C )\"",
];

const LEAVES: &[&str] = &["a", "$v", "\"$v\"", "$(§M)", "'$(a)'", "\"\\$(a)\"", "$'\\n'", "*.a", "\\;"];

#[rustfmt::skip]
const NOISE: &[&str] = &[
    "'", "\"", "\\", "`", "$", "(", ")", "{", "}", "[", "]", "\\\n", "\n", " ", "\t", "#", ";", "&", "|", "<", ">", "=",
    "!", "$(", "${", "$((", "((", "))", "$'", "<<", "<<-", "[[ ", " ]]", " in ", "esac", "coproc ", "é", "\0", "\u{1}",
    "\nshopt -s extglob\n", "@(",
];

pub struct Generator {
    random: Rng,
    markers: u32,
}

pub fn is_marker(name: &str) -> bool {
    name.strip_prefix("marker").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), markers: 0 }
    }

    pub fn script(&mut self) -> String {
        let depth = self.random.u32(1..=5);
        self.fill("§C", depth)
    }

    /// A script with a few random insertions, deletions and repeats.
    pub fn damaged_script(&mut self) -> String {
        let mut script: Vec<char> = self.script().chars().collect();
        for _ in 0..self.random.u32(1..=4) {
            let start = self.random.usize(..=script.len());
            let end = script.len().min(start + self.random.usize(1..8));
            let (removed, inserted) = match self.random.u32(..4) {
                0 => (start..end, Vec::new()),
                1 => (start..start, script[start..end].to_vec()),
                _ => (start..start, self.pick(NOISE).chars().collect()),
            };
            script.splice(removed, inserted);
        }
        script.into_iter().collect()
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut pieces = template.split('§');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &self.hole(hole, depth);
            text += rest;
        }
        text
    }

    fn hole(&mut self, kind: &str, depth: u32) -> String {
        let choices = match (kind, depth) {
            ("E", _) => return format!("END{depth}_"),
            ("B", _) => return format!("`{}`", self.hole("C", depth).replace('\\', "\\\\").replace('`', "\\`")),
            ("M", _) | ("C", 0) => {
                self.markers += 1;
                return format!("marker{}", self.markers);
            }
            ("C", _) => COMMANDS,
            (_, 0) => LEAVES,
            _ => WORDS,
        };
        let template = self.pick(choices);
        self.fill(template, depth.saturating_sub(1))
    }
}
