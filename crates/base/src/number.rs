//! The values of number literals.

use std::fmt;
use std::num::IntErrorKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// `decimal` is false for hexadecimal, octal and binary, which C lets become unsigned when they do not fit.
    Int { value: u64, suffix: IntSuffix, decimal: bool },
    /// With [`FloatSuffix::Float`] the value is already rounded, once, to 32 bits.
    Float { value: f64, suffix: FloatSuffix },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntSuffix {
    None,
    /// `u`
    Unsigned,
    /// `l`
    Long,
    /// `ul`
    UnsignedLong,
    /// `ll`
    LongLong,
    /// `ull`
    UnsignedLongLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    /// `h`
    Half,
    /// `f`
    Float,
    /// `l`
    Double,
}

/// Why a number token has no value. It displays as a diagnostic's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    InvalidDigits,
    InvalidSuffix,
    TooLarge,
}

/// Reads the spelling of a [`TokenKind::Number`](crate::TokenKind::Number).
pub fn parse_number(text: &str) -> Result<Number, NumberError> {
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, rest) = split_digits(body, radix);
    match (radix, rest.as_bytes().first()) {
        (10, Some(b'.' | b'e' | b'E')) => decimal_float(text),
        (16, Some(b'.' | b'p' | b'P')) => hexadecimal_float(digits, rest),
        (10, _) if digits.len() > 1 && digits.starts_with('0') => integer(digits, 8, rest),
        _ => integer(digits, radix, rest),
    }
}

/// Reads the spelling of a [`TokenKind::Char`](crate::TokenKind::Char), quotes included.
pub fn parse_char(text: &str) -> Option<u8> {
    let inner = text.strip_prefix('\'')?.strip_suffix('\'')?;
    match inner.as_bytes() {
        [plain] | [b'\\', plain @ (b'\\' | b'\'' | b'"' | b'?')] => Some(*plain),
        [b'\\', b'x', ..] => u8::from_str_radix(&inner[2..], 16).ok(),
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inner[1..], 8).ok(),
        // These escapes name the consecutive codes from the bell's.
        [b'\\', letter] => b"abtnvfr".iter().position(|known| known == letter).map(|index| b'\x07' + index as u8),
        _ => None,
    }
}

impl IntSuffix {
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned | Self::UnsignedLong | Self::UnsignedLongLong)
    }
}

impl fmt::Display for NumberError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::InvalidDigits => "invalid digits in number",
            Self::InvalidSuffix => "invalid suffix on number",
            Self::TooLarge => "integer does not fit in 64 bits",
        })
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count())
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Number, NumberError> {
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => NumberError::TooLarge,
        _ => NumberError::InvalidDigits,
    })?;
    let length = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let suffix = match (length.is_some(), length.unwrap_or(suffix)) {
        (false, "") => IntSuffix::None,
        (true, "") => IntSuffix::Unsigned,
        (false, "l" | "L") => IntSuffix::Long,
        (true, "l" | "L") => IntSuffix::UnsignedLong,
        (false, "ll" | "LL") => IntSuffix::LongLong,
        (true, "ll" | "LL") => IntSuffix::UnsignedLongLong,
        _ => return Err(NumberError::InvalidSuffix),
    };
    Ok(Number::Int { value, suffix, decimal: radix == 10 })
}

fn float_suffix(text: &str) -> Result<FloatSuffix, NumberError> {
    match text {
        "" => Ok(FloatSuffix::None),
        "h" | "H" => Ok(FloatSuffix::Half),
        "f" | "F" => Ok(FloatSuffix::Float),
        "l" | "L" => Ok(FloatSuffix::Double),
        _ => Err(NumberError::InvalidSuffix),
    }
}

fn decimal_float(text: &str) -> Result<Number, NumberError> {
    if let Some(suffix) = text.strip_prefix("1.#INF") {
        return Ok(Number::Float { value: f64::INFINITY, suffix: float_suffix(suffix)? });
    }
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let suffix = float_suffix(&text[digits.len()..])?;
    let value = if suffix == FloatSuffix::Float { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
    Ok(Number::Float { value: value.map_err(|_| NumberError::InvalidDigits)?, suffix })
}

fn hexadecimal_float(whole: &str, rest: &str) -> Result<Number, NumberError> {
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |rest| split_digits(rest, 16));
    let rest = rest.strip_prefix(['p', 'P']).ok_or(NumberError::InvalidDigits)?;
    let exponent = rest.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let suffix = float_suffix(&rest[exponent.len()..])?;
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).map_err(|_| NumberError::InvalidDigits)?;
    let exponent = exponent.parse::<i16>().map_err(|_| NumberError::InvalidDigits)?;
    let exponent = i32::from(exponent) - 4 * fraction.len() as i32;
    // Scaling in two steps reaches the subnormals, whose scale alone would underflow.
    let scale = |mantissa: f64| mantissa * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    let value = match suffix {
        _ if mantissa == 0 => 0.0,
        FloatSuffix::Float => f64::from(scale(f64::from(mantissa as f32)) as f32),
        _ => scale(mantissa as f64),
    };
    Ok(Number::Float { value, suffix })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers() {
        for (text, value, suffix, decimal) in [
            ("0", 0, IntSuffix::None, true),
            ("017", 15, IntSuffix::None, false),
            ("0xFFu", 255, IntSuffix::Unsigned, false),
            ("0b101", 5, IntSuffix::None, false),
            ("7lu", 7, IntSuffix::UnsignedLong, true),
            ("18446744073709551615ULL", u64::MAX, IntSuffix::UnsignedLongLong, true),
        ] {
            assert_eq!(parse_number(text), Ok(Number::Int { value, suffix, decimal }), "{text}");
        }
    }

    #[test]
    fn floats() {
        for (text, value, suffix) in [
            ("1.", 1.0, FloatSuffix::None),
            (".5h", 0.5, FloatSuffix::Half),
            ("09.5", 9.5, FloatSuffix::None),
            ("0.1f", f64::from(0.1f32), FloatSuffix::Float),
            ("1e-2L", 0.01, FloatSuffix::Double),
            ("0x1.8p1", 3.0, FloatSuffix::None),
            ("1.#INF", f64::INFINITY, FloatSuffix::None),
        ] {
            assert_eq!(parse_number(text), Ok(Number::Float { value, suffix }), "{text}");
        }
    }

    #[test]
    fn malformed() {
        assert_eq!(parse_number("09"), Err(NumberError::InvalidDigits));
        assert_eq!(parse_number("0x"), Err(NumberError::InvalidDigits));
        assert_eq!(parse_number("1.0q"), Err(NumberError::InvalidSuffix));
        assert_eq!(parse_number("18446744073709551616"), Err(NumberError::TooLarge));
    }
}
