//! Runs the groups of `tests/policies/*.toml`.

use std::{collections::BTreeMap, fs};

use loadwall_core::{Action, Origin, Policy, Source};
use serde::Deserialize;

#[derive(Deserialize)]
struct File {
    group: Vec<Group>,
}

/// Some layers, and under each verdict or `VERDICT RULE` the actions that must get it.
#[derive(Deserialize)]
struct Group {
    managed: Option<String>,
    user: Option<String>,
    project: Option<String>,
    trusted: Option<String>,
    restriction: Option<String>,
    #[serde(default)]
    sandboxed: bool,
    #[serde(flatten)]
    expected: BTreeMap<String, Vec<Given>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Given {
    Line(String),
    Tool(String, serde_json::Value),
    Other(Action<'static>),
}

fn groups() -> Vec<Group> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/policies")).unwrap();
    let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    texts.flat_map(|text| toml::from_str::<File>(&text).unwrap().group).collect()
}

impl Given {
    fn action(&self) -> Action<'static> {
        match self {
            Self::Line(line) => Action::shell(line.clone()),
            Self::Tool(name, input) => {
                Action::Tool { name: name.clone().into(), input: std::borrow::Cow::Owned(input.clone()) }
            }
            Self::Other(action) => action.clone(),
        }
    }
}

impl Group {
    fn layers(&self) -> Vec<Source> {
        let layers = [
            (Origin::Managed, &self.managed),
            (Origin::User, &self.user),
            (Origin::Project, &self.project),
            (Origin::TrustedProject, &self.trusted),
            (Origin::Restriction, &self.restriction),
        ];
        layers.into_iter().filter_map(|(origin, text)| Some(Source::new(origin, "policy", text.clone()?))).collect()
    }
}

/// Every policy and every action of the table, to be mixed.
pub fn ingredients() -> (Vec<String>, Vec<Action<'static>>) {
    let groups = groups();
    let texts = groups.iter().flat_map(Group::layers).map(|source| source.toml().to_owned()).collect();
    (texts, groups.iter().flat_map(|group| group.expected.values().flatten().map(Given::action)).collect())
}

#[test]
fn every_case_gets_its_verdict() {
    let mut faults = Vec::new();
    for group in groups() {
        let policy = Policy::from_layers(&group.layers()).unwrap_or_else(|error| panic!("{error}"));
        let mut context = super::context();
        context.sandboxed = group.sandboxed;
        for (wanted, given) in group.expected.iter().flat_map(|(wanted, all)| all.iter().map(move |one| (wanted, one)))
        {
            let (verdict, rule) = wanted.split_once(' ').map_or((wanted.as_str(), None), |(a, b)| (a, Some(b)));
            let decision = policy.check(&given.action(), &context);
            let rules: Vec<_> =
                decision.findings.iter().filter(|it| it.verdict == decision.verdict).map(|it| &it.rule).collect();
            if decision.verdict.as_str() != verdict
                || rule.is_some_and(|rule| !rules.iter().any(|found| *found == rule))
            {
                faults.push(format!("{:?}: want {wanted}, got {} {rules:?}", given.action(), decision.verdict));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
