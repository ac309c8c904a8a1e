//! Resources, composite constants, enumerations and push ranges.

use bytemuck::{bytes_of, cast, cast_slice};
use glam::{IVec2, Vec2, Vec3, Vec4};

mod contract {
    shaderpact_macro::limits!("tests/glsl/interface.glsl");
}

use contract::*;

#[test]
fn each_resource_has_its_set_binding_type_and_count() {
    use descriptor_of::{Frame, Points, shadowMaps, target, textures};
    assert_eq!((Frame::SET, Frame::BINDING, Frame::TYPE, Frame::COUNT), (1, 2, 6, 3));
    assert_eq!((shadowMaps::SET, shadowMaps::BINDING, shadowMaps::TYPE, shadowMaps::COUNT), (2, 5, 1, 4));
    assert_eq!((Points::TYPE, Points::COUNT, target::TYPE, textures::TYPE), (7, 1, 3, 2));
}

#[test]
fn the_default_of_a_specialization_constant_has_the_bytes_that_vulkan_reads() {
    use specialization_of::{CUT_AT, CUT_OUT};
    assert_eq!((CUT_OUT::ID, CUT_OUT::SIZE, bytes_of(&CUT_OUT::DEFAULT)), (3, 4, &1_u32.to_ne_bytes()[..]));
    assert_eq!((CUT_AT::ID, CUT_AT::SIZE, CUT_AT::DEFAULT.0), (4, 2, 0x3800));
}

#[test]
fn composite_constants_have_the_types_of_fields() {
    assert_eq!((UP, TURN * Vec2::X, SHEAR), (Vec3::Y, Vec2::Y, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]));
    let steps = STEPS;
    assert_eq!((steps, GRID), ([IVec2::X, IVec2::NEG_ONE], [[true], [false]]));
}

#[test]
fn an_enumeration_holds_whatever_a_shader_wrote() {
    let mut words = [0_u32; size_of::<Light>() / 4];
    words[3] = 77;
    let light: Light = cast(words);
    assert_eq!((light.kind.name(), format!("{:?}", light.kind)), (None, "LightKind(77)".to_owned()));
    assert!(matches!(LightKind(LIGHT_AREA_2D), LightKind::AREA_2D));
    assert_eq!((LightKind::SPOT.name(), u32::from(LightKind::SPOT), LightKind::named().len()), (Some("SPOT"), 1, 3));
}

#[test]
fn flags_combine_and_keep_bits_that_have_no_name() {
    let mut flags = Surface::OPAQUE | Surface(8);
    flags.set(Surface::TWO_SIDED, true);
    assert!(flags.contains(Surface::all()) && !(flags & !Surface::ANY).intersects(Surface::OPAQUE));
    assert_eq!(format!("{flags:?} and {:?}", Surface::empty()), "OPAQUE | TWO_SIDED | 0x8 and 0x0");
    let light = Light { surfaces: [flags.into(), Surface::OPAQUE.into()], ..Default::default() };
    assert_eq!(cast_slice::<u8, u32>(bytes_of(&light))[4..9], [11, 0, 0, 0, 1]);
}

#[test]
fn a_push_block_gives_the_bytes_that_its_shader_declares() {
    let brush = Brush { ink: Vec4::ONE, high: 2.0, ..Default::default() };
    assert_eq!((Brush::SIZE, Brush::EXACT_SIZE, Brush::PUSH_OFFSET, Brush::PUSH_SIZE), (48, 36, 0, 36));
    assert_eq!(cast_slice::<u8, f32>(brush.push_bytes()), [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 2.0]);

    shaderpact_macro::limits!("tests/glsl/late_push.glsl");
    let late = Late { tint: Vec3::splat(3.0), weight: 1.0.into(), ..Default::default() };
    assert_eq!((Late::PUSH_OFFSET, Late::PUSH_SIZE, Late::EXACT_SIZE), (64, 16, 78));
    assert_eq!(cast_slice::<u8, f32>(late.push_bytes())[..3], [3.0; 3]);
}

#[test]
fn a_buffer_with_a_runtime_array_is_written_and_read_back_at_any_address() {
    let head = Points { scale: 2.0, ..Default::default() };
    let bytes = [&[0][..], &head.bytes_with_elements(&[7, 8]).concat(), &[0]].concat();
    let (read, ids) = Points::read_with_elements(&bytes[1..]).unwrap();
    assert_eq!((read, Vec::from_iter(ids), &bytes[61..65]), (head, vec![7, 8], &7_u32.to_ne_bytes()[..]));
    assert!(Points::read_with_elements(&bytes[..59]).is_none());
}

#[test]
fn blocks_members_and_resources_are_found_by_name() {
    shaderpact_macro::limits!("tests/glsl/interface.glsl", reflection);
    let view = MEMBERS.iter().find(|member| member.block == "Frame" && member.name == "view").unwrap();
    let maps = RESOURCES.iter().find(|resource| resource.name == "shadowMaps").unwrap();
    assert_eq!((view.glsl_type, view.offset, view.size), ("mat4", 96, 64));
    assert_eq!((maps.set, maps.binding, maps.descriptor_type, maps.count), (2, 5, 1, 4));
    assert_eq!((BLOCKS[2].name, BLOCKS[2].size), ("Brush", 36));
}

#[test]
fn an_exact_push_block_has_one_size() {
    shaderpact_macro::limits!("tests/glsl/interface.glsl", exact_push_blocks, pad(Frame) = 4096);
    assert_eq!([Brush::SIZE, size_of::<Brush>(), bytes_of(&Brush::default()).len()], [36; 3]);
    assert_eq!(size_of::<[Frame; 2]>(), 8192);
}

/// All that a user had to write by hand before these were generated.
mod with_items_of_its_own {
    shaderpact_macro::limits!("tests/glsl/interface.glsl");

    const UP: [u8; 1] = [7];
    struct PushRange;
    mod descriptor_of {
        pub const TARGET: u32 = 6;
    }

    impl Brush {
        const PUSH_SIZE: usize = 36;

        fn new() -> Self {
            Self::default()
        }

        fn push_bytes(&self) -> PushRange {
            PushRange
        }
    }

    #[test]
    fn the_users_own_items_hide_generated_ones() {
        let PushRange = Brush::new().push_bytes();
        assert_eq!((UP, descriptor_of::TARGET, Brush::PUSH_SIZE), ([7], 6, 36_usize));
    }
}

#[test]
fn guard_toml_gives_the_headers_and_the_macros_and_the_call_may_override_those() {
    mod configured {
        shaderpact_macro::limits!("tests/glsl/guard.toml");
    }
    mod overridden {
        shaderpact_macro::limits!("tests/glsl/guard.toml", defines = { MAX_LIGHTS = 4 });
    }
    assert_eq!((configured::MAX_LIGHTS, overridden::MAX_LIGHTS), (12, 4));
}
