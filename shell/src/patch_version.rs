//! Parses the version of patches that a client asks for, with `--patches` or with `?patches=`.

use offshoot_sdk::PatchVersion;

pub fn parse(text: &str) -> Result<PatchVersion, &'static str> {
    match text {
        "1" => Ok(PatchVersion::V1),
        "2" => Ok(PatchVersion::V2),
        _ => Err("the version of patches must be 1 or 2"),
    }
}
