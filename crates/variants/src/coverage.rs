//! Which of the files that an engine would load are missing or out of date. The engine itself would draw nothing.

use std::collections::BTreeMap;
use std::time::SystemTime;

use prismc_compiler::Stage;
use prismc_compiler::engine::{Api, Profile};

use crate::{SOURCE, loaded_endings};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Each backend that lacks files, with their paths.
    pub missing: Vec<(Api, Vec<String>)>,
    /// Each compiled file that is older than its source, with that source.
    pub stale: Vec<(String, String)>,
}

/// `modified` has every file beside the stem.
pub fn coverage(profile: &Profile, stem: &str, modified: &BTreeMap<String, SystemTime>) -> Coverage {
    let (mut coverage, path) = (Coverage::default(), |ending: &str| format!("{stem}{ending}"));
    for (&api, backend) in &profile.backends {
        let missing: Vec<_> = loaded_endings(backend).map(path).filter(|path| !modified.contains_key(path)).collect();
        if !missing.is_empty() {
            coverage.missing.push((api, missing));
        }
        for stage in Stage::ALL.map(Stage::name) {
            let (Some(compiled), Some(own)) = (backend.files.get(stage), backend.sources.get(stage)) else { continue };
            let source = [own, SOURCE].into_iter().find_map(|ending| modified.get_key_value(&path(ending)));
            if let (Some((compiled, made)), Some((source, edited))) = (modified.get_key_value(&path(compiled)), source)
                && made < edited
            {
                coverage.stale.push((compiled.clone(), source.clone()));
            }
        }
    }
    coverage
}
