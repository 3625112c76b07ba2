//! What each role does with the words that fill it.

use super::{Run, act, network};
use crate::{
    fact::{Access, Kind, Sweep},
    paths,
    programs::{Doubt, Modifier, Role},
    shell::analysis::{Analysis, world::Stream},
    text::{Arg, Hole, Text},
};

impl<'a> Analysis<'a> {
    pub(super) fn apply_operands(
        &mut self,
        role: Option<Role>,
        words: &[Arg<'a>],
        position: usize,
        run: &mut Run<'_, 'a>,
    ) {
        let Some(role) = role else {
            return words.iter().for_each(|word| self.doubt(Doubt::Flag, *word, run));
        };
        match role {
            Role::Text | Role::Pattern | Role::Target => {}
            Role::Command | Role::Tool => self.run_nested(role, words, run),
            Role::Shell => self.run_joined(words, run),
            Role::Find => self.find(words, run),
            Role::Database => self.database_shell(words, run),
            Role::Patch => self.patch_program(words, run),
            Role::Xargs => self.xargs(words, run),
            Role::Bash => self.bash(words, run),
            Role::Env => self.env(words, run),
            Role::Read if !words.is_empty() && !run.call.mentions(Role::Base) => {
                words.iter().for_each(|word| self.read_file(*word, run.base, run.sweep_if_recursive(), run))
            }
            Role::Sed | Role::Script => {
                words.iter().for_each(|word| self.run_language(role, *word, run.base, run));
                if role == Role::Script {
                    self.run_script_as_tool(run.call.operands.get(position..).unwrap_or_default(), &mut { run.world });
                }
            }
            _ => self.apply_to_each(role, words, position, run),
        }
    }

    #[inline(never)]
    fn apply_to_each(&mut self, role: Role, words: &[Arg<'a>], position: usize, run: &mut Run<'_, 'a>) {
        match role {
            Role::Copy | Role::Move | Role::Link => self.transfer(role, words, position, run),
            Role::GitConfig => self.git_config(words, run),
            Role::GitCheckout => self.git_checkout(words, run),
            Role::Revision => self.revisions(words, run),
            Role::Mktemp | Role::Date | Role::Basename | Role::Dirname | Role::Cut | Role::Realpath => {
                self.compute(role, words, run)
            }
            Role::Read if words.is_empty() => run.reads_stdin = true,
            _ => {
                // tar's `-C` leaves the operands before it alone.
                let has_base = run.call.mentions(Role::Base);
                let based_from = run
                    .call
                    .flags
                    .iter()
                    .find(|flag| has_base && flag.behaviour.has_role(Role::Base))
                    .map_or(0, |flag| flag.position as usize);
                for (word, index) in words.iter().zip(position..) {
                    self.apply(
                        role,
                        *word,
                        if index >= based_from || role == Role::Download { run.base } else { run.world.cwd },
                        run,
                    );
                }
            }
        }
    }

    /// Applies a role to one word.
    pub(super) fn apply(&mut self, role: Role, word: Arg<'a>, folder: Text<'a>, run: &mut Run<'_, 'a>) {
        let (recursive, tree) = (run.sweep_if_recursive(), Some(run.sweep));
        let (access, sweep) = match role {
            Role::Archive if word.text.raw() == "-" => return self.read_file(word, folder, None, run),
            Role::List => (Access::List, None),
            Role::Read => return self.read_file(word, folder, recursive, run),
            Role::ReadTree => {
                self.read_file(word, folder, tree, run);
                return self.archived.extend(run.call.has(Modifier::Creates).then_some((word, run.input)));
            }
            Role::Search
                if recursive.is_none() || (run.call.has(Modifier::PrefersStdin) && self.stdin != Stream::Empty) =>
            {
                return;
            }
            Role::Search => return self.read_file(word, folder, recursive, run),
            Role::Archive if run.call.has(Modifier::RemotePaths) && network::is_remote(word.text) => {
                return self.connect_for(Kind::Send, word, run);
            }
            Role::Archive if run.call.has(Modifier::Creates) => (Access::Write, None),
            Role::Archive => return self.read_file(word, folder, None, run),
            Role::Write if word.text.raw() == "-" => return,
            Role::Write | Role::Attributes => (Access::Write, recursive),
            Role::MakeFolder => (Access::Place, None),
            Role::WriteTree => {
                self.unpack(word, folder, run);
                (Access::Place, tree)
            }
            Role::Edit => return self.edit(word, folder, recursive, run),
            Role::Repack => return self.repack(word, folder, run),
            Role::EditTree => return self.edit(word, folder, tree, run),
            Role::Delete => (Access::Delete, recursive),
            Role::DeleteTree => (Access::Delete, tree),
            Role::RemoveFolder => (Access::RemoveFolder, None),
            _ => return self.apply_to_non_path(role, word, folder, run),
        };
        // Unpacking, and writing into a folder, go through a link to it.
        let word = if role == Role::WriteTree && !self.view.is_blank() {
            Arg { text: self.concat(&[word.text.raw(), "/."]), ..word }
        } else {
            word
        };
        self.touch(access, folder, word, sweep);
    }

    #[inline]
    fn read_file(&mut self, word: Arg<'a>, folder: Text<'a>, sweep: Option<&'a Sweep<'a>>, run: &mut Run<'_, 'a>) {
        if word.text.raw() == "-" {
            run.reads_stdin = true;
        } else {
            run.input = self.touch(Access::Read, folder, word, sweep);
            run.inputs += if word.many || sweep.is_some() { 2 } else { 1 };
        }
    }

    fn edit(&mut self, word: Arg<'a>, folder: Text<'a>, sweep: Option<&'a Sweep<'a>>, run: &mut Run<'_, 'a>) {
        self.touch(Access::Read, folder, word, sweep);
        let path = self.touch(Access::Write, folder, word, sweep);
        self.back_up(Arg { text: path, ..word }, run);
    }

    pub(super) fn back_up(&mut self, file: Arg<'a>, run: &Run<'_, 'a>) {
        for suffix in run.call.values(Role::Suffix).filter(|suffix| !suffix.text.raw().is_empty()) {
            // sed and perl put the file's name in place of a `*`.
            let is_plain = suffix.text.is_known() && !suffix.text.raw().contains(['*', '/']);
            let backup =
                if is_plain { self.concat(&[file.text.raw(), suffix.text.raw()]) } else { Hole::Unknown.text() };
            self.touch(Access::Place, run.world.cwd, Arg::new(backup, suffix.span), None);
        }
    }

    #[inline(never)]
    fn apply_to_non_path(&mut self, role: Role, word: Arg<'a>, folder: Text<'a>, run: &mut Run<'_, 'a>) {
        match role {
            Role::Module if word.text.raw().contains('@') => self.add_module(word),
            Role::Task if network::publishes(word.text.raw()) => {
                self.note(Kind::Send, Text::new("a package repository"), word.span);
            }
            Role::Process if word.text == Hole::Fresh.text() || word.text.raw().starts_with('%') => {}
            Role::Process => self.mark(Kind::System, run.call.span.to(word.span)),
            Role::Argument if run.call.name == "bun" && run.call.operands.first() == Some(&word) => {
                self.mention(folder, word);
                self.run_written_program(word, run);
            }
            Role::Argument | Role::Module | Role::Task => self.mention(folder, word),
            Role::Network => self.connect_for(Kind::Fetch, word, run),
            Role::Send => self.connect_for(Kind::Send, word, run),
            Role::Download => self.download(word, folder, run),
            Role::Data => self.send_data(word, run),
            Role::Package => self.add_package(word, run),
            Role::InstallScripts => self.install_scripts(word, run),
            Role::Shell => self.run_joined(&[word], run),
            Role::Script | Role::Code | Role::Sed | Role::Awk | Role::Jq | Role::Perl => {
                self.run_language(role, word, folder, run)
            }
            Role::ChangesRepository => self.use_repository(role, run),
            Role::Variable => self.print_variable(word, &run.world),
            Role::Revision => self.revision(word, run),
            Role::Refspec => self.refspec(word),
            Role::Setting => self.git_setting(word, run),
            Role::Chdir if run.call.operands.contains(&word) => {
                run.world.cwd = paths::join(self.arena, folder, word.text)
            }
            role => act(role).into_iter().for_each(|kind| self.mark(kind, run.call.span.to(word.span))),
        }
    }
}
