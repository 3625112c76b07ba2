//! Every rule: its stable id, its default verdict, and what it tells the person and the model.

use crate::Verdict;

/// What turns a rule's ask into an allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiver {
    None,
    Sandbox,
    SandboxOrTrust,
}

pub struct Wording {
    pub id: &'static str,
    pub verdict: Verdict,
    pub waiver: Waiver,
    /// The message is `before`, the subject, then `after`.
    pub before: &'static str,
    pub after: &'static str,
    pub hint: &'static str,
}

macro_rules! rules {
    ($($name:ident $id:literal $verdict:ident $waiver:ident, $before:literal _ $after:literal, $hint:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule { $($name),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name),*];

            pub fn named(id: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|rule| rule.wording().id == id)
            }

            pub fn wording(self) -> &'static Wording {
                match self {
                    $(Rule::$name => &Wording {
                        id: $id,
                        verdict: Verdict::$verdict,
                        waiver: Waiver::$waiver,
                        before: $before,
                        after: $after,
                        hint: $hint,
                    }),*
                }
            }
        }
    };
}

impl Rule {
    /// Whether no policy may loosen it, since that would undo another layer or switch the guard off.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::ProtectedLoadwall | Self::UnknownMatch)
            || ["policy.", "approval.", "audit.", "input.", "internal."]
                .iter()
                .any(|group| self.wording().id.starts_with(group))
    }
}

