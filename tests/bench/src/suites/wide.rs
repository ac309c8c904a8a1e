//! Inputs far larger than the other scenes, each at two sizes, so that growth shows.

use crate::method::Result;
use crate::runner::Mode;
use crate::scenes::{Field, Glb, Motion, wide};
use crate::session::{Contender, Scene, Session};
use crate::table::{Table, number};

struct Case {
    name: &'static str,
    sizes: [usize; 2],
    build: fn(usize) -> Result<Glb>,
    mode: Mode,
}

const CASES: [Case; 8] = [
    Case::new("casters", [10_000, 100_000], |count| Ok(wide::casters(count, Motion::Caster))),
    Case::new("moving-casters", [10_000, 100_000], |count| Ok(wide::casters(count, Motion::All))),
    Case::new("lights", [256, 1024], |count| Ok(wide::lights(count))),
    Case::new("characters", [50, 500], |count| Ok(wide::characters(count))),
    Case::new("triangles", [500_000, 5_000_000], |count| Ok(wide::one_mesh(count))),
    Case::new("materials", [500, 5_000], |count| wide::textured(count, 64)),
    Case::new("megabytes", [50, 200], wide::texture_megabytes),
    Case {
        mode: Mode::Churn,
        ..Case::new("churn", [1_000, 10_000], |casters| Ok(Field { casters, ..Field::LARGE }.build(Motion::Static)))
    },
];

impl Case {
    const fn new(name: &'static str, sizes: [usize; 2], build: fn(usize) -> Result<Glb>) -> Self {
        Self { name, sizes, build, mode: Mode::Shadows }
    }
}

pub fn run(session: &mut Session) -> Result<String> {
    let figures = ["frame_ms", "busy_ms", "gpu_ms", "first_frame_ms", "peak_rss_mib", "gpu_mib"];
    let columns = ["Input", "Frame", "CPU, frame thread", "GPU", "First frame", "Peak RSS", "GPU memory"];
    let mut growth = Table::new("Growth from the smaller input to the larger", columns);
    let mut all = Vec::new();
    for case in CASES {
        let mut runs = Vec::new();
        for size in case.sizes {
            let name = format!("{}-{size}", case.name);
            if session.wants(&name) {
                let scene = Scene::generated(name, (case.build)(size)?)?;
                runs.push(session.measure(&scene, Contender::Shaderpact, case.mode)?);
            }
        }
        if let [small, large] = &runs[..] {
            let input = case.sizes[1] as f64 / case.sizes[0] as f64;
            let ratios = [input].into_iter().chain(figures.map(|name| large.figure(name) / small.figure(name)));
            growth.row(case.name, ratios.map(|ratio| number(ratio) + "×"));
        }
        all.extend(runs);
    }
    Ok(format!("{growth}{}", super::details(&all)))
}
