// CodeMirror is the panel's largest dependency, so only this file imports it, and it is loaded on demand.
import { autocompletion, type CompletionContext, type CompletionResult } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { parseText } from '../../src/engine/form/input.ts';
import { completionsAt, spanFinder } from '../../src/engine/form/json-editing.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';

export interface EditorProps {
  label: string;
  schema: unknown;
  text: string;
  problems: Problem[];
  onChange: (text: string) => void;
}

const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--token-key)' },
  { tag: tags.string, color: 'var(--token-string)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--token-number)' },
]);

const theme = EditorView.theme({
  '&': { maxHeight: '320px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: 'var(--font-code)', borderRadius: '3px' },
  '.cm-content, .cm-gutter': { minHeight: '72px' },
  '.cm-content': { caretColor: 'var(--text)' },
  '.cm-gutters': { background: 'var(--surface-raised)', color: 'var(--text-muted)', border: 'none' },
  '&.cm-focused .cm-matchingBracket': { background: 'var(--selected)' },
  '.cm-tooltip': { background: 'var(--surface-raised)', border: '1px solid var(--outline)' },
  '.cm-tooltip.cm-tooltip-autocomplete > ul': { font: 'var(--font-code)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--selected)', color: 'var(--text)' },
  '.cm-completionDetail': { color: 'var(--text-muted)' },
  '.cm-diagnostic-error': { borderLeftColor: 'var(--error)' },
  '.cm-lintRange-error': {
    backgroundImage: 'none',
    textDecoration: 'underline wavy var(--error)',
    textDecorationSkipInk: 'none',
  },
  '.cm-lintPoint:after': { borderBottomColor: 'var(--error)' },
});

function diagnose(text: string, problems: Problem[]): Diagnostic[] {
  if (problems.length === 0) return [];
  const { fault } = text.trim() === '' ? {} : parseText(text);
  if (fault) return [{ ...fault, severity: 'error' }];
  const spanOf = spanFinder(text);
  return problems.map(({ pointer, message }) => ({
    ...spanOf(pointer),
    message: `${pointer} ${message}`,
    severity: 'error',
  }));
}

function createView(parent: HTMLElement | undefined, props: { readonly current: EditorProps }): EditorView {
  function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
    const found = completionsAt(props.current.schema, state.doc.toString(), pos);
    return found && (explicit || found.from < pos) ? found : null;
  }

  return new EditorView({
    parent,
    doc: props.current.text,
    extensions: [
      json(),
      lineNumbers(),
      history(),
      indentOnInput(),
      bracketMatching(),
      autocompletion({ override: [complete], icons: false }),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      syntaxHighlighting(highlighting),
      theme,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': props.current.label, tabindex: '0' }),
      EditorView.updateListener.of(({ transactions, state }) => {
        const typed = transactions.some((step) => step.docChanged && !step.annotation(Transaction.remote));
        if (typed) props.current.onChange(state.doc.toString());
      }),
    ],
  });
}

function show(view: EditorView, { text, problems }: EditorProps): void {
  const doc = view.state.toText(text);
  if (!doc.eq(view.state.doc)) {
    const annotations = [Transaction.remote.of(true), isolateHistory.of('full')];
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: doc }, annotations });
  }
  view.dispatch(setDiagnostics(view.state, diagnose(doc.toString(), problems)));
}

export function CodeEditor(props: EditorProps): VNode {
  const latest = useRef(props);
  latest.current = props;
  const element = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  useLayoutEffect(() => {
    view.current = createView(element.current ?? undefined, latest);
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => view.current && show(view.current, props), [props.text, props.problems]);
  return <div class="json-editor" ref={element} />;
}
