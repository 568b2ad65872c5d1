//! The subcommands that take a game, most of which take a pack too.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use farscroll_link::Invite;
use farscroll_table::{Audience, BUILT_IN, Runner, Table, is_game, read_eyes, run_script};
use farscroll_viewer::{self as viewer, Course, Subject, Viewpoint};
use farscroll_world::{Land, Pack, SetSummary, limits};
use serde_json::{Value, json};

use crate::{args, print};

/// A game as it stands, or one in memory on a pack.
pub fn read(file: &Path) -> Result<Table> {
    Ok(if is_game(file) {
        Table::open_to_read(file)?
    } else {
        Table::in_memory(viewer::open_pack(file)?.into())?
    })
}

/// That of the map that the GM is on.
fn land_of(table: &mut Table) -> Result<Arc<Land>> {
    Ok(Arc::clone(table.scenery(table.game().gm_map())?.land()))
}

pub fn course(file: &Path) -> Result<Course> {
    if !is_game(file) {
        return Ok(Course::Pack(viewer::open_pack(file)?.into()));
    }
    let mut table = read(file)?;
    let land = land_of(&mut table)?;
    let pack = land.pack().cloned().map(Course::Pack);
    let course = pack.or(land.labyrinth().map(|_| Course::Labyrinth(Box::new(table))));
    course.with_context(|| format!("{}: its map is neither a pack's nor a labyrinth", file.display()))
}

pub fn invite_in(file: &Path) -> Result<Option<Invite>> {
    Ok(file.to_str().filter(|text| Invite::is_meant(text)).map(str::parse).transpose()?)
}

pub fn warn_of_missing_packs(table: &mut Table) {
    table.missing_packs().into_iter().for_each(|(_, problem)| eprintln!("warning: {problem}"));
}

pub fn new(args: &args::New) -> Result<()> {
    Table::create(&args.output, &args.packs, viewer::IMPORTER)?;
    if args.json {
        return info(&args.output, None, true);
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
    let mut runner: Box<dyn Runner> = match invite_in(&args.game)? {
        Some(invite) => Box::new(viewer::join(&invite, || {})?),
        None => {
            let mut table = Table::open(&args.game, viewer::IMPORTER)?;
            warn_of_missing_packs(&mut table);
            Box::new(table)
        }
    };
    let output = BufWriter::new(io::stdout().lock());
    let is_clean =
        run_script(&mut *runner, input, output, args.keep_going, |failure| print::failure(&name, &failure));
    Ok(if is_clean.map_err(|cause| anyhow!("{name}: {cause}"))? {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub fn maze(args: &args::Maze) -> Result<()> {
    let game = args.output.display();
    let made = Table::create_by(&args.output, &[args.command()], viewer::IMPORTER)?;
    let left_out: Vec<&str> =
        made["left_out"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    if !left_out.is_empty() {
        eprintln!(
            "note: {game}: these tiles fit no others, by size or by exits: {}",
            print::some_of(&left_out)
        );
    }
    if args.json {
        return Ok(print::json(&made)?);
    }
    let (kind, seed, at) =
        (if made["shifting"] == true { "shifting" } else { "fixed" }, &made["seed"], &made["entrance"]);
    Ok(print::line(&format!(
        "{game}: a {kind} labyrinth of seed {seed}, with its entrance at {},{}",
        at[0], at[1]
    ))?)
}

/// Prints what is known of a pack, or with `is_json` returns it.
pub fn describe(pack: Option<&Arc<Pack>>, is_json: bool) -> Result<Value> {
    let summary = pack.map(|pack| pack.summary()).transpose()?;
    let is_set = |pack: &&Arc<Pack>| pack.manifest().is_set && pack.manifest().chunks <= limits::GEOMORPHS;
    let set = pack.filter(is_set).map(SetSummary::of).transpose()?;
    if !is_json {
        summary.as_ref().map(print::summary).transpose()?;
        set.as_ref().map(print::set).transpose()?;
    }
    let mut value = json!(summary.unwrap_or_default());
    set.into_iter().for_each(|set| value["geomorphs"] = json!(set));
    Ok(value)
}

/// For a game: the pack of the map that the GM is on, and then the game's own lists.
pub fn info(file: &Path, sheet: Option<&Path>, is_json: bool) -> Result<()> {
    let mut table = is_game(file).then(|| read(file)).transpose()?;
    let pack = match table.as_mut().map(land_of).transpose()? {
        Some(land) => land.shelf().packs().next().filter(|_| !land.is_open_ground()).cloned(),
        None if file == Path::new(BUILT_IN) && !file.exists() => Some(viewer::builtin()?),
        None => Some(viewer::open_pack(file)?.into()),
    };
    if let Some(sheet) = sheet {
        let pack = pack.as_ref().with_context(|| format!("{}: its map has no pack", file.display()))?;
        viewer::contact_sheet(pack, sheet)?;
    }
    let mut value = describe(pack.as_ref(), is_json)?;
    let Some(mut table) = table else { return Ok(if is_json { print::json(&value) } else { Ok(()) }?) };
    warn_of_missing_packs(&mut table);
    if let Some(built) = land_of(&mut table)?.built() {
        let summary = built.summary(table.game().maps[&table.game().gm_map()].name.clone());
        (!is_json).then(|| print::summary(&summary)).transpose()?;
        value = json!(summary);
    }
    let game = table.game();
    let lists: [(&str, Vec<&str>); 3] = [
        ("Maps", game.maps.values().map(|board| board.name.as_str()).collect()),
        ("Players", game.players.values().map(|player| player.name.as_str()).collect()),
        ("Tokens", game.tokens.values().map(|token| token.name.as_str()).collect()),
    ];
    if !is_json {
        return Ok(print::table(&lists.map(|(name, list)| {
            (name, if list.is_empty() { "none".to_owned() } else { list.join(", ") })
        }))?);
    }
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
    if let Some(invite) = args.file.as_deref().map(invite_in).transpose()?.flatten() {
        if args.art_only || args.eye.is_some() || args.player.is_some() {
            bail!("an invite is drawn as its holder sees the game, so it takes no --art-only, --eye or --as");
        }
        return Ok(Subject::Joined(viewer::join(&invite, || {})?.into()));
    }
    let game = args.file.as_deref().filter(|file| is_game(file));
    let mut table = match (&args.file, game) {
        (None, _) => viewer::builtin_labyrinth(Some(1))?,
        (_, Some(file)) => Table::open_to_read(file)?,
        _ if args.player.is_some() => {
            bail!("--as needs a game; `farscroll new` makes one, and --eye works on a pack")
        }
        (Some(file), _) if args.eye.is_some() => read(file)?,
        (Some(file), _) => return Ok(viewer::open_pack(file)?.into()),
    };
    if args.art_only {
        return Ok(Subject::Art(land_of(&mut table)?));
    }
    let audience = args.player.as_deref().map_or(Ok(Audience::Gm), |name| table.game().audience_named(name));
    let audience =
        audience.map_err(|cause| anyhow!("{}: {cause}", game.unwrap_or(Path::new("")).display()))?;
    // Players with no token are shown the GM's map, of which they see only what they remember.
    let map = table.game().map_of(audience).unwrap_or(table.game().gm_map());
    Ok(Subject::Game(Box::new(table), map, args.eye.map_or(Viewpoint::Of(audience), Viewpoint::Eye)))
}
