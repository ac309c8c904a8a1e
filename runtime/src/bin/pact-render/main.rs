//! `pact-render`: draws a glTF file or a built-in scene, to a file or in a window.

mod arguments;
mod failure;
mod output;
mod scene;
mod viewer;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::thread::{self, ScopedJoinHandle};

use arguments::Arguments;
use clap::{CommandFactory, Parser};
use failure::Failure;
use indicatif::{ProgressBar, ProgressStyle};
use output::Outputs;
use shaderpact_runtime::Renderer;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure { message, status }) => {
            print_message(format_args!("error: {message}"));
            ExitCode::from(status)
        }
    }
}

/// Prints a line to standard error. If that is closed, the run goes on.
fn print_message(message: impl std::fmt::Display) {
    writeln!(io::stderr(), "{message}").ok();
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "pact-render", &mut script);
        return io::stdout().write_all(&script).map_err(Failure::failed);
    }
    start_logging();
    let outputs = Outputs::new(arguments)?;
    if arguments.window || arguments.watch.is_some() {
        viewer::run(arguments, outputs)
    } else {
        draw_offscreen(arguments, outputs)
    }
}

fn start_logging() {
    let asked = std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty());
    let parsed = asked
        .and_then(|filter| filter.parse().inspect_err(|error| print_message(format_args!("RUST_LOG: {error}"))).ok());
    let filter = parsed.unwrap_or_else(|| Targets::new().with_target("shaderpact_runtime", LevelFilter::WARN));
    tracing_subscriber::registry().with(tracing_subscriber::fmt::layer().with_writer(io::stderr)).with(filter).init();
}

fn draw_offscreen(arguments: &Arguments, mut outputs: Outputs) -> Result<(), Failure> {
    let (model, renderer) = thread::scope(|scope| {
        let model = scope.spawn(|| scene::load(arguments));
        let renderer = Renderer::new(arguments.options());
        (join(model), renderer)
    });
    let mut model = model?;
    let mut renderer = renderer?;
    renderer.set_settings(arguments.settings());

    let frames = arguments.frames.unwrap_or(1);
    let style = ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta} left").map_err(Failure::failed)?;
    // The debug log prints a line for each frame, which would break up the bar.
    let quiet = frames == 1 || tracing::enabled!(target: "shaderpact_runtime", tracing::Level::DEBUG);
    let progress = if quiet { ProgressBar::hidden() } else { ProgressBar::new(frames).with_style(style) };
    for frame in 0..frames {
        model.set_time(arguments.time_of(frame)).map_err(scene::scene_failure(arguments))?;
        renderer.render(model.scene())?;
        outputs.record(renderer.take_stats());
        progress.inc(1);
    }
    drop(progress);

    let summary = format!("drew {frames} frame(s) of {} on {}", scene::title(arguments), renderer.device_name());
    outputs.finish(&mut renderer)?;
    outputs.save(renderer)?;
    match &arguments.out {
        None if arguments.stats.is_none() && arguments.depth.is_none() => {
            print_message(format_args!("{summary}; to see it, add --out FILE.png or --window"))
        }
        Some(out) if io::stderr().is_terminal() => print_message(format_args!("{summary}: {}", out.display())),
        _ => {}
    }
    Ok(())
}

/// Returns a thread's result, or resumes its panic.
fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
