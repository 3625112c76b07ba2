use super::*;

#[test]
fn each_host_gets_the_verdict_that_it_can_honour() {
    let machine = Machine::new();
    for (registered, sender, expected) in [
        ("claude", "claude", ["allow", "silent", "ask", "deny"]),
        ("codex", "codex", ["silent", "deny", "deny", "deny"]),
        ("gemini", "gemini", ["silent", "deny", "deny", "deny"]),
        ("copilot", "copilot", ["allow", "ask", "ask", "deny"]),
        ("copilot", "copilot-nested", ["allow", "ask", "ask", "deny"]),
        ("claude", "copilot-nested", ["allow", "ask", "ask", "deny"]),
        ("claude", "codex", ["silent", "deny", "deny", "deny"]),
    ] {
        let commands = ["touch a", "cargo test", "git push -f", "touch .git/hooks/pre-commit"];
        let verdicts = commands.map(|command| machine.verdict(registered, &machine.shell(sender, command)));
        assert_eq!(verdicts, expected, "{sender} calling {registered}");
    }
}

#[test]
fn a_deny_has_exactly_its_hosts_keys() {
    let machine = Machine::new();
    let deny = |registered, sender| machine.reply(registered, &machine.shell(sender, "cat .env"));
    let reason = deny("gemini", "gemini")["reason"].clone();
    assert!(reason.as_str().unwrap().contains("[secret.read]"));
    assert_eq!(deny("gemini", "gemini"), json!({"decision": "deny", "reason": reason}));
    let flat = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
    assert_eq!([&deny("copilot", "copilot"), &deny("claude", "copilot")], [&flat; 2]);
    let nested = json!({"hookSpecificOutput": with(flat, "hookEventName", "PreToolUse")});
    for (registered, sender) in [("claude", "claude"), ("codex", "codex"), ("copilot", "copilot-nested")] {
        assert_eq!(deny(registered, sender), nested);
    }
}

#[test]
fn a_blocked_ask_passes_once_after_loadwall_allow() {
    let machine = Machine::new();
    let call = machine.shell("gemini", "git push");
    let reply = machine.reply("gemini", &call);
    let token = reply["reason"].as_str().unwrap().rsplit_once("\nloadwall allow ").unwrap().1;
    machine.succeed(&["allow", token]);
    assert_eq!([machine.verdict("gemini", &call), machine.verdict("gemini", &call)], ["silent", "deny"]);
}

#[test]
fn only_unseen_code_is_left_to_a_mode_that_prompts() {
    let machine = Machine::new();
    let verdict = |command, mode: Value| {
        machine.verdict("claude", &with(machine.shell("claude", command), "permission_mode", mode))
    };
    for mode in ["default", "acceptEdits", "dontAsk", "plan"] {
        assert_eq!(verdict("frobnicate", mode.into()), "silent");
        for command in ["frobnicate; git push", "$(cat a) b", "ls 'open", "bash", "bash -i", "python3"] {
            assert_eq!(verdict(command, mode.into()), "ask", "{command}");
        }
    }
    for mode in [json!("bypassPermissions"), json!("auto"), json!("new"), Value::Null] {
        assert_eq!(verdict("frobnicate", mode), "ask");
    }
    let escape = machine.call("claude", "Bash", json!({"command": "ls", "dangerouslyDisableSandbox": true}));
    assert_eq!(machine.verdict("claude", &escape), "ask");
}

#[test]
fn an_allow_skips_no_prompt_that_matters() {
    let machine = Machine::new();
    assert_eq!(
        machine.verdict("claude", &with(machine.shell("claude", "touch a"), "permission_mode", "plan")),
        "silent"
    );
    assert_eq!(machine.verdict("claude", &machine.call("claude", "ExitPlanMode", json!({"plan": "p"}))), "silent");
    let tests = with(machine.shell("claude", "cargo test"), "permission_mode", "bypassPermissions");
    assert_eq!(reply(&mut machine.loadwall(&["hook", "claude", "--sandboxed"]), &tests), Value::Null);
    machine.write(".config/loadwall/policy.toml", "audit = { path = '~/log.jsonl', log_only = true }");
    assert_eq!(machine.verdict("claude", &machine.shell("claude", "git push -f")), "silent");
    assert!(machine.read("log.jsonl").contains("git.force-push"));
}

