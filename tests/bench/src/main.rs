//! The renderer's benchmarks. Each measurement runs in a process of its own, on scenes generated here.

mod chart;
mod method;
mod pictures;
mod runner;
mod scenes;
mod session;
mod suites;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use method::{Job, Result};
use runner::Mode;
use scenes::SceneOptions;
use session::{Contender, Session, SuiteOptions};

/// Measures the renderer. A suite prints Markdown tables, and leaves them in its folder with JSON and pictures.
#[derive(Parser)]
enum Command {
    /// Open fields and levels, beside Godot and Bevy
    Peers {
        /// The `godotbench` that tests/peers/godot/install makes
        #[arg(long, value_name = "FILE")]
        godot: Option<PathBuf>,
        /// The built `bevybench`
        #[arg(long, value_name = "FILE")]
        bevy: Option<PathBuf>,
        /// What to measure each scene with
        #[arg(long, value_delimiter = ',', default_value = "shadows,defaults")]
        modes: Vec<Mode>,
        #[command(flatten)]
        scene_options: SceneOptions,
        #[command(flatten)]
        options: SuiteOptions,
    },
    /// Reused shadow maps against maps redrawn in every frame, and the planning of an idle frame
    Reuse(SuiteOptions),
    /// Very large inputs, each at two sizes
    Wide(SuiteOptions),
    /// Prints the SVG chart of a `peers.json`
    Chart { json: PathBuf },
    /// Writes the scenes of `peers` as .glb files
    Scenes {
        folder: PathBuf,
        #[command(flatten)]
        scene_options: SceneOptions,
    },
    /// One measurement, as the suites start it
    #[command(hide = true)]
    Run { job: Vec<String> },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Peers { godot, bevy, modes, scene_options, options } => {
            let peers = [godot.as_deref().map(Contender::Godot), bevy.as_deref().map(Contender::Bevy)];
            let peers: Vec<_> = peers.into_iter().flatten().collect();
            Session::run_suite("peers", options, |session| suites::peers::run(session, &scene_options, &peers, &modes))
        }
        Command::Reuse(options) => Session::run_suite("reuse", options, suites::reuse::run),
        Command::Wide(options) => Session::run_suite("wide", options, suites::wide::run),
        Command::Chart { json } => {
            session::read_runs(&json).and_then(|runs| chart::svg(&runs)).map(|svg| print!("{svg}"))
        }
        Command::Scenes { folder, scene_options } => write_scenes(&folder, &scene_options),
        Command::Run { job } => Job::parse(&job).and_then(|job| runner::run(&job)),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn write_scenes(folder: &std::path::Path, scene_options: &SceneOptions) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    scene_options.each(|_| true, |name, glb| glb.save(&folder.join(name + ".glb")))
}
