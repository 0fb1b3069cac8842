//! The CustomResourceDefinitions, as `crds/` and the chart hold them.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSON, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use kube::CustomResourceExt;
use serde_json::json;

use super::{ScheduledYarnApplication, YarnApplication, YarnCluster};

pub fn definitions() -> [CustomResourceDefinition; 3] {
    [YarnApplication::crd(), ScheduledYarnApplication::crd(), YarnCluster::crd()].map(|mut crd| {
        for root in
            crd.spec.versions.iter_mut().filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
        {
            tidy(root);
            // Without this default a new resource has no status, which kstatus reads as ready.
            if let Some(status) = root.properties.as_mut().and_then(|fields| fields.get_mut("status")) {
                status.default = Some(JSON(json!({})));
                own_whole(status);
            }
        }
        crd
    })
}

/// The API server notes who owns each field, and spends time on those notes at every write. For these
/// parts one note is enough. The status itself stays open, so that no one's apply can replace `run`.
fn own_whole(status: &mut JSONSchemaProps) {
    for (name, field) in status.properties.iter_mut().flatten() {
        let part = match (name.as_str(), &mut field.items) {
            ("run", _) => field,
            ("conditions", Some(JSONSchemaPropsOrArray::Schema(condition))) => &mut **condition,
            _ => continue,
        };
        part.x_kubernetes_map_type = Some("atomic".to_owned());
    }
}

/// Joins the lines of each description, and has the API server drop a `null` rather than store it.
fn tidy(schema: &mut JSONSchemaProps) {
    schema.nullable = None;
    if let Some(text) = &mut schema.description {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if let Some(values) = &mut schema.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        tidy(item);
    }
    schema.properties.iter_mut().flat_map(|fields| fields.values_mut()).for_each(tidy);
}

pub fn definitions_yaml() -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string_multiple(&definitions())
}
