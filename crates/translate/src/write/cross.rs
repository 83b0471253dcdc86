//! What the three writers that use SPIRV-Cross share.

use prismc_compiler::Failure;
use prismc_formats::Format;
use rspirv::spirv::Op;
use spirv_cross2::compile::{CompilableTarget, CompiledArtifact};
use spirv_cross2::{Compiler, SpirvCrossError};

use crate::module::Module;

/// SPIRV-Cross writes this comment, and goes on, in place of an instruction that it cannot translate.
const UNIMPLEMENTED: &str = "// unimplemented ";

pub(super) struct Translation<T> {
    pub compiler: Compiler<T>,
    format: Format,
}

impl<T: CompilableTarget> Translation<T> {
    pub fn new(module: &Module, format: Format) -> Result<Self, Failure> {
        let compiler = Compiler::new(spirv_cross2::Module::from_words(&module.words()));
        Ok(Self { compiler: compiler.map_err(|cause| refusal(module, format, cause))?, format })
    }

    pub fn finish(self, module: &Module, options: &T::Options) -> Result<CompiledArtifact<T>, Failure> {
        let artifact = self.compiler.compile(options).map_err(|cause| refusal(module, self.format, cause))?;
        let Some((_, comment)) = artifact.as_ref().split_once(UNIMPLEMENTED) else { return Ok(artifact) };
        let comment = comment.lines().next().unwrap_or_default();
        let op = comment.strip_prefix("op ").and_then(|number| Op::from_u32(number.parse().ok()?));
        let name = op.map_or_else(|| comment.to_owned(), |op| format!("Op{op:?}"));
        let message = format!("{} has no equivalent of SPIR-V's {name}", self.format.name());
        Err(module.blame(message, |inst| op.map_or(inst.class.opcode == Op::ExtInst, |op| inst.class.opcode == op)))
    }
}

pub(super) fn refusal(module: &Module, format: Format, cause: SpirvCrossError) -> Failure {
    let reason = match cause {
        SpirvCrossError::InvalidSpirv(reason) | SpirvCrossError::UnsupportedSpirv(reason) => reason,
        other => other.to_string(),
    };
    module.blame(format!("cannot translate to {}: {}", format.name(), reason.trim_end_matches('.')), |_| false)
}
