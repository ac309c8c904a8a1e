//! Each built-in scene stays in the regime that it is there to show.

use crate::tests::support::{Dry, counts};
use crate::{Builtin, FrameStats};

/// Twelve seconds at ten frames a second, less the first frame.
fn frames_of(builtin: Builtin) -> impl Iterator<Item = FrameStats> {
    let mut model = builtin.model().unwrap();
    let mut dry = Dry::after(model.scene());
    (1..120).map(move |frame| {
        model.set_time(f64::from(frame) / 10.0).unwrap();
        dry.frame(model.scene())
    })
}

#[test]
fn caster_motion_always_repairs_one_face_and_light_motion_always_redraws_six() {
    for (builtin, wanted) in [(Builtin::CasterMotion, ((1, 5), 1)), (Builtin::LightMotion, ((6, 0), 0))] {
        for total in frames_of(builtin).map(|stats| stats.families.total()) {
            assert_eq!((counts(total), total.repaired), wanted, "{builtin:?}");
        }
    }
}

#[test]
fn the_showcase_always_uses_all_five_families_and_leaves_nobody_without() {
    for stats in frames_of(Builtin::Showcase) {
        assert_eq!(
            (stats.valid_mask, stats.unshadowed_lights.len(), stats.unslotted_characters.len()),
            (0b11111, 0, 0)
        );
    }
}
