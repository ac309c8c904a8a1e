//! After any edits, a frame equals a new renderer's, bit for bit.

use std::ops::Range;

use glam::{Vec3, vec3};

use crate::blind::BLIND_TO;
use crate::plan::PlanLimits;
use crate::tests::support::{
    CONTENT_FIELDS, Device, Dice, Editor, Stage, assert_same, differing, frames_or, keep, rebuilt, shapes,
};
use crate::{FamilyStats, Options, ShadowSizes};

/// How many frames are drawn from one seed.
const FRAMES_PER_SEED: usize = 250;

/// Draws random edits with both renderers, and fails at the first frame in which they differ.
/// The reference forgets all but its device before each frame, and is wholly new for the last frame of a long run.
fn run([device, reference]: &mut [Device; 2], seed: u64, frames: Range<usize>) -> Result<FamilyStats, String> {
    let mut editor = Editor::new(seed);
    let mut sum = FamilyStats::default();
    (0..frames.start).for_each(|_| editor.step());
    for frame in frames {
        editor.step();
        if frame == FRAMES_PER_SEED - 1 {
            *reference = Device::new(editor.size);
        }
        for device in [&mut *device, &mut *reference] {
            device.plan_limits = PlanLimits { fewest_rows: 0, static_layer_triangles: 1, ..device.plan_limits };
            device.set_settings(editor.settings);
            device.resize(editor.size).unwrap();
        }
        device.plan_limits.parallel_meshes = if frame % 5 == 4 { 0 } else { usize::MAX };
        // Tiles that nothing visible can sample must make no difference either.
        reference.plan_limits.culls = frame % 3 > 0;
        let scene = &editor.stage.scene;
        let found = device.draw(scene);
        let blind = BLIND_TO.take();
        let wanted = if frame % 2 == 1 { reference.draw_afresh(&rebuilt(scene)) } else { reference.draw_afresh(scene) };
        BLIND_TO.set(blind);
        if let pixels @ 1.. = differing(&found, &wanted, 0) {
            let files = blind.is_empty().then(|| [keep("found", &found), keep("wanted", &wanted)]);
            return Err(format!(
                "seed {seed}, frame {frame}, after {:?}: {pixels} pixels differ: {files:?}",
                editor.log
            ));
        }
        let total = device.stats().families.total();
        sum.reused += total.reused;
        sum.repaired += total.repaired;
    }
    Ok(sum)
}

#[test]
fn after_random_edits_every_frame_equals_a_new_renderer_s() {
    let mut devices = [(); 2].map(|()| Device::new([1, 1]));
    for seed in 0..frames_or(FRAMES_PER_SEED).div_ceil(FRAMES_PER_SEED) {
        let sum = run(&mut devices, 100 + seed as u64, 0..FRAMES_PER_SEED).unwrap();
        assert!(
            sum.reused as usize > FRAMES_PER_SEED && sum.repaired as usize > FRAMES_PER_SEED / 4,
            "little was kept: {sum:?}"
        );
    }
}

/// For each content field, a seed and a frame at which dropping it has shown. They only shorten the search: if the edits
/// have changed since, the test searches from the start and prints what to put here.
const KNOWN_STALE_FRAMES: [(&str, u64, usize); 11] = [
    ("transform", 0, 35),
    ("geometry", 0, 45),
    ("pose", 0, 34),
    ("sides", 8, 49),
    ("cutout", 0, 26),
    ("layers", 2, 24),
    ("casts", 1, 15),
    ("lens", 0, 39),
    ("admission", 5, 43),
    ("time", 1, 4),
    ("block", 0, 8),
];

#[test]
fn the_random_edits_find_a_stale_pixel_when_any_content_field_is_dropped() {
    let mut devices = [(); 2].map(|()| Device::new([1, 1]));
    for field in CONTENT_FIELDS {
        BLIND_TO.set(field);
        let known = KNOWN_STALE_FRAMES.into_iter().filter(|&(name, ..)| name == field);
        let known = known.map(|(_, seed, frame)| (seed, frame.saturating_sub(4)..frame + 1));
        let mut runs = known.chain((0..16).map(|seed| (seed, 0..60)));
        let fault = runs.find_map(|(seed, frames)| run(&mut devices, seed, frames).err()).expect(field);
        println!("without {field}: {fault}");
    }
}

#[test]
fn frames_that_overlap_on_the_device_equal_frames_that_are_waited_for() {
    let mut device = Device::new([48, 36]);
    let mut editor = Editor::new(3);
    for _ in 0..6 {
        for _ in 0..12 {
            editor.step();
            device.render(&editor.stage.scene).unwrap();
        }
        assert_same(&device.read_pixels().unwrap(), &device.draw_afresh(&editor.stage.scene), "after a burst");
    }
}

#[test]
fn many_small_repairs_of_large_maps_equal_forced_redraws() {
    let shadow_sizes = ShadowSizes { cascade: 512, character: 256, spot: 512, point: 256 };
    let options = Options { size: [128, 96], shadow_sizes, ..Options::default() };
    let [mut device, mut forced] = [options.clone(), options].map(Device::with);
    forced.set(|settings| settings.reuse = false);
    let mut stage = Stage::courtyard();
    let mut dice = Dice(5);
    let ball = shapes::ball(10);
    let scatter = |_| stage.place(ball.clone(), dice.within(vec3(4.0, 1.0, 4.0)) + Vec3::Y, Vec3::splat(0.15));
    let balls = (0..200).map(scatter).collect::<Vec<_>>();
    let mut repaired = 0;
    for frame in 0..8 {
        (0..1 + 2 * frame).for_each(|_| stage.shift(dice.pick(&balls), dice.within(Vec3::splat(0.5))));
        assert_same(&device.draw(&stage.scene), &forced.draw(&stage.scene), &format!("frame {frame}"));
        repaired += device.stats().families.total().repaired;
        assert_eq!(forced.stats().families.total().reused, 0);
    }
    assert!(repaired > 40, "only {repaired} views were repaired");
}
