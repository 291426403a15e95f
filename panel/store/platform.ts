import type { Source } from '../../src/common/stack.ts';
import type { Tool } from '../../src/engine/model/types.ts';
import type { Settings } from '../../src/events/settings.ts';

/** What the views need of their surroundings, beyond the session. */
export interface Platform {
  saveSettings: (change: Partial<Settings>) => Promise<void>;
  readStored: (key: string) => Promise<unknown>;
  writeStored: (key: string, value: string) => Promise<void>;
  loadWatchedOrigins: () => Promise<string[]>;
  /** Resolves once the origin's next load will be recorded from its start. */
  watchOrigin: (origin: string) => Promise<void>;
  unwatchOrigin: (origin: string) => Promise<void>;
  openInSources: (source: Source) => void;
  revealForm: (tool: Tool) => Promise<void>;
  reloadPage: () => void;
  openTab: (url: string) => void;
}
