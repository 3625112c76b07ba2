//! Patches against the real `git` and `patch`, manifests against real files, and installs under a policy.

use std::{collections::BTreeMap, fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use loadwall::{Action, Decision, EffectKind, Guard, GuardBuilder, Trust, Verdict};
use serde_json::json;
use tempfile::TempDir;

const REGISTRIES: &str = "network.allow = ['registry:npm', 'registry:pypi', 'registry:go']";
const PACKAGE: &str = r#"{
  "name": "app",
  "version": "1.0.0",
  "scripts": {
    "build": "tsc",
    "setup": "node setup.js",
    "postinstall": "npm run setup"
  },
  "dependencies": {
    "react": "^18.0.0"
  }
}
"#;

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir(project.root()).unwrap();
        for (name, text) in files {
            let path = project.root().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    fn root(&self) -> std::path::PathBuf {
        self.0.path().canonicalize().unwrap().join("project")
    }

    fn builder(&self) -> GuardBuilder {
        Guard::builder().workspace(self.root()).home(self.0.path().join("home"))
    }

    fn guard(&self) -> Guard {
        self.builder().build().unwrap()
    }

    fn run(&self, script: &str) -> String {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(self.root()).env_clear().env("HOME", self.0.path());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "dev").env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

fn snapshot(folder: &Path, files: &mut BTreeMap<String, (u32, Vec<u8>)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let status = path.symlink_metadata().unwrap();
        if !status.is_dir() {
            let link = fs::read_link(&path).map(|target| target.into_os_string().into_encoded_bytes());
            let content = link.or_else(|_| fs::read(&path)).unwrap();
            files.insert(path.to_str().unwrap().into(), (status.permissions().mode(), content));
        } else if !path.ends_with(".git") {
            snapshot(&path, files);
        }
    }
}

fn targets<'d>(decision: &'d Decision, rule: &str) -> Vec<&'d str> {
    decision.findings.iter().filter(|found| found.rule == rule).map(|found| &*found.target).collect()
}

#[test]
fn every_file_that_git_and_patch_touch_is_an_effect() {
    let text = "one\ntwo\n-- a/x\nfour\nfive\n";
    let everything = r#"sed -i 's,-- a/x,++ b/y,' src/a.txt 'src/b c.txt'; echo x >> 'src/é"q.txt'; git rm -q gone.txt
        git mv old.txt src/moved.txt; chmod +x run.sh; ln -s a.txt src/link; touch empty; printf end > new.txt"#;
    let binary =
        format!("{everything}; git mv 'old name.txt' 'src/new name.txt'; printf '\\0\\1' > blob; cp run.sh copy.sh");
    let edit = "sed -i s/two/2/ src/a.txt";
    let trials = [
        (&*binary, "git diff --cached --binary -C -C", "git apply ../p"),
        (&binary, "git commit -qm change; git format-patch -1 --stdout; git reset -q --soft HEAD~", "git am ../p"),
        (everything, "git diff --cached", "patch -p1 -i ../p"),
        (everything, "git diff --cached --no-prefix", "git apply -p0 ../p"),
        (everything, "git diff --cached -R", "git apply -R < ../p"),
        (edit, "git diff --cached -U0", "git apply --unidiff-zero ../p"),
        (edit, "git diff --cached", "cd src && git apply ../../p"),
        (edit, "git diff --cached --relative=src", "git apply --directory=src ../p"),
        (edit, "git diff --cached --relative=src | tail -n +3", "cd src && git apply ../../p"),
        (edit, "git diff --cached | tail -n +3", "patch -b -d src < ../p"),
        (edit, "git diff --cached | sed 's/$/\\r/'", "patch -p1 < ../p"),
        (edit, "git diff --cached", "patch 'src/b c.txt' ../p"),
        (edit, "git show :gone.txt > src/a.old; diff -u 'src/b c.txt' src/a.txt || rm src/a.old", "patch -p0 < ../p"),
        (edit, "git diff --cached | tail -n +3 | sed '1,2s/$/ x/'", "patch -p1 < ../p"),
    ];
    for (change, diff, apply) in trials {
        let files = [
            ("src/a.txt", text),
            ("src/b c.txt", text),
            ("src/é\"q.txt", "q\n"),
            ("gone.txt", "gone\n"),
            ("old.txt", "moved\n"),
            ("old name.txt", "renamed\n"),
            ("run.sh", "true\n"),
        ];
        let project = Project::new(&files);
        project.run(&format!(
            "git init -q; git add .; git commit -qm start; {change}; git add -A; {{ {diff}; }} > ../p; git reset -q --hard"
        ));
        let decision = project.guard().check_shell(apply);
        assert_eq!(decision.verdict, Verdict::Allow, "{diff}, {apply}: {:?}", decision.findings);
        let (mut before, mut after) = Default::default();
        snapshot(&project.root(), &mut before);
        project.run(apply);
        snapshot(&project.root(), &mut after);
        assert_ne!(before, after, "{apply}");
        let changes =
            decision.effects.iter().filter(|effect| matches!(effect.kind, EffectKind::Write | EffectKind::Delete));
        let foreseen: Vec<_> = changes.map(|effect| &effect.target).collect();
        for path in before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)) {
            assert!(foreseen.contains(&path), "{diff}, {apply}: {path} is not in {foreseen:?}");
        }
    }
}

