use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use yarn_operator::hadoop::quoting::{literal, value_template, word, word_template};

use crate::container::start;

/// Text made mostly of what YARN or a shell would act on.
pub fn awkward_text() -> impl Strategy<Value = String> {
    let tokens = vec![
        "{{",
        "}}",
        "{{PWD}}",
        "<LOG_DIR>",
        "<CPS>",
        "<ADD_OPENS>",
        "$ON_NODE",
        "$(echo x)",
        "`echo x`",
        "'\\''",
        "\\\n",
    ];
    let piece = prop_oneof![
        prop::sample::select(tokens).prop_map(str::to_owned),
        r#"[\\"'$`{}<> \t\r\n!*?#;&|~=a-]"#,
        r"[^\x00]"
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_text_survives_yarn_and_both_shells(texts in prop::collection::vec(awkward_text(), 1..25)) {
        let words: Vec<_> = texts.iter().map(|text| word(text)).collect();
        let env = texts.iter().enumerate().map(|(index, text)| (format!("V{index}"), literal(text))).collect();
        let started = start(&format!("{{{{JAVA_HOME}}}}/bin/java {}", words.join(" ")), &env, &[]);
        prop_assert_eq!(&started.arguments, &texts);
        for (index, text) in texts.iter().enumerate() {
            prop_assert_eq!(&started.env[&format!("V{index}")], text);
        }
    }
}

#[test]
fn a_template_expands_names_and_never_runs_a_command() {
    let text = "{{ON_NODE}}x ${ON_NODE} $ON_NODE/y <LOG_DIR><CPS> $(echo a) `echo b` {\"c\":{}} it's";
    let started = start(
        &format!("{{{{JAVA_HOME}}}}/bin/java {}", word_template(text)),
        &BTreeMap::from([("V".to_owned(), value_template(text))]),
        &[],
    );

    let rest = ".: $(echo a) `echo b` {\"c\":{}} it's";
    assert_eq!(started.relative(&started.env["V"]), format!("from the nodex from the node from the node/y {rest}"));
    assert_eq!(started.relative(&started.arguments[0]), format!("from the nodex ${{ON_NODE}} $ON_NODE/y {rest}"));
}
