use std::os::unix::fs::symlink;

use super::*;

const NO_TOUCH: &str = "[[rule]]\ncommand = 'touch'\nverdict = 'deny'";

fn started_in(machine: &Machine, folder: &Path, payload: &Value) -> String {
    verdict(&reply(machine.loadwall(&["hook", "claude"]).env("CLAUDE_PROJECT_DIR", folder), payload))
}

#[test]
fn the_roots_policy_holds_in_any_subfolder() {
    let machine = Machine::new();
    let inner = machine.project.join("src");
    machine.write("project/loadwall.toml", NO_TOUCH);
    machine.git(&["init", "--quiet", "src"]);
    let call = |host, command| with(machine.shell(host, command), "cwd", &inner);
    for host in HOSTS {
        assert_eq!(machine.verdict(host, &call(host, "touch a")), "deny");
    }
    assert_eq!(started_in(&machine, &inner, &call("claude", "touch a")), "deny");
    assert_eq!(started_in(&machine, &inner, &call("claude", "mkdir ../docs")), "allow");

    machine.write("project/src/loadwall.toml", "");
    assert_eq!(machine.verdict("codex", &call("codex", "touch a")), "deny");
    assert_eq!(started_in(&machine, &inner, &call("claude", "touch a")), "deny");
}

#[test]
fn the_policy_where_the_agent_started_tightens_too() {
    let machine = Machine::new();
    machine.write("project/loadwall.toml", NO_TOUCH);
    machine.write("project/src/loadwall.toml", NO_TOUCH.replace("touch", "mkdir"));
    let verdicts = ["touch a", "mkdir a", "ls"]
        .map(|command| started_in(&machine, &machine.project.join("src"), &machine.shell("claude", command)));
    assert_eq!(verdicts, ["deny", "deny", "allow"]);
}

#[test]
fn the_workspace_does_not_follow_the_models_folder() {
    let machine = Machine::new();
    machine.write("other/.git/HEAD", "");
    let call = |host| with(machine.shell(host, "touch a"), "cwd", machine.home.join("other"));
    assert_eq!(started_in(&machine, &machine.project, &call("claude")), "ask");
    symlink(machine.home.join("other"), machine.project.join("swapped")).unwrap();
    assert_eq!(started_in(&machine, &machine.project.join("swapped"), &call("claude")), "ask");
    let mut given = machine.loadwall(&["hook", "codex", "--workspace", "~/project"]);
    assert_eq!(verdict(&reply(&mut given, &call("codex"))), "deny");
    machine.write(".codex/s.jsonl", json!({"type": "session_meta", "payload": {"cwd": machine.project}}));
    let recorded = with(call("codex"), "transcript_path", machine.home.join(".codex/s.jsonl"));
    assert_eq!(machine.verdict("codex", &recorded), "deny");
}

#[test]
fn home_and_the_system_are_never_the_workspace() {
    let machine = Machine::new();
    machine.write(".git/HEAD", "");
    machine.write("notes/a", "");
    let touch_in = |folder: &Path| with(machine.shell("claude", "touch a"), "cwd", folder);
    for folder in [machine.home.as_path(), Path::new("/")] {
        assert_eq!(started_in(&machine, folder, &touch_in(folder)), "ask");
        let mut given = machine.loadwall(&["hook", "claude", "--workspace", folder.to_str().unwrap()]);
        assert_eq!(verdict(&reply(&mut given, &touch_in(folder))), "ask");
    }
    for folder in [machine.home.as_path(), Path::new("/"), Path::new("/usr/share"), &machine.home.join(".local")] {
        assert_eq!(machine.verdict("claude", &touch_in(folder)), "ask", "{folder:?}");
    }
    assert_eq!(started_in(&machine, &machine.home.join("notes"), &touch_in(&machine.home)), "ask");
}

#[test]
fn a_hosts_own_folders_cause_no_prompt() {
    let machine = Machine::new();
    let transcript = machine.home.join(".claude/projects/p/s1.jsonl");
    let verdict =
        |host, command| machine.verdict(host, &with(machine.shell(host, command), "transcript_path", &transcript));
    for (host, command, expected) in [
        ("claude", "touch ~/.claude/plans/a.md ~/.claude/projects/p/memory/MEMORY.md", "allow"),
        ("claude", "cat ~/.claude/projects/p/s1/tool-results/a.txt ~/.claude/skills/a/SKILL.md", "allow"),
        ("claude", "touch ~/.claude/skills/a/SKILL.md", "deny"),
        ("claude", "cat ~/.claude/projects/q/s2.jsonl", "ask"),
        ("codex", "cat ~/.codex/skills/a/SKILL.md", "silent"),
        ("copilot", "touch ~/.copilot/session-state/s1/plan.md", "allow"),
    ] {
        assert_eq!(verdict(host, command), expected, "{command}");
    }
    let plan = machine.shell("gemini", "touch ~/.gemini/tmp/p/s1/plans/a.md");
    let plan = with(plan, "transcript_path", machine.home.join(".gemini/tmp/p/chats/s1.jsonl"));
    assert_eq!(machine.verdict("gemini", &plan), "silent");

    machine.write("notes/a", "");
    machine.write(".claude/settings.json", "{}");
    symlink(machine.home.join("notes"), machine.home.join(".claude/plans")).unwrap();
    assert_eq!(verdict("claude", "touch ~/notes/a"), "ask");
}
