//! Generates the stages around the one under test.
//!
//! They copy between stage variables and the records of the feed or capture buffer.

use anyhow::Result;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op,
    StorageClass, Word,
};

use crate::layout::{Class, Scalar};
use crate::plan::Plan;
use crate::ports::Port;
use crate::reflect::{Place, Stage};

const UINT: Scalar = Scalar::new(Class::Uint, 4);

/// The other stages of the pipeline. Their entry points are called `main`.
pub fn stages(plan: &Plan) -> Result<Vec<(Stage, Vec<u32>)>> {
    Ok(match plan.stage {
        Stage::Compute | Stage::Vertex | Stage::Task | Stage::Mesh | Stage::Ray(_) => vec![],
        Stage::Fragment | Stage::Geometry => vec![(Stage::Vertex, vertex_source(plan)?)],
        Stage::TessControl => vec![(Stage::Vertex, vertex_source(plan)?), (Stage::TessEvaluation, patch_sink(plan)?)],
        Stage::TessEvaluation => {
            let idle = Glue::new(plan.glue_binding, false)?.finish(ExecutionModel::Vertex, &[])?;
            vec![(Stage::Vertex, idle), (Stage::TessControl, patch_source(plan)?)]
        }
    })
}

/// A compute shader that does nothing.
pub fn idle_compute(plan: &Plan) -> Result<Vec<u32>> {
    Glue::new(plan.glue_binding, false)?.finish(ExecutionModel::GLCompute, &[(ExecutionMode::LocalSize, vec![1; 3])])
}

fn vertex_source(plan: &Plan) -> Result<Vec<u32>> {
    let mut glue = Glue::new(plan.glue_binding, false)?;
    let vertex = glue.system_value(BuiltIn::VertexIndex)?;
    for port in &plan.inputs.list {
        let variable = glue.declare(port, StorageClass::Output, None);
        glue.copy(port, StorageClass::Output, variable, None, (vertex, plan.inputs.words))?;
    }
    glue.finish(ExecutionModel::Vertex, &[])
}

fn patch_source(plan: &Plan) -> Result<Vec<u32>> {
    let mut glue = Glue::new(plan.glue_binding, false)?;
    let size = plan.primitive_size();
    let patch = glue.system_value(BuiltIn::PrimitiveId)?;
    let invocation = glue.system_value(BuiltIn::InvocationId)?;
    for port in &plan.inputs.list {
        let vertex = (!port.patch).then_some(invocation);
        let variable = glue.declare(port, StorageClass::Output, vertex.map(|_| size));
        let offset = vertex.unwrap_or_else(|| glue.uint(0));
        let record = glue.multiply_add(patch, size, offset)?;
        glue.copy(port, StorageClass::Output, variable, vertex, (record, plan.inputs.words))?;
    }
    let mut modes = tessellation_modes(plan);
    modes.push((ExecutionMode::OutputVertices, vec![size]));
    glue.finish(ExecutionModel::TessellationControl, &modes)
}

fn patch_sink(plan: &Plan) -> Result<Vec<u32>> {
    let mut glue = Glue::new(plan.glue_binding + 1, true)?;
    let size = plan.outputs.vertices.max(1);
    let patch = glue.system_value(BuiltIn::PrimitiveId)?;
    for port in &plan.outputs.list {
        let variable = glue.declare(port, StorageClass::Input, (!port.patch).then_some(size));
        for vertex in 0..if port.patch { 1 } else { size } {
            let vertex = glue.uint(vertex);
            let record = (glue.multiply_add(patch, size, vertex)?, plan.outputs.words);
            glue.copy(port, StorageClass::Input, variable, (!port.patch).then_some(vertex), record)?;
        }
    }
    glue.finish(ExecutionModel::TessellationEvaluation, &tessellation_modes(plan))
}

/// The reference's domain, spacing and winding, or a default for each.
fn tessellation_modes(plan: &Plan) -> Vec<(ExecutionMode, Vec<u32>)> {
    use ExecutionMode::*;
    let groups: [&[_]; 3] = [
        &[Triangles, Quads, Isolines],
        &[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd],
        &[VertexOrderCw, VertexOrderCcw],
    ];
    let choose =
        |group: &[ExecutionMode]| *group.iter().find(|mode| plan.modes.contains_key(mode)).unwrap_or(&group[0]);
    groups.into_iter().map(|group| (choose(group), vec![])).collect()
}

/// A module under construction: one function and one buffer of words.
struct Glue {
    builder: Builder,
    main: Word,
    buffer: Word,
    interface: Vec<Word>,
}

impl Glue {
    fn new(binding: u32, writable: bool) -> Result<Self> {
        let mut b = Builder::new();
        b.set_version(1, 3);
        b.capability(Capability::Shader);
        b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
        let uint = b.type_int(32, 0);
        let words = b.type_runtime_array(uint);
        b.decorate(words, Decoration::ArrayStride, [4u32.into()]);
        let block = b.type_struct([words]);
        b.decorate(block, Decoration::Block, []);
        b.member_decorate(block, 0, Decoration::Offset, [0u32.into()]);
        if !writable {
            b.member_decorate(block, 0, Decoration::NonWritable, []);
        }
        let pointer = b.type_pointer(None, StorageClass::StorageBuffer, block);
        let buffer = b.variable(pointer, None, StorageClass::StorageBuffer, None);
        b.decorate(buffer, Decoration::DescriptorSet, [0u32.into()]);
        b.decorate(buffer, Decoration::Binding, [binding.into()]);
        let void = b.type_void();
        let signature = b.type_function(void, []);
        let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
        b.begin_block(None)?;
        Ok(Self { builder: b, main, buffer, interface: Vec::new() })
    }

