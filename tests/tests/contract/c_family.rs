//! The C and C++ headers, beside what else a host includes.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use shaderpact_contract::emit::Style;
use tempfile::TempDir;

use crate::hosts::{INTERFACE, headers, style};
use crate::load;
use crate::user::run;

const C: [&str; 3] = ["gcc", "-std=c11", "-xc"];
const CLANG: [&str; 3] = ["clang", "-std=c11", "-xc"];
const CPP: [&str; 3] = ["g++", "-std=c++17", "-xc++"];

/// Compiles a program without a warning, and runs it. It includes the headers as `0.h`, `1.h` and so on.
fn build_and_run(compiler: [&str; 3], headers: &[String], program: &str) {
    let folder = TempDir::new().unwrap();
    for (index, header) in headers.iter().enumerate() {
        fs::write(folder.path().join(format!("{index}.h")), header).unwrap();
    }
    fs::write(folder.path().join("main"), program).unwrap();
    let flags = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "main", "-o", "program"];
    assert_eq!(run(Command::new(compiler[0]).args(&compiler[1..]).args(flags).current_dir(&folder)), "");
    run(&mut Command::new(folder.path().join("program")));
}

/// Every test header in a namespace of its own, and a program that only includes them.
fn all_headers(options: &str, emit: fn(&Style, &shaderpact_contract::Contract) -> String) -> (Vec<String>, String) {
    let mut program = String::new();
    let mut written = Vec::new();
    for (index, header) in headers().enumerate() {
        written.push(emit(&style(&format!("namespace=case{index} {options}")), &load(&header)));
        writeln!(program, "#include \"{index}.h\"").unwrap();
    }
    (written, program + "int main(void) { return 0; }\n")
}

#[test]
fn every_c_header_passes_its_own_asserts_as_c_and_as_cpp() {
    let (headers, program) = all_headers("constructors reflection", Style::c);
    for compiler in [C, CLANG, CPP] {
        build_and_run(compiler, &headers, &program);
    }
}

#[test]
fn every_header_with_glm_passes_its_own_asserts_even_where_glm_aligns_its_types() {
    let (headers, program) = all_headers("math=glm constructors reflection", Style::cpp);
    let aligned = "#define GLM_FORCE_INTRINSICS\n#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\n";
    build_and_run(CPP, &headers, &format!("{aligned}{program}"));
}

#[test]
fn c_has_the_numbers_of_vulkan_and_the_bytes_of_the_shader() {
    let program = r#"
        #include <vulkan/vulkan.h>
        #include "0.h"
        static_assert(gpu_shadowMaps_TYPE == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && gpu_shadowMaps_COUNT == 4, "");
        static_assert(gpu_Frame_TYPE == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && gpu_Frame_BINDING == 2, "");
        static_assert(sizeof(gpu_Brush) == 36 && gpu_Brush_SIZE == 36 && gpu_Brush_PUSH_SIZE == 36, "");
        static_assert(sizeof gpu_CUT_OUT_DEFAULT == sizeof(VkBool32) && gpu_CUT_OUT_ID == 3, "");
        int main(void) {
            static gpu_Frame frame;
            static uint32_t expected[sizeof frame / 4];
            frame.normals[1][2] = 2.0f;
            frame.lights[1].surfaces[1].value = gpu_Surface_TWO_SIDED;
            frame.lights[0].kind = gpu_LightKind_AREA_2D;
            frame.key = gpu_Key_make(7, true);
            expected[6] = 0x40000000, expected[40 + 16 + 8] = 2, expected[40 + 3] = 5;
            expected[40 + 640] = 7, expected[40 + 641] = 1;
            assert(gpu_SHEAR[1][0] == 4 && gpu_steps[1][1] == -1 && gpu_CUT_AT_DEFAULT == 0x3800);
            assert(gpu_Points_size_for(2) == 68);
            assert(strcmp(gpu_MEMBERS[2].name, "view") == 0 && gpu_MEMBERS[2].offset == 96);
            return memcmp(&frame, expected, sizeof frame);
        }
    "#;
    build_and_run(C, &[style("namespace=gpu constructors reflection").c(&load(INTERFACE))], program);
}

