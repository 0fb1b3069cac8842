//! Real Spark jobs that fail, and what their status says of it.

use serde_json::{Value, json};

use crate::world::{World, assert_says, condition, eventually, text};

const RAISES: &str = "raise ValueError('no rows for 2027-01-01')";

fn cause(status: &Value) -> &str {
    text(&condition(status, "Stalled")["message"])
}

#[test]
fn a_jar_that_throws_is_failed_with_its_exception_after_one_attempt() {
    let world = World::shared("throws");
    let app = world.create("probe", world.probe("probe", &["--fail"], json!({})));

    let status = app.phase("Failed");
    let exception = "java.lang.IllegalStateException: the probe was told to fail";
    assert_eq!(cause(&status), exception);
    assert_eq!(json!([status["state"], status["finalStatus"], status["attempt"]]), json!(["FINISHED", "FAILED", 1]));
    assert_says(text(&status["diagnostics"]), exception);
    assert_says(text(&status["logTail"]), "--- attempt 1, stderr ---");
    assert_eq!([&app.event("Failed")["type"], &app.event("Failed")["message"]], ["Warning", exception]);
}

#[test]
fn a_python_error_and_a_missing_class_are_named() {
    let world = World::shared("causes");
    let script = format!("from pyspark import SparkContext\ncontext = SparkContext()\n{RAISES}");
    let python = world.create("python", json!({"spark": {"script": script}}));
    let missing =
        world.create("missing", world.probe("missing", &[], json!({"spark": {"mainClass": "com.example.Nope"}})));

    let status = python.phase("Failed");
    assert_eq!(cause(&status), "ValueError: no rows for 2027-01-01");
    assert_says(text(&status["logTail"]), "Traceback (most recent call last)");
    assert_says(cause(&missing.phase("Failed")), "Class com.example.Nope was not found");
}

#[test]
fn the_first_attempts_error_is_read_from_aggregated_logs_with_no_log_server() {
    let world = World::exclusive("aggregated");
    world.use_no_timeline_server();
    let script = format!(
        "import os\nif os.environ['CONTAINER_ID'].split('_')[-2] == '01':\n    {RAISES}\nraise OSError('the output exists')"
    );
    let app = world.create("python", json!({"maxAppAttempts": 2, "spark": {"script": script}}));
    let id = app.accepted(1);
    world.stop_operator();
    eventually("log aggregation", || world.hadoop.application(&id), |app| app["logAggregationStatus"] == "SUCCEEDED");
    world.start_operator();

    let status = app.phase("Failed");
    assert_eq!(cause(&status), "Attempt 1: ValueError: no rows for 2027-01-01 Attempt 2: OSError: the output exists");
    assert_says(text(&status["logTail"]), "--- attempt 1, stdout ---\nTraceback");
}

#[test]
fn a_driver_over_its_memory_limit_is_told_what_to_raise() {
    let world = World::shared("memory");
    let script = "import time\nhoard = b'x' * (1 << 30)\ntime.sleep(600)";
    let app = world.create("hoarder", json!({"spark": {"script": script}}));

    let status = app.phase("Failed");
    assert_says(cause(&status), "YARN killed the driver for passing its memory limit");
    assert_says(cause(&status), "driver.memoryOverhead");
}
