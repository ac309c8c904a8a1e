// Blocks whose size in WGSL is not where their last member ends, and a workgroup that a pipeline sets.
struct Three { value: vec3u }
// The struct inside has the name that the alias of `List`'s element would get.
struct Roomy { @size(48) inner: ListElement }
struct ListElement { value: u32 }
struct List { count: u32, items: array<vec3u> }

const FACTOR_ID = 7;

override side = 2u;
@id(FACTOR_ID) override factor: u32;

@group(0) @binding(0) var<uniform> three: Three;
@group(0) @binding(1) var<storage> roomy: Roomy;
@group(0) @binding(2) var<storage> list: List;
@group(0) @binding(3) var<uniform> moving: u32;
@group(2) @binding(0) var results: texture_storage_2d<r32uint, write>;
var<immediate> pushed: Three;

@compute @workgroup_size(side)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let last = list.items[arrayLength(&list.items) - 1].z;
    var all = array(three.value.z, roomy.inner.value, list.count, last, moving, pushed.value.z, factor, groups.x);
    if id.x < 8 {
        textureStore(results, id.xy, vec4u(all[id.x]));
    }
}
