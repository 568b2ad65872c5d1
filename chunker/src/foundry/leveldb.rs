//! Reads a LevelDB folder without opening it as a database, which would write to it, and would refuse one whose
//! manifest is missing.

use std::collections::{BTreeMap, BTreeSet};

use crate::Cause;
use crate::error::refuse;

const LOG_BLOCK: usize = 32 << 10;
const FOOTER: usize = 48;
const TABLE_MAGIC: u64 = 0xdb47_7524_8b80_fb57;
const LARGEST_BLOCK: usize = 256 << 20;

/// Each key's latest sequence number, and its value unless that was a deletion.
#[derive(Default)]
struct Versions(BTreeMap<Vec<u8>, (u64, Option<Vec<u8>>)>);

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    fn number(&mut self) -> Option<usize> {
        let length = self.0.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
        let value =
            self.take(length)?.iter().rev().fold(0, |value: u64, byte| value << 7 | u64::from(byte & 0x7f));
        value.try_into().ok()
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length)
    }
}

/// A log's whole records. One that was being written when Foundry stopped is left out, as LevelDB leaves it.
fn records(log: &[u8]) -> Vec<Vec<u8>> {
    let (mut records, mut record) = (Vec::new(), Vec::new());
    for mut block in log.chunks(LOG_BLOCK).map(Cursor) {
        while let Some([.., low, high, kind @ 1..=4]) = block.fixed::<7>() {
            let Some(part) = block.take(u16::from_le_bytes([low, high]).into()) else { break };
            record.truncate(if kind <= 2 { 0 } else { record.len() });
            record.extend(part);
            records.extend(matches!(kind, 1 | 4).then(|| std::mem::take(&mut record)));
        }
    }
    records
}

/// The numbers of the tables that a manifest has in use.
fn live_tables(manifest: &[u8]) -> Option<BTreeSet<usize>> {
    let mut live = BTreeSet::new();
    for record in records(manifest) {
        let mut edit = Cursor(&record);
        while !edit.0.is_empty() {
            match edit.number()? {
                1 => _ = edit.text()?,
                5 => _ = (edit.number()?, edit.text()?),
                6 => _ = live.remove(&(edit.number()?, edit.number()?)),
                7 => {
                    _ = (
                        live.insert((edit.number()?, edit.number()?)),
                        edit.number()?,
                        edit.text()?,
                        edit.text()?,
                    )
                }
                _ => _ = edit.number()?,
            }
        }
    }
    Some(live.into_iter().map(|(_level, number)| number).collect())
}

/// The keys and values of the block that `handle` points to.
fn block(table: &[u8], handle: &mut Cursor) -> Option<Vec<(Vec<u8>, Vec<u8>)>> {
    let (offset, length) = (handle.number()?, handle.number()?);
    let bytes = match table.get(offset..)?.get(..=length)?.split_last()? {
        (0, bytes) => bytes.to_vec(),
        (1, bytes) if snap::raw::decompress_len(bytes).ok()? <= LARGEST_BLOCK => {
            snap::raw::Decoder::new().decompress_vec(bytes).ok()?
        }
        _ => return None,
    };
    let (rest, restarts) = bytes.split_last_chunk()?;
    let end = rest.len().checked_sub(4 * u32::from_le_bytes(*restarts) as usize)?;
    let (mut entries, mut key, mut found) = (Cursor(&rest[..end]), Vec::new(), Vec::new());
    while !entries.0.is_empty() {
        let (shared, own, length) = (entries.number()?, entries.number()?, entries.number()?);
        key = [key.get(..shared)?, entries.take(own)?].concat();
        found.push((key.clone(), entries.take(length)?.to_vec()));
    }
    Some(found)
}

impl Versions {
    fn add(&mut self, key: &[u8], sequence: u64, value: Option<Vec<u8>>) {
        let known = self.0.entry(key.to_vec()).or_default();
        if sequence >= known.0 {
            *known = (sequence, value);
        }
    }

    fn add_log(&mut self, log: &[u8]) -> Option<()> {
        for record in records(log) {
            let mut batch = Cursor(&record);
            let (first, count) = (u64::from_le_bytes(batch.fixed()?), u32::from_le_bytes(batch.fixed()?));
            for number in 0..count {
                let ([kind], key) = (batch.fixed()?, batch.text()?);
                let value = if kind == 1 { Some(batch.text()?.to_vec()) } else { None };
                self.add(key, first.checked_add(number.into())?, value);
            }
        }
        Some(())
    }

    fn add_table(&mut self, table: &[u8]) -> Option<()> {
        let mut footer =
            Cursor(table.last_chunk::<FOOTER>().filter(|end| end.ends_with(&TABLE_MAGIC.to_le_bytes()))?);
        let _meta_index = (footer.number()?, footer.number()?);
        for (_, handle) in block(table, &mut footer)? {
            for (key, value) in block(table, &mut Cursor(&handle))? {
                let (key, tag) = key.split_last_chunk()?;
                self.add(key, u64::from_le_bytes(*tag) >> 8, (tag[0] == 1).then_some(value));
            }
        }
        Some(())
    }
}

/// Whether a file of this name holds a database's contents.
pub(super) fn is_part(name: &str) -> bool {
    name.split_once('.').is_some_and(|(number, kind)| {
        number.parse::<usize>().is_ok() && ["ldb", "sst", "log"].contains(&kind)
    })
}

/// All that is in a folder, given its files' names and a way to read them.
pub(super) fn read(
    names: &[&str],
    file: impl Fn(&str) -> Result<Vec<u8>, Cause>,
) -> Result<BTreeMap<String, Vec<u8>>, Cause> {
    let current = names.contains(&"CURRENT").then(|| file("CURRENT")).transpose()?.unwrap_or_default();
    let manifest = names.iter().find(|name| name.as_bytes() == current.trim_ascii()).map(|name| file(name));
    let (live, mut versions) =
        (manifest.transpose()?.and_then(|manifest| live_tables(&manifest)), Versions::default());
    let number = |name: &str| name.split('.').next()?.parse().ok();
    if let Some(missing) =
        live.iter().flatten().find(|&&table| names.iter().all(|name| number(name) != Some(table)))
    {
        refuse!("its database lacks {missing:06}.ldb; copy the whole folder again");
    }
    for name in names.iter().filter(|name| is_part(name)) {
        let added = match name.ends_with(".log") {
            true => versions.add_log(&file(name)?),
            false
                if live.as_ref().zip(number(name)).is_some_and(|(live, number)| !live.contains(&number)) =>
            {
                continue;
            }
            false => versions.add_table(&file(name)?),
        };
        if added.is_none() {
            refuse!("its database's file {name} is damaged or cut off");
        }
    }
    let kept =
        versions.0.into_iter().filter_map(|(key, (_, value))| Some((String::from_utf8(key).ok()?, value?)));
    Ok(kept.collect())
}
