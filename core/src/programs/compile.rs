//! Turns program entries into the tables of `model`. The build script does so for `data/`, and a policy for its own.

use alloc::{borrow::ToOwned, collections::BTreeMap, format, string::String, vec, vec::Vec};

use serde::Deserialize;

use super::model::{
    Arity, Behaviour, Directive, Modifier, Operands, Prints, Program, ROOT, Role, Run, Slot, Tables, hash, key,
};

/// A program or subcommand. `docs/programs.md` explains each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    aliases: Vec<String>,
    flags: String,
    on: BTreeMap<String, String>,
    include: Vec<String>,
    operands: String,
    does: String,
    always: String,
    bare: String,
    pub examples: BTreeMap<String, Vec<String>>,
}

pub type Entries = BTreeMap<String, Entry>;

#[derive(Clone, Debug, Default)]
pub struct Compiled {
    text: String,
    interned: BTreeMap<String, Run>,
    roles: Vec<Role>,
    directives: Vec<Directive>,
    behaviours: Vec<Behaviour>,
    behaviour_ids: BTreeMap<String, u16>,
    owners: Vec<u16>,
    programs: Vec<Program>,
    named: BTreeMap<(u16, String, bool), Slot>,
    slots: Vec<Slot>,
    buckets: Vec<u16>,
}

/// A failure lists each faulty entry's name with its fault.
pub fn compile(entries: &Entries) -> Result<Compiled, Vec<(&str, String)>> {
    let mut compiled = Compiled::default();
    compiled.behaviour("").map_err(|error| vec![("", error)])?;
    let ids: BTreeMap<&str, u16> = entries.keys().map(String::as_str).zip(0..ROOT).collect();
    let errors: Vec<_> =
        entries.keys().filter_map(|name| Some((name.as_str(), compiled.add(name, entries, &ids).err()?))).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    compiled.fill_buckets();
    Ok(compiled)
}

