//! The window: its loop, its keys and its text.

use std::f32::consts::FRAC_PI_2;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use glam::{Quat, UVec2, Vec2, Vec3};
use sdl3::event::Event;
use sdl3::keyboard::Keycode;
use sdl3::mouse::MouseButton;
use sdl3::video::Window;
use sdl3::{Sdl, VideoSubsystem};

use super::viewer::{Viewer, print_error};
use crate::settings::name_of;
use crate::{Drawn, Error, Result, Tonemap, View};

/// One for each [`View`], in order.
const VIEW_KEYS: &str = "1234567890dimp";
const KEYS: &str = "drag: orbit  right drag: pan  wheel: zoom  arrows: sun  space: pause  R: restart\n\
    T: tonemap  -/=: exposure  B: baseline  F: fill shadows  S: supersample  H: help  Esc: quit";
const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// In seconds. A slower frame slows the world down, rather than giving the next one more to simulate.
const LONGEST_STEP: f32 = 0.1;
/// A press that moves less than this many pixels is a click.
const CLICK_TRAVEL: f32 = 4.0;

struct Session<'v, 'a> {
    viewer: &'v mut Viewer<'a>,
    error: String,
    has_loaded: bool,
    is_paused: bool,
    shows_help: bool,
    /// Since the left button went down.
    travel: f32,
}

pub(super) fn run(sdl: &Sdl, video: &VideoSubsystem, viewer: &mut Viewer<'_>) -> Result<()> {
    let (size, name) = (viewer.arguments.size, viewer.arguments.file.as_deref().unwrap_or("rocks"));
    let window =
        video.window(&format!("{name} - prismc preview"), size.x, size.y).resizable().high_pixel_density().build();
    let window = window.map_err(|cause| Error::Invalid(format!("cannot open a window: {cause}")))?;
    viewer.renderer.gpu.claim(&window)?;
    let mut session =
        Session { viewer, error: String::new(), has_loaded: false, is_paused: false, shows_help: true, travel: 0.0 };
    session.refresh();
    let outcome = session.run(sdl, &window);
    viewer.renderer.gpu.release(&window);
    outcome
}

impl Session<'_, '_> {
    fn run(&mut self, sdl: &Sdl, window: &Window) -> Result<()> {
        let (mut events, mut drawn, mut frame_time) = (sdl.event_pump()?, Drawn::default(), 0.0);
        let (mut last_frame, mut last_look) = (Instant::now(), Instant::now());
        loop {
            for event in events.poll_iter() {
                match event {
                    Event::Quit { .. } | Event::KeyDown { keycode: Some(Keycode::Escape), .. } => return Ok(()),
                    Event::KeyDown { keycode: Some(key), .. } => self.press(key),
                    other => self.point(&other, UVec2::from(window.size()).as_vec2())?,
                }
            }
            let now = Instant::now();
            if now - last_look >= WATCH_INTERVAL {
                last_look = now;
                if self.viewer.watch.has_changed() {
                    self.refresh();
                }
            }
            let elapsed = (now - std::mem::replace(&mut last_frame, now)).as_secs_f32();
            frame_time += (elapsed - frame_time) * (4.0 * elapsed).min(1.0);
            self.viewer.advance(if self.is_paused { 0.0 } else { elapsed.min(LONGEST_STEP) });
            let status = self.status(frame_time, drawn);
            drawn = self.viewer.show([&status, &self.error], |renderer, frame| renderer.present(frame, window))?;
            if window.is_minimized() {
                std::thread::sleep(WATCH_INTERVAL);
            }
        }
    }

    fn refresh(&mut self) {
        let outcome = if self.has_loaded { self.viewer.reload() } else { self.viewer.load() };
        self.has_loaded |= outcome.is_ok();
        self.error = outcome.inspect_err(print_error).err().map(|error| error.to_string()).unwrap_or_default();
    }

