//! Notices that a scene's file has been saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use limpet2d_scene::Scene;

const PERIOD: Duration = Duration::from_millis(150);

type Loader = Box<dyn FnMut() -> Result<Scene, String>>;
/// When the file was modified, and its length. `None` while it is missing.
type Stamp = Option<(Option<SystemTime>, u64)>;

pub struct Watch {
    path: PathBuf,
    load: Loader,
    loaded: Stamp,
    seen: Stamp,
    waited: Duration,
}

impl Watch {
    pub fn new(path: PathBuf, load: Loader) -> Self {
        let loaded = stamp(&path);
        Self { path, load, loaded, seen: loaded, waited: Duration::ZERO }
    }

    /// Loads the file once it has changed and then held still, so that a save is not read midway.
    pub fn poll(&mut self, elapsed: Duration) -> Option<Result<Scene, String>> {
        self.waited += elapsed;
        if self.waited < PERIOD {
            return None;
        }
        self.waited = Duration::ZERO;
        let before = std::mem::replace(&mut self.seen, stamp(&self.path));
        (before == self.seen && self.seen != self.loaded).then(|| {
            self.loaded = self.seen;
            (self.load)()
        })
    }
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.modified().ok(), file.len()))
}
