//! Damaged and extreme modules, which no compiler would write.

use shaderpact_guard::module::{Module, ModuleError};
use shaderpact_guard::{Config, Guard, Reflection};
use spirv::Op;

use crate::samples::{MODULES, Random, glslc};

/// Multiplies the number of mutants, for a longer run.
const ROUNDS: &str = "SHADERPACT_FUZZ_ROUNDS";

const CONTRACT: &str = "const int BIT = 2;
    struct Light { vec4 colour; mat3 turn; };
    layout(binding = 0) uniform Frame { int mask; int count; Light lights[4]; } frame;\n";

/// A shader with calls, loops, a switch, local composites and an interface block.
const BRANCHING: &str = "layout(binding = 1) uniform sampler2D map;
    layout(location = 0) in Inputs { vec2 uv; mat2 turn[2]; } inputs;
    layout(location = 0) out vec4 colour;
    struct Flags { bool valid; vec2 at; };
    Flags flags;
    void ask(out Flags into) { into = Flags(bitfieldExtract(frame.mask, 1, 1) != 0, inputs.uv); }
    vec4 read(sampler2D image) { return flags.valid ? texture(image, flags.at) : vec4(1); }
    void main() {
        ask(flags);
        for (int i = 0; i < min(frame.count, 4); ++i) {
            switch (i) { case 1: continue; case 2: flags.at.x += 1.0; break; default: if (i > 2) return; }
            colour += frame.lights[i].colour * read(map);
        }
    }";

fn rounds() -> usize {
    std::env::var(ROUNDS).map_or(1, |rounds| rounds.parse().expect("the number of rounds is a number"))
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn branching(flags: &[&str]) -> Module {
    Module::parse(&glslc(&format!("#version 450\n{CONTRACT}{BRANCHING}"), flags)).unwrap()
}

/// Changes a few words, mostly in ways that keep the instructions' lengths, so that the damage gets past the framing.
fn mutate(module: &Module, random: &mut Random) -> Vec<u8> {
    let mut words = module.words().to_vec();
    let bound = words[3] as usize;
    for _ in 0..=random.below(4) {
        let at = random.below(words.len());
        let other = words[random.below(words.len())];
        words[at] = match random.below(8) {
            0 => words[at] ^ 1 << random.below(32),
            1 => [0, 1, i32::MAX as u32, 1 << 31, u32::MAX][random.below(5)],
            2 => other,
            _ if words[at] >> 16 == 0 => random.below(bound + 1) as u32,
            _ => words[at] & !0xffff | other & 0xffff,
        };
    }
    to_bytes(&words)
}

#[test]
fn a_damaged_module_is_read_or_refused_without_a_panic() {
    let mut random = Random(1);
    let mut read = 0;
    let mut refused = 0;
    for path in MODULES.iter() {
        let module = Module::parse(&std::fs::read(path).unwrap()).unwrap();
        for _ in 0..rounds() * 3000usize.div_ceil(MODULES.len()) {
            let Ok(mutant) = Module::parse(&mutate(&module, &mut random)) else {
                refused += 1;
                continue;
            };
            let reflection = Reflection::new("mutant", &mutant);
            assert!(reflection.table().starts_with("mutant") && serde_json::to_string(&reflection).is_ok());
            read += 1;
        }
    }
    assert!(read * 10 > refused && refused * 10 > read, "{read} were read and {refused} refused");
}

#[test]
fn the_rules_check_or_refuse_each_damaged_module() {
    let originals = [branching(&[]), branching(&["-O"])];
    let mut random = Random(2);
    let count = 1000;
    for _ in 0..rounds() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
        let mut config = "contract = ['contract.glsl']\nshaders = ['.']
            [[gate]]\nset = 0\nbinding = 1\nmask = 'Frame.mask'\nbit = 'BIT'\n"
            .to_owned();
        for index in 0..count {
            write(&format!("{index}.spv"), &mutate(&originals[index % 2], &mut random));
            config += &format!("[[pipeline]]\nstages = ['{index}.spv', '{}.spv']\n", (index + 1) % count);
        }
        write("contract.glsl", CONTRACT.as_bytes());
        write("guard.toml", config.as_bytes());
        let report = Guard::new(Config::load(folder.path().join("guard.toml")).unwrap()).check();
        assert_eq!(report.checked.modules + report.errors.len(), count);
        assert!(report.checked.gated_reads > count / 4 && !report.findings.is_empty());
    }
}

#[test]
fn a_module_that_is_cut_anywhere_is_refused() {
    let bytes = to_bytes(branching(&[]).words());
    for length in 4..bytes.len() {
        assert!(matches!(Module::parse(&bytes[..length]), Err(ModuleError::Truncated(_))), "cut at byte {length}");
    }
}

#[test]
fn a_module_of_graphs_needs_no_function() {
    let start = 3 << 16 | Op::GraphARM as u32;
    let end = 1 << 16 | Op::GraphEndARM as u32;
    let words = [spirv::MAGIC_NUMBER, 0x1_0600, 0, 3, 0, start, 1, 2, end];
    assert!(Module::from_words(words.to_vec()).is_ok());
    assert!(matches!(Module::from_words(words[..8].to_vec()), Err(ModuleError::Truncated(_))));
}

#[test]
fn the_other_byte_order_reads_the_same() {
    let module = branching(&[]);
    let swapped: Vec<u8> = module.words().iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(Module::parse(&swapped).unwrap().blocks(), module.blocks());
}

/// A module whose one block is struct `depth`, where struct 0 is a float and `members` gives those of the others.
fn nested(depth: u32, members: impl Fn(u32) -> Vec<u32>) -> Result<Module, ModuleError> {
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0000, 0, depth + 10, 0];
    let mut add = |op: Op, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    };
    let id = |level| level + 5;
    add(Op::TypeFloat, &[id(0), 32]);
    for level in 1..=depth {
        add(Op::TypeStruct, &[level].into_iter().chain(members(level)).map(id).collect::<Vec<_>>());
    }
    add(Op::TypePointer, &[1, spirv::StorageClass::Uniform as u32, id(depth)]);
    add(Op::Variable, &[1, 2, spirv::StorageClass::Uniform as u32]);
    add(Op::Function, &[0, 3, 0, 0]);
    add(Op::FunctionEnd, &[]);
    Module::from_words(words)
}

#[test]
fn types_that_nest_without_end_or_double_at_each_level_are_refused() {
    let refusal = |result| if let Err(ModuleError::TooLarge { what, .. }) = result { what } else { "" };
    assert_eq!(nested(255, |level| vec![level - 1]).unwrap().blocks()[0].size(), 4);
    assert_eq!(refusal(nested(256, |level| vec![level - 1])), "levels of nested types");
    assert_eq!(refusal(nested(1, |level| vec![level])), "levels of nested types");
    assert_eq!(refusal(nested(60, |level| vec![level - 1; 2])), "members in its blocks");
}
