//! Random constant expressions that are well typed, though not always defined.

use fastrand::Rng;
use shaderpact_contract::Scalar::{self, *};

pub const SCALARS: [Scalar; 12] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub struct Expressions<'a> {
    pub rng: &'a mut Rng,
    /// The constants so far, each spelled so that it can be an operand.
    pub known: &'a [(String, Scalar)],
}

impl Expressions<'_> {
    /// Any type, but most often a common one.
    pub fn scalar(&mut self) -> Scalar {
        if self.rng.bool() { pick(self.rng, &[I32, U32, F32]) } else { pick(self.rng, &SCALARS) }
    }

    /// An expression of exactly that type, which may be a chain of operators without brackets.
    pub fn chain(&mut self, ty: Scalar, depth: u32) -> String {
        let operators: &[&str] = match ty {
            Bool => &["&&", "||", "^^", "==", "!="],
            F16 | F32 | F64 => &["+", "-", "*", "/"],
            _ => &["+", "-", "*", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"],
        };
        let mut text = self.operand(ty, depth);
        for _ in 0..self.rng.u32(0..=depth.min(3)) {
            let operator = pick(self.rng, operators);
            let is_shift = matches!(operator, "<<" | ">>");
            let right = if is_shift { self.small(ty) } else { self.operand(ty, depth - 1) };
            text = format!("{text} {operator} {right}");
        }
        text
    }

    /// An expression that GLSL converts to that type by itself.
    pub fn convertible(&mut self, ty: Scalar, depth: u32) -> String {
        let sources: &[Scalar] = match ty {
            Bool | I8 => &[ty],
            U8 => &[U8, I8],
            I16 => &[I16, I8, U8],
            U16 => &[U16, I16, I8, U8],
            I32 => &[I32, I32, I16, U16, I8, U8],
            U32 => &[U32, I32, I32, I16, U16, I8, U8],
            I64 => &[I64, I32, U32, I16, U8],
            U64 => &[U64, I64, I32, U32, U16, I8],
            F16 => &[F16, I16, U8],
            F32 => &[F32, I32, U32, F16, I16],
            F64 => &[F64, F32, I32, U32, I64, U64, F16],
        };
        let source = pick(self.rng, sources);
        self.operand(source, depth)
    }

    fn small(&mut self, ty: Scalar) -> String {
        format!("{}({})", ty.glsl_name(), self.rng.u32(0..8 * ty.size()))
    }

    fn operand(&mut self, ty: Scalar, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let is_plain = matches!(ty, I32 | U32 | F32);
        match self.rng.u32(0..12) {
            0 | 1 => format!("({})", self.chain(ty, depth)),
            2 => {
                let operator = pick(
                    self.rng,
                    if ty == Bool {
                        &["!"]
                    } else if ty.is_float() {
                        &["-", "+"]
                    } else {
                        &["-", "~", "+"]
                    },
                );
                format!("{operator} {}", self.operand(ty, depth))
            }
            3 | 4 => {
                let source = self.scalar();
                format!("{}({})", ty.glsl_name(), self.chain(source, depth))
            }
            5 => format!("({} ? {} : {})", self.chain(Bool, depth), self.chain(ty, depth), self.convertible(ty, depth)),
            6 | 7 if ty == Bool => {
                let compared = pick(self.rng, &SCALARS[1..]);
                let operator = pick(self.rng, &["<", "<=", ">", ">=", "==", "!="]);
                format!("({} {operator} {})", self.operand(compared, depth), self.convertible(compared, depth))
            }
            6 => format!(
                "({} {} {})",
                self.convertible(ty, depth),
                pick(self.rng, &["+", "-", "*", "/"]),
                self.operand(ty, depth)
            ),
            7 | 8 if is_plain || ty == F64 => self.call(ty, depth),
            9 if is_plain => {
                let vector = format!(
                    "{}vec",
                    if ty == I32 {
                        "i"
                    } else if ty == U32 {
                        "u"
                    } else {
                        ""
                    }
                );
                let [a, b, c] = [(); 3].map(|()| self.operand(ty, depth));
                match self.rng.u32(0..4) {
                    0 if ty == F32 => format!("dot(normalize(vec3({a}, {b}, 1)), vec3({c}))"),
                    1 if ty == F32 => format!("distance(vec2({a}, {b}), vec2(length(vec2({c}, 2)), 1))"),
                    2 => format!("{}[]({a}, {b}, {c})[{}]", ty.glsl_name(), self.rng.u32(0..3)),
                    _ => format!("({vector}3({vector}2({a}), {b}).zxy * {c}).{}", pick(self.rng, &["x", "g", "p"])),
                }
            }
            _ => self.leaf(ty),
        }
    }

    fn call(&mut self, ty: Scalar, depth: u32) -> String {
        const INTEGER: &str = "min/2 max/2 clamp/3";
        const DOUBLE: &str = "abs/1 sign/1 floor/1 ceil/1 trunc/1 round/1 roundEven/1 fract/1 sqrt/1 inversesqrt/1 \
            mod/2 step/2 mix/3 smoothstep/3";
        const FLOAT: &str = "sin/1 cos/1 tan/1 asin/1 acos/1 atan/1 atan/2 sinh/1 cosh/1 tanh/1 \
            exp/1 exp2/1 log/1 log2/1 pow/2 radians/1 degrees/1";
        let lists: &[&str] = match ty {
            I32 => &[INTEGER, "abs/1 sign/1"],
            U32 => &[INTEGER],
            F64 => &[INTEGER, DOUBLE],
            _ => &[INTEGER, DOUBLE, FLOAT],
        };
        let functions: Vec<&str> = lists.iter().flat_map(|list| list.split(' ')).collect();
        let (name, count) = pick(self.rng, &functions).split_once('/').unwrap();
        let arguments: Vec<String> = (0..count.parse().unwrap()).map(|_: u32| self.chain(ty, depth)).collect();
        format!("{name}({})", arguments.join(", "))
    }

    fn leaf(&mut self, ty: Scalar) -> String {
        let rng = &mut *self.rng;
        let names: Vec<&String> = self.known.iter().filter(|(_, known)| *known == ty).map(|(name, _)| name).collect();
        if !names.is_empty() && rng.bool() {
            return pick(rng, &names).clone();
        }
        let suffixes: &[&str] = match ty {
            Bool => return rng.bool().to_string(),
            I8 | U8 => return format!("{}({})", ty.glsl_name(), rng.u32(..300)),
            I16 => &["s", "S"],
            U16 => &["us", "US"],
            I32 => &[""],
            U32 => &["u", "U"],
            I64 => &["l", "L"],
            U64 => &["ul", "UL"],
            F16 => &["hf", "HF"],
            F32 => &["", "", "f", "F"],
            F64 => &["lf", "LF"],
        };
        let whole = rng.u32(..120);
        let fraction = rng.u32(..1000);
        let all = u64::MAX >> (64 - 8 * ty.size());
        let number = [all, all / 2, all / 2 + 1, rng.u64(..=all), rng.u64(..=all), whole.into(), whole.into(), 1, 2, 3];
        let number = pick(rng, &number);
        let digits = match (ty.is_float(), rng.u32(0..6)) {
            (true, 0) => format!("{whole}."),
            (true, 1) => format!(".{fraction}"),
            (true, 2) => format!("{whole}e{}", rng.i32(-8..4)),
            (true, 3) => format!("0{whole}.5E+0"),
            (true, _) => format!("{}.{fraction}", whole % 4),
            (false, 0) => format!("0{number:o}"),
            (false, 1) => format!("0x{number:X}"),
            (false, _) => number.to_string(),
        };
        digits + pick(rng, suffixes)
    }
}
