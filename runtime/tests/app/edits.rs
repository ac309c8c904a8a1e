//! Edits to the renderer's shaders that change what they need of the host. The tests of the build use them too.

/// One edit, with the messages that it must cause.
pub struct Edit {
    /// The path within `shaders`.
    pub file: &'static str,
    /// Each old text, which must occur exactly once, with its replacement. They are applied in order.
    pub changes: &'static [(&'static str, &'static str)],
    /// Words of the compiler's error. An edit without any must build, and draw the same picture.
    pub build_error: &'static [&'static str],
    /// Words of the watcher's finding.
    pub refusal: &'static str,
}

pub const EDITS: [Edit; 7] = [
    Edit {
        file: "shadow.vert",
        changes: &[("in uint job;", "in int job;")],
        build_error: &["`u32` cannot feed the vertex input `int job`"],
        refusal: "the vertex input `int job` is at location 1, and the running program feeds it from `uint32`",
    },
    Edit {
        file: "depth.comp",
        changes: &[("r32f)", "rg32f)")],
        build_error: &["view_depths: view_depths.whole().storage()", "expected `StorageImage<D2, R32G32_SFLOAT>`"],
        refusal: "`viewDepths` at set 3, binding 11, and the running program has another type there",
    },
    Edit {
        file: "lib/environment.glsl",
        changes: &[("samplerCube environmentCube", "sampler3D environmentCube")],
        build_error: &["environment_cube: environment.cube()", "expected `CombinedImageSampler<D3, Float>`"],
        refusal: "`environmentCube` at set 2, binding 23, and the running program has another type there",
    },
    Edit {
        file: "gbuffer.frag",
        changes: &[("out uvec2 shape", "out vec2 shape")],
        build_error: &["-> { shape }", "expected `Output<Float, 2>`"],
        refusal: "no target of the type of the colour output `shape`",
    },
    Edit {
        file: "lib/shadows.glsl",
        changes: &[
            (
                "SPOT_MAP_BINDING) uniform sampler2DArrayShadow spot",
                "POINT_MAP_BINDING) uniform sampler2DArrayShadow spot",
            ),
            (
                "POINT_MAP_BINDING) uniform sampler2DArrayShadow point",
                "SPOT_MAP_BINDING) uniform sampler2DArrayShadow point",
            ),
        ],
        build_error: &[],
        refusal: "`spotMap` at set 2, binding 14, and the running program has `pointMap` there",
    },
    Edit {
        file: "ssao.comp",
        changes: &[(
            "void main() {",
            "layout(set = 2, binding = 40) uniform Extra { float cut; } extra;\nvoid main() {\nif (extra.cut > 0.0) return;",
        )],
        build_error: &["missing field `extra`"],
        refusal: "`extra` at set 2, binding 40, and the running program has nothing there",
    },
    Edit {
        file: "present.frag",
        changes: &[
            ("void main()", "layout(set = 3, binding = 41) uniform sampler2D grain;\nvoid main()"),
            ("colour = textureLod(", "colour = textureLod(grain, uv, 0.0) * textureLod("),
        ],
        build_error: &["missing field `grain`"],
        refusal: "`grain` at set 3, binding 41, and the running program has nothing there",
    },
];

impl Edit {
    pub fn apply(&self, text: &str) -> String {
        self.changes.iter().fold(text.to_owned(), |text, (old, new)| {
            assert_eq!(text.matches(old).count(), 1, "{} should have `{old}` once", self.file);
            text.replace(old, new)
        })
    }
}
