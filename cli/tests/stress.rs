//! `limpet2d stress`, as a user runs it. No test depends on how long a step takes.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::tempdir;

const SMALL: &str = "--mines 150 --projectiles 200 --ropes 10 --bodies 40 --steps 20 --warmup 40";

fn stress_in(folder: &Path, flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_limpet2d"));
    command.current_dir(folder).arg("stress").args(flags.split(' ')).output().unwrap()
}

fn stress(flags: &str) -> Output {
    stress_in(Path::new("."), flags)
}

fn stdout(output: &Output) -> &str {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    str::from_utf8(&output.stdout).unwrap()
}

fn report(flags: &str) -> Value {
    serde_json::from_str(stdout(&stress(&format!("{flags} --json")))).unwrap()
}

#[track_caller]
fn assert_exit(output: &Output, status: i32, message: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(stderr.contains(message), "{stderr}");
}

#[test]
fn the_table_has_every_figure_and_a_pipe_gets_no_progress_bar() {
    let output = stress(SMALL);
    for label in
        ["150 mines", "p99 ms", "items/s", "solver", "MiB", "serial share", "nothing escaped"]
    {
        assert!(stdout(&output).contains(label), "no {label} in {}", stdout(&output));
    }
    assert!(output.stderr.is_empty());
}

#[test]
fn every_mechanic_is_at_work_and_the_figures_add_up() {
    let run = report("--mines 150 --projectiles 200 --ropes 10 --bodies 40 --steps 90");
    assert_eq!(
        run["population"],
        json!({"mines": 150, "projectiles": 200, "ropes": 10, "bodies": 40})
    );
    assert_eq!((&run["steps"], &run["failure"]), (&json!(90), &Value::Null));
    for (kind, count) in run["events"].as_object().unwrap() {
        assert!(count.as_u64().unwrap() > 0, "no {kind}");
    }
    let systems = run["systems"].as_array().unwrap();
    let shares: f64 = systems.iter().map(|system| system["share"].as_f64().unwrap()).sum();
    assert!((shares - 1.0).abs() < 1e-9, "{shares}");
    let mines = systems.iter().find(|system| system["name"] == "mines").unwrap();
    let items =
        mines["items_per_second"].as_f64().unwrap() * mines["ms"]["mean"].as_f64().unwrap() / 1e3;
    assert!((items - 150.0).abs() < 1.0, "{items} mines a step");
}

#[test]
fn the_seed_decides_the_result_and_the_threads_do_not() {
    let hash = |flags: &str| report(&format!("{SMALL} {flags}"))["hash"].clone();
    let first = hash("--seed 5 --threads 1");
    assert_eq!(first, hash("--seed 5 --threads 3"));
    assert_ne!(first, hash("--seed 6 --threads 1"));
}

#[test]
fn a_sweep_writes_rows_and_a_plot() {
    let folder = tempdir().unwrap();
    let flags = "--bodies 10 --steps 3 --warmup 0 --sweep-sizes 2,1 --sweep-threads 1,2";
    let output = stress_in(folder.path(), &format!("{flags} --csv --plot sweep.svg"));
    let mut reader = csv::Reader::from_reader(stdout(&output).as_bytes());
    let header = reader.headers().unwrap().clone();
    let column = |name| header.iter().position(|found| found == name).unwrap();
    let runs: Vec<_> = (reader.records().map(Result::unwrap))
        .filter(|row| &row[column("system")] == "step")
        .map(|row| format!("{}/{}", &row[column("bodies")], &row[column("threads")]))
        .collect();
    assert_eq!(runs, ["10/1", "10/2", "20/1", "20/2"]);
    let svg = fs::read_to_string(folder.path().join("sweep.svg")).unwrap();
    assert!(svg.contains("2 threads") && svg.matches("<circle").count() == 4, "{svg}");
    assert_eq!(stdout(&stress(flags)).lines().count(), 5);
    assert_eq!(report(flags)["runs"].as_array().unwrap().len(), 4);
}

#[test]
fn a_baseline_fails_only_a_slower_run_of_the_same_setup() {
    let folder = tempdir().unwrap();
    let mut saved = report(SMALL);
    let mut against = |ms: f64, flags: &str| {
        saved["step_ms"] = json!({"mean": ms, "p50": ms, "p99": ms, "max": ms});
        fs::write(folder.path().join("saved.json"), saved.to_string()).unwrap();
        stress_in(folder.path(), &format!("{SMALL} --baseline saved.json{flags}"))
    };
    assert!(stdout(&against(1e6, "")).contains("-100.0%"));
    assert_exit(&against(1e-6, ""), 1, "a regression");
    let lenient = against(1e-6, " --threshold 1e15% --json");
    assert!(serde_json::from_str::<Value>(stdout(&lenient)).is_ok());
    assert_exit(&against(1e6, " --seed 2"), 2, "no run with");
    assert_exit(&against(0.0, ""), 2, "not above 0");
    assert_exit(&against(1e6, " --profile saved.json"), 2, "also an input");
}

