//! Random shaders, run by an interpreter of their own: no input that the analysis leaves out may change a result.

use fastrand::Rng;
use shaderpact_build::Inputs;

use crate::{SURFACE, compiled};

const INPUTS: usize = 12;
const FUNCTIONS: usize = 3;

#[derive(Clone)]
enum Place {
    Local,
    Global,
    /// This and the rest lie in the struct that each function takes.
    Member,
    Component(usize),
    AnyComponent(Box<Expression>),
    Element(Box<Expression>),
}

#[derive(Clone)]
enum Expression {
    Number(i32),
    Input(usize),
    Read(Place),
    Sum(Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
}

enum Statement {
    Write(Place, Expression),
    Swizzle,
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// The body runs three times, unless it breaks or returns.
    Loop(Vec<Statement>),
    Call(usize),
    Leave(&'static str),
}

struct Generator(Rng);

impl Generator {
    fn place(&mut self) -> Place {
        match self.0.usize(..8) {
            0 => Place::Local,
            1 => Place::Global,
            2 | 3 => Place::Member,
            4 | 5 => Place::Component(self.0.usize(..2)),
            6 => Place::AnyComponent(self.expression().into()),
            _ => Place::Element(self.expression().into()),
        }
    }

    fn expression(&mut self) -> Expression {
        match self.0.usize(..12) {
            0..2 => Expression::Number(self.0.i32(-1..3)),
            2..6 => Expression::Input(self.0.usize(..INPUTS)),
            6..10 => Expression::Read(self.place()),
            10 => Expression::Sum([(); 2].map(|()| self.expression()).into()),
            _ => Expression::Choice([(); 3].map(|()| self.expression()).into()),
        }
    }

    /// A block of the function with that index. It may call only functions with a lower one.
    fn block(&mut self, function: usize, depth: usize, in_loop: bool) -> Vec<Statement> {
        let count = if depth == 0 { 5 } else { self.0.usize(..4) };
        let statement = |_| match self.0.usize(..12) {
            0..3 if depth < 3 => {
                let [then, otherwise] = [(); 2].map(|()| self.block(function, depth + 1, in_loop));
                Statement::If(self.expression(), then, otherwise)
            }
            3 if depth < 2 => Statement::Loop(self.block(function, depth + 1, true)),
            4 if function > 0 => Statement::Call(self.0.usize(..function)),
            5 | 6 if depth > 0 => Statement::Leave(
                ["discard", "return", "break", "continue"][self.0.usize(..if in_loop { 4 } else { 2 })],
            ),
            7 => Statement::Swizzle,
            _ => Statement::Write(self.place(), self.expression()),
        };
        (0..count).map(statement).collect()
    }
}

fn place_text(place: &Place) -> String {
    match place {
        Place::Local => "local".into(),
        Place::Global => "global".into(),
        Place::Member => "state.member".into(),
        Place::Component(index) => format!("state.vector.{}", ["x", "y"][*index]),
        Place::AnyComponent(index) => format!("state.vector[{} & 1]", text(index)),
        Place::Element(index) => format!("state.array[{} & 1]", text(index)),
    }
}

fn text(expression: &Expression) -> String {
    match expression {
        Expression::Number(number) => format!("({number})"),
        Expression::Input(index) => format!("input{index}"),
        Expression::Read(place) => place_text(place),
        Expression::Sum(two) => format!("({} + {})", text(&two[0]), text(&two[1])),
        Expression::Choice(three) => format!("({} > 0 ? {} : {})", text(&three[0]), text(&three[1]), text(&three[2])),
    }
}

fn block_text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Write(place, value) => format!("{} = {};\n", place_text(place), text(value)),
        Statement::Swizzle => "state.vector = state.vector.yx + ivec2(local, 1);\n".into(),
        Statement::If(test, then, or) => {
            format!("if ({} > 0) {{\n{}}} else {{\n{}}}\n", text(test), block_text(then), block_text(or))
        }
        Statement::Loop(body) => format!("for (int i = 0; i < 3; ++i) {{\n{}}}\n", block_text(body)),
        Statement::Call(function) => format!("f{function}(state);\n"),
        Statement::Leave(how) => format!("{how};\n"),
    };
    block.iter().map(line).collect()
}

fn shader(functions: &[Vec<Statement>]) -> String {
    let members: String = (0..INPUTS).map(|index| format!("int input{index}; ")).collect();
    let function = |(index, body): (usize, &Vec<_>)| {
        format!("void f{index}(inout State state) {{\nint local = 0;\n{}}}\n", block_text(body))
    };
    let bodies: String = functions.iter().enumerate().map(function).collect();
    format!(
        "{SURFACE}layout(binding = 0) uniform Block {{ {members}}};
        struct State {{ int member; ivec2 vector; int array[2]; }};
        int global = 0;
        {bodies}void surface(inout Surface s) {{
            State state = State(0, ivec2(0), int[](0, 0));
            f{}(state);
            s.alpha = float(state.member + state.vector.x);
        }}",
        FUNCTIONS - 1
    )
}

