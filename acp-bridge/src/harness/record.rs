//! The `records!` macro, which declares structs that read JSON records without copying, and a hash for comparing text.

/// Structs with camelCase keys whose fields are all optional, and [`Lazy`](offshoot_sdk::decode::Lazy) unless typed.
/// Keys in another case are declared by beginning with, for example, `"snake_case";`.
macro_rules! records {
    ($case:tt; $($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident $(: $type:ty)?),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = $case, bound(deserialize = "'de: 'a"), expecting = "a JSON object")]
        pub(crate) struct $name<'a> {
            $($(#[$field_meta])* pub $field: records!(@type 'a $($type)?),)*
        }
    )*};
    (@type $life:lifetime) => { offshoot_sdk::decode::Lazy<$life> };
    (@type $life:lifetime $type:ty) => { $type };
    ($($shapes:tt)*) => { records! { "camelCase"; $($shapes)* } };
}

/// A fast hash for comparing text within one process. It may differ between releases, so it must never be stored.
pub(super) fn fast_hash(bytes: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), bytes)
}