#[test]
fn a_patch_on_disk_counts_only_while_nothing_may_change_it() {
    let patch = |name: &str| format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n");
    let project = Project::new(&[("a.diff", &patch("a")), ("b.diff", &patch("b")), ("bad.diff", &patch(".mcp.json"))]);
    let guard = project.builder().trust(Trust::Trusted).build().unwrap();
    for (command, verdict) in [
        ("git apply a.diff && git apply b.diff && rm a.diff && npm test", Verdict::Allow),
        ("cat a.diff | patch -p1", Verdict::Allow),
        (&*format!("cd . && cat > new.diff <<EOF\n{}EOF\ngit apply new.diff", patch("c")), Verdict::Allow),
        (&*format!("false && cat > bad.diff <<EOF\n{}EOF\ngit apply bad.diff", patch("c")), Verdict::Deny),
        ("git apply bad.diff", Verdict::Deny),
        ("git apply missing.diff", Verdict::Ask),
        ("git apply *.diff", Verdict::Ask),
        ("cp bad.diff a.diff; git apply a.diff", Verdict::Ask),
        ("ln -sf bad.diff a.diff; git apply a.diff", Verdict::Ask),
        ("git apply a.diff & cat bad.diff >> a.diff", Verdict::Ask),
        ("git switch other && git apply a.diff", Verdict::Ask),
        ("make && git apply a.diff", Verdict::Ask),
        ("cat a.diff bad.diff | git apply", Verdict::Ask),
    ] {
        assert_eq!(guard.check_shell(command).verdict, verdict, "{command}");
    }
}

/// Makes one replacement as a write, an editing tool's call, a diff, a Codex patch and a heredoc.
fn each_way(name: &str, old: &str, from: &str, to: &str) -> Vec<Decision> {
    let new = old.replacen(from, to, 1);
    assert_ne!(new, old);
    let project = Project::new(&[(name, old), ("new", &new)]);
    let diff = project.run(&format!("diff -u --label a/{name} --label b/{name} {name} new || true"));
    let hunks = diff.lines().skip(2).map(|line| if line.starts_with("@@") { "@@" } else { line });
    let codex =
        format!("*** Begin Patch\n*** Update File: {name}\n{}\n*** End Patch", hunks.collect::<Vec<_>>().join("\n"));
    let guard = project.guard();
    vec![
        guard.check(&Action::Write { path: name.into(), content: Some(new.as_str().into()) }),
        guard.check_tool("Edit", &json!({"file_path": name, "old_string": from, "new_string": to})),
        guard.check_patch(&diff),
        guard.check_patch(&codex),
        guard.check_shell(&format!("cat > {name} <<'EOF'\n{new}EOF")),
    ]
}

