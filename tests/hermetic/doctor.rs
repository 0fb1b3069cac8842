//! `kubectl-yarn doctor`, on client folders as Ambari, Cloudera Manager, EMR, Dataproc and people write them.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{assert_says, fixture};

fn doctor(folder: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_kubectl-yarn"))
        .args(["doctor", "--offline", "-o", "json", "--conf"])
        .arg(folder)
        .output()
        .unwrap()
}

#[test]
fn each_sites_files_give_its_addresses_however_they_were_saved() {
    let forms: [fn(String) -> String; 5] = [
        |text| text,
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("<value>", "<value>\n  ").replace("</name>", " </name>").replace(",", " , "),
        |text| text.replace(">true<", ">TRUE<").replace("HTTPS_ONLY", "https_only"),
    ];
    let sites: Vec<_> = fs::read_dir(fixture("site-files")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(sites.len() >= 8);
    for (site, (index, form)) in sites.iter().flat_map(|site| forms.iter().enumerate().map(move |form| (site, form))) {
        let copy = tempfile::tempdir().unwrap();
        for file in fs::read_dir(site).unwrap().map(Result::unwrap) {
            fs::write(copy.path().join(file.file_name()), form(fs::read_to_string(file.path()).unwrap())).unwrap();
        }
        let (output, expected) = (
            doctor(copy.path()),
            serde_json::from_slice::<Value>(&fs::read(site.join("expected.json")).unwrap()).unwrap(),
        );
        if expected.get("error").is_some() {
            assert!(!output.status.success());
            assert_says(&String::from_utf8_lossy(&output.stderr), "yarn.resourcemanager.hostname");
            continue;
        }
        let found: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{site:?}, form {index}: {output:?}"));
        for (key, addresses) in expected.as_object().unwrap() {
            assert_eq!(&found[key], addresses, "{site:?}, form {index}");
        }
    }
}

#[test]
fn a_missing_folder_is_named() {
    let output = doctor(Path::new("/no/such/folder"));
    assert!(!output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), "cannot read /no/such/folder");
}
