//! Source text and line numbers, in core or non-semantic instructions, and `printf`.

use prismc_abi::{ShaderModel, TypeId};
use prismc_base::{FileId, Span, Symbol};
use prismc_ir::{Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{NonsemanticDebugprintfOp, NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, SourceLanguage};

use crate::emitter::Emitter;
use crate::encoder::{Id, LONGEST_INSTRUCTION};

#[derive(Default)]
pub struct DebugState {
    /// Each name with the id that lines refer to it by.
    files: FxHashMap<String, Id>,
    /// The file and line in force.
    line: Option<(Id, u32)>,
    is_in_scope: bool,
    unit: Id,
    function: Id,
}

const COMPILER: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"));
/// Leaves room for an instruction's other operands.
const LONGEST_TEXT: usize = 4 * (LONGEST_INSTRUCTION - 8);
const DEBUG_INFO_VERSION: u32 = 100;
const DWARF_VERSION: u32 = 4;
const FLAG_IS_PUBLIC: u32 = 3;

impl DebugState {
    pub fn clear(&mut self) {
        self.files.clear();
        self.begin_block();
    }

    /// A line and a scope last only to the end of their block.
    pub fn begin_block(&mut self) {
        (self.line, self.is_in_scope) = (None, false);
    }
}

impl Emitter<'_> {
    pub fn describe_source(&mut self) {
        let debug = self.options.debug;
        let main = self.input.sources.main_file().filter(|_| debug.file);
        let source = main.map(|file| self.file(file, self.input.sources.files[file].name()));
        if source.is_none() || debug.non_semantic {
            self.out.sources.emit(Spv::Source, [SourceLanguage::HLSL as u32, self.language_version()]);
        }
        self.state.debug.unit = source.filter(|_| debug.non_semantic).map_or(0, |source| {
            let [version, dwarf, language] =
                self.uints([DEBUG_INFO_VERSION, DWARF_VERSION, SourceLanguage::HLSL as u32]);
            self.debug_global(Debug::DebugCompilationUnit, &[version, dwarf, source, language])
        });
        if debug.tool && self.options.environment.spirv_minor() >= 1 {
            self.out.processes.emit_text(Spv::ModuleProcessed, [], COMPILER);
        }
    }

    /// Opens the non-semantic scope of a function that has just begun.
    pub fn describe_function(&mut self, id: Id) {
        self.state.debug.begin_block();
        self.state.debug.function = 0;
        let unit = self.state.debug.unit;
        if unit == 0 {
            return;
        }
        let Some(location) = self.input.sources.location(self.entry.span) else { return };
        let source = self.file(location.file, location.name);
        let [line, column, flags] = self.uints([location.line, location.column, FLAG_IS_PUBLIC]);
        let (void, name) = (self.out.numeric(TypeId::VOID), self.out.string(self.symbols.text(self.entry.name)));
        let ty = self.debug_global(Debug::DebugTypeFunction, &[flags, void]);
        let function =
            self.debug_global(Debug::DebugFunction, &[name, ty, source, line, column, unit, name, flags, line]);
        if id == self.entry_id {
            let (compiler, arguments) = (self.out.string(COMPILER), self.out.string(""));
            self.debug_global(Debug::DebugEntryPoint, &[function, unit, compiler, arguments]);
        }
        self.state.debug.function = function;
        self.enter_scope();
        self.debug_code(Debug::DebugFunctionDefinition, &[function, id]);
    }

    /// Attributes what is written next to the source of an instruction.
    pub fn mark_line(&mut self, op: Op, span: Span) {
        // These write nothing, or write phis, which nothing non-semantic may precede.
        let is_silent = op.is_address()
            || matches!(op, Op::Else | Op::Case | Op::Continuing | Op::End | Op::Result | Op::Parameter);
        let Some(location) = self.input.sources.location(span).filter(|_| !is_silent && self.block != 0) else {
            return;
        };
        let file = self.file(location.file, location.name);
        if self.state.debug.line.replace((file, location.line)) == Some((file, location.line)) {
            return;
        }
        if !self.options.debug.non_semantic {
            return self.out.code.emit(Spv::Line, [file, location.line, location.column]);
        }
        self.enter_scope();
        let [line, column] = self.uints([location.line, location.column]);
        self.debug_code(Debug::DebugLine, &[file, line, line, column, column]);
    }

    pub fn printf(&mut self, format: Symbol, arguments: Value) {
        self.require_non_semantic();
        let (set, format) = (self.out.import("NonSemantic.DebugPrintf"), self.out.string(self.symbols.text(format)));
        let (void, id, arguments) = (self.out.numeric(TypeId::VOID), self.out.new_id(), self.list(arguments));
        let op = NonsemanticDebugprintfOp::DebugPrintf as u32;
        self.out.code.emit_list(Spv::ExtInst, [void, id, set, op, format], &arguments);
    }

    fn enter_scope(&mut self) {
        if self.state.debug.function != 0 && !std::mem::replace(&mut self.state.debug.is_in_scope, true) {
            self.debug_code(Debug::DebugScope, &[self.state.debug.function]);
        }
    }

    fn file(&mut self, file: FileId, name: &str) -> Id {
        if let Some(&id) = self.state.debug.files.get(name) {
            return id;
        }
        // A name from `#line` is not that of the text at hand. A NUL, which a comment may hold, would end the text.
        let source = &self.input.sources.files[file];
        let text = if self.options.debug.source && source.name() == name {
            source.text().replace('\0', " ")
        } else {
            String::new()
        };
        let mut pieces = pieces(&text);
        let mut id = self.out.string(name);
        if self.options.debug.non_semantic {
            let operands: SmallVec<[Id; 2]> =
                [id].into_iter().chain(pieces.next().map(|piece| self.out.string(piece))).collect();
            id = self.debug_global(Debug::DebugSource, &operands);
            for piece in pieces {
                let piece = self.out.string(piece);
                self.debug_global(Debug::DebugSourceContinued, &[piece]);
            }
        } else {
            let operands = [SourceLanguage::HLSL as u32, self.language_version(), id];
            match pieces.next() {
                Some(piece) => self.out.sources.emit_text(Spv::Source, operands, piece),
                None => self.out.sources.emit(Spv::Source, operands),
            }
            pieces.for_each(|piece| self.out.sources.emit_text(Spv::SourceContinued, [], piece));
        }
        self.state.debug.files.insert(name.to_owned(), id);
        id
    }

    fn language_version(&self) -> u32 {
        let ShaderModel(major, minor) = self.options.shader_model.unwrap_or(ShaderModel(6, 0));
        100 * u32::from(major) + 10 * u32::from(minor)
    }

    fn uints<const N: usize>(&mut self, values: [u32; N]) -> [Id; N] {
        values.map(|value| self.out.uint(value))
    }

    fn debug_global(&mut self, op: Debug, operands: &[Id]) -> Id {
        let first = self.debug_operands(op);
        self.out.globals.emit_list(Spv::ExtInst, first, operands);
        first[1]
    }

    fn debug_code(&mut self, op: Debug, operands: &[Id]) {
        let first = self.debug_operands(op);
        self.out.code.emit_list(Spv::ExtInst, first, operands);
    }

    fn debug_operands(&mut self, op: Debug) -> [u32; 4] {
        self.require_non_semantic();
        [
            self.out.numeric(TypeId::VOID),
            self.out.new_id(),
            self.out.import("NonSemantic.Shader.DebugInfo.100"),
            op as u32,
        ]
    }
}

/// Cuts text between characters into pieces that each fit an instruction.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(LONGEST_TEXT));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
