//! Shadows, compared with a ray cast. Away from a shadow's edge, every pixel must be wholly lit or wholly dark, so acne,
//! light leaks and shadows that are detached from their casters all fail.

use std::f64::consts::TAU;

use glam::{Affine2, DVec3, Mat4, Vec2, Vec3, vec3};

use crate::contract::as_usize::MAX_SELF_SHADOW_CASTERS;
use crate::tests::support::{Device, Hit, Stage, Tracer, each_light, keep, masked, shapes};
use crate::{DebugView, Geometry, Handle, Light, LightKind, Mesh, Options, Projection, ShadowFilter, ShadowSizes};

const SIZE: [u32; 2] = [64, 48];
const LIGHT_POSITION: Vec3 = vec3(-4.0, 5.0, -1.0);
/// Pixels this near to a shadow's edge, in world units, are not compared. It is about seven texels of the maps below,
/// which allows for the filter and the normal offset.
const EDGE: f64 = 0.13;

fn device() -> Device {
    let shadow_sizes = ShadowSizes { cascade: 2048, character: 256, spot: 1024, point: 1024 };
    let mut device = Device::with(Options { size: SIZE, shadow_sizes, ..Options::default() });
    device.set(|settings| {
        settings.debug_view = Some(DebugView::ShadowVisibility);
        settings.ssao = false;
    });
    device
}

/// The direction and distance to a light, if it clearly shines on the point.
fn ray_to(light: &Light, point: DVec3) -> Option<(DVec3, f64)> {
    let back = -light.direction.as_dvec3().normalize();
    let (direction, distance) = (light.position.as_dvec3() - point).normalize_and_length();
    match light.kind {
        LightKind::Directional => Some((back, f64::INFINITY)),
        LightKind::Spot { outer, .. } if direction.angle_between(back) > f64::from(outer) - 0.02 => None,
        _ => light.range.is_none_or(|range| distance < 0.98 * f64::from(range)).then_some((direction, distance)),
    }
}

/// A surface that a pixel shows, and the mesh that shadows it there.
#[derive(PartialEq)]
struct Sample {
    receiver: Handle<Mesh>,
    caster: Option<Handle<Mesh>>,
}

/// Casts rays to the light. Gives nothing where the light does not clearly reach, or within `edge` of a shadow's edge.
fn sample(tracer: &Tracer, light: &Light, hit: &Hit, edge: f64) -> Option<Sample> {
    let (to_light, _) =
        ray_to(light, hit.position).filter(|ray| hit.face.dot(ray.0).min(hit.normal.dot(ray.0)) > 0.02)?;
    let blocker = |point: DVec3| {
        let (direction, distance) = ray_to(light, point)?;
        let origin = point + hit.face * edge * 1e-3;
        Some(tracer.cast(origin, direction, distance, |mesh| mesh.cast_shadows).map(|blocker| blocker.mesh))
    };
    let middle = blocker(hit.position)?;
    let (right, up) = to_light.any_orthonormal_pair();
    let around = (0..10).map(|step| {
        let (sine, cosine) = (f64::from(step) * TAU / 10.0).sin_cos();
        let aside = (right * cosine + up * sine) * edge;
        hit.position + aside - to_light * aside.dot(hit.face) / to_light.dot(hit.face)
    });
    let mut around = around.chain([hit.position + hit.face * edge * 0.5]);
    around
        .all(|point| blocker(point).is_some_and(|other| other.is_some() == middle.is_some()))
        .then_some(Sample { receiver: hit.mesh, caster: middle })
}

/// The pixels that were compared with the ray cast.
struct Compared(Vec<Sample>);

impl Compared {
    /// Asserts that the comparison covered such pixels, so that it could have failed on them.
    #[track_caller]
    fn shows(&self, receiver: Handle<Mesh>, caster: Option<Handle<Mesh>>) -> &Self {
        let pixels = self.0.iter().filter(|&pixel| *pixel == Sample { receiver, caster }).count();
        assert!(pixels >= 3, "only {pixels} pixels of {receiver:?} under {caster:?} were compared");
        self
    }
}

