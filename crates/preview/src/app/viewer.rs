//! A subject with its camera and light, kept up to date with its files.

use std::io::{IsTerminal, stderr};
use std::mem::take;

use glam::Vec2;
use prismc_compiler::{Diagnostic, Style};
use prismc_formats::Toolchain;
use prismc_names::Mounts;
use sdl3::VideoSubsystem;

use super::arguments::Arguments;
use super::open::{Kind, Opener, canonical};
use super::watch::Watch;
use crate::{
    Camera, DEFAULT_CUBE_CAPACITY, Drawn, Environment, Error, Exhibit, Frame, Gpu, Renderer, Result, Scene, Settings,
    Shaders, Subject,
};

pub(super) struct Viewer<'a> {
    pub arguments: &'a Arguments,
    pub subject: Box<dyn Subject>,
    pub camera: Camera,
    pub settings: Settings,
    environment: Option<Environment>,
    seconds: f32,
    pub watch: Watch,
    /// Last, since the others hold its resources.
    pub renderer: Renderer,
}

impl<'a> Viewer<'a> {
    /// Shows nothing until it has [loaded](Self::load).
    pub fn new(toolchain: Toolchain, video: &VideoSubsystem, arguments: &'a Arguments) -> Result<Self> {
        let Arguments { file, shaders: folder, root, look, scene, .. } = arguments;
        file.iter().chain(folder).chain(root).try_for_each(|path| canonical(path).map(drop))?;
        let gpu = Gpu::new(video, arguments.validate)?;
        let mounts = Mounts { root: root.first().cloned(), libraries: arguments.lib.clone(), ..Mounts::default() };
        let mut shaders = Shaders::new(toolchain, gpu.format(), mounts, folder.as_deref());
        shaders.options.compiler.defines.clone_from(&arguments.defines);
        shaders.options.compiler.include_dirs.clone_from(&arguments.include_dirs);
        let subject = Box::new(Exhibit::default());
        Ok(Self {
            renderer: Renderer::new(gpu, shaders, DEFAULT_CUBE_CAPACITY + (scene.cubes + scene.pieces) as usize)?,
            settings: look.settings(file.as_deref().is_some_and(|file| Kind::of(file) == Kind::Shader)),
            camera: look.adjust(subject.camera()),
            environment: None,
            seconds: 0.0,
            watch: Watch::default(),
            arguments,
            subject,
        })
    }

    /// Loads the subject afresh, and goes to the camera and the moment that the command line gives.
    pub fn load(&mut self) -> Result<()> {
        self.tracking(|viewer| {
            let mut opener = Opener { arguments: viewer.arguments, renderer: &mut viewer.renderer };
            viewer.environment = opener.environment(&viewer.settings)?;
            viewer.subject = match &viewer.arguments.file {
                Some(file) => Box::new(opener.exhibit(file)?),
                None => Box::new(Scene::new(&mut viewer.renderer, viewer.arguments.scene)?),
            };
            Ok(())
        })?;
        let Arguments { look, size, .. } = self.arguments;
        (self.camera, self.seconds) = (look.adjust(self.subject.camera()), 0.0);
        look.click.iter().try_for_each(|place| self.click(place * size.as_vec2(), size.as_vec2()))?;
        self.advance(look.time);
        Ok(())
    }

    /// Reads the user's files again, and keeps the camera. After an error, what was there goes on drawing.
    pub fn reload(&mut self) -> Result<()> {
        self.tracking(|viewer| {
            let (arguments, renderer) = (viewer.arguments, &mut viewer.renderer);
            renderer.shaders.rescan();
            if arguments.shaders.is_some() {
                renderer.reload()?;
            }
            let mut opener = Opener { arguments, renderer };
            if arguments.shaders.is_some() || arguments.look.environment.is_some() {
                viewer.environment = opener.environment(&viewer.settings)?;
            }
            if let Some(file) = &arguments.file {
                viewer.subject = Box::new(opener.exhibit(file)?);
            }
            Ok(())
        })
    }

    /// Watches what `work` read and prints its warnings, whether or not it succeeds.
    fn tracking(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outcome = work(self);
        self.watch.add(take(&mut self.renderer.shaders.dependencies));
        print_diagnostics(&take(&mut self.renderer.shaders.warnings));
        outcome
    }

    pub fn advance(&mut self, seconds: f32) {
        self.subject.advance(seconds);
        self.seconds += seconds;
    }

    pub fn click(&mut self, place: Vec2, size: Vec2) -> Result<()> {
        self.subject.click(&mut self.renderer, self.camera.eye(), self.camera.ray(place, size))
    }

    /// Makes the frame and gives it to `draw`.
    pub fn show(
        &mut self,
        [status, error]: [&str; 2],
        draw: impl FnOnce(&mut Renderer, &Frame<'_>) -> Result<Drawn>,
    ) -> Result<Drawn> {
        let mut frame = Frame::new(self.camera, Settings { haze: self.subject.haze(), ..self.settings });
        frame.environment = self.environment.as_ref();
        (frame.time, frame.status, frame.error) = (self.seconds, status, error);
        self.subject.draw(&mut frame);
        draw(&mut self.renderer, &frame)
    }
}

pub(super) fn print_error(error: &Error) {
    match error {
        Error::Shader(failure) => print_diagnostics(&failure.diagnostics),
        other => eprintln!("error: {other}"),
    }
}

fn print_diagnostics(diagnostics: &[Diagnostic]) {
    let is_coloured = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    for diagnostic in diagnostics {
        eprintln!("{}", diagnostic.render(if is_coloured { Style::Coloured } else { Style::Full }));
    }
}
