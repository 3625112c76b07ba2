//! The tools that Claude Code, Codex, Gemini CLI, Copilot CLI, Cursor and OpenCode bring.

use alloc::vec::Vec;

use serde_json::Value;

use super::{
    Use::{self, *},
    argument,
    tasks::Tasks,
};
use crate::{fact::Kind, policy::deciding::Task, sql::Dialect};

/// Arguments that say why or for how long, and not what.
pub const COSMETIC: &[&str] = &[
    "description",
    "explanation",
    "justification",
    "instruction",
    "timeout",
    "timeout_ms",
    "yield_time_ms",
    "max_output_tokens",
    "initial_wait",
];

pub struct Tool {
    names: &'static [&'static str],
    /// The arguments that say what it does, one of which must be given. Hosts spell them differently.
    main: &'static [(&'static str, Use)],
    others: &'static [(&'static str, Use)],
    /// Text arguments that change nothing that we judge. `*` is any.
    harmless: &'static [&'static str],
}

const FOLDERS: &[(&str, Use)] = &[("workdir", Folder), ("cwd", Folder)];

/// The shells whose commands we can read, and the folders in which they are what they claim to be.
const SHELLS: [&str; 3] = ["bash", "sh", "zsh"];
const SHELL_FOLDERS: [&str; 5] = ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

const TOOLS: &[Tool] = &[
    Tool {
        names: &["Bash", "bash", "Shell", "shell", "shell_command", "exec_command", "run_shell_command", "Monitor"],
        main: &[("command", Shell), ("cmd", Shell), ("ws.url", Send)],
        others: &[
            ("workdir", Folder),
            ("dir_path", Folder),
            ("directory", Folder),
            ("cwd", Folder),
            ("working_directory", Folder),
            ("allowed_domains", Hosts),
            ("dangerouslyDisableSandbox", Escape),
            ("sandbox_permissions", Escape),
            ("with_escalated_permissions", Escape),
            ("additional_permissions", Escape),
        ],
        harmless: &["ws", "mode", "shellId", "sessionId", "prefix_rule"],
    },
    Tool {
        names: &["PowerShell", "powershell", "cmd", "write_stdin", "write_bash"],
        main: &[("command", Unreadable), ("chars", Unreadable), ("input", Unreadable)],
        others: &[],
        harmless: &["*"],
    },
    Tool {
        names: &["Read", "read", "read_file", "view", "view_image", "NotebookRead"],
        main: &[
            ("file_path", Read),
            ("path", Read),
            ("filePath", Read),
            ("absolute_path", Read),
            ("notebook_path", Read),
        ],
        others: &[],
        harmless: &["pages", "view_range", "offset", "limit", "detail"],
    },
    Tool {
        names: &["read_many_files"],
        main: &[("include", Matches), ("paths", Matches)],
        others: &[],
        harmless: &["exclude", "file_filtering_options"],
    },
    Tool {
        names: &["Write", "write", "write_file", "create", "Edit", "edit", "MultiEdit", "replace"],
        main: &[("file_path", Write), ("path", Write), ("filePath", Write)],
        others: &[
            ("content", Content),
            ("file_text", Content),
            ("old_string", Old),
            ("old_str", Old),
            ("oldString", Old),
            ("new_string", New),
            ("new_str", New),
            ("newString", New),
            ("edits", Edits),
        ],
        harmless: &[],
    },
    Tool {
        names: &["NotebookEdit"],
        main: &[("notebook_path", Write)],
        others: &[],
        harmless: &["new_source", "cell_id", "cell_type", "edit_mode"],
    },
    Tool { names: &["Delete"], main: &[("file_path", Delete), ("path", Delete)], others: &[], harmless: &[] },
    Tool {
        names: &["apply_patch"],
        main: &[("command", Patch), ("input", Patch), ("patch", Patch), ("patchText", Patch)],
        others: FOLDERS,
        harmless: &[],
    },
    Tool {
        names: &["Glob", "glob", "LS", "list_directory"],
        main: &[("path", List), ("paths", List), ("dir_path", List)],
        others: &[],
        harmless: &["pattern", "ignore", "file_filtering_options"],
    },
    Tool {
        names: &["Grep", "grep", "rg", "grep_search", "search_file_content"],
        main: &[("path", Search), ("paths", Search), ("dir_path", Search)],
        others: &[("glob", Only), ("include", Only), ("include_pattern", Only)],
        harmless: &["pattern", "output_mode", "type", "exclude_pattern"],
    },
    Tool { names: &["WebFetch", "webfetch"], main: &[("url", Fetch)], others: &[], harmless: &["prompt", "format"] },
    Tool { names: &["web_fetch"], main: &[("url", Fetch), ("prompt", FetchAll)], others: &[], harmless: &[] },
    Tool {
        names: &["WebSearch", "google_web_search", "web_search", "websearch"],
        main: &[("query", Query)],
        others: &[],
        harmless: &["allowed_domains", "blocked_domains"],
    },
    Tool { names: &["sql"], main: &[("query", Sql(Some(Dialect::Sqlite)))], others: &[], harmless: &[] },
    Tool {
        names: &["session_store_sql"],
        main: &[("query", Sql(Some(Dialect::Sqlite)))],
        others: &[],
        harmless: &["source"],
    },
    Tool { names: &["LSP"], main: &[("filePath", Read)], others: &[], harmless: &["operation", "query"] },
    Tool {
        names: &["Workflow"],
        main: &[("script", Code), ("scriptPath", Code), ("name", Code), ("resumeFromRunId", Code)],
        others: &[],
        harmless: &["*"],
    },
    // Bookkeeping, and subagents, whose own calls are checked in their turn.
    Tool {
        names: &[
            "Agent",
            "Task",
            "TaskCreate",
            "TaskGet",
            "TaskList",
            "TaskOutput",
            "TaskStop",
            "TaskUpdate",
            "TodoRead",
            "TodoWrite",
            "BashOutput",
            "KillBash",
            "KillShell",
            "AskUserQuestion",
            "EnterPlanMode",
            "ExitPlanMode",
            "ToolSearch",
            "Skill",
            "StructuredOutput",
            "ListMcpResourcesTool",
            "RefreshMcpTools",
            "CronList",
            "CronCreate",
            "CronDelete",
            "ScheduleWakeup",
            "ListAgents",
            "SendMessage",
            "ReportFindings",
            "ReadNotifications",
            "PushNotification",
            "ProposeGoal",
            "EnterWorktree",
            "ExitWorktree",
            "list_agent_models",
            "list_mcp_resources",
            "list_mcp_resource_templates",
            "list_background_processes",
            "read_background_output",
            "fetch_copilot_cli_documentation",
            "write_todos",
            "todowrite",
            "todoread",
            "update_todo",
            "report_intent",
            "enter_plan_mode",
            "exit_plan_mode",
            "request_user_input",
        ],
        main: &[],
        others: &[],
        harmless: &["*"],
    },
    // A tool of the embedding program may well have such a name, so the arguments must be the host's too.
    Tool {
        names: &[
            "task",
            "spawn_agent",
            "wait_agent",
            "close_agent",
            "resume_agent",
            "read_agent",
            "list_agents",
            "update_plan",
            "ask_user",
            "read_bash",
            "stop_bash",
            "list_bash",
            "activate_skill",
            "skill",
            "send_input",
            "write_agent",
            "invoke_agent",
            "tool_search",
            "create_goal",
            "get_goal",
            "update_goal",
            "update_topic",
            "complete_task",
            "task_complete",
        ],
        main: &[],
        others: &[],
        harmless: &[
            "prompt",
            "message",
            "items",
            "name",
            "task_name",
            "agent_type",
            "subagent_type",
            "model",
            "mode",
            "reasoning_effort",
            "fork_turns",
            "plan",
            "id",
            "ids",
            "target",
            "targets",
            "agent_id",
            "shellId",
            "sessionId",
            "question",
            "questions",
            "choices",
            "agent_ids",
            "agent_name",
            "scope",
            "context_tier",
            "skill",
            "query",
            "objective",
            "status",
            "title",
            "summary",
            "strategic_intent",
            "result",
        ],
    },
];

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.names.contains(&name))
}

