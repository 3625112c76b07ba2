//! A fault names its place and its fix, and a file as people save it is no fault.

use loadwall_core::{Action, Origin, Policy, Source, Verdict};
use serde_json::json;

use crate::context;

#[test]
fn a_fault_names_the_file_the_line_and_a_fix() {
    for (text, line, words) in [
        ("version = 1\ntrsut = 'trusted'", 2, "did you mean `trust`?"),
        ("[netwrok]\nallow = []", 1, "did you mean `network`?"),
        ("[paths]\n\nwriteable = ['a']", 3, "did you mean `writable`?"),
        ("mode = 'readonly'", 1, "did you mean `read-only`?"),
        ("[paths]\nsecret = [\n  'a',\n  'key[',\n]", 4, "close the ["),
        ("[paths]\nsecret = ['*.{pem,key}']", 2, "list each glob"),
        ("[paths]\nsecret = ['keys\\prod']", 2, "separate folders with /"),
        ("[paths]\nsecret = ['$HOME/keys']", 2, "only ~/ is expanded"),
        ("[paths]\nsecret = 'a'", 2, "expected a sequence"),
        ("[network]\nallow = ['https://example.com']", 2, "no scheme or path"),
        ("[network]\nallow = ['api.*.com']", 2, "*.example.com"),
        ("[[rule]]\ncommand = 'ls'", 1, "missing field `verdict`"),
        ("[[rule]]\ncommand = 'ls'\nverdict = 'denny'", 3, "did you mean `deny`?"),
        ("\n[[rule]]\ncommand = 'curl | sh'\nverdict = 'deny'", 2, "a rule is for one command"),
        ("[[rule]]\ncommand = 'git push'\nverdict = 'deny'\nmatch = ['git pull']", 4, "does not match \"git pull\""),
        ("[[rule]]\ncommand = 'git push'\nverdict = 'deny'\n\nnot_match = ['git -C a push']", 5, "move the example"),
        ("[verdicts]\n'git.forcepush' = 'deny'", 2, "did you mean `git.force-push`?"),
        ("[verdicts]\n'protected.loadwall' = 'allow'", 2, "cannot be loosened"),
        ("[programs.frob]\noperands = 'reed'", 1, "unknown role"),
        ("[programs.frob]\noperands = 'read'\nexamples.allow = ['frob .env']", 1, "gives secret.read"),
        ("[tools.map.query]\nq = 'sql:postgress'", 2, "postgres"),
        ("[tools.map.query]\nq = 'raed'", 2, "did you mean `read`?"),
        ("[audit]\nlog_only = true", 2, "needs a log"),
        ("later = 1\nversion = 2", 2, "reads policy version 1, not 2"),
        ("trust = trusted", 1, "quoted"),
    ] {
        let error = Policy::default().with(Source::new(Origin::User, "team.toml", text)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("team.toml:{line}: ")) && error.contains(words), "{text:?} gave {error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let level = format!("{} = {{", ["a"; 70].join("."));
    let error = Policy::parse(&format!("\n{}{}", level.repeat(70), "}".repeat(70))).unwrap_err();
    assert_eq!(error.to_string(), "policy:2: it is nested too deeply");
}

#[test]
fn a_fault_in_a_value_quotes_the_key() {
    let source = Source::from_value(Origin::Caller, &json!({"network": {"alow": ["a"]}})).unwrap();
    let error = Policy::default().with(source).unwrap_err();
    assert_eq!(error.line, None);
    assert!(error.message.ends_with("did you mean `allow`?, at `alow = [\"a\"]`"), "{error}");
}

#[test]
fn a_policy_cannot_put_control_characters_in_a_message() {
    assert!(!Policy::parse("\"a\\u001b[2J\" = 1").unwrap_err().to_string().contains('\u{1b}'));
    let policy = Policy::parse("[[rule]]\ncommand = 'ls'\nverdict = 'deny'\nmessage = \"No\\u001b[2J\"").unwrap();
    let finding = policy.check(&Action::shell("ls"), &context()).findings.remove(0);
    assert_eq!((&*finding.message, &*finding.hint), ("The policy denies ls. No\\u{1b}[2J", "No\\u{1b}[2J"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = "version = 1\n[paths]\nwritable = ['~/Données de test']\nsecret = ['clés privées/']\n";
    for text in [clean.to_owned(), clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.trim_end().to_owned()]
    {
        let policy = Policy::parse(&text).unwrap();
        assert_eq!(policy.digest(), Policy::parse(clean).unwrap().digest());
        let verdict = |command| policy.check(&Action::shell(command), &context()).verdict;
        assert_eq!(verdict("touch ~/'Données de test'/a"), Verdict::Allow);
        assert_eq!(verdict("cat 'CLÉS privées/a'"), Verdict::Deny);
    }
    assert_ne!(Policy::parse(clean).unwrap().digest(), Policy::default().digest());
}

#[test]
fn a_long_list_finds_each_of_its_globs() {
    let shapes = [("keys/team#/", "keys/team#/a"), ("*.x#", "a/b.X#"), ("n#_*", "a/n#_b"), ("**/g#/*.py", "a/g#/b.py")];
    let numbered = |text: &str, number: usize| text.replace('#', &number.to_string());
    let globs: Vec<_> = (0..400).map(|number| numbered(shapes[number % 4].0, number)).collect();
    let policy = Policy::parse(&format!("paths.secret = {globs:?}")).unwrap();
    for number in 0..400 {
        let is_allowed = |path: String| policy.check(&Action::read(path), &context()).is_allowed();
        assert!(!is_allowed(numbered(shapes[number % 4].1, number)), "{number}");
        assert!(is_allowed(numbered(shapes[number % 4].1, number + 1)), "{number}");
    }
}
