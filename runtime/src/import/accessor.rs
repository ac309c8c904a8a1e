//! Reads accessors of any component type, whether interleaved, quantised or sparse. Every range is checked.

use bytemuck::Pod;

use super::budget::Budget;
use super::schema::{Document, Sparse, WholeNumber};
use super::{Context, invalid, item};
use crate::Result;
use crate::error::require;

/// A document with its buffers loaded.
pub struct Source<'a> {
    pub document: &'a Document,
    /// Each buffer's bytes, cut to its `byteLength`, or `None` if it has no data.
    pub buffers: Vec<Option<&'a [u8]>>,
    /// For each buffer view, its decompressed bytes if it was compressed.
    pub unpacked: &'a [Option<Vec<u32>>],
    pub budget: Budget,
}

pub fn slice<'a>(
    buffers: &[Option<&'a [u8]>],
    index: WholeNumber,
    WholeNumber(start): WholeNumber,
    WholeNumber(length): WholeNumber,
) -> Result<&'a [u8]> {
    let buffer =
        item(buffers, index, "buffer")?.ok_or_else(|| invalid(format!("buffer {} has no uri and no data", index.0)))?;
    let bytes = buffer.get(start..).and_then(|rest| rest.get(..length));
    bytes.ok_or_else(|| invalid(format!("{length} bytes at {start} run past the end of a buffer of {}", buffer.len())))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(WholeNumber(code): WholeNumber) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(invalid(format!("{code} is not a componentType"))),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// A type that an accessor's components can be read as.
pub trait Number: Pod {
    const INTEGER: bool;
    /// `unit` is the value that stands for 1, if the accessor is normalised.
    fn from_integer(value: i64, unit: Option<f32>) -> Self;
}

impl Number for f32 {
    const INTEGER: bool = false;

    fn from_integer(value: i64, unit: Option<f32>) -> Self {
        unit.map_or(value as f32, |unit| (value as f32 / unit).max(-1.0))
    }
}

impl Number for u32 {
    const INTEGER: bool = true;

    fn from_integer(value: i64, _: Option<f32>) -> Self {
        value as u32
    }
}

/// Elements that are known to lie within their bytes.
#[derive(Clone, Copy)]
pub struct Elements<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub component: Component,
    pub normalised: bool,
}

impl Elements<'_> {
    /// Decodes elements. `wanted` pairs the index of each with the slice that receives its components.
    pub fn decode<'o, N: Number>(&self, wanted: impl Iterator<Item = (usize, &'o mut [N])>) {
        macro_rules! each {
            ($type:ty, $convert:expr) => {
                for (element, out) in wanted {
                    let (components, _) = self.bytes[element * self.stride..].as_chunks();
                    out.iter_mut()
                        .zip(components)
                        .for_each(|(out, &bytes)| *out = $convert(<$type>::from_le_bytes(bytes)));
                }
            };
            ($type:ty) => {{
                let unit = self.normalised.then_some(<$type>::MAX as f32);
                each!($type, |value| N::from_integer(i64::from(value), unit))
            }};
        }
        match self.component {
            Component::I8 => each!(i8),
            Component::U8 => each!(u8),
            Component::I16 => each!(i16),
            Component::U16 => each!(u16),
            Component::U32 => each!(u32),
            Component::F32 => each!(f32, bytemuck::cast::<f32, N>),
        }
    }
}

pub struct AccessorShape {
    pub count: usize,
    /// The number of components in one element.
    pub width: usize,
}

impl<'a> Source<'a> {
    /// Returns the bytes of a buffer view, and its `byteStride`.
    pub fn view(&self, index: WholeNumber) -> Result<(&'a [u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "bufferView")?;
        let bytes = match &self.unpacked[index.0] {
            Some(words) => Ok(&bytemuck::cast_slice(words)[..view.byte_length.0]),
            None => slice(&self.buffers, view.buffer, view.byte_offset, view.byte_length),
        };
        Ok((bytes.within(|| format!("bufferView {}", index.0))?, view.byte_stride.map(|stride| stride.0)))
    }