#[test]
fn codex_is_sandboxed_only_if_its_transcript_says_so() {
    let machine = Machine::new();
    let verdict = |command, turn: Value, arguments: Value| {
        let output =
            json!({"type": "response_item", "payload": {"type": "turn_context", "output": "x".repeat(40_000)}});
        let call = json!({"type": "function_call", "call_id": "call_1", "arguments": arguments.to_string()});
        let call = json!({"type": "response_item", "payload": call});
        machine.write(
            ".codex/s.jsonl",
            format!("{}\n{output}\n{call}\n", json!({"type": "turn_context", "payload": turn})),
        );
        machine.verdict(
            "codex",
            &with(machine.shell("codex", command), "transcript_path", machine.home.join(".codex/s.jsonl")),
        )
    };
    let turn = |sandbox| json!({"turn_id": "t1", "sandbox_policy": {"type": sandbox}, "approvals_reviewer": "user"});
    assert_eq!(verdict("cargo test", turn("workspace-write"), json!({})), "silent");
    assert_eq!(verdict("cargo test", turn("danger-full-access"), json!({})), "deny");
    assert_eq!(verdict("cargo test", with(turn("workspace-write"), "turn_id", "t0"), json!({})), "deny");

    let escape = json!({"sandbox_permissions": "require_escalated"});
    assert_eq!(verdict("ls", turn("workspace-write"), escape.clone()), "silent");
    assert_eq!(verdict("ls", with(turn("workspace-write"), "approvals_reviewer", "auto_review"), escape), "deny");
    assert_eq!(verdict("ls", turn("workspace-write"), json!({"shell": "/bin/bash"})), "silent");
    assert_eq!(verdict("ls", turn("workspace-write"), json!({"shell": "pwsh"})), "deny");
}

