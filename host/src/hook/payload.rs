//! Tells who sent a payload, and for which event.

use serde_json::{Map, Value};

use super::{Host, MAX_PAYLOAD_BYTES, json};

/// Events that gate no call. A block would keep a session from starting or from ending.
const OTHER_EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "Notification",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "Stop",
    "PreCompact",
    "PostCompact",
    "AfterTool",
    "BeforeAgent",
    "AfterAgent",
];

pub struct Payload {
    /// Who sent it. Other hosts load hooks from Claude Code's settings too.
    pub host: Host,
    /// Copilot's own envelope, with camel-case keys and no event name.
    pub is_flat: bool,
    pub fields: Map<String, Value>,
}

pub enum Event {
    Call { name: String, input: Value },
    SubagentStop,
    SubagentResult,
    Other,
}

impl Payload {
    pub fn read(registered: Host, bytes: &[u8]) -> Result<(Self, Event), String> {
        if bytes.len() > MAX_PAYLOAD_BYTES {
            return Err(format!("it is past the limit of {} MiB", MAX_PAYLOAD_BYTES >> 20));
        }
        let parsed = json::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        let Value::Object(fields) = parsed.map_err(|error| error.to_string())? else {
            return Err("it is not a JSON object".into());
        };
        let has = |key| fields.contains_key(key);
        let is_flat = !has("hook_event_name") && (has("toolName") || has("sessionId"));
        let host = match registered {
            Host::Claude if has("turn_id") => Host::Codex,
            Host::Claude if is_flat || (has("timestamp") && !has("permission_mode")) => Host::Copilot,
            host => host,
        };
        let mut payload = Self { host, is_flat, fields };
        if payload.fields.get("cwd").is_some_and(|cwd| !cwd.as_str().is_some_and(|cwd| cwd.starts_with('/'))) {
            return Err("`cwd` is not an absolute path".into());
        }
        let event = payload.event()?;
        Ok((payload, event))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    fn event(&mut self) -> Result<Event, String> {
        let has = |key| self.fields.contains_key(key);
        match (self.host, self.text("hook_event_name")) {
            (Host::Copilot, None) if self.is_flat && has("response") && !has("toolName") => Ok(Event::SubagentStop),
            (Host::Copilot, None) if self.is_flat && has("toolResult") => Ok(Event::Other),
            (Host::Copilot, None) if self.is_flat => self.call("toolName", "toolArgs"),
            (Host::Gemini, Some("BeforeTool")) | (Host::Claude | Host::Codex | Host::Copilot, Some("PreToolUse")) => {
                self.call("tool_name", "tool_input")
            }
            (_, Some("SubagentStop")) => Ok(Event::SubagentStop),
            (Host::Claude, Some("PostToolUse")) if matches!(self.text("tool_name"), Some("Agent" | "Task")) => {
                Ok(Event::SubagentResult)
            }
            (_, Some(event)) if OTHER_EVENTS.contains(&event) => Ok(Event::Other),
            _ => Err("`hook_event_name` is missing, or is not an event of the host that the hook was given".into()),
        }
    }

    fn call(&mut self, name_key: &str, input_key: &str) -> Result<Event, String> {
        let name = self.text(name_key).filter(|name| !name.is_empty()).ok_or(format!("`{name_key}` is missing"))?;
        // An MCP server's `read_file` must not pass for the host's.
        let name = match self.fields.get("mcp_context").and_then(|context| context["server_name"].as_str()) {
            Some(server) if !name.starts_with("mcp_") => format!("mcp_{server}_{name}"),
            _ => name.into(),
        };
        let input = match self.fields.remove(input_key).ok_or_else(|| format!("`{input_key}` is missing"))? {
            Value::String(text) if self.host == Host::Copilot && text.trim_start().starts_with('{') => {
                json::parse(text.as_bytes()).map_err(|error| format!("in `{input_key}`, {error}"))?
            }
            input => input,
        };
        Ok(Event::Call { name, input })
    }
}
