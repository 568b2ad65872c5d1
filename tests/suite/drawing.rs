//! Frames from the real renderer, against pictures worked out on the CPU. Each runs on both back ends.

use std::fs;

use farscroll_chunker::{Cutting, Options};
use farscroll_renderer::{BACKGROUND, GpuChoice};
use farscroll_viewer::{Framing, Offscreen, Overlays};
use farscroll_world::{DVec2, Orientation, Pack, UVec2, dvec2, uvec2};
use image::{Rgb, RgbImage, Rgba, RgbaImage, imageops};
use wgpu::Backends;

use crate::packs::edit;
use crate::support::*;

const EMPTY: Rgb<u8> = Rgb(BACKGROUND);

/// Runs `check` on Vulkan and on GL, with textures limited to 2048 px.
fn on_both(pack: &std::path::Path, size: UVec2, check: impl Fn(&mut Offscreen)) {
    for (backends, name) in [(Backends::VULKAN, "Vulkan"), (Backends::GL, "OpenGL")] {
        let mut screen =
            Offscreen::new(Pack::open(pack).unwrap(), size, GpuChoice { backends, most_texture_side: 2048 })
                .unwrap();
        assert!(screen.adapter().ends_with(name));
        println!("on {name}");
        check(&mut screen);
    }
}

/// The uncut picture, box-filtered to the level that is not magnified, then sampled bilinearly.
fn reference(source: &RgbImage, centre_px: DVec2, scale: f64, size: UVec2) -> RgbImage {
    let block = 1u32 << (1.0 / scale).log2().floor().max(0.0) as u32;
    let texel = |x: f64, y: f64, channel: usize| {
        let at = |n: u32| {
            let (x, y) = (x.max(0.0) as u32 * block + n % block, y.max(0.0) as u32 * block + n / block);
            f64::from(source.get_pixel(x.min(source.width() - 1), y.min(source.height() - 1))[channel])
        };
        (0..block * block).map(at).sum::<f64>() / f64::from(block * block)
    };
    RgbImage::from_fn(size.x, size.y, |x, y| {
        let from_middle = dvec2(x.into(), y.into()) + 0.5 - size.as_dvec2() / 2.0;
        let at = (centre_px + from_middle / scale) / f64::from(block) - 0.5;
        let (low, t) = (at.floor(), at - at.floor());
        let row = |y: f64, c: usize| texel(low.x, y, c) * (1.0 - t.x) + texel(low.x + 1.0, y, c) * t.x;
        Rgb([0, 1, 2].map(|c| (row(low.y, c) * (1.0 - t.y) + row(low.y + 1.0, c) * t.y).round() as u8))
    })
}

#[test]
fn a_frame_is_the_source_picture() {
    let desk = Desk::new();
    let source = painting(1300, 1100);
    desk.chunk(&desk.save("map.png", &source), &lossless(70.4));
    on_both(&desk.path("out.fspack"), uvec2(1300, 1100), |screen| {
        assert!(screen.picture(&Framing::default()).unwrap() == source)
    });
}

#[test]
fn a_real_map_is_drawn_as_its_picture() {
    let Some(corpus) = corpus() else { return };
    let (desk, input) = (Desk::new(), corpus.join("uvtt/the-litch-and-his-tomb.dd2vtt"));
    let file: serde_json::Value = serde_json::from_slice(&fs::read(&input).unwrap()).unwrap();
    let source = image::load_from_memory(
        &base64_simd::STANDARD.decode_to_vec(file["image"].as_str().unwrap()).unwrap(),
    )
    .unwrap();
    desk.chunk(&input, &Options::default());
    on_both(&desk.path("out.fspack"), uvec2(1280, 768), |screen| {
        let drawn = screen.picture(&looking(dvec2(13.0, 11.0), 128.0)).unwrap();
        assert!(psnr(&drawn, &source.crop_imm(1024, 1024, 1280, 768).into_rgb8()) > 36.0);
    });
}

