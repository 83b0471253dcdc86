//! Turns a manifest's `options` tables into the compiler's options.

use std::str::FromStr;

use prismc_compiler::spirv::{BufferLayout, DebugInfo, Environment, Shift};
use prismc_compiler::{Language, RegisterClass, ShaderModel, WarningLevel};
use prismc_formats::{Format, Options};

use super::manifest::{self, Checked, Manifest, Text, placed};

const LEVELS: [(&str, WarningLevel); 3] =
    [("ignore", WarningLevel::Ignore), ("warn", WarningLevel::Warn), ("error", WarningLevel::Error)];
const LAYOUTS: [(&str, BufferLayout); 4] = [
    ("relaxed", BufferLayout::Relaxed),
    ("dx", BufferLayout::Dx),
    ("gl", BufferLayout::Gl),
    ("scalar", BufferLayout::Scalar),
];

impl Manifest {
    /// Changes what the table names, and leaves the rest.
    pub fn apply(&self, table: &manifest::Options, options: &mut Options) -> Checked<()> {
        let Options { compiler, format, glsl_version, msl_version, .. } = options;
        *glsl_version = self.parse(&table.glsl)?.or(*glsl_version);
        *msl_version = self.parse(&table.msl)?.or(*msl_version);

        let years = Language::VERSIONS.map(|year| (year.to_string(), year));
        set(&mut compiler.language.version, self.pick("HLSL version", &table.hlsl, &years)?);
        set(&mut compiler.language.row_major, table.row_major);
        set(&mut compiler.language.native_16_bit_types, table.native_16_bit_types);
        set(&mut compiler.warnings.default, self.pick("level", &table.warnings, &LEVELS)?);
        set(&mut compiler.skip_optimisation, table.optimise.map(|optimises| !optimises));
        set(&mut compiler.direct3d.debug_info, table.debug);

        let models = (4..=5).flat_map(|major| [(major, 0), (major, 1)]).chain((0..=8).map(|minor| (6, minor)));
        let models: Vec<_> =
            models.map(|(major, minor)| (format!("{major}.{minor}"), ShaderModel(major, minor))).collect();
        // Direct3D 11 ends where the other targets begin.
        let model = self.pick("shader model", &table.model, &models)?;
        compiler.model = model.filter(|model| (model.0 < 6) == (*format == Format::Dxbc)).or(compiler.model);

        let spirv = &mut compiler.spirv;
        spirv.shader_model = compiler.model;
        let versions = Environment::NAMES.iter().filter_map(|&(name, it)| Some((name.strip_prefix("vulkan")?, it)));
        set(&mut spirv.environment, self.pick("Vulkan version", &table.vulkan, &versions.collect::<Vec<_>>())?);
        set(&mut spirv.layout, self.pick("layout", &table.layout, &LAYOUTS)?);
        set(&mut spirv.invert_y, table.invert_y);
        set(&mut spirv.debug, table.debug.map(|is_on| if is_on { DebugInfo::FULL } else { DebugInfo::default() }));
        if let Some(shifts) = &table.shifts {
            spirv.bindings.shifts.clear();
            for (class, &amount) in shifts {
                let class = self.choose("register class", (class.get_ref(), class.span()), &RegisterClass::LETTERS)?;
                spirv.bindings.shifts.push(Shift { class, amount, set: None });
            }
        }
        if let Some(engine) = &mut compiler.engine {
            set(&mut engine.remap, table.remap);
            set(&mut engine.cull, table.cull);
        }
        Ok(())
    }

    pub fn pick<T: Copy>(
        &self,
        what: &str,
        name: &Option<Text>,
        choices: &[(impl AsRef<str>, T)],
    ) -> Checked<Option<T>> {
        let choices: Vec<_> = choices.iter().map(|(name, value)| (name.as_ref(), *value)).collect();
        name.as_ref().map(|name| self.choose(what, placed(name), &choices)).transpose()
    }

    fn parse<T: FromStr<Err = String>>(&self, value: &Option<Text>) -> Checked<Option<T>> {
        let parse = |(text, span): (&str, _)| text.parse().map_err(|message| self.mistake(span, message, None));
        value.as_ref().map(placed).map(parse).transpose()
    }
}

fn set<T>(setting: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *setting = value;
    }
}
