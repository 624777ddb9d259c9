//! Projectiles, mines, and the emitters that fire them.

use limpet2d::hecs::EntityBuilder;
use limpet2d::prelude::*;
use limpet2d::{Ballistics, Crater, Explosive, MineTimer};

use super::{Builder, Built, copy_keys, filter, needed, needed_point, refuse, whole};
use crate::SceneError;
use crate::format::{self, Point, Speed};

/// The components of a projectile or a mine.
struct Shot {
    projectile: Projectile,
    mine: Option<MineState>,
    explosive: Option<Explosive>,
    ballistics: Option<Ballistics>,
    timer: Option<MineTimer>,
    crater: Option<Crater>,
}

impl Builder {
    pub fn projectile(&mut self, table: &format::Projectile) -> Built<()> {
        let transform = Transform::new(needed_point("position", &table.position)?, 0.0);
        needed("velocity", &table.velocity)?;
        let shot = self.shot(table)?;
        self.place_shot(&table.name, transform, shot)
    }

    pub fn mine(&mut self, table: &format::Mine) -> Built<()> {
        let transform = Transform::new(needed_point("position", &table.position)?, 0.0);
        let shot = self.charge(table)?;
        self.place_shot(&table.name, transform, shot)
    }

    fn place_shot(&mut self, name: &Option<String>, transform: Transform, shot: Shot) -> Built<()> {
        let (Shot { projectile, mine, explosive, ballistics, timer, crater }, mut builder) =
            (shot, EntityBuilder::new());
        builder.add_bundle((transform, projectile));
        mine.into_iter().for_each(|mine| _ = builder.add(mine));
        explosive.into_iter().for_each(|explosive| _ = builder.add(explosive));
        ballistics.into_iter().for_each(|ballistics| _ = builder.add(ballistics));
        timer.into_iter().for_each(|timer| _ = builder.add(timer));
        crater.into_iter().for_each(|crater| _ = builder.add(crater));
        self.spawn(name, builder.build())
    }

    pub fn emitter(&mut self, table: &format::Emitter) -> Built<()> {
        let unplaced = |name: bool, position: bool, velocity: bool| {
            refuse(
                &[("name", name), ("position", position), ("velocity", velocity)],
                "to what an emitter fires",
            )
        };
        let Shot { projectile, mine, explosive, ballistics, timer, crater } =
            match (&table.projectile, &table.mine) {
                (shot, Some(mine)) => {
                    refuse(&[("projectile", shot.is_some())], "to an emitter that fires a `mine`")?;
                    let charge = unplaced(
                        mine.name.is_some(),
                        mine.position.is_some(),
                        mine.velocity.is_some(),
                    )
                    .and_then(|()| self.charge(mine));
                    charge.map_err(|error| error.within("mine"))?
                }
                (shot, None) => {
                    let shot = shot.clone().unwrap_or_default();
                    let built = unplaced(
                        shot.name.is_some(),
                        shot.position.is_some(),
                        shot.velocity.is_some(),
                    )
                    .and_then(|()| self.shot(&shot));
                    built.map_err(|error| error.within("projectile"))?
                }
            };
        let carrier = self.find_body("body", &table.body)?;
        let muzzle = self.anchor(carrier, needed_point("position", &table.position)?);
        let mut emitter = Emitter::new(muzzle, *needed("rate", &table.rate)?, projectile);
        emitter.angle = table.angle.unwrap_or(0.0) - self.transform(carrier).angle;
        emitter.speed = match *needed("speed", &table.speed)? {
            Speed::Fixed(speed) => [speed; 2],
            Speed::Range(range) => range.0,
        };
        copy_keys!(table => emitter; spread, even, turn, pause);
        (emitter.pellets, emitter.burst) = (whole(table.pellets, 1), whole(table.burst, 1));
        (emitter.explosive, emitter.ballistics, emitter.timer) = (explosive, ballistics, timer);
        emitter.crater = crater;
        (emitter.seed, emitter.count, emitter.mine) =
            (whole(table.seed, 0), whole(table.count, u64::MAX), mine);
        emitter.validate()?;
        self.spawn(&table.name, (emitter,))
    }

