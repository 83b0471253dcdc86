//! Versions of GLSL and of the Metal shading language.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlslVersion {
    /// As in `#version`: 450.
    pub number: u32,
    pub is_es: bool,
}

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MslVersion(pub u32, pub u32, pub u32);

impl GlslVersion {
    pub const CORE_450: Self = Self { number: 450, is_es: false };

    /// Whether this is at least the given desktop version, or the given ES one.
    pub fn reaches(self, desktop: u32, es: u32) -> bool {
        self.number >= if self.is_es { es } else { desktop }
    }
}

/// Reads `450`, `330core` or `300es`.
impl FromStr for GlslVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, profile) = text.split_at_checked(3).unwrap_or_default();
        match (number.parse(), profile.trim()) {
            (Ok(number @ (100 | 300 | 310 | 320)), "" | "es") => Ok(Self { number, is_es: true }),
            (
                Ok(number @ (110 | 120 | 130 | 140 | 150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460)),
                "" | "core",
            ) => Ok(Self { number, is_es: false }),
            _ => Err(format!("`{text}` is no GLSL version; expected one such as 450, 330 or 300es")),
        }
    }
}

/// Reads `2.1` or `2.1.0`.
impl FromStr for MslVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major @ 1..=4, minor @ 0..=9]) => Ok(Self(major, minor, 0)),
            Ok(&[major @ 1..=4, minor @ 0..=9, patch @ 0..=99]) => Ok(Self(major, minor, patch)),
            _ => Err(format!("`{text}` is no MSL version; expected one such as 1.2.0 or 3.1")),
        }
    }
}
