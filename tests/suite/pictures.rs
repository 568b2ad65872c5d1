//! Pictures of every kind come out of the chunker as they went in.

use std::fs;

use farscroll_chunker::{Encoding, Options};
use farscroll_world::{ArtId, dvec2};
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use crate::support::*;

fn premultiplied(mut picture: RgbaImage) -> RgbaImage {
    for Rgba([r, g, b, a]) in picture.pixels_mut() {
        for channel in [r, g, b] {
            *channel = (f32::from(*channel) * f32::from(*a) / 255.0).round() as u8;
        }
    }
    picture
}

#[test]
fn every_kind_of_picture_matches_another_decoder() {
    const FADE: &str = "( +clone -colorspace gray ) -alpha off -compose CopyOpacity -composite";
    let desk = Desk::new();
    desk.save("source.png", &painting(547, 531));
    for (recipe, is_exact) in [
        ("-sampling-factor 2x2 JPEG:", false),
        ("-sampling-factor 1x1 JPEG:", false),
        ("-sampling-factor 2x1 JPEG:", false),
        ("-sampling-factor 1x2 JPEG:", false),
        ("-sampling-factor 2x2 -interlace JPEG JPEG:", false),
        ("-sampling-factor 2x1 -interlace JPEG JPEG:", false),
        ("-colorspace gray JPEG:", false),
        ("-colorspace gray -sampling-factor 2x2 -interlace JPEG JPEG:", false),
        ("-colorspace CMYK JPEG:", false),
        ("-colorspace CMYK -sampling-factor 2x2 -interlace JPEG JPEG:", false),
        ("PNG24:", true),
        ("PNG32:", true),
        ("PNG48:", true),
        ("-interlace PNG PNG24:", true),
        ("-resize 100%x100% -posterize 4 +dither PNG8:", true),
        ("+dither -posterize 3 -transparent white PNG8:", true),
        ("-colorspace gray PNG:", true),
        ("-threshold 50% -type bilevel PNG:", true),
        (&format!("{FADE} PNG32:"), true),
        (&format!("{FADE} -interlace PNG PNG64:"), true),
        (&format!("{FADE} -colorspace gray -define png:color-type=4 PNG:"), true),
        ("-quality 90 WEBP:", false),
        ("-define webp:lossless=true WEBP:", true),
        (&format!("{FADE} -quality 90 WEBP:"), false),
    ] {
        // With no extension, only the content can tell the kind.
        desk.convert(&format!("source.png {recipe}input"));
        desk.convert("input -colorspace sRGB PNG32:truth.png");
        let truth = premultiplied(image::open(desk.path("truth.png")).unwrap().into_rgba8());
        let exact = level(&desk.chunk(&desk.path("input"), &lossless(50.0)), 0);
        let most = if is_exact { u8::from(recipe.contains("PNG48") || recipe.contains("PNG64")) } else { 6 };
        assert!(
            worst_difference(&exact, &truth) <= most,
            "{recipe} is off by {}",
            worst_difference(&exact, &truth)
        );
        let lossy = level(&desk.chunk(&desk.path("input"), &Options::default()), 0);
        let least = if recipe.contains("posterize") { 28.0 } else { 39.0 };
        assert!(psnr(&lossy, &truth) > least, "{recipe} has a PSNR of {}", psnr(&lossy, &truth));
    }
}

#[test]
fn exif_orientation_is_honoured() {
    let desk = Desk::new();
    let stored = painting(600, 150);
    for value in 1..=8 {
        let tiff = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0" as &[u8], &[value], &[0; 6]].concat();
        let mut upright = DynamicImage::from(stored.clone());
        upright.apply_orientation(Orientation::from_exif(value).unwrap());
        let mut file = Vec::new();
        let (pixels, colour) = (stored.as_raw(), image::ExtendedColorType::Rgb8);
        macro_rules! write_with {
            ($encoder:expr) => {{
                let mut encoder = $encoder;
                image::ImageEncoder::set_exif_metadata(&mut encoder, tiff).unwrap();
                image::ImageEncoder::write_image(encoder, pixels, 600, 150, colour).unwrap();
            }};
        }
        match value {
            3 => write_with!(image::codecs::png::PngEncoder::new(&mut file)),
            8 => write_with!(image::codecs::webp::WebPEncoder::new_lossless(&mut file)),
            _ => write_with!(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95)),
        }
        let pack =
            desk.chunk(&desk.write("photo", file), &Options { grid: Some(30.0), ..Options::default() });
        assert_eq!(
            pack.map().layer().bounds().size(),
            dvec2(upright.width().into(), upright.height().into()) / 30.0
        );
        let drawn = whole_picture(pack, (upright.width(), upright.height()));
        assert!(psnr(&drawn, upright.as_bytes()) > 36.0, "orientation {value}");
    }
}

