use std::f32::consts::FRAC_PI_2;

use super::*;

#[test]
fn objects_turn_clockwise_about_their_own_origin() {
    let scene = load(&objects(
        r#"<object id="1" name="box" x="50" y="20" width="30" height="10" rotation="90"/>
        <object id="2" name="slant" x="0" y="0" width="50" height="25" rotation="36.8698976"/>
        <object id="3" name="disc" x="50" y="20" width="10" height="10" rotation="180"><ellipse/></object>
        <object id="4" name="wedge" x="10" y="10" rotation="-90"><polygon points="0,0 20,0 0,10"/></object>
        <object id="5" name="slope" x="10" y="10" rotation="90"><polyline points="0,0  20,0 30,-10 "/></object>
        <object id="6" name="pill" x="0" y="0" width="40" height="10" rotation="90"><capsule/></object>
        <object id="7" name="edge" x="5" y="5" width="40"/>"#,
    ));
    assert_corners(&scene, "box", &rectangle([40, 20], [50, 50]));
    assert_eq!(component::<Transform>(&scene, "box").angle, -FRAC_PI_2);
    // The sides lie along (4, 3) and (-3, 4).
    assert_corners(&scene, "slant", &[[0, 0], [40, 30], [25, 50], [-15, 20]]);
    assert_corners(&scene, "disc", &[[45, 15]]);
    assert_eq!(shapes(&scene, "disc")[0].geometry, Geometry::Circle(0.5));
    assert_corners(&scene, "wedge", &[[10, 10], [10, -10], [20, 10]]);
    assert_corners(&scene, "slope", &[[10, 10], [10, 30], [20, 40]]);
    assert_corners(&scene, "pill", &[[-5, 5], [-5, 35]]);
    assert_corners(&scene, "edge", &[[5, 5], [45, 5]]);
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn an_oval_becomes_a_polygon_on_its_outline() {
    let scene = load(&objects(
        r#"<object id="1" name="egg" x="10" y="0" width="40" height="20"><ellipse/></object>"#,
    ));
    let points = corners(&scene, "egg");
    assert_eq!(points.len(), 24);
    for point in points {
        assert!((((point - vec2(3.0, -1.0)) / vec2(2.0, 1.0)).length() - 1.0).abs() < 1e-5);
    }
    assert_warns(&scene, &["object 1 `egg`", "polygon"]);
}

#[test]
fn a_tile_object_stands_on_its_position_and_stretches_flips_and_turns() {
    let placed = |tiles: &str, attributes: String| {
        load(&format!(
            "{tiles}{}",
            objects(&format!(r#"<object id="1" name="it" x="100" y="100" {attributes}/>"#))
        ))
    };
    assert_corners(&placed(TILES, r#"gid="2""#.into()), "it", &[[101, 92], [107, 92], [101, 95]]);
    let wide = format!(r#"gid="{}" width="20" height="30""#, 2 | H);
    assert_corners(&placed(TILES, wide.clone()), "it", &[[118, 76], [106, 76], [118, 85]]);
    let turned = wide + r#" rotation="90""#;
    assert_corners(&placed(TILES, turned), "it", &[[124, 118], [124, 106], [115, 118]]);
    let centred = TILES.replace("columns", r#"objectalignment="center" columns"#);
    let whole = r#"gid="1" type="dynamic" width="20" height="40""#;
    assert_corners(&placed(&centred, whole.into()), "it", &rectangle([90, 80], [110, 120]));
}

#[test]
fn a_template_gives_defaults_and_brings_its_own_tileset() {
    let heavy = properties(&[["density", "float", "5"], ["friction", "float", "0.25"]]);
    let plank = format!(
        r#"<template><object type="dynamic" width="40" height="10" rotation="90">{heavy}</object></template>"#
    );
    let wedge = r#"<template><tileset firstgid="1" source="../art/set.tsx"/><object gid="2" width="10" height="10"/></template>"#;
    let level = map(&objects(&format!(
        r#"<object id="1" name="plain" template="kit/plank.tx" x="10" y="0"/>
        <object id="2" name="own" template="kit/plank.tx" class="kinematic" x="0" y="0" width="20" rotation="0">{}</object>
        <object id="3" name="wedge" template="kit/wedge.tx" x="0" y="10"/>"#,
        properties(&[["density", "float", "7"]])
    )));
    let files = [
        ("level.tmx", &level[..]),
        ("kit/plank.tx", &plank),
        ("kit/wedge.tx", wedge),
        ("art/set.tsx", TILES),
    ];
    let scene = load_files(&files).unwrap();
    assert_corners(&scene, "plain", &rectangle([0, 0], [10, 40]));
    assert_corners(&scene, "own", &rectangle([0, 0], [20, 10]));
    assert_corners(&scene, "wedge", &[[1, 2], [7, 2], [1, 5]]);
    let summary = |name| {
        let shape = &shapes(&scene, name)[0];
        (component::<RigidBody>(&scene, name).kind, shape.density, shape.friction)
    };
    assert_eq!(summary("plain"), (BodyKind::Dynamic, 5.0, 0.25));
    assert_eq!(summary("own"), (BodyKind::Kinematic, 7.0, 0.25));
    assert_eq!(scene.files.len(), 4);
}

#[test]
fn classes_and_properties_make_mines_ropes_and_emitters() {
    let mine = properties(&[
        ["fuse", "string", "0.5"],
        ["chain", "bool", "true"],
        ["owner", "object", "9"],
        ["velocity", "string", "3, 4"],
    ]);
    let rope =
        properties(&[["to", "object", "9"], ["from", "object", "0"], ["reel", "float", "-1"]]);
    let gun = properties(&[
        ["rate", "int", "5"],
        ["speed", "string", "[1, 2]"],
        ["mine.fuse", "int", "2"],
    ]);
    let scene = load(&objects(&format!(
        r#"<object id="1" name="trap" type="Mine" x="30" y="40">{mine}<point/></object>
        <object id="2" name="line" type="rope" x="0" y="10">{rope}<polyline points="0,0 20,-10 55,45"/></object>
        <object id="3" name="gun" type="emitter" x="20" y="20">{gun}<polyline points="0,0 0,-5"/></object>
        <object id="9" type="dynamic" x="50" y="50" width="10" height="20"/>"#
    )));
    let host = scene.entity("#9");
    let trap: MineState = component(&scene, "trap");
    assert_eq!((trap.fuse, trap.chain, trap.owner), (0.5, true, host));
    assert_eq!(component::<Transform>(&scene, "trap").position, vec2(3.0, -4.0));
    assert_eq!(component::<Projectile>(&scene, "trap").velocity, vec2(3.0, 4.0));
    let line: RopeAnchors = component(&scene, "line");
    assert_eq!(
        (line.from, line.to.entity, line.reel),
        (Anchor::world(vec2(0.0, -1.0)), host, -1.0)
    );
    assert!(line.to.point.distance(vec2(0.0, 0.5)) < 1e-5);
    assert_eq!(line.via, [vec2(2.0, 0.0)]);
    let gun: Emitter = component(&scene, "gun");
    assert_eq!((gun.angle, gun.speed, gun.mine.unwrap().fuse), (FRAC_PI_2, [1.0, 2.0], 2.0));
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn a_layers_class_and_properties_pass_to_its_objects_and_shared_names_get_ids() {
    let scene = load(&format!(
        r#"<objectgroup class="dynamic">{}<object id="4" name="crate" width="5" height="5"/>
        <object id="6" name="crate" type="sensor" width="5" height="5"/></objectgroup>"#,
        properties(&[["restitution", "float", "0.5"], ["one_way", "bool", "true"]])
    ));
    assert_eq!(component::<RigidBody>(&scene, "crate#4").kind, BodyKind::Dynamic);
    let shape = &shapes(&scene, "crate#6")[0];
    assert_eq!((shape.sensor, shape.restitution, shape.one_way), (true, 0.5, Some(Vec2::Y)));
}

#[test]
fn a_solid_layer_does_not_make_its_mines_solid() {
    let solid = properties(&[["solid", "bool", "true"]]);
    let scene = load(&objects(&format!(
        r#"{solid}<object id="1" name="plain" type="mine"/><object id="2" name="own" type="mine">{solid}</object>"#
    )));
    assert_eq!(
        ["plain", "own"].map(|name| component::<MineState>(&scene, name).solid),
        [false, true]
    );
}

#[test]
fn whatever_is_left_out_is_named() {
    let typo = properties(&[["fricton", "float", "1"], ["tint", "color", ""]]);
    let things = objects(&format!(
        r#"<object id="1" name="sign" width="9" height="9"><text>Hi</text></object>
        <object id="2" name="boss" type="enemy" width="9" height="9"/>
        <object id="3" name="bush" gid="1" width="9" height="9"/>
        <object id="4" name="wall" width="9" height="9">{typo}</object>"#
    ));
    let scene = load(&format!(
        r#"{TILES}<imagelayer name="sky" parallaxx="0.5"><image source="sky.png"/></imagelayer>{things}"#
    ));
    assert_warns(&scene, &["level.tmx", "`sign`", "text"]);
    assert_warns(&scene, &["`boss`", "`enemy`"]);
    assert_warns(&scene, &["`bush`", "no collision shapes"]);
    assert_warns(&scene, &["`wall`", "`fricton`", "`friction`"]);
    assert_warns(&scene, &["`wall`", "`tint`"]);
    assert_warns(&scene, &["`sky`", "image"]);
    assert_warns(&scene, &["`sky`", "parallax"]);
    assert_eq!(scene.named().map(|(name, _)| name).collect::<Vec<_>>(), ["wall"]);
}

#[test]
fn a_key_that_a_game_may_have_its_own_use_for_needs_the_prefix() {
    let own = properties(&[["tag", "string", "door"]]);
    let ours = properties(&[["limpet2d.tag", "int", "7"], ["limpet2d.field.drag", "float", "2"]]);
    let scene = load(&objects(&format!(
        r#"<object id="1" name="own" width="5" height="5">{own}</object>
        <object id="2" name="ours" type="sensor" width="5" height="5">{ours}</object>"#
    )));
    assert_warns(&scene, &["`tag`", "`limpet2d.tag`"]);
    let [own, ours] = ["own", "ours"].map(|name| shapes(&scene, name).remove(0));
    assert_eq!((own.tag, ours.tag, ours.field.map(|field| field.drag)), (0, 7, Some(2.0)));
}

#[test]
fn a_layer_can_be_destructible_and_a_games_own_word_for_that_is_left_alone() {
    let [ticked, worded] = [["bool", "true"], ["string", "wood"]]
        .map(|[kind, value]| properties(&[["destructible", kind, value]]));
    let scene = load(&format!(
        r#"<objectgroup>{ticked}<object id="1" name="earth" width="5" height="5"/>
        <object id="2" name="line"><polyline points="0,0 5,5"/></object></objectgroup>
        <objectgroup><object id="3" name="door" width="5" height="5">{worded}</object></objectgroup>"#
    ));
    assert_eq!(
        ["earth", "line", "door"].map(|name| shapes(&scene, name)[0].destructible),
        [true, false, false]
    );
    assert_warns(&scene, &["`destructible`", "is not used"]);
}
