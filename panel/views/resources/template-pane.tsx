import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { clip, formatTime } from '../../../src/common/text.ts';
import type { AccessRow, Resource } from '../../../src/engine/model/types.ts';
import { ResourceDiff } from '../../calls/resource-changes.tsx';
import { Button, Icon } from '../../components/button.tsx';
import { Section } from '../../components/parts.tsx';
import { ErrorView } from '../../components/source-link.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { shownInLog } from '../../store/log.ts';
import { useStore } from '../../store/store.ts';
import { readTemplate, type Template } from './templates.ts';
import { ValueSection } from './value-view.tsx';

const LISTED_READS = 5;

interface FormProps {
  resource: Resource;
  template: Template;
  onRead: () => void;
}

function VariablesForm({ resource, template, onRead }: FormProps): VNode {
  const { session } = useStore();
  const [typed, setTyped] = useState(() => new Map<string, string>());
  const variables = Object.fromEntries([...typed].filter(([, text]) => text !== ''));
  const uri = template.expand(variables);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    shownInLog(session.read(resource, { uri, variables }));
    onRead();
  };
  return (
    <form class="stack" onSubmit={onSubmit}>
      <div class="variables">
        {template.variables.map(({ name, isOptional }) => (
          <label key={name} data-variable={name}>
            <span class="ellipsis">{name}</span>
            <input
              required={!isOptional}
              placeholder={isOptional ? 'optional' : undefined}
              spellcheck={false}
              value={typed.get(name) ?? ''}
              onInput={(event) => setTyped(new Map(typed).set(name, event.currentTarget.value.toWellFormed()))}
            />
          </label>
        ))}
      </div>
      <div class="cluster">
        <Button text="Read" type="submit" look="primary" />
        <code class="muted" data-testid="expanded">
          {clip(uri)}
        </code>
      </div>
    </form>
  );
}

/** The latest read of a URI is kept up to date. */
function Reading({ resource, row }: { resource: Resource; row: AccessRow }): VNode {
  const { uri, error } = row.event;
  const isLatest = resource.log.expansions.findLast(({ event }) => event.uri === uri) === row;
  const current = isLatest ? resource.document.resources.get(uri)?.current : undefined;
  const change = current?.kind === 'change' && current.value?.json !== row.event.value?.json ? current : undefined;
  const value = change?.value ?? row.event.value;
  const when = change ? `updated at ${formatTime(change.time)}` : `read at ${formatTime(row.time)}`;
  return (
    <ValueSection title={clip(uri)} resource={resource} snapshot={value} when={when} uri={uri}>
      {error && <ErrorView error={error} />}
      {change && <ResourceDiff resource={resource} from={change.previous} to={value} />}
    </ValueSection>
  );
}

/** A form for a URI template's variables, and what reading it has given. */
export function TemplatePane({ resource, canRead }: { resource: Resource; canRead: boolean }): VNode {
  useStore();
  const template = useMemo(() => readTemplate(resource.uri), [resource.uri]);
  const [chosen, choose] = useState<number>();
  const { expansions } = resource.log;
  const shown = expansions.find((row) => row.id === chosen) ?? expansions.findLast(({ event }) => !event.notified);
  if (!template) {
    return (
      <p class="notice warning">
        This URI has a brace but is no valid URI template (RFC 6570). A variable is written <code>{'{name}'}</code>,
        with letters, digits and underscores.
      </p>
    );
  }
  return (
    <>
      {canRead && <VariablesForm resource={resource} template={template} onRead={() => choose(undefined)} />}
      {expansions.length > 1 && (
        <Section title="Reads" look="history">
          <VirtualList
            label="Reads"
            items={expansions}
            keyOf={(row) => row.ordinal}
            selected={shown}
            onSelect={(row) => choose(row.id)}
            maxRows={LISTED_READS}
          >
            {({ time, event: { uri, error } }) => (
              <>
                <span class="figure time">{formatTime(time)}</span>
                <Icon name={error ? 'error' : 'read'} tone={error ? 'error' : 'muted'} />
                <span class="name ellipsis">{clip(uri)}</span>
                <span class="summary ellipsis">{clip(error?.message ?? '')}</span>
              </>
            )}
          </VirtualList>
        </Section>
      )}
      {shown && <Reading resource={resource} row={shown} />}
    </>
  );
}
