//! Debug information: the text of the sources, and the line of each instruction.

use prismc_base::{FileId, Span};
use rustc_hash::FxHashMap;

use super::{Items, PRODUCER};
use crate::Input;
use crate::codes::shader_kind;
use crate::llvm::{Location, Meta, Module};
use crate::program::Program;
use crate::routine::routines;

const FILE: u32 = 16;
const FUNCTION_TYPE: u32 = 19;
const COMPILE_UNIT: u32 = 20;
const FUNCTION: u32 = 21;
const FILE_SCOPE: u32 = 23;
const C_PLUS_PLUS: u32 = 4;
const FULL_DEBUG: u32 = 1;
const PROTOTYPED: u32 = 256;
const WARN_ON_CONFLICT: u32 = 2;

/// Adds it to a finished module, and returns the location of each node.
pub fn debug_info(program: &mut Program, input: Input) -> Vec<Option<Location>> {
    let (llvm, map) = (&mut program.llvm, input.sources.map);
    let mut files = Files::default();
    let main_name = map.main_file().map_or("", |file| map.files[file].name());
    let main = files.node(llvm, main_name).0;
    let result = llvm.tuple(&[Meta::NULL]);
    let ty = llvm.meta_record(FUNCTION_TYPE, &[0, 0, result.0]).0;

    let (mut functions, mut locations) = (Items::new(), vec![None; llvm.nodes.len()]);
    for (position, routine) in routines(input.module).enumerate() {
        let (value, nodes) = (llvm.bodies[position].function, llvm.bodies[position].nodes.clone());
        let (file, line) = map.location(routine.span).map_or((main, 0), |at| (files.node(llvm, at.name).0, at.line));
        let (name, value) =
            (llvm.meta_string(input.declarations.symbols.text(routine.name)).0, llvm.meta_value(value).0);
        let record = [0, file, name, 0, file, line, ty, 0, 1, line, 0, 0, 0, PROTOTYPED, 0, value, 0, 0, 0];
        let function = llvm.meta_record(FUNCTION, &record);
        functions.push(function);
        let mut scopes = FxHashMap::from_iter([(file, function)]);
        for node in nodes {
            locations[node] = map.location(program.tables.spans.get(node).copied().unwrap_or(Span::NONE)).map(|at| {
                let file = files.node(llvm, at.name).0;
                let scope =
                    *scopes.entry(file).or_insert_with(|| llvm.meta_record(FILE_SCOPE, &[0, function.0, file, 0]));
                Location { line: at.line, column: at.column, scope }
            });
        }
    }

    let (producer, functions) = (llvm.meta_string(PRODUCER).0, llvm.tuple(&functions).0);
    let unit = [1, C_PLUS_PLUS, main, producer, 1, 0, 0, 0, FULL_DEBUG, 0, 0, functions, 0, 0, 0];
    let unit = llvm.meta_record(COMPILE_UNIT, &unit);
    llvm.name_metadata("llvm.dbg.cu", &[unit]);
    let flags = [("Dwarf Version", 4), ("Debug Info Version", 3)].map(|(name, version)| {
        let flag = [llvm.meta_i32(WARN_ON_CONFLICT), llvm.meta_string(name), llvm.meta_i32(version)];
        llvm.tuple(&flag)
    });
    llvm.name_metadata("llvm.module.flags", &flags);
    embed_sources(program, input, main_name);
    locations
}

#[derive(Default)]
struct Files<'a>(FxHashMap<&'a str, Meta>);

impl<'a> Files<'a> {
    fn node(&mut self, llvm: &mut Module, name: &'a str) -> Meta {
        *self.0.entry(name).or_insert_with(|| {
            let name = llvm.meta_string(name);
            llvm.meta_record(FILE, &[0, name.0, 0])
        })
    }
}

/// With the arguments that a debugger needs to compile them again.
fn embed_sources(program: &mut Program, input: Input, main_name: &str) {
    let (llvm, model, map) = (&mut program.llvm, program.summary.model, input.sources.map);
    let others = input.sources.files.iter().copied().filter(|&file| Some(file) != map.main_file());
    let text_of = |file: FileId| strings(llvm, [map.files[file].name(), map.files[file].text()]);
    let contents: Items = map.main_file().into_iter().chain(others).map(text_of).collect();
    llvm.name_metadata("dx.source.contents", &contents);

    let entry = input.module.entry_points.first().filter(|_| !model.is_library);
    let profile = format!("{}_6_{}", entry.map_or("lib", |entry| shader_kind(entry.stage).1), model.minor);
    let entry = entry.map(|entry| ["-E", input.declarations.symbols.text(entry.name)]);
    let defines = || input.sources.defines.iter().map(String::as_str);
    let arguments = entry.into_iter().chain([["-T", &profile]]).chain(defines().map(|define| ["-D", define])).flatten();
    let arguments = arguments.chain(input.profile.has_16bit_types.then_some("-enable-16bit-types"));
    let lists = [strings(llvm, defines()), strings(llvm, [main_name]), strings(llvm, arguments)];
    for (name, list) in ["dx.source.defines", "dx.source.mainFileName", "dx.source.args"].into_iter().zip(lists) {
        llvm.name_metadata(name, &[list]);
    }
}

fn strings<'a>(llvm: &mut Module, texts: impl IntoIterator<Item = &'a str>) -> Meta {
    let items: Items = texts.into_iter().map(|text| llvm.meta_string(text)).collect();
    llvm.tuple(&items)
}
