//! Starts runners, reduces their samples to figures, and keeps a suite's results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::method::Result;
use crate::runner::Mode;
use crate::scenes::Glb;

/// The options that every suite takes.
#[derive(clap::Args)]
pub struct SuiteOptions {
    /// Only the scenes with one of these as whole words of their names: `small`, `static`, `large-all`
    #[arg(long, value_delimiter = ',')]
    scenes: Vec<String>,
    /// The most frames that a run times. Every animation loops after 600
    #[arg(long, default_value_t = 600)]
    frames: usize,
    /// The most seconds that a run times
    #[arg(long, default_value_t = 15.0)]
    seconds: f64,
    /// Frames drawn before timing starts
    #[arg(long, default_value_t = 10)]
    warm_up: usize,
    #[arg(long, default_value_t = 1920)]
    width: u32,
    #[arg(long, default_value_t = 1080)]
    height: u32,
    /// The folder for the tables, the JSON and the pictures
    #[arg(long, default_value = "target/bench")]
    out: PathBuf,
}

/// A renderer to measure. A peer comes with the path of its runner.
#[derive(Clone, Copy)]
pub enum Contender<'a> {
    Shaderpact,
    Godot(&'a Path),
    Bevy(&'a Path),
}

impl Contender<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shaderpact => "shaderpact",
            Self::Godot(_) => "godot",
            Self::Bevy(_) => "bevy",
        }
    }

    /// Whether its runner implements a mode.
    pub fn supports(self, mode: Mode) -> bool {
        match self {
            Self::Shaderpact => true,
            Self::Godot(_) => matches!(mode, Mode::Shadows | Mode::NoShadows | Mode::Defaults),
            Self::Bevy(_) => matches!(mode, Mode::Shadows | Mode::NoShadows),
        }
    }
}

/// A scene to pass to a runner.
pub struct Scene {
    pub name: String,
    /// A built-in scene has no file.
    pub file: Option<tempfile::TempPath>,
}

impl Scene {
    pub fn generated(name: String, glb: Glb) -> Result<Self> {
        let file = tempfile::Builder::new().suffix(".glb").tempfile()?.into_temp_path();
        glb.save(&file)?;
        Ok(Self { name, file: Some(file) })
    }
}

/// One measurement.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub scene: String,
    pub renderer: String,
    pub mode: Mode,
    pub device: String,
    pub size: [u32; 2],
    /// The median of each series, with `frames`, `frame_p99_ms` and `frame_mean_ms`.
    figures: BTreeMap<String, f64>,
    #[serde(skip)]
    pub picture: PathBuf,
}

impl Run {
    /// Returns a figure by its name, or NaN if this renderer does not measure it.
    pub fn figure(&self, name: &str) -> f64 {
        self.figures.get(name).copied().unwrap_or(f64::NAN)
    }
}

/// Returns the run with the shortest median frame.
pub fn fastest<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Option<&'a Run> {
    runs.into_iter().min_by(|a, b| a.figure("frame_ms").total_cmp(&b.figure("frame_ms")))
}

pub fn read_runs(json: &Path) -> Result<Vec<Run>> {
    let text = std::fs::read_to_string(json).map_err(|error| format!("{}: {error}", json.display()))?;
    Ok(serde_json::from_str(&text)?)
}

pub struct Session {
    suite: &'static str,
    options: SuiteOptions,
    runs: Vec<Run>,
}

impl Session {
    /// Runs a suite, and prints and saves the tables that it returns.
    pub fn run_suite(
        suite: &'static str,
        options: SuiteOptions,
        run: impl FnOnce(&mut Self) -> Result<String>,
    ) -> Result<()> {
        std::fs::create_dir_all(options.out.join("pictures"))?;
        let mut session = Self { suite, options, runs: Vec::new() };
        let tables = run(&mut session)?;
        let Run { device, size: [width, height], .. } = session.runs.first().ok_or("--scenes matches no scene")?;
        let text =
            format!("{device}, {width}×{height}. Times are medians in milliseconds, and memory is in MiB.\n{tables}");
        print!("{text}");
        Ok(std::fs::write(session.options.out.join(suite).with_extension("md"), text)?)
    }

