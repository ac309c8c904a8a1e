//! The viewer in a real window, on an X server of the test's own. It needs `Xvfb` and `xdotool`.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use shaderpact_runtime::image::{Rgba, RgbaImage, imageops};

use crate::command::{folder, pact_render};
use crate::difference;

/// Ends with the test, however that ends.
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
    fn new(folder: &std::path::Path) -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                "800x400x24",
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
        let (start, row) = (field(0) + 12 * field(19), field(12));
        RgbaImage::from_fn(field(4), field(5), |x, y| {
            let bgr = &xwd[(start + y * row + x * 4) as usize..];
            Rgba([bgr[2], bgr[1], bgr[0], 255])
        })
    }

    /// The first screenshot that shows what is expected.
    #[track_caller]
    fn when(&self, expected: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        let start = Instant::now();
        loop {
            let shot = self.shot();
            if expected(&shot) {
                return shot;
            }
            assert!(start.elapsed() < Duration::from_secs(90), "the window never showed it");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

/// The pixels of text at the left edge, where the cube never is.
fn letters(shot: &RgbaImage) -> usize {
    imageops::crop_imm(shot, 0, 0, 60, 200).to_image().pixels().filter(|pixel| pixel.0.iter().all(|&c| c > 130)).count()
}

#[test]
fn the_window_shows_the_scene_and_answers_keys_the_mouse_and_resizing() {
    let folder = folder();
    let screen = Screen::new(folder.path());
    let mut command = pact_render(folder.path(), "cube.glb --window --validate --size 640x300 --out last.png");
    let mut viewer = Process(command.env("DISPLAY", &screen.display).spawn().unwrap());
    let (black, magenta) = (Rgba([0, 0, 0, 255]), Rgba([255, 0, 255, 255]));
    screen.when(|shot| letters(shot) > 100 && *shot.get_pixel(630, 290) != black && *shot.get_pixel(650, 290) == black);
    let window = screen.xdotool("search --name pact-render");
    let titled =
        |modes: &str| screen.xdotool(&format!("getwindowname {window}")) == format!("pact-render: cube.glb{modes}");

    screen.xdotool(&format!("windowfocus --sync {window} key space 2 h"));
    let still = screen.when(|shot| titled(", paused, no reuse") && letters(shot) == 0 && *shot == screen.shot());
    screen.xdotool("mousemove 400 150 mousedown 1 mousemove 450 180 mouseup 1");
    screen.when(|shot| difference(shot, &still) > 0.02);
    screen.xdotool("key r");
    screen.when(|shot| difference(shot, &still) == 0.0);
    screen.xdotool("key f keydown s");
    screen.when(|shot| titled(", paused, flying, no reuse") && difference(shot, &still) > 0.02);
    screen.xdotool("keyup s key f 2 1 v h");
    screen.when(|shot| {
        titled(", paused, no shadows, raw-depth") && *shot.get_pixel(630, 290) == magenta && letters(shot) > 100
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
