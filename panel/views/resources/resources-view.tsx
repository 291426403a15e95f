import './resources.css';
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { formatNumber, formatTime, plural } from '../../../src/common/format.ts';
import { matching } from '../../../src/common/query.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Action, Model, Resource } from '../../../src/engine/model/types.ts';
import { latestAction } from '../../../src/engine/resources/push-summary.ts';
import { Button } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { Checkbox, EmptyState, FilterInput, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { useStore, viewState } from '../../store/store.ts';
import { Cause } from './cause.tsx';
import { findingIdsOf } from './finding-notes.tsx';
import { ResourceDetail } from './resource-detail.tsx';
import { ResourceLine } from './resource-line.tsx';

const useFilters = viewState(() => ({ onlyAffected: signal(false), withRemoved: signal(false) }));
/** A list this short is taken in at a glance, and needs no help to find what an action touched. */
const SHORT_LIST = 8;

function isAffected(resource: Resource, action: Action | undefined): boolean {
  return action?.effects?.has(resource.log) === true;
}

/** Each template is followed by the URIs that have been read from it. */
function withExpansions(registered: readonly Resource[]): Resource[] {
  return registered.flatMap((resource) => [
    resource,
    ...(resource.template ? [...resource.document.resources.values()] : []).filter(
      ({ expandedFrom }) => expandedFrom === resource.uri,
    ),
  ]);
}

function removedFrom(model: Model, registered: readonly Resource[]): Resource[] {
  const live = new Set(registered.map(({ log }) => log));
  return [...model.resourceLogs.values()].flatMap((log) =>
    log.latest && !live.has(log) && log.history.length + findingIdsOf(log).length > 0 ? [log.latest] : [],
  );
}

function NoResources({ removed }: { removed: number }): VNode {
  const { withRemoved } = useFilters();
  return (
    <EmptyState title="No resources are registered" state="no-resources">
      <p>
        A resource is state that agents can read, such as a cart. WebMCP itself has none: Edge MCP and MCP-B add them.
        With Edge MCP, one looks like this:
      </p>
      <pre>{`registerResource({
  uri: 'state://cart',
  name: 'Cart',
  get: () => store.getState().cart,
  subscribe: (onChange) => store.subscribe(onChange),
});`}</pre>
      {removed > 0 && (
        <Button text={`Show ${plural(removed, 'removed resource')}`} onClick={() => (withRemoved.value = true)} />
      )}
    </EmptyState>
  );
}

function Switches({ resources }: { resources: readonly Resource[] }): VNode {
  const { changeSettings, settings } = useStore();
  const { reread, debugLines } = settings.value;
  return (
    <span class="switches">
      <Checkbox
        checked={reread}
        onChange={(checked) => changeSettings({ reread: checked })}
        title="Find changes that nothing pushed, by running the page’s getters after each action and every few seconds"
      >
        Re-read
      </Checkbox>
      {resources.some(({ contract }) => contract === 'edge') && (
        <Checkbox
          checked={debugLines}
          onChange={(checked) => changeSettings({ debugLines: checked })}
          title="Set __EDGE_MCP_DEBUG__, and bring Edge MCP’s console lines into the Timeline"
        >
          Debug lines
        </Checkbox>
      )}
    </span>
  );
}

function LatestAction({ action, resources }: { action: Action | undefined; resources: readonly Resource[] }): VNode {
  const { isLive } = useStore();
  const { onlyAffected } = useFilters();
  if (!action) {
    return (
      <p class="bar caption muted">
        <span class="ellipsis">
          {isLive.value ? 'Use the page or run a tool to see what it pushes.' : 'No action since the page loaded.'}
        </span>
      </p>
    );
  }
  const affected = resources.filter((resource) => isAffected(resource, action)).length;
  return (
    <p class="bar caption latest-action" data-testid="latest-action">
      <span class="muted">After</span>
      <span class="ellipsis spacer" title={action.label}>
        <Cause action={action} />
      </span>
      {(resources.length > SHORT_LIST || onlyAffected.value) && (
        <Toggle
          text={`${formatNumber(affected)} affected`}
          on={onlyAffected}
          title="Show only what the latest action touched"
        />
      )}
      <span class="figure">{formatTime(action.time)}</span>
    </p>
  );
}

export function ResourcesView(): VNode {
  const { isLive, resourceQuery: query, selectedResourceId, settings, shownModel } = useStore();
  const { onlyAffected, withRemoved } = useFilters();
  const model = shownModel();
  const resources = withExpansions(surfaceOf(model).resources);
  const removed = removedFrom(model, resources);
  const listed = withRemoved.value ? [...resources, ...removed] : resources;
  const id = selectedResourceId.value;
  const chosen = [...resources, ...removed].find((one) => one.id === id);
  if (listed.length === 0 && !chosen) {
    const none = <NoResources removed={removed.length} />;
    return removed.length > 0 ? none : <EmptyPage>{none}</EmptyPage>;
  }
  const action = latestAction(model);
  const among = onlyAffected.value && action ? listed.filter((one) => isAffected(one, action)) : listed;
  const matches = (some: readonly Resource[]): readonly Resource[] =>
    matching(some, query.value, {
      texts: ({ uri, name, description, log }) => [uri, name, description, ...findingIdsOf(log, settings.value)],
      keys: { frame: ({ document }) => [frameLabel(document)] },
    });
  const shown = matches(among);
  const selected = chosen && matches([chosen]).length > 0 ? chosen : shown[0];
  const end = Math.max(model.rows.at(-1)?.time ?? 0, action?.time ?? 0);
  const isRegistered = (resource: Resource): boolean => resources.includes(resource);
  const longest = listed.reduce((length, { uri }) => Math.max(length, uri.length), 0);
  const list = (
    <div class="pane" style={{ '--uri-length': longest }}>
      <div class="bar">
        <FilterInput query={query} hint="By URI, name, description or finding" />
        {removed.length > 0 && (
          <Toggle
            text={`${formatNumber(removed.length)} removed`}
            on={withRemoved}
            title="Also list resources that are gone, with their history"
          />
        )}
        {isLive.value && <Switches resources={resources} />}
      </div>
      <LatestAction action={action} resources={resources} />
      {shown.length === 0 ? (
        <p class="empty">
          {listed.length === 0
            ? 'No resources are registered now.'
            : `None of the ${plural(listed.length, 'resource')} matches the filter.`}
        </p>
      ) : (
        <VirtualList
          label="Resources"
          items={shown}
          keyOf={(resource) => `${resource.document.id} ${resource.id}`}
          selected={selected}
          onSelect={(resource) => (selectedResourceId.value = resource.id)}
          attributesOf={(resource) => ({ 'data-resource': resource.uri })}
        >
          {(resource) => (
            <ResourceLine resource={resource} isRegistered={isRegistered(resource)} action={action} end={end} />
          )}
        </VirtualList>
      )}
    </div>
  );
  const detail = selected && (
    <ResourceDetail key={selected.id} resource={selected} isRegistered={isRegistered(selected)} />
  );
  const pin = (): unknown => (selectedResourceId.value = selected?.id);
  return (
    <Split
      name="resources"
      wide={44}
      narrow={36}
      rows={listed.length}
      bars={2}
      onUse={pin}
      list={list}
      detail={detail}
    />
  );
}
