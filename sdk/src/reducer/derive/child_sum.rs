//! `ChildSum`: a sum over a node's children that is cheap to compute again after one of them has changed.
//!
//! A root can have thousands of children, and adding them all up after each event would take quadratic time. So the
//! sums of groups of children are kept, and the sums of groups of groups, and so on. A change discards one sum at each
//! level.

/// A group has up to `1 << GROUP_BITS` members.
const GROUP_BITS: usize = 3;

/// A value that can be added up. `Default` is the sum of nothing. How the terms are grouped must not matter.
pub(in crate::reducer) trait Summand: Default {
    fn add(&mut self, other: &Self);
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct ChildSum<T> {
    /// The known sums of the groups at each level, starting with groups of children. The sum of all children is not
    /// kept, so a node with few children keeps nothing.
    levels: Vec<Vec<Option<T>>>,
}

impl<T: Summand> ChildSum<T> {
    /// Records that the child at `position` has changed, or that another child is there now.
    pub fn invalidate(&mut self, mut position: usize) {
        for sums in &mut self.levels {
            position >>= GROUP_BITS;
            if let Some(sum) = sums.get_mut(position) {
                *sum = None;
            }
        }
    }

    /// Adds up the children in order. `add_child` adds the node with the given index to a sum.
    pub fn total(&mut self, children: &[usize], add_child: &dyn Fn(&mut T, usize)) -> T {
        let height = children.len().saturating_sub(1).checked_ilog2().unwrap_or(0) as usize / GROUP_BITS;
        self.levels.resize_with(height, Vec::new);
        sum_of_group(&mut self.levels, 0, children, add_child)
    }
}

/// Adds up the group number `group`, whose members are the groups of the last level, or children if there is no level.
fn sum_of_group<T: Summand>(
    levels: &mut [Vec<Option<T>>],
    group: usize,
    children: &[usize],
    add_child: &dyn Fn(&mut T, usize),
) -> T {
    let mut sum = T::default();
    let first_member = group << GROUP_BITS;
    let members = (first_member..).zip(children.chunks(1 << (GROUP_BITS * levels.len())));
    for (member, children) in members {
        let Some((sums, lower_levels)) = levels.split_last_mut() else {
            add_child(&mut sum, children[0]);
            continue;
        };
        if sums.len() <= member {
            sums.resize_with(member + 1, || None);
        }
        sum.add(sums[member].get_or_insert_with(|| sum_of_group(lower_levels, member, children, add_child)));
    }
    sum
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    impl Summand for Vec<usize> {
        fn add(&mut self, other: &Self) {
            self.extend(other);
        }
    }

    #[test]
    fn the_total_has_every_child_in_order_and_reads_only_the_group_that_changed() {
        let mut sum = ChildSum::default();
        let mut children = Vec::new();
        let reads = Cell::new(0);
        let add_child = |list: &mut Vec<usize>, child| {
            reads.set(reads.get() + 1);
            list.push(child);
        };
        for child in 0..600 {
            children.push(child);
            sum.invalidate(child);
            children[child / 2] += 1000;
            sum.invalidate(child / 2);
            reads.set(0);
            assert_eq!(sum.total(&children, &add_child), children);
            assert!(reads.get() <= 16, "{} reads for {} children", reads.get(), children.len());
        }
    }
}
