//! A contract that is written in WGSL.

use crate::support::Sandbox;
use crate::wgsl::unverified;

const TYPES: &str = "const TAPS = 4u;
struct Blur { weights: array<vec4f, TAPS> }
@group(0) @binding(0) var<uniform> blur: Blur;
@group(1) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(1) var<storage, read_write> sums: array<vec4f>;";
const SHADER: &str = "@compute @workgroup_size(1) fn main() {
    for (var i = 0u; i < TAPS; i++) {
        sums[0] += blur.weights[i];
    }
    textureStore(picture, vec2u(), sums[0]);
}";

fn tree(import: &str) -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", "contract = ['types.wgsl']\nshaders = ['.']")
        .write("types.wgsl", TYPES)
        .write("a.wgsl", format!("{import}\n{SHADER}"));
    tree
}

/// The last of them imports nothing: its host prepends the contract's text.
const IMPORTS: [&str; 3] = ["#import types", "import package::types::{TAPS, blur, picture, sums};", ""];

#[test]
fn a_number_in_place_of_a_limit_is_found_at_its_line() {
    for import in IMPORTS {
        let tree = tree(import);
        assert_eq!(unverified(&tree), [""; 0]);
        tree.edit("a.wgsl", "i < TAPS", "i < 4u").expect(&["literal a.wgsl:3"]);
    }
}

#[test]
fn a_lost_use_and_an_own_copy_of_a_constant_are_found() {
    let tree = tree("");
    tree.append("a.wgsl", "const LAST = TAPS - 1;").bless();
    tree.edit("a.wgsl", "TAPS - 1", "3");
    assert_eq!(tree.guard().check().findings[0].rule.to_string(), "lost-use");
    tree.remove("guard.lock").prepend("a.wgsl", "const TAPS = 4u;");
    assert!(tree.guard().check().findings.iter().any(|finding| finding.rule.to_string() == "redeclared"));
}

#[test]
fn a_glsl_copy_is_held_to_its_blocks_and_images() {
    let copy = "#version 450
        layout(binding = 0) uniform Blur { vec4 weights[4]; };
        layout(set = 1, binding = 0, rgba8) uniform writeonly image2D picture;
        layout(set = 1, binding = 1) buffer Sums { vec4 sums[]; };
        void main() { imageStore(picture, ivec2(0), weights[0] + sums[0]); }";
    for (old, new, finding) in [
        ("= 4u", "= 5u", "layout b.comp:2"),
        ("rgba8unorm", "rgba16float", "binding b.comp:3"),
        ("@binding(1)", "@binding(2)", "binding b.comp:4"),
    ] {
        let tree = tree("");
        tree.write("b.comp", copy).expect(&[]);
        tree.edit("types.wgsl", old, new).expect(&[finding]);
    }
}

#[test]
fn a_struct_that_is_bound_twice_keeps_both_bindings() {
    let tree = tree("");
    tree.append("types.wgsl", "@group(2) @binding(0) var<uniform> last_blur: Blur;");
    tree.edit("a.wgsl", "+= blur", "+= last_blur.weights[0] + blur");
    assert_eq!(unverified(&tree), [""; 0]);
}

#[test]
fn a_false_assertion_is_a_finding_and_a_fault_is_an_error_at_its_place() {
    let tree = tree("");
    tree.prepend("types.wgsl", "// @assert TAPS % 2 == 0, \"in pairs\"\n").expect(&[]);
    tree.edit("types.wgsl", "= 4u", "= 5u").expect(&["assertion types.wgsl:1"]);
    let report = tree.edit("types.wgsl", "vec4f,", "vec5f,").guard().check();
    assert!(
        report.errors.iter().all(|error| error.location.to_string() == "types.wgsl:3") && !report.errors.is_empty()
    );
}

#[test]
fn mutate_breaks_wgsl_and_nothing_gets_through() {
    for import in IMPORTS {
        let (status, text) = tree(import).bless().run(&["mutate"]);
        assert_eq!(status, 0, "{text}");
        assert!(text.contains("a number for a shader's use") && text.contains("own copy of a constant"), "{text}");
    }
}