fn is_system_shell(path: &str) -> bool {
    SHELLS.iter().filter_map(|name| path.strip_suffix(name)).any(|folder| SHELL_FOLDERS.contains(&folder))
}

impl Tool {
    pub fn touches_nothing(&self) -> bool {
        self.main.is_empty()
    }

    /// Whether a host may give it bare text in place of an object.
    pub fn takes_text(&self) -> bool {
        matches!(self.main, [(_, Patch), ..])
    }

    /// Adds what the call does, and returns whether its arguments are those of the host's tool.
    pub fn read<'a>(&self, input: &'a Value, tasks: &mut Tasks<'a>) -> bool {
        static EMPTY: Value = Value::String(alloc::string::String::new());
        let given = |(name, role): &(&str, Use)| Some((*role, argument(input, name)?));
        let mut arguments: Vec<_> = self.main.iter().filter_map(given).collect();
        match self.main.first() {
            Some((_, Patch)) if !input.is_object() => arguments.push((Patch, input)),
            // With no folder given, these work in the current one.
            Some((_, role @ (List | Search))) if arguments.is_empty() => arguments.push((*role, &EMPTY)),
            _ => {}
        }
        let has_main = self.main.is_empty() || !arguments.is_empty();
        arguments.extend(self.others.iter().filter_map(given));
        // Hosts' searches leave out what git ignores, unless told otherwise.
        if matches!(self.main.first(), Some((_, Search))) && argument(input, "no_ignore").is_none_or(|it| it == false) {
            arguments.push((Only, &EMPTY));
        }
        if !has_main && input.as_object().is_none_or(serde_json::Map::is_empty) {
            tasks.list.push(("the call has no arguments", Task::Fact(Kind::Invalid), None));
        }
        if matches!(argument(input, "output_mode").and_then(Value::as_str), Some("files_with_matches" | "count")) {
            arguments.push((NamesOnly, &EMPTY));
        }
        let has_one_folder = arguments.iter().filter(|(role, _)| *role == Folder).count() <= 1;
        tasks.add(&arguments);

        // Hosts keep adding switches and limits. Only text could name another file, host or command.
        let is_known = |(key, value): (&alloc::string::String, &Value)| {
            match key.as_str() {
                // On leaving a worktree, this deletes its uncommitted work.
                "discard_changes" => value != true,
                "shell" if matches!(self.main.first(), Some((_, Shell))) => {
                    value.is_null() || value.as_str().is_some_and(is_system_shell)
                }
                _ => {
                    !(value.is_string() || value.is_array() || value.is_object())
                        || self.main.iter().chain(self.others).any(|(name, _)| name == key)
                        || self.harmless.iter().chain(COSMETIC).any(|name| name == key || *name == "*")
                }
            }
        };
        has_main && has_one_folder && input.as_object().is_none_or(|input| input.iter().all(is_known))
    }
}