#[test]
fn lines_on_seams_match_the_uncut_picture_at_any_zoom() {
    let desk = Desk::new();
    let mut source = painting(2304, 2304);
    for (x, y, pixel) in source.enumerate_pixels_mut() {
        // The last pixels of tiles, the first of others, and the cuts between chunks.
        if [1023, 960].contains(&x) || [1024, 1151].contains(&y) {
            *pixel = Rgb([255; 3]);
        }
    }
    desk.chunk(&desk.save("map.png", &source), &Options { cutting: Cutting::Grid(3), ..lossless(64.0) });
    // In reverse order no two chunks are joined, so their own seams are drawn too.
    let folder = desk.unzip();
    let layout = fs::read_to_string(folder.join("layout.ron")).unwrap();
    let reversed: String = layout.lines().rev().filter(|line| line.contains("chunk")).collect();
    fs::write(folder.join("layout.ron"), format!("[{reversed}]")).unwrap();
    let size = uvec2(301, 240);
    for pack in [desk.path("out.fspack"), folder] {
        on_both(&pack, size, |screen| {
            for scale in [0.19, 0.37, 0.5, 0.77, 1.0, 1.3, 7.9] {
                for centre_px in [dvec2(1024.0, 1024.0), dvec2(1021.37, 1029.81)] {
                    let drawn = screen.picture(&looking(centre_px / 64.0, scale * 64.0)).unwrap();
                    let difference = worst_difference(&drawn, &reference(&source, centre_px, scale, size));
                    assert!(difference <= 3, "off by {difference} at {scale}, {centre_px}");
                }
            }
        });
    }
}

#[test]
fn a_map_far_wider_than_a_texture_shows() {
    let desk = Desk::new();
    let source = painting(10_205, 700);
    desk.chunk(&desk.save("wide.jpg", &source), &Options::default());
    on_both(&desk.path("out.fspack"), uvec2(2000, 130), |screen| {
        let drawn = screen.picture(&looking(dvec2(51.0, 3.5), 20.0)).unwrap();
        assert!(psnr(&drawn, &reference(&source, dvec2(5100.0, 350.0), 0.2, uvec2(2000, 130))) > 35.0);
    });
}

fn oriented(picture: &RgbImage, orientation: Orientation) -> RgbImage {
    let name = format!("{orientation:?}");
    let picture =
        if name.starts_with("Mirror") { imageops::flip_horizontal(picture) } else { picture.clone() };
    match name.split_once("Turn").map(|(_, degrees)| degrees) {
        Some("90") => imageops::rotate90(&picture),
        Some("180") => imageops::rotate180(&picture),
        Some(_) => imageops::rotate270(&picture),
        None => picture,
    }
}

#[test]
fn art_and_walls_turn_and_mirror_together() {
    let desk = Desk::new();
    let mut file = uvtt(10, 10, 60);
    file["line_of_sight"] = serde_json::json!([[point(1.0, 2.0), point(7.0, 2.0), point(8.0, 5.0)]]);
    desk.chunk(&desk.write("map.uvtt", file.to_string()), &lossless(60.0));
    let folder = desk.unzip();
    let layout: String = (Orientation::ALL.iter().zip(0..))
        .map(|(o, n)| format!("(chunk: 0, at: ({}, 0), orientation: {o:?}),", n * 100))
        .collect();
    fs::write(folder.join("layout.ron"), format!("[{layout}]")).unwrap();
    on_both(&folder, uvec2(600, 600), |screen| {
        let mut draw = |number: usize, walls: bool| {
            let centre =
                dvec2(number as f64 * 100.0, 0.0) + Orientation::ALL[number].matrix() * DVec2::splat(5.0);
            screen
                .picture(&Framing {
                    overlays: Overlays { walls, ..Overlays::default() },
                    ..looking(centre, 60.0)
                })
                .unwrap()
        };
        let walled = draw(0, true);
        assert_eq!(walled.get_pixel(240, 120), &Rgb([255, 226, 130]));
        for (number, orientation) in Orientation::ALL.into_iter().enumerate() {
            assert!(draw(number, false) == oriented(&painting(600, 600), orientation), "{orientation:?}");
            assert!(psnr(&draw(number, true), &oriented(&walled, orientation)) > 50.0, "{orientation:?}");
        }
    });
}

