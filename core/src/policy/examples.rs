//! Checks the examples of a policy's own program descriptions.

use alloc::{format, string::String, sync::Arc, vec, vec::Vec};

use super::Policy;
use crate::{
    Action, Context, Trust, Verdict,
    programs::compile::{Compiled, Entries},
};

/// Where examples are taken to run.
pub fn context() -> Context<'static> {
    Context::new("/home/dev/project", "/home/dev")
}

/// The work allowed for one example, so that a cloned policy cannot stall every check.
pub const STEPS: usize = 2000;

/// The built-in rules, with these programs known.
pub fn policy(programs: Vec<Arc<Compiled>>) -> Policy {
    Policy { programs, is_for_examples: true, ..Policy::default() }
}

/// Gives the tables back, or else the first entry with an example that fails.
pub fn check(entries: &Entries, compiled: Arc<Compiled>) -> Result<Arc<Compiled>, (&str, String)> {
    let policy = policy(vec![compiled.clone()]);
    for (name, entry) in entries {
        for (key, command) in entry.examples.iter().flat_map(|(key, commands)| commands.iter().map(move |c| (key, c))) {
            let (trust, wanted) = match key.strip_prefix("trusted") {
                Some(rule) => (Trust::Trusted, rule.strip_prefix(':').unwrap_or("allow")),
                None => (Trust::Standard, key.as_str()),
            };
            let decision = policy.check(&Action::shell(command), &Context { trust, ..context() });
            let strictest =
                decision.findings.iter().filter(|found| found.verdict == decision.verdict.max(Verdict::Ask));
            let rules: Vec<&str> = strictest.map(|found| &*found.rule).collect();
            if !(rules.contains(&wanted) || (wanted == "allow" && rules.is_empty())) {
                let found = if rules.is_empty() { "allow".into() } else { rules.join(", ") };
                return Err((
                    name,
                    format!("the example {command:?} gives {found}, not {wanted}; mend it or the entry"),
                ));
            }
        }
    }
    Ok(compiled)
}
