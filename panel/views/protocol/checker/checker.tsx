import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { clip, formatNumber, formatSize, messageOf, plural } from '../../../../src/common/text.ts';
import { checkText, decodeUtf8, tooLarge } from '../../../../src/engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../../../src/engine/mcp/limits.ts';
import {
  checklist,
  ERA_NAMES,
  faultCounts,
  isRefused,
  type Position,
  type ReportedExchange,
  STOPPED_AT_ERRORS,
  type TextReport,
  unlistedFaults,
} from '../../../../src/engine/mcp/report.ts';
import { meaningOfStatus, STATUSES } from '../../../../src/engine/mcp/status.ts';
import { FRAMINGS } from '../../../../src/engine/mcp/types.ts';
import { Button, CopyButton, Icon } from '../../../components/button.tsx';
import { Banner, Facts, Section, useShowMore } from '../../../components/parts.tsx';
import { Split } from '../../../components/split.tsx';
import { viewState } from '../../../store/store.ts';
import { FaultList, MESSAGE_TITLES, MessageJson, PaneBar, ProtocolError, StatusTag } from '../parts.tsx';

const STEP = 25;
/** With no more exchanges than this, each starts open. */
const FEW = 3;
const VERDICT_ICONS = { ok: 'ok', 'tool-error': 'warning', 'protocol-error': 'error', invalid: 'close' } as const;
const LIST = new Intl.ListFormat('en-GB');

function Exchange({ exchange, startsOpen }: { exchange: ReportedExchange; startsOpen: boolean }): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const { method, subject, status, messages } = exchange;
  const [first] = messages;
  const title = MESSAGE_TITLES[first?.kind ?? 'unknown'];
  const name = !method ? title : first?.kind === 'result' ? `${title} to ${method}` : method;
  return (
    <details class="section checked" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{clip(name, 80)}</b> {clip(subject ?? '', 80)} <StatusTag status={status} />{' '}
        <span class="figure">line {first?.line}</span>
      </summary>
      {isOpen && (
        <div class="stack">
          {exchange.error && !startsOpen && <ProtocolError error={exchange.error} />}
          {messages.map(({ kind, json, line }, index) => (
            <MessageJson key={index} title={MESSAGE_TITLES[kind]} json={json} note={`line ${line}`} />
          ))}
        </div>
      )}
    </details>
  );
}

function Unlisted({ count }: { count: number }): VNode | null {
  return count > 0 ? <p class="muted">{formatNumber(count)} more are not listed.</p> : null;
}

function factsOf({ framing, http, eras, protocolVersion }: TextReport): Record<string, string | undefined> {
  const last = http.at(-1);
  return {
    'Framing removed': LIST.format(framing.map((kind) => FRAMINGS[kind])),
    'HTTP status': last && `${last.status}. ${meaningOfStatus(last.status)}`,
    'Content type': last?.contentType,
    'Rules applied': eras.map((era) => ERA_NAMES[era]).join('; '),
    Version: protocolVersion && clip(protocolVersion, 40),
  };
}