    pub fn wants(&self, scene: &str) -> bool {
        self.filter()(scene)
    }

    /// Returns a function that tells from a scene's name whether `--scenes` selects it.
    pub fn filter(&self) -> impl Fn(&str) -> bool + use<> {
        let wanted = self.options.scenes.clone();
        move |scene| {
            wanted.is_empty() || wanted.iter().any(|words| format!("-{scene}-").contains(&format!("-{words}-")))
        }
    }

    pub fn measure(&mut self, scene: &Scene, contender: Contender, mode: Mode) -> Result<Run> {
        let renderer = contender.name();
        let picture = self.options.out.join(format!("pictures/{}.{mode}.{renderer}.png", scene.name));
        if !self.runs.iter().any(|run| run.renderer == renderer && run.mode == mode) {
            // Fills the driver's shader cache, so that every time to the first frame is that of a second launch.
            self.launch(scene, contender, mode, 0, &picture)?;
        }
        let output = self.launch(scene, contender, mode, self.options.frames, &picture)?;
        // Godot prints a banner first.
        let [.., device, series] = output.lines().collect::<Vec<_>>()[..] else {
            return Err("a runner printed no samples".into());
        };
        let run = Run {
            scene: scene.name.clone(),
            renderer: renderer.to_owned(),
            mode,
            device: device.to_owned(),
            size: [self.options.width, self.options.height],
            figures: summarise(serde_json::from_str(series)?),
            picture,
        };
        eprintln!("{} {mode} {}: {:.3} ms", run.scene, run.renderer, run.figure("frame_ms"));
        if let Some(other) = self.runs.first().filter(|first| first.device != run.device) {
            return Err(
                format!("{} drew on {}, and {} on {}", other.renderer, other.device, run.renderer, run.device).into()
            );
        }

        // The file is written after each run, so that an interrupted suite still leaves its results so far.
        self.runs.push(run.clone());
        std::fs::write(
            self.options.out.join(self.suite).with_extension("json"),
            serde_json::to_string_pretty(&self.runs)?,
        )?;
        Ok(run)
    }

    fn launch(&self, scene: &Scene, contender: Contender, mode: Mode, frames: usize, picture: &Path) -> Result<String> {
        let (program, subcommand) = match contender {
            Contender::Shaderpact => (std::env::current_exe()?, Some("run")),
            Contender::Godot(program) | Contender::Bevy(program) => (program.to_owned(), None),
        };
        let SuiteOptions { width, height, warm_up, seconds, .. } = self.options;
        let output = Command::new(&program)
            .args(subcommand)
            .arg(scene.file.as_deref().unwrap_or(Path::new(&scene.name)))
            .args([&mode as &dyn ToString, &width, &height, &warm_up, &frames, &seconds].map(ToString::to_string))
            .arg(picture)
            .env("RUST_LOG", "error")
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| format!("cannot start {}: {error}", program.display()))?;
        if !output.status.success() {
            return Err(format!("{} failed on {} ({mode}): {}", program.display(), scene.name, output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn summarise(series: BTreeMap<String, Vec<f64>>) -> BTreeMap<String, f64> {
    let mut figures = BTreeMap::new();
    for (name, mut values) in series {
        values.sort_by(f64::total_cmp);
        let count = values.len() as f64;
        let nearest_rank = |share: f64| values[(count * share).ceil() as usize - 1];
        if name == "frame_ms" {
            let mean = values.iter().sum::<f64>() / count;
            let more = [("frames", count), ("frame_p99_ms", nearest_rank(0.99)), ("frame_mean_ms", mean)];
            figures.extend(more.map(|(name, value)| (name.to_owned(), value)));
        }
        figures.insert(name, nearest_rank(0.5));
    }
    figures
}
