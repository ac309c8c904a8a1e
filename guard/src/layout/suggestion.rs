//! Prints a host struct as it should be to agree with a shader.

use std::collections::BTreeMap;

use shaderpact_contract::{Member, Scalar, Struct, Type};

use super::names::{is_padding, member_key};
use super::{Layout, RenamedMembers};

/// A language of the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Cpp,
    Rust,
}

/// Declares the struct `host` anew, so that it holds the shader's `members` from offset `start` on and has at least
/// `size` bytes.
///
/// Members that are right keep their names and types. Any nested structs that the others need are declared first.
pub(crate) fn suggestion(syntax: Syntax, members: &[Member], host: &Struct, start: u32, size: u32) -> String {
    let mut writer = Writer { syntax, nested: BTreeMap::new() };
    let own = writer.declaration(&host.name, members, &host.members, start, size);
    writer.nested.into_values().chain([own]).collect::<Vec<_>>().join("\n")
}

struct Writer {
    syntax: Syntax,
    /// The declarations of nested structs, by depth and name, so that each follows those that it holds.
    nested: BTreeMap<(usize, String), String>,
}

/// A type as the host's source will write it.
struct HostType {
    element: String,
    /// The lengths of the arrays around `element`, outermost first.
    lengths: Vec<Option<u32>>,
    size: u32,
}

impl Writer {
    /// Declares one struct. `old` has the members that the host has now.
    fn declaration(&mut self, name: &str, members: &[Member], old: &[Member], start: u32, size: u32) -> String {
        let mut members: Vec<&Member> = members.iter().filter(|member| !is_padding(&member.name)).collect();
        members.sort_by_key(|member| member.offset);
        let mut lines = Vec::new();
        let mut end = start;
        for (index, member) in members.iter().enumerate() {
            self.pad(member.offset.saturating_sub(end), &mut lines);
            let room = members.get(index + 1).map_or(u32::MAX, |next| next.offset - member.offset);
            let existing = old.iter().find(|own| member_key(&own.name) == member_key(&member.name));
            let host_type = match existing.filter(|own| fits(member, own, room)) {
                Some(own) => self.existing_type(own),
                None => self.spell(&member.ty, existing.map(|own| &own.ty), 0),
            };
            let name = existing.map_or_else(|| self.name_for(member, index), |own| own.name.clone());
            lines.push(self.line(&name, &host_type));
            end = member.offset.saturating_add(host_type.size);
        }
        self.pad(size.saturating_sub(end), &mut lines);
        let body = lines.concat();
        match self.syntax {
            Syntax::Cpp => format!("struct {name} {{\n{body}}};"),
            Syntax::Rust => format!("#[repr(C)]\npub struct {name} {{\n{body}}}"),
        }
    }

    fn pad(&self, bytes: u32, lines: &mut Vec<String>) {
        let unit = if bytes.is_multiple_of(4) { Scalar::U32 } else { Scalar::U8 };
        if bytes > 0 {
            let host_type =
                HostType { element: self.scalar(unit), lengths: vec![Some(bytes / unit.size())], size: bytes };
            let earlier = lines.iter().filter(|line| line.contains(" _pad")).count();
            lines.push(self.line(&format!("_pad{earlier}"), &host_type));
        }
    }

    fn line(&self, name: &str, HostType { element, lengths, .. }: &HostType) -> String {
        let text = |length: &Option<u32>| length.map(|length| length.to_string());
        match self.syntax {
            Syntax::Cpp => {
                let suffix: String =
                    lengths.iter().map(|length| format!("[{}]", text(length).unwrap_or_default())).collect();
                format!("    {element} {name}{suffix};\n")
            }
            Syntax::Rust => {
                let wrap = |inner, length| format!("[{inner}; {}]", text(length).as_deref().unwrap_or("0"));
                format!("    pub {name}: {},\n", lengths.iter().rev().fold(element.clone(), wrap))
            }
        }
    }

    /// The name of a shader's member in the host's style, which for Rust is snake case.
    fn name_for(&self, member: &Member, index: usize) -> String {
        if member.name.is_empty() {
            return format!("member{index}");
        }
        if self.syntax == Syntax::Cpp {
            return member.name.clone();
        }
        let mut snake_case = String::new();
        for (at, letter) in member.name.char_indices() {
            if letter.is_uppercase() && member.name[..at].ends_with(char::is_lowercase) {
                snake_case.push('_');
            }
            snake_case.push(letter.to_ascii_lowercase());
        }
        snake_case
    }

