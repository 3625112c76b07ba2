//! Turns program entries into the tables of `model`. The build script does so for `data/`, and a policy for its own.

use alloc::{borrow::ToOwned, collections::BTreeMap, format, string::String, vec, vec::Vec};

use serde::Deserialize;

use super::model::{
    ANY_OPERAND, Arity, Behaviour, Case, Directive, FIRST_OPERAND, Modifier, Operands, Prints, Program, ROOT, Role,
    Run, Slot, Tables, hash, key,
};

/// A program or subcommand. `docs/programs.md` explains each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    aliases: Vec<String>,
    also: Vec<String>,
    groups: String,
    flags: String,
    on: BTreeMap<String, String>,
    when: BTreeMap<String, BTreeMap<String, String>>,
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
    cases: Vec<Case>,
    /// The subcommands of each entry that are named by patterns.
    patterned: BTreeMap<u16, Vec<Case>>,
    owners: Vec<u16>,
    programs: Vec<Program>,
    named: BTreeMap<(u16, String, bool), Slot>,
    slots: Vec<Slot>,
    buckets: Vec<u16>,
}

/// A failure lists each faulty entry's name with its fault.
pub fn compile(entries: &Entries) -> Result<Compiled, Vec<(&str, String)>> {
    let mut compiled = Compiled::default();
    for reserved in ["", "network", "send"] {
        compiled.behaviour(reserved).map_err(|error| vec![("", error)])?;
    }
    let ids: BTreeMap<&str, u16> = entries.keys().map(String::as_str).zip(0..ROOT).collect();
    let errors: Vec<_> =
        entries.keys().filter_map(|name| Some((name.as_str(), compiled.add(name, entries, &ids).err()?))).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    compiled.link_subcommands();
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
    } else if [FIRST_OPERAND, ANY_OPERAND].contains(&word) {
        return Ok((word, Arity::One));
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

    /// Each flag's patterns with their directives, from all the lines that name it.
    fn cases(&self) -> BTreeMap<&str, Vec<(&str, &str)>> {
        let mut by_flag = BTreeMap::<_, Vec<_>>::new();
        for (flags, cases) in &self.when {
            for flag in flags.split_whitespace() {
                by_flag.entry(flag).or_default().extend(cases.iter().map(|(k, v)| (k.as_str(), v.as_str())));
            }
        }
        by_flag
    }
}

