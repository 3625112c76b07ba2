//! Loads the table of cases in `tests/cases/`.

use std::{fs, path::Path};

use loadwall::{Action, Command, Decision, Guard, Trust, Verdict};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    case: Vec<toml::Spanned<Case>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expected {
    Allow,
    Ask,
    Deny,
    NotAllow,
}

impl Expected {
    pub fn accepts(self, verdict: Verdict) -> bool {
        match self {
            Self::Allow => verdict == Verdict::Allow,
            Self::Ask => verdict == Verdict::Ask,
            Self::Deny => verdict == Verdict::Deny,
            Self::NotAllow => verdict != Verdict::Allow,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The file and line.
    #[serde(skip)]
    pub place: String,
    shell: Option<Command<'static>>,
    read: Option<String>,
    write: Option<String>,
    content: Option<String>,
    fetch: Option<String>,
    sql: Option<String>,
    dialect: Option<String>,
    patch: Option<String>,
    tool: Option<String>,
    #[serde(default)]
    input: serde_json::Value,
    pub verdict: Expected,
    pub rule: Option<String>,
    pub needs_sandbox: Option<bool>,
    #[serde(default)]
    trust: Trust,
    #[serde(default)]
    sandboxed: bool,
    pub cwd: Option<String>,
}

impl Case {
    pub fn action(&self) -> Action<'_> {
        let content = self.content.as_deref().map(Into::into);
        let actions = [
            self.shell.clone().map(|command| Action::Shell { command }),
            self.read.as_deref().map(Action::read),
            self.write.as_deref().map(|path| Action::Write { path: path.into(), content }),
            self.fetch.as_deref().map(Action::fetch),
            self.sql.as_deref().map(|query| Action::sql(query, self.dialect.as_deref())),
            self.patch.as_deref().map(Action::patch),
            self.tool.as_deref().map(|name| Action::tool(name, &self.input)),
        ];
        let actions: Vec<_> = actions.into_iter().flatten().collect();
        let [action] = actions.try_into().unwrap_or_else(|_| panic!("{}: give exactly one action", self.place));
        action
    }

    pub fn guard(&self) -> Guard {
        let builder = Guard::builder().workspace("/home/dev/project").home("/home/dev").filesystem(false);
        builder.trust(self.trust).sandboxed(self.sandboxed).build().unwrap()
    }

    pub fn decide(&self) -> Decision {
        self.guard().check_in(&self.action(), self.cwd.as_deref())
    }
}

pub fn load() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap().display();
        let text = fs::read_to_string(&path).unwrap();
        let file: File = toml::from_str(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        for case in file.case {
            let line = 1 + line_ends.partition_point(|&end| end < case.span().start);
            cases.push(Case { place: format!("tests/cases/{name}:{line}"), ..case.into_inner() });
        }
    }
    assert!(!cases.is_empty(), "found no cases");
    cases
}
