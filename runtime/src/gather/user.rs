//! What the renderer keeps of users' shaders, and which of their inputs can change a shadow.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use shaderpact_build::{Inputs, MaterialInput, Program};

use crate::blind::differs;
use crate::contract::SurfaceInputs;
use crate::scene::{Arguments, ShaderId};
use crate::{AlphaMode, Material, ShaderTexture, SurfaceShader, TextureRef};

/// The program that each shader is drawn with: the one that was built, or the last that was reloaded.
///
/// A reload starts the renderer afresh, so between two of them a shader's identity stands for its program.
#[derive(Default)]
pub(crate) struct Programs(FxHashMap<ShaderId, Arc<Program>>);

impl Programs {
    /// The shader must have been gathered.
    pub fn get(&self, shader: ShaderId) -> &Program {
        &self.0[&shader]
    }

    pub(super) fn register(&mut self, shader: ShaderId) -> &Program {
        self.0.entry(shader).or_insert_with(|| shader.0.program().clone())
    }

    /// Returns every shader that has been gathered.
    #[cfg(feature = "watch")]
    pub fn shaders(&self) -> impl Iterator<Item = ShaderId> {
        self.0.keys().copied()
    }

    /// The program must have the interface of the one that was built.
    #[cfg(feature = "watch")]
    pub fn replace(&mut self, shader: ShaderId, program: Program) {
        self.0.insert(shader, Arc::new(program));
    }
}

/// What the device needs of a material with a shader, besides its record.
pub(crate) struct UserMaterial {
    pub arguments: Arguments,
    pub inputs: SurfaceInputs,
}

/// The key is the material's slot.
pub(crate) type UserMaterials = BTreeMap<u32, UserMaterial>;

impl UserMaterial {
    /// Returns `None` for a material without a shader. Each frame fills in the time.
    pub(super) fn of(material: &Material) -> Option<Self> {
        let Material { base_colour, emissive, metallic, roughness, .. } = *material;
        let shader = material.shader.as_ref()?;
        let reach = shader.reach();
        let inputs = SurfaceInputs { base_colour, emissive, metallic, roughness, reach, ..SurfaceInputs::default() };
        Some(Self { arguments: shader.arguments.clone(), inputs })
    }
}

/// The value of each input by which a shader can move a vertex of a caster or cut a pixel of it, and of no other.
///
/// The build found those inputs in the shader's code. Floats are kept as bits, since a shader can tell 0 from -0.
#[derive(Debug, PartialEq)]
pub(crate) struct ShaderContent {
    shader: ShaderId,
    reach: u32,
    time: Option<u32>,
    block: Vec<u8>,
    textures: Vec<ShaderTexture>,
    material: Vec<([u32; 3], Option<TextureRef>)>,
}

impl ShaderContent {
    /// Returns `None` if the material's shadow is the plain shape of its meshes.
    pub(super) fn of(material: &Material, shader: &SurfaceShader, program: &Program, time: f32) -> Option<Self> {
        let dependence = &program.dependence;
        let deciding = [
            (shader.reach() > 0.0).then_some(&dependence.position),
            dependence.discard.as_ref(),
            (material.alpha != AlphaMode::Opaque).then_some(&dependence.alpha),
            material.transmits().then_some(&dependence.transmission),
        ];
        let all = || deciding.into_iter().flatten();
        let Arguments { block, textures, .. } = &shader.arguments;
        let bytes = all().flat_map(|Inputs { block, .. }| block).map(|at| &block[at.start as usize..at.end as usize]);
        all().next().map(|_| Self {
            shader: shader.arguments.shader,
            reach: shader.reach().to_bits(),
            time: all().any(|inputs| inputs.time).then_some(time.to_bits()),
            block: bytes.flatten().copied().collect(),
            textures: all().flat_map(|inputs| &inputs.textures).map(|&index| textures[index].clone()).collect(),
            material: all()
                .flat_map(|inputs| &inputs.material)
                .map(|&input| factor_and_texture(material, input))
                .collect(),
        })
    }

    pub(super) fn has_time(&self) -> bool {
        self.time.is_some()
    }

    pub(super) fn differs(one: Option<&Self>, other: Option<&Self>) -> bool {
        let (Some(Self { shader, reach, time, block, textures, material }), Some(other)) = (one, other) else {
            return differs("shader", &one.is_some(), &other.is_some());
        };
        differs("shader", shader, &other.shader)
            || differs("reach", reach, &other.reach)
            || differs("time", time, &other.time)
            || differs("block", block, &other.block)
            || differs("shader's textures", textures, &other.textures)
            || differs("shader's material", material, &other.material)
    }
}

fn factor_and_texture(material: &Material, input: MaterialInput) -> ([u32; 3], Option<TextureRef>) {
    let (factor, texture) = match input {
        MaterialInput::Colour => (material.base_colour.truncate(), &material.base_colour_texture),
        MaterialInput::Alpha => (Vec3::splat(material.base_colour.w), &material.base_colour_texture),
        MaterialInput::Normal => (Vec3::splat(material.normal_scale), &material.normal_texture),
        MaterialInput::Emission => (material.emissive, &material.emissive_texture),
        MaterialInput::Roughness => (Vec3::splat(material.roughness), &material.metallic_roughness_texture),
        MaterialInput::Metallic => (Vec3::splat(material.metallic), &material.metallic_roughness_texture),
        MaterialInput::Occlusion => (Vec3::ONE, &material.occlusion_texture),
    };
    (factor.to_array().map(f32::to_bits), texture.clone())
}
