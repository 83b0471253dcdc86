//! Seeded random programs.

use prismc_pp::{Input, Options};

use crate::{Worker, preprocess, strings};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "A", "B", "F", "G", "x", "1", ".", "+", "-", "/", "*", " ", " ", ",", "F(x)", "G(A,B)", "F(F(A))", "(B)", "\n", "\\\n",
    "\"s\"", "/**/", "__LINE__", "\n#define A ", "\n#define B ", "\n#define F(x) ", "\n#define G(x,...) ", "x##x",
    "__VA_ARGS__", "\n#undef A\n", "\n#ifdef A\nB\n#endif\n", "\n#include \"h\"\n", "\n#pragma x\n",
];
const RARE_PIECES: &[&str] =
    &["(", ")", "#", "##", "\n#if ", "\n#else", "\n#endif", "defined", "'", "é", "\u{fffd}", "_Pragma", "\n#line 3\n"];

fn program(random: &mut fastrand::Rng) -> String {
    let piece = |_| {
        *{
            let rare = random.u8(..20) == 0;
            random.choice(if rare { RARE_PIECES } else { PIECES })
        }
        .unwrap()
    };
    (0..30).map(piece).collect()
}

#[test]
fn a_warm_worker_agrees_with_a_new_one_and_with_its_own_printing() {
    const FILES: &[(&str, &str)] = &[("h", "#pragma once\n#define B A\nG")];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut warm, mut valid) = (Worker::with_files(FILES), 0);
    for _ in 0..2000 {
        let source = program(&mut random);
        for defines in [strings(&[]), strings(&["G=7"])] {
            let options = Options { defines: &defines, trust_cache: true, ..Options::default() };
            let mut new = Worker::with_files(FILES);
            for worker in [&mut warm, &mut new] {
                worker.run(Input::text("m", &source), &options);
            }
            assert_eq!((warm.result(), warm.codes()), (new.result(), new.codes()), "{source:?}");
        }
        let printed = warm.preprocessor.print(&warm.interner);
        // A stray `#` or `_Pragma` would mean something new when read again.
        if !warm.diagnostics.has_errors() && !warm.result().contains(['#', 'P']) {
            assert_eq!(preprocess(&printed).result(), warm.result(), "{source:?}");
            valid += 1;
        }
    }
    assert!(valid > 200, "only {valid} programs were valid");
}
