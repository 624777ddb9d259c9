//! Finds and carries, in lanes, the stuck mines that nothing has changed about.

use std::f32::consts::PI;

use fearless_simd::{Simd, mask32x8, prelude::*};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::{
    LANES, Precise, Wide, WideVec, gather, gather_vectors, max, min, narrow, scatter,
    scatter_vectors, widen,
};
use limpet2d_collision::{each_lane, prefetch};
use limpet2d_core::internal::{Grip, Internal};
use limpet2d_core::{MAX_MAGNITUDE, MinePhase, MineState, Transform};

use super::Patrol;
use super::trigger::WideDemand;
use crate::bodies::GROUND;
use crate::projectiles::{GROUP, Log, Rank};

const NO_GRIP: Grip = Grip {
    host: Entity::DANGLING,
    slot: GROUND,
    local: Transform::at(0.0, 0.0),
    placed: Vec2::NAN,
    carried: Vec2::NAN,
};

/// A bit for each mine of a group.
#[derive(Default)]
pub struct Sorting {
    /// It is on a host, its fuse is not lit, and nothing about it has changed.
    pub steady: u64,
    pub arming: u64,
    /// It is steady, and its host has not moved.
    pub still: u64,
    /// It is still and armed, and surely has no target.
    pub idle: u64,
    /// It is in flight, and has been asked for nothing.
    pub airborne: u64,
}

