//! The pipeline layout and the descriptor sets.

use anyhow::{Result, ensure};
use ash::vk;

use super::device::Gpu;
use super::memory::{LAYOUT, Memory};
use super::rays;
use crate::layout::Class;
use crate::plan::{Plan, Slot};

pub struct Descriptors {
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSet>,
}

/// One binding and its elements. Only the list that suits the type is read.
#[derive(Default)]
struct Binding {
    set: u32,
    binding: u32,
    ty: vk::DescriptorType,
    images: Vec<vk::DescriptorImageInfo>,
    buffers: Vec<vk::DescriptorBufferInfo>,
    views: Vec<vk::BufferView>,
}

impl Binding {
    fn push(&mut self, memory: &Memory, block: Option<usize>, sampler: vk::Sampler) {
        let none = Default::default();
        let object = block.map_or(&none, |block| &memory.objects[block]);
        self.images.push(vk::DescriptorImageInfo { sampler, image_view: object.image_view, image_layout: LAYOUT });
        self.buffers.push(vk::DescriptorBufferInfo { buffer: object.buffer, offset: 0, range: vk::WHOLE_SIZE });
        self.views.push(object.buffer_view);
    }

    fn count(&self) -> u32 {
        self.images.len() as u32
    }
}

impl Descriptors {
    pub fn new(gpu: &Gpu, plan: &Plan, memory: &Memory) -> Result<Self> {
        let bindings = bindings(gpu, plan, memory)?;
        let set_count = bindings.iter().map(|binding| binding.set + 1).max().unwrap_or(1);
        ensure!(set_count <= gpu.limits.max_bound_descriptor_sets, "too many descriptor sets for the device");
        let set_layout = |set| {
            let describe = |b: &Binding| {
                let attachment = b.ty == vk::DescriptorType::INPUT_ATTACHMENT;
                vk::DescriptorSetLayoutBinding::default()
                    .binding(b.binding)
                    .descriptor_type(b.ty)
                    .descriptor_count(b.count())
                    .stage_flags(if attachment { vk::ShaderStageFlags::FRAGMENT } else { vk::ShaderStageFlags::ALL })
            };
            let members: Vec<_> = bindings.iter().filter(|binding| binding.set == set).map(describe).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&members);
            unsafe { gpu.device.create_descriptor_set_layout(&info, None) }
        };
        let set_layouts = (0..set_count).map(set_layout).collect::<Result<Vec<_>, _>>()?;

        let push_size = plan.push_constants.map(|block| plan.blocks[block].size() as u32);
        ensure!(push_size <= Some(gpu.limits.max_push_constants_size), "too many push constants for the device");
        let range =
            push_size.map(|size| vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size });
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(range.as_slice());
        let layout = unsafe { gpu.device.create_pipeline_layout(&info, None) }?;

        let sizes: Vec<_> =
            bindings.iter().map(|b| vk::DescriptorPoolSize { ty: b.ty, descriptor_count: b.count() }).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
        let pool = unsafe { gpu.device.create_descriptor_pool(&info, None) }?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
        let sets = unsafe { gpu.device.allocate_descriptor_sets(&info) }?;
        for binding in &bindings {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[binding.set as usize])
                .dst_binding(binding.binding)
                .descriptor_type(binding.ty)
                .image_info(&binding.images)
                .buffer_info(&binding.buffers)
                .texel_buffer_view(&binding.views);
            if binding.ty == vk::DescriptorType::ACCELERATION_STRUCTURE_KHR {
                let scenes = vec![rays::scene(gpu)?; binding.count() as usize];
                let mut next =
                    vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&scenes);
                unsafe { gpu.device.update_descriptor_sets(&[write.push_next(&mut next)], &[]) };
            } else {
                unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
            }
        }
        Ok(Self { layout, sets })
    }
}

fn bindings(gpu: &Gpu, plan: &Plan, memory: &Memory) -> Result<Vec<Binding>> {
    let mut bindings = Vec::new();
    for slot in &plan.slots {
        let (set, ty) = (slot.resource.set, slot.resource.ty);
        let samplers = match ty {
            vk::DescriptorType::SAMPLER | vk::DescriptorType::COMBINED_IMAGE_SAMPLER => {
                (0..slot.count().min(2)).map(|element| sampler(gpu, slot, element)).collect::<Result<_>>()?
            }
            _ => vec![vk::Sampler::null()],
        };
        let mut binding = Binding { set, binding: slot.binding, ty, ..Binding::default() };
        for (element, &sampler) in (0..slot.count()).zip(samplers.iter().cycle()) {
            binding.push(memory, slot.block(element), sampler);
        }
        bindings.push(binding);
    }
    for (binding, block) in (plan.glue_binding..).zip([plan.feed, plan.capture]).filter(|(_, block)| block.is_some()) {
        let mut binding = Binding { binding, ty: vk::DescriptorType::STORAGE_BUFFER, ..Binding::default() };
        binding.push(memory, block, vk::Sampler::null());
        bindings.push(binding);
    }
    Ok(bindings)
}

/// Neighbouring samplers differ, so that taking the wrong one shows. All are continuous, so that rounding does not.
fn sampler(gpu: &Gpu, slot: &Slot, element: u32) -> Result<vk::Sampler> {
    use vk::SamplerAddressMode as Address;
    let resource = &slot.resource;
    let variant = (resource.set + resource.binding + element) as usize;
    let (filter, mipmap_mode) = match resource.image {
        Some(image) if image.scalar.class != Class::Float => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        _ => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
    };
    let address = [Address::REPEAT, Address::MIRRORED_REPEAT][variant % 2];
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmap_mode)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .mip_lod_bias([0.0, 0.25, 0.5][variant % 3])
        .compare_enable(resource.compared)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL)
        .max_lod(vk::LOD_CLAMP_NONE);
    Ok(unsafe { gpu.device.create_sampler(&info, None) }?)
}