impl Compiled {
    pub fn tables(&self) -> Tables<'_> {
        let Self { text, roles, directives, behaviours, cases, owners, programs, slots, buckets, .. } = self;
        Tables { text, roles, directives, behaviours, cases, owners, programs, slots, buckets }
    }

    fn add(&mut self, name: &str, entries: &Entries, ids: &BTreeMap<&str, u16>) -> Result<(), String> {
        let find =
            |name: &str| ids.get(name).zip(entries.get(name)).ok_or_else(|| format!("there is no entry [{name}]"));
        let (&id, entry) = find(name)?;
        for (path, aliases) in
            entry.also.iter().map(|path| (path.as_str(), [].as_slice())).chain([(name, entry.aliases.as_slice())])
        {
            let (parent, word) = match path.rsplit_once(' ') {
                Some((parent, word)) => (*find(parent)?.0, word),
                None => (ROOT, path),
            };
            if !path.starts_with('@') {
                aliases.iter().map(String::as_str).chain([word]).try_for_each(|word| self.name(parent, word, id))?;
            }
        }
        self.add_flags(id, entry)?;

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
            let cases = owner
                .cases()
                .into_iter()
                .flat_map(|(flag, cases)| cases.into_iter().map(move |(_, case)| (flag, case)));
            for (flag, directives) in owner.each_flag().chain(cases) {
                let (flag, _) = spelling(flag)?;
                if [FIRST_OPERAND, ANY_OPERAND].contains(&flag) {
                    program.has_operand_cases = true;
                    continue;
                }
                program.has_keys |= !flag.starts_with('-');
                program.has_single_dash_words |= flag.len() > 2 && !flag.starts_with("--") && flag != "-NUM";
                let behaviour = self.behaviour(directives)?;
                program.has_potent_flags |= self.is_potent(behaviour);
            }
            next += 1;
        }
        if !entry.groups.is_empty() {
            let patterns = self.intern(&entry.groups);
            self.patterned.entry(id).or_default().push(Case { patterns, target: id });
        }
        program.flag_owners = append(&mut self.owners, owners.iter().filter_map(|owner| ids.get(owner).copied()));
        program.operands = self.operands(&entry.operands)?;
        program.does = self.behaviour(&entry.does)?;
        program.always = self.behaviour(&entry.always)?;
        program.bare = self.behaviour(&entry.bare)?;
        self.programs.push(program);
        Ok(())
    }

    fn name(&mut self, parent: u16, word: &str, id: u16) -> Result<(), String> {
        if !word.contains('*') {
            return self.insert(parent, word, id, None);
        } else if parent == ROOT {
            return Err(format!("{word} is a pattern, which only a subcommand can be"));
        }
        let patterns = self.intern(word);
        self.patterned.entry(parent).or_default().push(Case { patterns, target: id });
        Ok(())
    }

    fn add_flags(&mut self, id: u16, entry: &Entry) -> Result<(), String> {
        let cases = entry.cases();
        for (flag, directives) in entry.each_flag() {
            let (name, arity) = spelling(flag)?;
            if !cases.contains_key(flag) {
                let behaviour = self.behaviour(directives)?;
                self.insert(id, name, behaviour, Some(arity))?;
            }
        }
        for (flag, cases) in cases {
            let (name, arity) = spelling(flag)?;
            if arity == Arity::None {
                return Err(format!("{flag} takes no value for `when` to look at"));
            }
            let otherwise = entry.each_flag().find(|(other, _)| *other == flag).map(|(_, directives)| directives);
            let behaviour = self.behaviour_with_cases(otherwise, &cases)?;
            self.insert(id, name, behaviour, Some(arity))?;
        }
        Ok(())
    }

    /// Flags that are described alike share one, which is how a rule knows `-X` for `--request`.
    fn behaviour_with_cases(&mut self, otherwise: Option<&str>, cases: &[(&str, &str)]) -> Result<u16, String> {
        let source = format!("{otherwise:?}{cases:?}");
        if let Some(id) = self.behaviour_ids.get(&source) {
            return Ok(*id);
        }
        let mut behaviour = self.parse_behaviour(otherwise.unwrap_or_default())?;
        let cases = cases
            .iter()
            .map(|(patterns, case)| Ok(Case { patterns: self.intern(patterns), target: self.behaviour(case)? }))
            .collect::<Result<Vec<_>, String>>()?;
        behaviour.cases = append(&mut self.cases, cases);
        behaviour.needs_case = otherwise.is_none();
        self.push_behaviour(source, behaviour)
    }

    fn link_subcommands(&mut self) {
        for (id, mut cases) in core::mem::take(&mut self.patterned) {
            // The longest pattern is tried first, and groups last.
            cases.sort_by_key(|case| (case.target == id, core::cmp::Reverse(case.patterns.1)));
            if let Some(program) = self.programs.get_mut(usize::from(id)) {
                program.patterned = append(&mut self.cases, cases);
                program.has_subcommands = true;
            }
        }
        for slot in self.named.values().filter(|slot| slot.arity.is_none()) {
            if let Some(parent) = self.programs.get_mut(usize::from(slot.owner)) {
                parent.has_subcommands = true;
                parent.has_dashed_subcommands |= slot.name.of(self.text.as_bytes()).starts_with(b"-");
            }
        }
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
        let cuts_short = roles.iter().any(|role| role.takes_the_rest() || role.has_own_grammar());
        Ok(Operands { roles: append(&mut self.roles, roles), repeated, cuts_short })
    }

    fn behaviour(&mut self, source: &str) -> Result<u16, String> {
        if let Some(id) = self.behaviour_ids.get(source) {
            return Ok(*id);
        }
        let behaviour = self.parse_behaviour(source)?;
        self.push_behaviour(source.to_owned(), behaviour)
    }

    fn push_behaviour(&mut self, source: String, behaviour: Behaviour) -> Result<u16, String> {
        let id = u16::try_from(self.behaviours.len()).map_err(|_| "too many distinct lists of directives")?;
        self.behaviours.push(behaviour);
        self.behaviour_ids.insert(source, id);
        Ok(id)
    }

    fn parse_behaviour(&mut self, source: &str) -> Result<Behaviour, String> {
        let mut behaviour = Behaviour::default();
        let mut directives = Vec::new();
        for directive in source.split(',').map(str::trim).filter(|directive| !directive.is_empty()) {
            let (word, rest) = directive.split_once(' ').unwrap_or((directive, ""));
            let unknown = || format!("unknown directive {directive:?}");
            if let Some(modifier) = Modifier::named(directive) {
                behaviour.modifiers.insert(modifier);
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
        Ok(behaviour)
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
