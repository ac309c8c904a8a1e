//! The model that the arguments ask for.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;
use shaderpact_runtime::{Builtin, Camera, Environment, EnvironmentMap, Error, LoadOptions, Model, Projection};

use crate::arguments::Arguments;
use crate::failure::Failure;

/// What to call the scene in messages.
pub fn title(arguments: &Arguments) -> String {
    arguments.scene.as_deref().unwrap_or(Path::new(Builtin::default().name())).display().to_string()
}

/// Returns a function that reports an error as the scene's fault, with the scene's title.
pub fn scene_failure(arguments: &Arguments) -> impl Fn(shaderpact_runtime::Error) -> Failure {
    move |error| Failure::refused(format!("{}: {error}", title(arguments)))
}

pub fn load(arguments: &Arguments) -> Result<Model, Failure> {
    let spinner = ProgressBar::new_spinner().with_message(format!("loading {}", title(arguments)));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    let mut model = open(arguments)?;
    if let Some(path) = &arguments.environment {
        model.light_with(EnvironmentMap::load(path).map_err(Failure::refused)?).map_err(scene_failure(arguments))?;
    }
    apply_arguments(&mut model, arguments).map_err(scene_failure(arguments))?;
    spinner.finish_and_clear();
    model
        .warnings()
        .iter()
        .for_each(|warning| crate::print_message(format_args!("warning: {}: {warning}", title(arguments))));
    Ok(model)
}

/// A file wins over a built-in scene of the same name.
fn open(arguments: &Arguments) -> Result<Model, Failure> {
    let Some(path) = &arguments.scene else { return Ok(Builtin::default().model()?) };
    match path.to_str().and_then(Builtin::named) {
        Some(builtin) if !path.is_file() => Ok(builtin.model()?),
        None if path.extension().is_none() && !path.exists() => {
            let names = Builtin::ALL.map(Builtin::name).join(", ");
            Err(Failure::refused(format!("{}: neither a file nor a built-in scene ({names})", path.display())))
        }
        _ => {
            Model::load_with(path, &LoadOptions { asset_root: arguments.asset_root.clone(), ..LoadOptions::default() })
                .map_err(Failure::refused)
        }
    }
}

fn apply_arguments(model: &mut Model, arguments: &Arguments) -> shaderpact_runtime::Result<()> {
    arguments.camera.iter().try_for_each(|name| model.select_camera(name))?;
    place_camera(model, arguments)?;
    arguments.animation.iter().try_for_each(|name| model.select_animation(name))?;
    model.select_variant(arguments.variant.as_deref())?;
    let environment = *model.scene().environment();
    let rotation = environment.rotation + (arguments.environment_rotation % 360.0).to_radians() as f32;
    model.scene_mut().set_environment(Environment { rotation, ..environment })?;
    if let Some(exposure) = arguments.exposure {
        let cameras: Vec<_> = model.scene().iter::<Camera>().map(|(camera, _)| camera).collect();
        cameras
            .into_iter()
            .try_for_each(|camera| model.scene_mut().edit(camera, |camera| camera.exposure = exposure))?;
    }
    model.fit(arguments.size)
}

fn place_camera(model: &mut Model, arguments: &Arguments) -> shaderpact_runtime::Result<()> {
    let Some(eye) = arguments.eye else { return Ok(()) };
    let bounds = model.bounds();
    let target = arguments.target.unwrap_or(bounds.centre());
    let distance = eye.distance(target);
    if !distance.is_normal() {
        return Err(Error::Invalid(format!("a camera at {eye} cannot look at {target}: give another --target")));
    }
    // A target may be far beyond the model, and only give a direction.
    let near = 1e-3 * if bounds.radius().is_normal() { distance.min(bounds.radius()) } else { distance };
    let projection = Projection::Perspective { fov_y: arguments.fov.to_radians(), near, far: None };
    model.place_camera(Camera::looking_at(eye, target).transform, projection)
}
