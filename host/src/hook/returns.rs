//! Holds subagents' answers to the contracts that the policy binds to their types.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::{
    Guard,
    contract::{Assignment, Refusal},
};

/// Sends a subagent back to work if its answer breaks a contract.
pub fn at_stop(guard: &Guard, payload: &Payload) -> Option<Value> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| payload.text(key));
    let assignment = Assignment {
        agent_id: first(&["agent_id", "agentId"]).unwrap_or_default().into(),
        role: first(&["agent_type", "agent_name", "agentName", "agentType"])?.into(),
        ..Assignment::default()
    };
    let refusal = refusal(guard, &assignment, first(&["last_assistant_message", "response"]).unwrap_or_default())?;
    let terms = guard.policy().contracts(&assignment.role).map(|contract| contract.describe(&assignment.manifests));
    let reason = format!("Loadwall refused your answer: {refusal}\n{}", terms.collect::<Vec<_>>().join("\n"));
    Some(json!({"decision": "block", "reason": reason}))
}

/// Keeps a foreground subagent's answer from its parent if it breaks a contract.
pub fn at_result(guard: &Guard, payload: &Payload) -> Option<Value> {
    let (input, response) =
        (payload.fields.get("tool_input").unwrap_or(&Value::Null), payload.fields.get("tool_response")?);
    // A launch in the background has no content.
    let blocks = response.get("content")?;
    let assignment = Assignment {
        agent_id: response["agentId"].as_str().unwrap_or_default().into(),
        task_id: payload.text("tool_use_id").unwrap_or_default().into(),
        role: response["agentType"].as_str().or(input["subagent_type"].as_str()).unwrap_or("general-purpose").into(),
        request: input["prompt"].as_str().unwrap_or_default().into(),
        ..Assignment::default()
    };
    let texts = blocks.as_array().and_then(|blocks| blocks.iter().map(|block| block["text"].as_str()).collect());
    let texts: Vec<&str> = texts.unwrap_or_default();
    let refusal = refusal(guard, &assignment, &texts.join("\n"))?;
    // The host drops a replacement that lacks the tool's own shape, and passes the original on.
    let mut withheld = response.clone();
    withheld["content"] = json!([{"type": "text", "text": format!("Loadwall withheld this answer: {refusal}")}]);
    Some(json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": withheld}}))
}

fn refusal(guard: &Guard, assignment: &Assignment, text: &str) -> Option<Refusal> {
    guard.policy().contracts(&assignment.role).next()?;
    guard.accept_return(assignment, text, None).err()
}
