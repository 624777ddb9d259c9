//! What the bindings do through a `Run`, against scene files and closed forms.

use std::path::Path;

use limpet2d_binding::{Column, EVENT_KINDS, EventLog, PROPERTIES, Property, Run, Table, Varied};
use limpet2d_scene::Scene;
use serde_json::{Value, json};

fn run(tables: Value) -> Run {
    Run::new(Scene::from_tables(&tables, Path::new("")).unwrap())
}

fn ball(x: f64, y: f64) -> Value {
    json!({"position": [x, y], "shapes": [{"circle": 0.5}]})
}

fn read(run: &Run, property: &str, ids: &[u64]) -> Vec<f32> {
    run.read(Property::named(property).unwrap(), ids).unwrap()
}

fn numbers<'a>(table: &'a Table, key: &str) -> &'a [f32] {
    let Some(Column::Numbers(values)) = table.column(key) else { panic!("no {key}") };
    values
}

fn refusal<T>(result: limpet2d_binding::Result<T>) -> String {
    result.err().expect("it is refused").to_string()
}

#[test]
fn what_is_spawned_moves_as_it_would_from_a_file() {
    let rope =
        |body: Value| json!({"from": {"point": [0, 5]}, "to": {"point": [3, 5], "body": body}});
    let mut bob = ball(3.0, 5.0);
    bob["name"] = "bob".into();
    let mut filed = run(json!({"bodies": [bob], "ropes": [rope("bob".into())]}));
    let mut live = run(json!({}));
    let ids = live.spawn("bodies", vec![ball(3.0, 5.0)]).unwrap();
    live.spawn("ropes", vec![rope(ids[0].into())]).unwrap();
    for _ in 0..60 {
        filed.step();
        live.step();
    }
    let pose = read(&live, "pose", &ids);
    assert_eq!(pose, read(&filed, "pose", &[filed.id_of("bob").unwrap()]));
    assert!((pose[0].hypot(pose[1] - 5.0) - 3.0).abs() < 0.005 && pose[1] < 4.0);
}

#[test]
fn rows_vary_any_place_of_a_table() {
    let mut run = run(json!({}));
    let varied = [
        ("position", Varied::Points(&[0.0, 1.0, 9.0, 2.0])),
        ("shapes[0].circle", Varied::Numbers(&[1.0, 2.0])),
        ("team", Varied::Numbers(&[1.0, 2.0])),
    ];
    let ids = run.spawn_rows("bodies", ball(0.0, 0.0), 2, &varied).unwrap();
    assert_eq!(run.ids("bodies").unwrap(), ids);
    assert_eq!(read(&run, "position", &ids), [0.0, 1.0, 9.0, 2.0]);
    run.step();
    let masses = read(&run, "mass", &ids);
    assert!((masses[1] / masses[0] - 4.0).abs() < 1e-5);
}

#[test]
fn a_refused_spawn_leaves_nothing_and_names_the_row() {
    let mut run = run(json!({}));
    let named = json!({"name": "a", "shapes": [{"circle": 1}]});
    let error =
        refusal(run.spawn("bodies", vec![named.clone(), json!({"shapes": [{"circel": 1}]})]));
    assert_eq!(error, "bodies[1].shapes[0].circel: unknown key `circel`; the nearest is `circle`");
    assert!(run.ids("bodies").unwrap().is_empty() && run.id_of("a").is_err());
    let mut rows =
        |key, values| refusal(run.spawn_rows("bodies", named.clone(), 2, &[(key, values)]));
    assert!(
        rows("spin", Varied::Numbers(&[0.0, f64::NAN])).starts_with("spin[1]: is not a finite")
    );
    assert!(rows("position", Varied::Points(&[0.0; 3])).contains("has 3 numbers"));
    assert!(rows("shapes[4].circle", Varied::Numbers(&[1.0; 2])).contains("no such place"));
    assert!(rows("spin", Varied::Numbers(&[1.0; 2])).contains("already the name"));
    assert!(run.ids("bodies").unwrap().is_empty());
}

#[test]
fn names_outlive_a_snapshot_and_can_be_used_again() {
    let (mut run, table) = (run(json!({})), json!({"name": "a", "shapes": [{"circle": 1}]}));
    let first = run.spawn("bodies", vec![table.clone()]).unwrap();
    run.act(json!({"despawn": first[0]})).unwrap();
    assert!(refusal(run.act(json!({"set": "a", "spin": 1}))).contains("has been removed"));
    let second = run.spawn("bodies", vec![table]).unwrap();
    assert!(refusal(run.despawn(&first)).contains("nothing has the id"));
    run.step();
    let mut resumed = Run::resumed(Scene::from_snapshot(&*run.save().unwrap()).unwrap());
    assert_eq!(resumed.id_of("a").unwrap(), second[0]);
    run.step();
    resumed.step();
    assert_eq!(resumed.hash(), run.hash());
}