/** `reveal` shows a place in the text, where the text is on show. */
function ReportView({ report, reveal }: { report: TextReport; reveal?: (place: Position) => void }): VNode {
  const { verdict, counts, faults, exchanges, caveats, stopped } = report;
  const [faultsShown, moreFaults] = useShowMore(faults.length, STEP);
  const [exchangesShown, moreExchanges] = useShowMore(exchanges.length, STEP);
  const [tone, meaning] = STATUSES[verdict];
  const tally = [counts.messages > 0 && plural(counts.messages, 'message'), ...faultCounts(report)];
  const isFew = exchanges.length <= FEW;
  const placeOf = (place: Position): VNode | undefined => {
    const where = `Line ${place.line}, column ${place.column}`;
    if (stopped === 'size') return undefined;
    if (!reveal) return <span class="muted">{where}</span>;
    return <Button text={where} look="link" onClick={() => reveal(place)} />;
  };
  return (
    <div class="stack">
      <div class={`notice verdict ${tone}`} role="status" data-verdict={verdict}>
        <h2>
          <Icon name={VERDICT_ICONS[verdict]} tone={tone} /> {verdict.replace('-', ' ')}
        </h2>
        <span class="figure">{tally.filter(Boolean).join(' · ')}</span>
        <p>{isRefused(report) ? 'The text is past a limit, so it was not checked.' : meaning}</p>
      </div>
      {stopped === 'errors' && <p class="notice warning">{STOPPED_AT_ERRORS}</p>}
      {isFew && exchanges.map(({ error }, index) => error && <ProtocolError key={index} error={error} />)}
      <FaultList faults={faults.slice(0, faultsShown)} placeOf={placeOf} />
      {moreFaults || <Unlisted count={unlistedFaults(report)} />}
      {caveats.length > 0 && (
        <Section title="What this does not establish">
          <ul class="caveats">
            {caveats.map((caveat) => (
              <li key={caveat}>{caveat}</li>
            ))}
          </ul>
        </Section>
      )}
      <Facts facts={factsOf(report)} />
      {exchanges.slice(0, exchangesShown).map((exchange, index) => (
        <Exchange key={`${index} ${isFew}`} exchange={exchange} startsOpen={isFew} />
      ))}
      {moreExchanges || <Unlisted count={counts.exchanges - exchanges.length} />}
    </div>
  );
}

/** A longer text is kept out of the field, which would take seconds to lay it out, and is checked in a worker. */
const EDITABLE_SIZE = 200_000;

/** The checker's text and its report. They live only as long as the panel does, and are never stored or recorded. */
class CheckerDraft {
  readonly text = signal('');
  /** The report, or why there is none for a text that is not empty. */
  readonly outcome = signal<TextReport | string | undefined>(undefined);
  #worker: Worker | undefined;

  setText = (text: string): void => {
    if (text.length > TEXT_SIZE) return this.#show(text, tooLarge());
    if (text.length <= EDITABLE_SIZE) return this.#show(text, text.trim() === '' ? undefined : checkText(text));
    this.#show(text, 'Checking…');
    this.#worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    this.#worker.onmessage = ({ data }: MessageEvent<TextReport>) => this.#show(text, data);
    this.#worker.onerror = () => this.#show(text, 'The check could not finish. Try a part of the text.');
    this.#worker.postMessage(text);
  };

  setFile = async (file: File): Promise<void> => {
    if (file.size > TEXT_SIZE) return this.#show('', tooLarge());
    try {
      this.setText(decodeUtf8(await file.arrayBuffer()));
    } catch (error) {
      this.#show('', `Could not read ${file.name}: ${messageOf(error)}`);
    }
  };

  #show(text: string, outcome: TextReport | string | undefined): void {
    this.#worker?.terminate();
    this.text.value = text;
    this.outcome.value = outcome;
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
  const { text, outcome, setText, setFile } = useCheckerDraft();
  const field = useRef<HTMLTextAreaElement>(null);
  const isLong = text.value.length > EDITABLE_SIZE;
  const found = outcome.value;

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
        <Banner
          text={`This text is ${formatSize(text.value.length)}, so only its start is shown, and it cannot be edited. Paste again to replace it.`}
        />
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
  let detail = typeof found === 'string' ? <p role="status">{found}</p> : <Guide />;
  if (typeof found === 'object') detail = <ReportView report={found} reveal={isLong ? undefined : reveal} />;
  return (
    <div class="pane checker" onDragOver={claimDrop} onDrop={onDrop}>
      <PaneBar>
        <span class="spacer" />
        {typeof found === 'object' && <CopyButton label="Copy checklist" text={() => checklist(found)} />}
        {found && <Button text="Start over" look="plain" onClick={() => (setText(''), field.current?.focus())} />}
      </PaneBar>
      <Split name="checker" list={editor} detail={detail} />
    </div>
  );
}
