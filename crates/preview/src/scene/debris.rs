//! Loose voxels that fly, bounce and come to rest.

use std::collections::VecDeque;

use glam::{Quat, Vec3};

use super::ground::{GRAVITY, Ground};
use crate::Cube;

/// A slower bounce is the last.
const LEAST_BOUNCE: f32 = 1.2;

pub(super) struct Debris {
    /// Those at rest, the oldest first, and then one for each motion.
    pub cubes: Vec<Cube>,
    motions: VecDeque<Motion>,
    capacity: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub velocity: Vec3,
    pub rotation: Quat,
    /// Radians a second about each axis.
    pub spin: Vec3,
    /// The part of its speed that a bounce keeps.
    pub bounce: f32,
}

impl Motion {
    /// Falls and turns, and gives the distance moved.
    pub fn advance(&mut self, seconds: f32) -> Vec3 {
        self.velocity.y -= GRAVITY * seconds;
        // A step's angle is small enough to stand for its own sine.
        let turn = Quat::from_vec4((self.spin * (seconds / 2.0)).extend(1.0));
        self.rotation = (turn * self.rotation).normalize();
        self.velocity * seconds
    }
}

impl Debris {
    pub fn new(capacity: usize) -> Self {
        Self { cubes: Vec::new(), motions: VecDeque::new(), capacity }
    }

    /// The oldest at rest make room, and then the newest are left out.
    pub fn launch(&mut self, flying: impl ExactSizeIterator<Item = (Cube, Motion)>) {
        let excess = (self.cubes.len() + flying.len()).saturating_sub(self.capacity);
        self.cubes.drain(..excess.min(self.cubes.len() - self.motions.len()));
        for (cube, motion) in flying.take(self.capacity.saturating_sub(self.cubes.len())) {
            self.cubes.push(cube);
            self.motions.push_back(motion);
        }
    }

    pub fn advance(&mut self, seconds: f32, ground: &Ground) {
        let first = self.cubes.len() - self.motions.len();
        let (cubes, motions, mut settled) = (&mut self.cubes[first..], self.motions.make_contiguous(), 0);
        for index in 0..cubes.len() {
            let (cube, motion) = (&mut cubes[index], &mut motions[index]);
            cube.centre += motion.advance(seconds);
            cube.rotation = motion.rotation.into();
            let depth = ground.depth(cube.centre) + 0.4 * cube.edge();
            if depth > 0.0 && motion.velocity.y < 0.0 {
                cube.centre.y += depth;
                motion.velocity *= Vec3::new(1.0, -1.0, 1.0) * motion.bounce;
                motion.spin *= motion.bounce;
                if motion.velocity.y < LEAST_BOUNCE && motion.bounce < 1.0 {
                    cubes.swap(settled, index);
                    motions.swap(settled, index);
                    settled += 1;
                }
            }
        }
        self.motions.drain(..settled);
    }
}
