//! The viewer: a window, its events, and the clock.

mod controls;
mod overlay;
mod session;

use std::sync::Arc;
use std::time::{Duration, Instant};

use session::Session;
use shaderpact_runtime::glam::Vec2;
use shaderpact_runtime::{Model, PresentMode, Renderer, ShaderWatcher};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::output::Outputs;
use crate::scene;

/// How often a hidden window checks whether it is visible again.
const HIDDEN_PERIOD: Duration = Duration::from_millis(100);

pub fn run(arguments: &Arguments, outputs: Outputs) -> Result<(), Failure> {
    let watcher = arguments.watch.as_ref().map(|config| ShaderWatcher::new(config.as_deref()));
    let watcher = watcher.transpose().map_err(Failure::refused)?;
    let model = Some(scene::load(arguments)?);
    let events = EventLoop::new().map_err(|error| {
        Failure::failed(format!("cannot open a window, which needs a display; --out FILE.png needs none ({error})"))
    })?;
    let mut viewer = Viewer { arguments, outputs: Some(outputs), watcher, model, open: None, outcome: Ok(()) };
    events.run_app(&mut viewer).map_err(Failure::failed)?;
    viewer.outcome
}

fn save(mut session: Session, mut outputs: Outputs) -> Result<(), Failure> {
    outputs.finish(&mut session.renderer)?;
    if outputs.has_images() {
        session.draw_for_saving()?;
    }
    outputs.save(session.renderer)
}

struct Viewer<'a> {
    arguments: &'a Arguments,
    outputs: Option<Outputs>,
    watcher: Option<ShaderWatcher>,
    /// The model, until the window opens and takes it.
    model: Option<Model>,
    open: Option<OpenWindow>,
    outcome: Result<(), Failure>,
}

struct OpenWindow {
    session: Session,
    window: Arc<Window>,
    title: String,
    occluded: bool,
    frames: u64,
    last_frame: Instant,
    keys: Vec<KeyCode>,
    button: Option<MouseButton>,
    cursor: Option<Vec2>,
}

impl OpenWindow {
    fn new(events: &ActiveEventLoop, arguments: &Arguments, model: Model) -> Result<Self, Failure> {
        let size = PhysicalSize::<u32>::from(arguments.size);
        let attributes = Window::default_attributes().with_title("pact-render").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(Failure::failed)?);
        let mut renderer = Renderer::with_window(arguments.options(), window.clone())?;
        renderer.set_settings(arguments.settings());
        let session = Session::new(model, renderer, arguments.time)?;
        Ok(Self {
            session,
            window,
            title: String::new(),
            occluded: false,
            frames: 0,
            last_frame: Instant::now(),
            keys: Vec::new(),
            button: None,
            cursor: None,
        })
    }

    /// Returns the window's size, or `None` while it is minimised or covered.
    fn visible_size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        (!self.occluded && !size.contains(&0) && self.window.is_minimized() != Some(true)).then_some(size)
    }

    fn input(&mut self, event: WindowEvent) -> shaderpact_runtime::Result<()> {
        match event {
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => self.keys.clear(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => {
                self.keys.retain(|&held| held != key);
                if state.is_pressed() {
                    self.keys.push(key);
                    self.session.press(key)?;
                }
            }
            WindowEvent::MouseInput { state, button, .. } => self.button = state.is_pressed().then_some(button),
            WindowEvent::MouseWheel { delta, .. } => self.session.controls()?.zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            }),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let moved = cursor - self.cursor.replace(cursor).unwrap_or(cursor);
                let drag = moved / self.session.renderer.size()[1] as f32;
                let flying = self.session.flying;
                match self.button {
                    Some(MouseButton::Left) => self.session.controls()?.turn(drag, flying),
                    Some(_) => self.session.controls()?.pan(drag),
                    None => {}
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Viewer<'_> {
    fn frame(&mut self, events: &ActiveEventLoop) -> Result<(), Failure> {
        let Some(open) = &mut self.open else { return Ok(()) };
        let elapsed = std::mem::replace(&mut open.last_frame, Instant::now()).elapsed();
        let Some(size) = open.visible_size() else { return Ok(()) };
        let session = &mut open.session;
        if let Some(reload) = self.watcher.as_mut().and_then(|watcher| watcher.poll(&mut session.renderer)) {
            session.notice = match reload {
                Ok(()) => "shaders reloaded".to_owned(),
                Err(findings) => format!("shaders refused; still drawing with the last good ones\n\n{findings}"),
            };
            crate::print_message(&session.notice);
        }
        if self.arguments.frames.is_some() {
            session.time = if session.paused { session.time } else { self.arguments.time_of(open.frames) };
        } else if !session.paused && open.frames > 0 {
            session.time += elapsed.as_secs_f64();
        }
        session.move_camera(&open.keys, elapsed.as_secs_f32().min(0.25))?;
        // With this notice, Wayland stops asking a hidden window to draw. Presenting to one would block.
        if self.arguments.options().present_mode == PresentMode::Fifo {
            open.window.pre_present_notify();
        }
        session.draw(size, (open.window.scale_factor().round() as u32).max(1))?;

        let finished = session.renderer.take_stats();
        if let Some(last) = finished.last() {
            session.latest = last.clone();
        }
        if let Some(outputs) = &mut self.outputs {
            outputs.record(finished);
        }
        let mut title = format!("pact-render: {}", scene::title(self.arguments));
        title.extend(session.modes().iter().map(|mode| format!(", {mode}")));
        if title != open.title {
            open.window.set_title(&title);
            open.title = title;
        }
        open.frames += 1;
        if self.arguments.frames == Some(open.frames) {
            events.exit();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<(), Failure>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(model) = self.model.take() {
            let opened = OpenWindow::new(events, self.arguments, model).map(|open| self.open = Some(open));
            self.stop_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = match event {
            _ if events.exiting() => Ok(()),
            WindowEvent::CloseRequested
            | WindowEvent::Destroyed
            | WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(KeyCode::Escape), state: ElementState::Pressed, .. },
                ..
            } => return events.exit(),
            WindowEvent::RedrawRequested => self.frame(events),
            event => self.open.as_mut().map_or(Ok(()), |open| Ok(open.input(event)?)),
        };
        self.stop_on_error(events, result);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        if open.visible_size().is_some() {
            open.window.request_redraw();
        } else {
            open.last_frame = Instant::now();
        }
        events.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD));
    }

    /// Saves and closes here, since the surface must be destroyed while the display connection is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let (Some(open), Some(outputs), Ok(())) = (self.open.take(), self.outputs.take(), &self.outcome) {
            self.outcome = save(open.session, outputs);
        }
    }
}
