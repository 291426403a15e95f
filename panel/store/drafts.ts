import { signal } from '@preact/signals';
import { formatNumber } from '../../src/common/text.ts';
import type { Draft } from '../../src/engine/form/draft.ts';
import type { ArgumentSet, StoredArguments } from '../../src/engine/form/stored-arguments.ts';
import { valueOf } from '../../src/engine/model/snapshots.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { onDemand } from './on-demand.ts';
import type { Platform } from './platform.ts';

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

interface SavedSet extends ArgumentSet {
  /** With the fields that were left out of storage, for as long as this DevTools is open. */
  whole?: Draft;
}

type FormKit = typeof import('./form-kit.ts');
type Definition = Pick<Tool, 'inputSchema' | 'passwords'>;

/** What has been typed into one tool's form, and its saved sets. */
export class ToolArguments {
  /** Undefined until storage has been read. */
  readonly draft = signal<Draft>();
  /** The fields that were filled in when the draft was stored, and did not come back with it. */
  readonly missing = signal<string[]>([]);
  readonly sets = signal<SavedSet[]>([]);
  /** The latest last. */
  readonly undos = signal<Undo[]>([]);
  /** What says which fields are secret. Not the tool itself, which would keep a model that has been cleared. */
  definition: Definition = { inputSchema: undefined };
  /** The logged call that the draft was taken from, which the next run is compared with. */
  earlier?: CallRow;
  readonly #platform: Platform;
  readonly #key: string;
  readonly #restored: Promise<void>;
  /** The draft as it came from a set or a call. Until it is edited, replacing it loses nothing. */
  #loaded?: Draft;
  #storeTimer?: ReturnType<typeof setTimeout>;

  constructor(storageKey: string, platform: Platform) {
    this.#platform = platform;
    this.#key = storageKey;
    this.#restored = this.#restore();
  }

  /** `loss` says what the change threw away, if anything, and makes it one that can be undone. */
  set = (draft: Draft, loss?: string): void => {
    const old = this.draft.peek();
    if (loss && old) {
      this.#offerUndo(loss, () => {
        const isEdited = ![draft, this.#loaded].includes(this.draft.peek());
        this.missing.value = [];
        this.set(old, isEdited ? 'The edits made since were replaced.' : undefined);
      });
    }
    this.draft.value = draft;
    clearTimeout(this.#storeTimer);
    // The draft on screen does not depend on this, so full storage is no reason to interrupt typing.
    const store = (): void => void this.#storeDraft(draft).catch(() => undefined);
    this.#storeTimer = setTimeout(store, STORE_DELAY_MS);
  };

  /** A draft without the fields that look like secrets, other than those `kept`. */
  storable = (kit: FormKit, draft: Draft, kept: string[] = []): ReturnType<FormKit['storable']> =>
    kit.storable(this.definition.inputSchema, draft, kept, this.definition.passwords);

  loadSet = async ({ draft, whole, leftOut = [] }: SavedSet): Promise<void> => {
    await this.#load(whole ?? draft, 'A saved set replaced your arguments.');
    this.missing.value = whole ? [] : leftOut;
  };

  loadCall = async (call: CallRow): Promise<void> => {
    const draft = (await formKit.load()).draftFromValue(valueOf(call.input) ?? {});
    await this.#load(draft, 'A call’s input replaced your arguments.');
    this.earlier = call;
  };

  /** Fields that look like secrets are not stored, unless they are `kept`. Rejects past a limit, or if storage refuses. */
  saveSet = async (name: string, kept: string[]): Promise<void> => {
    const whole = this.draft.peek();
    if (!whole) return;
    const set = { name, ...this.storable(await formKit.load(), whole, kept) };
    if (JSON.stringify(set).length > LARGEST_STORED)
      throw new Error(
        `A set can take up to ${formatNumber(LARGEST_STORED)} characters of storage, and this one is larger.`,
      );
    const replaced = await this.#putSet(name, { ...set, whole });
    if (replaced) this.#offerUndo(`The set “${name}” was replaced.`, () => this.#putSet(name, replaced));
  };

