//! The tree that both of Tiled's formats are parsed into. Its names are those of the XML.

use limpet2d::glam::{Vec2, vec2};

use crate::SceneError;
use crate::build::Built;
use crate::error::brief;

pub const MAX_DEPTH: usize = 64;

#[derive(Default)]
pub struct Element {
    pub name: &'static str,
    pub line: usize,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

pub fn fault(cause: impl ToString) -> SceneError {
    SceneError::new("", cause.to_string())
}

pub fn too_deep() -> SceneError {
    fault(format!("is nested past the limit of {MAX_DEPTH} levels"))
}

/// A whole number, which may be written with a decimal point.
pub fn whole<T: TryFrom<i64>>(text: &str) -> Option<T> {
    let number = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
    T::try_from(number as i64).ok()
}

impl Element {
    pub fn new(name: &'static str, line: usize) -> Self {
        Self { name, line, ..Self::default() }
    }

    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        self.attributes.push((key.into(), value.into()));
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Tiled 1.9 wrote `class` where the others write `type`.
    pub fn class(&self) -> Option<&str> {
        self.get("type").or(self.get("class"))
    }

    pub fn each(&self, name: &str) -> impl DoubleEndedIterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.each(name).next_back()
    }

    /// Places an error here, unless it has a place already.
    pub fn blame(&self, error: SceneError) -> SceneError {
        if error.file.is_some() { error } else { error.on_line(self.line) }
    }

    pub fn refuse<T>(&self, cause: impl ToString) -> Built<T> {
        Err(self.blame(fault(cause)))
    }

    fn parsed<T>(
        &self,
        key: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Built<Option<T>> {
        let Some(text) = self.get(key) else { return Ok(None) };
        match parse(text) {
            None => self.refuse(format!(
                "`{key}` of the {} is `{}`, not {wanted}",
                self.name,
                brief(text)
            )),
            value => Ok(value),
        }
    }

    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Built<Option<T>> {
        self.parsed(key, "a whole number in range", whole)
    }

    pub fn needed<T: TryFrom<i64>>(&self, key: &str) -> Built<T> {
        self.whole(key)?
            .map_or_else(|| self.refuse(format!("the {} has no `{key}`", self.name)), Ok)
    }

    pub fn number(&self, key: &str, default: f32) -> Built<f32> {
        Ok(self.parsed(key, "a number", |text| text.trim().parse().ok())?.unwrap_or(default))
    }

    pub fn pair(&self, [x, y]: [&str; 2], default: Vec2) -> Built<Vec2> {
        Ok(vec2(self.number(x, default.x)?, self.number(y, default.y)?))
    }

    /// The value of the word that `key` holds. The first choice is the default.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Built<T> {
        let find = |text: &str| choices.iter().find(|choice| choice.0 == text).map(|found| found.1);
        Ok(self.parsed(key, "a word that Tiled writes", find)?.unwrap_or(choices[0].1))
    }
}
