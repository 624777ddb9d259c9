//! Finds and carries, in lanes, the stuck mines that nothing has changed about.

use std::f32::consts::PI;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use limpet2d_collision::lanes::{
    LANES, Precise, Wide, WideVec, gather, gather_vectors, min, narrow, scatter, scatter_vectors,
    set_bits, widen,
};
use limpet2d_collision::{each_lane, prefetch};
use limpet2d_core::exhaustive::{self, Exhaustive};
use limpet2d_core::internal::{Grip, Internal, MineProgress};
use limpet2d_core::{MAX_MAGNITUDE, MinePhase, MineState, Projectile, Transform};

use super::MinePass;
use crate::engine::projectiles::GROUP;
use crate::engine::riders::{Hold, Rider};
use crate::exec::{Entities, pick};

/// A group of thrown mines.
pub struct MineGroup<'a> {
    pub entities: Entities<'a>,
    pub transforms: &'a mut [Transform; GROUP],
    pub casings: &'a mut [Projectile; GROUP],
    pub mines: &'a mut [MineState; GROUP],
}

/// What the spatial hash needs to know of each of a group.
#[repr(C, align(64))]
pub struct Senses {
    /// Its trigger radius, with how far it has been carried in this step.
    pub reaches: [f32; GROUP],

    pub hosts: [u32; GROUP],
}

/// A bit for each mine of a group.
#[derive(Default)]
pub struct Sorting {
    /// It is on a host, its fuse is not lit, and nothing about it has changed.
    pub steady: u64,
    /// It waits out its delay.
    pub arming: u64,
    /// It is steady, and its host has not moved.
    pub still: u64,
    /// It is in flight, and has been asked for nothing.
    pub airborne: u64,
    /// The spatial hash is not laid for it.
    pub unserved: u64,
    /// Some can be set off by another.
    pub chained: bool,
    /// That of them all, or 0.
    pub team: u32,
}

/// Four bytes that lie together, as the one word that they can be loaded as.
#[inline(always)]
fn word(bytes: [u8; 4]) -> f32 {
    f32::from_bits(u32::from_le_bytes(bytes))
}

/// The byte of `chain` in a word of switches.
const CHAIN: u32 = u32::from_le_bytes([0, 0, 1, 0]);
/// The byte of `casing` in a word of status.
const CASING: u32 = u32::from_le_bytes([0, 0, 0, u8::MAX]);

