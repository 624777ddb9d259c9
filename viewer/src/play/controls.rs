//! What each key and button does.

use limpet2d::prelude::*;

use super::hand;
use super::input::{Input, Key};
use super::player::{Orders, Player};
use super::session::{Framing, Session};
use crate::Overlay;

/// Pixels a second, for the arrow keys.
const PAN_SPEED: f32 = 900.0;
/// The zoom for each notch of the wheel.
const ZOOM: f32 = 1.2;
/// A body can be grabbed from this many pixels away.
const GRAB_REACH: f32 = 8.0;

pub const THROW: Key = Key::Char('q');

/// Each overlay, with its key and their names.
pub const TOGGLES: [(Overlay, Key, &str, &str); 5] = [
    (Overlay::Contacts, Key::Char('c'), "C", "contacts"),
    (Overlay::Bounds, Key::Char('b'), "B", "bounds"),
    (Overlay::Radii, Key::Char('t'), "T", "trigger, blast radii"),
    (Overlay::Pivots, Key::Char('v'), "V", "rope pivots"),
    (Overlay::Sleep, Key::Char('l'), "L", "sleep"),
];

/// The rest, as they are listed on screen: the player's, and then the viewer's.
pub const HELP: [&[(&str, &str)]; 2] = [
    &[
        ("A D", "run"),
        ("Space", "jump"),
        ("Click", "shoot"),
        ("Hold Q", "aim a mine"),
        ("E", "set mines off"),
        ("Hold right button", "hook"),
        ("W S", "reel"),
        ("Shift+click", "drag"),
        ("Enter", "player to cursor"),
    ],
    &[
        ("Wheel", "zoom"),
        ("Arrows, middle button", "pan"),
        ("F", "fit"),
        ("P", "pause"),
        ("N", "step"),
        ("M", "slow motion"),
        ("Hold Z", "rewind"),
        ("R", "restart"),
        ("H", "hide panels"),
        ("Esc", "quit"),
    ],
];

impl Session {
    /// The keys of the game, or else those of the viewer's own player.
    pub(super) fn player_help(&self) -> &'static [(&'static str, &'static str)] {
        self.stage.game.as_ref().map_or(HELP[0], |game| game.help())
    }

    /// Moves the picture by `pixels`, and magnifies it about the pixel `center`.
    pub(super) fn move_camera(&mut self, pixels: Vec2, center: Vec2, zoom: f32) {
        self.renderer.camera.pan(pixels);
        self.renderer.camera.zoom(center, zoom);
        self.framing = Framing::Free;
    }

    pub(super) fn control(&mut self, input: &Input, seconds: f32) {
        self.steer_camera(input, seconds);
        let aim = self.renderer.camera.to_world(input.cursor);
        self.drag(input, aim);
        self.stage.controls.update(input, aim, self.dragging);
        self.give_orders(input, aim);
        if std::mem::replace(&mut self.rewinding, input.down(Key::Char('z'))) != self.rewinding {
            self.stage.settle();
        }
        input.presses.iter().for_each(|&key| self.press(key, aim));
    }

    fn press(&mut self, key: Key, aim: Vec2) {
        match key {
            Key::Char('p') => self.paused = !self.paused,
            Key::Char('n') => {
                self.paused = true;
                self.stage.step(&mut self.renderer);
            }
            Key::Char('m') => self.slow = !self.slow,
            Key::Char('r') => {
                self.stage.restart();
                self.renderer.effects = Default::default();
            }
            Key::Char('f') => self.framing = Framing::Fitted,
            Key::Char('h') => self.show_hud = !self.show_hud,
            Key::Enter if self.stage.game.is_none() => {
                Player::drop_at(&mut self.stage.scene, aim);
                self.stage.engaged = true;
            }
            Key::Char('0') => self.switch(None),
            Key::Char(digit @ '1'..='9') => self.switch(Some(digit as usize - '1' as usize)),
            _ => {
                if let Some(&(overlay, ..)) = TOGGLES.iter().find(|toggle| toggle.1 == key) {
                    self.renderer.show(overlay, !self.renderer.shows(overlay));
                }
            }
        }
    }

    fn steer_camera(&mut self, input: &Input, seconds: f32) {
        let arrows = vec2(input.axis(Key::Right, Key::Left), input.axis(Key::Down, Key::Up));
        let mut pan = arrows * PAN_SPEED * seconds;
        if input.middle && self.last.middle {
            pan += input.cursor - self.last.cursor;
        }
        // A notch is reported as 1 on some systems and as a dozen or more on others.
        let notches = input.scroll.clamp(-1.0, 1.0);
        if pan != Vec2::ZERO || notches != 0.0 {
            self.move_camera(pan, input.cursor, ZOOM.powf(notches));
        }
    }

    fn drag(&mut self, input: &Input, aim: Vec2) {
        let scene = &mut self.stage.scene;
        if input.left && !self.last.left {
            let shift = input.down(Key::Shift);
            self.dragging = shift || self.stage.game.is_none() && Player::find(scene).is_none();
            if self.dragging {
                let reach = GRAB_REACH / self.renderer.camera.scale;
                hand::grab(&mut scene.world, &scene.simulation, aim, reach);
            }
        }
        self.dragging &= input.left;
        if self.dragging {
            hand::pull(&mut scene.world, aim);
        } else {
            hand::release(&mut scene.world);
        }
    }

    fn give_orders(&mut self, input: &Input, aim: Vec2) {
        let Some(player) = Player::find(&self.stage.scene) else { return };
        // What is asked once stays asked until a step has done it.
        let waiting = self.stage.orders;
        let orders = Orders {
            aim,
            run: input.axis(Key::Char('a'), Key::Char('d')),
            reel: input.axis(Key::Char('w'), Key::Char('s')),
            jump: input.down(Key::Char(' ')),
            shoot: input.left && !self.dragging,
            throw: waiting.throw || self.last.down(THROW) && !input.down(THROW),
            detonate: waiting.detonate || input.pressed(Key::Char('e')),
            fire_hook: waiting.fire_hook || input.right && !self.last.right,
            hold_hook: input.right,
        };
        let moving = orders.run != 0.0 || orders.jump || orders.hold_hook;
        self.stage.engaged |= moving || orders.shoot || orders.throw;
        self.stage.orders = orders;
        let camera = self.renderer.camera;
        let in_view = camera.viewport.contains(camera.to_screen(player.position));
        if moving && (self.framing == Framing::Free || !in_view) {
            self.framing = Framing::Following;
        }
    }
}
