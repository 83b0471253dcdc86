//! FBX and OBJ, both of which ufbx reads.

mod material;
mod mesh;
mod terminate;

use glam::Mat4;
use ufbx::{FileFormat, IndexErrorHandling, LoadOpts, WarningType};

use super::scene::{Import, Instance, Joint, Scene, SceneClip, SceneNode};
use super::{Channel, Clip, Key};
use crate::{Error, Result};

/// Deflate expands about a thousandfold at most, so more memory than this is a false size.
const MEMORY_PER_BYTE: usize = 4096;
const LEAST_MEMORY: usize = 64 << 20;

pub(super) fn read_fbx(bytes: &[u8], import: &mut Import) -> Result<Scene> {
    if !bytes.starts_with(b"Kaydara FBX Binary") {
        let text = text(bytes);
        ensure!(is_closed(&text), Malformed, "the file is truncated: it ends inside braces");
        return read(text.as_bytes(), FileFormat::Fbx, &[], import);
    }
    read(terminate::with_terminators(bytes).as_deref().unwrap_or(bytes), FileFormat::Fbx, &[], import)
}

/// ufbx takes the end of a text file for the end of whatever is open.
fn is_closed(text: &str) -> bool {
    let code =
        text.lines().filter(|line| !line.trim_start().starts_with(';')).flat_map(|line| line.split('"').step_by(2));
    let braces = code.flat_map(|code| memchr::memchr2_iter(b'{', b'}', code.as_bytes()).map(|at| code.as_bytes()[at]));
    braces.map(|brace| if brace == b'{' { 1 } else { -1 }).sum::<i64>() <= 0
}

pub(super) fn read_obj(bytes: &[u8], import: &mut Import) -> Result<Scene> {
    let obj = text(bytes);
    // ufbx would open the files itself, and only the last that is named.
    let mut libraries = String::new();
    for start in memchr::memmem::find_iter(obj.as_bytes(), "mtllib") {
        let is_first_word = matches!(obj[..start].trim_end_matches([' ', '\t']).bytes().last(), None | Some(b'\n'));
        let Some(line) = obj[start + "mtllib".len()..].lines().next().filter(|_| is_first_word) else { continue };
        // A line has either one name, which may hold spaces, or several.
        let line = line.split(" #").next().unwrap_or(line).trim().trim_matches('"');
        let is_list = line.split_whitespace().all(|word| crate::files::extension(word) == "mtl");
        for name in if is_list { line.split_whitespace().collect() } else { vec![line] } {
            match import.read_or_by_name(name) {
                Ok((_, bytes)) => libraries.extend(text(&bytes).lines().flat_map(|line| [named(line), "\n"])),
                Err(cause) => import.do_without("a material library", cause)?,
            }
        }
    }
    // ufbx does not say where a file went wrong.
    read(obj.as_bytes(), FileFormat::Obj, libraries.as_bytes(), import)
        .map_err(|error| bad_number(&obj).unwrap_or(error))
}

/// Some exporters write a material with no name, which ufbx refuses.
fn named(line: &str) -> &str {
    if line.trim() == "newmtl" { "newmtl (unnamed)" } else { line }
}

fn bad_number(obj: &str) -> Option<Error> {
    obj.lines().zip(1..).find_map(|(line, number)| {
        let mut words = line.split('#').next()?.split(|letter: char| letter.is_whitespace() || "/\\".contains(letter));
        words.next().filter(|first| matches!(*first, "v" | "vn" | "vt" | "f"))?;
        let word = words.find(|word| !word.is_empty() && word.parse::<f64>().is_err())?;
        Some(error!(Malformed, "line {number}: `{word}` is not a number"))
    })
}

/// UTF-8 whose lines end in a line feed.
fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let text = prismc_base::decode(bytes);
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

fn read(bytes: &[u8], file_format: FileFormat, libraries: &[u8], import: &mut Import) -> Result<Scene> {
    let memory_limit = (bytes.len() + libraries.len()).saturating_mul(MEMORY_PER_BYTE).saturating_add(LEAST_MEMORY);
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = |index_error_handling| LoadOpts {
        file_format,
        obj_mtl_data: libraries.into(),
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ignore_geometry: import.wants_only_clips,
        ignore_embedded: import.wants_only_clips,
        index_error_handling,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        ..LoadOpts::default()
    };
    let source = match ufbx::load_memory(bytes, options(IndexErrorHandling::AbortLoading)) {
        // Where only some faces of an OBJ mesh have normals or UVs, ufbx counts the absent ones as bad indices.
        Err(cause) if file_format == FileFormat::Obj && cause.info().starts_with(&u32::MAX.to_string()) => {
            ufbx::load_memory(bytes, options(IndexErrorHandling::NoIndex))
        }
        outcome => outcome,
    };
    let source = source.map_err(|cause| failure(&cause))?;
    for warning in &source.metadata.warnings {
        let cause = Error::malformed(&warning.description);
        match warning.type_ {
            WarningType::TruncatedArray | WarningType::BadBase64Content => return Err(cause),
            WarningType::UnknownObjDirective | WarningType::DuplicateConnection | WarningType::BadUnicode => {}
            _ => import.warn(cause),
        }
    }

    // ufbx lists the root first, and parents before their children.
    let nodes = source.nodes.iter().map(|node| SceneNode {
        name: node.element.name.to_string(),
        parent: node.parent.as_ref().map(|parent| index(&parent.element)),
        transform: matrix(&node.node_to_parent),
        instance: None,
    });
    let mut scene = Scene { nodes: nodes.collect(), ..Scene::default() };
    for stack in &source.anim_stacks {
        scene.clips.extend(clip(&source, stack)?);
    }
    if !import.wants_only_clips {
        instances(&source, &mut scene, import)?;
    }
    Ok(scene)
}

