//! Ways to hide a command in syntax, and everyday text that must not be taken for one.

use super::outline::Outline;

/// Each runs `hidden`, and we must see it.
#[rustfmt::skip]
pub const FOUND: &[&str] = &[
    ": ${a:-${b:-${c:-$(hidden)}}}", ": ${a:-<(hidden)}", ": \"${a#<(hidden)}\"", ": ${a/b/`hidden`}",
    ": \"${a:-'$(hidden)'}\"", ": ${a:'`hidden`'}", ": ${a['`hidden`']}", "a['$(hidden)']=1", "a=(['$(hidden)']=1)",
    ": $(('`hidden`'))", "(('`hidden`'))", ": $[$(hidden)]", "for ((; $(hidden); )) { :; }",
    ": $((hidden) )", "((hidden) )", ": $((:); (hidden))", ": $\\\n(hidden)", ": \"$\\\n(hidden)\"",
    ": `: \\`hidden\\``", ": \"`: \\\"'\\\"; hidden; : \\\"'\\\"`\"", ": `: \\\"; hidden; : \\\"`",
    ": <<E\n'$(hidden)'\nE", ": <<E\n$\\\n(hidden)\nE", ": <<E\na\\\nE\n'`hidden`'\nE", ": <<'E'\n\\\nE\nhidden",
    ": <<E\\\nF\n$(hidden)\nEF", ": <<E $(\nhidden\nE\n)\nE", ": <<<$(hidden)", ": >$(hidden)", ">&-hidden",
    ": $(case a in a) hidden;; esac)", "case $(hidden) in esac", "case a in $(hidden)) esac", ": $(: # )\nhidden)",
    "[[ a =~ ($(hidden)) ]]", "[[ a == @(<(hidden)) ]]", "export a=($(hidden))", "coproc hidden", "time ! hidden",
    ": a#$(hidden)", ": $(:)#$(hidden)", ": # \\\nhidden", ": '\\'; hidden", ": ${a:-{}; hidden; : }",
];

/// Each runs `hidden`, or names another file, in some shell that reads it otherwise than we do.
#[rustfmt::skip]
const DISPUTED: &[&str] = &[
    // Bash expands these twice.
    ": \"${a:-\"$\"(hidden)}\"", ": \"${a:-\"$\\(hidden)\"}\"", ": \"${a:-$'\\x24(hidden)'}\"", ": >& '$(hidden)'",
    ": >& $a", "a=([\\$(hidden)]=1)", "a=([\"${b/c/\\$(hidden)}\"]=1)", ": {a['$(hidden)']}>b", "((${a?<(hidden)}))",
    // Bash's own scanners differ.
    ": $((hidden $(case a in a) ;; esac)))", "((: <<E\nhidden\nE\n) )", ": $(: <<E\nE hidden)",
    "shopt -s extglob\n!(hidden)", "'ls'() { :; }; ls", "cat .env\\",
    // Bash 3.2 and 5.3.
    ": \"$(: <<'E'\n)\"; hidden; \"\nE\n)\"", ": \"$(: <<'E'\n1) `hidden`\nE\n)\"", ": $(: <<'E'\n)\nhidden\nE\n)",
    ": \"$(: <<'E'\n'\nE\n)\" ')\"; hidden; \"'", "env \"$(: <<'E'\n)\" hidden \"\nE\n)\"",
    "a -m \"$(: <<'E'\n)\" --hidden \"\nE\n)\"", ": \"$(: <<'E'\n$'\\''\n) $(hidden)\nE\n)\"",
    ": \"${a/b/'$(hidden)'}\"", ": $(: <<E)\nhidden\nE", ": ${ hidden; }", ": ${| hidden; }",
    // Dash.
    ": &>a hidden", ": $'\\'; hidden #'", "a[ ; hidden ; ]=1", ": $[ ; hidden ; ]", ": \"$[\"; hidden; \"]\"",
    ": \"${a:-'}\"; hidden; \"'}\"", ": <<E\nE\\\n\n: '$(hidden)'\nE", ": <<$'E'\n$E\nhidden\nE", "((:; hidden))",
    ": ${a=<(: #`hidden`\n)}",
    // Zsh.
    ": ${(f)a}", ": ${=a}", ": ${~a}", ": $=a", ": $~a", ": \"$^a\"", ": >! a", ": >>! a", ": &!", "=hidden",
    ": $((hidden ]))", ": \"$\\\n{a:-\"; hidden; \"}\"", ": \"${a/b/<(: '`hidden`')}\"", ": ${a#${b=$'\\x24(hidden)'}}",
];

const DATA: &[&str] = &[
    ": '$(hidden)' \"\\$(hidden)\" \\`hidden\\` # $(hidden)",
    ": ${a:-'$(hidden)'} \"<(hidden)\" $'$(hidden)'",
    ": <<'E' <<\\F\n$(hidden)\nE\n`hidden`\nF",
    ": <<E\nhidden <(hidden) \\$(hidden)\nE",
    "git commit -m \"$(cat <<'EOF'\nfix(a): don't run `hidden` (or \"$(hidden)\")\nEOF\n)\" && git push",
    "git commit -m \"$(cat <<'EOF'\n1) Say \"not hidden\" :)\n2) It's done\nEOF\n)\"",
    "a \"$(cat <<'EOF'\nit's hidden\nEOF\n)\" && b \"$(cat <<'EOF'\n## It's hidden\nEOF\n)\"",
    "a \"${b//$'\\n'/ }\" \"${b//'\"'/}\" \"${b:-'hidden'}\" $((16#f)) &>/dev/null",
];

#[test]
fn hidden_commands_are_found() {
    for source in FOUND {
        let outline = Outline::of(source);
        assert!(outline.error.is_none() && outline.has_command("hidden"), "{source:?}: {}", outline.text);
    }
}

#[test]
fn disputed_syntax_is_not_understood() {
    for source in DISPUTED {
        let outline = Outline::of(source);
        assert!(!outline.is_understood(), "{source:?}: {}", outline.text);
    }
}

#[test]
fn a_dispute_is_reported_even_from_code_that_never_runs() {
    assert!(Outline::of("exit; f() { : \"${a:-'}\"; }; hidden; g() { \"'}\"; }").text.starts_with("<?()>; exit"));
}

#[test]
fn data_stays_data() {
    for source in DATA {
        let outline = Outline::of(source);
        assert!(outline.is_understood() && !outline.has_command("hidden"), "{source:?}: {}", outline.text);
    }
}
