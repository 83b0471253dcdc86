//! Tells Make or Ninja when the build has to run again.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use prismc_compiler::Diagnostic;
use prismc_driver::output::Outputs;
use prismc_driver::text::make_rule;

use crate::folder::failure;
use crate::plan::Plan;
use crate::run::Summary;

#[derive(Clone, Debug)]
pub struct Depfile {
    pub path: String,
    /// The rule's target: an empty file that each successful build renews.
    pub stamp: String,
}

impl Depfile {
    /// The rule names the inputs; the folders, whose times change when a file comes or goes; and the outputs, so that
    /// one which is lost or altered is made again.
    pub(crate) fn write(
        &self,
        plan: &Plan,
        summary: &Summary,
        outputs: impl Iterator<Item = String>,
        started: SystemTime,
    ) -> Result<(), Box<Diagnostic>> {
        let searched = summary.missed.iter().filter_map(|path| nearest_folder(path));
        let folders = plan.layers.folders.iter().map(AsRef::as_ref).chain(searched);
        let mut inputs: Vec<_> = folders.map(|folder| folder.display().to_string()).collect();
        inputs.extend_from_slice(&summary.inputs);
        inputs.sort_unstable();
        inputs.dedup();
        let modified = |path: &String| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        let was_edited_meanwhile = inputs.iter().any(|path| modified(path) > Some(started));
        inputs.extend(outputs);
        let mut files = Outputs::default();
        files.write(&self.path, make_rule(&self.stamp, &inputs).as_bytes(), &summary.inputs)?;
        files.write(&self.stamp, &[], &summary.inputs)?;
        if was_edited_meanwhile {
            let stamp = File::options().write(true).open(&self.stamp);
            stamp.and_then(|stamp| stamp.set_modified(started)).map_err(failure(&self.stamp))?;
        }
        Ok(())
    }
}

/// The folder that changes if a file appears at `path`.
pub(crate) fn nearest_folder(path: &str) -> Option<&Path> {
    Path::new(path).ancestors().skip(1).find(|folder| folder.is_dir())
}
