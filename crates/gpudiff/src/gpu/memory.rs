//! The buffer or image behind each block, and transfers to and from it.

use std::ops::Range;

use anyhow::Result;
use ash::vk;

use super::device::Gpu;
use crate::block::{Block, Storage};
use crate::plan::Plan;
use crate::texture::Texture;

/// Every image stays in this layout.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// The handles that a block does not need are null.
#[derive(Default)]
pub struct Object {
    pub buffer: vk::Buffer,
    pub buffer_view: vk::BufferView,
    pub image_view: vk::ImageView,
    image: vk::Image,
    /// The block's part of the staging buffer.
    staged: Range<usize>,
}

pub struct Memory {
    /// One for each block of the plan.
    pub objects: Vec<Object>,
    staging: vk::Buffer,
    mapped: &'static mut [u8],
}

impl Memory {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let mut size = 0;
        let mut objects = Vec::new();
        for block in &plan.blocks {
            objects.push(Object { staged: size..size + block.size(), ..create(gpu, block)? });
            size += block.size();
        }
        let (staging, mapped) = gpu.mapped_buffer(size)?;
        Ok(Self { objects, staging, mapped })
    }

    /// The host's copy of a block.
    pub fn staged(&self, block: usize) -> &[u8] {
        &self.mapped[self.objects[block].staged.clone()]
    }

    pub fn stage(&mut self, block: usize, contents: &[u8]) {
        self.mapped[self.objects[block].staged.clone()].copy_from_slice(contents);
    }

    pub fn upload(&self, gpu: &Gpu, plan: &Plan, commands: vk::CommandBuffer) {
        let device = &gpu.device;
        for (index, (block, object)) in plan.blocks.iter().zip(&self.objects).enumerate() {
            let Storage::Image(texture) = block.storage else {
                let copy =
                    vk::BufferCopy { src_offset: object.staged.start as u64, dst_offset: 0, size: block.size() as u64 };
                unsafe { device.cmd_copy_buffer(commands, self.staging, object.buffer, &[copy]) };
                continue;
            };
            let range = whole(&texture);
            let transitions = [vk::ImageMemoryBarrier2::default()
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
                .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
                .new_layout(LAYOUT)
                .image(object.image)
                .subresource_range(range)];
            // A multisampled image cannot be copied to, so it is cleared to its first texel.
            let (words, _) = self.staged(index).as_chunks();
            let first = [0, 1, 2, 3].map(|i| u32::from_le_bytes(words[i]));
            unsafe {
                device.cmd_pipeline_barrier2(
                    commands,
                    &vk::DependencyInfo::default().image_memory_barriers(&transitions),
                );
                if texture.multisampled {
                    device.cmd_clear_color_image(
                        commands,
                        object.image,
                        LAYOUT,
                        &vk::ClearColorValue { uint32: first },
                        &[range],
                    );
                } else {
                    device.cmd_copy_buffer_to_image(
                        commands,
                        self.staging,
                        object.image,
                        LAYOUT,
                        &levels(&texture, object),
                    );
                }
            }
        }
    }

    pub fn download(&self, gpu: &Gpu, plan: &Plan, commands: vk::CommandBuffer) {
        for (index, block) in plan.observed() {
            let object = &self.objects[index];
            if let Storage::Image(texture) = block.storage {
                let copies = levels(&texture, object);
                unsafe { gpu.device.cmd_copy_image_to_buffer(commands, object.image, LAYOUT, self.staging, &copies) };
            } else {
                let copy =
                    vk::BufferCopy { src_offset: 0, dst_offset: object.staged.start as u64, size: block.size() as u64 };
                unsafe { gpu.device.cmd_copy_buffer(commands, object.buffer, self.staging, &[copy]) };
            }
        }
    }
}

fn create(gpu: &Gpu, block: &Block) -> Result<Object> {
    if let Storage::Image(texture) = block.storage {
        return create_image(gpu, &texture);
    }
    let (buffer, _) = gpu.buffer(block.size(), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
    let mut object = Object { buffer, ..Object::default() };
    if let Storage::TexelBuffer(texel) = block.storage {
        let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(texel.format).range(vk::WHOLE_SIZE);
        object.buffer_view = unsafe { gpu.device.create_buffer_view(&info, None) }?;
    }
    Ok(object)
}

fn create_image(gpu: &Gpu, texture: &Texture) -> Result<Object> {
    use vk::{ImageCreateFlags as Flags, ImageType as T, ImageViewType as V};
    let (ty, flags) = match texture.view {
        V::TYPE_1D | V::TYPE_1D_ARRAY => (T::TYPE_1D, Flags::empty()),
        V::TYPE_3D => (T::TYPE_3D, Flags::empty()),
        V::CUBE | V::CUBE_ARRAY => (T::TYPE_2D, Flags::CUBE_COMPATIBLE),
        _ => (T::TYPE_2D, Flags::empty()),
    };
    let info = vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(ty)
        .format(texture.texel.format)
        .extent(extent(texture, 0))
        .mip_levels(texture.mips)
        .array_layers(texture.layers)
        .samples(if texture.multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 })
        .usage(texture.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
    let device = &gpu.device;
    unsafe {
        let image = device.create_image(&info, None)?;
        let memory =
            gpu.allocate(device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        device.bind_image_memory(image, memory, 0)?;
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(texture.view)
            .format(texture.texel.format)
            .subresource_range(whole(texture));
        Ok(Object { image, image_view: device.create_image_view(&info, None)?, ..Object::default() })
    }
}

fn extent(texture: &Texture, mip: u32) -> vk::Extent3D {
    let [width, height, depth] = texture.mip_size(mip);
    vk::Extent3D { width, height, depth }
}

fn whole(texture: &Texture) -> vk::ImageSubresourceRange {
    let aspect = if texture.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(texture.mips).layer_count(texture.layers)
}

/// The copies between the mip levels and the staging buffer, where they follow each other.
fn levels(texture: &Texture, object: &Object) -> Vec<vk::BufferImageCopy> {
    let texel_size = texture.texel.layout().stride;
    let level = |mip| {
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(whole(texture).aspect_mask);
        vk::BufferImageCopy::default()
            .buffer_offset(object.staged.start as u64 + u64::from(texture.texels(mip) * texel_size))
            .image_subresource(layers.mip_level(mip).layer_count(texture.layers))
            .image_extent(extent(texture, mip))
    };
    (0..texture.mips).map(level).collect()
}
