//! Scene files as people write them, and as they get them wrong.

use std::path::{Path, PathBuf};

use limpet2d::prelude::*;
use limpet2d_scene::{Scene, SceneError};
use serde_json::{Value, json};

const JSON: &str = r#"{
  "world": {"substeps": 2},
  "bodies": [{"name": "café // 1", "position": [0, 5], "shapes": [{"circle": 0.5}]}]
}"#;
const TOML: &str = "world.substeps = 2.0\n[[bodies]]\nname = 'café // 1'\nposition = [0.0, 5]\nshapes = [{circle = 0.5}]\n";

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Scene, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Scene::load(folder.path().join(name))
}

fn outcome(mut scene: Scene) -> (u64, Vec<String>) {
    (0..5).for_each(|_| scene.step());
    (scene.simulation.hash(&scene.world), scene.named().map(|(name, _)| name.into()).collect())
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn samples() -> Vec<PathBuf> {
    let files = repository().join("scenes").read_dir().unwrap().map(|file| file.unwrap().path());
    let mut files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|end| end != "png")).collect();
    files.sort();
    assert!(files.len() >= 4);
    files
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_scene() {
    let map = std::fs::read_to_string(repository().join("scenes/quarry.tmx")).unwrap();
    for (end, text) in [("json", JSON), ("toml", TOML), ("tmx", &map.replace('\r', ""))] {
        let clean = outcome(load(&format!("s.{end}"), text).unwrap());
        let marked = format!("\u{feff}{text}");
        let forms: [Vec<u8>; 6] = [
            marked.clone().into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for (form, name) in
            forms.iter().zip([&format!("S.{}", end.to_uppercase()), "s.txt"].iter().cycle())
        {
            assert_eq!(outcome(load(name, form).unwrap()), clean, "{end}");
        }
    }
}

#[test]
fn comments_commas_and_toml_give_the_same_scene() {
    let loose =
        format!("/* é \" */ // one\n{} // last", JSON.replace("}]}]", "},/**/]}, // b\n],"));
    let clean = outcome(Scene::from_json(JSON).unwrap());
    assert_eq!(outcome(Scene::from_json(&loose).unwrap()), clean);
    assert_eq!(outcome(Scene::from_toml(TOML).unwrap()), clean);
}

#[test]
fn errors_give_the_line_the_place_and_the_cause() {
    let json = |from, to| Scene::from_json(&JSON.replace(from, to));
    let toml = |from, to| Scene::from_toml(&TOML.replace(from, to));
    let cases = [
        (json("position", "Postion"), 3, "bodies[0].Postion", "the nearest is `position`"),
        (
            json("position", "frction"),
            3,
            "bodies[0].frction",
            "`friction`, which belongs one level down, in `shapes`",
        ),
        (
            json("\"circle", "\"spin\": 1, \"circle"),
            3,
            "bodies[0].shapes[0].spin",
            "it belongs one level up, beside `shapes`",
        ),
        (toml("world.substeps", "gravity"), 1, "gravity", "it belongs one level down, in `world`"),
        (json("0.5", "-1"), 3, "bodies[0].shapes[0].circle", "is -1"),
        (json("[0, 5]", "[0, 5, 1]"), 3, "bodies[0].position", "2"),
        (json("[0, 5]", "[0]"), 3, "bodies[0].position", "2"),
        (json(": 2}", ": 2.5}"), 2, "world.substeps", "whole number"),
        (json(": 2}", ": 2, \"substeps\": 3}"), 2, "world", "duplicate key `substeps`"),
        (json("2},", "2}, /* open"), 2, "", "comment"),
        (json("2},", "2}, / /* */"), 2, "", "`/`"),
        (json("\"substeps\"", "“substeps”"), 2, "world", "curly quote"),
        (json("\"position\": [0, 5]", "\"kind\": 3"), 3, "bodies[0].kind", "a word in quotes"),
        (toml("name = ", "name =\u{a0}"), 3, "", "invisible"),
        (json("2},", "2}"), 3, "", "expected `,`"),
        (toml("circle", "circel"), 5, "bodies[0].shapes[0].circel", "the nearest is `circle`"),
        (toml("0.5", "nan"), 5, "bodies[0].shapes[0].circle", "NaN"),
        (toml("2.0", "'two'"), 1, "world.substeps", "whole number"),
        (toml("[0.0, 5]", "[0, 5, 1]"), 4, "bodies[0].position", "2"),
        (toml("[[bodies]]", "[bodies]"), 2, "bodies", "list"),
    ];
    for (result, line, place, cause) in cases {
        let error = result.err().unwrap_or_else(|| panic!("{place} loaded: {cause}"));
        assert_eq!(
            (error.position.map(|at| at.0), &error.place[..]),
            (Some(line), place),
            "{error}"
        );
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn bad_fields_surfaces_and_ordnance_are_refused_by_name() {
    let shape = |key: &str, value: Value| json!({"bodies": [{"shapes": [{"circle": 1, "sensor": true, key: value}]}]});
    let thing = |list: &str, key: &str, value: Value| json!({list: [{"position": [0, 0], "velocity": [1, 0], key: value}]});
    let gun = |key: &str, value: Value| json!({"emitters": [{"position": [0, 0], "rate": 1, "speed": 1, key: value}]});
    let cases = [
        (shape("field", json!({"drag": -1})), "shapes[0].field.drag"),
        (shape("tag", json!(-1)), "shapes[0].tag"),
        (shape("rolling_resistance", json!(-1)), "shapes[0].rolling_resistance"),
        (shape("surface_speed", json!(1e30)), "shapes[0].surface_speed"),
        (thing("projectiles", "blast", json!({"radius": -1, "impulse": 1})), "[0].blast.radius"),
        (thing("projectiles", "friction", json!(-1)), "[0].friction"),
        (thing("mines", "acceleration", json!([1e30, 0])), "[0].acceleration"),
        (thing("mines", "timer", json!(-1)), "[0].timer"),
        (shape("holes", json!([])), "shapes[0].holes"),
        (thing("mines", "crater", json!(-1)), "[0].crater"),
        (
            json!({"bodies": [{"shapes": [{"circle": 1}], "character": {"max_slope": 2}}]}),
            "character.max_slope",
        ),
        (
            json!({"bodies": [{"name": "a", "shapes": [{"circle": 1}]}], "script": [{"step": 1, "carve": "a", "shape": {"circle": 1}}]}),
            "script[0].carve",
        ),
        (gun("pellets", json!(0)), "[0].pellets"),
        (gun("burst", json!(0)), "[0].burst"),
        (gun("pause", json!(-1)), "[0].pause"),
    ];
    for (scene, place) in cases {
        let error = Scene::from_json(&scene.to_string()).err().expect(place).to_string();
        assert!(error.contains(&format!("{place}:")), "{error}");
    }
}

#[test]
fn a_picture_gives_its_opaque_pixels_in_any_format_that_has_alpha() {
    use png::{BitDepth, ColorType};
    let folder = tempfile::tempdir().unwrap();
    let load = |color: ColorType, depth: BitDepth, [clear, solid]: [&[u8]; 2], kept: usize| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 20, 10);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(vec![9; 6]);
            encoder.set_trns(vec![0, 255]);
        }
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&[clear.repeat(120), solid.repeat(80)].concat())
            .unwrap();
        std::fs::write(folder.path().join("land.png"), &bytes[..bytes.len().min(kept)]).unwrap();
        let scene = json!({"bodies": [{"name": "land", "kind": "static", "shapes": [{"image": {"file": "land.png", "pixels_per_metre": 2}}]}]});
        std::fs::write(folder.path().join("land.json"), scene.to_string()).unwrap();
        let scene =
            Scene::load(folder.path().join("land.json")).map_err(|error| error.to_string())?;
        let queries = scene.simulation.queries(&scene.world);
        Ok::<_, String>(
            queries
                .ray([9.0, 0.0].into(), [9.0, -9.0].into(), Default::default())
                .unwrap()
                .distance
                .round(),
        )
    };
    assert_eq!(
        load(ColorType::Rgba, BitDepth::Eight, [&[9, 9, 9, 127], &[0, 0, 0, 128]], usize::MAX),
        Ok(3.0)
    );
    assert_eq!(
        load(
            ColorType::GrayscaleAlpha,
            BitDepth::Sixteen,
            [&[9, 9, 0, 255], &[0, 0, 255, 0]],
            usize::MAX
        ),
        Ok(3.0)
    );
    assert_eq!(load(ColorType::Indexed, BitDepth::Eight, [&[0], &[1]], usize::MAX), Ok(3.0));
    assert!(
        load(ColorType::Rgb, BitDepth::Eight, [&[0; 3], &[9; 3]], usize::MAX)
            .unwrap_err()
            .contains("no alpha")
    );
    assert!(
        load(ColorType::Indexed, BitDepth::Eight, [&[0], &[1]], 80)
            .unwrap_err()
            .contains("not a whole PNG")
    );
}

