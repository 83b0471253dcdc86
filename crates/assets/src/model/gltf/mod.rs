//! glTF 2.0. The library parses the JSON; its readers of binary data panic on bad input, so those are here.

mod accessor;
mod animation;
mod material;
mod mesh;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use glam::{Mat4, Quat, Vec4};
use gltf_json::root::Get;
use gltf_json::validation::Checked;
use gltf_json::{Index, Root};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::scene::{Import, Instance, Joint, Scene, SceneNode};
use crate::{Error, Result};

/// Extensions that a file can require. Those that only refine shading are all that is ignored.
fn is_supported(extension: &str) -> bool {
    ["KHR_materials_", "KHR_technique"].iter().any(|family| extension.starts_with(family))
        || matches!(extension, "KHR_mesh_quantization" | "KHR_texture_transform" | "KHR_lights_punctual")
}

struct File<'a> {
    root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

pub(super) fn read(bytes: &[u8], import: &mut Import) -> Result<Scene> {
    let file = File::open(bytes, import)?;
    let mut scene = Scene { has_top_origin: true, ..Scene::default() };
    let placed = file.nodes(&mut scene)?;
    for (index, animation) in file.root.animations.iter().enumerate() {
        let clip = file.clip(animation, &placed, import);
        scene.clips.push(clip.map_err(|error| error.within(format_args!("animation {index}")))?);
    }
    if !import.wants_only_clips {
        file.instances(&placed, &mut scene, import)?;
    }
    Ok(scene)
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8], import: &mut Import) -> Result<Self> {
        let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let root = parse(prismc_base::decode(json).trim_end_matches('\0'))?;
        if let Some(extension) = root.extensions_required.iter().find(|name| !is_supported(name)) {
            return Err(error!(Unsupported, "the file requires `{extension}`, which is not supported"));
        }
        let mut load = |(index, buffer): (usize, &gltf_json::Buffer)| {
            let bytes = match buffer.uri.as_deref().map(Uri::parse).transpose()? {
                Some(Uri::Data(bytes)) => Cow::Owned(bytes),
                Some(Uri::File(path)) => Cow::Owned(import.read(&path).map_err(|error| error.within("a buffer"))?.1),
                None => Cow::Borrowed(binary.filter(|_| index == 0).unwrap_or_default()),
            };
            let (found, due) = (bytes.len() as u64, buffer.byte_length.0);
            let name = buffer
                .uri
                .as_ref()
                .filter(|uri| !uri.starts_with("data:"))
                .map_or(index.to_string(), |uri| format!("`{uri}`"));
            ensure!(found >= due, Malformed, "buffer {name} is truncated: it has {found} of {due} bytes");
            Ok(bytes)
        };
        Ok(Self { buffers: root.buffers.iter().enumerate().map(&mut load).collect::<Result<_>>()?, root })
    }

    fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let what = || std::any::type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
        self.root.get(index).ok_or_else(|| error!(Malformed, "{} {index} is out of range", what()))
    }

    /// Lists the nodes of the default scene under one root. Returns where each of the file's nodes went.
    fn nodes(&self, scene: &mut Scene) -> Result<Vec<Option<usize>>> {
        let all = &self.root.nodes;
        let children = |node: &'_ gltf_json::Node| node.children.clone().unwrap_or_default();
        let mut is_child = vec![false; all.len()];
        for child in all.iter().flat_map(children) {
            self.get(child)?;
            let is_repeated = std::mem::replace(&mut is_child[child.value()], true);
            ensure!(!is_repeated, Malformed, "node {child} has two parents, or is part of a cycle");
        }
        let tops: Vec<_> = (0..all.len() as u32).filter(|&node| !is_child[node as usize]).map(Index::new).collect();
        let mut reached = tops.clone();
        for next in 0.. {
            let Some(&node) = reached.get(next) else { break };
            reached.extend(children(self.get(node)?));
        }
        ensure!(reached.len() == all.len(), Malformed, "the nodes form a cycle");

        let chosen = self.root.scene.map(|index| self.get(index)).transpose()?.or(self.root.scenes.first());
        let mut pending: Vec<_> =
            chosen.map_or(&tops, |chosen| &chosen.nodes).iter().rev().map(|&node| (node, 0)).collect();
        let mut placed = vec![None; all.len()];
        scene.nodes.push(SceneNode::default());
        while let Some((index, parent)) = pending.pop() {
            let node = self.get(index)?;
            let is_repeated = placed[index.value()].replace(scene.nodes.len()).is_some();
            ensure!(!is_repeated, Malformed, "node {index} is in the scene twice");
            pending.extend(children(node).into_iter().rev().map(|child| (child, scene.nodes.len())));
            let transform = node.matrix.as_ref().map_or_else(|| rest(node).matrix(), Mat4::from_cols_array);
            let name = node.name.clone().unwrap_or_default();
            scene.nodes.push(SceneNode { name, parent: Some(parent), transform, instance: None });
        }
        Ok(placed)
    }

    /// Reads the meshes, skins and materials that the scene uses, each once.
    fn instances(&self, placed: &[Option<usize>], scene: &mut Scene, import: &mut Import) -> Result<()> {
        let mut surface_materials = vec![None; self.root.meshes.len()];
        let mut meshes = vec![0; self.root.meshes.len()];
        let mut skins = vec![None; self.root.skins.len()];
        for (node, &place) in self.root.nodes.iter().zip(placed) {
            if node.extensions.as_ref().is_some_and(|known| known.others.contains_key("EXT_mesh_gpu_instancing")) {
                import.leave_out("the instances of `EXT_mesh_gpu_instancing`");
            }
            let (Some(index), Some(place)) = (node.mesh, place) else { continue };
            let mesh = self.get(index)?;
            if surface_materials[index.value()].is_none() {
                let surfaces =
                    self.surfaces(mesh, import).map_err(|error| error.within(format_args!("mesh {index}")))?;
                let (surfaces, materials): (_, Vec<_>) = surfaces.into_iter().unzip();
                (meshes[index.value()], surface_materials[index.value()]) = (scene.meshes.len(), Some(materials));
                scene.meshes.push(surfaces);
            }
            if let Some(index) = node.skin {
                let skin = self.get(index)?;
                if skins[index.value()].is_none() {
                    skins[index.value()] = Some(scene.skins.len());
                    scene
                        .skins
                        .push(self.joints(skin, placed).map_err(|error| error.within(format_args!("skin {index}")))?);
                }
            }
            scene.nodes[place].instance = Some(Instance {
                mesh: meshes[index.value()],
                materials: surface_materials[index.value()].clone().unwrap_or_default(),
                skin: node.skin.and_then(|skin| skins[skin.value()]),
                transform: Mat4::IDENTITY,
            });
        }
        let mut is_used = vec![false; self.root.materials.len()];
        surface_materials.iter().flatten().flatten().flatten().for_each(|&index| is_used[index] = true);
        let mut images = vec![None; self.root.images.len()];
        for (material, is_used) in self.root.materials.iter().zip(is_used) {
            scene.materials.push(if is_used {
                self.material(material, &mut images, import)?
            } else {
                Default::default()
            });
        }
        Ok(())
    }

    fn joints(&self, skin: &gltf_json::Skin, placed: &[Option<usize>]) -> Result<Vec<Joint>> {
        let offsets =
            skin.inverse_bind_matrices.map(|index| self.accessor(index, 16..=16, skin.joints.len())).transpose()?;
        let joint = |(index, node): (usize, &Index<_>)| {
            let place = placed.get(node.value()).copied().flatten();
            let node = place.ok_or_else(|| error!(Malformed, "node {node} is a joint, and is not in the scene"))?;
            Ok(Joint {
                node,
                offset: offsets.as_ref().map_or(Mat4::IDENTITY, |offsets| Mat4::from_cols_array(&offsets.get(index))),
            })
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

fn rest(node: &gltf_json::Node) -> super::Transform {
    let rotation =
        node.rotation.map_or(Quat::IDENTITY.into(), |given| Vec4::from(given.0).normalize_or(Vec4::W).into());
    super::Transform { position: node.translation.unwrap_or_default(), rotation, scale: node.scale.unwrap_or([1.0; 3]) }
}

fn valid<T: Copy>(value: Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(error!(Malformed, "unknown {what}")),
    }
}

fn parse(json: &str) -> Result<Root> {
    /// Version 1 has maps where version 2 has lists.
    #[derive(Deserialize)]
    struct Obsolete {
        #[serde(rename = "nodes")]
        _nodes: std::collections::BTreeMap<String, IgnoredAny>,
    }
    let root = serde_json::from_str::<Root>(json).map_err(|cause| match serde_json::from_str::<Obsolete>(json) {
        Ok(_) => obsolete(),
        Err(_) => Error::malformed(cause),
    })?;
    let version = &root.asset.version;
    ensure!(version.split('.').next() == Some("2"), Unsupported, "glTF {version} is not supported, only 2.0");
    Ok(root)
}

fn obsolete() -> Error {
    error!(Unsupported, "glTF 1.0 is not supported, only 2.0")
}

/// The JSON chunk and the binary one.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = || error!(Malformed, "the GLB data is truncated");
    let words =
        |bytes: &[u8]| bytes.first_chunk::<8>().map(|&pair| bytemuck::cast::<_, [u32; 2]>(pair)).ok_or_else(truncated);
    let [version, length] = words(&bytes[4..])?;
    if version == 1 {
        return Err(obsolete());
    }
    let (mut rest, mut chunks) = (bytes.get(12..length as usize).ok_or_else(truncated)?, Vec::new());
    while !rest.is_empty() && chunks.len() < 2 {
        let [length, kind] = words(rest)?;
        let (chunk, after) = rest[8..].split_at_checked(length as usize).ok_or_else(truncated)?;
        chunks.push((kind.to_le_bytes(), chunk));
        rest = after;
    }
    let chunk = |kind: &[u8; 4]| chunks.iter().find(|chunk| chunk.0 == *kind).map(|chunk| chunk.1);
    Ok((chunk(b"JSON").ok_or_else(|| error!(Malformed, "the GLB file has no JSON chunk"))?, chunk(b"BIN\0")))
}

enum Uri {
    Data(Vec<u8>),
    File(String),
}

impl Uri {
    fn parse(uri: &str) -> Result<Self> {
        let Some(data) = uri.strip_prefix("data:") else {
            return Ok(Self::File(percent_decode_str(uri).decode_utf8_lossy().into_owned()));
        };
        let (_, encoded) =
            data.split_once(";base64,").ok_or_else(|| error!(Unsupported, "a data URI is not base64"))?;
        STANDARD_PAD_INDIFFERENT
            .decode(encoded)
            .map(Self::Data)
            .map_err(|cause| error!(Malformed, "a data URI: {cause}"))
    }
}