    /// The type that a member of the host has now. C++ writes the array lengths after the member's name.
    fn existing_type(&self, own: &Member) -> HostType {
        let (element, lengths) =
            match own.spelling.split_once('[').filter(|_| self.syntax == Syntax::Cpp && own.spelling.ends_with(']')) {
                Some((element, rest)) => {
                    (element, rest.split('[').map(|n| n.trim_end_matches(']').parse().ok()).collect())
                }
                None => (&*own.spelling, Vec::new()),
            };
        HostType { element: element.trim().to_owned(), lengths, size: own.ty.size() }
    }

    /// Spells a shader's type with scalars, arrays and structs alone. An element of an array is padded to `stride`.
    fn spell(&mut self, ty: &Type, old: Option<&Type>, stride: u32) -> HostType {
        let components = |scalar: Scalar, count: u32| {
            let count = count.max(stride / scalar.size());
            let lengths = if count > 1 { vec![Some(count)] } else { Vec::new() };
            HostType { element: self.scalar(scalar), lengths, size: count * scalar.size() }
        };
        match ty {
            Type::Scalar(scalar) => components(*scalar, 1),
            Type::Vector(scalar, count) => components(*scalar, *count),
            Type::Reference(_) => components(Scalar::U64, 1),
            Type::Opaque { size, .. } => components(Scalar::U8, *size),
            Type::Matrix(matrix) => {
                let (vectors, count) = matrix.shape_in_memory();
                self.spell(&Type::array(Type::Vector(matrix.scalar, count), Some(vectors), matrix.stride), None, 0)
            }
            Type::Array(array) => {
                let mut host_type = self.spell(&array.element, old.map(Type::innermost), array.stride);
                host_type.lengths.insert(0, array.length);
                HostType { size: array.length.unwrap_or(0).saturating_mul(array.stride), ..host_type }
            }
            Type::Struct(inner) => {
                let old = if let Some(Type::Struct(old)) = old { &old.members[..] } else { &[] };
                let name = if inner.name.is_empty() { "Element" } else { &inner.name };
                let size = stride.max(inner.size);
                let key = (depth(ty), name.to_owned());
                if !self.nested.contains_key(&key) {
                    let declaration = self.declaration(name, &inner.members, old, 0, size);
                    self.nested.insert(key, declaration);
                }
                HostType { element: name.to_owned(), lengths: Vec::new(), size }
            }
        }
    }

    fn scalar(&self, scalar: Scalar) -> String {
        let bits = 8 * scalar.size();
        match (self.syntax, scalar) {
            (Syntax::Cpp, Scalar::F32 | Scalar::F64) => scalar.glsl_name().to_owned(),
            (Syntax::Rust, Scalar::F32 | Scalar::F64) => format!("f{bits}"),
            (Syntax::Cpp, _) => format!("{}int{bits}_t", if scalar.is_signed() { "" } else { "u" }),
            (Syntax::Rust, _) => format!("{}{bits}", if scalar.is_signed() { 'i' } else { 'u' }),
        }
    }
}

/// Whether a member of the host would be right at the offset of the shader's, with `room` bytes before the next.
fn fits(shader: &Member, host: &Member, room: u32) -> bool {
    let align = if let Type::Struct(inner) = host.ty.innermost() { inner.align.max(1) } else { 1 };
    let alone = Struct::new("", vec![Member { offset: 0, ..host.clone() }], host.ty.size(), align);
    let comparison =
        Layout::new(&[Member { offset: 0, ..shader.clone() }]).compare_with_host(&alone, &RenamedMembers::new());
    let is_placed = host.ty.size() <= room && shader.offset.is_multiple_of(align);
    !host.spelling.is_empty() && is_placed && comparison.differences.is_empty() && comparison.unverified.is_empty()
}

/// How many structs deep a type is.
fn depth(ty: &Type) -> usize {
    let Type::Struct(inner) = ty.innermost() else { return 0 };
    1 + inner.members.iter().map(|member| depth(&member.ty)).max().unwrap_or(0)
}
