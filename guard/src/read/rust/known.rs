//! Descriptions of the standard library and of common crates, whose source is not in the project.
//!
//! Each description is Rust source that is read like any other, so imports, globs, generics and features need no
//! special code. It is built from the types of the module `builtin`, which `resolve::types::Builtin` lists.

use std::f64::consts;

type Description = fn() -> String;

pub(super) const CRATES: [(&str, Description); 18] = [
    ("std", standard_library),
    ("glam", glam),
    ("mint", mint),
    ("nalgebra", nalgebra),
    ("nalgebra_glm", nalgebra_glm),
    ("cgmath", cgmath),
    ("ultraviolet", ultraviolet),
    ("crevice", crevice),
    ("ash", || ASH.to_owned()),
    ("wgpu", || WGPU.to_owned()),
    ("half", || "pub use builtin::Half as f16; #[repr(transparent)] pub struct bf16(u16);".to_owned()),
    ("encase", || "pub type ArrayLength = builtin::Wrapper<u32>;".to_owned()),
    ("spirv_std", || "pub use ::glam;".to_owned()),
    ("bevy", || BEVY.to_owned()),
    ("bevy_math", || BEVY_MATH.to_owned()),
    ("bevy_color", || BEVY_COLOR.to_owned()),
    ("bevy_render", || BEVY_RENDER.to_owned()),
    ("vulkano", || VULKANO.to_owned()),
];

/// The description of a package, by its name with `_` for `-`.
pub(super) fn find(package: &str) -> Option<(&'static str, Description)> {
    CRATES.into_iter().find(|(name, _)| *name == package)
}

const INTEGERS: [&str; 10] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize"];

/// One line for each of some values.
fn lines_for<T>(values: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    values.into_iter().map(|value| line(value) + "\n").collect()
}

/// One line for each matrix shape with sides from 2 to `max_side`. A shape's name is like `3x4`, and a square one is
/// also named like `3`.
fn lines_for_shapes(max_side: u32, line: impl Fn(&str, u32, u32) -> String) -> String {
    let rectangles = lines_for(2..=max_side, |first| {
        lines_for(2..=max_side, |second| line(&format!("{first}x{second}"), first, second))
    });
    rectangles + &lines_for(2..=max_side, |side| line(&side.to_string(), side, side))
}

fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

fn standard_library() -> String {
    let non_zero = lines_for(INTEGERS, |ty| format!("pub type NonZero{} = NonZero<{ty}>;", capitalised(ty)));
    // An atomic is aligned to its size on every target.
    let atomics = lines_for(INTEGERS.into_iter().chain(["bool"]), |ty| {
        format!(
            "pub type Atomic{} = builtin::Wrapper<builtin::Vector<{ty}, 1, {{ size_of::<{ty}>() }}>>;",
            capitalised(ty)
        )
    });
    let numbers = [
        ("PI", consts::PI),
        ("TAU", consts::TAU),
        ("E", consts::E),
        ("SQRT_2", consts::SQRT_2),
        ("LN_2", consts::LN_2),
        ("LN_10", consts::LN_10),
        ("LOG2_E", consts::LOG2_E),
        ("FRAC_1_PI", consts::FRAC_1_PI),
        ("FRAC_2_PI", consts::FRAC_2_PI),
        ("FRAC_1_SQRT_2", consts::FRAC_1_SQRT_2),
        ("FRAC_PI_2", consts::FRAC_PI_2),
        ("FRAC_PI_3", consts::FRAC_PI_3),
        ("FRAC_PI_4", consts::FRAC_PI_4),
        ("FRAC_PI_6", consts::FRAC_PI_6),
        ("FRAC_PI_8", consts::FRAC_PI_8),
    ];
    let floats = lines_for(["f32", "f64"], |ty| {
        let constants = lines_for(numbers, |(name, value)| format!("pub const {name}: {ty} = {value:?};"));
        format!("pub mod {ty} {{ pub mod consts {{ {constants} }} }}")
    });
    let integers = lines_for(INTEGERS, |ty| format!("pub mod {ty} {{}}"));
    format!(
        "{floats} {integers}
        pub mod prelude {{
            pub use builtin::{{List as Vec, Option, Pointer as Box, align_of, size_of}};
            pub type String = Vec<u8>;
        }}
        pub use prelude as option;
        pub use prelude as boxed;
        pub use prelude as string;
        pub use prelude as vec;
        pub mod collections {{
            pub use builtin::{{List as BTreeMap, List as HashMap, List as HashSet, List as LinkedList, List as VecDeque}};
        }}
        pub mod mem {{ pub use builtin::{{Wrapper as ManuallyDrop, Wrapper as MaybeUninit, align_of, size_of}}; }}
        pub mod marker {{ pub use builtin::{{Phantom as PhantomData, Phantom as PhantomPinned}}; }}
        pub mod cell {{ pub use builtin::{{Wrapper as Cell, Wrapper as UnsafeCell}}; }}
        pub mod num {{ pub use builtin::{{NonZero, Wrapper as Saturating, Wrapper as Wrapping}}; {non_zero} }}
        pub mod ptr {{ pub use builtin::Pointer as NonNull; }}
        pub mod rc {{ pub use builtin::Pointer as Rc; }}
        pub mod sync {{ pub use builtin::Pointer as Arc; pub mod atomic {{ {atomics} }} }}
        pub mod os {{ pub use crate::ffi as raw; }}
        pub mod ffi {{
            pub type c_schar = i8; pub type c_uchar = u8; pub type c_short = i16; pub type c_ushort = u16;
            pub type c_int = i32; pub type c_uint = u32; pub type c_longlong = i64; pub type c_ulonglong = u64;
            pub type c_float = f32; pub type c_double = f64; pub type c_void = u8;
        }}"
    )
}

