//! The `custom` workload: any ApplicationMaster, from its command and its files.

use std::collections::BTreeMap;

use super::draft::{APP_ID, Draft, KEYTAB_FILE, PRIVATE_FILE, TAKEN_NAMES};
use super::files::{INLINE_LIMIT, Kind, Shipped};

use super::source::Source;
use super::variables::{export, export_utf_8, refuse_nul, secrets_in_script};
use super::{invalid, plain, tokens};
use crate::api::{CustomJob, FileKind, LocalFile, Note};
use crate::hadoop::quoting::{command_template, literal, value_template};
use crate::hadoop::submission::Size;

pub fn launch<'a>(job: &'a CustomJob, draft: &mut Draft<'a>) -> Result<(), Note> {
    refuse_nul([job.command.as_str()].into_iter())?;
    if secrets_in_script(&job.command).next().is_some() {
        return Err(invalid(
            "custom.command holds a secret, and YARN copies it into the logs. Pass it in env or filesFrom.",
        ));
    }
    let size = plain::size(&job.container)?;
    plain::place_master(draft, job.application_type.as_deref().unwrap_or("YARN"), size, Size::default())?;

    let mut files = draft.stage_files_from()?;
    for file in &job.local_resources {
        files.extend(shipped(file, draft)?);
    }
    let mut by_name = BTreeMap::new();
    for file in files {
        if TAKEN_NAMES.contains(&file.link.as_str()) || by_name.get(&file.link).is_some_and(|other| *other != file) {
            return Err(invalid(format!("The name {} is taken in the job's folder.", file.link)));
        }
        by_name.insert(file.link.clone(), file);
    }
    draft.launch.files.extend(by_name.into_values());

    let class_path =
        ["{{PWD}}".to_owned(), "{{PWD}}/*".to_owned()].into_iter().chain(draft.profile.hadoop_class_path());
    let mut public = BTreeMap::from([
        ("CLASSPATH".to_owned(), value_template(&class_path.collect::<Vec<_>>().join("<CPS>"))),
        ("HADOOP_USER_NAME".to_owned(), literal(draft.user())),
    ]);
    if let Some((principal, keytab)) = tokens::own_login(draft)? {
        draft.give_keytab(keytab);
        public.insert("YARN_OPERATOR_PRINCIPAL".to_owned(), literal(principal));
        public.insert("YARN_OPERATOR_KEYTAB".to_owned(), format!("{{{{PWD}}}}/{KEYTAB_FILE}"));
    }
    let (mut private, mut room) = (String::new(), INLINE_LIMIT);
    for variable in plain::variables(draft, &job.container)? {
        let quoted = literal(variable.value);
        if variable.may_be_secret() || quoted.len() > room {
            private += &export(variable.name, variable.value);
        } else {
            room -= quoted.len();
            public.insert(variable.name.to_owned(), quoted);
        }
    }
    draft.launch.steps.push("exec 1> <LOG_DIR>/stdout 2> <LOG_DIR>/stderr".to_owned());
    if !public.values().chain([&private, &job.command]).all(|text| text.is_ascii()) {
        draft.launch.steps.push(literal(&export_utf_8()));
    }
    draft.launch.environment = public;
    if !private.is_empty() {
        draft.write(PRIVATE_FILE, private, true);
        draft.launch.steps.push(format!(". ./{PRIVATE_FILE}"));
    }
    // In a group, so that a `;` or an `||` in it cannot outlast a step that failed.
    let command = command_template(&job.command).replace("{{APP_ID}}", APP_ID);
    draft.launch.steps.push(format!("{{ {command}\n}}"));
    Ok(())
}

fn shipped(file: &LocalFile, draft: &mut Draft) -> Result<Vec<Shipped>, Note> {
    let named = file.name.as_ref().map_or_else(|| file.uri.0.clone(), |name| format!("{}#{name}", file.uri.0));
    let kind = if file.kind == FileKind::Archive { Kind::Archive } else { Kind::File };
    let ship = |source: Source| {
        if kind == Kind::Archive {
            source.check_unpackable()?;
        }
        match source {
            Source::Hdfs { location, name } => Ok(Shipped { location, link: name, kind, is_private: false }),
            other => Err(invalid(format!("custom.localResources must be in HDFS, and {} is not.", other.shown()))),
        }
    };
    draft.sources(&named)?.into_iter().map(ship).collect()
}
