//! Checks the examples in the program data.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use loadwall_core::{Action, Context, Decision, Policy, Trust, Verdict};
use serde::Deserialize;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    also: Vec<String>,
    #[serde(default)]
    examples: BTreeMap<String, Vec<String>>,
}

fn check(command: &str, trust: Trust) -> Decision {
    let mut context = Context::new("/home/dev/project", "/home/dev");
    context.trust = trust;
    Policy::default().check(&Action::shell(command), &context)
}

fn holds(key: &str, command: &str) -> Result<(), Decision> {
    let (trust, want) = match key.strip_prefix("trusted") {
        Some(rule) => (Trust::Trusted, rule.strip_prefix(':').unwrap_or("allow")),
        None => (Trust::Standard, key),
    };
    let decision = check(command, trust);
    let is_right = match want {
        "allow" => decision.is_allowed() && (trust == Trust::Standard || !check(command, Trust::Standard).is_allowed()),
        rule => decision
            .findings
            .iter()
            .any(|found| found.rule == rule && found.verdict == decision.verdict.max(Verdict::Ask)),
    };
    if is_right { Ok(()) } else { Err(decision) }
}

#[test]
fn every_entry_has_examples_that_hold() {
    let mut entries = BTreeMap::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        entries.extend(toml::from_str::<BTreeMap<String, Entry>>(&text).unwrap());
    }
    let mut faults = Vec::new();
    let names = entries.iter().flat_map(|(name, entry)| entry.also.iter().chain([name]));
    let parents: BTreeSet<_> = names.filter_map(|name| Some(name.rsplit_once(' ')?.0)).collect();
    for (name, entry) in &entries {
        let is_parent = parents.contains(name.as_str());
        if entry.examples.is_empty() && !name.starts_with('@') && !is_parent {
            faults.push(format!("[{name}] has no examples"));
        }
        for (key, commands) in &entry.examples {
            for command in commands {
                if let Err(decision) = holds(key, command) {
                    let found: Vec<_> =
                        decision.findings.iter().map(|found| format!("{}: {}", found.rule, found.message)).collect();
                    faults.push(format!("[{name}] {command:?}: want {key}, got {} {found:?}", decision.verdict));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