fn glam() -> String {
    let prefixes = ["I8", "U8", "I16", "U16", "I", "U", "I64", "U64", "ISize", "USize"].into_iter().zip(INTEGERS);
    let families = lines_for(prefixes.chain([("", "f32"), ("D", "f64")]), |(prefix, ty)| {
        let simd = if ty == "f32" { "if SIMD > 1 { SIMD } else " } else { "" };
        format!(
            "pub mod {ty} {{ pub use super::*; }}
            pub type {prefix}Vec2 = Vector<{ty}, 2, {{ cuda(2 * size_of::<{ty}>()) }}>;
            pub type {prefix}Vec3 = Vector<{ty}, 3, 1>;
            pub type {prefix}Vec4 = Vector<{ty}, 4, {{ {simd} {{ cuda(4 * size_of::<{ty}>()) }} }}>;"
        )
    });
    let rest = r#"
        use builtin::{Matrix, Vector};
        pub mod prelude { pub use super::*; }
        const SIMD: usize = if cfg!(feature = "scalar-math") { 1 } else { 16 };
        const fn cuda(size: usize) -> usize { if !cfg!(feature = "cuda") { 1 } else if size > 16 { 16 } else { size } }
        pub type BVec2 = Vector<bool, 2, 1>;
        pub type BVec3 = Vector<bool, 3, 1>;
        pub type BVec4 = Vector<bool, 4, 1>;
        pub type Vec3A = Vector<f32, 3, 16>;
        pub type Quat = Vector<f32, 4, SIMD>;
        pub type DQuat = Vector<f64, 4, 1>;
        pub type Mat2 = Matrix<Vec2, 2, SIMD>;
        pub type Mat3 = Matrix<Vec3, 3, 1>;
        pub type Mat3A = Matrix<Vec3A, 3, 1>;
        pub type Mat4 = Matrix<Vec4, 4, 1>;
        pub type DMat2 = Matrix<DVec2, 2, 1>;
        pub type DMat3 = Matrix<DVec3, 3, 1>;
        pub type DMat4 = Matrix<DVec4, 4, 1>;
        #[repr(C)] pub struct Affine2 { matrix2: Mat2, translation: Vec2 }
        #[repr(C)] pub struct Affine3 { matrix3: Mat3, translation: Vec3 }
        #[repr(C)] pub struct Affine3A { matrix3: Mat3A, translation: Vec3A }
        #[repr(C)] pub struct DAffine2 { matrix2: DMat2, translation: DVec2 }
        #[repr(C)] pub struct DAffine3 { matrix3: DMat3, translation: DVec3 }"#;
    families + rest
}

/// Vectors and points that are generic over their component.
fn generic_vectors(max_length: u32) -> String {
    let line = |n| format!("pub type Vector{n}<T> = Vector<T, {n}, 1>; pub type Point{n}<T> = Vector{n}<T>;");
    "use builtin::{Matrix, RowMatrix, Vector};\n".to_owned() + &lines_for(1..=max_length, line)
}

fn mint() -> String {
    let matrices = lines_for_shapes(4, |name, rows, columns| {
        format!(
            "pub type ColumnMatrix{name}<T> = Matrix<Vector{rows}<T>, {columns}, 1>;
            pub type RowMatrix{name}<T> = RowMatrix<Vector{columns}<T>, {rows}, 1>;"
        )
    });
    generic_vectors(4) + &matrices + "pub type Quaternion<T> = Vector4<T>;"
}

