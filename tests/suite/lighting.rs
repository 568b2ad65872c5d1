//! What a game looks like to each audience.

use farscroll_renderer::GpuChoice;
use farscroll_table::{Audience, Table};
use farscroll_viewer::{Offscreen, Subject, Viewpoint};
use farscroll_world::{DVec2, Pack, dvec2, uvec2};
use image::RgbImage;
use serde_json::json;

use crate::party::*;
use crate::support::*;

const ZOOM: f64 = 32.0;

struct Shot {
    picture: RgbImage,
    art: RgbImage,
}

impl Shot {
    fn of(party: &Party, who: &str) -> Self {
        Self::on(party, Viewpoint::Of(party.table.game().audience_named(who).unwrap()), GpuChoice::default())
    }

    fn on(party: &Party, viewpoint: Viewpoint, choice: GpuChoice) -> Self {
        let table = Table::open_to_read(&party.path()).unwrap();
        let game = Subject::Game(Box::new(table), party.table.game().gm_map(), viewpoint);
        let [picture, art] =
            [game, Pack::open(&party.desk.path("out.fspack")).unwrap().into()].map(|subject| {
                Offscreen::new(subject, uvec2(960, 320), choice)
                    .unwrap()
                    .picture(&looking(dvec2(15.0, 5.0), ZOOM))
                    .unwrap()
            });
        Self { picture, art }
    }

    /// What the art is multiplied by at a point, in each channel.
    fn light(&self, x: f64, y: f64) -> [f64; 3] {
        let [seen, art] =
            [&self.picture, &self.art].map(|picture| picture.get_pixel((x * ZOOM) as u32, (y * ZOOM) as u32));
        [0, 1, 2].map(|channel| f64::from(seen[channel]) / f64::from(art[channel]))
    }

    fn is_black(&self, x: f64, y: f64) -> bool {
        self.light(x, y) == [0.0; 3]
    }

    fn is_plain(&self, x: f64, y: f64) -> bool {
        self.light(x, y).iter().all(|level| (level - 1.0).abs() < 0.045)
    }

    fn is_remembered(&self, x: f64, y: f64) -> bool {
        self.light(x, y).iter().all(|level| (0.22..0.4).contains(level))
    }
}

#[test]
fn a_player_sees_sight_plain_memory_dim_and_the_rest_black_on_vulkan_and_gl() {
    let mut party = Party::new();
    party.ok("token add Orc 15.5,7.5\ntoken add Spy 6.5,1.5 --hidden\ntoken add Rat 6.5,8.5\ndraw 22,1 28,2\nfog reveal 10,0 20,10");
    let alice = party.table.game().audience_named("Alice").unwrap();
    for backends in [wgpu::Backends::VULKAN, wgpu::Backends::GL] {
        let shot = Shot::on(&party, Viewpoint::Of(alice), GpuChoice { backends, most_texture_side: 2048 });
        assert!(
            shot.is_plain(8.0, 2.0) && shot.is_plain(9.9, 8.0) && shot.is_plain(6.5, 1.3),
            "{backends:?}"
        );
        assert!(
            shot.is_remembered(10.1, 8.0) && shot.is_remembered(15.5, 7.3),
            "a remembered room has no creatures"
        );
        assert!(!shot.is_plain(6.5, 8.2) && !shot.is_plain(2.5, 4.2));
        assert!(shot.picture.enumerate_pixels().all(|(x, _, pixel)| x < 643 || pixel.0 == [0; 3]));
    }
    let gm = Shot::of(&party, "gm");
    assert!(
        gm.is_plain(25.0, 5.0)
            && !gm.is_plain(15.5, 7.2)
            && !gm.is_plain(6.5, 1.2)
            && !gm.is_plain(25.0, 1.5)
    );
}

#[test]
fn every_pixel_is_lit_or_black_as_a_ray_says_but_for_a_thin_edge() {
    let mut party = Party::new();
    party.ok("token remove Ann Ben\ndoor open 10,4.5\nwall add 5,3.1 6.5,2\nwall add 3,7 8,6.2");
    let eye = dvec2(7.3, 4.1);
    let shot = Shot::on(&party, Viewpoint::Eye(eye), GpuChoice::default());
    let fan = party.table.scenery(party.table.game().gm_map()).unwrap().sight(eye, 100.0).unwrap();
    let mut counts = [0, 0];
    for point in (0..320 * 106).map(|n| (dvec2(f64::from(n % 320), f64::from(n / 320)) * 3.0 + 0.5) / ZOOM) {
        let near = [0.0, 0.8, 1.6, 2.4, 3.2, 4.0, 4.8, 5.6]
            .map(|angle| fan.contains(point + DVec2::from_angle(angle) * 8.0 / ZOOM));
        if near == [fan.contains(point); 8]
            && point.min_element() > 0.2
            && point.y < 9.8
            && point.distance(dvec2(10.0, 4.5)) > 0.5
        {
            assert!(
                if near[0] { shot.is_plain(point.x, point.y) } else { shot.is_black(point.x, point.y) },
                "{point}"
            );
            counts[usize::from(near[0])] += 1;
        }
    }
    assert!(counts[0] > 10_000 && counts[1] > 5_000, "{counts:?}");
}

