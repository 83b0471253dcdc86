//! A dense box of voxels.

use std::ops::{Index, IndexMut};

use glam::{IVec3, Vec3};

/// A material, or one of two kinds of emptiness, which give the faces beside them their exposure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voxel(u16);

impl Voxel {
    /// Has always been empty, so faces towards it are weathered.
    pub const AIR: Self = Self(0);
    /// Held rock that has broken away, so faces towards it are fresh.
    pub const GAP: Self = Self(1);
    const FIRST_SOLID: u16 = 2;

    pub const fn solid(material: u8) -> Self {
        Self(Self::FIRST_SOLID + material as u16)
    }

    pub fn is_solid(self) -> bool {
        self.0 >= Self::FIRST_SOLID
    }

    pub fn material(self) -> Option<u8> {
        self.0.checked_sub(Self::FIRST_SOLID).map(|material| material as u8)
    }
}

/// The voxels from `min` up to `max`. A border of one voxel lies around them and can be indexed too: it says what the
/// outermost faces look at, and is never meshed itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    min: IVec3,
    max: IVec3,
    pub(crate) strides: [usize; 3],
    pub(crate) voxels: Vec<Voxel>,
}

/// The coordinates from `min` up to but excluding `max`, with x changing fastest.
pub fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (min.z..max.z).flat_map(move |z| (min.y..max.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (min.x..max.x).map(move |x| IVec3::new(x, y, z)))
}

impl Grid {
    /// A grid of air.
    pub fn new(min: IVec3, max: IVec3) -> Self {
        let max = max.max(min);
        let [width, height, depth] = (max - min + 2).to_array().map(|length| length as usize);
        Self { min, max, strides: [1, width, width * height], voxels: vec![Voxel::AIR; width * height * depth] }
    }

    /// A grid with a border of air.
    pub fn from_fn(min: IVec3, max: IVec3, mut voxel: impl FnMut(IVec3) -> Voxel) -> Self {
        let mut grid = Self::new(min, max);
        cells(min, max).for_each(|at| grid[at] = voxel(at));
        grid
    }

    pub fn min(&self) -> IVec3 {
        self.min
    }

    pub fn max(&self) -> IVec3 {
        self.max
    }

    pub fn contains(&self, at: IVec3) -> bool {
        is_within(at, self.min, self.max)
    }

    /// How far along a ray the first solid voxel is, in lengths of `direction`.
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        // A tiny component in place of zero keeps infinities and NaN out of the sums.
        let direction = direction.map(|component| if component == 0.0 { 1e-20 } else { component });
        let [to_min, to_max] = [self.min, self.max].map(|corner| (corner.as_vec3() - origin) / direction);
        let mut distance = to_min.min(to_max).max_element().max(0.0);
        if distance >= to_min.max(to_max).min_element() {
            return None;
        }
        let mut at = (origin + direction * distance).floor().as_ivec3().min(self.max - 1).max(self.min);
        let step = direction.signum().as_ivec3();
        while self.contains(at) {
            if self[at].is_solid() {
                return Some(distance);
            }
            let exits = ((at + step.max(IVec3::ZERO)).as_vec3() - origin) / direction;
            let axis = exits.min_position();
            at[axis] += step[axis];
            distance = exits[axis];
        }
        None
    }

    pub(crate) fn offset(&self, at: IVec3) -> usize {
        assert!(is_within(at, self.min - 1, self.max + 1), "{at} is beyond the grid's border");
        let from_border = |at: i32, min: i32| (at - min + 1) as usize;
        from_border(at.x, self.min.x)
            + from_border(at.y, self.min.y) * self.strides[1]
            + from_border(at.z, self.min.z) * self.strides[2]
    }
}

fn is_within(at: IVec3, min: IVec3, max: IVec3) -> bool {
    at.x >= min.x && at.y >= min.y && at.z >= min.z && at.x < max.x && at.y < max.y && at.z < max.z
}

impl Index<IVec3> for Grid {
    type Output = Voxel;

    fn index(&self, at: IVec3) -> &Voxel {
        &self.voxels[self.offset(at)]
    }
}

impl IndexMut<IVec3> for Grid {
    fn index_mut(&mut self, at: IVec3) -> &mut Voxel {
        let offset = self.offset(at);
        &mut self.voxels[offset]
    }
}
