use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::{PermissionsExt, symlink},
    thread,
};

use loadwall::audit::{self, AuditError};
use serde_json::json;

use crate::{Site, outcome};

fn filled() -> (Site, String) {
    let site = Site::new();
    for command in ["ls", "git push", "cat .env"] {
        let _ = site.guard().check_shell(command);
    }
    let text = fs::read_to_string(site.log()).unwrap();
    (site, text)
}

#[test]
fn eight_writers_one_killed_leave_a_log_that_verifies() {
    let site = Site::new();
    let request = json!({"action": {"kind": "shell", "command": "ls"}}).to_string() + "\n";
    let write = |is_doomed: bool| {
        let mut child = site.command(&["check", "--batch"]).spawn().unwrap();
        // The requests fit in the pipe. The doomed writer's answers do not, so it cannot finish before it is killed.
        child.stdin.take().unwrap().write_all(request.repeat(1000).as_bytes()).unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let count =
            answers.by_ref().take(if is_doomed { 1 } else { 1000 }).filter(|line| line.contains("allow")).count();
        if is_doomed {
            child.kill().unwrap();
        }
        assert_eq!(child.wait().unwrap().success(), !is_doomed);
        count as u64
    };
    let answered: u64 = thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|index| scope.spawn(move || write(index == 0))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).sum()
    });
    assert_eq!(answered, 7001);
    let verified = audit::verify(&site.log(), None).unwrap();
    assert!((7001..=8000).contains(&verified.records));
    let (status, shown) = site.run(&["log", "verify"]);
    assert!(status == 0 && shown.contains(&verified.head), "{shown}");
    assert_eq!(fs::metadata(site.log()).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_write_torn_at_any_byte_loses_no_earlier_record() {
    let (site, text) = filled();
    let guard = site.guard();
    for length in 0..text.len() {
        let kept = &text.as_bytes()[..length];
        let whole = text.as_bytes()[..=length].iter().filter(|byte| **byte == b'\n').count() as u64;
        fs::write(site.log(), kept).unwrap();
        assert_eq!(audit::verify(&site.log(), None).unwrap().records, whole, "{length}");
        guard.record("state", json!({})).unwrap();
        let verified = audit::verify(&site.log(), None).unwrap();
        assert_eq!((verified.records, verified.torn_bytes), (whole + 1, 0), "{length}");
    }
}

#[test]
fn edits_removals_and_reordering_are_found() {
    let (site, text) = filled();
    let head = audit::verify(&site.log(), None).unwrap().head;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let arranged = |order: &[usize]| order.iter().map(|index| lines[*index]).collect::<String>();
    for (edited, place) in [
        (text.replace("\"deny\"", "\"allow\""), 3),
        (arranged(&[1, 2]), 1),
        (arranged(&[0, 2]), 2),
        (arranged(&[0, 2, 1]), 2),
        (arranged(&[0, 1, 1, 2]), 3),
        (text.clone() + "note", 4),
        (arranged(&[0, 1]), 3),
    ] {
        fs::write(site.log(), &edited).unwrap();
        let found = audit::verify(&site.log(), Some(&head));
        assert!(matches!(found, Err(AuditError::Broken { line, .. }) if line == place), "{found:?}\n{edited}");
        assert_eq!(site.run(&["log", "verify", "--head", &head]).0, 1);
    }
}

#[test]
fn nothing_goes_ahead_unrecorded_and_no_other_file_is_harmed() {
    let (site, _) = filled();
    let guard = site.guard();
    for other in ["notes", "notes\n", "{\"a\": 1}"] {
        fs::write(site.log(), other).unwrap();
        assert_eq!(outcome(&guard.check_shell("ls")), "deny audit.unwritable");
        assert_eq!(fs::read_to_string(site.log()).unwrap(), other);
    }
    fs::remove_file(site.log()).unwrap();
    symlink("/dev/null", site.log()).unwrap();
    let push = guard.check_shell("git push");
    assert_eq!((outcome(&push), push.grant), ("deny audit.unwritable".into(), None));
    assert!(guard.record("run", json!({})).is_err());
}

#[test]
fn the_log_is_shown_filtered_and_harmless() {
    let (site, _) = filled();
    let traced = site.guard().with_trace("job\u{1b}[2J").restrict("version = 1").unwrap();
    let _ = traced.check_tool("Bash", &json!({"command": "ls"}));
    traced.record("run", json!({"note": "a\u{202e}b", "filler": "x".repeat(100_000)})).unwrap();
    traced.record("state", json!({})).unwrap();
    assert!(traced.record("decision", json!({})).is_err());
    for (filter, count) in [
        (["--verdict", "deny"], 1),
        (["--rule", "network"], 1),
        (["--rule", "net"], 0),
        (["--tool", "Bash"], 1),
        (["--trace", "job\u{1b}[2J"], 3),
        (["--since", "1h"], 6),
        (["--since", "2999-01-01"], 0),
    ] {
        for format in [&[][..], &["--json"]] {
            let (status, shown) = site.run(&[&["log"], &filter[..], format].concat());
            assert_eq!((status, shown.lines().count()), (0, count), "{filter:?}");
            assert!(!shown.contains(['\u{1b}', '\u{202e}']));
        }
    }
}
