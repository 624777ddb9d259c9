//! Hands screened files to the `tiled` crate, and follows its reading to place its errors.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::budget::{Budget, MAX_BYTES};
use super::screen::screen;
use crate::build::Built;
use crate::{SceneError, text};

/// A map, a template, its tileset and a template in that make four.
const MAX_OPEN_FILES: usize = 8;

pub struct Loaded {
    pub map: tiled::Map,
    /// The line of each object, by its id.
    pub lines: HashMap<u32, usize>,
    pub files: Vec<PathBuf>,
}

#[derive(Default)]
struct Progress {
    files: Vec<PathBuf>,
    /// The files that are being read, each from within the one before.
    open: Vec<PathBuf>,
    /// The index in `files` and the line of the last tag that was read.
    reached: (usize, usize),
    lines: HashMap<u32, usize>,
}

pub fn load(path: &Path, budget: &mut Budget) -> Built<Loaded> {
    let progress = RefCell::new(Progress::default());
    let map = tiled::Loader::with_reader(Opener { progress: &progress, budget }).load_tmx_map(path);
    let Progress { files, reached: (file, line), lines, .. } = progress.into_inner();
    let error = match map {
        Ok(map) => return Ok(Loaded { map, lines, files }),
        Err(tiled::Error::ResourceLoadingError { err, .. }) => match err.downcast::<SceneError>() {
            Ok(error) => *error,
            Err(other) => SceneError::new("", other.to_string()),
        },
        Err(other) => SceneError::new("", other.to_string()),
    };
    Err(match files.get(file) {
        Some(file) if error.file.is_none() => error.on_line(line).in_file(file),
        _ => error,
    })
}

struct Opener<'a> {
    progress: &'a RefCell<Progress>,
    budget: &'a mut Budget,
}

impl<'a> tiled::ResourceReader for Opener<'a> {
    type Resource = Document<'a>;
    type Error = SceneError;

    fn read_from(&mut self, path: &Path) -> Built<Document<'a>> {
        let mut progress = self.progress.borrow_mut();
        let refuse = |cause: &str| SceneError::new("", format!("`{}` {cause}", path.display()));
        let real =
            path.canonicalize().map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        if !real.is_file() {
            return Err(refuse("is not an ordinary file"));
        } else if progress.open.contains(&real) {
            return Err(refuse("includes itself"));
        } else if progress.open.len() == MAX_OPEN_FILES {
            return Err(refuse(&format!("is included more than {MAX_OPEN_FILES} files deep")));
        }
        self.budget.files.spend(1)?;
        let screened = text::read(path, MAX_BYTES)
            .and_then(|text| screen(&text, path.parent().unwrap_or(path), self.budget))
            .map_err(|error| error.in_file(path))?;
        let index = progress.files.len();
        if index == 0 {
            progress.lines = screened.lines;
        }
        progress.open.push(real);
        progress.files.push(path.into());
        Ok(Document { progress: self.progress, index, text: screened.text, offset: 0, line: 1 })
    }
}

struct Document<'a> {
    progress: &'a RefCell<Progress>,
    index: usize,
    text: String,
    offset: usize,
    line: usize,
}

/// Gives one tag at a time, so that the parser is never ahead of `reached`.
impl Read for Document<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = &self.text.as_bytes()[self.offset..];
        let mut tags = rest[..rest.len().min(buffer.len())].split_inclusive(|&byte| byte == b'>');
        let tag = tags.next().unwrap_or_default();
        buffer[..tag.len()].copy_from_slice(tag);
        self.offset += tag.len();
        self.line += tag.iter().filter(|&&byte| byte == b'\n').count();
        self.progress.borrow_mut().reached = (self.index, self.line);
        Ok(tag.len())
    }
}

impl Drop for Document<'_> {
    fn drop(&mut self) {
        self.progress.borrow_mut().open.pop();
    }
}
