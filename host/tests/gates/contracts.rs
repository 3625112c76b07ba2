use loadwall::contract::{Assignment, Contract, Manifests, RefusalKind::*, accept, sha256};
use serde_json::json;

use crate::Project;

const REVIEW: &str = r#"
[fields]
status = { type = "enum", values = ["pass", "fail"] }
tested = { type = "boolean", optional = true }
count = { type = "integer", min = 0, max = 9, optional = true }
score = { type = "number", min = 0, max = 1, optional = true }
note = { type = "text", max = 5, optional = true }
cited = { type = "list", max = 2, optional = true, items = { type = "object", fields.id = { type = "id", manifest = "files" } } }
"#;

fn review() -> Contract {
    toml::from_str(REVIEW).unwrap()
}

fn files(ids: &[&str]) -> Manifests {
    serde_json::from_value(json!({"files": ids})).unwrap()
}

fn assignment() -> Assignment {
    let [agent_id, task_id, role, request] = ["a1", "t1", "reviewer", "abc"].map(String::from);
    Assignment { agent_id, task_id, role, request, manifests: files(&["e1", "e2"]) }
}

#[test]
fn a_valid_return_is_rebuilt_in_an_envelope() {
    let text =
        " {\"st\\u0061tus\": \"pass\", \"note\": \"订单正常é\",\r\n \"cited\": [{\"id\": \"e2\"}], \"score\": 1}\n";
    let canonical = r#"{"cited":[{"id":"e2"}],"note":"订单正常é","score":1,"status":"pass"}"#;
    let envelope = accept([&review()], &assignment(), text).unwrap();
    assert_eq!(envelope.value.to_string(), canonical);
    assert_eq!(envelope.return_digest, sha256(canonical));
    assert_eq!(envelope.request_digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!([envelope.agent_id, envelope.task_id, envelope.role], ["a1", "t1", "reviewer"]);
}

#[test]
fn each_fault_is_named_without_quoting_the_return() {
    let with = |rest: &str| format!(r#"{{"status": "pass", {rest}}}"#);
    let valid = r#"{"status": "pass"}"#;
    for (text, kind, path) in [
        (with(r#""EVIL": 1"#), ExtraKey, "$"),
        (with(r#""cited": [{"id": "e1", "EVIL": 1}]"#), ExtraKey, "$.cited[]"),
        (with(r#""st\u0061tus": "pass""#), DuplicateKey, "$.status"),
        (with(r#""cited": [{}]"#), MissingKey, "$.cited[].id"),
        (with(r#""cited": [{"id": "../EVIL"}]"#), UnknownId, "$.cited[].id"),
        (with(r#""cited": [{"id": "e1"}, {"id": "e1"}, {"id": "e1"}]"#), OutOfBounds, "$.cited"),
        (with(&format!(r#""cited": {}"#, "[".repeat(100_000))), WrongType, "$.cited[]"),
        (with(r#""tested": "EVIL""#), WrongType, "$.tested"),
        (with(r#""tested": null"#), WrongType, "$.tested"),
        (with(r#""tested": 1"#), WrongType, "$.tested"),
        (with(r#""count": true"#), WrongType, "$.count"),
        (with(r#""count": 1.0"#), WrongType, "$.count"),
        (with(r#""count": 18446744073709551615"#), OutOfBounds, "$.count"),
        (with(r#""count": -1"#), OutOfBounds, "$.count"),
        (with(r#""score": 1.5"#), OutOfBounds, "$.score"),
        (with(r#""score": NaN"#), NotJson, "$"),
        (with(r#""note": "EVIL EVIL""#), OutOfBounds, "$.note"),
        (with(r#""note": "EVIL\n""#), HiddenCharacter, "$.note"),
        (with(r#""note": "EVIL\udb40\udc41""#), HiddenCharacter, "$.note"),
        (with(r#""note": "\ud800""#), NotJson, "$"),
        (r#"{"status": "EVIL"}"#.into(), UnknownValue, "$.status"),
        ("{}".into(), MissingKey, "$.status"),
        (r#""EVIL""#.into(), WrongType, "$"),
        (format!("[{valid}]"), WrongType, "$"),
        (format!("```json\n{valid}\n```"), NotJson, "$"),
        (format!("\u{feff}{valid}"), NotJson, "$"),
        (format!("{valid} EVIL"), NotJson, "$"),
        (format!("{valid}{valid}"), NotJson, "$"),
        (String::new(), NotJson, "$"),
        (valid.to_owned() + &" ".repeat(8 << 20), TooLarge, "$"),
    ] {
        let refusal = review().validate(&text, &files(&["e1"])).unwrap_err();
        assert_eq!((refusal.kind, refusal.path.as_str()), (kind, path), "{text:.80}");
        assert!(!format!("{refusal:?}").contains("EVIL"), "{refusal}");
    }
}

#[test]
fn a_caller_can_narrow_a_listed_manifest_but_not_widen_it() {
    let listed: Contract = toml::from_str(&format!("manifests.files = ['e1', 'e2']\n{REVIEW}")).unwrap();
    let text = |id| json!({"status": "pass", "cited": [{"id": id}]}).to_string();
    assert!(listed.validate(&text("e1"), &Manifests::new()).is_ok());
    let passed = ["e1", "e2", "e3"].map(|id| listed.validate(&text(id), &files(&["e2", "e3"])).is_ok());
    assert_eq!(passed, [false, true, false]);
    assert!(
        listed.describe(&files(&["e2", "e3"])).contains("$.cited[].id: an id from the manifest \"files\": \"e2\"\n")
    );
    assert_eq!(review().validate(&text("e1"), &Manifests::new()).unwrap_err().kind, NoManifest);
    assert_eq!(serde_json::from_value::<Contract>(json!(listed)).unwrap(), listed);
}

#[test]
fn a_bad_contract_does_not_load() {
    for (field, complaint) in [
        ("{ type = 'text' }", "missing field `max`"),
        ("{ type = 'string' }", "unknown variant `string`"),
        ("{ type = 'boolean', max = 1 }", "unknown field `max`"),
        ("'boolean'", "a table with a `type`"),
        ("{ type = 'enum', values = [] }", "$.a: `values` is empty"),
        ("{ type = 'number', min = 0, max = nan }", "finite"),
        ("{ type = 'list', max = 1, items = { type = 'integer', min = 2, max = 1 } }", "$.a[]: `min` is above `max`"),
    ] {
        let error = toml::from_str::<Contract>(&format!("fields.a = {field}")).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_guard_applies_the_policy_too_and_logs_digests() {
    let project = Project::new();
    project.policy("[contracts.reviewer.fields]\nstatus = { type = 'enum', values = ['pass'] }");
    let guard = project.guard().with_trace("t");
    assert!(guard.accept_return(&assignment(), r#"{"status": "pass"}"#, None).is_ok());
    let text = r#"{"status": "fail"}"#;
    assert_eq!(guard.accept_return(&assignment(), text, Some(&review())).unwrap_err().kind, UnknownValue);
    let other = Assignment { role: "other".into(), ..assignment() };
    assert_eq!(guard.accept_return(&other, text, None).unwrap_err().kind, NoContract);

    let record = &project.records()[1];
    assert_eq!([&record["kind"], &record["trace"]], ["return", "t"]);
    assert_eq!(record["details"]["text_digest"], sha256(text));
    assert!(!record.to_string().contains("fail"));

    std::fs::remove_file(project.home.join("audit.jsonl")).unwrap();
    std::fs::create_dir(project.home.join("audit.jsonl")).unwrap();
    assert_eq!(guard.accept_return(&assignment(), r#"{"status": "pass"}"#, None).unwrap_err().kind, NotRecorded);
}
