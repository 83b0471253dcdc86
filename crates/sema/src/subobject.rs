//! Reads the values of ray-tracing subobjects from their initialisers.

use prismc_abi::{Scalar, Subobject, SubobjectKind, Type};

use crate::parser::{Parsed, Parser};
use crate::scope::Name;
use crate::tree::{ExprId, ExprKind};

impl Parser<'_> {
    pub fn subobject(&mut self, name: Name, value: ExprId) -> Parsed<()> {
        let Some(kind) = self.subobject_kind(value) else {
            bail!(self, "subobject", name.span, "a subobject needs a list of constant numbers and strings");
        };
        self.program.subobjects.push(Subobject { name: name.symbol, span: name.span, kind });
        Ok(())
    }

    fn subobject_kind(&self, value: ExprId) -> Option<SubobjectKind> {
        use SubobjectKind::*;
        let value = self.program.exprs[value];
        let (ExprKind::Construct(parts), Type::Struct(id)) = (value.kind, self.types.get(value.ty)) else {
            return None;
        };
        let part = |at: usize| self.program.expr_lists[parts].get(at).copied();
        let number = |at| self.evaluate_as(part(at)?, 0, Scalar::U32).map(|bits| bits as u32);
        let text = |at| if let ExprKind::String(text) = self.program.exprs[part(at)?].kind { Some(text) } else { None };
        Some(match self.text(self.types.structs[id].name) {
            "StateObjectConfig" => StateObjectConfig { flags: number(0)? },
            "GlobalRootSignature" => RootSignature { text: text(0)?, is_local: false },
            "LocalRootSignature" => RootSignature { text: text(0)?, is_local: true },
            "SubobjectToExportsAssociation" => Association { subobject: text(0)?, exports: text(1)? },
            "RaytracingShaderConfig" => ShaderConfig { payload_bytes: number(0)?, attribute_bytes: number(1)? },
            "RaytracingPipelineConfig" => PipelineConfig { depth: number(0)?, flags: None },
            "RaytracingPipelineConfig1" => PipelineConfig { depth: number(0)?, flags: Some(number(1)?) },
            _ => HitGroup { any_hit: text(0)?, closest_hit: text(1)?, intersection: text(2) },
        })
    }
}
