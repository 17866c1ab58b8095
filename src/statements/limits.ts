export const MIB = 1024 * 1024;

export const STATEMENT_LIMITS = {
  /** No larger file of any kind is read, so an upload can be cut off here. */
  fileBytes: 512 * MIB,
  lines: 2_000_000,
  rowLength: 64 * 1024,
  workbookBytes: 32 * MIB,
  /** Bounds both a workbook's unzipped parts and the text of its cells. */
  unpackedBytes: 128 * MIB,
  workbookHeapBytes: 768 * MIB,
  workbookSeconds: 120,
} as const;