#[test]
fn a_billion_squares_out_looks_the_same_as_the_origin() {
    let desk = Desk::new();
    desk.chunk(&desk.save("map.png", &painting(640, 640)), &lossless(64.0));
    let folder = desk.unzip();
    fs::write(folder.join("layout.ron"), "[(chunk: 0, at: (0, 0)), (chunk: 0, at: (1e9, -1e9))]").unwrap();
    on_both(&folder, uvec2(200, 160), |screen| {
        let overlays = Overlays { grid: true, walls: true, chunks: true, paths: false };
        for step in 0..12 {
            let centre = dvec2(7.9 + f64::from(step) * 0.0013, 8.03);
            let [near, far] = [DVec2::ZERO, dvec2(1e9, -1e9)].map(|offset| {
                screen.picture(&Framing { overlays, ..looking(centre + offset, 211.0) }).unwrap()
            });
            assert!(
                worst_difference(&near, &far) <= 1 && near.pixels().all(|pixel| *pixel != EMPTY),
                "step {step}"
            );
        }
    });
}

#[test]
fn art_is_clipped_to_outlines_with_holes_and_islands() {
    let desk = Desk::new();
    let source = painting(800, 800);
    desk.chunk(&desk.save("map.png", &source), &lossless(80.0));
    let folder = desk.unzip();
    let (diamond, island) = ("[(5, 1), (9, 5), (5, 9), (1, 5)]", "[(4, 4), (6, 4), (6, 6), (4, 6)]");
    let chunk = |rings: &str| format!("(name: \"\", outline: [{rings}], ground: (art: 0, at: (0, 0)))");
    fs::write(
        folder.join("chunks/0.ron"),
        chunk(&format!("[(0, 0), (10, 0), (10, 10), (0, 10)], {diamond}, {island}")),
    )
    .unwrap();
    on_both(&folder, uvec2(800, 800), |screen| {
        for (x, y, &pixel) in screen.picture(&Framing::default()).unwrap().enumerate_pixels() {
            let from_middle = (dvec2(x.into(), y.into()) + 0.5 - 400.0).abs();
            if (from_middle.element_sum() - 320.0).abs() > 1.0 {
                let is_hole = from_middle.element_sum() < 320.0 && from_middle.max_element() > 80.0;
                assert_eq!(pixel, if is_hole { EMPTY } else { *source.get_pixel(x, y) }, "at {x},{y}");
            }
        }
    });
    // A second chunk that fills the hole leaves no crack.
    fs::write(folder.join("chunks/1.ron"), chunk(&format!("{diamond}, {island}"))).unwrap();
    edit(&folder.join("manifest.ron"), "chunks: 1", "chunks: 2");
    edit(&folder.join("layout.ron"), "]", "(chunk: 1, at: (0, 0))]");
    on_both(&folder, uvec2(400, 400), |screen| {
        for scale in [0.53, 0.91, 2.7] {
            let drawn = screen.picture(&looking(dvec2(5.21, 5.13), scale * 80.0)).unwrap();
            assert!(
                worst_difference(
                    &drawn,
                    &reference(&source, dvec2(5.21, 5.13) * 80.0, scale, uvec2(400, 400))
                ) <= 3,
                "at {scale}"
            );
        }
    });
}

#[test]
fn transparent_art_shows_the_background() {
    let desk = Desk::new();
    RgbaImage::from_fn(256, 64, |x, _| Rgba([200, 100, 0, x as u8])).save(desk.path("fade.png")).unwrap();
    desk.chunk(&desk.path("fade.png"), &Options::default());
    on_both(&desk.path("out.fspack"), uvec2(256, 64), |screen| {
        for (x, _, pixel) in screen.picture(&Framing::default()).unwrap().enumerate_pixels() {
            let expected =
                [0, 1, 2].map(|c| (([200, 100, 0][c] * x + u32::from(EMPTY[c]) * (255 - x)) / 255) as u8);
            assert!(worst_difference(&pixel.0, &expected) <= 2, "at {x}");
        }
    });
}

