import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { IconButton } from '../components/icon.tsx';
import { useStore } from '../store/store.ts';

export function RecordingButtons(): VNode {
  const { exportRecording, importRecording } = useStore();
  const picker = useRef<HTMLInputElement>(null);
  const importChosen = (input: HTMLInputElement): void => {
    const file = input.files?.[0];
    // Otherwise choosing the same file again would not count as a change.
    input.value = '';
    if (file) void importRecording(file);
  };
  return (
    <>
      <input ref={picker} type="file" hidden onChange={(event) => importChosen(event.currentTarget)} />
      <IconButton icon="import" label="Import" title="Import a recording" onClick={() => picker.current?.click()} />
      <IconButton
        icon="export"
        label="Export"
        title="Export the recording"
        onClick={() => void exportRecording(false)}
      />
      <IconButton
        icon="share"
        label="Export for sharing"
        title="Export for sharing, with placeholders for values, query strings and ids"
        onClick={() => void exportRecording(true)}
      />
    </>
  );
}
