//! Resources as a release stored them. A later release must read them whole, and rerun nothing.
//! Never edit these files: add new ones.

use std::sync::Arc;

use serde_json::{Value, json};
use yarn_operator::api::YarnApplication;
use yarn_operator::lifecycle::{ClusterView, Facts, job_hash};

use crate::lifecycle::Bench;
use crate::support::{facts, fixture, report};

#[test]
fn a_stored_resource_is_read_whole_and_an_upgrade_is_not_an_edit() {
    let stored: Vec<Value> =
        serde_saphyr::from_multiple(&std::fs::read_to_string(fixture("stored/0.1.0.yaml")).unwrap()).unwrap();
    assert_eq!(stored.iter().map(|resource| &resource["status"]["phase"]).collect::<Vec<_>>(), ["Accepted", "Failed"]);
    for resource in stored {
        let app: YarnApplication = serde_json::from_value(resource.clone()).unwrap();
        assert_eq!([json!(app.spec), json!(app.status)], [resource["spec"].clone(), resource["status"].clone()]);
        let run = app.run().unwrap().clone();
        assert_eq!(job_hash(&app.spec), run.job_hash);

        let mut bench = Bench::of(app);
        let servers = run.submission.as_ref().unwrap().servers.clone().into();
        bench.view = Some(ClusterView::Up(Facts { servers, ..facts(i64::MAX, Arc::default()) }));
        bench.on_yarn = run.live().map(|live| {
            let mut report = report(&live.application_id, "ACCEPTED", "UNDEFINED");
            report.application_tags.clone_from(&live.tag);
            report
        });
        assert_eq!(bench.settle(), []);
        assert_eq!((bench.app.run(), json!(bench.status().phase)), (Some(&run), resource["status"]["phase"].clone()));
    }
}
