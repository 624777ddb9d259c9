//! Version 1 of the snapshot format, frozen, and its way to version 2.
//!
//! Postcard writes by position, so the order and the types of the fields and variants here are the
//! format. They must not change, nor name a type of ours from outside this folder.
#![allow(dead_code, reason = "a field that is not needed still takes its place in a file")]

mod bodies;
mod common;
mod components;
mod contacts;
mod durable;
mod links;
mod state;

use std::collections::HashMap;
use std::error::Error;

use common::{Entity, Vec2};
use components::{
    Collider, Course, Emitter, Joint, MineState, Projectile, RigidBody, RopeAnchors, Transform,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Entities, and the name and the postcard list of each of their components.
type OldGroup = (Vec<Entity>, Vec<(String, Vec<u8>)>);

#[derive(Serialize)]
struct Contents {
    groups: Vec<Group>,
    free: Vec<Entity>,
    durable: ByteBuf,
}

#[derive(Serialize)]
struct Group {
    entities: Vec<Entity>,
    columns: Vec<(String, Encoded)>,
}

#[derive(Serialize)]
struct Encoded {
    tagged: Option<ByteBuf>,
    positional: Option<ByteBuf>,
}

/// For each stuck entity, the number that its component holds, and the position and velocity that a
/// projectile was last given.
type Claims = HashMap<Entity, (u32, [Vec2; 2])>;

/// Turns what follows the header into what would follow that of version 2. `built_in` gives the first
/// name of one of our components from the one that it is registered under.
pub fn migrate(body: &[u8], built_in: &dyn Fn(&str) -> Option<&'static str>) -> Result<Vec<u8>> {
    let (old, free, engine): (Vec<OldGroup>, _, state::Engine) = postcard::from_bytes(body)?;
    let (mut groups, mut claims) = (Vec::new(), Claims::new());
    for (entities, old) in old {
        let (mut transforms, mut projectiles, mut mines) = Default::default();
        let mut columns = Vec::new();
        for (name, bytes) in old {
            let tagged = match built_in(&name) {
                Some("limpet2d.Transform") => Some(tag::<Transform>(&bytes, &mut transforms)?),
                Some("limpet2d.RigidBody") => Some(tag::<RigidBody>(&bytes, &mut Vec::new())?),
                Some("limpet2d.Collider") => Some(tag::<Collider>(&bytes, &mut Vec::new())?),
                Some("limpet2d.Projectile") => Some(tag::<Projectile>(&bytes, &mut projectiles)?),
                Some("limpet2d.MineState") => Some(tag::<MineState>(&bytes, &mut mines)?),
                Some("limpet2d.RopeAnchors") => Some(tag::<RopeAnchors>(&bytes, &mut Vec::new())?),
                Some("limpet2d.Joint") => Some(tag::<Joint>(&bytes, &mut Vec::new())?),
                Some("limpet2d.Emitter") => Some(tag::<Emitter>(&bytes, &mut Vec::new())?),
                _ => None,
            };
            columns.push((
                name,
                Encoded { positional: tagged.is_none().then(|| bytes.into()), tagged },
            ));
        }
        for ((&entity, transform), projectile) in entities.iter().zip(&transforms).zip(&projectiles)
        {
            if let Course::Stuck(perch) = &projectile.state.course {
                let motion = [transform.position, projectile.velocity];
                // What it was given is lost if the user has moved it, but cannot have been infinite.
                let written =
                    if print_of(motion) == perch.print { motion } else { [[f32::INFINITY; 2]; 2] };
                claims.insert(entity, (perch.print, written));
            }
        }
        claims.extend(
            entities
                .iter()
                .zip(&mines)
                .map(|(&entity, mine)| (entity, (mine.state.hold.slot, [[0.0; 2]; 2]))),
        );
        groups.push(Group { entities, columns });
    }
    let durable =
        durable::of(&engine, &claims).ok_or("it names a body or a shape that it does not hold")?;
    Ok(rmp_serde::to_vec_named(&Contents {
        groups,
        free,
        durable: rmp_serde::to_vec_named(&durable)?.into(),
    })?)
}

/// Reads a column into `values`, and writes it with its names.
fn tag<T: DeserializeOwned + Serialize>(bytes: &[u8], values: &mut Vec<T>) -> Result<ByteBuf> {
    *values = postcard::from_bytes(bytes)?;
    Ok(rmp_serde::to_vec_named(values)?.into())
}

/// The hash that a stuck projectile kept of its position and velocity.
fn print_of(motion: [Vec2; 2]) -> u32 {
    let mut mask = 0x243F_6A88_85A3_08D3_u64;
    let [a, b] = motion.map(|[x, y]| {
        mask = mask.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        u128::from((u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32) ^ mask)
    });
    let folded = (a * b) as u64 ^ ((a * b) >> 64) as u64;
    (folded ^ folded >> 32) as u32
}
