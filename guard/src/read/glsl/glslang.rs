//! The binding to glslang. Its C interface is called directly, since the safe wrapper gives no line information.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::sync::{Mutex, PoisonError};

use glslang_sys as sys;
use serde::{Deserialize, Serialize};
use shaderpact_contract::Stage;

use crate::config::Target;
use crate::isolation::{self, Crash};

struct Shader(*mut sys::glslang_shader_t);
struct Program(*mut sys::glslang_program_t);

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: the handle came from `glslang_shader_create`, and a program that holds it is dropped first.
        unsafe { sys::glslang_shader_delete(self.0) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the handle came from `glslang_program_create` and is freed only here.
        unsafe { sys::glslang_program_delete(self.0) }
    }
}

/// A shader to compile.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub file: CString,
    /// Text that comes before the shader's own and does not count towards its line numbers.
    pub preamble: CString,
    /// The shader's text, with every `#include` already replaced.
    pub text: CString,
    pub stage: Stage,
    pub target: Target,
}

/// Compiles in a worker process. The inner result is the module's words, or glslang's log if it refuses the shader.
pub(super) fn compile(request: Request) -> Result<Result<Vec<u32>, String>, Crash> {
    isolation::run("glslang", compile_in_process, request)
}

/// Makes glslang build its tables of built-ins for a `#version`, such as `310 es`, once for all workers. That takes 40
/// MB of scratch memory and as long as compiling many shaders. For a rare version, each worker builds its own.
pub(super) fn warm_up(version: &str, target: Target) {
    const COMMON: [&str; 8] = ["330", "420", "430", "440", "450", "460", "310 es", "320 es"];
    static WARM: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut warm = WARM.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(version) = COMMON.into_iter().find(|common| *common == version && !warm.contains(common)) else { return };
    warm.push(version);
    let text = CString::new(format!("#version {version}\nvoid main() {{}}")).unwrap_or_default();
    let request =
        Request { file: CString::default(), preamble: CString::default(), text, stage: Stage::Fragment, target };
    isolation::share(|| _ = compile_in_process(request));
}

fn compile_in_process(Request { file, preamble, text, stage, target }: Request) -> Result<Vec<u32>, String> {
    glslang::Compiler::acquire().ok_or("glslang could not be initialised")?;
    let limits = glslang::limits::DEFAULT_LIMITS;
    let (client_version, target_language_version) = versions(target);
    let messages = sys::glslang_messages_t::SPV_RULES | sys::glslang_messages_t::VULKAN_RULES;
    let input = sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage: language(stage),
        client: sys::glslang_client_t::Vulkan,
        client_version,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version,
        code: text.as_ptr(),
        // The C interface passes this on as the value of the macro `VULKAN` too.
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages,
        // `ResourceLimits` is a transparent wrapper of the C struct.
        resource: std::ptr::from_ref(&limits).cast(),
        callbacks: sys::glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: std::ptr::null_mut(),
    };
    // SAFETY: glslang is initialised, and both handles stay on this thread. It keeps pointers to `input`, `limits` and
    // the strings, which all outlive the handles. The logs and the words are copied while their owners live, and all
    // zeroes is a valid `glslang_spv_options_t`.
    unsafe {
        let log = |text: *const c_char| CStr::from_ptr(text).to_string_lossy().into_owned();
        let shader = Shader(sys::glslang_shader_create(&input));
        sys::glslang_shader_set_preamble(shader.0, preamble.as_ptr());
        sys::glslang_shader_set_preprocessed_code(shader.0, text.as_ptr());
        if sys::glslang_shader_parse(shader.0, &input) == 0 {
            return Err(log(sys::glslang_shader_get_info_log(shader.0)));
        }
        let program = Program(sys::glslang_program_create());
        sys::glslang_program_add_shader(program.0, shader.0);
        if sys::glslang_program_link(program.0, messages.0) == 0 {
            return Err(log(sys::glslang_program_get_info_log(program.0)));
        }
        sys::glslang_program_set_source_file(program.0, input.stage, file.as_ptr());
        let mut options =
            sys::glslang_spv_options_t { generate_debug_info: true, disable_optimizer: true, ..std::mem::zeroed() };
        sys::glslang_program_SPIRV_generate_with_options(program.0, input.stage, &mut options);
        let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program.0)];
        sys::glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
        Ok(words)
    }
}

fn versions(target: Target) -> (sys::glslang_target_client_version_t, sys::glslang_target_language_version_t) {
    use sys::{glslang_target_client_version_t as Client, glslang_target_language_version_t as Language};
    match target {
        Target::Vulkan10 => (Client::Vulkan1_0, Language::SPIRV1_0),
        Target::Vulkan11 => (Client::Vulkan1_1, Language::SPIRV1_3),
        Target::Vulkan12 => (Client::Vulkan1_2, Language::SPIRV1_5),
        Target::Vulkan13 => (Client::Vulkan1_3, Language::SPIRV1_6),
        Target::Vulkan14 => (Client::Vulkan1_4, Language::SPIRV1_6),
    }
}

fn language(stage: Stage) -> sys::glslang_stage_t {
    use sys::glslang_stage_t as Language;
    match stage {
        Stage::Task => Language::Task,
        Stage::Mesh => Language::Mesh,
        Stage::Vertex => Language::Vertex,
        Stage::TessellationControl => Language::TesselationControl,
        Stage::TessellationEvaluation => Language::TesselationEvaluation,
        Stage::Geometry => Language::Geometry,
        Stage::Fragment => Language::Fragment,
        Stage::Compute => Language::Compute,
        Stage::RayGeneration => Language::RayGeneration,
        Stage::Intersection => Language::Intersect,
        Stage::AnyHit => Language::AnyHit,
        Stage::ClosestHit => Language::ClosestHit,
        Stage::Miss => Language::Miss,
        Stage::Callable => Language::Callable,
    }
}