    fn finish(mut self, model: ExecutionModel, modes: &[(ExecutionMode, Vec<u32>)]) -> Result<Vec<u32>> {
        self.builder.ret()?;
        self.builder.end_function()?;
        if matches!(model, ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation) {
            self.builder.capability(Capability::Tessellation);
        }
        self.builder.entry_point(model, self.main, "main", &self.interface);
        for (mode, operands) in modes {
            self.builder.execution_mode(self.main, *mode, operands);
        }
        Ok(self.builder.module().assemble())
    }

    fn scalar(&mut self, scalar: Scalar) -> Word {
        match scalar.class {
            Class::Float => self.builder.type_float(8 * scalar.bytes, None),
            class => self.builder.type_int(8 * scalar.bytes, (class == Class::Int).into()),
        }
    }

    fn uint(&mut self, value: u32) -> Word {
        let uint = self.scalar(UINT);
        self.builder.constant_bit32(uint, value)
    }

    fn array(&mut self, element: Word, length: u32) -> Word {
        let length = self.uint(length);
        self.builder.type_array(element, length)
    }

    fn multiply_add(&mut self, value: Word, factor: u32, addend: Word) -> Result<Word> {
        let (uint, factor) = (self.scalar(UINT), self.uint(factor));
        let product = self.builder.i_mul(uint, None, value, factor)?;
        Ok(self.builder.i_add(uint, None, product, addend)?)
    }

    fn variable(&mut self, ty: Word, class: StorageClass, place: Place) -> Word {
        let pointer = self.builder.type_pointer(None, class, ty);
        let id = self.builder.id();
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), vec![class.into()]);
        self.builder.module_mut().types_global_values.push(variable);
        match place {
            Place::Location(location) => self.builder.decorate(id, Decoration::Location, [location.into()]),
            Place::BuiltIn(built_in) => self.builder.decorate(id, Decoration::BuiltIn, [Operand::BuiltIn(built_in)]),
        }
        self.interface.push(id);
        id
    }

    fn system_value(&mut self, built_in: BuiltIn) -> Result<Word> {
        let uint = self.scalar(UINT);
        let variable = self.variable(uint, StorageClass::Input, Place::BuiltIn(built_in));
        Ok(self.builder.load(uint, None, variable, None, [])?)
    }

    /// Declares the variable for `port`, as an array over `vertices` if that is given.
    fn declare(&mut self, port: &Port, class: StorageClass, vertices: Option<u32>) -> Word {
        let scalar = self.scalar(port.scalar);
        let width = width(port);
        let mut ty = match port.place {
            _ if is_scalar(port) => scalar,
            Place::Location(_) | Place::BuiltIn(BuiltIn::Position) => self.builder.type_vector(scalar, width),
            Place::BuiltIn(_) => self.array(scalar, width),
        };
        match port.place {
            Place::BuiltIn(BuiltIn::ClipDistance) => self.builder.capability(Capability::ClipDistance),
            Place::BuiltIn(BuiltIn::CullDistance) => self.builder.capability(Capability::CullDistance),
            _ => {}
        }
        if let Some(vertices) = vertices {
            ty = self.array(ty, vertices);
        }
        let variable = self.variable(ty, class, port.place);
        if port.patch {
            self.builder.decorate(variable, Decoration::Patch, []);
        }
        variable
    }

    /// Copies from the buffer to an output, or from an input to the buffer.
    /// The last argument is the index of the record and the size of a record in words.
    fn copy(
        &mut self,
        port: &Port,
        class: StorageClass,
        variable: Word,
        vertex: Option<Word>,
        (record, words): (Word, u32),
    ) -> Result<()> {
        let (uint, scalar) = (self.scalar(UINT), self.scalar(port.scalar));
        let word_pointer = self.builder.type_pointer(None, StorageClass::StorageBuffer, uint);
        let port_pointer = self.builder.type_pointer(None, class, scalar);
        for (word, &component) in (port.word..).zip(&port.components) {
            let (zero, word, component) = (self.uint(0), self.uint(word), self.uint(component));
            let word = self.multiply_add(record, words, word)?;
            let word = self.builder.access_chain(word_pointer, None, self.buffer, [zero, word])?;
            let indices = vertex.into_iter().chain((!is_scalar(port)).then_some(component));
            let component = self.builder.access_chain(port_pointer, None, variable, indices)?;
            let ((from, from_type), (to, to_type)) = match class {
                StorageClass::Output => ((word, uint), (component, scalar)),
                _ => ((component, scalar), (word, uint)),
            };
            let mut value = self.builder.load(from_type, None, from, None, [])?;
            if from_type != to_type {
                value = self.builder.bitcast(to_type, None, value)?;
            }
            self.builder.store(to, value, None, [])?;
        }
        Ok(())
    }
}

fn width(port: &Port) -> u32 {
    port.components.iter().max().map_or(1, |last| last + 1)
}

fn is_scalar(port: &Port) -> bool {
    width(port) == 1 && matches!(port.place, Place::Location(_) | Place::BuiltIn(BuiltIn::PointSize))
}
