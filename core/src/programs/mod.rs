//! What programs do with their arguments, as described in `data/` and in users' policies.

mod call;
mod cases;
pub mod compile;
mod flags;
pub mod matching;
mod model;
mod operands;
mod settle;

pub use call::{Call, Doubt, Flag};
use model::{Arity, Behaviour, Case, Directive, Modifiers, Operands, Program, ROOT, Run, Slot, hash};
pub use model::{Modifier, Prints, Role, Tables, key};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

impl Behaviour {
    pub fn has_role(&self, role: Role) -> bool {
        self.roles & role.bit() != 0
    }
}

impl<'t> Tables<'t> {
    #[inline]
    fn text(&self, Run(start, len): Run) -> &'t str {
        self.text.get(start as usize..(start + len) as usize).unwrap_or_default()
    }

    fn behaviour(&self, id: u16) -> &'t Behaviour {
        const NOTHING: &Behaviour = &Behaviour {
            modifiers: Modifiers(0),
            prints: None,
            directives: Run(0, 0),
            roles: 0,
            operands: None,
            cases: Run(0, 0),
            needs_case: false,
        };
        self.behaviours.get(usize::from(id)).unwrap_or(NOTHING)
    }

    #[inline(always)]
    fn find(&self, owner: u16, name: &[u8], is_flag: bool) -> Option<&'t Slot> {
        let key = model::key(name);
        let mut at = hash(owner, key);
        loop {
            let number = *self.buckets.get(at & (self.buckets.len() - 1))?;
            let slot = self.slots.get(usize::from(number).wrapping_sub(1))?;
            let is_alike = slot.key == key && slot.owner == owner && slot.name.1 as usize == name.len();
            let is_same = || name.len() <= 8 || slot.name.of(self.text.as_bytes()) == name;
            if is_alike && slot.arity.is_some() == is_flag && is_same() {
                return Some(slot);
            }
            at = at.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn under(&'t self, owner: u16, name: &str) -> Option<Described<'t>> {
        let entry = self.programs.get(usize::from(self.find(owner, name.as_bytes(), false)?.value))?;
        Some(Described { tables: self, entry })
    }
}

/// A program or subcommand, with the tables that its entry refers to.
#[derive(Clone, Copy)]
pub struct Described<'t> {
    tables: &'t Tables<'t>,
    entry: &'t Program,
}

impl PartialEq for Described<'_> {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.entry, other.entry)
    }
}

impl<'t> Described<'t> {
    /// The entry for `name`, or for `name` without a version suffix such as that of `python3.12` or `gcc-14`. The
    /// built-in one comes first, so that no policy can make a known program look harmless.
    #[inline]
    pub fn named(name: &str, own: &'t [Tables<'t>]) -> Option<Self> {
        if let Some(found) = BUILT_IN.under(ROOT, name) {
            return Some(found);
        }
        let versioned = || {
            name.ends_with(|c: char| c.is_ascii_digit()).then_some(())?;
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let versioned = ["python", "pypy", "pip", "perl", "ruby", "php", "node", "bash"].contains(&stem);
            let compiler = stem.strip_suffix('-').filter(|stem| ["gcc", "g++", "clang", "clang++"].contains(stem));
            BUILT_IN.under(ROOT, if versioned { stem } else { compiler? })
        };
        versioned().or_else(|| own.iter().find_map(|own| own.under(ROOT, name)))
    }

    /// The description of the same program that comes after this one, which may know more subcommands.
    pub fn next_description(self, name: &str, own: &'t [Tables<'t>]) -> Option<Self> {
        let later = own.iter().position(|tables| core::ptr::eq(tables, self.tables)).map_or(0, |index| index + 1);
        own.iter().skip(later).find_map(|own| own.under(ROOT, name))
    }

    fn subcommand(self, name: &str) -> Option<Self> {
        self.tables
            .under(*self.entry.flag_owners.of(self.tables.owners).first()?, name)
            .or_else(|| self.patterned(name))
    }

    /// A flag's arity, behaviour and spelling.
    #[inline]
    fn flag(self, name: &[u8]) -> Option<(Arity, &'t Behaviour, &'t str)> {
        let Self { tables, entry } = self;
        let slot = entry.flag_owners.of(tables.owners).iter().find_map(|owner| tables.find(*owner, name, true))?;
        Some((slot.arity.unwrap_or(Arity::None), tables.behaviour(slot.value), tables.text(slot.name)))
    }
}
