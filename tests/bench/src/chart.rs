//! The bar chart of the docs: our frame times and the faster peer's, with a scale for each kind of scene.

use std::fmt::Write;

use crate::method::Result;
use crate::runner::Mode;
use crate::session::{Contender, Run, fastest};
use crate::table::number;

const WIDTH: f64 = 760.0;
const BARS_START: f64 = 110.0;
const LONGEST_BAR: f64 = 480.0;
const BAR_HEIGHT: f64 = 14.0;
const ROW_HEIGHT: f64 = 40.0;
const PEER_COLOUR: &str = "#9aa4b2";
const OUR_COLOUR: &str = "#1f6feb";

pub fn svg(runs: &[Run]) -> Result<String> {
    let (ours, peers): (Vec<_>, Vec<_>) = runs
        .iter()
        .filter(|run| run.mode == Mode::Shadows)
        .partition(|run| run.renderer == Contender::Shaderpact.name());
    let faster = |scene: &str| fastest(peers.iter().copied().filter(|peer| peer.scene == scene));
    let pairs: Vec<_> = ours.into_iter().filter_map(|ours| Some([faster(&ours.scene)?, ours])).collect();
    let [Run { device, size: [width, height], .. }, _] = pairs.first().ok_or("no scene was drawn by us and a peer")?;
    let title = format!("Median frame time, {width}×{height}, {device}").replace('&', "&amp;").replace('<', "&lt;");

    let mut body = format!("<text x=\"12\" y=\"24\" font-size=\"14\" font-weight=\"bold\">{title}</text>\n");
    bar(&mut body, [BARS_START, 36.0], BAR_HEIGHT, PEER_COLOUR, "The faster peer")?;
    bar(&mut body, [BARS_START + 130.0, 36.0], BAR_HEIGHT, OUR_COLOUR, "shaderpact")?;
    let mut y = 56.0;
    for group in pairs.chunk_by(|a, b| a[0].scene.split('-').next() == b[0].scene.split('-').next()) {
        let scale = LONGEST_BAR / group.as_flattened().iter().map(|run| run.figure("frame_ms")).fold(0.0, f64::max);
        y += BAR_HEIGHT;
        for pair in group {
            let [peer, ours] = pair.map(|run| run.figure("frame_ms"));
            writeln!(body, "<text x=\"12\" y=\"{}\">{}</text>", y + BAR_HEIGHT + 5.0, pair[0].scene)?;
            bar(
                &mut body,
                [BARS_START, y],
                peer * scale,
                PEER_COLOUR,
                &format!("{} ms, {}", number(peer), pair[0].renderer),
            )?;
            let label = format!("{} ms, {:.1}× the speed", number(ours), peer / ours);
            bar(&mut body, [BARS_START, y + BAR_HEIGHT + 2.0], ours * scale, OUR_COLOUR, &label)?;
            y += ROW_HEIGHT;
        }
    }
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" viewBox=\"0 0 {WIDTH} {y}\" \
         font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\">\n<title>{title}</title>\n\
         <rect width=\"{WIDTH}\" height=\"{y}\" rx=\"6\" fill=\"#fff\"/>\n{body}</svg>\n"
    ))
}

fn bar(svg: &mut String, [x, y]: [f64; 2], length: f64, colour: &str, label: &str) -> std::fmt::Result {
    writeln!(svg, "<rect x=\"{x}\" y=\"{y}\" width=\"{length:.1}\" height=\"{BAR_HEIGHT}\" fill=\"{colour}\"/>")?;
    writeln!(svg, "<text x=\"{:.1}\" y=\"{}\">{label}</text>", x + length + 6.0, y + BAR_HEIGHT - 3.0)
}
