//! Tests of the cache's folder: its permissions, its size, and what happens when it is damaged or shared.

use super::*;

#[test]
fn a_damaged_file_is_replaced() {
    let home = home_with(&["claude/nested", "codex/nested"]);
    let cached = CachedHome::new(&home);
    cached.assert_same_answers();
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0xff),
        |bytes| *bytes.iter_mut().nth_back(20).unwrap() ^= 1,
    ];
    for damage in damages {
        for file in cached.stored_files() {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(cached.count_writes(|| _ = cached.assert_same_answers()), cached.stored_files().len());
    }
}

#[test]
fn a_folder_that_is_deleted_or_cannot_be_made_changes_no_answer() {
    let home = home_with(&["qwen/nested"]);
    let cached = CachedHome::new(&home);
    // One `Home` outlives its cache's folder, as in a host.
    let lasting = cached.with();
    let expected = answers(lasting.clone());
    fs::remove_dir_all(cached.cache().folder()).unwrap();
    assert_eq!(answers(lasting.clone()), expected);
    assert!(!cached.stored_files().is_empty());

    fs::remove_dir_all(cached.cache().folder()).unwrap();
    fs::write(cached.cache().folder(), "a file in the folder's place").unwrap();
    assert_eq!(answers(lasting), expected);
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let home = home_with(&["claude/edits"]);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for exists_already in [false, true] {
        let cached = CachedHome::new(&home);
        if exists_already {
            fs::create_dir(cached.cache().folder()).unwrap();
            fs::set_permissions(cached.cache().folder(), fs::Permissions::from_mode(0o755)).unwrap();
        }
        cached.assert_same_answers();
        assert_eq!(mode(cached.cache().folder()), 0o700);
        assert_eq!(cached.stored_files().iter().map(|file| mode(file)).collect::<Vec<_>>(), [0o600; 3]);
    }
}

#[test]
fn it_stays_within_its_limit_and_deletes_only_its_own_files() {
    let home =
        home_with(&["claude/nested", "claude/edits", "codex/nested", "codex/edits", "qwen/nested", "qwen/edits"]);
    let cached = CachedHome::new(&home);
    let foreign = cached.folder.write("cache/notes.txt", "mine");
    set_age(&foreign, 100 * 24 * 3600);
    // Each file counts as at least 16 KiB, so eight fit.
    let small = cached.cache().max_bytes(128 << 10);
    assert_eq!(answers(cached.without().with_cache(small)), answers(cached.without()));
    assert!((2..=9).contains(&cached.stored_files().len()), "{:?}", cached.stored_files());
    assert!(foreign.exists());
}

#[test]
fn a_result_that_nobody_has_used_for_a_month_is_deleted() {
    let home = home_with(&["claude/edits"]);
    let cached = CachedHome::new(&home);
    cached.assert_same_answers();
    let old = cached.stored_files();
    old.iter().for_each(|file| set_age(file, 40 * 24 * 3600));
    let other = home_with(&["qwen/edits"]);
    answers(CachedHome::new(&other).without().with_cache(cached.cache()));
    assert!(old.iter().all(|file| !file.exists()));
}

#[test]
fn several_users_of_one_folder_get_the_right_answers() {
    let home = home_with(&["claude/nested", "codex/nested", "qwen/nested"]);
    let cached = CachedHome::new(&home);
    let expected = answers(cached.without());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..4 {
                    assert_eq!(answers(cached.with()), expected);
                    _ = fs::remove_dir_all(cached.cache().folder());
                }
            });
        }
    });
}
