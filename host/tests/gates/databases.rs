use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use rusqlite::Connection;

use crate::{Project, evidence::changes};

fn shop(project: &Project, mode: &str) -> Connection {
    let database = Connection::open(project.root.join("shop.db")).unwrap();
    let tables = r#"CREATE TABLE orders(id INTEGER PRIMARY KEY, item); CREATE TABLE "o""dd"(x);
        CREATE INDEX items ON orders(item); INSERT INTO orders(item) VALUES ('tea'), (x'ff')"#;
    database.execute_batch(&format!("PRAGMA journal_mode = {mode}; {tables}")).unwrap();
    database
}

#[test]
fn rows_count_and_layout_does_not() {
    for mode in ["wal", "delete"] {
        let project = Project::new();
        let (guard, database) = (project.guard(), shop(&project, mode));
        let snapshot = guard.snapshot(["."], None).unwrap();
        assert_eq!((snapshot.files, snapshot.databases[0].tables["orders"]), (1, 2));
        database.execute_batch("VACUUM; ANALYZE; PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        assert!(guard.verify_snapshot(&snapshot.path, None).unwrap().same);

        let edits = r#"UPDATE orders SET item = 'ink' WHERE id = 1; DROP TABLE "o""dd"; CREATE TABLE new AS SELECT 1"#;
        database.execute_batch(edits).unwrap();
        let expected = [
            "Changed shop.db",
            "Added shop.db new [0, 1]",
            "Removed shop.db o\"dd [0, 0]",
            "Changed shop.db orders [2, 2]",
        ];
        assert_eq!(changes(&project, &guard.verify_snapshot(&snapshot.path, None).unwrap()), expected);
        let drill = guard.drill(&snapshot.path, None, None).unwrap();
        assert!(drill.same);
        assert_eq!(
            (drill.databases[0].intact, &drill.databases[0].digest),
            (Some(true), &snapshot.databases[0].digest)
        );
    }
}

#[test]
fn the_original_and_its_folder_are_left_as_they_were() {
    let project = Project::new();
    drop(shop(&project, "wal"));
    let before = fs::read(project.root.join("shop.db")).unwrap();
    project.guard().snapshot(["shop.db"], None).unwrap();
    assert_eq!(fs::read(project.root.join("shop.db")).unwrap(), before);
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 1);
}

#[test]
fn an_open_transaction_is_left_out() {
    for mode in ["wal", "delete"] {
        let project = Project::new();
        let database = shop(&project, mode);
        let spill =
            "PRAGMA cache_size = 1; BEGIN; INSERT INTO orders(item) VALUES (zeroblob(900000)), (zeroblob(900000))";
        database.execute_batch(spill).unwrap();
        assert_eq!(project.guard().snapshot(["shop.db"], None).unwrap().databases[0].tables["orders"], 2);
        database.execute_batch("COMMIT").unwrap();
    }
}

#[test]
fn a_live_writer_is_never_caught_halfway() {
    let project = Project::new();
    let (guard, database, stop) = (project.guard(), shop(&project, "wal"), &AtomicBool::new(false));
    let snapshots = thread::scope(|scope| {
        scope.spawn(move || {
            while !stop.load(Ordering::Relaxed) {
                let both = r#"BEGIN; INSERT INTO orders(item) VALUES (1); INSERT INTO "o""dd" VALUES (1); COMMIT"#;
                database.execute_batch(both).unwrap();
                thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let snapshots = [(); 5].map(|()| guard.snapshot(["shop.db"], None));
        stop.store(true, Ordering::Relaxed);
        snapshots
    });
    for snapshot in snapshots.map(Result::unwrap) {
        let tables = &snapshot.databases[0].tables;
        assert_eq!(tables["orders"], tables["o\"dd"] + 2);
        assert!(guard.drill(&snapshot.path, None, None).unwrap().same);
    }
}

#[test]
fn a_damaged_database_fails_its_drill() {
    // The second page holds the orders, and the fourth their index.
    for page in [1, 3] {
        let project = Project::new();
        drop(shop(&project, "delete"));
        let mut bytes = fs::read(project.root.join("shop.db")).unwrap();
        bytes[page * 4096..][..4096].fill(0xff);
        fs::write(project.root.join("shop.db"), bytes).unwrap();
        let snapshot = project.guard().snapshot(["shop.db"], None).unwrap();
        let report = project.guard().drill(&snapshot.path, None, None).unwrap();
        assert_eq!(report.changes[0].kind, loadwall::evidence::ChangeKind::Corrupt);
    }
}
