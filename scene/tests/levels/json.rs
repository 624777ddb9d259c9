//! Tiled's JSON, compared with the XML of the same map.

use serde_json::{Value, json};

use super::*;

fn tileset() -> Value {
    let wedge =
        json!({"x": 1, "y": 2, "polygon": [{"x": 0, "y": 0}, {"x": 6, "y": 0}, {"x": 0, "y": 3}]});
    json!({"type": "tileset", "name": "set", "tilewidth": 10, "tileheight": 10, "tilecount": 2,
        "image": "set.png", "imagewidth": 20, "imageheight": 10,
        "tiles": [{"id": 1, "objectgroup": {"type": "objectgroup", "objects": [wedge]}}]})
}

fn level(layers: Value) -> Value {
    json!({"type": "map", "version": "1.10", "orientation": "orthogonal", "infinite": false,
        "tilewidth": 10, "tileheight": 10, "tilesets": [{"firstgid": 1, "source": "set.tsj"}], "layers": layers})
}

fn load_json(name: &str, level: &Value) -> Result<Scene, SceneError> {
    let plank = json!({"type": "template", "object": {"type": "dynamic", "width": 40, "height": 10, "ellipse": true}});
    load_files(&[
        (name, &format!("{level:#}")),
        ("set.tsj", &tileset().to_string()),
        ("egg.tj", &plank.to_string()),
    ])
}

fn hash(mut scene: Scene) -> u64 {
    (0..30).for_each(|_| scene.step());
    scene.simulation.hash(&scene.world)
}

#[test]
fn a_json_map_is_the_same_scene_as_its_xml() {
    let xml = format!(
        r#"{TILES}<group offsetx="3" offsety="-4.5">{}</group><objectgroup>
        <object id="1" name="egg" type="dynamic" x="7" y="-50" width="40" height="10" rotation="30"><ellipse/>{}</object>
        <object id="2" gid="{}" x="70" y="9" width="20" height="30"/>
        <object id="3" type="rope" y="-90">{}<polyline points="0,0 10,45"/></object>
        <object id="4" type="emitter" x="90">{}<point/></object></objectgroup>"#,
        layer(2, &[0, 1, 2 | H, 1]),
        properties(&[["friction", "float", "0.1"], ["one_way", "bool", "true"]]),
        2 | V,
        properties(&[["to", "object", "1"]]),
        properties(&[
            ["rate", "int", "9"],
            ["speed", "string", "1, 2"],
            ["mine.fuse", "float", "0.3"],
            ["mine.owner", "object", "1"]
        ]),
    );
    let typed =
        |name: &str, kind: &str, value: Value| json!({"name": name, "type": kind, "value": value});
    let ground = json!({"type": "tilelayer", "id": 1, "name": "ground", "class": "solid", "width": 2, "height": 2, "data": [0, 1, 2 | H, 1]});
    let things = json!([
        {"id": 1, "name": "egg", "template": "egg.tj", "x": 7, "y": -50, "rotation": 30,
            "properties": [typed("friction", "float", json!(0.1)), typed("one_way", "bool", json!(true))]},
        {"id": 2, "gid": 2 | V, "type": "", "x": 70, "y": 9, "width": 20, "height": 30, "ellipse": false},
        {"id": 3, "type": "rope", "y": -90, "polyline": [{"x": 0, "y": 0}, {"x": 10, "y": 45}], "properties": [typed("to", "object", json!(1))]},
        {"id": 4, "type": "emitter", "x": 90, "point": true, "properties": [typed("rate", "int", json!(9)),
            typed("speed", "list", json!([{"type": "int", "value": 1}, {"type": "int", "value": 2}])),
            typed("mine", "class", json!({"fuse": 0.3, "owner": 1}))]},
    ]);
    let json = level(
        json!([{"type": "group", "offsetx": 3, "offsety": -4.5, "layers": [ground]}, {"type": "objectgroup", "objects": things}]),
    );
    let expected = hash(load(&xml));
    for name in ["a.tmj", "a.json", "A.TMJ"] {
        let scene = load_json(name, &json).unwrap();
        assert_eq!((scene.files.len(), hash(scene)), (3, expected), "{name}");
    }
}

#[test]
fn chunks_and_packed_data_are_read() {
    // The numbers 0 and 1, as 32 bits each.
    let chunk = json!({"x": -16, "y": 16, "width": 2, "height": 1, "data": "AAAAAAEAAAA="});
    let mut map = level(
        json!([{"type": "tilelayer", "name": "solid", "encoding": "base64", "compression": "", "chunks": [chunk]}]),
    );
    map["infinite"] = true.into();
    assert_corners(
        &load_json("a.tmj", &map).unwrap(),
        "solid",
        &rectangle([-150, 160], [-140, 170]),
    );
}

#[test]
fn a_map_from_before_tiled_1_has_tiles_and_properties_by_name() {
    let tiles = json!({"firstgid": 1, "tilewidth": 10, "tileheight": 10, "image": "a.png",
        "tiles": {"1": {"type": "solid"}}, "tileproperties": {"1": {"friction": "0.25"}}});
    let ground = json!({"type": "tilelayer", "name": "ground", "width": 2, "height": 1, "data": [1, 2], "properties": {"restitution": 0.5}});
    let map = json!({"version": 1, "orientation": "orthogonal", "tilewidth": 10, "tileheight": 10, "tilesets": [tiles], "layers": [ground]});
    let expected = Shape::rect(1.0, 1.0)
        .with_offset(vec2(1.5, -0.5))
        .with_friction(0.25)
        .with_restitution(0.5);
    assert_eq!(shapes(&load_json("a.json", &map).unwrap(), "ground"), [expected]);
}

#[test]
fn a_fault_is_reported_on_its_line() {
    let with = |layer: &str| {
        format!(
            "{{\"orientation\": \"orthogonal\", \"tilewidth\": 1, \"tileheight\": 1,\n\"layers\": [\n{layer}]}}"
        )
    };
    let nested = r#"{"type": "group", "layers": ["#.repeat(1000) + &"]}".repeat(1000);
    for (layer, words) in [
        (r#"{"type": "tilelayer", "width": 2, "height": 1, "data": [0]}"#, ["a.tmj:3:", "1 of 2"]),
        (r#"{"type": "tilelayer", "width": 1, "height": 1, "data": [-1]}"#, ["a.tmj:3:", "`-1`"]),
        ("{\"type\": \"objectgroup\", \"objects\": [\n{\"x\": \"left\"}]}", ["a.tmj:4:", "`left`"]),
        (r#"{"type": "objectgroup", "objects": 3}"#, ["a.tmj:3:", "a list"]),
        (r#"{"name": "what"}"#, ["a.tmj:3:", "`type`"]),
        (r#"{"type" "group"}"#, ["a.tmj:3:", "`:`"]),
        (&nested, ["a.tmj:3:", "64"]),
    ] {
        assert_refused(&[("a.tmj", &with(layer))], &words);
    }
    assert_refused(&[("set.json", &tileset().to_string())], &["a tileset, not a map"]);
}
