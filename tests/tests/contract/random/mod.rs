//! Random headers. A seed always gives the same one.

mod expressions;

use std::fmt::Write;

use fastrand::Rng;
use shaderpact_contract::{DiagnosticKind, Scalar, Type};

use self::expressions::{Expressions, SCALARS, pick};

pub struct Header {
    pub text: String,
    /// Each constant, with the type that it was built to have.
    pub constants: Vec<(String, Scalar)>,
    pub blocks: usize,
    rng: Rng,
    /// Whether the header keeps to what naga's GLSL front end knows.
    basic: bool,
    /// The structs and buffer references so far.
    types: Vec<String>,
}

impl Header {
    pub fn new(seed: u64, basic: bool) -> Self {
        let rng = Rng::with_seed(seed);
        let mut this = Self { text: String::new(), constants: Vec::new(), blocks: 0, rng, basic, types: Vec::new() };
        if !basic {
            this.add_constants();
        }
        for index in 0..this.rng.u32(0..4) {
            let members = this.members(4, false);
            writeln!(this.text, "struct S{index} {{\n{members}}};").unwrap();
            this.types.push(format!("S{index}"));
        }
        for _ in 0..this.rng.u32(1..4) {
            this.add_block();
        }
        this
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(0..one_in) == 0
    }

    fn add_constants(&mut self) {
        let mut operands = Vec::new();
        while self.constants.len() < 6 {
            let mut expressions = Expressions { rng: &mut self.rng, known: &operands };
            let name = format!("C{}", self.constants.len());
            let ty = expressions.scalar();
            let (line, operand) = match expressions.rng.u32(0..5) {
                0 => (format!("#define {name} {}\n", expressions.chain(ty, 3)), format!("({name})")),
                1 => (format!("#define {name} ({})\n", expressions.chain(ty, 3)), name.clone()),
                2 => (format!("const {} {name} = {};\n", ty.glsl_name(), expressions.convertible(ty, 3)), name.clone()),
                _ => (format!("const {} {name} = {};\n", ty.glsl_name(), expressions.chain(ty, 3)), name.clone()),
            };
            // An expression is generated again only if its value is undefined. Any other error stays, and fails the test.
            let (_, diagnostics) = crate::try_load(&(self.text.clone() + &line));
            if diagnostics.iter().all(|diagnostic| diagnostic.kind != DiagnosticKind::Undefined) {
                self.text += &line;
                self.constants.push((name, ty));
                operands.push((operand, ty));
            }
        }
    }

    fn base_type(&mut self) -> String {
        if !self.types.is_empty() && self.chance(4) {
            return self.types[self.rng.usize(..self.types.len())].clone();
        }
        let common = self.basic || self.rng.bool();
        let scalar =
            pick(&mut self.rng, if common { &[Scalar::F32, Scalar::F32, Scalar::I32, Scalar::U32] } else { &SCALARS });
        let [a, b] = [(); 2].map(|()| self.rng.u32(2..=4));
        let vector = Type::Vector(scalar, a).to_string();
        match self.rng.u32(0..6) {
            0 if scalar.is_float() => vector.replace("vec", "mat"),
            1 if scalar.is_float() => format!("{}x{b}", vector.replace("vec", "mat")),
            2 | 3 => vector,
            _ => scalar.glsl_name().to_owned(),
        }
    }

    fn dimensions(&mut self, one_in: u32) -> String {
        let mut text = String::new();
        while text.matches('[').count() < 2 && self.chance(one_in) {
            let integers: Vec<_> =
                self.constants.iter().filter(|(_, ty)| matches!(ty, Scalar::I32 | Scalar::U32)).collect();
            match self.rng.choice(integers).filter(|_| self.rng.bool()) {
                Some((name, _)) => write!(text, "[(({name}) & 1) + 1]").unwrap(),
                None => write!(text, "[{}]", self.rng.u32(1..4)).unwrap(),
            }
        }
        text
    }

    fn members(&mut self, most: u32, in_block: bool) -> String {
        let mut text = String::new();
        for index in 0..self.rng.u32(1..=most) {
            let qualifier = match self.rng.u32(0..12) {
                _ if self.basic || !in_block => String::new(),
                0 => "layout(row_major) ".to_owned(),
                1 => "layout(column_major) ".to_owned(),
                2 => format!("layout(align = {}) ", 1 << self.rng.u32(0..8)),
                _ => String::new(),
            };
            let before = if self.basic { String::new() } else { self.dimensions(12) };
            let ty = self.base_type();
            let after = self.dimensions(4);
            let second = if self.chance(8) { format!(", n{index}") } else { String::new() };
            writeln!(text, "    {qualifier}{ty}{before} m{index}{after}{second};").unwrap();
        }
        text
    }

    fn add_block(&mut self) {
        let name = format!("B{}", self.blocks);
        let slot = format!("set = {}, binding = {}", self.rng.u32(0..4), self.blocks);
        let (mut layout, storage) = match self.rng.u32(0..6) {
            0 if !self.text.contains("push_constant") => ("push_constant".to_owned(), "uniform"),
            1 if !self.basic => ("buffer_reference".to_owned(), "buffer"),
            2 => (format!("binding = {}", self.blocks), "uniform"),
            3 => (slot, "uniform"),
            _ => (slot, "buffer"),
        };
        let is_reference = layout == "buffer_reference";
        // naga knows no `scalar`, and its default for push constants is not GLSL's.
        layout += pick(&mut self.rng, &[", std140", ", std430", ", scalar", ""][..if self.basic { 2 } else { 4 }]);
        if !self.basic {
            layout += pick(&mut self.rng, &["", "", "", "", ", row_major", ", align = 32"]);
            if self.chance(8) {
                let default = pick(&mut self.rng, &["std140", "std430", "scalar", "row_major", "column_major"]);
                writeln!(self.text, "layout({default}) {storage};").unwrap();
            }
        }
        if is_reference {
            writeln!(self.text, "layout(buffer_reference) buffer {name};").unwrap();
            self.types.push(name.clone());
        }
        let mut members = self.members(6, true);
        if !self.basic && self.chance(5) {
            // One member has an offset past all the others, and the next has an offset just before that one.
            let contract = crate::load(&format!("{}layout({layout}) {storage} {name} {{ {members} }};", self.text));
            let free = contract.block(&name).unwrap().size.next_multiple_of(32) + 32 * self.rng.u32(0..3);
            if self.rng.bool() {
                writeln!(
                    members,
                    "    layout(offset = {}) float late;\n    layout(offset = {free}) vec3 early;",
                    free + 32
                )
                .unwrap();
                writeln!(members, "    layout(offset = {}) int last;", free + 68).unwrap();
            } else {
                writeln!(members, "    layout(offset = {free}, align = 64) {} placed;", self.base_type()).unwrap();
            }
        }
        if storage == "buffer" && self.rng.bool() {
            writeln!(members, "    {} tail[]{};", self.base_type(), self.dimensions(6)).unwrap();
        }
        let instance = if is_reference { String::new() } else { name.to_lowercase() };
        writeln!(self.text, "layout({layout}) {storage} {name} {{\n{members}}} {instance};").unwrap();
        self.blocks += 1;
    }
}
