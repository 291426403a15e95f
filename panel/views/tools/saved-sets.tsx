import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Tool } from '../../../src/engine/model/types.ts';
import { IconButton } from '../../components/icon.tsx';
import { useLiveStore } from '../../store/store.ts';

function NameField({ initial, onDone }: { initial: string; onDone: (name?: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.select(), []);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const name = field.current?.value.trim();
    if (name) onDone(name);
  };
  return (
    <form class="cluster set-name" onSubmit={onSubmit}>
      <input ref={field} aria-label="Name of the set" placeholder="Name" defaultValue={initial} maxLength={60} />
      <button type="submit">Save</button>
      <IconButton icon="close" label="Do not save" onClick={() => onDone()} />
      <span class="muted">Fields that look like secrets are left out.</span>
    </form>
  );
}

/** Named arguments, kept for this origin and tool. */
export function SavedSets({ tool }: { tool: Tool }): VNode {
  const { argumentsOf, saveSet, setDraft } = useLiveStore();
  const { draft, sets } = argumentsOf(tool);
  const [chosen, setChosen] = useState<{ name: string; draft: unknown }>();
  const [isNaming, setNaming] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  // Once it is edited, the form no longer shows that set, and choosing the set again restores it.
  const shownName = chosen && chosen.draft === draft.value ? chosen.name : '';

  const store = (name: string, saved: typeof draft.value): void => {
    setNaming(false);
    setRefusal(undefined);
    saveSet(tool, name, saved).then(
      () => setChosen(saved && { name, draft: saved }),
      (error: Error) => setRefusal(`The browser did not save the set: ${error.message}`),
    );
  };
  const load = (name: string): void => {
    const set = sets.value.find((candidate) => candidate.name === name);
    setChosen(set);
    if (set) setDraft(tool, set.draft);
  };

  if (isNaming) {
    return (
      <NameField initial={chosen?.name ?? ''} onDone={(name) => (name ? store(name, draft.value) : setNaming(false))} />
    );
  }
  return (
    <>
      {sets.value.length > 0 && (
        <select
          class="sets"
          aria-label="Saved arguments"
          value={shownName}
          onChange={(event) => load(event.currentTarget.value)}
        >
          <option value="">Saved sets</option>
          {sets.value.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      {shownName && <IconButton icon="close" label="Delete this set" onClick={() => store(shownName, undefined)} />}
      <button type="button" class="plain" onClick={() => setNaming(true)}>
        Save as…
      </button>
      {refusal && <p class="notice error set-name">{refusal}</p>}
    </>
  );
}
