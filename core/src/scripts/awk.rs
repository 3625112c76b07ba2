use super::Use;

pub fn scan<'a>(_script: &'a str, found: &mut dyn FnMut(Use<'a>)) {
    found(Use::Unreadable);
}
