//! Safe access to the files that harnesses write. It refuses what would block or exhaust memory: a file that is not
//! regular, such as a FIFO, and a compressed file that expands without limit.

mod backwards;
pub(crate) mod inputs;
mod kept_file;
mod open;
mod records;
mod splitter;
mod stamp;

pub use backwards::last_record;
pub(crate) use kept_file::keep_open;
pub(crate) use open::{is_compressed, open};
pub(crate) use records::walk_records;
pub use records::{each_record, first_record};
pub(crate) use splitter::{Record, RecordSplitter};
pub(crate) use stamp::{FileStamp, is_absence};