fn append<T>(table: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Run {
    let start = table.len();
    table.extend(items);
    Run(start as u32, (table.len() - start) as u32)
}

/// A flag's name as the table holds it, and how many values it takes. A key such as `of=` keeps its `=`.
fn spelling(word: &str) -> Result<(&str, Arity), String> {
    if word == "+WORD" {
        return Ok(("+", Arity::One));
    } else if !word.starts_with('-') {
        return if word.ends_with('=') { Ok((word, Arity::One)) } else { Err(format!("{word:?} is not a flag")) };
    }
    let endings = [("[=]", Arity::Optional), ("==", Arity::Two), ("=", Arity::One)];
    let valued = endings.into_iter().find_map(|(ending, arity)| Some((word.strip_suffix(ending)?, arity)));
    Ok(valued.unwrap_or((word, Arity::None)))
}

impl Entry {
    fn each_flag(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = self.on.iter().map(|(flags, directives)| (flags.as_str(), directives.as_str()));
        let lists = lists.chain([(self.flags.as_str(), "")]);
        lists.flat_map(|(flags, directives)| flags.split_whitespace().map(move |flag| (flag, directives)))
    }
}

impl Compiled {
    pub fn tables(&self) -> Tables<'_> {
        let Self { text, roles, directives, behaviours, owners, programs, slots, buckets, .. } = self;
        Tables { text, roles, directives, behaviours, owners, programs, slots, buckets }
    }

    fn add(&mut self, name: &str, entries: &Entries, ids: &BTreeMap<&str, u16>) -> Result<(), String> {
        let find =
            |name: &str| ids.get(name).zip(entries.get(name)).ok_or_else(|| format!("there is no entry [{name}]"));
        let (&id, entry) = find(name)?;
        let (parent, word) = match name.rsplit_once(' ') {
            Some((parent, word)) => (*find(parent)?.0, word),
            None => (ROOT, name),
        };
        if !name.starts_with('@') {
            for word in entry.aliases.iter().map(String::as_str).chain([word]) {
                self.insert(parent, word, id, None)?;
            }
        }
        for (flag, directives) in entry.each_flag() {
            let (flag, arity) = spelling(flag)?;
            let behaviour = self.behaviour(directives)?;
            self.insert(id, flag, behaviour, Some(arity))?;
        }

        let mut owners = vec![name];
        let mut program = Program::default();
        let mut next = 0;
        while let Some(&owner) = owners.get(next) {
            let (_, owner) = find(owner)?;
            for included in &owner.include {
                if !owners.contains(&included.as_str()) {
                    owners.push(included);
                }
            }
            for (flag, directives) in owner.each_flag() {
                let (flag, _) = spelling(flag)?;
                program.has_keys |= !flag.starts_with('-');
                program.has_single_dash_words |= flag.len() > 2 && !flag.starts_with("--") && flag != "-NUM";
                let behaviour = self.behaviour(directives)?;
                program.has_potent_flags |= self.is_potent(behaviour);
            }
            next += 1;
        }
        let prefix = format!("{name} ");
        program.has_subcommands = entries.range(prefix.clone()..).next().is_some_and(|(n, _)| n.starts_with(&prefix));
        program.flag_owners = append(&mut self.owners, owners.iter().filter_map(|owner| ids.get(owner).copied()));
        program.operands = self.operands(&entry.operands)?;
        program.does = self.behaviour(&entry.does)?;
        program.always = self.behaviour(&entry.always)?;
        program.bare = self.behaviour(&entry.bare)?;
        self.programs.push(program);
        Ok(())
    }

    fn is_potent(&self, behaviour: u16) -> bool {
        use Role::{List, Only, Pattern, Read, Search, Skip, SkipFolder, Text};
        let behaviour = self.behaviours.get(usize::from(behaviour)).copied().unwrap_or_default();
        let directives = behaviour.directives.of(&self.directives).iter().map(|directive| &directive.role);
        let mut roles = directives.chain(behaviour.operands.unwrap_or_default().roles.of(&self.roles));
        roles.any(|role| !matches!(role, Text | Pattern | List | Read | Search | Only | Skip | SkipFolder))
    }

    fn insert(&mut self, owner: u16, name: &str, value: u16, arity: Option<Arity>) -> Result<(), String> {
        let slot = Slot { key: key(name.as_bytes()), name: self.intern(name), owner, value, arity };
        match self.named.insert((owner, name.to_owned(), arity.is_some()), slot) {
            Some(_) => Err(format!("{name} is listed twice")),
            None if self.named.len() >= usize::from(u16::MAX) => Err("there are too many names and flags".into()),
            None => Ok(()),
        }
    }

    fn intern(&mut self, word: &str) -> Run {
        *self.interned.entry(word.to_owned()).or_insert_with(|| {
            self.text.push_str(word);
            Run((self.text.len() - word.len()) as u32, word.len() as u32)
        })
    }

    fn operands(&mut self, words: &str) -> Result<Operands, String> {
        let mut repeated = None;
        let mut roles = Vec::new();
        for (word, index) in words.split_whitespace().zip(0..=u8::MAX) {
            if word.ends_with("...") && repeated.replace(index).is_some() {
                return Err(format!("only one role in {words:?} can repeat"));
            }
            roles.push(Role::named(word.trim_end_matches("...")).ok_or_else(|| format!("unknown role {word:?}"))?);
        }
        Ok(Operands { roles: append(&mut self.roles, roles), repeated })
    }

    fn behaviour(&mut self, source: &str) -> Result<u16, String> {
        if let Some(id) = self.behaviour_ids.get(source) {
            return Ok(*id);
        }
        let mut behaviour = Behaviour::default();
        let mut directives = Vec::new();
        for directive in source.split(',').map(str::trim).filter(|directive| !directive.is_empty()) {
            let (word, rest) = directive.split_once(' ').unwrap_or((directive, ""));
            let unknown = || format!("unknown directive {directive:?}");
            if let Some(modifier) = Modifier::named(directive) {
                behaviour.modifiers.0 |= 1 << modifier as u32;
            } else if let Some(role) = Role::named(directive) {
                directives.push(Directive { role, fixed: Run::default() });
            } else if word == "prints" {
                behaviour.prints = Some(Prints::named(rest).ok_or_else(unknown)?);
            } else if word == "operands" {
                behaviour.operands = Some(self.operands(rest)?);
            } else {
                directives.push(Directive { role: Role::named(word).ok_or_else(unknown)?, fixed: self.intern(rest) });
            }
        }
        behaviour.roles = directives.iter().fold(0, |roles, directive| roles | directive.role.bit());
        behaviour.directives = append(&mut self.directives, directives);
        let id = u16::try_from(self.behaviours.len()).map_err(|_| "too many distinct lists of directives")?;
        self.behaviours.push(behaviour);
        self.behaviour_ids.insert(source.to_owned(), id);
        Ok(id)
    }

    /// Open addressing, at most a quarter full. Each bucket holds a slot's number plus one.
    fn fill_buckets(&mut self) {
        self.buckets = vec![0; (self.named.len() * 4).next_power_of_two()];
        let mask = self.buckets.len() - 1;
        for (slot, number) in core::mem::take(&mut self.named).into_values().zip(1..u16::MAX) {
            let mut at = hash(slot.owner, slot.key) & mask;
            while self.buckets.get(at).is_some_and(|taken| *taken != 0) {
                at = (at + 1) & mask;
            }
            self.buckets.get_mut(at).into_iter().for_each(|bucket| *bucket = number);
            self.slots.push(slot);
        }
    }
}
