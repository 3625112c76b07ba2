//! Each host's own spelling of the boundary, and what it has no words for.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde_json::{Value, json};

use super::Lists;
use crate::boundary::Boundary;

/// What holds for any host that is given lists of paths.
const GAPS_IN_LISTS: &[&str] = &[
    "Ask-first files such as manifests, lockfiles and AGENTS.md are locked only where they exist now; export again after adding one.",
    "On Linux, write rules take no patterns, so new protected paths below the root are neither stopped nor reported.",
    "Names match in lower case only, and your own wildcard patterns cover only the files that exist now.",
    "Example files such as .env.example are hidden along with the real ones.",
    "A new .git/commondir, which redirects git to other settings, cannot be ruled out.",
    "Only the credential variables that are set now are removed.",
];

/// TOML reads JSON's strings and lists, but for one character.
fn toml(value: Value) -> String {
    value.to_string().replace('\u{7f}', "\\u007f")
}

impl Lists {
    pub fn for_srt(&mut self) -> Value {
        self.gaps
            .extend(GAPS_IN_LISTS.iter().chain(&["/tmp, /var and /run stay readable."]).map(|gap| gap.to_string()));
        if !self.hosts.is_empty() {
            self.gaps.push("An allowed host can be sent data as well as fetched from.".into());
        }
        if let Some(path) = self.allow_write.iter().find(|path| path.contains(['*', '?', '['])) {
            self.gaps.push(format!("{path:?} reads as a pattern there, so its rules may not apply."));
        }
        let variables: Vec<_> = self.variables.iter().map(|name| json!({ "name": name, "mode": "deny" })).collect();
        json!({
            "filesystem": {
                "allowWrite": self.allow_write,
                "denyWrite": self.protected.union(&self.review).collect::<Vec<_>>(),
                "denyRead": self.hidden.union(&self.secrets).collect::<Vec<_>>(),
                "allowRead": self.allow_read,
            },
            "network": { "allowedDomains": self.hosts, "deniedDomains": self.denied_hosts, "allowLocalBinding": false, "allowAllUnixSockets": false },
            "credentials": { "envVars": variables },
        })
    }

    pub fn for_claude(&mut self, boundary: &Boundary<'_>) -> Value {
        // Claude Code makes its working folder writable by itself.
        if !self.allow_write.contains(boundary.workspace()) {
            self.protected.insert(boundary.workspace().into());
            if !self.allow_write.is_empty() {
                self.gaps.push("A workspace that is writable only in part is exported as read-only.".into());
            }
        }
        let mut sandbox = self.for_srt();
        sandbox["enabled"] = json!(true);
        sandbox["failIfUnavailable"] = json!(true);
        sandbox["allowUnsandboxedCommands"] = json!(false);
        sandbox["autoAllowBashIfSandboxed"] = json!(false);
        sandbox["excludedCommands"] = json!([]);
        self.gaps.push("Claude Code prompts for a host that is not listed, even under a strict policy.".into());
        // The sandbox covers commands alone. In rules for the file tools, `//` is the root.
        let rules = |tool: &str, paths: &BTreeSet<String>| -> Vec<_> {
            paths.iter().map(|path| format!("{tool}(/{path})")).collect()
        };
        let deny = [rules("Read", &self.secrets), rules("Edit", &self.protected)].concat();
        json!({ "sandbox": sandbox, "permissions": { "deny": deny, "ask": rules("Edit", &self.review) } })
    }

