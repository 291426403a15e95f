import type { VNode } from 'preact';
import { useFilePicker } from '../components/button.tsx';
import { IconButton } from '../components/icon.tsx';
import { useStore } from '../store/store.ts';

export function RecordingButtons(): VNode {
  const { exportRecording, importRecording } = useStore();
  const [picker, pick] = useFilePicker(importRecording);
  return (
    <>
      {picker}
      <IconButton icon="import" label="Import" title="Import a recording" onClick={pick} />
      <IconButton
        icon="export"
        label="Export"
        title="Export the recording"
        onClick={() => void exportRecording(false)}
      />
      <IconButton
        icon="share"
        label="Export for sharing"
        title="Export for sharing, with placeholders for all but the names and schema keys of tools"
        onClick={() => void exportRecording(true)}
      />
    </>
  );
}