#[test]
fn a_refused_write_changes_nothing() {
    let mut run = run(json!({"bodies": [ball(0.0, 0.0), ball(5.0, 0.0)]}));
    let (ids, velocity) = (run.ids("bodies").unwrap(), Property::named("velocity").unwrap());
    assert!(refusal(run.write(velocity, &ids, &[1.0, 1.0, 1e30, 0.0])).starts_with("velocity[1]"));
    assert!(
        refusal(run.write(Property::named("reel").unwrap(), &ids, &[1.0; 2])).contains("ropes")
    );
    assert_eq!(read(&run, "velocity", &ids), [0.0; 4]);
    run.write(velocity, &ids, &[6.0, 0.0, 12.0, 0.0]).unwrap();
    run.step();
    let at = read(&run, "position", &ids);
    assert!((at[0] - 0.1).abs() < 1e-5 && (at[2] - 5.2).abs() < 1e-5);
}

#[test]
fn every_writable_property_reads_back() {
    let mut run = run(json!({
        "bodies": [
            {"name": "a", "character": {}, "shapes": [{"circle": 1}]},
            {"name": "b", "position": [5, 0], "shapes": [{"circle": 1}]},
        ],
        "joints": [{"kind": "revolute", "a": "a", "b": "b", "anchor": [2, 0], "motor": {"speed": 1, "max_force": 1}}],
        "ropes": [{"from": {"point": [0, 5]}, "to": {"point": [0, 1], "body": "a"}}],
        "mines": [{"position": [9, 9]}],
        "emitters": [{"position": [0, 9], "speed": 1, "rate": 1}],
    }));
    let lists = ["bodies", "mines", "joints", "ropes", "emitters"];
    let all = lists.map(|list| run.ids(list).unwrap()).concat();
    for property in PROPERTIES {
        let ids =
            Vec::from_iter(all.iter().copied().filter(|&id| run.read(property, &[id]).is_ok()));
        let values = Vec::from_iter((0..ids.len() * property.width).map(|i| 0.25 + i as f32));
        assert!(!ids.is_empty(), "{}", property.name);
        assert_eq!(run.write(property, &ids, &values).is_ok(), property.is_writable());
        assert_eq!(run.read(property, &ids).unwrap() == values, property.is_writable());
    }
}

#[test]
fn queries_see_what_was_just_spawned() {
    let (mut run, none) = (run(json!({"bodies": [ball(3.0, 0.0)]})), Value::Null);
    let near = run.spawn("bodies", vec![ball(1.5, 0.0)]).unwrap()[0];
    let (from, to) = ([0.0, 9.0, 0.0, 0.0], [9.0, 9.0, 9.0, 0.0]);
    let close = |table: Table, expected: &[f32]| {
        let found = numbers(&table, "distance");
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.005), "{found:?}");
    };
    let first = run.rays(&from, &to, false, &none).unwrap();
    assert_eq!(first.column("query"), Some(&Column::Wholes(vec![1])));
    close(first, &[1.0]);
    close(run.rays(&from, &to, true, &none).unwrap(), &[1.0, 2.5]);
    close(run.rays(&from, &to, false, &json!({"exclude": near})).unwrap(), &[2.5]);
    close(run.nearest(&[1.5, 4.0], f32::INFINITY, &none).unwrap(), &[3.5]);
    close(run.near(&json!({"circle": 1, "offset": [3, 2]}), 0.7, &none).unwrap(), &[0.5]);
    close(run.cast(&json!({"circle": 0.25}), [9.0, 0.0], &none).unwrap(), &[0.75]);
    let inside = run.at_points(&[1.6, 0.0, 7.0, 7.0], &none).unwrap();
    assert_eq!(inside.column("body"), Some(&Column::Ids(vec![near])));
    assert!(refusal(run.at_points(&[0.0; 2], &json!({"masks": 1}))).contains("masks"));
}

#[test]
fn the_log_has_every_event_that_the_report_counts() {
    for name in ["battle", "hills", "elements"] {
        let mut run = Run::new(limpet2d_binding::open(Path::new(name)).unwrap());
        let mut log = EventLog::new(EVENT_KINDS.iter().map(|kind| kind.name)).unwrap();
        for _ in 0..240 {
            run.step();
            log.add(run.scene());
        }
        assert!(log.rows() > 20);
        for ((kind, table), counted) in log.into_tables().zip(run.tally.counts()) {
            assert_eq!((kind, table.rows as u64), counted);
        }
    }
}

#[test]
fn a_hit_is_logged_at_its_time_and_place() {
    let shot =
        json!({"position": [-10.5, 0], "velocity": [100, 0], "gravity_scale": 0, "radius": 0.01});
    let wall = json!({"kind": "static", "shapes": [{"box": [1, 9], "tag": 7}]});
    let mut run = run(json!({"bodies": [wall], "projectiles": [shot]}));
    let mut log = EventLog::new(["hit"]).unwrap();
    for _ in 0..10 {
        run.step();
        log.add(run.scene());
    }
    let (_, hits) = log.into_tables().next().unwrap();
    assert_eq!(hits.column("step"), Some(&Column::Wholes(vec![6])));
    assert_eq!(hits.column("tag"), Some(&Column::Wholes(vec![7])));
    let Some(Column::Times(times)) = hits.column("time") else { panic!("no time") };
    assert!((times[0] - 0.0999).abs() < 1e-4);
}
