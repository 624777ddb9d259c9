//! A hook is fired at the ceiling. The player swings on its rope, which bends round a beam, and
//! then reels in.

use limpet2d::RopeEventKind;
use limpet2d::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    let ceiling =
        world.spawn((Transform::at(0.0, 10.5), RigidBody::fixed(), Collider::rect(40.0, 1.0)));
    let beam = world.spawn((Transform::at(1.0, 6.0), RigidBody::fixed(), Collider::rect(1.0, 1.0)));
    let start = Transform::at(-6.0, 2.0);
    let player = world.spawn((start, RigidBody::dynamic(), Collider::circle(0.4)));

    // A rope with one end on a flying projectile pays out until that sticks.
    let hook = world.spawn((start, Projectile::new(vec2(60.0, 80.0)).stick().with_owner(player)));
    let rope = world.spawn((RopeAnchors::new(hook, player).with_max_length(15.0),));

    let mut bends = Vec::new();
    for _ in 0..300 {
        sim.step(&mut world);
        for hit in sim.events().hits() {
            println!("{:.2} s: the hook sticks at {:.2}", hit.time, hit.point);
        }
        for event in sim.events().ropes() {
            println!("{:.2} s: {:?} at {:.2}", sim.time(), event.kind, event.point);
            bends.push((event.kind, event.body));
        }
    }
    assert_eq!(world.get::<&Projectile>(hook)?.host(), Some(ceiling));
    assert_eq!(bends.first(), Some(&(RopeEventKind::Wrapped, beam)));
    assert_eq!(bends.last(), Some(&(RopeEventKind::Unwrapped, beam)));

    let length = |sim: &Simulation| -> f32 {
        sim.rope_path(rope).windows(2).map(|span| span[0].distance(span[1])).sum()
    };
    let before = length(&sim);
    world.get::<&mut RopeAnchors>(rope)?.reel = -2.0;
    (0..60).for_each(|_| sim.step(&mut world));
    println!("a second of reeling takes the rope from {before:.2} m to {:.2} m", length(&sim));
    assert!((before - length(&sim) - 2.0).abs() < 0.05);
    Ok(())
}
