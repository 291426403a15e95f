import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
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