/// Adds the light for one picture, and compares that with the ray cast.
#[track_caller]
fn check_light(device: &mut Device, stage: &mut Stage, light: Light, edge: f64) -> Compared {
    let handle = stage.add(light);
    let picture = device.draw(&stage.scene);
    let light = stage.remove(handle);
    let tracer = Tracer::new(&stage.scene, SIZE);
    let mut marked = picture.clone();
    let mut compared = Vec::new();
    let mut acne = 0;
    let mut leaks = 0;
    for (x, y, pixel) in marked.enumerate_pixels_mut() {
        let Some(hit) = tracer.surface(x, y) else { continue };
        let Some(sample) = sample(&tracer, &light, &hit, edge) else { continue };
        match sample.caster {
            None if pixel[0] < 247 => {
                acne += 1;
                pixel.0 = [255, 0, 0, 255];
            }
            Some(_) if pixel[0] > 8 => {
                leaks += 1;
                pixel.0 = [0, 0, 255, 255];
            }
            _ => {}
        }
        compared.push(sample);
    }
    assert!(acne + leaks == 0, "{acne} wrongly dark, {leaks} wrongly lit, by {light:?}: {:?}", keep("marked", &marked));
    Compared(compared)
}

/// A floor, a block that stands on it, and a ball above it.
struct Props {
    stage: Stage,
    floor: Handle<Mesh>,
    block: Handle<Mesh>,
    ball: Handle<Mesh>,
}

impl Props {
    fn new() -> Self {
        let mut stage = Stage::floor();
        let floor = stage.all()[0];
        let block = stage.block(vec3(-1.5, 0.75, 1.0), Vec3::splat(1.5));
        let ball = stage.place(shapes::ball(8), vec3(-0.5, 1.8, -1.5), Vec3::splat(0.8));
        Self { stage, floor, block, ball }
    }

    #[track_caller]
    fn check(&mut self, device: &mut Device, light: Light, edge: f64) {
        let Self { floor, block, ball, .. } = *self;
        let compared = check_light(device, &mut self.stage, light, edge);
        compared.shows(floor, Some(block)).shows(floor, Some(ball));
        compared.shows(floor, None).shows(block, None).shows(ball, None);
    }
}

#[test]
fn each_kind_of_light_agrees_with_the_ray_cast_under_either_filter() {
    let mut device = device();
    let mut props = Props::new();
    for filter in [ShadowFilter::Soft, ShadowFilter::Hardware] {
        device.set(|settings| settings.shadow_filter = filter);
        for light in each_light(LIGHT_POSITION) {
            props.check(&mut device, light, EDGE);
        }
    }
}

#[test]
fn wide_spots_and_lights_without_a_range_agree_with_the_ray_cast() {
    let mut device = device();
    let mut props = Props::new();
    for outer in [1.1, 1.2, std::f32::consts::FRAC_PI_2] {
        props.check(&mut device, Light::spot(LIGHT_POSITION, vec3(1.0, -3.0, 0.0), outer, 80.0), 2.0 * EDGE);
    }
    props.check(&mut device, Light::point(LIGHT_POSITION, 80.0), EDGE);
}

#[test]
fn a_point_light_shadows_through_all_six_faces_and_across_their_seams() {
    let mut device = device();
    let mut stage = Stage::seen_from(Vec3::ZERO, Vec3::Z);
    let room = stage.block(Vec3::ZERO, Vec3::splat(8.0));
    stage.paint(room, masked([255; 4]));
    stage.edit_camera(|camera| camera.projection = Projection::Perspective { fov_y: 1.6, near: 0.05, far: None });
    let towards = |corner: Vec3| Vec3::AXES.map(|axis| axis * corner).into_iter().chain([corner * 0.7]);
    for corner in [Vec3::ONE, Vec3::NEG_ONE] {
        let casters: Vec<_> = towards(corner).map(|way| stage.block(way * 1.5, Vec3::splat(0.5))).collect();
        stage.edit_camera(|camera| camera.transform = crate::Camera::looking_at(corner * -3.0, corner).transform);
        let compared = check_light(&mut device, &mut stage, Light::point(vec3(0.1, 0.0, -0.1), 20.0), EDGE);
        for caster in casters {
            compared.shows(room, Some(caster)).shows(room, None);
            stage.remove(caster);
        }
    }
}