#[test]
fn only_a_change_to_what_is_installed_asks() {
    let cargo = "[package]\nname = \"a\"\nversion = \"0.1.0\"\n\n[dependencies]\nserde = \"1\"\n";
    let python = "[project]\nversion = \"1\"\ndependencies = [\n  \"httpx>=1\",\n]\n\n[tool.ruff]\nfix = true\n";
    let go = "module example.com/a\n\ngo 1.22\n\nrequire (\n\texample.com/b v1.0.0 // indirect\n)\n";
    let windows = format!("\u{feff}{}", PACKAGE.replace('\n', "\r\n"));
    let edits: [(_, _, _, _, Option<&[&str]>); 18] = [
        ("package.json", PACKAGE, "1.0.0", "1.0.1", None),
        ("package.json", &windows, "\"tsc\"", "\"tsc -b\"", None),
        ("package.json", PACKAGE, "^18.0.0", "^19.0.0", Some(&[])),
        ("package.json", PACKAGE, "setup.js", "other.js", Some(&[])),
        ("package.json", PACKAGE, "\"react\"", "\"left-pad\": \"1\",\n\"react\"", Some(&["left-pad"])),
        ("package.json", PACKAGE, "^18.0.0", "npm:other@1", Some(&["other"])),
        ("package.json", PACKAGE, "^18.0.0", "https://me:key@example.com/r.tgz", Some(&["https://example.com/r.tgz"])),
        ("Cargo.toml", cargo, "0.1.0", "0.2.0", None),
        ("Cargo.toml", cargo, "serde =", "log = \"0.4\"\nserde =", Some(&["log"])),
        ("Cargo.toml", cargo, "\"1\"", "{ version = \"1\", package = \"other\" }", Some(&["other"])),
        ("pyproject.toml", python, "true", "false", None),
        ("pyproject.toml", python, "\"httpx>=1\",", "\"HTTPX>=2\", \"rich[all]~=13\",", Some(&["rich"])),
        ("pyproject.toml", python, "[tool.ruff]", "[build-system]\nbuild-backend = \"x\"", Some(&[])),
        ("requirements.txt", "a==1\nb==2\n", "a==1", "# why\na==1  # pinned", None),
        ("requirements.txt", "a==1\n# b==2\n", "# b", "b", Some(&["b"])),
        ("go.mod", go, "1.22", "1.23", None),
        ("go.mod", go, " // indirect", "\n\texample.com/c v1.0.0", Some(&["example.com/c"])),
        ("go.mod", go, "go 1.22", "replace example.com/b => ../b", Some(&["../b"])),
    ];
    for (name, old, from, to, added) in edits {
        for (way, decision) in each_way(name, old, from, to).iter().enumerate() {
            let found = (!decision.is_allowed()).then(|| targets(decision, "dependency.add"));
            assert_eq!(found.as_deref(), added, "{name}: {to:?}, way {way}: {:?}", decision.findings);
        }
    }
}

#[test]
fn an_append_lands_in_the_last_table() {
    let project = Project::new(&[("a/Cargo.toml", "[package]\nname = \"a\"\n"), ("b/Cargo.toml", "[dependencies]\n")]);
    let check = |command| project.guard().check_shell(command);
    assert!(check("echo 'license = \"MIT\"' >> a/Cargo.toml").is_allowed());
    assert_eq!(targets(&check("echo 'license = \"1\"' >> b/Cargo.toml"), "dependency.add"), ["license"]);
    assert!(!check("echo '[dependencies]' >> a/Cargo.toml; echo 'log = \"1\"' >> a/Cargo.toml").is_allowed());
}

#[test]
fn findings_name_each_package_and_host() {
    let guard = Project::new(&[]).builder().filesystem(false).build().unwrap();
    let commands: [(_, &[&str], &[&str]); 9] = [
        ("npm i react@18 @types/node@^20 ../lib", &["react", "@types/node", "../lib"], &["registry:npm"]),
        ("npm i me/lib#main", &["https://github.com/me/lib#main"], &["registry:npm", "github.com"]),
        ("pnpm add preact --registry https://example.com/npm", &["preact"], &["example.com"]),
        ("npm create vite@latest app", &["create-vite"], &["registry:npm"]),
        ("pip install -i https://example.com/simple 'Flask[async]>=3'", &["Flask"], &["example.com"]),
        ("uv add 'a @ git+https://example.org/a'", &["git+https://example.org/a"], &["registry:pypi", "example.org"]),
        ("pip install -e '.[dev]'", &[], &["registry:pypi"]),
        ("cargo add serde_json@1", &["serde_json"], &["registry:crates"]),
        ("go run example.com/tool@latest", &["example.com/tool"], &["registry:go"]),
    ];
    for (command, packages, hosts) in commands {
        let decision = guard.check_shell(command);
        assert_eq!(targets(&decision, "dependency.add"), packages, "{command}");
        assert_eq!(targets(&decision, "network.fetch"), hosts, "{command}");
        assert_eq!(targets(&decision, "dependency.lookalike"), [""; 0], "{command}");
    }
    assert!(guard.check_shell("pip install reqeusts").findings.iter().any(|found| found.message.contains("requests")));
}

