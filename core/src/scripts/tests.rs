use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use super::{Use, awk, jq, perl, sed};

type Scan = for<'a> fn(&'a str, &mut dyn FnMut(Use<'a>));
type Table = &'static [(&'static str, &'static str)];

const SED: Table = &[
    ("1,20p", ""),
    ("", ""),
    ("$!N; /a/I,+2 { s/w/e/2gI; y/ab/we/ }; 0~3d; q5", ""),
    (r"\,w x,d; s|a\|w|b|", ""),
    ("s/[/]w x/y/", ""),
    ("s/[^]/[:alpha:]/]/w x/", ""),
    (r"s/[\]/x/w out", "write out"),
    ("s/a/[/w out]/", "write out]/"),
    ("s/é/ü/ g w a b;p}", "write a b;p}"),
    ("s/a/b\\\nw x/", ""),
    ("/a/r in\n$R more\nW out", "read in, read more, write out"),
    ("1e ls; id", "shell ls; id"),
    ("e", "computed"),
    (r"e l\x73", "computed"),
    ("s/a/b/ge", "computed"),
    ("# w x\np # w y", ""),
    ("# a\\\nw x", "write x"),
    ("1a text; w x", ""),
    ("1i\\\nw x\\\nw y\nw z", "write z"),
    ("a\\\\\nw x", "write x"),
    ("a\\ \nw x", "write x"),
    (":a;N;$!ba;s/\\n/ /g", ""),
    (":a;w x", "write x"),
    (":a w x", "write x"),
    (":a;/b/{ba};w x", "write x"),
    ("w x\nk", "unreadable, write x"),
    ("s/a/b", "unreadable"),
    ("s/[a/b/", "unreadable"),
    ("pw x", "unreadable"),
    ("w", "unreadable"),
    ("y/[/]/abc/", "unreadable"),
];

/// Scripts in which BSD sed finds a command that is text to GNU sed.
const BSD_SED: Table =
    &[(":a;i\\\nw x", "write x"), ("bx;s/a/\\\nw x/\n:x", "write x/"), ("a\\ \na\\\\\\\\\nw x", "write x")];

const AWK: Table = &[
    ("{print $1}", ""),
    ("NR>1 && $3 < 5 { n += $2 / 2; $1 /= 2 } END { print n / NR, (n > 1), a[n > 1], n >= 1 }", ""),
    ("{ print; if (a > b) c++ }\n{ print $1\n x = a > b }", ""),
    (r#"/"|system\/(x)/ { print "a > b | system(\"x\")" } # system("x")"#, ""),
    (r#"{ sub(/[^/]*$/, ""); gsub(/[][]/, "") }"#, ""),
    (r#"{ x = a / 2; system("id"); y = b / 2 }"#, "shell id"),
    (r#"{ x = (a) / 2; system("id"); y = b++ / 2 }"#, "shell id"),
    ("{ $1 /= 2; n /= 2; a[$1] /= 2; print 1 / 2 }", ""),
    (r#"{ a++ /"/; system("id") } #""#, "unreadable"),
    (r#"{ -a /="/; system("id") } #""#, "unreadable"),
    (r#"{ print 1system ("a \"b\"") }"#, r#"shell a "b""#),
    (r#"{ system("rm " $1) }"#, "computed"),
    (r#"{ system("\162m") }"#, "computed"),
    (r#"{ print > "a"; printf("%s", $1) >> "b" }"#, "write a, write b"),
    ("{ print $1,\n $2 > \"a\" }", "write a"),
    ("{ print $1 && # c\n $2 > \"a\" }", "write a"),
    (r#"{ print > "a" $1 }"#, "computed"),
    ("{ print > \"a\" \\\n $1 }", "computed"),
    ("{ print > $1 }", "computed"),
    (r#"{ print | "sort -u" }"#, "shell sort -u"),
    (r#"{ print |& "cat" }"#, "shell cat"),
    (r#"{ while (("ls" | getline x) > 0) n++ }"#, "shell ls"),
    (r#"{ if (a) "ls" | getline }"#, "shell ls"),
    (r#"{ "rm " "ls" | getline }"#, "computed"),
    ("{ c | getline }", "computed"),
    (r#"{ while ((getline a[i < 1] < "in") > 0) n++ }"#, "read in"),
    ("{ getline; if (a < b) n++; if ((getline x) < 1) exit }", ""),
    ("{ getline < f }", "computed"),
    (r#"{ print > "/inet/tcp/0/example.com/80" }"#, "computed"),
    (r#"{ print ENVIRON["HOME"] }"#, "variable HOME"),
    ("{ for (k in ENVIRON) print k }", "environment"),
    (r#"{ ENVIRON["PATH"] = "."; system("ls") }"#, "computed, shell ls, variable PATH"),
    ("FILENAME == ARGV[1] { next }", ""),
    (r#"BEGIN { ARGV[1] = ".env" }"#, "computed"),
    (r#"BEGIN { sub(/a/, "b", ARGV[1]) }"#, "computed"),
    (r#"BEGIN { x = ARGV[1] = ".env" }"#, "computed"),
    ("{ print SYMTAB[a][b] }", "computed, environment"),
    (r#"{ f = "system"; @f("id") }"#, "computed"),
    (r#"@load "filefuncs""#, "code"),
    (r#"@include "a.awk""#, "code"),
    (r#"{ if (a) /"/; system("id") } #""#, "unreadable"),
    (r#"{ print length /"/; system("id") } #""#, "unreadable"),
    (r#"{ print 1 /="/; system("id") } #""#, "unreadable"),
    (r#"{ print "a }"#, "unreadable"),
];

const JQ: Table = &[
    (".env, .a.env, .include, $env, \"env $ENV\" # env", ""),
    ("{env: .a, include: 1} | {name, env, b}", ""),
    ("env", "environment"),
    ("$ ENV", "environment"),
    ("{$ENV}", "environment"),
    ("{a: env}", "environment"),
    ("{a: if . then 1, env, 2 else 3 end}", "environment"),
    ("path(.[1, env:])", "environment"),
    (r#"env.A, $ENV["B"], $ENV."C""#, "variable A, variable B, variable C"),
    (r#"env["A" + .b]"#, "environment"),
    (r#""a \("b \((1), env.A) env") env""#, "variable A"),
    (r#""\\(env)""#, ""),
    (r#"import "a" as a; ."#, "code"),
    (r#"include "a"; ."#, "code"),
    ("# \\\n\"\nenv # \"", "unreadable"),
    ("\"a", "unreadable"),
    ("(]", "unreadable"),
];

const PERL: Table = &[
    (r"s/(a|b$)\/c$/$1 ${2}[x] $& \$x a\@b.c/gi; tr/a-z/A-Z/; y/a//d", ""),
    ("s{a{2}} {b}g; s#a#b#; s@a@b@", ""),
    (r#"print if /a/ .. /b/; next unless $. > 3 && !m|x|; print "$1\n" if $_ =~ /(a)/"#, ""),
    ("1 while s/a/b/", ""),
    ("s/a/b/e", "code"),
    ("s/a/@{[ `id` ]}/", "code"),
    (r"s/a/${\ `id`}/", "code"),
    (r"s/a/$ {\ `id`}/", "code"),
    ("s/a/$x[`id`]/", "code"),
    ("s/a/$x'y[`id`]/", "code"),
    (r"s/a/\1[`id`]/", "code"),
    ("s/a/$x->[`id`]/", "code"),
    ("s/a/$ENV{TOKEN}/", "code"),
    (r"s{a}{@\{[ `id` ]\}}", "code"),
    (r"s@a@\@{[ `id` ]}@", "code"),
    (r"s/a/\c\@{[ `id` ]}/", "code"),
    ("/(?{ `id` })/", "code"),
    ("print <a>", "code"),
    ("say /`id`/i", "code"),
    ("print `id`", "code"),
    ("s/a/b/; unlink", "code"),
    ("s/a/b", "code"),
];

const LANGUAGES: [(Scan, Table); 5] =
    [(sed::scan, SED), (sed::scan, BSD_SED), (awk::scan, AWK), (jq::scan, JQ), (perl::scan, PERL)];

fn describe(scan: Scan, script: &str) -> String {
    let mut uses = BTreeSet::new();
    scan(script, &mut |found| {
        uses.insert(match found {
            Use::Read(path) => format!("read {path}"),
            Use::Write(path) => format!("write {path}"),
            Use::Shell(command) => format!("shell {command}"),
            Use::Variable(name) => format!("variable {name}"),
            other => format!("{other:?}").to_lowercase(),
        });
    });
    Vec::from_iter(uses).join(", ")
}

/// Seeded splices of a table's scripts.
fn mutations(table: Table) -> impl Iterator<Item = String> {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |bound: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state % bound as u64) as usize
    };
    let scripts: Vec<Vec<char>> = table.iter().map(|(script, _)| script.chars().collect()).collect();
    std::iter::from_fn(move || {
        let mut script = scripts.get(below(scripts.len()))?.clone();
        for _ in 0..=below(3) {
            let donor = scripts.get(below(scripts.len()))?;
            let start = below(script.len() + 1);
            let end = script.len().min(start + below(3));
            script.splice(start..end, donor.iter().copied().skip(below(donor.len() + 1)).take(below(6)));
        }
        Some(script.into_iter().collect())
    })
}

#[test]
fn scripts_report_their_uses() {
    for (scan, table) in LANGUAGES {
        for (script, expected) in table {
            assert_eq!(describe(scan, script), *expected, "{script:?}");
        }
    }
}

#[test]
fn mutated_scripts_report_whole_names() {
    for (scan, table) in LANGUAGES {
        for script in mutations(table).take(20_000) {
            scan(&script, &mut |found| {
                if let Use::Read(name) | Use::Write(name) = found {
                    assert!(!name.is_empty() || script.contains("\"\""), "{script:?}");
                }
            });
        }
    }
}

#[test]
fn deep_nesting_needs_no_stack() {
    let nested = format!("{}1{}", "(".repeat(1 << 20), ")".repeat(1 << 20));
    assert_eq!(describe(awk::scan, &nested), "");
    assert_eq!(describe(perl::scan, &nested), "");
    assert_eq!(describe(jq::scan, &nested), "unreadable");
    assert_eq!(describe(sed::scan, &"{:a;".repeat(1 << 20)), "");
}

/// With `--sandbox`, GNU sed rejects the commands that use files or run programs as it parses them.
#[test]
fn gnu_sed_finds_nothing_that_we_miss() {
    let complaint = |script: &str| {
        let mut sed = Command::new("sed");
        let output = sed.args(["--sandbox", "-n", "-e", script]).env("LC_ALL", "C").stdin(Stdio::null()).output();
        output.map(|output| String::from_utf8_lossy(&output.stderr).into_owned()).unwrap_or_default()
    };
    let is_refused = |script: &str| complaint(script).contains("disabled in sandbox mode");
    if !is_refused("e") {
        eprintln!("skipped: sed is not GNU sed");
        return;
    }
    for (script, expected) in SED.iter().filter(|(_, expected)| *expected != "unreadable") {
        assert_eq!(is_refused(script), !expected.is_empty(), "{script:?}");
    }
    for script in mutations(SED).filter(|script| describe(sed::scan, script).is_empty()).take(500) {
        assert!(!is_refused(&script), "{script:?}");
    }
}
