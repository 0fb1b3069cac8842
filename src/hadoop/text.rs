//! Text that must fit a tag, a file name or a status.

use regex_lite::Regex;
use sha2::{Digest, Sha256};

/// 64 bits of SHA-256, in hex. These are stored in statuses and tags, so the function is frozen.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// At most `bytes` from the start of `text`, and an ellipsis if that is not all.
pub fn head(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}

/// At most `bytes` from the end of `text`, starting at a line where there is one.
pub fn tail(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let cut = &text[text.ceil_char_boundary(text.len() - bytes)..];
    cut.split_once('\n').map(|(_, rest)| rest).filter(|rest| !rest.trim().is_empty()).unwrap_or(cut)
}

/// `text` on one line, short enough for a condition.
pub fn one_line(text: &str) -> String {
    head(&head(text, 4096).split_whitespace().collect::<Vec<_>>().join(" "), 500)
}

/// The valid choices, for a message that refuses another.
pub fn choices<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    if names.is_empty() { "none".to_owned() } else { head(&names.join(", "), 600) }
}

/// Compiles a pattern that is written in the source.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("a pattern in the source is valid")
}
