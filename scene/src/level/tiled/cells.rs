//! Decodes a tile layer's numbers, and no more of them than the layer has room for.

use std::collections::BTreeMap;
use std::io::Read;

use base64::Engine;

use super::element::{Element, fault, whole};
use super::model::{Block, Tilesets};
use crate::build::Built;
use crate::error::brief;
use crate::level::budget::Allowance;

/// In tiles from the origin.
const MAX_CHUNK_DISTANCE: u32 = 1_000_000;
/// An infinite layer is kept in squares of this side, however its file cuts it.
const SIDE: i32 = 16;

/// The cells of a `layer`, in the order that they become shapes.
pub fn read(
    layer: &Element,
    infinite: bool,
    tilesets: &Tilesets,
    cells: &mut Allowance,
) -> Built<Vec<Block>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    let mut gids = |holder: &Element, [width, height]: [u32; 2], unit: u64| {
        let stored = |side: u32| u64::from(side.max(1)).next_multiple_of(unit);
        let mut read = || {
            cells.spend(stored(width).saturating_mul(stored(height)))?;
            let gids = decode(data, &holder.text, width as usize * height as usize)?;
            gids.iter().try_for_each(|&gid| tilesets.check(gid)).map(|()| gids)
        };
        read().map_err(|error| holder.blame(error))
    };
    let size = |sized: &Element| Built::Ok([sized.needed("width")?, sized.needed("height")?]);
    if !infinite {
        let size = size(layer)?;
        return Ok(vec![Block {
            corner: [0, 0],
            gids: gids(data, size, 1)?,
            width: size[0] as i32,
        }]);
    } else if !data.text.trim().is_empty() {
        return data.refuse("the map is infinite, but its tiles are not in chunks");
    }
    let mut squares = BTreeMap::new();
    for chunk in data.each("chunk") {
        let (size, corner) = (size(chunk)?, [chunk.needed::<i32>("x")?, chunk.needed("y")?]);
        if corner.iter().any(|at| at.unsigned_abs() > MAX_CHUNK_DISTANCE) {
            return chunk
                .refuse(format!("a chunk is over {MAX_CHUNK_DISTANCE} tiles from the origin"));
        }
        let chunk = Block { corner, gids: gids(chunk, size, SIDE as u64)?, width: size[0] as i32 };
        for (x, y, gid) in chunk.cells() {
            let [across, down] = [x, y].map(|at| at.rem_euclid(SIDE));
            let square = squares.entry((y - down, x - across));
            square.or_insert_with(|| vec![0; (SIDE * SIDE) as usize])
                [(down * SIDE + across) as usize] = gid;
        }
    }
    Ok(squares
        .into_iter()
        .map(|((y, x), gids)| Block { corner: [x, y], width: SIDE, gids })
        .collect())
}

/// Reads exactly `count` tiles from `text`, in the encoding that `data` names.
fn decode(data: &Element, text: &str, count: usize) -> Built<Vec<u32>> {
    // One more than is wanted shows that there are too many.
    let gids = match ["encoding", "compression"].map(|key| brief(data.get(key).unwrap_or(""))) {
        ["" | "csv", ""] => csv(text, count + 1)?,
        ["base64", packing @ ("" | "zlib" | "gzip" | "zstd")] => {
            binary(text, packing, count + 1)
                .map_err(|error| fault(format!("the tile data is damaged: {error}")))?
        }
        words => {
            return Err(fault(format!(
                "the tile encoding `{}` is unknown",
                words.join(" ").trim()
            )));
        }
    };
    match gids.len() {
        found if found == count => Ok(gids),
        found if found < count => Err(fault(format!("the tile data has {found} of {count} tiles"))),
        _ => Err(fault(format!("the tile data has more than its {count} tiles"))),
    }
}

fn csv(text: &str, most: usize) -> Built<Vec<u32>> {
    let number = |word: &str| {
        whole(word).ok_or_else(|| fault(format!("`{}` is not a tile number", brief(word.trim()))))
    };
    text.trim().split_terminator(',').take(most).map(number).collect()
}

fn binary(text: &str, packing: &str, most: usize) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let text: String = text.split_ascii_whitespace().collect();
    let packed = base64::engine::general_purpose::STANDARD.decode(text)?;
    let packed = packed.as_slice();
    let unpacker: Box<dyn Read> = match packing {
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed)?),
        _ => Box::new(packed),
    };
    let mut bytes = Vec::new();
    unpacker.take(4 * most as u64).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
