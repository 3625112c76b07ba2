use std::{fs, process::Command};

#[test]
fn the_status_says_same_changed_or_error() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    fs::create_dir_all(project.join("data")).unwrap();
    let run = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loadwall"));
        command.env_clear().env("HOME", home.path()).current_dir(&project).arg("evidence").args(arguments.split(' '));
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run("snapshot data --to taken").0, 0);
    assert_eq!(run("verify taken"), (0, "same\n".into()));

    fs::write(project.join("data/\u{1b}[2J"), "").unwrap();
    let (status, text) = run("verify taken");
    assert!(status == 1 && text.starts_with("changed\n  added: ") && text.ends_with("data/\\u{1b}[2J\n"), "{text}");
    let report: serde_json::Value = serde_json::from_str(&run("verify taken --json").1).unwrap();
    assert_eq!(report["changes"][0]["kind"], "added");
    assert_eq!(run("drill taken --to copy").0, 0);
    for arguments in ["snapshot missing", "snapshot data --to taken", "verify data", "drill taken --to copy", "verify"]
    {
        assert_eq!(run(arguments), (3, String::new()), "{arguments}");
    }
}
