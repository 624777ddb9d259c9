//! A Tiled map, as far as physics needs it. Lengths are in pixels, and y is down.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use limpet2d::glam::Vec2;

use super::element::fault;
use crate::build::Built;
use crate::error::brief;

/// The top bits of a tile's number are its flips. The fourth turns only hexagons.
const FLIPS: u32 = 0xf000_0000;

pub struct Map {
    /// A cell's size.
    pub grid: Vec2,
    pub tilesets: Tilesets,
    pub layers: Vec<Layer>,
    pub properties: Properties,
    /// Its own file, and then those that it refers to.
    pub files: Vec<PathBuf>,
}

pub struct Layer {
    /// 0 in old maps.
    pub id: u32,
    pub name: String,
    pub class: String,
    pub offset: Vec2,
    pub parallax: Vec2,
    pub properties: Properties,
    pub content: Content,
}

pub enum Content {
    Tiles(Vec<Block>),
    Objects(Vec<Object>),
    Group(Vec<Layer>),
    Image,
}

/// A rectangle of cells.
pub struct Block {
    pub corner: [i32; 2],
    pub width: i32,
    /// Tiles' numbers with their flips, row by row.
    pub gids: Vec<u32>,
}

impl Block {
    /// The column, row and number of each cell that holds a tile.
    pub fn cells(&self) -> impl Iterator<Item = (i32, i32, u32)> {
        let [left, top] = self.corner;
        let filled = (0..).zip(&self.gids).filter(|(_, gid)| *gid & !FLIPS != 0);
        filled.map(move |(index, &gid)| (left + index % self.width, top + index / self.width, gid))
    }
}

#[derive(Clone, Default)]
pub struct Object {
    /// 0 in old maps.
    pub id: u32,
    pub line: usize,
    pub name: String,
    pub class: String,
    pub position: Vec2,
    /// Degrees, clockwise.
    pub rotation: f32,
    pub outline: Outline,
    pub tile: Option<Placement>,
    pub properties: Properties,
}

#[derive(Clone, Default)]
pub enum Outline {
    Rect(Vec2),
    Ellipse(Vec2),
    Capsule(Vec2),
    Polygon(Vec<Vec2>),
    Polyline(Vec<Vec2>),
    /// A point or a text.
    #[default]
    None,
}

impl Outline {
    /// The size of the box that it is drawn in, if it is drawn in one.
    pub fn size(&self) -> Vec2 {
        match *self {
            Self::Rect(size) | Self::Ellipse(size) | Self::Capsule(size) => size,
            Self::Polygon(_) | Self::Polyline(_) | Self::None => Vec2::ZERO,
        }
    }
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone)]
pub enum Property {
    Bool(bool),
    Int(i64),
    Float(f32),
    Text(String),
    /// An object's id, or 0 for none.
    Object(u32),
    File,
    List(Vec<Property>),
    Class(Properties),
}

#[derive(Default)]
pub struct Tileset {
    pub name: String,
    pub tile_size: Vec2,
    /// Each id below this is a tile, whether or not `tiles` lists it.
    pub count: u32,
    pub tiles: HashMap<u32, TileData>,
    /// What is known of a tile that is not listed.
    pub plain: TileData,
    pub offset: Vec2,
    /// How far across and down its box a tile object's position is.
    pub alignment: Vec2,
    pub drawn_at_grid_size: bool,
    pub keeps_aspect: bool,
    pub properties: Properties,
}

#[derive(Default)]
pub struct TileData {
    pub class: String,
    /// That of its own image, or else zero.
    pub size: Vec2,
    pub collision: Vec<Object>,
    pub properties: Properties,
}

/// Tilesets, each with the number of its first tile, in rising order.
#[derive(Default)]
pub struct Tilesets(pub Vec<(u32, Rc<Tileset>)>);

impl Tilesets {
    /// Refuses a number that is below every tileset's.
    pub fn check(&self, gid: u32) -> Built<()> {
        let number = gid & !FLIPS;
        if number == 0 || self.0.first().is_some_and(|&(first, _)| number >= first) {
            return Ok(());
        }
        Err(fault(format!("tile number {number} is in no tileset")))
    }

    /// `None` for an empty cell.
    pub fn get(&self, gid: u32) -> Option<Placement> {
        let number = gid & !FLIPS;
        let (first, set) = self.0.iter().rfind(|&&(first, _)| first <= number)?;
        let flips = [31, 30, 29].map(|bit| gid >> bit & 1 == 1);
        Some(Placement { set: set.clone(), id: number - first, flips })
    }
}

/// A tile as a cell or an object shows it.
#[derive(Clone)]
pub struct Placement {
    set: Rc<Tileset>,
    id: u32,
    /// Horizontal, vertical and diagonal.
    pub flips: [bool; 3],
}

impl Placement {
    pub fn tile(&self) -> Built<Tile<'_>> {
        let Self { set, id, .. } = self;
        let data = set.tiles.get(id).or((*id < set.count).then_some(&set.plain));
        let missing = || fault(format!("the tileset `{}` has no tile {id}", brief(&set.name)));
        Ok(Tile { set, data: data.ok_or_else(missing)? })
    }
}

#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub set: &'a Tileset,
    pub data: &'a TileData,
}

impl Tile<'_> {
    pub fn image_size(&self) -> Vec2 {
        if self.data.size.min_element() > 0.0 { self.data.size } else { self.set.tile_size }
    }
}
