//! Tells a profile's format by its content, and hands it to that format's reader.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Profile, callgrind, cprofile, cpuprofile, folded, go_text, perf_script, pgo};
use super::{pprof, speedscope};
use crate::formats::input;
use crate::text;

const EXPECTED: &str = "expected a profile: pprof, the output of `perf script`, V8's .cpuprofile, \
    speedscope, callgrind, Python's cProfile, Go's text or PGO profile, or folded stacks like \
    `main;parse 12`";

/// A file with one of these is read as a profile whatever it holds, so that its faults are reported.
const EXTENSIONS: [&str; 10] = [
    "pprof",
    "prof",
    "pstats",
    "cpuprofile",
    "speedscope",
    "callgrind",
    "pgo",
    "preprofile",
    "folded",
    "collapsed",
];

/// How to know a format by the start of a file, and how to read it with a sample type.
struct Format<Content: ?Sized> {
    recognises: fn(&Content) -> bool,
    parse: fn(&Content, Option<&str>) -> Result<Profile>,
}

const BINARY_FORMATS: [Format<[u8]>; 2] = [
    Format { recognises: cprofile::is_cprofile, parse: |bytes, _| cprofile::parse(bytes) },
    Format { recognises: pprof::is_pprof, parse: pprof::parse },
];

/// All but folded stacks, which have no mark of their own and are tried last.
const TEXT_FORMATS: [Format<str>; 6] = [
    Format { recognises: speedscope::is_speedscope, parse: speedscope::parse },
    Format { recognises: cpuprofile::is_cpuprofile, parse: cpuprofile::parse },
    Format { recognises: callgrind::is_callgrind, parse: callgrind::parse },
    Format { recognises: go_text::is_go_text, parse: go_text::parse },
    Format { recognises: pgo::is_pgo, parse: |text, _| pgo::parse(text) },
    Format { recognises: perf_script::is_perf_script, parse: perf_script::parse },
];

pub(super) fn parse(bytes: &[u8], sample_type: Option<&str>) -> Result<Profile> {
    ensure!(!bytes.is_empty(), "the file is empty; {EXPECTED}");
    perf_script::refuse_recording(bytes)?;
    if is_binary(bytes) {
        let Some(format) = recognise(&BINARY_FORMATS, bytes) else { bail!("offset 0: {EXPECTED}") };
        return (format.parse)(bytes, sample_type);
    }
    let text = input::lines_of_text(bytes)?;
    match recognise(&TEXT_FORMATS, &*text) {
        Some(format) => (format.parse)(&text, sample_type),
        // Lines such as `"count": 3` would pass for folded stacks.
        None if is_json_object(&text) => bail!("line 1: {EXPECTED}"),
        None => folded::parse(&text, EXPECTED),
    }
}

pub(super) fn is_profile(path: &Path) -> Result<bool> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if EXTENSIONS.iter().any(|it| extension == *it) {
        return Ok(true);
    }
    let head = input::head(path)?;
    if head.starts_with(input::GZIP_MAGIC) || perf_script::is_recording(&head) {
        return Ok(true);
    }
    if is_binary(&head) {
        return Ok(recognise(&BINARY_FORMATS, &*head).is_some());
    }
    let head = text::decode(&head);
    Ok(recognise(&TEXT_FORMATS, &*head).is_some() || folded::is_folded(&head))
}

pub(super) fn is_json_object(text: &str) -> bool {
    text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

fn recognise<'f, Content: ?Sized>(
    formats: &'f [Format<Content>],
    content: &Content,
) -> Option<&'f Format<Content>> {
    formats.iter().find(|format| (format.recognises)(content))
}

/// Neither protobuf nor Python's marshal can do without the bytes 0 to 8, which text never has.
fn is_binary(bytes: &[u8]) -> bool {
    text::decode(&bytes[..bytes.len().min(256)]).contains(|character| character < '\t')
}
