//! The formulas of the shaders, on the processor.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{Mat3, Quat, Vec2, Vec3, Vec4};
use prismc_preview::PackedRotation;

pub fn decode_normal(texel: Vec3, strength: f32) -> Vec3 {
    let t = 2.0 * texel - 1.0;
    Vec3::new(strength * t.x, strength * t.y, 1.0 + (t.z - 1.0) * strength.clamp(0.0, 1.0))
}

pub fn whiteout(n: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let along_x = Vec3::new(a.z * n.x, a.y + n.y, a.x + n.z);
    let along_y = Vec3::new(b.x + n.x, b.z * n.y, b.y + n.z);
    let along_z = Vec3::new(c.x + n.x, c.y + n.y, c.z * n.z);
    (Mat3::from_cols(along_x, along_y, along_z) * n.abs().powf(4.0)).normalize()
}

pub fn distribution(n_dot_h: f32, roughness: f32) -> f32 {
    let squared = roughness.max(0.045).powi(4);
    squared / (PI * (n_dot_h * n_dot_h * (squared - 1.0) + 1.0).powi(2))
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub albedo: Vec3,
    pub roughness: f32,
    pub metallic: f32,
}

impl Surface {
    fn f0(self) -> Vec3 {
        0.04 * (1.0 - self.metallic) + self.albedo * self.metallic
    }

    pub fn reflectance(self, n: Vec3, v: Vec3, l: Vec3) -> Vec3 {
        let (h, squared) = ((v + l).normalize(), self.roughness.max(0.045).powi(4));
        let masking = |a: Vec3, b: Vec3| n.dot(a) * (n.dot(b).powi(2) * (1.0 - squared) + squared).sqrt();
        let specular = distribution(n.dot(h), self.roughness) * 0.5 / (masking(l, v) + masking(v, l));
        let fresnel = self.f0() + (1.0 - self.f0()) * (1.0 - v.dot(h)).powi(5);
        (1.0 - fresnel) * (1.0 - self.metallic) * self.albedo / PI + specular * fresnel
    }

    pub fn indirect(self, diffuse: Vec3, specular: Vec3, n_dot_v: f32) -> Vec3 {
        let fit = split_sum(self.roughness, n_dot_v);
        let reflected = (self.f0() * fit.x + fit.y).max(Vec3::ZERO);
        (1.0 - reflected) * (1.0 - self.metallic) * self.albedo * diffuse + reflected * specular
    }
}

pub fn split_sum(r: f32, n_dot_v: f32) -> Vec2 {
    let q = (1.0 - r).powi(2).min((-9.28 * n_dot_v).exp2()) * (1.0 - r) + 0.0425 - 0.0275 * r;
    Vec2::new(1.04 - 0.572 * r - 1.04 * q, 1.04 * q + 0.022 * r - 0.04)
}

pub fn equirectangular(d: Vec3) -> Vec2 {
    Vec2::new(0.5 + d.z.atan2(d.x) / TAU, d.y.acos() / PI)
}

pub fn narkowicz(colour: Vec3) -> Vec3 {
    colour.map(|x| (x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)).clamp(0.0, 1.0))
}

pub fn hill(colour: Vec3) -> Vec3 {
    let into = [[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]];
    let back = [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]];
    let [into, back] = [into, back].map(|rows| Mat3::from_cols_array_2d(&rows).transpose());
    let curve = |v: f32| (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081);
    (back * (into * colour).map(curve)).clamp(Vec3::ZERO, Vec3::ONE)
}

pub fn srgb(colour: Vec3) -> Vec3 {
    colour.map(|x| if x <= 0.0031308 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

pub fn rotation(PackedRotation(bits): PackedRotation) -> Quat {
    let small = Vec3::from([0, 10, 20].map(|shift| ((bits >> shift & 1023) as f32 - 511.0) / 511.0 * FRAC_1_SQRT_2));
    let mut components = small.extend((1.0 - small.length_squared()).sqrt()).to_array();
    components.rotate_right((bits as usize >> 30) + 1);
    Quat::from_vec4(Vec4::from(components))
}

pub fn random_direction(random: &mut fastrand::Rng) -> Vec3 {
    prismc_preview::direction(TAU * random.f32(), (2.0 * random.f32() - 1.0).asin())
}
