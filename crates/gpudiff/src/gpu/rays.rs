//! A small fixed scene, and ray-tracing pipelines with their shader tables.

use anyhow::{Context, Result, ensure};
use ash::vk::{self, ShaderStageFlags as S};

use super::device::Gpu;

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const BOX: [f32; 6] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];

/// Where each kind of shader record lies.
pub struct ShaderTable {
    pub generation: vk::StridedDeviceAddressRegionKHR,
    pub miss: vk::StridedDeviceAddressRegionKHR,
    pub hit: vk::StridedDeviceAddressRegionKHR,
    pub callable: vk::StridedDeviceAddressRegionKHR,
}

/// Two instances, neither opaque:
/// 0. id 7, mask 1, hit group 0: the unit triangle in the xy plane, scaled by 2 and moved to z = 4;
/// 1. id 9, mask 2, hit group 1: the unit box, moved to x = 8 and z = 2.
pub fn scene(gpu: &Gpu) -> Result<vk::AccelerationStructureKHR> {
    use vk::{AccelerationStructureGeometryDataKHR as Data, GeometryTypeKHR as Kind};
    ensure!(gpu.has_extension(ash::khr::acceleration_structure::NAME), "the device has no acceleration structures");
    let input =
        |bytes: &[u8]| Ok::<_, anyhow::Error>(vk::DeviceOrHostAddressConstKHR { device_address: upload(gpu, bytes)? });
    let floats = |values: &[f32]| input(&values.iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>());
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(floats(&TRIANGLE)?)
        .vertex_stride(12)
        .max_vertex(2)
        .index_type(vk::IndexType::NONE_KHR);
    let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(floats(&BOX)?).stride(24);
    let instance = |structure, id, group: u32, scale, [x, z]: [f32; 2]| {
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(structure);
        let device_handle = unsafe { gpu.acceleration.get_acceleration_structure_device_address(&info) };
        let matrix = [scale, 0.0, 0.0, x, 0.0, scale, 0.0, 0.0, 0.0, 0.0, scale, z];
        vk::AccelerationStructureInstanceKHR {
            transform: vk::TransformMatrixKHR { matrix },
            instance_custom_index_and_mask: vk::Packed24_8::new(id, 1 << group),
            instance_shader_binding_table_record_offset_and_flags: vk::Packed24_8::new(group, 0),
            acceleration_structure_reference: vk::AccelerationStructureReferenceKHR { device_handle },
        }
    };
    let list = [
        instance(build(gpu, Kind::TRIANGLES, Data { triangles }, 1)?, 7, 0, 2.0, [0.0, 4.0]),
        instance(build(gpu, Kind::AABBS, Data { aabbs }, 1)?, 9, 1, 1.0, [8.0, 2.0]),
    ];
    // SAFETY: an instance is plain data without padding.
    let bytes = unsafe { std::slice::from_raw_parts(list.as_ptr().cast(), size_of_val(&list)) };
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input(bytes)?);
    build(gpu, Kind::INSTANCES, Data { instances }, list.len() as u32)
}

