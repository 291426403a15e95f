import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/format.ts';
import { type LiveExchange, trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { messagesOf } from '../../../src/engine/mcp/status.ts';
import type { LogEvent } from '../../../src/events/events.ts';
import { Button } from '../../components/button.tsx';
import { EmptyState, FilterInput, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { type Store, useStore } from '../../store/store.ts';
import { ConnectionBar, numberConnections } from './connections.tsx';
import { ExchangeDetail } from './exchange-detail.tsx';
import { ExchangeLine } from './exchange-line.tsx';
import { isOwn, isProblem, liveStatus, searchFor } from './exchanges.ts';
import { PaneBar } from './pane-bar.tsx';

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
      <EmptyState title="No exchange matches the filter" state="filtered">
        <p>{FILTER_HINT}</p>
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
  const { exchanges } = trafficOf(model);
  const visible = showsOwn.value ? exchanges : exchanges.filter((exchange) => !isOwn(exchange));
  const connections = numberConnections(exchanges);
  const numbered = [...connections.values()];
  const only = numbered.find(({ connection }) => connection.key === connectionKey.value);
  const search = useComputed(() => searchFor(exchangeQuery.value));
  const [matches, problems, choice] = [search.value, onlyProblems.value, chosenMessage.value];
  const isFiltered = only !== undefined || problems || exchangeQuery.value !== '';
  const rows = !isFiltered
    ? visible
    : visible.filter((exchange) => {
        if (only && exchange.connection !== only.connection) return false;
        const status = liveStatus(model, exchange);
        return (!problems || isProblem(exchange, status)) && matches(exchange, status);
      });
  const selected = choice && rows.findLast((exchange) => isChosen(exchange, choice));
  const inView = (selected ?? rows.at(-1) ?? visible.at(-1))?.connection;
  const current = inView && connections.get(inView);

  const list =
    rows.length === 0 ? (
      <NoRows total={visible.length} own={exchanges.length - visible.length} />
    ) : (
      <VirtualList
        label="MCP exchanges"
        items={rows}
        keyOf={(exchange) => exchange.ordinal}
        selected={selected}
        onSelect={({ first }) => (chosenMessage.value = { event: first.ref.id, item: first.root[0] })}
        attributesOf={(exchange) => ({
          'data-exchange': exchange.method ?? '',
          'data-status': liveStatus(model, exchange),
        })}
        follow
      >
        {(exchange) => (
          <ExchangeLine
            exchange={exchange}
            status={liveStatus(model, exchange)}
            connection={connections.size > 1 ? connections.get(exchange.connection)?.number : undefined}
          />
        )}
      </VirtualList>
    );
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
      {current && <ConnectionBar all={numbered} current={only ?? current} />}
      {current && !recording.value && predatesDevTools(session.log.events) && (
        <p class="bar caption muted" data-testid="earlier-http">
          <span class="ellipsis" title={EARLIER}>
            {EARLIER}
          </span>
        </p>
      )}
      <Split
        name="protocol"
        onClose={() => (chosenMessage.value = undefined)}
        wide={52}
        narrow={38}
        list={list}
        detail={selected && current && <ExchangeDetail exchange={selected} numbered={current} />}
      />
    </>
  );
}
