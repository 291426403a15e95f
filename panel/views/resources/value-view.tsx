import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { diffValues } from '../../../src/common/diff.ts';
import { isRecord, membersOf } from '../../../src/common/json.ts';
import { getOrCreate } from '../../../src/common/maps.ts';
import { clip, formatSize } from '../../../src/common/text.ts';
import { reveal, sizeOf } from '../../../src/engine/model/snapshots.ts';
import type { Resource } from '../../../src/engine/model/types.ts';
import { contentOf, stateOf } from '../../../src/engine/resources/values.ts';
import type { Snapshot } from '../../../src/events/values.ts';
import { CopyButton } from '../../components/button.tsx';
import { CutNotice, JsonTree } from '../../components/json-tree.tsx';
import { ResourceContent } from '../../components/mcp-content.tsx';
import { LongText, Section, ShowMore } from '../../components/parts.tsx';
import { useStore, viewState } from '../../store/store.ts';
import { Flashes } from './flashes.ts';

/** A larger value is not compared as it is drawn, and so does not flash. */
const FLASHED_SIZE = 1_000_000;

/** What is open in each resource's tree. Past values share it, so stepping through a history keeps the place. */
const useExpansions = viewState(() => new Map<string, Map<string, boolean>>());

interface TreeProps {
  value: unknown;
  /** Names the tree, whose expansion outlives the component. */
  place: string;
  flashes: boolean;
}

function StateTree({ value, place, flashes }: TreeProps): VNode {
  const [drawn] = useState(() => ({ value, lines: new Flashes() }));
  const expansion = getOrCreate(useExpansions(), place, () => new Map());
  const time = performance.now();
  // Against what was last drawn, since several pushes may have come between two frames.
  if (flashes && drawn.value !== value) drawn.lines.add(diffValues(drawn.value, value), time);
  drawn.value = value;
  const flashOf = (pointer: string, isOpen: boolean): number | undefined => drawn.lines.of(pointer, isOpen, time);
  return <JsonTree value={value} label="Value" expansion={expansion} flashOf={flashOf} />;
}

function Content({ content, uri, ...tree }: Omit<TreeProps, 'value'> & { content: unknown; uri: string }): VNode {
  const state = useMemo(() => contentOf(content), [content]);
  const members = membersOf(content);
  const isDecoded = state !== content;
  const caption = [members['uri'] !== uri && members['uri'], isDecoded && members['mimeType']];
  return (
    <div>
      <p class="muted">{clip(caption.filter((part) => typeof part === 'string').join(' · '))}</p>
      {!isDecoded && <ResourceContent content={content} />}
      {isDecoded && (typeof state === 'string' ? <LongText text={state} /> : <StateTree value={state} {...tree} />)}
    </div>
  );
}

interface Props {
  resource: Resource;
  snapshot: Snapshot;
  /** It is the current value, so what changes in it flashes. */
  isCurrent?: boolean;
  /** The URI that was read, where the resource is a template. */
  uri?: string;
}

/** A resource's value: a tree, or MCP `contents` drawn by MIME type. */
function ValueView({ resource, snapshot, isCurrent = false, uri = resource.uri }: Props): VNode {
  useStore();
  const { id, contract } = resource;
  const value = useMemo(() => {
    const shared = contract === 'edge' && !snapshot.marks ? stateOf(resource, snapshot) : undefined;
    return shared ?? reveal(snapshot);
  }, [snapshot, snapshot.dropped]);
  const flashes = isCurrent && snapshot.json.length <= FLASHED_SIZE;
  const given = contract === 'mcp' && isRecord(value) ? value['contents'] : undefined;
  const contents: unknown[] | undefined = Array.isArray(given) ? given : undefined;
  return (
    <div class="stack" data-testid="value">
      <CutNotice snapshot={snapshot} />
      {contract === 'mcp' && !contents && snapshot.size === undefined && (
        <p class="notice warning">
          MCP expects <code>read</code> to return <code>{'{ contents: […] }'}</code>, and it returned this:
        </p>
      )}
      {!contents && <StateTree value={value} place={id} flashes={flashes} />}
      {contents?.length === 0 && <p class="muted">No contents.</p>}
      <ShowMore items={contents ?? []}>
        {(content, index) => <Content content={content} uri={uri} place={`${index} ${id}`} flashes={flashes} />}
      </ShowMore>
    </div>
  );
}

interface SectionProps extends Omit<Props, 'snapshot'> {
  title: string;
  snapshot: Snapshot | undefined;
  /** Follows the value's size. */
  when?: string;
  /** Between the heading and the value. */
  children?: ComponentChildren;
}

/** A value under a heading, with a button that copies text as it is, and anything else as JSON. */
export function ValueSection({ title, snapshot, when, children, ...view }: SectionProps): VNode {
  const { resource } = view;
  const textOf = (held: Snapshot): string => {
    const state = stateOf(resource, held);
    if (resource.contract === 'mcp' && typeof state === 'string') return state;
    return state === undefined ? held.json : JSON.stringify(state, null, 2);
  };
  const aside = (
    <>
      <span class="figure">{[snapshot && formatSize(sizeOf(snapshot)), when].filter(Boolean).join(' · ')}</span>
      <span class="spacer" />
      {snapshot && !snapshot.dropped && <CopyButton label="Copy value" text={() => textOf(snapshot)} />}
    </>
  );
  return (
    <Section title={title} aside={aside}>
      {children}
      {snapshot && <ValueView snapshot={snapshot} {...view} />}
    </Section>
  );
}