#[test]
fn each_level_is_the_mean_of_the_pixels_under_it() {
    let desk = Desk::new();
    for (width, height) in [(1, 1), (1, 1100), (1025, 3), (512, 512), (513, 1537), (1300, 2100)] {
        let source = painting(width, height);
        let pack = desk.chunk(&desk.save("map.png", &source), &lossless(10.0));
        let mut expected = source;
        for number in 0..pack.map().art(ArtId(0)).levels() {
            let found = rgb(level(&pack, number));
            assert!(
                worst_difference(&found, &expected) <= u8::from(number > 0),
                "{width}x{height}, level {number}"
            );
            expected = RgbImage::from_fn(found.width().div_ceil(2), found.height().div_ceil(2), |x, y| {
                let at = |dx, dy| {
                    found.get_pixel(
                        (2 * x + dx as u32).min(found.width() - 1),
                        (2 * y + dy as u32).min(found.height() - 1),
                    )
                };
                Rgb([0, 1, 2].map(|c| {
                    ([at(0, 0), at(1, 0), at(0, 1), at(1, 1)].map(|p| f32::from(p[c])).iter().sum::<f32>()
                        / 4.0)
                        .round() as u8
                }))
            });
        }
    }
}

#[test]
fn subsampled_jpegs_of_awkward_sizes_give_every_level() {
    let desk = Desk::new();
    for (width, height) in [(1, 1), (2, 515), (1027, 17), (1030, 1025)] {
        desk.save("source.png", &RgbImage::from_pixel(width, height, Rgb([200, 90, 40])));
        desk.convert("source.png -sampling-factor 2x2 map.jpg");
        let pack = desk.chunk(&desk.path("map.jpg"), &Options::default());
        for number in 0..pack.map().art(ArtId(0)).levels() {
            let is_true = |pixel: &Rgba<u8>| worst_difference(&pixel.0, &[200, 90, 40, 255]) <= 3;
            assert!(level(&pack, number).pixels().all(is_true), "{width}x{height}, level {number}");
        }
    }
}

#[test]
fn alpha_survives_with_no_fringe_at_any_level() {
    let desk = Desk::new();
    let disc = |x: u32, y: u32| dvec2(x.into(), y.into()).distance(dvec2(200.0, 200.0)) < 801.0;
    let source = RgbaImage::from_fn(1200, 1100, |x, y| {
        Rgba(if disc(x, y) { [250, 0, 0, 255] } else { [0, 255, 0, 0] })
    });
    source.save(desk.path("disc.png")).unwrap();
    let pack = desk.chunk(&desk.path("disc.png"), &Options::default());
    assert!(level(&pack, 0).pixels().zip(source.pixels()).all(|(found, wanted)| found[3] == wanted[3]));
    for number in 0..pack.map().art(ArtId(0)).levels() {
        assert!(level(&pack, number).pixels().all(|pixel| pixel[1] <= 2), "green seeps into level {number}");
    }
}

#[test]
fn line_art_is_exact_by_default() {
    let desk = Desk::new();
    let ink = RgbImage::from_fn(900, 600, |x, y| match () {
        () if x % 30 == 0 || y % 30 == 0 => Rgb([90, 160, 230]),
        () if (x / 150 + y / 150) % 2 == 0 && (x + y) % 7 == 0 => Rgb([0; 3]),
        () => Rgb([255; 3]),
    });
    assert_eq!(rgb(level(&desk.chunk(&desk.save("ink.png", &ink), &Options::default()), 0)), ink);
}

#[test]
fn thin_coloured_lines_on_painted_art_keep_their_colour() {
    let desk = Desk::new();
    let mut source = painting(512, 512);
    source
        .enumerate_pixels_mut()
        .filter(|(x, ..)| x % 64 == 9)
        .for_each(|(.., pixel)| *pixel = Rgb([255, 0, 0]));
    let found = level(&desk.chunk(&desk.save("map.png", &source), &Options::default()), 0);
    let red: u32 = (0..512).map(|y| u32::from(found.get_pixel(73, y)[0])).sum();
    // Halved chroma gives about 170.
    assert!(red / 512 > 225, "the line's red is {}", red / 512);
}

#[test]
fn quality_trades_size_for_fidelity() {
    let desk = Desk::new();
    let source = painting(600, 600);
    let input = desk.save("map.png", &source);
    let [low, high] = [40, 97].map(|quality| {
        let pack = desk.chunk(&input, &Options { encoding: Encoding::Lossy(quality), ..Options::default() });
        (desk.path("out.fspack").metadata().unwrap().len(), psnr(&rgb(level(&pack, 0)), &source))
    });
    assert!(low.0 * 2 < high.0 && low.1 + 2.0 < high.1, "{low:?} {high:?}");
}

