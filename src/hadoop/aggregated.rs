//! Logs after aggregation. A NodeManager drops its copy within a second of an application's end,
//! and many clusters have no log server, so the operator reads Hadoop's default format itself:
//! a TFile with no compression.

use super::cursor::Cursor;
use super::path::without_authority;
use super::report::id_parts;
use super::site::Site;

const MAGIC: [u8; 16] = *b"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50";

/// Where one node's logs of an application may be: the layout from Hadoop 3.3 on, then older ones.
pub fn locations(settings: &Site, user: &str, application: &str, node_id: &str) -> Vec<String> {
    let root = settings.get("yarn.nodemanager.remote-app-log-dir").unwrap_or_else(|| "/tmp/logs".to_owned());
    let root = without_authority(&root).trim_end_matches('/');
    let suffix = settings.get("yarn.nodemanager.remote-app-log-dir-suffix").unwrap_or_else(|| "logs".to_owned());
    let bucket = id_parts(application).map_or(0, |(_, sequence)| sequence % 10_000);
    [format!("bucket-{suffix}-tfile/{bucket:04}"), format!("{suffix}-tfile"), suffix]
        .map(|folder| format!("{root}/{user}/{folder}/{application}/{}", node_id.replace(':', "_")))
        .into()
}

/// One container's log files, by name. `None` if it is not there, or the format is another.
pub fn container_logs(file: &[u8], container: &str) -> Option<Vec<(String, Vec<u8>)>> {
    let mut records = Cursor(file.strip_prefix(&MAGIC)?);
    let value = loop {
        let length = records.number()?;
        let key = Cursor(records.take(length)?).text()?;
        let value = records.chunks()?;
        if key == container {
            break value.concat();
        }
    };
    let (mut files, mut logs) = (Cursor(&value), Vec::new());
    while !files.0.is_empty() {
        let name = files.text()?.to_owned();
        let length = files.text()?.parse().ok()?;
        logs.push((name, files.take(length)?.to_vec()));
    }
    Some(logs)
}

impl<'a> Cursor<'a> {
    /// A value comes in chunks, and the length of each but the last is negated.
    fn chunks(&mut self) -> Option<Vec<&'a [u8]>> {
        let mut chunks = Vec::new();
        loop {
            let length = self.number()?;
            chunks.push(self.take(length.checked_abs()?)?);
            if length >= 0 {
                return Some(chunks);
            }
        }
    }

    /// TFile's variable-length integer: the first byte gives the width and the top bits.
    fn number(&mut self) -> Option<i64> {
        match self.signed_byte()? {
            first @ -32.. => Some(first),
            first @ -72.. => self.extend(first + 52, 1),
            first @ -104.. => self.extend(first + 88, 2),
            first @ -120.. => self.extend(first + 112, 3),
            first => self.signed_byte().and_then(|top| self.extend(top, first + 128)),
        }
    }
}
