//! Screenshots and timings, which need no window.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use prismc_compiler::Failure;
use prismc_driver::output::Outputs;
use sdl3::gpu::TextureFormat;

use super::viewer::Viewer;
use crate::{Drawn, Error, Picture, Result};

/// Pipelines are made and buffers begin to cycle in these.
const WARM_UP_FRAMES: u32 = 5;

pub(super) fn run(viewer: &mut Viewer<'_>) -> Result<()> {
    viewer.load()?;
    let (arguments, gpu) = (viewer.arguments, &viewer.renderer.gpu);
    let picture = gpu.picture(arguments.size, TextureFormat::R8g8b8a8Unorm)?;
    if let Some(frames) = arguments.benchmark {
        println!("{}, {}, {}x{}", gpu.name(), gpu.format().name(), arguments.size.x, arguments.size.y);
        time(viewer, &picture, WARM_UP_FRAMES, 1)?;
        let [(_, alone, _), (drawn, overlapped, processor)] =
            [time(viewer, &picture, frames, 0)?, time(viewer, &picture, frames, 1)?];
        println!("{} cubes and {} points", drawn.cubes, drawn.points);
        println!("{overlapped:.2?} a frame with two in flight, of which the processor works {processor:.2?}");
        println!("{alone:.2?} when each is waited for");
    }
    arguments.screenshot.as_ref().map_or(Ok(()), |path| screenshot(viewer, &picture, path))
}

fn screenshot(viewer: &mut Viewer<'_>, picture: &Picture, path: &str) -> Result<()> {
    viewer.show(["", ""], |renderer, frame| renderer.draw(frame, picture))?;
    let (rgba, size, mut png) = (viewer.renderer.gpu.read(picture)?, viewer.arguments.size, Vec::new());
    let encoded = PngEncoder::new(&mut png).write_image(&rgba, size.x, size.y, image::ExtendedColorType::Rgba8);
    encoded.map_err(|cause| Error::Invalid(cause.to_string()))?;
    Outputs::default().write(path, &png, &viewer.watch.paths()).map_err(|error| Failure::from(*error).into())
}

/// The mean time of a frame, simulation included, and the part of it that is not spent waiting for the device.
fn time(viewer: &mut Viewer<'_>, picture: &Picture, frames: u32, ahead: usize) -> Result<(Drawn, Duration, Duration)> {
    let (start, mut waited, mut fences, mut drawn) =
        (Instant::now(), Duration::ZERO, VecDeque::new(), Drawn::default());
    for frame in 1..=frames {
        viewer.advance(1.0 / 60.0);
        drawn = viewer.show(["", ""], |renderer, frame| renderer.draw(frame, picture))?;
        let gpu = &viewer.renderer.gpu;
        fences.push_back(gpu.fence()?);
        let (recorded, unfinished) = (Instant::now(), if frame == frames { 0 } else { ahead });
        fences.drain(..fences.len().saturating_sub(unfinished)).try_for_each(|fence| gpu.wait(fence))?;
        waited += recorded.elapsed();
    }
    Ok((drawn, start.elapsed() / frames, (start.elapsed() - waited) / frames))
}
