import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { dig, digList, digText } from '../../../src/common/json.ts';
import { matching } from '../../../src/common/query.ts';
import { clip, formatDuration, plural } from '../../../src/common/text.ts';
import { type LiveExchange, trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { durationOf } from '../../../src/engine/mcp/status.ts';
import { EVERY_CONNECTION } from '../../../src/events/commands.ts';
import { Button } from '../../components/button.tsx';
import { ContentBlock } from '../../components/mcp-content.tsx';
import { EmptyState, FilterInput, Section, ShowMore } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { shownInLog } from '../../store/log.ts';
import { useStore, viewState } from '../../store/store.ts';
import { isOwn, type Listing, listingsIn, liveStatus, type Prompt, valueOfMessage } from './exchanges.ts';
import { FaultList, PaneBar, ProtocolError, StatusTag } from './parts.tsx';

/** What has been typed, by prompt and argument. */
const useDrafts = viewState(() => signal<Record<string, string>>({}));

function Answer({ exchange }: { exchange: LiveExchange }): VNode {
  const { showMessage, shownModel } = useStore();
  const { first, response } = exchange;
  const result = response && dig(valueOfMessage(response), 'result');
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
      {response && <FaultList faults={response.faults} />}
      {digText(result, 'description') && <p class="muted">{clip(digText(result, 'description') ?? '', 2000)}</p>}
      <ShowMore items={messages} first={100}>
        {(message, index) => (
          <div key={index} class="prompt-message">
            <span class="tag">{clip(digText(message, 'role') ?? 'no role', 20)}</span>
            <ContentBlock block={dig(message, 'content')} />
          </div>
        )}
      </ShowMore>
      {result !== undefined && messages.length === 0 && <p class="muted">The prompt has no messages.</p>}
    </Section>
  );
}

function PromptDetail({ prompt }: { prompt: Prompt }): VNode {
  const { isLive, session, shownModel } = useStore();
  const { name, description, entry, connection, listedBy } = prompt;
  const title = digText(entry, 'title');
  const parameters = digList(entry, 'arguments').flatMap((argument) => {
    const [name, description = ''] = [digText(argument, 'name'), digText(argument, 'description')];
    return name === undefined ? [] : { name, description, required: dig(argument, 'required') === true };
  });
  const latest = trafficOf(shownModel()).exchanges.findLast(
    (exchange) => exchange.method === 'prompts/get' && exchange.subject === name && exchange.connection === connection,
  );
  const drafts = useDrafts();
  const draftKey = (argument: string): string => JSON.stringify([prompt.key, argument]);
  const typed = (argument: string): string => drafts.value[draftKey(argument)] ?? '';
  const type = (argument: string, text: string): unknown =>
    (drafts.value = { ...drafts.value, [draftKey(argument)]: text });
  const get = (event: Event): void => {
    event.preventDefault();
    const given = parameters.flatMap(({ name }) => (typed(name) === '' ? [] : [[name, typed(name)] as const]));
    const params = { name, arguments: Object.fromEntries(given) };
    shownInLog(session.request(listedBy.doc, listedBy.connection, 'prompts/get', params));
  };
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(name)}</h2>
        {title && <span>{clip(title)}</span>}
        <span class="figure">{connection.transport}</span>
      </div>
      {description && <p>{clip(description, 2000)}</p>}
      <form class="stack prompt-form" onSubmit={get}>
        {parameters.map((argument, index) => (
          <label key={index} data-argument={argument.name}>
            <span>
              <code>{clip(argument.name, 100)}</code>
              {argument.required && (
                <span class="error" aria-hidden="true">
                  {' *'}
                </span>
              )}{' '}
              <span class="muted">{clip(argument.description)}</span>
            </span>
            <input
              required={argument.required}
              autocomplete="off"
              value={typed(argument.name)}
              onInput={(event) => type(argument.name, event.currentTarget.value)}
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
    <EmptyState title="No prompts" text={why} state="no-prompts">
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
  const asked = exchanges.findLast((one) => isOwn(one) && model.documents.get(one.first.ref.doc)?.open);
  const list = (
    <VirtualList
      label="Prompts"
      items={prompts}
      empty={<NoPrompts asked={asked} isFiltered={all.length > 0} />}
      keyOf={({ key }) => key}
      selected={selected}
      onSelect={({ key }) => (chosenKey.value = key)}
      attributesOf={({ name }) => ({ 'data-prompt': name })}
    >
      {(prompt) => (
        <>
          <span class="name ellipsis">{clip(prompt.name)}</span>
          <span class="summary ellipsis">{clip(prompt.description)}</span>
          <span class="figure">{plural(digList(prompt.entry, 'arguments').length, 'argument')}</span>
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
