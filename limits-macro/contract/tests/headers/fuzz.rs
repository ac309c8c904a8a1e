//! Mangled headers never cause a panic, and every complaint about them can be shown.

use fastrand::Rng;
use shaderpact_contract::{Contract, Options, Source, emit};

const SEED: &str = r#"#ifndef SEED_H
#define SEED_H 1
#include "other"
#define CAT(a, b) a ## b
#define TEXT(a) #a
#define MAX(a, b) ((a) > (b) ? (a) : (b)) // Larger.
#if defined(GL_EXT_buffer_reference) && MAX(1, 2) == 2
const uint N = 010u << 1, CAT(M, 2) = MAX(N, 3u) % 5u; /* Two. */
#elif __LINE__
#error no
#endif
// @assert N % 4 == 0, "why"
#ifndef HALF
#define HALF (float(N) / 2.5e-1)
#endif
const ivec3 V = ivec3(1, ivec2(2)).zyx * 2; const int A[2] = int[](V.x, clamp(V[1], 0, 9)); const int L = A.length();
layout(constant_id = 1) const bool SPEC = true;
// @layout scalar, std140
struct S { double d; float f[L]; Other o; };
layout(buffer_reference) buffer R;
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer R { R next; S s[2][3]; u8vec3 c; };
layout(set = 1, binding = 2, std430, row_major) buffer B { layout(offset = 32, align = 16) mat2x3[2] m; bool b, c; S tail[]; } b[2];
layout(push_constant) uniform P { f16mat3 h; R r; vec3 v[M2]; };
void f(in int i) { if (i > 0) { return; } }
#undef CAT
#endif
"#;
const OTHER: &str = "#pragma once\nstruct Other { int16_t i; };";
const EXTRAS: [&str; 14] = [
    "\\\n",
    "\r",
    "é",
    "\"",
    "'",
    "/*",
    "*/",
    "//",
    "2147483647",
    "0x80000000",
    "1e999",
    "18446744073709551615ul",
    "\"a\"",
    "\n#",
];

fn mangle(rng: &mut Rng, pieces: &[&str]) -> String {
    let mut text = pieces.to_vec();
    for _ in 0..rng.u32(1..5) {
        let at = rng.usize(..text.len());
        let from = rng.usize(..pieces.len());
        let end = (at + rng.usize(1..12)).min(text.len());
        let run = &pieces[from..(from + rng.usize(1..12)).min(pieces.len())];
        match rng.u32(0..8) {
            0 => text[at] = "",
            1 => text[at..end].fill(""),
            2 => _ = text.splice(at..at, run.iter().copied()),
            3 => text[at] = EXTRAS[rng.usize(..EXTRAS.len())],
            4 => text.insert(at, EXTRAS[rng.usize(..EXTRAS.len())]),
            5 if rng.u32(0..4) == 0 => text.truncate(at + 1),
            _ => text[at] = pieces[from],
        }
    }
    text.concat()
}

/// 2,000 cases, or as many as `CONTRACT_CASES` says.
#[test]
fn no_mangled_header_causes_a_panic() {
    let cases =
        std::env::var("CONTRACT_CASES").map_or(2000, |count| count.parse().expect("CONTRACT_CASES is a number"));
    let starts: Vec<usize> = Source::new("", SEED).tokens().map(|(_, span)| span.start).chain([SEED.len()]).collect();
    let pieces: Vec<&str> = starts.windows(2).map(|pair| &SEED[pair[0]..pair[1]]).collect();
    let mut accepted = 0;
    for seed in 0..cases {
        let text = if seed == 0 { SEED.to_owned() } else { mangle(&mut Rng::with_seed(seed), &pieces) };
        let is_accepted = std::panic::catch_unwind(|| {
            let defines = if seed % 4 == 1 { vec![("HALF".to_owned(), "N".to_owned())] } else { Vec::new() };
            let overrides = if seed % 4 == 2 {
                vec![("N".to_owned(), 4.into()), ("HALF".to_owned(), 1.into())]
            } else {
                Vec::new()
            };
            let options = Options { defines, overrides, ..Options::in_memory(&[("a", &*text), ("other", OTHER)]) };
            let (contract, diagnostics) = Contract::load(&["a"], &options);
            assert!(diagnostics.iter().all(|diagnostic| diagnostic.to_string().contains("-->")));
            assert!(emit::rust(&contract, &Default::default()).ends_with("}\n"));
            assert!(emit::cpp(&contract, &Default::default()).contains("}  // namespace contract\n"));
            assert!(emit::c(&contract, &Default::default()).contains("#pragma once"));
            assert!(seed > 0 || diagnostics.is_empty(), "{diagnostics:?}");
            diagnostics.is_empty()
        });
        accepted += u64::from(is_accepted.unwrap_or_else(|_| panic!("with seed {seed}:\n{text}")));
    }
    assert!(accepted > cases / 50 && accepted < cases / 2, "{accepted} were accepted, so one side is hardly tried");
}
