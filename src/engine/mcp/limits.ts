/** Characters in one pasted text. */
export const TEXT_SIZE = 16 * 1024 * 1024;
/** Exchanges, and likewise faults, that a report lists. The worst are kept, and the counts cover all. */
export const REPORT_ITEMS = 1000;
