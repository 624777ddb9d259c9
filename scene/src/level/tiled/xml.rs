//! Parses `.tmx`, `.tsx` and `.tx` files.

use std::fmt::Write;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::element::{Element, MAX_DEPTH, fault, too_deep};
use crate::build::Built;

const MAX_ATTRIBUTES: usize = 64;
/// Any other element only affects drawing or editing, and is passed over with all that is in it.
const NAMES: [&str; 22] = [
    "map",
    "tileset",
    "template",
    "tile",
    "tileoffset",
    "image",
    "layer",
    "objectgroup",
    "imagelayer",
    "group",
    "data",
    "chunk",
    "object",
    "ellipse",
    "capsule",
    "point",
    "text",
    "polygon",
    "polyline",
    "properties",
    "property",
    "item",
];

pub fn parse(text: &str) -> Built<Element> {
    let mut parser = Parser { reader: Reader::from_str(text), text, counted: 0, line: 1 };
    parser.reader.expand_empty_elements(true);
    parser.root().map_err(|error| error.on_line(parser.line))
}

struct Parser<'a> {
    reader: Reader<&'a [u8]>,
    text: &'a str,
    /// The offset that `line` has been counted up to.
    counted: usize,
    line: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Built<Event<'a>> {
        let event = self.reader.read_event();
        let reached = self.reader.buffer_position().clamp(self.counted, self.text.len());
        let passed = &self.text.as_bytes()[self.counted..reached];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count();
        self.counted = reached;
        event.map_err(fault)
    }

    fn root(&mut self) -> Built<Element> {
        let mut root = None;
        loop {
            match self.next()? {
                Event::Start(_) if root.is_some() => {
                    return Err(fault("goes on after its closing tag"));
                }
                Event::Start(start) => root = self.element(&start, 1)?,
                Event::Eof => {
                    return root.ok_or_else(|| fault("holds no map, tileset or template"));
                }
                _ => {}
            }
        }
    }

    /// Reads up to the closing tag.
    fn element(&mut self, start: &BytesStart, depth: usize) -> Built<Option<Element>> {
        let Some(name) = NAMES.iter().find(|name| name.as_bytes() == start.local_name().as_ref())
        else {
            return self.reader.read_to_end(start.name()).map(|_| None).map_err(fault);
        };
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut element = Element::new(name, self.line);
        for attribute in start.attributes() {
            if element.attributes.len() == MAX_ATTRIBUTES {
                return Err(fault(format!("a tag has more than {MAX_ATTRIBUTES} attributes")));
            }
            let attribute = attribute.map_err(fault)?;
            let key = String::from_utf8_lossy(attribute.key.local_name().into_inner());
            element.set(&key, attribute.unescape_value().map_err(fault)?);
        }
        let holds_cells = matches!(*name, "data" | "chunk");
        let holds_text = holds_cells || matches!(*name, "property" | "item");
        loop {
            match self.next()? {
                Event::Start(start) => match self.element(&start, depth + 1)? {
                    // As text, a cell takes a few bytes.
                    Some(cell) if holds_cells && cell.name == "tile" => {
                        _ = write!(element.text, "{},", cell.whole::<u32>("gid")?.unwrap_or(0));
                    }
                    child => element.children.extend(child),
                },
                Event::Text(part) if holds_text => {
                    element.text += &part.unescape().map_err(fault)?
                }
                Event::CData(part) if holds_text => element.text += &String::from_utf8_lossy(&part),
                Event::End(_) => return Ok(Some(element)),
                Event::Eof => return Err(fault(format!("the file ends inside <{name}>"))),
                _ => {}
            }
        }
    }
}
