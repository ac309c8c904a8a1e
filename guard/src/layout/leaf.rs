//! A member of a block at any depth, flattened so that two layouts can be compared member by member.

use std::fmt;

use shaderpact_contract::{Length, MatrixOrder, Member, Scalar, Type};

use super::names::{is_padding, normalized_name, paths_agree};

/// A scalar, vector or matrix of a block, with the arrays that repeat it. A struct member is described in the same way,
/// so that its members can be derived from it.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    /// The GLSL expression that reaches it, with each array's length as the index: `lights[8].range`.
    pub path: String,
    /// The member names along the path, [normalized](normalized_name).
    pub names: Vec<String>,
    /// The same names as they are declared.
    pub declared_names: Vec<String>,
    /// Where its first element lies in the block.
    pub offset: u64,
    /// The length and stride of each array, outermost first.
    pub arrays: Vec<(Length, u32)>,
    /// How many of those arrays come before its own name in the path, and so belong to the structs around it.
    pub inherited_arrays: usize,
    /// The type under all of the arrays.
    pub ty: Type,
    /// Whether its name says that it only fills a gap.
    pub is_padding: bool,
    /// Whether specialization constants decide the length of its outermost array.
    pub is_specialized: bool,
}

/// The scalars that a leaf consists of. Two leaves at one offset read the same bytes exactly if these are equal.
#[derive(Debug, PartialEq)]
pub(super) struct Scalars {
    pub scalar: Scalar,
    /// The length and stride of each array, matrix and vector that repeats the scalar, outermost first.
    pub dimensions: Vec<(Length, u32)>,
}

impl Leaf {
    /// Describes a member of the struct `outer`, or of the block itself.
    pub fn new(outer: Option<&Self>, member: &Member) -> Self {
        let ty = member.ty.innermost().clone();
        let mut leaf = match outer {
            Some(outer) => Self { ty, ..outer.clone() },
            None => Self {
                path: String::new(),
                names: vec![],
                declared_names: vec![],
                offset: 0,
                arrays: vec![],
                inherited_arrays: 0,
                ty,
                is_padding: false,
                is_specialized: false,
            },
        };
        leaf.offset += u64::from(member.offset);
        if !member.name.is_empty() {
            leaf.path += if leaf.path.is_empty() { "" } else { "." };
            leaf.path += &member.name;
            leaf.inherited_arrays = leaf.arrays.len();
            leaf.declared_names.push(member.name.clone());
            leaf.names.push(normalized_name(&member.name));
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

    /// Breaks the leaf down into scalars, unless it is a struct or opaque. A block stores a `bool` as a `uint`, and a
    /// reference as a `uint64_t`.
    pub fn scalars(&self) -> Option<Scalars> {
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
        Some(Scalars { scalar, dimensions: [self.arrays.as_slice(), &inner].concat() })
    }

    /// Whether `other` is a `bool` and this leaf is the `int` that Slang stores in its place.
    pub fn stores_bool(&self, other: &Self) -> bool {
        matches!(other.ty, Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _))
            && self.scalars() == other.scalars().map(|scalars| Scalars { scalar: Scalar::I32, ..scalars })
    }

    pub fn has_same_name(&self, other: &Self) -> bool {
        paths_agree(&self.names, &other.names)
    }

    /// A copy whose outermost array has the length of `other`'s. If `other` has one array fewer, the copy loses that
    /// array.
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
    pub fn has_dynamic_length(&self) -> bool {
        self.is_specialized || self.arrays.first().is_some_and(|(length, _)| !matches!(length, Length::Fixed(_)))
    }

    /// Its own name as declared, without the path to it.
    pub fn name(&self) -> &str {
        self.declared_names.last().map_or("", String::as_str)
    }

    /// Its type with the lengths of all arrays around it, such as `vec4[8][2]`.
    pub fn full_type(&self) -> String {
        self.arrays.iter().fold(self.ty.to_string(), |ty, (length, _)| format!("{ty}{length}"))
    }

    pub fn order(&self) -> Option<MatrixOrder> {
        if let Type::Matrix(matrix) = self.ty { Some(matrix.order) } else { None }
    }

    /// What a message calls it: its path without the array lengths, or its offset if it has no name.
    pub fn label(&self) -> String {
        if self.names.is_empty() {
            return format!("the member at offset {}", self.offset);
        }
        let names: Vec<_> = self.path.split('.').filter_map(|part| part.split('[').next()).collect();
        format!("`{}`", names.join(".").trim_start_matches('.'))
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = if self.order() == Some(MatrixOrder::RowMajor) { "row_major " } else { "" };
        write!(f, "{:>6}  {order}{} {}", self.offset, self.ty, self.path)
    }
}
