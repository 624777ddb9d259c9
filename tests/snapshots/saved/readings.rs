//! Every public field and reading of the first release, as text.
//!
//! Fields are listed by name, so that a new one does not spoil the old records. Those that are as
//! their constructor left them are not written.

use limpet2d::hecs::Component;
use limpet2d::prelude::*;

use super::site::{Marked, Site, Templates};
use crate::battle::Health;

type Fields = Vec<(&'static str, String)>;

trait Readable: Component + Sized {
    const NAME: &str;

    fn plain() -> Self;

    fn fields(&self) -> Fields;

    fn text(&self) -> String {
        let fields = self.fields().into_iter().zip(Self::plain().fields());
        let set = fields.filter(|(field, plain)| field != plain);
        set.fold(Self::NAME.into(), |text, ((name, value), _)| format!("{text} {name}={value}"))
    }
}

macro_rules! readable {
    ($type:ident, $plain:expr, |$it:ident| $($field:ident)*; $($name:ident: $value:expr),*) => {
        impl Readable for $type {
            const NAME: &str = stringify!($type);

            fn plain() -> Self {
                $plain
            }

            fn fields(&self) -> Fields {
                let $it = self;
                vec![
                    $((stringify!($field), compact(&$it.$field)),)*
                    $((stringify!($name), compact(&$value)),)*
                ]
            }
        }
    };
}

/// `Debug` writes the shortest decimal that gives a float's bits back.
fn compact(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").replace("Vec2", "").replace([' ', '"', '\\'], "")
}

fn anchor(anchor: Anchor) -> (Option<Entity>, Vec2) {
    (anchor.entity, anchor.point)
}

readable!(Settings, Settings::default(), |it| gravity hz substeps sleep length_unit max_speed;);
readable!(Transform, Transform::default(), |it| position angle;);
readable!(
    RigidBody, RigidBody::dynamic(),
    |it| kind velocity spin linear_damping angular_damping gravity_scale team lock_rotation;
    mass: it.mass(), awake: it.is_awake()
);
readable!(
    Shape, Shape::circle(0.0),
    |it| geometry offset angle rounding density friction restitution sensor one_way;
    layers: it.filter.layers, mask: it.filter.mask
);
readable!(
    Joint, Joint::new(limpet2d::JointKind::Weld, Vec2::ZERO, Vec2::ZERO),
    |it| axis rest_angle length limits max_force collide break_force kind;
    a: anchor(it.a), b: anchor(it.b), force: it.force(),
    motor: it.motor.map(|motor| (motor.speed, motor.max_force)),
    spring: it.spring.map(|spring| (spring.hz, spring.damping))
);
readable!(
    Projectile, Projectile::new(Vec2::ZERO),
    |it| velocity radius mass gravity_scale drag lifetime max_hits owner on_hit intercept;
    layers: it.filter.layers, mask: it.filter.mask, host: it.host(), hits: it.hits()
);
readable!(
    MineState, MineState::default(),
    |it| arm_delay trigger_radius fuse blast_radius blast_impulse team trigger_mask solid shootable
        chain occlusion owner;
    phase: it.phase(), host: it.host()
);
readable!(
    RopeAnchors, RopeAnchors::new(Vec2::ZERO, Vec2::ZERO),
    |it| via length max_length reel reel_force break_force mask;
    from: anchor(it.from), to: anchor(it.to), tension: it.tension()
);
readable!(
    Emitter, Emitter::new(Vec2::ZERO, 0.0, Projectile::new(Vec2::ZERO)),
    |it| angle spread speed rate seed count;
    muzzle: anchor(it.muzzle), fired: it.fired(),
    projectile: it.projectile.text().replace(' ', ";"),
    mine: it.mine.as_ref().map(|mine| mine.text().replace(' ', ";"))
);

pub fn every_field() -> Vec<(&'static str, &'static str)> {
    fn of<T: Readable>() -> Vec<(&'static str, &'static str)> {
        T::plain().fields().into_iter().map(|(field, _)| (T::NAME, field)).collect()
    }
    let bodies = [of::<Settings>(), of::<Transform>(), of::<RigidBody>(), of::<Shape>()];
    let flyers = [of::<Projectile>(), of::<MineState>(), of::<Emitter>()];
    [bodies.concat(), flyers.concat(), of::<Joint>(), of::<RopeAnchors>()].concat()
}

/// A line for the simulation, and one for each component of each entity.
pub fn all(site: &Site) -> Vec<String> {
    let sim = &site.sim;
    let mut lines = vec![format!("{} {:?} {}", sim.steps(), sim.time(), sim.settings().text())];
    for entity in site.entities() {
        let entry = site.world.entity(entity).unwrap();
        let mut parts = Vec::new();
        macro_rules! read {
            ($($type:ty),*) => { $(parts.extend(entry.get::<&$type>().map(|it| it.text()));)* };
        }
        read!(Transform, RigidBody, Joint, Projectile, MineState, RopeAnchors, Emitter);
        if let Some(collider) = entry.get::<&Collider>() {
            parts.extend(collider.shapes().iter().map(Shape::text));
        }
        parts.extend(entry.get::<&Health>().map(|health| format!("Health {}", health.0)));
        parts.extend(entry.has::<Marked>().then(|| "Marked".into()));
        if let Some(it) = entry.get::<&Templates>() {
            let ties = [it.joint.text(), it.rope.text(), it.emitter.text(), it.stock.to_string()];
            let rest = [it.transform.text(), it.body.text(), it.projectile.text(), it.mine.text()];
            let shapes = it.collider.shapes().iter().map(Shape::text);
            let texts = rest.into_iter().chain(shapes).chain(ties);
            parts.extend(texts.map(|text| format!("Templates {text}")));
        }
        let mut inside: Vec<_> = sim.inside(entity).map(|entity| site.label(entity)).collect();
        inside.sort();
        parts.extend((!inside.is_empty()).then(|| format!("inside {}", inside.join(" "))));
        lines.push(format!("{entity:?} {}", site.label(entity)));
        lines.extend(parts.iter().map(|part| format!("{entity:?}   {part}")));
    }
    lines
}
