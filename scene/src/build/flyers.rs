//! Projectiles, mines, and the emitters that fire them.

use limpet2d::prelude::*;

use super::{Builder, Built, copy_keys, filter, needed, needed_point, refuse, whole};
use crate::format::{self, Speed};

impl Builder {
    pub fn projectile(&mut self, table: &format::Projectile) -> Built<()> {
        let transform = Transform::new(needed_point("position", &table.position)?, 0.0);
        needed("velocity", &table.velocity)?;
        let shot = self.shot(table)?;
        self.spawn(&table.name, (transform, shot))
    }

    pub fn mine(&mut self, table: &format::Mine) -> Built<()> {
        let transform = Transform::new(needed_point("position", &table.position)?, 0.0);
        let (casing, mine) = self.charge(table)?;
        self.spawn(&table.name, (transform, casing, mine))
    }

    pub fn emitter(&mut self, table: &format::Emitter) -> Built<()> {
        let unplaced = |name: bool, position: bool, velocity: bool| {
            refuse(
                &[("name", name), ("position", position), ("velocity", velocity)],
                "to what an emitter fires",
            )
        };
        let (projectile, mine) = match (&table.projectile, &table.mine) {
            (shot, Some(mine)) => {
                refuse(&[("projectile", shot.is_some())], "to an emitter that fires a `mine`")?;
                let charge =
                    unplaced(mine.name.is_some(), mine.position.is_some(), mine.velocity.is_some())
                        .and_then(|()| self.charge(mine));
                charge
                    .map(|(casing, mine)| (casing, Some(mine)))
                    .map_err(|error| error.within("mine"))?
            }
            (shot, None) => {
                let shot = shot.clone().unwrap_or_default();
                let built =
                    unplaced(shot.name.is_some(), shot.position.is_some(), shot.velocity.is_some())
                        .and_then(|()| self.shot(&shot));
                (built.map_err(|error| error.within("projectile"))?, None)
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
        copy_keys!(table => emitter; spread);
        (emitter.seed, emitter.count, emitter.mine) =
            (whole(table.seed, 0), whole(table.count, u64::MAX), mine);
        emitter.validate()?;
        self.spawn(&table.name, (emitter,))
    }

    fn shot(&mut self, table: &format::Projectile) -> Built<Projectile> {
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
        shot.validate()?;
        Ok(shot)
    }

    fn charge(&self, table: &format::Mine) -> Built<(Projectile, MineState)> {
        let mut casing = Projectile::mine(Vec2::ZERO).with_filter(filter(table.layers, table.mask));
        copy_keys!(table => casing; velocity, radius, mass, gravity_scale, lifetime);
        let mut mine = MineState::default().with_team(whole(table.team, 0));
        copy_keys!(table => mine; arm_delay, trigger_radius, fuse, blast_impulse, solid, occlusion, chain, shootable);
        mine.blast_radius = table.blast_radius.unwrap_or(1.5 * mine.trigger_radius);
        mine.trigger_mask = whole(table.trigger_mask, u32::MAX);
        mine.owner = self.find_body("owner", &table.owner)?;
        casing.validate()?;
        mine.validate()?;
        Ok((casing, mine))
    }
}
