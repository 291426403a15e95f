import type { VNode } from 'preact';
import { digList } from '../../../src/common/json.ts';
import { clip, formatDuration, formatNumber, formatSize, formatTime } from '../../../src/common/text.ts';
import { callOf, type LiveExchange, type McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import { durationOf, meaningOfStatus, messagesOf, responseOf, STATUSES } from '../../../src/engine/mcp/status.ts';
import type { Message, Relation } from '../../../src/engine/mcp/types.ts';
import type { HttpEvidence } from '../../../src/events/events.ts';
import { Button, CloseButton } from '../../components/button.tsx';
import { SnapshotSection } from '../../components/json-tree.tsx';
import { ContentBlocks } from '../../components/mcp-content.tsx';
import { Facts, Section } from '../../components/parts.tsx';
import { useStore } from '../../store/store.ts';
import { isOwn, liveStatus, valueOfMessage } from './exchanges.ts';
import {
  ConnectionFacts,
  DIRECTIONS,
  FaultList,
  MESSAGE_TITLES,
  MessageJson,
  nameOf,
  ProtocolError,
  StatusTag,
} from './parts.tsx';

const LISTED_CHILDREN = 20;
/** What a child is to its parent. */
const RELATIONS: Record<Relation, string> = {
  progress: 'Progress of',
  cancellation: 'Cancels',
  subscription: 'Belongs to the subscription',
  retry: 'Brings the input for',
  refresh: 'First listing after',
  stream: 'Came in the response stream of',
  during: 'Came while the only call in flight was',
};

function ExchangeLink({ exchange }: { exchange: LiveExchange }): VNode {
  const { showMessage } = useStore();
  const { ref, root } = exchange.first;
  const text = `${nameOf(exchange)} ${clip(exchange.subject ?? '', 80)}`;
  return <Button text={text} look="link" onClick={() => showMessage(ref, root[0])} />;
}

function Related({ exchange: { parent, children = [] } }: { exchange: LiveExchange }): VNode | null {
  if (!parent && children.length === 0) return null;
  return (
    <Section title="Related">
      {parent && (
        <p>
          {RELATIONS[parent.relation]} <ExchangeLink exchange={parent.exchange} />
        </p>
      )}
      {children.length > LISTED_CHILDREN && (
        <p class="muted">The latest {`${LISTED_CHILDREN} of ${formatNumber(children.length)}`}:</p>
      )}
      {children.slice(-LISTED_CHILDREN).map((child) => (
        <p key={child.ordinal}>
          <span class="muted">{child.parent?.relation === 'retry' ? 'Retried as' : 'Followed by'}</span>{' '}
          <ExchangeLink exchange={child} />
        </p>
      ))}
    </Section>
  );
}

function Http({ http }: { http: HttpEvidence }): VNode {
  const credentials = [http.authorized && 'Authorization', http.session && 'Mcp-Session-Id'].filter(Boolean);
  const facts = {
    Request: `${http.verb} ${http.url}`,
    Status: (
      <>
        <b>{http.status || 'None'}</b> <span class="muted">{meaningOfStatus(http.status)}</span>
      </>
    ),
    'Content type': http.contentType,
    'Network error': http.failure,
    Body: http.bodyLost && 'DevTools did not keep it, so any messages in it are missing here.',
    'Version header': http.version,
    'Also used': credentials.length > 0 && `${credentials.join(' and ')} (values are never recorded)`,
  };
  return (
    <Section title="HTTP">
      <Facts facts={facts} />
    </Section>
  );
}

function Payload({ message: { kind, ref, partial } }: { message: Message<McpEvent> }): VNode {
  const { payload, direction, time } = ref;
  const title = MESSAGE_TITLES[kind];
  if (partial || payload.dropped) return <SnapshotSection title={title} snapshot={payload} />;
  const note = `${DIRECTIONS[direction].words} · ${formatTime(time)} · ${formatSize(payload.json.length)}`;
  return <MessageJson title={title} json={payload.json} note={note} />;
}

export function ExchangeDetail({ exchange }: { exchange: LiveExchange }): VNode {
  const { chosenMessage, showRow, shownModel } = useStore();
  const model = shownModel();
  const status = liveStatus(model, exchange);
  const [, meaning] = STATUSES[status];
  const { first, method, subject, connection } = exchange;
  const messages = messagesOf(exchange);
  const faults = messages.flatMap(({ kind, faults }) => faults.map((fault) => ({ ...fault, kind })));
  const answer = responseOf(exchange);
  const duration = durationOf(exchange);
  const call = method === 'tools/call' ? callOf(model, exchange) : undefined;
  return (
    <div class="stack" key={exchange.ordinal}>
      <div class="cluster">
        <h2>{`${nameOf(exchange)} ${clip(subject ?? '', 120)}`}</h2>
        <StatusTag status={status} />
        {duration !== undefined && <span class="figure">{formatDuration(duration)}</span>}
        {first.id !== undefined && <span class="figure">id {clip(JSON.stringify(first.id), 40)}</span>}
        {isOwn(exchange) && <span class="tag">sent by this panel</span>}
        <span class="spacer" />
        {call && <Button text="Show in Timeline" look="link" onClick={() => showRow(call)} />}
        <CloseButton label="Close details" onClick={() => (chosenMessage.value = undefined)} />
      </div>
      {status !== 'ok' && status !== 'notification' && <p class="muted">{meaning}</p>}
      {answer?.error && <ProtocolError error={answer.error} />}
      {answer?.outcome === 'tool-error' && (
        <div class="notice warning stack" data-testid="tool-error">
          <ContentBlocks blocks={digList(valueOfMessage(answer), 'result', 'content')} />
        </div>
      )}
      <FaultList faults={faults} placeOf={({ kind }) => <span class="muted">{MESSAGE_TITLES[kind]}</span>} />
      <Related exchange={exchange} />
      {messages.map((message, index) => (
        <Payload key={index} message={message} />
      ))}
      {first.ref.http && <Http http={first.ref.http} />}
      <ConnectionFacts connection={connection} />
    </div>
  );
}
