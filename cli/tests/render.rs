//! `limpet2d render`, and the program with no display.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

/// Runs the program in `folder`, with no display.
fn program(folder: &TempDir, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_limpet2d"))
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .env("XDG_RUNTIME_DIR", folder.path())
        .output()
        .unwrap()
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

fn render(arguments: &str, out: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let output = program(&folder, &format!("render {arguments} --size 160x90 --out {out}"));
    assert!(output.status.success(), "{}", errors(&output));
    fs::read(folder.path().join(out)).unwrap()
}

#[test]
fn each_built_in_scene_makes_a_png_of_its_own() {
    let list = program(&TempDir::new().unwrap(), "scenes").stdout;
    let mut pictures = Vec::new();
    for name in String::from_utf8(list).unwrap().lines().filter_map(|it| it.split(' ').next()) {
        let png = render(&format!("{name} --steps 2"), "out.PNG");
        assert_eq!((&png[1..4], &png[16..24]), (&b"PNG"[..], &[0, 0, 0, 160, 0, 0, 0, 90][..]));
        assert!(!pictures.contains(&png), "{name}");
        pictures.push(png);
    }
    assert_eq!(pictures.len(), 9);
}

#[test]
fn the_picture_follows_the_flags_but_not_the_threads() {
    let plain = render("battle --steps 40 --threads 1", "out.png");
    assert_eq!(plain, render("battle --steps 40 --threads 3", "out.png"));
    for flags in ["--steps 41", "--steps 40 --camera -20,10,30", "--steps 40 --show bounds,sleep"] {
        assert_ne!(plain, render(&format!("battle --threads 1 {flags}"), "out.png"), "{flags}");
    }
}

#[test]
fn a_gif_has_twenty_frames_a_second() {
    let gif = render("ropes --from 30 --steps 60", "out.gif");
    assert!(gif.starts_with(b"GIF89a\xa0\x00\x5a\x00"));
    let is_frame = |bytes: &&[u8]| matches!(bytes, [0x21, 0xf9, 4, _, 5, 0, _, 0, 0x2c]);
    assert_eq!(gif.windows(9).filter(is_frame).count(), 11);
}

#[test]
fn bad_requests_are_refused_before_the_run_and_keep_the_old_file() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("old.gif"), "old").unwrap();
    for (arguments, cause) in [
        ("ropes --out picture.jpg", ".png or .gif"),
        ("ropes --out missing/picture.png", "cannot write"),
        ("ropes --out picture.png --from 3", "only to a GIF"),
        ("ropes --out old.gif", "the limit"),
        ("ropes --out old.gif --from 99999999999999", "after the last step"),
        ("ropes --out old.gif --size 0x10", "8192"),
        ("ropes --out old.gif --camera 0,0,-1", "above 0"),
        ("absent.json --out old.gif", "absent.json"),
    ] {
        let output = program(&folder, &format!("render --steps 9999999999 {arguments}"));
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(errors(&output).contains(cause), "{}", errors(&output));
    }
    assert_eq!(fs::read(folder.path().join("old.gif")).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_battle_runs_headless_and_view_is_refused() {
    let folder = TempDir::new().unwrap();
    let output = program(&folder, "");
    assert!(output.status.success(), "{}", errors(&output));
    assert!(errors(&output).contains("no display"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("whole step"));

    let output = program(&folder, "view ropes");
    assert_eq!(output.status.code(), Some(2));
    assert!(errors(&output).contains("cannot open a window"));
}
