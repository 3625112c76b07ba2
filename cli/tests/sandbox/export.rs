use serde_json::Value;

use super::{LOADWALL, Machine, succeeded, text};

fn machine() -> Machine {
    let machine = Machine::with_repository();
    machine.policy("[paths]\nwritable = ['~/scratch']\nsecret = ['~/vault']\n[network]\nallow = ['*.example.com']");
    ["package.json", "app/.env", "../scratch/a"].iter().for_each(|path| machine.write(path, ""));
    machine
}

fn export(machine: &Machine, host: &str) -> (String, String) {
    let output = machine.command(LOADWALL).args(["export", host]).env("GITHUB_TOKEN", "planted").output().unwrap();
    let gaps = text(&output.stderr);
    (succeeded(output), gaps)
}

fn assert_boundary(machine: &Machine, settings: &Value) {
    let holds = |list: &str, path: std::path::PathBuf| {
        settings["filesystem"][list].as_array().unwrap().contains(&path.to_str().into())
    };
    assert!(holds("allowWrite", machine.project.clone()) && holds("allowWrite", machine.home.join("scratch")));
    for path in [".git/hooks", ".git/config", ".github/workflows", ".claude", "package.json"] {
        assert!(holds("denyWrite", machine.project.join(path)), "{path}");
    }
    assert!(
        !holds("denyWrite", machine.project.join(".git")) && !holds("denyWrite", machine.project.join("cargo.toml"))
    );
    for path in
        [machine.home.clone(), machine.home.join(".ssh"), machine.home.join("vault"), machine.project.join("app/.env")]
    {
        assert!(holds("denyRead", path.clone()), "{path:?}");
    }
    assert_eq!(settings["network"]["allowedDomains"], serde_json::json!(["*.example.com"]));
    assert_eq!(settings["credentials"]["envVars"], serde_json::json!([{ "name": "GITHUB_TOKEN", "mode": "deny" }]));
}

#[test]
fn srt_and_claude_get_the_boundary() {
    let machine = machine();
    let (settings, gaps) = export(&machine, "srt");
    assert_boundary(&machine, &serde_json::from_str(&settings).unwrap());
    assert!(gaps.contains("not expressed: Ask-first files"));
    let settings: Value = serde_json::from_str(&export(&machine, "claude").0).unwrap();
    assert_boundary(&machine, &settings["sandbox"]);
    let switches =
        ["enabled", "failIfUnavailable", "allowUnsandboxedCommands"].map(|key| settings["sandbox"][key].as_bool());
    assert_eq!(switches, [Some(true), Some(true), Some(false)]);
    let rule = format!("Edit(/{}/package.json)", machine.project.display());
    assert!(settings["permissions"]["ask"].as_array().unwrap().contains(&rule.into()));
}

#[test]
fn codex_stays_closed_where_it_cannot_filter() {
    let machine = machine();
    let (settings, gaps) = export(&machine, "codex");
    let roots = format!("writable_roots = [\"{}/scratch\"]", machine.home.display());
    for line in ["sandbox_mode = \"workspace-write\"", "network_access = false", &roots, "exclude = [\"GITHUB_TOKEN\"]"]
    {
        assert!(settings.lines().any(|written| written == line), "{settings}");
    }
    assert!(gaps.contains("*.example.com") && gaps.contains(".env"), "{gaps}");
    let profile = export(&machine, "codex-profile").0;
    for (path, access) in [("", "write"), ("/package.json", "read"), ("/.git/hooks", "read"), ("/app/.env", "deny")] {
        assert!(profile.contains(&format!("\n\"{}{path}\" = \"{access}\"\n", machine.project.display())), "{profile}");
    }
    machine.policy("mode = 'read-only'");
    assert!(export(&machine, "codex").0.starts_with("sandbox_mode = \"read-only\""));
}
