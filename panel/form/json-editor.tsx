import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { checkResult } from '../../src/engine/calls/checks.ts';
import { parseText, readInput } from '../../src/engine/form/input.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { checkValue } from '../../src/engine/schema/validate.ts';
import { ProblemList } from '../components/parts.tsx';
import type { CodeEditor, EditorProps } from './code-editor.ts';

export function loadCodeEditor(): Promise<typeof import('./code-editor.ts')> {
  return import('./code-editor.ts');
}

export function JsonEditor(props: EditorProps): VNode {
  const latest = useRef(props);
  latest.current = props;
  const element = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<CodeEditor>();

  useLayoutEffect(() => {
    let created: CodeEditor | undefined;
    void loadCodeEditor().then(({ createCodeEditor }) => {
      if (!element.current) return;
      created = createCodeEditor(element.current, latest);
      setEditor(created);
    });
    return () => created?.destroy();
  }, []);

  useLayoutEffect(() => editor?.show(props.text, props.problems), [editor, props.text, props.problems]);

  return <div class="json-editor" ref={element} />;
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
      <ProblemList class="notice warning" data-testid="schema-note" problems={notes}>
        <p>This may not fit {holds === 'Result' ? 'outputSchema' : 'inputSchema'}. It can be sent all the same.</p>
      </ProblemList>
    </>
  );
}
