//! A family of shadow maps whose bit is clear in the validity mask is neither recorded nor sampled.

use glam::Vec3;
use image::Rgba;

use crate::tests::support::{Device, Stage, assert_same, differing};
use crate::{AlphaMode, DebugView, FamilyStats, Light, Material};

const MAGENTA: Rgba<u8> = Rgba([255, 0, 255, 255]);

fn stage() -> Stage {
    let mut stage = Stage::courtyard();
    let glass = stage.block(Vec3::new(2.0, 0.5, 2.0), Vec3::ONE);
    stage
        .paint(glass, Material { alpha: AlphaMode::Blend, base_colour: glam::Vec4::splat(0.7), ..Material::default() });
    stage
}

#[test]
fn garbage_in_every_invalid_map_changes_no_pixel() {
    let mut device = Device::new([64, 48]);
    let mut masks = std::collections::BTreeSet::new();
    let mut stage = stage();
    let whole = stage.scene.clone();
    let lights = stage.all::<Light>();
    let character = stage.all::<crate::Mesh>()[3];
    for case in 0..17 {
        device.set(|settings| settings.shadows = true);
        let first = device.draw(&whole);

        stage.scene = whole.clone();
        for (bit, &light) in lights.iter().enumerate() {
            stage.edit(light, |light| light.cast_shadows = case >> bit & 1 == 0);
        }
        stage.edit(character, |mesh| mesh.visible = case & 8 == 0);
        device.set(|settings| settings.shadows = case < 16);
        let clean = device.draw(&stage.scene);
        let mask = device.stats().valid_mask;
        device.gpu.spoil_maps_outside(mask).unwrap();
        assert_same(&device.draw(&stage.scene), &clean, &format!("with garbage outside {mask:#b}"));
        masks.insert(mask);

        device.set(|settings| settings.shadows = true);
        assert_same(&device.draw(&whole), &first, "once the spoilt maps are valid again");
    }
    assert_eq!(masks.len(), 12);
}

#[test]
fn the_same_garbage_in_any_valid_map_does_show() {
    let mut device = Device::new([64, 48]);
    let stage = stage();
    for bit in 0..5 {
        let clean = device.draw_afresh(&stage.scene);
        device.gpu.spoil_maps_outside(!(1 << bit)).unwrap();
        assert!(differing(&device.draw(&stage.scene), &clean, 2) > 5, "family {bit} is never sampled");
    }
}

#[test]
fn without_shadows_no_family_has_a_pass_or_any_time_and_every_receiver_is_lit() {
    let mut device = Device::new([64, 48]);
    let mut stage = stage();
    device.plan_limits.culls = false;
    let shadowed = device.draw(&stage.scene);
    let on = device.stats();
    assert!(on.families.named().iter().all(|(_, family)| family.recorded > 0 && family.gpu_ms > 0.0), "{on}");
    device.draw(&stage.scene);
    assert_eq!(device.stats().families.total(), FamilyStats { reused: 16, ..FamilyStats::default() });

    device.set(|settings| settings.shadows = false);
    let unshadowed = device.draw(&stage.scene);
    let off = device.stats();
    assert_eq!((off.valid_mask, off.families), (0, Default::default()));
    assert_eq!(off.to_string().matches("skipped recorded=0 reused=0 0.000ms").count(), 5);
    assert!(differing(&shadowed, &unshadowed, 8) > 100);

    device.set(|settings| settings.shadows = true);
    stage.edit_each(|light: &mut Light| light.cast_shadows = false);
    assert_same(&unshadowed, &device.draw(&stage.scene), "against lights that cast nothing");
}

#[test]
fn raw_depth_is_magenta_just_when_the_cascades_are_not_valid() {
    let mut device = Device::new([32, 24]);
    let mut stage = stage();
    let mut magenta = |stage: &Stage, shadows| {
        device.set(|settings| {
            settings.debug_view = Some(DebugView::RawDepth);
            settings.shadows = shadows;
        });
        device.draw(&stage.scene).pixels().filter(|&&pixel| pixel == MAGENTA).count()
    };
    assert_eq!([magenta(&stage, true), magenta(&stage, false)], [0, 32 * 24]);
    stage.remove(stage.all::<Light>()[0]);
    assert_eq!(magenta(&stage, true), 32 * 24);
}

#[test]
fn with_frames_in_flight_each_frame_s_decision_stays_with_its_own_counters_and_times() {
    let mut device = Device::new([32, 24]);
    let stage = stage();
    let switches = [true, false, false, true, false, true];
    for shadows in switches {
        device.set(|settings| settings.shadows = shadows);
        device.render(&stage.scene).unwrap();
    }
    device.finish().unwrap();
    let seen = device.take_stats().into_iter().map(|stats| {
        let total = stats.families.total();
        (stats.frame, [stats.valid_mask != 0, total.recorded > 0, total.gpu_ms > 0.0])
    });
    assert_eq!(seen.collect::<Vec<_>>(), (0..).zip(switches.map(|on| [on; 3])).collect::<Vec<_>>());
}
