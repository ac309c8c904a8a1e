//! The graph of values and conditions. Nodes are interned, so equal expressions are one node.

use std::collections::HashMap;
use std::ops::Index;

/// How many phis and insertions are followed to find one part of a composite.
const MAX_TRACE: usize = 256;

/// A line of source. Both are 0 in a module without line information.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SourceLine {
    /// The id of the `OpString` that names the file.
    pub file: u32,
    pub line: u32,
}

/// The index of a node. A node's operands have smaller indices, except for the values on a loop's back edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(pub usize);

/// Booleans are the integers 1 and 0.
pub(super) const TRUE: Id = Id(0);
pub(super) const FALSE: Id = Id(1);

/// How the 32 bits of a value are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(NumberKind),
    Add(NumberKind),
    Subtract(NumberKind),
    Multiply(NumberKind),
    Divide(NumberKind),
    /// Takes the sign of the divisor.
    Modulo(NumberKind),
    Min(NumberKind),
    Max(NumberKind),
    Equal(NumberKind),
    Less(NumberKind),
}

/// One input of a phi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    /// The condition under which it is taken.
    pub condition: Id,
    pub value: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// An integer, a boolean, or zero of any type.
    Int(u32),
    /// The bits of a float.
    Float(u32),
    /// A value of which nothing is known, except that it is the same wherever this node is used.
    Unknown,
    /// The address of a variable that lives outside the invocation.
    Global(u32),
    /// The address of a variable that is tracked, as an index into the cells.
    Local(usize),
    /// The address of a member, element or component, from its base address and its index.
    Element(Id, Id),
    /// The value at an address. `memory_version` changes with every write, and is `TRUE` for read-only memory.
    Load {
        pointer: Id,
        memory_version: Id,
    },
    Composite(Vec<Id>),
    Insert {
        base: Id,
        index: u32,
        value: Id,
    },
    Binary(Binary, Id, Id),
    Convert {
        from: NumberKind,
        to: NumberKind,
        value: Id,
    },
    /// The value of whichever choice was taken.
    Phi(Vec<Choice>),
    /// A loop-carried value, as an index into [`Graph::carried`].
    Carried(usize),
    /// Whether control passed `parent` and then found `condition` true.
    Guard {
        parent: Id,
        condition: Id,
    },
    /// Whether control took one of the `edges`, all of which come after `dominator`.
    Merge {
        dominator: Id,
        edges: Vec<Id>,
    },
}

/// A loop-carried value: one that may differ in each iteration.
#[derive(Debug)]
pub(super) struct Carried {
    /// The condition under which the loop starts.
    pub entered: Id,
    /// Its value in the first iteration.
    pub entry: Id,
    /// Its value on each back edge.
    pub back: Vec<Choice>,
    /// If it is a part of a loop-carried composite, the index of that composite and of the part. [`Graph::finish`] then
    /// fills in `back`.
    part_of: Option<(usize, u32)>,
}

#[derive(Debug)]
pub(super) struct Graph {
    nodes: Vec<(Node, SourceLine)>,
    interned: HashMap<Node, Id>,
    /// For each operation that the code computes more than once, the time and place of each repetition.
    repeats: HashMap<Id, Vec<(usize, SourceLine)>>,
    /// A clock, which advances with each repetition.
    time: usize,
    /// The parts of composites that have been extracted, by composite and index.
    parts: HashMap<(Id, u32), Id>,
    pub carried: Vec<Carried>,
    /// The place that new nodes get.
    pub current_place: SourceLine,
}

impl Default for Graph {
    fn default() -> Self {
        let mut graph = Self {
            nodes: vec![],
            interned: HashMap::new(),
            repeats: HashMap::new(),
            time: 0,
            parts: HashMap::new(),
            carried: vec![],
            current_place: SourceLine::default(),
        };
        // These become `TRUE` and `FALSE`.
        graph.int(1);
        graph.int(0);
        graph
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0].0
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The current time, which can be passed to [`Self::place`] later.
    pub fn time(&self) -> usize {
        self.time
    }

    /// The place at which a node was last computed before `time`.
    pub fn place(&self, id: Id, time: usize) -> SourceLine {
        let repeats = self.repeats.get(&id).map_or(&[][..], Vec::as_slice);
        let earlier = &repeats[..repeats.partition_point(|&(when, _)| when < time)];
        earlier.last().map_or(self.nodes[id.0].1, |&(_, place)| place)
    }

    pub fn constant(&self, id: Id) -> Option<u32> {
        if let Node::Int(value) = self[id] { Some(value) } else { None }
    }

    /// Splits `x + 1` into `x` and 1.
    pub fn split_constant(&self, id: Id) -> (Id, f64) {
        let (inner, constant, sign) = match self[id] {
            Node::Binary(Binary::Add(NumberKind::Signed), inner, constant) => (inner, constant, 1.0),
            Node::Binary(Binary::Subtract(NumberKind::Signed), inner, constant) => (inner, constant, -1.0),
            _ => return (id, 0.0),
        };
        self.constant(constant).map_or((id, 0.0), |constant| (inner, sign * f64::from(constant as i32)))
    }

    /// If `id` is the condition of a block, the condition of that block's immediate dominator.
    pub fn dominator(&self, id: Id) -> Option<Id> {
        match self[id] {
            Node::Guard { parent, .. } | Node::Merge { dominator: parent, .. } => Some(parent),
            _ => None,
        }
    }

    /// The variable that an address lies in, and the indices that lead there.
    pub fn path(&self, mut pointer: Id) -> (Id, Vec<Id>) {
        let mut indices = Vec::new();
        while let Node::Element(base, index) = self[pointer]
            && indices.len() < MAX_TRACE
        {
            indices.push(index);
            pointer = base;
        }
        indices.reverse();
        (pointer, indices)
    }

