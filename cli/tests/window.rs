//! Drives the real window on an X server of its own, and watches its title and its pixels.
//!
//! `cargo test -p limpet2d-cli --test window -- --ignored`

#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use limpet2d::glam::{Vec2, vec2};
use tempfile::TempDir;

/// A player, and a violet box to its left, between a floor and a ceiling.
const ROOM: &str = r#"{"bodies": [
    {"kind": "static", "position": [0, -0.5], "shapes": [{"box": [30, 1]}]},
    {"kind": "static", "position": [0, 12.5], "shapes": [{"box": [30, 1]}]},
    {"kind": "static", "position": [-14.5, 6], "shapes": [{"box": [1, 12]}]},
    {"kind": "static", "position": [14.5, 6], "shapes": [{"box": [1, 12]}]},
    {"name": "player", "position": [0, 0.5], "lock_rotation": true, "shapes": [{"circle": 0.5}]},
    {"team": 3, "position": [-6, 0.5], "shapes": [{"box": [1, 1]}]}
]}"#;

const PLAYER: u32 = 0xf6f2e4;
const BOX: u32 = 0x574c86;
const ARMED_MINE: u32 = 0xffebc8;
const ERROR_BANNER: u32 = 0x4c292a;

/// A process that ends with the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The pixels of one colour.
#[derive(Clone, Copy, Debug)]
struct Patch {
    center: Vec2,
    area: f32,
}

struct Desktop {
    viewer: Process,
    _server: Process,
    folder: TempDir,
    display: String,
    window: String,
}

/// Waits until `probe` finds something. The limit is only there to end a test that has failed.
#[track_caller]
fn until<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        sleep(Duration::from_millis(40));
    }
}

