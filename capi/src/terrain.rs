//! Cuts in destructible shapes, and their meshes.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d::{Debris, Geometry, Region, area_of};

use crate::memory;
use crate::shape::{L2dShape, read_shape};
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// What a renderer last saw of one shape's region. Start with a null pointer to one.
pub struct L2dMesh(Region);

/// One square's share of a region, in its shape's frame. It lasts only for the call, and never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct L2dChunk {
    /// To keep its mesh under.
    pub id: u64,
    /// Three points for each triangle. There are none if the chunk has gone.
    pub triangles: *const L2dVec2,
    /// How many triangles there are.
    pub triangle_count: usize,
    /// Two points for each edge of the region's outline, with the solid on the left.
    pub edges: *const L2dVec2,
    /// How many edges there are.
    pub edge_count: usize,
}

/// As the next step starts, takes the area of `shape` from the destructible shapes of `body`, or of every body
/// for `L2D_NO_ENTITY`. The shape's `offset` and `angle` are in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_carve(
    world: Option<&mut L2dWorld>,
    body: L2dEntity,
    shape: *const L2dShape,
) -> L2dStatus {
    writing(world, |engine| {
        let body =
            (body != L2D_NO_ENTITY).then(|| engine.get::<Collider>("body", body)).transpose()?;
        // SAFETY: the crate's contract.
        Ok(engine
            .simulation
            .carve(body.map(|body| body.0), &unsafe { read_shape("shape", shape) }?)?)
    })
}

/// As `l2d_carve`, but adds the area to the body's first destructible shape that is there, or else to its first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_fill(
    world: Option<&mut L2dWorld>,
    body: L2dEntity,
    shape: *const L2dShape,
) -> L2dStatus {
    writing(world, |engine| {
        let (body, _) = engine.get::<Collider>("body", body)?;
        // SAFETY: the crate's contract.
        Ok(engine.simulation.fill(body, &unsafe { read_shape("shape", shape) }?)?)
    })
}

/// Says whether what is cut loose from a static or kinematic body falls. At first it does not.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_set_debris(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    debris: bool,
) -> L2dStatus {
    writing(world, |engine| {
        match (engine.get::<Collider>("entity", entity)?.0, debris) {
            (body, true) => _ = engine.world.insert_one(body, Debris::default()),
            (body, false) => _ = engine.world.remove_one::<Debris>(body),
        }
        Ok(())
    })
}

/// Reads the area of a body's solid shapes.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_area(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: Option<&mut MaybeUninit<f32>>,
) -> L2dStatus {
    reading(world, |engine| {
        memory::put("out", out, area_of(&engine.get::<Collider>("entity", entity)?.1))
    })
}

/// Calls `chunk` for each chunk of a body's shape that differs from what `*mesh` last saw, and brings that up to
/// date. A shape that is not a region, and has not been cut, has none. `chunk` may not use the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_mesh_update(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    shape_index: usize,
    mesh: Option<&mut Option<Box<L2dMesh>>>,
    chunk: Option<unsafe extern "C" fn(user: *mut c_void, chunk: *const L2dChunk)>,
    user: *mut c_void,
) -> L2dStatus {
    reading(world, |engine| {
        let (mesh, call) = (
            mesh.ok_or_else(|| Failure::null("mesh"))?,
            chunk.ok_or_else(|| Failure::null("chunk"))?,
        );
        let region = match engine
            .get::<Collider>("entity", entity)?
            .1
            .shapes()
            .get(shape_index)
            .map(|shape| &shape.geometry)
        {
            Some(Geometry::Region(region)) => region.clone(),
            Some(_) => Region::default(),
            None => {
                return Err(Failure::new(L2D_INVALID, "`shape_index` is past the body's shapes"));
            }
        };
        for changed in region.changed_since(&mesh.take().map(|mesh| mesh.0).unwrap_or_default()) {
            let triangles = Vec::from_iter(changed.triangles().flatten().map(L2dVec2::from));
            let edges = Vec::from_iter(changed.edges().flatten().map(L2dVec2::from));
            let chunk = L2dChunk {
                id: changed.id(),
                triangles: triangles.as_ptr(),
                triangle_count: triangles.len() / 3,
                edges: edges.as_ptr(),
                edge_count: edges.len() / 2,
            };
            // SAFETY: the crate's contract covers the caller's function.
            unsafe { call(user, &chunk) };
        }
        *mesh = Some(Box::new(L2dMesh(region)));
        Ok(())
    })
}

/// Frees `*mesh`, and sets it to null. Either may be null already.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_mesh_free(mesh: Option<&mut Option<Box<L2dMesh>>>) {
    mesh.into_iter().for_each(|mesh| *mesh = None);
}
