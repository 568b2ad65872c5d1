//! The editor, through the real app's pointer, keys and panels.

use egui::{Event, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use farscroll_viewer::Framing;
use farscroll_world::dvec2;

use crate::party::*;
use crate::seat::*;
use crate::support::*;

impl Seat {
    /// With a tab in front, and the same game a second time.
    fn editing(name: &str) -> (Self, Party) {
        let [mut shown, mut twin] = [Party::new(), Party::new()];
        _ = [&mut shown, &mut twin].map(|party| party.ok(&CAVE.replace("40x30", "18x14")));
        let mut seat = Self::open(shown.leave(), "game.fsgame", looking(dvec2(8.0, 5.0), 36.0));
        seat.command(&format!("show {name}"));
        (seat, twin)
    }

    fn command(&mut self, line: &str) {
        self.key(Key::Enter);
        self.enter(line);
        self.key(Key::Escape);
    }

    fn stroke(&mut self, points: &[(f64, f64)]) {
        self.button(PointerButton::Primary, points[0], true);
        for &(x, y) in points {
            self.ui.hover_at(self.place(x, y));
            self.ui.step();
        }
        self.button(PointerButton::Primary, points[points.len() - 1], false);
    }

    fn choose(&mut self, list: &str, choice: &str) {
        self.ui.get_by_role_and_label(Role::ComboBox, list).click();
        self.ui.run_steps(4);
        self.ui.get_all_by_label(choice).last().unwrap().click();
        self.ui.run_steps(4);
    }

    #[track_caller]
    fn check_equals(&self, twin: &mut Party, line: &str) {
        twin.ok(line);
        let (ours, theirs) = (self.game(), twin.table.game());
        assert_eq!((&ours.objects, &ours.placeables), (&theirs.objects, &theirs.placeables), "{line}");
        assert!(ours.cells == theirs.cells, "{line}");
    }
}

#[test]
fn each_action_of_the_mouse_equals_its_command() {
    let (mut seat, mut twin) = Seat::editing("$cave");
    type Points = &'static [(f64, f64)];
    let actions: [(&[&str], Points, &str); _] = [
        (&["sand"], &[(2.2, 5.7), (4.5, 5.2), (6.5, 5.5), (9.9, 7.1)], "cell paint $cave sand 2,5 6,5 9,7"),
        (&["chest"], &[(9.5, 5.5)], "cell paint $cave chest 9,5"),
        (&["boards", "Rect"], &[(16.5, 12.5), (14.5, 9.5)], "cell rect $cave boards 14,9 16,12"),
        (&["moss", "Fill"], &[(13.5, 5.5)], "cell flood $cave moss 13,5"),
        (&["Eraser", "Brush"], &[(3.5, 5.5)], "cell paint $cave empty 3,5"),
        (&["Wall"], &[(2.1, 11.9), (8.4, 12.1)], "place wall $cave 2,12 8.5,12"),
        (&["one-way"], &[(8.6, 12.1), (9.0, 13.0)], "place wall $cave 8.5,12 9,13 --kind one-way"),
        (&["Door"], &[(4.0, 12.1), (5.1, 12.0)], "place door $cave 4,12 5,12"),
        (&["Light"], &[(9.4, 9.1)], "place light $cave 9.5,9"),
        (&["Prop"], &[(6.1, 6.9)], "place prop $cave table 6,7"),
        (&["Exit"], &[(0.3, 5.9), (0.8, 8.2)], "place exit $cave 0,6 0,8"),
        (&["Move"], &[(9.5, 9.0), (10.6, 8.0)], "place move $cave 9.5,9 10.5,8"),
        (&[], &[(8.55, 12.05), (8.0, 12.6)], "place move $cave 8.5,12 8,12.5 --end"),
        (&["Retype"], &[(7.0, 12.3)], "place retype $cave 7,12.3 window"),
        (&["Remove"], &[(3.0, 12.0)], "place remove $cave 3,12"),
        (&["Remove", "ground"], &[(17.5, 3.5)], "show $cave"),
        (&["grass"], &[(17.5, 3.5)], "cell paint $cave.ground grass 17,3"),
    ];
    for (buttons, points, line) in actions {
        buttons.iter().for_each(|label| seat.click(label));
        seat.stroke(points);
        seat.check_equals(&mut twin, line);
    }
    seat.click("Note");
    seat.stroke(&[(5.0, 6.0)]);
    seat.ui.run_steps(3);
    seat.enter("A \"loose\" stone");
    seat.check_equals(&mut twin, "place note $cave.ground 5,6 'A \"loose\" stone'");
    seat.hold(Modifiers::COMMAND);
    _ = [Key::Z; 2].map(|key| seat.key(key));
    seat.check_equals(&mut twin, "undo\nundo");
}

#[test]
fn a_groups_tab_resizes_it_and_moves_hides_and_orders_its_layers() {
    let (mut seat, mut twin) = Seat::editing("$cave");
    let camera = seat.app().camera();
    seat.stroke(&[(6.5, 7.95), (8.4, 9.0), (9.4, 5.8)]);
    seat.check_equals(&mut twin, "layer move $cave.pool 3,-2");
    assert_eq!(seat.app().camera(), camera);
    for (field, typed, line) in [
        ("Width", "25", "group expand $cave 25x14"),
        ("Top", "2", "group crop $cave 25x12 --at 0,2"),
        ("Height", "tall", "show $cave"),
    ] {
        seat.fill(field, typed);
        seat.check_equals(&mut twin, line);
    }
    assert!(seat.shows("Height must be") && !seat.shows("Opacity"));
    seat.ui.get_by_label("Show pool").click();
    seat.ui.run_steps(3);
    seat.check_equals(&mut twin, "layer set $cave.pool --hide");
    let [from, to] = ["pool", "ground"].map(|name| {
        seat.ui.get_all_by_label(name).max_by_key(|node| node.rect().min.x as i32).unwrap().rect().center()
    });
    for (pos, pressed) in [(from, true), (to, true), (to, false)] {
        seat.ui.hover_at(pos);
        (pos == from || !pressed).then(|| {
            seat.ui.event(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            })
        });
        seat.ui.run_steps(3);
    }
    seat.check_equals(&mut twin, "layer order $cave.pool 1");
    seat.click("Play on it");
    assert!(seat.shows("Tokens") && seat.game().maps[&seat.game().gm_map()].group.is_some());
}

