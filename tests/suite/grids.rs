//! Finding the grid that is drawn on a picture.

use farscroll_chunker::Options;
use farscroll_world::{ArtId, DVec2, dvec2};
use image::RgbImage;

use crate::support::*;

/// Lines one and a half pixels wide, laid over a painting at some opacity.
pub fn gridded(size: [u32; 2], pitch: f64, crossing: DVec2, ink: u8, opacity: f64) -> RgbImage {
    lined(painting(size[0], size[1]), pitch, crossing, ink, opacity)
}

fn lined(mut picture: RgbImage, pitch: f64, crossing: DVec2, ink: u8, opacity: f64) -> RgbImage {
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let off = ((dvec2(x.into(), y.into()) + 0.5 - crossing + pitch / 2.0)
            .rem_euclid(DVec2::splat(pitch))
            - pitch / 2.0)
            .abs();
        let share = (1.25 - off.min_element()).clamp(0.0, 1.0) * opacity;
        pixel.0 =
            pixel.0.map(|level| (f64::from(level) * (1.0 - share) + f64::from(ink) * share).round() as u8);
    }
    picture
}

#[test]
fn faint_lines_give_their_fractional_pitch_and_their_offset() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(3));
    for round in 0..12 {
        let pitch = 20.0 + random.f64() * 120.0;
        let crossing = 2.0 + dvec2(random.f64(), random.f64()) * (pitch - 4.0);
        let picture = gridded([1500, 1100], pitch, crossing, [0, 255][round % 2], [0.1, 0.2, 0.6][round % 3]);
        let pack = desk.chunk(&desk.save(["map.png", "map.jpg"][round / 6], &picture), &Options::default());
        let art = pack.map().art(ArtId(0));
        assert!((art.px_per_square / pitch - 1.0).abs().max_element() < 1e-3, "{pitch}: {art:?}");
        assert!(((1.0 - art.origin) * art.px_per_square).distance(crossing) < 1.0, "{crossing}: {art:?}");
        assert!(!pack.manifest().grid_assumed && !pack.manifest().gridless);
    }
}

#[test]
fn lines_on_plain_paper_give_their_own_pitch_and_not_a_part_of_it() {
    let desk = Desk::new();
    for (pitch, width) in [(30, 1), (50, 2), (70, 1), (96, 4), (140, 8), (200, 2)] {
        let paper = RgbImage::from_fn(1400, 1200, |x, y| {
            image::Rgb(if (x + 9) % pitch < width || (y + 9) % pitch < width {
                [90, 140, 200]
            } else {
                [255; 3]
            })
        });
        assert_eq!(
            desk.chunk(&desk.save("paper.png", &paper), &Options::default()).map().px_per_square(),
            Some(pitch.into())
        );
    }
}

#[test]
fn planks_on_a_map_that_is_mostly_black_are_not_taken_for_lines() {
    let Some(corpus) = corpus() else { return };
    let (desk, inn) =
        (Desk::new(), image::open(corpus.join("foundry/orbs-bad-maps/maps/bm_orb_tavern_4.jpg")).unwrap());
    for (pitch, crossing) in [(156.45, dvec2(23.3, 53.7)), (92.13, dvec2(59.0, 24.0))] {
        let picture = lined(inn.to_rgb8(), pitch, crossing, 0, 0.4);
        let found =
            desk.chunk(&desk.save("inn.png", &picture), &Options::default()).map().px_per_square().unwrap();
        assert!((found / pitch - 1.0).abs() < 1e-3, "{pitch}: {found}");
    }
}

#[test]
fn a_turned_photo_has_its_grid_where_it_is_shown() {
    let desk = Desk::new();
    desk.save("stored.tiff.png", &gridded([1000, 700], 50.0, dvec2(10.0, 20.0), 0, 0.5));
    let mut jpeg =
        encoded(&image::open(desk.path("stored.tiff.png")).unwrap().into_rgb8(), image::ImageFormat::Jpeg);
    // Exif's orientation 6: a quarter turn clockwise.
    jpeg.splice(
        2..2,
        *b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0",
    );
    let pack = desk.chunk(&desk.write("photo.jpg", jpeg), &Options::default());
    assert!(((1.0 - pack.map().art(ArtId(0)).origin) * 50.0).distance(dvec2(30.0, 10.0)) < 0.5);
}

#[test]
fn a_picture_with_no_lines_gets_no_grid_and_the_option_always_wins() {
    let desk = Desk::new();
    desk.save("plain.png", &painting(4000, 600));
    for quality in [20, 50, 90] {
        desk.convert(&format!("plain.png -quality {quality} plain.jpg"));
        let info = json_from(&desk, "chunk plain.jpg -o a.fspack --json");
        assert!(info["grid_assumed"] == true && info["gridless"] == true, "{quality}: {info}");
    }
    json_from(&desk, "new a.fspack -o game.fsgame --json");
    assert_eq!(crate::party::Party::reopen(desk).ok("map list")[0]["grid"], "off");

    let desk = Desk::new();
    desk.save("lined.png", &gridded([900, 900], 45.0, DVec2::ZERO, 0, 0.5));
    assert_eq!(json_from(&desk, "chunk lined.png -o a.fspack --json")["px_per_square"], 45.0);
    assert_eq!(json_from(&desk, "chunk lined.png -o a.fspack --grid 60 --json")["px_per_square"], 60.0);
}

#[test]
fn real_maps_give_the_grid_that_their_scenes_state() {
    let (Some(corpus), desk) = (corpus(), Desk::new()) else { return };
    for (file, truth) in [
        ("foundry/zahi-cartography-free-maps/images/maps/Baldurs-Sewers.webp", Some(70.0)),
        ("foundry/zahi-cartography-free-maps/images/maps/OotA-Warning-Sign.webp", Some(128.0)),
        ("foundry/orbs-bad-maps/maps/bm_orb_tavern_4.jpg", None),
        ("foundry/cyphersystem-foundryvtt/icons/scenes/wooden-table_dark.webp", None),
    ] {
        let pack = desk.chunk(&corpus.join(file), &Options::default());
        assert_eq!(pack.map().px_per_square().filter(|_| !pack.manifest().grid_assumed), truth, "{file}");
    }
}
