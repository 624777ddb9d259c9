//! Parses JSON or TOML into a scene's description, with errors that say where and what was meant.

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::DeserializeSeed;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use crate::SceneError;
use crate::format::{SceneFile, Table, VERSION, Whole, unknown_key};
use crate::locate::Finder;
use crate::text::{position_of, too_large};

/// The most tables in a file: a table takes hundreds of bytes of memory, and three of text.
const MAX_TABLES: usize = 8_000_000;

/// A parser quotes the value that it refuses, which can be of any length.
const MAX_MESSAGE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
}

impl Syntax {
    /// A million projectiles take about 70 MB. TOML can need 40 times its size in memory.
    pub fn max_bytes(self) -> u64 {
        match self {
            Self::Json => 1 << 30,
            Self::Toml => 256 << 20,
        }
    }
}

/// A scene's text, kept to find the line of a fault that shows only after parsing.
pub struct Source {
    text: String,
    syntax: Syntax,
}

impl Source {
    pub fn new(mut text: String, syntax: Syntax) -> Result<Self, SceneError> {
        if text.len() as u64 > syntax.max_bytes() {
            return Err(too_large(syntax.max_bytes()));
        }
        let headers = if syntax == Syntax::Toml { text.matches("]]").count() } else { 0 };
        if headers + text.bytes().filter(|&byte| byte == b'{').count() > MAX_TABLES {
            return Err(SceneError::new("", format!("is past the limit of {MAX_TABLES} tables")));
        }
        if text.contains('\r') && !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        if syntax == Syntax::Json {
            blank_comments(&mut text)?;
        }
        let start = text.trim_start();
        if start.is_empty() {
            return Err(SceneError::new("", "is empty"));
        }
        if syntax == Syntax::Json && !start.starts_with('{') {
            let error = SceneError::new("", "must be one JSON object, which starts with `{`");
            return Err(SceneError {
                position: Some(position_of(&text, text.len() - start.len())),
                ..error
            });
        }
        Ok(Self { text, syntax })
    }

    pub fn parse(&self) -> Result<SceneFile, SceneError> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Whole<u32>>,
        }
        let parsed = self.read(PhantomData::<SceneFile>);
        // A later version's new keys would otherwise be reported as typing errors.
        let version = match &parsed {
            Ok(file) => file.version,
            Err(_) => self.read(PhantomData::<Header>).ok().and_then(|header| header.version),
        };
        check_version(version).map_err(|error| self.locate(error))?;
        parsed
    }

    /// Its tables, unchecked.
    pub fn tables(&self) -> Result<Value, SceneError> {
        match self.syntax {
            Syntax::Json => self.read(PhantomData),
            Syntax::Toml => self.read(PhantomData).map(json_of),
        }
    }

    /// Whether a text that is no scene was meant as Tiled's JSON. It need not parse, and old maps have no `type`.
    pub fn is_from_tiled(&self) -> bool {
        self.syntax == Syntax::Json
            && ["\"tilewidth\"", "\"tilesets\""].iter().any(|key| self.text.contains(key))
    }

    /// Word processors and web pages put these where a plain space or quote was meant.
    fn is_near_odd_character(&self, (line, column): (usize, usize)) -> bool {
        let line = self.text.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
        let mut near = line.chars().skip(column.saturating_sub(3)).take(5);
        near.any(|c| "\u{a0}\u{200b}\u{202f}\u{3000}\u{feff}“”‘’".contains(c))
    }

    /// Adds the line and column of an error's place.
    pub fn locate(&self, error: SceneError) -> SceneError {
        if error.position.is_some() || error.file.is_some() {
            return error;
        }
        SceneError {
            position: self.read(Finder::new(&error.place)).err().and_then(|found| found.position),
            ..error
        }
    }

    fn read<T, S: for<'de> DeserializeSeed<'de, Value = T>>(
        &self,
        seed: S,
    ) -> Result<T, SceneError> {
        let mut track = serde_path_to_error::Track::new();
        let result = match self.syntax {
            Syntax::Json => {
                let mut json = serde_json::Deserializer::from_str(&self.text);
                let value =
                    seed.deserialize(serde_path_to_error::Deserializer::new(&mut json, &mut track));
                value
                    .and_then(|value| json.end().map(|()| value))
                    .map_err(|error| json_fault(&self.text, &error))
            }
            Syntax::Toml => toml::Deserializer::parse(&self.text)
                .and_then(|toml| {
                    seed.deserialize(serde_path_to_error::Deserializer::new(toml, &mut track))
                })
                .map_err(|error| SceneError {
                    position: error.span().map(|span| position_of(&self.text, span.start)),
                    ..SceneError::new("", error.message())
                }),
        };
        result.map_err(|SceneError { position, cause, .. }| {
            let mut error = explain(SceneFile::NAME, &track.path(), &cause);
            if position.is_some_and(|position| self.is_near_odd_character(position)) {
                error.cause += "; this line has a curly quote or an invisible character";
            }
            SceneError { position, ..error }
        })
    }
}