fn nalgebra() -> String {
    let matrices =
        lines_for_shapes(6, |name, rows, columns| format!("pub type Matrix{name}<T> = SMatrix<T, {rows}, {columns}>;"));
    let geometry = lines_for(2..=3, |n| {
        format!(
            "pub type UnitVector{n}<T> = Vector{n}<T>; pub type Translation{n}<T> = Vector{n}<T>;
            pub type Scale{n}<T> = Vector{n}<T>; pub type Rotation{n}<T> = Matrix{n}<T>;"
        )
    });
    let rest = "
        pub mod base { pub use super::*; }
        pub mod geometry { pub use super::*; }
        pub type SVector<T, const N: usize> = Vector<T, N, 1>;
        pub type Point<T, const N: usize> = SVector<T, N>;
        pub type SMatrix<T, const R: usize, const C: usize> = Matrix<SVector<T, R>, C, 1>;
        pub type Unit<T> = T;
        pub type Quaternion<T> = Vector4<T>;
        pub type UnitQuaternion<T> = Vector4<T>;
        #[repr(C)] pub struct Isometry3<T> { rotation: UnitQuaternion<T>, translation: Translation3<T> }";
    generic_vectors(6) + &matrices + &geometry + rest
}

fn nalgebra_glm() -> String {
    let plain = [("B", "bool"), ("D", "f64"), ("I", "i32"), ("U", "u32"), ("", "f32")];
    let vectors = lines_for(1..=4, |n| {
        format!("pub type TVec{n}<T> = TVec<T, {n}>;")
            + &lines_for(plain, |(prefix, ty)| format!("pub type {prefix}Vec{n} = TVec{n}<{ty}>;"))
            + &lines_for(&INTEGERS[..8], |ty| format!("pub type {}Vec{n} = TVec{n}<{ty}>;", capitalised(ty)))
    });
    let matrices = lines_for_shapes(4, |name, rows, columns| {
        format!(
            "pub type TMat{name}<T> = TMat<T, {rows}, {columns}>;
            pub type Mat{name} = TMat{name}<f32>; pub type DMat{name} = TMat{name}<f64>;"
        )
    });
    let rest = "
        pub use ::nalgebra::{Quaternion as Qua, SMatrix as TMat, SVector as TVec};
        pub type Quat = Qua<f32>;
        pub type DQuat = Qua<f64>;";
    vectors + &matrices + rest
}

fn cgmath() -> String {
    let matrices = lines_for(2..=4, |n| format!("pub type Matrix{n}<T> = Matrix<Vector{n}<T>, {n}, 1>;"));
    // The order of a quaternion's members changed in 0.18, so its bytes are given without names.
    let rest = "pub type Quaternion<T> = [T; 4]; pub type Rad<T> = T; pub type Deg<T> = T;";
    generic_vectors(4) + &matrices + rest
}

fn ultraviolet() -> String {
    let families = lines_for(2..=4, |n| {
        let vector = |(prefix, ty)| format!("pub type {prefix}Vec{n} = builtin::Vector<{ty}, {n}, 1>;");
        lines_for([("", "f32"), ("D", "f64"), ("I", "i32"), ("U", "u32")], vector)
            + &lines_for(["", "D"], |prefix| {
                format!("pub type {prefix}Mat{n} = builtin::Matrix<{prefix}Vec{n}, {n}, 1>;")
            })
    });
    let modules =
        lines_for(["vec", "mat", "int", "rotor", "bivec"], |name| format!("pub mod {name} {{ pub use super::*; }}"));
    let rest = "
        #[repr(C)] pub struct Bivec2 { xy: f32 }
        #[repr(C)] pub struct Bivec3 { xy: f32, xz: f32, yz: f32 }
        #[repr(C)] pub struct Rotor2 { s: f32, bv: Bivec2 }
        #[repr(C)] pub struct Rotor3 { s: f32, bv: Bivec3 }";
    families + &modules + rest
}

fn crevice() -> String {
    lines_for([("std140", 16), ("std430", 8)], |(module, least_stride)| {
        let types = lines_for(2..=4_u32, |n| {
            let vector = |(prefix, ty)| format!("pub type {prefix}Vec{n} = builtin::Vector<{ty}, {n}, 1>;");
            let matrix = |(prefix, ty, size): (&str, &str, u32)| {
                let stride = (size * n.next_power_of_two()).max(least_stride);
                let columns = format!("builtin::Matrix<builtin::Vector<{ty}, {n}, {stride}>, {n}, 1>");
                format!(
                    "#[repr(C, packed({size}))] #[derive(AsStd140, AsStd430)] pub struct {prefix}Mat{n}({columns});"
                )
            };
            lines_for([("", "f32"), ("D", "f64"), ("I", "i32"), ("U", "u32"), ("B", "u32")], vector)
                + &lines_for([("", "f32", 4), ("D", "f64", 8)], matrix)
        });
        format!("pub mod {module} {{ pub type Bool = u32; {types} }}")
    })
}

