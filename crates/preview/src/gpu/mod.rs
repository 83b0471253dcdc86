//! SDL's GPU device, and the making, filling and reading of its resources.

pub(crate) mod pipeline;
pub(crate) mod program;
mod raw;
pub(crate) mod stand_in;
pub(crate) mod texture;

use std::cell::Cell;
use std::ops::Range;

use bytemuck::Pod;
use prismc_formats::Format;
use sdl3::VideoSubsystem;
use sdl3::gpu::{
    Buffer, BufferRegion, BufferUsageFlags, CopyPass, Device, Fence, ShaderFormat, TransferBuffer,
    TransferBufferLocation, TransferBufferUsage,
};
use sdl3::video::Window;

use crate::{Error, Result};

/// What prismc can give a device, the best first.
const FORMATS: [(ShaderFormat, Format); 4] = [
    (ShaderFormat::SPIRV, Format::Spirv),
    (ShaderFormat::DXIL, Format::Dxil),
    (ShaderFormat::DXBC, Format::Dxbc),
    (ShaderFormat::MSL, Format::Msl),
];

/// Drop every resource before this.
pub struct Gpu {
    pub(crate) device: Device,
    formats: (ShaderFormat, Format),
    created: Cell<usize>,
    /// The device needs it to the end.
    _video: VideoSubsystem,
}

impl Gpu {
    /// `validates` turns on SDL's checks and the API's validation layer.
    pub fn new(video: &VideoSubsystem, validates: bool) -> Result<Self> {
        let offered = FORMATS.iter().fold(ShaderFormat::INVALID, |offered, format| offered | format.0);
        let device = Device::new(offered, validates)?;
        let wanted = FORMATS.into_iter().find(|format| device.get_shader_formats() & format.0 == format.0);
        let formats = wanted.expect("SDL picks a device that takes an offered format");
        Ok(Self { device, formats, created: Cell::new(0), _video: video.clone() })
    }

    pub fn name(&self) -> String {
        raw::name(&self.device)
    }

    /// The format that shaders are compiled to for this device.
    pub fn format(&self) -> Format {
        self.formats.1
    }

    /// Gives a window a swapchain, until it is [released](Self::release).
    pub fn claim(&self, window: &Window) -> Result<()> {
        Ok(self.device.clone().with_window(window).map(drop)?)
    }

    pub fn release(&self, window: &Window) {
        raw::release(&self.device, window);
    }

    /// How many buffers, textures, samplers, shaders and pipelines have been made.
    pub fn resources_created(&self) -> usize {
        self.created.get()
    }

    fn count<T>(&self, resource: Result<T, sdl3::Error>) -> Result<T> {
        self.created.set(self.created.get() + 1);
        Ok(resource?)
    }

    /// Signals when the device has done all that was submitted so far.
    pub fn fence(&self) -> Result<Fence> {
        Ok(self.device.acquire_command_buffer()?.submit_and_acquire_fence(&self.device)?)
    }

    pub fn wait(&self, fence: Fence) -> Result<()> {
        Ok(self.device.wait_fences(true, &[fence])?)
    }

    pub(crate) fn buffer<T: Pod>(&self, usage: BufferUsageFlags, items: &[T]) -> Result<Buffer> {
        let stream = self.stream::<T>(usage, items.len())?;
        self.copy(|pass| stream.replace(self, pass, items))?;
        Ok(stream.buffer)
    }

    pub(crate) fn stream<T>(&self, usage: BufferUsageFlags, capacity: usize) -> Result<Stream> {
        // SDL has no buffer of under four bytes.
        let staging = self.transfer_buffer(TransferBufferUsage::UPLOAD, (capacity * size_of::<T>()).max(4))?;
        let buffer = self.count(self.device.create_buffer().with_usage(usage).with_size(staging.len()).build())?;
        Ok(Stream { staging, buffer })
    }

    fn transfer_buffer(&self, usage: TransferBufferUsage, bytes: usize) -> Result<TransferBuffer> {
        Error::check_capacity("bytes in one resource", bytes, i32::MAX as usize)?;
        self.count(self.device.create_transfer_buffer().with_usage(usage).with_size(bytes as u32).build())
    }

    /// Submits one pass of copies.
    pub(crate) fn copy<T>(&self, record: impl FnOnce(&CopyPass) -> T) -> Result<T> {
        let commands = self.device.acquire_command_buffer()?;
        let pass = self.device.begin_copy_pass(&commands)?;
        let result = record(&pass);
        self.device.end_copy_pass(pass);
        commands.submit()?;
        Ok(result)
    }
}

/// A buffer that is written again and again, through one transfer buffer. Both cycle, so no write waits for a frame.
pub(crate) struct Stream {
    staging: TransferBuffer,
    pub buffer: Buffer,
}

impl Stream {
    /// `fill` gives the ranges of items that it wrote. The rest of the buffer becomes undefined.
    pub fn write<T: Pod, const N: usize>(
        &self,
        gpu: &Gpu,
        pass: &CopyPass,
        fill: impl FnOnce(&mut [T]) -> [Range<usize>; N],
    ) {
        let mut mapped = self.staging.map::<T>(&gpu.device, true);
        let written = fill(mapped.mem_mut());
        mapped.unmap();
        for (index, range) in written.into_iter().filter(|range| !range.is_empty()).enumerate() {
            let [offset, size] = [range.start, range.len()].map(|items| (items * size_of::<T>()) as u32);
            let source = TransferBufferLocation::new().with_transfer_buffer(&self.staging).with_offset(offset);
            let region = BufferRegion::new().with_buffer(&self.buffer).with_offset(offset).with_size(size);
            pass.upload_to_gpu_buffer(source, region, index == 0);
        }
    }

    pub fn replace<T: Pod>(&self, gpu: &Gpu, pass: &CopyPass, items: &[T]) {
        self.write(gpu, pass, |room| {
            room[..items.len()].copy_from_slice(items);
            [0..items.len(); 1]
        });
    }
}
