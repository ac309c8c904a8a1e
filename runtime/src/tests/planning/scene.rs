//! Faults in using the scene are error values, and change nothing.

use glam::{Mat4, Vec3, Vec4};

use crate::contract::as_usize::{MAX_JOINTS, MAX_LIGHTS, MAX_MORPH_TARGETS, MAX_PARTICLE_EMITTERS};
use crate::tests::support::{Dry, Edit, Stage, shapes};
use crate::{
    AlphaMode, Camera, Emitter, Environment, Error, Geometry, GeometryData, Light, LightKind, Material, Mesh,
    MorphTarget, Object, Projection, Result, Scene, Skin, Texture,
};

#[test]
fn a_handle_is_stale_once_removed_even_if_its_slot_is_used_again_and_in_any_other_scene() {
    let mut stage = Stage::floor();
    let mut other = Stage::courtyard();
    let old = stage.block(Vec3::ZERO, Vec3::ONE);
    let mesh = stage.remove(old);
    let new = stage.add(mesh.clone());
    assert_eq!(old.slot(), new.slot());
    let stale = Err(Error::StaleHandle("mesh"));
    for (scene, handle) in [(&mut stage.scene, old), (&mut other.scene, new)] {
        assert_eq!(scene.get(handle).map(drop), stale);
        assert_eq!(scene.set(handle, mesh.clone()), stale);
        assert_eq!(scene.set_transform(handle, Mat4::IDENTITY), stale);
        assert_eq!(scene.remove(handle).map(drop), stale);
    }
    assert_eq!(other.scene.add(mesh), Err(Error::StaleHandle("material")));
}

#[test]
fn a_material_or_skin_cannot_go_while_a_mesh_uses_it() {
    let mut stage = Stage::floor();
    let (mesh, skin) = stage.character(Vec3::ZERO, 0.0);
    assert_eq!(stage.scene.remove(stage.white), Err(Error::InUse { kind: "material", meshes: 2 }));
    assert_eq!(stage.scene.remove(skin), Err(Error::InUse { kind: "skin", meshes: 1 }));
    let own = stage.paint(mesh, Material::default());
    assert_eq!(stage.scene.remove(stage.white), Err(Error::InUse { kind: "material", meshes: 1 }));
    stage.remove(mesh);
    assert!(stage.scene.remove(own).is_ok() && stage.scene.remove(skin).is_ok());
}

/// Tries each edit on the last object of its kind. The error must have the words, and the object must stay as it was.
#[track_caller]
fn refuses<T: Object + std::fmt::Debug + 'static>(stage: &mut Stage, edits: &[(&str, Edit<T>)]) {
    let handle = *stage.all::<T>().last().unwrap();
    let before = stage.scene.get(handle).unwrap().clone();
    for (words, edit) in edits {
        let result = stage.scene.edit(handle, edit);
        assert!(matches!(&result, Err(Error::Invalid(text)) if text.contains(words)), "{words}: {result:?}");
        assert_eq!(stage.scene.get(handle), Ok(&before));
    }
}

