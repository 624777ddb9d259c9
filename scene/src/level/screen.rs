//! Checks a Tiled file before the `tiled` crate sees it, and writes it again in a plain form.
//!
//! That crate trusts its input: it allocates what a file asks for, recurses as deep as it nests,
//! indexes past short tile data, and drops tiles that no tileset holds.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::budget::Budget;
use super::cells::{self, Encoding};
use crate::SceneError;
use crate::build::Built;
use crate::error::brief;

const MAX_DEPTH: usize = 64;
const MAX_ATTRIBUTES: usize = 64;
const MAX_TILESETS: usize = 1000;
/// In tiles from the origin.
const MAX_CHUNK_DISTANCE: u32 = 1_000_000;
/// The top bits of a tile's number are its flips.
const FLIPS: u32 = 0xe000_0000;
/// Elements that only affect drawing or editing.
const UNUSED: [&str; 4] = ["wangsets", "terraintypes", "animation", "editorsettings"];

pub struct Screened {
    /// Each tag is on the line that it was on.
    pub text: String,
    /// The line of each object, by its id.
    pub lines: HashMap<u32, usize>,
}

pub fn screen(source: &str, folder: &Path, budget: &mut Budget) -> Built<Screened> {
    budget.bytes.spend(source.len() as u64)?;
    if source.trim_start().is_empty() {
        return Err(fault("is empty"));
    } else if !source.trim_start().starts_with('<') {
        return Err(fault("is not XML; save it from Tiled as `.tmx`, `.tsx` or `.tx`"));
    }
    let mut reader = Reader::from_str(source);
    reader.expand_empty_elements(true);
    let mut screen = Screen {
        reader,
        folder,
        budget,
        output: Screened { text: String::new(), lines: HashMap::new() },
        line: 1,
        open: Vec::new(),
        infinite: false,
        first_gids: Vec::new(),
        encoding: Encoding::default(),
    };
    match screen.copy(source) {
        Ok(()) => Ok(screen.output),
        Err(error) => Err(error.on_line(screen.line)),
    }
}

pub fn fault(cause: impl ToString) -> SceneError {
    SceneError::new("", cause.to_string())
}

pub struct Tag {
    pub name: String,
    attributes: BTreeMap<String, String>,
}

impl Tag {
    pub fn new(start: &BytesStart) -> Built<Self> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut tag = Self { name: text(start.local_name().as_ref()), attributes: BTreeMap::new() };
        for (index, attribute) in start.attributes().enumerate() {
            let attribute = attribute.map_err(fault)?;
            let key = text(attribute.key.local_name().as_ref());
            tag.attributes.insert(key, attribute.unescape_value().map_err(fault)?.into());
            if index == MAX_ATTRIBUTES {
                return Err(fault(format!("a tag has more than {MAX_ATTRIBUTES} attributes")));
            }
        }
        let plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if let Some(name) =
            tag.attributes.keys().chain([&tag.name]).find(|name| name.is_empty() || !plain(name))
        {
            return Err(fault(format!("`{}` is not an XML name", brief(name))));
        }
        Ok(tag)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(String::as_str)
    }

    pub fn whole<T: std::str::FromStr>(&self, key: &str) -> Built<T> {
        let name = &self.name;
        let value = self.get(key).ok_or_else(|| fault(format!("<{name}> has no `{key}`")))?;
        value.parse().map_err(|_| {
            fault(format!("`{key}` of <{name}> is `{}`, not a whole number in range", brief(value)))
        })
    }

    fn set(&mut self, key: &str, value: &str) {
        self.attributes.insert(key.into(), value.into());
    }

    fn default(&mut self, key: &str, value: &str) {
        self.attributes.entry(key.into()).or_insert_with(|| value.into());
    }

    fn size(&self) -> Built<[u64; 2]> {
        Ok([self.whole::<u32>("width")?.into(), self.whole::<u32>("height")?.into()])
    }

    fn write(&self, end: &str, text: &mut String) {
        _ = write!(text, "<{}", self.name);
        for (key, value) in &self.attributes {
            let value = quick_xml::escape::escape(value).replace('\n', "&#10;");
            _ = write!(text, " {key}=\"{value}\"");
        }
        text.push_str(end);
    }
}

struct Screen<'a> {
    reader: Reader<&'a [u8]>,
    folder: &'a Path,
    budget: &'a mut Budget,
    output: Screened,
    line: usize,
    open: Vec<Tag>,
    infinite: bool,
    first_gids: Vec<u32>,
    /// That of the last `<data>`.
    encoding: Encoding,
}