/// JSON has no infinity, and null would mean a key's default. The greatest double overflows a single instead.
fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::Float(number) => number.clamp(f64::MIN, f64::MAX).into(),
        toml::Value::Array(items) => items.into_iter().map(json_of).collect(),
        toml::Value::Table(keys) => keys.into_iter().map(|(key, it)| (key, json_of(it))).collect(),
        other => serde_json::json!(other),
    }
}

pub fn check_version(version: Option<Whole<u32>>) -> Result<(), SceneError> {
    match version {
        Some(Whole(version)) if version != VERSION => Err(SceneError::new(
            "version",
            format!("is {version}, but this build reads version {VERSION}"),
        )),
        _ => Ok(()),
    }
}

/// Reads a table that is already in memory.
pub fn from_value<T: Table>(value: &Value) -> Result<T, SceneError> {
    // Keeping track of the place costs more than reading, so it waits for a fault.
    T::deserialize(value).or_else(|_| {
        serde_path_to_error::deserialize(value)
            .map_err(|error| explain(T::NAME, error.path(), &error.inner().to_string()))
    })
}

/// The JSON parser's error, with its column in characters, as an editor counts, and not in bytes.
pub fn json_fault(text: &str, error: &serde_json::Error) -> SceneError {
    let (message, line, byte) = (error.to_string(), error.line(), error.column());
    let cause = match message.strip_suffix(&format!(" at line {line} column {byte}")) {
        _ if error.is_eof() => "the file ends too soon",
        bare => bare.unwrap_or(&message),
    };
    let content = text.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
    let column = position_of(content, byte.saturating_sub(1)).1;
    SceneError { position: Some((line, column)), ..SceneError::new("", cause) }
}

/// Turns comments and trailing commas into spaces, so that positions hold.
pub fn blank_comments(text: &mut String) -> Result<(), SceneError> {
    let original = text.clone();
    // Only a comment that never ends would take this line with it.
    text.push_str("\n.");
    let stripped = json_strip_comments::strip(text);
    let swallowed = text.pop() != Some('.');
    text.pop();
    let (offset, cause) = if stripped.is_err() {
        let blanked =
            original.bytes().zip(text.bytes()).rposition(|(old, new)| old == b'/' && new != old);
        (blanked.unwrap_or(0), "has a `/` that starts no comment")
    } else if swallowed {
        let end = text.trim_end().len();
        (end + original[end..].find("/*").unwrap_or(0), "has a comment that never ends")
    } else {
        return Ok(());
    };
    Err(SceneError { position: Some(position_of(&original, offset)), ..SceneError::new("", cause) })
}

/// The error for a parser's `message` about the value at `path`, from the table named `root`.
pub fn explain(root: &str, path: &Path, message: &str) -> SceneError {
    /// The format's words for Rust's.
    const TERMS: [(&str, &str); 3] = [
        ("expected f32", "expected a number"),
        ("a sequence", "a list"),
        ("duplicate field", "duplicate key"),
    ];
    let keys = Vec::from_iter(path.iter().filter_map(|segment| match segment {
        Segment::Map { key } => Some(key.as_str()),
        Segment::Seq { .. } | Segment::Enum { .. } | Segment::Unknown => None,
    }));
    let cause = unknown_key(root, &keys).unwrap_or_else(|| {
        let message = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)];
        TERMS.iter().fold(message.into(), |message: String, (from, to)| message.replace(from, to))
    });
    SceneError::new(path.to_string().trim_end_matches(['.', '?']), cause)
}
