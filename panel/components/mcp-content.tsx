import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { digText, isRecord, membersOf, parseJson } from '../../src/common/json.ts';
import { clip, formatSize } from '../../src/common/text.ts';
import { useStore } from '../store/store.ts';
import { Button } from './button.tsx';
import { JsonTree } from './json-tree.tsx';
import { LongText, ShowMore } from './parts.tsx';

/** Text, or a tree where the text is a JSON object or array. */
export function TextContent({ text }: { text: string }): VNode {
  const parsed = useMemo(() => (/^\s*[[{]/.test(text) ? parseJson(text) : undefined), [text]);
  if (parsed === undefined) return <LongText text={text} />;
  return (
    <div>
      <span class="figure">JSON in text</span>
      <JsonTree value={parsed} label="JSON in text" />
    </div>
  );
}

/** Drawn from a data: URL, so nothing is fetched, and in an element where an SVG's scripts do not run. */
function Binary({ data, mimeType = '' }: { data: string; mimeType?: string }): VNode {
  const [broken, setBroken] = useState<string>();
  const [type, medium] = /^(image|audio)\/[\w.+-]+/.exec(mimeType) ?? [];
  const source = `data:${type};base64,${data}`;
  const size = formatSize(Math.floor((data.replace(/=?=$/, '').length * 3) / 4));
  const caption = `${clip(mimeType, 80) || 'no MIME type'}, ${size}`;
  if (broken === data) return <p class="warning">This data cannot be decoded ({caption}).</p>;
  return (
    <div class="stack media">
      {medium === 'image' && <img src={source} alt={caption} onError={() => setBroken(data)} />}
      {medium === 'audio' && <audio src={source} aria-label={caption} controls onError={() => setBroken(data)} />}
      <span class="muted">{caption}</span>
    </div>
  );
}

/** One entry of a resource's `contents`, drawn by its MIME type. */
export function ResourceContent({ content }: { content: unknown }): VNode {
  const [text, blob, mimeType] = ['text', 'blob', 'mimeType'].map((key) => digText(content, key));
  if (blob !== undefined) return <Binary data={blob} mimeType={mimeType} />;
  if (text === undefined) return <JsonTree value={content} label="Contents" />;
  return mimeType === undefined || /[/+]json\b/i.test(mimeType) ? (
    <TextContent text={text} />
  ) : (
    <LongText text={text} />
  );
}

function ResourceLink({ block, uri }: { block: Record<string, unknown>; uri: string }): VNode {
  const { platform } = useStore();
  const about = ['title', 'name', 'mimeType', 'description'].flatMap((key) => digText(block, key) ?? []);
  return (
    <p>
      <span class="tag">link</span>{' '}
      {/^https?:\/\//.test(uri) ? (
        <Button text={clip(uri)} look="link" onClick={() => platform.openTab(uri)} />
      ) : (
        <code>{clip(uri)}</code>
      )}{' '}
      <span class="muted">{clip(about.join(' · '))}</span>
    </p>
  );
}

/** One MCP content block, drawn by its type. Any that is not well formed is shown as it is. */
export function ContentBlock({ block }: { block: unknown }): VNode {
  const members = membersOf(block);
  const { type, resource } = members;
  const [text, data, uri, mimeType] = ['text', 'data', 'uri', 'mimeType'].map((key) => digText(members, key));
  if (type === 'text' && text !== undefined) return <TextContent text={text} />;
  if ((type === 'image' || type === 'audio') && data !== undefined) return <Binary data={data} mimeType={mimeType} />;
  if (type === 'resource_link' && uri !== undefined) return <ResourceLink block={members} uri={uri} />;
  if (type !== 'resource' || !isRecord(resource)) return <JsonTree value={block} label="Content" />;
  return (
    <div class="stack">
      <p>
        <span class="tag">resource</span> <code>{clip(digText(resource, 'uri') ?? '')}</code>
      </p>
      <ResourceContent content={resource} />
    </div>
  );
}

export function ContentBlocks({ blocks }: { blocks: readonly unknown[] }): VNode {
  if (blocks.length === 0) return <p class="muted">No content.</p>;
  return <ShowMore items={blocks}>{(block) => <ContentBlock block={block} />}</ShowMore>;
}
