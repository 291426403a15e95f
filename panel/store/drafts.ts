import { type Signal, signal } from '@preact/signals';
import type { Draft } from '../../src/engine/form/draft.ts';
import type { ArgumentSet, StoredArguments } from '../../src/engine/form/stored-arguments.ts';
import { frameLabel } from '../../src/engine/model/surface.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { toolKey } from '../../src/events/digest.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';

/** A longer draft lasts only until DevTools closes, since storage is small and shared by every origin. */
const LARGEST_STORED_DRAFT = 50_000;
const STORE_DELAY_MS = 300;

const loadFormKit = (): Promise<typeof import('./form-kit.ts')> => import('./form-kit.ts');

export interface ToolArguments {
  /** Undefined until storage has been read. */
  draft: Signal<Draft | undefined>;
  sets: Signal<ArgumentSet[]>;
  /** The logged call that the draft was taken from, which the next run is compared with. */
  earlier?: CallRow;
  storeTimer?: ReturnType<typeof setTimeout>;
}

function storageKey({ document, name }: Tool): string {
  return `arguments ${document.origin} ${name}`;
}

/** What has been typed into each tool's form, and its saved sets. */
export class Drafts {
  readonly #store: LogState & ViewNavigation;
  readonly #known = new Map<string, ToolArguments>();

  constructor(store: LogState & ViewNavigation) {
    this.#store = store;
  }

  /** The same for a tool after it is registered again, or its page or frame reloads. */
  argumentsOf = (tool: Tool): ToolArguments => {
    const key = `${tool.document.origin} ${frameLabel(tool.document)} ${toolKey(tool.ref)}`;
    let found = this.#known.get(key);
    if (!found) {
      found = { draft: signal(undefined), sets: signal([]) };
      this.#known.set(key, found);
      void this.#restore(tool, found);
    }
    return found;
  };

  setDraft = (tool: Tool, draft: Draft): void => {
    const toolArguments = this.argumentsOf(tool);
    toolArguments.draft.value = draft;
    clearTimeout(toolArguments.storeTimer);
    // The draft on screen does not depend on this, so full storage is no reason to interrupt typing.
    toolArguments.storeTimer = setTimeout(
      () => void this.#storeDraft(tool, draft).catch(() => undefined),
      STORE_DELAY_MS,
    );
  };

  /** Saves a set under this name or, with no draft, deletes it. Rejects if storage refuses. */
  saveSet = async (tool: Tool, name: string, draft: Draft | undefined): Promise<void> => {
    const { withoutSecrets } = await loadFormKit();
    const added = draft ? [{ name, draft: withoutSecrets(tool.inputSchema, draft) }] : [];
    const { sets } = await this.#change(tool, (stored) => ({
      ...stored,
      sets: [...stored.sets.filter((set) => set.name !== name), ...added],
    }));
    this.argumentsOf(tool).sets.value = sets;
  };

  editAndRun = async (tool: Tool, input: unknown, earlier: CallRow): Promise<void> => {
    this.setDraft(tool, (await loadFormKit()).draftFromValue(input));
    this.argumentsOf(tool).earlier = earlier;
    this.#store.toolTab.value = 'Run';
    this.#store.showTool(tool.log);
  };

  async #read(tool: Tool): Promise<StoredArguments> {
    const [kit, stored] = await Promise.all([loadFormKit(), this.#store.platform.readStored(storageKey(tool))]);
    // Stored as text, because Chrome sorts the keys of a stored object.
    return kit.readStoredArguments(typeof stored === 'string' ? JSON.parse(stored) : undefined);
  }

  #change(tool: Tool, change: (stored: StoredArguments) => StoredArguments): Promise<StoredArguments> {
    return navigator.locks.request(storageKey(tool), async () => {
      const changed = change(await this.#read(tool));
      await this.#store.platform.writeStored(storageKey(tool), JSON.stringify(changed));
      return changed;
    });
  }

  async #restore(tool: Tool, { draft, sets }: ToolArguments): Promise<void> {
    // With no storage, as after an update of the extension, the form still works.
    const stored = await this.#read(tool).catch(() => undefined);
    const { emptyDraft } = await loadFormKit();
    draft.value ??= stored?.draft ?? emptyDraft();
    sets.value = stored?.sets ?? [];
  }

  async #storeDraft(tool: Tool, draft: Draft): Promise<void> {
    const safe = (await loadFormKit()).withoutSecrets(tool.inputSchema, draft);
    const fits = JSON.stringify(safe).length <= LARGEST_STORED_DRAFT;
    await this.#change(tool, (stored) => ({ ...stored, draft: fits ? safe : undefined }));
  }
}
