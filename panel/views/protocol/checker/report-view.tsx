import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber, plural } from '../../../../src/common/format.ts';
import { clip } from '../../../../src/common/text.ts';
import {
  ERA_NAMES,
  faultCounts,
  isRefused,
  type Position,
  type ReportedExchange,
  STOPPED_AT_ERRORS,
  type TextReport,
  unlistedFaults,
} from '../../../../src/engine/mcp/report.ts';
import { meaningOfStatus } from '../../../../src/engine/mcp/status.ts';
import { FRAMINGS } from '../../../../src/engine/mcp/types.ts';
import { Button } from '../../../components/button.tsx';
import { Icon } from '../../../components/icon.tsx';
import { Facts, Section, useShowMore } from '../../../components/parts.tsx';
import { EXCHANGE_STATUSES, FaultList, MESSAGE_TITLES, MessageJson, ProtocolError, StatusTag } from '../parts.tsx';

const STEP = 25;
/** With no more exchanges than this, each starts open. */
const FEW = 3;
const VERDICT_ICONS = { ok: 'ok', 'tool-error': 'warning', 'protocol-error': 'error', invalid: 'close' } as const;
const LIST = new Intl.ListFormat('en-GB');

function Exchange({ exchange, startsOpen }: { exchange: ReportedExchange; startsOpen: boolean }): VNode {
  const [toggled, setToggled] = useState<boolean>();
  const isOpen = toggled ?? startsOpen;
  const { method, subject, status, messages } = exchange;
  const [first] = messages;
  const title = MESSAGE_TITLES[first?.kind ?? 'unknown'];
  const name = !method ? title : first?.kind === 'result' ? `${title} to ${method}` : method;
  return (
    <details class="section checked" open={isOpen} onToggle={(event) => setToggled(event.currentTarget.open)}>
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
export function ReportView({ report, reveal }: { report: TextReport; reveal?: (place: Position) => void }): VNode {
  const { verdict, counts, faults, exchanges, caveats, stopped } = report;
  const [faultsShown, moreFaults] = useShowMore(faults.length, STEP);
  const [exchangesShown, moreExchanges] = useShowMore(exchanges.length, STEP);
  const { label, tone, meaning } = EXCHANGE_STATUSES[verdict];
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
          <Icon name={VERDICT_ICONS[verdict]} tone={tone} /> {label}
        </h2>
        <span class="figure">{tally.filter(Boolean).join(' · ')}</span>
        <p>{isRefused(report) ? 'The text is past a limit, so it was not checked.' : meaning}</p>
      </div>
      {stopped === 'errors' && <p class="notice warning">{STOPPED_AT_ERRORS}</p>}
      {isFew && exchanges.map(({ error }, index) => error && <ProtocolError key={index} error={error} />)}
      {faults.length > 0 && <FaultList faults={faults.slice(0, faultsShown)} placeOf={placeOf} />}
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
