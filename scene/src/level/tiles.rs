//! Tiles, and the layers that hold them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use limpet2d::Geometry;
use limpet2d::glam::{Affine2, Mat2};
use limpet2d::prelude::*;

use super::objects::Class;
use super::properties::{Keys, Properties, SHAPE};
use super::solids::Mark;
use super::tiled::{Block, Outline, Placement, Tile};
use super::{Importer, Inherited, outline};
use crate::build::Built;
use crate::format;

/// From a tile's image to a box of `size` whose bottom left corner is the origin, as Tiled draws
/// it: the diagonal flip comes first, and the flipped box keeps that corner.
pub fn drawn(tile: &Tile, size: Vec2, [horizontal, vertical, diagonal]: [bool; 3]) -> Affine2 {
    let image = tile.image_size();
    let scale = if tile.set.keeps_aspect {
        Vec2::splat((size / image).min_element())
    } else {
        size / image
    };
    let swap = if diagonal { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
    let mirror = Vec2::from([horizontal, vertical].map(|flip| if flip { -1.0 } else { 1.0 }));
    let offset = tile.set.offset * scale;
    let centre = offset + swap * size * vec2(0.5, -0.5);
    let linear = Mat2::from_diagonal(mirror) * swap * Mat2::from_diagonal(scale);
    Affine2::from_mat2_translation(linear, centre - linear * image / 2.0)
}

impl Importer<'_> {
    /// A tile's properties, over those of its tileset.
    pub(super) fn tile_properties(&mut self, tile: &Tile, keys: Keys) -> Built<Properties> {
        let shared = self.properties(&tile.set.properties, keys)?;
        let mut own = self.properties(&tile.data.properties, keys)?;
        if tile.data.class.eq_ignore_ascii_case("solid")
            || self.solids.has(Mark::Class, &tile.data.class)
        {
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
        let parts = &tile.data.collision;
        let mut shapes = Vec::new();
        if parts.is_empty() && properties.solid() == Some(true) {
            shapes.extend(self.shape(&Outline::Rect(tile.image_size()), to, properties)?);
        }
        for part in parts {
            let mut own = self.properties(&part.properties, SHAPE)?;
            if Class::named(&part.class) == Some(Class::Sensor) {
                own.default_to("sensor", true);
            }
            if own.solid() != Some(false) {
                shapes.extend(self.shape(
                    &part.outline,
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
        blocks: &[Block],
        name: Option<String>,
        inherited: &Inherited,
    ) -> Built<()> {
        let (mut stamps, mut shapes, mut seen) = (HashMap::new(), Vec::new(), false);
        let grid = self.map.grid * self.scale;
        let mut run = Run::default();
        for (x, y, gid) in blocks.iter().flat_map(Block::cells) {
            let stamp: &Vec<Shape> = match stamps.entry(gid) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    self.stamp(self.map.tilesets.get(gid), &inherited.properties)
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
                self.solids.suggest(Mark::Layer, &inherited.name);
                let place = self.place.clone();
                self.builder.warnings.add("", &format!("{place}: is left out, since none of its tiles is solid; give it the property `solid`, true or false"));
            }
            return Ok(());
        }
        let mut body: format::Body = inherited.properties.table()?;
        body.kind.get_or_insert(format::BodyKind::Static);
        (body.name, body.position) = (name, Some(self.to_world(inherited.offset).into()));
        self.add_body(&body, shapes)
    }

    /// The shapes of a tile, from the bottom left corner of its cell.
    fn stamp(&mut self, cell: Option<Placement>, inherited: &Properties) -> Built<Vec<Shape>> {
        let Some(cell) = cell else { return Ok(Vec::new()) };
        let tile = cell.tile()?;
        let mut properties = inherited.and(&self.tile_properties(&tile, SHAPE)?);
        match self.class(&tile.data.class) {
            Some(Class::Sensor) => {
                ["sensor", "solid"].iter().for_each(|key| properties.default_to(key, true))
            }
            Some(Class::Static) => properties.default_to("solid", true),
            Some(_) => self.warn(&format!(
                "a tile's class `{}` counts only on an object layer",
                tile.data.class
            )),
            None => self.solids.suggest(Mark::Class, &tile.data.class),
        }
        if properties.solid() == Some(false) {
            return Ok(Vec::new());
        }
        let size = if tile.set.drawn_at_grid_size { self.map.grid } else { tile.image_size() };
        let to = Affine2::from_scale(self.scale) * drawn(&tile, size, cell.flips);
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