#[derive(Default)]
struct Machine {
    inputs: [i32; INPUTS],
    local: i32,
    global: i32,
    member: i32,
    vector: [i32; 2],
    array: [i32; 2],
    discarded: bool,
}

impl Machine {
    fn place(&mut self, place: &Place) -> &mut i32 {
        match place {
            Place::Local => &mut self.local,
            Place::Global => &mut self.global,
            Place::Member => &mut self.member,
            Place::Component(index) => &mut self.vector[*index],
            Place::AnyComponent(index) => &mut self.vector[self.value(index) as usize & 1],
            Place::Element(index) => &mut self.array[self.value(index) as usize & 1],
        }
    }

    fn value(&mut self, expression: &Expression) -> i32 {
        match expression {
            Expression::Number(number) => *number,
            Expression::Input(index) => self.inputs[*index],
            Expression::Read(place) => *self.place(place),
            Expression::Sum(two) => self.value(&two[0]).wrapping_add(self.value(&two[1])),
            Expression::Choice(three) => {
                let chosen = if self.value(&three[0]) > 0 { 1 } else { 2 };
                self.value(&three[chosen])
            }
        }
    }

    /// Runs a block. The error is the keyword that left it early: `return`, `break` or `continue`.
    fn run(&mut self, block: &[Statement], functions: &[Vec<Statement>]) -> Result<(), &'static str> {
        for statement in block {
            match statement {
                Statement::Write(place, value) => *self.place(place) = self.value(value),
                Statement::Swizzle => {
                    self.vector = [self.vector[1].wrapping_add(self.local), self.vector[0].wrapping_add(1)]
                }
                Statement::If(test, then, otherwise) => {
                    let chosen = if self.value(test) > 0 { then } else { otherwise };
                    self.run(chosen, functions)?;
                }
                Statement::Loop(body) => {
                    match (0..3).map(|_| self.run(body, functions)).find(|end| matches!(end, Err("break" | "return"))) {
                        Some(Err("return")) => return Err("return"),
                        _ => continue,
                    }
                }
                Statement::Call(function) => {
                    let callers = std::mem::take(&mut self.local);
                    _ = self.run(&functions[*function], functions);
                    self.local = callers;
                }
                Statement::Leave("discard") => self.discarded = true,
                Statement::Leave(how) => return Err(how),
            }
        }
        Ok(())
    }
}

/// The pixel's alpha, or nothing if it is discarded.
fn alpha(functions: &[Vec<Statement>], inputs: [i32; INPUTS]) -> Option<i32> {
    let mut machine = Machine { inputs, ..Machine::default() };
    _ = machine.run(&functions[FUNCTIONS - 1], functions);
    (!machine.discarded).then(|| machine.member.wrapping_add(machine.vector[0]))
}

#[test]
fn no_input_that_the_analysis_leaves_out_changes_alpha_or_a_discard() {
    let cases = std::env::var("CONTRACT_CASES").map_or(100, |text| text.parse().expect("a number of cases"));
    let mut left_out = 0;
    let mut mattered = 0;
    for seed in 0..cases {
        let mut generator = Generator(Rng::with_seed(seed));
        let functions: Vec<_> = (0..FUNCTIONS).map(|function| generator.block(function, 0, false)).collect();
        let dependence = compiled(&shader(&functions)).dependence;
        for input in 0..INPUTS {
            let has = |inputs: &Inputs| inputs.block.iter().any(|bytes| bytes.contains(&(4 * input as u32)));
            let mut changes_discard = false;
            let mut changes_alpha = false;
            for _ in 0..64 {
                let mut inputs = [(); INPUTS].map(|()| generator.0.i32(-2..4));
                let before = alpha(&functions, inputs);
                inputs[input] = generator.0.i32(-2..4);
                let after = alpha(&functions, inputs);
                changes_discard |= before.is_none() != after.is_none();
                changes_alpha |= before.zip(after).is_some_and(|(before, after)| before != after);
            }
            let is_sound = (!changes_discard || dependence.discard.as_ref().is_some_and(has))
                && (!changes_alpha || has(&dependence.alpha));
            assert!(is_sound, "seed {seed}: input{input} matters in\n{}", shader(&functions));
            left_out += u64::from(!has(&dependence.alpha));
            mattered += u64::from(changes_discard || changes_alpha);
        }
    }
    assert!(left_out > 4 * cases && mattered > cases, "{left_out} inputs were left out, and {mattered} mattered");
}
