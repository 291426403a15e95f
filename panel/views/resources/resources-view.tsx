import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { matching } from '../../../src/common/query.ts';
import { clip, formatNumber, formatTime, plural } from '../../../src/common/text.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Action, Model, Resource, ResourceLog } from '../../../src/engine/model/types.ts';
import { RESOURCE_FINDINGS } from '../../../src/engine/resources/finding-guide.ts';
import { findingsOn } from '../../../src/engine/resources/findings.ts';
import { ACTIVITY_SLOTS, activityOf, latestAction, pushesIn } from '../../../src/engine/resources/push-summary.ts';
import { historyLine, PushTag } from '../../calls/resource-changes.tsx';
import { Cause } from '../../calls/step.tsx';
import { Button, Icon } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { EmptyState, FilterInput, FrameTag, Setting, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { useStore, viewState } from '../../store/store.ts';
import { findingIdsOf } from './history-detail.tsx';
import { ResourceDetail } from './resource-detail.tsx';
import './resources.css';

const PITCH = 3;
const HEIGHT = 13;

/** Every strip ends at the same moment, so one action's marks line up down the list. */
function ActivityStrip({ log, end }: { log: ResourceLog; end: number }): VNode {
  const slots = activityOf(log, end);
  const pushes = slots.reduce((sum, slot) => sum + slot.pushes, 0);
  const label = `${plural(pushes, 'push', 'pushes')} in the minute up to the latest event`;
  return (
    <svg class="activity" width={ACTIVITY_SLOTS * PITCH} height={HEIGHT} role="img" aria-label={label}>
      <title>{label}</title>
      {slots.map((slot) => {
        const weight = slot.pushes || Number(slot.fault !== undefined);
        const height = Math.min(weight > 0 ? 6 + Math.round(2 * Math.log2(weight)) : 3, HEIGHT - 1);
        const tone = slot.fault ?? (slot.pushes > 0 ? 'pushed' : 'muted');
        const x = slot.index * PITCH;
        return <rect key={slot.index} class={tone} x={x} y={HEIGHT - 1 - height} width={PITCH - 1} height={height} />;
      })}
    </svg>
  );
}

const SUMMED_STEPS = 3;

function FaultMark({ resource }: { resource: Resource }): VNode {
  const { settings } = useStore();
  const faults = findingIdsOf(resource.log, settings.value)
    .filter((id) => findingsOn(resource.log, id)[0]?.severity === undefined)
    .map((id) => RESOURCE_FINDINGS[id])
    .filter(({ severity }) => severity !== 'info');
  const [gravest] = faults;
  if (!gravest) return <span class="fault-mark" />;
  return (
    <span class="fault-mark" data-testid="findings" title={faults.map(({ title }) => title).join('\n')}>
      <Icon name={gravest.severity} tone={gravest.severity} />
      <span class="unseen">{plural(faults.length, 'finding')}</span>
    </span>
  );
}

/** What has changed since the latest action began. An older change would pass for that action's. */
function latestChangesOf(resource: Resource, action: Action | undefined): string | undefined {
  const { error, current, log } = resource;
  if (error) return historyLine(error);
  if (current?.kind !== 'change' || (!log.ticking && current.time < (action?.time ?? 0))) return undefined;
  const steps = action ? [...new Set([...(action.effects?.get(log)?.rows ?? []), ...pushesIn(action, resource)])] : [];
  const isOneOfFew = steps.length <= SUMMED_STEPS && steps.includes(current);
  return (isOneOfFew ? steps.filter((row) => row.kind === 'change' && row.value) : [current])
    .map(historyLine)
    .join('; ');
}

function ResourceLine({ resource, isRegistered }: { resource: Resource; isRegistered: boolean }): VNode {
  const model = useStore().shownModel();
  const action = latestAction(model);
  const end = Math.max(model.rows.at(-1)?.time ?? 0, action?.time ?? 0);
  const { uri, name = uri, document, template, log } = resource;
  return (
    <>
      <span class={`name uri ellipsis ${isRegistered ? '' : 'muted'}`} title={clip(uri)}>
        {clip(uri)}
      </span>
      <FaultMark resource={resource} />
      <FrameTag document={document} />
      <span class="summary ellipsis">{clip(latestChangesOf(resource, action) ?? (name === uri ? '' : name))}</span>
      {!isRegistered && <span class="tag">removed</span>}
      {isRegistered && template && <span class="tag quiet">template</span>}
      {isRegistered && !template && action && <PushTag action={action} resource={resource} />}
      <ActivityStrip log={log} end={end} />
      <span class="figure changes-count" title={plural(log.changes, 'change')}>
        {!template && formatNumber(log.changes)}
      </span>
    </>
  );
}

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

const ABOUT_RESOURCES =
  'A resource is state that agents can read, such as a cart. WebMCP itself has none: Edge MCP and MCP-B add them. With Edge MCP, one looks like this:';

function NoResources({ removed }: { removed: number }): VNode {
  const { withRemoved } = useFilters();
  const Empty = removed > 0 ? EmptyState : EmptyPage;
  return (
    <Empty title="No resources are registered" text={ABOUT_RESOURCES} state="no-resources">
      <pre>{`registerResource({
  uri: 'state://cart',
  name: 'Cart',
  get: () => store.getState().cart,
  subscribe: (onChange) => store.subscribe(onChange),
});`}</pre>
      {removed > 0 && (
        <Button text={`Show ${plural(removed, 'removed resource')}`} onClick={() => (withRemoved.value = true)} />
      )}
    </Empty>
  );
}

function Switches({ resources }: { resources: readonly Resource[] }): VNode {
  return (
    <span class="switches">
      <Setting
        name="reread"
        text="Re-read"
        title="Find changes that nothing pushed, by running the page’s getters after each action and every few seconds"
      />
      {resources.some(({ contract }) => contract === 'edge') && (
        <Setting
          name="debugLines"
          text="Debug lines"
          title="Set __EDGE_MCP_DEBUG__, and bring Edge MCP’s console lines into the Timeline"
        />
      )}
    </span>
  );
}

function LatestAction({ action, resources }: { action: Action | undefined; resources: readonly Resource[] }): VNode {
  const { isLive } = useStore();
  const { onlyAffected } = useFilters();
  const hint = isLive.value ? 'Use the page or run a tool to see what it pushes.' : 'No action since the page loaded.';
  if (!action) {
    return (
      <p class="bar caption muted">
        <span class="ellipsis">{hint}</span>
      </p>
    );
  }
  const affected = formatNumber(resources.filter((resource) => isAffected(resource, action)).length);
  return (
    <p class="bar caption latest-action" data-testid="latest-action">
      <span class="muted">After</span>
      <span class="ellipsis spacer" title={action.label}>
        <Cause action={action} />
      </span>
      {(resources.length > SHORT_LIST || onlyAffected.value) && (
        <Toggle text={`${affected} affected`} on={onlyAffected} title="Show only what the latest action touched" />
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
  if (listed.length === 0 && !chosen) return <NoResources removed={removed.length} />;
  const action = latestAction(model);
  const among = onlyAffected.value && action ? listed.filter((one) => isAffected(one, action)) : listed;
  const matches = (some: readonly Resource[]): readonly Resource[] =>
    matching(some, query.value, {
      texts: ({ uri, name, description, log }) => [uri, name, description, ...findingIdsOf(log, settings.value)],
      keys: { frame: ({ document }) => [frameLabel(document)] },
    });
  const shown = matches(among);
  const selected = chosen && matches([chosen]).length > 0 ? chosen : shown[0];
  const isRegistered = (resource: Resource): boolean => resources.includes(resource);
  const longest = listed.reduce((length, { uri }) => Math.max(length, uri.length), 0);
  const noMatch = `None of the ${plural(listed.length, 'resource')} matches the filter.`;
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
      <VirtualList
        label="Resources"
        items={shown}
        keyOf={(resource) => `${resource.document.id} ${resource.id}`}
        selected={selected}
        onSelect={(resource) => (selectedResourceId.value = resource.id)}
        attributesOf={(resource) => ({ 'data-resource': resource.uri })}
        empty={<p class="empty">{listed.length === 0 ? 'No resources are registered now.' : noMatch}</p>}
      >
        {(resource) => <ResourceLine resource={resource} isRegistered={isRegistered(resource)} />}
      </VirtualList>
    </div>
  );
  const detail = selected && (
    <ResourceDetail key={selected.id} resource={selected} isRegistered={isRegistered(selected)} />
  );
  const pin = (): unknown => (selectedResourceId.value = selected?.id);
  return <Split name="resources" rows={listed.length} bars={2} onUse={pin} list={list} detail={detail} />;
}
