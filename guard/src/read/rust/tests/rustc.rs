//! Compares the reader with rustc on random types.

use std::fmt::Write as _;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

const TYPES: usize = 400;

const PRELUDE: &str = "#![allow(warnings)]
    use std::{marker::PhantomData, mem::*, num::*, sync::atomic::*};
    mod sizes { pub const TWO: usize = 1 << 1; pub type Index = u16; }
    #[repr(C)] struct Pair<A, B = u8, const N: usize = 1>(A, [B; N]);
    #[repr(transparent)] struct Newtype<T>(PhantomData<u64>, T);";

/// rustc refuses a type with `repr(align)` inside a packed one, so a packed type holds only these.
const PLAIN: &str = "u8|i8|u16|i16|u32|i32|u64|i64|u128|f32|f64|usize|bool|char|()|sizes::Index|NonZeroU16|\
    NonZero<u64>|Option<NonZeroU32>|Option<&'static u8>|*const f32|Wrapping<u16>|MaybeUninit<f64>|PhantomData<u64>|\
    Option<Newtype<NonZeroU8>>|Option<fn()>|std::ffi::c_int";
const ALIGNED: &str = "AtomicU32|AtomicU64|AtomicBool";

const REPRS: &str = "struct C|struct C|struct C|struct C, align(16)|struct C, align(2)|struct C, packed|\
    struct C, packed(2)|struct C, packed(4)|tuple C|union C|union C, align(8)|enum u8|enum i32|enum C|enum C, u16|\
    enum u16, align(8)";

/// The type of a field, from random numbers, in a file that has `earlier` types so far.
fn field_type([leaf, wrapper, length]: [usize; 3], earlier: usize, is_packed: bool) -> String {
    let pick = |list: &str| list.split('|').cycle().nth(leaf).unwrap().to_owned();
    let ty = match leaf % 7 {
        0 | 1 if earlier > 0 && !is_packed => format!("T{}", leaf / 7 % earlier),
        2 if !is_packed => pick(ALIGNED),
        _ => pick(PLAIN),
    };
    match wrapper % 12 {
        0 | 1 => format!("[{ty}; {}]", length % 4),
        2 => format!("[{ty}; sizes::TWO + {}]", length % 2),
        3 => format!("Pair<{ty}>"),
        4 => format!("Pair<u16, {ty}, {{ sizes::TWO }}>"),
        5 => format!("Newtype<{ty}>"),
        6 => format!("[u8; size_of::<{ty}>() % 5 + align_of::<{ty}>()]"),
        _ => ty,
    }
}

/// The type `T{index}`, and a struct `S{index}` that holds it after one byte.
fn declaration(index: usize, repr: &str, fields: &[[usize; 3]]) -> String {
    let (kind, repr) = repr.split_once(' ').unwrap();
    let types = fields.iter().map(|&numbers| field_type(numbers, index, repr.contains("packed")));
    let entries = types.enumerate().map(|(n, ty)| match kind {
        "struct" => format!("f{n}: {ty}"),
        "union" => format!("f{n}: ManuallyDrop<{ty}>"),
        "tuple" => ty,
        _ if index.is_multiple_of(2) && repr != "C, u16" => format!("V{n}"),
        _ => format!("V{n}(u8, {ty})"),
    });
    let entries = entries.collect::<Vec<_>>().join(", ");
    let ty = if kind == "tuple" {
        format!("struct T{index}({entries});")
    } else {
        format!("{kind} T{index} {{ {entries} }}")
    };
    format!("#[repr({repr})] {ty} #[repr(C)] struct S{index}(u8, T{index});\n")
}

#[test]
fn random_types_have_the_offsets_sizes_and_alignments_that_rustc_gives() {
    let fields = prop::collection::vec([0..10_000_usize, 0..12, 0..4], 1..6);
    let types = prop::collection::vec((prop::sample::select(REPRS.split('|').collect::<Vec<_>>()), fields), TYPES);
    let types = types.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let mut text = PRELUDE.to_owned();
    text.extend(types.iter().enumerate().map(|(index, (repr, fields))| declaration(index, repr, fields)));

    let found = Project::library(&text).reader().structs("src/lib.rs", &|name| name.starts_with(['S', 'T'])).unwrap();
    let enums = types.iter().filter(|(repr, _)| repr.starts_with("enum")).count();
    assert_eq!(found.len(), 2 * TYPES - enums);
    for HostStruct { body, unknown, .. } in &found {
        let name = &body.name;
        assert!(unknown.is_none(), "{name}: {unknown:?}");
        let mut claims =
            vec![(format!("size_of::<{name}>()"), body.size), (format!("align_of::<{name}>()"), body.align)];
        claims
            .extend(body.members.iter().map(|member| (format!("offset_of!({name}, {})", member.name), member.offset)));
        claims.iter().for_each(|(asked, read)| writeln!(text, "const _: [(); {read}] = [(); {asked}];").unwrap());
    }

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("types.rs"), text).unwrap();
    let arguments = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "types.rs"];
    let output = Command::new("rustc").args(arguments).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
