// Names and comments that mean something else to Rust, to rustdoc or to C++.

const int OCTAL = 010, TRUNCATED = int(0.29 * 100.0), WRAPPED = 2147483647 + 1;
const int64_t LOWEST = 1l << 63;
const uint64_t HIGHEST = ~0ul;
const float M_PI = 3.14159265, INFINITE = 1.0 / 0.0, TINY = 1e-42;
const double THIRD = 1.0lf / 3.0lf;
const float16_t TENTH = 0.1hf;
const bool ENABLED = !false;
const int f = 1, other = 2, count = 3, value = 4, match = 5, crate = 6, usize = 7, as_usize = 8, support = 9;
#define ALL_BITS 0xFFFFFFFFu

/**
 * Not a link: [Padded], nor a tag: <script>, nor the end: \
 *
 *     assert!(false, "not a doctest");
 * ```
 * panic!("nor this") ??/
 * ```
 * - a list
 * that goes on "lazily", with `code[0]`
 */
struct Padded {
    float type; // */ pub fn injected() {} /*
    float self, Self, super, _;
    float fooBar, foo_bar;
    vec3 _pad0;
    int new, operator, errno;
};

struct Option { bool Some[2]; };
struct u32 { uint gen; };
struct Self { Option Default; };
struct QueueElement { float std; };

layout(binding = 0, std140) uniform Result {
    Padded padded;
    Self this_one;
    u32 word;
    float16_t SIZE[3];
    dmat3 SET;
} result;

layout(binding = 1) buffer Queue {
    uint64_t Element;
    uint size_for;
    uint items[];
} queue;
