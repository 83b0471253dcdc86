//! Capabilities, and the extensions and versions that they need.

use spirv::Capability;

use crate::Environment;
use crate::emitter::Emitter;

pub const DEMOTE: &str = "SPV_EXT_demote_to_helper_invocation";
const NVIDIA_RAYS: &str = "SPV_NV_ray_tracing";

impl Emitter<'_> {
    /// Declares a capability with its extension, or reports that the options rule it out.
    pub fn require(&mut self, capability: Capability) {
        let is_nvidia = capability == Capability::RayTracingKHR && self.uses_nvidia_rays();
        let capability = if is_nvidia { Capability::RayTracingNV } else { capability };
        if self.out.capabilities.contains(&capability) {
            return;
        }
        self.out.capabilities.push(capability);
        let least = least_environment(capability);
        if self.options.environment < least {
            let (name, span) = (least.name(), self.span());
            self.diagnostics
                .error("target-environment", span, format!("the capability `{capability:?}` needs `{name}`"))
                .help(format!("pass `-fspv-target-env={name}` or a later one"));
        }
        if let Some((extension, core_since)) = self.extension_for(capability)
            && core_since.is_none_or(|core| self.options.environment < core)
        {
            self.require_extension(extension);
        }
    }

    pub fn require_extension(&mut self, extension: &'static str) {
        if self.out.extensions.contains(&extension) {
            return;
        }
        self.out.extensions.push(extension);
        if !self.options.extensions.is_empty() && !self.is_listed(extension) {
            let span = self.span();
            self.diagnostics
                .error("extension-not-allowed", span, format!("this needs the extension `{extension}`"))
                .help(format!("add `-fspv-extension={extension}`"));
        }
    }

    /// Whether `-fspv-extension=` names an extension.
    pub fn is_listed(&self, extension: &str) -> bool {
        let covers = |name: &String| name == extension || (name == "KHR" && extension.starts_with("SPV_KHR_"));
        self.options.extensions.iter().any(covers)
    }

    /// The extension that came before Khronos's is used only where that one may not be.
    pub fn uses_nvidia_rays(&self) -> bool {
        self.is_listed(NVIDIA_RAYS) && !self.is_listed("SPV_KHR_ray_tracing")
    }

    pub fn require_non_semantic(&mut self) {
        if self.options.environment < Environment::Vulkan1_3 {
            self.require_extension("SPV_KHR_non_semantic_info");
        }
    }

    /// The extension that defines a capability, and the environment that has it built in.
    fn extension_for(&self, capability: Capability) -> Option<(&'static str, Option<Environment>)> {
        use Capability::*;
        let (since_1_1, since_1_2) = (Some(Environment::Vulkan1_1), Some(Environment::Vulkan1_2));
        Some(match capability {
            StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | StorageInputOutput16 => ("SPV_KHR_16bit_storage", since_1_1),
            DrawParameters => ("SPV_KHR_shader_draw_parameters", since_1_1),
            DeviceGroup => ("SPV_KHR_device_group", since_1_1),
            MultiView => ("SPV_KHR_multiview", since_1_1),
            ShaderNonUniform | RuntimeDescriptorArray => ("SPV_EXT_descriptor_indexing", since_1_2),
            PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", since_1_2),
            DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
                ("SPV_KHR_float_controls", Some(Environment::Vulkan1_1Spirv1_4))
            }
            DemoteToHelperInvocation => (DEMOTE, Some(Environment::Vulkan1_3)),
            ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
            ShaderViewportMaskNV => ("SPV_NV_viewport_array2", None),
            StencilExportEXT => ("SPV_EXT_shader_stencil_export", None),
            FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", None),
            FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
            FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", None),
            SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", None),
            FragmentShaderPixelInterlockEXT
            | FragmentShaderSampleInterlockEXT
            | FragmentShaderShadingRateInterlockEXT => ("SPV_EXT_fragment_shader_interlock", None),
            ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => (self.derivative_extension(), None),
            GroupNonUniformPartitionedEXT => ("SPV_NV_shader_subgroup_partitioned", None),
            Int64ImageEXT => ("SPV_EXT_shader_image_int64", None),
            MeshShadingEXT => ("SPV_EXT_mesh_shader", None),
            RayTracingNV => (NVIDIA_RAYS, None),
            RayTracingKHR => ("SPV_KHR_ray_tracing", None),
            RayQueryKHR => ("SPV_KHR_ray_query", None),
            ShaderClockKHR => ("SPV_KHR_shader_clock", None),
            _ => return None,
        })
    }

    /// NVIDIA's extension came first and has the same instructions, but for compute shaders alone.
    fn derivative_extension(&self) -> &'static str {
        const NVIDIA: &str = "SPV_NV_compute_shader_derivatives";
        let is_allowed = self.options.extensions.is_empty() || self.is_listed(NVIDIA);
        let is_compute = self.entry.stage == prismc_abi::Stage::Compute;
        if is_allowed && is_compute { NVIDIA } else { "SPV_KHR_compute_shader_derivatives" }
    }
}

fn least_environment(capability: Capability) -> Environment {
    match capability {
        Capability::GroupNonUniform => Environment::Vulkan1_1,
        Capability::MeshShadingEXT | Capability::RayTracingKHR => Environment::Vulkan1_1Spirv1_4,
        _ => Environment::Vulkan1_0,
    }
}