#[test]
fn an_allowed_registry_brings_a_command_without_scripts() {
    let project = Project::new(&[("requirements.txt", "httpx\n")]);
    let guard = project.builder().policy_text(REGISTRIES).build().unwrap();
    for (command, safer) in [
        ("npm ci", "npm ci --ignore-scripts"),
        ("yarn", "yarn --ignore-scripts"),
        ("npm 'ci' 2>&1 | tail -3 # é", "npm 'ci' --ignore-scripts 2>&1 | tail -3 # é"),
        ("(cd web && pnpm i); bun install", "(cd web && pnpm i --ignore-scripts); bun install --ignore-scripts"),
        ("bash -c 'npm install && ls'", "bash -c 'npm install --ignore-scripts && ls'"),
        ("sh -c \"echo \\\"a\\\"; npm ci\"", "sh -c \"echo \\\"a\\\"; npm ci --ignore-scripts\""),
        ("pip install -r requirements.txt", "pip install --only-binary=:all: -r requirements.txt"),
    ] {
        assert_eq!(guard.check_shell(command).suggestion.as_deref(), Some(safer));
        assert!(guard.check_shell(safer).is_allowed(), "{safer}: {:?}", guard.check_shell(safer).findings);
    }
    let offer = |words: &[&str]| guard.check_argv(words.iter().copied()).suggestion.unwrap();
    assert_eq!(offer(&["npm", "i", "a@>=1 <2"]), "npm i --ignore-scripts 'a@>=1 <2'");
    assert_eq!(offer(&["bash", "-c", "npm ci && ls"]), "bash -c 'npm ci --ignore-scripts && ls'");

    assert_eq!(project.guard().check_shell("npm ci").suggestion, None);
    assert_eq!(guard.check_shell("npm ci --registry https://example.com").suggestion, None);
    let contained = project.builder().policy_text(REGISTRIES).sandboxed(true).build().unwrap().check_shell("npm ci");
    assert_eq!((contained.verdict, contained.suggestion), (Verdict::Allow, None));
}

#[test]
fn an_allowed_registry_and_trust_do_not_add_or_publish() {
    let project = Project::new(&[("list.txt", "httpx\n")]);
    let guard = project.builder().policy_text(REGISTRIES).trust(Trust::Trusted).build().unwrap();
    assert!(guard.check_shell("npm ci && uv sync && poetry install && go mod download").is_allowed());
    for command in [
        "npm i left-pad --ignore-scripts",
        "npx cowsay",
        "cd /tmp && npm install",
        "pip install -r list.txt",
        "pip install -r https://example.com/requirements.txt",
        "npm view https://example.com/a.tgz",
        "npm_config_registry=https://example.com npm ci",
        "PIP_INDEX_URL=https://example.com pip install -r requirements.txt",
        "GOPROXY=https://example.com go mod download",
        "npm publish",
        "npm link",
    ] {
        assert_eq!(guard.check_shell(command).verdict, Verdict::Ask, "{command}");
    }
}

#[test]
fn code_that_the_switch_does_not_stop_still_asks() {
    let project =
        Project::new(&[(".pnpmfile.cjs", ""), (".yarnrc.yml", "yarnPath: x.js"), ("requirements.txt", "-e .")]);
    let guard = project.builder().policy_text(REGISTRIES).build().unwrap();
    for command in
        ["pnpm i --ignore-scripts", "yarn --ignore-scripts", "pip install --only-binary :all: -r requirements.txt"]
    {
        assert_eq!(targets(&guard.check_shell(command), "code.run").len(), 1, "{command}");
    }
}
