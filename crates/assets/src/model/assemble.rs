//! From a scene to a model: options, baking, merging, the skeleton and the clips.

use glam::{Mat4, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::{Budget, Import, Instance, Joint, Scene, SceneNode, Surface};
use super::{
    Body, Bone, Channel, Clip, ImportOptions, Imported, MAX_BONES, Mesh, Model, Node, Object, Skeleton, Transform, fbx,
    gltf,
};
use crate::material::SKINNED_SHADER;
use crate::store::Asset;
use crate::{Loader, Result, files};

pub(crate) fn import(loader: &mut Loader, path: &str, options: &ImportOptions) -> Result<Imported> {
    let transform = options.transform()?;
    let mut import = Import::new(loader, path, options.strict, false);
    let mut scene = read(&mut import)?;
    let mut rig = (!scene.clips.is_empty() || !scene.skins.is_empty()).then(|| Rig::new(&scene.nodes));
    let parts = parts(&mut scene, rig.as_mut())?;

    let mut model = Model { name: files::stem(path).to_owned(), ..Model::default() };
    if let Some(rig) = rig {
        let skeleton = rig.finish(&scene.nodes);
        model.clips = clips(&mut scene, &skeleton, &mut import)?;
        model.skeleton = Some(skeleton);
    }
    let flips_uvs = options.flip_uvs != scene.has_top_origin;
    let mut material_indices = FxHashMap::default();
    for Part { node, material, has_bones, mut surface } in parts {
        let material = *material_indices.entry((material, has_bones)).or_insert_with(|| {
            let mut material = material.map(|index| scene.materials[index].clone()).unwrap_or_default();
            if has_bones {
                material.shader = SKINNED_SHADER.to_owned();
            }
            if flips_uvs {
                material.uv_offset[1] = 1.0 - material.uv_tiling[1] - material.uv_offset[1];
            }
            model.materials.push(material);
            model.materials.len() as u32 - 1
        });
        options.flip(&mut surface, flips_uvs);
        let (name, mesh) = (surface.name, Mesh::new(surface.vertices, surface.indices));
        let is_finite = [mesh.bounds.min, mesh.bounds.max].as_flattened().iter().all(|bound| bound.is_finite());
        ensure!(is_finite, Malformed, "the transform of mesh `{name}` gives positions that are not finite");
        model.objects.push(Object {
            name,
            transform,
            material,
            collider: options.colliders.then_some(mesh.bounds),
            body: options.colliders.then_some(Body::Static),
            mesh,
            animator: has_bones && !model.clips.is_empty(),
            node: (model.skeleton.is_some() && !has_bones).then_some(node as u32),
        });
    }
    if model.objects.is_empty() && model.skeleton.is_none() {
        ensure!(!scene.meshes.is_empty(), Malformed, "the file has no meshes and no animations");
        import.warn(error!(Invalid, "the model has no triangles"));
    }
    model.materials.iter().try_for_each(Asset::validate)?;
    Ok(Imported { model, images: import.images })
}

pub(crate) fn import_clips(loader: &mut Loader, path: &str, skeleton: &Skeleton) -> Result<Vec<Clip>> {
    let mut import = Import::new(loader, path, false, true);
    let mut scene = read(&mut import)?;
    ensure!(!scene.clips.is_empty(), Invalid, "the file has no clips");
    for (clip, _) in &mut scene.clips {
        // These are what tools call a clip when its author has not named it.
        if clip.name.is_empty() || ["Armature", "mixamo", "Animation"].iter().any(|word| clip.name.contains(word)) {
            clip.name = files::stem(path).to_owned();
        }
    }
    let clips = clips(&mut scene, skeleton, &mut import)?;
    let has_match = clips.iter().any(|clip| !clip.channels.is_empty());
    ensure!(has_match, Invalid, "no channel names a node of the skeleton");
    Ok(clips)
}

fn read(import: &mut Import) -> Result<Scene> {
    let bytes = import.loader.read(import.path)?;
    let mut scene = match files::extension(import.path).as_str() {
        "gltf" | "glb" => gltf::read(&bytes, import),
        "fbx" => fbx::read_fbx(&bytes, import),
        "obj" => fbx::read_obj(&bytes, import),
        _ => Err(error!(Unsupported, "unknown extension; expected .gltf, .glb, .fbx, .obj or a serialised model")),
    }?;
    scene.nodes[0].name = "RootNode".to_owned();
    for (index, SceneNode { name, transform, .. }) in scene.nodes.iter_mut().enumerate() {
        if name.is_empty() {
            *name = format!("Node_{index}");
        }
        ensure!(transform.is_finite(), Malformed, "the transform of node `{name}` is not finite");
    }
    // Channels and bones find their nodes by name. The root is ours, so it is the last to keep its own.
    let (root, others) = scene.nodes.split_at_mut(1);
    make_unique(others.iter_mut().chain(root).map(|node| &mut node.name).collect());
    Ok(scene)
}

/// Repeated names get `_1`, `_2` and so on.
fn make_unique(names: Vec<&mut String>) {
    let mut taken: FxHashSet<String> = names.iter().map(|name| (*name).clone()).collect();
    let mut suffixes = FxHashMap::<String, u32>::default();
    for name in names {
        let Some(suffix) = suffixes.get_mut(name) else {
            suffixes.insert(name.clone(), 0);
            continue;
        };
        *name = loop {
            *suffix += 1;
            let candidate = format!("{name}_{suffix}");
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
    }
}

/// The scene's clips, with the channels whose nodes `skeleton` has.
fn clips(scene: &mut Scene, skeleton: &Skeleton, import: &mut Import) -> Result<Vec<Clip>> {
    let bones: FxHashMap<_, _> = skeleton.nodes.iter().map(|node| (&node.name, node.bone)).collect();
    let mut clips = Vec::new();
    for (index, (mut clip, channels)) in scene.clips.drain(..).enumerate() {
        if clip.name.is_empty() {
            clip.name = format!("Animation_{index}");
        }
        for (node, channel) in channels {
            let node = &scene.nodes[node].name;
            match bones.get(node) {
                Some(&bone) => clip.channels.push(Channel { node: node.clone(), bone, ..channel }),
                None => import.warn(error!(Invalid, "the skeleton has no node `{node}`, so its channel is left out")),
            }
        }
        clip.validate()?;
        clips.push(clip);
    }
    make_unique(clips.iter_mut().map(|clip| &mut clip.name).collect());
    Ok(clips)
}

/// The triangles of one node that have one material.
struct Part {
    node: usize,
    material: Option<usize>,
    has_bones: bool,
    surface: Surface,
}

/// Without a rig, node transforms are baked into the vertices.
fn parts(scene: &mut Scene, mut rig: Option<&mut Rig>) -> Result<Vec<Part>> {
    let Scene { nodes, meshes, skins, has_top_origin, .. } = scene;
    let completed: Vec<_> = meshes.par_iter_mut().flatten().map(|surface| surface.complete(*has_top_origin)).collect();
    completed.into_iter().collect::<Result<()>>()?;

    let (mut uses, mut budget) = (vec![0; meshes.len()], Budget::default());
    for instance in nodes.iter().filter_map(|node| node.instance.as_ref()) {
        uses[instance.mesh] += 1;
        meshes[instance.mesh]
            .iter()
            .try_for_each(|surface| budget.spend(surface.vertices.len(), surface.indices.len()))?;
    }
    let (mut placements, mut parts) = (Vec::<Mat4>::new(), Vec::<Part>::new());
    for (node, SceneNode { name, parent, transform, instance }) in nodes.iter().enumerate() {
        placements.push(parent.map_or(*transform, |parent| placements[parent] * *transform));
        let Some(Instance { mesh, materials, skin, transform }) = instance else { continue };
        uses[*mesh] -= 1;
        let surfaces = if uses[*mesh] == 0 { std::mem::take(&mut meshes[*mesh]) } else { meshes[*mesh].clone() };
        let (first, mut known) = (parts.len(), FxHashMap::<_, (usize, bool)>::default());
        for (mut surface, &material) in surfaces.into_iter().zip(materials) {
            let is_weighted = surface.vertices.iter().any(|vertex| vertex.bone_ids[0] >= 0);
            let has_bones = is_weighted && skin.is_some();
            match (rig.as_deref_mut(), skin) {
                (Some(rig), Some(skin)) if is_weighted => rig.bind(&mut surface, &skins[*skin], nodes)?,
                (Some(_), _) => surface.transform(*transform),
                (None, _) => surface.transform(placements[node] * *transform),
            }
            if is_weighted && !has_bones {
                surface
                    .vertices
                    .iter_mut()
                    .for_each(|vertex| (vertex.bone_ids, vertex.bone_weights) = ([-1; 4], [0.0; 4]));
            }
            let (index, is_merged) =
                known.entry((material, has_bones, surface.has_uvs)).or_insert((parts.len(), false));
            if let Some(part) = parts.get_mut(*index) {
                part.surface.append(surface);
                *is_merged = true;
                continue;
            }
            if surface.name.is_empty() {
                surface.name = format!("{name}_Mesh{}", parts.len() - first);
            }
            parts.push(Part { node, material, has_bones, surface });
        }
        known.into_values().filter(|(_, is_merged)| *is_merged).for_each(|(index, _)| parts[index].surface.join());
    }
    Ok(parts)
}

/// A skeleton that gains bones as skins are met.
struct Rig {
    joints: Vec<Joint>,
    /// The first bone of each node.
    bones: Vec<Option<usize>>,
}

impl Rig {
    fn new(nodes: &[SceneNode]) -> Self {
        Self { joints: Vec::new(), bones: vec![None; nodes.len()] }
    }

    /// Makes the surface's bone ids the skeleton's.
    ///
    /// Meshes that share bones need not share a space, but a bone has one offset. So a later mesh is moved to the space
    /// of the first, and only a node that was bound in two different poses becomes two bones.
    fn bind(&mut self, surface: &mut Surface, skin: &[Joint], nodes: &[SceneNode]) -> Result<()> {
        let shared = skin.iter().find_map(|joint| Some((self.joints[self.bones[joint.node]?].offset, joint.offset)));
        let to_shared = shared.filter(|&(first, own)| !is_near(first, own)).map(|(first, own)| first.inverse() * own);
        let to_shared = to_shared.filter(|matrix| matrix.inverse().is_finite()).unwrap_or_default();
        surface.transform(to_shared);
        let from_shared = to_shared.inverse();

        let mut ids = Vec::new();
        for &Joint { node, offset } in skin {
            ensure!(offset.is_finite(), Malformed, "the offset of bone `{}` is not finite", nodes[node].name);
            let offset = offset * from_shared;
            let known = self.joints.iter().position(|joint| joint.node == node && is_near(joint.offset, offset));
            let id = known.unwrap_or_else(|| {
                self.joints.push(Joint { node, offset });
                self.joints.len() - 1
            });
            ensure!(id < MAX_BONES, TooLarge, "the skeleton has more than {MAX_BONES} bones");
            self.bones[node].get_or_insert(id);
            ids.push(id as i32);
        }
        for id in surface.vertices.iter_mut().flat_map(|vertex| &mut vertex.bone_ids).filter(|id| **id >= 0) {
            let missing = || error!(Malformed, "mesh `{}` uses joint {id} of a skin of {}", surface.name, ids.len());
            *id = *ids.get(*id as usize).ok_or_else(missing)?;
        }
        Ok(())
    }

    fn finish(self, scene_nodes: &[SceneNode]) -> Skeleton {
        let (mut nodes, mut bones_above) = (Vec::<Node>::new(), Vec::new());
        for (index, SceneNode { name, parent, transform, .. }) in scene_nodes.iter().enumerate() {
            let bone = self.bones[index].map_or(-1, |id| id as i32);
            nodes.push(Node {
                name: name.clone(),
                transform: transform.to_cols_array_2d(),
                bone,
                children: Vec::new(),
            });
            bones_above.push(parent.map_or(-1, |parent| {
                nodes[parent].children.push(index as u32);
                if nodes[parent].bone >= 0 { nodes[parent].bone } else { bones_above[parent] }
            }));
        }
        let bones = self.joints.iter().zip(0..).map(|(&Joint { node, offset }, id)| Bone {
            name: nodes[node].name.clone(),
            id,
            parent: bones_above[node],
            offset: offset.to_cols_array_2d(),
        });
        Skeleton { bones: bones.collect(), root_inverse: scene_nodes[0].transform.inverse().to_cols_array_2d(), nodes }
    }
}

/// Whether two offsets differ only by rounding. The axes and the translation each have their own scale.
fn is_near(a: Mat4, b: Mat4) -> bool {
    let axis = a.x_axis.length();
    let is_close = |a: Vec4, b: Vec4| a.distance(b) <= 1e-4 * a.truncate().length().max(axis);
    (0..4).all(|column| is_close(a.col(column), b.col(column)))
}

impl ImportOptions {
    fn transform(&self) -> Result<Transform> {
        let rotation = Vec4::from(self.rotation).try_normalize().map(Vec4::into);
        let rotation = rotation.ok_or_else(|| error!(Invalid, "the rotation must be a quaternion that is not zero"))?;
        ensure!(self.scale.is_normal(), Invalid, "the scale must be finite and not zero");
        ensure!(self.position.iter().all(|part| part.is_finite()), Invalid, "the position must be finite");
        Ok(Transform { position: self.position, rotation, scale: [self.scale; 3] })
    }

    fn flip(&self, surface: &mut Surface, flips_uvs: bool) {
        if flips_uvs && surface.has_uvs {
            surface.vertices.iter_mut().for_each(|vertex| vertex.uv[1] = 1.0 - vertex.uv[1]);
        }
        if self.flip_normals {
            for vertex in &mut surface.vertices {
                // The handedness changes too, so that the bitangent still points up the image.
                (vertex.normal, vertex.tangent[3]) = (vertex.normal.map(|part| -part), -vertex.tangent[3]);
            }
        }
        if self.flip_winding {
            surface.flip_winding();
        }
    }
}
