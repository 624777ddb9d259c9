//! A mine sticks to the floor, lets a friend roll past, and blows up an enemy and a second mine.

use limpet2d::MineEventKind::{Armed, Detonated, Stuck, Triggered};
use limpet2d::prelude::*;

fn main() {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    let floor =
        world.spawn((Transform::at(0.0, -0.5), RigidBody::fixed(), Collider::rect(80.0, 1.0)));
    let [_friend, enemy] = [(1, -6.0), (2, -14.0)].map(|(team, x)| {
        let body =
            RigidBody::dynamic().with_team(team).with_velocity(vec2(4.0, 0.0)).with_spin(-8.0);
        world.spawn((Transform::at(x, 0.5), body, Collider::circle(0.5)))
    });
    let state = MineState::default().with_team(1).with_fuse(0.2).with_blast(2.5, 6.0);
    let mine =
        world.spawn((Transform::at(-1.0, 1.0), Projectile::mine(vec2(2.0, 1.0)), state.clone()));
    // Without a `Projectile`, a mine stays where it is put. This one waits for another's blast.
    let spare = world.spawn((Transform::at(0.0, 2.2), state.with_trigger_radius(0.0).chained()));

    let mut story = Vec::new();
    while world.contains(spare) && sim.time() < 10.0 {
        sim.step(&mut world);
        for event in sim.events().mines() {
            println!(
                "{:.2} s: mine {:?}: {:?} at {:.2}",
                sim.time(),
                event.mine,
                event.kind,
                event.position
            );
            story.extend((event.mine == mine).then_some((event.kind, event.body)));
        }
        for hit in sim.events().blast_hits().iter().filter(|hit| hit.body == enemy) {
            println!("{:.2} s: the enemy gets {:.2} N·s", sim.time(), hit.impulse);
        }
    }

    let kinds: Vec<_> = story.iter().map(|(kind, _)| *kind).collect();
    assert_eq!(kinds, [Stuck, Armed, Triggered, Detonated]);
    assert_eq!([story[0].1, story[2].1], [Some(floor), Some(enemy)]);
    assert!(!world.contains(spare));
}
