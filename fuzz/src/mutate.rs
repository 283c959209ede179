//! A mutator for inputs that are lines of JSON.
//!
//! Most changes to single bytes only break a record's syntax, and never reach the code that interprets the record. These
//! changes keep the syntax, and alter a value or the order of the records.

use std::ops::Range;

const ODD_VALUES: [&str; 20] = [
    "null",
    "true",
    "0",
    "-1",
    "0.5",
    "1e308",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "[]",
    "{}",
    r#""""#,
    r#""root""#,
    r#""../a""#,
    r#""é😀é😀é😀é😀é😀""#,
    r#""\ud800""#,
    r#""\n\u0000""#,
    r#""0001-01-01T00:00:00Z""#,
    r#""9999-12-30T00:00:00Z""#,
];

/// Changes the first `size` bytes of `buffer`, and returns the new size. It has the signature of `fuzz_mutator!`.
pub fn mutate(buffer: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let input = &buffer[..size];
    let changed = match random.u8(..4) {
        0 => change_lines(input, &mut random),
        1 | 2 => change_value(input, &mut random),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            buffer[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, max_size),
    }
}

/// Removes, moves or repeats one line.
fn change_lines(input: &[u8], random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = input.split_inclusive(|&byte| byte == b'\n').collect();
    let line = lines.remove(random.choice(0..lines.len())?);
    for _ in 0..random.u8(..3) {
        lines.insert(random.usize(..=lines.len()), line);
    }
    Some(lines.concat())
}

/// Replaces the value of one field with an odd one, or with that of another field.
fn change_value(input: &[u8], random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let starts: Vec<usize> = (2..input.len()).filter(|&start| input[..start].ends_with(b"\":")).collect();
    let old = value_at(input, *random.choice(&starts)?)?;
    let new = if random.bool() {
        random.choice(ODD_VALUES)?.as_bytes()
    } else {
        &input[value_at(input, *random.choice(&starts)?)?]
    };
    Some([&input[..old.start], new, &input[old.end..]].concat())
}

fn value_at(input: &[u8], start: usize) -> Option<Range<usize>> {
    let mut values = serde_json::Deserializer::from_slice(&input[start..]).into_iter::<serde_json::Value>();
    values.next()?.ok()?;
    Some(start..start + values.byte_offset())
}
