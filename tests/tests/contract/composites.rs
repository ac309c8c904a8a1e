//! Random vector, matrix and array constants have the values that glslang folds.

use std::fmt::Write;

use fastrand::Rng;
use shaderpact_contract::{Type, Value};

use crate::glslang::{Module, PREAMBLE, compile};
use crate::{cases, load};

struct Expressions(Rng);

impl Expressions {
    fn size(&mut self) -> u32 {
        self.0.u32(2..=4)
    }

    fn number(&mut self) -> String {
        if self.0.bool() {
            self.0.u32(1..9).to_string()
        } else {
            format!("{}.{}", self.0.i32(-9..9), self.0.u32(1..999))
        }
    }

    fn list(&mut self, count: u32, mut item: impl FnMut(&mut Self) -> String) -> String {
        Vec::from_iter((0..count).map(|_| item(self))).join(", ")
    }

    fn vector(&mut self, size: u32, depth: u32) -> String {
        let other = self.size();
        let inner = depth.saturating_sub(1);
        match if depth == 0 { 0 } else { self.0.u32(0..7) } {
            1 => format!("({} * {})", self.matrix(other, size, inner), self.vector(other, inner)),
            2 => format!("({} * {})", self.vector(other, inner), self.matrix(size, other, inner)),
            3 => format!("{}[{}]", self.matrix(other, size, inner), self.0.u32(0..other)),
            4 => format!("vec{size}({})", self.matrix(2, other, inner)),
            5 if size == 3 => format!("cross({}, {})", self.vector(3, inner), self.vector(3, inner)),
            _ => format!("vec{size}({})", self.list(size, Self::number)),
        }
    }

    fn matrix(&mut self, columns: u32, rows: u32, depth: u32) -> String {
        let name = format!("mat{columns}x{rows}");
        let other = self.size();
        let inner = depth.saturating_sub(1);
        let same = |this: &mut Self| this.matrix(columns, rows, inner);
        match self.0.u32(0..if depth == 0 { 2 } else { 10 }) {
            0 => format!("{name}({})", self.number()),
            1 => format!("{name}({})", self.list(columns * rows, Self::number)),
            2 => format!("{name}({})", self.list(columns, |this| this.vector(rows, inner))),
            3 => format!("{name}({})", self.matrix(other, 6 - other, inner)),
            4 | 5 => format!("({} * {})", self.matrix(other, rows, inner), self.matrix(columns, other, inner)),
            6 => format!("(- {} + {} / 3.0)", same(self), same(self)),
            7 => format!("({} * {} - 1.0)", self.number(), same(self)),
            8 => format!("matrixCompMult({}, {})", same(self), same(self)),
            _ => format!("outerProduct({}, {})", self.vector(rows, inner), self.vector(columns, inner)),
        }
    }

    fn header(&mut self) -> String {
        let columns = self.size();
        let rows = self.size();
        let matrix = format!("mat{columns}x{rows}");
        let vectors = |this: &mut Self| this.list(columns, |this| this.vector(rows, 1));
        [
            format!("const {matrix} A = {};", self.matrix(columns, rows, 3)),
            format!("const d{matrix} B = A;"),
            format!("const {matrix} C[] = {{ A, {{ {} }} }};", vectors(self)),
            format!("const vec{rows} D[2][{columns}] = {{ vec{rows}[]({}), {{ {} }} }};", vectors(self), vectors(self)),
            format!("const ivec{rows} E = ivec{rows}({});", self.vector(rows, 1)),
            format!("#define F {}\n", self.vector(columns, 3)),
        ]
        .join("\n")
    }
}

/// An expression for each component, in the order of `Composite::values`.
fn components(path: &str, ty: &Type) -> Vec<String> {
    let (count, inner) = match ty {
        Type::Array(array) => (array.length.unwrap(), array.element.clone()),
        Type::Matrix(matrix) => (matrix.columns, Type::Vector(matrix.scalar, matrix.rows)),
        Type::Vector(scalar, count) => (*count, Type::Scalar(*scalar)),
        _ => return vec![path.to_owned()],
    };
    (0..count).flat_map(|index| components(&format!("{path}[{index}]"), &inner)).collect()
}

#[test]
fn glslang_gives_every_component_that_we_do() {
    let mut compared = 0;
    for seed in 0..cases() / 2 {
        let header = Expressions(Rng::with_seed(seed)).header();
        let contract = load(&header);
        assert_eq!(contract.composites.len(), 6, "{:?} in\n{header}", contract.skipped);
        let probes =
            contract.composites.iter().flat_map(|own| components(&own.name, &own.ty).into_iter().zip(&own.values));
        let probes: Vec<(String, &Value)> = probes.collect();
        let mut shader = format!("{PREAMBLE}{header}");
        for (id, (path, _)) in probes.iter().enumerate() {
            writeln!(shader, "layout(constant_id = {id}) const double probe{id} = double({path});").unwrap();
        }
        let words = compile(&(shader + "void main() {}"));
        let module = Module::read(&words);
        for (id, (path, value)) in probes.iter().enumerate() {
            let ours = if let Value::Float(_, number) = value { *number } else { value.as_integer().unwrap() as f64 };
            assert_eq!(ours, f64::from_bits(module.bits(&format!("probe{id}"))), "{path} with seed {seed}:\n{header}");
        }
        compared += probes.len();
    }
    println!("{compared} components agree");
}