const ASH: &str = "pub mod vk {
    pub type Bool32 = u32;
    pub type Flags = u32;
    pub type Flags64 = u64;
    pub type DeviceSize = u64;
    pub type DeviceAddress = u64;
    pub const FALSE: Bool32 = 0;
    pub const TRUE: Bool32 = 1;
    pub const WHOLE_SIZE: u64 = !0;
    #[repr(C)] pub struct Offset2D { x: i32, y: i32 }
    #[repr(C)] pub struct Offset3D { x: i32, y: i32, z: i32 }
    #[repr(C)] pub struct Extent2D { width: u32, height: u32 }
    #[repr(C)] pub struct Extent3D { width: u32, height: u32, depth: u32 }
    #[repr(C)] pub struct Rect2D { offset: Offset2D, extent: Extent2D }
    #[repr(C)] pub struct DrawIndirectCommand {
        vertex_count: u32, instance_count: u32, first_vertex: u32, first_instance: u32,
    }
    #[repr(C)] pub struct DrawIndexedIndirectCommand {
        index_count: u32, instance_count: u32, first_index: u32, vertex_offset: i32, first_instance: u32,
    }
    #[repr(C)] pub struct DispatchIndirectCommand { x: u32, y: u32, z: u32 }
    #[repr(C)] pub struct DrawMeshTasksIndirectCommandEXT { group_count_x: u32, group_count_y: u32, group_count_z: u32 }
    #[repr(C)] pub struct DrawMeshTasksIndirectCommandNV { task_count: u32, first_task: u32 }
    #[repr(C)] pub struct TraceRaysIndirectCommandKHR { width: u32, height: u32, depth: u32 }
    #[repr(C)] pub struct StridedDeviceAddressRegionKHR { device_address: u64, stride: u64, size: u64 }
    #[repr(C)] pub struct TransformMatrixKHR { matrix: [f32; 12] }
    #[repr(C)] pub struct AabbPositionsKHR { min_x: f32, min_y: f32, min_z: f32, max_x: f32, max_y: f32, max_z: f32 }
    #[repr(transparent)] pub struct Packed24_8(u32);
    #[repr(C)] pub struct AccelerationStructureInstanceKHR {
        transform: TransformMatrixKHR,
        instance_custom_index_and_mask: Packed24_8,
        instance_shader_binding_table_record_offset_and_flags: Packed24_8,
        acceleration_structure_reference: u64,
    }
}";

const WGPU: &str = "
    pub type BufferAddress = u64;
    pub type DynamicOffset = u32;
    pub mod util {
        #[repr(C)] pub struct DrawIndirectArgs {
            vertex_count: u32, instance_count: u32, first_vertex: u32, first_instance: u32,
        }
        #[repr(C)] pub struct DrawIndexedIndirectArgs {
            index_count: u32, instance_count: u32, first_index: u32, base_vertex: i32, first_instance: u32,
        }
        #[repr(C)] pub struct DispatchIndirectArgs { x: u32, y: u32, z: u32 }
    }";

const VULKANO: &str = "
    pub use ::half;
    pub type DeviceSize = u64;
    pub type DeviceAddress = u64;
    pub mod padded { #[repr(C)] pub struct Padded<T, const N: usize> { value: T, _padding: [u8; N] } }";

const BEVY: &str = "
    pub use ::{bevy_color as color, bevy_math as math, bevy_render as render};
    pub mod prelude { pub use ::{bevy_color::prelude::*, bevy_math::prelude::*}; }";

/// Its `Affine3` was a type of its own before it became glam's, so the name is left out.
const BEVY_MATH: &str = "
    pub use self::prelude::*;
    pub use ::glam::{Affine2, Affine3A, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4};
    pub use ::glam::{I16Vec2, I16Vec3, I16Vec4, I64Vec2, I64Vec3, I64Vec4, I8Vec2, I8Vec3, I8Vec4};
    pub use ::glam::{U16Vec2, U16Vec3, U16Vec4, U64Vec2, U64Vec3, U64Vec4, U8Vec2, U8Vec3, U8Vec4};
    pub mod prelude {
        pub use ::glam::{BVec2, BVec3, BVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4};
        pub use ::glam::{Mat2, Mat3, Mat3A, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};
    }";

const BEVY_COLOR: &str = "
    pub type LinearRgba = builtin::Vector<f32, 4, 1>;
    pub mod prelude { pub use super::LinearRgba; }";

const BEVY_RENDER: &str = "pub mod render_resource { pub use ::{encase, wgpu::BufferAddress, wgpu::util::*}; }";
