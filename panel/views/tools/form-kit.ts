// Everything that needs the schema validator, gathered so that it loads on demand as one piece.
export { draftFromValue, emptyDraft, readDraft } from '../../../src/schema/draft.ts';
export { withoutSecrets } from '../../../src/schema/secrets.ts';
export { readStoredArguments } from '../../../src/schema/stored-arguments.ts';
export { schemaProblems } from '../../../src/schema/validate.ts';
export { ArgumentsEditor } from '../../form/arguments-editor.tsx';
