//! Java properties files, as Spark reads them: in UTF-8, with each value trimmed.

use std::collections::BTreeMap;
use std::fmt::Write;

pub type Properties = BTreeMap<String, String>;

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line} has \\u without four hex digits after it; write a backslash as \\\\")]
pub struct BadEscape {
    pub line: usize,
}

pub fn parse(text: &str) -> Result<Properties, BadEscape> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS)).zip(1..);
    let mut properties = Properties::new();
    while let Some((first, line)) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut entry = first.to_owned();
        let mut last = first;
        while (last.len() - last.trim_end_matches('\\').len()) % 2 == 1 {
            entry.pop();
            last = lines.next().map_or("", |(next, _)| next);
            entry.push_str(last);
        }
        let (key, value) = split(&entry);
        let [key, value] = [key, value].map(|part| unescape(part).ok_or(BadEscape { line }));
        properties.insert(key?, value?.trim_matches(BLANKS).to_owned());
    }
    Ok(properties)
}

fn split(entry: &str) -> (&str, &str) {
    let mut escaped = false;
    let end = entry.find(|c| {
        let ends_key = !escaped && (c == '=' || c == ':' || BLANKS.contains(&c));
        escaped = !escaped && c == '\\';
        ends_key
    });
    let (key, rest) = entry.split_at(end.unwrap_or(entry.len()));
    let rest = rest.trim_start_matches(BLANKS);
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest))
}

fn unescape(text: &str) -> Option<String> {
    let (mut chars, mut units) = (text.chars(), Vec::new());
    while let Some(c) = chars.next() {
        let c = match c {
            '\\' => match chars.next() {
                Some('u') => {
                    units.push((0..4).try_fold(0, |unit, _| Some(unit << 4 | chars.next()?.to_digit(16)? as u16))?);
                    continue;
                }
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\x0c',
                Some(other) => other,
                None => break,
            },
            c => c,
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    Some(String::from_utf16_lossy(&units))
}

/// Writes printable ASCII only, so that no locale or encoding on the way can change the text.
pub fn write(properties: &Properties) -> String {
    let mut text = String::new();
    for (key, value) in properties {
        escape(&mut text, key, " =:#!\\");
        text.push('=');
        escape(&mut text, value, "\\");
        text.push('\n');
    }
    text
}

fn escape(out: &mut String, text: &str, special: &str) {
    for c in text.chars() {
        if special.contains(c) {
            out.extend(['\\', c]);
        } else if matches!(c, ' '..='~') {
            out.push(c);
        } else {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        }
    }
}
