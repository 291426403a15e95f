import type { Frame } from '../../src/common/stack.ts';
import type { PageDocument, Tool } from '../../src/engine/model/types.ts';
import type { Settings } from '../../src/events/settings.ts';
import type { WatchedOrigins } from '../../src/events/watched-origins.ts';

export interface FormRef {
  name: string;
  document: PageDocument;
  /** Which of the forms with that `toolname` is meant. Default: the first. */
  formIndex?: number;
}

/** What the views need of their surroundings, beyond the session. */
export interface Platform {
  /** This browser offers WebMCP to every page, with no origin trial token. */
  hasWebMcpFlag: boolean;
  saveSettings: (change: Partial<Settings>) => Promise<void>;
  readStored: (key: string) => Promise<unknown>;
  writeStored: (key: string, value: string) => Promise<void>;
  loadWatchedOrigins: () => Promise<WatchedOrigins>;
  unwatchOrigin: (origin: string) => Promise<void>;
  watchEverySite: (isOn: boolean) => Promise<void>;
  /** Gives false if the inspected page has no such file. */
  openInSources: (frame: Frame) => Promise<boolean>;
  /** Opens the Network panel, filtered to this address. */
  openInNetwork: (url: string) => void;
  revealForm: (form: FormRef) => Promise<void>;
  /** Shows in Elements a line that a call put on the page. Gives false if it is no longer there. */
  revealLine: (document: PageDocument, call: number, line: string) => Promise<boolean>;
  /** Sets or withdraws a pause in the tool's next call. Gives true if one is now set. */
  breakOnNextCall: (tool: Tool, isWanted: boolean) => Promise<boolean>;
  /** Reloads the page so that these documents are recorded from their start. */
  reloadToRecord: (documents: PageDocument[]) => Promise<void>;
  openTab: (url: string) => void;
}
