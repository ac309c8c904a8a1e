//! Text in the window's corner: an unlit quad, on a layer and a camera of its own.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use shaderpact_runtime::glam::{Mat4, Vec2, Vec3};
use shaderpact_runtime::{
    AlphaMode, Camera, Filter, Geometry, Handle, Material, Mesh, Projection, RenderLayers, Result, Sampler, Scene,
    Texture, TextureRef, ToneMap, Viewport, Wrap, shapes,
};

const LAYER: u32 = u32::MAX;
const CELL: [usize; 2] = [get_raster_width(FontWeight::Regular, RasterHeight::Size16), RasterHeight::Size16.val()];
const MARGIN: usize = 8;
const PANEL_COLUMNS: usize = 44;
const BACKGROUND: [u8; 4] = [10, 12, 18, 225];
const FOREGROUND: [u8; 4] = [240, 240, 235, 255];

pub struct Overlay {
    camera: Handle<Camera>,
    material: Handle<Material>,
    quad: Handle<Mesh>,
    /// The text, the window's size and the scale that were last shown.
    shown: (String, [u32; 2], u32),
}

impl Overlay {
    pub fn new(scene: &mut Scene) -> Result<Self> {
        let layers = RenderLayers::layer(LAYER);
        let material = scene.add(Material::default())?;
        let quad = Mesh::new(Geometry::new(shapes::quad(Vec2::ONE))?, material, Mat4::IDENTITY);
        let quad = scene.add(Mesh { layers: layers.clone(), cast_shadows: false, ..quad })?;
        let on_top = Camera { order: i32::MAX, overlay: true, tone_map: ToneMap::None, ..Camera::default() };
        Ok(Self {
            camera: scene.add(Camera { layers, active: false, ..on_top })?,
            material,
            quad,
            shown: Default::default(),
        })
    }

    /// Shows text, or hides the overlay if the text is empty. A texel covers `scale` pixels each way. Text that does
    /// not fit is cut off.
    pub fn show(&mut self, scene: &mut Scene, text: String, window: [u32; 2], scale: u32) -> Result<()> {
        let wanted = (text, window, scale);
        if wanted == self.shown {
            return Ok(());
        }
        let texture = rasterise(&wanted.0, window.map(|side| (side / scale).max(1) as usize))?;
        let size = Vec2::from(texture.size().map(|side| (side * scale) as f32));
        let sampler =
            Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmaps: None, wrap: [Wrap::Clamp; 2] };
        let base_colour_texture = Some(TextureRef { sampler, ..texture.into() });
        scene.set(
            self.material,
            Material { unlit: true, alpha: AlphaMode::Blend, base_colour_texture, ..Material::default() },
        )?;
        scene.set_transform(self.quad, Mat4::from_translation(Vec3::NEG_Z) * Mat4::from_scale(size.extend(1.0)))?;
        scene.edit(self.camera, |camera| {
            let share = size / Vec2::from(window.map(|side| side as f32));
            camera.viewport = Viewport { min: [0.0; 2], max: share.min(Vec2::ONE).into() };
            camera.projection = Projection::Orthographic { half_height: size.y / 2.0, near: 0.0, far: 2.0 };
            camera.active = !wanted.0.is_empty();
        })?;
        self.shown = wanted;
        Ok(())
    }
}

fn rasterise(text: &str, most: [usize; 2]) -> Result<Texture> {
    let cells = [text.lines().map(|line| line.chars().count()).max().unwrap_or(0), text.lines().count()];
    let [width, height] = [0, 1].map(|axis| (cells[axis] * CELL[axis] + 2 * MARGIN).min(most[axis]));
    let mut pixels = vec![[0; 4]; width * height];
    for (row, line) in text.lines().enumerate() {
        // The background covers the panel and any longer line, and leaves the rest of the picture clear.
        let background_width = (line.chars().count().max(PANEL_COLUMNS) * CELL[0] + 2 * MARGIN).min(width);
        let rows = pixels.chunks_exact_mut(width).skip(row * CELL[1]).take(CELL[1] + 2 * MARGIN);
        rows.flat_map(|row| &mut row[..background_width])
            .filter(|pixel| pixel[3] == 0)
            .for_each(|pixel| *pixel = BACKGROUND);
        for (column, letter) in line.chars().enumerate() {
            let Some(glyph) = get_raster(letter, FontWeight::Regular, RasterHeight::Size16) else { continue };
            for (y, coverages) in (MARGIN + row * CELL[1]..height).zip(glyph.rows()) {
                for (x, &coverage) in (MARGIN + column * CELL[0]..width).zip(coverages) {
                    let mix = |i: usize| {
                        BACKGROUND[i] + (u16::from(FOREGROUND[i] - BACKGROUND[i]) * u16::from(coverage) / 255) as u8
                    };
                    pixels[y * width + x] = std::array::from_fn(mix);
                }
            }
        }
    }
    Texture::new([width as u32, height as u32], pixels.into_flattened())
}