impl Desktop {
    fn open() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("room.json"), ROOM).unwrap();
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 800x500x24 -nolisten tcp -noreset -fbdir".split(' '));
        server.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("Xvfb is not installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_limpet2d"));
        viewer.args("view room.json --size 800x500 --threads 1".split(' ')).current_dir(&folder);
        viewer.env("DISPLAY", &display).env("XDG_RUNTIME_DIR", folder.path());
        let viewer = Process(viewer.env_remove("WAYLAND_DISPLAY").spawn().unwrap());
        let mut desktop = Self { viewer, _server: server, folder, display, window: String::new() };
        desktop.window = until("the window opens", || {
            Some(desktop.send("search --onlyvisible --name room.json")).filter(|id| !id.is_empty())
        });
        desktop.send(&format!("windowmove {0} 0 0 windowfocus --sync {0}", desktop.window));
        desktop
    }

    /// Runs xdotool, and returns what it printed.
    fn send(&self, commands: &str) -> String {
        let output = Command::new("xdotool")
            .args(commands.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8_lossy(&output.expect("xdotool is not installed").stdout).trim().into()
    }

    fn point_at(&self, pixel: Vec2) {
        // The pause lets a frame see the cursor arrive before a button goes down.
        self.send(&format!("mousemove {:.0} {:.0} sleep 0.3", pixel.x, pixel.y));
    }

    #[track_caller]
    fn await_title(&self, ending: &str) {
        until(&format!("the title ends with `{ending}`"), || {
            self.send(&format!("getwindowname {}", self.window)).ends_with(ending).then_some(())
        });
    }

    /// Looks at the screen, which Xvfb keeps in a file of the XWD format, left of the sidebar.
    fn find(&self, color: u32) -> Option<Patch> {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let header = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (start, stride) = (header(0) + 12 * header(19), header(12));
        let (mut sum, mut area) = (Vec2::ZERO, 0.0);
        for (y, row) in file[start..].chunks(stride).enumerate() {
            for (x, &pixel) in row.as_chunks().0.iter().take(580).enumerate() {
                if u32::from_ne_bytes(pixel) & 0xff_ffff == color {
                    (sum, area) = (sum + vec2(x as f32, y as f32), area + 1.0);
                }
            }
        }
        (area > 0.0).then(|| Patch { center: sum / area, area })
    }

    #[track_caller]
    fn await_patch(&self, what: &str, color: u32, test: impl Fn(Patch) -> bool) -> Patch {
        until(what, || self.find(color).filter(|&patch| test(patch)))
    }

    /// Waits until the player is in the middle of the fitted room, where it starts.
    fn await_player(&self) -> Patch {
        self.await_patch("the player shows", PLAYER, |it| (it.center.x - 292.0).abs() < 3.0)
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_player_obeys_the_keys_and_the_mouse() {
    let desktop = Desktop::open();
    let home = desktop.await_player().center;
    let cargo = desktop.await_patch("the box shows", BOX, |_| true).center;
    let restart = || {
        desktop.send("key r");
        desktop.await_patch("the player is back", PLAYER, |it| it.center.distance(home) < 3.0);
        desktop.await_patch("the box is back", BOX, |it| it.center.distance(cargo) < 3.0);
    };

    desktop.send("keydown d");
    desktop.await_patch("it runs", PLAYER, |it| it.center.x > home.x + 80.0);
    desktop.send("keyup d keydown space");
    desktop.await_patch("it jumps", PLAYER, |it| it.center.y < home.y - 25.0);
    desktop.send("keyup space keydown z");
    desktop.await_patch("it is rewound", PLAYER, |it| it.center.distance(home) < 3.0);
    desktop.send("keyup z");

    desktop.point_at(cargo);
    desktop.send("mousedown 1");
    desktop.await_patch("shots push the box", BOX, |it| it.center.x < cargo.x - 20.0);
    desktop.send("mouseup 1");
    restart();

    desktop.send("keydown shift mousedown 1 sleep 0.5");
    desktop.point_at(cargo - vec2(0.0, 120.0));
    desktop.await_patch("the box is lifted", BOX, |it| it.center.y < cargo.y - 100.0);
    desktop.send("mouseup 1 keyup shift");
    restart();

    let target = home + vec2(120.0, 6.0);
    desktop.point_at(target);
    desktop.send("key q");
    desktop.await_patch("a mine arms there", ARMED_MINE, |it| it.center.distance(target) < 8.0);
    desktop.send("key e");
    until("it is set off", || desktop.find(ARMED_MINE).is_none().then_some(()));

    desktop.point_at(home - vec2(0.0, 100.0));
    desktop.send("mousedown 3 keydown w");
    desktop.await_patch("it is reeled up", PLAYER, |it| it.center.y < home.y - 150.0);
    desktop.send("mouseup 3 keyup w");
    desktop.await_patch("it lets go", PLAYER, |it| it.center.y > home.y - 3.0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_camera_clock_and_scenes_obey_and_escape_quits() {
    let mut desktop = Desktop::open();
    let home = desktop.await_player();
    desktop.point_at(home.center);
    desktop.send("click --repeat 4 --delay 200 4");
    let zoomed = desktop.await_patch("it zooms", PLAYER, |it| it.area > home.area * 1.3);
    assert!(zoomed.center.distance(home.center) < 4.0, "{zoomed:?} {home:?}");
    desktop.send("mousedown 2 sleep 0.5");
    desktop.point_at(home.center + vec2(90.0, -70.0));
    desktop.await_patch("it pans", PLAYER, |it| it.center.x > home.center.x + 80.0);
    desktop.send("mouseup 2 key f");
    desktop.await_player();
    desktop.send(&format!("windowsize {} 380 280", desktop.window));
    desktop.await_patch("it refits", PLAYER, |it| (it.center.x - 190.0).abs() < 3.0);
    desktop.point_at(vec2(100.0, 100.0));

    desktop.send("key p key r");
    desktop.await_title("room.json - paused at step 0");
    desktop.send("key n");
    desktop.await_title("paused at step 1");
    desktop.send("key 4");
    desktop.await_title("ropes - paused at step 0");
    desktop.send("key 0 key p key m");
    desktop.await_title("room.json - slow motion");

    desktop.send("key Escape");
    assert!(until("it quits", || desktop.viewer.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_saved_file_is_reloaded_and_a_broken_one_leaves_the_old_scene_running() {
    let desktop = Desktop::open();
    let (home, file) = (desktop.await_player().center, desktop.folder.path().join("room.json"));
    fs::write(&file, ROOM.replace("circle", "circel")).unwrap();
    desktop.await_title("reload failed");
    desktop.await_patch("the error shows", ERROR_BANNER, |it| it.area > 5000.0);
    desktop.send("keydown d");
    desktop.await_patch("the old scene runs", PLAYER, |it| it.center.x > home.x + 40.0);
    desktop.send("keyup d");

    fs::write(&file, ROOM.replace("[0, 0.5]", "[-10, 0.5]")).unwrap();
    desktop.await_title("room.json");
    desktop.await_patch("the new scene shows", PLAYER, |it| it.center.x < home.x - 150.0);
}
