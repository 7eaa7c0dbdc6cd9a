//! Which format a file is taken for, and files as people really save them.

use std::io::Write;

use callscope::formats::{self, Unit};
use callscope::graph::{Builder, Graph};

use crate::{calls, dot, export, mlir, names, profile, profilers, tensorflow};

fn open(name: &str, bytes: impl AsRef<[u8]>) -> anyhow::Result<Option<Graph>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    formats::open(&folder.path().join(name))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for (name, text) in [
        ("a.mlir", mlir::CUSTOM),
        ("a.pbtxt", tensorflow::TEXT),
        ("dot.txt", dot::SYNTAX),
        ("json.txt", export::WHOLE),
        ("folded.txt", profile::FOLDED),
        ("pgo.txt", profile::PGO),
        ("perf.txt", profilers::PERF_SCRIPT),
        ("callgrind.out.7", profilers::CALLGRIND),
        ("v8.txt", profilers::CPUPROFILE),
        ("speedscope.txt", profilers::SPEEDSCOPE),
    ] {
        let read = |bytes: &[u8]| calls(&open(name, bytes).unwrap().expect(name));
        let marked = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let clean = read(text.as_bytes());
        assert_eq!([read(marked.as_bytes()), read(&wide)], [clean.clone(), clean], "{name}");
    }
}

#[test]
fn a_pb_file_may_be_a_graph_or_a_profile() {
    let first = |name, bytes| names(&open(name, bytes).unwrap().unwrap())[0].to_owned();
    assert_eq!(first("a.pb", tensorflow::binary()), "<top level>");
    assert_eq!(first("a.pb", profile::measured()), "app.(*Square).Area");
    assert_eq!(first("a.pb.gz", gzip(&profile::measured())), "app.(*Square).Area");
    assert!(open("notes.txt", "Chapter 1\n").unwrap().is_none());
}

#[test]
fn errors_name_the_file() {
    let error = |name, bytes: &[u8]| open(name, bytes).err().unwrap().to_string();
    assert!(
        error("cpu.pb.gz", &gzip(&profile::measured())[..50]).contains("cpu.pb.gz: offset 50: ")
    );
    assert!(error("saved_model.pb", b"").contains("saved_model.pb: offset 0: expected"));
    assert!(error("a.mlir", b"// a\rfunc.func @f()").ends_with("found CR alone"));
    assert!(error("a.folded", b"a;b 1\ra;c 2").ends_with("found CR alone"));
    let recording = error("perf.data", b"PERFILE2h\0\0\0");
    assert!(
        recording.contains("perf.data: this is a recording by perf; convert it with `perf script")
    );
    let bomb = gzip(&[0; 1 << 20]).repeat(257);
    assert!(
        error("bomb.pprof", &bomb).ends_with("bomb.pprof: unpacks to over the limit of 256 MB")
    );
}

#[test]
fn an_embedded_file_is_a_namespace_that_survives_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, text: &str| {
        assert!(formats::is_embedded(name));
        std::fs::write(folder.path().join(name), text).unwrap();
        formats::read_embedded(&folder.path().join(name)).unwrap()
    };
    assert_eq!(read("ops.pbtxt", "op { name: 'Abs' }"), None);
    let unit = read("a.mlir", "func.func @f() { call @f() }").unwrap();
    let cached: Unit = postcard::from_bytes(&postcard::to_stdvec(&unit).unwrap()).unwrap();
    let mut builder = Builder::new(folder.path().to_owned());
    cached.add_to("ir/a.mlir", &mut builder);
    assert_eq!(calls(&builder.finish()), ["ir/a.mlir::f -> ir/a.mlir::f [call]"]);
}