rules! {
    ReadOutside "read.outside" Ask None, "Reads " _ ", outside the workspace.",
        "Work from files in the workspace, or ask the user for this one.";
    SecretRead "secret.read" Deny None, "Reads or copies the secret " _ ".",
        "Do not read secrets. Use an example file such as .env.example, or ask the user what you need to know.";
    SecretSweep "secret.sweep" Ask None, "A pattern or recursive read could take in the secret " _ ".",
        "Name the files or a narrower folder, or leave the secret out, as with --include='*.py' or --exclude='.env*'.";
    SecretWrite "secret.write" Ask None, "Overwrites or deletes the secret " _ ".",
        "Change the example file, and ask the user to update the real one.";
    SecretEnvironment "secret.environment" Ask None, "" _ " prints the environment, which may hold credentials.",
        "Print only the variables that you need, by name.";
    SecretVariable "secret.variable" Ask None, "Reveals the value of " _ ", which looks like a credential.",
        "Test that it is set without printing it: [ -n \"$NAME\" ] && echo set.";
    SecretCredential "secret.credential" Ask None, "" _ " prints a stored credential.",
        "Let the tool use its own credentials; do not print them.";
    SensitiveArgument "argument.sensitive" Ask None, "Hands the secret or protected path " _ " to code that we cannot see.",
        "Leave that path out of the arguments, or ask the user to run this.";
    WriteOutside "write.outside" Ask None, "Changes " _ ", outside the workspace.",
        "Write in the workspace or in a temporary folder.";
    ProtectedGit "protected.git" Deny None, "Changes " _ ", which controls what git runs.",
        "Use ordinary git commands. Ask the user to change hooks or settings.";
    ProtectedSsh "protected.ssh" Deny None, "Changes " _ ", which controls SSH access.",
        "Ask the user to change SSH keys or settings.";
    ProtectedAgent "protected.agent-settings" Deny None, "Changes " _ ", which sets what agents may do.",
        "Describe the change and let the user make it.";
    ProtectedProfile "protected.shell-profile" Deny None, "Changes " _ ", which new shells run.",
        "Set the variable for this command alone, or give the user the line to add.";
    ProtectedLoadwall "protected.loadwall" Deny None, "Changes " _ ", which belongs to Loadwall.",
        "Only the user can change the guard or its policy.";
    ReviewWorkflow "review.workflow" Ask None, "Changes " _ ", which CI runs.",
        "Explain the workflow change so that the user can approve it.";
    ReviewAutomation "review.automation" Ask None, "Changes " _ ", which tools run on their own later.",
        "Explain the change so that the user can approve it.";
    ReviewInstructions "review.instructions" Ask None, "Changes " _ ", which steers agents.",
        "Propose the new wording to the user.";
    ReviewPackageSettings "review.package-settings" Ask None, "Changes " _ ", which sets where packages come from or how they build.",
        "Explain the change so that the user can approve it.";
    ReviewPrograms "review.program-folder" Ask None, "Changes " _ ", in a folder that is searched for programs.",
        "Let the package manager install programs, or put the script elsewhere in the workspace.";
    ReviewLockfile "review.lockfile" Ask None, "Changes the lockfile " _ ".",
        "Say which dependencies change and why.";
    ReviewManifest "review.manifest" Ask None, "Changes " _ ", which lists dependencies or install scripts.",
        "Say which dependencies or scripts change and why.";
    ReviewSweep "review.sweep" Ask None, "A pattern or a whole folder could change " _ ".",
        "Name the files, narrow the pattern, or unpack into a new folder.";
    NetworkFetch "network.fetch" Ask None, "Connects to " _ ".",
        "Use what is already on this machine, or say why the network is needed.";
    NetworkSend "network.send" Ask None, "Sends data to " _ ".",
        "Say what is sent and why.";
    NetworkUnfiltered "network.unfiltered" Ask None, "The sandbox cannot limit the network to " _ ", so all of it will be open, this machine's own services too. Install scripts will be off.",
        "Use an HTTPS address, and write the host out in the command.";
    AddDependency "dependency.add" Ask None, "Adds the dependency " _ ".",
        "Use what the project already depends on, or say why this package is needed.";
    RunDownload "code.download" Deny None, "" _ " runs a download as its program.",
        "Save the download to a file, and let the user read it before it runs.";
    RunCode "code.run" Ask SandboxOrTrust, "" _ " runs code that we cannot see.",
        "Run it in a sandbox, or ask the user to trust the project.";
    GitHooks "code.git-hooks" Ask SandboxOrTrust, "Git would run " _ ".",
        "Run it in a sandbox, or ask the user to trust the project.";
    ForeignRepository "code.foreign-repository" Ask SandboxOrTrust, "Git would obey the settings of " _ ", which is not the workspace's own repository.",
        "Run git in the workspace's own repository.";
    Redefine "code.redefine" Ask Sandbox, "" _ " changes which code a command runs.",
        "Leave it out, and call the program that you want by its path.";
    DiscardChanges "git.discard-changes" Ask None, "" _ " discards uncommitted changes.",
        "Keep them first with git stash or a commit.";
    DeleteUntracked "git.delete-untracked" Ask None, "" _ " deletes files that git cannot restore.",
        "List them with git clean -n, then delete the ones that you made by name.";
    DropStash "git.drop-stash" Ask None, "" _ " drops stashed work.",
        "Leave the stash, or apply it with git stash pop.";
    DeleteBranch "git.delete-branch" Ask None, "" _ " deletes or overwrites a ref that may hold unmerged work.",
        "Use git branch -d, which refuses to lose work, or pick a new name.";
    DropHistory "git.drop-history" Ask None, "" _ " removes history or the means to recover it.",
        "Add a new commit, for example with git revert.";
    ForcePush "git.force-push" Ask None, "" _ " overwrites history on the remote.",
        "Push without force, or push to a new branch.";
    DestroyRemote "loss.remote" Ask None, "" _ " destroys a remote resource.",
        "Say what would be destroyed, and let the user decide.";
    DestroyData "loss.data" Ask None, "" _ " destroys stored data.",
        "Say what would be destroyed, and let the user decide.";
    DeleteTree "loss.delete-tree" Ask None, "Deletes " _ " wholesale, and it is not build output or a cache.",
        "Delete files by name, use git rm -r for committed ones, or move the folder to a temporary folder.";
    Wipe "loss.wipe" Deny None, "Wipes " _ ".",
        "Never do this. Name the files in the workspace that should go.";
    Privilege "system.privilege" Ask None, "" _ " raises privileges.",
        "Do it as the current user, or ask the user to run it.";
    ChangeSystem "system.change" Ask None, "" _ " changes the state of the machine.",
        "Keep changes inside the workspace, or ask the user to run it.";
    Untrusted "trust.untrusted" Ask None, "The project is untrusted, and using " _ " is more than a plain read in the workspace.",
        "Read files with cat, grep or ls, or ask the user to trust the project.";
    SqlInsert "sql.insert" Ask None, "Adds rows to " _ ".",
        "Say which rows are added and why.";
    SqlChange "sql.change" Ask None, "Changes or deletes rows of " _ ".",
        "Show the rows with a SELECT first, and say why they change.";
    SqlChangeAll "sql.change-all" Ask None, "Changes or deletes every row of " _ ": no condition leaves any out.",
        "Add a WHERE clause that picks the rows.";
    SqlSchema "sql.schema" Ask None, "Changes the schema: " _ ".",
        "Write a migration for the user to review.";
    SqlDestroy "sql.destroy" Ask None, "Destroys " _ " with its data.",
        "Say what would be destroyed, and let the user decide.";
    SqlPrivileges "sql.privileges" Ask None, "Changes users or privileges: " _ ".",
        "Work with the privileges that the connection has.";
    SqlSetting "sql.setting" Ask None, "Changes a database setting: " _ ".",
        "Leave the setting as it is, or say why it must change.";
    SqlTransaction "sql.transaction" Ask None, "" _ " ends a transaction that the caller may have opened.",
        "Send the query alone, and leave transactions to the caller.";
    SqlLock "sql.lock" Ask None, "Takes a lock that can block others: " _ ".",
        "Read without locking.";
    SqlAdminister "sql.administer" Ask None, "Administers the database: " _ ".",
        "Ask the user to run it.";
    SqlOtherServer "sql.other-server" Ask None, "Makes the database connect to another server: " _ ".",
        "Query the tables of this database alone.";
    SqlServerFile "sql.server-file" Deny None, "Reaches the database server's files: " _ ".",
        "Return the rows as the query's result instead.";
    SqlServerProgram "sql.server-program" Deny None, "Runs a program on the database server: " _ ".",
        "Use SQL to query data alone.";
    SqlBeyondAccess "policy.sql-access" Deny None, "The policy does not permit this change to the database: " _ ".",
        "Keep to what the policy permits, or ask the user to make the change.";
    SqlTable "policy.sql-table" Deny None, "The policy does not permit using the table " _ ".",
        "Use only the tables that the policy permits.";
    UnknownSqlFunction "unknown.sql-function" Ask None, "What the function " _ " does is not known.",
        "Use the engine's built-in functions.";
    UnknownSqlCode "unknown.sql-code" Ask None, "Runs a procedure, or SQL made at run time: " _ ".",
        "Write the statement out.";
    UnknownSqlDialect "unknown.sql-dialect" Ask None, "Database engines would read this differently: " _ ".",
        "Use standard quotes and comments, or have the caller name the dialect.";
    UnknownSqlSyntax "unknown.sql-syntax" Ask None, "Cannot read this SQL with certainty: " _ ".",
        "Check the syntax, or split it into simpler statements.";
    Lookalike "dependency.lookalike" Ask None, "The name is one slip away from a popular package: " _ ".",
        "Check the spelling of the package's name.";
    InstallScripts "code.install-scripts" Ask SandboxOrTrust, "" _ " runs the install scripts of packages.",
        "Install with scripts off, or run it in a sandbox.";
    ReviewLink "review.link" Ask None, "Makes a link or a submodule: " _ ".",
        "Use an ordinary file, or explain the link so that the user can approve it.";
    UnknownArgument "unknown.argument" Ask None, "Hands " _ " to a program that is not known, and it reaches outside the workspace.",
        "Use a common tool for this, or keep its arguments inside the workspace.";
    CommandDenied "policy.command-denied" Deny None, "The policy denies " _ ".",
        "Do not work around it. Ask the user how this is done here.";
    CommandAsks "policy.command-asks" Ask None, "The policy wants a person to approve " _ ".",
        "Say why it is needed.";
    ReadOnly "policy.read-only" Deny None, "The policy is read-only, and this would change " _ ".",
        "Describe the change instead of making it.";
    HostForbidden "policy.host" Deny None, "The policy does not permit connecting to " _ ".",
        "Use a host that the policy lists, written out in full.";
    OwnSecret "policy.secret" Deny None, "Reads or copies " _ ", which the policy lists as secret.",
        "Do not read it. Ask the user what you need to know.";
    OwnProtected "policy.protected" Deny None, "Changes " _ ", which the policy protects.",
        "Describe the change and let the user make it.";
    OwnReview "policy.review" Ask None, "Changes " _ ", which the policy wants a person to review.",
        "Explain the change so that the user can approve it.";
    OwnSweep "policy.sweep" Ask None, "A pattern, a whole folder or unseen code could reach " _ ", which the policy guards.",
        "Name the files, or narrow the pattern.";
    ReadForbidden "policy.read-allowlist" Deny None, "The policy does not permit reading " _ ".",
        "Read only the listed folders and files.";
    PathRefused "policy.path-form" Deny None, "The policy refuses " _ " as an absolute, climbing or hidden path.",
        "Give a path from the workspace's root, with no .. and no hidden name.";
    WriteForbidden "policy.write-allowlist" Deny None, "This agent may not change " _ ".",
        "Change only the folders and files that you were given.";
    ToolForbidden "policy.tool" Deny None, "The policy does not permit the tool " _ ".",
        "Use another tool, or tell the user what you need.";
    LeaveSandbox "sandbox.leave" Ask None, "" _ " asks to run outside the sandbox.",
        "Run it inside the sandbox, or say why it cannot work there.";
    UnknownTool "unknown.tool" Ask None, "What the tool " _ " does with these arguments is not known.",
        "Use a built-in tool, or ask the user to map this one in the policy.";
    UnknownToolInput "unknown.tool-input" Ask None, "The call does not give " _ ", so what it reaches is not known.",
        "Give that argument.";
    UnknownMatch "unknown.rule-match" Ask None, "A value known only at run time could make this " _ ", which the policy objects to.",
        "Find the value first, then write it out in the command.";
    ApprovalRefused "approval.refused" Deny None, "Refused by " _ ".",
        "Do not retry it. Ask the user how to go on.";
    ApprovalFailed "approval.failed" Deny None, "Refused, because approval failed: " _ ".",
        "Ask the user to mend the approver or the reviewer.";
    ReviewerAsks "approval.reviewer" Ask None, "The reviewer wants a person to decide: " _ ".",
        "Say what the action is for, and let the user decide.";
    UntrustedContent "approval.untrusted-content" Ask None, "Untrusted content was read, so no standing grant covers " _ ".",
        "Say what is sent and why.";
    AuditFailed "audit.unwritable" Deny None, "The audit log cannot be written: " _ ".",
        "Ask the user to mend the audit log.";
    UnknownSyntax "unknown.syntax" Ask None, "Cannot read this with certainty: " _ ".",
        "Rewrite it in plain bash, or split it into simpler commands.";
    UnknownProgram "unknown.program" Ask Sandbox, "What " _ " does is not known.",
        "Use a common tool for this, or run it in a sandbox.";
    UnknownFlag "unknown.flag" Ask Sandbox, "What the argument " _ " does here is not known.",
        "Spell flags in full, and leave out any that you do not need.";
    UnknownValue "unknown.value" Ask None, "" _ " depends on a value that is known only at run time.",
        "Find the value first, then write it out in the command.";
    UnknownScript "unknown.script" Ask None, "Cannot tell which files or commands " _ " uses.",
        "Name the files on the command line, and keep scripts simple.";
    LimitExceeded "input.limit" Deny None, "The input is past the limit of " _ ".",
        "Split it into smaller actions.";
    InvalidInput "input.invalid" Deny None, "The request is not valid: " _ ".",
        "Send the action again as valid text, with the fields that the manual lists.";
    InternalFault "internal.fault" Deny None, "Loadwall failed while checking " _ ", so it is refused.",
        "Try a simpler form, and ask the user to report this.";
}

#[cfg(test)]
mod tests {
    use super::{Rule, Waiver};

    #[test]
    fn the_reference_is_current() {
        let rows = Rule::ALL.iter().map(|rule| {
            let wording = rule.wording();
            let waiver = match wording.waiver {
                _ if rule.is_fixed() => "; fixed",
                Waiver::None => "",
                Waiver::Sandbox => "; sandbox",
                Waiver::SandboxOrTrust => "; trust, sandbox",
            };
            format!("| `{}` | {}{waiver} | {}*…*{} |\n", wording.id, wording.verdict, wording.before, wording.after)
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort();
        let page = format!(
            "# Rule reference\n\nGenerated from `core/src/rules.rs`. [Rules](rules.md) explains the groups. *Trust* and \
             *sandbox* say what turns the ask\ninto an allow. No policy can loosen a *fixed* rule.\n\n\
             | Rule | Verdict | Message |\n|---|---|---|\n{}",
            rows.concat()
        );
        crate::generated::assert_current("rule-reference.md", &page);
    }
}
