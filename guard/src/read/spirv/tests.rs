//! Tests on small modules for what GLSL cannot express.

use spirv::{ExecutionModel, MAGIC_NUMBER, Op};

use super::{Module, encode, encode_string};

#[test]
fn a_variable_is_used_through_an_untyped_access_chain_and_through_a_selection() {
    let [main, void, signature, label, ty, result, condition, untyped, first, second, unused, bound] =
        std::array::from_fn(|index| index as u32 + 1);
    let words = [
        vec![MAGIC_NUMBER, 0x0001_0600, 0, bound, 0],
        encode(Op::EntryPoint, &[&[ExecutionModel::GLCompute as u32, main], &encode_string("main")[..]].concat()),
        encode(Op::Function, &[void, main, 0, signature]),
        encode(Op::Label, &[label]),
        encode(Op::UntypedAccessChainKHR, &[ty, result, ty, untyped]),
        encode(Op::Select, &[ty, result, condition, first, second]),
        encode(Op::Return, &[]),
        encode(Op::FunctionEnd, &[]),
    ];
    let module = Module::from_words(words.concat()).unwrap();
    let used = module.used_variables(&module.entry_points()[0]);
    assert_eq!([untyped, first, second, unused].map(|id| used.contains(&id)), [true, true, true, false]);
}

#[cfg(feature = "wgsl")]
#[test]
fn each_entry_point_has_the_invocations_of_its_own_workgroup() {
    use super::flow::{Program, Ranges};

    let text = "var<workgroup> a: array<u32, 1024>;
        @compute @workgroup_size(64) fn narrow(@builtin(local_invocation_index) i: u32) { a[i] = 1u; }
        @compute @workgroup_size(256) fn wide(@builtin(local_invocation_index) i: u32) { a[i] = 2u; }";
    let (module, info) = shaderpact_contract::wgsl::compile(text).unwrap();
    let words = naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    let program = Program::new(&Module::from_words(words).unwrap()).unwrap();
    let mut ranges = Ranges::new(&program);
    let largest: Vec<i64> = program.array_accesses.iter().map(|index| ranges.largest(index).unwrap().value).collect();
    assert_eq!(largest, [63, 255]);
}
