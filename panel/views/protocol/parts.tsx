import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { membersOf, parseJson } from '../../../src/common/json.ts';
import { clip } from '../../../src/common/text.ts';
import type { Fault } from '../../../src/engine/mcp/faults.ts';
import type { LiveExchange } from '../../../src/engine/mcp/live-traffic.ts';
import { type ExchangeStatus, isCall, meaningOfCode, STATUSES } from '../../../src/engine/mcp/status.ts';
import type { Connection, Direction, Message, Party } from '../../../src/engine/mcp/types.ts';
import { Button, CopyButton, Icon } from '../../components/button.tsx';
import { JsonTree } from '../../components/json-tree.tsx';
import { Facts, LongText, Section, Segments, Tag } from '../../components/parts.tsx';
import { PROTOCOL_PANES } from '../../store/navigation.ts';
import { useStore } from '../../store/store.ts';

/** The view's own toolbar: the choice of pane, then that pane's controls. */
export function PaneBar({ children }: { children?: ComponentChildren }): VNode {
  const { protocolPane } = useStore();
  const choose = (name: typeof protocolPane.value): unknown => (protocolPane.value = name);
  return (
    <div class="bar protocol-bar">
      <Segments label="Protocol panes" names={PROTOCOL_PANES} current={protocolPane.value} onChoose={choose} />
      {children}
    </div>
  );
}

const LABELS: Partial<Record<ExchangeStatus, string>> = { pending: 'no answer yet', unchecked: 'not checked' };

export function StatusTag({ status }: { status: ExchangeStatus }): VNode {
  const [tone, meaning] = STATUSES[status];
  return <Tag text={LABELS[status] ?? status.replace('-', ' ')} look={`${tone} status-${status}`} title={meaning} />;
}

export function ProtocolError({ error }: { error: NonNullable<Message<unknown>['error']> }): VNode {
  const { name, explanation } = meaningOfCode(error.code);
  return (
    <div class="notice error" data-testid="protocol-error">
      <p>
        <b>{`${error.code ?? ''} ${name}.`}</b> {explanation}
      </p>
      <pre>{error.message}</pre>
    </div>
  );
}

interface FaultListProps<Item extends Fault> {
  faults: readonly Item[];
  /** Says where a fault is. */
  placeOf?: (fault: Item) => ComponentChildren;
}

export function FaultList<Item extends Fault>({ faults, placeOf }: FaultListProps<Item>): VNode | null {
  if (faults.length === 0) return null;
  return (
    <ul class="faults stack">
      {faults.map((fault, index) => (
        <li key={index} data-fault={fault.rule}>
          <Icon name={fault.severity} tone={fault.severity} />
          <div>
            <p>
              <span class="unseen">{fault.severity}: </span>
              <b>{fault.title}.</b> {placeOf?.(fault)}
            </p>
            {fault.detail && <p class="code muted">{fault.detail}</p>}
            <p>{fault.fix}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** One message as a tree, or as its original text, which alone shows a repeated key or bad syntax. */
export function MessageJson({ title, json, note }: { title: string; json: string; note: string }): VNode {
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
  return isCall(first) && method ? clip(method, 100) : MESSAGE_TITLES[first.kind];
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

export function ConnectionFacts({ connection }: { connection: Connection }): VNode {
  const { number, transport, client, server, instructions } = connection;
  const facts = {
    Transport: transport,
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
export function ConnectionBar({ all, current }: { all: Connection[]; current: Connection }): VNode {
  const { connectionKey } = useStore();
  const { client, server } = current;
  const parts = [
    protocolOf(current) ?? 'No handshake seen',
    (client.name ?? server.name) && `${client.name ?? 'client'} → ${server.name ?? 'server'}`,
    Object.keys(server.capabilities ?? {}).join(', '),
    current.transport,
  ];
  const summary = clip(parts.filter(Boolean).join(' · '));
  return (
    <div class="bar caption connection-bar">
      {all.length > 1 && (
        <select
          aria-label="Connection"
          value={connectionKey.value}
          onChange={(event) => (connectionKey.value = event.currentTarget.value)}
        >
          <option value="">All {all.length} connections</option>
          {all.map(({ key, number, transport, version = '' }) => (
            <option key={key} value={key}>{`${number}: ${transport} ${clip(version, 20)}`}</option>
          ))}
        </select>
      )}
      {all.length > 1 && <Tag text={current.number} />}
      <span class="ellipsis muted" title={summary} data-testid="connection">
        {summary}
      </span>
    </div>
  );
}
