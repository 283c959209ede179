//! Hashes with which a decoder remembers a text or an id without keeping it.

use std::hash::BuildHasher;

/// A fast hash for comparing bytes within one process, for example to notice a record that was written twice.
///
/// It may differ between releases and between machines, so never store it. It is not a cryptographic hash.
#[inline]
pub fn fast_hash(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

/// A hash that is the same in every release and on every machine, for keys and ids that a caller may store.
///
/// It is 64-bit FNV-1a, which is slower than [`fast_hash`] on long input. It is not a cryptographic hash.
///
/// ```
/// assert_eq!(offshoot_acp_bridge::harness::kit::stable_hash(b"a"), 0xaf63_dc4c_8601_ec8c);
/// ```
pub fn stable_hash(bytes: &[u8]) -> u64 {
    // Stored cursors contain this hash, so it must never change.
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3))
}
