//! What one application was given, as names and values that can be compared with another's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;
use yarn_operator::hadoop::path::base_name;
use yarn_operator::hadoop::properties;

pub type Facts = BTreeMap<String, String>;

/// What the NodeManager sets anew for each container.
const OF_THE_CONTAINER: [&str; 7] = [
    "CONTAINER_ID",
    "LOCALIZATION_COUNTERS",
    "APP_SUBMIT_TIME_ENV",
    "PRELAUNCH_OUT",
    "PRELAUNCH_ERR",
    "JVM_PID",
    "SHLVL",
];

/// `saved` is what the stand-in for Java wrote, `stored` and `report` are the ResourceManager's.
pub fn gather(saved: &Path, stored: &Value, report: &Value) -> Facts {
    let list = |name: &str| {
        fs::read_to_string(saved.join(name)).unwrap().split_terminator('\0').map(str::to_owned).collect::<Vec<_>>()
    };
    let env: Facts = list("env")
        .iter()
        .filter_map(|entry| entry.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let mut facts = Facts::new();
    let mut add = |kind: &str, name: &str, value: &str| {
        let general = |text: &str| {
            text.replace(&env["PWD"], "$PWD")
                .replace(&env["LOG_DIRS"], "$LOGS")
                .replace(report["id"].as_str().unwrap(), "$ID")
        };
        facts.insert(general(&format!("{kind} {name}")), general(value));
    };

    for (name, value) in stored.as_object().unwrap().iter().filter(|(_, value)| !value.is_null() && *value != "") {
        add("yarn", name, &value.to_string());
    }
    add("yarn", "container", &format!("{} MiB, {} cores", report["allocatedMB"], report["allocatedVCores"]));
    env.iter()
        .filter(|(name, _)| !OF_THE_CONTAINER.contains(&name.as_str()))
        .for_each(|(name, value)| add("env", name, value.trim_end_matches(':')));
    // The operator's own files have names of this form, and the conf folder is laid out as Spark's is.
    let is_own = |name: &str| {
        name.ends_with("__.properties")
            || name.starts_with("__fetch")
            || name.starts_with("__ivy")
            || name.starts_with("__private__")
            || name.starts_with('.')
    };
    list("files")
        .iter()
        .filter(|name| !is_own(name) && !name.starts_with("tmp/"))
        .for_each(|name| add("file", name, ""));

    let arguments = list("arguments");
    let main = arguments.iter().position(|word| word.ends_with(".ApplicationMaster")).unwrap();
    arguments[..main].iter().for_each(|option| add("java", option, ""));
    for (index, pair) in arguments[main + 1..].chunks(2).filter(|pair| pair[0] == "--arg").enumerate() {
        add("argument", &index.to_string(), &pair[1]);
    }
    arguments[main + 1..].chunks(2).filter(|pair| pair[0] != "--arg").for_each(|pair| add("flag", &pair[0], &pair[1]));

    let mut conf = properties::parse(&fs::read_to_string(saved.join("conf")).unwrap()).unwrap();
    let [names, sizes, types, ..] = ["filenames", "sizes", "types", "timestamps", "visibilities", "confArchive"]
        .map(|column| conf.remove(&format!("spark.yarn.cache.{column}")).unwrap_or_default());
    for ((name, size), kind) in names.split(',').zip(sizes.split(',')).zip(types.split(',')) {
        add(
            "executors",
            name.split_once('#').map_or(base_name(name), |(_, link)| link),
            &format!("{kind} of {size} bytes"),
        );
    }
    for (key, value) in conf.iter().filter(|(_, value)| !value.is_empty()) {
        // As the driver would read it.
        add(
            "conf",
            key,
            &conf.iter().fold(value.clone(), |text, (other, value)| text.replace(&format!("${{{other}}}"), value)),
        );
    }
    facts
}
