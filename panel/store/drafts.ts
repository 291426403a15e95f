import { type Signal, signal } from '@preact/signals';
import { formatNumber } from '../../src/common/format.ts';
import { getOrCreate } from '../../src/common/maps.ts';
import type { Draft } from '../../src/engine/form/draft.ts';
import type { ArgumentSet, StoredArguments } from '../../src/engine/form/stored-arguments.ts';
import { valueOf } from '../../src/engine/model/snapshots.ts';
import { frameLabel } from '../../src/engine/model/surface.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { toolKey } from '../../src/events/digest.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';
import { onDemand } from './on-demand.ts';

// Storage is small, and shared by every origin. A longer draft lasts only until DevTools closes.
const LARGEST_STORED = 50_000;
const MOST_SETS = 50;
const MOST_UNDOS = 20;
const STORE_DELAY_MS = 300;

export const formKit = onDemand(() => import('./form-kit.ts'));

/** Something that was lost at one click, and the way back. */
export interface Undo {
  text: string;
  restore: () => Promise<unknown> | void;
}

export interface SavedSet extends ArgumentSet {
  /** With the fields that were left out of storage, for as long as this DevTools is open. */
  whole?: Draft;
}

export interface ToolArguments {
  /** Undefined until storage has been read. */
  draft: Signal<Draft | undefined>;
  /** The fields that were filled in when the draft was stored, and did not come back with it. */
  missing: Signal<string[]>;
  sets: Signal<SavedSet[]>;
  /** The latest last. */
  undos: Signal<Undo[]>;
  /** The draft as it came from a set or a call. Until it is edited, replacing it loses nothing. */
  loaded?: Draft;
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
    return getOrCreate(this.#known, key, () => {
      const created: ToolArguments = { draft: signal(), missing: signal([]), sets: signal([]), undos: signal([]) };
      void this.#restore(tool, created);
      return created;
    });
  };

  /** `loss` says what the change threw away, if anything, and makes it one that can be undone. */
  setDraft = (tool: Tool, draft: Draft, loss?: string): void => {
    const toolArguments = this.argumentsOf(tool);
    const old = toolArguments.draft.peek();
    if (loss && old) {
      this.#offerUndo(tool, loss, () => {
        const isEdited = ![draft, toolArguments.loaded].includes(toolArguments.draft.peek());
        toolArguments.missing.value = [];
        this.setDraft(tool, old, isEdited ? 'The edits made since were replaced.' : undefined);
      });
    }
    toolArguments.draft.value = draft;
    clearTimeout(toolArguments.storeTimer);
    // The draft on screen does not depend on this, so full storage is no reason to interrupt typing.
    const store = (): void => void this.#storeDraft(tool, draft).catch(() => undefined);
    toolArguments.storeTimer = setTimeout(store, STORE_DELAY_MS);
  };

  loadSet = async (tool: Tool, { draft, whole, leftOut = [] }: SavedSet): Promise<void> => {
    await this.#loadDraft(tool, whole ?? draft, 'A saved set replaced your arguments.');
    this.argumentsOf(tool).missing.value = whole ? [] : leftOut;
  };

  /** Fields that look like secrets are not stored, unless they are `kept`. Rejects past a limit, or if storage refuses. */
  saveSet = async (tool: Tool, name: string, whole: Draft, kept: string[]): Promise<void> => {
    const set = { name, ...(await formKit.load()).storable(tool.inputSchema, whole, kept, tool.passwords) };
    if (JSON.stringify(set).length > LARGEST_STORED)
      throw new Error(
        `A set can take up to ${formatNumber(LARGEST_STORED)} characters of storage, and this one is larger.`,
      );
    const replaced = await this.#putSet(tool, name, { ...set, whole });
    if (replaced) this.#offerUndo(tool, `The set “${name}” was replaced.`, () => this.#putSet(tool, name, replaced));
  };

  deleteSet = async (tool: Tool, name: string): Promise<void> => {
    const deleted = await this.#putSet(tool, name, undefined);
    if (deleted) this.#offerUndo(tool, `The set “${name}” was deleted.`, () => this.#putSet(tool, name, deleted));
  };

  undo = async (tool: Tool): Promise<void> => {
    const { undos } = this.argumentsOf(tool);
    const latest = undos.peek().at(-1);
    // Only once it has worked, so that a refusal by storage does not lose it after all.
    await latest?.restore();
    undos.value = undos.peek().filter((other) => other !== latest);
  };

  editAndRun = async (tool: Tool, earlier: CallRow): Promise<void> => {
    const draft = (await formKit.load()).draftFromValue(valueOf(earlier.input) ?? {});
    await this.#loadDraft(tool, draft, 'A call’s input replaced your arguments.');
    this.argumentsOf(tool).earlier = earlier;
    this.#store.toolTab.value = 'Run';
    this.#store.showTool(tool.log);
  };

  async #loadDraft(tool: Tool, draft: Draft, loss: string): Promise<void> {
    const toolArguments = this.argumentsOf(tool);
    // A stored draft that has not been read yet would be lost too.
    if (!toolArguments.draft.peek()) await this.#restore(tool, toolArguments);
    // Once the form is on show this must not wait, or Run could come first and send the old arguments.
    const { enteredIn } = formKit() ?? (await formKit.load());
    const old = toolArguments.draft.peek();
    const isOwn = old && old !== toolArguments.loaded && JSON.stringify(old) !== JSON.stringify(draft);
    this.setDraft(tool, draft, isOwn && enteredIn(old) > 0 ? loss : undefined);
    toolArguments.loaded = draft;
    toolArguments.missing.value = [];
  }

  #offerUndo(tool: Tool, text: string, restore: Undo['restore']): void {
    const { undos } = this.argumentsOf(tool);
    undos.value = [...undos.peek(), { text, restore }].slice(-MOST_UNDOS);
  }

  /** Gives the set that had the name before. */
  async #putSet(tool: Tool, name: string, set: SavedSet | undefined): Promise<SavedSet | undefined> {
    const shown = this.argumentsOf(tool).sets;
    // Another DevTools window may have changed any of them.
    const withWhole = (stored: ArgumentSet, known: (SavedSet | undefined)[]): SavedSet =>
      known.find((one) => one?.name === stored.name && JSON.stringify(one.draft) === JSON.stringify(stored.draft)) ??
      stored;
    let previous: ArgumentSet | undefined;
    const { sets } = await this.#change(tool, (stored) => {
      previous = stored.sets.find((other) => other.name === name);
      if (set && !previous && stored.sets.length >= MOST_SETS)
        throw new Error(`A tool can have up to ${MOST_SETS} sets. Delete one, or save over it.`);
      const added = set ? [{ name, draft: set.draft, leftOut: set.leftOut }] : [];
      return { ...stored, sets: [...stored.sets.filter((other) => other !== previous), ...added] };
    });
    const known = shown.peek();
    shown.value = sets.map((stored) => withWhole(stored, [set, ...known]));
    return previous && withWhole(previous, known);
  }

  async #read(tool: Tool): Promise<StoredArguments> {
    const [kit, stored] = await Promise.all([formKit.load(), this.#store.platform.readStored(storageKey(tool))]);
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

  async #restore(tool: Tool, { draft, missing, sets }: ToolArguments): Promise<void> {
    // With no storage, as after an update of the extension, the form still works.
    const stored = await this.#read(tool).catch(() => undefined);
    const { emptyDraft } = await formKit.load();
    if (draft.peek()) return;
    sets.value = stored?.sets ?? [];
    missing.value = stored?.leftOut ?? [];
    draft.value = stored?.draft ?? emptyDraft();
  }

  async #storeDraft(tool: Tool, draft: Draft): Promise<void> {
    const safe = (await formKit.load()).storable(tool.inputSchema, draft, [], tool.passwords);
    const fits = JSON.stringify(safe).length <= LARGEST_STORED;
    await this.#change(tool, ({ version, sets }) => ({ version, sets, ...(fits && safe) }));
  }
}
