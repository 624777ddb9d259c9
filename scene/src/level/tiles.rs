//! Tiles, and the layers that hold them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use limpet2d::Geometry;
use limpet2d::glam::{Affine2, Mat2};
use limpet2d::prelude::*;
use tiled::{
    ChunkData, FillMode, LayerTile, ObjectShape, Tile, TileLayer, TileRenderSize, Tileset,
};

use super::objects::Class;
use super::properties::{Keys, Properties, SHAPE};
use super::{Importer, Inherited, outline};
use crate::build::Built;
use crate::error::brief;
use crate::{SceneError, format};

pub fn find(tileset: &Tileset, id: u32) -> Built<Tile<'_>> {
    let missing = || format!("the tileset `{}` has no tile {id}", brief(&tileset.name));
    tileset.get_tile(id).ok_or_else(|| SceneError::new("", missing()))
}

/// In pixels.
pub fn image_size(tile: &Tile) -> Vec2 {
    let own = tile.image_rect.map(|rect| vec2(rect.width as f32, rect.height as f32));
    let usual = vec2(tile.tileset().tile_width as f32, tile.tileset().tile_height as f32);
    own.filter(|size| size.min_element() > 0.0).unwrap_or(usual)
}

/// From a tile's image to a box of `size` whose bottom left corner is the origin, as Tiled draws
/// it: the diagonal flip comes first, and the flipped box keeps that corner.
pub fn drawn(tile: &Tile, size: Vec2, [horizontal, vertical, diagonal]: [bool; 3]) -> Affine2 {
    let (tileset, image) = (tile.tileset(), image_size(tile));
    let scale = match tileset.fill_mode {
        FillMode::Stretch => size / image,
        FillMode::PreserveAspectFit => Vec2::splat((size / image).min_element()),
    };
    let swap = if diagonal { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
    let mirror = Vec2::from([horizontal, vertical].map(|flip| if flip { -1.0 } else { 1.0 }));
    let offset = vec2(tileset.offset_x as f32, tileset.offset_y as f32) * scale;
    let centre = offset + swap * size * vec2(0.5, -0.5);
    let linear = Mat2::from_diagonal(mirror) * swap * Mat2::from_diagonal(scale);
    Affine2::from_mat2_translation(linear, centre - linear * image / 2.0)
}

impl Importer<'_> {
    /// A tile's properties, over those of its tileset.
    pub(super) fn tile_properties(&mut self, tile: &Tile, keys: Keys) -> Built<Properties> {
        let shared = self.properties(&tile.tileset().properties, keys)?;
        let mut own = self.properties(&tile.properties, keys)?;
        if tile.user_type.eq_ignore_ascii_case("solid") {
            own.default_to("solid", true);
        }
        Ok(shared.and(&own))
    }

    /// A tile's collision shapes, or its whole rectangle if it has none and is solid.
    pub(super) fn tile_shapes(
        &mut self,
        tile: &Tile,
        to: Affine2,
        properties: &Properties,
    ) -> Built<Vec<Shape>> {
        let parts = tile.collision.as_ref().map_or(&[][..], |group| group.object_data());
        let mut shapes = Vec::new();
        if parts.is_empty() && properties.solid() == Some(true) {
            let [width, height] = image_size(tile).into();
            shapes.extend(self.shape(&ObjectShape::Rect { width, height }, to, properties)?);
        }
        for part in parts {
            let mut own = self.properties(&part.properties, SHAPE)?;
            if Class::named(&part.user_type) == Some(Class::Sensor) {
                own.default_to("sensor", true);
            }
            if own.solid() != Some(false) {
                shapes.extend(self.shape(
                    &part.shape,
                    to * outline::frame(part),
                    &properties.and(&own),
                )?);
            }
        }
        Ok(shapes)
    }

    /// Makes one body of a layer.
    pub(super) fn tile_layer(
        &mut self,
        layer: &TileLayer,
        name: Option<String>,
        inherited: &Inherited,
    ) -> Built<()> {
        let (mut stamps, mut shapes, mut seen) = (HashMap::new(), Vec::new(), false);
        let grid = self.grid * self.scale;
        let mut run = Run::default();
        for (x, y, cell) in cells(layer) {
            let key = (cell.tileset_index(), cell.id(), cell.flip_h, cell.flip_v, cell.flip_d);
            let stamp: &Vec<Shape> = match stamps.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    self.stamp(&cell, &inherited.properties)
                        .map_err(|error| super::at(&format!("tile at ({x}, {y})"), error))?,
                ),
            };
            seen = true;
            if !run.extend((x, y), stamp, grid.x, &mut shapes) {
                self.count(stamp)?;
                let corner = vec2(x as f32, (y + 1) as f32) * grid;
                shapes.extend(
                    stamp.iter().map(|shape| shape.clone().with_offset(shape.offset + corner)),
                );
            }
        }
        if shapes.is_empty() {
            if seen {
                let place = self.place.clone();
                self.builder.warnings.add("", &format!("{place}: is left out, since none of its tiles is solid; give it the property `solid`, true or false"));
            }
            return Ok(());
        }
        let mut body: format::Body = inherited.properties.table()?;
        body.kind.get_or_insert(format::BodyKind::Static);
        (body.name, body.position) = (name, Some(self.to_world(inherited.offset).into()));
        self.builder.body_of(&body, shapes)
    }

    /// The shapes of a tile, from the bottom left corner of its cell.
    fn stamp(&mut self, cell: &LayerTile, inherited: &Properties) -> Built<Vec<Shape>> {
        let tile = find(cell.get_tileset(), cell.id())?;
        let mut properties = inherited.and(&self.tile_properties(&tile, SHAPE)?);
        match Class::named(&tile.user_type) {
            Some(Class::Sensor) => {
                ["sensor", "solid"].iter().for_each(|key| properties.default_to(key, true))
            }
            Some(Class::Static) => properties.default_to("solid", true),
            Some(_) => self.warn(&format!(
                "a tile's class `{}` counts only on an object layer",
                tile.user_type
            )),
            None => {}
        }
        if properties.solid() == Some(false) {
            return Ok(Vec::new());
        }
        let size = match tile.tileset().tile_render_size {
            TileRenderSize::Tile => image_size(&tile),
            TileRenderSize::Grid => self.grid,
        };
        let to = Affine2::from_scale(self.scale)
            * drawn(&tile, size, [cell.flip_h, cell.flip_v, cell.flip_d]);
        let shapes = self.tile_shapes(&tile, to, &properties)?;
        self.count(&shapes).map(|()| shapes)
    }
}

