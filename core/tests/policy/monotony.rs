//! Seeded properties: a deny rule, a project's layer and a restriction never loosen a verdict.

use std::collections::BTreeMap;

use loadwall_core::{Action, Command, Origin, Policy, Source, Trust, Verdict};

use crate::{cases::ingredients, context};

/// Calls `tighten` with random stacks of layers, and compares the stack that it returns on every action.
fn never_loosens(seed: u64, tighten: impl Fn(&mut fastrand::Rng, &[Source], &[String], &[Action]) -> Vec<Source>) {
    let (texts, actions) = ingredients();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tightened = 0;
    for _ in 0..120 {
        let origins = [Origin::Managed, Origin::User, Origin::TrustedProject].into_iter().skip(random.usize(0..=3));
        let layers: Vec<_> =
            origins.map(|origin| Source::new(origin, "policy", random.choice(&texts).unwrap())).collect();
        let stricter = tighten(&mut random, &layers, &texts, &actions);
        let (before, after) = (Policy::from_layers(&layers).unwrap(), Policy::from_layers(&stricter).unwrap());
        let mut context = context();
        context.sandboxed = random.bool();
        context.trust = random.choice([Trust::Untrusted, Trust::Standard, Trust::Trusted]).unwrap();
        for action in &actions {
            let (old, new) = (before.check(action, &context).verdict, after.check(action, &context).verdict);
            assert!(new >= old, "{action:?} went from {old} to {new}\nbefore: {layers:#?}\nafter: {stricter:#?}");
            tightened += if new > old { 1 } else { 0 };
        }
    }
    assert!(tightened > 20, "only {tightened} verdicts changed");
}

fn with_layer(origin: Origin) {
    never_loosens(1, |random, layers, texts, _| {
        [layers, &[Source::new(origin, "policy", random.choice(texts).unwrap())]].concat()
    });
}

#[test]
fn a_project_layer_never_loosens() {
    with_layer(Origin::Project);
}

#[test]
fn a_restriction_never_loosens() {
    with_layer(Origin::Restriction);
}

#[test]
fn a_deny_rule_never_loosens() {
    never_loosens(2, |random, layers, _, actions| {
        let words = actions.iter().filter_map(|action| match action {
            Action::Shell { command: Command::Line(line) } => {
                Some(line.split(' ').take(random.usize(1..3)).collect::<Vec<_>>())
            }
            _ => None,
        });
        let plain: Vec<_> =
            words.filter(|words| words.concat().bytes().all(|byte| byte.is_ascii_lowercase())).collect();
        let command = random.choice(&plain).unwrap().join(" ");
        let with_rule = |text: &str| {
            let mut policy: toml::Table = text.parse().unwrap();
            let rules = policy.entry("rule").or_insert(toml::Value::Array(Vec::new())).as_array_mut().unwrap();
            rules.push(toml::Value::from(BTreeMap::from([("command", &*command), ("verdict", "deny")])));
            policy.to_string()
        };
        let mut layers = layers.to_vec();
        match random.choice(&mut layers) {
            Some(layer) => *layer = Source::new(layer.origin, "policy", with_rule(layer.toml())),
            None => layers.push(Source::new(Origin::User, "policy", with_rule(""))),
        }
        layers
    });
}

#[test]
fn a_trusted_project_never_undoes_a_deny_that_a_policy_made() {
    let (texts, actions) = ingredients();
    let mut denies = 0;
    for text in texts.iter().filter(|text| !text.contains("on_ask") && !text.contains("log_only")) {
        let user = Policy::default().with(Source::new(Origin::User, "user", text)).unwrap();
        let is_denied = |policy: &Policy, action| policy.check(action, &context()).verdict == Verdict::Deny;
        // A mapping can bring a built-in deny to light, and that one is the built-in rules' own.
        let is_own = |action| {
            text.contains("verdicts") || user.check(action, &context()).findings[0].rule.starts_with("policy.")
        };
        let denied: Vec<_> = actions
            .iter()
            .filter(|it| is_denied(&user, it) && !is_denied(&Policy::default(), it) && is_own(it))
            .collect();
        denies += denied.len();
        for project in &texts {
            let both = user.with(Source::new(Origin::TrustedProject, "project", project)).unwrap();
            assert_eq!(denied.iter().find(|action| !is_denied(&both, action)), None, "{text}\nwith\n{project}");
        }
    }
    assert!(denies > 100);
}