#[test]
fn each_type_of_descriptor_has_the_number_in_vulkans_header() {
    let types = [
        ("sampler", "SAMPLER"),
        ("sampler2D", "COMBINED_IMAGE_SAMPLER"),
        ("texture2D", "SAMPLED_IMAGE"),
        ("image2D", "STORAGE_IMAGE"),
        ("samplerBuffer", "UNIFORM_TEXEL_BUFFER"),
        ("imageBuffer", "STORAGE_TEXEL_BUFFER"),
        ("subpassInput", "INPUT_ATTACHMENT"),
        ("accelerationStructureEXT", "ACCELERATION_STRUCTURE_KHR"),
    ];
    let mut header = "buffer B { int i; };".to_owned();
    let mut program = "#include <vulkan/vulkan.h>\n#include \"0.h\"\nint main(void) { return contract_B_TYPE != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER; }\n".to_owned();
    for (index, (glsl, vulkan)) in types.into_iter().enumerate() {
        writeln!(header, "layout(binding = {index}) uniform {glsl} d{index};").unwrap();
        writeln!(program, "static_assert(contract_d{index}_TYPE == VK_DESCRIPTOR_TYPE_{vulkan}, \"\");").unwrap();
    }
    build_and_run(C, &[Style::default().c(&load(&header))], &program);
}

#[test]
fn cpp_takes_the_values_of_glm_and_gives_way_to_the_hosts_declarations() {
    let program = r#"
        #include <cassert>
        #include <cstring>
        struct Rgb { float r, g, b; };
        #include "0.h"
        namespace gpu { constexpr int TURN = 9; static_assert(TURN == 9); }
        using namespace gpu;
        static_assert(gpu::TURN == 9 && descriptor_of::target::TYPE == 3 && specialization_of::CUT_OUT::SIZE == 4);
        static_assert(has_flags(Surface::Opaque | Surface::TwoSided, Surface::Any) && (~Surface::Any & Surface::Any) == Surface{});
        static_assert(Brush::SIZE == 48 && Brush::PUSH_SIZE == 36 && Frame::EXACT_SIZE == 2740);
        int main() {
            Frame frame;
            frame.view = glm::mat4(2.0f);
            frame.normals = glm::mat3(3.0f);
            frame.lights[0] = Light::make({1, 2, 3}, LightKind::Spot, {Surface::Opaque, Surface::Any}, 1);
            float floats[sizeof frame / 4];
            std::memcpy(floats, &frame, sizeof frame);
            assert(floats[5] == 3 && floats[10] == 3 && floats[29] == 2 && floats[42] == 3);
            assert(SHEAR * glm::vec2(0, 1) == glm::vec3(4, 5, 6) && UP == glm::vec3(0, 1, 0) && steps[1].y == -1);
            const Brush brush;
            return brush.push_data() != &brush;
        }
    "#;
    let style = style("namespace=gpu math=glm constructors type=Light.colour=Rgb");
    build_and_run(CPP, &[style.cpp(&load(INTERFACE))], program);
}

#[test]
fn the_macros_of_windows_and_of_the_host_may_come_before_or_after() {
    let macros = "#define min(a, b) a\n#define max(a, b) a\n#define near\n#define far\n#define NEAR near
        #define OPAQUE 2\n#define INFINITE 0xFFFFFFFF\n#define MAX_LIGHTS (20 + 20)\n#define SET 1\n#define P 2\n#define UP 1\n";
    let contract = load(&format!("{INTERFACE}\nconst int64_t LOWEST = 1l << 63; const float INFINITE = 1.0 / 0.0;"));
    let cases = [
        (CPP, style("").cpp(&contract), "contract::OPAQUE_ == 3 && contract::NEAR_ == 0.5f"),
        (CPP, style("namespace=").cpp(&contract), "sizeof(Frame) == 2752"),
        (C, style("").c(&contract), "contract_OPAQUE == 3 && contract_MAX_LIGHTS == 40"),
        (C, style("namespace=").c(&contract), "Frame_SIZE == 2752"),
    ];
    for (compiler, header, condition) in cases {
        let end = format!("int main(void) {{ return !({condition} && OPAQUE == 2 && MAX_LIGHTS == 40); }}\n");
        let headers = [header];
        // The standard headers come first, since our header cannot protect them from the host's macros.
        let library = if compiler == CPP { "#include <array>\n#include <limits>\n" } else { "" };
        build_and_run(compiler, &headers, &format!("{library}{macros}#include \"0.h\"\n{end}"));
        build_and_run(compiler, &headers, &format!("#include \"0.h\"\n{macros}{end}"));
    }
}
