//! Buffer views packed by `EXT_meshopt_compression` or `KHR_meshopt_compression`, as `gltfpack -c` writes them.

use bytemuck::{allocation::pod_collect_to_vec, cast_slice_mut};

use super::accessor::slice;
use super::budget::Budget;
use super::schema::{Compression, Document};
use super::{Context, in_parallel, invalid};
use crate::Result;
use crate::error::require;

/// Returns each buffer view's decompressed bytes, if it is compressed. The filters need them aligned as words.
pub fn unpack(document: &Document, buffers: &[Option<&[u8]>], budget: &Budget) -> Result<Vec<Option<Vec<u32>>>> {
    in_parallel(&document.buffer_views, |index, view| {
        let unpacked = view.extensions.compression.as_ref().map(|packing| {
            let count = packing.count.0;
            let stride = packing.byte_stride.0;
            let length = view.byte_length.0;
            require!(count.checked_mul(stride) == Some(length), "{count} elements of {stride} bytes are not {length}");
            budget.spend(count, stride)?;
            decode(packing, slice(buffers, packing.buffer, packing.byte_offset, packing.byte_length)?)
        });
        unpacked.transpose().within(|| format!("bufferView {index}: meshopt compression"))
    })
}

/// `meshopt` takes the size of a vertex from a type, so each stride needs one.
#[derive(Clone)]
#[repr(transparent)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count)?;
    Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}

/// `meshopt` asserts on bad counts and strides, so only the combinations that the extension allows are passed to it.
fn decode(packing: &Compression, packed: &[u8]) -> Result<Vec<u32>> {
    let mode = packing.mode.as_str();
    let count = packing.count.0;
    let stride = packing.byte_stride.0;
    let words = |shorts: Vec<u16>| pod_collect_to_vec(&shorts);
    macro_rules! decode {
        ($($words:literal)*) => {
            match (mode, stride) {
                ("TRIANGLES", 2) if count % 3 == 0 => meshopt::decode_index_buffer(packed, count).map(words),
                ("TRIANGLES", 4) if count % 3 == 0 => meshopt::decode_index_buffer(packed, count),
                ("INDICES", 2) => meshopt::decode_index_sequence(packed, count).map(words),
                ("INDICES", 4) => meshopt::decode_index_sequence(packed, count),
                $(("ATTRIBUTES", _) if stride == 4 * $words => vertices::<$words>(packed, count),)*
                _ => return Err(invalid(format!("mode {mode:?} cannot hold {count} elements of {stride} bytes"))),
            }
        };
    }
    let decoded = decode!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    let mut words = decoded.map_err(|_| invalid("the data is damaged"))?;
    match (packing.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", 4..) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        (filter, _) => return Err(invalid(format!("filter {filter:?} cannot take elements of {stride} bytes"))),
    }
    Ok(words)
}
