//! The viewer's state, and how input changes it. It knows nothing of the window but its size.

use std::fmt::Write;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use shaderpact_runtime::glam::Vec3;
use shaderpact_runtime::{DebugView, FrameStats, Model, Renderer, Result};
use winit::keyboard::KeyCode;

use super::controls::Controls;
use super::overlay::Overlay;

/// How often the overlay's figures are updated. They cannot be read if they change faster.
const OVERLAY_PERIOD: Duration = Duration::from_millis(250);
/// How many lines of a notice the window shows. The terminal gets all of them.
const NOTICE_LINES: usize = 12;
const KEYS: &str = "drag turn   right-drag pan   wheel zoom
WASD QE move   R reset   H hide   Esc quit";

pub struct Session {
    pub model: Model,
    pub renderer: Renderer,
    pub time: f64,
    pub paused: bool,
    pub flying: bool,
    /// The outcome of the last edit to a shader, which is shown under the figures.
    pub notice: String,
    pub latest: FrameStats,
    /// `None` while the scene's own camera is in charge.
    controls: Option<Controls>,
    overlay: Overlay,
    overlay_hidden: bool,
    overlay_written: Option<Instant>,
}

impl Session {
    pub fn new(mut model: Model, renderer: Renderer, time: f64) -> Result<Self> {
        Ok(Self {
            overlay: Overlay::new(model.scene_mut())?,
            model,
            renderer,
            time,
            paused: false,
            flying: false,
            notice: String::new(),
            latest: FrameStats::default(),
            controls: None,
            overlay_hidden: false,
            overlay_written: None,
        })
    }

    /// Takes the camera over, if that has not happened yet.
    pub fn controls(&mut self) -> Result<&mut Controls> {
        let camera = self.model.scene().get(self.model.camera())?;
        Ok(self.controls.get_or_insert_with(|| Controls::new(camera, &self.model.bounds())))
    }

    fn release_camera(&mut self) -> Result<()> {
        let camera = self.model.camera();
        self.controls.take().map_or(Ok(()), |controls| self.model.scene_mut().set(camera, controls.original))
    }

    pub fn press(&mut self, key: KeyCode) -> Result<()> {
        let mut settings = self.renderer.settings();
        match key {
            KeyCode::Digit1 => settings.shadows ^= true,
            KeyCode::Digit2 => settings.reuse ^= true,
            KeyCode::Digit3 => settings.ssao ^= true,
            KeyCode::Digit4 => settings.anti_aliasing ^= true,
            KeyCode::KeyV => {
                let views = DebugView::value_variants();
                let next = views.iter().position(|&view| Some(view) == settings.debug_view).map_or(0, |at| at + 1);
                settings.debug_view = views.get(next).copied();
            }
            KeyCode::Space => self.paused ^= true,
            KeyCode::KeyF => self.flying ^= true,
            KeyCode::KeyH => self.overlay_hidden ^= true,
            KeyCode::KeyR => self.release_camera()?,
            KeyCode::KeyC => {
                self.release_camera()?;
                self.model.select_next_camera()?;
            }
            KeyCode::KeyN => self.model.select_next_animation()?,
            _ => {}
        }
        self.renderer.set_settings(settings);
        self.overlay_written = None;
        Ok(())
    }

    /// Moves the camera by the keys that were held for this many seconds.
    pub fn move_camera(&mut self, keys: &[KeyCode], seconds: f32) -> Result<()> {
        let direction = |key: &KeyCode| match key {
            KeyCode::KeyW | KeyCode::ArrowUp => Vec3::NEG_Z,
            KeyCode::KeyS | KeyCode::ArrowDown => Vec3::Z,
            KeyCode::KeyA | KeyCode::ArrowLeft => Vec3::NEG_X,
            KeyCode::KeyD | KeyCode::ArrowRight => Vec3::X,
            KeyCode::KeyQ => Vec3::NEG_Y,
            KeyCode::KeyE => Vec3::Y,
            _ => Vec3::ZERO,
        };
        let speed = if keys.contains(&KeyCode::ShiftLeft) || keys.contains(&KeyCode::ShiftRight) { 2.0 } else { 0.5 };
        if let Some(direction) = keys.iter().map(direction).sum::<Vec3>().try_normalize() {
            self.controls()?.travel(direction * speed * seconds);
        }
        Ok(())
    }

    /// Draws a frame at the window's size. `scale` is that of the text.
    pub fn draw(&mut self, size: [u32; 2], scale: u32) -> Result<()> {
        let resized = size != self.renderer.size();
        self.renderer.resize(size)?;
        self.model.set_time(self.time)?;
        self.model.fit(size)?;
        if let Some(controls) = &self.controls {
            let camera = self.model.camera();
            self.model.scene_mut().edit(camera, |camera| controls.apply(camera))?;
        }
        if resized || self.overlay_written.is_none_or(|written| written.elapsed() >= OVERLAY_PERIOD) {
            let text = if self.overlay_hidden { String::new() } else { self.overlay_text() };
            let text = self.notice.lines().take(NOTICE_LINES).fold(text, |text, line| text + line + "\n");
            self.overlay.show(self.model.scene_mut(), text.trim_end().to_owned(), size, scale)?;
            self.overlay_written = Some(Instant::now());
        }
        self.renderer.render(self.model.scene())
    }

    /// Draws the last frame again, without the overlay. It detaches the window first, which may be hidden or gone.
    pub fn draw_for_saving(&mut self) -> Result<()> {
        self.renderer.detach_window()?;
        self.overlay.show(self.model.scene_mut(), String::new(), self.renderer.size(), 1)?;
        self.renderer.render(self.model.scene())
    }

    /// Returns the modes that differ from their defaults, for the window's title.
    pub fn modes(&self) -> Vec<String> {
        let settings = self.renderer.settings();
        let switches = [
            (self.paused, "paused"),
            (self.flying, "flying"),
            (!settings.shadows, "no shadows"),
            (!settings.reuse, "no reuse"),
        ];
        let named = switches.into_iter().filter(|&(on, _)| on).map(|(_, name)| name.to_owned());
        named.chain(view_name(settings.debug_view)).collect()
    }

    fn overlay_text(&self) -> String {
        let FrameStats { wall_ms, cpu_ms, gpu_ms, families, .. } = &self.latest;
        let mut text = format!("frame {wall_ms:.1} ms   cpu {cpu_ms:.2}   gpu {gpu_ms:.2}\n\n");
        text += "family        recorded   reused    gpu ms\n";
        for (name, family) in families.named() {
            writeln!(text, "{name:<12}{:>10}{:>9}{:>10.3}", family.recorded, family.reused, family.gpu_ms).ok();
        }
        let settings = self.renderer.settings();
        let [shadows, reuse, ssao, smooth] = [settings.shadows, settings.reuse, settings.ssao, settings.anti_aliasing]
            .map(|on| if on { "on " } else { "off" });
        let view = view_name(settings.debug_view).unwrap_or("picture".into());
        let pause = if self.paused { "play " } else { "pause" };
        let mode = if self.flying { "fly" } else { "orbit" };
        format!(
            "{text}
1 shadows {shadows}   2 reuse {reuse}   3 ssao {ssao}
4 aa {smooth}   V view: {view}
Space {pause}  F {mode}  C camera  N animation
{KEYS}

"
        )
    }
}

fn view_name(view: Option<DebugView>) -> Option<String> {
    Some(view?.to_possible_value()?.get_name().to_owned())
}
