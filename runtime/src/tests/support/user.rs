//! The shaders of `tests/shaders`, each with the inputs that a build script would generate for it.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use super::{Dice, texture};
use crate::generated::Shader;
use crate::{Material, Pass, PassShader, ShaderTexture, SurfaceShader};

macro_rules! compiled {
    ($file:literal) => {{
        static SHADER: LazyLock<&Shader> =
            LazyLock::new(|| Shader::compile(env!("CARGO_MANIFEST_DIR"), "src/tests/shaders", $file));
        *SHADER
    }};
}

/// An unfiltered texture of two by two texels.
pub fn quarters(texels: [[u8; 4]; 4]) -> ShaderTexture {
    let made = texture(texels);
    ShaderTexture::data(made.texture).with_sampler(made.sampler)
}

pub fn white() -> ShaderTexture {
    static WHITE: LazyLock<ShaderTexture> = LazyLock::new(|| quarters([[255; 4]; 4]));
    WHITE.clone()
}

pub fn idle(reach: f32) -> SurfaceShader {
    compiled!("idle.glsl").surface((), [], reach)
}

#[derive(Debug, Clone)]
pub struct Cloth {
    pub tint: Vec3,
    pub swing: f32,
    pub push: Vec3,
    pub glow: f32,
    pub holes: ShaderTexture,
    pub print: ShaderTexture,
    pub reach: f32,
}

impl Default for Cloth {
    fn default() -> Self {
        Self { tint: Vec3::ONE, swing: 0.0, push: Vec3::ZERO, glow: 0.0, holes: white(), print: white(), reach: 0.0 }
    }
}

impl Cloth {
    /// Changes one input. The displacement, `push`, often exceeds the declared `reach`.
    pub fn edit(&mut self, dice: &mut Dice) {
        match dice.below(8) {
            0 => {
                self.tint.x = dice.unit();
                self.glow = dice.pick(&[0.0, 3.0]);
            }
            1 => self.print = any_texture(dice),
            2 => self.holes = any_texture(dice),
            3 => self.reach = dice.pick(&[0.0, 0.3, 1.0, 2.0]),
            4 => self.swing = dice.unit(),
            _ => self.push = dice.within(Vec3::ONE),
        }
    }

    /// The inputs of a material that has this shader.
    pub fn of(material: &Material) -> Option<Self> {
        let shader = material.shader.as_ref()?;
        let [holes, print] = <[_; 2]>::try_from(shader.arguments.textures.to_vec()).ok()?;
        let [first, second]: [Vec4; 2] = bytemuck::pod_read_unaligned(&shader.arguments.block);
        let reach = shader.reach();
        Some(Self {
            tint: first.truncate(),
            swing: first.w,
            push: second.truncate(),
            glow: second.w,
            holes,
            print,
            reach,
        })
    }
}

impl From<Cloth> for SurfaceShader {
    fn from(Cloth { tint, swing, push, glow, holes, print, reach }: Cloth) -> Self {
        compiled!("cloth.glsl").surface([tint.extend(swing), push.extend(glow)], [holes, print], reach)
    }
}

pub fn sieve(below: f32, dither: f32) -> SurfaceShader {
    compiled!("sieve.glsl").surface(Vec4::new(below, dither, 0.0, 0.0), [], 0.0)
}

pub fn probe(show: i32, index: i32, huge: f32, image: ShaderTexture) -> SurfaceShader {
    compiled!("probe.glsl").surface([show, index, 0, huge.to_bits().cast_signed()], [image], 0.1)
}

#[derive(Debug, Clone)]
pub struct Grade {
    pub gain: f32,
    pub lift: f32,
    pub shift: f32,
    pub show: u32,
    pub veil: ShaderTexture,
}

impl Default for Grade {
    fn default() -> Self {
        Self { gain: 1.0, lift: 0.0, shift: 0.0, show: 0, veil: white() }
    }
}

impl From<Grade> for PassShader {
    fn from(Grade { gain, lift, shift, show, veil }: Grade) -> Self {
        compiled!("grade.glsl").pass([gain.to_bits(), lift.to_bits(), shift.to_bits(), show], [veil])
    }
}

fn any_texture(dice: &mut Dice) -> ShaderTexture {
    quarters([(); 4].map(|()| [dice.pick(&[0, 110, 255]); 4]))
}

pub fn any_surface(dice: &mut Dice) -> Option<SurfaceShader> {
    match dice.below(4) {
        0 => None,
        1 => Some(sieve(dice.unit(), dice.pick(&[0.0, 0.5]))),
        _ => Some(Cloth { swing: dice.unit(), holes: any_texture(dice), reach: 0.5, ..Cloth::default() }.into()),
    }
}

pub fn any_pass(dice: &mut Dice) -> Pass {
    let veil = quarters([(); 4].map(|()| [dice.pick(&[200, 255]); 4]));
    let grade = Grade { gain: dice.between(0.7, 1.2), lift: 0.05, shift: dice.unit(), veil, ..Grade::default() };
    Pass { order: dice.pick(&[0, 1]), enabled: !dice.one_in(4), ..Pass::new(grade) }
}
