//! `offshoot licenses`: prints the licences of the grammars that the binary contains to colour code.

use std::io::{self, Write};

pub fn run() -> io::Result<()> {
    let mut output = io::stdout().lock();
    writeln!(output, "Offshoot is under the MIT licence. It contains grammars that have the following licences.")?;
    for license in two_face::acknowledgement::listing().for_syntaxes() {
        writeln!(output, "\n==> {} <==\n\n{}", license.rel_path.display(), license.text.trim())?;
    }
    Ok(())
}
