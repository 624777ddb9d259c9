use limpet2d::{Invalid, SnapshotError};
use limpet2d_scene::SceneError;

/// Why a call was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A fault in a scene or one of its tables.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// A value that cannot be simulated.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The state cannot be saved.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// An id or a name that stands for nothing.
    #[error("{0}")]
    Missing(String),
    /// Any other bad argument.
    #[error("{0}")]
    Argument(String),
}

/// The outcome of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// The one of `items` that is called `name`, which is a `noun`.
pub fn lookup<'a, T>(
    noun: &str,
    name: &str,
    items: &'a [T],
    name_of: impl Fn(&T) -> &str,
) -> Result<&'a T> {
    items.iter().find(|item| name_of(item) == name).ok_or_else(|| {
        let known = Vec::from_iter(items.iter().map(&name_of)).join(", ");
        Error::Argument(format!("no {noun} is called {name:?}; there are: {known}"))
    })
}

/// Refuses an array that has not `rows` of `width` finite numbers.
pub fn check_array<T: Copy + Into<f64>>(
    name: &str,
    values: &[T],
    rows: usize,
    width: usize,
) -> Result<()> {
    if Some(values.len()) != rows.checked_mul(width) {
        let count = values.len();
        return Err(Error::Argument(format!(
            "{name}: has {count} numbers, but needs {width} for each of {rows} rows"
        )));
    }
    match values.iter().position(|&value| !value.into().is_finite()) {
        Some(place) => {
            Err(Error::Argument(format!("{name}[{}]: is not a finite number", place / width)))
        }
        None => Ok(()),
    }
}
