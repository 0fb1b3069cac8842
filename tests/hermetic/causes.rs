//! The one line on why a run failed. The texts are shortened from real diagnostics and logs.

use yarn_operator::hadoop::report::DriverLog;
use yarn_operator::lifecycle::cause;

fn log(stdout: &str, stderr: &str) -> Vec<DriverLog> {
    vec![DriverLog { attempt: 1, stdout: stdout.into(), stderr: stderr.into() }]
}

fn exited(code: i32, rest: &str) -> String {
    format!(
        "Application a failed 1 times due to AM Container for b exited with  exitCode: {code}\nFailing this attempt.Diagnostics: {rest}"
    )
}

#[test]
fn the_cause_is_the_most_specific_thing_that_was_said() {
    let python = "User application exited with status 1".to_owned();
    let cases = [
        (
            "User class threw exception: org.A: outer\n\tat x\nCaused by: org.B: middle\nCaused by: org.C: root\n\t... 4 more".to_owned(),
            log("", ""),
            "org.A: outer, caused by org.C: root",
        ),
        (python.clone(), log("Traceback:\n  File \"a.py\", line 1\n    x\n    ^\nSyntaxError: invalid syntax\n", ""), "SyntaxError: invalid syntax"),
        (
            python.clone(),
            log("  File \"a.py\", line 1\npy4j.protocol.Py4JJavaError: An error occurred.\n: java.io.IOException: disk\n\tat x", ""),
            "py4j.protocol.Py4JJavaError: An error occurred.: java.io.IOException: disk",
        ),
        (python, log("", ""), "The Python program exited with status 1."),
        (
            "Max number of executor failures (3) reached".to_owned(),
            log("", "Exception in thread \"main\" java.lang.ExceptionInInitializerError\n\tat x\nCaused by: java.net.UnknownHostException: h\n"),
            "Max number of executor failures (3) reached. java.lang.ExceptionInInitializerError, caused by java.net.UnknownHostException: h",
        ),
        (exited(-1000, "[time]File does not exist: hdfs://p/a.jar\nmore"), vec![], "A node could not fetch one of the job's files. File does not exist: hdfs://p/a.jar"),
        (exited(13, ""), log("", ""), "The driver exited with code 13: it ended before it had started a SparkContext on YARN, or took too long to start one."),
        (exited(1, ""), log("", "Unrecognized option: --x\nError: Could not create the Java Virtual Machine.\n"), "The driver exited with code 1. Its log starts: Unrecognized option: --x"),
        ("Application a submitted by user etl to unknown queue: q".to_owned(), vec![], "Application a submitted by user etl to unknown queue: q"),
        (String::new(), vec![], "The application ended with final status FAILED, and gave no reason."),
    ];
    for (diagnostics, logs, expected) in cases {
        assert_eq!(cause::of("FAILED", &diagnostics, &logs), expected);
    }
}

#[test]
fn a_log_tail_is_bounded_and_keeps_the_last_lines() {
    let long = format!("{}the end\n", "é line\n".repeat(100_000));
    let tail = cause::log_tail(&log(&long, &long)).unwrap();
    assert!(
        tail.len() < 8400 && tail.matches("the end").count() == 2 && tail.contains("---\né line\n"),
        "{}",
        tail.len()
    );
    assert_eq!(cause::log_tail(&log("", "\n")), None);
}
