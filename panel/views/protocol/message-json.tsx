import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { parseJson } from '../../../src/common/json.ts';
import { Button, CopyButton } from '../../components/button.tsx';
import { JsonTree } from '../../components/json-tree.tsx';
import { LongText, Section } from '../../components/parts.tsx';

interface Props {
  title: string;
  json: string;
  /** Follows the title. */
  note?: ComponentChildren;
}

/** One message as a tree, or as its original text, which alone shows a repeated key or bad syntax. */
export function MessageJson({ title, json, note }: Props): VNode {
  const [isRaw, setRaw] = useState(false);
  const value = useMemo(() => parseJson(json), [json]);
  const aside = (
    <>
      <span class="muted">{note}</span>
      <span class="spacer" />
      {value !== undefined && (
        <Button text="Original text" look="chip" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)} />
      )}
      <CopyButton label={`Copy ${title.toLowerCase()}`} text={() => json} />
    </>
  );
  return (
    <Section title={title} aside={aside}>
      {isRaw || value === undefined ? <LongText text={json.trim()} /> : <JsonTree value={value} label={title} />}
    </Section>
  );
}

export const MESSAGE_TITLES = {
  request: 'Request',
  notification: 'Notification',
  result: 'Response',
  error: 'Response',
  unknown: 'Malformed message',
} as const;
