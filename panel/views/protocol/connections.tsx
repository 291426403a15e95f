import type { VNode } from 'preact';
import { membersOf } from '../../../src/common/json.ts';
import { clip } from '../../../src/common/text.ts';
import type { LiveExchange, McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import type { Connection, Party } from '../../../src/engine/mcp/types.ts';
import { Facts, Section } from '../../components/parts.tsx';
import { useStore } from '../../store/store.ts';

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
