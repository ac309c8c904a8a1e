//! Files that are damaged, and sources that are extreme.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use shaderpact_contract::UnknownLayout;

use crate::formats::{FILES, run};
use crate::support::*;

/// Damages `victim` again and again, and reads `out`. Set `SHADERPACT_DAMAGE_ROUNDS` for a longer run.
fn damage(script: &str, victim: &str) {
    let rounds = std::env::var("SHADERPACT_DAMAGE_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let project = Project::new(&FILES);
    run(&project, script);
    let whole = std::fs::read(project.path(victim)).unwrap();
    // Most of a PDB or a program is padding, where damage would show nothing.
    let targets: Vec<usize> = (0..whole.len() - 4).filter(|&at| whole[at..at + 4] != [0; 4]).collect();
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let mut errors = 0;
    for _ in 0..rounds {
        let mut bytes = whole.clone();
        for _ in 0..random.random_range(1..6) {
            let at = targets[random.random_range(0..targets.len())];
            match random.random_range(0..4) {
                0 => bytes[at] = random.random(),
                1 => bytes[at] = bytes[at].wrapping_add(random.random_range(0..16)).wrapping_sub(8),
                2 => bytes[at..at + 4].fill(0xff),
                _ => bytes[at..at + 4].copy_from_slice(&whole[targets[random.random_range(0..targets.len())]..][..4]),
            }
        }
        if random.random_ratio(1, 20) {
            bytes.truncate(random.random_range(0..whole.len()));
        }
        project.write(victim, bytes);
        match project.try_read("out", |_| true) {
            Ok(info) => assert!(serde_json::to_string(&info).unwrap().len() < 1 << 20),
            Err(error) => {
                assert!(error.path.starts_with(project.path("")) && !error.reason.is_empty(), "{error}");
                errors += 1;
            }
        }
    }
    assert!(errors > rounds / 50, "only {errors} of the damaged files were refused");
}

#[test]
fn damaged_dwarf_gives_no_panic() {
    damage("g++ -g -c main.cpp -o out", "out");
    damage("clang++ -gdwarf-5 -fdebug-types-section -c $S; ar rcs out $O", "out");
    damage("g++ -g -gz -c main.cpp -o out", "out");
    damage("g++ -g -c main.cpp; objcopy --compress-debug-sections=zstd main.o out", "out");
    damage("$MAC -c main.cpp; llvm-lipo -create main.o -output out", "out");
    damage("clang++ --target=x86_64-w64-mingw32 -g -c main.cpp -o out", "out");
}

#[test]
fn a_damaged_companion_gives_no_panic() {
    damage("g++ -gdwarf-4 -gsplit-dwarf -fdebug-types-section -c $S; g++ $O -o out; dwp *.dwo -o out.dwp", "out.dwp");
    damage("g++ -g $S -o out; cp out twin; dwz -m shared.debug out twin", "shared.debug");
}

#[test]
fn damaged_codeview_gives_no_panic() {
    damage("$CL -c main.cpp -o out", "out");
    damage("$CL -c $S; $LINK $O /out:main.dll /pdb:out", "out");
}

#[test]
fn a_thin_archive_that_holds_itself_is_refused() {
    let project = Project::new(&FILES);
    run(&project, "g++ -g -c main.cpp; ar rcsT out main.o; cp out main.o");
    assert!(project.try_read("out", |_| true).unwrap_err().reason.contains("nested"));
}

#[test]
fn types_past_the_limits_are_unresolved_and_spoil_no_others() {
    let mut source = "struct Deep0 { char a; }; union Wide0 { char a; };\n".to_owned();
    for level in 1..=300 {
        writeln!(source, "struct Deep{level} {{ Deep{} a; }};", level - 1).unwrap();
    }
    for level in 1..=18 {
        writeln!(source, "union Wide{level} {{ Wide{} a, b; }};", level - 1).unwrap();
    }
    source +=
        "Deep300 deep; Wide18 wide; struct Huge { char a[1ull << 33]; }; char use(Huge& huge) { return huge.a[0]; }";
    let project = Project::new(&[("main.cpp", &source)]);
    for compiler in compilers() {
        let info = project.build(&compiler);
        for name in ["Deep300", "Wide18", "Huge"] {
            assert!(matches!(only(&info, name).unknown, Some(UnknownLayout::Unresolved(_))), "{name}");
        }
        assert_eq!(leaves(only(&info, "Deep60")).len(), 1);
        assert_eq!(leaves(only(&info, "Wide10")).len(), 1024);
    }
}
