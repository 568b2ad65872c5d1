//! The subcommand that serves a game.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use farscroll_link::{Host, HostOptions, NO_PAGE, Page, SharedHall};
use farscroll_table::{Hall, Person, Table};
use serde_json::json;

use crate::{args, games, print};

/// Serves until it is interrupted.
pub fn host(args: &args::Host) -> Result<()> {
    let (stop, stopped) = mpsc::channel();
    ctrlc::set_handler(move || _ = stop.send(()))?;
    let mut table = Table::open(&args.game, farscroll_viewer::IMPORTER)?;
    games::warn_of_missing_packs(&mut table);
    args.dice_seed.into_iter().for_each(|seed| table.fix_dice(seed));
    let hall: SharedHall = Arc::new(Hall::from(table).into());
    let options =
        HostOptions { listen: args.listen.clone(), public_url: args.public_url.clone().unwrap_or_default() };
    let host =
        Host::start(&hall, &options, || {}).map_err(|cause| anyhow!("{}: {cause}", args.game.display()))?;
    announce(args, &host, &hall)?;
    if Page::embedded().is_none() {
        eprintln!("note: players cannot join from a browser, since {NO_PAGE}");
    }
    while stopped.recv_timeout(Duration::from_secs(1)).is_err() {
        if host.has_failed() {
            bail!("{}: the host has stopped on a fault; all that it answered is saved", args.game.display());
        }
    }
    Ok(())
}

fn announce(args: &args::Host, host: &Host, hall: &SharedHall) -> Result<()> {
    let invites: Vec<(String, String)> = {
        let hall = hall.lock();
        let game = hall.table().game();
        let people = [Person::Gm].into_iter().chain(game.players.keys().copied().map(Person::Player));
        let others = game.other_gms().map(|(name, secret)| (format!("GM {name}"), game.invites_with(secret)));
        let all = people.map(|who| (game.person_name(who).to_owned(), game.invites(who))).chain(others);
        all.map(|(name, mut invites)| (name, invites.swap_remove(0))).collect()
    };
    let urls: Vec<&str> = host.addresses().iter().map(|address| address.url.as_str()).collect();
    if args.json {
        let players: serde_json::Map<_, _> =
            invites[1..].iter().map(|(name, invite)| (name.clone(), json!(invite))).collect();
        return Ok(print::json(
            &json!({ "listening": host.listening(), "addresses": urls, "gm": invites[0].1, "players": players }),
        )?);
    }
    let width = invites.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    let rows: String = invites.iter().map(|(name, invite)| format!("  {name:width$}  {invite}\n")).collect();
    Ok(print::line(&format!(
        "Hosting {} at\n  {}\n\nInvites. Each is a secret, and the GM's gives every right:\n{rows}\n\
         To add a player:  echo 'player add NAME' | farscroll run GM_INVITE\nCtrl-C stops the host.",
        args.game.display(),
        urls.join("\n  "),
    ))?)
}
