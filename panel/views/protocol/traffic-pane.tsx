import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { clip, formatDuration, formatNumber, formatTime, plural } from '../../../src/common/text.ts';
import { ABORTED } from '../../../src/engine/calls/story.ts';
import { type LiveExchange, trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import {
  durationOf,
  type ExchangeStatus,
  meaningOfCode,
  messagesOf,
  responseOf,
} from '../../../src/engine/mcp/status.ts';
import type { HttpEvidence, LogEvent } from '../../../src/events/events.ts';
import { Button, Icon } from '../../components/button.tsx';
import { EmptyState, FilterInput, Tag, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { type Store, useStore } from '../../store/store.ts';
import { ExchangeDetail } from './exchange-detail.tsx';
import { hasWarning, isOwn, isProblem, liveStatus, searchFor } from './exchanges.ts';
import { ConnectionBar, DIRECTIONS, nameOf, PaneBar, StatusTag } from './parts.tsx';

function summaryOf(exchange: LiveExchange): string {
  const error = responseOf(exchange)?.error;
  const cause = error && `${error.code ?? ''} ${meaningOfCode(error.code).name}`.trim();
  return clip([exchange.subject, cause].filter(Boolean).join(' · '));
}

function httpFaultOf({ status, failure }: HttpEvidence, outcome: ExchangeStatus): string | undefined {
  if (status >= 400) return `HTTP ${status}`;
  if (failure === ABORTED) return outcome === 'unchecked' ? 'aborted' : undefined;
  return status === 0 ? 'no HTTP response' : undefined;
}

type Props = { exchange: LiveExchange; status: ExchangeStatus; showsConnection: boolean };

function ExchangeLine({ exchange, status, showsConnection }: Props): VNode {
  const { number } = exchange.connection;
  const { time, direction, http } = exchange.first.ref;
  const { arrow, words } = DIRECTIONS[direction];
  const isInside = exchange.parent && exchange.parent.relation !== 'refresh';
  const httpFault = http && httpFaultOf(http, status);
  const duration = durationOf(exchange);
  return (
    <>
      <span class="figure time">{formatTime(time)}</span>
      {showsConnection && <Tag text={number} title={`Connection ${number}`} />}
      <span class={isInside ? 'muted tied' : 'muted'} role="img" aria-label={words} title={words}>
        {arrow}
      </span>
      <span class="name ellipsis">{nameOf(exchange)}</span>
      <span class="summary ellipsis">{summaryOf(exchange)}</span>
      {isOwn(exchange) && <span class="tag">this panel</span>}
      {httpFault && <span class="tag">{httpFault}</span>}
      {hasWarning(exchange) && status !== 'stray' && (
        <span role="img" aria-label="Has a warning" title="Has a warning">
          <Icon name="warning" tone="warning" />
        </span>
      )}
      {status !== 'notification' && <StatusTag status={status} />}
      {(duration !== undefined || status !== 'notification') && (
        <span class="figure duration">{duration === undefined ? '' : formatDuration(duration)}</span>
      )}
    </>
  );
}

const FILTER_HINT = 'Searches methods and payloads. Also status:invalid, status:tool-error, and - to exclude.';
const EARLIER = 'HTTP exchanges from before DevTools opened are missing. Reload the page to see them.';
/** A page that loads while DevTools is open connects sooner than this. */
const CONNECTS_MS = 1000;

function predatesDevTools(events: readonly LogEvent[]): boolean {
  const opened = events.find((event) => event.type === 'document-opened' && event.top);
  return opened?.type === 'document-opened' && opened.time - opened.shownAt > CONNECTS_MS;
}

function NoRows({ total, own }: { total: number; own: number }): VNode {
  const { clearExchangeFilters, recording } = useStore();
  if (total > 0) {
    return (
      <EmptyState title="No exchange matches the filter" text={FILTER_HINT} state="filtered">
        <Button text="Show all exchanges" onClick={clearExchangeFilters} />
      </EmptyState>
    );
  }
  return (
    <EmptyState title={recording.value ? 'This recording has no MCP traffic' : 'No MCP traffic yet'} state="no-traffic">
      <p>
        Messages appear here when a client talks to the page over MCP-B’s postMessage transport, or when the page calls
        an MCP server over HTTP. An HTTP request appears once its response has ended, so an open stream is not shown.
        {!recording.value && ` ${EARLIER}`}
      </p>
      <p>
        Native WebMCP sends no messages: its calls are in the Timeline. For a message from anywhere else, choose “Check
        a message”.
      </p>
      {own > 0 && <p>Hidden: {plural(own, 'request')} from this panel.</p>}
    </EmptyState>
  );
}

function isChosen(exchange: LiveExchange, { event, item }: NonNullable<Store['chosenMessage']['value']>): boolean {
  return messagesOf(exchange).some(({ ref, root }) => ref.id === event && (item === undefined || root[0] === item));
}

export function TrafficPane(): VNode {
  const { chosenMessage, connectionKey, exchangeQuery, onlyProblems, recording, session, shownModel, showsOwn } =
    useStore();
  const model = shownModel();
  const { exchanges, connections } = trafficOf(model);
  const visible = showsOwn.value ? exchanges : exchanges.filter((exchange) => !isOwn(exchange));
  const only = connections.find(({ key }) => key === connectionKey.value);
  const search = useComputed(() => searchFor(exchangeQuery.value));
  const [matches, problems, choice] = [search.value, onlyProblems.value, chosenMessage.value];
  const isShown = (exchange: LiveExchange): boolean => {
    if (only && exchange.connection !== only) return false;
    const status = liveStatus(model, exchange);
    return (!problems || isProblem(exchange, status)) && matches(exchange, status);
  };
  const rows = only || problems || exchangeQuery.value !== '' ? visible.filter(isShown) : visible;
  const selected = choice && rows.findLast((exchange) => isChosen(exchange, choice));
  const current = (selected ?? rows.at(-1) ?? visible.at(-1))?.connection;

  const list = (
    <VirtualList
      label="MCP exchanges"
      items={rows}
      empty={<NoRows total={visible.length} own={exchanges.length - visible.length} />}
      keyOf={(exchange) => exchange.ordinal}
      selected={selected}
      onSelect={({ first }) => (chosenMessage.value = { event: first.ref.id, item: first.root[0] })}
      attributesOf={(row) => ({ 'data-exchange': row.method ?? '', 'data-status': liveStatus(model, row) })}
      follow
    >
      {(row) => (
        <ExchangeLine exchange={row} status={liveStatus(model, row)} showsConnection={connections.length > 1} />
      )}
    </VirtualList>
  );
  const detail = selected && <ExchangeDetail exchange={selected} />;
  return (
    <>
      <PaneBar>
        <FilterInput query={exchangeQuery} hint={FILTER_HINT} />
        <Toggle text="Problems" on={onlyProblems} title="Only errors, warnings and requests with no answer" />
        <Toggle text="Own" on={showsOwn} title="Also show the requests that this panel sent" />
        <span class="figure" data-testid="shown">
          {formatNumber(rows.length)} of {formatNumber(visible.length)}
        </span>
      </PaneBar>
      {current && <ConnectionBar all={connections} current={only ?? current} />}
      {current && !recording.value && predatesDevTools(session.log.events) && (
        <p class="bar caption muted" data-testid="earlier-http">
          <span class="ellipsis" title={EARLIER}>
            {EARLIER}
          </span>
        </p>
      )}
      <Split name="protocol" onClose={() => (chosenMessage.value = undefined)} list={list} detail={detail} />
    </>
  );
}
