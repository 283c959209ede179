//! Makes the paths of modified files absolute or relative.
//!
//! Paths are handled as strings and not with `std::path`, because a transcript may have been written on a different
//! operating system.

const SEPARATORS: [char; 2] = ['/', '\\'];

fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || path.get(1..).is_some_and(|rest| rest.starts_with(":\\") || rest.starts_with(":/"))
}

/// Joins a relative path to `cwd`, if that is known, and resolves `.` and `..` where possible.
pub(super) fn absolute(path: &str, cwd: Option<&str>) -> String {
    let joined = match cwd {
        Some(cwd) if !is_absolute(path) => {
            let separator = if cwd.contains('\\') { '\\' } else { '/' };
            format!("{}{separator}{path}", cwd.trim_end_matches(SEPARATORS))
        }
        _ => path.to_owned(),
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split_inclusive(SEPARATORS) {
        let is_directory_name =
            |part: &&str| !matches!(part.trim_end_matches(SEPARATORS), "" | "..") && !is_absolute(part);
        match part.trim_end_matches(SEPARATORS) {
            "." => {}
            ".." if parts.last().is_some_and(is_directory_name) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.concat()
}

/// Returns the path relative to `cwd` if it is inside that directory. Otherwise returns the result of [`absolute`].
pub(super) fn relative(path: &str, cwd: Option<&str>) -> String {
    let inside = |cwd: &str, path: &str| {
        Some(path.strip_prefix(cwd.trim_end_matches(SEPARATORS))?.strip_prefix(SEPARATORS)?.to_owned())
    };
    let full = absolute(path, cwd);
    let Some(cwd) = cwd else { return full };
    // If `cwd` is itself relative, the path may already start with it.
    if !is_absolute(cwd)
        && let Some(relative) = inside(cwd, path)
    {
        return relative;
    }
    inside(cwd, &full).unwrap_or(full)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_inside_the_directory_become_relative() {
        let cases = [
            ("/p/app/a.rs", "/p/app", "a.rs"),
            ("./src/../a.rs", "/p/app/", "a.rs"),
            ("/p/app2/a.rs", "/p/app", "/p/app2/a.rs"),
            ("../b.rs", "/p/app", "/p/b.rs"),
            (r"E:\app\src\a.rs", r"E:\app", r"src\a.rs"),
            ("app/a.rs", "app", "a.rs"),
        ];
        for (path, cwd, expected) in cases {
            assert_eq!(relative(path, Some(cwd)), expected);
        }
    }
}
