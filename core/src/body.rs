use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::internal::{BodyState, Loads, expose_state};
use crate::invalid::{self, Invalid};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing: it is scenery.
    Static,
    /// Only its own velocity and spin. It pushes dynamic bodies and is never pushed.
    Kinematic,
    /// Gravity, forces, contacts, joints and ropes.
    #[default]
    Dynamic,
}

/// Makes an entity with a [`Transform`](crate::Transform) and a [`Collider`](crate::Collider) a
/// solid body. Any field may be written between steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// The numbers lie together, so that a step can compare them with its mirror in one go.
#[repr(C)]
pub struct RigidBody {
    /// The velocity of its centre of mass, in m/s.
    pub velocity: Vec2,
    /// Radians a second, counter-clockwise.
    pub spin: f32,
    /// The rate at which velocity decays, per second.
    pub linear_damping: f32,
    /// The rate at which spin decays, per second.
    pub angular_damping: f32,
    /// Multiplies gravity.
    pub gravity_scale: f32,
    /// Mines of the same team ignore it. 0 is no team.
    pub team: u32,
    /// What moves it.
    pub kind: BodyKind,
    /// Keeps a dynamic body from turning.
    pub lock_rotation: bool,
    pub(crate) state: BodyState,
}

expose_state!(RigidBody, BodyState);

impl Default for RigidBody {
    fn default() -> Self {
        Self::dynamic()
    }
}

impl RigidBody {
    /// A body of the given kind, at rest.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            velocity: Vec2::ZERO,
            spin: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            lock_rotation: false,
            team: 0,

            state: BodyState::default(),
        }
    }

    /// A [`BodyKind::Dynamic`] body.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A [`BodyKind::Kinematic`] body.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A [`BodyKind::Static`] body.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// Sets [`velocity`](Self::velocity).
    #[must_use]
    pub fn with_velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// Sets [`spin`](Self::spin).
    #[must_use]
    pub fn with_spin(self, spin: f32) -> Self {
        Self { spin, ..self }
    }

    /// Sets [`linear_damping`](Self::linear_damping) and
    /// [`angular_damping`](Self::angular_damping).
    #[must_use]
    pub fn with_damping(self, linear_damping: f32, angular_damping: f32) -> Self {
        Self { linear_damping, angular_damping, ..self }
    }

    /// Sets [`gravity_scale`](Self::gravity_scale).
    #[must_use]
    pub fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets [`lock_rotation`](Self::lock_rotation).
    #[must_use]
    pub fn with_locked_rotation(self) -> Self {
        Self { lock_rotation: true, ..self }
    }

    /// Sets [`team`](Self::team).
    #[must_use]
    pub fn with_team(self, team: u32) -> Self {
        Self { team, ..self }
    }

    /// Kilograms as of the last step, with whatever is stuck to it. 0 unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.state.mass
    }

    /// Whether it was being moved at the end of the last step.
    pub fn is_awake(&self) -> bool {
        self.kind != BodyKind::Static && !self.state.asleep
    }

    /// Wakes it, and its island, at the next step. Any other change does that too.
    pub fn wake(&mut self) {
        self.state.nudged = true;
    }

    /// Pushes the centre of mass through the next step, in newtons.
    pub fn apply_force(&mut self, force: Vec2) {
        self.loads().force.linear += force;
    }

    /// Pushes the world point `point` through the next step, in newtons.
    pub fn apply_force_at(&mut self, force: Vec2, point: Vec2) {
        self.loads().force.add_at(force, point);
    }

    /// Twists it through the next step, in N·m.
    pub fn apply_torque(&mut self, torque: f32) {
        self.loads().force.moment += f64::from(torque);
    }

    /// Strikes the centre of mass at the start of the next step, in N·s.
    pub fn apply_impulse(&mut self, impulse: Vec2) {
        self.loads().impulse.linear += impulse;
    }

    /// Strikes the world point `point` at the start of the next step, in N·s.
    pub fn apply_impulse_at(&mut self, impulse: Vec2, point: Vec2) {
        self.loads().impulse.add_at(impulse, point);
    }

    /// Twists it at the start of the next step, in N·m·s.
    pub fn apply_angular_impulse(&mut self, impulse: f32) {
        self.loads().impulse.moment += f64::from(impulse);
    }

    fn loads(&mut self) -> &mut Loads {
        self.state.nudged = true;
        self.state.loads.get_or_insert_default()
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("velocity", self.velocity)?;
        invalid::finite("spin", self.spin)?;
        invalid::non_negative("linear_damping", self.linear_damping)?;
        invalid::non_negative("angular_damping", self.angular_damping)?;
        invalid::finite("gravity_scale", self.gravity_scale)?;
        if let Some(loads) = &self.state.loads {
            for (field, load) in [("force", loads.force), ("impulse", loads.impulse)] {
                invalid::load(field, load.linear.x)?;
                invalid::load(field, load.linear.y)?;
                invalid::load(field, load.moment as f32)?;
            }
        }
        Ok(())
    }
}
