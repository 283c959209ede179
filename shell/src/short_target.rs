//! Chooses the short text by which `ls` and `usage` name a session, and which other commands accept as a target.

use offshoot_acp_bridge::Bridge;

/// Returns a short target for each session, which is given as its harness and its id.
///
/// The target is a unique prefix of the id, such as `6cad96d5`. If another harness has a session with the same id, the
/// target is `HARNESS:PREFIX`. Pass the bridge with all harnesses, since that is where the target will be looked up.
pub fn short_targets(bridge: &Bridge, sessions: &[(&str, &str)]) -> Vec<String> {
    let ids = || sessions.iter().map(|(_, id)| *id);
    let prefixes = bridge.unique_prefixes(ids());
    let mut is_shared = vec![false; sessions.len()];
    for name in bridge.harness_names() {
        if sessions.iter().all(|(harness, _)| *harness == name) {
            continue;
        }
        let Some(other) = bridge.only(name) else { continue };
        let other_prefixes = other.unique_prefixes(ids());
        for (index, &(harness, id)) in sessions.iter().enumerate() {
            if harness == name {
                continue;
            }
            // `find_id` lists the harness's sessions on each call, so it is used only for an id that cannot be
            // shortened. For any other id, one listing answers: a bridge shortens only the ids that it has.
            is_shared[index] |= if prefixes[index] == id {
                other.find_id(id).is_ok_and(|file| file.id() == id)
            } else {
                other_prefixes[index] != id
            };
        }
    }
    let mut targets = Vec::new();
    for (index, (harness, _)) in sessions.iter().enumerate() {
        let prefix = prefixes[index];
        targets.push(if is_shared[index] { format!("{harness}:{prefix}") } else { prefix.to_owned() });
    }
    targets
}
