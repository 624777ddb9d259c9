//! The script.

use limpet2d::Character;
use limpet2d::prelude::*;

use super::{Builder, Built, checked_point, needed, refuse};
use crate::format::Amount;
use crate::script::{Action, Cue};
use crate::{SceneError, format};

impl Builder {
    pub(super) fn cue(&mut self, table: &format::Action) -> Built<()> {
        let step = needed("step", &table.step)?.0;
        if step == 0 {
            return Err(SceneError::new("step", "is 0, but the first step is 1"));
        }
        let (entity, actions) = self.actions(table)?;
        self.info.cues.extend(actions.into_iter().map(|action| Cue { step, entity, action }));
        Ok(())
    }

    /// What an entry does, and to what.
    pub(super) fn actions(&mut self, table: &format::Action) -> Built<(Entity, Vec<Action>)> {
        let verbs = [
            ("despawn", &table.despawn),
            ("detonate", &table.detonate),
            ("release", &table.release),
            ("set", &table.set),
            ("impulse", &table.impulse),
            ("carve", &table.carve),
            ("fill", &table.fill),
            ("jump", &table.jump),
            ("drop", &table.drop),
        ];
        let mut given = verbs.into_iter().filter_map(|(verb, name)| Some((verb, name.as_deref()?)));
        let (Some((verb, name)), None) = (given.next(), given.next()) else {
            return Err(SceneError::new(
                "",
                "needs exactly one of `despawn`, `detonate`, `release`, `set`, `impulse`, `carve`, `fill`, `jump` and `drop`",
            ));
        };
        let settings = self.settings_of(table, name)?;
        let context = format!("to `{verb}`");
        refuse(
            &settings.iter().map(|(key, _)| (*key, verb != "set")).collect::<Vec<_>>(),
            &context,
        )?;
        refuse(
            &[
                ("value", table.value.is_some() && !matches!(verb, "impulse" | "jump")),
                ("point", table.point.is_some() && verb != "impulse"),
                ("shape", table.shape.is_some() && !matches!(verb, "carve" | "fill")),
            ],
            &context,
        )?;

        Ok(match verb {
            "despawn" => (self.find::<()>(verb, name, "thing")?, vec![Action::Despawn]),
            "detonate" => (self.find::<&MineState>(verb, name, "mine")?, vec![Action::Detonate]),
            "release" => (self.find::<&MineState>(verb, name, "mine")?, vec![Action::Release]),
            "impulse" => {
                let point = table.point.map(|point| checked_point("point", point)).transpose()?;
                let &Amount::Vector(value) = needed("value", &table.value)? else {
                    return Err(SceneError::new("value", "must be [x, y] for `impulse`"));
                };
                let impulse = Action::Impulse { value: checked_point("value", value)?, point };
                (self.find::<&Transform>(verb, name, "body, projectile or mine")?, vec![impulse])
            }
            "jump" => {
                let &Amount::Number(speed) = needed("value", &table.value)? else {
                    return Err(SceneError::new("value", "must be a number for `jump`"));
                };
                let mut jumper = Character::default();
                jumper.jump(speed);
                jumper.validate().map_err(|error| SceneError::new("value", error.reason))?;
                (self.find::<&Character>(verb, name, "character")?, vec![Action::Jump(speed)])
            }
            "drop" => (self.find::<&Character>(verb, name, "character")?, vec![Action::Drop]),
            "carve" | "fill" => self.cut(verb, name, table)?,
            _ if settings.is_empty() => {
                return Err(SceneError::new(
                    verb,
                    "needs `position`, `angle`, `velocity`, `spin`, `reel` or `walk`",
                ));
            }
            _ => (
                self.find::<()>(verb, name, "thing")?,
                settings.into_iter().map(|(_, action)| action).collect(),
            ),
        })
    }

    fn cut(
        &mut self,
        verb: &str,
        name: &str,
        table: &format::Action,
    ) -> Built<(Entity, Vec<Action>)> {
        let body = self.find::<&Collider>(verb, name, "body")?;
        if !self
            .world
            .get::<&Collider>(body)
            .is_ok_and(|collider| collider.shapes().iter().any(|shape| shape.destructible))
        {
            return Err(SceneError::new(verb, format!("`{name}` has no `destructible` shape")));
        }
        let shape = self
            .shape(needed("shape", &table.shape)?)
            .and_then(|shape| Ok(shape.validate().map(|()| shape)?))
            .map_err(|error| error.within("shape"))?;
        shape.validate_area("shape")?;
        Ok((body, vec![if verb == "fill" { Action::Fill } else { Action::Carve }(Box::new(shape))]))
    }

    /// The values that an entry writes, each with its key.
    fn settings_of(
        &self,
        table: &format::Action,
        name: &str,
    ) -> Built<Vec<(&'static str, Action)>> {
        let number = |value: Option<f32>| value.map(|value| format::Pair([value, 0.0]));
        type Make = fn(Vec2) -> Action;
        let keys: [(&str, _, Make); 6] = [
            ("position", table.position, Action::Position),
            ("angle", number(table.angle), |value| Action::Angle(value.x)),
            ("velocity", table.velocity, Action::Velocity),
            ("spin", number(table.spin), |value| Action::Spin(value.x)),
            ("reel", number(table.reel), |value| Action::Reel(value.x)),
            ("walk", number(table.walk), |value| Action::Walk(value.x)),
        ];
        let mut settings = Vec::new();
        for (key, value, make) in keys {
            let Some(value) = value else { continue };
            if table.set.is_some() {
                match key {
                    "spin" => self.find::<&RigidBody>("set", name, "body"),
                    "walk" => self.find::<&Character>("set", name, "character"),
                    "reel" => self.find::<&RopeAnchors>("set", name, "rope"),
                    _ => self.find::<&Transform>("set", name, "body, projectile or mine"),
                }?;
            }
            settings.push((key, make(checked_point(key, value)?)));
        }
        Ok(settings)
    }
}
