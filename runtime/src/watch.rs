//! Swaps edited shaders into a running renderer, after the same checks that the build makes.

mod user;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use shaderpact_guard::{Config, Format, Guard, Report};

use self::user::UserShaders;
use crate::Renderer;
use crate::vulkan::CheckedShaders;

const POLL_PERIOD: Duration = Duration::from_millis(200);

/// Why shaders were not swapped in. It displays as a compiler's error.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReloadError {
    /// The `guard.toml` cannot be read.
    #[error("{0}")]
    Config(String),
    /// A shader does not compile, breaks a rule of the guard, or needs what the running program does not supply.
    #[error("{0}")]
    Refused(String),
    /// The shaders passed, and the renderer failed to take them.
    #[error(transparent)]
    Renderer(#[from] crate::Error),
}

/// Recompiles shaders when their files change: the renderer's own, and the crate's that it has drawn with. It needs the
/// feature `watch`.
///
/// Shaders are swapped in only if the guard passes them, they need nothing that the running program does not supply,
/// and the contract still gives the constants and structs that it was compiled with.
///
/// ```
/// use shaderpact_runtime::{Options, Renderer, ShaderWatcher};
///
/// let mut renderer = Renderer::new(Options::default())?;
/// let mut watcher = ShaderWatcher::new(None)?;
/// // Once a frame:
/// if let Some(Err(findings)) = watcher.poll(&mut renderer) {
///     eprintln!("{findings}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ShaderWatcher {
    config: Option<PathBuf>,
    files: Vec<PathBuf>,
    /// The files' stamps when they were last compiled. It is empty until then.
    compiled: Vec<Stamp>,
    next_poll: Instant,
    watches_renderer: bool,
    user: UserShaders,
}

/// A file's modification time and length, or `None` if it cannot be read.
type Stamp = Option<(SystemTime, u64)>;

impl ShaderWatcher {
    /// Watches the shaders of a `guard.toml`. The default is the one that this crate was built from.
    pub fn new(config: Option<&Path>) -> Result<Self, ReloadError> {
        let config = config.map(Path::to_owned);
        let watcher = Self { config, watches_renderer: true, ..Self::for_user_shaders() };
        watcher.guard().map(|_| watcher)
    }

    /// Watches only the shaders of [`include_shaders!`](crate::include_shaders), where they were built from.
    pub fn for_user_shaders() -> Self {
        Self {
            config: None,
            files: Vec::new(),
            compiled: Vec::new(),
            next_poll: Instant::now(),
            watches_renderer: false,
            user: UserShaders::default(),
        }
    }

    /// Call this between frames. It checks the files at most five times a second. On the first call, and when a file
    /// has changed, it says whether the shaders were swapped in or why not. After a refusal the renderer draws as
    /// before.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Option<Result<(), ReloadError>> {
        if Instant::now() < self.next_poll {
            return None;
        }
        self.next_poll = Instant::now() + POLL_PERIOD;
        self.poll_renderer(renderer).or_else(|| Some(self.user.poll(renderer)?.map_err(ReloadError::Refused)))
    }

    fn poll_renderer(&mut self, renderer: &mut Renderer) -> Option<Result<(), ReloadError>> {
        if !self.watches_renderer || !self.compiled.is_empty() && stamps(&self.files) == self.compiled {
            return None;
        }
        let guard = self.guard();
        // A broken tree may not reveal all its inputs, so files are only ever added to the list.
        self.files.extend(guard.iter().flat_map(Guard::inputs).chain(self.config.clone()));
        self.files.sort();
        self.files.dedup();
        self.compiled = stamps(&self.files);
        let modules = guard.and_then(|guard| CheckedShaders::new(&guard).map_err(ReloadError::Refused));
        // If a file was saved during the check, the result may mix two versions. The next poll compiles again.
        (stamps(&self.files) == self.compiled).then(|| Ok(renderer.set_shaders(modules?)?))
    }

    fn guard(&self) -> Result<Guard, ReloadError> {
        let own = Path::new(env!("SHADERPACT_CONFIG"));
        let path = self.config.as_deref().unwrap_or(own);
        let describe = |error| Report::from(error).render(Format::Human, path.parent().unwrap_or(path), false);
        let guard = Guard::new(Config::load(path).map_err(describe).map_err(ReloadError::Config)?);
        Ok(if self.config.is_none() { guard.host([env!("SHADERPACT_HOST")]) } else { guard })
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |file: &PathBuf| file.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    files.iter().map(stamp).collect()
}
