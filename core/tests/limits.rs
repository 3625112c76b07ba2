//! Bad and huge input gets an answer on a small stack, and that answer is never allow.

use loadwall_core::{Action, Context, Decision, Policy, Verdict, limits};

fn check(command: String) -> Decision {
    let check =
        move || Policy::default().check(&Action::shell(command), &Context::new("/home/dev/project", "/home/dev"));
    // Unoptimised frames are several times larger.
    let stack = if cfg!(debug_assertions) { 4 << 20 } else { 256 << 10 };
    std::thread::Builder::new().stack_size(stack).spawn(check).unwrap().join().unwrap()
}

#[track_caller]
fn assert_past_limit(command: String, limit: &str) {
    let start: String = command.chars().take(60).collect();
    let decision = check(command);
    assert_eq!(decision.verdict, Verdict::Deny, "{start}");
    assert!(
        decision.findings.iter().any(|found| found.rule == "input.limit" && found.message.contains(limit)),
        "{start}: {:?}",
        decision.findings.first()
    );
}

const NESTINGS: &[(&str, &str)] = &[
    ("( ", " )"),
    ("{ ", "; }"),
    ("{ ", "; } 2>/dev/null | cat"),
    ("echo $(", ")"),
    ("A=1 echo \"$(", ")\" 2>&1 | cat"),
    ("x=$(", ")"),
    ("export x=$(", ")"),
    ("cat <(", ")"),
    ("echo > /dev/null 2> >(", ")"),
    ("cat <<< \"$(", ")\""),
    ("if true; then ", "; fi"),
    ("while true; do ", "; done"),
    ("for x in a; do ", "; done"),
    ("case x in x) ", ";; esac"),
    ("[[ -n $(", ") ]]"),
    ("env ", ""),
    ("command ", ""),
    ("eval ", ""),
    ("timeout 5 ", ""),
    ("xargs -I{} ", ""),
    ("find . -maxdepth 0 -exec ", ""),
    ("echo ${x:-", "}"),
    ("echo ${x#$(", ")}"),
    ("echo $((1 + $(", ")))"),
    ("a=($(", "))"),
];

fn nested((open, close): (&str, &str), depth: usize, inner: &str) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

#[test]
fn nesting_is_followed_up_to_the_limit_and_denied_past_it() {
    for &nesting in NESTINGS {
        let inner = if nesting.1 == "}" { "$(cat .env)" } else { "cat .env" };
        let found = check(nested(nesting, 20, inner));
        assert!(found.findings.iter().any(|found| found.rule == "secret.read"), "{nesting:?}: {found:?}");
        for depth in 30..=66 {
            assert_eq!(check(nested(nesting, depth, inner)).verdict, Verdict::Deny, "{nesting:?} {depth}");
        }
        assert_past_limit(nested(nesting, 2_000, "ls"), "limit");
    }
    assert!(check(nested(("( ", " )"), 64, "ls")).is_allowed());
    assert_past_limit(nested(("( ", " )"), 65, "ls"), "nesting depth 64");
}

#[test]
fn calls_and_shells_count_as_nesting() {
    let chain: String = (0..100).map(|n| format!("f{n}() {{ A=1 f{} 2>&1 | cat; }}; ", n + 1)).collect();
    assert_past_limit(chain + "f0", "nesting depth 64");
    assert_past_limit("x='eval $x'; eval $x".into(), "nesting depth 64");
    assert_past_limit("export x='bash -c \"$x\"'; bash -c \"$x\"".into(), "nesting depth 64");
    assert_past_limit("export x='git -c core.pager=\"$x\" log 2>&1 | cat'; eval $x".into(), "nesting depth 64");
    assert_past_limit("echo 'A=1 sh a.sh 2>&1 | cat' > a.sh; sh a.sh".into(), "nesting depth 64");
    assert_past_limit("echo '. a.sh' > a.sh; . a.sh".into(), "nesting depth 64");
    assert_past_limit("export x='awk \"BEGIN { system(\\\"eval \\$x\\\") }\"'; eval $x".into(), "nesting depth 64");
    assert_past_limit("x='${x@P}'; echo ${x@P}".into(), "nesting depth 64");
}

#[test]
fn size_is_limited() {
    let heredoc = |bytes: usize| format!("cat > a.txt <<'E'\n{}\nE", "x".repeat(bytes - 20));
    assert!(check(heredoc(limits::INPUT_BYTES)).is_allowed());
    assert_past_limit(heredoc(limits::INPUT_BYTES + 1), "8 MiB");
    let write = Action::Write { path: "a.txt".into(), content: Some("x".repeat(limits::INPUT_BYTES + 1).into()) };
    assert_eq!(Policy::default().check(&write, &Context::new("/project", "/home/dev")).findings[0].rule, "input.limit");
}

#[test]
fn brace_expansion_is_limited() {
    assert!(check("echo {1..4096}".into()).is_allowed());
    assert!(check(format!("echo {}", "{a,b}".repeat(12))).is_allowed());
    assert_past_limit("echo {1..4097}".into(), "4096 words");
    assert_past_limit("echo {1..9223372036854775807}".into(), "4096 words");
    assert_past_limit(format!("echo {}", "{a,b}".repeat(13)), "4096 words");
}

#[test]
fn work_that_multiplies_is_limited() {
    assert_past_limit(format!("x=a; {}", "x=$x$x; ".repeat(80)), "extra steps");
    assert_past_limit(format!("x=(a); {}", "x=(\"${x[@]}\" \"${x[@]}\"); ".repeat(80)), "extra steps");
    assert_past_limit(nested(("for x in a b c d; do ", "; done"), 30, "ls"), "extra steps");
    let doubling: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect();
    assert_past_limit(doubling + "f40() { :; }; f0", "extra steps");
}

#[test]
fn long_flat_input_is_judged_to_its_end() {
    for piece in
        ["ls; ", "ls | ", "ls && ", "ls & ", "cd /tmp; ", "x=1\n", "if a; then x=1; fi; ", "f() { ls; }; ", "touch a; "]
    {
        let found = check(piece.repeat(20_000) + "cat /etc/shadow");
        assert_eq!(found.findings[0].rule, "secret.read", "{piece}");
    }
}

#[test]
fn what_is_not_text_is_denied() {
    let context = Context::new("/home/dev/project", "/home/dev");
    let actions = [
        Action::shell("ls\0"),
        Action::shell("ls \u{fdd0}"),
        Action::read("a\0b"),
        Action::write(""),
        Action::argv([""; 0]),
    ];
    for action in actions {
        assert_eq!(Policy::default().check(&action, &context).findings[0].rule, "input.invalid", "{action:?}");
    }
    let relative = Context::new("project", "/home/dev");
    assert_eq!(Policy::default().check(&Action::shell("ls"), &relative).verdict, Verdict::Deny);
}