#[test]
fn ink_on_a_clear_ground_is_drawn_on_paper() {
    let desk = Desk::new();
    let ink = RgbaImage::from_fn(600, 600, |x, _| Rgba([0, 0, 0, if x % 30 == 0 { 255 } else { 0 }]));
    ink.save(desk.path("ink.png")).unwrap();
    let drawn = whole_picture(desk.chunk(&desk.path("ink.png"), &Options::default()), (600, 600));
    assert_eq!([drawn.get_pixel(30, 5).0, drawn.get_pixel(31, 5).0], [[0; 3], [238, 232, 218]]);
}

#[test]
fn fractional_squares_and_borders_keep_the_grid_on_the_art() {
    let desk = Desk::new();
    let line_at = |number: u32| (23.0 + 70.4 * f64::from(number)).floor() as u32;
    let source = RgbImage::from_fn(14_200, 200, |x, y| {
        Rgb([if y == 41 || x == line_at(x / 70 - x / 12_320) || x == line_at(200) { 255 } else { 0 }; 3])
    });
    let pack = desk.chunk(
        &desk.save("map.png", &source),
        &Options { grid_offset: Some(dvec2(23.0, 41.0)), ..lossless(70.4) },
    );
    assert!(pack.map().layer().bounds().min.abs_diff_eq(dvec2(47.4, 29.4) / 70.4, 1e-6));
    on_both(&desk.path("out.fspack"), uvec2(40, 40), |screen| {
        // The first grid line on the art is number 1, so its 201st crosses the middle of the frame.
        let drawn = screen.picture(&looking(dvec2(201.0, 1.0), 70.4)).unwrap();
        let bright = |pixel: &Rgb<u8>| pixel[0] > 200;
        assert_eq!((0..40).filter(|&x| bright(drawn.get_pixel(x, 5))).collect::<Vec<_>>(), [20]);
        assert_eq!((0..40).filter(|&y| bright(drawn.get_pixel(5, y))).collect::<Vec<_>>(), [20]);
    });
}

#[test]
fn an_overlay_too_dense_to_read_is_left_out_whole_and_that_is_said() {
    let desk = Desk::new();
    desk.save("map.png", &painting(600, 600));
    let run = |args: &str| String::from_utf8(desk.farscroll(args).output().unwrap().stderr).unwrap();
    run("chunk map.png -o out.fspack --grid 10 --size 1");
    assert_eq!(run("render out.fspack -o plain.png --size 300x300"), "");
    assert!(run("render out.fspack -o dense.png --size 300x300 --show chunks,grid").contains("too wide"));
    assert!(fs::read(desk.path("plain.png")).unwrap() == fs::read(desk.path("dense.png")).unwrap());
    assert_eq!(run("render out.fspack -o near.png --size 300x300 --show chunks,grid --zoom 30"), "");
}

#[test]
fn each_overlay_draws_where_it_should_and_only_there() {
    let desk = Desk::new();
    let grey = Rgb([100; 3]);
    desk.chunk(
        &desk.save("map.png", &RgbImage::from_pixel(800, 400, grey)),
        &Options { tags: vec!["crypt".into()], ..lossless(40.0) },
    );
    on_both(&desk.path("out.fspack"), uvec2(800, 400), |screen| {
        let mut draw =
            |overlays: Overlays| screen.picture(&Framing { overlays, ..Framing::default() }).unwrap();
        let grid = draw(Overlays { grid: true, ..Overlays::default() });
        assert!(
            grid.enumerate_pixels()
                .all(|(x, y, pixel)| (*pixel != grey) == ((x + 1) % 40 < 2 || (y + 1) % 40 < 2))
        );
        let chunks = draw(Overlays { chunks: true, ..Overlays::default() });
        assert_eq!([chunks.get_pixel(400, 200), chunks.get_pixel(300, 100)], [&Rgb([70, 224, 190]), &grey]);
        assert_eq!(chunks.get_pixel(400, 100), &Rgb([214, 140, 255]));
        for left in [8, 408] {
            let label = imageops::crop_imm(&chunks, left, 8, 44, 38).to_image();
            assert!(
                label.pixels().filter(|pixel| pixel.0.iter().all(|&channel| channel > 150)).count() > 30,
                "no text at {left}"
            );
        }
    });
}