    fn shot(&mut self, table: &format::Projectile) -> Built<Shot> {
        let mut shot = Projectile::new(Vec2::ZERO).with_filter(filter(table.layers, table.mask));
        copy_keys!(table => shot; velocity, radius, mass, gravity_scale, drag, lifetime, intercept);
        shot.owner = self.find_body("owner", &table.owner)?;
        shot.max_hits = whole(table.max_hits, u32::MAX);
        shot.on_hit = match table.on_hit {
            Some(format::OnHit::Destroy) | None => OnHit::Destroy,
            Some(format::OnHit::Stick) => OnHit::Stick,
            Some(format::OnHit::Ricochet) => {
                OnHit::Ricochet { restitution: table.restitution.unwrap_or(1.0) }
            }
            Some(format::OnHit::Pierce) => OnHit::Pierce { retain: table.retain.unwrap_or(1.0) },
        };
        if table.restitution.is_some() && table.on_hit != Some(format::OnHit::Ricochet) {
            self.warnings.add("", "`restitution` does nothing unless `on_hit` is `ricochet`");
        }
        if table.retain.is_some() && table.on_hit != Some(format::OnHit::Pierce) {
            self.warnings.add("", "`retain` does nothing unless `on_hit` is `pierce`");
        }
        if table.friction.is_some() && table.on_hit != Some(format::OnHit::Ricochet) {
            self.warnings.add("", "`friction` does nothing unless `on_hit` is `ricochet`");
        }
        shot.validate()?;
        let explosive = table
            .blast
            .as_ref()
            .map(explosive)
            .transpose()
            .map_err(|error| error.within("blast"))?;
        Ok(Shot {
            projectile: shot,
            mine: None,
            explosive,
            ballistics: ballistics(table.acceleration, table.friction)?,
            timer: None,
            crater: crater(table.blast.as_ref().and_then(|blast| blast.crater))
                .map_err(|error| error.within("blast"))?,
        })
    }

    fn charge(&self, table: &format::Mine) -> Built<Shot> {
        let mut casing = Projectile::mine(Vec2::ZERO).with_filter(filter(table.layers, table.mask));
        copy_keys!(table => casing; velocity, radius, mass, gravity_scale, lifetime);
        let mut mine = MineState::default().with_team(whole(table.team, 0));
        copy_keys!(table => mine; arm_delay, trigger_radius, fuse, blast_impulse, solid, occlusion, chain, shootable);
        mine.blast_radius = table.blast_radius.unwrap_or(1.5 * mine.trigger_radius);
        mine.trigger_mask = whole(table.trigger_mask, u32::MAX);
        mine.owner = self.find_body("owner", &table.owner)?;
        casing.validate()?;
        mine.validate()?;
        refuse(
            &[(
                "timer_waits_to_stick",
                table.timer_waits_to_stick.is_some() && table.timer.is_none(),
            )],
            "to a mine with no `timer`",
        )?;
        let waits = table.timer_waits_to_stick == Some(true);
        let timer = table.timer.map(if waits { MineTimer::after_sticking } else { MineTimer::new });
        timer
            .as_ref()
            .map_or(Ok(()), MineTimer::validate)
            .map_err(|error| SceneError::new("timer", error.reason))?;
        Ok(Shot {
            projectile: casing,
            mine: Some(mine),
            explosive: None,
            ballistics: ballistics(table.acceleration, None)?,
            timer,
            crater: crater(table.crater)?,
        })
    }
}

fn explosive(table: &format::Blast) -> Built<Explosive> {
    let mut explosive =
        Explosive::new(*needed("radius", &table.radius)?, *needed("impulse", &table.impulse)?);
    copy_keys!(table => explosive; occlusion);
    explosive.validate()?;
    Ok(explosive)
}

fn crater(radius: Option<f32>) -> Built<Option<Crater>> {
    let checked = |crater: Crater| {
        crater.validate().map(|()| crater).map_err(|error| SceneError::new("crater", error.reason))
    };
    radius.map(Crater::new).map(checked).transpose()
}

fn ballistics(acceleration: Option<Point>, friction: Option<f32>) -> Built<Option<Ballistics>> {
    let ballistics = Ballistics::default()
        .with_acceleration(acceleration.unwrap_or_default().into())
        .with_friction(friction.unwrap_or(0.0));
    ballistics.validate()?;
    Ok(Some(ballistics).filter(|ballistics| *ballistics != Ballistics::default()))
}
