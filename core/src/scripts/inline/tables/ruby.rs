//! Ruby's core and standard library.

use super::{Api::{self, *}, CHANGE, DELETE, DELETE_TREE, Keyword, MAKE_FOLDER, REMOVE_FOLDER};

pub fn keyword(name: &str) -> Option<Keyword> {
    Some(match name {
        "if" | "elsif" | "else" | "unless" | "while" | "until" | "do" | "then" | "begin" | "rescue" | "ensure" | "end"
        | "when" | "return" | "and" => Keyword::Clause,
        "not" => Keyword::Operator,
        "or" => Keyword::Or,
        "for" => Keyword::For,
        "in" => Keyword::In,
        "def" => Keyword::Define,
        _ => return None,
    })
}

pub fn find(owner: &str, name: &str) -> Option<Api> {
    Some(match owner {
        "" => match name {
            "open" => Open,
            "system" | "exec" | "spawn" => System,
            "eval" | "instance_eval" => Evaluate,
            "puts" | "print" | "p" | "pp" | "printf" | "warn" => Print,
            "format" | "sprintf" => Format("%s"),
            "ENV" => Environment,
            "ARGV" => Arguments,
            "STDIN" | "$stdin" => Input,
            "Kernel" | "Process" | "STDOUT" | "STDERR" | "$stdout" | "$stderr" => Module(""),
            "File" | "IO" | "YAML" | "JSON" => Module("File"),
            "FileUtils" => Module("FileUtils"),
            "Dir" => Module("Dir"),
            "Pathname" => Module("Pathname"),
            "Open3" => Module("Open3"),
            "URI" => Module("URI"),
            "Net" | "HTTParty" | "Faraday" => Module("Net"),
            "TCPSocket" | "Socket" => Module("Socket"),
            _ => return None,
        },
        "File" | "a path" => match name {
            "open" | "new" => Open,
            "read" | "binread" | "readlines" | "foreach" | "each_line" | "load_file" => Read,
            "write" | "binwrite" => Write,
            "delete" | "unlink" => DoesToAll(DELETE),
            "rmtree" => Does(DELETE_TREE),
            "mkpath" | "mkdir" => Does(MAKE_FOLDER),
            "chmod" | "chown" | "truncate" => DoesToAll(CHANGE),
            "rename" => Like("mv -T"),
            "symlink" => Like("ln -sT"),
            "link" => Like("ln -T"),
            "popen" => System,
            "join" if owner == "File" => Join,
            "join" => Path,
            "expand_path" => ExpandPath,
            "dirname" | "parent" => Parent,
            "to_s" => ToText,
            _ => return None,
        },
        "FileUtils" => match name {
            "rm" | "rm_f" | "remove" | "remove_file" => DoesToAll(DELETE),
            "rm_r" | "rm_rf" | "rmtree" | "remove_dir" | "remove_entry" | "remove_entry_secure" => DoesToAll(DELETE_TREE),
            "mkdir" | "mkdir_p" | "makedirs" | "mkpath" => DoesToAll(MAKE_FOLDER),
            "touch" | "chmod" => DoesToAll(CHANGE),
            "cp" | "copy" | "copy_file" | "install" => Like("cp"),
            "cp_r" => Like("cp -r"),
            "mv" | "move" => Like("mv"),
            "ln_s" | "ln_sf" | "symlink" => Like("ln -s"),
            "ln" | "link" => Like("ln"),
            "cd" | "chdir" => ChangeFolder,
            _ => return None,
        },
        "Dir" => match name {
            "home" => HomeText,
            "pwd" | "getwd" => FolderText,
            "chdir" => ChangeFolder,
            "mkdir" => Does(MAKE_FOLDER),
            "rmdir" | "delete" | "unlink" => Does(REMOVE_FOLDER),
            _ => return None,
        },
        "Pathname" if matches!(name, "()" | "new") => Path,
        "Open3" if matches!(name, "capture2" | "capture2e" | "capture3" | "popen2" | "popen2e" | "popen3") => System,
        "URI" if matches!(name, "()" | "parse") => Same,
        "URI" if name == "open" => Open,
        "Net" => match name {
            "HTTP" => Module("Net"),
            "get" | "get_response" | "get_print" => Fetch,
            "post" | "post_form" | "put" | "delete" => Send,
            "start" | "new" => Connect,
            _ => return None,
        },
        "Socket" if matches!(name, "new" | "open" | "tcp") => Connect,
        "environment" => match name {
            "fetch" => Variable,
            "to_h" | "to_hash" | "to_a" | "inspect" | "to_json" | "sort" => Same,
            "values" => Values,
            "each" | "each_pair" | "map" => Each,
            _ => return None,
        },
        "a file" => match name {
            "read" => Content,
            "write" => Write,
            _ => return None,
        },
        "text" => match name {
            "to_s" => Same,
            "split" => Split,
            _ => return None,
        },
        "list" => match name {
            "each" | "map" => Each,
            "join" => Glue,
            _ => return None,
        },
        _ => return None,
    })
}
