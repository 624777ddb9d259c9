//! The user chooses which of their components snapshots leave out, and which the hash covers.

use std::sync::Arc;

use limpet2d::SnapshotError;
use limpet2d::hecs::ChangeTracker;
use limpet2d::prelude::*;
use serde::Serialize;

use crate::battle::Health;
use crate::common::Lab;

/// It can be neither cloned nor saved.
struct Texture(Arc<u32>);

fn paint(lab: &mut Lab, entity: Entity, id: u32) -> Arc<u32> {
    let handle = Arc::new(id);
    lab.world.insert_one(entity, Texture(handle.clone())).unwrap();
    handle
}

fn texture(lab: &Lab, entity: Entity) -> Option<u32> {
    assert!(lab.world.contains(entity));
    lab.world.get::<&Texture>(entity).ok().map(|texture| *texture.0)
}

fn falling<const N: usize>(lab: &mut Lab) -> [Entity; N] {
    std::array::from_fn(|i| lab.resting([i as f32 * 2.0, 0.0], Shape::circle(0.5)))
}

const WAYS_TO_EXCLUDE: [fn(&mut Simulation); 2] =
    [|sim| sim.exclude::<Texture>(), |sim| sim.exclude_unregistered()];

#[test]
fn a_restore_leaves_an_excluded_component_as_it_is_on_entities_that_survive() {
    for exclude in WAYS_TO_EXCLUDE {
        let mut lab = Lab::earth();
        exclude(&mut lab.sim);
        let all @ [kept, changed, stripped, despawned, bare] = falling(&mut lab);
        let handles = [kept, changed, stripped, despawned].map(|body| paint(&mut lab, body, 1));
        let snapshot = lab.sim.snapshot(&lab.world).unwrap();
        lab.run(5);
        let hash = lab.hash();

        paint(&mut lab, changed, 2);
        paint(&mut lab, bare, 3);
        lab.world.remove_one::<Texture>(stripped).unwrap();
        lab.world.despawn(despawned).unwrap();
        let [heir] = falling(&mut lab);
        assert_eq!(heir.id(), despawned.id());
        let heirloom = paint(&mut lab, heir, 4);

        for _ in 0..2 {
            lab.sim.restore(&mut lab.world, &snapshot);
            assert_eq!(
                all.map(|body| texture(&lab, body)),
                [Some(1), Some(2), None, None, Some(3)]
            );
            assert!(!lab.world.contains(heir));
            // Nothing is leaked, and nothing is dropped twice.
            assert_eq!(handles.each_ref().map(Arc::strong_count), [2, 1, 1, 1]);
            assert_eq!(Arc::strong_count(&heirloom), 1);
            lab.run(5);
            assert_eq!(lab.hash(), hash);
        }
    }
}

#[test]
fn a_file_leaves_an_excluded_component_out() {
    for exclude in WAYS_TO_EXCLUDE {
        let (mut lab, mut other) = (Lab::earth(), Lab::earth());
        exclude(&mut lab.sim);
        let [body] = falling(&mut lab);
        let decal = lab.world.spawn(());
        paint(&mut lab, body, 1);
        paint(&mut lab, decal, 2);
        let bytes = lab.sim.save(&lab.world).unwrap();

        other.sim.load(&mut other.world, &bytes).unwrap();
        assert_eq!([body, decal].map(|entity| texture(&other, entity)), [None, None]);
        assert_eq!(other.hash(), lab.hash());
        lab.sim.load(&mut lab.world, &bytes).unwrap();
        assert_eq!([body, decal].map(|entity| texture(&lab, entity)), [Some(1), Some(2)]);
    }
}

#[test]
fn excluding_one_component_does_not_excuse_another() {
    let mut lab = Lab::earth();
    lab.sim.exclude::<Texture>();
    let hero = lab.world.spawn((Health(7),));
    paint(&mut lab, hero, 1);
    assert_eq!(
        lab.sim.snapshot(&lab.world).err(),
        Some(SnapshotError::UnregisteredComponent(hero))
    );
}

#[test]
fn a_change_tracker_sees_a_restore_as_a_change_and_registered_components_roll_back() {
    let mut lab = Lab::earth();
    lab.sim.exclude_unregistered();
    lab.sim.register::<Health>();
    let [body] = falling(&mut lab);
    lab.world.insert_one(body, Health(7)).unwrap();
    let mut tracker = ChangeTracker::<Transform>::new();
    drop(tracker.track(&mut lab.world));
    let snapshot = lab.sim.snapshot(&lab.world).unwrap();

    lab.run(5);
    lab.edit::<Health>(body).0 = 1;
    drop(tracker.track(&mut lab.world));
    let fallen: Transform = lab.get(body);
    lab.sim.restore(&mut lab.world, &snapshot);
    assert_eq!(lab.get::<Health>(body), Health(7));
    let mut changes = tracker.track(&mut lab.world);
    assert_eq!(changes.added().count(), 0);
    let changed: Vec<_> = changes.changed().map(|(entity, old, new)| (entity, old, *new)).collect();
    assert_eq!(changed, [(body, fallen, Transform::default())]);
}

#[derive(Serialize)]
struct Score(u32);

#[derive(Serialize)]
struct Ammo(u32);

/// The hash of two bodies, after `dress` has had them.
fn hash_with(included: bool, dress: fn(&mut World, [Entity; 2])) -> u64 {
    let mut lab = Lab::earth();
    if included {
        lab.sim.include_in_hash::<Score>("Score");
        lab.sim.include_in_hash::<Ammo>("Ammo");
    }
    let bodies = falling(&mut lab);
    dress(&mut lab.world, bodies);
    lab.hash()
}

fn score(world: &mut World, scores: &[(Entity, u32)]) {
    scores.iter().for_each(|&(entity, score)| world.insert_one(entity, Score(score)).unwrap());
}

#[test]
fn the_hash_covers_the_value_holder_and_type_of_an_included_component_and_of_no_other() {
    let variants: [fn(&mut World, [Entity; 2]); 7] = [
        |_, _| {},
        |world, [a, _]| score(world, &[(a, 0)]),
        |world, [a, _]| score(world, &[(a, 1)]),
        |world, [_, b]| score(world, &[(b, 1)]),
        |world, [a, b]| score(world, &[(a, 1), (b, 2)]),
        |world, [a, b]| score(world, &[(a, 2), (b, 1)]),
        |world, [a, _]| world.insert_one(a, Ammo(1)).unwrap(),
    ];
    let [with, without] = [true, false].map(|included| variants.map(|it| hash_with(included, it)));
    assert!((1..7).all(|index| !with[..index].contains(&with[index])), "{with:x?}");
    assert_eq!(without, [without[0]; 7]);
}

#[test]
fn the_hash_of_an_included_component_does_not_depend_on_where_it_is_stored() {
    let plain = hash_with(true, |world, [a, b]| score(world, &[(a, 1), (b, 2)]));
    let moved = hash_with(true, |world, [a, b]| {
        score(world, &[(b, 2), (a, 1)]);
        world.insert_one(a, Health(7)).unwrap();
    });
    assert_eq!(plain, moved);
}