#[test]
fn columns_count_characters() {
    let column = |name: &str| {
        let text = format!(r#"{{"mines": [{{"name": "{name}", "x": 1}}]}}"#);
        Scene::from_json(&text).err().unwrap().position
    };
    assert_eq!(column("ééé"), column("eee"));
}

#[test]
fn control_codes_in_a_file_do_not_reach_the_terminal() {
    let message = Scene::from_json(r#"{"\u001b[2J": 1}"#).err().unwrap().to_string();
    assert!(message.contains("[2J") && !message.contains('\u{1b}'), "{message}");
}

#[test]
fn files_past_the_limits_are_refused() {
    let cause = |result: Result<Scene, SceneError>| result.err().unwrap().cause;
    let many = format!(r#"{{"bodies": [{}]}}"#, "{},".repeat(8_000_000));
    assert!(cause(Scene::from_json(&many)).contains("8000000 tables"));
    for deep in ["[".repeat(100_000), "{a=".repeat(100_000)] {
        assert!(Scene::from_toml(&format!("bodies = {deep}")).is_err());
    }
    assert!(
        Scene::from_json(&format!(r#"{{"emitters": [{{"speed": {}"#, "[".repeat(100_000))).is_err()
    );
    let folder = tempfile::tempdir().unwrap();
    for name in ["big.toml", "big.tmx"] {
        let path = folder.path().join(name);
        std::fs::File::create(&path).unwrap().set_len((256 << 20) + 1).unwrap();
        assert!(cause(Scene::load(&path)).contains("256 MiB"));
    }
}

#[test]
fn keys_that_do_nothing_give_one_warning() {
    let shot = json!({"position": [0, 0], "velocity": [1, 0], "restitution": 0.5});
    let scene = Scene::from_json(&json!({"projectiles": vec![shot; 3]}).to_string()).unwrap();
    assert_eq!(
        scene.warnings,
        ["`restitution` does nothing unless `on_hit` is `ricochet` (and 2 more)"]
    );
}

#[test]
fn a_scripted_impulse_moves_a_projectile_at_its_step() {
    let text = r#"{"world": {"gravity": [0, 0]},
        "projectiles": [{"name": "p", "position": [0, 0], "velocity": [0, 0], "mass": 0.5}],
        "script": [{"step": 2, "impulse": "p", "value": [1, 0]}]}"#;
    let mut scene = Scene::from_json(text).unwrap();
    let speeds = [(); 3].map(|()| {
        scene.step();
        scene.world.get::<&Projectile>(scene.entity("p").unwrap()).unwrap().velocity.x
    });
    assert_eq!(speeds, [0.0, 2.0, 2.0]);
}

#[test]
fn the_samples_run_without_warnings_or_faults() {
    for sample in samples() {
        let mut scene = Scene::load(&sample).unwrap();
        assert_eq!(scene.warnings, [""; 0]);
        for _ in 0..scene.planned_steps() {
            scene.step();
            assert!(scene.simulation.events().faults().is_empty(), "{sample:?}");
        }
    }
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read_to_string(repository().join("docs/scene.schema.json")).unwrap();
    // The order of keys depends on which features of `serde_json` are on.
    let [published, current] =
        [published, Scene::schema()].map(|text| text.parse::<Value>().unwrap());
    assert!(published == current, "run `limpet2d schema > docs/scene.schema.json`");
}

#[test]
fn the_schema_accepts_the_samples_and_refuses_mistakes() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:scene", Scene::schema().parse().unwrap()).unwrap();
    let schema = compiler.compile("urn:scene", &mut schemas).unwrap();
    for sample in samples() {
        let mut text = std::fs::read_to_string(&sample).unwrap();
        let value: Value = match sample.extension().unwrap().to_str().unwrap() {
            "toml" => toml::from_str(&text).unwrap(),
            "json" => {
                json_strip_comments::strip(&mut text).map(|()| text.parse().unwrap()).unwrap()
            }
            _ => continue,
        };
        schemas.validate(&value, schema).unwrap_or_else(|error| panic!("{sample:?}: {error:#}"));
    }
    let mistakes = [
        json!({"bodys": []}),
        json!({"bodies": [{}]}),
        json!({"maps": [{}]}),
        json!({"world": {"gravity": [0]}}),
        json!({"world": {"gravity": [0, 1, 2]}}),
        json!({"world": {"steps": -1}}),
        json!({"projectiles": [{"on_hit": "bounce"}]}),
    ];
    for mistake in mistakes {
        assert!(schemas.validate(&mistake, schema).is_err(), "{mistake}");
    }
}

/// Cuts, repeats or overwrites a piece of a file, or swaps a number for an awkward one.
fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    const WORDS: &str =
        "0 -1 1e9 -1e9 1e-30 1e39 4294967295 2147483648 nan inf null \"\" [] {} 0.0001 1000";
    let at = random.usize(..=bytes.len());
    let end = (at + random.usize(..40)).min(bytes.len());
    match random.u8(..12) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => bytes.insert(at, random.u8(..)),
        4 => bytes.insert(at, random.choice(*b"<>/\"'[]{},=&#\\\n").unwrap()),
        _ => {
            let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let digits = bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte));
            let word = random.choice(WORDS.split(' ').collect::<Vec<_>>()).unwrap();
            drop(bytes.splice(start..start + digits.count(), word.bytes()));
        }
    }
}

