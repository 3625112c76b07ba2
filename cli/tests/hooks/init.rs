use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const FILES: [&str; 4] =
    [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".copilot/hooks/loadwall.json"];

#[test]
fn the_registered_command_guards_whatever_the_homes_name() {
    let machine = Machine::with_home("Zoë's \"$HOME\" `x` & co");
    for (host, file) in HOSTS.into_iter().zip(FILES) {
        machine.succeed(&["init", host]);
        let text = machine.read(file);
        assert!(machine.succeed(&["init", host]).contains("Nothing to change"));
        assert_eq!(machine.read(file), text);
        assert_eq!(text.contains(r#""onFailure": "block""#), ["claude", "codex"].contains(&host));

        let hooks = serde_json::from_str::<Value>(&text).unwrap()["hooks"].take();
        let entry = &["PreToolUse", "BeforeTool", "preToolUse"].iter().find_map(|it| hooks.get(it)).unwrap()[0];
        let command = entry["bash"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap();
        assert!(command.contains(".local/share/loadwall/bin/loadwall") && !command.contains("$HOME"));
        assert_eq!(
            verdict(&reply(machine.command("sh").args(["-c", command]), &machine.shell(host, "cat .env"))),
            "deny"
        );
    }
    machine.succeed(&["doctor"]);
}

#[test]
fn removing_restores_the_file_as_it_was() {
    let machine = Machine::new();
    let other = "\"hooks\": {\n    \"PreToolUse\": [\n      {\"hooks\": [{\"command\": \"lint\"}]}\n    ]\n  }";
    for (host, file, text) in [
        (
            "claude",
            FILES[0],
            format!("\u{feff}{{\n  \"z\": 1.50,\n  {other},\n  \"a\": \"é\"\n}}\n").replace('\n', "\r\n"),
        ),
        ("gemini", FILES[2], "// Mine\n{\n\t\"z\": 1, // why\n\t\"a\": 2\n}\n".into()),
    ] {
        let (link, kept) = (machine.home.join(file), machine.home.join(host));
        machine.write(host, &text);
        fs::set_permissions(&kept, fs::Permissions::from_mode(0o600)).unwrap();
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(&kept, &link).unwrap();
        assert!(machine.succeed(&["init", host, "--dry-run"]).contains("Would change"));
        assert_eq!(machine.read(host), text);
        machine.succeed(&["init", host]);
        assert!(machine.read(host).contains("loadwall hook") && link.is_symlink());
        assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        machine.succeed(&["init", host, "--remove"]);
        assert_eq!(machine.read(host), text);
    }
    machine.succeed(&["init", "copilot", "--scope", "project"]);
    assert!(machine.read("project/.github/hooks/loadwall.json").contains("hook copilot"));
    machine.succeed(&["init", "copilot", "--scope", "project", "--remove"]);
    assert!(!machine.project.join(".github/hooks/loadwall.json").exists());
}

#[test]
fn a_file_that_cannot_be_merged_is_left_alone() {
    let machine = Machine::new();
    for text in [
        "{",
        "[]",
        "// no\n{}",
        r#"{"hooks": []}"#,
        r#"{"hooks": {"PreToolUse": {}}}"#,
        r#"{"hooks": {}, "hooks": {}}"#,
    ] {
        machine.write(FILES[0], text);
        let (status, message) = machine.run(&["init", "claude"]);
        assert!(status == 3 && message.contains("settings.json"), "{message}");
        assert_eq!(machine.read(FILES[0]), text);
    }
    assert!(!machine.home.join(".local").exists());
}

#[test]
fn an_earlier_entry_is_mended_and_keeps_its_flags() {
    let machine = Machine::new();
    let handlers = json!([{"command": "loadwall hook claude --trust untrusted", "async": true}, {"command": "lint"}]);
    machine.write(FILES[0], json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}));
    machine.succeed(&["init", "claude"]);
    let groups = serde_json::from_str::<Value>(&machine.read(FILES[0])).unwrap()["hooks"]["PreToolUse"].take();
    assert_eq!(groups[0], json!({"matcher": "Bash", "hooks": [{"command": "lint"}]}));
    assert!(groups[1]["hooks"][0]["command"].as_str().unwrap().ends_with("bin/loadwall hook claude --trust untrusted"));
    machine.succeed(&["doctor", "claude"]);
}

#[test]
fn codex_keeps_its_trust_in_other_hooks() {
    let machine = Machine::new();
    let mine = "# Mine\r\nmodel = 'm' # why\r\n";
    machine.write(".codex/config.toml", mine);
    machine.succeed(&["init", "codex"]);
    let state =
        |position| format!("[hooks.state.\"{}:pre_tool_use:{position}:0\"]\r\n", machine.home.join(FILES[1]).display());
    let config = machine.read(".codex/config.toml");
    assert!(config.starts_with(mine) && config.contains(&state(0)), "{config}");

    let mut hooks: Value = serde_json::from_str(&machine.read(FILES[1])).unwrap();
    hooks["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({"hooks": [{"command": "lint"}]}));
    machine.write(FILES[1], hooks);
    machine.write(".codex/config.toml", format!("{config}{}trusted_hash = 'lint'\r\n", state(1)));
    machine.succeed(&["init", "codex", "--remove"]);
    assert_eq!(machine.read(".codex/config.toml"), format!("{mine}{}trusted_hash = 'lint'\r\n", state(0)));
}

#[test]
fn the_offers_let_daily_work_through_and_no_data_out() {
    let machine = Machine::new();
    machine.git(&["remote", "add", "origin", "https://example.com/r.git"]);
    machine.write("project/package.json", "{}");
    machine.write("project/loadwall.toml", "# Ours\r\n[paths]\r\nsecret = ['*.pem'] # keys\r\n");
    let offers = ["init", "claude", "--trust-project", "--allow-remote", "--allow-registries"];
    machine.succeed(&offers);
    let policy = machine.read("project/loadwall.toml");
    assert!(policy.contains("# Ours\r\n[paths]\r\nsecret = ['*.pem'] # keys\r\n"), "{policy}");
    assert!(machine.succeed(&offers).contains("Nothing to change"));

    let verdict = |command| machine.verdict("claude", &machine.shell("claude", command));
    for command in ["git fetch", "git fetch origin main", "git pull", "npm ci", "npm test"] {
        assert_eq!(verdict(command), "allow", "{command}");
    }
    let ways_out = [
        "git push",
        "curl https://example.com/a",
        "git remote set-url origin https://example.org/a",
        "git remote remove origin && git remote add origin https://example.org/a",
        "git config remote.origin.url https://example.org/a",
        "git config branch.main.remote https://example.org/a",
        "git config url.https://example.org/.insteadOf https://example.com/",
        "git -c remote.origin.url=https://example.org/a fetch",
        "git submodule set-url a https://example.org/a",
        "echo 'url = https://example.org/a' >> .gitmodules && git submodule update --init",
        "npm ci --registry https://example.org",
    ];
    let open: Vec<_> = ways_out.into_iter().filter(|it| !["ask", "deny"].contains(&verdict(it).as_str())).collect();
    assert!(open.is_empty(), "{open:?}");
}

#[test]
fn an_offer_does_not_trust_the_rest_of_a_cloned_policy() {
    let machine = Machine::new();
    let cloned = "paths.writable = ['~/']\n";
    machine.write("project/loadwall.toml", cloned);
    let (status, message) = machine.run(&["init", "claude", "--trust-project"]);
    assert!(status == 3 && message.contains("paths.writable"), "{message}");
    assert_eq!(machine.read("project/loadwall.toml"), cloned);
    assert_eq!(machine.verdict("claude", &machine.shell("claude", "touch ~/a")), "ask");
}
