//! The method that every renderer's runner follows: what a job is, when timing stops, and how the process is measured.
//!
//! Bevy's runner compiles this same file, so it uses the standard library alone. Godot's repeats it in main.gd.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};

/// Frame `i` shows the time `i / FRAME_RATE`.
pub const FRAME_RATE: f64 = 60.0;
/// The scene time of the saved picture, in seconds.
pub const PICTURE_TIME: f64 = 1.5;
pub const SHADOW_DISTANCE: f32 = 100.0;
pub const FIRST_CASCADE: f32 = 10.0;
pub const CASCADE_AND_SPOT_MAP_SIZE: u32 = 2048;
pub const POINT_MAP_SIZE: u32 = 1024;
/// Exposure as a camera's EV100.
pub const EV100: f32 = 9.7;
/// The even ambient light, in cd/m².
pub const AMBIENT: f32 = 80.0;
/// The linear grey behind the scene.
pub const BACKGROUND: f32 = 0.025;

const MIN_FRAMES: usize = 3;
/// Linux reports CPU time in hundredths of a second.
const TICK_MS: f64 = 10.0;

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// One run of one renderer, in a process of its own.
pub struct Job {
    pub scene: String,
    pub mode: String,
    pub size: [u32; 2],
    /// How many frames are drawn before timing starts.
    pub warm_up: usize,
    pub frames: usize,
    pub seconds: f64,
    pub picture: String,
}

impl Job {
    pub fn parse(words: &[String]) -> Result<Self> {
        let [scene, mode, width, height, warm_up, frames, seconds, picture] = words else {
            return Err("expected SCENE MODE WIDTH HEIGHT WARM_UP FRAMES SECONDS PICTURE".into());
        };
        Ok(Self {
            scene: scene.clone(),
            mode: mode.clone(),
            size: [width.parse()?, height.parse()?],
            warm_up: warm_up.parse()?,
            frames: frames.parse()?,
            seconds: seconds.parse()?,
            picture: picture.clone(),
        })
    }

    /// Calls `frame` until the job's frames or its seconds are used up, and records what the process spent on that.
    pub fn time(&self, samples: &mut Samples, mut frame: impl FnMut(usize) -> Result<()>) -> Result<usize> {
        let began = Instant::now();
        let cpu_before = process_cpu_ms()?;
        let mut drawn = 0;
        while drawn < MIN_FRAMES || (drawn < self.frames && began.elapsed().as_secs_f64() < self.seconds) {
            frame(drawn)?;
            drawn += 1;
        }
        samples.add("process_cpu_ms", (process_cpu_ms()? - cpu_before) / drawn as f64);
        samples.add("peak_rss_mib", peak_rss_mib()?);
        Ok(drawn)
    }
}

/// Named series of measurements. The suite computes their statistics, in the same way for every renderer.
#[derive(Default)]
pub struct Samples(BTreeMap<String, Vec<f64>>);

impl Samples {
    pub fn add(&mut self, series: &str, value: f64) {
        self.0.entry(series.to_owned()).or_default().push(value);
    }

    /// Prints the device's name on one line and the series, as JSON, on the next.
    pub fn print(&self, device: &str) {
        println!("{device}\n{:?}", self.0);
    }
}

pub fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

pub fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// Returns the user and system time of all threads, including the Vulkan driver's.
fn process_cpu_ms() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let (_, after_name) = stat.rsplit_once(')').ok_or("/proc/self/stat names no command")?;
    let user_and_system = after_name.split_whitespace().skip(11).take(2);
    user_and_system.map(|ticks| Ok(ticks.parse::<f64>()? * TICK_MS)).sum()
}

fn peak_rss_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kib.ok_or("/proc/self/status has no VmHWM")?.parse::<f64>()? / 1024.0)
}
