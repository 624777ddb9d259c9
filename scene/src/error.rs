use std::fmt;
use std::path::{Path, PathBuf};

use limpet2d::Invalid;

/// Why a scene could not be loaded. It prints as `file:line:column: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The file, if the scene came from one.
    pub file: Option<PathBuf>,
    /// The line and the column, both from 1, if they are known.
    pub position: Option<(usize, usize)>,
    /// The keys that lead to the fault, such as `bodies[2].shapes[0].circle`. It may be empty.
    pub place: String,
    /// What is wrong.
    pub cause: String,
}

impl SceneError {
    pub(crate) fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { file: None, position: None, place: place.into(), cause: cause.into() }
    }

    /// The same error, in a key of `parent`. One in an included file keeps its own place.
    pub(crate) fn within(self, parent: impl fmt::Display) -> Self {
        if self.file.is_some() {
            return self;
        }
        let dot = if self.place.is_empty() { "" } else { "." };
        Self { place: format!("{parent}{dot}{}", self.place), ..self }
    }

    /// The same error, at the start of a line.
    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { position: self.position.or(Some((line, 1))), ..self }
    }

    /// Names the file, unless an included one is already named.
    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(file.into())), ..self }
    }
}

impl From<Invalid> for SceneError {
    fn from(invalid: Invalid) -> Self {
        Self::new(invalid.field, invalid.reason)
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map(|file| file.display().to_string());
        let position = self.position.map(|(line, column)| format!("{line}:{column}"));
        let source = file.into_iter().chain(position).collect::<Vec<_>>().join(":");
        let parts = [&source, &self.place, &self.cause].map(String::as_str);
        let line = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        f.write_str(&printable(&line))
    }
}

/// A file's own text must not reach a terminal as control codes.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}

/// As much of a name as a message needs.
pub(crate) fn brief(name: &str) -> &str {
    &name[..name.floor_char_boundary(80)]
}

impl std::error::Error for SceneError {}

/// The candidate that is spelt most like `word`.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    let scored = candidates
        .take(100_000)
        .map(|candidate| (strsim::jaro_winkler(&word, brief(candidate)), candidate));
    scored
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}
