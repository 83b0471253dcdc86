//! glslang's C interface. The `glslang` crate's wrapper can neither map bindings nor record lines.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use glslang::limits::{DEFAULT_LIMITS, ResourceLimits};
use glslang_sys::*;
use prismc_compiler::Stage;
use prismc_compiler::spirv::{DebugInfo, Environment};
use prismc_formats::GlslOptions;

use super::includes::Includes;

/// Whose rules a source is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Client {
    Vulkan(Environment),
    OpenGlSpirv,
    /// A driver that takes the text itself. No SPIR-V can be made.
    OpenGl,
}

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub stage: Stage,
    pub client: Client,
    pub options: GlslOptions,
    pub debug: DebugInfo,
}

/// A result, or `None` after an error, with all that glslang said.
pub(super) type Logged<T> = (Option<T>, String);

static LIMITS: ResourceLimits = DEFAULT_LIMITS;

struct Shader(*mut glslang_shader_t);
struct Program(*mut glslang_program_t);

impl Request {
    pub fn preprocess(self, text: &CStr, includes: &mut Includes<'_>) -> Logged<String> {
        let mut input = self.input(text);
        input.callbacks_ctx = ptr::from_mut(includes).cast();
        input.callbacks.include_local = Some(include::<true>);
        input.callbacks.include_system = Some(include::<false>);
        input.callbacks.free_include_result = Some(free_include);
        // SAFETY: `input`, `text` and `includes` outlive the shader, and its strings are copied while it lives.
        unsafe {
            let shader = Shader(glslang_shader_create(&input));
            let succeeded = glslang_shader_preprocess(shader.0, &input) != 0;
            let text = succeeded.then(|| copy(glslang_shader_get_preprocessed_code(shader.0)));
            (text, copy(glslang_shader_get_info_log(shader.0)))
        }
    }

    /// Takes preprocessed text. For [`Client::OpenGl`] it is only checked, and gives no words.
    pub fn compile(self, text: &CStr) -> Logged<Vec<u32>> {
        let (mut input, GlslOptions { assigns_bindings, assigns_locations, .. }) = (self.input(text), self.options);
        input.messages |= glslang_messages_t::CASCADING_ERRORS;
        let flag = |is_set: bool, flag: glslang_shader_options_t| if is_set { flag.0 } else { 0 };
        let mapping = flag(assigns_bindings, glslang_shader_options_t::AUTO_MAP_BINDINGS)
            | flag(assigns_locations, glslang_shader_options_t::AUTO_MAP_LOCATIONS);
        // SAFETY: `input` and `text` outlive the shader, and the shader outlives the program, which drops first.
        // SPIR-V is generated only for a stage that has been linked, and the options are flags and optional strings.
        unsafe {
            let shader = Shader(glslang_shader_create(&input));
            glslang_shader_set_options(shader.0, mapping);
            glslang_shader_set_preprocessed_code(shader.0, text.as_ptr());
            let is_parsed = glslang_shader_parse(shader.0, &input) != 0;
            let mut log = copy(glslang_shader_get_info_log(shader.0));
            if !is_parsed {
                return (None, log);
            }
            let program = Program(glslang_program_create());
            glslang_program_add_shader(program.0, shader.0);
            let is_linked = glslang_program_link(program.0, input.messages.0) != 0
                && (mapping == 0 || glslang_program_map_io(program.0) != 0);
            log += &copy(glslang_program_get_info_log(program.0));
            if !is_linked || self.client == Client::OpenGl {
                return (is_linked.then(Vec::new), log);
            }
            let mut options: glslang_spv_options_t = std::mem::zeroed();
            (options.generate_debug_info, options.disable_optimizer) = (self.debug.line, true);
            glslang_program_set_source_file(program.0, input.stage, c"".as_ptr());
            if self.debug.source {
                glslang_program_add_source_text(program.0, input.stage, text.as_ptr(), text.count_bytes());
            }
            glslang_program_SPIRV_generate_with_options(program.0, input.stage, &mut options);
            let mut words = vec![0; glslang_program_SPIRV_get_size(program.0)];
            glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
            // What the writer could not do, it notes and leaves out.
            let messages = copy(glslang_program_SPIRV_get_messages(program.0));
            let gaps: String =
                (messages.lines().filter(|line| line.starts_with("error") || line.starts_with("Missing")))
                    .flat_map(|line| ["ERROR: ", line, "\n"])
                    .collect();
            (gaps.is_empty().then_some(words), log + &gaps)
        }
    }

