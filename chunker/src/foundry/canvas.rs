//! One floor of a scene: its art, and where on that the scene's pixels lie.

use std::path::PathBuf;
use std::sync::Arc;

use farscroll_world::{Lighting, Scale};
use glam::{DVec2, dvec2};
use serde_json::Value;

use super::{Found, extras, fixtures, flag, list, number, text};
use crate::error::refuse;
use crate::{Cause, Scene};

/// The whole of a scene, or from version 14 on, one of its levels.
#[derive(Clone)]
pub(crate) struct Floor {
    pub(crate) scene: Arc<Found>,
    level: Option<usize>,
}

/// Positions go from the padded canvas's pixels to squares from the art's corner.
pub(crate) struct Canvas {
    /// The art, as it is shown, in the canvas's pixels.
    pub(crate) size: DVec2,
    pub(crate) grid: f64,
    origin: DVec2,
    pub(crate) scale: Scale,
    pub(crate) is_gridless: bool,
}

impl Found {
    /// From the lowest up, but with the one that the scene opens on first.
    pub(crate) fn floors(self: &Arc<Self>) -> Vec<Floor> {
        let (levels, start) = (list(&self.document, "levels"), &self.document["initialLevel"]);
        let mut order: Vec<usize> = (0..levels.len()).filter(|&level| levels[level].is_object()).collect();
        let height =
            |level: usize| number(&levels[level], &["/elevation/bottom"]).unwrap_or(f64::NEG_INFINITY);
        order.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
        order.sort_by_key(|&level| start.is_null() || levels[level]["_id"] != *start);
        let floors = order.iter().copied().map(Some).chain(order.is_empty().then_some(None));
        floors.map(|level| Floor { scene: Arc::clone(self), level }).collect()
    }
}

impl Canvas {
    pub(super) fn point(&self, pixel: DVec2) -> DVec2 {
        (pixel - self.origin) / self.grid
    }

    /// A length in the scene's units, in squares.
    pub(super) fn length(&self, units: f64) -> f64 {
        units / self.scale.distance
    }

    /// Where two grid lines cross.
    pub(crate) fn crossing(&self) -> DVec2 {
        if self.is_gridless { DVec2::ZERO } else { self.point(DVec2::ZERO) }
    }
}

/// The canvas's margin. How it is rounded matters by a whole square, so the sums are done as Foundry does them.
fn padding(scene: &Value, size: DVec2, grid: f64, kind: u8) -> DVec2 {
    let (share, is_old) = (number(scene, &["/padding"]).unwrap_or(0.25), !scene["grid"].is_object());
    let count = |steps: DVec2| {
        if is_old { (share * size / steps).ceil() } else { (share * size * steps.recip()).ceil() }
    };
    let (half_root, staggered) = (3f64.sqrt() / 2.0, usize::from(kind < 4));
    match kind {
        2..=5 if flag(scene, &["/flags/core/legacyHex"]) == Some(true) && !is_old => {
            let steps = DVec2::splat((grid / half_root).round());
            count(steps) * steps
        }
        2..=5 if !is_old => {
            let mut steps = DVec2::splat(grid);
            steps[staggered] *= half_root;
            let mut pad = count(steps) * steps;
            pad[1 - staggered] += count(steps)[staggered] % 2.0 * grid / 2.0;
            pad
        }
        _ => count(DVec2::splat(grid)) * grid,
    }
}

impl Floor {
    fn level(&self) -> Option<&Value> {
        self.level.map(|level| &list(&self.scene.document, "levels")[level])
    }

    /// Its name and its height, if it is one level of several.
    pub(crate) fn as_layer(&self) -> Option<(String, Option<f64>)> {
        let level = self.level().filter(|_| list(&self.scene.document, "levels").len() > 1)?;
        let name = text(level, &["/name"])
            .map_or_else(|| format!("Level {}", self.level.unwrap_or(0) + 1), str::to_owned);
        Some((name, number(level, &["/elevation/bottom"])))
    }

    /// Those of one kind that are on it. One that names no level is on them all.
    pub(super) fn things(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let is_here = move |thing: &&Value| {
            let levels = thing
                .get("level")
                .filter(|level| level.is_string())
                .map_or(list(thing, "levels"), std::slice::from_ref);
            self.level().is_none_or(|level| levels.is_empty() || levels.contains(&level["_id"]))
        };
        list(&self.scene.document, kind).iter().filter(|thing| thing.is_object()).filter(is_here)
    }

    pub(super) fn has_levels(&self) -> bool {
        self.level.is_some()
    }

    pub(super) fn foreground(&self) -> Option<&str> {
        text(self.level().unwrap_or(&self.scene.document), &["/foreground/src", "/foreground"])
    }

    pub(crate) fn backdrop(&self) -> [u8; 3] {
        let colour = self.level().and_then(|level| text(level, &["/background/color"]));
        colour
            .or(text(&self.scene.document, &["/backgroundColor"]))
            .and_then(fixtures::colour)
            .unwrap_or([153; 3])
    }

