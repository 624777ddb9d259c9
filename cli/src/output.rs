//! Writing that survives closed pipes, and files that are opened before the work starts.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

/// A reader that has gone has had all that it wanted.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    unless_closed(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
        .context("cannot write the standard output")
}

/// Writes a line to standard error, where a failure cannot be reported.
pub fn note(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Refuses an output that would overwrite an input or another output.
pub fn ensure_distinct(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<()> {
    let resolve = |path: &Path| {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
    };
    let mut taken: Vec<PathBuf> = inputs.iter().flatten().map(|path| resolve(path)).collect();
    for path in outputs.iter().flatten().filter(|path| path.is_file() || !path.exists()) {
        if taken.contains(&resolve(path)) {
            bail!("{}: it is also an input or another output", cannot_write(path));
        }
        taken.push(resolve(path));
    }
    Ok(())
}

/// A file that is written as the run goes.
pub struct Stream {
    path: PathBuf,
    writer: BufWriter<File>,
}

impl Stream {
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), writer: BufWriter::new(file) })
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        unless_closed(self.writer.write_all(text.as_bytes()))
            .with_context(|| cannot_write(&self.path))
    }

    pub fn line(&mut self, value: &serde_json::Value) -> Result<()> {
        self.write(&format!("{value}\n"))
    }

    pub fn finish(mut self) -> Result<()> {
        unless_closed(self.writer.flush()).with_context(|| cannot_write(&self.path))
    }
}

/// A file that is replaced whole or not at all.
pub struct Replacement {
    path: PathBuf,
    /// `None` for a pipe or a device, which is written directly.
    draft: Option<NamedTempFile>,
}

impl Replacement {
    pub fn prepare(path: &Path) -> Result<Self> {
        if path.is_dir() {
            bail!("{}: it is a folder", cannot_write(path));
        }
        if path.exists() && !path.is_file() {
            return Ok(Self { path: path.into(), draft: None });
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        // Unlike a temporary file's, its permissions are the usual ones.
        let draft = tempfile::Builder::new()
            .prefix(".limpet2d")
            .make_in(folder, |draft| File::create_new(draft));
        Ok(Self { draft: Some(draft.with_context(|| cannot_write(path))?), path: target })
    }

    pub fn commit(self, bytes: &[u8]) -> Result<()> {
        let written = match self.draft {
            None => unless_closed(std::fs::write(&self.path, bytes)),
            Some(mut draft) => (draft.write_all(bytes).and_then(|()| draft.as_file().sync_all()))
                .and_then(|()| draft.persist(&self.path).map(drop).map_err(|error| error.error)),
        };
        written.with_context(|| cannot_write(&self.path))
    }
}
