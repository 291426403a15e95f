import './recording.css';
import type { VNode } from 'preact';
import { printable } from '../../src/common/escapes.ts';
import { Button } from '../components/button.tsx';
import { IconButton } from '../components/icon.tsx';
import type { OpenRecording } from '../store/log.ts';
import { useStore } from '../store/store.ts';

const DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

function Progress(): VNode | null {
  const { transfer } = useStore();
  if (!transfer.value) return null;
  const { label, share, cancel } = transfer.value;
  return (
    <div class="banner quiet" data-banner="progress">
      <span class="ellipsis">{label}…</span>
      <progress class="spacer" aria-label={label} value={share} />
      <Button text="Stop" look="plain" onClick={cancel} />
    </div>
  );
}

function Notice(): VNode | null {
  const { notice } = useStore();
  if (!notice.value) return null;
  const { isError, text, strings = [] } = notice.value;
  return (
    <div class={`banner ${isError ? 'failure' : 'quiet'}`} data-banner="transfer" role={isError ? 'alert' : 'status'}>
      <div>
        <p>{text}</p>
        {strings.length > 0 && (
          <ul class="stayed" aria-label="Text that stayed" tabIndex={0}>
            {strings.map((each) => (
              <li key={each}>{printable(each)}</li>
            ))}
          </ul>
        )}
      </div>
      <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = undefined)} />
    </div>
  );
}

function Opened({ name, header, problems }: OpenRecording): VNode {
  const { recording } = useStore();
  return (
    <>
      <div class="banner recording" data-banner="recording" role="status">
        <p class="ellipsis" title={`${name}, exported ${DATE.format(header.exportedAt)}`}>
          <b>Recording, read-only:</b> {name}
        </p>
        <Button text="Back to the live page" onClick={() => (recording.value = undefined)} />
      </div>
      {header.shared && (
        <div class="banner quiet" data-banner="shared">
          <p>Exported for sharing: its values are placeholders, so sizes are not the real ones.</p>
        </div>
      )}
      {problems.length > 0 && (
        <div class="banner" data-banner="damaged" role="alert">
          <p>{problems.join(' ')}</p>
        </div>
      )}
    </>
  );
}

export function RecordingBanners(): VNode {
  const { recording } = useStore();
  return (
    <>
      {recording.value && <Opened {...recording.value} />}
      <Progress />
      <Notice />
    </>
  );
}
