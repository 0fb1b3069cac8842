//! Free ports on loopback.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::Path;

use anyhow::Result;

/// The port with this name in the sandbox at `root`, chosen on first use. It is below the range
/// that the kernel gives to outgoing connections, so that it stays free while its daemon restarts.
pub fn port(root: &Path, name: &str) -> Result<u16> {
    let lock = fs::File::create(root.join("ports.lock"))?;
    lock.lock()?;
    let file = root.join("ports.json");
    let mut ports: BTreeMap<String, u16> =
        fs::read(&file).map_or(Ok(BTreeMap::new()), |bytes| serde_json::from_slice(&bytes))?;
    while !ports.contains_key(name) {
        let port = fastrand::u16(12_000..32_000);
        if !ports.values().any(|taken| *taken == port) && TcpListener::bind(("127.0.0.1", port)).is_ok() {
            ports.insert(name.to_owned(), port);
            fs::write(&file, serde_json::to_vec_pretty(&ports)?)?;
        }
    }
    Ok(ports[name])
}