/// A pipeline with the miss and callable shaders in their given order, and two hit groups: one for triangles, and one
/// that adds the intersection shader. Both take the first closest-hit and any-hit shader.
pub fn pipeline(
    gpu: &Gpu,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo],
) -> Result<(vk::Pipeline, ShaderTable)> {
    use vk::RayTracingShaderGroupTypeKHR as Kind;
    ensure!(gpu.has_extension(ash::khr::ray_tracing_pipeline::NAME), "the device has no ray-tracing pipelines");
    let all = |wanted: S| (0..).zip(stages).filter(move |(_, stage)| stage.stage == wanted).map(|(index, _)| index);
    let first = |wanted| all(wanted).next().unwrap_or(vk::SHADER_UNUSED_KHR);
    let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .general_shader(vk::SHADER_UNUSED_KHR)
        .closest_hit_shader(vk::SHADER_UNUSED_KHR)
        .any_hit_shader(vk::SHADER_UNUSED_KHR)
        .intersection_shader(vk::SHADER_UNUSED_KHR);
    let general = |wanted| all(wanted).map(|index| empty.general_shader(index)).collect::<Vec<_>>();
    let hit = empty.closest_hit_shader(first(S::CLOSEST_HIT_KHR)).any_hit_shader(first(S::ANY_HIT_KHR));
    let mut hits = vec![hit.ty(Kind::TRIANGLES_HIT_GROUP)];
    hits.extend(all(S::INTERSECTION_KHR).map(|index| hit.ty(Kind::PROCEDURAL_HIT_GROUP).intersection_shader(index)));
    let kinds = [general(S::RAYGEN_KHR), general(S::MISS_KHR), hits, general(S::CALLABLE_KHR)];
    let groups = kinds.concat();
    let info = vk::RayTracingPipelineCreateInfoKHR::default()
        .stages(stages)
        .groups(&groups)
        .max_pipeline_ray_recursion_depth(2.min(gpu.ray_limits.max_ray_recursion_depth))
        .layout(layout);
    let (now, cache) = (vk::DeferredOperationKHR::null(), vk::PipelineCache::null());
    let created = unsafe { gpu.ray_tracing.create_ray_tracing_pipelines(now, cache, &[info], None) };
    let handle = *created.map_err(|(_, error)| error)?.first().context("no pipeline")?;

    let (stride, mut next) = (gpu.ray_limits.shader_group_handle_size, 0);
    let [generation, miss, hit, callable] = kinds.map(|kind| -> Result<_> {
        let (start, count) = (next, kind.len() as u32);
        next += count;
        if count == 0 {
            return Ok(vk::StridedDeviceAddressRegionKHR::default());
        }
        let size = (count * stride) as usize;
        let records = unsafe { gpu.ray_tracing.get_ray_tracing_shader_group_handles(handle, start, count, size) }?;
        Ok(vk::StridedDeviceAddressRegionKHR {
            device_address: upload(gpu, &records)?,
            stride: stride.into(),
            size: size as u64,
        })
    });
    Ok((handle, ShaderTable { generation: generation?, miss: miss?, hit: hit?, callable: callable? }))
}

/// Builds a structure of one geometry with `count` primitives or instances.
fn build(
    gpu: &Gpu,
    kind: vk::GeometryTypeKHR,
    data: vk::AccelerationStructureGeometryDataKHR,
    count: u32,
) -> Result<vk::AccelerationStructureKHR> {
    use vk::AccelerationStructureTypeKHR as Level;
    let level = if kind == vk::GeometryTypeKHR::INSTANCES { Level::TOP_LEVEL } else { Level::BOTTOM_LEVEL };
    let once = vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION;
    let geometries = [vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data).flags(once)];
    let build = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
    let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
    unsafe { gpu.acceleration.get_acceleration_structure_build_sizes(on_device, &build, &[count], &mut sizes) };
    let size = sizes.acceleration_structure_size;
    let (buffer, _) = gpu.buffer(size as usize, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
    let scratch =
        vk::DeviceOrHostAddressKHR { device_address: upload(gpu, &vec![0; sizes.build_scratch_size as usize])? };
    let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(buffer).size(size).ty(level);
    let commands = gpu.command_buffer()?;
    unsafe {
        let structure = gpu.acceleration.create_acceleration_structure(&info, None)?;
        let builds = [build.dst_acceleration_structure(structure).scratch_data(scratch)];
        let ranges = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)];
        gpu.device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        gpu.acceleration.cmd_build_acceleration_structures(commands, &builds, &[&ranges]);
        gpu.barrier(commands);
        gpu.finish(commands)?;
        Ok(structure)
    }
}

/// The address of a new buffer that holds `bytes`.
fn upload(gpu: &Gpu, bytes: &[u8]) -> Result<vk::DeviceAddress> {
    let (buffer, mapped) = gpu.mapped_buffer(bytes.len())?;
    mapped.copy_from_slice(bytes);
    Ok(unsafe { gpu.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer)) })
}
