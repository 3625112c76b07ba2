use std::{
    ffi::OsStr,
    fs,
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
    path::Path,
};

use loadwall::{Verdict, contract::sha256, evidence::Report};

use crate::Project;

pub fn changes(project: &Project, report: &Report) -> Vec<String> {
    let root = format!("{}/", project.root.display());
    let line = |change: &loadwall::evidence::Change| {
        let table = change.table.as_ref().zip(change.rows).map(|(table, rows)| format!(" {table} {rows:?}"));
        format!("{:?} {}{}", change.kind, change.path.replace(&root, ""), table.unwrap_or_default())
    };
    report.changes.iter().map(line).collect()
}

#[test]
fn changes_are_reported_and_a_drill_restores_the_past() {
    let project = Project::new();
    project.policy("");
    let (guard, root) = (project.guard(), &project.root);
    for name in ["a", "b", "mode", "sub/100%41 é\n*", "../outside/x"] {
        project.write(name, "old");
    }
    let odd = OsStr::from_bytes(if cfg!(target_os = "linux") { b"\xff" } else { b"odd" });
    fs::write(root.join(odd), "odd").unwrap();
    symlink("../outside", root.join("link")).unwrap();
    let snapshot = guard.snapshot([".", "sub"], None).unwrap();
    assert_eq!(snapshot.files, 6);
    assert_eq!(fs::metadata(&snapshot.path).unwrap().permissions().mode() & 0o777, 0o700);
    project.write("../outside/x", "new");
    assert!(guard.verify_snapshot(&snapshot.path, Some(&snapshot.digest)).unwrap().same);

    project.write("a", "new");
    fs::rename(root.join("b"), root.join("c")).unwrap();
    fs::set_permissions(root.join("mode"), fs::Permissions::from_mode(0o755)).unwrap();
    let report = guard.verify_snapshot(&snapshot.path, None).unwrap();
    assert_eq!(changes(&project, &report), ["Changed a", "Removed b", "Added c", "Changed mode"]);

    assert!(guard.drill(&snapshot.path, Some(Path::new("~/copy")), None).unwrap().same);
    let copy = project.home.join("copy/project");
    let contents = [copy.join("a"), copy.join("sub/100%41 é\n*"), copy.join(odd), root.join("a")];
    assert_eq!(contents.map(|path| fs::read_to_string(path).unwrap()), ["old", "old", "odd", "new"]);
    assert_eq!(fs::read_link(copy.join("link")).unwrap(), Path::new("../outside"));
    let checks: Vec<_> = project.records().iter().map(|record| record["details"]["check"].clone()).collect();
    assert_eq!(checks, ["snapshot", "verify", "verify", "drill"]);
    assert_eq!(guard.check_write(Path::new(&snapshot.path).join("manifest.json")).verdict, Verdict::Deny);
}

#[test]
fn secrets_are_watched_but_never_copied() {
    let project = Project::new();
    project.write(".env", "TOKEN=1");
    symlink(".env", project.root.join("harmless")).unwrap();
    let guard = project.guard();
    for (named, to) in [("harmless", "~/taken"), (".", "taken")] {
        let snapshot = guard.snapshot([named], Some(Path::new(to))).unwrap();
        assert_eq!(snapshot.not_copied, [project.root.join(".env").to_str().unwrap()]);
        assert_eq!(fs::read_dir(Path::new(&snapshot.path).join("copies")).unwrap().count(), 0);
        assert_eq!(guard.drill(to, None, None).unwrap().not_copied, snapshot.not_copied);
    }
    project.write(".env", "TOKEN=2");
    assert_eq!(changes(&project, &guard.verify_snapshot("taken", None).unwrap()), ["Changed .env"]);
}

#[test]
fn a_drill_keeps_away_from_the_originals() {
    let project = Project::new();
    project.write("data/a", "old");
    project.write("../full/x", "");
    symlink(&project.root, project.home.join("alias")).unwrap();
    let guard = project.guard();
    let snapshot = guard.snapshot(["data"], None).unwrap().path;
    fs::remove_dir_all(project.root.join("data")).unwrap();
    for to in
        [".", "data", "data/new", "~/alias", "~/alias/data", "~/new/../project", "~/full", &format!("{snapshot}/x")]
    {
        assert!(guard.drill(&snapshot, Some(Path::new(to)), None).is_err(), "{to}");
    }
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 0);
}

#[test]
fn tampering_is_reported_and_restores_nothing() {
    let project = Project::new();
    project.write("data/a", "old");
    let guard = project.guard();
    let snapshot = guard.snapshot(["data"], Some(Path::new("taken"))).unwrap();
    let verify = |digest| changes(&project, &guard.verify_snapshot("taken", digest).unwrap());
    let manifest = fs::read_to_string(project.root.join("taken/manifest.json")).unwrap();
    let rewrite = |text: &str| {
        project.write("taken/manifest.json", text);
        project.write("taken/manifest.sha256", &format!("{}  manifest.json\n", sha256(text)));
    };

    project.write("taken/manifest.json", "{");
    assert_eq!(verify(None), ["Tampered taken/manifest.json"]);
    rewrite(&format!("{manifest} "));
    assert_eq!(verify(Some(&snapshot.digest)), ["Tampered taken/manifest.json"]);
    for path in ["data/../../b", "data/a/b", "elsewhere"] {
        rewrite(&manifest.replace("data/a", path));
        assert_eq!(changes(&project, &guard.drill("taken", None, None).unwrap()), ["Tampered taken/manifest.json"]);
    }
    rewrite(&manifest.replace("\"version\": 1", "\"version\": 2"));
    assert!(guard.verify_snapshot("taken", None).is_err());
    rewrite(&manifest);
    project.write(&format!("taken/copies/{}", sha256("old")), "new");
    assert_eq!(verify(None), ["Tampered data/a"]);
    assert!(!guard.drill("taken", Some(Path::new("copy")), None).unwrap().same);
    assert!(!project.root.join("copy").exists());
}
