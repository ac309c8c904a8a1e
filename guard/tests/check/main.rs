//! The guard as its users meet it: a tree of files in, a report out.

mod assertion;
mod build_log;
mod build_script;
mod cache;
mod command;
mod configuration;
#[cfg(unix)]
mod crashes;
mod emit;
mod emit_contract;
mod formats;
mod init;
mod inputs;
mod interface;
mod limits_call;
mod lock;
mod lost_use;
mod mutate;
#[cfg(unix)]
mod output;
mod outside;
mod redeclared;
mod schema;
mod stages;
mod stale;
mod subset;
#[path = "../support/mod.rs"]
mod support;
mod undefined;
mod unverified;
mod vacuous;
mod variants;
mod waivers;
mod wgsl;
mod wgsl_contract;
mod wgsl_imports;

const LIMITS: &str = "shaders/gpu_limits.glsl";
const FORWARD: &str = "shaders/forward.frag";
const SSAO: &str = "shaders/ssao.frag";
const SKYBOX: &str = "shaders/skybox.frag";
