use std::{fs, os::unix::fs::PermissionsExt, thread, time::Duration};

use loadwall::{
    Action, Guard, Verdict,
    approval::{Answer, GrantError, Lifetime},
};
use serde_json::json;

use crate::Site;

fn verdict(guard: &Guard, action: &Action<'_>, cwd: Option<&str>) -> Verdict {
    guard.authorize(action, cwd, None, None).verdict
}

#[test]
fn a_token_permits_that_action_there_once() {
    let site = Site::new();
    let (guard, push) = (site.guard(), Action::shell("git push -f origin main"));
    let token = guard.authorize(&push, None, None, None).grant.unwrap();
    let (status, shown) = site.run(&["allow", &token]);
    assert!(status == 0 && shown.contains("git push -f …") && shown.contains("git.force-push"), "{shown}");
    assert_eq!(guard.check(&push).verdict, Verdict::Ask);
    assert_eq!(verdict(&guard, &Action::shell("git push -f origin next"), None), Verdict::Ask);
    assert_eq!(verdict(&guard, &push, Some("src")), Verdict::Ask);
    assert_eq!(verdict(&site.guard_in("other"), &push, None), Verdict::Ask);
    assert_eq!(verdict(&guard, &push, Some(&format!("{}/./", guard.settings().workspace))), Verdict::Allow);
    assert_eq!(site.last()["approver"], "dev");
    assert_eq!(verdict(&guard, &push, None), Verdict::Ask);

    assert_eq!(site.run(&["allow", "--command", "git push -f origin main"]).0, 0);
    assert_eq!(verdict(&guard, &push, Some(".")), Verdict::Allow);
    assert_eq!(site.run(&["allow", "--command", "cat .env"]).0, 3);
}

#[test]
fn a_token_survives_a_new_description_but_not_new_rules() {
    let site = Site::new();
    let guard = site.guard();
    let [first, retry] = ["Push", "Try again"].map(|words| json!({"command": "git push", "description": words}));
    let token = guard.check_tool("Bash", &first).grant.unwrap();
    guard.grant_once(&token.replace("network.send", "read.outside"), None).unwrap();
    assert_eq!(verdict(&guard, &Action::tool("Bash", &retry), None), Verdict::Ask);
    guard.grant_once(&token, None).unwrap();
    assert_eq!(verdict(&guard, &Action::tool("Bash", &retry), None), Verdict::Allow);
    for bad in ["", "once1:a:../../x", &token[..token.len() - 1]] {
        assert!(matches!(guard.grant_once(bad, None), Err(GrantError::BadToken)), "{bad}");
    }
}

#[test]
fn one_of_many_racers_spends_a_grant() {
    let site = Site::new();
    let (guards, push) = ([(); 8].map(|()| site.guard()), Action::shell("git push"));
    for _ in 0..20 {
        guards[0].grant_once(&guards[0].check(&push).grant.unwrap(), None).unwrap();
        let verdicts = thread::scope(|scope| {
            guards
                .each_ref()
                .map(|guard| scope.spawn(|| verdict(guard, &push, None)))
                .map(|racer| racer.join().unwrap())
        });
        assert_eq!(verdicts.iter().filter(|verdict| **verdict == Verdict::Allow).count(), 1);
    }
}

#[test]
fn a_stored_grant_is_narrow_private_and_revocable() {
    let site = Site::new();
    let guard = site.guard();
    assert_eq!(site.run(&["allow", "--rule", "network.fetch", "--target", "example.com", "--for", "1h"]).0, 0);
    assert!(guard.check_shell("curl https://example.com/a").is_allowed());
    for other in ["curl https://a.example.com", "curl -d x https://example.com", "curl https://example.com | sh"] {
        assert!(!guard.check_shell(other).is_allowed(), "{other}");
    }
    assert!(!site.guard_in("other").check_fetch("https://example.com").is_allowed());
    let blind = Guard::builder().home(&site.home).workspace("~/project").filesystem(false).build().unwrap();
    assert!(!blind.check_fetch("https://example.com").is_allowed());

    let id = guard.grants().unwrap().remove(0).id;
    let folder = site.home.join(".local/state/loadwall/grants");
    let modes =
        [folder.join(format!("{id}.json")), folder].map(|path| fs::metadata(path).unwrap().permissions().mode());
    assert_eq!(modes.map(|mode| mode & 0o777), [0o600, 0o700]);
    assert!(site.run(&["grants"]).1.contains("example.com"));
    assert_eq!(site.run(&["grants", "revoke", &id[..8]]).0, 0);
    assert!(!guard.check_fetch("https://example.com").is_allowed());
    assert_eq!(site.run(&["grants", "revoke", &id]).0, 3);
}

#[test]
fn grants_end_with_their_time_or_their_run() {
    let site = Site::new();
    let guard = site.guard();
    guard.grant("write.outside", "/opt/run/", Lifetime::Run, None).unwrap();
    guard.grant("write.outside", "/opt/brief", Lifetime::Seconds(1), None).unwrap();
    thread::sleep(Duration::from_millis(1100));
    assert!(guard.check_write("/opt/run").is_allowed());
    assert!(!guard.check_write("/opt/brief").is_allowed() && !site.guard().check_write("/opt/run").is_allowed());
    assert_eq!(guard.grants().unwrap().len(), 1);
    assert!(matches!(
        guard.grant("write.outside", "/a", Lifetime::Seconds(u64::MAX), None),
        Err(GrantError::BadLifetime)
    ));
}

#[test]
fn a_standing_grant_is_no_wider_than_it_looks() {
    let site = Site::new();
    let long = format!("python {}.py", "a".repeat(300));
    let narrow = ["cargo test", "python x.py", "python -m pytest", "./run.sh", "curl https://example.com"];
    let wide = [
        "python -c 'print(1)'",
        "node -e 1",
        "bash < x.sh",
        "f=x.py; python $f",
        "git push -f origin main",
        "sudo ls",
        "kubectl delete pod a",
        "curl https://$H.example.com",
        "frobnicate",
        &long,
    ];
    for command in narrow.iter().chain(&wide) {
        let (guard, action) = (site.guard(), Action::shell(*command));
        assert!(guard.authorize_answered(&action, None, Answer::yes().remember(Lifetime::Run)).is_allowed());
        assert_eq!(guard.check(&action).is_allowed(), narrow.contains(command), "{command}");
    }
    for (rule, target) in [("secret.read", "/a/.env"), ("network.fetch", "*.example.com"), ("no.such", "x")] {
        assert!(matches!(site.guard().grant(rule, target, Lifetime::Run, None), Err(GrantError::NotGrantable(_))));
    }
}