#[test]
fn a_cut_off_picture_is_named_as_such() {
    let desk = Desk::new();
    desk.save("source.png", &painting(700, 700));
    for recipe in [
        "JPEG:",
        "-sampling-factor 2x1 JPEG:",
        "-interlace JPEG JPEG:",
        "PNG:",
        "-interlace PNG PNG:",
        "WEBP:",
    ] {
        desk.convert(&format!("source.png {recipe}whole"));
        let whole = fs::read(desk.path("whole")).unwrap();
        for length in [30, whole.len() / 2, whole.len() - 200] {
            let error = desk.try_chunk(&desk.write("half", &whole[..length]), &Options::default()).err();
            let message =
                error.unwrap_or_else(|| panic!("{recipe} cut to {length} was accepted")).to_string();
            assert!(message.contains("half: it is cut off"), "{recipe} cut to {length}: {message}");
        }
    }
}

#[test]
fn harmless_oddities_in_a_jpeg_are_accepted() {
    let desk = Desk::new();
    let clean = encoded(&painting(100, 100), ImageFormat::Jpeg);
    let expected = level(&desk.chunk(&desk.write("clean.jpg", &clean), &Options::default()), 0);
    let tables = clean.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap();
    let (body, end) = clean.split_at(clean.len() - 2);
    for (what, odd) in [
        ("bytes between headers", [&clean[..tables], &[0; 5], &clean[tables..]].concat()),
        ("bytes after the end", [&clean[..], b"trailer from a phone"].concat()),
        ("no end marker", body.to_vec()),
        ("padding before the end", [body, &[0; 9], end].concat()),
    ] {
        let pack = desk
            .try_chunk(&desk.write("odd.jpg", odd), &Options::default())
            .unwrap_or_else(|error| panic!("{what}: {error}"));
        assert_eq!(level(&pack, 0), expected, "{what}");
    }
}

#[test]
fn damaged_pictures_never_panic() {
    let desk = Desk::new();
    let mut random = fastrand::Rng::with_seed(1);
    desk.save("source.png", &painting(70, 50));
    for recipe in
        ["-sampling-factor 2x2 JPEG:", "-interlace JPEG JPEG:", "-colorspace CMYK JPEG:", "PNG8:", "WEBP:"]
    {
        desk.convert(&format!("source.png {recipe}whole"));
        let whole = fs::read(desk.path("whole")).unwrap();
        let refused = (0..40).filter(|_| {
            let mut bytes = whole.clone();
            for _ in 0..4 {
                bytes[random.usize(..whole.len())] = random.u8(..);
            }
            desk.try_chunk(&desk.write("damaged", bytes), &Options::default()).is_err()
        });
        assert!(refused.count() > 0, "{recipe}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused_from_the_header() {
    let desk = Desk::new();
    let png = |side: u32, interlaced: u8| {
        let mut bytes = encoded(&painting(4, 4), ImageFormat::Png);
        bytes[16..24].copy_from_slice(&[side.to_be_bytes(), side.to_be_bytes()].concat());
        bytes[28] = interlaced;
        let crc = crc32fast::hash(&bytes[12..29]);
        bytes[29..33].copy_from_slice(&crc.to_be_bytes());
        bytes
    };
    let mut progressive = encoded(&painting(8, 8), ImageFormat::Jpeg);
    let frame = progressive.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    progressive[frame + 1] = 0xc2;
    progressive[frame + 5..frame + 9].fill(0xf0);
    for (bytes, cause) in [
        (png(1_000_000, 0), "a side may be 1 to 200000 px"),
        (png(40_000, 1), "an interlaced PNG may have at most 1000 megapixels"),
        (progressive, "a progressive JPEG may have at most 1000 megapixels"),
        (b"GIF89a".to_vec(), "GIF pictures are not read"),
        (b"a letter".to_vec(), "not a JPEG, PNG, WebP, Universal VTT or Foundry file"),
        (Vec::new(), "it is empty"),
    ] {
        let message =
            desk.try_chunk(&desk.write("map.png", bytes), &Options::default()).err().unwrap().to_string();
        assert!(message.contains("map.png: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn real_pictures_match_another_decoder() {
    let Some(corpus) = corpus() else { return };
    let desk = Desk::new();
    let files: Vec<_> =
        fs::read_dir(corpus.join("images")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let truth = premultiplied(image::load_from_memory(&fs::read(&file).unwrap()).unwrap().into_rgba8());
        let found = level(&desk.chunk(&file, &Options::default()), 0);
        assert!(psnr(&found, &truth) > 32.0, "{}: {}", file.display(), psnr(&found, &truth));
    }
}
