//! Generated structs go through a compute shader, which reads every field back by its name.

use std::fmt::Write;

use bytemuck::{bytes_of, cast_slice};
use glam::{DVec3, I8Vec2, I16Vec3, IVec2, Mat2, Mat3, Mat4, UVec4, Vec2, Vec3, Vec4};
use shaderpact_contract::Type;

use self::contract::*;
use crate::device::Device;
use crate::glslang::{PREAMBLE, compile};

mod contract {
    shaderpact_macro::limits!("tests/contract/round_trip.glsl");
}

/// How many elements each runtime array is given.
const TAIL: usize = 2;

/// Hands out a different number for each scalar, and remembers them in order.
#[derive(Default)]
struct Numbers(Vec<f32>);

impl Numbers {
    fn one(&mut self) -> f32 {
        self.0.push(self.0.len() as f32 + 2.0);
        self.0[self.0.len() - 1]
    }

    fn some<const N: usize>(&mut self) -> [f32; N] {
        [(); N].map(|()| self.one())
    }

    fn truth(&mut self, truth: bool) -> bool {
        self.0.push(truth.into());
        truth
    }

    fn wide(&mut self) -> Wide {
        Wide { time: self.one().into(), step: self.one() }
    }
}

macro_rules! outer {
    ($n:ident, $outer:ident, $inner:ident) => {
        $outer {
            position: Vec3::from($n.some()),
            inner: [true, false].map(|on| $inner {
                uv: Vec2::from($n.some()),
                weights: $n.some().map(Into::into),
                on: $n.truth(on).into(),
                ..Default::default()
            }),
            spin: Mat2::from_cols_array(&$n.some()).into(),
            ..Default::default()
        }
    };
}

/// Writes a statement for each scalar in `path`, columns first.
fn read_all(path: &str, ty: &Type, body: &mut String) {
    let mut each =
        |count: u32, part: &Type| (0..count).for_each(|index| read_all(&format!("{path}[{index}]"), part, body));
    match ty {
        Type::Scalar(_) => writeln!(body, "    values[n++] = float({path});").unwrap(),
        Type::Vector(scalar, count) => each(*count, &Type::Scalar(*scalar)),
        Type::Matrix(matrix) => each(matrix.columns, &Type::Vector(matrix.scalar, matrix.rows)),
        Type::Array(array) => each(array.length.unwrap_or(TAIL as u32), &array.element),
        Type::Struct(inner) => inner.members.iter().for_each(|m| read_all(&format!("{path}.{}", m.name), &m.ty, body)),
        Type::Reference(_) | Type::Opaque { .. } => {}
    }
}

#[test]
#[allow(clippy::useless_conversion, reason = "one macro fills a struct under both of its layouts")]
fn a_shader_reads_in_every_field_what_rust_wrote_there() {
    let mut n = Numbers::default();
    let uniforms = Uniforms {
        gain: n.one(),
        tint: Vec3::from(n.some()),
        normal: Mat3::from_cols_array(&n.some()).into(),
        flags: [true, false, true].map(|flag| n.truth(flag).into()),
        model: [(); 4].map(|()| n.some::<3>()).into(),
        grid: [(); 2].map(|()| [(); as_usize::TAPS].map(|()| IVec2::from(n.some().map(|x| x as i32)).into())),
        outer: outer!(n, OuterStd140, InnerStd140),
        view: Mat4::from_cols_array(&n.some()),
        mask: n.one() as u32,
        ..Default::default()
    };
    let storage = Storage {
        outer: outer!(n, OuterStd430, InnerStd430),
        basis: Mat3::from_cols_array(&n.some()).into(),
        mirror: [false, true].map(|flag| n.truth(flag).into()),
        origin: DVec3::from(n.some().map(f64::from)),
        colour: Vec4::from(n.some()),
        count: n.one() as u32,
        ..Default::default()
    };
    let points: [StorageElement; TAIL] = [(); TAIL].map(|()| Vec3::from(n.some()).into());
    let tight = Tight {
        id: n.one() as u8,
        cell: I16Vec3::from(n.some().map(|x| x as i16)),
        level: n.one().into(),
        plane: Vec4::from(n.some()).into(),
        world: Mat4::from_cols_array(&n.some()).into(),
        samples: [n.wide().into()],
        samples_last: n.wide(),
        after: n.one(),
        ticks: n.one() as i64,
        bias: {
            n.0.extend([-7.0, 100.0]);
            I8Vec2::new(-7, 100)
        },
        ..Default::default()
    };
    let tail: [TightElement; TAIL] = [(); TAIL].map(|()| n.wide().into());
    let far = Far { scale: n.one(), counts: UVec4::from(n.some().map(|x| x as u32)), ..Default::default() };

    let header = include_str!("round_trip.glsl");
    let mut body = String::new();
    for block in &crate::load(header).blocks {
        for member in &block.members {
            read_all(
                &format!("{}.{}", block.instance.as_deref().unwrap_or("push.far"), member.name),
                &member.ty,
                &mut body,
            );
        }
    }
    let output = "layout(binding = 3) writeonly buffer Values { float values[]; };";
    let shader = compile(&format!("{PREAMBLE}{header}{output}\nvoid main() {{\n    int n = 0;\n{body}}}"));

    let mut device = Device::new();
    let far = device.buffer(bytes_of(&far));
    let skew = [(); 2].map(|()| n.some::<3>()).into();
    let push = Push { far: device.address(far), skew, frame: n.one() as i32, ..Default::default() };
    let storage = [bytes_of(&storage), cast_slice(&points)].concat();
    assert_eq!(storage.len(), Storage::size_for(TAIL));
    let values = device.buffer(&vec![0; 4 * body.lines().count()]);
    let bindings = [
        (Uniforms::BINDING, device.buffer(bytes_of(&uniforms)), ash::vk::DescriptorType::UNIFORM_BUFFER),
        (Storage::BINDING, device.buffer(&storage), ash::vk::DescriptorType::STORAGE_BUFFER),
        (
            Tight::BINDING,
            device.buffer(&[bytes_of(&tight), cast_slice(&tail)].concat()),
            ash::vk::DescriptorType::STORAGE_BUFFER,
        ),
        (3, values, ash::vk::DescriptorType::STORAGE_BUFFER),
    ];
    device.dispatch(&shader, &bindings, bytes_of(&push));

    let read: Vec<f32> = device.read(values).chunks(4).map(bytemuck::pod_read_unaligned).collect();
    assert_eq!(read.len(), n.0.len(), "the test fills every field");
    for ((read, written), statement) in read.iter().zip(&n.0).zip(body.lines()) {
        assert_eq!(read, written, "{statement}");
    }
    assert_eq!(device.finish(), Vec::<String>::new(), "the validation layer reported a fault");
}
