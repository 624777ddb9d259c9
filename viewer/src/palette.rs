//! Every colour, as `0xRRGGBB`.

pub type Color = u32;

pub const BACKGROUND: Color = 0x0e131d;
pub const GRID: Color = 0x141b28;
pub const PANEL: Color = 0x090d14;
pub const RULE: Color = 0x222c3e;
pub const TEXT: Color = 0xe6ecf5;
pub const FAINT_TEXT: Color = 0x93a1b8;
pub const WHITE: Color = 0xffffff;

pub const TEAL: Color = 0x3fd6d0;
pub const CORAL: Color = 0xff7468;
pub const AMBER: Color = 0xffc55c;
pub const VIOLET: Color = 0xab8dff;
pub const LIME: Color = 0x9fe06a;
pub const SKY: Color = 0x62aeff;
pub const PINK: Color = 0xff8ad0;

pub const SCENERY: Style = Style { fill: 0x212b3d, rim: 0x43536f };
pub const EARTH: Style = Style { fill: 0x3d3229, rim: 0x8a7150 };
/// The edge of earth that faces up.
pub const TURF: Color = 0x7fb85a;
pub const SET_ASIDE: Style = Style { fill: 0x3a1418, rim: 0xff4438 };
pub const MACHINE: Style = Style { fill: 0x3a4668, rim: 0x8494c8 };
pub const ASLEEP: Style = Style { fill: 0x262a32, rim: 0x565c68 };
pub const PLAYER: Style = Style { fill: 0xf6f2e4, rim: WHITE };
/// Dynamic bodies of no team take these in turn.
pub const CARGO: [Color; 3] = [0xd9b98a, 0xc99f78, 0xe3cfa6];
pub const ROPE: Color = 0xf0dcae;
pub const SLACK_ROPE: Color = 0xa3967a;
pub const STRAINED_ROPE: Color = 0xff4438;
pub const JOINT: Color = 0xc4d0ea;
pub const FLAME: Color = 0xffa94d;
pub const FLASH: Color = 0xfff3d0;

/// The systems of the graph take these in turn.
pub const SERIES: [Color; 12] =
    [PINK, 0x7c8aa5, SKY, TEAL, VIOLET, 0x4f78d1, ROPE, AMBER, CORAL, LIME, 0x4c9a78, 0xb0617f];

/// The inside of a shape, and the band along its edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub fill: Color,
    pub rim: Color,
}

impl Style {
    pub const fn flat(color: Color) -> Self {
        Self { fill: color, rim: color }
    }

    pub const fn tinted(color: Color) -> Self {
        Self { fill: mix(BACKGROUND, color, 120), rim: color }
    }
}

/// The colour of a team, or `None` for team 0.
pub fn team(team: u32) -> Option<Color> {
    const TEAMS: [Color; 6] = [TEAL, CORAL, VIOLET, AMBER, SKY, PINK];
    team.checked_sub(1).map(|index| TEAMS[index as usize % TEAMS.len()])
}

/// `under` covered by `share` 256ths of `over`.
#[inline(always)]
pub const fn mix(under: Color, over: Color, share: u32) -> Color {
    // With its channels 16 bits apart, a colour is scaled by one multiplication.
    const CHANNELS: u64 = 0xff_00ff_00ff;
    const fn spread(color: Color) -> u64 {
        (color as u64 | (color as u64) << 24) & CHANNELS
    }
    let (under, over) = (spread(under), spread(over));
    let sum = (under << 8).wrapping_add(over.wrapping_sub(under).wrapping_mul(share as u64));
    let mixed = sum >> 8 & CHANNELS;
    (mixed | mixed >> 24) as u32 & 0xff_ffff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixing_matches_each_channel_mixed_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let (under, over) = (random.u32(..1 << 24), random.u32(..1 << 24));
            let share = random.u32(..=256);
            let channel = |shift: u32| {
                let (under, over) = (under >> shift & 255, over >> shift & 255);
                ((under * (256 - share) + over * share) / 256) << shift
            };
            assert_eq!(mix(under, over, share), channel(0) | channel(8) | channel(16));
        }
    }
}
