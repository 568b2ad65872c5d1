//! The subcommands that take a game, most of which take a pack too.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use farscroll_table::{Audience, Table, is_game, read_eyes, run_script};
use farscroll_viewer::{self as viewer, Subject, Viewpoint};
use farscroll_world::Pack;
use serde_json::{Value, json};

use crate::{args, print};

/// A game as it stands, or one in memory on a pack.
fn read(file: &Path) -> Result<Table> {
    Ok(if is_game(file) {
        Table::open_to_read(file)?
    } else {
        Table::in_memory(viewer::open_pack(file)?.into())?
    })
}

/// That of the map that the GM is on. `None` for an open grid.
fn pack_of(table: &mut Table) -> Result<Option<Arc<Pack>>> {
    Ok(table.scenery(table.game().gm_map())?.pack().cloned())
}

pub fn pack(file: &Path) -> Result<Arc<Pack>> {
    if !is_game(file) {
        return Ok(viewer::open_pack(file)?.into());
    }
    pack_of(&mut read(file)?)?
        .with_context(|| format!("{}: its map is an open grid, with no art", file.display()))
}

fn warn_of_missing_packs(table: &mut Table) {
    table.missing_packs().into_iter().for_each(|(_, problem)| eprintln!("warning: {problem}"));
}

pub fn new(args: &args::New) -> Result<()> {
    Table::create(&args.output, &args.packs, viewer::importer)?;
    if args.json {
        return info(&args.output, true);
    }
    let table = Table::open_to_read(&args.output)?;
    let maps: Vec<&str> = table.game().maps.values().map(|board| board.name.as_str()).collect();
    Ok(print::line(&format!("{}: a new game on {}", args.output.display(), maps.join(", ")))?)
}

pub fn run(args: args::Run) -> Result<ExitCode> {
    let (name, input): (String, Box<dyn Read + Send>) =
        match args.script.filter(|path| path != Path::new("-")) {
            Some(path) => {
                let file = File::open(&path).map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
                (path.display().to_string(), Box::new(file))
            }
            None => ("standard input".to_owned(), Box::new(io::stdin())),
        };
    let mut table = Table::open(&args.game, viewer::importer)?;
    warn_of_missing_packs(&mut table);
    let output = BufWriter::new(io::stdout().lock());
    let is_clean =
        run_script(&mut table, input, output, args.keep_going, |failure| print::failure(&name, &failure));
    Ok(if is_clean.map_err(|cause| anyhow!("{name}: {cause}"))? {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// For a game: the pack of the map that the GM is on, and then the game's own lists.
pub fn info(file: &Path, is_json: bool) -> Result<()> {
    if !is_game(file) {
        let summary = viewer::open_pack(file)?.summary()?;
        return Ok(if is_json { print::json(&summary) } else { print::summary(&summary) }?);
    }
    let mut table = read(file)?;
    let summary = pack_of(&mut table)?.map(|pack| pack.summary()).transpose()?;
    warn_of_missing_packs(&mut table);
    let game = table.game();
    let lists: [(&str, Vec<&str>); 3] = [
        ("Maps", game.maps.values().map(|board| board.name.as_str()).collect()),
        ("Players", game.players.values().map(|player| player.name.as_str()).collect()),
        ("Tokens", game.tokens.values().map(|token| token.name.as_str()).collect()),
    ];
    if !is_json {
        summary.as_ref().map(print::summary).transpose()?;
        return Ok(print::table(&lists.map(|(name, list)| {
            (name, if list.is_empty() { "none".to_owned() } else { list.join(", ") })
        }))?);
    }
    let mut value: Value = json!(summary.unwrap_or_default());
    lists.into_iter().for_each(|(name, list)| value[name.to_lowercase()] = list.into());
    Ok(print::json(&value)?)
}

pub fn sight(args: &args::Sight) -> Result<()> {
    let (mut table, eyes) = (read(&args.file)?, read_eyes(&args.eyes)?);
    let survey = table.survey(table.game().gm_map(), &eyes)?;
    if args.json {
        return Ok(print::json(&survey)?);
    }
    let lines: Vec<String> =
        survey.areas.iter().map(|area| area.map_or("none".to_owned(), |area| format!("{area:.6}"))).collect();
    Ok(print::line(&lines.join("\n"))?)
}

/// What `render` is to draw.
pub fn subject(args: &args::Render) -> Result<Subject> {
    let game = args.file.as_deref().filter(|file| is_game(file));
    let mut table = match (game, &args.player) {
        (Some(file), _) => Table::open_to_read(file)?,
        (None, Some(_)) => bail!("--as needs a game; `farscroll new` makes one, and --eye works on a pack"),
        (None, None) => {
            let pack = args.file.as_deref().map_or_else(viewer::builtin, viewer::open_pack)?;
            match args.eye {
                Some(_) => Table::in_memory(pack.into())?,
                None => return Ok(pack.into()),
            }
        }
    };
    if args.art_only {
        return Ok(Subject::Art(pack_of(&mut table)?));
    }
    let audience = args.player.as_deref().map_or(Ok(Audience::Gm), |name| table.game().audience_named(name));
    let audience =
        audience.map_err(|cause| anyhow!("{}: {cause}", game.unwrap_or(Path::new("")).display()))?;
    // Players with no token are shown the GM's map, of which they see only what they remember.
    let map = table.game().map_of(audience).unwrap_or(table.game().gm_map());
    Ok(Subject::Game(Box::new(table), map, args.eye.map_or(Viewpoint::Of(audience), Viewpoint::Eye)))
}
