// The ways in which a log comes into the panel and leaves it.
import type { VNode } from 'preact';
import { version } from '../../manifest.json';
import { printable } from '../../src/common/escapes.ts';
import type { Audience, ReportSubject } from '../../src/engine/recording/bug-report.ts';
import { Button, CopyButton, IconButton, useFilePicker } from '../components/button.tsx';
import { Banner } from '../components/parts.tsx';
import type { Notice, OpenRecording } from '../store/log.ts';
import { useStore } from '../store/store.ts';
import type { Transfer } from '../store/transfers.ts';
import './recording.css';

/** Opens a file that is dropped anywhere on the panel, unless something under it takes the drop first. */
export function acceptDroppedRecordings(importRecording: (file: File) => Promise<void>): void {
  const mark = (isOver: boolean): boolean => document.body.classList.toggle('dropping', isOver);
  const isOurs = (event: DragEvent): boolean =>
    !event.defaultPrevented && event.dataTransfer?.types.includes('Files') === true;

  addEventListener('dragover', () => mark(false), { capture: true });
  addEventListener('dragleave', () => mark(false), { capture: true });
  addEventListener('drop', () => mark(false), { capture: true });
  addEventListener('dragover', (event) => mark(isOurs(event)) && event.preventDefault());
  addEventListener('drop', (event) => {
    const file = isOurs(event) ? event.dataTransfer?.files[0] : undefined;
    if (!file) return;
    event.preventDefault();
    void importRecording(file);
  });
}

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

const SHARED = 'Exported for sharing: its values are placeholders, so sizes are not the real ones.';
const DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

function Progress({ label, share, cancel }: Transfer): VNode {
  return (
    <div class="banner quiet" data-banner="progress">
      <span class="ellipsis">{label}…</span>
      <progress class="spacer" aria-label={label} value={share} />
      <Button text="Stop" look="plain" onClick={cancel} />
    </div>
  );
}

function NoticeBanner({ isError, text, strings = [] }: Notice): VNode {
  const { notice } = useStore();
  const tone = isError ? ({ look: 'failure', role: 'alert' } as const) : ({ look: 'quiet', role: 'status' } as const);
  return (
    <Banner name="transfer" text={text} {...tone} onClose={() => (notice.value = undefined)}>
      {strings.length > 0 && (
        <ul class="stayed" aria-label="Text that stayed" tabIndex={0}>
          {strings.map((each) => (
            <li key={each}>{printable(each)}</li>
          ))}
        </ul>
      )}
    </Banner>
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
      {header.shared && <Banner name="shared" look="quiet" text={SHARED} />}
      {problems.length > 0 && <Banner name="damaged" role="alert" text={problems.join(' ')} />}
    </>
  );
}

export function RecordingBanners(): VNode {
  const { notice, recording, transfer } = useStore();
  return (
    <>
      {recording.value && <Opened {...recording.value} />}
      {transfer.value && <Progress {...transfer.value} />}
      {notice.value && <NoticeBanner {...notice.value} />}
    </>
  );
}

export function BugReportButton({ subject }: { subject: ReportSubject }): VNode {
  const { recording, shownLog } = useStore();
  const write = async (audience: Audience): Promise<string> => {
    const log = shownLog();
    // A recording does not say which browser it was made in.
    const browser = recording.value ? undefined : /Chrome\/\d+/.exec(navigator.userAgent)?.[0].replace('/', ' ');
    const { bugReport } = await import('../../src/engine/recording/bug-report.ts');
    return bugReport(log, subject, { 'WebMCP Lens': version, Browser: browser }, audience);
  };
  return (
    <>
      <CopyButton
        label="Copy as bug report"
        title="Markdown for a public issue, with placeholders for values as in Export for sharing"
        text={() => write('public')}
      />
      <CopyButton
        label="Copy for the team"
        title="The same bug report with its values, and with passwords, keys and tokens masked"
        text={() => write('team')}
      />
    </>
  );
}
