//! Bounds the number of pairs where thousands of solid bodies are put in one spot.
//!
//! Each would have a contact with every other. Instead they pass through each other until they have spread out,
//! and go on colliding with everything else.

use limpet2d_core::{BodyKind, Invalid};

use crate::engine::bodies::{Parts, Role};
use crate::engine::events::Fault;
use crate::exec::{Executor, Pages};

/// The most dynamic parts of about its size or larger that may lie over a dynamic part.
pub const MAX_CROWD: usize = 512;

/// Whether over `most` such parts lie over one, by their padded boxes.
pub fn is_overcrowded(id: u32, parts: &Parts, most: usize) -> bool {
    let (part, bounds, mut count) =
        (&parts.info[id as usize], &parts.bounds[id as usize].padded, 0);
    if (part.role, part.kind) != (Role::Solid, BodyKind::Dynamic) {
        return false;
    }
    for tree in [&parts.moving, &parts.resting] {
        tree.visit_matching(bounds, part.crowd(), &mut |other| {
            let is_large = 2.0 * parts.bounds[other as usize].padded.girth() >= bounds.girth();
            count += usize::from(is_large && part.filter.meets(parts.info[other as usize].filter));
            count <= most
        });
    }
    count > most
}

/// Lets the parts collide again that have room to spare.
pub fn relieve(exec: &Executor, parts: &mut Parts, relieved: &mut Pages<Vec<u32>>) {
    let (ids, shared) = (parts.overcrowded.members(), &*parts);
    exec.ranges_into((ids.len(), 64), relieved, |range, relieved| {
        let is_free =
            |&&id: &&u32| shared.active.contains(id) && !is_overcrowded(id, shared, MAX_CROWD / 2);
        relieved.extend(ids[range].iter().filter(is_free));
    });
    relieved.drain().for_each(|id| parts.set_overcrowded(id, false));
    parts.commit();
}

/// One for each overcrowded part.
pub fn faults(parts: &Parts) -> impl Iterator<Item = Fault> {
    parts.overcrowded.members().iter().map(|&id| {
        let reason = format!(
            "lie under more than {MAX_CROWD} others, and pass through those until they spread out"
        );
        Fault {
            entity: parts.info[id as usize].entity,
            component: "Collider",
            error: Invalid::new("shapes", reason),
        }
    })
}
