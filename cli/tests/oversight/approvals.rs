use std::{
    fs,
    os::unix::fs::symlink,
    pin::pin,
    task::{Context, Poll, Waker},
};

use loadwall::{
    Action, Verdict,
    approval::{Answer, Failure, Lifetime, Reply, Request, Review, Step},
};
use serde_json::json;

use crate::{Site, outcome};

fn unreachable<T>(_: &Request<'_>) -> Result<T, Failure> {
    Err("it should not have been called".into())
}

#[test]
fn an_ask_becomes_the_approvers_answer() {
    let site = Site::new();
    let (guard, push) = (site.guard(), Action::shell("git push"));
    let yes = guard.authorize(&push, None, Some(&|_| Ok(Answer::yes().by("dev"))), None);
    assert_eq!((outcome(&yes), yes.grant), ("allow network.send".into(), None));
    assert_eq!((site.records().len(), &site.last()["approver"]), (1, &json!("dev")));
    assert_eq!(outcome(&guard.authorize_answered(&push, None, Answer::no())), "deny approval.refused");
    assert_eq!(outcome(&guard.authorize(&push, None, Some(&unreachable), None)), "deny approval.failed");
    assert_eq!(outcome(&guard.authorize(&push, None, Some(&|_| panic!("planted")), None)), "deny approval.failed");
    assert_eq!(guard.authorize(&push, None, None, None), guard.check(&push));
}

#[test]
fn only_an_ask_reaches_the_approver() {
    let site = Site::new();
    let (guard, secret) = (site.guard(), Action::shell("git push; cat .env"));
    assert_eq!(guard.authorize(&secret, None, Some(&unreachable), Some(&unreachable)), guard.check(&secret));
    assert_eq!(outcome(&guard.authorize(&Action::shell("ls"), None, Some(&unreachable), None)), "allow -");
    let unattended = Site::with_policy("on_ask = \"deny\"", "");
    let (guard, push) = (unattended.guard(), Action::shell("git push"));
    assert_eq!(outcome(&guard.authorize(&push, None, Some(&unreachable), None)), "deny network.send");
    guard.grant("network.fetch", "example.com", Lifetime::Run, None).unwrap();
    assert!(guard.check_fetch("https://example.com").is_allowed());
}

#[test]
fn the_reviewer_only_tightens() {
    let site = Site::new();
    let review = |command, review: Review| {
        outcome(&site.guard().authorize(&Action::shell(command), None, None, Some(&|_| Ok(review.clone()))))
    };
    assert_eq!(review("git push", Review::Allow), "ask network.send");
    assert_eq!(review("ls", Review::Allow), "allow -");
    assert_eq!(review("ls", Review::Ask("odd".into())), "ask approval.reviewer");
    assert_eq!(review("ls", Review::Deny("odd".into())), "deny approval.refused");
    let failed = site.guard().authorize(&Action::shell("ls"), None, Some(&|_| Ok(Answer::yes())), Some(&|_| panic!()));
    assert_eq!(outcome(&failed), "deny approval.failed");
}

#[test]
fn async_callbacks_need_no_runtime() {
    fn yes<'r>(request: &'r Request<'r>) -> Reply<'r, Answer> {
        Box::pin(async move { Ok(Answer::from(request.decision.verdict == Verdict::Ask)) })
    }
    fn panics<'r>(_: &'r Request<'r>) -> Reply<'r, Review> {
        Box::pin(async { panic!("planted") })
    }
    fn finish<T>(future: impl Future<Output = T> + Send) -> T {
        let Poll::Ready(value) = pin!(future).poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
        value
    }
    let site = Site::new();
    let (guard, push) = (site.guard(), Action::shell("git push"));
    assert!(finish(guard.authorize_async(&push, None, Some(&yes), None)).is_allowed());
    assert_eq!(outcome(&finish(guard.authorize_async(&push, None, Some(&yes), Some(&panics)))), "deny approval.failed");
}

#[test]
fn the_steps_take_and_give_json() {
    let site = Site::new();
    let guard = site.guard();
    let fetch = r#"{"kind": "fetch", "url": "https://example.com/a"}"#;
    let Step::Review(review) = guard.begin_json(fetch, None, true, true) else { panic!() };
    let opinion = serde_json::from_value(json!({"verdict": "allow"})).unwrap();
    let Step::Approve(approval) = review.resume(Ok(opinion)) else { panic!() };
    assert_eq!(json!(approval.request())["standing"], json!([{"rule": "network.fetch", "target": "example.com"}]));
    let answer = serde_json::from_value(json!({"approved": true, "remember": {"seconds": 60}})).unwrap();
    assert!(approval.resume(Ok(answer)).is_allowed());
    assert!(site.guard().check_fetch("https://example.com/b").is_allowed());
    assert!(matches!(guard.begin_json("{", None, true, true), Step::Done(done) if done.verdict == Verdict::Deny));
}

#[test]
fn a_yes_does_not_cover_a_link_swapped_while_waiting() {
    let site = Site::new();
    let link = site.home.join("project/notes");
    symlink("/opt/notes", &link).unwrap();
    let swap = |_: &Request<'_>| {
        fs::remove_file(&link)?;
        symlink("/opt/other", &link)?;
        Ok(Answer::yes())
    };
    assert_eq!(
        outcome(&site.guard().authorize(&Action::write("notes"), None, Some(&swap), None)),
        "deny approval.failed"
    );
}

#[test]
fn untrusted_content_suspends_standing_grants_for_the_network() {
    let site = Site::new();
    let guard = site.guard();
    let (earlier, sibling) = (guard.restrict("version = 1").unwrap(), guard.restrict("version = 1").unwrap());
    guard.grant("network.fetch", "example.com", Lifetime::Run, None).unwrap();
    guard.grant("write.outside", "/opt/out", Lifetime::Run, None).unwrap();
    let fetch = Action::fetch("https://example.com/?q=1");
    sibling.mark_untrusted("page").unwrap();
    assert!(guard.check(&fetch).is_allowed() && earlier.check(&fetch).is_allowed());
    assert_eq!(sibling.check(&fetch).verdict, Verdict::Ask);

    guard.mark_untrusted_with("https://example.com/readme", ["override"]).unwrap();
    for marked in [&guard, &earlier, &earlier.restrict("version = 1").unwrap(), &guard.with_trace("t")] {
        assert_eq!(outcome(&marked.check(&fetch)), "ask approval.untrusted-content");
        assert!(marked.check_write("/opt/out").is_allowed());
    }
    let informed = |request: &Request<'_>| {
        Ok(Answer::from(request.untrusted[0].signals == ["override"] && request.standing.is_empty()))
    };
    assert!(guard.authorize(&fetch, None, Some(&informed), None).is_allowed());
    assert_eq!(site.last()["signals"], json!(["override"]));
    assert_eq!(guard.check(&fetch).verdict, Verdict::Ask);
}

#[test]
fn log_only_mode_records_what_it_lifted_but_lifts_no_refusal() {
    let site = Site::with_policy("", "log_only = true");
    let (guard, push) = (site.guard(), Action::shell("git push"));
    assert!(guard.authorize(&push, None, Some(&unreachable), None).is_allowed());
    assert_eq!((&site.last()["verdict"], &site.last()["would_be"]), (&json!("allow"), &json!("ask")));
    assert_eq!(guard.authorize(&push, None, None, Some(&unreachable)).verdict, Verdict::Deny);
}
