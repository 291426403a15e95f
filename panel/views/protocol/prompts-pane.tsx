import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { formatDuration, plural } from '../../../src/common/format.ts';
import { dig, digList, digText } from '../../../src/common/json.ts';
import { matching } from '../../../src/common/query.ts';
import { clip } from '../../../src/common/text.ts';
import { type LiveExchange, trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { durationOf } from '../../../src/engine/mcp/status.ts';
import { EVERY_CONNECTION } from '../../../src/events/commands.ts';
import { Button } from '../../components/button.tsx';
import { ContentBlock } from '../../components/mcp-content.tsx';
import { EmptyState, FilterInput, Section } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { shownInLog } from '../../store/log.ts';
import { useStore, viewState } from '../../store/store.ts';
import { isOwn, type Listing, listingsIn, liveStatus, type Prompt, valueOfMessage } from './exchanges.ts';
import { FaultList, PaneBar, ProtocolError, StatusTag, transportOf } from './parts.tsx';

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

function PromptDetail({ prompt }: { prompt: Prompt }): VNode {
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

/** A server whose cursors never end is followed no further than this. */
const MAX_PAGES = 100;

const usePromptList = viewState(() => ({ query: signal(''), chosenKey: signal<string | undefined>(undefined) }));

/** Asks for the next page of a listing that the panel began. */
function NextPage({ listing: { latest, nextCursor, pages } }: { listing: Listing }): null {
  const { session } = useStore();
  useEffect(() => {
    if (nextCursor === undefined || !latest.own || pages >= MAX_PAGES) return;
    shownInLog(session.request(latest.doc, latest.connection, 'prompts/list', { cursor: nextCursor }));
  }, [latest]);
  return null;
}

function NoPrompts({ asked, isFiltered }: { asked: LiveExchange | undefined; isFiltered: boolean }): VNode {
  const { recording } = useStore();
  if (isFiltered) return <EmptyState title="No prompt matches the filter" state="filtered" />;
  if (recording.value) return <EmptyState title="No prompts were listed in this recording" state="no-prompts" />;
  const error = asked?.response?.error;
  const why = !asked
    ? 'Prompts are served over MCP-B’s postMessage transport, and no such server has been heard on this page.'
    : asked.response
      ? 'The page’s MCP server lists none.'
      : 'The page’s MCP server has not answered prompts/list. It may accept only certain origins.';
  return (
    <EmptyState title="No prompts" state="no-prompts">
      <p>{why}</p>
      {error && <ProtocolError error={error} />}
      <p>
        With @mcp-b/global, add one with <code>registerPrompt()</code>.
      </p>
    </EmptyState>
  );
}

export function PromptsPane(): VNode {
  const { isLive, recording, session, shownModel } = useStore();
  const { query, chosenKey } = usePromptList();
  const listAll = (): void => {
    for (const { id } of session.model.open) shownInLog(session.request(id, EVERY_CONNECTION, 'prompts/list'));
  };
  const model = shownModel();
  const { exchanges } = trafficOf(model);
  const live = isLive.value;
  const change = exchanges.findLast(({ method }) => method === 'notifications/prompts/list_changed');
  const serverReady = model.messages.findLast(({ control, direction }) => control && direction === 'server-to-client');
  const documents = [...model.open].map(({ id }) => id).join();
  // The page is asked only while this pane is on show.
  useEffect(() => (live ? listAll() : undefined), [live, model, change, serverReady, documents]);

  const listings = listingsIn(exchanges).filter(
    ({ latest }) => recording.value !== undefined || model.documents.get(latest.doc)?.open,
  );
  const all = listings.flatMap(({ prompts }) => [...prompts.values()]);
  const prompts = matching(all, query.value, { texts: ({ name, description }) => [name, description] });
  const selected = prompts.find(({ key }) => key === chosenKey.value) ?? prompts[0];
  const list =
    prompts.length === 0 ? (
      <NoPrompts
        asked={exchanges.findLast((exchange) => isOwn(exchange) && model.documents.get(exchange.first.ref.doc)?.open)}
        isFiltered={all.length > 0}
      />
    ) : (
      <VirtualList
        label="Prompts"
        items={prompts}
        keyOf={({ key }) => key}
        selected={selected}
        onSelect={({ key }) => (chosenKey.value = key)}
        attributesOf={({ name }) => ({ 'data-prompt': name })}
      >
        {(prompt) => (
          <>
            <span class="name ellipsis">{clip(prompt.name)}</span>
            <span class="summary ellipsis">{clip(prompt.description ?? '')}</span>
            <span class="figure">{plural(prompt.arguments.length, 'argument')}</span>
          </>
        )}
      </VirtualList>
    );
  const detail = selected && <PromptDetail key={selected.key} prompt={selected} />;
  return (
    <>
      <PaneBar>
        <FilterInput query={query} />
        <span class="spacer" />
        <Button text="List again" look="plain" disabled={!live} onClick={listAll} />
      </PaneBar>
      {live && listings.map((listing) => <NextPage key={listing.latest.connection} listing={listing} />)}
      <Split name="prompts" rows={prompts.length} list={list} detail={detail} />
    </>
  );
}
