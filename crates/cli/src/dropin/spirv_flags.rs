//! DXC's `-fvk-*` and `-fspv-*` flags.

use prismc_compiler::RegisterClass;
use prismc_compiler::spirv::{BufferLayout, Environment, Heap, LocationOrder, Options, RegisterBinding, Shift, Slot};

use super::flags::Parser;
use crate::report::choose;

impl Parser<'_, '_> {
    /// Returns whether the flag is one of these.
    pub(super) fn spirv_flag(&mut self, name: &str) -> Result<bool, String> {
        match name {
            "fspv-target-env=" => self.spirv().environment = choose("environment", self.value()?, &Environment::NAMES)?,
            "fspv-extension=" => match self.value()? {
                name if name == "KHR" || name.starts_with("SPV_") => self.spirv().extensions.push(name.to_owned()),
                name => return Err(format!("`{name}` is not a SPIR-V extension; their names start with `SPV_`")),
            },
            "fspv-entrypoint-name=" => self.spirv().entry_point_name = Some(self.value()?.to_owned()),
            "fspv-debug=" => {
                let kind = self.value()?;
                self.spirv().debug = self
                    .spirv()
                    .debug
                    .with(kind)
                    .ok_or_else(|| format!("unknown kind of debug information `{kind}`"))?;
            }
            "fspv-reflect" => self.spirv().reflect = true,
            "fspv-preserve-bindings" => self.spirv().preserve_bindings = true,
            "fspv-preserve-interface" => self.spirv().preserve_interface = true,
            "fspv-flatten-resource-arrays" => self.spirv().bindings.flatten_arrays = true,
            "fspv-use-unknown-image-format" => self.spirv().unknown_image_format = true,
            "fspv-use-legacy-buffer-matrix-order" => self.spirv().legacy_buffer_matrix_order = true,
            "fspv-enable-maximal-reconvergence" => self.spirv().maximal_reconvergence = true,
            "fvk-invert-y" => self.spirv().invert_y = true,
            "fvk-use-dx-position-w" => self.spirv().dx_position_w = true,
            "fvk-support-nonzero-base-vertex" => self.spirv().subtract_base_vertex = true,
            "fvk-support-nonzero-base-instance" => self.spirv().subtract_base_instance = true,
            "fvk-use-dx-layout" => self.layout(BufferLayout::Dx)?,
            "fvk-use-gl-layout" => self.layout(BufferLayout::Gl)?,
            "fvk-use-scalar-layout" => self.layout(BufferLayout::Scalar)?,
            "fvk-stage-io-order=" => {
                let orders = [("decl", LocationOrder::Declaration), ("alpha", LocationOrder::Alphabetical)];
                self.spirv().location_order = choose("order", self.value()?, &orders)?;
            }
            "fvk-b-shift" => self.shift(RegisterClass::ConstantBuffer)?,
            "fvk-t-shift" => self.shift(RegisterClass::ShaderResource)?,
            "fvk-s-shift" => self.shift(RegisterClass::Sampler)?,
            "fvk-u-shift" => self.shift(RegisterClass::UnorderedAccess)?,
            "fvk-auto-shift-bindings" => self.spirv().bindings.shift_automatic = true,
            "fvk-bind-register" | "vkbr" => self.bind_register()?,
            "fvk-bind-globals" => self.spirv().bindings.globals = Some(self.slot()?),
            "fvk-bind-resource-heap" => self.spirv().bindings.heaps[Heap::Resource as usize] = Some(self.slot()?),
            "fvk-bind-sampler-heap" => self.spirv().bindings.heaps[Heap::Sampler as usize] = Some(self.slot()?),
            "fvk-bind-counter-heap" => self.spirv().bindings.heaps[Heap::Counter as usize] = Some(self.slot()?),
            // These steer spirv-opt, whose results prismc reaches without it.
            "fspv-reduce-load-size" | "fspv-fix-func-call-arguments" => {}
            "fspv-max-id" | "Oconfig=" => drop(self.value()?),
            "fspv-use-vulkan-memory-model" | "fspv-print-all" => {
                return Err(self.unsupported());
            }
            _ => return Ok(false),
        }
        self.needs_spirv.get_or_insert(self.flag);
        Ok(true)
    }

    fn spirv(&mut self) -> &mut Options {
        &mut self.command.options.spirv
    }

    fn layout(&mut self, layout: BufferLayout) -> Result<(), String> {
        let old = std::mem::replace(&mut self.spirv().layout, layout);
        if old != layout && old != BufferLayout::default() {
            return Err("only one of the `-fvk-use-*-layout` flags can be used".to_owned());
        }
        Ok(())
    }

    fn shift(&mut self, class: RegisterClass) -> Result<(), String> {
        let (amount, space) = (self.number()?, self.value()?);
        let set = if space.eq_ignore_ascii_case("all") { None } else { Some(self.parse_number(space)?) };
        self.spirv().bindings.shifts.push(Shift { class, amount, set });
        Ok(())
    }

    fn slot(&mut self) -> Result<Slot, String> {
        Ok(Slot { binding: self.number()?, set: self.number()? })
    }

    fn bind_register(&mut self) -> Result<(), String> {
        let name = self.value()?;
        let (class, number) = name.split_at_checked(1).unwrap_or((name, ""));
        let class = choose("register class", &class.to_ascii_lowercase(), &RegisterClass::LETTERS)?;
        let binding =
            RegisterBinding { class, register: self.parse_number(number)?, space: self.number()?, slot: self.slot()? };
        self.spirv().bindings.registers.push(binding);
        Ok(())
    }
}
