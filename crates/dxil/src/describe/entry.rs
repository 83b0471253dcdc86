//! Entry points: their signatures, their stage's state and their dependence tables.

use prismc_abi::{Domain, InputPrimitive, Partitioning, Stage, Topology};
use prismc_container::{Format, SignatureElement, SignatureKind, Signatures};
use prismc_ir::EntryPoint;

use super::{Describer, Items};
use crate::codes::{component, semantic_kind, shader_kind};
use crate::dependence::{PATCH, words};
use crate::features::Features;
use crate::llvm::{Meta, Ty, Val};
use crate::program::{Shader, tests_early};

mod tag {
    pub const FLAGS: u32 = 0;
    pub const GEOMETRY: u32 = 1;
    pub const DOMAIN: u32 = 2;
    pub const HULL: u32 = 3;
    pub const THREADS: u32 = 4;
    pub const AUTOMATIC_SPACE: u32 = 5;
    pub const PAYLOAD_BYTES: u32 = 6;
    pub const ATTRIBUTE_BYTES: u32 = 7;
    pub const KIND: u32 = 8;
    pub const MESH: u32 = 9;
    pub const AMPLIFICATION: u32 = 10;
    pub const WAVE_SIZE: u32 = 11;
    pub const ROOT_SIGNATURE: u32 = 12;
    pub const WAVE_SIZE_RANGE: u32 = 23;

    pub const STREAM: u32 = 0;
    pub const INDEXED_COLUMNS: u32 = 2;
    pub const USED_COLUMNS: u32 = 3;
}

const RANGED_WAVE_MODEL: u8 = 8;
const DEFAULT_TESS_FACTOR: f32 = 64.0;

/// The input primitive, the mask of streams and the output topology.
pub fn geometry_state(entry: &EntryPoint, signatures: &Signatures) -> [u32; 3] {
    let primitive = match entry.input_primitive {
        Some(InputPrimitive::LineAdjacency) => 6,
        Some(InputPrimitive::TriangleAdjacency) => 7,
        Some(primitive) => primitive.vertices(),
        None => 7 + entry.input_control_points,
    };
    let streams = signatures.list(SignatureKind::Output).iter().fold(1, |mask, element| mask | 1 << element.stream);
    let topology = match entry.attributes.topology {
        Some(Topology::Point) => 1,
        Some(Topology::Line) => 3,
        _ => 5,
    };
    [primitive, streams, topology]
}

/// The domain, the partitioning and the output primitive.
pub fn tessellation_state(entry: &EntryPoint) -> [u32; 3] {
    let domain = match entry.attributes.domain {
        Some(Domain::Isoline) => 1,
        Some(Domain::Triangle) => 2,
        _ => 3,
    };
    let partitioning = match entry.attributes.partitioning {
        Some(Partitioning::Pow2) => 2,
        Some(Partitioning::FractionalOdd) => 3,
        Some(Partitioning::FractionalEven) => 4,
        _ => 1,
    };
    let primitive = match entry.attributes.topology {
        Some(Topology::Line) => 2,
        Some(Topology::TriangleCw) => 3,
        Some(Topology::TriangleCcw) => 4,
        _ => 1,
    };
    [domain, partitioning, primitive]
}

/// Of a hull shader. One that reads no patch takes the smallest.
pub fn input_control_points(entry: &EntryPoint) -> u32 {
    entry.input_control_points.max(1)
}

/// The least and the greatest.
pub fn wave_sizes(entry: &EntryPoint) -> Option<[u32; 2]> {
    entry.attributes.wave_size.map(|[least, most, _]| [least, most.max(least)])
}

