//! What programs do with their arguments, as described in `data/`.

mod call;
mod model;
mod operands;

pub use call::{Call, Doubt, Flag};
use model::{Arity, Behaviour, Directive, Modifiers, Operands, ROOT, Run, Slot, hash};
pub use model::{Modifier, Prints, Program, Role};

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

impl Run {
    #[inline(always)]
    fn of<T>(self, table: &'static [T]) -> &'static [T] {
        table.get(self.0 as usize..self.0 as usize + self.1 as usize).unwrap_or_default()
    }
}

impl Directive {
    pub fn fixed_target(&self) -> Option<&'static str> {
        let Run(start, len) = self.fixed;
        TEXT.get(start as usize..(start + len) as usize).filter(|text| !text.is_empty())
    }
}

impl Behaviour {
    fn numbered(id: u16) -> &'static Self {
        const NOTHING: &Behaviour =
            &Behaviour { modifiers: Modifiers(0), prints: None, directives: Run(0, 0), roles: 0, operands: None };
        BEHAVIOURS.get(usize::from(id)).unwrap_or(NOTHING)
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.roles & role.bit() != 0
    }

    pub fn each_directive(&self) -> &'static [Directive] {
        self.directives.of(&DIRECTIVES)
    }
}

#[inline(always)]
fn find(owner: u16, name: &[u8], is_flag: bool) -> Option<&'static Slot> {
    let key = model::key(name);
    let mut at = hash(owner, key);
    loop {
        let number = *BUCKETS.get(at & (BUCKETS.len() - 1))?;
        let slot = SLOTS.get(usize::from(number).wrapping_sub(1))?;
        let is_alike = slot.key == key && slot.owner == owner && slot.name.1 as usize == name.len();
        if is_alike && slot.arity.is_some() == is_flag && (name.len() <= 8 || slot.name.of(TEXT.as_bytes()) == name) {
            return Some(slot);
        }
        at = at.wrapping_add(1);
    }
}

impl Slot {
    /// A flag's arity, behaviour and spelling.
    #[inline]
    fn as_flag(&self) -> (Arity, &'static Behaviour, &'static str) {
        let Run(start, len) = self.name;
        let name = TEXT.get(start as usize..(start + len) as usize).unwrap_or("-");
        (self.arity.unwrap_or(Arity::None), Behaviour::numbered(self.value), name)
    }
}

impl Program {
    /// The entry for `name`, or for `name` without a version suffix such as that of `python3.12` or `gcc-14`.
    #[inline]
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::under(ROOT, name).or_else(|| {
            name.ends_with(|c: char| c.is_ascii_digit()).then_some(())?;
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let versioned = ["python", "pypy", "pip", "perl", "ruby", "php", "node", "bash"].contains(&stem);
            let compiler = stem.strip_suffix('-').filter(|stem| ["gcc", "g++", "clang", "clang++"].contains(stem));
            Self::under(ROOT, if versioned { stem } else { compiler? })
        })
    }

    #[inline(always)]
    fn under(owner: u16, name: &str) -> Option<&'static Self> {
        PROGRAMS.get(usize::from(find(owner, name.as_bytes(), false)?.value))
    }

    fn subcommand(&self, name: &str) -> Option<&'static Self> {
        Self::under(*self.flag_owners.of(&OWNERS).first()?, name)
    }

    #[inline]
    fn flag(&self, name: &[u8]) -> Option<(Arity, &'static Behaviour, &'static str)> {
        self.flag_owners.of(&OWNERS).iter().find_map(|owner| find(*owner, name, true)).map(Slot::as_flag)
    }
}
