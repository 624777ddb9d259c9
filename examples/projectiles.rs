//! One bullet of each kind, at 900 m/s, against a wall that is 2 cm thick.

use limpet2d::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bullet = Projectile::new(vec2(900.0, 0.0));
    for (name, bullet, speed_after) in [
        ("destroy", bullet.clone(), None),
        ("stick", bullet.clone().stick(), Some(0.0)),
        ("ricochet", bullet.clone().ricochet(0.8), Some(-720.0)),
        ("pierce", bullet.pierce(0.5), Some(450.0)),
    ] {
        let mut world = World::new();
        let mut sim = Simulation::new(Settings::default().with_gravity(Vec2::ZERO))?;
        let wall =
            world.spawn((Transform::at(10.0, 0.0), RigidBody::fixed(), Collider::rect(0.02, 4.0)));
        let shot = world.spawn((Transform::at(0.0, 0.0), bullet));

        // A step is 15 m of flight, and the whole of it is swept.
        sim.step(&mut world);

        let hit = sim.events().hits().next().ok_or("the bullet missed")?;
        let speed = world.get::<&Projectile>(shot).ok().map(|shot| shot.velocity.x);
        let fate = speed.map_or("is gone".into(), |speed| format!("moves at {speed:.0} m/s"));
        println!(
            "{name}: gives the wall {:.1} N·s at x = {:.2}, and {fate}",
            hit.impulse.x, hit.point.x
        );
        assert_eq!((hit.body, speed.map(f32::round)), (wall, speed_after));
        // The wall gets the momentum that the bullet of 10 g loses.
        assert!((hit.impulse.x - 0.01 * (900.0 - speed.unwrap_or(0.0))).abs() < 0.01);
    }
    Ok(())
}
