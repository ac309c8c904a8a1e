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
use session::{Plan, Session};

/// Measures the renderer. A suite prints Markdown tables, and leaves them in its folder with JSON and pictures.
#[derive(Parser)]
enum Command {
    /// Eight scenes, beside Bevy
    Peers {
        /// The built `bevybench`. Without it, shaderpact is measured alone
        #[arg(long, value_name = "FILE")]
        bevy: Option<PathBuf>,
        /// What to measure each scene with
        #[arg(long, value_delimiter = ',', default_value = "shadows,no-shadows,no-lod")]
        modes: Vec<Mode>,
        #[command(flatten)]
        plan: Plan,
    },
    /// Reused shadow maps against maps redrawn in every frame, and the planning of an idle frame
    Reuse(Plan),
    /// Very large inputs, each at two sizes
    Wide(Plan),
    /// Prints the SVG chart of a `peers.json`
    Chart { json: PathBuf },
    /// Writes the eight scenes as .glb files
    Scenes { folder: PathBuf },
    /// One measurement, as the suites start it
    #[command(hide = true)]
    Run { job: Vec<String> },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Peers { bevy, modes, plan } => {
            Session::conduct("peers", plan, |session| suites::peers::run(session, bevy.as_deref(), &modes))
        }
        Command::Reuse(plan) => Session::conduct("reuse", plan, suites::reuse::run),
        Command::Wide(plan) => Session::conduct("wide", plan, suites::wide::run),
        Command::Chart { json } => {
            session::read_runs(&json).and_then(|runs| chart::svg(&runs)).map(|svg| print!("{svg}"))
        }
        Command::Scenes { folder } => write_scenes(&folder),
        Command::Run { job } => Job::parse(&job).and_then(|job| runner::run(&job)),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn write_scenes(folder: &std::path::Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    scenes::peers().try_for_each(|(name, field, regime)| field.build(regime).save(&folder.join(name + ".glb")))
}
