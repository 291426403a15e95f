import type { VNode } from 'preact';
import { summaryOf } from '../../src/model/resource-values.ts';
import type { Action } from '../../src/model/types.ts';
import { clip } from '../components/format.ts';
import { Section } from '../components/parts.tsx';
import { showRow } from '../store/navigation.ts';

const SHOWN = 20;

/** The resource changes and registrations that an action caused. */
export function Effects({ action }: { action: Action }): VNode | null {
  const changes = [...(action.effects?.values() ?? [])].flatMap((effect) => effect.rows);
  const rows = [...changes.filter((row) => row.kind === 'change'), ...(action.registrations ?? [])];
  if (rows.length === 0) return null;
  return (
    <Section title="What it changed">
      {rows.slice(0, SHOWN).map((row) => (
        <p key={row.ordinal}>
          <button type="button" class="link" onClick={() => showRow(row)}>
            {clip('resource' in row && row.kind === 'change' ? row.resource.uri : 'name' in row ? row.name : '')}
          </button>{' '}
          <span class="code">{row.kind === 'registration' ? row.change : 'via' in row && clip(summaryOf(row))}</span>
        </p>
      ))}
    </Section>
  );
}
