//! A fight that fills the screen, to be flown with its paths and without them.

use farscroll_table::point_text;
use farscroll_world::{Camera, Land, Motion};
use glam::{DVec2, IVec2, dvec2, ivec2};

use super::SCREEN;

/// The fighters across and down, and the squares that each has to itself.
const RANKS: IVec2 = ivec2(6, 5);
const PATCH: IVec2 = ivec2(13, 9);
const DOTS: i32 = 100;
/// The most at which all of their paths fit on the screen.
const ZOOM: f64 = 22.0;

fn middle(map: &Land) -> DVec2 {
    map.bounds().unwrap_or_default().centre().floor()
}

/// It circles by a square, so that no frame is like the last.
pub(super) fn camera_at(map: &Land, seconds: f64) -> (Camera, Motion) {
    let way = DVec2::from_angle(seconds * 3.0);
    (
        Camera { centre: middle(map) + way, zoom: ZOOM, screen: SCREEN },
        Motion { pan: way.perp() * 3.0 * ZOOM, zoom: 0.0 },
    )
}

/// Each fighter walks to and fro in one move. One square in ten is made double, and one in fifty triple.
pub(super) fn lines(map: &Land, tracks: bool) -> Vec<String> {
    let mut lines = Vec::from_iter(tracks.then(|| "track on".to_owned()));
    for number in 0..RANKS.element_product() {
        let corner =
            middle(map) + (ivec2(number % RANKS.x, number / RANKS.x) * PATCH - RANKS * PATCH / 2).as_dvec2();
        let square = |step: i32| {
            let (row, along) = (step / PATCH.x, step % PATCH.x);
            point_text(
                corner
                    + dvec2(if row % 2 == 0 { along } else { PATCH.x - 1 - along }.into(), row.into())
                    + 0.5,
            )
        };
        let (name, way) =
            (format!("\"Guard {}\"", number + 1), (1..=DOTS).map(square).collect::<Vec<_>>().join(" "));
        lines.push(format!("token add {name} {} --owner Player --sight 0 --hp 10 --speed 60", square(0)));
        lines.extend([format!("turn add {name} 10"), format!("token move {name} {way}")]);
        let value = |step: i32| if step % 50 == 45 { 15 } else { 10 };
        lines.extend(
            (5..DOTS)
                .step_by(10)
                .filter(|_| tracks)
                .map(|step| format!("path set {name} {} {}", square(step), value(step))),
        );
    }
    lines
}
