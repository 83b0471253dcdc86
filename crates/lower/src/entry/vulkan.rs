//! Where `[[vk::builtin]]` and `[[vk::index]]` may stand.

use prismc_abi::{Element, Scalar, Side, Stage, SystemValue};

use crate::lowerer::Lowerer;

impl Lowerer<'_> {
    pub(super) fn check_vulkan_attributes(&mut self, element: &Element) {
        let problem = match (element.built_in, element.blend_index) {
            (Some(_), _) if element.location.is_some() => Some("a built-in has no location".to_owned()),
            (Some(name), _) => self.built_in_problem(self.symbols.text(name), element),
            (_, Some(_)) if element.system_value != Some(SystemValue::Target) => {
                Some("only a pixel shader's `SV_Target` has a blend index".to_owned())
            }
            (_, Some(2..)) => Some("a blend index is 0 or 1".to_owned()),
            (_, Some(1)) if element.location.map_or(element.index, u32::from) != 0 => {
                Some("dual-source blending uses location 0".to_owned())
            }
            _ => None,
        };
        if let Some(problem) = problem {
            self.error("vulkan-attribute", element.span, problem);
        }
    }

    fn built_in_problem(&self, name: &str, element: &Element) -> Option<String> {
        let (stage, is_input) = (self.stage, element.side == Side::Input);
        let scalar = self.types.underlying(element.ty).filter(|ty| ty.shape.components() == 1).map(|ty| ty.scalar);
        let is_integer = matches!(scalar, Some(Scalar::I32 | Scalar::U32));
        let (is_placed, is_typed, wanted) = match name {
            "HelperInvocation" => {
                (is_input && stage == Stage::Pixel, scalar == Some(Scalar::Bool), "a `bool` input of a pixel shader")
            }
            "BaseVertex" | "BaseInstance" => {
                (is_input && stage == Stage::Vertex, is_integer, "an integer input of a vertex shader")
            }
            "DrawIndex" => {
                let has_draws = matches!(stage, Stage::Vertex | Stage::Mesh | Stage::Amplification);
                (is_input && has_draws, is_integer, "an integer input of a vertex, mesh or amplification shader")
            }
            "DeviceIndex" => (is_input, is_integer, "an integer input"),
            _ => return None,
        };
        (!is_placed || !is_typed).then(|| format!("the built-in `{name}` must be {wanted}"))
    }
}
