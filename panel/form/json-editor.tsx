import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from '../../src/engine/schema/explain.ts';
import type { CodeEditor } from './code-editor.ts';

interface Props {
  label: string;
  schema: unknown;
  text: string;
  problems: Problem[];
  onChange: (text: string) => void;
}

export function loadCodeEditor(): Promise<typeof import('./code-editor.ts')> {
  return import('./code-editor.ts');
}

export function JsonEditor(props: Props): JSX.Element {
  const latest = useRef(props);
  latest.current = props;
  const element = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<CodeEditor>();

  useLayoutEffect(() => {
    let created: CodeEditor | undefined;
    void loadCodeEditor().then(({ createCodeEditor }) => {
      if (!element.current) return;
      created = createCodeEditor(element.current, {
        label: latest.current.label,
        text: latest.current.text,
        schema: () => latest.current.schema,
        onChange: (text) => latest.current.onChange(text),
      });
      setEditor(created);
    });
    return () => created?.destroy();
  }, []);

  useLayoutEffect(() => editor?.show(props.text, props.problems), [editor, props.text, props.problems]);

  return <div class="json-editor" ref={element} />;
}
