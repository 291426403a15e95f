import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { formatSize } from '../../../../src/common/format.ts';
import { messageOf } from '../../../../src/common/text.ts';
import { checkText, decodeUtf8, tooLarge } from '../../../../src/engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../../../src/engine/mcp/limits.ts';
import { checklist, type Position, type TextReport } from '../../../../src/engine/mcp/report.ts';
import { Button, CopyButton } from '../../../components/button.tsx';
import { Split } from '../../../components/split.tsx';
import { viewState } from '../../../store/store.ts';
import { PaneBar } from '../parts.tsx';
import { ReportView } from './report-view.tsx';

/** A longer text is kept out of the field, which would take seconds to lay it out, and is checked in a worker. */
const EDITABLE_SIZE = 200_000;

/** The checker's text and its report. They live only as long as the panel does, and are never stored or recorded. */
class CheckerDraft {
  readonly text = signal('');
  readonly report = signal<TextReport | undefined>(undefined);
  /** Why there is no report, for a text that is not empty. */
  readonly obstacle = signal<string | undefined>(undefined);
  #worker: Worker | undefined;

  setText = (next: string): void => {
    this.text.value = next;
    if (next.length <= EDITABLE_SIZE || next.length > TEXT_SIZE) {
      return this.#settle(next.length <= EDITABLE_SIZE && next.trim() === '' ? undefined : checkText(next));
    }
    this.#settle(undefined, 'Checking…');
    this.#worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    this.#worker.addEventListener('message', ({ data }: MessageEvent<TextReport>) => this.#settle(data));
    this.#worker.addEventListener('error', () =>
      this.#settle(undefined, 'The check could not finish. Try a part of the text.'),
    );
    this.#worker.postMessage(next);
  };

  setFile = async (file: File): Promise<void> => {
    if (file.size > TEXT_SIZE) {
      this.text.value = '';
      return this.#settle(tooLarge());
    }
    try {
      this.setText(decodeUtf8(await file.arrayBuffer()));
    } catch (error) {
      this.text.value = '';
      this.#settle(undefined, `Could not read ${file.name}: ${messageOf(error)}`);
    }
  };

  #settle(found: TextReport | undefined, why?: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.report.value = found;
    this.obstacle.value = why;
  }
}

const useCheckerDraft = viewState(() => new CheckerDraft());

const PREVIEW_SIZE = 4000;
const EXAMPLE = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"cart.add"}}
{"jsonrpc":"2.0","id":"1","result":{"content":[{"text":"Added"}]}}
`;

function Guide(): VNode {
  const { setText } = useCheckerDraft();
  return (
    <div class="stack muted guide">
      <p>
        Paste or drop one message or many: JSON, JSON Lines, an event stream, a client’s log, or a <code>curl</code>{' '}
        command with its output. Include the request, and its id and method are checked against the response.
      </p>
      <p>The text is checked here in the panel. It is never stored or sent anywhere.</p>
      <Button text="Try an example" onClick={() => setText(EXAMPLE)} />
    </div>
  );
}

/** Elsewhere in the panel, a dropped file is a recording. */
function claimDrop(event: DragEvent): void {
  event.preventDefault();
  event.stopPropagation();
}

export function Checker(): VNode {
  const { text, report, obstacle, setText, setFile } = useCheckerDraft();
  const field = useRef<HTMLTextAreaElement>(null);
  const isLong = text.value.length > EDITABLE_SIZE;
  const found = report.value;

  const onDrop = (event: DragEvent): void => {
    const file = event.dataTransfer?.files[0];
    const dropped = event.dataTransfer?.getData('text/plain');
    claimDrop(event);
    if (file) void setFile(file);
    else if (dropped) setText(dropped);
  };

  const onPaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData('text/plain') ?? '';
    if (!field.current || (!isLong && pasted.length <= EDITABLE_SIZE)) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = field.current;
    setText(isLong ? pasted : value.slice(0, selectionStart) + pasted + value.slice(selectionEnd));
  };

  /** Goes by line and column, because the field has its own line ends. */
  const reveal = ({ line, column }: Position): void => {
    if (!field.current) return;
    const lines = field.current.value.split('\n', line);
    const at = lines.slice(0, -1).reduce((sum, { length }) => sum + length + 1, column - 1);
    const token = /^\ufeff?(?:"[^"\n]*"|[\w.-]+|.)?/.exec(field.current.value.slice(at, at + 200))?.[0] ?? '';
    // Only a caret is scrolled into view on focus.
    field.current.setSelectionRange(at, at);
    field.current.focus();
    field.current.setSelectionRange(at, at + token.length);
  };

  const editor = (
    <>
      {isLong && (
        <p class="banner">
          This text is {formatSize(text.value.length)}, so only its start is shown, and it cannot be edited. Paste again
          to replace it.
        </p>
      )}
      <textarea
        ref={field}
        class="code"
        aria-label="Message"
        placeholder="Paste or drop MCP messages here"
        spellcheck={false}
        autocomplete="off"
        readOnly={isLong}
        value={isLong ? text.value.slice(0, PREVIEW_SIZE) : text.value}
        onPaste={onPaste}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </>
  );
  const detail = found ? (
    <ReportView report={found} reveal={isLong ? undefined : reveal} />
  ) : obstacle.value ? (
    <p role="status">{obstacle.value}</p>
  ) : (
    <Guide />
  );
  return (
    <div class="pane checker" onDragOver={claimDrop} onDrop={onDrop}>
      <PaneBar>
        <span class="spacer" />
        {found && <CopyButton label="Copy checklist" text={() => checklist(found)} />}
        {(found ?? obstacle.value) && (
          <Button text="Start over" look="plain" onClick={() => (setText(''), field.current?.focus())} />
        )}
      </PaneBar>
      <Split name="checker" wide={50} narrow={34} list={editor} detail={detail} />
    </div>
  );
}
