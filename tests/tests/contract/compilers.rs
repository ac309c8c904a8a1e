//! Random headers give us the values and layouts that glslang and naga give them.

use std::fmt::Write;

use shaderpact_contract::{BlockKind, Member, Packing, Scalar, Type, Value};

use crate::glslang::{Module, PREAMBLE, compile};
use crate::random::Header;
use crate::{cases, load};

fn describe(ty: &Type) -> String {
    let scalar = |scalar: Scalar| {
        let kind = match scalar {
            _ if scalar.is_float() => "f",
            _ if scalar.is_signed() => "i",
            _ => "u",
        };
        format!("{kind}{}", 8 * scalar.size())
    };
    match ty {
        Type::Scalar(part) => scalar(*part),
        Type::Vector(part, count) => format!("{}x{count}", scalar(*part)),
        Type::Matrix(m) => format!("{}x{}x{} {:?} by {}", scalar(m.scalar), m.rows, m.columns, m.order, m.stride),
        Type::Array(array) => {
            let length = array.length.map_or("any".to_owned(), |length| length.to_string());
            format!("[{length} by {}]{}", array.stride, describe(&array.element))
        }
        Type::Struct(inner) => describe_members(&inner.members),
        Type::Reference(_) => "pointer".to_owned(),
        Type::Opaque { name, .. } => name.clone(),
    }
}

fn describe_members(members: &[Member]) -> String {
    members.iter().fold("{".to_owned(), |text, member| format!("{text} @{} {};", member.offset, describe(&member.ty)))
        + " }"
}

fn decode(scalar: Scalar, bits: u64) -> Value {
    let unused = 64 - 8 * scalar.size();
    match scalar {
        Scalar::Bool => Value::Bool(bits == 1),
        Scalar::F64 => Value::Float(scalar, f64::from_bits(bits)),
        Scalar::F32 => Value::Float(scalar, f32::from_bits(bits as u32).into()),
        Scalar::F16 => Value::Float(scalar, half::f16::from_bits(bits as u16).into()),
        _ if scalar.is_signed() => Value::Int(scalar, ((bits << unused) as i64 >> unused).into()),
        _ => Value::Int(scalar, bits.into()),
    }
}

#[test]
fn glslang_gives_every_value_offset_and_stride_that_we_do() {
    let mut constants = 0;
    let mut blocks = 0;
    for seed in 0..cases() {
        let header = Header::new(seed, false);
        let contract = load(&header.text);
        assert_eq!(contract.blocks.len(), header.blocks);
        let mut shader = format!("{PREAMBLE}{}", header.text);
        // A module keeps the value of a specialization constant, and the type of what a block points to.
        for (index, (name, ty)) in header.constants.iter().enumerate() {
            writeln!(shader, "layout(constant_id = {index}) const {} probe_{name} = {name};", ty.glsl_name()).unwrap();
        }
        for block in contract.blocks.iter().filter(|block| block.kind == BlockKind::Reference) {
            writeln!(shader, "layout(binding = 9) buffer To{0} {{ {0} to{0}; }};", block.name).unwrap();
        }
        let words = compile(&(shader + "void main() {}"));
        let module = Module::read(&words);
        let context = format!("with seed {seed}:\n{}", header.text);
        for (name, ty) in &header.constants {
            let ours = contract.constant(name).unwrap_or_else(|| panic!("{:?} {context}", contract.skipped)).value;
            assert_eq!(ours.stored(), decode(*ty, module.bits(&format!("probe_{name}"))), "{name} {context}");
            constants += 1;
        }
        for block in &contract.blocks {
            assert_eq!(Some(describe_members(&block.members)), module.block(&block.name), "{} {context}", block.name);
            if let Some(instance) = &block.instance {
                assert_eq!([block.set, block.binding], module.slot(instance), "{} {context}", block.name);
            }
            blocks += 1;
        }
    }
    println!("{} headers: {constants} constants and {blocks} blocks agree", cases());
    assert!(constants > cases() && blocks > cases() / 2, "the headers have too little to compare");
}

