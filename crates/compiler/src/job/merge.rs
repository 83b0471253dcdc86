//! Compiles equal programs once, whichever threads and macros they come from.

use std::fmt::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use prismc_abi::Stage;
use prismc_base::{Token, TokenKind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Worker;
use crate::effect::CompiledShader;
use crate::spirv::DebugInfo;
use crate::{CheckLevel, Options};

/// Past this much code, a merger starts afresh.
const MAX_HELD_BYTES: usize = 128 << 20;

/// Holds results for [merging](crate::Compiler::merging) compilers, by a hash of the preprocessed tokens and options.
#[derive(Default)]
pub struct Merger {
    /// `None` is a result that cannot be shared, since its diagnostics point into one job's text.
    results: Mutex<FxHashMap<u128, Arc<OnceLock<Option<Shared>>>>>,
    held_bytes: AtomicUsize,
    merged: AtomicUsize,
}

type Shared = (CompiledShader, CheckLevel);

/// A worker's memory for hashing.
#[derive(Default)]
pub(super) struct Fingerprinter {
    /// The hash of each symbol's text, or 0. Symbols themselves differ from thread to thread.
    symbols: Vec<u64>,
    bytes: Vec<u8>,
}

impl Merger {
    /// How many jobs have been given another's result.
    pub fn merged(&self) -> usize {
        self.merged.load(Ordering::Relaxed)
    }

    fn slot(&self, fingerprint: u128) -> Arc<OnceLock<Option<Shared>>> {
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        if self.held_bytes.load(Ordering::Relaxed) > MAX_HELD_BYTES {
            self.held_bytes.store(0, Ordering::Relaxed);
            results.clear();
        }
        Arc::clone(results.entry(fingerprint).or_default())
    }
}

impl Worker {
    /// [`Self::translate`], unless an equal job has done it.
    pub(super) fn translate_once(
        &mut self,
        merger: &Merger,
        options: &Options,
        stage: Option<Stage>,
    ) -> Option<CompiledShader> {
        // Debug information holds the text and the macros.
        if options.spirv.debug != DebugInfo::default() || options.direct3d.debug_info {
            return self.translate(options, stage);
        }
        let (slot, mut own) = (merger.slot(self.fingerprint(options, stage)), None);
        let shared = slot.get_or_init(|| {
            let reports = self.diagnostics.len();
            let shader = own.insert(self.translate(options, stage)).as_ref()?;
            // Reflection is about as large as the code.
            merger.held_bytes.fetch_add(shader.bytes.len() << u8::from(options.reflect), Ordering::Relaxed);
            (self.diagnostics.len() == reports).then(|| (shader.clone(), options.check))
        });
        own.unwrap_or_else(|| match shared {
            Some((shader, checked)) if *checked == CheckLevel::All || *checked == options.check => {
                merger.merged.fetch_add(1, Ordering::Relaxed);
                Some(shader.clone())
            }
            _ => self.translate(options, stage),
        })
    }

    /// Covers all that the stages after the preprocessor can see, apart from positions.
    fn fingerprint(&mut self, options: &Options, stage: Option<Stage>) -> u128 {
        let Self { preprocessor, interner, pack_matrix, fingerprinter, .. } = self;
        fingerprinter.bytes.clear();
        fingerprinter.symbols.resize(interner.len(), 0);
        let options = Options { defines: Vec::new(), check: CheckLevel::default(), ..options.clone() };
        let pragmas: Vec<_> = preprocessor.pragmas().map(|pragma| (pragma.token, pragma.words.len())).collect();
        let _ = write!(fingerprinter, "{options:?}{stage:?}{pack_matrix:?}{pragmas:?}");
        let Fingerprinter { symbols, bytes } = fingerprinter;
        let mut add = |tokens: &[Token]| {
            for token in tokens {
                bytes.push(token.kind as u8);
                if matches!(token.kind, TokenKind::Ident | TokenKind::Number | TokenKind::String | TokenKind::Char) {
                    let hash = &mut symbols[token.symbol.0 as usize];
                    if *hash == 0 {
                        *hash = xxh3_64(interner.text(token.symbol).as_bytes());
                    }
                    bytes.extend_from_slice(&hash.to_le_bytes());
                }
            }
        };
        preprocessor.pragmas().for_each(|pragma| add(pragma.words));
        add(preprocessor.tokens());
        add(preprocessor.final_expansion());
        xxh3_128(bytes)
    }
}

impl Write for Fingerprinter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes.extend_from_slice(text.as_bytes());
        Ok(())
    }
}
