//! The open fields and the levels beside Godot and Bevy, against the targets.

use crate::method::Result;
use crate::pictures;
use crate::runner::Mode;
use crate::scenes::SceneOptions;
use crate::session::{Contender, Run, Scene, Session, fastest};
use crate::table::{Table, at_least, at_most, number};

/// The mean difference, of 255, beyond which a peer has not drawn the scene. Its times would then mean nothing.
const MAX_PEER_DIFFERENCE: f64 = 20.0;

pub fn run(session: &mut Session, scene_options: &SceneOptions, peers: &[Contender], modes: &[Mode]) -> Result<String> {
    let columns = ["Faster peer", "Its frame", "Ours", "Speed", "Our p99 over our median", "Our GPU memory over its"];
    let mut speed = Table::new("Speed, as multiples of the faster peer's", columns);
    let mut differences = Table::new("Pictures, beside our own with shadows", ["Mean difference, of 255"]);
    let mut all = Vec::new();
    scene_options.each(session.filter(), |name, glb| {
        let scene = Scene::generated(name, glb)?;
        let mut baseline = None;
        for &mode in modes {
            let label = format!("{}, {mode}", scene.name);
            let capable = peers.iter().filter(|peer| peer.supports(mode));
            let theirs = capable.map(|&peer| session.measure(&scene, peer, mode)).collect::<Result<Vec<_>>>()?;
            let ours = session.measure(&scene, Contender::Shaderpact, mode)?;
            if let Some(faster) = fastest(&theirs) {
                speed.row(&label, compare(&ours, faster));
            }
            if let (Some(baseline), Mode::NoCulling) = (&baseline, mode) {
                pictures::require_identical(baseline, &ours)?;
            }
            if mode == Mode::Shadows {
                baseline = Some(ours.clone());
            }
            for run in theirs.into_iter().chain([ours]) {
                if let Some(baseline) = baseline.as_ref().filter(|baseline| baseline.picture != run.picture) {
                    let difference = pictures::mean_difference(baseline, &run)?;
                    if run.mode == Mode::Shadows && difference > MAX_PEER_DIFFERENCE {
                        return Err(format!("{} shows another scene than ours", run.picture.display()).into());
                    }
                    differences.row(&format!("{label}, {}", run.renderer), [number(difference)]);
                }
                all.push(run);
            }
        }
        Ok(())
    })?;
    Ok(format!("{speed}{differences}{}", super::details(&all)))
}

/// Returns the speed that we aim for with shadows, as a multiple of the faster peer's.
fn target(scene: &str) -> Option<f64> {
    match scene {
        "small-all" | "large-all" => Some(3.0),
        "outdoors-still" => Some(5.0),
        "outdoors-play" => Some(4.0),
        "bare" | "bricks-still" | "bricks-play" => None,
        _ => Some(10.0),
    }
}

fn compare(ours: &Run, peer: &Run) -> [String; 6] {
    let frame = ours.figure("frame_ms");
    let peers_frame = peer.figure("frame_ms");
    let target = target(&ours.scene).filter(|_| ours.mode == Mode::Shadows);
    [
        peer.renderer.clone(),
        number(peers_frame),
        number(frame),
        target.map_or_else(|| number(peers_frame / frame) + "×", |target| at_least(peers_frame / frame, target)),
        at_most(ours.figure("frame_p99_ms") / frame, 2.0),
        at_most(ours.figure("gpu_mib") / peer.figure("gpu_mib"), 1.0),
    ]
}
