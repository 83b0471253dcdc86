//! The calls of SDL that the `sdl3` crate does not wrap.
#![allow(unsafe_code)]

use std::ffi::CStr;

use sdl3::gpu::{CommandBuffer, CopyPass, Device, Texture, TextureFormat, TransferBuffer};
use sdl3::video::Window;
use sdl3_sys::gpu::{
    SDL_DownloadFromGPUTexture, SDL_GPUTextureFormat, SDL_GPUTextureFormatTexelBlockSize, SDL_GPUTextureRegion,
    SDL_GPUTextureTransferInfo, SDL_GetGPUDeviceProperties, SDL_PROP_GPU_DEVICE_NAME_STRING,
    SDL_PushGPUComputeUniformData, SDL_PushGPUFragmentUniformData, SDL_PushGPUVertexUniformData,
    SDL_ReleaseWindowFromGPUDevice,
};
use sdl3_sys::properties::SDL_GetStringProperty;

use super::program::Recorder;

/// Pushes a block whose size is known only at run time.
pub(super) fn push_uniforms(commands: &CommandBuffer, stage: Recorder<'_>, slot: u32, bytes: &[u8]) {
    let push = match stage {
        Recorder::Vertex(_) => SDL_PushGPUVertexUniformData,
        Recorder::Pixel(_) => SDL_PushGPUFragmentUniformData,
        Recorder::Compute(_) => SDL_PushGPUComputeUniformData,
    };
    // SAFETY: the command buffer has not been submitted, and SDL copies the bytes before it returns.
    unsafe { push(commands.raw(), slot, bytes.as_ptr().cast(), bytes.len() as u32) }
}

/// Copies the first level of a texture, which `destination` must have room for.
pub(super) fn download(pass: &CopyPass, texture: &Texture<'_>, destination: &TransferBuffer) {
    let (w, h) = (texture.width(), texture.height());
    let source = SDL_GPUTextureRegion { texture: texture.raw(), w, h, d: 1, ..Default::default() };
    let destination = SDL_GPUTextureTransferInfo { transfer_buffer: destination.raw(), ..Default::default() };
    // SAFETY: the pass is open, both resources are alive, and the region is the texture's own size.
    unsafe { SDL_DownloadFromGPUTexture(pass.raw(), &source, &destination) }
}

pub(super) fn texel_bytes(format: TextureFormat) -> usize {
    // SAFETY: this only looks up a number.
    unsafe { SDL_GPUTextureFormatTexelBlockSize(SDL_GPUTextureFormat(format as i32)) as usize }
}

pub(super) fn release(device: &Device, window: &Window) {
    // SAFETY: both are alive, and SDL ignores a window that was not claimed.
    unsafe { SDL_ReleaseWindowFromGPUDevice(device.raw(), window.raw()) }
}

pub(super) fn name(device: &Device) -> String {
    // SAFETY: the device owns its properties, and with a default the result is never null.
    let name = unsafe {
        let properties = SDL_GetGPUDeviceProperties(device.raw());
        CStr::from_ptr(SDL_GetStringProperty(properties, SDL_PROP_GPU_DEVICE_NAME_STRING, c"unnamed".as_ptr()))
    };
    name.to_string_lossy().into_owned()
}
