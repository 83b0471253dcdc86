//! How a type splits into leaves: the scalars, vectors, matrix rows and handles that are IR values.

use prismc_abi::{Shape, Type, TypeId, Types};

/// What is known of each type so far, by [`TypeId::index`].
#[derive(Default)]
pub struct Leaves {
    known: Vec<Option<Split>>,
    /// The indices in `known` that are set, so that clearing costs no more than filling did.
    filled: Vec<u32>,
    offsets: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Split {
    /// Saturates.
    pub count: u32,
    /// Where a struct's field offsets start.
    offsets: u32,
    pub has_object: bool,
    pub has_array: bool,
    pub has_precise: bool,
    pub has_spirv: bool,
}

impl Leaves {
    pub fn clear(&mut self) {
        for index in self.filled.drain(..) {
            self.known[index as usize] = None;
        }
        self.offsets.clear();
    }

    #[inline]
    pub fn count(&mut self, types: &Types, ty: TypeId) -> u32 {
        self.split(types, ty).count
    }

    /// The first leaf of a field.
    #[inline]
    pub fn offset(&mut self, types: &Types, ty: TypeId, field: u32) -> u32 {
        let offsets = self.split(types, ty).offsets;
        self.offsets[(offsets + field) as usize]
    }

    #[inline]
    pub fn split(&mut self, types: &Types, ty: TypeId) -> Split {
        if ty.is_numeric() {
            return Split { count: ty.shape().rows(), ..Split::default() };
        }
        match self.known.get(ty.index()) {
            Some(&Some(split)) => split,
            _ => self.learn(types, ty),
        }
    }

    fn learn(&mut self, types: &Types, ty: TypeId) -> Split {
        let split = if let Some((element, length)) = elements(types, ty) {
            let element = self.split(types, element);
            Split { count: element.count.saturating_mul(length), has_array: true, ..element }
        } else {
            match types.get(ty) {
                Type::Struct(_) => self.learn_struct(types, ty),
                Type::Object(_) => Split { count: 1, has_object: true, ..Split::default() },
                Type::Spirv(_) => Split { count: 1, has_spirv: true, ..Split::default() },
                Type::Enum { .. } => Split { count: 1, ..Split::default() },
                _ => Split::default(),
            }
        };
        if self.known.len() <= ty.index() {
            self.known.resize(types.index_bound(), None);
        }
        self.known[ty.index()] = Some(split);
        self.filled.push(ty.index() as u32);
        split
    }

    fn learn_struct(&mut self, types: &Types, ty: TypeId) -> Split {
        let fields = types.fields(ty);
        let mut whole = Split { offsets: self.offsets.len() as u32, ..Split::default() };
        self.offsets.resize(self.offsets.len() + fields.len(), 0);
        for (at, field) in (whole.offsets as usize..).zip(fields) {
            let part = self.split(types, field.ty);
            self.offsets[at] = whole.count;
            whole.count = whole.count.saturating_add(part.count);
            whole.has_object |= part.has_object;
            whole.has_spirv |= part.has_spirv;
            whole.has_array |= part.has_array;
            whole.has_precise |= part.has_precise || field.qualifiers.precise;
        }
        whole
    }
}

/// The element type and length of an array or a patch.
#[inline]
pub fn elements(types: &Types, ty: TypeId) -> Option<(TypeId, u32)> {
    match types.get(ty) {
        Type::Array { element, length } => Some((element, length)),
        Type::Object(object) if object.kind.is_patch() => Some((object.element, object.count)),
        _ => None,
    }
}

/// The IR type of `ty` if it is a single leaf that is no matrix.
#[inline]
pub fn leaf_type(types: &Types, ty: TypeId) -> Option<TypeId> {
    if ty.is_numeric() {
        return (!ty.is_matrix()).then(|| row_type(ty));
    }
    match types.get(ty) {
        Type::Enum { scalar, .. } => Some(TypeId::of_scalar(scalar.at_run_time())),
        Type::Object(object) if !object.kind.is_patch() => Some(ty),
        Type::Spirv(_) => Some(ty),
        _ => None,
    }
}

/// The IR type of a scalar, a vector or a matrix's row.
#[inline]
pub fn row_type(numeric: TypeId) -> TypeId {
    TypeId::of_lanes(numeric.scalar().at_run_time(), numeric.lanes())
}

/// The IR type of a matrix that the IR holds whole.
#[inline]
pub fn whole_matrix_type(ty: TypeId) -> Option<TypeId> {
    let numeric = ty.numeric()?;
    let is_whole = numeric.scalar.is_float() && matches!(numeric.shape, Shape::Matrix(2.., 2..));
    is_whole.then(|| ty.with_scalar(numeric.scalar.at_run_time()))
}

/// Appends the IR type of each leaf of `ty`.
pub fn push_leaf_types(types: &Types, ty: TypeId, out: &mut impl Extend<TypeId>) {
    if let Some(leaf) = leaf_type(types, ty) {
        out.extend([leaf]);
    } else if ty.is_matrix() {
        out.extend((0..ty.shape().rows()).map(|_| row_type(ty)));
    } else if let Some((element, length)) = elements(types, ty) {
        (0..length).for_each(|_| push_leaf_types(types, element, out));
    } else {
        types.fields(ty).iter().for_each(|field| push_leaf_types(types, field.ty, out));
    }
}
