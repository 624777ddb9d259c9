//! `limpet2d run`, as a shell sees it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// More steps than any test could wait for.
const FOREVER: &str = "1000000000000";

/// A scratch folder that holds the sample scenes, and in which the program runs.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenes").read_dir().unwrap() {
            let file = file.unwrap();
            std::fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| line.parse().unwrap()).collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_limpet2d"));
        command.current_dir(&self.0).arg("run").args(arguments.split(' '));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn report(&self, arguments: &str) -> Value {
        let output = self.command(arguments).arg("--json").output().unwrap();
        assert!(output.status.success(), "{}", errors(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, words: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = errors(&output);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
    }
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
fn bad_input_gives_status_2_with_the_file_the_place_and_the_cause() {
    let folder = Folder::new();
    std::fs::write(folder.path("bad.toml"), "[[mines]]\nposition = [0, 0]\nfuse = -3").unwrap();
    folder.assert_refused("bad.toml", &["error: bad.toml:3:8: mines[0].fuse: is -3"]);
    folder.assert_refused("gone.json", &["gone.json: cannot be read"]);
    folder.assert_refused("batle", &["batle", "limpet2d scenes"]);
    folder.assert_refused("quarry.tmx --pixels-per-metre 0", &["pixels_per_metre: is 0"]);
    folder.assert_refused("swing.toml --threads 0", &["--threads"]);
    folder.assert_refused("--resume swing.toml", &["swing.toml", "not a Limpet2D snapshot"]);
}

#[test]
fn an_unwritable_output_is_reported_before_the_run_and_nothing_is_lost() {
    let folder = Folder::new();
    std::fs::write(folder.path("old"), "kept").unwrap();
    for flag in ["--events", "--trace", "--profile", "--save"] {
        let other = if flag == "--events" { "--trace" } else { "--events" };
        for path in ["gone/out", ".", "new/", "old/out", "./old", "raid.toml", "quarry.tmx"] {
            let arguments = format!("raid.toml --steps {FOREVER} {other} old {flag} {path}");
            folder.assert_refused(&arguments, &["cannot write", path.trim_start_matches("./")]);
        }
    }
    assert_eq!(folder.read("old"), "kept");
    assert_eq!(folder.report("raid.toml --steps 1")["steps"], 1);
}

#[test]
fn the_report_the_events_and_the_trace_agree() {
    let folder = Folder::new();
    let report = folder.report("ambush.json --events events --trace trace");
    let (events, trace) = (folder.lines("events"), folder.lines("trace"));
    let of_mine = events.iter().filter(|event| event["mine"] == "trap");
    let kinds: Vec<_> = of_mine.map(|event| event["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["stuck", "armed", "triggered", "detonated"]);
    for (kind, count) in report["events"].as_object().unwrap() {
        assert_eq!(*count, events.iter().filter(|event| event["kind"] == *kind).count(), "{kind}");
    }
    assert_eq!(trace.len(), 300);
    assert_eq!(trace[299], json!({"step": 300, "entities": report["entities"]}));
    assert_eq!(report["entities"].get("trap"), Some(&Value::Null));
}

#[test]
fn pixels_per_metre_scales_a_map() {
    let folder = Folder::new();
    let position = |flag| {
        folder.report(&format!("quarry.tmx --steps 0{flag}"))["entities"]["crate"]["position"]
            .take()
    };
    assert_eq!(position(""), json!([12.0, -3.5]));
    assert_eq!(position(" --pixels-per-metre 8"), json!([24.0, -7.0]));
    let unused = folder.command("swing.toml --steps 0 --pixels-per-metre 8").output().unwrap();
    assert!(errors(&unused).starts_with("warning: the scale is unused"));
}

#[test]
fn a_resumed_run_matches_an_unbroken_one_script_included() {
    let folder = Folder::new();
    for scene in ["ambush.json", "swing.toml", "gallery.toml", "raid.toml"] {
        let whole = folder.report(&format!("{scene} --steps 330 --threads 1"));
        // Every script's entries come after the first break.
        folder.report(&format!("{scene} --steps 69 --save state"));
        folder.report("--resume state --steps 200 --save state");
        let resumed = folder.report("--resume state --steps 61 --threads 3");
        assert_eq!((&resumed["steps"], &resumed["total_steps"]), (&json!(61), &json!(330)));
        assert_eq!(
            (&resumed["hash"], &resumed["entities"]),
            (&whole["hash"], &whole["entities"]),
            "{scene}"
        );
    }
    assert_eq!(
        folder.report("--resume state --steps 61")["entities"].get("cable"),
        Some(&Value::Null)
    );
    folder.assert_refused("state", &["state: is a snapshot"]);
    let bytes = std::fs::read(folder.path("state")).unwrap();
    std::fs::write(folder.path("state"), &bytes[..bytes.len() / 2]).unwrap();
    folder.assert_refused("--resume state", &["state", "truncated"]);
}

#[test]
fn the_profile_is_trace_json_with_systems_inside_steps() {
    let folder = Folder::new();
    let report = folder.report("raid.toml --steps 5 --profile profile.json");
    let profile: Value = folder.read("profile.json").parse().unwrap();
    let slices =
        profile["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    let (steps, systems): (Vec<_>, Vec<_>) = slices.partition(|slice| slice["name"] == "step");
    assert_eq!(steps.len(), 5);
    let span = |slice: &Value| ["ts", "dur"].map(|key| slice[key].as_f64().unwrap());
    for [start, length] in systems.iter().map(|slice| span(slice)) {
        let holds =
            |[from, whole]: [f64; 2]| from <= start && start + length <= from + whole + 0.01;
        assert!(steps.iter().map(|step| span(step)).any(holds));
    }
    for name in report["systems_ms"].as_object().unwrap().keys().filter(|name| *name != "other") {
        assert!(systems.iter().any(|slice| slice["name"] == *name), "{name}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    let streamed = cfg!(unix).then_some("swing.toml --trace /dev/stdout --save /dev/stdout");
    for arguments in ["swing.toml", "swing.toml --json"].into_iter().chain(streamed) {
        let mut child = folder.command(arguments).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), errors(&output)), (Some(0), String::new()));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_summary_and_finishes_the_files() {
    let folder = Folder::new();
    let arguments = format!("swing.toml --steps {FOREVER} --trace trace --save state");
    let mut child = folder.command(&arguments).spawn().unwrap();
    while !folder.path("trace").metadata().is_ok_and(|trace| trace.len() > 0) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let signal = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let (summary, steps) = (String::from_utf8_lossy(&output.stdout), folder.lines("trace").len());
    assert_eq!(output.status.code(), Some(130));
    assert!(summary.starts_with(&format!("steps   {steps},")), "{summary}");
    assert!(errors(&output).contains(&format!("interrupted after {steps} of")));
    let saved = folder.report("--resume state --steps 0");
    assert!(summary.contains(saved["hash"].as_str().unwrap()));
}
