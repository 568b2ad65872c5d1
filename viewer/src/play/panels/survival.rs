//! The round of survival checks, and what the party comes out at.

use egui::Ui;
use farscroll_table::{Destination, MapId, quoted};

use super::fields::{self, Form};
use crate::play::Play;

pub(super) fn show(play: &mut Play, ui: &mut Ui, map: MapId) {
    let trek = play.game().trek(map);
    ui.strong(format!("Difficulty {}", trek.difficulty));
    ui.label(format!("{} of {} good rounds to the goal", trek.good_rounds, trek.rounds));
    ui.label(format!("This round: {} passed, {} failed", trek.passes, trek.fails));
    ui.horizontal(|ui| {
        fields::button(play, ui, "Pass", "survival pass");
        fields::button(play, ui, "Fail", "survival fail");
        let end = ui.add_enabled(trek.passes + trek.fails > 0, egui::Button::new("End the round"));
        if end.on_hover_text("Command: survival end").clicked() {
            play.command_then("survival end", |play, value| {
                let text = match (value["round"].as_str(), value["next"].as_str()) {
                    (Some("bad"), Some(next)) => format!(
                        "A bad round. The difficulty is now {}, and they will come out at: {next}",
                        value["difficulty"]
                    ),
                    (Some("goal"), Some(next)) => format!("The party has found the way to: {next}"),
                    (Some("goal"), None) => {
                        "The party has found the way, but no encounter is the goal".to_owned()
                    }
                    _ => "A good round".to_owned(),
                };
                play.say(text, false);
            });
        }
    });
    ui.separator();
    ui.label("Where they come out, once they walk into another tile:");
    let encounters =
        trek.encounters.iter().map(|encounter| (Destination::Encounter(encounter.map), encounter.is_goal));
    for (place, is_goal) in [(Destination::Entrance, false)].into_iter().chain(encounters) {
        let (name, is_next) = (play.game().name_of(place).to_owned(), trek.next == Some(place));
        // In quotes, a map's name is never taken for a keyword.
        let word = if place == Destination::Entrance {
            name.clone()
        } else {
            format!("\"{}\"", name.replace('"', "\"\""))
        };
        ui.horizontal(|ui| {
            let label = match place {
                Destination::Entrance => "The entrance".to_owned(),
                _ if is_goal => format!("{name} (goal)"),
                _ => name,
            };
            let line = format!("encounter next {}", if is_next { "none" } else { &word });
            if ui
                .add(
                    egui::Button::new(label)
                        .selected(is_next)
                        .truncate()
                        .min_size(egui::vec2(ui.available_width() - 60.0, 0.0)),
                )
                .on_hover_text(format!("Command: {line}"))
                .clicked()
            {
                play.command(&line);
            }
            let now = format!("encounter next {word} --now");
            if ui
                .button("Now")
                .on_hover_text(format!("Take the party there at once.\nCommand: {now}"))
                .clicked()
            {
                play.command(&now);
            }
        });
    }
    ui.collapsing("Encounters and rules", |ui| {
        let others = play.game().maps.iter().filter(|(_, board)| board.maze.is_none());
        for (id, name) in others.map(|(&id, board)| (id, board.name.clone())).collect::<Vec<_>>() {
            let role = trek
                .encounters
                .iter()
                .find(|encounter| encounter.map == id)
                .map_or(0, |known| 1 + usize::from(known.is_goal));
            let lines =
                ["remove {}", "add {}", "add {} --goal"].map(|line| line.replace("{}", &quoted(&name)));
            ui.label(&name);
            let choices = [("Unused", &*lines[0]), ("Encounter", &*lines[1]), ("Goal", &*lines[2])];
            Form::new(play, "encounter".to_owned()).choice(ui, &choices, Some(role));
        }
        ui.weak("Any map that you add to the game can be one.");
        let mut form = Form::new(play, "survival set".to_owned());
        form.text(ui, "Difficulty", "--difficulty", &trek.difficulty.to_string());
        form.text(ui, "It falls by", "--ease", &trek.ease.to_string());
        form.text(ui, "Rounds", "--rounds", &trek.rounds.to_string());
    });
}
