//! Alone in its process, since it counts that process's threads.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use limpet2d_c::*;

/// Those that have not begun to exit, which is the bit 4 of a task's flags.
fn running() -> usize {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let stats = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("stat")).ok());
    let flags = |stat: String| stat.rsplit(") ").next()?.split(' ').nth(6)?.parse::<u64>().ok();
    stats.filter_map(flags).filter(|flags| flags & 4 == 0).count()
}

#[test]
fn a_worlds_threads_end_before_it_is_freed_or_given_others() {
    let before = running();
    for count in 2..=8 {
        let mut out = MaybeUninit::uninit();
        assert_eq!(l2d_world_new(Some(&mut out)), L2D_OK);
        // SAFETY: it was just made from a box.
        let mut world = Some(unsafe { Box::from_raw(out.assume_init()) });
        for count in [16, count] {
            assert_eq!(l2d_set_threads(world.as_deref_mut(), count), L2D_OK);
            assert_eq!(l2d_step(world.as_deref_mut()), L2D_OK);
            assert_eq!(running(), before + count as usize);
        }
        l2d_world_free(Some(&mut world));
        assert_eq!(running(), before);
    }
}