/// Like rectangles that abut along a row, which become one.
#[derive(Default)]
struct Run {
    first: Option<Shape>,
    next: (i32, i32),
    length: f32,
}

impl Run {
    /// Widens the last of `shapes` over this cell if it can, or else starts again from the cell.
    fn extend(
        &mut self,
        (x, y): (i32, i32),
        stamp: &[Shape],
        width: f32,
        shapes: &mut [Shape],
    ) -> bool {
        let adjoins = std::mem::replace(&mut self.next, (x + 1, y)) == (x, y);
        let spans = |shape: &&Shape| {
            shape.angle == 0.0 && matches!(shape.geometry, Geometry::Rect(size) if size.x == width)
        };
        let only = stamp.first().filter(|_| stamp.len() == 1).filter(spans);
        if let Some(first) = only.filter(|_| adjoins && only == self.first.as_ref())
            && let Some(Shape { geometry: Geometry::Rect(size), offset, .. }) = shapes.last_mut()
        {
            self.length += 1.0;
            size.x = self.length * width;
            offset.x = first.offset.x + (x as f32 - (self.length - 1.0) / 2.0) * width;
            return true;
        }
        (self.first, self.length) = (only.cloned(), 1.0);
        false
    }
}

type Cells<'a, 'map> = Box<dyn Iterator<Item = (i32, i32, LayerTile<'map>)> + 'a>;

/// The cells that hold a tile, row by row; in an infinite map, chunk by chunk first.
fn cells<'a, 'map>(layer: &'a TileLayer<'map>) -> Cells<'a, 'map> {
    let blocks = match layer {
        TileLayer::Finite(layer) => vec![[0, 0, layer.width() as i32, layer.height() as i32]],
        TileLayer::Infinite(layer) => {
            let (width, height) = (ChunkData::WIDTH as i32, ChunkData::HEIGHT as i32);
            let mut blocks: Vec<_> =
                layer.chunks().map(|((x, y), _)| [x * width, y * height, width, height]).collect();
            blocks.sort_by_key(|&[x, y, ..]| (y, x));
            blocks
        }
    };
    let places = blocks.into_iter().flat_map(|[left, top, width, height]| {
        (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (x, y)))
    });
    Box::new(places.filter_map(|(x, y)| Some((x, y, layer.get_tile(x, y)?))))
}