impl Screen<'_> {
    fn copy(&mut self, source: &str) -> Built<()> {
        let (mut counted, mut finished) = (0, false);
        loop {
            let event = self.reader.read_event();
            let position = self.reader.buffer_position().clamp(counted, source.len());
            for _ in source.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n') {
                self.output.text.push('\n');
                self.line += 1;
            }
            counted = position;
            match event.map_err(fault)? {
                Event::Start(_) if finished => return Err(fault("goes on after its closing tag")),
                Event::Start(start) => self.element(&start)?,
                Event::End(_) => {
                    let tag = self.open.pop().ok_or_else(|| fault("has a stray closing tag"))?;
                    _ = write!(self.output.text, "</{}>", tag.name);
                    finished = self.open.is_empty();
                }
                Event::Text(text) if self.within("data") && !text.trim_ascii().is_empty() => {
                    return Err(fault("the map is infinite, but its tiles are not in chunks"));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        let unclosed =
            |tag: &Tag| Err(fault(format!("the file ends inside <{}>", brief(&tag.name))));
        self.open.last().map_or(Ok(()), unclosed)
    }

    fn within(&self, name: &str) -> bool {
        self.open.last().is_some_and(|parent| parent.name == name)
    }

    fn element(&mut self, start: &BytesStart) -> Built<()> {
        let mut tag = Tag::new(start)?;
        match tag.name.as_str() {
            name if UNUSED.contains(&name) => return self.skip(start),
            "map" if self.open.is_empty() => self.infinite = tag.get("infinite") == Some("1"),
            "tileset" if tag.get("source").is_some() && !self.open.is_empty() => {
                self.number_tileset(&tag)?;
                tag.attributes.retain(|key, _| key == "source" || key == "firstgid");
                tag.write("/>", &mut self.output.text);
                return self.skip(start);
            }
            "tileset" => self.tileset(&mut tag)?,
            "data" if self.within("layer") => {
                self.encoding = Encoding::of(&tag)?;
                tag.attributes.clear();
                tag.set("encoding", "csv");
                if let Some(layer) = self.open.last().filter(|_| !self.infinite) {
                    let [width, height] = layer.size()?;
                    self.budget.cells.spend(width.max(1) * height.max(1))?;
                    return self.cells(&tag, width * height);
                }
            }
            "chunk" if self.within("data") => return self.chunk(&tag),
            "tile" if self.within("data") => return Err(fault("a tile is outside any chunk")),
            "object" => self.object(&mut tag)?,
            "polygon" | "polyline" => {
                let points: Vec<_> = tag.get("points").unwrap_or("").split_whitespace().collect();
                tag.set("points", &points.join(" "));
            }
            // Tiled leaves these out for an image that is embedded, or that it cannot find.
            "image" => ["source", "width", "height"].iter().for_each(|key| tag.default(key, "0")),
            // The crate refuses a colour that is unset.
            "property" | "item" if tag.get("type") == Some("color") => tag.set("type", "string"),
            _ => {}
        }
        if self.open.len() == MAX_DEPTH {
            return Err(fault(format!("is nested past the limit of {MAX_DEPTH} levels")));
        }
        tag.write(">", &mut self.output.text);
        self.open.push(tag);
        Ok(())
    }

    fn skip(&mut self, start: &BytesStart) -> Built<()> {
        self.reader.read_to_end(start.name()).map(drop).map_err(fault)
    }

    fn tileset(&mut self, tag: &mut Tag) -> Built<()> {
        if !self.open.is_empty() {
            self.number_tileset(tag)?;
        }
        self.budget.tiles.spend(tag.whole::<u32>("tilecount")?.into())?;
        tag.whole::<u32>("tilewidth").and(tag.whole::<u32>("tileheight"))?;
        // It is unused here, and working it out can overflow.
        tag.default("columns", "0");
        Ok(())
    }

    fn number_tileset(&mut self, tag: &Tag) -> Built<()> {
        let first: u32 = tag.whole("firstgid")?;
        if self.within("template") && first != 1 {
            return Err(fault(format!("`firstgid` is {first}, but a template's must be 1")));
        } else if first == 0 || self.first_gids.last().is_some_and(|&last| first < last) {
            return Err(fault(format!("`firstgid` is {first}, but they must rise from 1")));
        } else if self.first_gids.len() == MAX_TILESETS {
            return Err(fault(format!("goes past the limit of {MAX_TILESETS} tilesets")));
        }
        self.first_gids.push(first);
        Ok(())
    }

    fn object(&mut self, tag: &mut Tag) -> Built<()> {
        // Tiled 1.9 wrote `class`, which the crate would let a template's `type` override.
        if let Some(class) = tag.attributes.remove("class") {
            tag.default("type", &class);
        }
        if tag.get("gid").is_some() {
            self.check_gid(tag.whole("gid")?)?;
        }
        if let Some(template) = tag.get("template") {
            let size = self.folder.join(template).metadata().map_or(0, |file| file.len());
            self.budget.bytes.spend(size)?;
        }
        let in_tileset = self.open.iter().any(|parent| parent.name == "tileset");
        if let Some(id) = tag.get("id").and_then(|id| id.parse().ok()).filter(|_| !in_tileset) {
            self.output.lines.insert(id, self.line);
        }
        Ok(())
    }

    fn check_gid(&self, gid: u32) -> Built<()> {
        let number = gid & !FLIPS;
        if number == 0 || self.first_gids.first().is_some_and(|&first| number >= first) {
            return Ok(());
        }
        Err(fault(format!("tile number {number} is in no tileset")))
    }

    fn chunk(&mut self, tag: &Tag) -> Built<()> {
        let [width, height] = tag.size()?;
        // They are stored in squares of 16.
        let stored = |side: u64| side.max(1).next_multiple_of(16);
        self.budget.cells.spend(stored(width).saturating_mul(stored(height)))?;
        let corner = [tag.whole::<i32>("x")?, tag.whole::<i32>("y")?];
        if corner.iter().any(|at| at.unsigned_abs() > MAX_CHUNK_DISTANCE) {
            return Err(fault(format!(
                "a chunk is over {MAX_CHUNK_DISTANCE} tiles from the origin"
            )));
        }
        self.cells(tag, width * height)
    }

    /// Copies an element that should hold `count` tiles.
    fn cells(&mut self, tag: &Tag, count: u64) -> Built<()> {
        let gids = cells::read(&mut self.reader, self.encoding, count)?;
        tag.write(">", &mut self.output.text);
        for gid in gids {
            self.check_gid(gid)?;
            _ = write!(self.output.text, "{gid},");
        }
        // The crate wants a number after the last comma, and never looks at a spare one.
        _ = write!(self.output.text, "0</{}>", tag.name);
        Ok(())
    }
}
