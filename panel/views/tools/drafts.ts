import { type Signal, signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import { frameLabel } from '../../../src/engine/model/surface.ts';
import type { CallRow, Tool } from '../../../src/engine/model/types.ts';
import { toolKey } from '../../../src/events/digest.ts';
import type { Draft } from '../../../src/engine/form/draft.ts';
import type { ArgumentSet, StoredArguments } from '../../../src/engine/form/stored-arguments.ts';
import { showTool } from '../../store/navigation.ts';
import { onDemand } from '../../store/on-demand.ts';

/** A longer draft lasts only until DevTools closes, since storage is small and shared by every origin. */
const LARGEST_STORED_DRAFT = 50_000;
const STORE_DELAY_MS = 300;

const loadFormKit = (): Promise<typeof import('./form-kit.ts')> => import('./form-kit.ts');
export const formKit = onDemand(loadFormKit);

export const TOOL_TABS = ['Run', 'Schema', 'Calls'] as const;
export const toolTab = signal<(typeof TOOL_TABS)[number]>('Run');

export interface ToolArguments {
  /** Undefined until storage has been read. */
  draft: Signal<Draft | undefined>;
  sets: Signal<ArgumentSet[]>;
  /** The logged call that the draft was taken from, which the next run is compared with. */
  earlier?: CallRow;
  storeTimer?: ReturnType<typeof setTimeout>;
}

const known = new Map<string, ToolArguments>();

function storageKey({ document, name }: Tool): string {
  return `arguments ${document.origin} ${name}`;
}

async function readStored(tool: Tool): Promise<StoredArguments> {
  const key = storageKey(tool);
  const [{ readStoredArguments }, stored] = await Promise.all([loadFormKit(), browser.storage.local.get(key)]);
  // Stored as text, because Chrome sorts the keys of a stored object.
  return readStoredArguments(typeof stored[key] === 'string' ? JSON.parse(stored[key]) : undefined);
}

function changeStored(tool: Tool, change: (stored: StoredArguments) => StoredArguments): Promise<StoredArguments> {
  return navigator.locks.request(storageKey(tool), async () => {
    const changed = change(await readStored(tool));
    await browser.storage.local.set({ [storageKey(tool)]: JSON.stringify(changed) });
    return changed;
  });
}

async function restore(tool: Tool, { draft, sets }: ToolArguments): Promise<void> {
  // With no storage, as after an update of the extension, the form still works.
  const stored = await readStored(tool).catch(() => undefined);
  const { emptyDraft } = await loadFormKit();
  draft.value ??= stored?.draft ?? emptyDraft();
  sets.value = stored?.sets ?? [];
}

/** The same for a tool after it is registered again, or its page or frame reloads. */
export function argumentsOf(tool: Tool): ToolArguments {
  const key = `${tool.document.origin} ${frameLabel(tool.document)} ${toolKey(tool.ref)}`;
  let found = known.get(key);
  if (!found) {
    found = { draft: signal(undefined), sets: signal([]) };
    known.set(key, found);
    void restore(tool, found);
  }
  return found;
}

async function storeDraft(tool: Tool, draft: Draft): Promise<void> {
  const safe = (await loadFormKit()).withoutSecrets(tool.inputSchema, draft);
  const fits = JSON.stringify(safe).length <= LARGEST_STORED_DRAFT;
  await changeStored(tool, (stored) => ({ ...stored, draft: fits ? safe : undefined }));
}

export function setDraft(tool: Tool, draft: Draft): void {
  const toolArguments = argumentsOf(tool);
  toolArguments.draft.value = draft;
  clearTimeout(toolArguments.storeTimer);
  // The draft on screen does not depend on this, so full storage is no reason to interrupt typing.
  toolArguments.storeTimer = setTimeout(() => void storeDraft(tool, draft).catch(() => undefined), STORE_DELAY_MS);
}

/** Saves a set under this name or, with no draft, deletes it. Rejects if storage refuses. */
export async function saveSet(tool: Tool, name: string, draft: Draft | undefined): Promise<void> {
  const { withoutSecrets } = await loadFormKit();
  const added = draft ? [{ name, draft: withoutSecrets(tool.inputSchema, draft) }] : [];
  const { sets } = await changeStored(tool, (stored) => ({
    ...stored,
    sets: [...stored.sets.filter((set) => set.name !== name), ...added],
  }));
  argumentsOf(tool).sets.value = sets;
}

export async function editAndRun(tool: Tool, input: unknown, earlier: CallRow): Promise<void> {
  setDraft(tool, (await loadFormKit()).draftFromValue(input));
  argumentsOf(tool).earlier = earlier;
  toolTab.value = 'Run';
  showTool(tool.log);
}
