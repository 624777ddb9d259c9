//! The script.

use limpet2d::prelude::*;

use super::{Builder, Built, checked_point, needed, needed_point, refuse};
use crate::script::{Action, Cue};
use crate::{SceneError, format};

impl Builder {
    pub(super) fn cue(&mut self, table: &format::Action) -> Built<()> {
        let step = needed("step", &table.step)?.0;
        if step == 0 {
            return Err(SceneError::new("step", "is 0, but the first step is 1"));
        }
        let verbs = [
            ("despawn", &table.despawn),
            ("detonate", &table.detonate),
            ("release", &table.release),
            ("set", &table.set),
            ("impulse", &table.impulse),
        ];
        let mut given = verbs.into_iter().filter_map(|(verb, name)| Some((verb, name.as_deref()?)));
        let (Some((verb, name)), None) = (given.next(), given.next()) else {
            return Err(SceneError::new(
                "",
                "needs exactly one of `despawn`, `detonate`, `release`, `set` and `impulse`",
            ));
        };
        let settings = self.settings_of(table, name)?;
        let context = format!("to `{verb}`");
        refuse(
            &settings.iter().map(|(key, _)| (*key, verb != "set")).collect::<Vec<_>>(),
            &context,
        )?;
        refuse(
            &[("value", table.value.is_some()), ("point", table.point.is_some())]
                .map(|(key, given)| (key, given && verb != "impulse")),
            &context,
        )?;

        let (entity, actions) = match verb {
            "despawn" => (self.find::<()>(verb, name, "thing")?, vec![Action::Despawn]),
            "detonate" => (self.find::<&MineState>(verb, name, "mine")?, vec![Action::Detonate]),
            "release" => (self.find::<&MineState>(verb, name, "mine")?, vec![Action::Release]),
            "impulse" => {
                let point = table.point.map(|point| checked_point("point", point)).transpose()?;
                let impulse =
                    Action::Impulse { value: needed_point("value", &table.value)?, point };
                (self.find::<&Transform>(verb, name, "body, projectile or mine")?, vec![impulse])
            }
            _ if settings.is_empty() => {
                return Err(SceneError::new(
                    verb,
                    "needs `position`, `angle`, `velocity`, `spin` or `reel`",
                ));
            }
            _ => (
                self.find::<()>(verb, name, "thing")?,
                settings.into_iter().map(|(_, action)| action).collect(),
            ),
        };
        self.info.cues.extend(actions.into_iter().map(|action| Cue { step, entity, action }));
        Ok(())
    }

    /// The values that an entry writes, each with its key.
    fn settings_of(
        &self,
        table: &format::Action,
        name: &str,
    ) -> Built<Vec<(&'static str, Action)>> {
        let number = |value: Option<f32>| value.map(|value| format::Pair([value, 0.0]));
        type Make = fn(Vec2) -> Action;
        let keys: [(&str, _, Make); 5] = [
            ("position", table.position, Action::Position),
            ("angle", number(table.angle), |value| Action::Angle(value.x)),
            ("velocity", table.velocity, Action::Velocity),
            ("spin", number(table.spin), |value| Action::Spin(value.x)),
            ("reel", number(table.reel), |value| Action::Reel(value.x)),
        ];
        let mut settings = Vec::new();
        for (key, value, make) in keys {
            let Some(value) = value else { continue };
            if table.set.is_some() {
                match key {
                    "spin" => self.find::<&RigidBody>("set", name, "body"),
                    "reel" => self.find::<&RopeAnchors>("set", name, "rope"),
                    _ => self.find::<&Transform>("set", name, "body, projectile or mine"),
                }?;
            }
            settings.push((key, make(checked_point(key, value)?)));
        }
        Ok(settings)
    }
}
