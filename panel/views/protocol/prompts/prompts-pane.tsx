import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { plural } from '../../../../src/common/format.ts';
import { matching } from '../../../../src/common/query.ts';
import { clip } from '../../../../src/common/text.ts';
import { type LiveExchange, trafficOf } from '../../../../src/engine/mcp/live-traffic.ts';
import { EVERY_CONNECTION } from '../../../../src/events/commands.ts';
import { Button } from '../../../components/button.tsx';
import { EmptyState, FilterInput } from '../../../components/parts.tsx';
import { Split } from '../../../components/split.tsx';
import { VirtualList } from '../../../components/virtual-list.tsx';
import { shownInLog } from '../../../store/log.ts';
import { useStore, viewState } from '../../../store/store.ts';
import { isOwn } from '../exchanges.ts';
import { PaneBar } from '../pane-bar.tsx';
import { ProtocolError } from '../status.tsx';
import { PromptDetail } from './prompt-detail.tsx';
import { type Listing, listingsIn } from './prompts.ts';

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
  return (
    <>
      <PaneBar>
        <FilterInput query={query} />
        <span class="spacer" />
        <Button text="List again" look="plain" disabled={!live} onClick={listAll} />
      </PaneBar>
      {live && listings.map((listing) => <NextPage key={listing.latest.connection} listing={listing} />)}
      <Split
        name="prompts"
        wide={40}
        narrow={35}
        rows={prompts.length}
        list={list}
        detail={selected && <PromptDetail key={selected.key} prompt={selected} />}
      />
    </>
  );
}