impl Describer<'_> {
    pub(super) fn entry_points(&mut self, resources: Meta) {
        let (is_library, shaders) = (self.summary.model.is_library, std::mem::take(&mut self.summary.shaders));
        let (mut records, mut properties, mut first_function) = (Items::new(), Items::new(), 0);
        self.flags(&mut properties, self.summary.features);
        if is_library {
            if let Some(space) = self.input.options.automatic_space {
                let space = self.llvm.numbers([space]);
                self.tagged(&mut properties, tag::AUTOMATIC_SPACE, space);
            }
            let (name, properties) = (self.llvm.meta_string(""), self.llvm.tuple_or_null(&properties));
            records.push(self.llvm.tuple(&[Meta::NULL, name, Meta::NULL, resources, properties]));
        } else if !self.reflects {
            self.dependence(&self.input.module.entry_points[0], &shaders[0]);
        }
        for (entry, shader) in self.input.module.entry_points.iter().zip(&shaders) {
            if is_library {
                properties = self.library_properties(entry, shader);
            }
            let function = self.buffers.functions[first_function];
            first_function += 1 + usize::from(entry.patch_constants.is_some());
            self.stage_state(&mut properties, entry, shader, self.buffers.functions[first_function - 1]);
            let (name, signatures) = (self.llvm.meta_name_of(function), self.signatures(&shader.signatures));
            let (function, properties) = (self.llvm.meta_value(function), self.llvm.tuple_or_null(&properties));
            let resources = if is_library { Meta::NULL } else { resources };
            records.push(self.llvm.tuple(&[function, name, signatures, resources, properties]));
        }
        self.llvm.name_metadata("dx.entryPoints", &records);
        self.summary.shaders = shaders;
    }

    fn flags(&mut self, properties: &mut Items, features: Features) {
        if !features.is_empty() {
            let flags = self.llvm.meta_scalar(Ty::I64, features.bits());
            self.tagged(properties, tag::FLAGS, flags);
        }
    }

    fn library_properties(&mut self, entry: &EntryPoint, shader: &Shader) -> Items {
        let mut properties = Items::new();
        self.tagged_number(&mut properties, tag::KIND, shader_kind(entry.stage).0);
        if tests_early(entry) {
            self.flags(&mut properties, Features::EARLY_DEPTH_STENCIL);
        }
        if !shader.root_signature.is_empty() {
            let bytes = self.llvm.data(Ty::I8, shader.root_signature.iter().map(|&byte| byte.into()));
            let bytes = self.llvm.meta_value(bytes);
            let root_signature = self.llvm.tuple(&[bytes]);
            self.tagged(&mut properties, tag::ROOT_SIGNATURE, root_signature);
        }
        properties
    }

    fn stage_state(&mut self, properties: &mut Items, entry: &EntryPoint, shader: &Shader, last_function: Val) {
        let (attributes, llvm) = (&entry.attributes, &mut *self.llvm);
        let ([domain, partitioning, primitive], [payload, hit_attributes]) =
            (tessellation_state(entry), shader.payload_bytes);
        let threads =
            attributes.threads.filter(|_| entry.stage.has_thread_groups()).map(|threads| llvm.numbers(threads));
        let mut led_by = |first: Option<Meta>, numbers: &[u32]| {
            let items: Items = first.into_iter().chain(numbers.iter().map(|&number| llvm.meta_i32(number))).collect();
            llvm.tuple(&items)
        };
        let (tag, state) = match entry.stage {
            Stage::Vertex | Stage::Pixel | Stage::RayGeneration | Stage::Intersection => return,
            Stage::Compute => (tag::THREADS, threads.expect("a group has a size")),
            Stage::Amplification => (tag::AMPLIFICATION, led_by(threads, &[payload])),
            Stage::Mesh => {
                let ([vertices, primitives], is_line) =
                    (entry.mesh_limits, attributes.topology == Some(Topology::Line));
                (tag::MESH, led_by(threads, &[vertices, primitives, 2 - u32::from(is_line), payload]))
            }
            Stage::Geometry => {
                let [primitive, streams, topology] = geometry_state(entry, &shader.signatures);
                let (vertices, instances) =
                    (attributes.max_vertex_count.unwrap_or(0), attributes.instances.unwrap_or(1));
                (tag::GEOMETRY, led_by(None, &[primitive, vertices, streams, topology, instances]))
            }
            Stage::Domain => (tag::DOMAIN, led_by(None, &[domain, entry.input_control_points])),
            Stage::Hull => {
                let points = attributes.output_control_points.unwrap_or(0);
                let mut items = Items::from_slice(&[llvm.meta_value(last_function)]);
                items.extend(
                    [input_control_points(entry), points, domain, partitioning, primitive].map(|it| llvm.meta_i32(it)),
                );
                let factor = attributes.max_tess_factor.unwrap_or(DEFAULT_TESS_FACTOR);
                items.push(llvm.meta_scalar(Ty::F32, factor.to_bits().into()));
                (tag::HULL, llvm.tuple(&items))
            }
            Stage::Miss | Stage::Callable => (tag::PAYLOAD_BYTES, llvm.meta_i32(payload)),
            Stage::AnyHit | Stage::ClosestHit => {
                self.tagged_number(properties, tag::PAYLOAD_BYTES, payload);
                (tag::ATTRIBUTE_BYTES, self.llvm.meta_i32(hit_attributes))
            }
        };
        self.tagged(properties, tag, state);
        if let Some([least, most, preferred]) = attributes.wave_size {
            let (tag, sizes) = match self.summary.model.minor >= RANGED_WAVE_MODEL {
                true if most > least => (tag::WAVE_SIZE_RANGE, self.llvm.numbers([least, most, preferred])),
                true => (tag::WAVE_SIZE_RANGE, self.llvm.numbers([least, 0, 0])),
                false => (tag::WAVE_SIZE, self.llvm.numbers([least])),
            };
            self.tagged(properties, tag, sizes);
        }
    }

    fn signatures(&mut self, signatures: &Signatures) -> Meta {
        let mut indices = None;
        let lists = SignatureKind::ALL.map(|kind| {
            let elements: Items =
                (0..).zip(signatures.list(kind)).map(|(id, it)| self.element(id, it, &mut indices)).collect();
            self.llvm.tuple_or_null(&elements)
        });
        if lists == [Meta::NULL; 3] { Meta::NULL } else { self.llvm.tuple(&lists) }
    }

    /// `only_zero` is the list of indices that most elements share.
    fn element(&mut self, id: u32, element: &SignatureElement, only_zero: &mut Option<Meta>) -> Meta {
        let mut properties = Items::new();
        let used = element.used_in_any_row();
        for (tag, value) in
            [(tag::STREAM, element.stream), (tag::INDEXED_COLUMNS, element.indexed), (tag::USED_COLUMNS, used)]
        {
            if value != 0 {
                self.tagged_number(&mut properties, tag, value.into());
            }
        }
        let llvm = &mut *self.llvm;
        let indices = if (element.index, element.rows) == (0, 1) {
            *only_zero.get_or_insert_with(|| llvm.numbers([0]))
        } else {
            let indices: Items = (0..element.rows).map(|row| llvm.meta_i32(element.index.wrapping_add(row))).collect();
            llvm.tuple(&indices)
        };
        let (row, column) = element.place.map_or((u32::MAX, u8::MAX), |place| (place.row.into(), place.column));
        let bytes = [
            component(element.scalar, None) as u8,
            semantic_kind(element.system_value),
            element.interpolation as u8,
            element.columns,
            column,
        ];
        let [scalar, semantic, mode, columns, column] = bytes.map(|byte| llvm.meta_scalar(Ty::I8, byte.into()));
        let [id, rows, row] = [id, element.rows, row].map(|number| llvm.meta_i32(number));
        let name = llvm.meta_string(element.name(self.input.declarations.symbols, Format::Dxil));
        let properties = llvm.tuple_or_null(&properties);
        llvm.tuple(&[id, name, scalar, semantic, indices, mode, rows, columns, row, column, properties])
    }

    fn dependence(&mut self, entry: &EntryPoint, shader: &Shader) {
        let scalars = |kind, stream| {
            let elements = shader.signatures.list(kind).iter().filter(|element| element.stream == stream);
            let end = |it: &SignatureElement| {
                it.place.map(|at| 4 * (u32::from(at.row) + it.rows - 1) + u32::from(at.column + it.columns))
            };
            elements.filter_map(end).max().unwrap_or(0)
        };
        let (inputs, patch) = (scalars(SignatureKind::Input, 0), scalars(SignatureKind::Patch, 0));
        let mut state = smallvec::SmallVec::<[u32; 128]>::from_slice(&[inputs]);
        let mut table = |count, target: usize, sources, outputs, has_view: bool| {
            state.push(count);
            if has_view && self.summary.features.contains(Features::VIEW_ID) {
                state.extend(words(shader.dependence.on_view[target], outputs));
            }
            (0..sources).for_each(|source| state.extend(words(shader.dependence.get(target, source), outputs)));
        };
        for stream in 0..if entry.stage == Stage::Geometry { 4 } else { 1 } {
            let outputs = scalars(SignatureKind::Output, stream);
            table(outputs, stream.into(), inputs, outputs, true);
        }
        match entry.stage {
            Stage::Hull | Stage::Mesh => table(patch, PATCH, inputs, patch, true),
            Stage::Domain => table(patch, PATCH, patch, scalars(SignatureKind::Output, 0), false),
            _ => {}
        }
        if state.iter().any(|&word| word != 0) {
            let state = self.llvm.data(Ty::I32, state.into_iter().map(u64::from));
            let state = self.llvm.meta_value(state);
            let state = self.llvm.tuple(&[state]);
            self.llvm.name_metadata("dx.viewIdState", &[state]);
        }
    }
}
