import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { clip, messageOf } from '../../../src/common/text.ts';
import { Button, CloseButton } from '../../components/button.tsx';
import { onEscape } from '../../components/keyboard.ts';
import { Alert, Checkbox } from '../../components/parts.tsx';
import { formKit, type ToolArguments } from '../../store/drafts.ts';

interface NameProps {
  initial: string;
  /** The fields that look like secrets. */
  secrets: string[];
  onSave: (name: string, kept: string[]) => void;
  onClose: () => void;
}

function NameField({ initial, secrets, onSave, onClose }: NameProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const [kept, setKept] = useState<string[]>([]);
  useLayoutEffect(() => {
    field.current?.select();
    form.current?.scrollIntoView({ block: 'nearest' });
  }, []);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    const name = field.current?.value.trim();
    if (name) onSave(name, kept);
  };
  return (
    <form ref={form} class="cluster full-row" data-own-keys onSubmit={onSubmit} onKeyDown={onEscape(onClose)}>
      <input
        ref={field}
        aria-label="Name of the set"
        placeholder="Name"
        defaultValue={initial}
        maxLength={60}
        required
      />
      <Button text="Save" type="submit" />
      <CloseButton label="Do not save" onClick={onClose} />
      {secrets.length > 0 && (
        <div class="cluster full-row" role="group" aria-label="Fields that look like secrets">
          <span class="muted full-row">These look like secrets, so the set loses them when DevTools closes.</span>
          {secrets.map((name) => (
            <Checkbox
              key={name}
              checked={kept.includes(name)}
              onChange={(keeps) => setKept(keeps ? [...kept, name] : kept.filter((other) => other !== name))}
            >
              Keep <code>{clip(name, 40)}</code>
            </Checkbox>
          ))}
        </div>
      )}
    </form>
  );
}

/** Named arguments, kept for this origin and tool, and the way back from whatever replaced some. */
export function SavedSets({ toolArguments }: { toolArguments: ToolArguments }): VNode {
  const { draft, sets, undos, deleteSet, loadSet, saveSet, storable, undo } = toolArguments;
  const saveAs = useRef<HTMLButtonElement>(null);
  const [chosen, setChosen] = useState('');
  const [isNaming, setNaming] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const kit = formKit();
  const secrets = useMemo(
    () => (isNaming && kit && draft.value && storable(kit, draft.value).leftOut) || [],
    [isNaming, draft.value],
  );
  // Once the form or the set has changed, the form no longer shows that set, and choosing it again restores it.
  const shown = sets.value.find((set) => set.name === chosen && (set.whole ?? set.draft) === draft.value);
  const latestUndo = undos.value.at(-1);
  const dismiss = (): unknown => (undos.value = []);

  const attempt = (change: Promise<unknown>): void => {
    setRefusal(undefined);
    change.catch((error) => setRefusal(`The sets were not changed. ${messageOf(error)}`));
  };
  const save = async (name: string, kept: string[]): Promise<void> => {
    await saveSet(name, kept);
    setChosen(name);
    setNaming(false);
  };
  const remove = (name: string): void => {
    saveAs.current?.focus();
    attempt(deleteSet(name));
  };
  const load = (name: string): void => {
    const set = sets.value.find((candidate) => candidate.name === name);
    // Not until it has loaded, or the list would jump back to its heading under the arrow keys.
    if (set) void loadSet(set).then(() => setChosen(name));
    else setChosen('');
  };

  return (
    <>
      {sets.value.length > 0 && (
        <select
          class="sets"
          aria-label="Saved arguments"
          value={shown?.name ?? ''}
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
      {shown && <CloseButton label="Delete this set" onClick={() => remove(shown.name)} />}
      <Button ref={saveAs} text="Save as…" look="plain" aria-expanded={isNaming} onClick={() => setNaming(!isNaming)} />
      {isNaming && (
        <NameField
          initial={chosen}
          secrets={secrets}
          onSave={(name, kept) => attempt(save(name, kept))}
          onClose={() => setNaming(false)}
        />
      )}
      <Alert text={refusal} look="notice error full-row" />
      {latestUndo && (
        <div class="notice cluster full-row undo" onKeyDown={onEscape(dismiss)}>
          <span class="spacer" role="status">
            {latestUndo.text}
          </span>
          <Button text="Undo" look="plain" onClick={() => attempt(undo())} />
          <CloseButton label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </>
  );
}
