//! Opens a Vulkan device with every feature that it has.

use std::ffi::CStr;

use anyhow::{Context, Result, ensure};
use ash::{ext, khr, vk};

/// Extensions that a module may need, enabled where the device has them.
const EXTENSIONS: [&CStr; 16] = [
    ext::mesh_shader::NAME,
    khr::deferred_host_operations::NAME,
    khr::acceleration_structure::NAME,
    khr::ray_query::NAME,
    khr::ray_tracing_pipeline::NAME,
    ext::transform_feedback::NAME,
    ext::robustness2::NAME,
    khr::maintenance5::NAME,
    ext::shader_atomic_float::NAME,
    ext::fragment_shader_interlock::NAME,
    ext::shader_viewport_index_layer::NAME,
    khr::fragment_shading_rate::NAME,
    ash::nv::compute_shader_derivatives::NAME,
    ash::google::hlsl_functionality1::NAME,
    ash::google::user_type::NAME,
    ash::google::decorate_string::NAME,
];

pub struct Gpu {
    /// Keeps the loader library open.
    _entry: ash::Entry,
    pub device: ash::Device,
    queue: vk::Queue,
    queue_family: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub transform_feedback: Option<ext::transform_feedback::Device>,
    /// The functions of these three panic on a device that lacks the extension.
    pub mesh_shading: ext::mesh_shader::Device,
    pub acceleration: khr::acceleration_structure::Device,
    pub ray_tracing: khr::ray_tracing_pipeline::Device,
    pub ray_limits: vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'static>,
    available: Vec<vk::ExtensionProperties>,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Gpu {
    /// Opens the first device that the loader lists.
    pub fn open() -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }.context("cannot load Vulkan")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.context("no Vulkan driver")?;
        let physical = *unsafe { instance.enumerate_physical_devices() }?.first().context("no Vulkan device")?;
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        ensure!(properties.api_version >= vk::API_VERSION_1_3, "the device does not have Vulkan 1.3");

        let available = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let has = |name: &CStr| lists(&available, name);
        let extensions: Vec<_> = EXTENSIONS.into_iter().filter(|name| has(name)).map(CStr::as_ptr).collect();

        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut maintenance = vk::PhysicalDeviceMaintenance5FeaturesKHR::default();
        let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
        let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
        let mut shading_rate = vk::PhysicalDeviceFragmentShadingRateFeaturesKHR::default();
        let mut derivatives = vk::PhysicalDeviceComputeShaderDerivativesFeaturesNV::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut acceleration = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default();
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default();
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default();
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 11] = [
            (ext::mesh_shader::NAME, &mut mesh),
            (khr::acceleration_structure::NAME, &mut acceleration),
            (khr::ray_query::NAME, &mut queries),
            (khr::ray_tracing_pipeline::NAME, &mut rays),
            (ext::transform_feedback::NAME, &mut feedback),
            (ext::robustness2::NAME, &mut robustness),
            (khr::maintenance5::NAME, &mut maintenance),
            (ext::shader_atomic_float::NAME, &mut atomics),
            (ext::fragment_shader_interlock::NAME, &mut interlock),
            (khr::fragment_shading_rate::NAME, &mut shading_rate),
            (ash::nv::compute_shader_derivatives::NAME, &mut derivatives),
        ];
        let core = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
        let optional = optional.into_iter().filter(|(name, _)| has(name));
        let mut features = optional.fold(core, |features, (_, next)| features.push_next(next));
        unsafe { instance.get_physical_device_features2(physical, &mut features) };

        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family =
            families.iter().position(|family| family.queue_flags.contains(wanted)).context("no graphics queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }.context("cannot open the device")?;
        let mut ray_limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        if has(khr::ray_tracing_pipeline::NAME) {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut ray_limits);
            unsafe { instance.get_physical_device_properties2(physical, &mut chain) };
        }
        Ok(Self {
            _entry: entry,
            queue: unsafe { device.get_device_queue(queue_family, 0) },
            queue_family,
            limits: properties.limits,
            transform_feedback: has(ext::transform_feedback::NAME)
                .then(|| ext::transform_feedback::Device::new(&instance, &device)),
            memory: unsafe { instance.get_physical_device_memory_properties(physical) },
            mesh_shading: ext::mesh_shader::Device::new(&instance, &device),
            acceleration: khr::acceleration_structure::Device::new(&instance, &device),
            ray_tracing: khr::ray_tracing_pipeline::Device::new(&instance, &device),
            ray_limits,
            available,
            device,
        })
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        lists(&self.available, name)
    }

    pub fn command_buffer(&self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.queue_family);
        let pool = unsafe { self.device.create_command_pool(&info, None) }?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        Ok(unsafe { self.device.allocate_command_buffers(&info) }?[0])
    }

    /// Ends the recording, runs it and waits for it.
    pub(super) fn finish(&self, commands: vk::CommandBuffer) -> Result<()> {
        let buffers = [commands];
        unsafe {
            self.device.end_command_buffer(commands)?;
            self.device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&buffers)],
                vk::Fence::null(),
            )?;
            Ok(self.device.queue_wait_idle(self.queue)?)
        }
    }

    pub fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let mut types = (0..).zip(self.memory.memory_types_as_slice());
        let (index, _) = types
            .find(|(index, ty)| needs.memory_type_bits >> index & 1 != 0 && ty.property_flags.contains(flags))
            .context("no suitable memory type")?;
        let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut addressed);
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    /// A buffer for every use, and its memory.
    pub fn buffer(&self, size: usize, flags: vk::MemoryPropertyFlags) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as U;
        let mut usage = U::TRANSFER_SRC | U::TRANSFER_DST | U::UNIFORM_BUFFER | U::STORAGE_BUFFER | U::VERTEX_BUFFER;
        usage |= U::UNIFORM_TEXEL_BUFFER | U::STORAGE_TEXEL_BUFFER | U::SHADER_DEVICE_ADDRESS;
        if self.has_extension(khr::acceleration_structure::NAME) {
            usage |= U::ACCELERATION_STRUCTURE_STORAGE_KHR | U::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        }
        if self.has_extension(khr::ray_tracing_pipeline::NAME) {
            usage |= U::SHADER_BINDING_TABLE_KHR;
        }
        if self.transform_feedback.is_some() {
            usage |= U::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        unsafe {
            let buffer = self.device.create_buffer(&info, None)?;
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), flags)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, memory))
        }
    }

    /// A buffer and the host's view of it.
    pub fn mapped_buffer(&self, size: usize) -> Result<(vk::Buffer, &'static mut [u8])> {
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (buffer, memory) = self.buffer(size.max(1), flags)?;
        // SAFETY: the mapping holds `size` bytes and is never unmapped.
        unsafe {
            let start = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            Ok((buffer, std::slice::from_raw_parts_mut(start.cast(), size)))
        }
    }

    /// Orders everything before against everything after, the host included.
    pub(super) fn barrier(&self, commands: vk::CommandBuffer) {
        let stages = vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST;
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stages)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&barriers);
        unsafe { self.device.cmd_pipeline_barrier2(commands, &info) };
    }
}

fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}
