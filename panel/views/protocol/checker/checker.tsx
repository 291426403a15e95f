import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { formatSize } from '../../../../src/common/format.ts';
import type { Position } from '../../../../src/engine/mcp/check-text.ts';
import { checklist } from '../../../../src/engine/mcp/checklist.ts';
import { Button, CopyButton } from '../../../components/button.tsx';
import { Split } from '../../../components/split.tsx';
import { PaneBar } from '../pane-bar.tsx';
import { EDITABLE_SIZE, useCheckerDraft } from './draft.ts';
import { ReportView } from './report-view.tsx';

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