/// naga misplaces arrays of arrays, and under `std140` it does not round up a struct.
fn naga_supports(ty: &Type, packing: Packing) -> bool {
    match ty {
        Type::Struct(inner) => {
            packing != Packing::Std140 && inner.members.iter().all(|m| naga_supports(&m.ty, packing))
        }
        Type::Array(array) => !matches!(array.element, Type::Array(_)) && naga_supports(&array.element, packing),
        _ => true,
    }
}

fn assert_same(module: &naga::Module, theirs: &[naga::StructMember], ours: &[Member], context: &str) {
    assert_eq!(theirs.len(), ours.len(), "{context}");
    for (theirs, ours) in theirs.iter().zip(ours) {
        assert_eq!(theirs.offset, ours.offset, "{} {context}", ours.name);
        let mut their_type = &module.types[theirs.ty].inner;
        let mut our_type = &ours.ty;
        while let (naga::TypeInner::Array { base, stride, .. }, Type::Array(array)) = (their_type, our_type) {
            assert_eq!(*stride, array.stride, "{} {context}", ours.name);
            their_type = &module.types[*base].inner;
            our_type = &array.element;
        }
        if let (naga::TypeInner::Struct { members, .. }, Type::Struct(inner)) = (their_type, our_type) {
            assert_same(module, members, &inner.members, context);
        }
    }
}

#[test]
fn naga_gives_the_same_offsets_and_strides_where_it_is_able() {
    let mut blocks = 0;
    for seed in 0..cases() {
        let header = Header::new(seed, true);
        let shader = format!("#version 460\n{}void main() {{}}", header.text);
        let Ok(module) = naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Compute.into(), &shader)
        else {
            continue;
        };
        for block in &load(&header.text).blocks {
            if !block.members.iter().all(|member| naga_supports(&member.ty, block.packing)) {
                continue;
            }
            let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_ref() == Some(&block.name)).unwrap();
            let naga::TypeInner::Struct { members, .. } = &ty.inner else { panic!("a block is a struct") };
            assert_same(
                &module,
                members,
                &block.members,
                &format!("of {} with seed {seed}:\n{}", block.name, header.text),
            );
            blocks += 1;
        }
    }
    println!("{} headers: {blocks} blocks agree", cases());
    assert!(blocks > cases() / 2, "naga gave an opinion on only {blocks} blocks");
}

#[test]
fn the_preprocessor_takes_the_branches_and_makes_the_tokens_that_glslang_does() {
    let header = "
        #define CAT(a, b) a ## b
        #define XCAT(a, b) CAT(a, b)
        #define TWICE(f, x) f(f(x))
        #define INC(x) (x + 1)
        #define CALL INC
        #define ONE 1
        #define ONE2 100
        #define TWELVE 12
        #define NOTHING()
        #if defined(GL_EXT_buffer_reference) && GL_KHR_shader_subgroup_basic && !defined GL_ES && VULKAN == 100
        const int A = XCAT(TW, CAT(EL, VE)) + CAT(ONE, 2) + TWICE(INC, 3) NOTHING() * CALL(__VERSION__);
        #endif
        #if defined GL_ARB_bindless_texture || defined(GL_OES_texture_3D) || UNKNOWN || -1 > 0 || 0xFFFFFFFF > 0
        const int B = 1;
        #elif (2 > 1) + (3 == 3) == 2 && GL_core_profile && ~0 == -1 && 010 / 3 == 2
        const int B = 0xE+1;
        #else
        #error
        #endif
        const int SELF = 5;
        #define SELF (SELF)
        const int C = INC(
            SELF) + IN\\
C(1);
    ";
    let contract = load(header);
    let probes = ["A", "B", "C"]
        .iter()
        .zip(0..)
        .map(|(name, id)| format!("layout(constant_id = {id}) const int p{name} = {name};\n"));
    let words = compile(&format!("{PREAMBLE}{header}\n{}void main() {{}}", probes.collect::<String>()));
    for name in ["A", "B", "C"] {
        assert_eq!(
            contract.constant(name).unwrap().value,
            decode(Scalar::I32, Module::read(&words).bits(&format!("p{name}")))
        );
    }
}
