//! Prints each case in `tests/cases/` with Rust's Decision, as JSON Lines. The other interfaces are compared with it.

#[expect(dead_code, reason = "what a case expects is for the `cases` test")]
#[path = "../tests/table/mod.rs"]
mod table;

use serde_json::json;

fn main() {
    for case in table::load() {
        let guard = case.guard();
        let loadwall::Settings { workspace, home, trust, sandboxed, .. } = guard.settings();
        let context =
            json!({"workspace": workspace, "home": home, "trust": trust, "sandboxed": sandboxed, "cwd": case.cwd});
        let request = json!({"action": case.action(), "context": context});
        println!("{}", json!({"place": case.place, "request": request, "decision": case.decide()}));
    }
}
