use std::io::Write;

use base64::Engine;

use super::*;

#[test]
fn rows_count_downwards_and_like_tiles_merge_along_them() {
    let scene = load(&format!("{TILES}{}", layer(4, &[0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 0, 0])));
    let expected = [
        rectangle([10, 0], [20, 10]),
        rectangle([0, 10], [20, 20]),
        rectangle([30, 10], [40, 20]),
        rectangle([0, 20], [10, 30]),
    ];
    assert_corners(&scene, "ground", expected.as_flattened());
    assert_eq!(component::<RigidBody>(&scene, "ground").kind, BodyKind::Static);
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn random_layers_are_solid_exactly_where_their_tiles_are() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let gids: Vec<u32> = (0..63).map(|_| [0, 1, 1, 1 | H, 1 | D][random.usize(..5)]).collect();
        let scene = load(&format!("{TILES}{}", layer(9, &gids)));
        let corners = corners(&scene, "ground");
        for (index, gid) in gids.iter().enumerate() {
            let centre = vec2((index % 9) as f32 + 0.5, -((index / 9) as f32) - 0.5);
            let covers =
                |rect: &&[Vec2]| rect[2].cmplt(centre).all() && centre.cmplt(rect[0]).all();
            assert_eq!(corners.chunks(4).filter(covers).count(), usize::from(*gid != 0));
        }
    }
}

#[test]
fn each_flip_and_turn_moves_a_tiles_shapes() {
    let cases = [
        (0, [[1, 2], [7, 2], [1, 5]]),
        (H, [[9, 2], [3, 2], [9, 5]]),
        (V, [[1, 8], [7, 8], [1, 5]]),
        (H | V, [[9, 8], [3, 8], [9, 5]]),
        (D, [[2, 1], [2, 7], [5, 1]]),
        // A quarter turn clockwise: the top left corner goes to the top right.
        (D | H, [[8, 1], [8, 7], [5, 1]]),
        (D | V, [[2, 9], [2, 3], [5, 9]]),
        (D | H | V, [[8, 9], [8, 3], [5, 9]]),
    ];
    for (flips, in_cell) in cases {
        let scene = load(&format!("{TILES}{}", layer(2, &[0, 0, 0, 2 | flips])));
        assert_corners(&scene, "ground", &in_cell.map(|[x, y]| [x + 10, y + 10]));
    }
}

fn tall_tiles(attributes: &str, contents: &str) -> String {
    format!(
        r#"<tileset firstgid="1" name="tall" tilewidth="20" tileheight="40" tilecount="1" columns="1" {attributes}>
        <image source="tall.png" width="20" height="40"/>{contents}</tileset>"#
    )
}

