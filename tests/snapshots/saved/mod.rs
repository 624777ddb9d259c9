//! A saved scene loads as it was and goes on as it would have, whichever version wrote it.
//!
//! Release 0.1.0 wrote each `tests/fixtures/v1-NAME.snapshot` from the builder of that name, and
//! `v1-NAME.txt` as the [record](record::take) of the run that it saved. Later code cannot write
//! version 1, so never replace them. Each `v2-NAME.snapshot` is that file, loaded and saved by the first
//! release of version 2. The scenes are calm: any correct solver repeats their records.

mod bodies;
mod joints;
mod mines;
mod pending;
mod projectiles;
mod readings;
mod record;
mod ropes;
mod settings;
mod site;

use site::Site;

pub struct Case {
    pub name: &'static str,
    /// Runs the scene up to the moment of saving.
    pub build: fn() -> Site,
    /// By closed forms. Each is given the scene straight after a load of its own.
    pub checks: &'static [fn(Site)],
}

impl Case {
    pub fn verify(&self, bytes: &[u8], record: &str) {
        record::compare(&record::take(Site::load(bytes)), record);
        self.checks.iter().for_each(|check| check(Site::load(bytes)));
    }

    fn path(&self, version: &str, extension: &str) -> String {
        format!("{}/tests/fixtures/{version}-{}.{extension}", env!("CARGO_MANIFEST_DIR"), self.name)
    }

    fn version_1(&self) -> (Vec<u8>, String) {
        let bytes = std::fs::read(self.path("v1", "snapshot")).unwrap();
        assert!(bytes.starts_with(b"LIMPET2D\x01\0\0\0"));
        (bytes, std::fs::read_to_string(self.path("v1", "txt")).unwrap())
    }
}

macro_rules! cases {
    ($($name:ident: $case:path,)*) => {
        pub const CASES: &[Case] = &[$($case),*];

        mod from_version_1 {
            $(#[test]
            fn $name() {
                use super::*;
                let (bytes, record) = $case.version_1();
                $case.verify(&bytes, &record);
            })*
        }

        mod from_version_2 {
            $(#[test]
            fn $name() {
                use super::*;
                let bytes = std::fs::read($case.path("v2", "snapshot")).unwrap();
                assert!(bytes.starts_with(b"LIMPET2D\x02\0\0\0"));
                $case.verify(&bytes, &$case.version_1().1);
            })*
        }

        mod from_version_1_saved_again {
            $(#[test]
            fn $name() {
                use super::*;
                let (bytes, record) = $case.version_1();
                $case.verify(&Site::load(&bytes).save(), &record);
            })*
        }

        mod as_a_later_build_would {
            $(#[test]
            fn $name() {
                use super::*;
                let mut site = ($case.build)();
                site.rebuild();
                $case.verify(&site.save(), &record::take(($case.build)()));
            })*
        }

        mod from_this_build {
            $(#[test]
            fn $name() {
                use super::*;
                let site = ($case.build)();
                $case.verify(&site.save(), &record::take(site));
            })*
        }
    };
}

cases! {
    bodies: bodies::CASE,
    joints: joints::CASE,
    projectiles: projectiles::CASE,
    mines: mines::CASE,
    ropes: ropes::CASE,
    pending: pending::CASE,
    unstepped: pending::UNSTEPPED,
    pixels: settings::PIXELS,
    switched_off: settings::SWITCHED_OFF,
    crowd: settings::CROWD,
}

#[test]
fn the_version_1_files_use_every_field_and_kind() {
    let records: String = CASES.iter().map(|case| case.version_1().1).collect();
    let kinds = "Circle Rect Capsule Polygon Segment Chain Static Kinematic Revolute Prismatic Wheel \
                 Distance Drag Stick Ricochet Pierce phase=Stuck phase=Armed phase=Triggered";
    for kind in kinds.split_whitespace() {
        assert!(records.contains(kind), "no {kind}");
    }
    // A weld is the plain joint, so its kind is not written.
    let is_weld = |line: &str| line.contains("  Joint ") && !line.contains(" kind=");
    assert!(joints::CASE.version_1().1.lines().any(is_weld), "no Weld");
    for (component, field) in readings::every_field() {
        let (component, field) = (format!(" {component}"), format!(" {field}="));
        let used = |line: &str| line.contains(&component) && line.contains(&field);
        assert!(records.lines().any(used), "{component} never sets{field}");
    }
}
