//! Builds the graph: walks an entry point's blocks, inlines its calls, and joins the values of its paths.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use spirv::Op;

use super::blocks::{BasicBlock, Exit, Function};
use super::cells::Cells;
use super::graph::{Binary, Choice, Graph, Id, Node, NumberKind, SourceLine, TRUE};
use super::memory::MEMORY_VERSION;
use super::{Program, TooComplex};
use crate::read::spirv::{Declarations, Instruction, Module};

/// SPIR-V forbids recursion, so this stops only a malformed module.
const MAX_CALL_DEPTH: usize = 128;
/// The most nodes that a graph may have after inlining. The largest public sample shader has a few thousand.
const MAX_NODES: usize = 1 << 20;
/// The most operands and cells that may be visited. A function's are counted again for each call.
const MAX_WORK: usize = 1 << 26;

/// The state at one point of the program.
#[derive(Clone)]
pub(super) struct State {
    /// The condition under which control gets here.
    pub reached: Id,
    pub cells: Cells,
}

/// Where a loop-carried value gets its next value on a back edge.
#[derive(Clone, Copy)]
enum CarriedFrom<'a> {
    Cell(usize),
    Phi(Instruction<'a>),
}

pub(super) struct Builder<'a> {
    pub module: &'a Module,
    pub declarations: &'a Declarations,
    pub graph: Graph,
    pub program: Program,
    /// The node and the type of each SPIR-V id. A function's ids are overwritten each time that it is inlined.
    values: Vec<(Option<Id>, u32)>,
    /// The places of the calls that led here, outermost first.
    pub call_stack: Vec<SourceLine>,
    /// How many cells hold global state. They come before the cells of local variables.
    global_cells: usize,
    functions: HashMap<u32, Rc<Function<'a>>>,
    work: usize,
}

impl<'a> Builder<'a> {
    pub fn build(module: &'a Module) -> Result<Program, TooComplex> {
        let declarations = &module.declarations;
        let mut builder = Self {
            module,
            declarations,
            graph: Graph::default(),
            program: Program::default(),
            values: vec![(None, 0); declarations.bound()],
            call_stack: vec![],
            global_cells: 0,
            functions: HashMap::new(),
            work: 0,
        };
        let start = builder.declare_globals();
        builder.global_cells = start.cells.len();
        for entry in module.entry_points() {
            builder.call(entry.function, &[], start.clone())?;
        }
        if !builder.graph.finish(MAX_NODES) {
            return Err(TooComplex);
        }
        Ok(Program { graph: builder.graph, ..builder.program })
    }

    /// The node of a SPIR-V id, or a new unknown if the id has not been defined.
    pub fn value(&mut self, id: u32) -> Id {
        self.defined(id).unwrap_or_else(|| self.graph.unknown())
    }

    pub fn defined(&self, id: u32) -> Option<Id> {
        self.values.get(id as usize)?.0
    }

