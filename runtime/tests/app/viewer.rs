//! The viewer in a real window, on a display server of the test's own. It needs `Xvfb`, `xdotool` and `weston`.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use shaderpact_runtime::image::{Rgba, RgbaImage, imageops};

use crate::command::{folder, pact_render, run};
use crate::difference;

/// A child process that is killed when the test ends, even by a panic.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Screen {
    display: String,
    /// The frame buffer, which the server keeps as an XWD file.
    file: PathBuf,
    _server: Process,
}

impl Screen {
    fn new(folder: &std::path::Path, depth: u32) -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                &format!("800x400x{depth}"),
                "-nolisten",
                "tcp",
                "-noreset",
                "-nocursor",
                "-fbdir",
            ])
            .arg(folder);
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), file: folder.join("Xvfb_screen0"), _server: server }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap().trim().to_owned()
    }

    fn shot(&self) -> RgbaImage {
        let xwd = std::fs::read(&self.file).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd[index * 4..][..4].try_into().unwrap());
        let start = field(0) + 12 * field(19);
        let row = field(12);
        RgbaImage::from_fn(field(4), field(5), |x, y| {
            let bgr = &xwd[(start + y * row + x * 4) as usize..];
            Rgba([bgr[2], bgr[1], bgr[0], 255])
        })
    }

    /// The first screenshot that shows what is expected.
    #[track_caller]
    fn when(&self, expected: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        wait_for(|| Some(self.shot()).filter(&expected))
    }
}

#[track_caller]
fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Counts the pixels of the overlay's text at the left edge, where the cube never is.
fn text_pixels(shot: &RgbaImage) -> usize {
    imageops::crop_imm(shot, 0, 0, 60, 200).to_image().pixels().filter(|pixel| pixel.0.iter().all(|&c| c > 130)).count()
}

#[test]
fn the_window_shows_the_scene_and_answers_keys_the_mouse_and_resizing() {
    let folder = folder();
    let screen = Screen::new(folder.path(), 24);
    let mut command = pact_render(folder.path(), "cube.glb --window --validate --size 640x300 --out last.png");
    let mut viewer = Process(command.env("DISPLAY", &screen.display).spawn().unwrap());
    let black = Rgba([0, 0, 0, 255]);
    let magenta = Rgba([255, 0, 255, 255]);
    screen.when(|shot| {
        text_pixels(shot) > 100 && *shot.get_pixel(630, 290) != black && *shot.get_pixel(650, 290) == black
    });
    let window = screen.xdotool("search --name pact-render");
    let titled =
        |modes: &str| screen.xdotool(&format!("getwindowname {window}")) == format!("pact-render: cube.glb{modes}");

    screen.xdotool(&format!("windowfocus --sync {window} key space 2 h"));
    let still = screen.when(|shot| titled(", paused, no reuse") && text_pixels(shot) == 0 && *shot == screen.shot());
    screen.xdotool("mousemove 400 150 mousedown 1 mousemove 450 180 mouseup 1");
    screen.when(|shot| difference(shot, &still) > 0.02);
    screen.xdotool("key r");
    screen.when(|shot| difference(shot, &still) == 0.0);
    screen.xdotool("key f keydown s");
    screen.when(|shot| titled(", paused, flying, no reuse") && difference(shot, &still) > 0.02);
    screen.xdotool("keyup s key f 2 1 v h");
    screen.when(|shot| {
        titled(", paused, no shadows, raw-depth") && *shot.get_pixel(630, 290) == magenta && text_pixels(shot) > 100
    });

    screen.xdotool(&format!("windowunmap --sync {window}"));
    screen.when(|shot| *shot.get_pixel(630, 290) == black);
    screen.xdotool(&format!("windowsize {window} 760 380 windowmap --sync {window}"));
    screen.when(|shot| *shot.get_pixel(750, 370) == magenta);
    screen.xdotool(&format!("windowfocus --sync {window} key Escape"));
    screen.when(|shot| *shot.get_pixel(750, 370) == black);
    assert!(viewer.0.wait().unwrap().success());
    assert_eq!(shaderpact_runtime::image::image_dimensions(folder.path().join("last.png")).unwrap(), (760, 380));
}

#[test]
fn a_supersampled_window_shows_the_whole_picture_at_its_own_size() {
    let folder = folder();
    let screen = Screen::new(folder.path(), 24);
    let arguments = "cube.glb --validate --size 790x40 --no-shadows --supersample 2";
    assert_eq!(run(&mut pact_render(folder.path(), &format!("{arguments} --out still.png"))).0, 0);
    let wanted = shaderpact_runtime::image::open(folder.path().join("still.png")).unwrap().into_rgba8()[(785, 37)];
    let mut command = pact_render(folder.path(), &format!("{arguments} --window --present-mode immediate"));
    let _viewer = Process(command.env("DISPLAY", &screen.display).spawn().unwrap());
    screen.when(|shot| shot[(785, 37)] == wanted && shot[(785, 45)] == Rgba([0, 0, 0, 255]));
}

/// The screen itself cannot be checked: lavapipe 22.3 labels every image that it sends to X as 24 bits deep.
#[test]
fn a_window_with_ten_bits_a_channel_takes_frames() {
    let folder = folder();
    let screen = Screen::new(folder.path(), 30);
    let mut command = pact_render(folder.path(), "cube.glb --window --validate --size 64x64 --no-shadows --frames 3");
    assert_eq!(run(command.env("DISPLAY", &screen.display)), (0, String::new()));
}

#[test]
fn the_viewer_runs_on_wayland_without_an_x_server_and_saves_no_overlay() {
    let folder = folder();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--socket=test", "--no-config", "--use-pixman"]);
    weston.env("XDG_RUNTIME_DIR", folder.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let _server = Process(weston.spawn().expect("weston is installed"));
    let socket = folder.path().join("test");
    wait_for(|| std::os::unix::net::UnixStream::connect(&socket).ok());
    let arguments = "cube.glb --validate --size 320x200 --no-shadows --no-ssao --frames 3 --out last.png";
    let saved = || shaderpact_runtime::image::open(folder.path().join("last.png")).unwrap();
    assert_eq!(run(&mut pact_render(folder.path(), arguments)).0, 0);
    let without_a_window = saved();
    for mode in ["fifo", "mailbox"] {
        std::fs::remove_file(folder.path().join("last.png")).unwrap();
        let mut command = pact_render(folder.path(), &format!("{arguments} --window --present-mode {mode}"));
        let mut viewer = Process(command.env("WAYLAND_DISPLAY", &socket).env_remove("DISPLAY").spawn().unwrap());
        assert!(wait_for(|| viewer.0.try_wait().unwrap()).success());
        assert!(saved() == without_a_window);
    }
}
