//! Rollback netcode: guess the remote player's input, and replay when the guess proves wrong.

use std::collections::VecDeque;

use limpet2d::SnapshotError;
use limpet2d::prelude::*;

const STEPS: usize = 240;
/// How many steps late the remote input arrives.
const LAG: usize = 6;

#[derive(Clone)]
struct Ammo(u32);

struct Game {
    world: World,
    sim: Simulation,
    player: Entity,
}

impl Game {
    fn new() -> Self {
        let (mut world, mut sim) = (World::new(), Simulation::default());
        sim.register::<Ammo>();
        world.spawn((Transform::at(0.0, -0.5), RigidBody::fixed(), Collider::rect(200.0, 1.0)));
        for y in [0.5, 1.5, 2.5] {
            world.spawn((Transform::at(6.0, y), RigidBody::dynamic(), Collider::rect(1.0, 1.0)));
        }
        let player = world.spawn((
            Transform::at(0.0, 0.5),
            RigidBody::dynamic(),
            Collider::circle(0.5),
            Ammo(5),
        ));
        Self { world, sim, player }
    }

    fn step(&mut self, fire: bool) {
        if let Ok((at, ammo)) = self.world.query_one_mut::<(&Transform, &mut Ammo)>(self.player)
            && fire
            && ammo.0 > 0
        {
            ammo.0 -= 1;
            let shot = (*at, Projectile::new(vec2(200.0, 10.0)).with_owner(self.player));
            self.world.spawn(shot);
        }
        self.sim.step(&mut self.world);
    }
}

fn main() -> Result<(), SnapshotError> {
    let input = |step: usize| step % 35 == 10;
    let mut remote = Game::new();
    (0..STEPS).for_each(|step| remote.step(input(step)));

    let mut local = Game::new();
    // The state before each step whose input is still a guess: that the player holds fire.
    let mut history = VecDeque::new();
    for now in 0..STEPS {
        history.push_back(local.sim.snapshot(&local.world)?);
        local.step(false);
        let Some(known) = now.checked_sub(LAG) else { continue };
        if let Some(before) = history.pop_front()
            && input(known)
        {
            println!("step {now}: the player fired in step {known}, so roll back");
            local.sim.restore(&mut local.world, &before);
            local.step(true);
            for snapshot in &mut history {
                *snapshot = local.sim.snapshot(&local.world)?;
                local.step(false);
            }
        }
    }

    let [ours, theirs] = [local, remote].map(|game| game.sim.hash(&game.world));
    println!("local {ours:016x}, remote {theirs:016x}");
    assert_eq!(ours, theirs);
    Ok(())
}