#[test]
fn an_orthographic_camera_agrees_with_the_ray_cast() {
    let mut device = device();
    let mut props = Props::new();
    props
        .stage
        .edit_camera(|camera| camera.projection = Projection::Orthographic { half_height: 3.5, near: 0.0, far: 20.0 });
    for light in each_light(LIGHT_POSITION) {
        props.check(&mut device, light, EDGE);
    }
}

/// Checks the props with the whole scene, its camera and its lights scaled and then moved.
fn check_scaled_and_moved(scale: f32, offset: Vec3) {
    let mut device = device();
    let mut props = Props::new();
    let stage = &mut props.stage;
    let placement = Mat4::from_translation(offset) * Mat4::from_scale(Vec3::splat(scale));
    stage.edit_each(|mesh: &mut Mesh| mesh.transform = placement * mesh.transform);
    stage.edit_camera(|camera| {
        camera.transform.w_axis = placement * camera.transform.w_axis;
        camera.projection = Projection::Perspective { fov_y: 0.8, near: 0.05 * scale, far: None };
        camera.first_cascade *= scale;
        camera.shadow_distance *= scale;
    });
    let [sun, spot, point] = each_light(LIGHT_POSITION * scale);
    for light in [sun, spot, Light { range: None, ..point }] {
        let light = Light { position: light.position + offset, ..light };
        props.check(&mut device, light, EDGE * f64::from(scale));
    }
}

#[test]
fn a_scene_under_a_millimetre_agrees_with_the_ray_cast() {
    check_scaled_and_moved(1e-4, Vec3::ZERO);
}

#[test]
fn a_scene_of_a_hundred_kilometres_agrees_with_the_ray_cast() {
    check_scaled_and_moved(1e4, Vec3::ZERO);
}

#[test]
fn a_scene_a_thousand_kilometres_from_the_origin_agrees_with_the_ray_cast() {
    check_scaled_and_moved(1.0, vec3(9e5, 1e5, -5e5));
}

#[test]
fn grazing_light_leaves_no_acne_and_keeps_the_shadow_on_its_caster() {
    let mut device = device();
    let mut stage = Stage::floor();
    let floor = stage.all()[0];
    let wall = stage.block(vec3(-1.0, 0.75, 0.0), vec3(0.02, 1.5, 2.0));
    // All is tilted, so that the floor's normal is not one that any encoding holds exactly.
    let tilt = Mat4::from_rotation_z(0.11) * Mat4::from_rotation_x(0.07);
    stage.edit_each(|mesh: &mut Mesh| mesh.transform = tilt * mesh.transform);
    for height in [0.5, 1.5] {
        for light in each_light(tilt.transform_point3(vec3(-6.0, height, 0.3))) {
            check_light(&mut device, &mut stage, light, EDGE).shows(floor, None).shows(floor, Some(wall));
        }
    }
}

fn check_thin_wall(shadow_bias: f32) {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(0.3, 0.3, 0.5), Vec3::ZERO);
    stage.edit_camera(|camera| camera.first_cascade = 2.0);
    let floor = stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(14.0));
    let wall = stage.block(Vec3::Y * 0.1, vec3(0.002, 0.2, 0.4));
    for light in each_light(vec3(-0.8, 0.8, 0.0)) {
        check_light(&mut device, &mut stage, Light { shadow_bias, ..light }, 0.015)
            .shows(floor, None)
            .shows(floor, Some(wall));
    }
}

#[test]
fn a_thin_wall_s_shadow_starts_within_centimetres_of_its_foot() {
    check_thin_wall(Light::sun(LIGHT_POSITION, 1.0).shadow_bias);
}

