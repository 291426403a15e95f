import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { surfaceOf } from '../../../src/model/surface.ts';
import type { Resource } from '../../../src/model/types.ts';
import { clip, formatNumber } from '../../components/format.ts';
import { SnapshotView } from '../../components/json-tree.tsx';
import { EmptyState, FilterInput, Section } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { explainEmptyPage } from '../../shell/page-state.tsx';
import { isLive, session, shownModel } from '../../store/log.ts';
import { selectedResourceId, showRow } from '../../store/navigation.ts';
import { RowLine } from '../timeline/row-line.tsx';

const query = signal('');

function ResourceDetail({ resource }: { resource: Resource }): VNode {
  shownModel();
  const { uri, document, current, log } = resource;
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(uri)}</h2>
        <button type="button" disabled={!isLive.value} onClick={() => session.send(document.id, { type: 'read', uri })}>
          Read
        </button>
      </div>
      {current?.value && <SnapshotView snapshot={current.value} label="Current value" />}
      <Section title="History">
        <VirtualList
          label="History"
          items={log.history}
          keyOf={(row) => row.ordinal}
          selected={undefined}
          onSelect={showRow}
          maxRows={12}
          follow
        >
          {(row) => <RowLine row={row} />}
        </VirtualList>
      </Section>
    </div>
  );
}

export function ResourcesView(): VNode {
  const { resources } = surfaceOf(shownModel());
  if (resources.length === 0) return explainEmptyPage() ?? <EmptyState title="No resources are registered" />;
  const shown = resources.filter((resource) => resource.uri.includes(query.value));
  const selected = resources.find((resource) => resource.id === selectedResourceId.value) ?? shown[0];
  const list = (
    <>
      <div class="bar">
        <FilterInput query={query} />
      </div>
      <VirtualList
        label="Resources"
        items={shown}
        keyOf={(resource) => resource.id}
        selected={selected}
        onSelect={(resource) => (selectedResourceId.value = resource.id)}
        attributesOf={(resource) => ({ 'data-resource': resource.uri })}
      >
        {(resource) => (
          <>
            <span class="name ellipsis">{clip(resource.uri)}</span>
            <span class="summary ellipsis">{clip(resource.current?.value?.json ?? '')}</span>
            <span class="figure">{formatNumber(resource.log.changes)}</span>
          </>
        )}
      </VirtualList>
    </>
  );
  return (
    <Split
      name="resources"
      wide={38}
      narrow={30}
      list={list}
      detail={selected && <ResourceDetail resource={selected} />}
    />
  );
}
