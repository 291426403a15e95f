import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { checkResult } from '../../src/engine/calls/checks.ts';
import { parseText, readInput } from '../../src/engine/form/input.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { checkValue } from '../../src/engine/schema/validate.ts';
import { ProblemList } from '../components/parts.tsx';
import { onDemand } from '../store/on-demand.ts';
import type { EditorProps } from './code-editor.tsx';

export const codeEditor = onDemand(async () => (await import('./code-editor.tsx')).CodeEditor);

export function JsonEditor(props: EditorProps): VNode {
  const CodeEditor = codeEditor();
  return CodeEditor ? <CodeEditor {...props} /> : <div class="json-editor" />;
}

interface Props {
  /** Arguments are checked against an input schema, and a result against an output schema. */
  holds: 'Arguments' | 'Result';
  schema: unknown;
  text: string;
  onChange: (text: string) => void;
}

export const EMPTY_RESULT = JSON.stringify({ content: [{ type: 'text', text: '' }] }, null, 2);

/** The text as the page will parse it, or undefined if it is not JSON. */
export function sendableJson(text: string): string | undefined {
  return parseText(text).input && text.replace(/^\uFEFF/, '');
}

function notesOn({ holds, schema, text }: Props): { fault?: Problem[]; notes: Problem[] } {
  const { input, fault } = parseText(text);
  if (!input) return { fault: [{ pointer: '', message: fault.message }], notes: [] };
  const notes: Problem[] = [];
  const { problems, unchecked } = (holds === 'Result' ? checkResult : checkValue)(schema, readInput(input, '', notes));
  return { notes: [...notes, ...problems, ...unchecked] };
}

const NOTHING: Problem[] = [];

/** Text that is not JSON is refused. A value that breaks its schema is allowed, since that may be the experiment. */
export function ValueEditor(props: Props): VNode {
  const { holds, schema, text, onChange } = props;
  const { fault, notes } = useMemo(() => notesOn(props), [holds, schema, text]);
  const lead = `This may not fit ${holds === 'Result' ? 'outputSchema' : 'inputSchema'}. It can be sent all the same.`;
  return (
    <>
      <JsonEditor
        label={`${holds} as JSON`}
        schema={holds === 'Result' ? undefined : schema}
        text={text}
        problems={fault ?? NOTHING}
        onChange={onChange}
      />
      <ProblemList class="field-problem" role="alert" problems={fault} />
      <ProblemList lead={lead} data-testid="schema-note" problems={notes} />
    </>
  );
}