#[test]
#[should_panic(expected = "wrongly lit")]
fn the_ray_cast_notices_a_shadow_that_too_much_bias_has_detached() {
    check_thin_wall(12.0);
}

#[test]
fn shadows_hold_through_all_four_cascades_and_their_seams() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(0.0, 1.5, 0.0), vec3(0.0, 0.0, -6.0));
    stage.edit_camera(|camera| {
        camera.first_cascade = 3.5;
        camera.shadow_distance = 20.0;
    });
    let floor = stage.place(shapes::sheet(), Vec3::NEG_Z * 8.0, Vec3::splat(18.0));
    // The beam is high enough to lie before every cascade's near plane.
    let beam = stage.block(vec3(-10.0, 50.0, -8.0), vec3(1.5, 0.5, 20.0));
    check_light(&mut device, &mut stage, Light::sun(vec3(0.2, -1.0, 0.0), 2.0), EDGE).shows(floor, Some(beam));

    stage.add(Light::sun(Vec3::NEG_Y, 2.0));
    device.set(|settings| settings.debug_view = Some(DebugView::Cascades));
    let picture = device.draw(&stage.scene);
    let mut tints: Vec<_> = (0..SIZE[1]).rev().map(|y| picture[(32, y)].0.map(|channel| channel > 200)).collect();
    tints.retain(|tint| tint[..3].contains(&true));
    tints.dedup();
    let [on, off] = [true, false];
    assert_eq!(tints, [[on, off, off, on], [off, on, off, on], [off, off, on, on], [on, on, off, on]]);
}

#[test]
fn a_cut_out_casts_its_shape() {
    let mut device = device();
    let mut stage = Stage::floor();
    let floor = stage.all()[0];
    let leaf = stage.place(shapes::sheet(), vec3(-1.5, 1.5, 0.0), Vec3::splat(3.0));
    let mut material = masked([255, 0, 100, 200]);
    material.base_colour_texture.as_mut().unwrap().transform = Affine2::from_angle_translation(0.3, Vec2::splat(0.2));
    stage.paint(leaf, material);
    for light in each_light(LIGHT_POSITION) {
        check_light(&mut device, &mut stage, light, EDGE).shows(floor, None).shows(floor, Some(leaf)).shows(leaf, None);
    }
}

/// Two characters, of which the first leans over itself and stands before the second, and a roof over part of them.
fn two_characters() -> (Stage, [Handle<Mesh>; 4]) {
    let mut stage = Stage::seen_from(vec3(-3.0, 1.0, 2.5), vec3(0.3, 1.1, 0.0));
    let floor = stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(8.0));
    let [first, second] = [(Vec3::ZERO, 1.5), (vec3(1.3, 0.0, 0.1), 0.0)].map(|(at, bend)| stage.character(at, bend).0);
    for mesh in [first, second] {
        stage.edit(mesh, |mesh| mesh.morph_weights = vec![0.3]);
    }
    let roof = stage.block(vec3(0.2, 2.55, 0.3), vec3(0.9, 0.05, 2.0));
    (stage, [floor, first, second, roof])
}

fn check_two_characters(
    device: &mut Device,
    stage: &mut Stage,
    [floor, first, second, roof]: [Handle<Mesh>; 4],
    light: Light,
) {
    let compared = check_light(device, stage, light, 0.08);
    compared.shows(first, Some(first)).shows(second, Some(first)).shows(second, Some(roof)).shows(floor, Some(first));
    compared.shows(first, None).shows(second, None);
}

#[test]
fn characters_shadow_themselves_and_each_other_and_are_shadowed_by_the_world() {
    let mut device = device();
    let (mut stage, meshes) = two_characters();
    for light in each_light(vec3(-5.0, 5.0, 0.5)) {
        let own_maps = if light.kind == LightKind::Directional { 2 } else { 0 };
        check_two_characters(&mut device, &mut stage, meshes, light);
        assert_eq!(device.stats().families.self_shadow.recorded, own_maps);
    }
}

