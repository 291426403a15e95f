import type { VNode } from 'preact';
import { formatDuration, formatTime } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { ABORTED } from '../../../src/engine/calls/story.ts';
import { meaningOfCode } from '../../../src/engine/mcp/codes.ts';
import type { LiveExchange } from '../../../src/engine/mcp/live-traffic.ts';
import { answerOf, durationOf, type Status } from '../../../src/engine/mcp/status.ts';
import type { Direction } from '../../../src/engine/mcp/types.ts';
import type { HttpEvidence } from '../../../src/events/events.ts';
import { Icon } from '../../components/icon.tsx';
import { hasWarning, isOwn } from './exchanges.ts';
import { MESSAGE_TITLES } from './message-json.tsx';
import { StatusTag } from './status.tsx';

export const DIRECTIONS: Record<Direction, { arrow: string; words: string }> = {
  'client-to-server': { arrow: '→', words: 'client to server' },
  'server-to-client': { arrow: '←', words: 'server to client' },
};

export function nameOf({ method, first }: LiveExchange): string {
  const isCall = first.kind === 'request' || first.kind === 'notification';
  return isCall && method ? clip(method, 100) : MESSAGE_TITLES[first.kind];
}

function summaryOf(exchange: LiveExchange): string {
  const error = answerOf(exchange)?.error;
  const cause = error && `${error.code ?? ''} ${meaningOfCode(error.code).name}`.trim();
  return clip([exchange.subject, cause].filter(Boolean).join(' · '));
}

function httpFaultOf({ status, failure }: HttpEvidence, outcome: Status): string | undefined {
  if (status >= 400) return `HTTP ${status}`;
  if (failure === ABORTED) return outcome === 'unchecked' ? 'aborted' : undefined;
  return status === 0 ? 'no HTTP response' : undefined;
}

interface Props {
  exchange: LiveExchange;
  status: Status;
  /** Given when there are several. */
  connection: number | undefined;
}

export function ExchangeLine({ exchange, status, connection }: Props): VNode {
  const { time, direction, http } = exchange.first.ref;
  const { arrow, words } = DIRECTIONS[direction];
  const isInside = exchange.parent && exchange.parent.tie !== 'refresh';
  const httpFault = http && httpFaultOf(http, status);
  const duration = durationOf(exchange);
  return (
    <>
      <span class="figure time">{formatTime(time)}</span>
      {connection && (
        <span class="tag" title={`Connection ${connection}`}>
          {connection}
        </span>
      )}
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
