import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Tool } from '../../../src/engine/model/types.ts';
import { SchemaProblems } from '../../calls/checks.tsx';
import { CopyButton } from '../../components/button.tsx';
import { CutNotice, JsonTree } from '../../components/json-tree.tsx';
import { Section } from '../../components/parts.tsx';
import { formKit } from '../../store/drafts.ts';

function Member({ name, value }: { name: string; value: unknown }): VNode {
  const problems = useMemo(
    () => (name.endsWith('Schema') && value !== undefined ? formKit()?.schemaProblems(value) : undefined),
    [value, formKit()],
  );
  const aside = value !== undefined && <CopyButton text={() => JSON.stringify(value, null, 2)} />;
  return (
    <Section title={name} aside={aside}>
      <SchemaProblems title="This schema has faults" problems={problems} />
      {value === undefined ? <p class="muted">None.</p> : <JsonTree value={value} label={name} />}
    </Section>
  );
}

export function SchemaPane({ tool }: { tool: Tool }): VNode {
  return (
    <div class="stack schema-pane">
      <CutNotice snapshot={tool.definition} />
      <Member name="inputSchema" value={tool.inputSchema} />
      {tool.outputSchema !== undefined && <Member name="outputSchema" value={tool.outputSchema} />}
      <Member name="annotations" value={Object.keys(tool.annotations).length > 0 ? tool.annotations : undefined} />
    </div>
  );
}
