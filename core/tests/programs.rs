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

#[test]
fn allowing_a_host_allows_fetching_from_it_alone() {
    let hosts = r#"["example.com", "github.com", "localhost", "cloud", "cluster", "registry:docker"]"#;
    let policy = Policy::parse(&format!("version = 1\n[network]\nallow = {hosts}")).unwrap();
    let context = Context::new("/home/dev/project", "/home/dev");
    let is_allowed = |command| policy.check(&Action::shell(command), &context).is_allowed();
    for (fetch, other) in [
        ("curl -X GET https://example.com", "curl -X GET -X PUT https://example.com"),
        ("curl -G -d q=a https://example.com", "curl -G --data-urlencode q@a.txt https://example.com"),
        ("curl -x localhost https://example.com", "curl -x example.org https://example.com"),
        ("curl -H 'Accept: a' https://example.com", "curl -H \"A: $(cat a.txt)\" https://example.com"),
        ("curl https://example.com/a", "curl --resolve example.com:443:192.0.2.1 https://example.com"),
        ("curl https://example.com/b", "curl --connect-to ::example.org:443 https://example.com"),
        ("curl https://example.com/c", "curl 'https://example.com:1{/,@example.org/}'"),
        ("gh api user", "gh api --hostname example.org user"),
        ("gh api -X GET search/code -f q=a", "gh api search/code -f q=a"),
        ("gh pr view 1 -R a/b", "gh pr view 1 -R example.org/a/b"),
        ("gh pr view https://github.com/a/b/pull/1", "gh pr view https://example.org/a/b/pull/1"),
        ("scp example.com:a /tmp/a", "scp -o HostName=example.org example.com:a /tmp/a"),
        ("git clone https://example.com/a /tmp/a", "git remote set-url origin https://example.com/a"),
        ("aws sqs list-queues --endpoint-url http://localhost", "aws sqs list-queues --endpoint-u=http://example.org"),
        ("aws ec2 describe-tags", "aws lambda invoke --function-name a get-out"),
        ("gcloud compute instances list", "gcloud compute instances reset list"),
        ("kubectl get pods", "kubectl get pods -s example.org"),
        ("kubectl apply -f a.yaml --dry-run=client", "kubectl apply -f a.yaml --dry-run=client --dry-run=none"),
        ("docker pull library/alpine", "docker pull example.org/alpine"),
        ("redis-cli get a", "redis-cli -h example.org get a"),
    ] {
        assert!(is_allowed(fetch), "{fetch}");
        assert!(!is_allowed(other), "{other}");
    }
}

#[test]
fn a_rule_knows_both_forms_of_a_flag_that_has_cases() {
    let context = Context::new("/home/dev/project", "/home/dev");
    for (rule, verdict, command, want) in [
        ("curl -X DELETE", "deny", "curl --request DELETE example.com", Verdict::Deny),
        ("curl -X GET", "deny", "curl --request GET example.com", Verdict::Deny),
        ("gh api -X GET", "allow", "gh api -X GET user", Verdict::Allow),
        ("gh api -X GET", "allow", "gh api -X GET --method PUT user", Verdict::Ask),
        ("aws ec2 run-instances", "deny", "aws --region a ec2 run-instances", Verdict::Deny),
    ] {
        let policy =
            Policy::parse(&format!("version = 1\n[[rule]]\ncommand = {rule:?}\nverdict = {verdict:?}")).unwrap();
        assert_eq!(policy.check(&Action::shell(command), &context).verdict, want, "{rule}: {command}");
    }
}
