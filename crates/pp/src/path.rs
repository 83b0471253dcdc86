//! Include paths, which are text with `/` between folders on every system.

use prismc_base::FileSource;

/// The folder part of `path`, with its closing separator; "" for a bare name.
pub fn folder(path: &str) -> &str {
    &path[..path.rfind(std::path::is_separator).map_or(0, |separator| separator + 1)]
}

/// `name` within `folder`, in the shortest spelling, so that one file tends to have one path.
pub fn join(folder: &str, name: &str, files: &dyn FileSource) -> String {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let is_absolute = name.starts_with(SEPARATORS) || name.get(1..2) == Some(":");
    let (first, second) = if is_absolute || folder.is_empty() { (name, "") } else { (folder, name) };
    let root = first.len() - first.trim_start_matches(SEPARATORS).len();
    let mut path = String::with_capacity(first.len() + second.len() + 1);
    path.extend(std::iter::repeat_n('/', root));
    for part in first.split(SEPARATORS).chain(second.split(SEPARATORS)).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && path.len() > root {
            let parent = path[root..].rfind('/').map_or(root, |slash| root + slash);
            let last = path[parent..].trim_start_matches('/');
            if last != ".." && !last.ends_with(':') && !files.is_link(&path) {
                path.truncate(parent);
                continue;
            }
        }
        if path.len() > root {
            path.push('/');
        }
        path.push_str(part);
    }
    path
}

#[cfg(test)]
mod tests {
    use prismc_base::MemoryFiles;

    #[test]
    fn joins_to_the_shortest_spelling() {
        for (folder, name, joined) in [
            ("", "./a.h", "a.h"),
            (".", "a.h", "a.h"),
            ("x/y/", "..\\z\\a.h", "x/z/a.h"),
            ("x/", "../../../a.h", "../../a.h"),
            ("/x/", "../a.h", "/a.h"),
            ("x", "/y//a.h", "/y/a.h"),
            ("x", "C:\\y\\a.h", "C:/y/a.h"),
        ] {
            assert_eq!(super::join(folder, name, &MemoryFiles::new()), joined);
        }
    }
}
