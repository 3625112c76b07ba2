//! Times Loadwall from Rust: `core [POLICY]` with no file system, or `guard [POLICY AUDITED_POLICY]` with a `Guard` for
//! the current folder.

use std::{env, fs, hint::black_box};

use loadwall::{Action, Context, Guard, GuardBuilder, Policy, contract::Assignment, untrusted::scan_untrusted};
use loadwall_bench::{Outcome, serve};
use serde_json::json;

fn main() -> Outcome {
    let argument = |number| env::args().nth(number);
    match argument(1).as_deref() {
        Some("core") => {
            let text = argument(2).map(fs::read_to_string).transpose()?;
            let policy = text.map_or(Ok(Policy::default()), |text| Policy::parse(&text))?;
            serve(|row| {
                let context = Context::new(&row.workspace, &row.home);
                black_box(policy.check(&Action::shell(&row.text), &context)).is_allowed()
            })
        }
        Some("guard") => {
            let build = |policy: Option<String>| Guard::builder().maybe(policy, GuardBuilder::policy).build();
            let (guard, audited) = (build(argument(2))?, build(argument(3))?);
            let assignment = Assignment { role: "reviewer".into(), ..Assignment::default() };
            serve(|row| {
                let decision = match row.kind.as_str() {
                    "sql" => guard.check_sql(&row.text, Some(&row.dialect)),
                    "read" => guard.check_read(&row.text),
                    "patch" => guard.check_patch(&row.text),
                    "tool" => guard.check_tool("Bash", &json!({"command": row.text})),
                    "audit" => audited.check_shell(&row.text),
                    "contract" => return guard.accept_return(&assignment, &row.text, None).is_ok(),
                    "scan" => return scan_untrusted(&row.text).is_empty(),
                    "policy" => return build(Some(row.text.clone())).is_ok(),
                    _ => guard.check_shell(&row.text),
                };
                black_box(decision).is_allowed()
            })
        }
        _ => Err("name core or guard".into()),
    }
}