    /// Adds a node that is distinct from every other.
    fn push(&mut self, node: Node) -> Id {
        self.nodes.push((node, self.current_place));
        Id(self.nodes.len() - 1)
    }

    /// Adds a node, or finds the equal one that exists.
    pub fn add(&mut self, node: Node) -> Id {
        *self.interned.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), self.current_place));
            Id(self.nodes.len() - 1)
        })
    }

    pub fn unknown(&mut self) -> Id {
        self.push(Node::Unknown)
    }

    pub fn int(&mut self, value: u32) -> Id {
        self.add(Node::Int(value))
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let commutes = matches!(op, Binary::And | Binary::Or | Binary::Xor | Binary::Equal(_) | Binary::Add(_));
        // Constants go to the right, so that patterns need look only there.
        let rank = |id| (self.constant(id).is_some(), id);
        let (a, b) = if commutes && rank(b) < rank(a) { (b, a) } else { (a, b) };
        let first_new = self.len();
        let id = self.add(Node::Binary(op, a, b));
        if id.0 < first_new {
            self.repeats.entry(id).or_default().push((self.time, self.current_place));
            self.time += 1;
        }
        id
    }

    pub fn not(&mut self, condition: Id) -> Id {
        match self[condition] {
            Node::Binary(Binary::Xor, negated, TRUE) => negated,
            Node::Int(value) => self.int(value ^ 1),
            _ => self.binary(Binary::Xor, condition, TRUE),
        }
    }

    pub fn guard(&mut self, parent: Id, condition: Id) -> Id {
        if condition == TRUE { parent } else { self.add(Node::Guard { parent, condition }) }
    }

    pub fn merge(&mut self, edges: Vec<Id>) -> Id {
        match edges[..] {
            [] => FALSE,
            [only] => only,
            [first, ..] => {
                let dominator = edges.iter().fold(first, |a, &b| self.common_dominator(a, b));
                self.add(Node::Merge { dominator, edges })
            }
        }
    }

    fn common_dominator(&self, mut a: Id, mut b: Id) -> Id {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.dominator(*later).unwrap_or(TRUE);
        }
        a
    }

    pub fn phi(&mut self, mut choices: Vec<Choice>) -> Id {
        // `a && b` compiles to a phi that gives `a` on the edge where `a` is false. Such an input is a constant.
        for Choice { condition: edge, value } in &mut choices {
            let Node::Guard { condition, .. } = self[*edge] else { continue };
            let negates = |a: Id, b: Id| self[a] == Node::Binary(Binary::Xor, b, TRUE);
            if condition == *value {
                *value = TRUE;
            } else if negates(condition, *value) || negates(*value, condition) {
                *value = FALSE;
            }
        }
        match choices[..] {
            [] => self.unknown(),
            [first, ..] if choices.iter().all(|choice| choice.value == first.value) => first.value,
            _ => self.add(Node::Phi(choices)),
        }
    }

    /// Adds a loop-carried value. Returns its node and its index in [`Self::carried`].
    pub fn carry(&mut self, entered: Id, entry: Id) -> (Id, usize) {
        let index = self.carried.len();
        self.carried.push(Carried { entered, entry, back: vec![], part_of: None });
        (self.push(Node::Carried(index)), index)
    }

    pub fn insert(&mut self, base: Id, index: u32, value: Id) -> Id {
        self.add(Node::Insert { base, index, value })
    }

    /// The part of a composite at a constant index.
    pub fn extract(&mut self, composite: Id, index: u32) -> Id {
        self.extract_within(composite, index, MAX_TRACE)
    }

    fn extract_within(&mut self, composite: Id, index: u32, depth: usize) -> Id {
        if let Some(&part) = self.parts.get(&(composite, index)) {
            return part;
        }
        let part = match self[composite] {
            _ if depth == 0 => self.unknown(),
            Node::Int(0) => FALSE,
            Node::Composite(ref parts) if (index as usize) < parts.len() => return parts[index as usize],
            Node::Insert { index: written, value, .. } if written == index => value,
            Node::Insert { base, .. } => self.extract_within(base, index, depth - 1),
            Node::Load { pointer, memory_version } => {
                let index = self.int(index);
                let pointer = self.add(Node::Element(pointer, index));
                self.add(Node::Load { pointer, memory_version })
            }
            Node::Phi(ref choices) => {
                let choices = self.extract_from_each(choices.clone(), index, depth - 1);
                self.phi(choices)
            }
            Node::Carried(whole) => {
                let entry = self.extract_within(self.carried[whole].entry, index, depth - 1);
                let (part, own) = self.carry(self.carried[whole].entered, entry);
                self.carried[own].part_of = Some((whole, index));
                part
            }
            _ => self.unknown(),
        };
        self.parts.insert((composite, index), part);
        part
    }

    fn extract_from_each(&mut self, choices: Vec<Choice>, index: u32, depth: usize) -> Vec<Choice> {
        choices
            .into_iter()
            .map(|choice| Choice { value: self.extract_within(choice.value, index, depth), ..choice })
            .collect()
    }

    /// Fills in the back edges of the parts of loop-carried composites, which were extracted before those edges were
    /// known. Returns whether the graph still has at most `max_nodes`.
    pub fn finish(&mut self, max_nodes: usize) -> bool {
        let mut next = 0;
        while next < self.carried.len() && self.len() <= max_nodes {
            if let Some((whole, index)) = self.carried[next].part_of {
                self.carried[next].back = self.extract_from_each(self.carried[whole].back.clone(), index, MAX_TRACE);
            }
            next += 1;
        }
        self.len() <= max_nodes
    }
}
