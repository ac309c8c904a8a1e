use shaderpact_guard::{Api, Build};

fn main() {
    Build::new("guard.toml").pipelines(Api::Wgpu).run();
}
