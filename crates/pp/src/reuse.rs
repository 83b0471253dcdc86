//! Decides when the last job's output is the output of the next one too.

use prismc_base::{FileId, FileSource, Interner};

use crate::predefined::{self, Predefined};
use crate::{Dialect, Options, Preprocessor};

/// The inputs of the job whose output is held.
#[derive(Default)]
pub(crate) struct LastJob {
    main: Option<FileId>,
    revision: u64,
    defines: Vec<String>,
    include_dirs: Vec<String>,
    final_macro: Option<String>,
    dialect: Dialect,
    predefined: Option<Predefined>,
}

impl Preprocessor {
    pub(crate) fn remember_job(&mut self, main: FileId, options: &Options<'_>) {
        let last = &mut self.last_job;
        // A job that stopped early may have met a read error, which is not recorded among its probes.
        last.main = Some(main).filter(|_| !self.output.diagnostics.has_errors());
        last.revision = self.cache.revision;
        last.dialect = options.dialect;
        last.final_macro = options.final_macro.map(str::to_owned);
        last.predefined = options.predefined;
        options.defines.clone_into(&mut last.defines);
        options.include_dirs.clone_into(&mut last.include_dirs);
    }

    pub(crate) fn repeats_last_job(
        &mut self,
        main: FileId,
        options: &Options<'_>,
        files: &dyn FileSource,
        interner: &mut Interner,
    ) -> bool {
        let last = &self.last_job;
        last.main == Some(main)
            && last.revision == self.cache.revision
            && last.dialect == options.dialect
            && last.final_macro.as_deref() == options.final_macro
            && last.include_dirs == options.include_dirs
            && self.has_equivalent_macros(options, interner)
            && self.finds_the_same_files(files, interner)
    }

    fn has_equivalent_macros(&self, options: &Options<'_>, interner: &Interner) -> bool {
        let matters = |define: &&String| {
            let (name, value) = define.split_once('=').unwrap_or((define, ""));
            // Anything unusual might be an error, which only running the job reports.
            let is_plain = crate::lexer::single_token(name) == Some(prismc_base::TokenKind::Ident)
                && name != "defined"
                && !value.contains(['#', '/']);
            !is_plain || interner.get(name).is_some_and(|name| self.macros.was_consulted(name))
        };
        let (old, new) = (self.last_job.predefined, options.predefined);
        let agree_on = |name| predefined::value(name, old) == predefined::value(name, new);
        let old_defines = &self.last_job.defines;
        (old == new || predefined::names().filter(|&name| self.macros.was_consulted(name)).all(agree_on))
            && (old_defines == options.defines
                || old_defines.iter().filter(matters).eq(options.defines.iter().filter(matters)))
    }

    /// Repeats the include searches, which reads again every file that the cache does not trust.
    fn finds_the_same_files(&mut self, files: &dyn FileSource, interner: &mut Interner) -> bool {
        let mut probes = self.output.probes.iter();
        probes.all(|&(probe, found)| self.cache.probe(probe, files, interner).is_ok_and(|now| now == found))
            && self.last_job.revision == self.cache.revision
    }
}