    fn input(self, text: &CStr) -> glslang_input_t {
        use glslang_messages_t as Messages;
        use glslang_target_client_version_t::*;
        use glslang_target_language_version_t::*;
        glslang::Compiler::acquire().expect("glslang initialises");
        let (client, client_version, minor, mut messages) = match self.client {
            Client::Vulkan(environment) => {
                let version = match environment {
                    Environment::Vulkan1_0 => Vulkan1_0,
                    Environment::Vulkan1_1 | Environment::Vulkan1_1Spirv1_4 => Vulkan1_1,
                    Environment::Vulkan1_2 => Vulkan1_2,
                    Environment::Vulkan1_3 => Vulkan1_3,
                };
                (
                    glslang_client_t::Vulkan,
                    version,
                    environment.spirv_minor(),
                    Messages::SPV_RULES | Messages::VULKAN_RULES,
                )
            }
            Client::OpenGlSpirv => (glslang_client_t::OpenGL, OpenGL450, 0, Messages::SPV_RULES),
            Client::OpenGl => (glslang_client_t::None, OpenGL450, 0, Messages::DEFAULT),
        };
        if self.options.hlsl_offsets {
            messages |= Messages::HLSL_OFFSETS;
        }
        let versions = [SPIRV1_0, SPIRV1_1, SPIRV1_2, SPIRV1_3, SPIRV1_4, SPIRV1_5, SPIRV1_6];
        glslang_input_t {
            language: glslang_source_t::GLSL,
            stage: stage(self.stage),
            client,
            client_version,
            target_language: match self.client {
                Client::OpenGl => glslang_target_language_t::None,
                _ => glslang_target_language_t::SPIRV,
            },
            target_language_version: versions[self.options.spirv_minor.unwrap_or(minor).min(6) as usize],
            code: text.as_ptr(),
            // Every text has a version. This is the value of the macros `VULKAN` and `GL_SPIRV`.
            default_version: 100,
            default_profile: glslang_profile_t::None,
            force_default_version_and_profile: 0,
            forward_compatible: 0,
            messages,
            // `ResourceLimits` is a transparent wrapper.
            resource: ptr::from_ref(&LIMITS).cast(),
            callbacks: glsl_include_callbacks_t {
                include_system: None,
                include_local: None,
                free_include_result: None,
            },
            callbacks_ctx: ptr::null_mut(),
        }
    }
}

/// An included file, which begins with what glslang reads so that a pointer to either is a pointer to both.
#[repr(C)]
struct Included {
    result: glsl_include_result_t,
    owner: (CString, String),
}

unsafe extern "C" fn include<const IS_QUOTED: bool>(
    context: *mut c_void,
    name: *const c_char,
    _includer: *const c_char,
    depth: usize,
) -> *mut glsl_include_result_t {
    // SAFETY: the context is the `Includes` that `preprocess` has borrowed, and glslang passes a C string.
    let (includes, name) = unsafe { (&mut *context.cast::<Includes<'_>>(), copy(name)) };
    let found = includes.open(&name, IS_QUOTED, depth).and_then(|(path, text)| Some((CString::new(path).ok()?, text)));
    found.map_or(ptr::null_mut(), |owner| {
        let (header_name, header_data, header_length) = (owner.0.as_ptr(), owner.1.as_ptr().cast(), owner.1.len());
        let result = glsl_include_result_t { header_name, header_data, header_length };
        Box::into_raw(Box::new(Included { result, owner })).cast()
    })
}

unsafe extern "C" fn free_include(_context: *mut c_void, result: *mut glsl_include_result_t) -> c_int {
    // SAFETY: glslang returns each result of `include` once.
    drop(unsafe { Box::from_raw(result.cast::<Included>()) });
    0
}

/// # Safety
/// `text` is null or a C string.
unsafe fn copy(text: *const c_char) -> String {
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: the handle is owned.
        unsafe { glslang_shader_delete(self.0) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the handle is owned.
        unsafe { glslang_program_delete(self.0) }
    }
}

fn stage(stage: Stage) -> glslang_stage_t {
    match stage {
        Stage::Vertex => glslang_stage_t::Vertex,
        Stage::Hull => glslang_stage_t::TesselationControl,
        Stage::Domain => glslang_stage_t::TesselationEvaluation,
        Stage::Geometry => glslang_stage_t::Geometry,
        Stage::Pixel => glslang_stage_t::Fragment,
        Stage::Compute => glslang_stage_t::Compute,
        Stage::Amplification => glslang_stage_t::Task,
        Stage::Mesh => glslang_stage_t::Mesh,
        Stage::RayGeneration => glslang_stage_t::RayGeneration,
        Stage::Intersection => glslang_stage_t::Intersect,
        Stage::AnyHit => glslang_stage_t::AnyHit,
        Stage::ClosestHit => glslang_stage_t::ClosestHit,
        Stage::Miss => glslang_stage_t::Miss,
        Stage::Callable => glslang_stage_t::Callable,
    }
}
