use std::fs;
use std::path::Path;

use serde_json::Value;
use yarn_operator::api::definitions;

const FOLDERS: [&str; 2] = ["crds", "deploy/helm/yarn-operator/definitions"];

#[test]
fn the_committed_definitions_match_the_types() {
    for folder in FOLDERS.map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) {
        for crd in definitions() {
            let path = folder.join(format!("{}.yaml", crd.spec.names.plural));
            let yaml = serde_saphyr::to_string(&crd).unwrap();
            let expected = format!("# Generated from src/api by: UPDATE_CRDS=1 cargo test crds\n{yaml}");
            if std::env::var_os("UPDATE_CRDS").is_some() {
                fs::write(&path, &expected).unwrap();
            }
            assert!(fs::read_to_string(&path).unwrap() == expected, "{path:?} is stale: UPDATE_CRDS=1 cargo test crds");
        }
        assert_eq!(fs::read_dir(folder).unwrap().count(), definitions().len());
    }
}

#[test]
fn each_definition_fits_the_annotation_that_plain_kubectl_apply_writes() {
    for crd in definitions() {
        assert!(serde_json::to_string(&crd).unwrap().len() < 128 * 1024);
    }
}

#[test]
fn every_field_has_a_description_for_kubectl_explain() {
    fn undocumented(schema: &Value, path: &str) -> Vec<String> {
        let fields = schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten();
        let check = |(name, field): (&String, &Value)| {
            let path = format!("{path}.{name}");
            undocumented(field, &path).into_iter().chain(field["description"].is_null().then_some(path))
        };
        fields.flat_map(check).collect()
    }
    for crd in definitions() {
        let schema = serde_json::to_value(&crd.spec.versions[0].schema).unwrap();
        assert_eq!(undocumented(&schema["openAPIV3Schema"], &crd.spec.names.kind), Vec::<String>::new());
    }
}

#[test]
fn every_reason_has_a_row_in_the_troubleshooting_page() {
    let read = |path| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let (source, page) = (read("src/api/conditions.rs"), read("docs/troubleshooting.md"));
    let variants = source.split("pub enum Reason {").nth(1).unwrap().split('}').next().unwrap();
    let reasons: Vec<_> = variants.lines().filter_map(|line| line.trim().strip_suffix(',')).collect();
    assert!(reasons.len() > 40);
    for reason in reasons {
        assert!(
            page.lines().any(|row| row.split('|').nth(1).is_some_and(|cell| cell.contains(&format!("`{reason}`")))),
            "{reason}"
        );
    }
}
