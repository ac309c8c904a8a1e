//! One member of a block, at any depth.

use std::fmt;

use shaderpact_contract::{Length, MatrixOrder, Member, Scalar, Type};

use super::names::{is_padding, plain_name};

/// A number, vector or matrix of a block, with the arrays that repeat it.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    /// As GLSL would reach it, with each array's length for an index: `lights[8].range`.
    pub path: String,
    /// The plain names along the path.
    pub names: Vec<String>,
    /// The same names as they are declared.
    pub declared: Vec<String>,
    /// Where its first element lies in the block.
    pub offset: u64,
    /// The length and stride of each array, outermost first.
    pub arrays: Vec<(Length, u32)>,
    pub ty: Type,
    /// Whether its name says that it only fills a gap.
    pub is_padding: bool,
    /// Whether specialization constants decide the length of its outermost array.
    pub is_specialized: bool,
}

impl Leaf {
    /// A member of the struct that `outer` is, or of the block itself.
    pub fn new(outer: Option<&Self>, member: &Member) -> Self {
        let ty = member.ty.innermost().clone();
        let mut leaf = match outer {
            Some(outer) => Self { ty, ..outer.clone() },
            None => Self {
                path: String::new(),
                names: vec![],
                declared: vec![],
                offset: 0,
                arrays: vec![],
                ty,
                is_padding: false,
                is_specialized: false,
            },
        };
        leaf.offset += u64::from(member.offset);
        if !member.name.is_empty() {
            leaf.path += if leaf.path.is_empty() { "" } else { "." };
            leaf.path += &member.name;
            leaf.declared.push(member.name.clone());
            leaf.names.push(plain_name(&member.name));
            leaf.is_padding |= is_padding(&member.name);
        }
        if leaf.arrays.is_empty() {
            leaf.is_specialized = member.ty.arrays().next().is_some_and(|array| array.is_specialized);
        }
        for (length, stride) in member.ty.dimensions() {
            leaf.path += &length.to_string();
            leaf.arrays.push((length, stride));
        }
        leaf
    }

    /// The scalar type and every level at which it repeats, which is all that decides the bytes read. A block
    /// stores a `bool` as a `uint`, and a reference as a `uint64_t`.
    pub fn bytes(&self) -> Option<(Scalar, Vec<(Length, u32)>)> {
        let components = |scalar: Scalar, count| (Length::Fixed(count), scalar.size());
        let (scalar, inner) = match self.ty {
            Type::Scalar(scalar) => (scalar, vec![]),
            Type::Vector(scalar, count) => (scalar, vec![components(scalar, count)]),
            Type::Matrix(matrix) => {
                let (vectors, count) = matrix.shape_in_memory();
                (matrix.scalar, vec![(Length::Fixed(vectors), matrix.stride), components(matrix.scalar, count)])
            }
            Type::Reference(_) => (Scalar::U64, vec![]),
            _ => return None,
        };
        let scalar = if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
        Some((scalar, [self.arrays.as_slice(), &inner].concat()))
    }

    /// Whether it is the `int` as which Slang stores the `bool` that `other` is.
    pub fn stores_bool(&self, other: &Self) -> bool {
        matches!(other.ty, Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _))
            && self.bytes() == other.bytes().map(|(_, levels)| (Scalar::I32, levels))
    }

    /// Wrappers add names to a path, so two paths agree if one is the other with names left out.
    pub fn is_named_as(&self, other: &Self) -> bool {
        let within = |short: &[String], long: &[String]| {
            let mut rest = long.iter();
            short.iter().all(|name| rest.any(|candidate| candidate == name))
        };
        within(&self.names, &other.names) || within(&other.names, &self.names)
    }

    /// The leaf with as many elements in its outermost array as `other` has, which may be one and no array.
    pub fn with_length_of(&self, other: &Self) -> Self {
        let mut fitted = self.clone();
        match (fitted.arrays.as_mut_slice(), other.arrays.as_slice()) {
            (own, others) if own.len() > others.len() => drop(fitted.arrays.remove(0)),
            ([(own, _), ..], [(length, _), ..]) => *own = *length,
            _ => {}
        }
        fitted
    }

    /// Whether the length of its outermost array is only known when a pipeline is made or a buffer is bound.
    pub fn is_open(&self) -> bool {
        self.is_specialized || self.arrays.first().is_some_and(|(length, _)| !matches!(length, Length::Fixed(_)))
    }

    /// Its own name as declared, without the path to it.
    pub fn name(&self) -> &str {
        self.declared.last().map_or("", String::as_str)
    }

    /// Its type with the lengths of all arrays around it.
    pub fn spelled(&self) -> String {
        self.arrays.iter().fold(self.ty.to_string(), |ty, (length, _)| format!("{ty}{length}"))
    }

    pub fn order(&self) -> Option<MatrixOrder> {
        if let Type::Matrix(matrix) = self.ty { Some(matrix.order) } else { None }
    }

    /// What a message calls it: its name without lengths, or failing that the name that `other` has.
    pub fn title(&self, other: Option<&Self>) -> String {
        match if self.names.is_empty() { other.filter(|other| !other.names.is_empty()) } else { Some(self) } {
            Some(named) => {
                let names: Vec<_> = named.path.split('.').filter_map(|part| part.split('[').next()).collect();
                format!("`{}`", names.join(".").trim_start_matches('.'))
            }
            None => format!("the member at offset {}", self.offset),
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = if self.order() == Some(MatrixOrder::RowMajor) { "row_major " } else { "" };
        write!(f, "{:>6}  {order}{} {}", self.offset, self.ty, self.path)
    }
}
