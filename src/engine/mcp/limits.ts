/** Characters in one pasted text. */
export const TEXT_SIZE = 16 * 1024 * 1024;
/** Checking a text stops after this many errors: its verdict can no longer change. */
export const TEXT_ERRORS = 1000;
/** Faults of one kind in one message. */
export const MESSAGE_FAULTS = 50;
/** Exchanges, and likewise faults, that a report lists. The worst are kept, and the counts cover all. */
export const REPORT_ITEMS = 1000;
/** Characters in one pasted shell command. Linux allows no longer argument. */
export const COMMAND_SIZE = 128 * 1024;
