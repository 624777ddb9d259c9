//! Maps that were made for other engines.

use limpet2d_scene::MapOptions;

use super::*;

fn square(attributes: &str, list: &[[&str; 3]]) -> String {
    objects(&format!(
        r#"<object id="1" name="it" width="10" height="10" {attributes}>{}</object>"#,
        properties(list)
    ))
}

#[test]
fn a_tileset_needs_no_count_and_the_hexagonal_bit_is_no_part_of_a_number() {
    for (tiles, gid) in [(TILES.replace(r#"tilecount="2""#, ""), 7), (TILES.into(), 1 | 1 << 28)] {
        let scene = load(&(tiles + &layer(3, &[0, gid, 1 << 28])));
        assert_corners(&scene, "ground", &rectangle([10, 0], [20, 10]));
    }
}

#[test]
fn a_property_that_does_not_fit_its_key_is_the_games_own() {
    for property in [
        ["velocity", "string", "0 -32"],
        ["kind", "string", "goblin"],
        ["friction", "string", "high"],
        ["team", "int", "red"],
        ["mask", "file", "mask.png"],
        ["layers", "int", "-1"],
        ["solid", "string", "sometimes"],
        ["density.wet", "float", "3"],
    ] {
        let scene = load(&square("", &[property, ["restitution", "float", "0.5"]]));
        assert_warns(&scene, &[&format!("`{}` is not used", property[0])]);
        assert_eq!(shapes(&scene, "it"), [Shape::rect(1.0, 1.0).with_restitution(0.5)]);
    }
}

#[test]
fn a_string_may_take_several_lines_and_collision_is_a_solid_class() {
    let scene = load(&objects(
        "<object name='it' class='Collision' width='5' height='5'><properties>\
         <property name='velocity'>3,\r\n4</property></properties></object>",
    ));
    let body: RigidBody = component(&scene, "it");
    assert_eq!((body.kind, body.velocity), (BodyKind::Static, vec2(3.0, 4.0)));
}

#[test]
fn members_of_a_table_are_inherited_one_by_one() {
    let shared = properties(&[
        ["projectile.gravity_scale", "int", "0"],
        ["projectile.blast.radius", "int", "2"],
    ]);
    let own = properties(&[
        ["rate", "int", "1"],
        ["speed", "int", "1"],
        ["projectile.radius", "float", "0.5"],
        ["projectile.blast.impulse", "int", "3"],
    ]);
    let scene =
        load(&objects(&format!(r#"{shared}<object name="gun" type="emitter">{own}</object>"#)));
    let shot = component::<Emitter>(&scene, "gun").projectile;
    assert_eq!((shot.gravity_scale, shot.radius), (0.0, 0.5));
    assert_eq!(scene.warnings, [""; 0]);
}

/// Tile 1 has the class `rock`, tile 2 has `collides` ticked, and tile 3 has it unticked and is of `type` ice.
fn foreign() -> String {
    let [on, off] = ["true", "false"].map(|tick| ["collides", "bool", tick]);
    map(&format!(
        r#"<tileset firstgid="1" tilewidth="10" tileheight="10"><image/><tile id="0" type="rock"/>
        <tile id="1">{}</tile><tile id="2">{}</tile></tileset>
        <layer name="World" width="5" height="1"><data encoding="csv">1,0,2,0,3</data></layer>{}"#,
        properties(&[on]),
        properties(&[off, ["type", "string", "Ice"]]),
        square(r#"type="door""#, &[]),
    ))
}

#[test]
fn the_user_can_name_what_is_solid() {
    let folder = write(&[("a.tmx", &foreign())]);
    let with = |name: fn(&mut MapOptions)| {
        let mut options = MapOptions::default();
        name(&mut options);
        Scene::load_with(folder.path().join("a.tmx"), &options).unwrap()
    };
    let columns = |scene: Scene| {
        Vec::from_iter(shapes(&scene, "World").iter().map(|shape| shape.offset.x as u32))
    };
    assert_eq!(columns(with(|options| options.solid_layers.push("world".into()))), [0, 2, 4]);
    assert_eq!(columns(with(|options| options.solid_classes.push("rock".into()))), [0]);
    assert_eq!(columns(with(|options| options.solid_properties.push("collides".into()))), [2]);
    assert_eq!(columns(with(|options| options.solid_properties.push("type=ice".into()))), [4]);
    assert!(with(|options| options.solid_classes.push("door".into())).entity("it").is_some());
    assert!(with(|options| options.solid_layers.push("things".into())).entity("it").is_some());
    assert_warns(
        &with(|options| options.solid_layers.push("Wrold".into())),
        &["nothing", "`Wrold`"],
    );

    let entry =
        "[[maps]]\nfile = 'a.tmx'\nsolid_classes = ['rock']\nsolid_properties = ['collides']";
    assert_eq!(columns(load_files(&[("s.toml", entry), ("a.tmx", &foreign())]).unwrap()), [0, 2]);
}

#[test]
fn a_map_with_no_body_lists_what_could_be_solid() {
    let scene = load_files(&[("a.tmx", &foreign())]).unwrap();
    assert_warns(
        &scene,
        &[
            "no body",
            "--solid-layer",
            "`World`, `things`",
            "--solid-class",
            "`door`, `rock`",
            "--solid-property",
            "`collides`",
        ],
    );
}
