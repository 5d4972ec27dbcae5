//! A guess at what a wrong file is, for its error.

/// Says what a file that starts like this probably is.
pub(super) fn identify(start: &[u8]) -> String {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let guess = match text {
        [b'<', ..] => "looks like an HTML page, as after a failed download",
        [b'{' | b'[', ..] => "looks like JSON",
        [0x1f, 0x8b, ..] => "is compressed with gzip",
        [0, b'a', b's', b'm', ..] => "is a WebAssembly module",
        _ if text.starts_with(b"version https://git-lfs") => "is a Git LFS pointer",
        _ => match ["zkey", "pkey", "wtns", "r1cs", "ptau"].into_iter().find(|kind| start.starts_with(kind.as_bytes()))
        {
            Some(kind) => return format!("is really a .{kind} file"),
            None => return format!("starts with \"{}\"", start[..start.len().min(4)].escape_ascii()),
        },
    };
    guess.into()
}
