//! Rows of events or query results, kept column by column.

use limpet2d::prelude::*;

use crate::{Id, id};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// See [`Column::Ids`].
    Id,
    /// See [`Column::Wholes`].
    Whole,
    /// See [`Column::Numbers`].
    Number,
    /// See [`Column::Times`].
    Time,
    /// See [`Column::Points`].
    Point,
    /// See [`Column::Words`].
    Word,
}

/// The keys of a table's columns, with their types.
pub type Keys = &'static [(&'static str, Type)];

/// One value of a row.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Id(Option<Entity>),
    Whole(u64),
    Number(f32),
    Time(f64),
    Point(Vec2),
    Word(&'a str),
}

macro_rules! cells_from {
    ($($type:ty => $variant:ident,)*) => {$(
        impl<'a> From<$type> for Cell<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

cells_from! {
    Entity => Id,
    Option<Entity> => Id,
    u32 => Whole,
    u64 => Whole,
    f32 => Number,
    f64 => Time,
    Vec2 => Point,
    &'a str => Word,
}

/// The cells of a row, from values of any of their types. Each place on a shape after the `;` gives three.
macro_rules! row {
    ($($value:expr),* $(; $($shape:expr),*)?) => {
        &[$($crate::table::Cell::from($value),)* $($(
            $shape.index.into(), $shape.tag.into(), $shape.local.into(),
        )*)?]
    };
}
pub(crate) use row;

/// The values of one key.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Entities. 0 is none.
    Ids(Vec<Id>),
    /// Steps, indices and tags.
    Wholes(Vec<u64>),
    /// Measures.
    Numbers(Vec<f32>),
    /// Simulated seconds since the start.
    Times(Vec<f64>),
    /// Points and vectors.
    Points(Vec<[f32; 2]>),
    /// Causes and reasons.
    Words(Vec<String>),
}

/// Columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// How many values each has.
    pub rows: usize,
    /// Each with its key. They are all there even when there is no row.
    pub columns: Vec<(&'static str, Column)>,
}

impl Table {
    pub(crate) fn new<'a>(keys: impl IntoIterator<Item = &'a (&'static str, Type)>) -> Self {
        let column = |kind| match kind {
            Type::Id => Column::Ids(Vec::new()),
            Type::Whole => Column::Wholes(Vec::new()),
            Type::Number => Column::Numbers(Vec::new()),
            Type::Time => Column::Times(Vec::new()),
            Type::Point => Column::Points(Vec::new()),
            Type::Word => Column::Words(Vec::new()),
        };
        Self {
            rows: 0,
            columns: keys.into_iter().map(|&(key, kind)| (key, column(kind))).collect(),
        }
    }

    /// The column of a key.
    pub fn column(&self, key: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.0 == key).map(|column| &column.1)
    }

    /// Adds a row whose cells are in the order of the keys.
    pub(crate) fn push<'a>(&mut self, cells: impl IntoIterator<Item = &'a Cell<'a>>) {
        let mut cells = cells.into_iter();
        for (key, column) in &mut self.columns {
            match (column, cells.next().copied()) {
                (Column::Ids(all), Some(Cell::Id(entity))) => all.push(entity.map_or(0, id)),
                (Column::Wholes(all), Some(Cell::Whole(value))) => all.push(value),
                (Column::Numbers(all), Some(Cell::Number(value))) => all.push(value),
                (Column::Times(all), Some(Cell::Time(value))) => all.push(value),
                (Column::Points(all), Some(Cell::Point(value))) => all.push(value.into()),
                (Column::Words(all), Some(Cell::Word(word))) => all.push(word.into()),
                (_, cell) => unreachable!("{cell:?} is not of the type of `{key}`"),
            }
        }
        debug_assert!(cells.next().is_none());
        self.rows += 1;
    }
}
