//! Primitives packed by `KHR_draco_mesh_compression`.

use bytemuck::Pod;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};

use super::accessor::{Component, Elements, Number, Source};
use super::schema::{Attributes, WholeNumber};
use super::{invalid, item};
use crate::Result;
use crate::error::require;

/// About what the decoder holds for each point or face, besides the attributes.
const BYTES_PER_ELEMENT: u64 = 32;

pub struct DracoMesh<'a> {
    mesh: draco_core::Mesh,
    /// The unique id of each attribute in the Draco stream.
    ids: &'a Attributes,
}

impl<'a> DracoMesh<'a> {
    pub fn decode(source: &Source, view: WholeNumber, ids: &'a Attributes) -> Result<Self> {
        let (bytes, _) = source.view(view)?;
        let left = source.budget.left();
        let limits = DecodeLimits::default()
            .with_max_points(left / BYTES_PER_ELEMENT)
            .with_max_faces(left / BYTES_PER_ELEMENT)
            .with_max_decoded_bytes(left);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh).map_err(invalid)?;
        Ok(Self { mesh, ids })
    }

    /// Draco splits and merges vertices, so the counts in exporters' accessors do not always agree with this.
    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    /// Returns three indices for each triangle, or none for a point cloud.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    pub fn holds(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    /// Reads an attribute that the stream [holds](Self::holds). The accessor says whether integers are normalised.
    pub fn read<N: Number, T: Pod>(&self, source: &Source, name: &str, accessor: WholeNumber) -> Result<Vec<T>> {
        let id = self.ids[name].0 as u32;
        let attribute = self.mesh.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| invalid(format!("the Draco data has no attribute {id}")))?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => return Err(invalid(format!("the Draco data has components of type {other:?}, which glTF lacks"))),
        };
        let found = usize::from(attribute.num_components());
        let width = size_of::<T>() / size_of::<N>();
        require!(found == width, "the Draco data has {found} component(s), where {width} are needed");
        require!(!N::INTEGER || component != Component::F32, "it holds floats, where whole numbers are needed");

        let elements = Elements {
            bytes: attribute.buffer().data(),
            stride: width * component.size(),
            component,
            normalised: item(&source.document.accessors, accessor, "accessor")?.normalized,
        };
        let values = (0..self.vertex_count() as u32).map(|point| attribute.mapped_index(PointIndex(point)).0 as usize);
        let stored = elements.bytes.len() / elements.stride;
        require!(values.clone().all(|value| value < stored), "the Draco data is damaged");
        source.budget.spend(self.vertex_count(), size_of::<T>())?;
        let mut list = vec![T::zeroed(); self.vertex_count()];
        elements.decode::<N>(values.zip(bytemuck::cast_slice_mut(&mut list).chunks_exact_mut(width)));
        Ok(list)
    }
}
