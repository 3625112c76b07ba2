//! Puts a decision on a tool call into the words that each host honours.

use serde_json::{Value, json};

use super::{Host, payload::Payload, transcript::Transcript};
use crate::{Action, Decision, EffectKind, Guard, Verdict};

/// Claude Code's modes in which a command that no rule of the user's allows is put to the user, or refused.
const PROMPTING_MODES: [&str; 5] = ["default", "manual", "acceptEdits", "plan", "dontAsk"];
const MAX_REASONS: usize = 5;

/// Fails if the call's input is malformed.
pub fn answer(guard: &Guard, payload: &Payload, name: &str, mut input: Value) -> Result<Option<Value>, String> {
    let transcript = Transcript::of(payload);
    if let (Some(transcript), "Bash", Some(input)) = (&transcript, name, input.as_object_mut()) {
        input.extend(transcript.unreported_arguments(payload));
    }
    let (action, cwd, policy) = (Action::tool(name, &input), payload.text("cwd"), guard.policy());
    let decision = guard.authorize(&action, cwd, None, None);
    if let Some(invalid) = decision.findings.iter().find(|finding| finding.rule == "input.invalid") {
        return Err(invalid.target.clone());
    }
    let mode = payload.text("permission_mode");
    let can_ask = matches!(payload.host, Host::Claude | Host::Copilot);
    let host_has_a_gate = || match payload.host {
        Host::Claude => mode.is_some_and(|mode| PROMPTING_MODES.contains(&mode)),
        // Codex reports `default` with its sandbox off too.
        Host::Codex => mode != Some("bypassPermissions") && transcript.is_some_and(|it| it.turn(payload).is_sandboxed),
        Host::Gemini | Host::Copilot => false,
    };
    let is_silent = match decision.verdict {
        // An explicit allow skips the host's prompt, which must stay wherever it is more than a permission check.
        Verdict::Allow => {
            !can_ask
                || mode == Some("plan")
                || policy.is_bookkeeping(name)
                || policy.is_log_only()
                || decision.needs_sandbox
        }
        Verdict::Ask => {
            (payload.host == Host::Copilot && name == "sql" && stays_in_database(&decision))
                || (policy.may_leave_to_host(&action, &guard.context(cwd), &decision) && host_has_a_gate())
        }
        Verdict::Deny => false,
    };
    if is_silent {
        return Ok(None);
    }

    let verdict = if can_ask { decision.verdict } else { Verdict::Deny };
    let reason = reason(&decision, can_ask);
    let mut reply = json!({"permissionDecision": verdict, "permissionDecisionReason": reason});
    Ok(Some(match payload.host {
        Host::Gemini => json!({"decision": verdict, "reason": reason}),
        _ if payload.is_flat => reply,
        _ => {
            reply["hookEventName"] = "PreToolUse".into();
            json!({"hookSpecificOutput": reply})
        }
    }))
}

/// Copilot's `sql` tool keeps the session's to-do list, in a database of its own.
fn stays_in_database(decision: &Decision) -> bool {
    use EffectKind::{ChangeRows, ChangeSchema, ReadTable, Transaction};
    decision.findings.iter().all(|finding| finding.rule.starts_with("sql."))
        && decision.effects.iter().all(|it| matches!(it.kind, ReadTable | ChangeRows | ChangeSchema | Transaction))
}

/// Both the person and the model may read this.
fn reason(decision: &Decision, can_ask: bool) -> String {
    let opening = match decision.verdict {
        Verdict::Allow => return "Loadwall allows this.".into(),
        Verdict::Ask => "Loadwall needs the user's approval for this.",
        Verdict::Deny => "Loadwall denied this.",
    };
    let objections: Vec<_> = decision.findings.iter().filter(|finding| finding.verdict != Verdict::Allow).collect();
    let mut lines = vec![opening.to_owned()];
    for finding in objections.iter().take(MAX_REASONS) {
        for line in [format!("{} [{}]", finding.message, finding.rule), finding.hint.to_string()] {
            if !line.is_empty() && !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    if objections.len() > MAX_REASONS {
        lines.push(format!("There are {} more objections.", objections.len() - MAX_REASONS));
    }
    lines.extend(decision.suggestion.iter().map(|command| format!("A safer command: {command}")));
    if let Some(token) = decision.grant.as_ref().filter(|_| !can_ask) {
        lines.push("Ask the user to run this in their own terminal, then repeat the call unchanged:".into());
        lines.push(format!("loadwall allow {token}"));
    }
    lines.join("\n")
}
