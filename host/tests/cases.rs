//! Every case in `tests/cases/` gets the verdict that it names.

mod table;

use table::Case;

fn mismatch(case: &Case) -> Option<String> {
    let decision = case.decide();
    let rules: Vec<&str> = decision.findings.iter().map(|finding| &*finding.rule).collect();
    let wanted = if !case.verdict.accepts(decision.verdict) {
        format!("{:?}", case.verdict)
    } else if let Some(rule) = case.rule.as_deref().filter(|rule| !rules.contains(rule)) {
        format!("the rule {rule}")
    } else if let Some(needed) = case.needs_sandbox.filter(|&needed| needed != decision.needs_sandbox) {
        format!("needs_sandbox = {needed}")
    } else {
        return None;
    };
    let action = serde_json::to_string(&case.action()).unwrap();
    Some(format!("{}: want {wanted}, got {} {rules:?}: {action:.400}", case.place, decision.verdict))
}

#[test]
fn every_case_gets_its_verdict() {
    let cases = table::load();
    let mismatches: Vec<String> = cases.iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{}\n{} of {} cases differ", mismatches.join("\n"), mismatches.len(), cases.len());
}
