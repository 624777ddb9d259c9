//! Writes a plan as a scene file.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::plan::MINE_TEAM;
use crate::{Body, Outline, Part, Plan, Shot, bullet, mine};

impl Plan {
    /// The name that a body has in the scene file, if it is watched or anything refers to it.
    pub fn body_name(index: usize) -> String {
        format!("b{index}")
    }

    /// The plan as JSON that `limpet2d run` reads.
    pub fn scene_file(&self) -> String {
        let tied = self.hinges.iter().flat_map(|hinge| hinge.bodies);
        let named: HashSet<usize> =
            tied.chain(self.ropes.iter().map(|rope| rope.body)).chain(self.watched).collect();
        let bodies = self.bodies.iter().enumerate().map(|(index, body)| {
            let mut table = body_table(body);
            if named.contains(&index) {
                table["name"] = Self::body_name(index).into();
            }
            table
        });
        let joints = self.hinges.iter().map(|hinge| {
            let [a, b] = hinge.bodies.map(Self::body_name);
            let limits = hinge.swing.map(|swing| [-swing, swing]);
            json!({"kind": "revolute", "a": a, "b": b, "anchor": hinge.anchor, "limits": limits})
        });
        let ropes = self.ropes.iter().map(|rope| {
            let (body, point) = (Self::body_name(rope.body), self.bodies[rope.body].position);
            json!({"from": {"point": rope.hook}, "to": {"body": body, "point": point}})
        });
        let file = json!({
            "version": 1,
            "world": {"gravity": self.gravity, "sleep": self.sleep, "steps": self.steps},
            "bodies": Value::from_iter(bodies),
            "joints": Value::from_iter(joints),
            "projectiles": Value::from_iter(self.bullets.iter().map(bullet_table)),
            "mines": Value::from_iter(self.mines.iter().map(mine_table)),
            "ropes": Value::from_iter(ropes),
        });
        file.to_string()
    }
}

fn body_table(body: &Body) -> Value {
    let (layers, mask) = body.filter();
    let shape = |part: &Part| {
        let (key, size) = match part.outline {
            Outline::Disc(radius) => ("circle", json!(radius)),
            Outline::Rect(size) => ("box", json!(size)),
            Outline::Capsule { reach, radius } => {
                ("capsule", json!({"a": [-reach, 0.0], "b": [reach, 0.0], "radius": radius}))
            }
            Outline::Polygon { sides, radii } => ("polygon", json!(Outline::corners(sides, radii))),
        };
        json!({
            key: size, "offset": part.offset, "density": body.density, "friction": Body::FRICTION,
            "restitution": body.restitution, "layers": layers, "mask": mask,
        })
    };
    json!({
        "kind": format!("{:?}", body.kind).to_lowercase(), "team": body.team(),
        "position": body.position, "angle": body.angle,
        "velocity": body.velocity, "spin": body.spin,
        "shapes": Value::from_iter(body.parts.iter().map(shape)),
    })
}

fn bullet_table(shot: &Shot) -> Value {
    json!({
        "position": shot.position, "velocity": shot.velocity,
        "radius": bullet::RADIUS, "mass": bullet::MASS, "on_hit": "ricochet",
    })
}

fn mine_table(shot: &Shot) -> Value {
    json!({
        "position": shot.position, "velocity": shot.velocity,
        "radius": mine::RADIUS, "mass": mine::MASS, "team": MINE_TEAM,
        "arm_delay": mine::ARM_DELAY, "trigger_radius": mine::TRIGGER_RADIUS,
        "blast_radius": mine::BLAST_RADIUS, "blast_impulse": mine::BLAST_IMPULSE,
    })
}
