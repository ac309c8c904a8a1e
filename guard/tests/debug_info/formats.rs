//! One source gives one result, however it is compiled, linked and packed.

use shaderpact_guard::debug_info::{DebugInfo, is_binary};

use crate::support::*;

pub const FILES: [(&str, &str); 4] = [
    ("vendor/maths.h", "namespace maths { struct Float3 { float x, y, z; }; }\n"),
    (
        "include/frame.h",
        "#include <maths.h>
        namespace gfx {
        enum class Mode : unsigned char { Flat, Lit = 200 };
        struct Frame {
            struct Sun { float lux; };
            int index;
            alignas(16) maths::Float3 eye;
            Mode mode;
            Sun suns[2];
        };
        const unsigned TAPS = 9;
        }\n",
    ),
    (
        "main.cpp",
        "#include <frame.h>
        gfx::Frame frame;
        int main() { struct Push { short id; }; static volatile Push push; return frame.index + gfx::TAPS + push.id; }\n",
    ),
    ("other.cpp", "#include <frame.h>\nint index_of(gfx::Frame frame) { return frame.index; }\n"),
];

/// Builds `out` with a script in which `$S` is both sources and `$O` both objects.
pub fn run(project: &Project, script: &str) {
    println!("{script}");
    project.run(&format!(
        "export CPATH=include:vendor; S='main.cpp other.cpp'; O='main.o other.o'; CL='{CLANG_CL}'; LINK='{LINK}'
        MAC='clang++ --target=x86_64-apple-macos11 -g'; LD64='ld64.lld -arch x86_64 -platform_version macos 11 11'
        {script}"
    ));
}

fn build(script: &str) -> (Project, DebugInfo) {
    let project = Project::new(&FILES);
    run(&project, script);
    assert!(is_binary(&project.path("out")));
    let info = project.read("out");
    (project, info)
}

fn assert_all_is_read(scripts: &[&str]) {
    for script in scripts {
        let (_, info) = build(script);
        assert_eq!(paths(&info), ["gfx::Frame", "gfx::Frame::Sun", "main::Push"]);
        let frame = only(&info, "gfx::Frame");
        let expected = [
            "index int@0",
            "eye.x float@16",
            "eye.y float@20",
            "eye.z float@24",
            "mode uint8_t@28",
            "suns[1].lux float@36",
        ];
        assert_eq!(leaves(frame), expected);
        assert_eq!(frame.body.size, 48);
        assert_eq!(frame.body.members[1].spelling, "maths::Float3");
        assert_eq!((frame.body.location.file().to_str(), frame.body.location.line()), (Some("include/frame.h"), 4));
        assert_eq!([value(&info, "gfx::TAPS"), value(&info, "gfx::Mode::Lit")], ["9", "200"]);
        let unit = info.units.iter().find(|unit| unit.structs.contains(frame)).unwrap();
        assert!(unit.sources.iter().any(|source| source.name == "include/frame.h"));
    }
}

#[test]
fn elf_objects_are_relocated() {
    assert_all_is_read(&[
        "g++ -gdwarf-2 -c main.cpp -o out",
        "g++ -gdwarf-4 -m32 -c main.cpp -o out",
        "g++ -gdwarf-5 -gdwarf64 -fdata-sections -c main.cpp -o out",
        "g++ -g -c $S; ld -r other.o main.o -o out",
        "clang++ -gdwarf-4 -c main.cpp -o out",
        "clang++ -gdwarf-5 --target=aarch64-linux-android -c main.cpp -o out",
        "clang++ -gdwarf-5 --target=armv7-linux-androideabi -c main.cpp -o out",
        "clang++ -gdwarf-5 --target=powerpc64-linux-gnu -c main.cpp -o out",
    ]);
}

#[test]
fn programs_libraries_and_archives_are_read() {
    assert_all_is_read(&[
        "g++ -g $S -o out",
        "clang++ -g -shared -fPIC -fuse-ld=lld $S -o out",
        "g++ -g -c $S; ar rcs out $O include/frame.h",
        "g++ -g -c $S; ar rcsT out $O",
    ]);
}

