//! The integration tests of the SDK and the bridge. They form one test binary, because linking each extra binary takes
//! time.

mod acp_encoder;
mod acp_recording;
mod acp_round_trip;
mod claude;
mod codex;
mod fast_paths;
mod fixtures;
mod follow;
mod harness_imports;
mod hook_channel;
mod hook_settings;
mod hostile;
mod late_records;
mod layering;
mod normalizer;
mod presentation;
mod produce;
mod properties;
mod qwen;
mod reducer;
mod roster;
mod sources;
mod stores;
mod support;
mod test_helper;