#[test]
fn a_character_without_a_self_map_is_shadowed_by_the_plain_cascades() {
    let mut device = device();
    let (mut stage, meshes) = two_characters();
    for _ in 0..MAX_SELF_SHADOW_CASTERS {
        // These take the self maps, since they are larger in the picture. They are hidden under the floor.
        let (giant, _) = stage.character(Vec3::NEG_Y * 5.2, 0.0);
        stage.edit(giant, |mesh| mesh.transform *= Mat4::from_scale(vec3(12.0, 2.0, 12.0)));
    }
    check_two_characters(&mut device, &mut stage, meshes, Light::sun(vec3(5.0, -5.0, -0.5), 2.0));
    assert_eq!(device.stats().unslotted_characters.len(), 2);
}

#[test]
fn edges_are_soft_and_softer_under_the_soft_filter() {
    let mut device = Device::new(SIZE);
    let mut stage = Props::new().stage;
    stage.add(Light::sun(-LIGHT_POSITION, 2.0));
    let [hardware, soft] = [ShadowFilter::Hardware, ShadowFilter::Soft].map(|filter| {
        device.set(|it| {
            it.shadow_filter = filter;
            it.debug_view = Some(DebugView::ShadowVisibility);
        });
        device.draw(&stage.scene).pixels().filter(|pixel| (8..248).contains(&pixel[0])).count()
    });
    assert!(hardware > 20 && soft > hardware * 5 / 4, "{hardware} and {soft} pixels are partly lit");
}

#[test]
fn a_floor_of_two_triangles_and_ten_kilometres_has_no_acne() {
    let mut device = device();
    let mut props = Props::new();
    props
        .stage
        .edit(props.floor, |floor| floor.transform = Mat4::from_rotation_z(0.03) * Mat4::from_scale(Vec3::splat(1e4)));
    for light in each_light(LIGHT_POSITION) {
        props.check(&mut device, light, EDGE);
    }
}

#[test]
fn a_character_s_inside_out_outline_does_not_shadow_it() {
    let mut device = device();
    let mut stage = Stage::seen_from(vec3(0.0, 1.2, 2.0), Vec3::Y * 1.2);
    stage.add(Light::sun(vec3(0.2, -0.3, -1.0), 2.0));
    let (body, _) = stage.character(Vec3::ZERO, 0.0);
    let mut outline = stage.scene.get(body).unwrap().clone();
    let mut inside_out = outline.geometry.data().clone();
    inside_out.indices.reverse();
    outline.geometry = Geometry::new(inside_out).unwrap();
    outline.morph_weights = vec![0.4];
    stage.add(outline);
    let picture = device.draw(&stage.scene);
    assert!((24..40).all(|x| picture[(x, 24)][0] == 255), "{:?}", keep("found", &picture));
}

#[test]
fn a_simplified_caster_leaves_no_acne_on_the_real_surface() {
    let mut device = Device::new([128, 96]);
    let mut stage = Stage::seen_from(vec3(0.5, 6.0, 7.0), Vec3::ZERO);
    device.set(|settings| settings.debug_view = Some(DebugView::ShadowVisibility));
    let hills = shapes::terrain(48, |uv| (uv.x * 30.0).sin() * (uv.y * 23.0).cos() * 0.03);
    stage.place(Geometry::new(hills).unwrap(), Vec3::ZERO, Vec3::splat(4.0));
    for light in [vec3(0.1, 9.0, 0.0), vec3(-4.0, 8.0, 1.0)].into_iter().flat_map(each_light) {
        let light = stage.add(light);
        assert!(device.draw(&stage.scene).pixels().all(|pixel| pixel[0] > 247), "{:?}", stage.scene.get(light));
        let drawn = device.stats().families.total();
        assert!(drawn.triangles < drawn.drawn_draws * 48 * 48 * 2, "{drawn:?}");
        stage.remove(light);
    }
}