    pub(crate) fn art(&self) -> Result<PathBuf, Cause> {
        let (scene, named) =
            (&self.scene, text(self.level().unwrap_or(&self.scene.document), &["/background/src", "/img"]));
        let stem = crate::source::title(scene.file.as_ref());
        let stems = [stem.trim_end_matches("_foundry"), &stem];
        let alike = stems
            .into_iter()
            .flat_map(|stem| ["jpg", "jpeg", "png", "webp"].map(|end| format!("{stem}.{end}")));
        let is_export = scene.file.to_lowercase().ends_with(".json");
        let wanted = named
            .map(str::to_owned)
            .into_iter()
            .chain(alike.filter(|_| is_export && self.as_layer().is_none()));
        if let Some(found) = wanted.map(|name| scene.picture(&name)).find_map(Result::transpose) {
            return found;
        }
        let root = scene.files.root().display();
        Err(Cause::NoArt(match named {
            Some(named) => {
                format!("its art {named:.200?} was not found in {root}, by that path or by its name")
            }
            None if is_export => {
                format!("it names no art, and {root} has no {}.jpg, .png or .webp", stems[0])
            }
            None => "it names no art".to_owned(),
        }))
    }

    /// `pixels` is the size of its art, which a scene that gives none of its own is shown at.
    pub(crate) fn canvas(&self, pixels: Option<DVec2>, nudge: DVec2) -> Result<Canvas, Cause> {
        let scene = &self.scene.document;
        let positive = |places: &[&str]| number(scene, places).filter(|&value| value > 0.0);
        let Some(size) = positive(&["/width"]).zip(positive(&["/height"])).map(DVec2::from).or(pixels) else {
            refuse!("it has no width and height")
        };
        let Some(grid) = positive(&["/grid/size", "/grid"]).filter(|&grid| grid >= 1.0) else {
            refuse!("it has no size of square")
        };
        let kind = number(scene, &["/grid/type", "/gridType"]).unwrap_or(1.0) as u8;
        let shift = [["/shiftX", "/background/offsetX"], ["/shiftY", "/background/offsetY"]]
            .map(|places| number(scene, &places).unwrap_or(0.0));
        let scale = Scale {
            distance: positive(&["/grid/distance", "/gridDistance"]).unwrap_or(5.0).clamp(0.001, 1e6),
            units: text(scene, &["/grid/units", "/gridUnits"]).unwrap_or("ft").to_owned(),
        };
        Ok(Canvas {
            size,
            grid,
            origin: padding(scene, size, grid, kind) - dvec2(shift[0], shift[1]) - nudge * grid,
            scale,
            is_gridless: kind != 1,
        })
    }

    fn lighting(&self) -> Lighting {
        const NIGHT: [f64; 3] = [48.0, 48.0, 80.0];
        let scene = &self.scene.document;
        let darkness =
            number(scene, &["/environment/darknessLevel", "/darkness"]).unwrap_or(0.0).clamp(0.0, 1.0);
        let dusk =
            number(scene, &["/environment/globalLight/darkness/max", "/globalLightThreshold"]).unwrap_or(1.0);
        let is_global = flag(scene, &["/environment/globalLight/enabled", "/globalLight"]) == Some(true)
            && darkness <= dusk;
        let is_lit = is_global || flag(scene, &["/tokenVision"]) == Some(false);
        let ambient =
            NIGHT.map(|night| if is_lit { (255.0 + (night - 255.0) * darkness).round() as u8 } else { 0 });
        // An export of Farscroll's says what Foundry has no words for.
        serde_json::from_value(scene["flags"]["farscroll"]["lighting"].clone())
            .unwrap_or(Lighting { ambient, baked: false })
    }

    pub(crate) fn read(&self, canvas: &Canvas) -> Result<Scene, Cause> {
        let mut scene = Scene { lighting: self.lighting(), ..Scene::default() };
        self.things("walls").for_each(|wall| fixtures::wall(&mut scene, canvas, wall));
        self.things("lights").for_each(|light| fixtures::light(&mut scene, canvas, light));
        extras::read(&mut scene, self, canvas)?;
        for (kind, what) in [("templates", "measured templates"), ("regions", "regions")] {
            self.things(kind).for_each(|_| scene.lose(what));
        }
        let fit =
            [("/scaleX", 1.0), ("/scaleY", 1.0), ("/rotation", 0.0), ("/offsetX", 0.0), ("/offsetY", 0.0)];
        let textures = self.level().map_or(&Value::Null, |level| &level["textures"]);
        if fit.iter().any(|&(place, usual)| number(textures, &[place]).is_some_and(|value| value != usual)) {
            scene.lose("levels' own offset, scale or turn of their art");
        }
        text(&self.scene.document, &["/weather"]).into_iter().for_each(|_| scene.lose("weather effects"));
        Ok(scene)
    }
}
