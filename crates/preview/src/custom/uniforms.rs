//! Fills the uniform blocks of a user's shader.

use glam::{Mat4, UVec2, Vec4};
use prismc_compiler::Numeric;
use prismc_compiler::effect::{Parameter, Value as Initialiser};
use prismc_compiler::reflection::{Member, MemberKind, Resource};

use super::is_named;
use crate::gpu::stand_in::MOST_UNIFORM_BYTES;
use crate::{Error, Frame, Result};

/// Words in a name or a semantic, the least number of components, and the value. The first row that fits is taken.
const LIVE: [(&[&str], u32, Value); 7] = [
    (&["time"], 1, Value::Time),
    (&["resolution", "screensize", "viewport"], 2, Value::Size),
    (&["texelsize", "pixelsize"], 2, Value::PixelSize),
    (&["eye", "camera", "campos", "viewpos"], 3, Value::Eye),
    (&["tolight", "tosun", "sundir"], 3, Value::Sun(1.0)),
    (&["dir"], 3, Value::Sun(-1.0)),
    (&["pos"], 3, Value::Sun(4.0)),
];

/// For what has no initialiser. Any other float is 1, and any other integer 0.
const GUESSES: [(&[&str], f32); 6] = [
    (&["metal", "offset", "bias", "emiss", "fog"], 0.0),
    (&["ambient", "near"], 0.15),
    (&["rough", "cutoff", "threshold"], 0.5),
    (&["count", "num"], 1.0),
    (&["range", "radius", "far"], 20.0),
    (&["shininess", "power"], 32.0),
];

pub(super) struct Block {
    pub name: String,
    size: usize,
    fields: Vec<Field>,
}

/// A scalar, a vector or a matrix.
struct Field {
    /// With those of the structs that hold it.
    name: String,
    offset: u32,
    ty: Numeric,
    /// The bytes from one row to the next, and from one column to the next.
    steps: [u32; 2],
    value: Value,
}

#[derive(Clone)]
enum Value {
    /// Row by row.
    Numbers(Vec<f32>),
    /// The shape lies at the origin, so the world matrix is the identity.
    Matrix {
        has_view: bool,
        has_projection: bool,
        is_inverse: bool,
        is_transposed: bool,
    },
    Time,
    Size,
    PixelSize,
    Eye,
    /// This far towards it.
    Sun(f32),
}

impl Block {
    pub fn new(block: &Resource, parameters: &[Parameter], chosen: &[(String, Vec<f32>)], text: &str) -> Result<Self> {
        Error::check_capacity("bytes in one of the shader's uniform blocks", block.size as usize, MOST_UNIFORM_BYTES)?;
        let mut fields = Vec::new();
        let mut add = |name: &str, offset, element: usize, ty: Numeric, steps| {
            let parameter = parameters.iter().find(|parameter| parameter.name == name);
            let value = match chosen.iter().rfind(|choice| is_named(name, &choice.0)) {
                Some((_, numbers)) => Value::numbers(numbers.iter().copied(), element, ty),
                None => Value::guess(name, parameter, element, ty, text),
            };
            fields.push(Field { name: name.into(), offset, ty, steps, value });
        };
        block.contents.iter().for_each(|contents| visit(contents, "", 0, &mut add));
        Ok(Self { name: block.name.clone(), size: block.size as usize, fields })
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| is_named(&field.name, name))
    }

    /// Numbers that are not 32 bits wide stay zero.
    pub fn bytes(&self, frame: &Frame<'_>, size: UVec2) -> Vec<u8> {
        let mut bytes = vec![0; self.size];
        for Field { offset, ty, steps, value, .. } in self.fields.iter().filter(|field| field.ty.scalar.bits() == 32) {
            let matrix = value.now(frame, size);
            for index in 0..ty.shape.components() {
                let (row, column) = (index / ty.shape.columns(), index % ty.shape.columns());
                let number = match value {
                    Value::Numbers(numbers) => numbers.get(index as usize).copied().unwrap_or(0.0),
                    _ => matrix.col(row as usize)[column as usize],
                };
                let word = if ty.scalar.is_float() { number.to_bits() } else { number as i64 as u32 };
                bytes[(offset + row * steps[0] + column * steps[1]) as usize..][..4]
                    .copy_from_slice(&word.to_le_bytes());
            }
        }
        bytes
    }
}

