//! The `records!` macro, which declares structs that read JSON records without copying.

/// Declares structs that read JSON objects without copying them.
///
/// A field without a type is a [`Lazy`](offshoot_sdk::decode::Lazy). It accepts any JSON value, so a field that changes
/// its type in a later release of the harness does not make the whole record unreadable. Every field may be absent, and
/// unknown keys are ignored. A field with a type needs `Default` and `Deserialize`.
///
/// Keys are in camelCase, unless the list begins with another of serde's cases, such as `"snake_case";`. Each struct is
/// `pub(crate)`, and has one lifetime, `'a`, which at least one field must use. The calling crate must depend on
/// `offshoot-sdk`, and on `serde` with its `derive` feature.
///
/// ```
/// use offshoot_acp_bridge::harness::kit::records;
///
/// records! {
///     "snake_case";
///     /// One line of a transcript.
///     Line { r#type, #[serde(rename = "ts")] time, usage: Usage<'a> }
///     Usage { output_tokens }
/// }
///
/// let line: Line<'_> = offshoot_sdk::decode::parse(br#"{"type": "reply", "usage": {"output_tokens": 7}}"#)?;
/// assert!(line.r#type.is("reply"));
/// assert_eq!(line.usage.output_tokens.u64(), Some(7));
/// assert_eq!(line.time.time(), None);
/// # Ok::<(), serde_json::Error>(())
/// ```
// Rust exports every macro at the crate's root. It is hidden there, and documented in `kit`.
#[doc(hidden)]
#[macro_export]
macro_rules! records {
    ($case:tt; $($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident $(: $type:ty)?),* $(,)? })*) => {$(
        #[derive(::core::default::Default, ::serde::Deserialize)]
        #[serde(default, rename_all = $case, bound(deserialize = "'de: 'a"), expecting = "a JSON object")]
        $(#[$meta])*
        pub(crate) struct $name<'a> {
            $($(#[$field_meta])* pub $field: $crate::records!(@type 'a $($type)?),)*
        }
    )*};
    (@type $life:lifetime) => { ::offshoot_sdk::decode::Lazy<$life> };
    (@type $life:lifetime $type:ty) => { $type };
    // Without this rule, a mistake in the list would match the last rule again and again.
    ($case:tt; $($malformed:tt)*) => {
        ::core::compile_error!("expected structs of the form `Name { field, other_field: Type }`");
    };
    ($($structs:tt)*) => { $crate::records! { "camelCase"; $($structs)* } };
}
