//! Tiled maps, checked against positions worked out by hand.
//!
//! Unless a test says otherwise, a cell is 10 pixels and a metre wide, so the pixel (x, y) is the
//! point (x / 10, -y / 10).

mod damaged;
mod included;
mod json;
mod objects;
mod others;
mod tiles;

use limpet2d::Geometry;
use limpet2d::prelude::*;
use limpet2d_scene::{Scene, SceneError};
use tempfile::TempDir;

const H: u32 = 1 << 31;
const V: u32 = 1 << 30;
const D: u32 = 1 << 29;

/// Tile 1 is blank. Tile 2 has a triangle with no symmetry.
const TILES: &str = r#"<tileset firstgid="1" name="set" tilewidth="10" tileheight="10" tilecount="2" columns="2">
<image source="set.png" width="20" height="10"/>
<tile id="1"><objectgroup><object x="1" y="2"><polygon points="0,0 6,0 0,3"/></object></objectgroup></tile>
</tileset>"#;

fn map(contents: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="4" height="4" tilewidth="10" tileheight="10" infinite="0">
{contents}
</map>"#
    )
}

/// A solid layer named `ground`.
fn layer(width: usize, gids: &[u32]) -> String {
    let (height, csv) = (gids.len() / width, format!("{gids:?}").replace(['[', ']'], ""));
    format!(
        r#"<layer id="1" name="ground" class="solid" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#
    )
}

fn objects(contents: &str) -> String {
    format!(r#"<objectgroup id="2" name="things">{contents}</objectgroup>"#)
}

/// Each is a name, a type and a value.
fn properties(list: &[[&str; 3]]) -> String {
    let one = |[name, kind, value]: &[&str; 3]| {
        format!(r#"<property name="{name}" type="{kind}" value="{value}"/>"#)
    };
    format!("<properties>{}</properties>", list.iter().map(one).collect::<String>())
}

fn write(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Loads the first of `files`.
fn load_files(files: &[(&str, &str)]) -> Result<Scene, SceneError> {
    Scene::load(write(files).path().join(files[0].0))
}

#[track_caller]
fn load(contents: &str) -> Scene {
    load_files(&[("level.tmx", &map(contents))]).unwrap()
}

#[track_caller]
fn component<T: limpet2d::hecs::Component + Clone>(scene: &Scene, name: &str) -> T {
    T::clone(&scene.world.get::<&T>(scene.entity(name).expect(name)).unwrap())
}

fn shapes(scene: &Scene, name: &str) -> Vec<Shape> {
    component::<Collider>(scene, name).shapes().to_vec()
}

/// The corners of a body's shapes in the world.
fn corners(scene: &Scene, name: &str) -> Vec<Vec2> {
    let body: Transform = component(scene, name);
    let of_shape = |shape: Shape| {
        let local = match shape.geometry {
            Geometry::Rect(size) => [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
                .map(|side| Vec2::from(side) * size / 2.0)
                .to_vec(),
            Geometry::Polygon(points) | Geometry::Chain(points) => points,
            Geometry::Segment(a, b) | Geometry::Capsule { a, b, .. } => vec![a, b],
            _ => vec![Vec2::ZERO],
        };
        let on_body = Transform::new(shape.offset, shape.angle);
        local.into_iter().map(move |point| body.to_world(on_body.to_world(point)))
    };
    shapes(scene, name).into_iter().flat_map(of_shape).collect()
}

/// Checks a body's corners, in any order, against pixels.
#[track_caller]
fn assert_corners(scene: &Scene, name: &str, pixels: &[[i32; 2]]) {
    let found: Vec<_> = corners(scene, name).iter().map(|&at| at * vec2(10.0, -10.0)).collect();
    let is_found =
        |&[x, y]: &[i32; 2]| found.iter().any(|at| at.distance(vec2(x as f32, y as f32)) < 1e-3);
    assert!(
        found.len() == pixels.len() && pixels.iter().all(is_found),
        "{found:?} is not {pixels:?}"
    );
}

fn rectangle([left, top]: [i32; 2], [right, bottom]: [i32; 2]) -> [[i32; 2]; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

#[track_caller]
fn assert_warns(scene: &Scene, words: &[&str]) {
    let has_all = |line: &String| words.iter().all(|word| line.contains(word));
    assert!(scene.warnings.iter().any(has_all), "{words:?} are not in {:#?}", scene.warnings);
}

#[track_caller]
fn assert_refused(files: &[(&str, &str)], words: &[&str]) {
    let message = load_files(files).err().expect("it loaded").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}
