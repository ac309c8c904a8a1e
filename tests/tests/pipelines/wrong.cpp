// Follows the prelude. Each line that has a comment must fail to compile, with the words of that comment.

struct Narrow { glm::vec3 tangent; glm::vec2 uv; uint32_t tint; };
struct Whole { glm::vec4 tangent; glm::uvec2 uv; uint32_t tint; };
struct Lacking { glm::vec4 tangent; glm::vec2 uv; };
struct PaddedBrush { float all[12]; };

constexpr ImageView<View::D2, VK_FORMAT_R16G16B16A16_SFLOAT> kHalves(VK_NULL_HANDLE);
constexpr ImageView<View::Cube, VK_FORMAT_R32_UINT> kWords(VK_NULL_HANDLE);

brush::Set0 sampledForStorage{shaderpact::SampledImage<View::D2, shaderpact::Numbers::Float>(kColours, kGeneral), kSums}; // SampledImage<
brush::Set0 anotherStorageFormat{kHalves, kSums}; // declares another format
brush::Set0 missingResource{kColours}; // Buffer<engine::gpu::blocks::Sums
brush::Set0 uniformForStorage{kColours, kView}; // contract::View
mesh::Set1 flatForCube{kView, kMeshSet.shadow, {kColours, kPlain, kGeneral}}; // another type of image view
mesh::Set1 integersForFloats{kView, kMeshSet.shadow, {kWords, kPlain, kGeneral}}; // reads another kind of number
mesh::Set1 plainForShadow{kView, {kDepths, kPlain, kGeneral}, kMeshSet.sky}; // takes a ComparisonSampler
auto tangentOfThree = mesh::Pipeline::vertexInput<Narrow, Instance>(); // `tangent` cannot feed the vertex input of the type `vec4` at location 3
auto integersForInput = mesh::Pipeline::vertexInput<Whole, Instance>(); // `uv` cannot feed the vertex input of the type `vec2` at location 2
auto missingMember = mesh::Pipeline::vertexInput<Lacking, Instance>(); // 'tint' is not a member of 'Lacking'
mesh::Outputs floatsForIntegers{kLight, kLight}; // writes another kind of number
mesh::Outputs tooWide{kColours, kIds}; // leave a component of this format undefined
void paddedPush(brush::Layout& layout, VkCommandBuffer commands) { layout.push(commands, PaddedBrush{}); } // takes these push constants
VkResult withoutPushRange(VkDevice device, VkPipelineLayout raw) { return shaderpact::Compute<brush::Pipeline>{}.create(device, {}, raw); } // cannot convert 'VkPipelineLayout'
void anotherLayout(brush::Layout& layout, VkCommandBuffer commands) { layout.bind(commands, {}, shaderpact::Set<mesh::Set1>{}, 0); } // has no such set
void noOffset(mesh::Layout& layout, VkCommandBuffer commands) { layout.bind(commands, {}, shaderpact::Set<mesh::Set1>{}); } // one offset for each dynamic buffer
