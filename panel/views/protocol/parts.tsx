import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { membersOf, parseJson } from '../../../src/common/json.ts';
import { clip } from '../../../src/common/text.ts';
import type { LiveExchange, McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import { type ExchangeStatus, meaningOfCode } from '../../../src/engine/mcp/status.ts';
import type { Connection, Direction, Fault, Message, Party } from '../../../src/engine/mcp/types.ts';
import { Button, CopyButton, Icon } from '../../components/button.tsx';
import { JsonTree } from '../../components/json-tree.tsx';
import { Facts, LongText, Section } from '../../components/parts.tsx';
import { PROTOCOL_PANES } from '../../store/navigation.ts';
import { useStore } from '../../store/store.ts';

/** The view's own toolbar: the choice of pane, then that pane's controls. */
export function PaneBar({ children }: { children?: ComponentChildren }): VNode {
  const { protocolPane } = useStore();
  return (
    <div class="bar protocol-bar">
      <div class="segments" role="group" aria-label="Protocol panes">
        {PROTOCOL_PANES.map((name) => (
          <Button
            text={name}
            key={name}
            aria-pressed={protocolPane.value === name}
            onClick={() => (protocolPane.value = name)}
          />
        ))}
      </div>
      {children}
    </div>
  );
}

export const EXCHANGE_STATUSES: Record<ExchangeStatus, { label: string; tone: string; meaning: string }> = {
  ok: { label: 'ok', tone: 'ok', meaning: 'It follows the protocol, and reports no error.' },
  'tool-error': {
    label: 'tool error',
    tone: 'warning',
    meaning: 'The protocol worked. The tool reported a failure with isError, which the model can read and act on.',
  },
  'protocol-error': {
    label: 'protocol error',
    tone: 'error',
    meaning: 'The request failed with a JSON-RPC error, so there is no result.',
  },
  invalid: {
    label: 'invalid',
    tone: 'error',
    meaning: 'It breaks the protocol, so the other side may drop it or misread it.',
  },
  'input-required': {
    label: 'input required',
    tone: 'muted',
    meaning: 'The server needs more. The client answers by sending the request again, under a new id.',
  },
  cancelled: { label: 'cancelled', tone: 'muted', meaning: 'It was withdrawn before any answer.' },
  pending: { label: 'no answer yet', tone: 'warning', meaning: 'No response has this id so far.' },
  unanswered: { label: 'unanswered', tone: 'error', meaning: 'Its page or its HTTP response ended with no answer.' },
  listening: { label: 'listening', tone: 'muted', meaning: 'A subscription stays open by design.' },
  stray: { label: 'stray', tone: 'warning', meaning: 'It answers no request that was seen.' },
  unchecked: {
    label: 'not checked',
    tone: 'muted',
    meaning: 'Its response was not captured whole, so what it said is not known.',
  },
  notification: { label: 'notification', tone: 'muted', meaning: 'It expects no answer.' },
};

export function StatusTag({ status }: { status: ExchangeStatus }): VNode {
  const { label, tone, meaning } = EXCHANGE_STATUSES[status];
  return (
    <span class={`tag ${tone} status-${status}`} title={meaning}>
      {label}
    </span>
  );
}

export function ProtocolError({ error }: { error: NonNullable<Message<unknown>['error']> }): VNode {
  const { name, explanation } = meaningOfCode(error.code);
  return (
    <div class="notice error" data-testid="protocol-error">
      <p>
        <b>
          {error.code} {name}.
        </b>{' '}
        {explanation}
      </p>
      <pre>{error.message}</pre>
    </div>
  );
}

interface FaultListProps<Item extends Fault> {
  faults: readonly Item[];
  /** Says where a fault is. */
  placeOf: (fault: Item) => ComponentChildren;
}

export function FaultList<Item extends Fault>({ faults, placeOf }: FaultListProps<Item>): VNode {
  return (
    <ul class="faults stack">
      {faults.map((fault, index) => (
        <li key={index} data-fault={fault.rule}>
          <Icon name={fault.severity} tone={fault.severity} />
          <div>
            <p>
              <span class="unseen">{fault.severity}: </span>
              <b>{fault.title}.</b> {placeOf(fault)}
            </p>
            {fault.detail && <p class="code muted">{fault.detail}</p>}
            <p>{fault.fix}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}

interface MessageJsonProps {
  title: string;
  json: string;
  /** Follows the title. */
  note?: ComponentChildren;
}

/** One message as a tree, or as its original text, which alone shows a repeated key or bad syntax. */
export function MessageJson({ title, json, note }: MessageJsonProps): VNode {
  const [isRaw, setRaw] = useState(false);
  const value = useMemo(() => parseJson(json), [json]);
  const aside = (
    <>
      <span class="muted">{note}</span>
      <span class="spacer" />
      {value !== undefined && (
        <Button text="Original text" look="chip" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)} />
      )}
      <CopyButton label={`Copy ${title.toLowerCase()}`} text={() => json} />
    </>
  );
  return (
    <Section title={title} aside={aside}>
      {isRaw || value === undefined ? <LongText text={json.trim()} /> : <JsonTree value={value} label={title} />}
    </Section>
  );
}

export const MESSAGE_TITLES = {
  request: 'Request',
  notification: 'Notification',
  result: 'Response',
  error: 'Response',
  unknown: 'Malformed message',
} as const;

export const DIRECTIONS: Record<Direction, { arrow: string; words: string }> = {
  'client-to-server': { arrow: '→', words: 'client to server' },
  'server-to-client': { arrow: '←', words: 'server to client' },
};

export function nameOf({ method, first }: LiveExchange): string {
  const isCall = first.kind === 'request' || first.kind === 'notification';
  return isCall && method ? clip(method, 100) : MESSAGE_TITLES[first.kind];
}

/** A connection, with its number in order of appearance and one of its messages. */
export interface NumberedConnection {
  connection: Connection;
  number: number;
  sample: McpEvent;
}

export function numberConnections(exchanges: readonly LiveExchange[]): Map<Connection, NumberedConnection> {
  const found = new Map<Connection, NumberedConnection>();
  for (const { connection, first } of exchanges) {
    if (!found.has(connection)) found.set(connection, { connection, number: found.size + 1, sample: first.ref });
  }
  return found;
}

export function transportOf({ http, stdio, connection }: McpEvent): string {
  if (http) return http.url;
  if (stdio) return connection;
  return `postMessage, ${connection.replace(/ in top$/, '').replace(' in top/', ' in frame ')}`;
}

/** Such as "tools (listChanged), logging". */
function capabilitiesOf({ capabilities }: Party): string | undefined {
  const named = Object.entries(capabilities ?? {}).map(([name, options]) => {
    const set = Object.entries(membersOf(options)).flatMap(([key, value]) => (value ? key : []));
    return set.length > 0 ? `${name} (${set.join(', ')})` : name;
  });
  return capabilities && (clip(named.join(', ')) || 'none');
}

function protocolOf({ era, version }: Connection): string | undefined {
  return [version && clip(version, 40), era && `${era} era`].filter(Boolean).join(', ') || undefined;
}

export function ConnectionFacts({ numbered: { connection, number, sample } }: { numbered: NumberedConnection }): VNode {
  const { client, server, instructions } = connection;
  const facts = {
    Transport: transportOf(sample),
    Protocol: protocolOf(connection) ?? 'Not known: no initialize or server/discover was seen to succeed',
    Client: client.name,
    'Client capabilities': capabilitiesOf(client),
    Server: server.name,
    'Server capabilities': capabilitiesOf(server),
    Instructions: instructions && clip(instructions, 1000),
  };
  return (
    <Section title={`Connection ${number}`}>
      <Facts facts={facts} />
    </Section>
  );
}

/** One line on the connection in view, and a choice among them when there are several. */
export function ConnectionBar({ all, current }: { all: NumberedConnection[]; current: NumberedConnection }): VNode {
  const { connectionKey } = useStore();
  const { client, server } = current.connection;
  const parts = [
    protocolOf(current.connection) ?? 'No handshake seen',
    (client.name ?? server.name) && `${client.name ?? 'client'} → ${server.name ?? 'server'}`,
    Object.keys(server.capabilities ?? {}).join(', '),
    transportOf(current.sample),
  ];
  const summary = clip(parts.filter(Boolean).join(' · '));
  return (
    <div class="bar caption connection-bar">
      {all.length > 1 && (
        <>
          <select
            aria-label="Connection"
            value={connectionKey.value}
            onChange={(event) => (connectionKey.value = event.currentTarget.value)}
          >
            <option value="">All {all.length} connections</option>
            {all.map(({ connection, number, sample }) => (
              <option key={connection.key} value={connection.key}>
                {number}: {transportOf(sample)} {clip(connection.version ?? '', 20)}
              </option>
            ))}
          </select>
          <span class="tag">{current.number}</span>
        </>
      )}
      <span class="ellipsis muted" title={summary} data-testid="connection">
        {summary}
      </span>
    </div>
  );
}
