//! The exact tree for each construct. `agreement` has real bash confirm that it accepts `VALID` and rejects `INVALID`.

use bumpalo::Bump;

use super::{
    super::{Error, Origin, parse_expansions},
    outline::Outline,
};
use crate::Span;

pub const VALID: &[(&str, &str)] = &[
    // Lists and pipelines.
    ("", ""),
    ("a; b & c && d || e | f |& g &", "a; b & c && d || e | f | g &"),
    ("a &&\n\n b |\n # c\n d", "a && b | d"),
    ("! a | b; ! ! c; time -p ! d; time", "! a | b; c; ! d; "),
    ("a | time b", "a | time b"),
    ("a#b #c\nd", "a#b; d"),
    ("a # \\\nb", "a; b"),
    ("echo if } ]] !; 'if' a; a=1 fi", "echo if } ]] !; if a; a:=1 fi"),
    // Line continuations.
    ("a &\\\n& b\\\nc \\\n d", "a && bc d"),
    ("i\\\nf a; th\\\nen b; f\\\ni", "if(a => b)else()"),
    ("a $\\\n(b) $c\\\nd $\\\n{e} 2\\\n>\\\n>f", "a <$(b)> <${cd}> <${e}> Append(2,f)"),
    ("a\\\nb\\\n=1 ~\\\n/c", "ab:=1 <~/c>"),
    // Quotes.
    (r#"a 'b c' "d" e\ f '' "" g'h'"i""#, "a 'b c' d 'e f' '' '' ghi"),
    (r#"a "\$\`\"\\\n" '\n' \é"#, r#"a $`"\\n \n é"#),
    (r#"a "$@" ""$b "c$d" $"e""#, r#"a <"${@}> <''${b}> <'c'"${d}> e"#),
    (r"a $'\x41\101\u00e9\t\cA\q\x' $'it\'s'", "a AAé\t\u{1}\\q\\x it's"),
    (r"a $'\xc3\xa9' $'\0' $'\xff' $'\ufdd0' $'\400' $'\ud800'", "a é <?()> <?()> <?()> <?()> <?()>"),
    (r#"a "b$|c" $ d$ "$" === $% "$'e'""#, "a b$|c $ d$ $ === $% $'e'"),
    (r"[ {} *.a '*' \? ~ {b,c} 'd'*", "[ {} <*.a> * ? <~> <{b,c}> <'d'*>"),
    // Parameters.
    ("a $1 $10 ${10} $? $$ $b_c.d", "a <${1}> <${1}0> <${10}> <${?}> <${$}> <${b_c}.d>"),
    ("a ${#} ${#b} ${##} ${#b[@]} ${#-1}", "a <${#}> <${b length}> <${# length}> <${b[@] length}> <${# Default 1}>"),
    ("a ${!} ${!b} ${!b*} ${!b[@]} ${!b[0]}", "a <${!}> <${*b}> <${b names}> <${b[@] names}> <${*b[0]}>"),
    (
        "a ${b:-c d} ${b=} ${b:?'}'} ${b+{}",
        "a <${b :Default c d}> <${b Assign }> <${b :Fail '}'}> <${b Alternative {}>",
    ),
    (r#"a "${b:-*$c "d"}""#, r#"a <"${b :Default '*'"${c}' ''d'}>"#),
    (r#"a "${b:-'$(c)'}""#, r#"a <"${b :Default '''"$(c)'''}>"#),
    (r#"a "${b##*/}" ${b%'*'}"#, r#"a <"${b longest prefix */}> <${b suffix '*'}>"#),
    (
        r"a ${b/#c/d/e} ${b//\//-} ${b/c} ${b///}",
        "a <${b #c by d/e}> <${b all '/' by -}> <${b c by }> <${b all / by }>",
    ),
    (
        "a ${b:1:$c} ${b: -1} ${b^^} ${b@Q}",
        r#"a <${b slice 1:"${c}}> <${b slice  -1}> <${b case }> <${b transform Q}>"#,
    ),
    ("a ${b[c[0]+1]} ${b['k']}", "a <${b[c[0]+1]}> <${b['k']}>"),
    ("a ${} ${b c$(d)} ${b@Z} ${#b:-c}", r#"a <?()> <?( c"$(d))> <?(Z)> <?(:-c)>"#),
    // Substitutions and arithmetic.
    (r#"a $(b; c) "$(d "e")" $( )"#, r#"a <$(b; c)> <"$(d e)> <$()>"#),
    (r#"a `b \`c\` \$d \"e\"` "`f \"g\"`""#, r#"a <$(b <$(c)> <${d}> "e")> <"$(f g)>"#),
    ("a `b; (`", "a <?($(b))>"),
    ("a <(b) c>(d) 2>(e) < <(f)", "a <from(b)> <cinto(d)> <2into(e)> Read(<from(f)>)"),
    ("a $(case b in c) d;; esac)", "a <$(case b(c => d))>"),
    ("a $((1 + (2<(3)))) $[b]", "a <arithmetic(1 + (2<(3)))> <arithmetic(b)>"),
    ("a $((b) ) $((c); (d))", "a <$(subshell(b))> <$(subshell(c); subshell(d))>"),
    ("((a++)); ((b) ); (((c)) )", "arithmetic(a++); subshell(subshell(b)); subshell(arithmetic(c))"),
    // Assignments.
    ("a=1 b+=~/c d= e f=2", "a:=1 b+:=<~/c> d:='' e f=2"),
    ("a[i + 1]=b >c d=e", "a[i + 1]:=b d:=e Write(c)"),
    ("a=(b # c\n [1 + 1]=$d) e+=()", "a:=<array(b <[1 + 1]=${d}>)> e+:=<array()>"),
    ("declare -a a=(b c) d=e; let f=(1)", "declare -a <a=array(b c)> d=e; let <f=array(1)>"),
    ("1a=b; 'a'=b", "1a=b; a=b"),
    // Redirects.
    (
        "a <b >c >>d >|e <>f <&3 2>&1",
        "a Read(b) Write(c) Append(d) Write(e) ReadWrite(f) DuplicateInput(3) DuplicateOutput(2,1)",
    ),
    ("a &>b &>>c <<<$d {fd}>e", "a Write(b) Append(c) HereString(<${d}>) Write(fd,e)"),
    ("a 2 >b c2>d 99999999999>e", "a 2 c2 99999999999 Write(b) Write(d) Write(e)"),
    (">&-a b >& ~/c", "a b DuplicateOutput(-) DuplicateOutput(<~/c>)"),
    // Heredocs.
    ("a <<E | b <<'F'\n$c \"\\\"\\$\nE\n$d\\\nF\ne", "a Heredoc(<\"${c}' \"''\\\"''$''\n'>) | b Heredoc($d\\\n); e"),
    ("a <<-E\n\tb\\\n\tc\n\tE\nd", "a Heredoc(b\tc\n); d"),
    ("a <<E\nb\\\nE\n E\nE", "a Heredoc('bE\n E\n')"),
    ("a <<E\nb\\\\\nE\nc", "a Heredoc(b\\\n); c"),
    ("a <<E\"\"\n`b`", "a Heredoc(`b`)"),
    ("a <<E $(b\nc)\nd\nE", "a <$(b; c)> Heredoc(d\n)"),
    ("a \"$(b <<'E'\nit's (c)\nE\n)\"", "a <\"$(b Heredoc('it's (c)\n'))>"),
    ("a $(b <<END\nc\nEND)", "a <$(b Heredoc(c\n))>"),
    ("a <<E\n$(b\nE\nc", "<?()>; a Heredoc(<?()>); c"),
    // Compound commands.
    ("{ a; } >b; (c) 2>d", "group(a) Write(b); subshell(c) Write(2,d)"),
    ("if a; then b; elif (c) then d; else { e; } fi", "if(a => b)(subshell(c) => d)else(group(e))"),
    ("while a; do b; done; until c\ndo d & done", "while(a => b); until(c => d &)"),
    ("for a in b do; do c; done; for d do e; done", "for(a in b do => c); for(d => e)"),
    ("for a\nin\n{ b; }; select c in d; do e; done", "for(a in  => b); select(c in d => e)"),
    ("for ((a=0; a<(1); a++)) { b; }", "for(a=0; a<(1); a++ => b)"),
    ("case a in\n(b|c) d;& e) ;;& (esac) f\nesac", "case a(b c => d)...(e => )...(esac => f)"),
    ("case in in esac", "case in"),
    ("a-b () { c; } >d", "function a-b(group(c) Write(d))"),
    (
        "function a\n{ b; }; function c() (d); function e (f)",
        "function a(group(b)); function c(subshell(d)); function e(subshell(f))",
    ),
    ("coproc a b; coproc c { d; }; coproc (e)", "coproc (a b); coproc c(group(d)); coproc (subshell(e))"),
    ("[[ ! -f $a && (b<c ||\n d) ]]", "test(! -f <${a}> && ( b < c || d ))"),
    ("[[ a =~ ^(b c|$(d))|e$ && f == g@(h|i) ]]", "test(a =~ <^(b c|$(d))|e$> && f == <gglob(h|i)>)"),
    ("[[ -e <(a) ]]", "test(-e <from(a)>)"),
    ("! (a); !(b)", "<?()>; ! subshell(a); ! subshell(b)"),
];

#[rustfmt::skip]
pub const INVALID: &[&str] = &[
    ";", "a;;", "a & ;", "a &&", "| a", "a | ! b", "a )", "a (b)", "a b ()", "()", "{ }", "{ a }", "}", "]]", "in",
    "'a", "\"a", "`a", "$'a\\'", "${a", "$(a", "$((a)", "$[a", "a[b", "a $(if)", "a <(b",
    "a >", "a > >b", "a > 2>b", "a <<", "a >#b", "a <b>",
    "if a; then fi", "if a; fi", "while a; done", "for a in b do c; done", "for a in b & do c; done",
    "for ((a; b)); do c; done", "case a in b) c; d) e;; esac", "case a in b c) ;; esac",
    "a() b", "function a", "a=1 b() { c; }", "{ (a) >b }", "(a) b", "coproc",
    "a b=(c)", "export a==(b)", "a=(b; c)", "a=((b))", "a @(b)", "shopt -s extglob; a @(b)", "a *(.)",
    "[[ a b ]]", "[[ -f ]]", "[[ a == ]]", "[[ (a ]]", "[[ a\n== b ]]", "[[ a", "[[ a; ]]",
];

#[test]
fn valid_scripts_give_their_trees() {
    for (source, expected) in VALID {
        let outline = Outline::of(source);
        assert!(outline.error.is_none(), "{source:?}: {:?}", outline.error);
        assert_eq!(outline.text, *expected, "{source:?}");
    }
}

#[test]
fn invalid_scripts_are_syntax_errors() {
    for source in INVALID {
        assert!(matches!(Outline::of(source).error, Some(Error::Syntax { .. })), "{source:?}");
    }
}

#[test]
fn an_error_keeps_the_commands_before_it() {
    for (source, kept) in [("a\nb 'c", "a"), ("a; b && if c; then d", "a; b"), ("a &\n)", "a &"), ("a $(b; 'c", "")] {
        let outline = Outline::of(source);
        assert!(outline.error.is_some(), "{source:?}");
        assert_eq!(outline.text, kept);
    }
}

#[test]
fn extended_globs_start_on_the_line_after_shopt() {
    assert_eq!(Outline::of("shopt -s extglob\na !(b|$(c)).d").text, "shopt -s extglob; a <glob(b|$(c)).d>");
    assert!(Outline::of("{ shopt -s extglob\na !(b); }").error.is_some());
    assert!(Outline::of("shopt -u extglob\na !(b)").error.is_some());
}

#[test]
fn spans_point_into_the_callers_text() {
    let source = "é=; x=1 a 'b' >c  # d\n{ `e`; } <<E\n$(f)\nE";
    let outline = Outline::with(source, Origin::At(10), 0);
    let texts: Vec<_> =
        outline.spans.iter().map(|span| &source[span.start as usize - 10..span.end as usize - 10]).collect();
    let expected = [
        "é=",
        "é=",
        "x=1 a 'b' >c",
        "x=1",
        "1",
        "a",
        "'b'",
        "c",
        "{ `e`; } <<E",
        "`e`",
        "`e`",
        "e",
        "e",
        "$(f)\n",
        "f",
        "f",
    ];
    assert_eq!(texts, expected);

    let whole = Span::new(3, 7);
    assert!(Outline::with(source, Origin::Within(whole), 0).spans.iter().all(|span| *span == whole));
}

#[test]
fn expansions_are_found_in_a_value() {
    let arena = Bump::new();
    let parts = parse_expansions(&arena, "a['$(b)'] + `c`", Origin::At(0), 0).unwrap();
    assert_eq!(Outline::default().parts(parts), r#"'a[''"$(b)''] + '"$(c)"#);
    assert!(parse_expansions(&arena, "a[$(b]", Origin::At(0), 0).is_err());
}
