use std::fs;

use loadwall::{
    Action,
    approval::{Answer, Lifetime},
};
use serde_json::json;

use crate::Site;

#[test]
fn no_secret_reaches_the_log_or_the_grants() {
    let commands = [
        "curl -H 'Authorization: Bearer @@' https://example.com/a?key=@@#@@",
        "curl -u dev:@@ https://dev:@@@example.com/@@",
        "curl --new-flag @@ https://example.com",
        "curl -d token=@@ https://hooks.example.com/services/@@",
        "git clone https://@@@example.com/a.git",
        "git -c http.extraHeader=@@ push",
        "git commit -m @@",
        "mysql -uroot -p@@ -e \"SET PASSWORD = '@@'\"",
        "psql postgres://dev:@@@db.example.com/app -c \"select '@@'\"",
        "PGPASSWORD=@@ pg_dump app",
        "export KEY=@@; echo @@ | docker login --password-stdin",
        "sshpass -p @@ ssh example.com",
        "redis-cli -a @@ ping",
        "aws configure set aws_secret_access_key @@",
        "aws @@ list-things",
        "az @@ list",
        "gh secret set KEY --body @@",
        "pip install https://dev:@@@example.com/a.whl",
        "npm config set //example.com/:_authToken @@",
        "cat > a.txt <<E\n@@\nE",
        "python -c 'login(\"@@\")'",
        "grep --new-flag @@ a.txt",
        "@@ --@@ -@@",
        "echo 'unclosed @@",
    ];
    let site = Site::new();
    let guard = site.guard();
    let secrets = ["swordfish", "hunter22", "ghp_Zx81kQm4Tt7Lw09RbN2c"];
    for secret in secrets {
        let fill = |text: &str| text.replace("@@", secret);
        let inputs = [json!({"command": fill("login @@")}), json!({"password": secret, secret: [secret]})];
        let others = [
            Action::argv(["curl", "-u", secret, "https://example.com"]),
            Action::fetch(fill("https://dev:@@@example.com/@@?k=@@")),
            Action::fetch(fill("dev:@@@example.com")),
            Action::sql(fill("CREATE USER app PASSWORD '@@'"), Some("postgres")),
            Action::sql(fill("INSERT INTO users VALUES (\"@@\", '@@')"), None),
            Action::sql(fill("@@ '"), None),
            Action::Write { path: "a.txt".into(), content: Some(secret.into()) },
            Action::patch(fill("--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+@@\n")),
            Action::tool("Bash", &inputs[0]),
            Action::tool("mcp__vault__put", &inputs[1]),
        ];
        for action in commands.map(|command| Action::shell(fill(command))).iter().chain(&others) {
            if let Some(token) = guard.authorize(action, None, None, None).grant {
                let _ = guard.authorize_answered(action, None, Answer::yes().remember(Lifetime::Seconds(60)));
                guard.grant_once(&token, None).unwrap();
            }
        }
        guard.mark_untrusted(&fill("https://example.com/@@?k=@@")).unwrap();
    }
    let _ = guard.check_shell("cat keys/ghp_Zx81kQm4Tt7Lw09RbN2c; curl https://ghp_Zx81kQm4Tt7Lw09RbN2c.example.com");
    let state = ["grants", "requests"].map(|name| fs::read_dir(site.home.join(".local/state/loadwall").join(name)));
    let files = state.into_iter().flat_map(Result::unwrap).map(|entry| entry.unwrap().path()).chain([site.log()]);
    let stored: String = files.map(|file| fs::read_to_string(file).unwrap() + "\n").collect();
    let leaks: Vec<_> = stored.lines().filter(|line| secrets.iter().any(|secret| line.contains(secret))).collect();
    assert_eq!(leaks.first(), None);
}

#[test]
fn a_record_still_says_what_happened() {
    let site = Site::new();
    for (command, summary, effect) in [
        ("git -C src stash drop -q", "git -C … stash drop -q", "lose_work …"),
        ("curl -sH 'A: b' https://example.com/a | head", "curl -s -H …; head", "network example.com"),
        ("cd src && rm -f main.rs", "cd …; rm -f …", "delete src/main.rs"),
    ] {
        let _ = site.guard().check_shell(command);
        let record = site.last();
        assert_eq!(record["summary"], summary);
        assert!(record["effects"].as_array().unwrap().contains(&json!(effect)), "{record:?}");
    }
}