/// `LIMPET2D_DAMAGE_ROUNDS` asks for a longer search.
#[test]
fn a_damaged_file_runs_or_gets_a_one_line_error() {
    let rounds = std::env::var("LIMPET2D_DAMAGE_ROUNDS").map_or(300, |n| n.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(repository().join("scenes/quarry.tmx"), folder.path().join("quarry.tmx"))
        .unwrap();
    for sample in samples() {
        let path = folder.path().join("damaged").with_extension(sample.extension().unwrap());
        let (clean, mut refused) = (std::fs::read(&sample).unwrap(), 0);
        for seed in 0..rounds {
            let (mut bytes, mut random) = (clean.clone(), fastrand::Rng::with_seed(seed));
            (0..random.u8(1..3)).for_each(|_| damage(&mut bytes, &mut random));
            std::fs::write(&path, &bytes).unwrap();
            let tried =
                std::panic::catch_unwind(|| Scene::load(&path).map(|mut scene| scene.step()));
            let text = String::from_utf8_lossy(&bytes);
            if let Err(error) = tried.unwrap_or_else(|_| panic!("seed {seed} panicked:\n{text}")) {
                assert!(error.file.is_some() && !error.cause.is_empty(), "seed {seed}: {error}");
                assert!(!error.to_string().contains('\n'), "seed {seed}: {error}");
                refused += 1;
            }
        }
        assert!((1..rounds).contains(&refused), "{sample:?}: {refused} of {rounds} were refused");
    }
}
