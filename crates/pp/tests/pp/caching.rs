use prismc_pp::Outcome::{Fresh, Reused};
use prismc_pp::{Input, Options, Outcome};

use crate::{Worker, strings};

fn job(worker: &mut Worker, defines: &[&str], trust_cache: bool) -> (Outcome, String) {
    let (defines, include_dirs) = (strings(defines), strings(&["lib"]));
    let options = Options { defines: &defines, include_dirs: &include_dirs, trust_cache, ..Options::default() };
    (worker.run(Input::file("main"), &options), worker.result())
}

#[test]
fn only_consulted_macros_force_a_new_run() {
    let mut worker = Worker::with_files(&[("main", "#ifdef A\nB\n#endif\nC")]);
    for (defines, outcome, result) in [
        (&[][..], Fresh, "C"),
        (&["B=1", "Z"], Reused, "C"),
        (&["B=1", "C=2"], Fresh, "2"),
        (&["B=3", "C=2"], Reused, "2"),
        (&["B=3", "C=2", "A"], Fresh, "3 2"),
        (&["B=4", "C=2", "A"], Fresh, "4 2"),
        (&["B=4", "C=2", "A", "1"], Fresh, "invalid-define"),
    ] {
        assert_eq!(job(&mut worker, defines, true), (outcome, result.to_owned()), "{defines:?}");
    }
}

#[test]
fn changes_are_seen_unless_the_cache_is_trusted() {
    let mut worker = Worker::with_files(&[("main", "#include \"a.h\""), ("lib/a.h", "old")]);
    assert_eq!(job(&mut worker, &[], false), (Fresh, "old".to_owned()));
    assert_eq!(job(&mut worker, &[], false), (Reused, "old".to_owned()));
    for (path, text) in [("lib/a.h", "edited"), ("a.h", "shadowing"), ("main", "replaced")] {
        let before = worker.result();
        worker.files.insert(path, text);
        assert_eq!(job(&mut worker, &[], true), (Reused, before));
        assert_eq!(job(&mut worker, &[], false), (Fresh, text.to_owned()));
    }
}

#[test]
fn warnings_are_repeated_for_a_reused_job() {
    let mut worker = Worker::with_files(&[("main", "#warning again")]);
    job(&mut worker, &[], true);
    assert_eq!((job(&mut worker, &[], true).0, worker.codes()), (Reused, vec!["user-warning"]));
}
