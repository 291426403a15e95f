/** Bytes of one source map. Past this or any limit below, a link leads to the script that ran. */
export const MAP_BYTES = 32 * 1024 * 1024;
/** Characters of one map's `mappings`, which take some fifty times their size to decode. */
export const MAPPINGS_LENGTH = 12_000_000;
/** The wait for one script or one map. */
export const FILE_WAIT_MS = 10_000;
/** The scripts that are read for one document. */
export const DOCUMENT_SCRIPTS = 5000;
/** Characters of one document's scripts that are searched for a name. */
export const SEARCHED_LENGTH = 64 * 1024 * 1024;
/** The address of an original file. */
export const ADDRESS_LENGTH = 2000;
