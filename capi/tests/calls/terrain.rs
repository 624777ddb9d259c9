//! Destructible shapes and characters.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{from_mut, null};

use crate::*;

#[test]
fn a_cut_splits_a_region_and_a_mesh_follows_it() {
    unsafe extern "C" fn keep(user: *mut c_void, chunk: *const L2dChunk) {
        let (lengths, chunk) = unsafe { (&mut *user.cast::<BTreeMap<u64, f32>>(), &*chunk) };
        let ends = unsafe { std::slice::from_raw_parts(chunk.edges, 2 * chunk.edge_count) };
        lengths.insert(
            chunk.id,
            ends.chunks(2).map(|ends| (ends[1].x - ends[0].x).hypot(ends[1].y - ends[0].y)).sum(),
        );
    }
    let points = [
        (0.0, 0.0),
        (9.0, 0.0),
        (9.0, 3.0),
        (0.0, 3.0),
        (1.0, 1.0),
        (2.0, 1.0),
        (2.0, 2.0),
        (1.0, 2.0),
    ]
    .map(|(x, y)| at(x, y));
    let sizes = [4, 4];
    let frame = L2dShape {
        kind: L2D_SHAPE_REGION,
        points: points.as_ptr(),
        point_count: 8,
        outline_sizes: sizes.as_ptr(),
        outline_count: 2,
        destructible: true,
        ..circle()
    };
    let (mut space, mut mesh, mut lengths) = (Space::new(), None, BTreeMap::<u64, f32>::new());
    let body = space.add(L2D_BODY_STATIC, pose(0.0, 0.0), frame);
    let mut outline = |space: &mut Space| {
        ok(unsafe {
            l2d_mesh_update(
                space.ptr(),
                body,
                0,
                Some(&mut mesh),
                Some(keep),
                from_mut(&mut lengths).cast(),
            )
        });
        lengths.values().sum::<f32>()
    };
    assert_eq!(outline(&mut space), 28.0);
    assert_eq!(
        unsafe { l2d_carve(space.ptr(), body, &L2dShape { point_count: 7, ..frame }) },
        L2D_INVALID
    );
    ok(l2d_body_set_debris(space.ptr(), body, true));
    ok(unsafe {
        l2d_carve(space.ptr(), L2D_NO_ENTITY, &L2dShape { offset: at(6.5, 0.0), ..rect(1.0, 9.0) })
    });
    let events = space.run(1);
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| (event.kind, event.value))),
        [(L2D_EVENT_CARVED, 3.0), (L2D_EVENT_SPLIT, 0.0)]
    );
    near(output(|out| l2d_body_area(space.ptr(), events[1].other, out)), 6.0, 1e-4);
    assert_eq!(outline(&mut space), 22.0);

    let alpha = [255; 9];
    let plug = L2dShape {
        kind: L2D_SHAPE_MASK,
        alpha: alpha.as_ptr(),
        extent: at(3.0, 3.0),
        radius: 1.0,
        offset: at(0.0, 3.0),
        ..circle()
    };
    ok(unsafe { l2d_fill(space.ptr(), body, &plug) });
    space.run(1);
    assert_eq!(outline(&mut space), 18.0);
    l2d_mesh_free(Some(&mut mesh));
    assert!(mesh.is_none());
}

#[test]
fn a_character_walks_and_jumps_and_a_shape_slides() {
    let mut space = Space::new();
    ok(unsafe { l2d_settings_set(space.ptr(), &defaults(l2d_settings_init)) });
    let floor = space.add(L2D_BODY_STATIC, pose(0.0, -0.5), rect(40.0, 1.0));
    let hero = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.5), circle());
    assert_eq!(l2d_character_jump(space.ptr(), hero, 5.0), L2D_WRONG_KIND);
    let mut character = L2dCharacter { walk: 3.0, ..defaults(l2d_character_init) };
    assert_eq!(
        unsafe {
            l2d_character_set(space.ptr(), hero, &L2dCharacter { max_slope: 2.0, ..character })
        },
        L2D_INVALID
    );
    ok(unsafe { l2d_character_set(space.ptr(), hero, &character) });
    space.run(20);
    ok(unsafe { l2d_character_get(space.ptr(), hero, &mut character) });
    assert_eq!((character.ground.body, character.walls[1].body), (floor, L2D_NO_ENTITY));
    ok(l2d_character_jump(space.ptr(), hero, 5.0));
    space.run(1);
    near(space.body(hero).velocity.x, 3.0, 0.01);
    near(space.body(hero).velocity.y, 5.0 - 9.81 / 60.0, 0.01);

    let mut place = pose(-9.0, 2.0);
    let ground = output(|out| unsafe {
        l2d_query_move_and_slide(
            space.ptr(),
            &circle(),
            Some(&mut place),
            at(2.0, -3.0),
            &character,
            null(),
            out,
        )
    });
    assert_eq!(ground.entity, floor);
    near(place.position.x, -7.0, 0.001);
    near(place.position.y, 0.505, 0.001);
}
