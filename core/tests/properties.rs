//! Seeded properties over the table of cases.

use std::fs;

use loadwall_core::{Action, Context, Decision, Policy};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn check(command: &str) -> Decision {
    Policy::default().check(&Action::shell(command), &Context::new("/home/dev/project", "/home/dev"))
}

fn commands() -> Vec<String> {
    let mut files: Vec<_> =
        fs::read_dir(format!("{ROOT}/tests/cases")).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let tables = files.iter().map(|file| fs::read_to_string(file).unwrap().parse::<toml::Table>().unwrap());
    let cases = tables.flat_map(|table| table["case"].as_array().unwrap().clone());
    cases.filter_map(|case| Some(case.get("shell")?.as_str()?.to_owned())).collect()
}

#[test]
fn wrapping_a_command_never_lowers_its_verdict() {
    for command in commands() {
        let (verdict, quoted) = (check(&command).verdict, shell_words::quote(&command));
        let wrapped = [
            format!("ls\n{command}"),
            format!("{command}\nls"),
            format!("( {command}\n)"),
            format!("echo \"$( {command}\n)\""),
            format!("if true; then {command}\nfi"),
            format!("bash -c {quoted}"),
            format!("eval {quoted}"),
        ];
        // Text that does not parse by itself may hide its end from the parser, and then asks.
        let floor = if check(&command).findings.iter().any(|found| found.rule == "unknown.syntax") {
            verdict.min(loadwall_core::Verdict::Ask)
        } else {
            verdict
        };
        for wrapped in wrapped {
            assert!(check(&wrapped).verdict >= floor, "{wrapped}");
        }
    }
}

#[test]
fn spliced_commands_get_a_well_formed_decision() {
    let commands = commands();
    let mut random = fastrand::Rng::with_seed(2);
    let rounds = std::env::var("LOADWALL_ROUNDS").map_or(30_000, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let mut spliced = String::new();
        for _ in 0..random.usize(1..5) {
            let words: Vec<&str> =
                random.choice(&commands).unwrap().split_inclusive([' ', '/', '$', '=', '"']).collect();
            let start = if random.bool() { 0 } else { random.usize(..=words.len()) };
            spliced.extend(words.iter().skip(start).take(random.usize(1..24)).copied());
            spliced.push_str(random.choice(["", " ", "; ", " | ", "é", "\u{1b}", "*", "\n"]).unwrap());
        }
        let decision = check(&spliced);
        assert_eq!(decision, check(&spliced), "{spliced:?}");
        assert_eq!(
            decision.verdict,
            decision.findings.first().map_or(loadwall_core::Verdict::Allow, |first| first.verdict)
        );
        for finding in &decision.findings {
            assert!(
                spliced.get(finding.span.start as usize..finding.span.end as usize).is_some(),
                "{spliced:?}: {finding:?}"
            );
            assert!(!finding.message.contains(char::is_control), "{spliced:?}: {finding:?}");
        }
    }
}