#[test]
fn what_lies_on_the_ground_takes_the_fog_and_shows_no_art_through_it() {
    let mut party = Party::new();
    party.ok("map set --grid shown\nas Alice draw 6,5 29,5 --width 4 --colour white");
    for backends in [wgpu::Backends::VULKAN, wgpu::Backends::GL] {
        let shot =
            Shot::on(&party, Viewpoint::Of(Audience::Party), GpuChoice { backends, ..GpuChoice::default() });
        assert_eq!(shot.picture.get_pixel(8 * 32 + 9, 5 * 32 + 9).0, [255; 3], "{backends:?}");
        assert!(
            shot.picture.enumerate_pixels().all(|(x, _, pixel)| x < 330 || pixel.0 == [0; 3]),
            "{backends:?}"
        );
    }
    party.ok("map add Field\nmap use Field\nwall add 10,-99 10,99\ntoken send Field 2,2 Ann");
    let field = Shot::of(&party, "Alice").picture;
    assert_eq!(
        [8 * 32 + 9, 12 * 32 + 9, 20 * 32].map(|x| field.get_pixel(x, 5 * 32 + 9).0),
        [[176, 170, 156], [0; 3], [0; 3]]
    );
}

#[test]
fn lights_tint_fade_and_stop_at_walls_unless_the_art_has_them_already() {
    for is_baked in [false, true] {
        let mut map = rooms();
        map["lights"] = json!([{ "position": point(9.0, 2.0), "range": 6, "color": "ffff8040", "intensity": 1, "shadows": true }]);
        map["environment"] = json!({ "baked_lighting": is_baked, "ambient_light": "ff000000" });
        let mut party = Party::on(&map);
        party.ok("token move Ben 12.5,8.5\ntoken set Ben --darkvision 2");
        let shot = Shot::of(&party, "party");
        let (bright, dim) = (shot.light(8.0, 2.0), shot.light(4.4, 2.0));
        if is_baked {
            assert!(shot.is_plain(8.0, 2.0) && shot.is_plain(4.4, 2.0), "{bright:?} {dim:?}");
        } else {
            assert!(
                bright[0] > 0.95 && (0.45..0.56).contains(&bright[1]) && (0.5..0.7).contains(&dim[0]),
                "{bright:?} {dim:?}"
            );
        }
        assert!(shot.is_black(2.0, 1.0) && shot.is_black(10.2, 2.0) && shot.is_black(16.0, 8.5));
        assert!(shot.light(13.8, 8.5).iter().all(|level| (0.55..0.7).contains(level)));
        assert!(Shot::of(&party, "gm").light(25.0, 5.0)[0] > 0.5);
    }
}

#[test]
fn a_fogged_chunk_is_not_loaded() {
    let mut map = uvtt(24, 4, 128);
    map["line_of_sight"] = json!([[point(3.0, 0.0), point(3.0, 4.0)]]);
    let mut party = Party::on(&map);
    party.ok("token remove Ben\ntoken move Ann 1.5,1.5\nfog reset");
    let tiles = [Audience::Party, Audience::Gm].map(|audience| {
        let game = Subject::Game(
            Box::new(Table::open_to_read(&party.path()).unwrap()),
            party.table.game().gm_map(),
            Viewpoint::Of(audience),
        );
        let mut screen = Offscreen::new(game, uvec2(1920, 320), GpuChoice::default()).unwrap();
        screen.picture(&Default::default()).unwrap();
        screen.tiles()
    });
    assert_eq!(tiles, [1, 6]);
}

#[test]
fn pictures_are_kept_in_the_game_and_drawn_where_they_lie() {
    let mut party = Party::new();
    let halves = RgbImage::from_fn(80, 40, |x, _| image::Rgb(if x < 40 { [255, 0, 0] } else { [0, 0, 255] }));
    let file = party.desk.save("a face.png", &halves);
    party.ok(&format!(
        "token set Ann --size 3 --picture {0:?}\nprop add 6,2 {0:?} --width 4 --turn 90\nprop add 15,5 {0:?}",
        file
    ));
    std::fs::remove_file(file).unwrap();
    let shot = Shot::of(&party, "Alice");
    let at = |x: f64, y: f64| shot.picture.get_pixel((x * ZOOM) as u32, (y * ZOOM) as u32).0;
    assert_eq!(
        [at(1.8, 4.5), at(3.2, 4.5), at(6.0, 0.5), at(6.0, 3.5), at(15.2, 5.0)],
        [[255, 0, 0], [0, 0, 255], [255, 0, 0], [0, 0, 255], [0; 3]]
    );
    assert!(shot.is_plain(1.3, 3.3), "a token's picture is cut round");
}

#[test]
fn render_takes_an_eye_or_a_player_and_the_lit_bench_holds_its_scene() {
    let desk = Party::new().leave();
    for args in ["out.fspack --eye 15,2", "game.fsgame --as alice", "game.fsgame --art-only"] {
        assert!(
            desk.farscroll(&format!("render {args} -o x.png --size 300x100")).status().unwrap().success()
        );
        let picture = image::open(desk.path("x.png")).unwrap().into_rgb8();
        let lit = [50, 150, 250].map(|x| picture.get_pixel(x, 10).0 != [0; 3]);
        assert_eq!(lit, [!args.contains("eye"), !args.contains("--as"), args.contains("art")], "{args}");
    }
    let stranger = desk.farscroll("render game.fsgame --as Alise -o x.png").output().unwrap();
    assert!(String::from_utf8_lossy(&stranger.stderr).contains("did you mean \"Alice\""));
    let flight = desk.farscroll("bench out.fspack --scene lit --frames 5 --json").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&flight.stdout).unwrap();
    assert!(report["tokens_drawn"] == 30.0 && report["explored_share"].as_f64().unwrap() > 0.6, "{report}");
}
