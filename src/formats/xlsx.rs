//! Excel workbooks, as the text of their sheets.

use std::error::Error;
use std::io::{self, Read, Seek};
use std::iter::repeat_n;

use calamine::{DataRef, Reader, Xlsx};

use super::limits;

/// What a row counts for, since even an empty one takes time to read.
const ROW_SIZE: usize = 64;

/// Whether a file that starts so is a zip archive, as a workbook is.
pub fn is_archive(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

/// Each sheet as CSV, with a row's number as its line number. None for another kind of archive.
pub fn sheets(mut file: impl Read + Seek) -> Result<Vec<String>, Box<dyn Error>> {
    let mut archive = zip::ZipArchive::new(&mut file)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Ok(Vec::new());
    }
    // The sizes that an archive states can be false, so its parts are measured.
    let mut room = limits::UNPACKED as u64;
    for index in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(index)?.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    file.rewind()?;
    let mut workbook = Xlsx::new(file)?;
    let (mut sheets, mut room) = (Vec::new(), limits::UNPACKED);
    for name in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            cells => cells?,
        };
        let (mut sheet, mut row, mut column) = (String::new(), 0, 0);
        while let Some(cell) = cells.next_cell()? {
            let (to_row, to_column) = cell.get_position();
            let text = text(cell.get_value()).replace('"', "\"\"").replace(['\n', '\r'], " ");
            if text.is_empty() {
                continue;
            }
            let down = to_row.saturating_sub(row) as usize;
            let across = to_column.saturating_sub(if down > 0 { 0 } else { column }) as usize;
            let size = down.saturating_mul(ROW_SIZE).saturating_add(across + text.len());
            room = room.checked_sub(size).ok_or_else(too_large)?;
            sheet.extend(repeat_n('\n', down).chain(repeat_n(',', across)));
            sheet.extend(["\"", &text, "\""]);
            (row, column) = (to_row, to_column);
        }
        sheets.push(sheet);
    }
    Ok(sheets)
}

fn too_large() -> io::Error {
    limits::exceeded("the unpacked workbook", limits::UNPACKED)
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
