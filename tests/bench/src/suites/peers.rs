//! The eight scenes beside Bevy, against the targets.

use std::path::Path;

use crate::method::Result;
use crate::pictures;
use crate::runner::Mode;
use crate::scenes::{self, Field, Regime};
use crate::session::{Contender, Run, Scene, Session};
use crate::table::{Table, at_least, at_most, number};

pub fn run(session: &mut Session, bevy: Option<&Path>, modes: &[Mode]) -> Result<String> {
    let mut speed = Table::new(
        "Speed, as multiples of Bevy's",
        ["Bevy", "shaderpact", "Speed", "Without shadow LOD", "Without shadows", "Our p99 over our median"],
    );
    let mut cost = Table::new(
        "Bevy's costs over ours",
        ["CPU, frame thread", "CPU, process", "Peak RSS", "GPU memory", "First frame"],
    );
    let mut likeness = Table::new("Pictures", ["Mean difference, of 255", "Without shadows", "Shadows in common, %"]);
    let mut all = Vec::new();
    for (name, field, regime) in scenes::peers() {
        if !session.wants(&name) {
            continue;
        }
        let scene = Scene::generated(name, field.build(regime))?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for &mode in modes {
            if let (Some(bevy), Mode::Shadows | Mode::NoShadows) = (bevy, mode) {
                theirs.push(session.measure(&scene, Contender::Bevy(bevy), mode)?);
            }
            ours.push(session.measure(&scene, Contender::Shaderpact, mode)?);
        }
        let both = Both { ours, theirs };
        if !both.theirs.is_empty() {
            speed.row(&scene.name, both.speed(target(&field, regime)));
            cost.row(&scene.name, both.cost());
            likeness.row(&scene.name, both.likeness()?.map(number));
        }
        all.extend(both.theirs.into_iter().chain(both.ours));
    }
    Ok(format!("{speed}{cost}{likeness}{}", super::details(&all)))
}

fn target(field: &Field, regime: Regime) -> f64 {
    let [small, large] = match regime {
        Regime::Static => [4.0, 10.0],
        Regime::Caster => [4.0, 8.0],
        Regime::Camera => [3.0, 5.0],
        Regime::All => [2.0, 2.0],
    };
    if *field == Field::SMALL { small } else { large }
}

/// One scene's runs. A mode that was left out gives NaN.
struct Both {
    ours: Vec<Run>,
    theirs: Vec<Run>,
}

impl Both {
    fn speed(&self, target: f64) -> [String; 6] {
        let (bevy, ours) =
            (figure(&self.theirs, Mode::Shadows, "frame_ms"), figure(&self.ours, Mode::Shadows, "frame_ms"));
        [
            number(bevy),
            number(ours),
            at_least(bevy / ours, target),
            at_least(bevy / figure(&self.ours, Mode::NoLod, "frame_ms"), target),
            at_least(self.ratio(Mode::NoShadows, "frame_ms"), 2.0),
            at_most(figure(&self.ours, Mode::Shadows, "frame_p99_ms") / ours, 2.0),
        ]
    }

    fn cost(&self) -> [String; 5] {
        [("busy_ms", 10.0), ("process_cpu_ms", 10.0), ("peak_rss_mib", 2.0), ("gpu_mib", 1.0), ("first_frame_ms", 2.0)]
            .map(|(name, target)| at_least(self.ratio(Mode::Shadows, name), target))
    }

    fn likeness(&self) -> Result<[f64; 3]> {
        let [with, without] =
            [Mode::Shadows, Mode::NoShadows].map(|mode| find(&self.ours, mode).zip(find(&self.theirs, mode)));
        let difference =
            |pair: Option<_>| pair.map_or(Ok(f64::NAN), |(ours, theirs)| pictures::mean_difference(ours, theirs));
        let overlap = with.zip(without).map(|(on, off)| pictures::shadow_overlap([on.0, off.0], [on.1, off.1]));
        Ok([difference(with)?, difference(without)?, overlap.unwrap_or(Ok(f64::NAN))?])
    }

    fn ratio(&self, mode: Mode, name: &str) -> f64 {
        figure(&self.theirs, mode, name) / figure(&self.ours, mode, name)
    }
}

fn find(runs: &[Run], mode: Mode) -> Option<&Run> {
    runs.iter().find(|run| run.mode == mode)
}

fn figure(runs: &[Run], mode: Mode, name: &str) -> f64 {
    find(runs, mode).map_or(f64::NAN, |run| run.figure(name))
}
