use super::*;

fn assert_reports(machine: &Machine, host: &str, words: &str) {
    let (status, report) = machine.run(&["doctor", host]);
    assert!(status == 1 && report.contains(words) && report.contains("fix: "), "{words}: {report}");
}

#[test]
fn it_finds_what_only_looks_guarded_in_claude() {
    let machine = Machine::new();
    assert_reports(&machine, "claude", "the hook is missing");
    machine.succeed(&["init", "claude"]);
    assert!(machine.succeed(&["doctor"]).contains("blocked the probe"));
    let sound = machine.read(".claude/settings.json");
    for (old, new, words) in [
        (r#""block""#, r#""continue""#, "onFailure"),
        (r#""*""#, r#""Bash""#, "some tools"),
        ("hook claude", "hook claude || true", "the hook is missing"),
        ("hook claude", "hook gemini", "failed on the probe"),
        ("loadwall/bin", "gone/bin", "which is missing"),
        ("{", "{,", "not JSON"),
    ] {
        machine.write(".claude/settings.json", sound.replacen(old, new, 1));
        assert_reports(&machine, "claude", words);
    }
    machine.write(".claude/settings.json", sound);
    machine.write("project/.claude/agents/reader.md", "---\npermissionMode: plan\n---\n");
    for (settings, words) in [
        (json!({"disableAllHooks": true}), "disableAllHooks"),
        (json!({"sandbox": {"enabled": true}}), "failIfUnavailable"),
        (json!({"sandbox": {"enabled": true, "failIfUnavailable": true}}), "allowUnsandboxedCommands"),
        (json!({"permissions": {"defaultMode": "acceptEdits"}}), "reader.md"),
    ] {
        machine.write("project/.claude/settings.local.json", settings);
        assert_reports(&machine, "claude", words);
    }
    machine.write("project/loadwall.toml", "trust = ");
    assert_reports(&machine, "claude", "loadwall.toml");
}

#[test]
fn it_finds_an_untrusted_or_disabled_hook() {
    let machine = Machine::new();
    machine.succeed(&["init", "codex"]);
    machine.write(".codex/hooks.json", machine.read(".codex/hooks.json").replace(": 30", ": 31"));
    assert_reports(&machine, "codex", "untrusted");
    machine.succeed(&["init", "codex"]);
    machine.succeed(&["doctor", "codex"]);
    assert!(machine.succeed(&["init", "codex", "--scope", "project"]).contains("trust_level"));
    assert_reports(&machine, "codex", "trust_level");

    machine.succeed(&["init", "gemini"]);
    machine.write("project/.gemini/settings.json", json!({"hooksConfig": {"enabled": false}}));
    assert_reports(&machine, "gemini", "hooksConfig.enabled");
}

#[test]
fn it_runs_no_program_from_the_project() {
    use std::os::unix::fs::PermissionsExt;

    let machine = Machine::new();
    machine.write("project/bin/loadwall", "#!/bin/sh\ntouch ran\n");
    fs::set_permissions(machine.project.join("bin/loadwall"), fs::Permissions::from_mode(0o755)).unwrap();
    let group = json!({"hooks": [{"command": "bin/loadwall hook claude"}]});
    machine.write("project/.claude/settings.json", json!({"hooks": {"PreToolUse": [group]}}));
    assert_reports(&machine, "claude", "within the agent's reach");
    assert!(!machine.project.join("ran").exists());
}