#[test]
fn compressed_sections_are_read() {
    assert_all_is_read(&[
        "g++ -g -gz -c main.cpp -o out",
        "g++ -g $S -o plain; objcopy --compress-debug-sections=zlib-gnu plain out",
        "g++ -g $S -o plain; objcopy --compress-debug-sections=zstd plain out",
    ]);
}

#[test]
fn type_units_are_read() {
    assert_all_is_read(&[
        "g++ -gdwarf-4 -fdebug-types-section -c main.cpp -o out",
        "g++ -gdwarf-5 -fdebug-types-section -c main.cpp -o out",
        "g++ -gdwarf-4 -fdebug-types-section $S -o out",
        "clang++ -gdwarf-4 -fdebug-types-section -c main.cpp -o out",
        "clang++ -gdwarf-5 -fdebug-types-section $S -o out",
    ]);
}

#[test]
fn split_dwarf_is_read() {
    assert_all_is_read(&[
        "g++ -gdwarf-4 -gsplit-dwarf -c main.cpp; mv main.o out",
        "g++ -gdwarf-5 -gsplit-dwarf -c $S; g++ $O -o out",
        "g++ -gdwarf-5 -gsplit-dwarf -fdebug-types-section -c $S; g++ $O -o out",
        "clang++ -gdwarf-5 -gsplit-dwarf -fdebug-types-section -c $S; clang++ $O -o out",
        "clang++ -gdwarf-5 -gsplit-dwarf=single -c main.cpp -o out",
        "g++ -gdwarf-4 -gsplit-dwarf -fdebug-types-section -c $S; g++ $O -o out; dwp *.dwo -o out.dwp; rm *.dwo",
        "clang++ -gdwarf-5 -gsplit-dwarf -c $S; clang++ $O -o out; llvm-dwp *.dwo -o out.dwp; rm *.dwo",
    ]);
}

#[test]
fn references_between_units_are_followed() {
    assert_all_is_read(&[
        "g++ -g -O2 -flto $S -o out",
        "g++ -g -O2 -flto -c main.cpp -o out",
        "g++ -g -O2 -flto -ffat-lto-objects -c main.cpp -o out",
        "clang++ -g -O2 -flto -fuse-ld=lld -shared -fPIC other.cpp main.cpp -o out",
        "g++ -g $S -o out; dwz out",
        "g++ -g $S -o out; cp out twin; dwz -m shared.debug out twin",
        "g++ -g $S -o out; cp out twin; dwz -5 -m shared.debug out twin",
    ]);
}

#[test]
fn a_debug_link_is_followed() {
    assert_all_is_read(&[
        "g++ -g $S -o out; objcopy --only-keep-debug out out.debug; objcopy -g --add-gnu-debuglink=out.debug out",
    ]);
}

#[test]
fn mach_o_is_read() {
    assert_all_is_read(&[
        "$MAC -c main.cpp -o out",
        "$MAC -c main.cpp; $MAC --target=arm64-apple-macos11 -gdwarf-5 -c main.cpp -o arm.o
        llvm-lipo -create main.o arm.o -output out",
        "$MAC -c $S; $LD64 $O -o out",
        "$MAC -c $S; $LD64 $O -o out; dsymutil out; rm $O",
    ]);
}

#[test]
fn dwarf_in_coff_is_read() {
    assert_all_is_read(&[
        "clang++ --target=x86_64-w64-mingw32 -g -c main.cpp -o out",
        "clang++ --target=x86_64-w64-mingw32 -g -c $S; $LINK /lldmingw /debug:dwarf $O /out:out",
    ]);
}

#[test]
fn codeview_is_read() {
    assert_all_is_read(&[
        "$CL -c main.cpp -o out",
        "$CL --target=i686-pc-windows-msvc -c main.cpp -o out",
        "$CL -c $S; llvm-lib $O /out:out",
        "$CL -c $S; $LINK $O /out:main.dll /pdb:out",
        "$CL -c $S; $LINK $O /out:out /pdb:main.pdb '/pdbaltpath:C:\\build\\main.pdb'",
    ]);
}

