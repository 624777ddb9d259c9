//! Simple opponents: they keep their distance, lob things at the nearest fighter, and swing now and then.

use limpet2d::Character;
use limpet2d::prelude::*;

use super::weapons::{ROCKET_SPEED, THROW_SPEED};
use super::{Fighter, Orders, Wind, chance, fighters};

/// A bot makes up its mind once in this many steps.
const PLAN_STEPS: u64 = 100;
/// The distances, in metres, that it likes to keep.
const RANGE: [f32; 2] = [7.0, 16.0];

pub fn think(SystemContext { world, sim, .. }: SystemContext) {
    let (all, queries) = (fighters(world), sim.stepped_queries());
    let pull = sim.settings().gravity
        + Vec2::X * world.query_mut::<&Wind>().into_iter().map(|wind| wind.0).sum::<f32>();
    for &(entity, at) in &all {
        let Ok((fighter @ Fighter { bot: true, .. }, character)) =
            world.query_one_mut::<(&mut Fighter, &Character)>(entity)
        else {
            continue;
        };
        let others = all.iter().filter(|other| other.0 != entity).map(|other| other.1 - at);
        let Some(way) = others.min_by(|a, b| a.length().total_cmp(&b.length())) else { continue };
        let clock = sim.steps() + 37 * u64::from(entity.id());
        let (mut plan, moment) = (chance(clock / PLAN_STEPS, entity), clock % PLAN_STEPS);
        let (wander, weapon, error, swings) =
            (f32::from(plan.i8(-1..=1)), plan.u8(..6), plan.f32() - 0.5, plan.u8(..3) == 0);
        let run = match way.length() {
            distance if distance < RANGE[0] => -way.x.signum(),
            distance if distance > RANGE[1] => way.x.signum(),
            _ => wander,
        };
        let ray = |way: Vec2, length: f32| {
            queries.ray(
                at,
                at + way * length,
                QueryFilter::default().excluding(entity).honouring_one_way(),
            )
        };
        let hold = ray(vec2(0.5 * run, 0.87), 16.0).filter(|hit| swings && hit.distance > 4.0);

        let speed = if weapon < 3 { ROCKET_SPEED } else { THROW_SPEED };
        let aim = lob(way + Vec2::X * 3.0 * error, speed, pull, weapon == 0);
        let fires = moment == 50 && ray(aim, 3.0).is_none();
        fighter.orders = Orders {
            aim: hold.filter(|_| moment == 0).map_or(at + aim, |hold| hold.point),
            run,
            reel: if fighter.hook.is_some() && moment < 45 { -1.0 } else { 0.0 },
            jump: at.y < 0.0 || run != 0.0 && character.walls()[usize::from(run > 0.0)].is_some(),
            rocket: fires && weapon < 3,
            grenade: fires && (3..5).contains(&weapon),
            mine: fires && weapon == 5,
            rope: if moment == 0 { hold.is_some() } else { fighter.hook.is_some() && moment < 90 },
        };
    }
}

/// The heading on which a shot reaches `way` under the acceleration `pull`, or comes nearest.
fn lob(way: Vec2, speed: f32, pull: Vec2, high: bool) -> Vec2 {
    // The square of the time of flight solves a quadratic.
    let (half, pulls) = (speed * speed + way.dot(pull), pull.length_squared());
    let root = (half * half - pulls * way.length_squared()).max(0.0).sqrt();
    let square = 2.0 * (if high { half + root } else { half - root }).max(0.0) / pulls;
    (way - pull * (square / 2.0)).normalize_or(Vec2::Y)
}
