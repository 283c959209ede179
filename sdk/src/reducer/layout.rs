//! Hangs each node under its parent, in launch order. Nothing here recurses, so depth costs no stack.

use foldhash::HashMap;

use super::call::Call;
use super::graph::{Graph, ROOT};
use super::node::{Node, Place};
use crate::event::Link;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// Sorts launches and children of one parent: by time where there is one, else as they arrived.
pub(super) type LaunchKey = (Timestamp, u64);

const UNTIMED: Timestamp = Timestamp::from_millis(i64::MAX);

pub(super) fn call_key(call: &Call, index: usize) -> LaunchKey {
    call.at.map_or((UNTIMED, call.arrival), |at| (at, index as u64))
}

pub(super) fn child_key(parent: &Node, child: &Node, call: Option<usize>) -> LaunchKey {
    match call {
        Some(index) => call_key(&parent.conversation.calls[index], index),
        None => child.started_at().map_or((UNTIMED, child.arrival), |at| (at, u64::MAX)),
    }
}

impl Graph {
    /// Returns the agents that were hung under the root to break a circle of parents.
    pub fn lay_out(&mut self) -> Vec<AgentId> {
        let mut places = self.claimed_places();
        while self.merge_stand_ins(&places) {
            places = self.claimed_places();
        }
        let in_circles = self.break_circles(&mut places);
        let mut children = vec![Vec::new(); places.len()];
        for (index, place) in places.iter().enumerate() {
            if let Some(parent) = place.as_ref().and_then(|place| place.parent) {
                children[parent].push(index);
            }
        }
        self.order.clear();
        let mut stack = vec![(ROOT, 0, 0)];
        while let Some((index, order, depth)) = stack.pop() {
            self.order.push(index);
            places[index].iter_mut().for_each(|place| (place.order, place.depth) = (order, depth));
            children[index].sort_by_key(|&child| {
                let (call, node) = (places[child].as_ref().and_then(|place| place.call), &self[child]);
                (child_key(&self[index], node, call), node.facts.position.get(), node.started_at(), &node.id)
            });
            stack.extend(children[index].iter().enumerate().rev().map(|(order, &child)| (child, order, depth + 1)));
        }
        for ((node, place), children) in self.nodes.iter_mut().zip(places).zip(children) {
            node.dirty |= node.place != place || node.children != children;
            self.needs_snapshot |= place.is_none() && node.sent_lane.take().is_some();
            (node.place, node.children) = (place, children);
        }
        self.tree_dirty = false;
        in_circles
    }

    /// Merges at once what a link shows to be one child, so that the order of its blocks does not depend on who looks when.
    pub fn merge_with_stand_in(&mut self, index: usize, link: Link) {
        let Some(launch) = self.find(&link.parent).zip(link.call) else { return };
        let first = *self.first_child.entry(launch).or_insert(index);
        let first = self.survivor(first);
        if first != index && (self[first].is_provisional() || self[index].is_provisional()) {
            self.merge_stand_ins(&self.claimed_places());
        }
    }

    fn claimed_places(&self) -> Vec<Option<Place>> {
        let place = |index: usize| {
            if index == ROOT {
                return Place::default();
            }
            let links = || self[index].links.iter().map(|(.., link)| (self.find(&link.parent), link));
            let mut usable = links().filter(|(parent, _)| *parent != Some(index));
            let named = usable.next().map(|(parent, _)| parent);
            let call_id = links().filter(|(parent, _)| Some(*parent) == named).find_map(|(_, link)| link.call.clone());
            let parent = named.flatten().filter(|&parent| self[parent].is_visible());
            let calls = parent.map(|parent| &self[parent].conversation);
            let call = calls
                .zip(call_id.as_ref())
                .and_then(|(calls, id)| calls.find(id).filter(|&call| !calls.calls[call].inherited));
            Place { parent: parent.or(Some(ROOT)), call_id, call, fostered: parent.is_none(), order: 0, depth: 0 }
        };
        (0..self.nodes.len()).map(|index| (index == ROOT || self[index].is_visible()).then(|| place(index))).collect()
    }

    /// Merges each provisional node into another child of the same launch. Returns whether there was any.
    fn merge_stand_ins(&mut self, places: &[Option<Place>]) -> bool {
        let launch = |index: usize| {
            places[index]
                .as_ref()
                .filter(|place| !place.fostered)
                .and_then(|place| place.parent.zip(place.call_id.as_ref()))
        };
        let (stand_ins, real): (Vec<usize>, Vec<usize>) =
            (0..places.len()).partition(|&index| self[index].is_provisional());
        if stand_ins.is_empty() {
            return false;
        }
        let mut launched: HashMap<(usize, &ToolCallId), usize> =
            real.into_iter().rev().filter_map(|index| Some((launch(index)?, index))).collect();
        let mut merged = false;
        for index in stand_ins {
            let Some(launch) = launch(index) else { continue };
            let twin = *launched.entry(launch).or_insert(index);
            if twin != index {
                self.merge(twin, index);
                merged = true;
            }
        }
        merged
    }

    fn break_circles(&self, places: &mut [Option<Place>]) -> Vec<AgentId> {
        let parent = |places: &[Option<Place>], index: usize| places[index].as_ref().and_then(|place| place.parent);
        let mut reached_from = vec![None; places.len()];
        let mut broken = Vec::new();
        for start in 0..places.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| reached_from[index].is_none()) {
                reached_from[index] = Some(start);
                next = parent(places, index);
            }
            if let Some(entry) = next.filter(|&index| reached_from[index] == Some(start)) {
                let circle =
                    std::iter::successors(Some(entry), |&index| parent(places, index).filter(|&up| up != entry));
                let first = circle.min_by_key(|&index| &self[index].id).unwrap_or(entry);
                places[first] = Some(Place { parent: Some(ROOT), ..Place::default() });
                broken.push(self[first].id.clone());
            }
        }
        broken
    }

    /// The call that launched a node, once both are known.
    pub fn launch_of(&self, node: &Node) -> Option<&Call> {
        let place = node.place.as_ref()?;
        self[place.parent?].conversation.calls.get(place.call?)
    }

    pub fn parent_of(&self, node: &Node) -> Option<&Node> {
        node.place.as_ref()?.parent.map(|parent| &self[parent])
    }

    pub fn is_background(&self, node: &Node) -> bool {
        node.facts.background.get() == Some(&true) || self.launch_of(node).is_some_and(Call::is_background)
    }
}
