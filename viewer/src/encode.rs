//! Pictures as PNG and GIF files.

use std::io;
use std::time::Duration;

use crate::Renderer;
use crate::canvas::Canvas;

/// A GIF frame's colours are chosen from one pixel in this many.
const COLOR_SAMPLING: i32 = 10;

fn rgb(canvas: &Canvas) -> Vec<u8> {
    let channels = |pixel: &u32| {
        let [_, red, green, blue] = pixel.to_be_bytes();
        [red, green, blue]
    };
    canvas.pixels.iter().flat_map(channels).collect()
}

impl Renderer {
    /// The picture as the contents of a PNG file.
    pub fn png(&self) -> io::Result<Vec<u8>> {
        let (mut bytes, canvas) = (Vec::new(), &self.canvas);
        let mut encoder = png::Encoder::new(&mut bytes, canvas.width as u32, canvas.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Flat colours pack best as they are.
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb(canvas))?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// An animated GIF that loops, made in memory.
pub struct Gif {
    encoder: gif::Encoder<Vec<u8>>,
    size: (u16, u16),
}

impl Gif {
    /// One with no frames yet, for pictures of the size that `renderer` draws.
    pub fn new(renderer: &Renderer) -> io::Result<Self> {
        let size = size_of(renderer);
        let mut encoder =
            gif::Encoder::new(Vec::new(), size.0, size.1, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, size })
    }

    /// Adds the renderer's picture. It is shown for `duration`, rounded to hundredths of a second
    /// and at least two of them, which is the least that browsers honour.
    pub fn add(&mut self, renderer: &Renderer, duration: Duration) -> io::Result<()> {
        let (width, height) = self.size;
        if size_of(renderer) != self.size {
            return Err(io::Error::other(format!("each frame must be {width}x{height} pixels")));
        }
        let pixels = rgb(&renderer.canvas);
        let mut frame = gif::Frame::from_rgb_speed(width, height, &pixels, COLOR_SAMPLING);
        frame.delay = ((duration.as_secs_f64() * 100.0).round() as u16).max(2);
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    /// The contents of the file.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.encoder.into_inner().map_err(io::Error::other)
    }
}

fn size_of(renderer: &Renderer) -> (u16, u16) {
    (renderer.canvas.width as u16, renderer.canvas.height as u16)
}
