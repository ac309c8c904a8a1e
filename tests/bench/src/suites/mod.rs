//! Each suite measures its scenes and returns its tables.

pub mod peers;
pub mod reuse;
pub mod wide;

use crate::session::Run;
use crate::table::Table;

const CPU_NOTE: &str = "The frame thread's time is a frame less its wait for the frame before last, so it includes any \
    time that a submission blocks. The process's is the user and system time of all threads, the driver's included.";

fn details(runs: &[Run]) -> String {
    let frames = [
        ("Frames", "frames"),
        ("Frame", "frame_ms"),
        ("p99", "frame_p99_ms"),
        ("CPU, frame thread", "busy_ms"),
        ("CPU, process (mean)", "process_cpu_ms"),
        ("Planning", "plan_ms"),
        ("Peak RSS", "peak_rss_mib"),
        ("GPU memory", "gpu_mib"),
        ("With unused parts of blocks", "gpu_reserved_mib"),
        ("In shadow maps", "shadow_mib"),
        ("Load", "load_ms"),
        ("First frame", "first_frame_ms"),
    ];
    let passes = [
        ("All", "gpu_ms"),
        ("Shadows", "gpu_shadows_ms"),
        ("The rest", "gpu_main_ms"),
        ("Cascade", "gpu_cascade_ms"),
        ("Spot", "gpu_spot_ms"),
        ("Point", "gpu_point_ms"),
        ("Upload", "gpu_upload_ms"),
        ("Pose", "gpu_pose_ms"),
        ("G-buffer", "gpu_gbuffer_ms"),
        ("Lighting", "gpu_lighting_ms"),
        ("Finish", "gpu_finish_ms"),
        ("Meshes drawn", "meshes_drawn"),
        ("Hidden", "meshes_hidden"),
        ("Posed", "meshes_posed"),
        ("Triangles", "triangles"),
        ("Views drawn", "views_recorded"),
        ("Shadow triangles", "shadow_triangles"),
    ];
    let [frames, passes] =
        [Table::of_runs("Each run", runs, &frames), Table::of_runs("GPU time by pass", runs, &passes)];
    format!("{frames}\n{CPU_NOTE}\n{passes}")
}