    fn press(&mut self, key: Keycode) {
        let settings = &mut self.viewer.settings;
        let sideways = Vec3::Y.cross(settings.sun.direction).normalize_or(Vec3::X);
        let mut turn_sun = |turn: Quat| settings.sun.direction = (turn * settings.sun.direction).normalize();
        match key {
            Keycode::Left => turn_sun(Quat::from_rotation_y(-0.08)),
            Keycode::Right => turn_sun(Quat::from_rotation_y(0.08)),
            Keycode::Up => turn_sun(Quat::from_axis_angle(sideways, -0.04)),
            Keycode::Down => turn_sun(Quat::from_axis_angle(sideways, 0.04)),
            Keycode::Minus => settings.exposure /= 1.2,
            Keycode::Equals | Keycode::Plus => settings.exposure *= 1.2,
            Keycode::T => {
                let all = Tonemap::value_variants();
                settings.tonemap = all[(settings.tonemap as usize + 1) % all.len()];
            }
            Keycode::B => settings.baseline ^= true,
            Keycode::F => settings.fill.casts_shadows ^= true,
            Keycode::S => settings.supersample = if settings.supersample == 1 { 2 } else { 1 },
            Keycode::H => self.shows_help ^= true,
            Keycode::Space => self.is_paused ^= true,
            Keycode::R => {
                self.has_loaded = false;
                self.refresh();
            }
            // The code of a key that types a character is that character's.
            other => {
                settings.view = view_keys().find(|view| view.0 as u32 == other as u32).map_or(settings.view, |it| it.1)
            }
        }
    }

    fn point(&mut self, event: &Event, size: Vec2) -> Result<()> {
        let camera = &mut self.viewer.camera;
        match *event {
            Event::MouseButtonDown { mouse_btn: MouseButton::Left, .. } => self.travel = 0.0,
            Event::MouseButtonUp { mouse_btn: MouseButton::Left, x, y, .. } if self.travel < CLICK_TRAVEL => {
                self.viewer.click(Vec2::new(x, y), size)?;
            }
            Event::MouseMotion { mousestate, xrel, yrel, .. } if mousestate.left() => {
                self.travel += xrel.hypot(yrel);
                camera.yaw -= 4.0 * xrel / size.y;
                camera.pitch = (camera.pitch + 4.0 * yrel / size.y).clamp(-FRAC_PI_2, FRAC_PI_2);
            }
            Event::MouseMotion { mousestate, xrel, yrel, .. } if mousestate.right() || mousestate.middle() => {
                let [right, up] = camera.extents(1.0);
                camera.target += (up * yrel - right * xrel) * (2.0 * camera.distance / size.y);
            }
            Event::MouseWheel { y, .. } => {
                let usual = self.viewer.subject.camera().distance;
                camera.distance = (camera.distance * 0.88f32.powf(y)).clamp(usual / 100.0, usual * 10.0);
            }
            _ => {}
        }
        Ok(())
    }

    fn status(&self, frame_time: f32, Drawn { cubes, points }: Drawn) -> String {
        let (settings, milliseconds) = (&self.viewer.settings, 1000.0 * frame_time);
        let (view, tonemap, subject) =
            (name_of(&settings.view), name_of(&settings.tonemap), self.viewer.subject.describe());
        let state = format!("{milliseconds:.1} ms  {view}  {tonemap}  {cubes} cubes  {points} points  {subject}");
        if !self.shows_help {
            return state;
        }
        let views: Vec<_> =
            view_keys().map(|(key, view)| format!("{}: {}", key.to_ascii_uppercase(), name_of(&view))).collect();
        let rows: Vec<_> = views.chunks(views.len().div_ceil(2)).map(|row| row.join("  ")).collect();
        format!("{}\n{KEYS}\n{state}", rows.join("\n"))
    }
}

fn view_keys() -> impl Iterator<Item = (char, View)> {
    VIEW_KEYS.chars().zip(View::value_variants().iter().copied())
}
