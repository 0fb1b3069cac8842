//! Starts a launch context as a NodeManager does, through real bash, with a stand-in for `java`
//! that reports what it was given. The end-to-end tests check the same on a real NodeManager.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;
use yarn_operator::hadoop::submission::LocalResource;
use zip::ZipArchive;

pub struct Started {
    pub arguments: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub folder: TempDir,
}

impl Started {
    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// `text` with the container's folder written as `.`.
    pub fn relative(&self, text: &str) -> String {
        text.replace(self.folder.path().to_str().unwrap(), ".")
    }
}

pub fn start(command: &str, env: &BTreeMap<String, String>, files: &[((&String, &LocalResource), &[u8])]) -> Started {
    let folder = TempDir::new_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
    let home = folder.path().to_str().unwrap();
    fs::create_dir(format!("{home}/bin")).unwrap();
    // A link, because a file that was just written cannot be run while another thread forks.
    symlink(crate::support::fixture("java"), format!("{home}/bin/java")).unwrap();
    for ((name, resource), content) in files {
        let path = format!("{home}/{name}");
        match resource.kind {
            "ARCHIVE" => ZipArchive::new(Cursor::new(content)).unwrap().extract(path).unwrap(),
            _ => fs::write(path, content).unwrap(),
        }
    }
    let expand = |text: &str| {
        text.replace("<LOG_DIR>", home)
            .replace("<CPS>", ":")
            .replace("<ADD_OPENS>", "--add-opens")
            .replace("{{", "$")
            .replace("}}", "")
    };
    let exports: String = env.iter().map(|(name, value)| format!("export {name}=\"{}\"\n", expand(value))).collect();
    fs::write(
        format!("{home}/launch_container.sh"),
        format!("set -o pipefail -e\n{exports}exec bash -c \"{}\"\n", expand(command)),
    )
    .unwrap();

    let mut bash = Command::new("bash");
    bash.arg("launch_container.sh").current_dir(home).env_clear().env("PATH", std::env::var("PATH").unwrap());
    let output = bash.env("JAVA_HOME", home).env("ON_NODE", "from the node").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let list = |name: &str| {
        fs::read_to_string(format!("{home}/{name}"))
            .unwrap()
            .split_terminator('\0')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let env = list("java.env")
        .iter()
        .map(|entry| entry.split_once('=').unwrap())
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    Started { arguments: list("java.arguments"), env, folder }
}
