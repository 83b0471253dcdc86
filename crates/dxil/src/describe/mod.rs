//! The metadata of a module: of the one that holds the code, and of the one that reflection reads.

mod annotations;
mod debug;
mod entry;
mod resources;

use prismc_abi::TypeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use debug::debug_info;
pub use entry::{geometry_state, input_control_points, tessellation_state, wave_sizes};

use crate::Input;
use crate::codes::shader_kind;
use crate::llvm::{Behaviour, Meta, Module, Ty, Val};
use crate::program::{Program, Summary};

/// The oldest validator that knows every model written here.
const VALIDATOR: [u32; 2] = [1, 8];
const QUALIFIED_PAYLOAD_MODEL: u8 = 7;
const PRODUCER: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"));

#[derive(Default)]
pub struct Buffers {
    /// The function of each body, as the module being described has it.
    functions: Vec<Val>,
    structs: FxHashMap<TypeId, (Ty, bool)>,
    /// An undefined value of each annotated struct, and then its annotation.
    annotations: Vec<Meta>,
}

type Items = SmallVec<[Meta; 16]>;

struct Describer<'a> {
    llvm: &'a mut Module,
    summary: &'a mut Summary,
    input: Input<'a>,
    buffers: &'a mut Buffers,
    /// Whether resources have their names and their whole types.
    reflects: bool,
}

pub fn code(program: &mut Program, input: Input) {
    let Program { llvm, summary, tables, describer: buffers, .. } = program;
    if summary.model.is_library
        && input.options.payload_qualifiers.unwrap_or(summary.model.minor >= QUALIFIED_PAYLOAD_MODEL)
    {
        annotations::payloads(llvm, tables.structs(), input.declarations.types);
    }
    buffers.functions.clear();
    buffers.functions.extend(llvm.bodies.iter().map(|body| body.function));
    let producer = llvm.meta_string(PRODUCER);
    let producer = llvm.tuple(&[producer]);
    llvm.name_metadata("llvm.ident", &[producer]);
    Describer { llvm, summary, input, buffers, reflects: false }.module();
}

/// Makes `llvm` a module without code that tells DXC's reflection interface about `program`.
pub fn reflection(llvm: &mut Module, program: &mut Program, input: Input) {
    let Program { llvm: code, summary, describer: buffers, .. } = program;
    llvm.reset(code.has_16bit_types);
    let ty = llvm.function_type(Ty::VOID, []);
    buffers.functions.clear();
    buffers.functions.extend(code.bodies.iter().map(|body| {
        let name = llvm.text(&[code.name_of(body.function)]);
        let function = llvm.declare(name, ty, Behaviour::Any);
        llvm.keep(function);
        function
    }));
    buffers.structs.clear();
    buffers.annotations.clear();
    Describer { llvm, summary, input, buffers, reflects: true }.module();
    let counter = [llvm.meta_string("insts"), llvm.meta_i32(code.instruction_count())];
    let counters = llvm.tuple(&counter);
    llvm.name_metadata("dx.counters", &[counters]);
}

impl Describer<'_> {
    fn module(&mut self) {
        let model = self.summary.model;
        let version = self.llvm.numbers([1, model.minor.into()]);
        self.llvm.name_metadata("dx.version", &[version]);
        let validator = self.llvm.numbers(VALIDATOR);
        self.llvm.name_metadata("dx.valver", &[validator]);
        let kind = if model.is_library { "lib" } else { shader_kind(self.input.module.entry_points[0].stage).1 };
        let profile = [self.llvm.meta_string(kind), self.llvm.meta_i32(6), self.llvm.meta_i32(model.minor.into())];
        let profile = self.llvm.tuple(&profile);
        self.llvm.name_metadata("dx.shaderModel", &[profile]);

        let resources = self.resources();
        if resources != Meta::NULL {
            self.llvm.name_metadata("dx.resources", &[resources]);
        }
        self.type_annotations();
        self.entry_points(resources);
    }

    /// Adds a tag and its value to a list of properties.
    fn tagged(&mut self, items: &mut Items, tag: u32, value: Meta) {
        items.push(self.llvm.meta_i32(tag));
        items.push(value);
    }

    fn tagged_number(&mut self, items: &mut Items, tag: u32, number: u32) {
        let value = self.llvm.meta_i32(number);
        self.tagged(items, tag, value);
    }
}
