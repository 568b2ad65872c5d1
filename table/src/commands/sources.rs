//! Finds the pack and the chunk that a command names.

use std::path::Path;
use std::sync::Arc;

use farscroll_world::{Chunk, ChunkId, Pack, fold};

use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::language::{Args, Word};
use crate::{BUILT_IN, MapId, PackRef, limits};

#[derive(Clone)]
pub(super) struct Source {
    pub(super) saved: PackRef,
    pub(super) pack: Arc<Pack>,
}

/// A file, as a pack that the game can depend on.
pub(super) fn import(act: &mut Act, word: &Word) -> Result<Source> {
    let table = &mut *act.table;
    let path =
        (table.importer.import)(Path::new(&word.text), &table.folder).map_err(|cause| word.wrong(cause))?;
    let pack = Arc::new(Pack::open(&path).map_err(|cause| word.wrong(cause))?);
    let saved = PackRef::new(&path, &table.folder, pack.fingerprint())?;
    let known = table.packs.entry(saved.fingerprint).or_insert_with(|| (pack, Default::default()));
    known.1 = saved.absolute.clone().into();
    Ok(Source { saved, pack: Arc::clone(&known.0) })
}

/// One of the game's packs by its full path; or a file; or else one of the game's by its map, its title or
/// its file's name.
pub(super) fn pack(act: &mut Act, word: &Word) -> Result<Source> {
    let unsaved =
        act.table.packs.iter().find(|(_, (_, path))| word.is(BUILT_IN) && path.as_os_str().is_empty());
    if let Some((&fingerprint, (pack, _))) = unsaved {
        return Ok(Source { saved: PackRef::unsaved(fingerprint), pack: Arc::clone(pack) });
    }
    let (name, is_file, packs) = (fold(&word.text), Path::new(&word.text).exists(), act.table.all_packs());
    let of_map = act.game().map_named(&word.text).and_then(|map| act.game().packs_of(map).next());
    let is_named = |(saved, pack): &(PackRef, Arc<Pack>)| match of_map {
        _ if is_file || saved.absolute == word.text => saved.absolute == word.text,
        Some(first) => saved.fingerprint == first.fingerprint,
        None => {
            [&pack.manifest().title, saved.file_name(), &saved.relative].iter().any(|own| fold(own) == name)
        }
    };
    let found = packs.into_iter().find(is_named).map(|(saved, pack)| Source { saved, pack });
    found.map_or_else(|| import(act, word), Ok)
}

/// The number of the first chunk with some name. `likely` is tried first.
pub(super) fn chunk_named(pack: &Pack, name: &str, likely: ChunkId) -> Result<Option<ChunkId>> {
    let (count, name) = (pack.manifest().chunks, fold(name));
    for id in Some(likely).filter(|id| id.0 < count).into_iter().chain((0..count).map(ChunkId)) {
        if fold(&pack.chunk(id)?.name) == name {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// The chunk that a word names, by its name or its number. With no `--pack`, the packs of the map that the
/// GM is on are searched first, and then the game's others.
pub(super) fn chunk(act: &mut Act, args: &Args, word: &Word) -> Result<(Source, ChunkId, Chunk)> {
    let mut sources = Vec::from_iter(args.get("--pack").map(|word| pack(act, word)).transpose()?);
    if sources.is_empty() {
        let (here, all) = (act.map()?, act.table.all_packs());
        sources.extend(all.into_iter().map(|(saved, pack)| Source { saved, pack }));
        sources.sort_by_key(|source| {
            act.game().packs_of(here).all(|own| own.fingerprint != source.saved.fingerprint)
        });
    }
    let number = word.text.strip_prefix('@').and_then(|digits| digits.parse().ok()).map(ChunkId);
    let mut names = Vec::new();
    for source in sources {
        let count = source.pack.manifest().chunks;
        let found =
            number.map_or_else(|| chunk_named(&source.pack, &word.text, ChunkId(0)), |id| Ok(Some(id)))?;
        if let Some(id) = found.filter(|id| id.0 < count) {
            return Ok((source.clone(), id, source.pack.chunk(id)?));
        }
        names.extend((0..count.min(2000)).filter_map(|id| Some(source.pack.chunk(ChunkId(id)).ok()?.name)));
    }
    let mut refusal = word.unknown("chunk", names.iter().map(String::as_str));
    refusal.message.extend(
        (!refusal.message.ends_with('?') && !args.has("--pack")).then_some("; --pack says where to look"),
    );
    Err(refusal)
}

/// A pack's slot on a map's shelf, where it is put if it is not there yet.
pub(super) fn shelve(act: &mut Act, map: MapId, saved: &PackRef) -> Result<u32> {
    let count = act.game().packs_of(map).count();
    if let Some(slot) = act.game().packs_of(map).position(|own| own.fingerprint == saved.fingerprint) {
        return Ok(slot as u32);
    }
    check_room("packs for one map", count + 1, limits::PACKS)?;
    let packs = act.game().shelves.get(&map).into_iter().flatten().chain([saved]).cloned().collect();
    match act.game().maps.get(&map).is_some_and(|board| board.maze.is_some()) {
        // Ground that is seen later may be from it, so undo leaves it there.
        true => act.put_quietly(Record::Shelf(map, Some(packs)))?,
        false => act.put(Record::Shelf(map, Some(packs)))?,
    }
    Ok(count as u32)
}
