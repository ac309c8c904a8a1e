//! What C, C++ and Rust can declare.

use shaderpact_contract::UnknownLayout;

use crate::support::*;

#[test]
fn structs_are_named_and_scoped_as_in_the_source() {
    let source = "
        namespace gfx { namespace { struct Hidden { int a; }; } Hidden hidden; int use() { return hidden.a++; } }
        typedef struct { float a; } Aliased;
        Aliased aliased;
        struct { float b; } lone[2];
        template <class T> struct Box { T value; };
        Box<short> box;
        class Sample {
            struct { int c; } uniforms;
            union Colour { unsigned d; } colour;
            int draw(int);
        };
        void upload(void*);
        int Sample::draw(int seed) {
            if (seed) { struct Push { int e; } push{seed}; upload(&push); }
            struct { char f; } local{};
            upload(&local);
            auto closure = [seed] { return seed; };
            upload(&closure);
            return closure();
        }
        float first() { return lone[0].b++; }
        Sample sample;";
    let project = Project::new(&[("main.cpp", source)]);
    for compiler in compilers() {
        let expected = [
            "Aliased",
            "Box<short>",
            "Sample",
            "Sample::Colour",
            "Sample::draw::Push",
            "Sample::draw::local",
            "Sample::uniforms",
            "gfx::Hidden",
            "lone",
        ];
        // GCC spells `short` in full.
        let found: Vec<String> = paths(&project.build(&compiler)).iter().map(|path| path.replace(" int", "")).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn bases_unions_bit_fields_and_arrays_are_described_literally() {
    let source = "
        struct Empty {};
        struct Base { short id; };
        typedef float Lanes __attribute__((vector_size(16)));
        struct All : Empty, Base {
            static int count;
            bool on;
            union { float f; struct { unsigned low : 4, high : 28; }; };
            unsigned a : 20, b : 12, c : 1;
            Lanes lanes[2];
            double grid[2][3];
            void* user;
            int none[0];
            enum Side : short { Left = -1 } side;
            float rest[];
        };
        All* all;
        int use(All& all) { return all.on; }";
    let project = Project::new(&[("main.cpp", source)]);
    let expected = [
        "id int16_t@0",
        "on uint8_t@2",
        "f float@4",
        "low uint@4",
        "high uint@4",
        "a uint@8",
        "b uint@8",
        "c uint@12",
        "lanes[1][3] float@44",
        "grid[1][2] double@88",
        "user opaque8@96",
        "side int16_t@104",
        "rest[] float@108",
    ];
    for compiler in compilers() {
        assert_eq!(leaves(only(&project.build(&compiler), "All")), expected);
    }
}

#[test]
fn a_struct_is_found_under_its_tag_and_under_the_name_of_its_typedef() {
    let source = "typedef struct camera_s { float near; int id; } Camera; Camera camera;
        typedef struct { float x; } First, Second; First first; Second second;
        typedef struct camera_s Pair[2]; Pair pair;
        typedef const volatile struct fog_s { float haze; } Fog; Fog* fog; float haze() { return fog->haze; }";
    let project = Project::new(&[("main.cpp", source)]);
    for command in compilers() {
        project.run(&command);
        let read = |names: &[&str]| project.try_read("out", |name| names.contains(&name)).unwrap();
        let info = read(&["Camera", "Second", "Pair", "Fog"]);
        assert_eq!(paths(&info), ["Camera", "Fog", "Second"], "{command}");
        assert_eq!(leaves(only(&info, "Camera")), ["near float@0", "id int@4"]);
        let both = read(&["Camera", "camera_s"]);
        assert_eq!(paths(&both), ["Camera", "camera_s"], "{command}");
        assert_eq!(only(&both, "Camera").alias_of.as_deref(), Some("camera_s"), "{command}");
        assert_eq!(only(&both, "camera_s").alias_of, None, "{command}");
    }
}

#[test]
fn c_has_typedefs_halves_and_padded_vectors() {
    let source = "
        typedef float Float3 __attribute__((ext_vector_type(3)));
        typedef struct { _Float16 half; _Bool on; Float3 points[2]; long double wide; int old[0]; } Spark;
        Spark spark;
        static const int SPARKS = 64;
        int count(void) { return SPARKS; }";
    let project = Project::new(&[("main.c", source)]);
    let info = project.build("clang --target=aarch64-linux-gnu -g -c main.c -o out");
    let expected = ["half float16_t@0", "on uint8_t@2", "points[1][2] float@40", "wide opaque16@48", "old[] int@64"];
    assert_eq!(leaves(only(&info, "Spark")), expected);
    let info = project.build("gcc -g -c main.c -o out");
    let expected = ["half float16_t@0", "on uint8_t@2", "points[1] float@8", "wide opaque16@16", "old[] int@32"];
    assert_eq!(leaves(only(&info, "Spark")), expected);
    assert_eq!(value(&info, "SPARKS"), "64");
    let info = project.build(&format!("{CLANG_CL} --target=aarch64-pc-windows-msvc -x c -c main.c -o out"));
    assert_eq!(leaves(only(&info, "Spark"))[0], "half float16_t@0");
}

#[test]
fn library_types_are_followed_and_spelled_but_not_returned() {
    let source = "#include <array>
        #include <glm/glm.hpp>
        struct Camera {
            glm::mat4 view;
            std::array<float, 3> eye;
            const bool flags[2];
        };
        float use(Camera& camera) { return camera.eye[0]; }";
    let project = Project::new(&[("main.cpp", source)]);
    for compiler in ["g++", "clang++ -fstandalone-debug"] {
        let info = project.build(&format!("{compiler} -g -c main.cpp -o out"));
        assert_eq!(paths(&info), ["Camera"]);
        assert_eq!(constants(&info).count(), 0);
        let camera = only(&info, "Camera");
        assert!(leaves(camera).contains(&"view.value[3].w float@60".to_owned()));
        assert!(leaves(camera).iter().any(|leaf| leaf.ends_with("[2] float@72")));
        let [view, _, flags] = &camera.body.members[..] else { panic!("{camera:?}") };
        assert_eq!([&view.spelling, &flags.spelling], ["glm::mat4", "const bool[2]"]);
        assert_eq!([view.location.line(), flags.location.line()], [4, 6]);
    }
}

#[test]
fn constants_have_their_values_with_or_without_optimisation() {
    let source = "
        const int NEGATIVE = -3;
        constexpr unsigned LARGE = 4000000000u;
        constexpr float GAMMA = 2.2f;
        namespace gfx { const double BIAS = -0.125; constexpr bool SHADOWS = true; }
        struct Limits { static const short LIGHTS = 200; static constexpr long long FAR = -5000000000; int a; } limits;
        enum Slot { First = 130, Below = -1 } slot;
        enum class Wide : unsigned long long { Top = 0xffffffffffffffff } wide;
        int variable = 5;
        int seed();
        const int LATE = seed();
        double use() {
            int local = 7;
            return local + LATE + NEGATIVE + LARGE + GAMMA + gfx::BIAS + gfx::SHADOWS + Limits::LIGHTS + Limits::FAR + First;
        }";
    let project = Project::new(&[("main.cpp", source)]);
    for compiler in compilers() {
        let info = project.build(&compiler);
        let mut found: Vec<String> =
            constants(&info).map(|found| format!("{} {}", found.path(), found.value)).collect();
        found.sort();
        let mut expected = vec![
            "GAMMA 2.2",
            "LARGE 4000000000",
            "Limits::FAR -5000000000",
            "Limits::LIGHTS 200",
            "NEGATIVE -3",
            "Slot::Below -1",
            "Slot::First 130",
            "Wide::Top 18446744073709551615",
            "gfx::BIAS -0.125",
            "gfx::SHADOWS true",
        ];
        // An old Clang writes 200 as -56 in CodeView, so its small and positive signed constants must be left out.
        if compiler.contains("codeview") && project.run("clang -dumpversion").as_str() < "16" {
            expected.retain(|constant| !["Limits::LIGHTS 200", "NEGATIVE -3"].contains(constant));
        }
        assert_eq!(found, expected);
    }
}

#[test]
fn a_vtable_pointer_is_opaque_and_a_virtual_base_has_no_offset() {
    let source = "struct Shape { virtual void draw(); float size; } shape; void Shape::draw() {}
        struct Base { int a; }; struct Shared : virtual Base { int b; } shared;";
    let project = Project::new(&[("main.cpp", source)]);
    for compiler in compilers() {
        let info = project.build(&compiler);
        let shape = leaves(only(&info, "Shape"));
        assert!(shape[0].ends_with(" opaque8@0") && shape[1..] == ["size float@8"], "{shape:?}");
        assert!(matches!(only(&info, "Shared").unknown, Some(UnknownLayout::Unspecified(_))));
    }
}

#[test]
fn rust_types_are_found_by_name_alone() {
    let source =
        "pub mod gpu { #[repr(C)] pub struct Light { pub on: bool, pub colour: [f32; 3], pub next: Option<u32> } }
        pub enum Other { Light { lux: u8 }, Shade(u16) }
        #[unsafe(no_mangle)] pub fn is_on(light: &gpu::Light, _: Other) -> bool { light.on }";
    let project = Project::new(&[("engine.rs", source)]);
    project.run("rustc -g --crate-type=lib engine.rs -o out");
    let info = project.try_read("out", |name| name == "Light").unwrap();
    assert_eq!(paths(&info), ["engine::gpu::Light"]);
    let light = only(&info, "engine::gpu::Light");
    assert_eq!(leaves(light), ["on uint8_t@0", "colour[2] float@12", "next opaque8@16"]);
    assert_eq!(light.body.members[1].spelling, "[f32; 3]");
    assert!(!light.body.location.is_known());
    assert_eq!(info.units[0].sources[0].name, "engine.rs");
}
