// Everything that needs the schema validator, gathered so that it loads on demand as one piece.
export { draftFromValue, emptyDraft, enteredIn, readDraft } from '../../src/engine/form/draft.ts';
export { storable } from '../../src/engine/form/secrets.ts';
export { readStoredArguments } from '../../src/engine/form/stored-arguments.ts';
export { schemaProblems } from '../../src/engine/schema/validate.ts';
