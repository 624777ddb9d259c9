//! Reads a file's text, however an editor encoded it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::SceneError;

/// The text of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<String, SceneError> {
    let mut bytes = Vec::new();
    open(path, limit)?.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    } else if bytes.starts_with(b"LIMPET2D") {
        return Err(SceneError::new("", "is a snapshot, which is resumed and not loaded"));
    }
    decode(bytes)
}

pub fn too_large(limit: u64) -> SceneError {
    SceneError::new("", format!("is larger than the limit of {} MiB", limit >> 20))
}

/// Opens a file, unless it has more than `limit` bytes. A pipe does not tell its size.
pub fn open(path: &Path, limit: u64) -> Result<File, SceneError> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit {
        Err(too_large(limit))
    } else {
        Ok(file)
    }
}

fn unreadable(error: std::io::Error) -> SceneError {
    SceneError::new("", format!("cannot be read: {error}"))
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark.
fn decode(mut bytes: Vec<u8>) -> Result<String, SceneError> {
    // A scene starts with an ASCII character, so a zero byte gives unmarked UTF-16 away.
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or(match bytes[..] {
        [0, 1..=255, ..] => (UTF_16BE, 0),
        [1..=255, 0, ..] => (UTF_16LE, 0),
        _ => (UTF_8, 0),
    });
    bytes.drain(..mark);
    if encoding != UTF_8 {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        let text = text.filter(|text| !text.contains('\0'));
        return text.map(String::from).ok_or_else(|| {
            SceneError::new("", "is neither UTF-8 nor UTF-16 text; save it as UTF-8")
        });
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let error = SceneError::new("", "holds a byte that is not UTF-8; save the file as UTF-8");
        SceneError { position: Some(position_of(&valid, valid.len())), ..error }
    })
}

/// The line and column of a byte offset.
pub fn position_of(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}