    pub fn type_of(&self, id: u32) -> Option<Instruction<'a>> {
        self.declarations.definition(self.values.get(id as usize)?.1)
    }

    /// Gives an instruction's result its node.
    pub fn define(&mut self, instruction: Instruction<'_>, value: Id) {
        if let Some(entry) = self.values.get_mut(instruction.word(1) as usize) {
            *entry = (Some(value), instruction.word(0));
        }
    }

    /// Counts work, and fails once the graph is past a limit.
    fn count_work(&mut self, work: usize) -> Result<(), TooComplex> {
        self.work += work;
        if self.work > MAX_WORK || self.graph.len() > MAX_NODES { Err(TooComplex) } else { Ok(()) }
    }

    /// Inlines a function. Returns the state after it and its result, unless it never returns.
    fn call(&mut self, id: u32, arguments: &[Id], state: State) -> Result<Option<(State, Id)>, TooComplex> {
        if self.call_stack.len() > MAX_CALL_DEPTH {
            return Err(TooComplex);
        }
        let declarations = self.declarations;
        let function = self.functions.entry(id).or_insert_with(|| Rc::new(Function::read(declarations, id))).clone();
        self.count_work(function.blocks.len() + 1)?;
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.define(parameter, argument);
        }
        let callers_cells = state.cells.len();
        // The forward edges into each block that has not run yet, each with the label that it comes from.
        let mut incoming: HashMap<usize, Vec<(u32, State)>> = HashMap::from([(0, vec![(0, state)])]);
        // For each loop header, its loop-carried values.
        let mut carried: HashMap<usize, Vec<(usize, CarriedFrom<'a>)>> = HashMap::new();
        let mut returns = Vec::new();
        let mut results = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            let Some(edges) = incoming.remove(&index) else { continue };
            let mut state = self.enter_block(block, edges);
            if let Some(end) = block.loop_end {
                carried.insert(index, self.begin_loop(&function, &function.blocks[index..=end], &mut state)?);
            }
            let Some(mut state) = self.run_block(block, state)? else { continue };
            if let Exit::Return(result) = block.exit {
                state.cells.truncate(callers_cells);
                results.push(Choice { condition: state.reached, value: self.value(result) });
                returns.push(state);
                continue;
            }
            for (target, condition) in self.edges(&block.exit) {
                let Some(&target) = function.index_of.get(&target) else { continue };
                self.count_work(1 + state.cells.pages())?;
                let reached = self.graph.guard(state.reached, condition);
                match carried.get(&target) {
                    Some(values) => self.add_back_edge(values, block.label, reached, &state),
                    None => incoming.entry(target).or_default().push((block.label, State { reached, ..state.clone() })),
                }
            }
        }
        Ok((!returns.is_empty()).then(|| (self.join(returns), self.graph.phi(results))))
    }

    /// Merges the states of several paths, with a phi for each cell in which they differ.
    fn join(&mut self, mut states: Vec<State>) -> State {
        if states.len() == 1 {
            return states.remove(0);
        }
        let reached = self.graph.merge(states.iter().map(|state| state.reached).collect());
        let mut cells = states[0].cells.clone();
        cells.truncate(states.iter().map(|state| state.cells.len()).min().unwrap_or(0));
        for cell in states.iter().flat_map(|state| cells.differences(&state.cells)).collect::<BTreeSet<_>>() {
            self.work += states.len();
            cells[cell] = self.graph.phi(
                states.iter().map(|state| Choice { condition: state.reached, value: state.cells[cell] }).collect(),
            );
        }
        State { reached, cells }
    }

    /// Joins the forward edges into a block, each with the label that it comes from.
    fn enter_block(&mut self, block: &BasicBlock<'a>, edges: Vec<(u32, State)>) -> State {
        for phi in phis(block) {
            let choice =
                |(from, state): &(u32, State)| Choice { condition: state.reached, value: self.phi_operand(phi, *from) };
            let choices = edges.iter().map(choice).collect();
            let value = self.graph.phi(choices);
            self.define(phi, value);
        }
        self.join(edges.into_iter().map(|(_, state)| state).collect())
    }

    fn phi_operand(&mut self, phi: Instruction<'_>, from: u32) -> Id {
        self.work += phi.operands.len();
        let pair = phi.words_from(2).chunks_exact(2).find(|pair| pair[1] == from);
        self.value(pair.map_or(0, |pair| pair[0]))
    }

    /// Replaces every value that a loop may change by a loop-carried one. Returns the index of each in
    /// [`Graph::carried`], with its source.
    fn begin_loop(
        &mut self,
        function: &Function<'a>,
        blocks: &[BasicBlock<'a>],
        state: &mut State,
    ) -> Result<Vec<(usize, CarriedFrom<'a>)>, TooComplex> {
        let mut written = BTreeSet::from([MEMORY_VERSION]);
        for &instruction in blocks.iter().flat_map(|block| &block.body) {
            self.count_work(instruction.operands.len())?;
            if instruction.is(Op::FunctionCall) {
                written.extend(0..self.global_cells);
            }
            for pointer in self.written_pointers(instruction) {
                let root = self.defined(*function.roots.get(pointer).unwrap_or(pointer));
                if let Some(&Node::Local(cell)) = root.map(|root| &self.graph[self.graph.path(root).0]) {
                    written.insert(cell);
                }
            }
        }
        let mut sources = Vec::new();
        for &cell in written.range(..state.cells.len()) {
            let (value, index) = self.graph.carry(state.reached, state.cells[cell]);
            state.cells[cell] = value;
            sources.push((index, CarriedFrom::Cell(cell)));
        }
        for phi in phis(&blocks[0]) {
            let entry = self.value(phi.word(1));
            let (value, index) = self.graph.carry(state.reached, entry);
            self.define(phi, value);
            sources.push((index, CarriedFrom::Phi(phi)));
        }
        Ok(sources)
    }

    /// Gives each loop-carried value its value on the back edge from the block `from`.
    fn add_back_edge(&mut self, carried: &[(usize, CarriedFrom<'a>)], from: u32, edge: Id, state: &State) {
        for &(index, source) in carried {
            let value = match source {
                CarriedFrom::Cell(cell) => state.cells.get(cell).unwrap_or_else(|| self.graph.unknown()),
                CarriedFrom::Phi(phi) => self.phi_operand(phi, from),
            };
            self.graph.carried[index].back.push(Choice { condition: edge, value });
        }
    }

    /// Runs a block's instructions. Returns nothing if one of them is a call that never returns.
    fn run_block(&mut self, block: &BasicBlock<'a>, mut state: State) -> Result<Option<State>, TooComplex> {
        for &instruction in &block.body {
            self.count_work(1 + instruction.operands.len())?;
            if !instruction.is(Op::FunctionCall) {
                self.execute(instruction, &mut state);
                continue;
            }
            let arguments: Vec<Id> = instruction.words_from(3).iter().map(|&id| self.value(id)).collect();
            self.call_stack.push(self.graph.current_place);
            let returned = self.call(instruction.word(2), &arguments, state)?;
            self.graph.current_place = self.call_stack.pop().unwrap_or_default();
            let Some((after, result)) = returned else { return Ok(None) };
            state = after;
            self.define(instruction, result);
        }
        Ok(Some(state))
    }

    /// The labels that a block may jump to, each with its condition.
    fn edges(&mut self, exit: &Exit) -> Vec<(u32, Id)> {
        match exit {
            Exit::Jump(target) => vec![(*target, TRUE)],
            Exit::Branch { condition, then, otherwise } => {
                let condition = self.value(*condition);
                vec![(*then, condition), (*otherwise, self.graph.not(condition))]
            }
            Exit::Switch { selector, default, cases } => {
                let selector = self.value(*selector);
                let mut edges = Vec::new();
                let mut none_matched = None;
                for &(literal, target) in cases {
                    let literal = literal.map(|value| self.graph.int(value)).unwrap_or_else(|| self.graph.unknown());
                    let matched = self.graph.binary(Binary::Equal(NumberKind::Signed), selector, literal);
                    let missed = self.graph.not(matched);
                    none_matched = Some(none_matched.map_or(missed, |all| self.graph.binary(Binary::And, all, missed)));
                    edges.push((target, matched));
                }
                edges.push((*default, none_matched.unwrap_or(TRUE)));
                edges
            }
            Exit::Return(_) | Exit::Stop => vec![],
        }
    }
}

fn phis<'a, 'b>(block: &'b BasicBlock<'a>) -> impl Iterator<Item = Instruction<'a>> + 'b {
    block.body.iter().copied().filter(|instruction| instruction.is(Op::Phi))
}
