//! What reuse saves, with proof that it changes no pixel, and what an idle frame costs.

use shaderpact_runtime::Builtin;

use crate::method::Result;
use crate::pictures;
use crate::runner::Mode;
use crate::scenes::{self, Field, Motion};
use crate::session::{Contender, Run, Scene, Session};
use crate::table::{Table, at_least, at_most, number};

const IDLE_CASTERS: [usize; 2] = [1_000, 100_000];

pub fn run(session: &mut Session) -> Result<String> {
    let builtins = [Builtin::CasterMotion, Builtin::LightMotion];
    let mut scenes = Vec::from(builtins.map(|builtin| Scene { name: builtin.name().into(), file: None }));
    scenes.retain(|scene| session.wants(&scene.name));
    for (name, field, motion) in scenes::fields().filter(|(name, ..)| session.wants(name)) {
        scenes.push(Scene::generated(name, field.build(motion))?);
    }

    let columns = ["Shadows, forced", "Shadows, reused", "Target", "Frame, forced", "Frame, reused"];
    let mut savings = Table::new("Reuse against forced redrawing, with identical pictures", columns);
    let mut all = Vec::new();
    for scene in &scenes {
        let forced = session.measure(scene, Contender::Shaderpact, Mode::NoReuse)?;
        let reused = session.measure(scene, Contender::Shaderpact, Mode::Shadows)?;
        pictures::require_identical(&reused, &forced)?;
        let cells = |name| [&forced, &reused].map(|run| number(run.figure(name)));
        let cells = cells("gpu_shadows_ms").into_iter().chain([verdict(&forced, &reused)]).chain(cells("frame_ms"));
        savings.row(&scene.name, cells);
        all.extend([forced, reused]);
    }

    let mut idle = Table::new("An idle frame", ["Planning", "CPU, frame thread"]);
    for casters in IDLE_CASTERS {
        let name = format!("idle-{casters}");
        if session.wants(&name) {
            let scene = Scene::generated(name, Field { casters, ..Field::LARGE }.build(Motion::Static))?;
            let run = session.measure(&scene, Contender::Shaderpact, Mode::Shadows)?;
            idle.row(&scene.name, ["plan_ms", "busy_ms"].map(|name| number(run.figure(name))));
            all.push(run);
        }
    }
    Ok(format!("{savings}{idle}{}", super::details(&all)))
}

fn verdict(forced: &Run, reused: &Run) -> String {
    let [forced_ms, reused_ms] = [forced, reused].map(|run| run.figure("gpu_shadows_ms"));
    match reused.scene.as_str() {
        "caster-motion" | "small-caster" => format!("saves {}", at_least(forced_ms / reused_ms, 40.0)),
        "small-static" | "large-static" => format!("costs {}", at_most(reused_ms / forced_ms, 0.0)),
        "light-motion" | "small-all" | "large-all" => format!("costs {}", at_most(reused_ms / forced_ms, 1.05)),
        _ => number(f64::NAN),
    }
}
