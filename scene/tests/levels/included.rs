use super::*;

fn level(settings: &[[&str; 3]]) -> String {
    let things = objects(
        r#"<object id="1" name="box" type="dynamic" x="20" y="40" width="40" height="40"/>"#,
    );
    map(&(properties(settings) + &things))
}

fn centre(scene: &Scene, name: &str) -> Vec2 {
    component::<Transform>(scene, name).position
}

#[test]
fn the_scale_is_the_callers_or_the_maps_or_a_tile() {
    let own = level(&[
        ["pixels_per_metre", "int", "20"],
        ["gravity", "string", "0, -1"],
        ["steps", "int", "7"],
    ]);
    let folder = write(&[("PLAIN.TMX", &level(&[])), ("own.xml", &own)]);
    let [plain, own] = ["PLAIN.TMX", "own.xml"].map(|name| folder.path().join(name));
    assert_eq!(centre(&Scene::load(plain).unwrap(), "box"), vec2(4.0, -6.0));
    let scene = Scene::load(&own).unwrap();
    assert_eq!(centre(&scene, "box"), vec2(2.0, -3.0));
    assert_eq!((scene.simulation.settings().gravity, scene.planned_steps()), (-Vec2::Y, 7));
    assert_eq!(centre(&Scene::load_scaled(&own, 4.0).unwrap(), "box"), vec2(10.0, -15.0));
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(Scene::load_scaled(&own, bad).err().unwrap().place, "pixels_per_metre");
    }
}

#[test]
fn a_scene_places_maps_and_uses_their_names() {
    let text = r#"{"maps": [{"file": "maps/a.tmx", "pixels_per_metre": 4, "position": [100, 0]},
                            {"file": "maps/a.tmx", "prefix": "east."}],
                   "script": [{"step": 1, "despawn": "east.box"}]}"#;
    let folder = write(&[("scene.json", text), ("maps/a.tmx", &level(&[["hz", "int", "30"]]))]);
    let mut scene = Scene::load_scaled(folder.path().join("scene.json"), 8.0).unwrap();
    assert_eq!(
        (centre(&scene, "box"), centre(&scene, "east.box")),
        (vec2(110.0, -15.0), vec2(5.0, -7.5))
    );
    assert_warns(&scene, &["a.tmx", "`hz` is not used"]);
    scene.step();
    assert!(!scene.world.contains(scene.entity("east.box").unwrap()));
}

#[test]
fn a_map_takes_the_scenes_length_unit() {
    let text = "world = { length_unit = 100 }\nmaps = [{ file = 'a.tmx' }]";
    let scene = load_files(&[("scene.toml", text), ("a.tmx", &level(&[]))]).unwrap();
    assert_eq!(centre(&scene, "box"), vec2(400.0, -600.0));
}

#[test]
fn a_fault_is_reported_in_the_file_that_has_it() {
    let twice = "[[maps]]\nfile = 'a.tmx'\n[[maps]]\nfile = 'a.tmx'";
    assert_refused(
        &[("scene.toml", twice)],
        &["scene.toml:2:8: maps[0].file", "a.tmx", "cannot be read"],
    );
    assert_refused(
        &[("scene.toml", twice), ("a.tmx", &level(&[]))],
        &["a.tmx:2:1: object 1 `box`", "already"],
    );
    assert_refused(
        &[("scene.toml", twice), ("a.tmx", "<map>\n<layer>")],
        &["a.tmx:2:1: the file ends"],
    );
}