impl MinePass<'_> {
    #[inline(always)]
    pub(super) fn sort_out<S: Simd>(
        &self,
        simd: S,
        group: &mut MineGroup,
        senses: &mut Senses,
    ) -> Sorting {
        let (mut found, mut all_switches) = (Sorting::default(), u32x8::splat(simd, 0));
        let (first_team, mut other_teams) = (group.mines[0].team, u32x8::splat(simd, 0));
        let (reach, mut cased) = (self.targets.reach(), 0);
        let (holds, ids) = (&self.flight_pass.riders.holds[..], group.entities.ids());
        for octet in 0..GROUP / LANES {
            let mines: &[_; LANES] = &group.mines.as_chunks().0[octet];
            let casings: &[_; LANES] = &group.casings.as_chunks().0[octet];
            let transforms: &[_; LANES] = &group.transforms.as_chunks().0[octet];
            prefetch(mines.as_ptr().wrapping_add(GROUP), size_of_val(mines).div_ceil(64));

            prefetch(transforms.as_ptr().wrapping_add(2 * GROUP), 2);
            let ids: &[_; LANES] = &ids.as_chunks().0[octet];
            prefetch(holds.as_ptr().wrapping_add(ids[0] as usize + GROUP), 2);

            let [arm_delay, radius, fuse, blast_radius] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    // The next gather takes the rest, but for the owner, which only a watcher needs.
                    let exhaustive::MineState {
                        arm_delay,
                        trigger_radius,
                        fuse,
                        blast_radius,
                        blast_impulse: _,
                        team: _,
                        trigger_mask: _,
                        solid: _,
                        shootable: _,
                        chain: _,
                        occlusion: _,
                        owner: _,
                        state: _,
                    } = mines[lane].exhaustive();
                    [*arm_delay, *trigger_radius, *fuse, *blast_radius]
                },
            );
            let [impulse, team, _, switches] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let MineState {
                        blast_impulse,
                        team,
                        trigger_mask,
                        solid,
                        shootable,
                        chain,
                        occlusion,
                        ..
                    } = mines[lane];
                    let switches =
                        word([solid.into(), shootable.into(), chain.into(), occlusion.into()]);
                    [blast_impulse, f32::from_bits(team), f32::from_bits(trigger_mask), switches]
                },
            );
            let [_, serial, status, facing] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let MineProgress { elapsed: _, hold, phase, detonate, release, casing, facing } =
                        *mines[lane].state();
                    let status = word([phase as u8, detonate.into(), release.into(), casing]);
                    [hold.local.angle, f32::from_bits(hold.serial), status, facing]
                },
            );
            let [attached, host, own_radius, own_mass] = gather(
                simd,
                #[inline(always)]
                |lane| bytemuck::cast(*holds.get(ids[lane] as usize).unwrap_or(&Hold::NONE)),
            );
            let [placed, carried] = gather_vectors(
                simd,
                #[inline(always)]
                |lane| [mines[lane].state().hold.placed, mines[lane].state().hold.carried],
            );
            let position = WideVec::gather(
                simd,
                #[inline(always)]
                |lane| transforms[lane].position,
            );
            let [vx, vy, disc_radius, mass] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let Projectile { velocity, radius, mass, .. } = casings[lane];
                    [velocity.x, velocity.y, radius, mass]
                },
            );
            let [_, _, lifetime, _] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let Projectile { gravity_scale, drag, lifetime, max_hits, .. } = casings[lane];
                    [gravity_scale, drag, lifetime, f32::from_bits(max_hits)]
                },
            );

            // No looser than `validate`: whatever is refused here is looked at again on its own.
            let sound = (arm_delay.simd_ge(0.0) & fuse.simd_ge(0.0))
                & (radius.simd_ge(0.0) & blast_radius.simd_ge(0.0))
                & (radius + blast_radius + impulse.abs()).simd_le(MAX_MAGNITUDE);
            // This is no phase at all if something has been asked of it.
            let status = status.to_bits();
            let (phase, held) = (status & !CASING, !serial.to_bits().simd_eq(0));
            let arming = phase.simd_eq(MinePhase::Stuck as u32);
            let changed = (placed - position).taxicab()
                + (carried - WideVec::new(vx, vy)).taxicab()
                + WideVec::new(disc_radius - own_radius, mass - own_mass).taxicab();
            // This is `casing_of`, from the first two bytes of the switches.
            let casing = (switches.to_bits() | switches.to_bits() >> 7) & 3;
            let steady = (sound & held & (arming | phase.simd_eq(MinePhase::Armed as u32)))
                & (changed.simd_eq(0.0) & lifetime.simd_eq(f32::INFINITY))
                & (casing.simd_eq(status >> 24) & serial.to_bits().simd_eq(attached.to_bits()));
            let angle = Wide::load_array(simd, each_lane!(|lane| transforms[lane].angle));
            let still = steady & carried.taxicab().simd_eq(0.0) & angle.simd_eq(facing);
            let airborne = sound & !held & phase.simd_eq(MinePhase::Flying as u32);
            found.steady |= steady.to_bitmask() << (octet * LANES);
            found.arming |= arming.to_bitmask() << (octet * LANES);
            found.still |= still.to_bitmask() << (octet * LANES);
            found.airborne |= airborne.to_bitmask() << (octet * LANES);
            let served =
                radius.simd_le(reach).to_bitmask() & self.targets.find_friends(team.to_bits());
            found.unserved |= (served ^ 0xFF) << (octet * LANES);

            cased |= casing.simd_gt(0).to_bitmask() << (octet * LANES);
            all_switches |= switches.to_bits();
            other_teams |= team.to_bits() ^ first_team;
            senses.reaches.as_chunks_mut().0[octet] = *radius;

            senses.hosts.as_chunks_mut().0[octet] = *host.to_bits();
        }
        found.team = if other_teams.simd_eq(0).all_true() { first_team } else { 0 };
        found.chained = !(all_switches & CHAIN).simd_eq(0).all_true();
        self.check_hosts(group, (&senses.hosts, cased), &mut found);
        found
    }

    /// Takes out those whose host has moved, and the `cased` ones that meet other things than they did.
    #[inline(always)]
    fn check_hosts(
        &self,
        group: &MineGroup,
        (hosts, cased): (&[u32; GROUP], u64),
        found: &mut Sorting,
    ) {
        let (bodies, riders) = (self.flight_pass.bodies(), &self.flight_pass.riders.table);
        for index in set_bits(found.steady & !found.still) {
            prefetch(bodies.state.as_ptr().wrapping_add(hosts[index % GROUP] as usize), 2);
        }
        for index in set_bits(found.steady & cased).map(|index| index % GROUP) {
            let fits = |rider: &Rider| {
                rider.build.fits(Some(&group.casings[index]), None, Some(&group.mines[index]))
            };
            found.steady &=
                !(u64::from(!riders.get(group.entities.get(index)).is_some_and(fits)) << index);
        }
        found.still &= if self.updated { found.steady } else { 0 };
        for moved in [&bodies.awake, &bodies.unwritten].into_iter().filter(|slots| slots.len() > 0)
        {
            let has_moved = moved.reader();
            found.still = set_bits(found.still).fold(0, |still, index| {
                still | u64::from(!has_moved(hosts[index % GROUP])) << index
            });
        }
    }

    /// Carries the `moving` mines on their hosts. Returns a bit for each that goes too far for the spatial hash.
    #[inline(always)]
    pub(super) fn carry<S: Simd>(
        &self,
        simd: S,
        group: &mut MineGroup,
        moving: u64,
        senses: &mut Senses,
    ) -> u64 {
        let (states, reach) = (&self.flight_pass.bodies().state[..], self.targets.reach());
        let (mut rows, count, mut swift) = ([0; GROUP + LANES], moving.count_ones() as usize, 0);
        rows.iter_mut().zip(set_bits(moving)).for_each(|(row, index)| *row = index as u8);
        let last = rows[count.saturating_sub(1)];
        rows[count..count + LANES].fill(last);
        for (octet, rows) in rows.as_chunks::<LANES>().0[..count.div_ceil(LANES)].iter().enumerate()
        {
            // Memory is idle while this computes, so some of the next group's casings load.
            let ahead = group.casings.as_ptr().wrapping_add(GROUP + 2 * LANES * (octet % 4));
            prefetch(ahead, size_of::<[Projectile; 2 * LANES]>().div_ceil(64));

            let row = |lane: usize| usize::from(rows[lane]) % GROUP;
            let [x, y, local_angle, _] = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let Grip { local, serial, .. } = group.mines[row(lane)].state().hold;
                    [local.position.x, local.position.y, local.angle, f32::from_bits(serial)]
                },
            );
            let hosts =
                pick(states, u32x8::load_array(simd, each_lane!(|lane| senses.hosts[row(lane)])));
            let [position, rotation] =
                gather_vectors(simd, |lane| [hosts[lane].pose.position, hosts[lane].pose.rotation]);
            let shift = WideVec::gather(
                simd,
                #[inline(always)]
                |lane| hosts[lane].motion.shift,
            );
            let [turn, vx, vy, spin] = gather(simd, |lane| {
                let host = hosts[lane];
                [host.motion.turn, host.velocity.x, host.velocity.y, host.spin]
            });
            let [center_x, center_y, host_angle, _] = gather(simd, |lane| {
                let host = hosts[lane];
                [host.local_center.x, host.local_center.y, host.angle, host.acceleration.x]
            });
            let (local, angles) = (WideVec::new(x, y), wrap_angles(host_angle + local_angle));
            let arm = local - WideVec::new(center_x, center_y);
            let placed = position + rotation.rotate(local);
            let carried = WideVec::new(vx, vy) + rotation.rotate(arm).perp() * spin;
            let swing = min(turn.abs(), Wide::splat(simd, 2.0)) * arm.taxicab();
            let radii = Wide::load_array(simd, each_lane!(|lane| senses.reaches[row(lane)]));
            let reaches = radii + shift.dot(shift).sqrt() + swing;
            let beyond = !reaches.simd_le(reach).to_bitmask() & 0xFF;
            set_bits(beyond).for_each(|lane| swift |= 1 << row(lane % LANES));
            scatter(
                simd,
                [placed.x, placed.y, angles, reaches],
                #[inline(always)]
                |lane, [x, y, angle, reach]| {
                    (group.transforms[row(lane)], senses.reaches[row(lane)]) =
                        (Transform::at(x, y).with_angle(angle), reach);
                    group.mines[row(lane)].state_mut().facing = angle;
                },
            );
            scatter_vectors(
                simd,
                [placed, carried],
                #[inline(always)]
                |lane, [placed, carried]| {
                    group.casings[row(lane)].velocity = carried;
                    let hold = &mut group.mines[row(lane)].state_mut().hold;
                    (hold.placed, hold.carried) = (placed, carried);
                },
            );
        }
        swift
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