fn instances(source: &ufbx::Scene, scene: &mut Scene, import: &mut Import) -> Result<()> {
    let mut is_used = vec![false; source.materials.len()];
    for mesh in source.meshes.iter().filter(|mesh| !mesh.element.instances.is_empty()) {
        let (surfaces, slots): (Vec<_>, Vec<_>) = mesh::surfaces(mesh, import)?.into_iter().unzip();
        let skin = mesh.skin_deformers.first().filter(|skin| !skin.clusters.is_empty()).map(|skin| {
            let joints = skin.clusters.iter().map(|cluster| Joint {
                node: cluster.bone_node.as_ref().map_or(0, |node| index(&node.element)),
                offset: matrix(&cluster.geometry_to_bone),
            });
            scene.skins.push(joints.collect());
            scene.skins.len() - 1
        });
        for node in &mesh.element.instances {
            let material = |&slot: &usize| node.materials.get(slot).map(|material| index(&material.element));
            let materials: Vec<_> = slots.iter().map(material).collect();
            materials.iter().flatten().for_each(|&material| is_used[material] = true);
            let instance =
                Instance { mesh: scene.meshes.len(), materials, skin, transform: matrix(&node.geometry_to_node) };
            scene.nodes[index(&node.element)].instance = Some(instance);
        }
        scene.meshes.push(surfaces);
    }
    if !source.nurbs_surfaces.is_empty() {
        import.leave_out("NURBS surfaces");
    }
    for (material, is_used) in source.materials.iter().zip(is_used) {
        scene.materials.push(if is_used { material::convert(material, import)? } else { Default::default() });
    }
    Ok(())
}

/// Exporters write a take that animates nothing into static files too; that is no clip.
fn clip(source: &ufbx::Scene, stack: &ufbx::AnimStack) -> Result<Option<SceneClip>> {
    let mut values = stack.layers.iter().flat_map(|layer| &layer.anim_values);
    if !values.any(|value| value.curves.iter().any(Option::is_some)) {
        return Ok(None);
    }
    let options = ufbx::BakeOpts { trim_start_time: true, ..Default::default() };
    let baked = ufbx::bake_anim(source, &stack.anim, options).map_err(|cause| failure(&cause))?;
    let mut clip = Clip { name: stack.element.name.to_string(), ..Clip::default() };
    if source.settings.frames_per_second > 0.0 {
        clip.ticks_per_second = source.settings.frames_per_second as f32;
    }
    let ticks = |seconds: f64| (seconds * f64::from(clip.ticks_per_second)) as f32;
    let duration =
        ticks(if baked.playback_duration > 0.0 { baked.playback_duration } else { baked.key_time_max.max(0.0) });
    let vectors = |keys: &[ufbx::BakedVec3]| {
        keys.iter().map(|key| Key { time: ticks(key.time), value: vector(key.value) }).collect()
    };
    let channels = baked.nodes.iter().map(|node| {
        let rotations = node.rotation_keys.iter().map(|&ufbx::BakedQuat { time, value, .. }| Key {
            time: ticks(time),
            value: [value.x, value.y, value.z, value.w].map(|part| part as f32),
        });
        let (positions, scales) = (vectors(&node.translation_keys), vectors(&node.scale_keys));
        (node.typed_id as usize, Channel { positions, rotations: rotations.collect(), scales, ..Channel::default() })
    });
    let channels = channels.collect();
    Ok(Some((Clip { duration, ..clip }, channels)))
}

fn failure(cause: &ufbx::Error) -> Error {
    let description = cause.description.to_lowercase();
    match cause.info() {
        _ if cause.type_ == ufbx::ErrorType::Unknown => error!(Malformed, "the data is truncated or malformed"),
        "" => error!(Malformed, "{description}"),
        info => error!(Malformed, "{description}: {info}"),
    }
}

/// An element's place in the scene's list of its kind.
fn index(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> [f32; 3] {
    [x, y, z].map(|part| part as f32)
}

fn matrix(m: &ufbx::Matrix) -> Mat4 {
    let columns =
        [m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13, m.m23, 1.0];
    Mat4::from_cols_array(&columns.map(|part| part as f32))
}