  deleteSet = async (name: string): Promise<void> => {
    const deleted = await this.#putSet(name, undefined);
    if (deleted) this.#offerUndo(`The set “${name}” was deleted.`, () => this.#putSet(name, deleted));
  };

  undo = async (): Promise<void> => {
    const latest = this.undos.peek().at(-1);
    // Only once it has worked, so that a refusal by storage does not lose it after all.
    await latest?.restore();
    this.undos.value = this.undos.peek().filter((other) => other !== latest);
  };

  async #load(draft: Draft, loss: string): Promise<void> {
    // A stored draft that has not been read yet would be lost too.
    if (!this.draft.peek()) await this.#restored;
    // Once the form is on show this must not wait, or Run could come first and send the old arguments.
    const { enteredIn } = formKit() ?? (await formKit.load());
    const old = this.draft.peek();
    const isOwn = old && old !== this.#loaded && JSON.stringify(old) !== JSON.stringify(draft);
    this.set(draft, isOwn && enteredIn(old) > 0 ? loss : undefined);
    this.#loaded = draft;
    this.missing.value = [];
  }

  #offerUndo(text: string, restore: Undo['restore']): void {
    this.undos.value = [...this.undos.peek(), { text, restore }].slice(-MOST_UNDOS);
  }

  /** Gives the set that had the name before. */
  async #putSet(name: string, set: SavedSet | undefined): Promise<SavedSet | undefined> {
    // Another DevTools window may have changed any of them.
    const withWhole = (stored: ArgumentSet, known: (SavedSet | undefined)[]): SavedSet =>
      known.find((one) => one?.name === stored.name && JSON.stringify(one.draft) === JSON.stringify(stored.draft)) ??
      stored;
    let previous: ArgumentSet | undefined;
    const { sets } = await this.#change((stored) => {
      previous = stored.sets.find((other) => other.name === name);
      if (set && !previous && stored.sets.length >= MOST_SETS)
        throw new Error(`A tool can have up to ${MOST_SETS} sets. Delete one, or save over it.`);
      const added = set ? [{ name, draft: set.draft, leftOut: set.leftOut }] : [];
      return { ...stored, sets: [...stored.sets.filter((other) => other !== previous), ...added] };
    });
    const known = this.sets.peek();
    this.sets.value = sets.map((stored) => withWhole(stored, [set, ...known]));
    return previous && withWhole(previous, known);
  }

  async #read(): Promise<StoredArguments> {
    const [kit, stored] = await Promise.all([formKit.load(), this.#platform.readStored(this.#key)]);
    // Stored as text, because Chrome sorts the keys of a stored object.
    return kit.readStoredArguments(typeof stored === 'string' ? JSON.parse(stored) : undefined);
  }

  #change(change: (stored: StoredArguments) => StoredArguments): Promise<StoredArguments> {
    return navigator.locks.request(this.#key, async () => {
      const changed = change(await this.#read());
      await this.#platform.writeStored(this.#key, JSON.stringify(changed));
      return changed;
    });
  }

  async #restore(): Promise<void> {
    // With no storage, as after an update of the extension, the form still works.
    const stored = await this.#read().catch(() => undefined);
    const { emptyDraft } = await formKit.load();
    this.sets.value = stored?.sets ?? [];
    this.missing.value = stored?.leftOut ?? [];
    this.draft.value = stored?.draft ?? emptyDraft();
  }

  async #storeDraft(draft: Draft): Promise<void> {
    const safe = this.storable(await formKit.load(), draft);
    const fits = JSON.stringify(safe).length <= LARGEST_STORED;
    await this.#change(({ version, sets }) => ({ version, sets, ...(fits && safe) }));
  }
}