#[test]
fn a_budget_that_nothing_fits_fails() {
    assert_exit(&stress(&format!("{SMALL} --budget 0.001us")), 1, "not even the smallest");
}

#[test]
fn the_profile_has_each_timed_step() {
    let folder = tempdir().unwrap();
    stdout(&stress_in(folder.path(), &format!("{SMALL} --profile trace.json")));
    let trace: Value =
        serde_json::from_slice(&fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    let steps =
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "step");
    let numbers: Vec<_> = steps.map(|step| step["args"]["step"].as_u64().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(41..=60));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("other.json"), "[1]").unwrap();
    for (flags, cause) in [
        ("--mines 0", "no mines"),
        ("--ropes 4000000000", "the limit is 500000"),
        ("--sweep-sizes 1,1e9", "the limit is"),
        ("--sweep-sizes NaN", "above 0"),
        ("--steps 0", "--steps"),
        ("--hz 0", "hz"),
        ("--rollback 0", "--rollback"),
        ("--solid-layer ground", "SCENE"),
        ("missing.tmx", "missing.tmx"),
        ("--budget 16", "16.6ms"),
        ("--budget 1ms --sweep-sizes 1,2", "cannot be used with"),
        ("--json --csv", "cannot be used with"),
        ("--plot plot.svg", "--sweep-sizes"),
        ("--sweep-sizes 1 --plot plot.png", ".svg"),
        ("--sweep-sizes 1 --plot missing/plot.svg", "cannot write"),
        ("--threshold 5", "--baseline"),
        ("--baseline missing.json", "missing.json"),
        ("--baseline other.json", "not the output of"),
    ] {
        assert_exit(&stress_in(folder.path(), flags), 2, cause);
    }
}

#[test]
fn each_system_holds_memory_in_step_with_its_own_things() {
    let [few, many] =
        [1000, 8000].map(|bodies| report(&format!("--bodies {bodies} --steps 2 --warmup 0")));
    let bytes = |run: &Value, name: &str| {
        let system =
            run["systems"].as_array().unwrap().iter().find(|system| system["name"] == name);
        system.unwrap()["memory_bytes"].as_f64().unwrap()
    };
    // A list's capacity is between its length and twice that.
    let growth = bytes(&many, "integrate") / bytes(&few, "integrate");
    assert!((4.0..=16.0).contains(&growth), "{growth}");
    assert!(bytes(&many, "ropes") < bytes(&many, "integrate") / 100.0);
    assert!(
        many["world_memory_bytes"].as_u64().unwrap()
            > 8000 * size_of::<limpet2d::RigidBody>() as u64
    );
}

#[test]
fn a_rollback_takes_each_step_again_and_ends_in_the_same_state() {
    let [plain, rolled] = ["", " --rollback 3"].map(|flag| report(&format!("{SMALL}{flag}")));
    assert_eq!((&plain["hash"], &plain["events"]), (&rolled["hash"], &rolled["events"]));
    let items = |name: &str| {
        let system = rolled["systems"]
            .as_array()
            .unwrap()
            .iter()
            .find(|system| system["name"] == name)
            .unwrap();
        system["items_per_second"].as_f64().unwrap() * system["ms"]["mean"].as_f64().unwrap() / 1e3
    };
    assert!((items("mines") - 4.0 * 150.0).abs() < 1.0);
    assert!((items("snapshot") / items("restore") - 3.0).abs() < 0.1);
}

#[test]
fn a_scene_can_be_the_arena_at_its_own_rate_or_another() {
    let folder = tempdir().unwrap();
    let room = json!({"world": {"hz": 30}, "bodies": [{"kind": "static", "shapes": [
        {"box": [20, 4], "offset": [100, 0]}, {"box": [20, 4], "offset": [100, 16]}]}]});
    fs::write(folder.path().join("room.json"), room.to_string()).unwrap();
    let run = |flags: &str| {
        stress_in(folder.path(), &format!("room.json --steps 30 --warmup 0 --json {flags}"))
    };
    let json = |flags| serde_json::from_str::<Value>(stdout(&run(flags))).unwrap();
    let [slow, fast] = ["--projectiles 100", "--projectiles 100 --hz 60"].map(json);
    assert_eq!(
        (&slow["hz"], &fast["hz"], &slow["scene"]),
        (&json!(30.0), &json!(60.0), &json!("room.json"))
    );
    // Twice the time has about twice the hits; at first they are still finding the walls.
    let hits = |run: Value| run["events"]["hit"].as_f64().unwrap();
    let (whole, half) = (hits(slow), hits(fast));
    assert!(whole > 1.8 * half && whole < 2.5 * half, "{whole} {half}");
    assert!(json("--mines 50 --bodies 20 --ropes 1")["events"]["stuck"].as_u64().unwrap() >= 45);
    assert_exit(&run("--bodies 500"), 2, "room for only");
    assert_exit(&run("--profile room.json"), 2, "also an input");
}
