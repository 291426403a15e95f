import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber, plural } from '../../../../src/common/format.ts';
import { clip } from '../../../../src/common/text.ts';
import type { Position, ReportedExchange, TextReport } from '../../../../src/engine/mcp/check-text.ts';
import { ERA_NAMES } from '../../../../src/engine/mcp/checklist.ts';
import { meaningOfStatus } from '../../../../src/engine/mcp/codes.ts';
import { FRAMINGS } from '../../../../src/engine/mcp/read/framing.ts';
import { faultCounts, isRefused, STOPPED_AT_ERRORS, unlistedFaults } from '../../../../src/engine/mcp/report-words.ts';
import { Button } from '../../../components/button.tsx';
import { Icon } from '../../../components/icon.tsx';
import { Facts, Section, useShowMore } from '../../../components/parts.tsx';
import { FaultList } from '../fault-list.tsx';
import { MESSAGE_TITLES, MessageJson } from '../message-json.tsx';
import { ProtocolError, STATUSES, StatusTag } from '../status.tsx';

const STEP = 25;
/** With no more exchanges than this, each starts open. */
const FEW = 3;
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
  const { label, icon, tone, meaning } = STATUSES[verdict];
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
          <Icon name={icon} tone={tone} /> {label}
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