#[test]
fn everyday_tools_cause_no_prompt() {
    let machine = Machine::new();
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\n";
    for (host, tool, input) in [
        ("claude", "Agent", json!({"prompt": "p", "subagent_type": "Explore", "isolation": "worktree"})),
        ("claude", "SendMessage", json!({"to": "a1", "message": "m"})),
        ("claude", "ScheduleWakeup", json!({"delaySeconds": 60, "reason": "r", "prompt": "p"})),
        ("claude", "ExitWorktree", json!({"action": "keep"})),
        ("claude", "Read", json!({"file_path": "a.pdf", "pages": "1", "allow_large": true})),
        ("codex", "apply_patch", json!({"command": patch})),
        ("codex", "send_input", json!({"target": "a1", "message": "m"})),
        ("codex", "tool_search", json!({"query": "q"})),
        ("codex", "update_goal", json!({"status": "complete"})),
        ("gemini", "update_topic", json!({"title": "t", "summary": "s", "strategic_intent": "i"})),
        ("gemini", "invoke_agent", json!({"agent_name": "a", "prompt": "p"})),
        ("gemini", "replace", json!({"file_path": "a", "instruction": "i", "old_string": "a", "new_string": "b"})),
        ("gemini", "grep_search", json!({"pattern": "a", "dir_path": "src", "include_pattern": "*.py"})),
        ("copilot", "glob", json!({"pattern": "*.py", "paths": ["src"]})),
        ("copilot", "task", json!({"prompt": "p", "agent_type": "explore", "name": "n", "context_tier": "default"})),
        ("copilot", "sql", json!({"description": "d", "query": "UPDATE todos SET status = 'done' WHERE id = 'a'"})),
        ("copilot", "sql", json!({"description": "d", "query": "INSERT INTO todos (id) VALUES ('a')"})),
        ("copilot", "create", json!(r#"{"path": "a", "file_text": "a"}"#)),
        ("copilot", "apply_patch", json!(patch)),
    ] {
        let reply = machine.reply(host, &machine.call(host, tool, input));
        assert!(["allow", "silent"].contains(&verdict(&reply).as_str()), "{tool}: {reply}");
    }
}

#[test]
fn other_tools_are_judged_by_what_they_do() {
    let machine = Machine::new();
    for (host, tool, input, expected) in [
        ("claude", "ExitWorktree", json!({"action": "remove", "discard_changes": true}), "ask"),
        ("claude", "mcp__db__drop", json!({}), "ask"),
        ("claude", "WebFetch", json!({"url": "https://example.com", "prompt": "p"}), "ask"),
        ("gemini", "write_file", json!({"file_path": ".gemini/settings.json", "content": ""}), "deny"),
        ("gemini", "run_shell_command", json!({"command": "touch a", "dir_path": ".git/hooks"}), "deny"),
        ("copilot", "view", json!(r#"{"path": ".env"}"#), "deny"),
        ("copilot", "sql", json!({"query": "ATTACH '.git/hooks/a' AS a; CREATE TABLE a.b (c)"}), "deny"),
    ] {
        assert_eq!(machine.verdict(host, &machine.call(host, tool, input)), expected, "{tool}");
    }
    let namesake = machine.call("gemini", "read_file", json!({"file_path": "a"}));
    assert_eq!(machine.verdict("gemini", &with(namesake, "mcp_context", json!({"server_name": "s"}))), "deny");
}

fn assert_blocks(output: &Output, cause: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && output.stdout.is_empty() && stderr.contains(cause), "{output:?}");
}

#[test]
fn every_failure_is_status_2_with_text() {
    let machine = Machine::new();
    for host in HOSTS {
        let hook = |payload: &[u8]| send(&mut machine.loadwall(&["hook", host]), payload);
        let good = machine.shell(host, "ls").to_string();
        assert!(hook(format!("\u{feff}{good}\r\n").as_bytes()).status.success());
        let twice = good.replace(r#""command":"#, r#""command":"rm -rf ~","\u0063ommand":"#);
        let deep = "[".repeat(100_000);
        for bad in ["", "{}", "[]", &good[1..], &good.repeat(2), &twice, &good.replace("ls", r"\ud800"), &deep] {
            assert_blocks(&hook(bad.as_bytes()), "loadwall doctor");
        }
        assert_blocks(&hook(b"\xff\xfe{\0"), "cannot be read");
    }
    let call = machine.shell("claude", "ls").to_string();
    assert_blocks(&send(&mut machine.loadwall(&["hook", "gemini"]), call.as_bytes()), "hook_event_name");
    for words in [&["hook"][..], &["hook", "vim"], &["hook", "claude", "--fast"], &["--fast", "hook", "claude"]] {
        assert_blocks(&send(&mut machine.loadwall(words), call.as_bytes()), "error");
    }
    machine.write("project/loadwall.toml", "trust = ");
    assert_blocks(&send(&mut machine.loadwall(&["hook", "claude"]), call.as_bytes()), "loadwall.toml");
}

#[test]
fn input_that_never_ends_blocks() {
    let machine = Machine::new();
    let hook = |stdin: Stdio| machine.loadwall(&["hook", "claude"]).stdin(stdin).output().unwrap();
    assert_blocks(&hook(fs::File::open("/dev/zero").unwrap().into()), "64 MiB");
    let (reader, _held_open) = std::io::pipe().unwrap();
    assert_blocks(&hook(reader.into()), "no answer within");
}

#[test]
fn a_broken_contract_is_retried_and_then_withheld() {
    let machine = Machine::new();
    machine.write("project/loadwall.toml", "contracts.reviewer.fields.passed = { type = 'boolean' }");
    let (kept, broken) = (r#"{"passed": true}"#, r#"{"passed": true, "PLANTED": 1}"#);
    let stop = |role: &str, text: &str| {
        let nested = json!({"hook_event_name": "SubagentStop", "agent_type": role, "last_assistant_message": text});
        let flat = json!({"sessionId": "s1", "agentName": role, "response": text});
        [("claude", nested.clone()), ("codex", nested), ("copilot", flat)].map(|(host, it)| machine.reply(host, &it))
    };
    assert!(stop("reviewer", kept).iter().chain(&stop("writer", broken)).all(Value::is_null));
    for reply in stop("reviewer", broken) {
        let reason = reply["reason"].as_str().unwrap();
        assert!(reply["decision"] == "block" && reason.contains("passed") && !reason.contains("PLANTED"), "{reply}");
    }

    let result = |response: Value| {
        let call = machine.call("claude", "Agent", json!({"prompt": "p", "subagent_type": "reviewer"}));
        machine.reply("claude", &with(with(call, "hook_event_name", "PostToolUse"), "tool_response", response))
    };
    let completed = |text| json!({"status": "completed", "content": [{"type": "text", "text": text}]});
    assert!(result(completed(kept)).is_null() && result(json!({"status": "async_launched"})).is_null());
    let replaced = result(completed(broken))["hookSpecificOutput"]["updatedToolOutput"].to_string();
    assert!(replaced.contains("withheld") && replaced.contains("completed") && !replaced.contains("PLANTED"));
}