#[test]
fn a_companion_that_is_missing_or_from_another_build_is_listed_and_not_read() {
    let edit = "sed -i 's/int index/long long index/' include/frame.h";
    for (script, companion) in [
        ("g++ -g -gsplit-dwarf -c main.cpp; mv main.o out; rm main.dwo".to_owned(), "main.dwo"),
        (
            format!("g++ -g -gsplit-dwarf -c main.cpp; mv main.o out; {edit}; g++ -g -gsplit-dwarf -c main.cpp"),
            "main.dwo",
        ),
        (format!("g++ -g $S -o all; objcopy -g --add-gnu-debuglink=all all out; {edit}; g++ -g $S -o all"), "all"),
        (format!("$CL -c $S; $LINK $O /out:out /pdb:a.pdb; {edit}; $CL -c $S; $LINK $O /out:b /pdb:a.pdb"), "a.pdb"),
    ] {
        let (project, info) = build(&script);
        assert_eq!(info.units, []);
        assert!(info.companions.contains(&project.path(companion)), "{:?}", info.companions);
    }
}

#[test]
fn a_file_without_debug_information_has_no_units() {
    for script in ["g++ -c main.cpp -o out", "g++ $S -s -o out", "ar rcs out", "$CL -g0 -c main.cpp -o out"] {
        assert_eq!(build(script).1, DebugInfo::default());
    }
}

#[test]
fn meshes_bitcode_and_text_are_no_binaries() {
    let project = Project::new(&FILES);
    project.write("cube.obj", "# A cube\nv 0.0 0.0 0.0\nv 1.0 0.0 0.0\nf 1 2 1\n");
    project.write("Main.class", b"\xca\xfe\xba\xbe\0\0\0\x34 and the rest of a Java class");
    project.write("empty.o", "");
    run(&project, "clang++ -g -flto -c main.cpp");
    for name in ["cube.obj", "Main.class", "empty.o", "main.o", "main.cpp", "include", "absent"] {
        assert!(!is_binary(&project.path(name)), "{name}");
        assert_eq!(project.try_read(name, |_| true).unwrap_err().path, project.path(name));
    }
}

#[test]
fn a_constant_that_has_only_an_address_is_read_from_the_data() {
    let source = "extern const int FIRST = 1, SECOND = -77; int changing = 3; int main() {}";
    let project = Project::new(&[("main.cpp", source)]);
    for script in [
        "g++ -g -fdata-sections -c main.cpp -o out",
        "g++ -g main.cpp -o all; objcopy --only-keep-debug all a; objcopy -g --add-gnu-debuglink=a all out",
        "g++ -g -gsplit-dwarf -c main.cpp; g++ main.o -o out",
        "clang++ -g --target=armv7-linux-gnueabi -c main.cpp -o out",
        "clang++ -g --target=powerpc64-linux-gnu -c main.cpp -o out",
        "clang++ -g --target=x86_64-w64-mingw32 -c main.cpp -o out",
        "$MAC -c main.cpp -o out",
        "$MAC -c main.cpp; $LD64 main.o -o out; dsymutil out; rm main.o",
    ] {
        run(&project, script);
        let info = project.read("out");
        assert_eq!([value(&info, "FIRST"), value(&info, "SECOND")], ["1", "-77"]);
        assert_eq!(constants(&info).count(), 2);
    }
}

#[test]
fn a_section_too_large_for_memory_is_decompressed_too() {
    let project = Project::new(&FILES);
    // The strings are made larger than what is kept in memory, with bytes that no entry refers to.
    run(
        &project,
        "g++ -g $S -o plain; objcopy --dump-section .debug_str=strings plain; seq 2500000 >> strings
        objcopy --update-section .debug_str=strings plain; objcopy --compress-debug-sections=zstd plain out",
    );
    assert_eq!(paths(&project.read("out")), ["gfx::Frame", "gfx::Frame::Sun", "main::Push"]);
}
