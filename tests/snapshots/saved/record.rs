//! What can be seen of a scene and of its next second, as lines that each start with their kind.
//!
//! | Kind | Holds | Compared |
//! | --- | --- | --- |
//! | `is` | A component's fields and readings, before any step | Exactly |
//! | `path` | A rope's path, before any step | To 0.1 mm |
//! | `ids` | The next ids that the world gives out | Exactly |
//! | `event` | A step, and an event of it | Clocks exactly, and motion to two steps |
//! | `slept` | A body that stayed asleep and in place throughout | Exactly |
//! | `end` | A pose after the second | To the error of a first-order integrator |
//! | `last` | An event of the step after everything was despawned | Exactly |

use limpet2d::prelude::*;

use super::readings;
use super::site::Site;

const CLOCKED: [&str; 7] =
    ["Armed", "Detonated", "Explosion", "Fired", "Spent Expired", "Broke", "Fault"];

pub fn take(mut site: Site) -> String {
    site.start_log();
    let mut lines: Vec<_> = readings::all(&site).iter().map(|line| format!("is {line}")).collect();
    for entity in site.entities() {
        let path = site.sim.rope_path(entity);
        let points: String = path.iter().map(|at| format!(" {:.5} {:.5}", at.x, at.y)).collect();
        lines.extend((!path.is_empty()).then(|| format!("path {}{points}", site.label(entity))));
    }
    lines.push(format!("ids {:?}", [(); 6].map(|()| site.world.spawn(()))));

    let pose_asleep = |site: &Site, entity| {
        let mut query = site.world.query_one::<(&RigidBody, &Transform)>(entity);
        let (body, pose) = query.get().ok()?;
        (body.kind == BodyKind::Dynamic && !body.is_awake()).then_some((entity, *pose))
    };
    let mut sleepers: Vec<_> =
        site.entities().into_iter().filter_map(|entity| pose_asleep(&site, entity)).collect();
    let settings = site.sim.settings();
    for _ in 0..settings.hz as usize {
        site.go(1);
        sleepers.retain(|&sleeper| pose_asleep(&site, sleeper.0) == Some(sleeper));
    }
    lines.extend(site.log.iter().map(|(step, event)| format!("event {step} {event}")));
    lines.extend(sleepers.iter().map(|sleeper| format!("slept {}", site.label(sleeper.0))));

    // A second's fall is out by g·h/2 with a first-order step of h. Contacts give another 1 cm.
    let fall = settings.gravity.length() * settings.dt() / settings.substeps as f32;
    lines.push(format!("tolerance {:.4}", fall / 2.0 + 0.01 * settings.length_unit));
    let mut ends = Vec::new();
    for (entity, Transform { position, angle }) in &mut site.world.query::<(Entity, &Transform)>() {
        let name = site.label(entity);
        ends.push(format!("end {name} {:.3} {:.3} {angle:.3}", position.x, position.y));
    }
    ends.sort();
    lines.extend(ends);

    site.log.clear();
    site.entities().into_iter().for_each(|entity| site.world.despawn(entity).unwrap());
    site.go(3);
    lines.extend(site.log.iter().map(|(_, event)| format!("last {event}")));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn section<'a>(record: &'a str, kind: &str) -> Vec<&'a str> {
    record.lines().filter_map(|line| line.strip_prefix(kind)?.strip_prefix(' ')).collect()
}

/// Splits lines of a name and numbers.
fn figures<'a>(record: &'a str, kind: &str) -> (Vec<&'a str>, Vec<Vec<f32>>) {
    let split = |line: &'a str| {
        let (name, numbers) = line.split_once(' ').unwrap();
        (name, numbers.split(' ').map(|number| number.parse().unwrap()).collect())
    };
    section(record, kind).into_iter().map(split).unzip()
}

fn events(record: &str) -> (Vec<&str>, Vec<u64>) {
    let lines = section(record, "event").into_iter().map(|line| line.split_once(' ').unwrap());
    let mut events: Vec<_> =
        lines.map(|(step, event)| (event, step.parse::<u64>().unwrap())).collect();
    events.sort();
    events.into_iter().unzip()
}

fn assert_same(kind: &str, found: &[&str], expected: &[&str]) {
    let count = |lines: &[&str], line: &str| lines.iter().filter(|other| **other == line).count();
    let beyond = |these: &[&str], those: &[&str]| -> Vec<String> {
        let mut lines: Vec<_> = these.iter().map(|line| line.to_string()).collect();
        lines.retain(|line| count(these, line) > count(those, line));
        lines
    };
    assert!(
        found == expected,
        "`{kind}` lines differ\nextra: {:#?}\nmissing: {:#?}",
        beyond(found, expected),
        beyond(expected, found)
    );
}

pub fn compare(found: &str, expected: &str) {
    for kind in ["is", "ids"] {
        assert_same(kind, &section(found, kind), &section(expected, kind));
    }

    let [(ropes, paths), (names, recorded)] = [found, expected].map(|text| figures(text, "path"));
    assert_same("path", &ropes, &names);
    for ((name, path), recorded) in names.iter().zip(paths).zip(recorded) {
        let near = path.iter().zip(&recorded).all(|(a, b)| (a - b).abs() <= 1e-4);
        assert!(near && path.len() == recorded.len(), "{name} is {path:?}, not {recorded:?}");
    }

    let [(happened, steps), (names, recorded)] = [found, expected].map(events);
    assert_same("event", &happened, &names);
    for ((event, step), recorded) in names.iter().zip(steps).zip(recorded) {
        let slack = if CLOCKED.iter().any(|kind| event.starts_with(kind)) { 0 } else { 2 };
        assert!(step.abs_diff(recorded) <= slack, "{event} at step {step}, not {recorded}");
    }
    assert_same("slept", &section(found, "slept"), &section(expected, "slept"));

    let tolerance: f32 = section(expected, "tolerance")[0].parse().unwrap();
    let [(left, poses), (names, recorded)] = [found, expected].map(|text| figures(text, "end"));
    assert_same("end", &left, &names);
    for ((name, pose), recorded) in names.iter().zip(poses).zip(recorded) {
        let apart = Vec2::from_slice(&pose).distance(Vec2::from_slice(&recorded));
        let turned = Vec2::from_angle(pose[2]).distance(Vec2::from_angle(recorded[2]));
        assert!(apart <= tolerance && turned <= 0.05, "{name} ends at {pose:?}, not {recorded:?}");
    }
    assert_same("last", &section(found, "last"), &section(expected, "last"));
}
