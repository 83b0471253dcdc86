//! Keeps a tree valid on every file system: one owner for a path, and one spelling of it.

use std::collections::hash_map::Entry;

use prismc_compiler::Diagnostic;
use prismc_driver::error;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Claims<'a> {
    /// By the path in lower case.
    claims: FxHashMap<String, Claim<'a>>,
    last_folder: String,
}

struct Claim<'a> {
    path: String,
    owner: &'a str,
    is_folder: bool,
}

impl<'a> Claims<'a> {
    /// Takes a file's path for `owner`, which is what messages call it.
    pub fn claim(&mut self, path: &str, owner: &'a str) -> Result<(), Box<Diagnostic>> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if folder != self.last_folder {
            path.match_indices('/').try_for_each(|(slash, _)| self.take(&path[..slash], owner, true))?;
            folder.clone_into(&mut self.last_folder);
        }
        self.take(path, owner, false)
    }

    /// How the file that has this path, in any case, is spelt.
    pub fn spelling(&self, path: &str) -> Option<&str> {
        self.claims.get(&path.to_lowercase()).filter(|claim| !claim.is_folder).map(|claim| claim.path.as_str())
    }

    fn take(&mut self, path: &str, owner: &'a str, is_folder: bool) -> Result<(), Box<Diagnostic>> {
        let held = match self.claims.entry(path.to_lowercase()) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(free) => {
                free.insert(Claim { path: path.to_owned(), owner, is_folder });
                return Ok(());
            }
        };
        // Whichever came first, the message is the same.
        let mut sides = [(held.owner, held.path.as_str()), (owner, path)];
        sides.sort_unstable();
        let [(first, one), (second, other)] = sides;
        let message = match (held.is_folder, is_folder) {
            _ if one != other => format!("`{one}` from `{first}` and `{other}` from `{second}` differ only in case"),
            (true, true) => return Ok(()),
            (false, false) if first == second => format!("`{first}` gives `{path}` more than once"),
            (false, false) => format!("`{first}` and `{second}` both give `{path}`"),
            _ => format!("`{path}` is both a file and a folder, in what `{first}` and `{second}` give"),
        };
        Err(error("path-clash", message).into())
    }
}
