//! The values of masks, in bands of rows. Equal bands are kept once, so a small change to a mask costs little.

use super::Store;
use crate::error::Result;

impl Store {
    pub(crate) fn keep_band(&self, lz4: &[u8]) -> Result<i64> {
        let row = (crc32fast::hash(lz4), lz4);
        let found = match self.first("SELECT id FROM bands WHERE crc = ? AND lz4 = ?", row)? {
            None => self.first("INSERT INTO bands (crc, lz4) VALUES (?, ?) RETURNING id", row)?,
            known => known,
        };
        Ok(found.map_or(0, |(id,)| id))
    }

    pub(crate) fn band(&self, id: i64) -> Result<Vec<u8>> {
        Ok(self.first("SELECT lz4 FROM bands WHERE id = ?", [id])?.map(|(lz4,)| lz4).unwrap_or_default())
    }

    pub(crate) fn kilobytes_of_bands(&self) -> Result<u32> {
        Ok(self.first("SELECT coalesce(sum(length(lz4)), 0) >> 10 FROM bands", ())?.map_or(0, |(sum,)| sum))
    }

    /// Drops those that no mask has, and that no undo or redo could bring back.
    pub(crate) fn sweep_bands(&self) -> Result<()> {
        let sql = "DELETE FROM bands WHERE id NOT IN (
            SELECT node.atom FROM (
                SELECT record AS text FROM records WHERE key BETWEEN 'objects ' AND 'objects~'
                UNION ALL SELECT step FROM history WHERE instr(step, '\"bands\":')
            ), json_tree(text) AS node WHERE node.path LIKE '%.mask.bands')";
        self.write(sql, ())
    }
}
