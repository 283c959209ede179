//! Decodes the content of a large attachment, for the command and the route that fetch it.

use anyhow::{Result, anyhow};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use offshoot_sdk::AttachmentData;

const ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Returns an attachment's bytes. Agents differ in how they write base64, so this accepts line breaks, missing padding
/// and the URL-safe alphabet.
pub fn decode(attachment: &AttachmentData) -> Result<Vec<u8>> {
    let to_standard = |byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    let text: Vec<u8> = attachment.data.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(to_standard).collect();
    ANY_PADDING.decode(text).map_err(|_| anyhow!("the attachment's content is not base64"))
}