impl Patrol<'_> {
    /// Looks at the group from the row `first` on. A last few that fill no octet are left out.
    #[inline(always)]
    pub(super) fn sort_out<S: Simd>(
        &self,
        simd: S,
        rank: &Rank,
        first: usize,
        log: &mut Log,
    ) -> Sorting {
        let (bodies, mut found, mut chained) = (self.launcher.bodies(), Sorting::default(), false);
        let count = rank.mines.len().min(rank.projectiles.len()).min(rank.transforms.len());
        for start in (first..count.min(first + GROUP)).step_by(LANES) {
            let octet = |start: usize| {
                Some((
                    rank.mines.get(start..)?.first_chunk::<LANES>()?,
                    rank.projectiles.get(start..)?.first_chunk::<LANES>()?,
                    rank.transforms.get(start..)?.first_chunk::<LANES>()?,
                ))
            };
            let Some((mines, casings, transforms)) = octet(start) else { break };
            prefetch(transforms.as_ptr().wrapping_add(2 * GROUP), 2);
            let mut phases = [0; LANES];
            let grips: [_; LANES] = each_lane!(|lane| {
                let (mine, state) = (&mines[lane], mines[lane].state());
                prefetch(std::ptr::from_ref(mine).wrapping_add(GROUP / 2), 2);
                prefetch(std::ptr::from_ref(&casings[lane]).wrapping_add(GROUP / 2), 2);
                let cased = (state.casing[0] == mine.solid) & (state.casing[1] == mine.shootable);
                let asked =
                    u32::from(state.detonate | state.release | state.grip.is_some() & !cased);
                phases[lane] =
                    state.phase as u32 | asked << 4 | u32::from(state.grip.is_some()) << 5;
                chained |= mine.chain;
                std::hint::select_unpredictable(state.grip.is_some(), state.grip.as_ref(), None)
                    .unwrap_or(&NO_GRIP)
            });
            let phases = fearless_simd::u32x8::load_array(simd, phases);
            let (arming, armed) = (
                phases.simd_eq(MinePhase::Stuck as u32 | 32),
                phases.simd_eq(MinePhase::Armed as u32 | 32),
            );
            let (mut awake, mut lost) = (0, 0);
            for (lane, grip) in grips.iter().enumerate() {
                awake |= u64::from(bodies.awake.contains(grip.slot)) << lane;
            }
            if self.upheaval {
                (awake, lost) = (
                    u64::MAX,
                    (0..LANES).fold(0, |lost, lane| {
                        lost | u64::from(!bodies.holds(grips[lane].slot, grips[lane].host)) << lane
                    }),
                );
            }
            let [arm_delay, radius, fuse, blast_radius] = gather(simd, |lane| {
                let MineState { arm_delay, trigger_radius, fuse, blast_radius, .. } = mines[lane];
                [arm_delay, trigger_radius, fuse, blast_radius]
            });
            let [x, y, impulse, team] = gather(simd, |lane| {
                let (position, mine) = (transforms[lane].position, &mines[lane]);
                [position.x, position.y, mine.blast_impulse, f32::from_bits(mine.team)]
            });
            let [placed, carried] =
                gather_vectors(simd, |lane| [grips[lane].placed, grips[lane].carried]);
            let [velocity, travel] =
                gather_vectors(simd, |lane| [casings[lane].velocity, casings[lane].state().travel]);
            let lifetime = Wide::from_fn(simd, |lane| casings[lane].lifetime);

            // No looser than `validate`: whatever is refused here is looked at again on its own.
            let sound = (arm_delay.simd_ge(0.0) & fuse.simd_ge(0.0))
                & (radius.simd_ge(0.0) & blast_radius.simd_ge(0.0))
                & (radius + blast_radius + impulse.abs()).simd_le(MAX_MAGNITUDE);
            let changed = (placed - WideVec::new(x, y)).taxicab() + (carried - velocity).taxicab();
            let steady =
                (sound & (arming | armed) & changed.simd_eq(0.0) & lifetime.simd_eq(f32::INFINITY))
                    .to_bitmask()
                    & !lost;
            let still =
                steady & !awake & (carried.taxicab() + travel.taxicab()).simd_eq(0.0).to_bitmask();
            let clear = self.lookout.find_clear(simd, WideVec::new(x, y), radius, team.to_bits());
            found.steady |= steady << (start - first);
            found.arming |= arming.to_bitmask() << (start - first);
            found.still |= still << (start - first);
            found.idle |= (still & armed.to_bitmask() & clear) << (start - first);
            found.airborne |=
                (sound & phases.simd_eq(MinePhase::Flying as u32)).to_bitmask() << (start - first);
        }
        log.mines.chained |= chained;
        found
    }

    /// Carries steady mines on their hosts, and returns a bit for each that may have a target.
    #[inline(always)]
    pub(super) fn carry<S: Simd>(
        &self,
        simd: S,
        rank: &mut Rank,
        (rows, count): (&[u16; GROUP], usize),
        log: &mut Log,
    ) -> u64 {
        let (states, mut alert) = (&self.launcher.bodies().state[..], 0);
        let mut demand = WideDemand::new(simd);
        let host = |row: u16| {
            rank.mines[usize::from(row)].state().grip.as_ref().map_or(GROUND, |grip| grip.slot)
        };
        rows[..count]
            .iter()
            .for_each(|&row| prefetch(states.as_ptr().wrapping_add(host(row) as usize), 2));
        for start in (0..count).step_by(LANES) {
            let rows: [usize; LANES] =
                each_lane!(|lane| rows[(start + lane).min(count - 1) % GROUP].into());
            let mines = each_lane!(|lane| &rank.mines[rows[lane]]);
            let grips = each_lane!(|lane| mines[lane].state().grip.as_ref().unwrap_or(&NO_GRIP));
            let hosts = each_lane!(|lane| &states[grips[lane].slot as usize]);
            let [position, rotation] =
                gather_vectors(simd, |lane| [hosts[lane].pose.position, hosts[lane].pose.rotation]);
            let [shift, local_center] =
                gather_vectors(simd, |lane| [hosts[lane].motion.shift, hosts[lane].local_center]);
            let [turn, vx, vy, spin] = gather(simd, |lane| {
                let host = hosts[lane];
                [host.motion.turn, host.velocity.x, host.velocity.y, host.spin]
            });
            let [x, y, local_angle, host_angle] = gather(simd, |lane| {
                let local = grips[lane].local;
                [local.position.x, local.position.y, local.angle, hosts[lane].angle]
            });
            let [from_x, from_y, radius, team] = gather(simd, |lane| {
                let (placed, mine) = (grips[lane].placed, mines[lane]);
                [placed.x, placed.y, mine.trigger_radius, f32::from_bits(mine.team)]
            });

            let (local, angle) = (WideVec::new(x, y), host_angle + local_angle);
            let (placed, arm) = (position + rotation.rotate(local), local - local_center);
            let carried = WideVec::new(vx, vy) + rotation.rotate(arm).perp() * spin;
            let travel = placed - WideVec::new(from_x, from_y);
            let angle = wrap_angles(angle);
            scatter(
                simd,
                [angle, angle, travel.x, travel.y],
                #[inline(always)]
                |lane, [angle, _, x, y]| {
                    rank.transforms[rows[lane]].angle = angle;
                    rank.projectiles[rows[lane]].state_mut().travel = Vec2::new(x, y);
                },
            );
            scatter_vectors(
                simd,
                [placed, carried],
                #[inline(always)]
                |lane, [placed, carried]| {
                    (rank.transforms[rows[lane]].position, rank.projectiles[rows[lane]].velocity) =
                        (placed, carried);
                    if let Some(grip) = &mut rank.mines[rows[lane]].state_mut().grip {
                        (grip.placed, grip.carried) = (placed, carried);
                    }
                },
            );

            let swing = min(turn.abs(), Wide::splat(simd, 2.0)) * arm.taxicab();
            let reach = radius + (max(shift.x.abs(), shift.y.abs()) + swing);
            demand.add(reach, team.to_bits());
            alert |=
                (!self.lookout.find_clear(simd, placed, reach, team.to_bits()) & 0xFF) << start;
        }
        log.mines.demand.merge(demand.total());
        alert & u64::MAX >> (GROUP - count)
    }
}

/// `wrap_angle` in each lane.
#[inline(always)]
fn wrap_angles<S: Simd>(angles: Wide<S>) -> Wide<S> {
    let beyond: mask32x8<S> = angles.abs().simd_gt(PI);
    let (wide, turn) = (widen(angles), Precise::splat(angles.simd, std::f64::consts::TAU));
    let wrapped = beyond.select(narrow(wide - turn.copysign(wide)), angles);
    if wrapped.abs().simd_le(PI).all_true() {
        wrapped
    } else {
        Wide::from_fn(angles.simd, |lane| limpet2d_core::math::wrap_angle(angles[lane]))
    }
}