#[test]
fn a_large_tile_grows_up_and_right_from_its_cell() {
    let placed = |tileset: String, gid| load(&(tileset + &layer(2, &[0, 0, 0, gid])));
    assert_corners(&placed(tall_tiles("", ""), 1), "ground", &rectangle([10, -20], [30, 20]));
    assert_corners(&placed(tall_tiles("", ""), 1 | D), "ground", &rectangle([10, 0], [50, 20]));
    let shifted = tall_tiles("", r#"<tileoffset x="3" y="-4"/>"#);
    assert_corners(&placed(shifted, 1 | H), "ground", &rectangle([13, -24], [33, 16]));

    let foot = r#"<tile id="0"><objectgroup><object x="0" y="30" width="5" height="10"/></objectgroup></tile>"#;
    assert_corners(&placed(tall_tiles("", foot), 1), "ground", &rectangle([10, 10], [15, 20]));
    assert_corners(
        &placed(tall_tiles("", foot), 1 | H | V),
        "ground",
        &rectangle([25, -20], [30, -10]),
    );
    assert_corners(
        &placed(tall_tiles("", foot), 1 | D | H),
        "ground",
        &rectangle([10, 0], [20, 5]),
    );
}

#[test]
fn a_tileset_can_shrink_its_tiles_to_the_grid() {
    let stretched = load(&(tall_tiles(r#"tilerendersize="grid""#, "") + &layer(1, &[1])));
    assert_corners(&stretched, "ground", &rectangle([0, 0], [10, 10]));
    let fitted = tall_tiles(r#"tilerendersize="grid" fillmode="preserve-aspect-fit""#, "");
    let shape = &shapes(&load(&(fitted + &layer(1, &[1]))), "ground")[0];
    assert_eq!((&shape.geometry, shape.offset), (&Geometry::Rect(vec2(0.5, 1.0)), vec2(0.5, -0.5)));
}

#[test]
fn a_tile_in_a_collection_has_its_own_size() {
    let second = r#"<tileset firstgid="3" name="props" tilewidth="50" tileheight="50" tilecount="1" columns="0">
        <tile id="7"><image source="bench.png" width="30" height="6"/></tile></tileset>"#;
    let scene = load(&format!("{TILES}{second}{}", layer(1, &[10])));
    assert_corners(&scene, "ground", &rectangle([0, 4], [30, 10]));
}

#[test]
fn a_turned_collision_shape_turns_about_its_corner_before_the_flip() {
    let bar = r#"<tile id="0"><objectgroup><object x="8" y="2" width="6" height="3" rotation="90"/></objectgroup></tile>"#;
    let scene = load(&(tall_tiles("", bar) + &layer(1, &[1 | H])));
    assert_corners(&scene, "ground", &rectangle([12, -28], [15, -22]));
}

#[test]
fn offsets_of_groups_and_layers_add_up_and_hidden_ones_count() {
    let ground =
        layer(1, &[1]).replace("<layer ", r#"<layer offsetx="1" offsety="2" visible="0" "#);
    let things = objects(r#"<object id="1" name="box" x="5" y="5" width="10" height="20"/>"#);
    let scene = load(&format!(
        r#"{TILES}<group offsetx="100" offsety="-50"><group offsetx="10" offsety="20">{ground}</group>{things}</group>"#
    ));
    assert_corners(&scene, "ground", &rectangle([111, -28], [121, -18]));
    assert_corners(&scene, "box", &rectangle([105, -45], [115, -25]));
}

#[test]
fn an_infinite_map_has_chunks_on_every_side_of_the_origin() {
    let chunks = r#"<layer id="1" name="Collision" width="4" height="4"><data encoding="csv">
        <chunk x="32" y="16" width="2" height="2">0,0,1,0</chunk>
        <chunk x="-16" y="-32" width="2" height="2">0,1,0,0</chunk>
        <chunk x="-1" y="-1" width="1" height="1">1</chunk></data></layer>"#;
    let text = map(&format!("{TILES}{chunks}")).replace(r#"infinite="0""#, r#"infinite="1""#);
    let scene = load_files(&[("level.tmx", &text)]).unwrap();
    let expected = [
        rectangle([-150, -320], [-140, -310]),
        rectangle([-10, -10], [0, 0]),
        rectangle([320, 170], [330, 180]),
    ];
    assert_corners(&scene, "Collision", expected.as_flattened());
    assert_eq!(
        shapes(&scene, "Collision")[0].offset,
        vec2(-14.5, 31.5),
        "chunks come in a fixed order"
    );
}

pub fn base64_data(compression: &str, bytes: &[u8]) -> String {
    let level = flate2::Compression::fast();
    let mut packed = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        "zstd" => ruzstd::encoding::compress(
            bytes,
            &mut packed,
            ruzstd::encoding::CompressionLevel::Fastest,
        ),
        _ => packed.extend(bytes),
    }
    let text = base64::engine::general_purpose::STANDARD.encode(packed);
    format!("<data encoding=\"base64\" compression=\"{compression}\">\n {text}\n</data>")
}

#[test]
fn every_layer_format_gives_the_same_shapes() {
    let gids = [0, 1, 2 | H | D, 0];
    let expected = shapes(&load(&format!("{TILES}{}", layer(2, &gids))), "ground");
    let bytes = gids.map(u32::to_le_bytes);
    let packed = ["", "zlib", "gzip", "zstd"].map(|kind| base64_data(kind, bytes.as_flattened()));
    let xml = format!(r#"<data><tile/><tile gid="1"/><tile gid="{}"/><tile/></data>"#, gids[2]);
    for data in packed.iter().chain([&xml]) {
        let scene =
            load(&format!(r#"{TILES}<layer name="solid" width="2" height="2">{data}</layer>"#));
        assert_eq!(shapes(&scene, "solid"), expected, "{data}");
    }
}

#[test]
fn an_unmarked_layer_gives_only_collision_shapes_and_warns_if_it_has_none() {
    let unmarked = |gids| layer(2, gids).replace(r#"class="solid""#, "");
    assert_corners(
        &load(&format!("{TILES}{}", unmarked(&[2, 1]))),
        "ground",
        &[[1, 2], [7, 2], [1, 5]],
    );
    assert_warns(&load(&format!("{TILES}{}", unmarked(&[1, 1]))), &["layer `ground`", "`solid`"]);

    let off = properties(&[["solid", "bool", "false"]]) + "<data";
    let scenery = load(&format!("{TILES}{}", unmarked(&[2, 1]).replace("<data", &off)));
    assert_eq!((scenery.entity("ground"), scenery.warnings.len()), (None, 0));
}

#[test]
fn a_tiles_material_overrides_its_layers_and_is_not_merged_away() {
    let ice = format!(
        r#"<tile id="0">{}</tile><tile id="1"/>"#,
        properties(&[["friction", "float", "0.125"]])
    );
    let tileset = format!(
        r#"<tileset firstgid="1" tilewidth="10" tileheight="10" tilecount="2">{ice}</tileset>"#
    );
    let rough = properties(&[["friction", "int", "2"]]) + "<data";
    let scene = load(&(tileset + &layer(4, &[1, 1, 2, 2]).replace("<data", &rough)));
    let found: Vec<_> =
        shapes(&scene, "ground").iter().map(|shape| (shape.offset.x, shape.friction)).collect();
    assert_eq!(found, [(1.0, 0.125), (3.0, 2.0)]);
}
