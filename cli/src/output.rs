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

/// One spelling of a path, which need not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let in_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file beside `path`. Unlike a temporary file's, its permissions are the usual ones.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let create = |draft: &Path| File::create_new(draft);
    tempfile::Builder::new().prefix(".limpet2d").make_in(folder_of(path), create)
}

/// Refuses an output that cannot be written, and changes no file.
pub fn ensure_writable(path: &Path) -> Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        bail!("{}: it is a folder", cannot_write(path));
    }
    let tried = match path.metadata() {
        Ok(found) if found.is_file() => File::options().write(true).open(path).map(drop),
        // Opening a pipe would wait for its reader, and closing it would end the reading.
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound => draft_of(path).map(drop),
        Err(error) => Err(error),
    };
    tried.with_context(|| cannot_write(path))
}

/// Refuses an output that would overwrite an input or another output.
pub fn ensure_distinct(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<()> {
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

/// A file that is replaced whole or not at all. A pipe or a device is written directly.
pub struct Replacement {
    path: PathBuf,
}

impl Replacement {
    /// Leaves nothing on disk, in case the program is killed before it commits.
    pub fn prepare(path: &Path) -> Result<Self> {
        ensure_writable(path)?;
        if path.is_file() {
            draft_of(&resolve(path)).with_context(|| cannot_write(path))?;
        }
        Ok(Self { path: path.into() })
    }

    pub fn commit(self, bytes: &[u8]) -> Result<()> {
        self.replace(bytes).with_context(|| cannot_write(&self.path))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let old = self.path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return unless_closed(std::fs::write(&self.path, bytes));
        }
        let target = resolve(&self.path);
        let mut draft = draft_of(&target)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|error| error.error)
    }
}
