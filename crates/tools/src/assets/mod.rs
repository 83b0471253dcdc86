//! `prismc cook` and `prismc inspect`.

mod inspect;
mod settings;
mod sources;

use std::path::{Path, PathBuf};

use clap::Parser;
use prismc_assets::files;
use prismc_cli::Report;
use prismc_compiler::{Diagnostic, Severity};
use prismc_cook::{Job, Output, cook, merge};
use prismc_driver::output::Outputs;
use prismc_driver::parallel;

pub use self::inspect::Inspect;
use self::settings::Flags;
use self::sources::Sources;

/// Cooks a texture, a material or a model, or converts a serialised asset to another format
#[derive(Parser)]
#[command(name = "prismc cook")]
pub struct Cook {
    /// An image, a model or a serialised asset; or the images of a cube's faces or a 3D texture's slices
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Its extension gives the format: .ktx2, .dds, .bin, .json, .yaml or .xml
    #[arg(short, long)]
    output: PathBuf,
    /// A folder that asset paths start from; the first that has a file wins [default: the working directory if the
    /// input is inside it, or else the input's folder]
    #[arg(long = "root", value_name = "FOLDER")]
    roots: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

impl Cook {
    pub fn run(self) -> bool {
        let mut report = Report::default();
        if let Err(error) = self.cook(&mut report) {
            report.add(&[*error]);
        }
        report.print()
    }

    /// Nothing is written unless everything was cooked.
    fn cook(self, report: &mut Report) -> Result<(), Box<Diagnostic>> {
        let mut sources = Sources::new(self.roots, &self.inputs[0])?;
        let source = sources.name(&self.inputs[0]);
        let settings = self.flags.settings(&source, &self.inputs[1..], &mut sources)?;
        let (output_root, path) = mirror(&source, &self.output);
        let files = sources.with_names(&source);

        let (mut jobs, mut cooked, mut inputs) =
            (vec![Job { source, outputs: vec![Output { path, settings }] }], Vec::new(), Vec::new());
        while !jobs.is_empty() {
            let mut follow_ups = Vec::new();
            parallel::for_each(
                &jobs,
                || (),
                |(), job| cook(job, &files),
                |outcome| match outcome {
                    Ok(done) => {
                        report.add(&done.warnings);
                        inputs.extend(done.dependencies.iter().filter_map(|name| sources.on_disk(name)));
                        follow_ups.extend(done.follow_ups);
                        cooked.extend(done.files);
                    }
                    Err(failure) => report.add(&failure.diagnostics),
                },
            );
            jobs = merge(follow_ups);
        }
        if report.failed {
            return Ok(());
        }
        // The output that was asked for comes last, so that it never names a texture that is not there.
        let wanted = self.output.display().to_string();
        let mut cooked: Vec<_> = cooked.into_iter().map(|(path, bytes)| (output_root.join(path), bytes)).collect();
        cooked.sort_by_key(|(path, _)| *path == Path::new(&wanted));
        let mut outputs = Outputs::default();
        cooked.iter().try_for_each(|(path, bytes)| outputs.write(&path.display().to_string(), bytes, &inputs))
    }
}

/// The root of the cooked tree, and the output's path in it. An output whose folders end as the source's do, as in
/// `cook assets/ship.glb -o out/assets/ship.bin`, is in a mirror of the source tree. Otherwise its folder is the root.
fn mirror(source: &str, output: &Path) -> (PathBuf, String) {
    let name = output.file_name().unwrap_or_default().display();
    let mirrored = format!("{}{name}", source.strip_suffix(files::name(source)).unwrap_or_default());
    let path = if output.ends_with(&mirrored) { mirrored } else { name.to_string() };
    (output.ancestors().nth(path.split('/').count()).unwrap_or(output).to_owned(), path)
}

fn asset_error(error: &prismc_assets::Error) -> Box<Diagnostic> {
    prismc_cook::diagnostic(Severity::Error, error).into()
}
