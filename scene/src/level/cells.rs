//! Decodes a tile layer's numbers, and no more of them than the layer has room for.

use std::io::Read;

use base64::Engine;
use quick_xml::Reader;
use quick_xml::events::Event;

use super::screen::{Tag, fault};
use crate::build::Built;
use crate::error::brief;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Xml,
    Csv,
    Base64,
    Zlib,
    Gzip,
    Zstd,
}

impl Encoding {
    pub fn of(data: &Tag) -> Built<Self> {
        match ["encoding", "compression"].map(|key| brief(data.get(key).unwrap_or(""))) {
            ["", ""] => Ok(Self::Xml),
            ["csv", ""] => Ok(Self::Csv),
            ["base64", ""] => Ok(Self::Base64),
            ["base64", "zlib"] => Ok(Self::Zlib),
            ["base64", "gzip"] => Ok(Self::Gzip),
            ["base64", "zstd"] => Ok(Self::Zstd),
            words => {
                Err(fault(format!("the tile encoding `{}` is unknown", words.join(" ").trim())))
            }
        }
    }
}

/// Reads exactly `count` tiles, and the closing tag after them.
pub fn read(reader: &mut Reader<&[u8]>, encoding: Encoding, count: u64) -> Built<Vec<u32>> {
    let (mut text, mut gids) = (String::new(), Vec::new());
    loop {
        match reader.read_event().map_err(fault)? {
            Event::Text(part) => text += &part.unescape().map_err(fault)?,
            Event::CData(part) => text += &String::from_utf8_lossy(&part),
            Event::Start(start) => {
                let tag = Tag::new(&start)?;
                if tag.name != "tile" || encoding != Encoding::Xml {
                    return Err(fault(format!("<{}> is among the tile data", brief(&tag.name))));
                }
                gids.push(tag.get("gid").map_or(Ok(0), |_| tag.whole("gid"))?);
                reader.read_to_end(start.name()).map_err(fault)?;
            }
            Event::End(_) => break,
            Event::Eof => return Err(fault("the file ends inside the tile data")),
            _ => {}
        }
    }
    // One more than is wanted shows that there are too many.
    let gids = match encoding {
        Encoding::Xml => gids,
        Encoding::Csv => csv(&text, count + 1)?,
        Encoding::Base64 | Encoding::Zlib | Encoding::Gzip | Encoding::Zstd => {
            binary(text, encoding, count + 1)?
        }
    };
    match gids.len() as u64 {
        found if found == count => Ok(gids),
        found if found < count => Err(fault(format!("the tile data has {found} of {count} tiles"))),
        _ => Err(fault(format!("the tile data has more than its {count} tiles"))),
    }
}

fn csv(text: &str, most: u64) -> Built<Vec<u32>> {
    let words = text.trim().split_terminator(',').map(str::trim).take(most as usize);
    let number = |word: &str| {
        word.parse().map_err(|_| fault(format!("`{}` is not a tile number", brief(word))))
    };
    words.map(number).collect()
}

fn binary(mut text: String, encoding: Encoding, most: u64) -> Built<Vec<u32>> {
    fn damaged(error: impl std::fmt::Display) -> crate::SceneError {
        fault(format!("the tile data is damaged: {error}"))
    }
    text.retain(|c| !c.is_ascii_whitespace());
    let packed = base64::engine::general_purpose::STANDARD.decode(text).map_err(damaged)?;
    let packed = packed.as_slice();
    let unpacker: Box<dyn Read> = match encoding {
        Encoding::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        Encoding::Gzip => Box::new(flate2::bufread::GzDecoder::new(packed)),
        Encoding::Zstd => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(damaged)?)
        }
        Encoding::Xml | Encoding::Csv | Encoding::Base64 => Box::new(packed),
    };
    let mut bytes = Vec::new();
    unpacker.take(4 * most).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
