//! The flags that narrow a recursive operation, such as grep's `--include` and ripgrep's `--glob`.

use bumpalo::collections::Vec;

use crate::{
    fact::Sweep,
    paths::{self, glob},
    programs::{Call, Modifier, Role},
    shell::analysis::Analysis,
    text::{Arg, Hole, Text},
};

impl<'a> Analysis<'a> {
    pub(super) fn sweep_for(&mut self, call: &Call<'a>) -> &'a Sweep<'a> {
        let (mut only, mut skip) = (Vec::new_in(self.arena), Vec::new_in(self.arena));
        let mut starts_with_skip = None;
        for (flag, glob) in call.flags.iter().filter_map(|flag| Some((flag, flag.value?))) {
            let is_only = flag.behaviour.has_role(Role::Only);
            let negated = glob.text.raw().strip_prefix('!').filter(|_| is_only);
            if let Some(text) = negated.or(flag.behaviour.has_role(Role::Skip).then_some(glob.text.raw())) {
                let name = Text::new(text.trim_start_matches("**/").trim_end_matches("/**"));
                skip.extend((!name.is_opaque()).then(|| glob::compile(self.arena, name)));
                starts_with_skip.get_or_insert(!is_only);
            } else if is_only {
                self.add_choices(glob, &mut only);
                // A later glob takes back an earlier exclusion.
                skip.clear();
                starts_with_skip.get_or_insert(false);
            }
        }
        // After a leading `--exclude`, GNU grep searches whatever no flag mentions.
        if starts_with_skip == Some(true) {
            only.clear();
        }
        let folders = call.values(Role::SkipFolder).filter(|folder| !folder.text.is_opaque());
        let skip_folders = Vec::from_iter_in(folders.map(|folder| glob::compile(self.arena, folder.text)), self.arena);
        let fixed = call.flags.iter().flat_map(|flag| call.directives(flag));
        for (role, text) in fixed.filter_map(|(role, target)| Some((role, target?))) {
            match role {
                Role::Only => self.add_choices(Arg::new(Text::new(text), call.span), &mut only),
                Role::Skip => skip.push(glob::compile(self.arena, Text::new(text))),
                _ => {}
            }
        }
        self.arena.alloc(Sweep {
            // A glob that names files also overrides the hiding of dot files.
            skips_hidden: call.has(Modifier::SkipsHidden) && !call.has(Modifier::Hidden) && only.is_empty(),
            skips_ignored: call.has(Modifier::SkipsIgnored) && !call.has(Modifier::Ignored),
            follows_links: call.has(Modifier::Follows),
            names_only: call.has(Modifier::NamesOnly),
            only: only.into_bump_slice(),
            skip: skip.into_bump_slice(),
            skip_folders: skip_folders.into_bump_slice(),
        })
    }

    /// Adds the names that a glob allows, one for each choice in `*.{ts,tsx}`.
    fn add_choices(&mut self, glob: Arg<'a>, only: &mut Vec<'a, Text<'a>>) {
        let name = Text::new(paths::name(glob.text.raw()));
        let braces = name.raw().split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
        match braces {
            _ if name.is_opaque() || glob.text.raw().matches(['{', '}']).count() > 2 => only.push(Hole::AnyName.text()),
            None if name.raw().contains('}') => only.push(Hole::AnyName.text()),
            Some((start, (choices, end))) if self.spend(choices.len() * (1 + name.raw().len() / 64), glob.span) => {
                let names = choices.split(',').map(|choice| self.concat(&[start, choice, end]));
                only.extend(names.map(|name| glob::compile(self.arena, name)));
            }
            _ => only.push(glob::compile(self.arena, name)),
        }
    }
}
