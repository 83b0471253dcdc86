//! One cache of pixels for all materials and imports.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::decode::{self, Decoded, Facts};
use super::{Pixels, Recipe, Texture, TextureSettings, encode};
use crate::{Error, FileSource, Result, files};

/// Finds pixels for as long as some texture holds them. It never looks at a file again, so after an edit start a new
/// one. Threads that ask for a new image at the same moment may each decode it, and then share one result.
#[derive(Default)]
pub struct TextureCache {
    images: Mutex<BTreeMap<Source, Entry>>,
    decodes: AtomicUsize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// Resolved paths: one, or one for each face or slice.
    Files(Vec<String>),
    /// The hash of the bytes.
    Embedded(u128),
}

pub(crate) struct Request<'a> {
    pub path: &'a str,
    pub settings: &'a TextureSettings,
}

struct Entry {
    facts: Facts,
    variants: Vec<(Recipe, Weak<Pixels>)>,
}

impl Source {
    pub fn files(path: &str, settings: &TextureSettings) -> Result<Self> {
        let paths = [path].into_iter().chain(settings.layers.iter().map(String::as_str));
        paths.map(|path| files::resolve("", path)).collect::<Result<_>>().map(Self::Files)
    }

    pub fn embedded(bytes: &[u8]) -> Self {
        Self::Embedded(xxhash_rust::xxh3::xxh3_128(bytes))
    }
}

impl Entry {
    fn find(&self, recipe: &Recipe) -> Option<Arc<Pixels>> {
        self.variants.iter().filter(|(known, _)| known == recipe).find_map(|(_, pixels)| pixels.upgrade())
    }
}

impl TextureCache {
    /// How many times an image has been decoded.
    pub fn decodes(&self) -> usize {
        self.decodes.load(Ordering::Relaxed)
    }

    /// Answers requests for one source, which is decoded once if any of them is new.
    pub(crate) fn load(
        &self,
        source: Source,
        requests: &[Request],
        embedded: &BTreeMap<String, Arc<[u8]>>,
        files: &dyn FileSource,
        warnings: &mut Vec<Error>,
    ) -> Result<Vec<Texture>> {
        let mut decoded = None;
        let mut load = |&Request { path, settings }: &Request| {
            let finish = |facts: &Facts, pixels| Texture {
                pixels,
                sampler: settings.sampler.or(facts.sampler).unwrap_or_default(),
            };
            if let Some(entry) = self.lock().get(&source)
                && let Some(pixels) = entry.find(&Recipe::new(path, settings, &entry.facts)?)
            {
                return Ok(finish(&entry.facts, pixels));
            }
            let known = warnings.len();
            let (image, facts) = match &decoded {
                Some(decoded) => decoded,
                None => {
                    let image = self.decode(&source, path, embedded, files, warnings)?;
                    let facts = image.facts();
                    decoded.insert((image, facts))
                }
            };
            let recipe = Recipe::new(path, settings, facts)?;
            // The lock is not held here: rayon may run another load on this thread while the work is shared out.
            let baked = Arc::new(encode::bake(image, &recipe, warnings)?);
            warnings[known..].iter_mut().for_each(|warning| *warning = warning.clone().at(path));

            let mut images = self.lock();
            let entry = images.entry(source.clone()).or_insert(Entry { facts: *facts, variants: Vec::new() });
            let pixels = entry.find(&recipe).unwrap_or(baked);
            entry.variants.retain(|(known, _)| *known != recipe);
            entry.variants.push((recipe, Arc::downgrade(&pixels)));
            Ok(finish(facts, pixels))
        };
        requests.iter().map(|request| load(request).map_err(|error: Error| error.at(request.path))).collect()
    }

    fn decode(
        &self,
        source: &Source,
        name: &str,
        embedded: &BTreeMap<String, Arc<[u8]>>,
        files: &dyn FileSource,
        warnings: &mut Vec<Error>,
    ) -> Result<Decoded> {
        self.decodes.fetch_add(1, Ordering::Relaxed);
        let Source::Files(paths) = source else { return decode::file(name, &embedded[name], warnings) };
        let mut read = |path: &String| {
            let mut bytes = Vec::new();
            files.read(path, &mut bytes).map_err(|cause| files::unreadable(path, &cause))?;
            decode::file(path, &bytes, warnings).map_err(|error| error.at(path))
        };
        let first = read(&paths[0])?;
        paths[1..].iter().try_fold(first, |stack, path| stack.with_slice(&read(path)?).map_err(|error| error.at(path)))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Source, Entry>> {
        self.images.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