#[test]
fn a_value_that_is_not_finite_or_out_of_range_is_refused_by_name() {
    const NAN: f32 = f32::NAN;
    let mut stage = Stage::courtyard();
    stage.add(Emitter::default());
    let mut dry = Dry::after(&stage.scene);
    refuses::<Mesh>(
        &mut stage,
        &[
            ("transform must be finite", |mesh| mesh.transform.w_axis.x = NAN),
            ("must be affine", |mesh| mesh.transform.x_axis.w = 1.0),
            ("morph weights must be finite", |mesh| mesh.morph_weights = vec![f32::INFINITY]),
            ("3 morph weights for 2 targets", |mesh| mesh.morph_weights = vec![0.0; 3]),
            ("joint influences", |mesh| mesh.geometry = shapes::cube()),
        ],
    );
    refuses::<Skin>(
        &mut stage,
        &[("joint's transform", |skin| skin.joints[1] = Mat4::NAN), ("uses joint 1", |skin| skin.joints.truncate(1))],
    );
    refuses::<Light>(
        &mut stage,
        &[
            ("position", |light| light.position.y = NAN),
            ("direction", |light| (light.kind, light.direction) = (LightKind::Directional, Vec3::ZERO)),
            ("intensity", |light| light.intensity = -1.0),
            ("range", |light| light.range = Some(0.0)),
            ("bias", |light| light.shadow_bias = NAN),
            ("inner ≤ outer", |light| light.kind = LightKind::Spot { inner: 0.5, outer: 0.4 }),
        ],
    );
    refuses::<Camera>(
        &mut stage,
        &[
            ("transform", |camera| *camera = Camera::looking_at(Vec3::ONE, Vec3::ONE)),
            ("orientation", |camera| camera.transform.z_axis = Vec4::ZERO),
            ("projection", |camera| camera.projection = Projection::Perspective { fov_y: 1.0, near: 0.0, far: None }),
            ("viewport", |camera| camera.viewport.max[0] = NAN),
            ("exposure", |camera| camera.exposure = 0.0),
        ],
    );
    refuses::<Material>(
        &mut stage,
        &[
            ("base colour", |material| material.base_colour.x = NAN),
            ("cutoff", |material| material.alpha = AlphaMode::Mask(NAN)),
        ],
    );
    refuses::<Emitter>(&mut stage, &[("lifetime", |it| it.lifetime = 0.0), ("motion", |it| it.velocity.x = NAN)]);
    let floor = stage.all()[0];
    assert!(stage.scene.set_transform(floor, Mat4::NAN).is_err());
    assert!(stage.scene.set_time(f64::NAN).is_err());
    assert!(stage.scene.set_environment(Environment::uniform(Vec3::NAN)).is_err());

    let revision = dry.gathered.revision;
    assert_eq!((dry.recorded(&stage.scene), dry.gathered.revision), ([0; 5], revision));
}

#[test]
fn bad_vertices_and_pixels_are_refused_with_their_cause() {
    let edits: [(&str, Edit<GeometryData>); 5] = [
        ("vertex 2's is not", |data| data.positions[2].x = f32::NAN),
        ("index 4 is out of range for 4 vertices", |data| data.indices[0] = 4),
        ("5 indices make no whole triangles", |data| data.indices.truncate(5)),
        ("4 positions have 3 normals", |data| data.normals.truncate(3)),
        ("at least one position", |data| data.positions.clear()),
    ];
    for (words, edit) in edits {
        let mut data = shapes::sheet_data();
        edit(&mut data);
        assert!(Geometry::new(data).unwrap_err().to_string().contains(words), "{words}");
    }
    assert!(Texture::new([2, 2], vec![0; 15]).unwrap_err().to_string().contains("takes 16 bytes, not 15"));
}

#[test]
fn up_to_a_limit_all_is_taken_and_past_it_the_error_gives_both_counts() {
    fn several(count: usize, object: impl Object) -> Result<()> {
        let mut scene = Scene::new();
        (0..count).try_for_each(|_| scene.add(object.clone()).map(drop))
    }
    fn morphing(count: usize) -> Result<()> {
        let morph_targets = vec![MorphTarget::default(); 3 * count];
        let geometry = Geometry::new(GeometryData { morph_targets, ..shapes::sheet_data() })?;
        let mut scene = Scene::new();
        let mesh = Mesh::new(geometry, scene.add(Material::default())?, Mat4::IDENTITY);
        scene.add(Mesh { morph_weights: [0.0, 0.5, 0.0].repeat(count), ..mesh }).map(drop)
    }
    type Make = fn(usize) -> Result<()>;
    let limits: [(usize, Make); 4] = [
        (MAX_LIGHTS, |count| several(count, Light::point(Vec3::ZERO, 1.0))),
        (MAX_PARTICLE_EMITTERS, |count| several(count, Emitter::default())),
        (MAX_JOINTS, |count| several(1, Skin { joints: vec![Mat4::IDENTITY; count] })),
        (MAX_MORPH_TARGETS, morphing),
    ];
    for (limit, make) in limits {
        assert_eq!(make(limit), Ok(()));
        let message = make(limit + 1).unwrap_err().to_string();
        let counted = message.starts_with(&(limit + 1).to_string()) && message.ends_with(&format!("limit of {limit}"));
        assert!(counted, "{message}");
    }
}

#[test]
fn a_lost_device_and_exhausted_memory_are_error_values() {
    use ash::vk::Result as Code;
    let errors = [Code::ERROR_DEVICE_LOST, Code::ERROR_OUT_OF_DEVICE_MEMORY, Code::ERROR_UNKNOWN].map(Error::from);
    assert_eq!(errors, [Error::DeviceLost, Error::OutOfMemory, Error::Vulkan("ERROR_UNKNOWN".into())]);
}
