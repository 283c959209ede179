//! Matches children with launches where the harness has not linked them.
//!
//! A child's task is its launch's prompt, and it starts while the launch runs. Children with the same prompt start in
//! the order of their launches. The result depends only on the two lists, so it is the same live and after a reload.

use std::collections::BTreeMap;

use foldhash::HashMap;
use offshoot_sdk::{AgentId, Timestamp};

use super::links::{LaunchEnding, UnlinkedLaunch};

/// How many of the launches with one prompt, or of those that are left over, are compared with a child. No reply has
/// this many launches, and the limit keeps a long session from taking quadratic time.
const MAX_CANDIDATES: usize = 256;

pub(super) struct UnlinkedChild {
    pub started_at: Option<Timestamp>,
    pub task: String,
}

/// A launch with its number.
type Candidate<'a> = (usize, &'a UnlinkedLaunch);

/// Returns the child of each launch that has one, by the launch's number. Each rule gets what the earlier ones left:
///
/// 1. The launch has the child's task as its prompt, and was running when the child started.
/// 2. The launch was running then, and the task contains its prompt. An agent's definition may put text around it.
/// 3. The launch has the child's task as its prompt, whatever the times say, because the clock may have jumped.
/// 4. The launch was running then, and its result shows that it ran a child. An agent may ignore the prompt.
pub(super) fn match_launches(
    launches: &BTreeMap<usize, UnlinkedLaunch>,
    children: &BTreeMap<AgentId, UnlinkedChild>,
) -> HashMap<usize, AgentId> {
    let mut left: Vec<_> = children.iter().collect();
    left.sort_by_key(|(_, child)| child.started_at);
    let mut matches = HashMap::default();
    for rule in [Rule::SamePromptAndRunning, Rule::ContainedAndRunning, Rule::SamePrompt, Rule::RanChild] {
        if left.is_empty() {
            break;
        }
        let mut groups: HashMap<&str, Vec<Candidate<'_>>> = HashMap::default();
        for (&number, launch) in launches.iter().filter(|(number, _)| !matches.contains_key(*number)) {
            groups.entry(rule.group(&launch.prompt)).or_default().push((number, launch));
        }
        for group in groups.values_mut() {
            group.sort_by_key(|(_, launch)| launch.at);
        }
        left.retain(|(id, child)| {
            let Some(group) = groups.get_mut(rule.group(&child.task)) else { return true };
            let Some(position) = rule.choose(group, child) else { return true };
            matches.insert(group.remove(position).0, (*id).clone());
            false
        });
    }
    matches
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    SamePromptAndRunning,
    ContainedAndRunning,
    SamePrompt,
    RanChild,
}

impl Rule {
    /// The text by which launches and children are grouped. Only those of one group can match.
    fn group(self, prompt: &str) -> &str {
        if matches!(self, Self::SamePromptAndRunning | Self::SamePrompt) { prompt } else { "" }
    }

    /// The position of the child's launch in a group that is sorted by time.
    fn choose(self, group: &[Candidate<'_>], child: &UnlinkedChild) -> Option<usize> {
        if self == Self::SamePrompt {
            let may_have_child = |launch: &UnlinkedLaunch| match launch.end.as_ref().map(|end| &end.ending) {
                None | Some(LaunchEnding::Ran(_)) => true,
                // A child that starts after the cancellation belongs to a second try.
                Some(LaunchEnding::Cancelled) => child.started_at < launch.at,
                Some(LaunchEnding::Failed) => false,
            };
            return group.iter().take(MAX_CANDIDATES).position(|(_, launch)| may_have_child(launch));
        }
        let before = group.partition_point(|(_, launch)| launch.at <= child.started_at);
        let fits = |&position: &usize| {
            let launch = group[position].1;
            let was_running =
                launch.end.as_ref().and_then(|end| end.at).is_none_or(|end| child.started_at <= Some(end));
            was_running
                && match self {
                    Self::ContainedAndRunning => !launch.prompt.is_empty() && child.task.contains(&launch.prompt),
                    Self::RanChild => launch.has_run_child(),
                    _ => true,
                }
        };
        // The launch of a killed process never ends, so the latest reply is preferred. A launch that failed was most
        // often refused, so it comes last in its reply.
        let preference = |&position: &usize| {
            let launch = group[position].1;
            let has_failed = launch.end.as_ref().is_some_and(|end| matches!(end.ending, LaunchEnding::Failed));
            (std::cmp::Reverse(launch.at), has_failed, position)
        };
        (before.saturating_sub(MAX_CANDIDATES)..before).filter(fits).min_by_key(preference)
    }
}
