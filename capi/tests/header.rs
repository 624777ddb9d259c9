//! The committed header is what cbindgen makes of the source.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap())
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let (generated, path) =
        (String::from_utf8(generated).unwrap(), root.join("include/limpet2d.h"));
    if std::env::var_os("LIMPET2D_REWRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    // By lines, because Git may have changed their endings.
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(
        committed.lines().eq(generated.lines()),
        "the header is out of date: run this test with LIMPET2D_REWRITE_HEADER=1"
    );
}
