use prismc_pp::{Input, Options};

use crate::{Worker, check, preprocess};

#[test]
fn tokens() {
    check(&[
        ("a>>=b<<c::d...e->f+++g", "a >>= b << c :: d ... e -> f ++ + g"),
        ("0.5.xx 1.xxx 1..xx 1.0f.rg .5.x", "0.5 . xx 1 . xxx 1. . xx 1.0f . rg .5 . x"),
        ("1.#INF 1e+3f 1.e-3 0xE+1 0x1p-2", "1.#INF 1e+3f 1.e-3 0xE + 1 0x1p-2"),
        (r#""a\"b\\" '\'' x"#, r#""a\"b\\" '\'' x"#),
        ("a/**/b/*/ */c// d\ne", "a b c e"),
        ("größe a$b\u{a0}c", "größe a$b c"),
    ]);
}

#[test]
fn bad_text_fails_only_where_it_is_used() {
    check(&[
        ("a @ b", "stray-character"),
        ("\"open\nx", "unterminated-literal"),
        ("#if 0\nit's @\n#endif\nx", "x"),
        ("#define UNUSED `\nx", "x"),
        ("x /* open", "unterminated-comment"),
    ]);
}

#[test]
fn splices_join_anything() {
    check(&[
        ("ab\\\ncd +\\\r\n= 1\\  \n2", "abcd += 12"),
        ("// comment \\\nstill\nx", "x"),
        ("/\\\n* c *\\\n/ x", "x"),
        ("#def\\\nine A \\\n 1\nA", "1"),
    ]);
    assert_eq!(preprocess("a \\\n \\\n  b").place("b"), "main.hlsl:3:3");
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let text = "#define A 1\nA // é\nb\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        b"#define A 1\nA // \xe9\nb\n".to_vec(),
        b"#define A 1\nA // \x95\\\nb\n".to_vec(),
    ] {
        let mut worker = Worker::default();
        worker.run(Input { path: "m", contents: Some(&bytes) }, &Options::default());
        assert_eq!((worker.result(), worker.place("b")), ("1 b".to_owned(), "m:3:1".to_owned()));
    }
}
