//! Lists of typed numbers, which stand for consecutive bytes of memory.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use gpudiff::layout::{Cell, Class, Scalar};

/// The relative and absolute tolerance of a float written with `~`.
const LOOSE: f64 = 2e-3;
/// That of other floats: a few units in the last place of a 32-bit float.
const TIGHT: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct Value {
    scalar: Scalar,
    /// `None` for a word that may hold anything.
    bits: Option<u64>,
    tolerance: f64,
    line: usize,
}

/// Parses the words of `text`, which stands on `line` of its file.
pub fn parse(text: &str, line: usize) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for word in text.split_whitespace().filter(|word| *word != "|") {
        if let Some((word, count)) = word.split_once('*') {
            values.extend(std::iter::repeat_n(Value::parse(word, line)?, count.parse()?));
        } else if let Some((start, end)) = word.split_once("..") {
            let first = Value::parse(start, line)?;
            let range = start.parse::<f64>()? as u32..end.parse::<f64>()? as u32;
            values.extend(range.map(|n| Value { bits: Some(first.scalar.bits(n.into())), ..first }));
        } else {
            values.push(Value::parse(word, line)?);
        }
    }
    Ok(values)
}

pub fn size(values: &[Value]) -> usize {
    values.iter().map(|value| value.scalar.bytes as usize).sum()
}

pub fn to_bytes(values: &[Value]) -> Vec<u8> {
    let bytes = |value: &Value| value.bits.unwrap_or(0).to_le_bytes().into_iter().take(value.scalar.bytes as usize);
    values.iter().flat_map(bytes).collect()
}

/// Fails with a line for each value that `memory` contradicts.
pub fn compare(values: &[Value], memory: &[u8]) -> Result<()> {
    ensure!(size(values) <= memory.len(), "{} bytes are expected, but there are {}", size(values), memory.len());
    let (mut offset, mut report) = (0, String::new());
    for (index, value) in values.iter().enumerate() {
        let actual = Cell { offset, scalar: value.scalar, index: 0, channel: 0 }.read(memory);
        if let Some(expected) = value.bits.filter(|&expected| !value.agrees(expected, actual)) {
            let position = values[..index].iter().filter(|earlier| earlier.line == value.line).count() + 1;
            let [wanted, got] = [expected, actual].map(|bits| value.scalar.value(bits));
            write!(report, "\n  line {}, value {position}: expected {wanted}, got {got} ({actual:#x})", value.line)?;
        }
        offset += value.scalar.bytes as usize;
    }
    ensure!(report.is_empty(), "wrong values:{report}");
    Ok(())
}

impl Value {
    fn parse(word: &str, line: usize) -> Result<Self> {
        let (number, tolerance) = word.strip_prefix('~').map_or((word, TIGHT), |number| (number, LOOSE));
        let (number, bytes) = match number.split_at(number.len().saturating_sub(1)) {
            (number, "s" | "h") => (number, 2),
            (number, "L") => (number, 8),
            _ => (number, 4),
        };
        let integer = match number.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => number.parse(),
        };
        let (scalar, bits) = match (number, integer) {
            ("_", _) => (Scalar::new(Class::Raw, bytes), None),
            (_, Ok(integer)) => {
                let class = if integer < 0 { Class::Int } else { Class::Uint };
                (Scalar::new(class, bytes), Some(integer as u64 & (u64::MAX >> (64 - 8 * bytes))))
            }
            _ => {
                let scalar = Scalar::new(Class::Float, bytes);
                (scalar, Some(scalar.bits(number.parse().with_context(|| format!("`{word}` is not a value"))?)))
            }
        };
        Ok(Self { scalar, bits, tolerance, line })
    }

    fn agrees(&self, expected: u64, actual: u64) -> bool {
        if self.scalar.class != Class::Float || expected == actual {
            return expected == actual;
        }
        let [expected, actual] = [expected, actual].map(|bits| self.scalar.value(bits));
        // An absolute tolerance would let a small integer pass as 0.0.
        let scale = if self.tolerance == LOOSE { expected.abs().max(1.0) } else { expected.abs() };
        let close = expected.is_finite() && (expected - actual).abs() <= self.tolerance * scale;
        close || (expected.is_nan() && actual.is_nan())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(expected: &str, actual: &str) -> bool {
        compare(&parse(expected, 1).unwrap(), &to_bytes(&parse(actual, 1).unwrap())).is_ok()
    }

    #[test]
    fn spelling_gives_type_and_width() {
        assert!(agree("-1 1.0 1.0h 2s 3L", "0xffffffff 0x3f800000 0x00023c00 3 0"));
        assert!(agree("1..4 | 0.0..2.0 7*2 _ nan", "1 2 3 0.0 1.0 7 7 99 0xffc00001"));
    }

    #[test]
    fn wrong_values_fail() {
        assert!(agree("~0.5", "0.501"));
        for (expected, actual) in
            [("1", "1.0"), ("0.0", "1"), ("0.5", "0.501"), ("inf", "1.0"), ("nan", "0"), ("1 2", "1")]
        {
            assert!(!agree(expected, actual), "{expected} against {actual}");
        }
    }
}
