//! The built-in scenes do what they are there to show.

use shaderpact_runtime::{AlphaMode, Builtin, Emitter, Families, Material, Mesh, Settings};

use crate::{all, difference, picture, renderer};

fn families(scene: Builtin, reuse: bool, times: &[f64]) -> Vec<Families> {
    let mut model = scene.model().unwrap();
    let mut renderer = renderer([64, 36]);
    renderer.set_settings(Settings { reuse, ..Settings::default() });
    for &seconds in times {
        model.set_time(seconds).and_then(|()| renderer.render(model.scene())).unwrap();
    }
    renderer.finish().unwrap();
    renderer.take_stats().into_iter().map(|frame| frame.families).collect()
}

#[test]
fn the_showcase_uses_every_family_and_every_kind_of_surface() {
    let [first, again] = families(Builtin::Showcase, true, &[0.0, 0.0])[..] else { panic!("two frames were drawn") };
    assert!(first.named().iter().all(|(_, family)| family.drawn_draws > 0), "{first:?}");
    assert_eq!(again.total().recorded, 0);
    let model = Builtin::Showcase.model().unwrap();
    let materials = all::<Material>(&model);
    assert!([AlphaMode::Blend, AlphaMode::Mask(0.5)].iter().all(|&mode| materials.iter().any(|m| m.alpha == mode)));
    assert!(
        all::<Mesh>(&model).iter().any(|mesh| !mesh.morph_weights.is_empty()) && !all::<Emitter>(&model).is_empty()
    );
}

#[test]
fn the_mover_stays_within_one_face_all_the_way_round() {
    let frames = families(Builtin::CasterMotion, true, &[0.0, 0.75, 1.5, 2.25, 3.0, 3.75, 4.5, 5.25]);
    for frame in &frames[1..] {
        assert_eq!((frame.point.recorded, frame.point.reused, frame.total().recorded), (1, 5, 1));
        assert!(frame.point.triangles * 40 < frames[0].point.triangles, "{frame:?}");
    }
}

#[test]
fn a_moving_light_and_no_reuse_both_record_all_six_faces() {
    for (scene, reuse) in [(Builtin::LightMotion, true), (Builtin::CasterMotion, false)] {
        let point = families(scene, reuse, &[0.0, 1.0 / 60.0])[1].point;
        assert_eq!((point.recorded, point.reused), (6, 0), "{scene:?}");
    }
}

#[test]
fn each_scene_has_its_own_name_and_is_a_function_of_the_time_alone() {
    let mut renderer = renderer([64, 36]);
    let mut earlier = Vec::new();
    for scene in Builtin::ALL {
        assert_eq!(Builtin::named(scene.name()), Some(scene));
        let [mut direct, mut winding] = [(); 2].map(|()| scene.model().unwrap());
        direct.set_time(2.5).and(winding.set_time(-7.0)).and(winding.set_time(2.5)).unwrap();
        let drawn = picture(&mut renderer, &mut direct);
        assert!(drawn == picture(&mut renderer, &mut winding), "{scene:?}");
        assert!(earlier.iter().all(|other| difference(other, &drawn) > 0.05), "{scene:?}");
        earlier.push(drawn);
    }
}