/// Calls `add` with the name, the offset, the index in its array, the type and the steps of each field.
fn visit(member: &Member, name: &str, base: u32, add: &mut impl FnMut(&str, u32, usize, Numeric, [u32; 2])) {
    let elements = member.dimensions.iter().map(|dimension| dimension.length).product();
    for element in 0..elements {
        let offset = base + member.offset + element * member.dimensions.last().map_or(0, |inner| inner.stride);
        match &member.kind {
            &MemberKind::Numeric { ty, is_row_major, matrix_stride } => {
                let by_rows = is_row_major || matrix_stride == 0;
                add(name, offset, element as usize, ty, if by_rows { [matrix_stride, 4] } else { [4, matrix_stride] });
            }
            MemberKind::Struct { members, .. } => {
                let path = |inner: &Member| format!("{name}.{}", inner.name);
                members.iter().for_each(|inner| visit(inner, path(inner).trim_start_matches('.'), offset, add));
            }
            MemberKind::BitFields { .. } => {}
        }
    }
}

impl Value {
    /// One element's share of an array's numbers, which repeat if they are too few.
    fn numbers(all: impl Iterator<Item = f32> + Clone, element: usize, ty: Numeric) -> Self {
        let count = ty.shape.components() as usize;
        Self::Numbers(all.cycle().skip(element * count).take(count).collect())
    }

    fn guess(name: &str, parameter: Option<&Parameter>, element: usize, ty: Numeric, text: &str) -> Self {
        let written = parameter.and_then(|it| it.semantic.as_ref().or(it.origin.as_ref().map(|origin| &origin.1)));
        let words = written.map_or(name, String::as_str).to_lowercase().replace('_', "");
        let has = |any: &[&str]| any.iter().any(|word| words.contains(word));
        let initialiser = match parameter.and_then(|parameter| parameter.default.as_ref()) {
            Some(Initialiser::Numbers(all)) => Some(Self::numbers(all.iter().map(|&it| it as f32), element, ty)),
            _ => None,
        };
        if ty.shape.rows() > 1 {
            let is_cameras = !has(&["light", "shadow", "bone", "tex", "uv"]);
            let has_both = has(&["vp", "clip"]) || (has(&["transform"]) && !has(&["world", "model", "view", "proj"]));
            let [has_view, has_projection] = [["view"], ["proj"]].map(|word| is_cameras && (has_both || has(&word)));
            let mut first_factors = text.split("mul(").skip(1).filter_map(|call| call.split(',').next());
            let leaf = name.rsplit('.').next().unwrap_or(name);
            let is_on_left = first_factors.any(|factor| is_named(factor.trim().rsplit(')').next().unwrap_or(""), leaf));
            // Without HLSL text or an effect's parameters, it is GLSL or WGSL, which put the matrix on the left.
            let is_transposed = has(&["transpose"]) != (is_on_left || (text.is_empty() && parameter.is_none()));
            let matrix = Self::Matrix { has_view, has_projection, is_inverse: has(&["inv"]), is_transposed };
            return initialiser.filter(|_| !has_view && !has_projection).unwrap_or(matrix);
        }
        let live = LIVE.iter().find(|row| has(row.0) && ty.shape.components() >= row.1).map(|row| row.2.clone());
        let guess = GUESSES.iter().find(|row| has(row.0)).map_or(f32::from(ty.scalar.is_float()), |row| row.1);
        live.or(initialiser).unwrap_or(Self::Numbers(vec![guess; 4]))
    }

    /// The rows as HLSL sees them are this matrix's columns, so untransposed it suits `mul(vector, matrix)`.
    fn now(&self, Frame { camera, settings, time, .. }: &Frame<'_>, size: UVec2) -> Mat4 {
        let size = size.as_vec2();
        let first = match *self {
            Self::Matrix { has_view, has_projection, is_inverse, is_transposed } => {
                let mut matrix = if has_view { camera.view() } else { Mat4::IDENTITY };
                matrix = if has_projection { camera.projection(size.x / size.y) * matrix } else { matrix };
                matrix = if is_inverse { matrix.inverse() } else { matrix };
                return if is_transposed { matrix.transpose() } else { matrix };
            }
            Self::Numbers(_) => Vec4::ZERO,
            Self::Time => Vec4::splat(*time),
            Self::Size => (size, size.recip()).into(),
            Self::PixelSize => (size.recip(), size).into(),
            Self::Eye => camera.eye().extend(1.0),
            Self::Sun(distance) => (settings.sun.direction * distance).extend(f32::from(distance > 1.0)),
        };
        Mat4 { x_axis: first, ..Mat4::ZERO }
    }
}
