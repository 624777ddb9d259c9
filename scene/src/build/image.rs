//! Shapes from the alpha channel of a picture.

use std::io::BufReader;

use limpet2d::{Region, Shape};

use super::{Builder, Built, needed};
use crate::{SceneError, format, level, text};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_PIXELS: u64 = 1 << 26;
/// Of rows' changes between clear and solid. A picture with more is noise, and would take minutes.
const MAX_EDGES: usize = 2_000_000;

impl Builder {
    pub(super) fn image(&mut self, table: &format::Image) -> Built<Shape> {
        let scale = level::checked_scale(*needed("pixels_per_metre", &table.pixels_per_metre)?)?;
        let path = self.folder.join(needed("file", &table.file)?);
        let wrong = |cause: &dyn std::fmt::Display| {
            SceneError::new("file", format!("`{}` {cause}", path.display()))
        };
        let unreadable =
            |error: png::DecodingError| wrong(&format_args!("is not a whole PNG picture: {error}"));
        let mut decoder = png::Decoder::new(BufReader::new(
            text::open(&path, MAX_FILE_BYTES).map_err(|error| wrong(&error.cause))?,
        ));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let ((width, height), channels) =
            (reader.info().size(), reader.output_color_type().0.samples());
        let (Ok(columns), Ok(rows), true) = (
            u16::try_from(width),
            u16::try_from(height),
            u64::from(width) * u64::from(height) <= MAX_PIXELS,
        ) else {
            return Err(wrong(&format_args!(
                "is {width} × {height}; the limit is 65535 a side, and {MAX_PIXELS} pixels"
            )));
        };
        if channels % 2 != 0 {
            return Err(wrong(&"has no alpha channel, so nothing in it is clear"));
        }
        let mut bytes = vec![0; width as usize * height as usize * channels];
        reader.next_frame(&mut bytes).map_err(unreadable)?;
        let solid = Vec::from_iter(bytes.chunks(channels).map(|pixel| pixel[channels - 1] >= 128));
        if !solid.contains(&true) {
            return Err(wrong(&"has no pixel that is half opaque or more"));
        } else if solid.windows(2).filter(|pair| pair[0] != pair[1]).count() > MAX_EDGES {
            return Err(wrong(&format_args!(
                "changes between clear and opaque over {MAX_EDGES} times along its rows"
            )));
        }
        let region = Region::from_mask([columns, rows], self.length_unit() / scale, |x, y| {
            solid[usize::from(y) * usize::from(columns) + usize::from(x)]
        });
        let region = region.map_err(|error| {
            SceneError::new(
                "pixels_per_metre",
                format!("gives a pixel whose size {}", error.reason),
            )
        })?;
        self.files.push(path);
        Ok(Shape::region(region))
    }
}
