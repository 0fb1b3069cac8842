//! Who a keytab has keys for. Kerberos itself reports a wrong principal only as a missing cache.

use std::collections::BTreeSet;

use super::cursor::Cursor;
use super::text::choices;

/// `None` if this is not a keytab.
pub fn principals(keytab: &[u8]) -> Option<BTreeSet<String>> {
    let (mut entries, mut names) = (Cursor(keytab.strip_prefix(&[5, 2])?), BTreeSet::new());
    while !entries.0.is_empty() {
        let top = entries.signed_byte()?;
        let length = entries.extend(top, 3)?;
        let mut entry = Cursor(entries.take(length.abs())?);
        // A negative length is the hole that a deleted entry leaves.
        if length > 0 {
            let (count, realm) = (entry.extend(0, 2)?, entry.text()?);
            let parts: Option<Vec<_>> = (0..count).map(|_| entry.text()).collect();
            names.insert(format!("{}@{realm}", parts?.join("/")));
        }
    }
    Some(names)
}

/// The error completes a sentence that starts with the keytab's name.
pub fn check(keytab: &[u8], principal: &str) -> Result<BTreeSet<String>, String> {
    match principals(keytab) {
        None => Err("is not a keytab. Create the Secret with --from-file, which does its own base64".to_owned()),
        Some(names) if names.contains(principal) => Ok(names),
        Some(names) => Err(format!("has no key for the principal {principal}. It has: {}", choices(names))),
    }
}
