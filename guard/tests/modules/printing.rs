//! The two forms of `guard reflect`.

use serde_json::json;
use shaderpact_guard::Reflection;
use shaderpact_guard::module::Module;

use crate::samples::glslc;

fn module() -> Module {
    let source = "#version 450
        struct Light { vec3 position; vec2 cone; };
        layout(set = 1, binding = 2) buffer Scene { int count; layout(row_major) mat3 turn; Light lights[]; } scene;
        void main() {}";
    Module::parse(&glslc(source, &[])).unwrap()
}

#[test]
fn the_table_shows_offsets_sizes_and_padding() {
    let expected = "a.spv

  storage Scene: set 1, binding 2, 64 bytes
    offset    size  member
         0       4  int count
         4      12  (padding)
        16      48  mat3 turn  (rows 16 bytes apart)
        64       -  Light lights[]  (stride 32)
        64      12    vec3 position
        76       4    (padding)
        80       8    vec2 cone
        88       8    (padding)
";
    assert_eq!(Reflection::new("a.spv", &module()).table(), expected);
}

#[test]
fn json_nests_members_as_the_shader_does() {
    let light = json!([
        {"name": "position", "offset": 0, "size": 12, "type": "vec3"},
        {"name": "cone", "offset": 16, "size": 8, "type": "vec2"},
    ]);
    let members = json!([
        {"name": "count", "offset": 0, "size": 4, "type": "int"},
        {"name": "turn", "offset": 16, "size": 48, "type": "mat3", "matrix_stride": 16, "row_major": true},
        {"name": "lights", "offset": 64, "size": 0, "type": "Light", "array": [{"length": null, "stride": 32}],
         "members": light},
    ]);
    let block = json!({
        "name": "Scene", "instance": "scene", "kind": "storage", "set": 1, "binding": 2, "size": 64, "members": members,
    });
    assert_eq!(json!(Reflection::new("a.spv", &module())), json!({"file": "a.spv", "blocks": [block]}));
}
