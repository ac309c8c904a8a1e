use super::*;

#[test]
fn the_types_of_glam_have_the_sizes_and_alignments_of_the_real_crate() {
    macro_rules! measured {
        ($($name:ident)*) => { [$((stringify!($name), size_of::<glam::$name>(), align_of::<glam::$name>())),*] };
    }
    let types = measured!(
        Vec2 Vec3 Vec3A Vec4 Quat Mat2 Mat3 Mat3A Mat4 Affine2 Affine3 Affine3A BVec2 BVec3 BVec4
        DVec2 DVec3 DVec4 DQuat DMat2 DMat3 DMat4 DAffine2 DAffine3 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4
        I8Vec2 U8Vec3 U8Vec4 I16Vec2 U16Vec3 I16Vec4 I64Vec2 U64Vec3 U64Vec4 USizeVec2 ISizeVec4
    );
    let project =
        Project::library(&types.map(|(name, ..)| format!("#[repr(C)] struct {name}(glam::{name});")).concat());
    let found = project.reader().structs("src/lib.rs", &|_| true).unwrap();
    let read = found.iter().map(|it| (&*it.body.name, it.body.size as usize, it.body.align as usize));
    assert_eq!(read.collect::<Vec<_>>(), types);
}

#[test]
fn the_features_of_glam_change_its_alignments_wherever_they_are_turned_on() {
    let offsets = |dependencies: &str| {
        let text = "use bevy::prelude::*; #[repr(C)] struct S(u8, Vec2, u8, Vec4);";
        let project = Project::new(&[
            ("Cargo.toml", &format!("{PACKAGE}[dependencies]\nbevy = \"0.18\"\n{dependencies}")),
            ("math/Cargo.toml", "[package]\nname = \"math\"\n[dependencies]\nglam = { features = [\"cuda\"] }"),
            ("src/lib.rs", text),
        ]);
        let body = &project.structs("src/lib.rs", "S")[0].body;
        [body.members[1].offset, body.members[3].offset, body.align]
    };
    assert_eq!(offsets(""), [4, 16, 16]);
    assert_eq!(offsets("glam = { version = \"0.34\", features = [\"core-simd\"] }"), [4, 16, 16]);
    assert_eq!(offsets("glam = { version = \"0.34\", features = [\"scalar-math\"] }"), [4, 16, 4]);
    assert_eq!(
        offsets("[target.'cfg(target_arch = \"wasm32\")'.dependencies]\nglam.features = [\"cuda\"]"),
        [4, 16, 16]
    );
    assert_eq!(offsets("math.path = \"math\""), [8, 32, 16]);
    assert_eq!(offsets("math = { path = \"math\", optional = true }"), [4, 16, 16]);
}

#[test]
fn the_other_known_crates_give_their_shapes() {
    let cases = [
        ("mint::ColumnMatrix3x4<f32>", "mat4x3 at 0; 48"),
        ("mint::RowMatrix2x3<f64>", "dmat3x2 at 0; 48"),
        ("nalgebra::Matrix2x3<f32>", "mat3x2 at 0; 24"),
        ("nalgebra::SVector<u32, 5>", "uint[5] at 0; 20"),
        ("nalgebra_glm::Mat3", "mat3 at 0; 36"),
        ("cgmath::Point3<i32>", "ivec3 at 0; 12"),
        ("ultraviolet::mat::Mat4", "mat4 at 0; 64"),
        ("[half::f16; 3]", "float16_t[3] at 0; 6"),
        ("ash::vk::DeviceAddress", "uint64_t at 0; 8"),
        ("ash::vk::DrawIndexedIndirectCommand", "DrawIndexedIndirectCommand at 0; 20"),
        ("crevice::std140::Mat2", "Mat2 at 0; 32"),
        ("bevy::math::U16Vec2", "u16vec2 at 0; 4"),
    ];
    for (ty, expected) in cases {
        assert_eq!(layout(&format!("#[repr(C)] struct S({ty});")), format!("0: {expected} bytes"));
    }
    assert_says(&layout("#[repr(C)] struct S(nalgebra::DMatrix<f32>);"), &["unresolved", "`nalgebra::DMatrix`"]);
}

#[test]
fn every_description_of_a_crate_parses() {
    let project = Project::new(&[]);
    for (name, _) in crate::read::rust::known::CRATES {
        assert!(project.reader().known_crate(name).unwrap().unwrap().items().next().is_some(), "{name}");
    }
}
