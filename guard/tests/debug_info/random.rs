//! Random structs, which carry the compiler's own `offsetof` and `sizeof` with them as enumerators.

use std::collections::HashMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use shaderpact_contract::{Struct, Type};

use crate::support::*;

const STRUCTS: usize = 300;

/// Each C++ type, with the name that its scalar has in GLSL.
const SCALARS: [(&str, &str); 13] = [
    ("float", "float"),
    ("double", "double"),
    ("signed char", "int8_t"),
    ("bool", "uint8_t"),
    ("short", "int16_t"),
    ("char16_t", "uint16_t"),
    ("int", "int"),
    ("volatile unsigned", "uint"),
    ("long long", "int64_t"),
    ("unsigned long long", "uint64_t"),
    ("Small", "uint8_t"),
    ("Alias", "int16_t"),
    ("Lanes", "float"),
];

const PRELUDE: &str = "enum class Small : unsigned char { A }; using Alias = short;
    typedef float Lanes __attribute__((vector_size(16)));\n";

#[derive(Clone, Debug)]
struct MemberPlan {
    scalar: usize,
    /// An earlier struct, which takes the place of the scalar.
    inner: Option<usize>,
    lengths: Vec<u32>,
    align: Option<u32>,
    bits_before: Option<u32>,
}

#[derive(Clone, Debug)]
struct StructPlan {
    is_union: bool,
    base: Option<usize>,
    pack: Option<u32>,
    members: Vec<MemberPlan>,
}

fn struct_plan() -> impl Strategy<Value = StructPlan> {
    use proptest::collection::vec;
    use proptest::option::weighted;
    let earlier = || weighted(0.25, 0..STRUCTS);
    let member = (0..SCALARS.len(), earlier(), vec(1..4_u32, 0..3), weighted(0.1, 6..8_u32), weighted(0.15, 1..32_u32));
    let member = member.prop_map(|(scalar, inner, lengths, align, bits_before)| MemberPlan {
        scalar,
        inner,
        lengths,
        align: align.map(|power| 1 << power),
        bits_before,
    });
    (proptest::bool::weighted(0.15), earlier(), weighted(0.2, 0..3_u32), vec(member, 1..7)).prop_map(
        |(is_union, base, pack, members)| StructPlan { is_union, base, pack: pack.map(|power| 1 << power), members },
    )
}

/// Plans in which each struct refers only to earlier ones, and no union takes part in inheritance.
fn plans() -> Vec<StructPlan> {
    let strategy = proptest::collection::vec(struct_plan(), STRUCTS);
    let mut plans = strategy.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    for number in 0..STRUCTS {
        let earlier = |choice: Option<usize>| choice?.checked_rem(number / 4);
        plans[number].base =
            earlier(plans[number].base).filter(|&base| !plans[base].is_union && !plans[number].is_union);
        plans[number].members.iter_mut().for_each(|member| member.inner = earlier(member.inner));
    }
    plans
}

fn source(plans: &[StructPlan]) -> Result<String, std::fmt::Error> {
    let mut text = PRELUDE.to_owned();
    let mut facts = String::new();
    for (number, plan) in plans.iter().enumerate() {
        let keyword = if plan.is_union { "union" } else { "struct" };
        let base = plan.base.map(|base| format!(" : S{base}")).unwrap_or_default();
        writeln!(text, "#pragma pack({})", plan.pack.map(|pack| pack.to_string()).unwrap_or_default())?;
        writeln!(text, "{keyword} S{number}{base} {{")?;
        for (index, member) in plan.members.iter().enumerate() {
            let name = format!("m{number}_{index}");
            if let Some(bits) = member.bits_before {
                writeln!(text, "unsigned bits_{name} : {bits};")?;
            }
            let ty = member.inner.map_or(SCALARS[member.scalar].0.to_owned(), |inner| format!("S{inner}"));
            let lengths: String = member.lengths.iter().map(|length| format!("[{length}]")).collect();
            let align = member.align.map(|align| format!("__attribute__((aligned({align})))")).unwrap_or_default();
            writeln!(text, "{ty} {name}{lengths} {align};")?;
            writeln!(facts, "size_{name} = sizeof(S{number}::{name}),")?;
        }
        writeln!(text, "}} s{number};")?;
        writeln!(facts, "size_S{number} = sizeof(S{number}),")?;
        for owner in std::iter::successors(Some(number), |&owner| plans[owner].base) {
            for index in 0..plans[owner].members.len() {
                writeln!(
                    facts,
                    "offset_S{number}_m{owner}_{index} = __builtin_offsetof(S{number}, m{owner}_{index}),"
                )?;
            }
        }
    }
    Ok(format!("{text}enum Facts {{ {facts} }} facts;\n"))
}

/// The offset of each member, and of each member of a base class.
fn add_offsets(body: &Struct, start: u32, prefix: &str, facts: &mut HashMap<String, i128>) {
    for member in body.members.iter().filter(|member| !member.name.starts_with("bits_")) {
        match &member.ty {
            Type::Struct(base) if member.name.is_empty() => add_offsets(base, start + member.offset, prefix, facts),
            ty => {
                facts.insert(format!("{prefix}_{}", member.name), (start + member.offset).into());
                facts.insert(format!("size_{}", member.name), ty.size().into());
            }
        }
    }
}

#[test]
fn offsets_and_sizes_are_those_that_the_compiler_computes() {
    let plans = plans();
    let project = Project::new(&[("main.cpp", &source(&plans).unwrap())]);
    let more = [
        "g++ -m32 -g -fdebug-types-section -c main.cpp -o out".to_owned(),
        format!("{CLANG_CL} --target=i686-pc-windows-msvc -c main.cpp -o out"),
    ];
    for compiler in compilers().into_iter().chain(more) {
        let info = project.build(&compiler);
        let mut read = HashMap::new();
        for (number, plan) in plans.iter().enumerate() {
            let body = &only(&info, &format!("S{number}")).body;
            read.insert(format!("size_S{number}"), body.size.into());
            add_offsets(body, 0, &format!("offset_S{number}"), &mut read);
            let own = body.members.iter().filter(|member| member.name.starts_with('m'));
            for (member, plan) in own.zip(&plan.members) {
                let element = plan.inner.map_or(SCALARS[plan.scalar].1.to_owned(), |inner| format!("S{inner}"));
                let lengths: String = plan.lengths.iter().map(|length| format!("[{length}]")).collect();
                let lanes = if plan.inner.is_none() && SCALARS[plan.scalar].0 == "Lanes" { "[4]" } else { "" };
                assert_eq!(member.ty.to_string(), format!("{element}{lengths}{lanes}"));
            }
        }
        let facts: Vec<_> = constants(&info).filter(|fact| fact.scope == "Facts").collect();
        assert_eq!(facts.len(), read.len());
        for fact in facts {
            assert_eq!(read.get(&fact.name).copied(), fact.value.as_integer(), "{}", fact.name);
        }
    }
}