    fn elements(
        &self,
        view: WholeNumber,
        offset: WholeNumber,
        count: usize,
        width: usize,
        component: Component,
    ) -> Result<Elements<'a>> {
        let (bytes, stride) = self.view(view)?;
        let size = width * component.size();
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(size);
        require!(stride >= size, "its elements of {size} bytes overlap at a byteStride of {stride}");
        let end = offset.0 as u128 + count.saturating_sub(1) as u128 * stride as u128 + size as u128;
        let view = view.0;
        let length = bytes.len();
        require!(end <= length as u128, "a count of {count} needs {end} bytes, and bufferView {view} has {length}");
        Ok(Elements { bytes: &bytes[offset.0..], stride, component, normalised: false })
    }

    /// Returns how many elements an accessor claims to have, and how many components each has.
    pub fn shape(&self, index: WholeNumber) -> Result<AccessorShape> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let width = match accessor.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(invalid(format!("accessor {} has type {other:?}, which has no use here", index.0))),
        };
        require!(accessor.count.0 > 0, "accessor {} has a count of 0", index.0);
        Ok(AccessorShape { count: accessor.count.0, width })
    }

    /// Returns the indices of the only elements that can be non-zero, or `None` if the accessor stores every element.
    pub fn stored_elements(&self, index: WholeNumber) -> Result<Option<Vec<u32>>> {
        let width = self.shape(index)?.width;
        let accessor = &self.document.accessors[index.0];
        let indices = match (accessor.buffer_view, &accessor.sparse) {
            (Some(_), _) => return Ok(None),
            (None, None) => Ok(Vec::new()),
            (None, Some(sparse)) => Component::new(accessor.component_type)
                .and_then(|component| self.sparse(sparse, width, component))
                .map(|(indices, _)| indices),
        };
        indices.map(Some).within(|| format!("accessor {}: sparse", index.0))
    }

    /// Reads an accessor as elements of type `T`, each made of components of type `N`. If `chosen` is given, only the
    /// elements at those ascending indices are read.
    pub fn read<N: Number, T: Pod>(&self, index: WholeNumber, chosen: Option<&[u32]>) -> Result<Vec<T>> {
        let AccessorShape { count, width } = self.shape(index)?;
        self.read_shaped::<N, T>(index, count, width, chosen).within(|| format!("accessor {}", index.0))
    }

    fn read_shaped<N: Number, T: Pod>(
        &self,
        index: WholeNumber,
        count: usize,
        width: usize,
        chosen: Option<&[u32]>,
    ) -> Result<Vec<T>> {
        let accessor = &self.document.accessors[index.0];
        let component = Component::new(accessor.component_type)?;
        let normalised = accessor.normalized;
        let wanted = size_of::<T>() / size_of::<N>();
        require!(width == wanted, "its type is {:?}, where {wanted} component(s) are needed", accessor.r#type);
        require!(!N::INTEGER || component != Component::F32, "it holds floats, where whole numbers are needed");
        let last = chosen.and_then(<[u32]>::last).map_or(0, |&last| last as usize);
        require!(last < count, "index {last} is out of range for its count of {count}");
        let stored =
            accessor.buffer_view.map(|view| self.elements(view, accessor.byte_offset, count, width, component));
        let stored = stored.transpose()?.map(|elements| Elements { normalised, ..elements });

        let length = chosen.map_or(count, <[u32]>::len);
        self.budget.could_hold(count, size_of::<T>())?;
        self.budget.spend(length, size_of::<T>())?;
        let mut list = vec![T::zeroed(); length];
        let numbers: &mut [N] = bytemuck::cast_slice_mut(&mut list);
        match (stored, chosen) {
            (None, _) => {}
            (Some(stored), None) => stored.decode(numbers.chunks_exact_mut(width).enumerate()),
            (Some(stored), Some(chosen)) => {
                stored.decode(chosen.iter().map(|&i| i as usize).zip(numbers.chunks_exact_mut(width)))
            }
        }
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = self.sparse(sparse, width, component).within(|| "sparse")?;
            let values = Elements { normalised, ..values };
            for (value, element) in indices.into_iter().enumerate() {
                require!((element as usize) < count, "sparse index {element} is out of range for its count of {count}");
                if let Some(element) =
                    chosen.map_or(Some(element as usize), |chosen| chosen.binary_search(&element).ok())
                {
                    values.decode([(value, &mut numbers[element * width..][..width])].into_iter());
                }
            }
        }
        Ok(list)
    }

    /// Returns the indices of the elements that a sparse accessor replaces, and their values.
    fn sparse(&self, sparse: &Sparse, width: usize, component: Component) -> Result<(Vec<u32>, Elements<'a>)> {
        let Sparse { count: WholeNumber(count), indices, values } = sparse;
        let kind = Component::new(indices.component_type)?;
        require!(kind != Component::F32, "its indices are floats");
        let stored = self.elements(indices.buffer_view, indices.byte_offset, *count, 1, kind)?;
        self.budget.spend(*count, size_of::<u32>())?;
        let mut replaced = vec![0; *count];
        stored.decode(replaced.chunks_exact_mut(1).enumerate());
        Ok((replaced, self.elements(values.buffer_view, values.byte_offset, *count, width, component)?))
    }
}
