//! A persistent array: a copy takes no time, and two copies are compared in the time of their differences.

use std::rc::Rc;

const BRANCH_BITS: u32 = 5;
const BRANCHES: usize = 1 << BRANCH_BITS;
/// Keys have 30 bits.
const TOP_SHIFT: u32 = 5 * BRANCH_BITS;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a leaf of eight-byte items is as large")]
enum Node<T> {
    Leaf([Option<T>; BRANCHES]),
    Inner([Trie<T>; BRANCHES]),
}

#[derive(Clone)]
pub struct Trie<T>(Option<Rc<Node<T>>>);

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self(None)
    }
}

fn branch(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % BRANCHES
}

impl<T: Copy + PartialEq> Trie<T> {
    pub fn get(&self, key: u32) -> Option<T> {
        let (mut trie, mut shift) = (self, TOP_SHIFT);
        loop {
            match trie.0.as_deref()? {
                Node::Leaf(items) => return items[branch(key, 0)],
                Node::Inner(children) => trie = &children[branch(key, shift)],
            }
            shift -= BRANCH_BITS;
        }
    }

    pub fn set(&mut self, key: u32, item: T) {
        let (mut trie, mut shift) = (self, TOP_SHIFT);
        loop {
            let empty = || if shift == 0 { Node::Leaf([None; BRANCHES]) } else { Node::Inner(Default::default()) };
            match Rc::make_mut(trie.0.get_or_insert_with(|| Rc::new(empty()))) {
                Node::Leaf(items) => return items[branch(key, 0)] = Some(item),
                Node::Inner(children) => trie = &mut children[branch(key, shift)],
            }
            shift -= BRANCH_BITS;
        }
    }

    /// Removes the items from this key on.
    pub fn truncate(&mut self, key: u32) {
        let (mut trie, mut shift) = (self, TOP_SHIFT);
        while let Some(node) = &mut trie.0 {
            match Rc::make_mut(node) {
                Node::Leaf(items) => return items[branch(key, 0)..].fill(None),
                Node::Inner(children) => {
                    children[branch(key, shift) + 1..].fill(Self(None));
                    trie = &mut children[branch(key, shift)];
                }
            }
            shift -= BRANCH_BITS;
        }
    }

    /// The items with keys from `first` on, in order.
    pub fn items_from(&self, first: u32) -> impl Iterator<Item = (u32, T)> {
        let next = move |key| self.first_within(key, 0, TOP_SHIFT);
        std::iter::successors(next(first), move |&(key, _)| next(key + 1))
    }

    /// `base` is the first key that this node could have.
    fn first_within(&self, least: u32, base: u32, shift: u32) -> Option<(u32, T)> {
        let node = self.0.as_deref()?;
        let first_branch = (least.saturating_sub(base) >> shift) as usize;
        (first_branch..BRANCHES).find_map(|branch| {
            let base = base + ((branch as u32) << shift);
            match node {
                Node::Leaf(items) => Some((base, items[branch]?)),
                Node::Inner(children) => children[branch].first_within(least, base, shift - BRANCH_BITS),
            }
        })
    }

    /// The keys at which the two differ, in order.
    pub fn differences(&self, other: &Self) -> Vec<u32> {
        let mut keys = Vec::new();
        self.add_differences(other, 0, &mut keys);
        keys
    }

    fn add_differences(&self, other: &Self, prefix: u32, keys: &mut Vec<u32>) {
        let nodes = [self, other].map(|trie| trie.0.as_deref());
        if nodes[0].map(std::ptr::from_ref) == nodes[1].map(std::ptr::from_ref) {
            return;
        }
        for branch in 0..BRANCHES {
            let key = prefix << BRANCH_BITS | branch as u32;
            let [(a, a_child), (b, b_child)] = nodes.map(|node| match node {
                Some(Node::Leaf(items)) => (items[branch], &Self(None)),
                Some(Node::Inner(children)) => (None, &children[branch]),
                None => (None, &Self(None)),
            });
            keys.extend((a != b).then_some(key));
            a_child.add_differences(b_child, key, keys);
        }
    }
}