#[test]
fn a_layers_tab_changes_its_settings_and_a_masks_its_values() {
    let (mut seat, mut twin) = Seat::editing("$cave.pool");
    for (list, choice, option) in [
        ("Opacity", "70%", "--opacity 70"),
        ("Terrain", "boards", "--terrain boards"),
        ("Visibility", "hidden", "--hide"),
    ] {
        seat.choose(list, choice);
        seat.check_equals(&mut twin, &format!("layer set $cave.pool {option}"));
    }
    seat.fill("Name", "lake");
    seat.click("tree");
    seat.stroke(&[(15.5, 11.5)]);
    seat.check_equals(&mut twin, "layer set $cave.pool --name lake\ncell paint $cave.lake tree 15,11");
    assert!(seat.shows("Close $cave.lake") && !seat.shows("Width"));

    seat.command("show @floor");
    seat.stroke(&[(6.5, 5.5)]);
    seat.ui.run_steps(3);
    seat.enter("2");
    assert!(seat.shows("0 to 1") && !seat.shows("Terrain"));
    seat.key(Key::Backspace);
    seat.enter("0.25");
    seat.check_equals(&mut twin, "mask set @floor 6,5 0.25");
    seat.command("show %ground");
    seat.fill("Row 1", "0.7: moss + tree");
    seat.check_equals(&mut twin, "weights new 0.7:moss+tree 0:earth => %ground");
}

#[test]
fn tabs_keep_their_cameras_and_tools_follow_their_names_and_take_no_keys_from_the_console() {
    let (mut seat, mut twin) = Seat::editing("$cave");
    let is_on = |seat: &Seat, label: &str| {
        let node = seat.ui.get_by_role_and_label(Role::Button, label);
        node.accesskit_node().toggled() == Some(egui::accesskit::Toggled::True)
    };
    seat.key(Key::Plus);
    seat.ui.run_steps(60);
    seat.key(Key::E);
    let camera = seat.app().camera();
    seat.command("show $cave.pool");
    assert!(seat.app().camera() != camera && !is_on(&seat, "Eraser"));
    seat.key(Key::Enter);
    _ = [Key::E, Key::X, Key::D].map(|key| seat.key(key));
    seat.key(Key::Escape);
    assert!(!is_on(&seat, "Eraser") && !is_on(&seat, "Wall"));
    seat.click("Close $cave.pool");
    assert!(seat.app().camera() == camera && is_on(&seat, "Eraser") && !seat.shows("$cave.pool ×"));
    seat.click("Eraser");
    seat.stroke(&[(10.5, 6.5)]);
    seat.check_equals(&mut twin, "show $cave");

    seat.command("object remove $cave");
    assert!(seat.shows("$cave has no value") && seat.app().camera().is_none());
    seat.command("group new 7x7 => $CAVE");
    assert_eq!(seat.ui.get_by_role_and_label(Role::TextInput, "Width").value().unwrap(), "7");
    seat.click("Game");
    assert_eq!(seat.app().camera().map(|camera| (camera.centre, camera.zoom)), Some((dvec2(8.0, 5.0), 36.0)));
}

#[test]
fn paint_shows_in_the_next_frame_ahead_of_its_command_and_escape_takes_it_back() {
    let (mut seat, mut twin) = Seat::editing("$cave");
    seat.click("grass");
    let picture = |seat: &mut Seat| {
        eventually("every tile", || {
            seat.ui.step();
            (seat.app().pending() == 0).then_some(())
        });
        seat.tiles.borrow().clone()
    };
    let before = picture(&mut seat);
    let pos = seat.place(9.5, 6.5);
    seat.ui.hover_at(pos);
    seat.ui.step();
    seat.ui.event(Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Modifiers::NONE,
    });
    seat.ui.step();
    assert!(*seat.tiles.borrow() != before);
    seat.check_equals(&mut twin, "show $cave");
    seat.key(Key::Escape);
    seat.button(PointerButton::Primary, (9.5, 6.5), false);
    assert!(picture(&mut seat) == before);
    seat.check_equals(&mut twin, "show $cave");
}

#[test]
fn a_new_user_makes_a_group_and_is_offered_to_save_it_before_leaving() {
    let mut seat = Seat::open(Desk::new(), "", Framing::default());
    let may_leave = |seat: &mut Seat| seat.ui.state_mut().as_mut().unwrap().may_leave();
    seat.click("Editor");
    assert!(may_leave(&mut seat));
    seat.fill("Name", "Old Mill!");
    seat.click("New group");
    seat.click("New tab");
    seat.click("Copy what was in view");
    assert!(seat.shows("Close $old-mill") && seat.game().objects.len() == 2 && !may_leave(&mut seat));
    seat.ui.run_steps(4);
    assert!(seat.shows("has changes"));
    seat.enter(&seat.desk.path("game").display().to_string());
    seat.click("Flatten");
    assert!(may_leave(&mut seat) && seat.app().table().unwrap().path().is_some() && seat.shows("Layers"));
}