    pub fn for_codex(&mut self, boundary: &Boundary<'_>) -> String {
        let is_writable = self.allow_write.remove(boundary.workspace());
        self.gaps.push("Codex's sandbox modes hide nothing: commands can read secrets such as .env and ~/.ssh, and the rest of home. `loadwall export codex-profile` hides them.".into());
        self.gaps
            .push("Beyond Codex's own patterns, only the credential variables that are set now are removed.".into());
        if is_writable {
            self.gaps.push("Codex locks .git and .codex by itself, so a commit asks. Other protected and ask-first paths, such as workflows, .claude and manifests, stay writable.".into());
        } else if !self.allow_write.is_empty() {
            self.gaps.push("A workspace that is writable only in part is exported as read-only.".into());
        }
        // A root is writable throughout, so one that holds anything guarded is left out.
        let holds_guarded =
            |root: &String| self.protected.iter().chain(&self.secrets).any(|path| Path::new(path).starts_with(root));
        let (left_out, roots): (Vec<_>, Vec<_>) = self.allow_write.iter().cloned().partition(holds_guarded);
        self.gaps
            .extend(left_out.iter().map(|root| format!("{root:?} holds guarded paths, so it is not made writable.")));
        let (mode, roots) = if is_writable { ("workspace-write", roots) } else { ("read-only", Vec::new()) };
        let table =
            format!("[sandbox_workspace_write]\nwritable_roots = {}\nnetwork_access = false\n", toml(json!(roots)));
        self.codex_file(&format!("sandbox_mode = \"{mode}\""), &table)
    }

    pub fn for_codex_profile(&mut self, boundary: &Boundary<'_>) -> String {
        self.gaps.extend(GAPS_IN_LISTS.iter().map(|gap| gap.to_string()));
        self.gaps.push("Codex ignores this profile if any of its settings files has sandbox_mode.".into());
        self.gaps.push("On Linux, secrets that appear later are found only down to 16 folders deep.".into());
        let git = format!("{}/.git", boundary.workspace());
        let commits = self.allow_write.contains(boundary.workspace()) && Path::new(&git).is_dir();
        let system = crate::boundary::system_folders()
            .filter(|folder| fs::canonicalize(folder).is_ok_and(|real| real == Path::new(folder)));
        let is_in = |path: &str, roots: &BTreeSet<String>| roots.iter().any(|root| Path::new(path).starts_with(root));
        // Later entries win. Here "read" also grants, so it is given only within what is writable.
        let mut access = BTreeMap::from([(":minimal", "read"), (":slash_tmp", "write")]);
        access.extend(system.map(|path| (path, "read")));
        access.extend(self.allow_read.iter().map(|path| (path.as_str(), "read")));
        access.extend(self.allow_write.iter().chain(commits.then_some(&git)).map(|path| (path.as_str(), "write")));
        let locked = self
            .protected
            .iter()
            .chain(&self.review)
            .filter(|path| !path.contains('*') && is_in(path, &self.allow_write));
        // Codex does not start with two paths below one missing folder, so that folder is locked in their place.
        let outermost_missing = |path| Path::ancestors(path).take_while(|outer| !outer.exists()).last().unwrap_or(path);
        access.extend(locked.filter_map(|path| Some((outermost_missing(Path::new(path)).to_str()?, "read"))));
        let is_visible = |path: &&String| {
            is_in(path, &self.allow_read) || !path.starts_with(boundary.home()) || path.starts_with("/tmp/")
        };
        access.extend(self.secrets.iter().filter(is_visible).map(|path| (path.as_str(), "deny")));
        access.extend(
            self.hidden.iter().filter(|path| is_in(path, &self.allow_read)).map(|path| (path.as_str(), "deny")),
        );
        let entries: String =
            access.into_iter().map(|(path, access)| format!("{} = \"{access}\"\n", toml(json!(path)))).collect();
        let tables = format!(
            "[permissions.loadwall.filesystem]\nglob_scan_max_depth = 16\n{entries}\n[permissions.loadwall.network]\nenabled = false\n"
        );
        self.codex_file("default_permissions = \"loadwall\"", &tables)
    }

    fn codex_file(&mut self, choice: &str, tables: &str) -> String {
        if !self.hosts.is_empty() {
            let hosts = self.hosts.iter().cloned().collect::<Vec<_>>().join(", ");
            self.gaps
                .push(format!("Without its optional proxy Codex opens all hosts or none, so {hosts} stay closed."));
        }
        format!(
            "{choice}\napproval_policy = \"on-request\"\n\n{tables}\n\
             [shell_environment_policy]\nignore_default_excludes = false\nexclude = {}\n",
            toml(json!(self.variables)),
        )
    }
}
