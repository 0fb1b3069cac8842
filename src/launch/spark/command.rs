//! The command that starts Spark's ApplicationMaster.

use super::distribution::Distribution;
use super::{CACHE_FILE, Job, PRIVATE_FILE, PROPERTIES_FILE, sizes};
use crate::api::Note;
use crate::hadoop::quoting::{literal, shell_word, value_template, word, word_template};
use crate::launch::files::INLINE_LIMIT;
use crate::launch::invalid;
use crate::launch::secrets::looks_secret;

/// A JVM decodes its arguments and environment by the locale, and many NodeManagers have none. This
/// gives a value for `LC_ALL`: the one that it has if that is UTF-8, and otherwise one that the node has.
pub const UTF_8_LOCALE: &str = r#"$(if [ "$(locale charmap 2>/dev/null)" = UTF-8 ]; then printenv LC_ALL; else (locale -a 2>/dev/null; echo C.UTF-8) | grep -iEm1 '^(C|en_US)[.]utf-?8'; fi; true)"#;

pub struct Command {
    needs_utf_8: bool,
    library_path: Option<String>,
    own_options: Vec<String>,
    user_options: Vec<String>,
    private_options: Vec<String>,
    target: Vec<String>,
    arguments: Vec<String>,
    arguments_are_private: bool,
}

impl Command {
    pub fn plan(job: &Job, distribution: &Distribution) -> Result<Self, Note> {
        let mut options = Vec::new();
        for key in ["spark.driver.defaultJavaOptions", "spark.driver.extraJavaOptions"] {
            let text = job.conf.get(key).unwrap_or_default();
            let words = split_options(text);
            if words.iter().any(|option| option.starts_with("-Xmx")) {
                return Err(invalid(format!(
                    "{key} may not set -Xmx. Set spark.driver.memory, which also sizes the container."
                )));
            }
            if let Some(option) = words
                .iter()
                .find(|option| option.starts_with("-DHADOOP_USER_NAME") || option.starts_with("-DHADOOP_PROXY_USER"))
            {
                return Err(invalid(format!(
                    "{key} may not set {option}. To run as another of the tenant's users, set spec.proxyUser."
                )));
            }
            if word(text).len() > INLINE_LIMIT {
                return Err(invalid(format!("{key} is over {INLINE_LIMIT} bytes.")));
            }
            options.extend(words);
        }
        let expands = |option: &String| option.contains("{{") || option.contains("<LOG_DIR>");
        let (private_options, user_options) =
            options.into_iter().partition(|option| looks_secret(option) && !expands(option));

        let target = match &distribution.python_main {
            Some(script) => vec!["--class", "org.apache.spark.deploy.PythonRunner", "--primary-py-file", script],
            None => vec!["--class", job.spec.main_class.as_deref().unwrap_or_default()],
        };
        let arguments: Vec<_> =
            job.spec.arguments.iter().flat_map(|argument| ["--arg".to_owned(), argument.clone()]).collect();
        let size: usize = arguments.iter().map(|argument| word(argument).len()).sum();
        let env_values = job.driver_env.iter().map(|variable| variable.value);
        let mut texts =
            arguments.iter().chain(job.conf.all().values()).map(String::as_str).chain(env_values).chain(target.clone());
        Ok(Self {
            needs_utf_8: texts.any(|text| !text.is_ascii()),
            library_path: job.conf.get("spark.driver.extraLibraryPath").map(|path| job.conf.on_nodes(path)),
            own_options: job
                .version
                .module_options()
                .chain([format!("-Xmx{}m", sizes::heap(&job.conf, "driver")?)])
                .collect(),
            user_options,
            private_options,
            target: target.into_iter().map(word).collect(),
            arguments_are_private: size > INLINE_LIMIT || arguments.iter().any(|argument| looks_secret(argument)),
            arguments,
        })
    }

    /// Lines for the staged file that the command reads first.
    pub fn private_lines(&self) -> String {
        let list = |words: &[String]| words.iter().map(|text| shell_word(text)).collect::<Vec<_>>().join(" ");
        let options =
            (!self.private_options.is_empty()).then(|| format!("java_options=({})\n", list(&self.private_options)));
        let arguments = self.arguments_are_private.then(|| format!("set -- {}\n", list(&self.arguments)));
        options.into_iter().chain(arguments).collect()
    }

    pub fn steps(&self, id: &str, has_private_file: bool) -> Vec<String> {
        let mut java = vec!["exec {{JAVA_HOME}}/bin/java -server -Djava.net.preferIPv6Addresses=false".to_owned()];
        java.extend_from_slice(&self.own_options);
        java.push("-Djava.io.tmpdir={{PWD}}/tmp".to_owned());
        java.extend(self.user_options.iter().map(|option| word_template(&option.replace("{{APP_ID}}", id))));
        java.extend((!self.private_options.is_empty()).then(|| literal(r#""${java_options[@]}""#)));
        java.push(
            "-Dspark.yarn.app.container.log.dir=<LOG_DIR> org.apache.spark.deploy.yarn.ApplicationMaster".to_owned(),
        );
        java.extend_from_slice(&self.target);
        if self.arguments_are_private {
            java.push(literal(r#""$@""#));
        } else {
            java.extend(self.arguments.iter().map(|argument| word(argument)));
        }
        java.push(format!(
            "--properties-file {{{{PWD}}}}/{PROPERTIES_FILE} --dist-cache-conf {{{{PWD}}}}/{CACHE_FILE}"
        ));
        java.push("1> <LOG_DIR>/stdout 2> <LOG_DIR>/stderr".to_owned());

        let library_path = self.library_path.as_ref().map(|path| {
            let quoted = value_template(&path.replace('\'', r"'\''"));
            format!("export LD_LIBRARY_PATH='{quoted}'{}", literal(r#""${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}""#))
        });
        let private = has_private_file.then(|| format!(". ./{PRIVATE_FILE}"));
        let locale = self.needs_utf_8.then(|| literal(&format!("export LC_ALL=\"{UTF_8_LOCALE}\"")));
        [private, locale, library_path, Some(java.join(" "))].into_iter().flatten().collect()
    }
}

/// Spark's rule, which is not a shell's: a backslash escapes only between double quotes.
fn split_options(text: &str) -> Vec<String> {
    let (mut words, mut current, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, c) if c.is_whitespace() => words.extend(current.take()),
            (None, '"' | '\'') => {
                quote = Some(c);
                current.get_or_insert_default();
            }
            (Some(open), c) if c == open => quote = None,
            (Some('"'), '\\') => current.get_or_insert_default().extend(chars.next()),
            (_, c) => current.get_or_insert_default().push(c),
        }
    }
    words.extend(current);
    words
}
