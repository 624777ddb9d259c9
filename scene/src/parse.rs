//! Parses JSON or TOML into a scene's description, with errors that say where and what was meant.

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::DeserializeSeed;

use crate::error::nearest;
use crate::format::{SceneFile, VERSION, Whole};
use crate::locate::Finder;
use crate::text::{position_of, too_large};
use crate::{SceneError, batches};

/// The most tables in a file: a table takes hundreds of bytes of memory, and three of text.
const MAX_TABLES: usize = 8_000_000;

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
        let batched = if self.syntax == Syntax::Toml { batches::parse(&self.text) } else { None };
        let parsed = batched.map_or_else(|| self.read(PhantomData::<SceneFile>), Ok);
        // A later version's new keys would otherwise be reported as typing errors.
        let version = match &parsed {
            Ok(file) => file.version,
            Err(_) => self.read(PhantomData::<Header>).ok().and_then(|header| header.version),
        };
        match version {
            Some(Whole(version)) if version != VERSION => Err(self.locate(SceneError::new(
                "version",
                format!("is {version}, but this build reads version {VERSION}"),
            ))),
            _ => parsed.map_err(|error| self.unless_from_tiled(error)),
        }
    }

    /// Tiled's JSON would otherwise be reported as a scene with a typing error.
    fn unless_from_tiled(&self, error: SceneError) -> SceneError {
        if !self.text.contains("\"tiledversion\"") {
            return error;
        }
        SceneError::new("", "is in Tiled's JSON format; save the map as `.tmx`")
    }

    /// The JSON parser's columns count bytes, and an editor's count characters.
    fn json_position(&self, error: &serde_json::Error) -> (usize, usize) {
        let line = self.text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
        (error.line(), position_of(line, error.column().saturating_sub(1)).1)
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
                value.and_then(|value| json.end().map(|()| value)).map_err(|error| {
                    let (message, position) = (error.to_string(), self.json_position(&error));
                    let message = message
                        .rsplit_once(" at line ")
                        .map_or(&message[..], |(message, _)| message);
                    (message.replace("EOF while parsing", "the file ends inside"), Some(position))
                })
            }
            Syntax::Toml => toml::Deserializer::parse(&self.text)
                .and_then(|toml| {
                    seed.deserialize(serde_path_to_error::Deserializer::new(toml, &mut track))
                })
                .map_err(|error| {
                    (
                        error.message().into(),
                        error.span().map(|span| position_of(&self.text, span.start)),
                    )
                }),
        };
        result.map_err(|(message, position)| {
            let (place, mut cause) = (track.path().to_string(), reword(&message));
            if position.is_some_and(|position| self.is_near_odd_character(position)) {
                cause += "; this line has a curly quote or an invisible character";
            }
            SceneError { position, ..SceneError::new(place.trim_end_matches(['.', '?']), cause) }
        })
    }
}

/// Turns comments and trailing commas into spaces, so that positions hold.
fn blank_comments(text: &mut String) -> Result<(), SceneError> {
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

/// Puts serde's message in the words of the scene format, and suggests the nearest known word.
pub fn reword(message: &str) -> String {
    let message =
        if message.len() > 2000 { &message[..message.floor_char_boundary(200)] } else { message };
    for (prefix, noun) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((word, known)) =
            message.strip_prefix(prefix).and_then(|rest| rest.rsplit_once("`, expected"))
        {
            let hint = nearest(word, known.split('`').skip(1).step_by(2)).unwrap_or_default();
            return format!("unknown {noun} `{word}`; the nearest is `{hint}`");
        }
    }
    let swaps = [
        (" field `", " key `"),
        ("expected f32", "expected a number"),
        ("expected a JSON number", "expected a whole number"),
        ("floating point `", "number `"),
        ("expected value", "expected a number, a string in double quotes, a list or a table"),
        ("trailing characters", "goes on after the scene's closing `}`"),
        ("a sequence", "a list"),
        ("type: sequence", "type: list"),
        ("type: map", "type: table"),
    ];
    swaps.iter().fold(message.into(), |message: String, (from, to)| message.replace(from, to))
}
