//! Reads a transcript's line in the compact form that Claude Code writes, which is quicker than serde's derived code.
//! A line in any other form, and a damaged one, is left to serde.

use offshoot_sdk::decode::{self, CompactReader};

use super::any_shape::{AnyShape, List};
use super::records::{Block, Message, ProgressData, TranscriptRecord, Usage};

/// Like `records!`, but each `Lazy` field comes with its key, and each struct gets a method that finds a key's field.
/// The fields of other types follow a semicolon.
macro_rules! keyed_records {
    ($($(#[$meta:meta])* $name:ident { $($field:ident = $key:tt),* $(; $($other:tt)*)? })*) => {$(
        records! { $(#[$meta])* $name { $(#[serde(rename = $key)] $field,)* $($($other)*)? } }

        impl<'a> $name<'a> {
            #[inline(always)]
            pub(super) fn field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
                match key {
                    $($key => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    )*};
}
pub(super) use keyed_records;

impl<'a> TranscriptRecord<'a> {
    /// Reads a line into this record, which must be empty. A record is large, so it is not returned.
    pub fn read(&mut self, line: &'a [u8]) -> serde_json::Result<()> {
        if CompactReader::read(line, |reader| read_record(reader, self)).is_none() {
            *self = decode::parse(line)?;
        }
        Ok(())
    }
}

/// Reads an object. `read_value` runs for each key, and must read that key's value.
///
/// The listed keys are tried first, in their order, because comparing with a constant is quicker than searching for the
/// end of a key. Any other key or order gives the same result, only more slowly.
macro_rules! read_object {
    ($reader:ident, [$($usual:literal),*], |$key:ident| $read_value:expr) => {{
        let mut has_next = $reader.enter(b'{', b'}')?;
        while has_next {
            let mut has_matched = false;
            $(if has_next && $reader.eat_text(concat!('"', $usual, "\":")) {
                let $key = $usual;
                $read_value?;
                has_next = $reader.has_next(b'}')?;
                has_matched = true;
            })*
            if !has_matched {
                let $key = $reader.key()?;
                $read_value?;
                has_next = $reader.has_next(b'}')?;
            }
        }
        Some(())
    }};
}

#[rustfmt::skip]
fn read_record<'a>(reader: &mut CompactReader<'a>, record: &mut TranscriptRecord<'a>) -> Option<()> {
    read_object!(
        reader,
        [
            "parentUuid", "isSidechain", "userType", "entrypoint", "cwd", "sessionId", "version", "gitBranch", "slug",
            "message", "requestId", "type", "uuid", "timestamp"
        ],
        |key| match key {
            "message" => read_message(reader, start_object(&mut record.message)?),
            "data" => read_progress_data(reader, start_object(&mut record.data)?),
            _ => reader.value(record.field(key)),
        }
    )
}

fn read_message<'a>(reader: &mut CompactReader<'a>, message: &mut Message<'a>) -> Option<()> {
    read_object!(reader, ["model", "id", "type", "role", "content", "stop_reason", "stop_sequence", "usage"], |key| {
        match key {
            "content" => read_content(reader, &mut message.content),
            "usage" => read_usage(reader, start_object(&mut message.usage)?),
            _ => reader.value(message.field(key)),
        }
    })
}

#[rustfmt::skip]
fn read_usage<'a>(reader: &mut CompactReader<'a>, usage: &mut Usage<'a>) -> Option<()> {
    read_object!(
        reader,
        [
            "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "cache_creation", "output_tokens",
            "server_tool_use", "service_tier", "inference_geo"
        ],
        |key| reader.value(usage.field(key))
    )
}

fn read_progress_data<'a>(reader: &mut CompactReader<'a>, data: &mut ProgressData<'a>) -> Option<()> {
    read_object!(reader, ["type"], |key| reader.value(data.field(key)))
}

fn read_content<'a>(reader: &mut CompactReader<'a>, content: &mut AnyShape<'a, Block<'a>>) -> Option<()> {
    if !matches!(content, AnyShape::Other) {
        return None;
    }
    if reader.peek()? == b'"' {
        *content = AnyShape::Text(reader.string()?);
        return Some(());
    }
    *content = AnyShape::List(List::default());
    let AnyShape::List(blocks) = content else { return None };
    reader.array(|reader| {
        blocks.push(Block::default());
        let block = blocks.last_mut()?;
        read_object!(reader, ["type", "text", "id", "name", "input"], |key| reader.value(block.field(key)))
    })
}

/// Makes a field an empty object. Returns `None` if the field has been read before.
#[inline(always)]
fn start_object<'f, T: Default>(field: &'f mut AnyShape<'_, T>) -> Option<&'f mut T> {
    if !matches!(field, AnyShape::Other) {
        return None;
    }
    *field = AnyShape::Object(T::default());
    if let AnyShape::Object(object) = field { Some(object) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [&str; 3] = [
        r#"{"uuid":"u","x":[{"]":"\\"}],"message":{"id":"m","content":[{"type":"text","text":"é\""},{"input":{}}],"usage":{"input_tokens":1}},"isMeta":null}"#,
        r#"{"type":"user","message":{"content":"a\n\u00e9\\"},"costUSD":1.5,"data":{"type":"p","x":[1]}}"#,
        r#"{"uuid":1,"uuid2":2,"message2":{},"message":{"usage2":{},"usage":{},"content":[],"content2":"a"}}"#,
    ];

    /// Returns whether the line was read as a compact one. If it was, serde must give the same record.
    fn is_compact(line: &[u8]) -> bool {
        let mut record = TranscriptRecord::default();
        let is_compact = CompactReader::read(line, |reader| read_record(reader, &mut record)).is_some();
        if is_compact {
            let expected: TranscriptRecord<'_> = decode::parse(line).unwrap();
            assert_eq!(format!("{record:?}"), format!("{expected:?}"), "{}", line.escape_ascii());
        }
        is_compact
    }

    #[test]
    fn a_compact_line_gives_what_serde_gives_whichever_byte_is_damaged() {
        for line in LINES.map(str::as_bytes) {
            assert!(is_compact(line));
            for at in 0..line.len() {
                assert!(!is_compact(&line[..at]));
                for replacement in ["", " ", "\"", "\\", "{", "}", "[", "]", ",", ":", "n", "\t"] {
                    is_compact(&[&line[..at], replacement.as_bytes(), &line[at + 1..]].concat());
                }
            }
        }
    }
}
