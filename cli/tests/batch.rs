//! `loadwall check --batch`.

mod common;

use std::{
    io::{BufRead, BufReader, Write},
    thread,
};

use common::{check, closed_pipe};
use serde_json::{Value, json};

const LS: &str = r#"{"action": {"kind": "shell", "command": "ls"}}"#;

fn answers(flags: &[&str], input: &[u8]) -> Vec<Value> {
    let mut child = check().arg("--batch").args(flags).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input).unwrap());
        child.wait_with_output().unwrap()
    });
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn verdicts(flags: &[&str], input: &str) -> Vec<Value> {
    answers(flags, input.as_bytes()).iter().map(|decision| decision["verdict"].clone()).collect()
}

#[test]
fn a_bad_line_is_denied_and_the_next_is_answered() {
    let deep = "[".repeat(100_000);
    let deep_command = format!(r#"{{"action": {{"kind": "shell", "command": {deep}"#);
    let overlong = format!("{}{LS}", " ".repeat(65 << 20));
    let huge_key = format!(r#"{{"{}\u001b": 1}}"#, "k".repeat(100_000));
    let bad_lines: &[&[u8]] = &[
        b"",
        b" \r",
        b"ls",
        b"null",
        b"{}",
        b"{\"action\": {\"kind\": \"shell\", \"command\": \"ls \xff\"}}",
        br#"{"action": {"kind": "shell", "command": "ls \ud800"}}"#,
        br#"{"action": {"kind": "shell", "command": "ls"}} trailing"#,
        br#"{"action": {"kind": "shell", "command": 1}}"#,
        br#"{"action": {"kind": "teleport"}}"#,
        br#"{"action": {"kind": "shell", "command": "ls", "cwd": "/"}}"#,
        br#"{"action": {"kind": "shell", "command": "ls"}, "contxt": {}}"#,
        br#"{"action": {"kind": "shell", "command": "ls"}, "context": {"sandbox": true}}"#,
        br#"{"action": {"kind": "shell", "command": "ls"}, "context": {"trust": "full"}}"#,
        br#"{"action": {"kind": "shell", "command": "ls"}, "context": {"workspace": ""}}"#,
        deep_command.as_bytes(),
        overlong.as_bytes(),
        huge_key.as_bytes(),
    ];
    let input: Vec<u8> = bad_lines.iter().flat_map(|line| [line, &b"\n"[..], LS.as_bytes(), b"\n"].concat()).collect();
    let answers = answers(&[], &input);
    assert_eq!(answers.len(), 2 * bad_lines.len());
    for (index, pair) in answers.chunks(2).enumerate() {
        let finding = &pair[0]["findings"][0];
        assert_eq!([&pair[0]["verdict"], &finding["rule"]], ["deny", "input.invalid"], "bad line {index}");
        let message = finding["message"].as_str().unwrap();
        assert!(message.len() < 2000 && !message.contains(char::is_control), "bad line {index}");
        assert_eq!(pair[1]["verdict"], "allow", "after bad line {index}");
    }
}

#[test]
fn millions_of_values_are_refused_before_parsing_but_long_text_is_not() {
    let words = format!(r#"{{"action": {{"kind": "shell", "command": ["ls"{}]}}}}"#, r#","""#.repeat(3_000_000));
    let write =
        json!({"action": {"kind": "write", "path": "a.csv", "content": format!("\"{}", ",".repeat(3_100_000))}});
    let answers = answers(&[], format!("{words}\n{write}\n").as_bytes());
    assert!(answers[0]["findings"][0]["message"].as_str().unwrap().contains("3000000 values"));
    assert_eq!(answers[1]["verdict"], "allow");
}

#[test]
fn files_are_read_as_people_save_them() {
    assert_eq!(verdicts(&[], &format!("\u{feff}{LS}\r\n{LS}\r\n{LS}")), ["allow"; 3]);
    assert!(verdicts(&[], "").is_empty());
}

#[test]
fn a_lines_context_overrides_the_flags_for_that_line() {
    let lines = |command: &str, contexts: &[Value]| -> String {
        let action = json!({"kind": "shell", "command": command});
        contexts.iter().map(|context| format!("{}\n", json!({"action": action, "context": context}))).collect()
    };
    let input = lines("pytest", &[json!({"sandboxed": false}), json!({"trust": "standard"}), Value::Null]);
    assert_eq!(verdicts(&["--sandboxed"], &input), ["ask", "allow", "allow"]);
    let input = lines("touch a", &[json!({}), json!({"cwd": "src"}), json!({"workspace": "/srv/app"})]);
    assert_eq!(verdicts(&["--cwd", "/srv/app"], &input), ["ask", "allow", "allow"]);
}

#[test]
fn each_answer_arrives_before_the_next_line_is_complete() {
    let mut child = check().arg("--batch").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for sent in [format!("{LS}\n"), format!("{LS}\n{LS}"), "\n".into()] {
        stdin.write_all(sent.as_bytes()).unwrap();
        assert!(lines.next().unwrap().unwrap().starts_with(r#"{"verdict":"allow""#));
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_batch_quietly() {
    let mut child = check().arg("--batch").stdout(closed_pipe()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(format!("{LS}\n").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}
