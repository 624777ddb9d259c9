use super::tiles::base64_data;
use super::*;

#[track_caller]
fn assert_map_refused(contents: &str, words: &[&str]) {
    assert_refused(&[("level.tmx", &map(contents))], words);
}

fn sized(side: u32, data: &str) -> String {
    format!(r#"{TILES}<layer name="ground" width="{side}" height="{side}">{data}</layer>"#)
}

#[test]
fn sizes_past_the_limits_are_refused_before_they_are_allocated() {
    let one = r#"<data encoding="csv">1</data>"#;
    assert_map_refused(&sized(u32::MAX, one), &["level.tmx:5:", "limit", "cells"]);
    assert_map_refused(
        &TILES.replace(r#"tilecount="2""#, r#"tilecount="4000000000""#),
        &["limit", "tiles"],
    );
    assert_map_refused(&"<group>".repeat(100_000), &["nested", "64"]);
    assert_map_refused(
        &sized(2, &base64_data("zlib", &vec![0; 1 << 22])),
        &["more than its 4 tiles"],
    );
    for (chunk, word) in [
        (r#"x="2147483647" y="0" width="1" height="1""#, "origin"),
        (r#"x="0" y="0" width="4294967295" height="4294967295""#, "limit"),
    ] {
        let text =
            map(&sized(1, &format!(r#"<data encoding="csv"><chunk {chunk}>1</chunk></data>"#)));
        assert_refused(
            &[("level.tmx", &text.replace(r#"infinite="0""#, r#"infinite="1""#))],
            &[word],
        );
    }
}

#[test]
fn a_small_file_cannot_multiply_into_a_huge_scene() {
    let points: String = (0..5000).map(|x| format!("{x},{} ", x % 2)).collect();
    let tileset =
        TILES.replace(r#"polygon points="0,0 6,0 0,3""#, &format!(r#"polyline points="{points}""#));
    assert_map_refused(&(tileset + &layer(100, &[2; 10_000])), &["limit", "shapes"]);
    let template =
        format!(r#"<template><object><polyline points="{points}"/></object></template>"#);
    let level = map(&objects(&r#"<object template="big.tx"/>"#.repeat(10_000)));
    assert_refused(&[("level.tmx", &level), ("big.tx", &template)], &["limit", "templates"]);
}

#[test]
fn wrong_tile_data_is_never_read_as_empty() {
    assert_map_refused(&sized(2, r#"<data encoding="csv">1,1,1</data>"#), &["3 of 4"]);
    assert_map_refused(&sized(1, r#"<data encoding="csv">x</data>"#), &["`x`"]);
    assert_map_refused(
        &sized(1, r#"<data encoding="base64" compression="zlib">AAAA</data>"#),
        &["damaged"],
    );
    assert_map_refused(&sized(1, r#"<data encoding="base85">1</data>"#), &["base85"]);
    assert_map_refused(
        &format!("{TILES}{}", layer(2, &[1, 9])),
        &["layer `ground`, tile at (1, 0)", "no tile 8"],
    );
    assert_map_refused(&layer(1, &[1]), &["no tileset"]);
    assert_map_refused(&objects(r#"<object gid="3"/>"#), &["no tileset"]);
    let unchunked =
        map(&format!("{TILES}{}", layer(1, &[1]))).replace(r#"infinite="0""#, r#"infinite="1""#);
    assert_refused(&[("level.tmx", &unchunked)], &["chunks"]);
}

#[test]
fn a_tileset_with_a_closing_tag_does_not_end_the_map() {
    let level =
        map(&format!(r#"<tileset firstgid="1" source="set.tsx"></tileset>{}"#, layer(1, &[1])));
    let scene = load_files(&[("level.tmx", &level), ("set.tsx", TILES)]).unwrap();
    assert_corners(&scene, "ground", &rectangle([0, 0], [10, 10]));
}

#[test]
fn missing_and_circular_files_are_named() {
    assert_map_refused(
        r#"<tileset firstgid="1" source="gone.tsx"/>"#,
        &["level.tmx:2:", "gone.tsx"],
    );
    assert_map_refused(r#"<tileset firstgid="1" source="."/>"#, &["not an ordinary file"]);
    let level = map(&objects(r#"<object template="kit/a.tx"/>"#));
    assert_refused(&[("level.tmx", &level)], &["a.tx", "cannot be read"]);
    let own = r#"<template><object template="../kit/a.tx"/></template>"#;
    assert_refused(&[("level.tmx", &level), ("kit/a.tx", own)], &["a.tx", "includes itself"]);
    let tiled = r#"<template><tileset firstgid="1" source="set.tsx"/><object gid="1"/></template>"#;
    let back = TILES.replace("<object ", r#"<object template="a.tx" "#);
    assert_refused(
        &[("level.tmx", &level), ("kit/a.tx", tiled), ("kit/set.tsx", &back)],
        &["set.tsx:3:", "includes itself"],
    );
    assert_refused(&[("level.tmx", &level), ("kit/a.tx", "x")], &["a.tx", "neither XML nor JSON"]);
}

#[test]
fn a_bad_value_is_reported_with_its_line_and_object() {
    let with = |class: &str, property| {
        objects(&format!(
            "\n\n<object id=\"7\" name=\"it\" type=\"{class}\" width=\"5\" height=\"5\">{}</object>",
            properties(&[property])
        ))
    };
    assert_map_refused(
        &with("", ["friction", "float", "-1"]),
        &["level.tmx:4:1: object 7 `it`, friction: is -1"],
    );
    assert_map_refused(&with("", ["density", "float", "nan"]), &["density", "NaN"]);
    assert_map_refused(&with("", ["limpet2d.density", "string", "heavy"]), &["density", "heavy"]);
    assert_map_refused(&with("", ["limpet2d.kind", "string", "dinamic"]), &["`dynamic`"]);
    assert_map_refused(&with("", ["limpet2d.solid", "int", "1"]), &["true or false"]);
    assert_map_refused(&with("mine", ["owner", "object", "99"]), &["owner", "99"]);
    assert_map_refused(&with("rope", ["reel", "int", "1"]), &["polyline"]);
    assert_map_refused(&with("emitter", ["speed", "int", "1"]), &["`rate`"]);
    assert_map_refused(&objects("\n<object x=\"left\"/>"), &["level.tmx:3:", "`x`"]);
    assert_map_refused(
        &objects(r#"<object id="1"><polygon points="0,0 9,9 9,0 0,5"/></object>"#),
        &["object 1", "crosses itself"],
    );
    assert_refused(&[("level.tmx", &map("").replace("orthogonal", "isometric"))], &["isometric"]);
}
