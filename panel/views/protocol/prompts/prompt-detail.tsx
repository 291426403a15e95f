import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration } from '../../../../src/common/format.ts';
import { dig, digList, digText } from '../../../../src/common/json.ts';
import { clip } from '../../../../src/common/text.ts';
import { type LiveExchange, trafficOf } from '../../../../src/engine/mcp/live-traffic.ts';
import { durationOf } from '../../../../src/engine/mcp/status.ts';
import { Button } from '../../../components/button.tsx';
import { ContentBlock } from '../../../components/mcp-content.tsx';
import { Section } from '../../../components/parts.tsx';
import { shownInLog } from '../../../store/log.ts';
import { useStore, viewState } from '../../../store/store.ts';
import { transportOf } from '../connections.tsx';
import { isOwn, liveStatus, valueOfMessage } from '../exchanges.ts';
import { FaultList } from '../fault-list.tsx';
import { ProtocolError, StatusTag } from '../status.tsx';
import type { Prompt } from './prompts.ts';

const LISTED_MESSAGES = 100;

/** What has been typed, by prompt and argument. */
const useDrafts = viewState(() => signal<ReadonlyMap<string, string>>(new Map()));

function Answer({ exchange }: { exchange: LiveExchange }): VNode {
  const { showMessage, shownModel } = useStore();
  const { first, response } = exchange;
  const result = useMemo(() => response && dig(valueOfMessage(response), 'result'), [response]);
  const messages = digList(result, 'messages');
  const duration = durationOf(exchange);
  const aside = (
    <>
      <StatusTag status={liveStatus(shownModel(), exchange)} />
      {duration !== undefined && <span class="figure">{formatDuration(duration)}</span>}
      {!isOwn(exchange) && <span class="figure">got by an MCP client</span>}
      <span class="spacer" />
      <Button text="Show the exchange" look="link" onClick={() => showMessage(first.ref)} />
    </>
  );
  return (
    <Section title="Messages" aside={aside}>
      {response?.error && <ProtocolError error={response.error} />}
      {response && response.faults.length > 0 && <FaultList faults={response.faults} placeOf={() => null} />}
      {digText(result, 'description') && <p class="muted">{clip(digText(result, 'description') ?? '', 2000)}</p>}
      {messages.slice(0, LISTED_MESSAGES).map((message, index) => (
        <div key={index} class="prompt-message">
          <span class="tag">{clip(digText(message, 'role') ?? 'no role', 20)}</span>
          <ContentBlock block={dig(message, 'content')} />
        </div>
      ))}
      {messages.length > LISTED_MESSAGES && <p class="muted">The rest are in the exchange.</p>}
      {result !== undefined && messages.length === 0 && <p class="muted">The prompt has no messages.</p>}
    </Section>
  );
}

export function PromptDetail({ prompt }: { prompt: Prompt }): VNode {
  const { isLive, session, shownModel } = useStore();
  const { name, title, description, connection, listedBy } = prompt;
  const latest = trafficOf(shownModel()).exchanges.findLast(
    (exchange) => exchange.method === 'prompts/get' && exchange.subject === name && exchange.connection === connection,
  );
  const drafts = useDrafts();
  const draftKey = (argument: string): string => JSON.stringify([prompt.key, argument]);
  const typed = (argument: string): string => drafts.value.get(draftKey(argument)) ?? '';
  const get = (event: Event): void => {
    event.preventDefault();
    const given = prompt.arguments.flatMap(({ name }) => (typed(name) === '' ? [] : [[name, typed(name)] as const]));
    shownInLog(
      session.request(listedBy.doc, listedBy.connection, 'prompts/get', { name, arguments: Object.fromEntries(given) }),
    );
  };
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(name)}</h2>
        {title && <span>{clip(title)}</span>}
        <span class="figure">{transportOf(listedBy)}</span>
      </div>
      {description && <p>{clip(description, 2000)}</p>}
      <form class="stack prompt-form" onSubmit={get}>
        {prompt.arguments.map((argument, index) => (
          <label key={index} data-argument={argument.name}>
            <span>
              <code>{clip(argument.name, 100)}</code>
              {argument.required && (
                <span class="error" aria-hidden="true">
                  {' *'}
                </span>
              )}{' '}
              <span class="muted">{clip(argument.description ?? '')}</span>
            </span>
            <input
              required={argument.required}
              autocomplete="off"
              value={typed(argument.name)}
              onInput={(event) =>
                (drafts.value = new Map(drafts.value).set(draftKey(argument.name), event.currentTarget.value))
              }
            />
          </label>
        ))}
        <div class="cluster">
          <Button
            text="Get prompt"
            type="submit"
            look="primary"
            disabled={!isLive.value || listedBy.http !== undefined}
          />
          {listedBy.http && (
            <span class="muted">The panel sends nothing over HTTP. Only the page can get this one.</span>
          )}
        </div>
      </form>
      {latest && <Answer exchange={latest} />}
    </div>
  );
}
