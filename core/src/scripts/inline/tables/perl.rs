//! Perl's functions and core modules, by the last part of their names. `"$"` owns the variables.

use super::{Api::{self, *}, CHANGE, DELETE, DELETE_TREE, Keyword, MAKE_FOLDER, REMOVE_FOLDER};

pub fn keyword(name: &str) -> Option<Keyword> {
    Some(match name {
        "my" | "our" | "local" => Keyword::Filler,
        "if" | "elsif" | "else" | "unless" | "while" | "until" | "do" | "return" | "and" | "use" => Keyword::Clause,
        "not" | "eq" | "ne" | "lt" | "gt" | "cmp" | "split" | "grep" | "map" | "keys" | "exists" | "defined"
        | "length" => Keyword::Operator,
        "or" => Keyword::Or,
        "for" | "foreach" => Keyword::For,
        "sub" => Keyword::Define,
        _ => return None,
    })
}

pub fn find(owner: &str, name: &str) -> Option<Api> {
    Some(match (owner, name.rsplit(':').next()?) {
        ("$", "ENV") => Environment,
        ("$", "ARGV") => Arguments,
        ("", name) => match name {
            "open" => PerlOpen,
            "read_file" | "read_text" => Read,
            "write_file" | "write_text" => Write,
            "unlink" => DoesToAll(DELETE),
            "rmtree" | "remove_tree" => DoesToAll(DELETE_TREE),
            "rmdir" => Does(REMOVE_FOLDER),
            "mkdir" | "mkpath" | "make_path" => Does(MAKE_FOLDER),
            "chmod" | "chown" | "truncate" => DoesToAll(CHANGE),
            "rename" => Like("mv -T"),
            "move" => Like("mv"),
            "copy" => Like("cp"),
            "symlink" => Like("ln -sT"),
            "link" => Like("ln -T"),
            "chdir" => ChangeFolder,
            "getcwd" | "cwd" => FolderText,
            "glob" => Glob,
            "sprintf" => Format("%s"),
            "system" | "exec" => System,
            "readpipe" => Shell,
            "eval" => Evaluate,
            "print" | "say" | "printf" | "warn" | "die" => Print,
            "Dumper" => Same,
            "substr" => Part,
            "DBI" => Module("dbi"),
            "get" | "getprint" | "head" => Fetch,
            "getstore" | "mirror" => Retrieve,
            "Tiny" | "UserAgent" => Module("http"),
            "INET" | "IP" | "SSL" => Module("socket"),
            "Spec" => Module("spec"),
            _ => return None,
        },
        ("http", "new") => Gives("http"),
        ("http", "get" | "head") => Fetch,
        ("http", "post" | "post_form" | "put" | "patch" | "delete") => Send,
        ("http", "request") => Request,
        ("http", "mirror") => Retrieve,
        ("socket", "new") => Connect,
        ("dbi", "connect") => Database("server"),
        ("spec", "catfile" | "catdir") => Join,
        _ => return None,
    })
}
